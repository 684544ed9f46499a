//! Keeps the process's memory close to what the engine has accounted for, and ends the run with an
//! error at the cap, or when the system has no more to give.
#![allow(unsafe_code)]

#[cfg_attr(not(target_os = "linux"), path = "no_arena.rs")]
mod arena;
mod guard;
#[cfg(target_os = "linux")]
mod pages;

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::cleanup;

/// An allocation of this size that the system gave goes back to it when it is freed.
#[cfg(target_os = "linux")]
const LARGE_BYTES: usize = 128 << 10;

/// Each thread's heap keeps a few MiB of what the thread has freed.
const LEAST_CAP_FOR_MANY_HEAPS: usize = 128 << 20;

static IS_COMMAND: AtomicBool = AtomicBool::new(false);

/// The system's allocator, beside an arena of huge pages. Once a command has begun, a failure is an
/// error and not an abort.
pub struct Allocator;

impl Allocator {
    /// Gives the memory cap of the work that follows.
    pub fn keep_under(cap: usize) {
        arena::keep_under(cap, IS_COMMAND.load(Relaxed));
        if IS_COMMAND.load(Relaxed) {
            if cap < LEAST_CAP_FOR_MANY_HEAPS {
                share_one_heap();
            }
            guard::keep_under(cap);
        }
    }
}

// SAFETY: every allocation goes back to where it came from, with its own layout. The arena's allocations
// never overlap, and nothing here unwinds.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        guard::admit(layout.size());
        arena::take(layout).unwrap_or_else(|| unsafe { from_system(layout, System::alloc) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        guard::admit(layout.size());
        let Some(allocation) = arena::take(layout) else {
            return unsafe { from_system(layout, System::alloc_zeroed) };
        };
        unsafe { allocation.write_bytes(0, layout.size()) };
        allocation
    }

    unsafe fn realloc(&self, allocation: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        guard::admit(size.saturating_sub(layout.size()));
        let wanted = unsafe { Layout::from_size_align_unchecked(size, layout.align()) };
        let moved = match arena::holding(allocation) {
            Some(arena) if arena.resize(allocation, layout.size(), wanted) => return allocation,
            Some(_) => unsafe { self.alloc(wanted) },
            None => match arena::take(wanted) {
                Some(moved) => moved,
                None => {
                    arena::note_outside([layout.size(), size]);
                    return checked(unsafe { System.realloc(allocation, layout, size) });
                }
            },
        };
        if !moved.is_null() {
            unsafe {
                moved.copy_from_nonoverlapping(allocation, layout.size().min(size));
                self.dealloc(allocation, layout);
            }
        }
        moved
    }

    unsafe fn dealloc(&self, allocation: *mut u8, layout: Layout) {
        if let Some(arena) = arena::holding(allocation) {
            return unsafe { arena.free(allocation, layout.size()) };
        }
        #[cfg(target_os = "linux")]
        if layout.size() >= LARGE_BYTES && !IS_COMMAND.load(Relaxed) {
            unsafe { give_back(allocation, layout.size()) }
        }
        arena::note_outside([layout.size(), 0]);
        unsafe { System.dealloc(allocation, layout) }
    }
}

/// # Safety
/// As for `allocate`, which is one of [`System`]'s methods.
#[inline(always)]
unsafe fn from_system(layout: Layout, allocate: unsafe fn(&System, Layout) -> *mut u8) -> *mut u8 {
    arena::note_outside([0, layout.size()]);
    let allocation = checked(unsafe { allocate(&System, layout) });
    if IS_COMMAND.load(Relaxed) {
        unsafe { arena::prefer_huge_pages(allocation, layout.size()) };
    }
    allocation
}

/// Returns an allocation's whole pages to the system. In a Python program the allocator is not ours to
/// tune, and would keep freed results resident.
///
/// # Safety
/// The caller owns these bytes, and has no more use for what they hold.
#[cfg(target_os = "linux")]
unsafe fn give_back(allocation: *mut u8, size: usize) {
    // SAFETY: the range lies within the allocation, and stays mapped.
    unsafe {
        let page = libc::sysconf(libc::_SC_PAGESIZE) as usize;
        let skipped = allocation.align_offset(page).min(size);
        libc::madvise(
            allocation.add(skipped).cast(),
            (size - skipped) / page * page,
            libc::MADV_DONTNEED,
        );
    }
}

#[inline]
fn checked(allocation: *mut u8) -> *mut u8 {
    if allocation.is_null() && IS_COMMAND.load(Relaxed) {
        cleanup::abandon("error: out of memory: raise ulimit -v, or lower --memory or --threads\n");
    }
    allocation
}

/// Sets the allocator up for a command, which has the process to itself.
pub fn prepare() {
    IS_COMMAND.store(true, Relaxed);
    // Until the flags are read, the cap may be any.
    arena::keep_under(0, true);
    // SAFETY: `mallopt` takes no pointers, and locks what it changes.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        // By default glibc comes to take even large buffers from its heap, where the holes
        // that growing buffers leave stay resident. A fixed threshold gives each its own mapping.
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGE_BYTES as i32);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 1 << 20);
    }
    // Each further heap reserves 64 MiB of address space.
    if super::ulimit::room().is_some() {
        share_one_heap();
    }
}

/// Stops glibc from making a heap for each new thread.
fn share_one_heap() {
    // SAFETY: `mallopt` takes no pointers, and locks what it changes.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}
