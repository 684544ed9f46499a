//! The chunks that a thread of its own reads ahead, and how its reading ended.
//!
//! A chunk of text stops just *before* its last line end. A row that ends in CR can then be answered
//! without waiting to see whether LF follows, and no line end is ever split between chunks.

use std::time::{Duration, Instant};

use arrow_array::RecordBatch;
use crossbeam::channel::{Receiver, RecvTimeoutError, Sender, bounded, unbounded};

use super::Input;
use super::decode::TextReader;
use super::decompress::codec_of;
use super::lines::{MAX_ROW_BYTES, count_line_ends, is_line_end, line_at, row_too_long};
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

#[derive(Default)]
pub(crate) struct Chunk {
    pub(crate) text: Vec<u8>,
    /// Arrow rows and their size in bytes, in place of text.
    pub(crate) batch: Option<(RecordBatch, usize)>,
    /// Its share of the input's size, before decompression.
    pub(crate) input_bytes: u64,
}

/// Waits for room, and returns false if nobody wants more chunks.
pub(crate) type SendChunk<'a> = &'a dyn Fn(Chunk) -> bool;

pub(crate) struct Feed {
    /// `None` marks the end. The line of an error is counted from the end of the last chunk.
    messages: Receiver<Result<Option<Chunk>>>,
    /// What has arrived and is yet to be taken.
    arrived: Chunk,
    end: Option<Result<()>>,
    /// The line ends that were [skipped](Self::skip).
    pub(crate) skipped_lines: u64,
    /// Whether the text so far goes on after its last line end.
    pub(crate) is_in_line: bool,
    spare_buffers: Option<Sender<Vec<u8>>>,
    chunk_bytes: usize,
    /// The wait that counts as a pause. It grows as text arrives, and halves at each pause.
    pause: Duration,
    /// Whether nothing has arrived since the last pause.
    is_idle: bool,
    is_file: bool,
}

impl Feed {
    /// Lets `read` be so many chunks `ahead`, or with no limit runs it at once. The thread is never
    /// joined, as it may be blocked on input that nobody wants any more.
    pub(crate) fn start(
        ahead: Option<usize>,
        read: impl FnOnce(SendChunk) -> Result<()> + Send + 'static,
    ) -> Result<Self> {
        let (sender, messages) = ahead.map_or_else(unbounded, bounded);
        let run = move || {
            let end = read(&|chunk| sender.send(Ok(Some(chunk))).is_ok());
            sender.send(end.map(|()| None)).ok();
        };
        if ahead.is_none() {
            run();
        } else {
            std::thread::Builder::new().name("wordladder-read".into()).spawn(run).map_err(
                |cause| Error::new(ErrorKind::Resources, format!("cannot start a thread: {cause}")),
            )?;
        }
        Ok(Self {
            messages,
            arrived: Chunk::default(),
            end: None,
            skipped_lines: 0,
            is_in_line: false,
            spare_buffers: None,
            chunk_bytes: 0,
            pause: LONGEST_PAUSE,
            is_idle: false,
            is_file: false,
        })
    }

    /// After each read, `framing` gets the text not yet sent and whether that is the last. It may
    /// edit the text, and say where a chunk must end in place of the last line end.
    pub(crate) fn of_text(
        mut input: Input,
        chunk_bytes: usize,
        ahead: usize,
        mut framing: impl FnMut(&mut Vec<u8>, bool) -> Result<Option<usize>> + Send + 'static,
    ) -> Result<Self> {
        let is_file = input.is_file();
        // Starting a thread takes longer than reading a small file.
        let is_small =
            input.fits(SMALL_FILE_CHUNKS * chunk_bytes) && codec_of(&input.head()?).is_none();
        let (spare_buffers, spares) = bounded(ahead + 1);
        let size = input.size.filter(|_| is_small).map_or(chunk_bytes, |size| size as usize);
        let feed = Self::start((!is_small).then_some(ahead), move |send| {
            let source = input.into_text(size.max(4 << 10).min(chunk_bytes))?;
            send_chunks(source, &mut framing, send, &spares)
        })?;
        let (spare_buffers, pause) = (Some(spare_buffers), Duration::ZERO);
        Ok(Self { spare_buffers, chunk_bytes, pause, is_file, ..feed })
    }

