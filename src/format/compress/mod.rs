//! gzip and zstd in parallel.
//!
//! The bytes are cut into blocks of one size, so the result does not depend on how many blocks are
//! compressed at once.

mod block;
mod members;
mod queue;

use std::io::{self, Write};
use std::panic::UnwindSafe;
use std::path::Path;

use rayon::ThreadPool;

use self::members::MemberWriter;

/// A way to compress a file.
///
/// ```
/// use wordladder::Compression;
///
/// assert_eq!(Compression::for_file("ladders.csv.GZ"), Some(Compression::Gzip));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compression {
    /// For a name that ends in `.gz`.
    Gzip,
    /// For a name that ends in `.zst`.
    Zstd,
}

impl Compression {
    /// What a file's name asks for.
    pub fn for_file(name: impl AsRef<Path>) -> Option<Self> {
        match name.as_ref().extension()?.to_ascii_lowercase().to_str()? {
            "gz" | "gzip" => Some(Self::Gzip),
            "zst" | "zstd" => Some(Self::Zstd),
            _ => None,
        }
    }
}

/// With no compression, it passes bytes straight on.
pub(super) struct ParallelCompressor(Option<MemberWriter>);

impl ParallelCompressor {
    pub(super) fn new(
        compression: Option<Compression>,
        threads: usize,
        memory: usize,
    ) -> io::Result<Self> {
        Ok(Self(compression.map(|compression| MemberWriter::new(compression, threads, memory))))
    }

    /// The memory that it will hold.
    pub(super) fn bytes(&self) -> usize {
        self.0.as_ref().map_or(0, MemberWriter::bytes)
    }

    pub(super) fn write(
        &mut self,
        bytes: &[u8],
        out: &mut dyn Write,
        pool: Option<&ThreadPool>,
    ) -> io::Result<()> {
        match &mut self.0 {
            Some(members) => members.write(bytes, out, pool),
            None => out.write_all(bytes),
        }
    }

    /// Writes all that is held, which may cut a block short.
    pub(super) fn drain(
        &mut self,
        out: &mut dyn Write,
        pool: Option<&ThreadPool>,
    ) -> io::Result<()> {
        self.0.as_mut().map_or(Ok(()), |members| members.drain(out, pool))
    }

    pub(super) fn finish(
        &mut self,
        out: &mut dyn Write,
        pool: Option<&ThreadPool>,
    ) -> io::Result<()> {
        self.0.as_mut().map_or(Ok(()), |members| members.finish(out, pool))?;
        out.flush()
    }
}

/// Compresses text that is not a table, on the calling thread. For a table, see
/// [`OutputFormat::compression`](crate::OutputFormat::compression).
///
/// ```
/// use std::io::Write;
/// use wordladder::{Compression, Compressor, Dictionary, Input};
///
/// let mut list = Compressor::new(Vec::new(), Some(Compression::Zstd))?;
/// list.write_all(b"cat\nmat\n")?;
/// let packed = std::io::Cursor::new(list.finish()?);
/// assert_eq!(Dictionary::read(Input::new("list", packed))?.len(), 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Compressor<W> {
    out: W,
    compressor: ParallelCompressor,
}

// It has no pool, so its queue shares nothing with another thread.
impl<W: UnwindSafe> UnwindSafe for Compressor<W> {}

impl<W: Write> Compressor<W> {
    /// With no `compression`, bytes go straight to `out`.
    pub fn new(out: W, compression: Option<Compression>) -> io::Result<Self> {
        Ok(Self { out, compressor: ParallelCompressor::new(compression, 1, 0)? })
    }

    /// Writes what is still held. Dropping the compressor would lose that.
    pub fn finish(mut self) -> io::Result<W> {
        self.compressor.finish(&mut self.out, None).map(|()| self.out)
    }
}

impl<W: Write> Write for Compressor<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.compressor.write(bytes, &mut self.out, None).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.compressor.drain(&mut self.out, None)?;
        self.out.flush()
    }
}
