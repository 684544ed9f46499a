//! The fastest way to write a ladder: one load and one store for a word and its separator.
//!
//! In most lists a component's words all have one size, so a word's place follows from its id.
//! Other ladders go to [`LadderWriter::copy_words`], which takes twice as long.

use std::sync::OnceLock;

use super::ladder_writer::{LadderWriter, ShortSeparator};
use crate::search::graph::Id;
use crate::search::ids::ShortLadder;

/// A word and its separator are copied at the least of these widths that fits. They must take less
/// than the greatest.
const WIDE: usize = 32;
const NARROW: usize = 16;
const SHORT: usize = 8;
/// The text has this much on either side, so that no 16-bit number needs a bounds check.
const MARGIN: usize = (WIDE << u16::BITS) + WIDE;
/// So many ids share an entry of `first_runs`, which keeps that small enough for the first-level cache.
const GROUP: usize = 64;
/// Places are taken modulo this, which also spares a bounds check.
const LADDER_BYTES: usize = ShortLadder::MOST_WORDS * WIDE;
/// Fewer rows than this are written sooner without a table.
const ROWS_WORTH_A_TABLE: usize = 32;

/// Some components in a row whose words have one size, each at `origin + id * size`.
#[derive(Clone, Copy)]
struct SizeRun {
    /// The id after the last.
    end: Id,
    origin: i32,
    /// With the separator. Zero if the words differ in size or were not packed.
    size: u8,
}

struct PackedWords {
    text: Vec<u8>,
    runs: Vec<SizeRun>,
    /// For each [`GROUP`] of linked words, the run that has the first.
    first_runs: Vec<u32>,
    /// If not, a test for [`SHORT`] words would be mispredicted too often to pay.
    are_most_short: bool,
}

static NO_TABLE: PackedWords = PackedWords {
    text: Vec::new(),
    runs: Vec::new(),
    first_runs: Vec::new(),
    are_most_short: false,
};

/// Writes one job's ladders, with one separator.
pub(crate) struct PackedLadderWriter<'a> {
    writer: LadderWriter<'a>,
    separator: ShortSeparator,
    table: OnceLock<PackedWords>,
}

impl<'a> PackedLadderWriter<'a> {
    /// `None` if the separator is long.
    pub(crate) fn new(writer: LadderWriter<'a>, separator: &[u8]) -> Option<Self> {
        Some(Self { writer, separator: ShortSeparator::new(separator)?, table: OnceLock::new() })
    }

    /// The most that a table takes, with any separator.
    pub(crate) fn bytes_for(writer: LadderWriter) -> usize {
        Self::text_bytes_for(writer) + writer.graph().components.len() * size_of::<SizeRun>()
    }

    fn text_bytes_for(writer: LadderWriter) -> usize {
        let separators = writer.graph().linked_words() as usize * ShortSeparator::MOST;
        2 * MARGIN + writer.text_bytes() + separators
    }

    /// Gives a function that writes a ladder into some room from a place, and returns where its last
    /// word ends. That gives `None` if a word needs an escape or a guard, or the room runs out.
    #[inline(always)]
    pub(crate) fn for_rows(
        &self,
        rows: usize,
    ) -> impl Fn(ShortLadder, &mut [u8], usize) -> Option<usize> {
        let table = match rows {
            ..ROWS_WORTH_A_TABLE => self.table.get(),
            _ => Some(self.table.get_or_init(|| self.pack())),
        };
        let table = table.unwrap_or(&NO_TABLE);
        #[inline(always)]
        move |ladder, room, at| {
            let end = match table.copy(ladder, room.get_mut(at..)?) {
                Some(size) => at + size,
                None => self.copy_unpacked(ladder.base, &ladder.units[..ladder.len()], room, at)?,
            };
            Some(end - self.separator.len())
        }
    }

    #[inline(never)]
    fn copy_unpacked(&self, base: Id, words: &[u16], room: &mut [u8], at: usize) -> Option<usize> {
        let words = words.iter().map(|&word| base + Id::from(word));
        self.writer.copy_words(words, self.separator, room, at)
    }

    #[cold]
    fn pack(&self) -> PackedWords {
        let components = &self.writer.graph().components;
        let (mut runs, mut first_runs) =
            (Vec::<SizeRun>::with_capacity(components.len()), Vec::new());
        let (mut text, mut at) = (vec![0; Self::text_bytes_for(self.writer)], MARGIN);
        for ids in components.iter().map(|it| it.ids.clone()) {
            let size = self.writer.size_of_each(ids.clone()).map(|it| it + self.separator.len());
            let size = size.filter(|&size| size < WIDE).unwrap_or(0) as u8;
            let origin = at as i32 - ids.start as i32 * i32::from(size);
            runs.pop_if(|last| last.size == size);
            first_runs.resize((ids.end as usize).div_ceil(GROUP), runs.len() as u32);
            runs.push(SizeRun { end: ids.end, origin, size });
            if size > 0 {
                let end = self.writer.copy_words(ids, self.separator, &mut text, at);
                at = end.expect("there is room");
            }
        }
        let are_most_short = runs.first().is_some_and(|it| usize::from(it.size) <= SHORT);
        PackedWords { text, runs, first_runs, are_most_short }
    }
}

impl PackedWords {
    /// Returns the size of the words, each with its separator, unless they were not packed.
    #[inline(always)]
    fn copy(&self, ladder: ShortLadder, room: &mut [u8]) -> Option<usize> {
        let first = ladder.base + Id::from(ladder.units[0]);
        let mut run = *self.first_runs.get(first as usize / GROUP)? as usize;
        while self.runs.get(run)?.end <= first {
            run += 1;
        }
        let SizeRun { origin, size, .. } = self.runs[run];
        let from = (origin + ladder.base as i32 * i32::from(size)) as u32 as usize;
        let text = self.text.get(from..from + MARGIN)?.try_into().ok()?;
        // Copying a few words too many costs less than a test after each.
        let fours = ladder.units.as_chunks().0.get(..ladder.len().div_ceil(4))?;
        let (size, room) = (usize::from(size) % WIDE, room.first_chunk_mut()?);
        match size {
            1..=SHORT if self.are_most_short => copy_fours::<SHORT>(text, size, fours, room),
            1..=NARROW => copy_fours::<NARROW>(text, size, fours, room),
            0 => return None,
            _ => copy_fours::<WIDE>(text, size, fours, room),
        }
        Some(ladder.len() * size)
    }
}

#[inline(always)]
fn copy_fours<const WIDTH: usize>(
    text: &[u8; MARGIN],
    size: usize,
    fours: &[[u16; 4]],
    room: &mut [u8; LADDER_BYTES + 8 * WIDE],
) {
    for (number, four) in fours.iter().enumerate() {
        let first = 4 * number * size % LADDER_BYTES;
        for (place, &word) in four.iter().enumerate() {
            let (from, to) = (usize::from(word) * size, first + place * size);
            room[to..to + WIDTH].copy_from_slice(&text[from..from + WIDTH]);
        }
    }
}
