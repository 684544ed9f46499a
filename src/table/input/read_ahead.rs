//! A thread that reads ahead, and sends whole lines down a bounded channel.
//!
//! A chunk stops just *before* its last line end. A row that ends in CR can then be answered
//! without waiting to see whether LF follows, and no line end is ever split between chunks.

use std::time::{Duration, Instant};

use crossbeam::channel::{Receiver, Sender, bounded};

use super::Input;
use super::decode::TextReader;
use super::decompress::codec_of;
use super::feed::{Feed, SendChunk};
use super::lines::{MAX_ROW_BYTES, is_line_end, line_at, row_too_long};
use crate::base::error::{ErrorKind, Result};
use crate::base::progress::Progress;

/// Input counts as paused once nothing has arrived for this long.
const LONGEST_PAUSE: Duration = Duration::from_millis(50);
/// The wait grows with the amount that has arrived. So a program that sends one row is answered at
/// once, and a busy pipe has time to deliver its next buffer.
const PAUSE_FOR_EACH_BYTE: Duration = Duration::from_nanos(250);

/// A regular file never pauses, though a busy machine may be slow to read it.
const LONGEST_READ: Duration = Duration::from_secs(1);

/// An uncompressed file of up to so many chunks is read at once, without a thread.
const SMALL_FILE_CHUNKS: usize = 4;

struct TextChunk {
    text: Vec<u8>,
    /// How many bytes of input it came from, before decompression.
    input_bytes: u64,
}

pub(crate) struct ReadAhead {
    /// The line of an error is counted from the end of the last chunk.
    feed: Feed<TextChunk>,
    spare_buffers: Sender<Vec<u8>>,
    chunk_bytes: usize,
    /// The wait that now counts as a pause. It grows as text arrives, and halves at each pause.
    pause: Duration,
    /// Whether nothing has come since [`is_flowing`](Self::is_flowing) last said no.
    is_idle: bool,
    is_file: bool,
}

impl ReadAhead {
    /// After each read, `framing` gets the text not yet sent and whether that is the last. It may
    /// edit the text, and say where a chunk must end in place of the last line end.
    pub(crate) fn start(
        mut input: Input,
        chunk_bytes: usize,
        read_ahead: usize,
        mut framing: impl FnMut(&mut Vec<u8>, bool) -> Result<Option<usize>> + Send + 'static,
    ) -> Result<Self> {
        let is_file = input.is_file();
        // Starting a thread takes longer than reading a small file.
        let is_small =
            input.fits(SMALL_FILE_CHUNKS * chunk_bytes) && codec_of(&input.head()?).is_none();
        let (spare_buffers, spares) = bounded(read_ahead + 1);
        let size = input.size.filter(|_| is_small).map_or(chunk_bytes, |size| size as usize);
        let feed = Feed::start((!is_small).then_some(read_ahead), move |send| {
            let source = input.into_text(size.max(4 << 10).min(chunk_bytes))?;
            send_chunks(source, &mut framing, send, &spares)
        })?;
        Ok(Self {
            feed,
            spare_buffers,
            chunk_bytes,
            pause: Duration::ZERO,
            is_idle: false,
            is_file,
        })
    }

    /// Waits at most `patience`, and says whether a chunk or the end has come.
    fn poll(&mut self, patience: Duration) -> bool {
        let had_chunk = self.feed.next.is_some();
        let has_come = self.feed.poll(if self.is_file { LONGEST_READ } else { patience });
        if let Some(chunk) = self.feed.next.as_ref().filter(|_| !had_chunk) {
            let extra = PAUSE_FOR_EACH_BYTE * chunk.text.len() as u32;
            (self.pause, self.is_idle) = (LONGEST_PAUSE.min(self.pause + extra), false);
        }
        has_come
    }

    /// Whether a chunk or the end arrives before a pause. Asking again during a pause waits for
    /// longer, so that a loop does not spin.
    pub(crate) fn is_flowing(&mut self) -> bool {
        let patience = if self.is_idle { LONGEST_PAUSE } else { self.pause };
        self.is_idle = !self.poll(patience);
        if self.is_idle {
            self.pause /= 2;
        }
        !self.is_idle
    }

    /// Waits for a chunk or the end.
    pub(crate) fn wait(&mut self, progress: &Progress) -> Result<()> {
        while !self.is_flowing() {
            progress.check()?;
        }
        Ok(())
    }

