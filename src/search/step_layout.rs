//! The packing of a table of [steps](super::steps).
//!
//! Most words have few neighbours, so a word's row takes 1, 2, 4 or 8 bits for each lane, as it needs.
//! In English that is a third of the memory that bytes would take.
//!
//! Eight lanes, a byte each, make a *unit*. A full row has eight units. A narrower one is folded in
//! half, and perhaps again, with the second half shifted into the spare bits of the first.

/// Where a word's row lies in any table, and where its links do. The first number is the bytes of
/// all the rows before, plus this row's [`width`] less one. The second is the word's first link.
pub(crate) type StepRowLayout = [u32; 2];

pub(super) type Unit = [u8; 8];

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

/// The units of all the rows before.
pub(super) fn first_unit([row, _]: StepRowLayout) -> u32 {
    row / size_of::<Unit>() as u32
}

/// By word, and one more for the end of the last.
pub(super) fn lay_out_rows(link_offsets: &[u32]) -> Vec<StepRowLayout> {
    let mut bytes = 0;
    let layout = |(word, &first_link): (usize, &u32)| {
        let width = width(link_offsets.get(word + 1).map_or(0, |end| end - first_link) as usize);
        let row = bytes + width - 1;
        bytes += width * size_of::<Unit>() as u32;
        [row, first_link]
    };
    link_offsets.iter().enumerate().map(layout).collect()
}