    /// Waits at most `patience`, and says whether a chunk or the end has come.
    fn receive(&mut self, patience: Duration) -> bool {
        match self.messages.recv_timeout(if self.is_file { LONGEST_READ } else { patience }) {
            Ok(Ok(Some(chunk))) => self.add(chunk),
            Ok(end) => self.end = Some(end.map(drop)),
            Err(RecvTimeoutError::Timeout) => return false,
            Err(_) => self.end = Some(Err(Error::input("the reader stopped unexpectedly"))),
        }
        true
    }

    fn add(&mut self, Chunk { mut text, batch, input_bytes }: Chunk) {
        let longer = self.pause + PAUSE_FOR_EACH_BYTE * text.len() as u32;
        self.pause = if batch.is_some() { LONGEST_PAUSE } else { LONGEST_PAUSE.min(longer) };
        self.is_idle = false;
        self.is_in_line = text.last().is_some_and(|&byte| !is_line_end(byte));
        self.arrived.batch = batch;
        self.arrived.input_bytes += input_bytes;
        if self.arrived.text.is_empty() {
            std::mem::swap(&mut self.arrived.text, &mut text);
        } else {
            self.arrived.text.extend_from_slice(&text);
        }
        // A buffer that grew for a long row is not used again, or that memory would stay in use.
        if let Some(spares) = &self.spare_buffers
            && text.capacity() <= 4 * self.chunk_bytes
        {
            spares.try_send(text).ok();
        }
    }

    /// The text that has arrived. It is still to be taken.
    pub(crate) fn peeked(&self) -> &[u8] {
        &self.arrived.text
    }

    /// Says whether more text, or the end, arrives before a pause. Asking again during a pause
    /// waits for longer, so that a loop does not spin.
    pub(crate) fn peek_unless_paused(&mut self) -> bool {
        if self.has_all() {
            return false;
        }
        self.is_idle = !self.receive(if self.is_idle { LONGEST_PAUSE } else { self.pause });
        if self.is_idle {
            self.pause /= 2;
        }
        !self.is_idle
    }

    /// Waits for more text, or the end.
    pub(crate) fn peek_more(&mut self, progress: &Progress) -> Result<()> {
        while !self.has_all() && !self.peek_unless_paused() {
            progress.check()?;
        }
        Ok(())
    }

    /// Drops the start of the [peeked](Self::peeked) text.
    pub(crate) fn skip(&mut self, bytes: usize) {
        self.skipped_lines += count_line_ends(self.arrived.text.drain(..bytes).as_slice());
    }

    /// Whether the input has ended or failed, though what has arrived may be still to take.
    pub(crate) fn has_all(&self) -> bool {
        self.end.is_some()
    }

    /// Returns the input's fault, once, if that has arrived.
    pub(crate) fn check(&mut self) -> Result<()> {
        let end = self.end.as_mut().map_or(Ok(()), |end| std::mem::replace(end, Ok(())));
        end.map_err(|error| error.after_lines(self.skipped_lines + count_line_ends(self.peeked())))
    }

    fn has_rows(&self) -> bool {
        !self.arrived.text.is_empty() || self.arrived.batch.is_some()
    }

    /// Whether there is something to take, or the end comes, before a pause.
    pub(crate) fn is_flowing(&mut self) -> bool {
        self.has_rows() || self.has_all() || self.peek_unless_paused()
    }

    /// About one chunk, or what is left once it [has all](Self::has_all). Returns `None` at a pause.
    /// Waits are deducted from `patience`, so slow input is a pause too. `spare` is emptied for reuse.
    pub(crate) fn take(&mut self, spare: &mut Vec<u8>, patience: &mut Duration) -> Option<Chunk> {
        let enough = self.chunk_bytes / 4 * 3;
        while !self.has_all() && self.arrived.batch.is_none() && self.peeked().len() <= enough {
            let began = Instant::now();
            if !self.receive(self.pause.min(*patience)) {
                *patience = Duration::ZERO;
                break;
            }
            if !self.is_file {
                *patience = patience.saturating_sub(began.elapsed());
            }
        }
        spare.clear();
        (self.has_rows() || self.has_all()).then(|| {
            let next = Chunk { text: std::mem::take(spare), ..Chunk::default() };
            std::mem::replace(&mut self.arrived, next)
        })
    }
}

fn send_chunks(
    mut source: TextReader,
    framing: &mut impl FnMut(&mut Vec<u8>, bool) -> Result<Option<usize>>,
    send: SendChunk,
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
            if !send(Chunk { text: std::mem::replace(&mut text, rest), batch: None, input_bytes }) {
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
