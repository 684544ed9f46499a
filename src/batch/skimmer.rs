//! The quick way to write the commonest rows of `solve`: nothing but copies of fixed widths, each
//! into room that is known to be there.

use crate::base::text::{Snippet, TextBuffer};
use crate::bulk::glances::{Glance, Glances};
use crate::format::rows::Echoes;
use crate::index::speller::{LADDER_ROOM, ShortSpeller};
use crate::search::ids::ShortLadder;
use crate::solver::terms::Status;

/// The output is given this much more room at a time.
const RUN_BYTES: usize = 32 << 10;
/// Every part of a row has a size that fits a byte, apart from its ladder.
const ROW_ROOM: usize = 3 * 256 + LADDER_ROOM;
const USUAL_ECHO: usize = 48;

/// A short text, padded, and its size.
type Short<const SIZE: usize> = ([u8; SIZE], u8);

pub(super) struct Skimmer<'a> {
    speller: ShortSpeller<'a>,
    /// By a ladder's hops.
    before_ladder: [Short<48>; ShortLadder::MOST_WORDS],
    after_ladder: Short<8>,
    /// By status.
    without_ladder: [Short<96>; Status::ALL.len()],
}

impl<'a> Skimmer<'a> {
    /// `None` if any of the cells are missing or too long.
    pub(super) fn new(
        speller: ShortSpeller<'a>,
        before_ladder: &[Snippet],
        after_ladder: &Snippet,
        without_ladder: &[Snippet],
    ) -> Option<Self> {
        Some(Self {
            speller,
            before_ladder: first_few(before_ladder)?,
            after_ladder: after_ladder.padded()?,
            without_ladder: first_few(without_ladder)?,
        })
    }

    /// Returns the number of rows written, and counts them by status.
    #[inline(never)]
    pub(super) fn write(
        &self,
        echoes: &Echoes,
        glances: &Glances,
        out: &mut TextBuffer,
        statuses: &mut [u64; Status::ALL.len()],
    ) -> usize {
        let (mut room, mut rows) = (out.room(RUN_BYTES), 0);
        for (glance, echo) in glances.iter().zip(echoes.from(glances.rows.start)) {
            let (Some(glance), Some(row)) = (glance, room.first_chunk_mut::<ROW_ROOM>()) else {
                break;
            };
            let Ok(size) = u8::try_from(echo.len()) else { break };
            match echo.padded::<USUAL_ECHO>() {
                Some(padded) => row[..USUAL_ECHO].copy_from_slice(padded),
                None => row[..echo.len()].copy_from_slice(echo.bytes()),
            }
            let (end, status) = match glance {
                Glance::NoLadder(status) => {
                    (put(&self.without_ladder[status as usize], row, size.into()), status)
                }
                Glance::Ladder(ladder) => {
                    let hops = ladder.length.wrapping_sub(1) % ShortLadder::MOST_WORDS;
                    let from = put(&self.before_ladder[hops], row, size.into());
                    let words = row[from..].first_chunk_mut();
                    let Some(size) = words.and_then(|it| self.speller.write(&ladder, it)) else {
                        break;
                    };
                    (put(&self.after_ladder, row, from + size), Status::Found)
                }
            };
            statuses[status as usize] += 1;
            (room, rows) = (&mut room[end..], rows + 1);
        }
        let used = RUN_BYTES - room.len();
        out.keep(used);
        rows
    }
}

fn first_few<const SIZE: usize, const COUNT: usize>(
    cells: &[Snippet],
) -> Option<[Short<SIZE>; COUNT]> {
    cells.iter().take(COUNT).map_while(Snippet::padded).collect::<Vec<_>>().try_into().ok()
}

/// Returns where the text ends.
#[inline(always)]
fn put<const SIZE: usize>(
    (text, size): &Short<SIZE>,
    row: &mut [u8; ROW_ROOM],
    at: usize,
) -> usize {
    row[at..][..SIZE].copy_from_slice(text);
    at + usize::from(*size)
}
