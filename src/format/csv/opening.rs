//! Reads as much of a file as its layout needs, and makes sure that a pause changes nothing.
//!
//! Rows must be answered when input pauses, so a layout may be settled on a few lines. It is then
//! on [`Probation`] until the lines have come that would have been seen without the pause.

use std::time::{Duration, Instant};

use super::guess::{Confidence, Guess, guess};
use super::layout::Layout;
use super::sample::next_line;
use crate::base::error::{Error, Result};
use crate::base::message::message;
use crate::base::progress::Progress;
use crate::format::column_names::{Hints, Reads};
use crate::input::feed::Feed;
use crate::input::lines::count_line_ends;

/// How long a guess that more lines could change is put off for them.
const PATIENCE: Duration = Duration::from_millis(200);
const PATIENCE_AFTER_FAULT: Duration = Duration::from_millis(900);

pub(super) struct Opening {
    pub(super) layout: Layout,
    /// The line ends before the first row.
    pub(super) line_ends: u64,
    pub(super) probation: Option<Probation>,
}

impl Opening {
    /// Reads up to the first row, which is left in the feed.
    pub(super) fn read(
        feed: &mut Feed,
        hints: &Hints,
        memory: usize,
        progress: &Progress,
    ) -> Result<Self> {
        let mut head = Head { text: Vec::new(), weighed: 0, memory };
        let (mut input_bytes, mut skipped, mut patience) = (0, 0, PATIENCE);
        let Guess { layout, confidence } = loop {
            feed.wait(progress)?;
            let (began, was_empty) = (Instant::now(), head.text.is_empty());
            input_bytes += feed.take(&mut head.text, &mut patience.clone()).unwrap_or(0);
            if was_empty {
                let blank = next_line(&head.text, 0).unwrap_or(head.text.len());
                skipped += count_line_ends(&head.text[..blank]);
                head.text.drain(..blank);
            }
            if feed.has_ended() {
                break Guess { confidence: Confidence::Final, ..head.guess(hints) };
            }
            if head.is_due() || !feed.is_flowing() {
                let guess = head.guess(hints);
                match guess.confidence {
                    Confidence::None => continue,
                    Confidence::Likely => patience = patience.saturating_sub(began.elapsed()),
                    Confidence::High | Confidence::Final => break guess,
                }
                if !feed.flows_within(&mut patience) {
                    break guess;
                }
            }
        };
        if feed.has_failed() && feed.has_ended() && (layout.is_err() || head.text.is_empty()) {
            let line_ends = skipped + count_line_ends(&head.text);
            feed.ending().map_err(|error| error.after_lines(line_ends))?;
        }
        if hints.reads == Reads::Words && is_json_list(&head.text) {
            let message =
                "this is a JSON list; save one word a line, or objects with a member \"word\"";
            return Err(Error::input(message));
        }
        let layout = layout.map_err(|error| error.after_lines(skipped))?;
        feed.put_back(head.text.split_off(layout.body), input_bytes);
        let line_ends = skipped + count_line_ends(&head.text);
        let probation =
            (confidence != Confidence::Final).then(|| Probation { head, hints: hints.clone() });
        Ok(Self { layout, line_ends, probation })
    }
}

/// Its brackets and quotes would otherwise be taken for words.
fn is_json_list(text: &[u8]) -> bool {
    let inside = text.trim_ascii_start().strip_prefix(b"[").map(<[u8]>::trim_ascii_start);
    inside.is_some_and(|inside| matches!(inside, [] | [b'"', ..]))
}

/// A file so far, from its first line that is not blank.
struct Head {
    text: Vec<u8>,
    /// Its size at the last guess.
    weighed: usize,
    /// The most that the table's names may take.
    memory: usize,
}

impl Head {
    /// Whether to guess again. A long text must have grown by half, so that the work is linear.
    fn is_due(&self) -> bool {
        self.text.len() < 4096 || self.text.len() > self.weighed / 2 * 3
    }

    fn guess(&mut self, hints: &Hints) -> Guess {
        self.weighed = self.text.len();
        guess(&self.text, hints, self.memory)
    }
}

pub(super) struct Probation {
    head: Head,
    hints: Hints,
}

impl Probation {
    /// Sees the next text, and fails if `layout` is proved wrong. Returns `None` once it is certain.
    pub(super) fn review(mut self, text: &[u8], layout: &Layout) -> Result<Option<Self>> {
        self.head.text.extend_from_slice(text);
        if !self.head.is_due() || self.head.text.len() <= self.head.weighed {
            return Ok(Some(self));
        }
        let guess = self.head.guess(&self.hints);
        match guess.confidence {
            Confidence::None | Confidence::Likely => Ok(Some(self)),
            Confidence::High => confirm(guess, layout).map(|()| Some(self)),
            Confidence::Final => confirm(guess, layout).map(|()| None),
        }
    }

    /// The same with the text that comes soon after a faulty row, which a wrong layout may explain.
    pub(super) fn hear_out(mut self, feed: &mut Feed, layout: &Layout) -> Result<()> {
        let mut patience = PATIENCE_AFTER_FAULT;
        while feed.flows_within(&mut patience) {
            if feed.has_ended() {
                return self.finish(layout);
            }
            let mut text = Vec::new();
            feed.take(&mut text, &mut patience.clone());
            let Some(undecided) = self.review(&text, layout)? else { break };
            self = undecided;
        }
        Ok(())
    }

    /// The same at the end of the file.
    pub(super) fn finish(mut self, layout: &Layout) -> Result<()> {
        confirm(self.head.guess(&self.hints), layout)
    }
}

fn confirm(guess: Guess, layout: &Layout) -> Result<()> {
    if guess.layout.is_ok_and(|better| better == *layout) {
        return Ok(());
    }
    Err(Error::input(message!(
        "the input paused, and the lines after the pause show that those before it were misread; \
         save it to a file first, or leave out any title and give ",
        ["delimiter"]
    )))
}