    /// Appends about one chunk to `text`, and returns how many input bytes that took. Returns `None`
    /// at the end or at a pause. Waits are deducted from `patience`, so slow input is a pause too.
    pub(crate) fn take(&mut self, text: &mut Vec<u8>, patience: &mut Duration) -> Option<u64> {
        let (enough, mut input_bytes) = (text.len() + self.chunk_bytes / 4 * 3, None);
        while text.len() < enough {
            let began = Instant::now();
            self.poll(self.pause.min(*patience));
            if !self.is_file {
                *patience = patience.saturating_sub(began.elapsed());
            }
            let Some(mut chunk) = self.feed.next.take() else {
                *patience = Duration::ZERO;
                break;
            };
            if text.is_empty() {
                std::mem::swap(text, &mut chunk.text);
            } else {
                text.extend_from_slice(&chunk.text);
            }
            *input_bytes.get_or_insert(0) += chunk.input_bytes;
            // Do not reuse a buffer that grew for a long row, or that memory would stay in use.
            if chunk.text.capacity() <= 4 * self.chunk_bytes {
                self.spare_buffers.try_send(chunk.text).ok();
            }
        }
        input_bytes
    }

    /// Makes `text` the start of the next chunk.
    pub(crate) fn put_back(&mut self, mut text: Vec<u8>, mut input_bytes: u64) {
        if let Some(next) = self.feed.next.take() {
            text.extend(next.text);
            input_bytes += next.input_bytes;
        }
        self.feed.next = Some(TextChunk { text, input_bytes });
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.feed.has_ended()
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.feed.has_failed()
    }

    /// How the input ended, once [`has_ended`](Self::has_ended).
    pub(crate) fn ending(&mut self) -> Result<()> {
        self.feed.ending()
    }
}

fn send_chunks(
    mut source: TextReader,
    framing: &mut impl FnMut(&mut Vec<u8>, bool) -> Result<Option<usize>>,
    send: SendChunk<TextChunk>,
    spares: &Receiver<Vec<u8>>,
) -> Result<()> {
    // The text before `searched` has been searched for line ends.
    let (mut text, mut line_start, mut searched) = (Vec::new(), 0, 0);
    let mut consumed = 0;
    loop {
        let outcome = source.read(&mut text);
        let framed = framing(&mut text, matches!(outcome, Ok(false)))?;
        let mut cut = framed.unwrap_or(0);
        if framed.is_none() {
            if let Some(last) = memchr::memrchr2(b'\n', b'\r', &text[searched..]) {
                line_start = searched + last + 1;
                cut = chunk_end(&text[..line_start]);
            }
            searched = text.len() - cut;
        }
        if matches!(outcome, Ok(false)) {
            cut = text.len();
        }
        if cut > 0 {
            let mut rest = spares.try_recv().unwrap_or_default();
            rest.clear();
            rest.extend_from_slice(&text[cut..]);
            text.truncate(cut);
            line_start = line_start.saturating_sub(cut);
            let input_bytes =
                source.consumed() - std::mem::replace(&mut consumed, source.consumed());
            let chunk = TextChunk { text: std::mem::replace(&mut text, rest), input_bytes };
            if !send(chunk) {
                return Ok(());
            }
        }
        let fault = match outcome {
            Ok(true) if framed.is_none() && text.len() - line_start > MAX_ROW_BYTES => {
                row_too_long()
            }
            Ok(true) => continue,
            Ok(false) => return Ok(()),
            Err(fault) if fault.kind() == ErrorKind::Read => return Err(fault),
            Err(fault) => fault,
        };
        return Err(fault.at_line(line_at(&text, text.len())));
    }
}

/// Where to end a chunk of `lines`, which ends in a line end.
fn chunk_end(lines: &[u8]) -> usize {
    const MAX_BLANKS_HELD: usize = 256;
    match lines.iter().rposition(|&byte| !is_line_end(byte)) {
        Some(last) => last + 1,
        None if lines.len() < MAX_BLANKS_HELD => 0,
        // The last two returns may yet turn out to be the start of CR CR LF.
        None => lines.len() - lines.iter().rev().take(2).take_while(|&&byte| byte == b'\r').count(),
    }
}
