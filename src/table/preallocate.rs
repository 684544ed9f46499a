//! Sets room aside in a file before rows are written to it.
//!
//! A file has one writer, which would otherwise spend a third to two thirds of its time on finding
//! that room. Another thread can do it sooner.

use std::fs::File;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::base::lock::lock;

/// Guesses that are too high add up, and must not fill a disk that the result would fit on.
const MOST_AHEAD: u64 = 256 << 20;

/// Dropping it gives back the room that was not used, so nothing may be writing then.
pub(crate) struct Preallocator {
    file: File,
    /// On a disk, room is only noted down. In memory it is cleared, and writers wait meanwhile.
    pub(crate) is_instant: bool,
    /// What has been asked for and is not yet set aside.
    wanted: AtomicU64,
    /// Where the room ends.
    end: Mutex<u64>,
}

impl Preallocator {
    /// `None` unless its file system is known to gain. Btrfs would not compress what is written there.
    pub(crate) fn of(file: &File) -> Option<Self> {
        let (is_instant, file) = (system::is_instant(file)?, file.try_clone().ok()?);
        Some(Self { file, is_instant, wanted: AtomicU64::new(0), end: Mutex::new(0) })
    }

    /// Adds room after what has been written or set aside, or leaves that to a thread that is already
    /// at it. The file's length stays as it is. A full disk is no error, as the room may not be needed.
    pub(crate) fn reserve(&self, bytes: u64) {
        self.wanted.fetch_add(bytes, Relaxed);
        let Ok(mut end) = self.end.try_lock() else { return };
        while let bytes @ 1.. = self.wanted.swap(0, Relaxed) {
            let written = self.file.metadata().map_or(0, |it| it.len());
            let from = written.max(*end);
            *end = (from + bytes).min(written + MOST_AHEAD).max(from);
            system::allocate(&self.file, from, *end - from);
        }
    }
}

impl Drop for Preallocator {
    fn drop(&mut self) {
        if let Ok(metadata) = self.file.metadata()
            && metadata.len() < *lock(&self.end)
        {
            self.file.set_len(metadata.len()).ok();
        }
    }
}

#[cfg(target_os = "linux")]
mod system {
    use rustix::fs::{FallocateFlags, fallocate, fstatfs};

    use super::File;

    pub(super) fn is_instant(file: &File) -> Option<bool> {
        const EXT4: u32 = 0xef53;
        const XFS: u32 = 0x5846_5342;
        const TMPFS: u32 = 0x0102_1994;
        match fstatfs(file).ok()?.f_type as u32 {
            EXT4 | XFS => Some(true),
            TMPFS => Some(false),
            _ => None,
        }
    }

    pub(super) fn allocate(file: &File, from: u64, bytes: u64) {
        fallocate(file, FallocateFlags::KEEP_SIZE, from, bytes).ok();
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use super::File;

    pub(super) fn is_instant(_: &File) -> Option<bool> {
        None
    }

    pub(super) fn allocate(_: &File, _from: u64, _bytes: u64) {}
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::io::Write;
    use std::os::unix::fs::MetadataExt;

    use super::*;

    #[test]
    fn room_leaves_the_length_alone_and_is_given_back() {
        let mut file = tempfile::tempfile_in("/dev/shm").unwrap();
        let mebibytes = |file: &File| (file.metadata().unwrap().blocks() * 512) >> 20;
        let room = Preallocator::of(&file).unwrap();
        file.write_all(&vec![1; 2 << 20]).unwrap();
        room.reserve(4 << 20);
        room.reserve(2 << 20);
        assert_eq!((file.metadata().unwrap().len(), mebibytes(&file)), (2 << 20, 8));
        file.write_all(&vec![1; 2 << 20]).unwrap();
        drop(room);
        assert_eq!((file.metadata().unwrap().len(), mebibytes(&file)), (4 << 20, 4));
    }

    #[test]
    fn room_ends_a_bounded_way_past_what_is_written() {
        let mut file = tempfile::tempfile_in("/dev/shm").unwrap();
        let room = Preallocator::of(&file).unwrap();
        (0..3).for_each(|_| room.reserve(1 << 40));
        assert_eq!(*lock(&room.end), MOST_AHEAD);
        file.write_all(b"row").unwrap();
        room.reserve(1 << 40);
        assert_eq!(*lock(&room.end), MOST_AHEAD + 3);
    }
}
