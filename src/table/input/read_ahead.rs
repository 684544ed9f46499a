//! A thread that reads ahead, and sends whole lines down a bounded channel.
//!
//! A chunk stops just *before* its last line end. A row that ends in CR can then be answered
//! without waiting to see whether LF follows, and no line end is ever split between chunks.

use std::time::{Duration, Instant};

use crossbeam::channel::{Receiver, RecvTimeoutError, Sender, bounded, unbounded};

use super::Input;
use super::decode::TextReader;
use super::decompress::codec_of;
use super::lines::{MAX_ROW_BYTES, is_line_end, line_at, row_too_long};
use crate::base::error::{Error, ErrorKind, Result};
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

enum ReadAheadMessage {
    Text(TextChunk),
    End(Result<()>),
}

pub(crate) struct ReadAhead {
    messages: Receiver<ReadAheadMessage>,
    spare_buffers: Sender<Vec<u8>>,
    next: Option<TextChunk>,
    /// The line of an error is counted from the end of the last chunk.
    end: Option<Result<()>>,
    chunk_bytes: usize,
    /// The wait that now counts as a pause. It grows as text arrives, and halves at each pause.
    pause: Duration,
    /// Whether nothing has come since [`is_flowing`](Self::is_flowing) last said no.
    is_idle: bool,
    is_file: bool,
}

impl ReadAhead {
    /// The thread is never joined, as it may be blocked on input that nobody wants any more.
    ///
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
        let (sender, messages) = if is_small { unbounded() } else { bounded(read_ahead) };
        let (spare_buffers, spares) = bounded(read_ahead + 1);
        let size = input.size.filter(|_| is_small).map_or(chunk_bytes, |size| size as usize);
        let read = move || {
            let send_chunks = |text| send_chunks(text, &mut framing, &sender, &spares);
            let end = input.into_text(size.max(4 << 10).min(chunk_bytes)).and_then(send_chunks);
            sender.send(ReadAheadMessage::End(end)).ok();
        };
        if is_small {
            read();
        } else {
            std::thread::Builder::new().name("wordladder-read".into()).spawn(read).map_err(
                |cause| Error::new(ErrorKind::Resources, format!("cannot start a thread: {cause}")),
            )?;
        }
        let (next, end, pause, is_idle) = (None, None, Duration::ZERO, false);
        Ok(Self { messages, spare_buffers, next, end, chunk_bytes, pause, is_idle, is_file })
    }

    /// Waits at most `patience`, and says whether there is now a chunk to take.
    fn poll(&mut self, patience: Duration) -> bool {
        if self.next.is_none() && self.end.is_none() {
            match self.messages.recv_timeout(if self.is_file { LONGEST_READ } else { patience }) {
                Ok(ReadAheadMessage::Text(chunk)) => {
                    let extra = PAUSE_FOR_EACH_BYTE * chunk.text.len() as u32;
                    self.pause = LONGEST_PAUSE.min(self.pause + extra);
                    (self.next, self.is_idle) = (Some(chunk), false);
                }
                Ok(ReadAheadMessage::End(end)) => self.end = Some(end),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    let cause = std::io::Error::other("the reader stopped unexpectedly");
                    self.end = Some(Err(Error::read(cause)));
                }
            }
        }
        self.next.is_some()
    }

    fn deduct_wait(&self, patience: &mut Duration, since: Instant) {
        if !self.is_file {
            *patience = patience.saturating_sub(since.elapsed());
        }
    }

    /// Whether a chunk or the end arrives before a pause. Asking again during a pause waits for
    /// longer, so that a loop does not spin.
    pub(crate) fn is_flowing(&mut self) -> bool {
        let patience = if self.is_idle { LONGEST_PAUSE } else { self.pause };
        self.is_idle = !self.poll(patience) && self.end.is_none();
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
            self.deduct_wait(patience, began);
            let Some(mut chunk) = self.next.take() else {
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
        if let Some(next) = self.next.take() {
            text.extend(next.text);
            input_bytes += next.input_bytes;
        }
        self.next = Some(TextChunk { text, input_bytes });
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.next.is_none() && self.end.is_some()
    }

    pub(crate) fn has_failed(&self) -> bool {
        matches!(self.end, Some(Err(_)))
    }

    /// How the input ended, once [`has_ended`](Self::has_ended).
    pub(crate) fn ending(&mut self) -> Result<()> {
        self.end.replace(Ok(())).unwrap_or(Ok(()))
    }
}

fn send_chunks(
    mut source: TextReader,
    framing: &mut impl FnMut(&mut Vec<u8>, bool) -> Result<Option<usize>>,
    sender: &Sender<ReadAheadMessage>,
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
            if sender.send(ReadAheadMessage::Text(chunk)).is_err() {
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
