//! On systems without huge pages there is no arena, and the system allocator serves everything.

use std::alloc::Layout;

pub enum Arena {}

pub fn keep_under(_cap: usize, _is_command: bool) {}

pub fn take(_layout: Layout) -> Option<*mut u8> {
    None
}

pub unsafe fn prefer_huge_pages(_allocation: *mut u8, _size: usize) {}

pub fn holding(_block: *mut u8) -> Option<&'static Arena> {
    None
}

pub fn note_outside(_sizes: [usize; 2]) {}

impl Arena {
    pub fn resize(&self, _block: *mut u8, _size: usize, _wanted: Layout) -> bool {
        match *self {}
    }

    pub unsafe fn free(&self, _block: *mut u8, _size: usize) {
        match *self {}
    }
}
