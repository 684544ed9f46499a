//! Serves medium-sized allocations from huge pages, which saves a page fault for every 4 KiB and lets
//! freed memory be used again. No general allocator does so within a cap on resident memory.

use std::alloc::Layout;
use std::ops::Range;
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

use super::pages::{FRAME, PAGE_BYTES, PageStates};
use crate::cli::system;

/// This is only address space. Allocations that do not fit go to the system.
const ARENA_BYTES: usize = 2 << 30;
const FRAME_BYTES: usize = FRAME * PAGE_BYTES;
/// A smaller allocation would waste too much of its last page.
const MIN_ALLOCATION: usize = 64 << 10;
/// The system moves a larger allocation without a copy, so that it is never in memory twice.
const MAX_ALLOCATION: usize = 8 << 20;
/// A smaller cap cannot spare a huge page.
const LEAST_CAP: usize = 128 << 20;

static ARENA: OnceLock<Option<Arena>> = OnceLock::new();
static PAGES: Mutex<PageStates<{ ARENA_BYTES / PAGE_BYTES }>> = Mutex::new(PageStates::new());
static CAP: AtomicUsize = AtomicUsize::new(1 << 30);
/// The bytes of the allocations, other than small ones, that the system holds for us.
static OUTSIDE: AtomicUsize = AtomicUsize::new(0);

/// Idle pages take at most one part in this many of what the cap has left, or else a frame.
static IDLE_SHARE: AtomicUsize = AtomicUsize::new(32);

/// A command may keep more idle pages than a host's program, since it is soon gone.
pub fn keep_under(cap: usize, is_command: bool) {
    CAP.store(cap, Relaxed);
    if is_command {
        IDLE_SHARE.store(8, Relaxed);
    }
}

fn largest_allocation() -> usize {
    let cap = CAP.load(Relaxed);
    if cap < LEAST_CAP { 0 } else { MAX_ALLOCATION.min(cap / 128) }
}

#[inline]
fn suits(layout: Layout) -> bool {
    layout.size() >= MIN_ALLOCATION
        && layout.size() <= largest_allocation()
        && layout.align() <= PAGE_BYTES
}

#[inline]
pub fn take(layout: Layout) -> Option<*mut u8> {
    let arena = suits(layout).then(|| ARENA.get_or_init(Arena::map))?.as_ref()?;
    let offset = next_offset(layout);
    let count = (offset + layout.size()).div_ceil(PAGE_BYTES);
    Some(arena.page(arena.with_pages(|pages| pages.take(count))??).wrapping_add(offset))
}

/// Where in its first page an allocation begins. If all began alike they would compete for the same
/// sets of the cache, and AMD's processors copy many times slower between nearly equal offsets.
fn next_offset(layout: Layout) -> usize {
    /// An odd number of cache lines, so that every line of a page has its turn.
    const STRIDE: usize = 25 * 64;
    static OFFSET: AtomicUsize = AtomicUsize::new(0);
    OFFSET.fetch_add(STRIDE, Relaxed) % PAGE_BYTES / layout.align() * layout.align()
}

/// Asks for huge pages behind one of the system's allocations, if it is too large for the arena.
///
/// # Safety
/// It is null, or the C library made it and has not freed it.
pub unsafe fn prefer_huge_pages(allocation: *mut u8, size: usize) {
    if size > MAX_ALLOCATION && largest_allocation() == MAX_ALLOCATION && !allocation.is_null() {
        // Advice for only a part of a mapping would split it, and then it could not be moved.
        let before = allocation.addr() % PAGE_BYTES;
        unsafe {
            let size = before + libc::malloc_usable_size(allocation.cast());
            libc::madvise(allocation.wrapping_sub(before).cast(), size, libc::MADV_HUGEPAGE);
        }
    }
}

/// The arena, if it holds this allocation.
#[inline]
pub fn holding(allocation: *mut u8) -> Option<&'static Arena> {
    ARENA.get()?.as_ref().filter(|arena| allocation.addr().wrapping_sub(arena.base) < ARENA_BYTES)
}

/// Records that one of the system's allocations is about to change its size, perhaps from or to nothing.
#[inline]
pub fn note_outside(sizes: [usize; 2]) {
    let [old, new] = sizes.map(|size| if size >= MIN_ALLOCATION { size } else { 0 });
    if old != new {
        OUTSIDE.fetch_add(new.wrapping_sub(old), Relaxed);
        ARENA.get().into_iter().flatten().for_each(|arena| _ = arena.with_pages(|_| ()));
    }
}

pub struct Arena {
    /// An address whose provenance is exposed.
    base: usize,
    owner: u32,
}

