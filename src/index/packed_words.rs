//! The fastest way to write a ladder: one load and one store for a word and its separator.
//!
//! In most lists a component's words all have one size, so a word's place follows from its id.
//! Other ladders go to [`LadderWriter::copy_words`], which takes twice as long.

use std::sync::OnceLock;

use super::ladder_writer::{LadderWriter, ShortSeparator};
use crate::search::graph::Id;
use crate::search::ids::ShortLadder;

/// The most that a word and its separator may take, and what most do.
const WIDE: usize = 32;
const NARROW: usize = 16;
/// The text has this much on either side, so that no 16-bit number needs a bounds check.
const MARGIN: usize = WIDE << u16::BITS;
/// So many ids share a [`WordPlaces`], which keeps those few enough for the first-level cache.
const GROUP: usize = 64;
const MOST_WORDS: usize = 64;
/// Places are taken modulo this, which also spares a bounds check.
const LADDER_BYTES: usize = MOST_WORDS * WIDE;
/// Fewer rows than this are written sooner without a table.
const ROWS_WORTH_A_TABLE: usize = 32;

/// Where the words of some ids' components lie: each at `origin + id * size`.
#[derive(Clone, Copy)]
struct WordPlaces {
    origin: i32,
    /// With the separator. Zero if the words differ in size or were not packed.
    size: u8,
}

struct PackedWords {
    text: Vec<u8>,
    /// For each whole [`GROUP`] of linked words.
    places: Vec<WordPlaces>,
}

/// Writes one run's ladders, with one separator.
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
        2 * MARGIN
            + writer.text_bytes()
            + writer.graph().linked_words() as usize * ShortSeparator::MOST
    }

    /// Gives a function that writes a ladder into some room from a place, and returns where its last
    /// word ends. That gives `None` if a word needs an escape or the room runs out.
    #[inline(always)]
    pub(crate) fn for_rows(
        &self,
        rows: usize,
    ) -> impl Fn(ShortLadder, &mut [u8], usize) -> Option<usize> {
        let table = match rows {
            ..ROWS_WORTH_A_TABLE => self.table.get(),
            _ => Some(self.table.get_or_init(|| self.pack())),
        };
        let (text, places) = table.map_or((&[][..], &[][..]), |it| (&it.text, &it.places));
        let separator = self.separator.len();
        #[inline(always)]
        move |ladder, room, at| match copy_packed(text, places, ladder, room.get_mut(at..)?) {
            Some(size) => Some(at + size - separator),
            None => Some(self.copy_unpacked(ladder, room, at)? - separator),
        }
    }

    #[inline(never)]
    fn copy_unpacked(&self, ladder: ShortLadder, room: &mut [u8], at: usize) -> Option<usize> {
        self.writer.copy_words(ladder.ids(), self.separator, room, at)
    }

    #[cold]
    fn pack(&self) -> PackedWords {
        let (graph, mut places) = (self.writer.graph(), Vec::<WordPlaces>::new());
        let (mut text, mut at) = (vec![0; Self::bytes_for(self.writer)], MARGIN);
        for ids in graph.components.iter().map(|it| it.ids.clone()) {
            let size = self.writer.size_of_each(ids.clone()).map(|it| it + self.separator.len());
            let size = size.filter(|&size| size <= WIDE).unwrap_or(0);
            let origin = at as i32 - ids.start as i32 * size as i32;
            if let Some(shared) = places.get_mut(ids.start as usize / GROUP)
                && usize::from(shared.size) != size
            {
                shared.size = 0;
            }
            places.resize(
                (ids.end as usize).div_ceil(GROUP),
                WordPlaces { origin, size: size as u8 },
            );
            if size > 0 {
                at = self
                    .writer
                    .copy_words(ids, self.separator, &mut text, at)
                    .expect("there is room");
            }
        }
        places.truncate(graph.linked_words() as usize / GROUP);
        PackedWords { text, places }
    }
}

/// Returns the size of the words, each with its separator, unless they were not packed.
#[inline(always)]
fn copy_packed(
    text: &[u8],
    places: &[WordPlaces],
    ladder: ShortLadder,
    room: &mut [u8],
) -> Option<usize> {
    let words = ladder.units.first_chunk::<MOST_WORDS>()?;
    // A group that straddles two components says nothing, so a few words are tried.
    let places_of = |word: &u16| {
        places.get((ladder.base + Id::from(*word)) as usize / GROUP).filter(|it| it.size > 0)
    };
    let &WordPlaces { origin, size } =
        words.get(..ladder.len())?.iter().take(3).find_map(places_of)?;
    let from = origin + ladder.base as i32 * i32::from(size);
    let (text, size) = (text.get(from as usize..)?.first_chunk()?, usize::from(size));
    // Copying a few words too many costs less than a test after each.
    let fours = words.as_chunks().0.get(..ladder.len().div_ceil(4))?;
    if size <= NARROW {
        copy_fours::<NARROW>(text, size, fours, room.first_chunk_mut()?);
    } else if size <= WIDE {
        copy_fours::<WIDE>(text, size, fours, room.first_chunk_mut()?);
    } else {
        return None;
    }
    Some(ladder.len() * size)
}

#[inline(always)]
fn copy_fours<const WIDTH: usize>(
    text: &[u8; MARGIN],
    size: usize,
    fours: &[[u16; 4]],
    room: &mut [u8; LADDER_BYTES + 4 * WIDE],
) {
    for (number, four) in fours.iter().enumerate() {
        let room = &mut room[4 * number * size % LADDER_BYTES..];
        for (place, &word) in four.iter().enumerate() {
            room[place * size..][..WIDTH]
                .copy_from_slice(&text[usize::from(word) * size..][..WIDTH]);
        }
    }
}
