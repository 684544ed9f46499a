//! Asking the processor for memory ahead of its use.

/// Starts to bring `items[at]` into the cache. `at` may be out of bounds.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], at: usize) {
    let address = items.as_ptr().wrapping_add(at);
    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code)]
    // SAFETY: a prefetch is a hint that never faults, and every x86-64 processor has it.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Fetches some bytes a line at a time, between the steps of other work.
#[derive(Clone, Copy, Default)]
pub(crate) struct Prefetcher<'a> {
    unfetched: &'a [[u8; 64]],
}

impl<'a> Prefetcher<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { unfetched: bytes.as_chunks().0 }
    }

    #[inline(always)]
    pub(crate) fn fetch_line(&mut self) {
        if let Some(line) = self.unfetched.split_off_first() {
            prefetch(line, 0);
        }
    }
}
