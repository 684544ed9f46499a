//! Keeps the process's memory close to what the engine has accounted for, and ends the run with an
//! error when the system has no more to give.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::output::cleanup;
use super::spare_blocks::SpareBlocks;

/// A block of this size goes back to the system when it is freed, unless it is kept as a spare.
const LARGE_BYTES: usize = 128 << 10;

static IS_COMMAND: AtomicBool = AtomicBool::new(false);
static SPARES: SpareBlocks = SpareBlocks::new();

/// The system's allocator. Once a command has begun, a failure is an error and not an abort.
pub struct Allocator;

// SAFETY: every block comes from `System` and goes back to it with its own layout, a spare block
// has no other owner, and nothing here unwinds.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        checked(spare_for(layout).unwrap_or_else(|| unsafe { System.alloc(layout) }))
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        checked(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let wanted = unsafe { Layout::from_size_align_unchecked(size, layout.align()) };
        let Some(larger) = (layout.size() < LARGE_BYTES).then(|| spare_for(wanted)).flatten()
        else {
            return checked(unsafe { System.realloc(block, layout, size) });
        };
        unsafe {
            larger.copy_from_nonoverlapping(block, layout.size());
            System.dealloc(block, layout);
        }
        larger
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if can_be_spare(layout) && SPARES.keep((block.expose_provenance(), layout)) {
            return;
        }
        #[cfg(target_os = "linux")]
        if layout.size() >= LARGE_BYTES && !IS_COMMAND.load(Relaxed) {
            unsafe { give_back(block, layout.size()) }
        }
        unsafe { System.dealloc(block, layout) }
    }
}

/// Only a block of the usual alignment can change its size without being copied.
#[inline]
fn can_be_spare(layout: Layout) -> bool {
    layout.size() >= LARGE_BYTES && layout.align() <= 8 && IS_COMMAND.load(Relaxed)
}

#[inline]
fn spare_for(layout: Layout) -> Option<*mut u8> {
    let (address, old) = can_be_spare(layout).then(|| SPARES.take(layout))??;
    // SAFETY: the block came from `System` with this layout, and is now ours alone.
    Some(checked(unsafe {
        System.realloc(ptr::with_exposed_provenance_mut(address), old, layout.size())
    }))
}

/// Lets freed blocks be kept for reuse, within the margin that the engine leaves under `memory`.
pub fn keep_spares_under(memory: usize) {
    SPARES.allow((memory / 32).saturating_sub(2 << 20).min(32 << 20));
}

/// Returns a block's whole pages to the system. In a Python program the allocator is not ours to
/// tune, and would keep freed results resident.
///
/// # Safety
/// The caller owns these bytes, and has no more use for what they hold.
#[cfg(target_os = "linux")]
unsafe fn give_back(block: *mut u8, size: usize) {
    // SAFETY: the range lies within the block, and stays mapped.
    unsafe {
        let page = libc::sysconf(libc::_SC_PAGESIZE) as usize;
        let skipped = block.align_offset(page).min(size);
        libc::madvise(
            block.add(skipped).cast(),
            (size - skipped) / page * page,
            libc::MADV_DONTNEED,
        );
    }
}

#[inline]
fn checked(block: *mut u8) -> *mut u8 {
    if block.is_null() && IS_COMMAND.load(Relaxed) {
        cleanup::abandon("error: out of memory: raise ulimit -v, or lower --memory or --threads\n");
    }
    block
}

/// Sets the allocator up for a command, which has the process to itself.
pub fn prepare() {
    IS_COMMAND.store(true, Relaxed);
    // SAFETY: `mallopt` takes no pointers, and locks what it changes.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        // Left to itself, glibc learns to carve even large buffers from its heap, where the holes
        // that growing buffers leave stay resident. A fixed threshold gives each its own mapping.
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGE_BYTES as i32);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 1 << 20);
        // Each further arena reserves 64 MiB of address space.
        if super::ulimit::room().is_some() {
            libc::mallopt(libc::M_ARENA_MAX, 1);
        }
    }
}
