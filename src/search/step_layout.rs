//! The packing of a table of [steps](super::steps).
//!
//! Most words have few neighbours, so a word's row takes 1, 2, 4 or 8 bits for each lane, as it needs.
//! In English that is a third of the memory that bytes would take.

/// Where a word's row lies in any table, and how to read it.
///
/// Eight lanes, a byte each, make a *unit*. A full row has eight units. A narrower one is folded in
/// half, and perhaps again, with the second half shifted into the spare bits of the first.
#[derive(Clone, Copy, Default)]
#[repr(align(16))]
pub(crate) struct StepRowLayout {
    /// The units of all the words before.
    pub(super) first_unit: u32,
    pub(super) first_link: u32,
    /// Picks a unit and a shift out of a lane.
    pub(super) lane_bits: u32,
    pub(super) place_bits: u32,
}

/// The bits of a step from a word with this many neighbours, and so the units of its row.
#[inline(always)]
pub(super) fn width(neighbours: usize) -> u32 {
    match neighbours {
        ..=2 => 1,
        3..=4 => 2,
        5..=16 => 4,
        _ => 8,
    }
}

impl StepRowLayout {
    /// By word, and one more for the end of the last.
    pub(super) fn all_of(link_offsets: &[u32]) -> Vec<Self> {
        let mut units = 0;
        let layout = |word: usize| {
            let width = width(
                link_offsets.get(word + 1).map_or(0, |end| end - link_offsets[word]) as usize
            );
            let (first_unit, unfolded) = (units, width - 1);
            units += width;
            let (lane_bits, place_bits) = (unfolded << 6 | 0o77 & !unfolded, (1 << width) - 1);
            Self { first_unit, first_link: link_offsets[word], lane_bits, place_bits }
        };
        (0..link_offsets.len()).map(layout).collect()
    }
}
