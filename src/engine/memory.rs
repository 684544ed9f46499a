//! What the [`budget`](super::budget) counts in: sizes, and the memory behind a list.

pub(crate) const MIB: usize = 1 << 20;

/// The program's code, its built-in words and its codecs.
pub(crate) const PROCESS_BYTES: usize = 8 * MIB;

/// The memory behind a `Vec`, which is what counts against the cap.
pub(crate) fn capacity_bytes<T>(items: &Vec<T>) -> usize {
    items.capacity() * size_of::<T>()
}

/// Gives back what doubling left unused, but keeps a margin so that a recycled list seldom grows.
pub(crate) fn trim<T>(items: &mut Vec<T>) {
    if items.capacity() > items.len() + items.len() / 4 {
        items.shrink_to(items.len() + items.len() / 16);
    }
}
