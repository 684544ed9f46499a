//! Large blocks that were lately freed. Fresh memory costs a fault for each page, and Parquet's
//! reader and writer ask for a new block for every batch.

use std::alloc::Layout;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

const MOST_BLOCKS: usize = 128;

/// An address, with its provenance exposed, and what it was allocated as.
pub type Block = (usize, Layout);

pub struct SpareBlocks {
    most_bytes: AtomicUsize,
    blocks: Mutex<[Option<Block>; MOST_BLOCKS]>,
}

impl SpareBlocks {
    pub const fn new() -> Self {
        Self { most_bytes: AtomicUsize::new(0), blocks: Mutex::new([None; MOST_BLOCKS]) }
    }

    pub fn allow(&self, bytes: usize) {
        self.most_bytes.store(bytes, Relaxed);
    }

    /// Says whether it has kept the block.
    pub fn keep(&self, block: Block) -> bool {
        let mut blocks = self.blocks.lock().unwrap_or_else(PoisonError::into_inner);
        let bytes: usize = blocks.iter().flatten().chain([&block]).map(|it| it.1.size()).sum();
        let fits = bytes <= self.most_bytes.load(Relaxed);
        blocks.iter_mut().find(|it| fits && it.is_none()).map(|free| *free = Some(block)).is_some()
    }

    /// The block of this alignment that is nearest in size, if it is within a factor of two.
    pub fn take(&self, wanted: Layout) -> Option<Block> {
        let mut blocks = self.blocks.lock().unwrap_or_else(PoisonError::into_inner);
        let misfit = |(_, layout): Block| {
            let misfit = layout.size().abs_diff(wanted.size());
            (layout.align() == wanted.align() && misfit <= layout.size().min(wanted.size()))
                .then_some(misfit)
        };
        let fitting = blocks.iter_mut().filter_map(|place| Some((misfit((*place)?)?, place)));
        fitting.min_by_key(|(misfit, _)| *misfit)?.1.take()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_what_is_allowed_and_gives_back_the_nearest() {
        let (spare, bytes) = (SpareBlocks::new(), |size| Layout::from_size_align(size, 1).unwrap());
        assert!(!spare.keep((1, bytes(100))));
        spare.allow(350);
        assert!(spare.keep((1, bytes(100))) && spare.keep((2, bytes(200))));
        assert!(!spare.keep((3, bytes(100))));
        assert_eq!(spare.take(bytes(401)), None);
        assert_eq!(spare.take(Layout::from_size_align(200, 8).unwrap()), None);
        assert_eq!(spare.take(bytes(160)), Some((2, bytes(200))));
        assert_eq!(spare.take(bytes(160)), Some((1, bytes(100))));
        assert_eq!(spare.take(bytes(160)), None);
    }
}
