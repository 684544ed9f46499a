//! gzip and zstd in parallel.
//!
//! A result is one member or frame, since some readers stop after the first in silence. It is cut
//! into blocks of one size, so its bytes do not depend on how many are compressed at once.

use std::io::{self, Write};
use std::path::Path;

use flate2::Crc;
use rayon::prelude::*;
use sirocco::deflate::{Encoder, Flush, Level};
use zstd::zstd_safe::CParameter;

use crate::engine::solver::Solver;

const BLOCK_BYTES: usize = 512 << 10;
/// A block, its result, and an encoder's tables.
const WORKER_BYTES: usize = 2 * BLOCK_BYTES + (1 << 20);

/// Even this level makes compression most of a run, and the next saves only 7% of the size.
const GZIP_LEVEL: Level = Level::new(1);
/// Deflate data, with no name or time, from an unknown system (RFC 1952).
const GZIP_HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];
/// An empty deflate block that is marked as final.
const DEFLATE_END: [u8; 2] = [3, 0];

/// Higher levels would make compression most of a run.
const ZSTD_LEVEL: i32 = 1;
/// A table of this size stays in the first-level cache. On ladders, that takes a sixth less time
/// than the level's own table, and the result is 2% larger.
const ZSTD_HASH_LOG: u32 = 10;

/// A way to compress a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Compression {
    /// For a name that ends in `.gz`.
    Gzip,
    /// For a name that ends in `.zst`.
    Zstd,
}

impl Compression {
    /// What a file's name asks for.
    pub(crate) fn for_file(name: impl AsRef<Path>) -> Option<Self> {
        match name.as_ref().extension()?.to_ascii_lowercase().to_str()? {
            "gz" | "gzip" => Some(Self::Gzip),
            "zst" | "zstd" => Some(Self::Zstd),
            _ => None,
        }
    }
}

/// With no compression, it passes bytes straight on.
pub(crate) struct Compressor<W> {
    out: W,
    compression: Option<Compression>,
    /// Whose pool deflates. Without one, the caller's thread does.
    solver: Option<Solver>,
    /// How many blocks may be in hand at once.
    workers: usize,
    /// Bytes that have not been compressed yet.
    pending: Vec<u8>,
    /// The checksum so far, once the gzip member has begun.
    gzip: Option<Crc>,
    /// It has threads of its own, so a result of one block does without it.
    zstd: Option<zstd::Encoder<'static, Vec<u8>>>,
}

impl<W: Write> Compressor<W> {
    pub(crate) fn new(out: W, compression: Option<Compression>) -> Self {
        Self {
            out,
            compression,
            solver: None,
            workers: 1,
            pending: Vec::new(),
            gzip: None,
            zstd: None,
        }
    }

    /// Uses as many workers as the threads of `solver` can keep busy and `memory` can hold.
    pub(super) fn in_parallel(self, solver: &Solver, memory: usize) -> Self {
        let threads = solver.threads();
        let busy = match self.compression {
            // It takes a block only when a worker is free, so it needs some to spare.
            Some(Compression::Zstd) => threads + threads.min(2),
            _ => 4 * threads,
        };
        let workers = (memory / WORKER_BYTES).saturating_sub(1).clamp(1, busy);
        Self { solver: Some(solver.clone()), workers, ..self }
    }

    pub(super) fn get_mut(&mut self) -> &mut W {
        &mut self.out
    }

    /// Writes what is still held. Dropping the compressor would lose that.
    pub(crate) fn finish(mut self) -> io::Result<W> {
        if self.compression == Some(Compression::Zstd) && self.zstd.is_none() {
            self.zstd = Some(zstd_encoder(0)?);
        }
        // Without this, whether zstd's last block is empty would depend on its threads' timing.
        self.drain()?;
        if let Some(checksum) = self.gzip {
            let [sum, size] = [checksum.sum(), checksum.amount()].map(u32::to_le_bytes);
            self.out.write_all(&[&DEFLATE_END[..], &sum, &size].concat())?;
        }
        if let Some(encoder) = self.zstd {
            self.out.write_all(&encoder.finish()?)?;
        }
        self.out.flush().map(|()| self.out)
    }

    /// Writes all that is held, which may cut a block short.
    fn drain(&mut self) -> io::Result<()> {
        self.compress_pending()?;
        let Some(encoder) = &mut self.zstd else { return Ok(()) };
        encoder.flush()?;
        self.out.write_all(encoder.get_mut().drain(..).as_slice())
    }

    fn compress_pending(&mut self) -> io::Result<()> {
        let (pending, out) = (&self.pending, &mut self.out);
        match self.compression {
            None => {}
            Some(Compression::Gzip) => {
                if self.gzip.is_none() {
                    out.write_all(&GZIP_HEADER)?;
                }
                let blocks: Vec<_> = match self.solver.as_ref().map(Solver::pool) {
                    Some(pool) => pool.install(|| {
                        pending.par_chunks(BLOCK_BYTES).with_max_len(1).map(deflate).collect()
                    }),
                    None => pending.chunks(BLOCK_BYTES).map(deflate).collect(),
                };
                let all = self.gzip.get_or_insert_default();
                for block in blocks {
                    let (bytes, checksum) = block?;
                    all.combine(&checksum);
                    out.write_all(&bytes)?;
                }
            }
            Some(Compression::Zstd) => {
                let begun = self.zstd.take().map_or_else(|| zstd_encoder(self.workers), Ok)?;
                let encoder = self.zstd.insert(begun);
                encoder.write_all(pending)?;
                out.write_all(encoder.get_mut().drain(..).as_slice())?;
            }
        }
        self.pending.clear();
        Ok(())
    }
}

impl<W: Write> Write for Compressor<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let held = match self.compression {
            None => return self.out.write(bytes),
            Some(Compression::Gzip) => self.workers * BLOCK_BYTES,
            Some(Compression::Zstd) => BLOCK_BYTES,
        };
        let taken = bytes.len().min(held - self.pending.len());
        self.pending.extend_from_slice(&bytes[..taken]);
        if self.pending.len() == held {
            self.compress_pending()?;
        }
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.drain()?;
        self.out.flush()
    }
}

/// Deflate data that ends on a byte boundary and is not marked as final, so that the next block's
/// can follow it, as in pigz.
fn deflate(block: &[u8]) -> io::Result<(Vec<u8>, Crc)> {
    let mut room = vec![0; block.len() + block.len() / 8 + 1024];
    let mut encoder = Encoder::new(sirocco::Format::Deflate, GZIP_LEVEL);
    let progress = encoder.compress(block, &mut room, Flush::Sync);
    if progress.full {
        return Err(io::Error::other("compressed data grew past its bound"));
    }
    let mut checksum = Crc::new();
    checksum.update(block);
    Ok((progress.output.to_vec(), checksum))
}

/// With no `threads`, it works on the caller's.
fn zstd_encoder(threads: usize) -> io::Result<zstd::Encoder<'static, Vec<u8>>> {
    let mut encoder = zstd::Encoder::new(Vec::new(), ZSTD_LEVEL)?;
    encoder.include_checksum(true)?;
    encoder.set_parameter(CParameter::HashLog(ZSTD_HASH_LOG))?;
    encoder.multithread(threads as u32)?;
    encoder.set_parameter(CParameter::JobSize(BLOCK_BYTES as u32))?;
    Ok(encoder)
}
