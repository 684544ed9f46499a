//! Reads many ladders from one table of steps, in lockstep.
//!
//! Each step of a ladder waits on three loads, each of which needs the one before. Making one load
//! for every ladder in turn lets the processor overlap those waits. A ladder is only checked for its
//! end after a stride of a few steps: a step past the end is harmless, and cheaper than a check.

use fearless_simd::{prelude::*, u32x4};

use super::graph::{Graph, Id};
use super::step_layout::StepRowLayout;
use super::steps::{LaneIndex, StepTable};

const STRIDE: usize = 4;

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct LadderCursor {
    /// The words of the last stride. The last of them is the current word.
    stride: [Id; STRIDE],
    end: Id,
    lane: LaneIndex,
    number: u8,
}

/// The longest ladder of a table and a stride past it, in an odd number of cache lines so that
/// buffers do not compete for the same cache sets.
pub(crate) type LadderBuffer = [Id; 17 * 16];

#[derive(Default)]
pub(crate) struct StepWalker {
    /// Those still walking, and room for those that will be after the next stride.
    cursors: Vec<[LadderCursor; Self::WIDTH]>,
    ladders: Vec<LadderBuffer>,
    lengths: Vec<u32>,
}

impl StepWalker {
    /// Enough ladders to hide the waits, and few enough to stay in the first-level cache.
    pub(crate) const WIDTH: usize = 1 << u8::BITS;

    /// Walks from each start to its end, a different word of the same component.
    #[inline(always)]
    pub(crate) fn run<S: Simd>(
        &mut self,
        simd: S,
        graph: &Graph,
        steps: &StepTable,
        pairs: impl Iterator<Item = (Id, Id)>,
    ) {
        self.cursors.resize_with(2, || [LadderCursor::default(); Self::WIDTH]);
        self.ladders.resize_with(Self::WIDTH, || [0; _]);
        self.lengths.resize(Self::WIDTH, 0);
        let (ladders, lengths) =
            (&mut self.ladders[..Self::WIDTH], &mut self.lengths[..Self::WIDTH]);
        let (cursors, next) = self.cursors.split_at_mut(1);
        let (mut cursors, mut next, mut walking) = (&mut cursors[0], &mut next[0], 0);
        pairs.for_each(
            #[inline(always)]
            |(word, end)| {
                let (lane, number) = (LaneIndex::of(end), walking as u8);
                ladders[usize::from(number)][0] = word;
                cursors[usize::from(number)] =
                    LadderCursor { stride: [word; STRIDE], end, lane, number };
                walking += 1;
            },
        );

        let (link_from, mut length) = (steps.link_finder(), 1);
        let (layouts, targets) = (&graph.row_layouts[..], &graph.links.targets[..]);
        let (mut rows, mut links) = ([StepRowLayout::default(); Self::WIDTH], [0; Self::WIDTH]);
        while walking > 0 {
            let walkers = &mut cursors[..walking];
            for step in 0..STRIDE {
                for (row, cursor) in rows.iter_mut().zip(&*walkers) {
                    *row = layouts[cursor.stride[(step + STRIDE - 1) % STRIDE] as usize];
                }
                for ((link, row), cursor) in links.iter_mut().zip(&rows).zip(&*walkers) {
                    *link = link_from(row, cursor.lane);
                }
                for (cursor, &link) in walkers.iter_mut().zip(&links) {
                    cursor.stride[step] = targets[link as usize];
                }
            }
            let mut unfinished = 0;
            for cursor in &cursors[..walking] {
                let (number, stride) = (usize::from(cursor.number), &cursor.stride);
                ladders[number][length..][..STRIDE].copy_from_slice(stride);
                let arrivals = u32x4::load_array_ref(simd, stride).simd_eq(cursor.end).to_bitmask();
                lengths[number] = length as u32 + 1 + arrivals.trailing_zeros();
                // A cursor that has reached its end is overwritten by the next, without a branch.
                next[unfinished % Self::WIDTH] = *cursor;
                unfinished += usize::from(arrivals == 0);
            }
            std::mem::swap(&mut cursors, &mut next);
            (walking, length) = (unfinished, length + STRIDE);
        }
    }

    /// Each pair's ladder, with any words after it, and its length.
    #[inline(always)]
    pub(crate) fn ladders(&self) -> (&[LadderBuffer], &[u32]) {
        (&self.ladders, &self.lengths)
    }
}
