//! Detects gzip and zstd by content, and reports damaged data differently from a failed read.

use std::io::{self, BufRead, BufReader, Chain, Cursor, ErrorKind, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use flate2::bufread::GzDecoder;
use zstd::zstd_safe::{self, FrameHeaderStatus};

use super::lines::has_line_end;
use crate::base::error::{Error, Result};
use crate::engine::budget::ZstdBudget;

/// The bytes that were read to look at, and then the rest.
type Peeked = Chain<Cursor<Vec<u8>>, Box<dyn Read + Send>>;

/// Decompressed bytes.
pub(crate) struct DecompressedReader {
    reader: Peeked,
    codec: Option<&'static str>,
    consumed: Arc<AtomicU64>,
}

impl DecompressedReader {
    /// Refuses zstd whose first frame has a window that does not fit the `budget`.
    pub(super) fn open(reader: Box<dyn Read + Send>, budget: Option<&ZstdBudget>) -> Result<Self> {
        let consumed = Arc::default();
        let source = Source { reader, consumed: Arc::clone(&consumed), has_ended: false };
        let raw = peek(source).map_err(|cause| explain(None, cause))?;
        let head = raw.get_ref().0.get_ref();
        let codec = codec_of(head);
        if let (Some(budget), Ok(FrameHeaderStatus::Complete(frame))) =
            (budget, zstd_safe::get_frame_header(head))
        {
            let window = frame.windowSize.min(frame.frameContentSize);
            budget.admit(window.try_into().unwrap_or(usize::MAX))?;
        }
        let buffered = |raw| BufReader::with_capacity(128 << 10, raw);
        let reader = match codec {
            None => Ok(raw),
            Some("gzip") => peek(GzipMembers(Some(GzDecoder::new(buffered(raw))))),
            Some(_) => zstd::Decoder::with_buffer(buffered(raw)).and_then(|mut frames| {
                frames.window_log_max(if usize::BITS < 64 { 30 } else { 31 })?;
                peek(frames)
            }),
        };
        Ok(Self { reader: reader.map_err(|cause| explain(codec, cause))?, codec, consumed })
    }

    /// The first few bytes, to detect the file's type. They are still to be read.
    pub(super) fn head(&self) -> &[u8] {
        self.reader.get_ref().0.get_ref()
    }

    /// Returns zero at the end.
    pub(crate) fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        self.reader.read(buffer).map_err(|cause| explain(self.codec, cause))
    }

    /// How many bytes have been taken, before decompression.
    pub(super) fn consumed(&self) -> u64 {
        self.consumed.load(Relaxed)
    }
}

/// `gzip` or `zstd`, if a file with these first bytes is compressed.
pub(crate) fn codec_of(head: &[u8]) -> Option<&'static str> {
    match head {
        [0x1f, 0x8b, ..] => Some("gzip"),
        // A zstd file may start with a skippable frame.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some("zstd"),
        _ => None,
    }
}

/// Does not wait for more than one short line, which may be all that a program sends.
fn peek(mut reader: impl Read + Send + 'static) -> io::Result<Peeked> {
    /// For a zstd frame's header.
    const ENOUGH: usize = 14;
    let (mut head, mut buffer) = (Vec::new(), [0; ENOUGH]);
    let is_line = |head: &[u8]| head.len() >= 4 && codec_of(head).is_none() && has_line_end(head);
    while head.len() < ENOUGH && !is_line(&head) {
        match reader.read(&mut buffer)? {
            0 => break,
            size => head.extend(&buffer[..size]),
        }
    }
    Ok(Cursor::new(head).chain(Box::new(reader)))
}

/// Every error but a decompressor's own holds an [`Error`].
fn explain(codec: Option<&str>, cause: io::Error) -> Error {
    let codec = codec.unwrap_or_default();
    cause.downcast::<Error>().unwrap_or_else(|cause| match cause.kind() {
        ErrorKind::UnexpectedEof => Error::input(format!("the {codec} data is cut off")),
        _ => Error::input(format!("the {codec} data is damaged or cut off: {cause}")),
    })
}

struct Source {
    reader: Box<dyn Read + Send>,
    consumed: Arc<AtomicU64>,
    /// A terminal would wait for a second end of input if it were asked again.
    has_ended: bool,
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !self.has_ended {
            match self.reader.read(buffer) {
                Ok(0) => self.has_ended = true,
                Ok(size) => {
                    self.consumed.fetch_add(size as u64, Relaxed);
                    return Ok(size);
                }
                Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
                Err(cause) => return Err(io::Error::other(Error::read(cause))),
            }
        }
        Ok(0)
    }
}

/// The crate's own loop over members refuses zeros after them.
struct GzipMembers<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for GzipMembers<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(mut member) = self.0.take() {
            if let size @ 1.. = member.read(buffer)? {
                self.0 = Some(member);
                return Ok(size);
            }
            // Tapes and block devices pad a file with zeros.
            let mut rest = member.into_inner();
            while let zeros @ 1.. = rest.fill_buf()?.iter().take_while(|&&it| it == 0).count() {
                rest.consume(zeros);
            }
            if !rest.fill_buf()?.is_empty() {
                self.0 = Some(GzDecoder::new(rest));
            }
        }
        Ok(0)
    }
}