impl Arena {
    /// There is no arena under `ulimit`, which would count all of its address space.
    fn map() -> Option<Self> {
        // SAFETY: `sysconf` takes no pointers.
        let page_bytes = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        if page_bytes != PAGE_BYTES || usize::BITS < 64 || system::memory_limits() != [None; 2] {
            return None;
        }
        let access = libc::PROT_READ | libc::PROT_WRITE;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: a new anonymous mapping overlaps nothing.
        let start =
            unsafe { libc::mmap(ptr::null_mut(), ARENA_BYTES + FRAME_BYTES, access, flags, -1, 0) };
        let base = (start != libc::MAP_FAILED).then(|| start.expose_provenance())?;
        let arena = Self { base: base.next_multiple_of(FRAME_BYTES), owner: std::process::id() };
        // SAFETY: this advice changes no contents.
        unsafe { arena.advise(0..ARENA_BYTES / PAGE_BYTES, libc::MADV_HUGEPAGE) };
        Some(arena)
    }

    /// Changes an allocation's size where it lies, if it can.
    pub fn resize(&self, allocation: *mut u8, size: usize, wanted: Layout) -> bool {
        let [old, new] = [size, wanted.size()].map(|size| self.pages_of(allocation, size).end);
        let resize = |pages: &mut PageStates<_>| {
            pages.free(new.min(old)..old);
            new <= old || pages.claim(old..new)
        };
        suits(wanted) && self.with_pages(resize) == Some(true)
    }

    /// # Safety
    /// The caller owns the allocation, and has no more use for it.
    pub unsafe fn free(&self, allocation: *mut u8, size: usize) {
        if self.with_pages(|pages| pages.free(self.pages_of(allocation, size))).is_none() {
            // SAFETY: the pages are this allocation's alone.
            unsafe { self.release(self.pages_of(allocation, size)) }
        }
    }

    /// Then gives back the idle pages that pass their share. Does nothing in a forked child, where a
    /// thread that is gone may hold the lock.
    fn with_pages<T>(
        &self,
        change: impl FnOnce(&mut PageStates<{ ARENA_BYTES / PAGE_BYTES }>) -> T,
    ) -> Option<T> {
        let lock = (std::process::id() == self.owner).then(|| PAGES.lock())?;
        let mut pages = lock.unwrap_or_else(PoisonError::into_inner);
        let outcome = change(&mut pages);
        let left = CAP
            .load(Relaxed)
            .saturating_sub(OUTSIDE.load(Relaxed))
            .saturating_sub(pages.used() * PAGE_BYTES);
        let most_idle = (left / IDLE_SHARE.load(Relaxed) / PAGE_BYTES).max(FRAME);
        // SAFETY: idle pages belong to no allocation, and none can claim them while the lock is held.
        pages.release_idle(most_idle, |idle| unsafe { self.release(idle) });
        Some(outcome)
    }

    /// # Safety
    /// Nothing in the pages is still needed.
    unsafe fn release(&self, pages: Range<usize>) {
        // The kernel would in time fill a partly used frame up again, to make it huge.
        for edge in [pages.start, pages.end].into_iter().filter(|edge| edge % FRAME != 0) {
            let frame = edge / FRAME * FRAME;
            unsafe { self.advise(frame..frame + FRAME, libc::MADV_NOHUGEPAGE) };
        }
        unsafe { self.advise(pages, libc::MADV_DONTNEED) };
    }

    /// # Safety
    /// The advice discards no contents that are still needed.
    unsafe fn advise(&self, pages: Range<usize>, advice: libc::c_int) {
        unsafe { libc::madvise(self.page(pages.start).cast(), pages.len() * PAGE_BYTES, advice) };
    }

    fn page(&self, number: usize) -> *mut u8 {
        ptr::with_exposed_provenance_mut(self.base + number * PAGE_BYTES)
    }

    fn pages_of(&self, allocation: *mut u8, size: usize) -> Range<usize> {
        let start = allocation.addr() - self.base;
        start / PAGE_BYTES..(start + size).div_ceil(PAGE_BYTES)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn allocations_begin_at_many_offsets_and_share_no_page() {
        let layouts = [1, 8, 64, 512, PAGE_BYTES].into_iter().cycle().take(40);
        let layouts = layouts.map(|align| Layout::from_size_align(MIN_ALLOCATION, align).unwrap());
        let taken = Vec::from_iter(layouts.map_while(|layout| Some((take(layout)?, layout))));
        // A machine under `ulimit`, or with larger pages, has no arena.
        let Some(arena) = ARENA.get().and_then(Option::as_ref) else { return };
        let (mut offsets, mut pages) = (HashSet::new(), HashSet::new());
        for (allocation, layout) in taken {
            assert_eq!(allocation.addr() % layout.align(), 0);
            offsets.insert(allocation.addr() % PAGE_BYTES);
            assert!(arena.pages_of(allocation, layout.size()).all(|page| pages.insert(page)));
            // SAFETY: nothing else knows of the allocation.
            unsafe { arena.free(allocation, layout.size()) };
        }
        assert!(offsets.len() > 10);
    }
}
