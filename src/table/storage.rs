//! Writes files so that they survive a power cut. Folder jobs and the command's `-o` both use it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use crossbeam::channel::{Sender, bounded};

use crate::base::error::{Error, Result};

/// How much is written between two requests that the system begin to store it.
const WRITEBACK_BYTES: usize = 8 << 20;
/// Syncs that wait at the same time share their trips to the disk.
const SYNCS_AT_ONCE: usize = 16;
const SMALL_STACK_BYTES: usize = 128 << 10;

/// Fails for a path such as `s3://bucket/key`, which the system would take for a folder `s3:`.
/// One slash is enough, since Hadoop writes `file:/a`, and Python's `Path` drops the second.
pub(crate) fn refuse_url(path: &Path) -> Result<()> {
    let text = path.to_string_lossy();
    let scheme = text.split_once(":/").map_or("", |(scheme, _)| scheme);
    // A single letter is a drive.
    let is_url = scheme.len() > 1
        && scheme.starts_with(|first: char| first.is_ascii_alphabetic())
        && scheme.chars().all(|it| it.is_ascii_alphanumeric() || "+-.:".contains(it));
    let problem = "is a URL, and only paths are read and written; give a local or mounted one";
    if is_url { Err(Error::setting(problem).in_path(path)) } else { Ok(()) }
}

/// Has the system store a file while it grows, so that the sync at its end is short.
pub(crate) struct WritebackFile {
    file: Arc<File>,
    unrequested: usize,
    /// A request waits for room in the disk's queue, which the writer must not. So a thread makes them.
    requester: Option<(Sender<()>, JoinHandle<()>)>,
}

impl WritebackFile {
    /// Lets go of `file` when it is dropped.
    pub(crate) fn new(file: Arc<File>) -> Self {
        Self { file, unrequested: 0, requester: None }
    }

    fn start_requester(&self) -> Option<(Sender<()>, JoinHandle<()>)> {
        let (file, (sender, requests)) = (Arc::clone(&self.file), bounded(1));
        let request_each = move || requests.iter().for_each(|()| start_writeback(&file));
        Some((sender, small_thread().spawn(request_each).ok()?))
    }
}

impl Write for WritebackFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let size = self.file.write(bytes)?;
        self.unrequested += size;
        if self.unrequested >= WRITEBACK_BYTES {
            self.requester = self.requester.take().or_else(|| self.start_requester());
            self.requester.iter().for_each(|(sender, _)| _ = sender.try_send(()));
            self.unrequested = 0;
        }
        Ok(size)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for WritebackFile {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.requester.take() {
            drop(sender);
            thread.join().ok();
        }
    }
}

/// Only a hint, and only Linux takes it. The sync reports any failure.
#[allow(unsafe_code)]
fn start_writeback(_file: &File) {
    #[cfg(target_os = "linux")]
    // SAFETY: the call takes no pointers. A length of zero stands for the whole file.
    unsafe {
        let file = std::os::fd::AsRawFd::as_raw_fd(_file);
        libc::sync_file_range(file, 0, 0, libc::SYNC_FILE_RANGE_WRITE);
    }
}

fn small_thread() -> thread::Builder {
    thread::Builder::new().stack_size(SMALL_STACK_BYTES)
}

/// Dropping a file would ignore a failure, which is how a network drive reports a lost write.
#[cfg(unix)]
#[expect(unsafe_code)]
pub(crate) fn close(file: File) -> io::Result<()> {
    // SAFETY: the descriptor is owned, and is not used again.
    let status = unsafe { libc::close(std::os::fd::IntoRawFd::into_raw_fd(file)) };
    let failure = (status != 0).then(io::Error::last_os_error);
    // An interrupted call has still closed it.
    failure.filter(|cause| cause.kind() != ErrorKind::Interrupted).map_or(Ok(()), Err)
}

/// Windows reports nothing when a file is closed.
#[cfg(not(unix))]
pub(crate) fn close(_: File) -> io::Result<()> {
    Ok(())
}

/// Waits until the file is on the disk, if its file system has such a call.
pub(crate) fn sync(file: &File) -> io::Result<()> {
    file.sync_all().or_else(|cause| match cause.kind() {
        ErrorKind::InvalidInput | ErrorKind::Unsupported => Ok(()),
        _ => Err(cause),
    })
}

/// The same for a file that has been closed, or for the names in a folder.
pub(crate) fn sync_path(path: &Path) -> io::Result<()> {
    // Windows syncs only what is open for writing.
    match File::options().read(true).write(cfg!(windows)).open(path) {
        // Windows opens no folder in this way, and Unix none that may only be written to.
        Err(cause) if cause.kind() == ErrorKind::PermissionDenied && path.is_dir() => Ok(()),
        opened => sync(&opened?),
    }
}

/// Syncs many at once, apart from those that another run has removed.
pub(crate) fn sync_paths(paths: &[PathBuf]) -> Result<()> {
    let sync_share = |first: usize| {
        (first..paths.len()).step_by(SYNCS_AT_ONCE).try_for_each(|at| match sync_path(&paths[at]) {
            Err(cause) if cause.kind() != ErrorKind::NotFound => {
                Err(Error::write(cause).in_path(&paths[at]))
            }
            _ => Ok(()),
        })
    };
    thread::scope(|scope| {
        let start = |first| (first, small_thread().spawn_scoped(scope, move || sync_share(first)));
        let others: Vec<_> = (1..paths.len().min(SYNCS_AT_ONCE)).map(start).collect();
        sync_share(0)?;
        others.into_iter().try_for_each(|(first, thread)| match thread {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(_) => sync_share(first),
        })
    })
}

/// Makes a folder and those above it, and syncs the name of each that is new.
pub(crate) fn create_folders(path: &Path) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let missing = path.ancestors().take_while(|folder| !folder.exists()).count();
    fs::create_dir_all(&path)?;
    path.ancestors().skip(1).take(missing).try_for_each(sync_path)
}

/// On Windows a new file has the access that its folder hands down.
#[cfg(not(unix))]
pub(crate) fn copy_access(_older: &Path, _file: &File) -> io::Result<()> {
    Ok(())
}

/// Gives a new `file` the owner, group, mode and ACL of any that it replaces, and never more.
#[cfg(unix)]
pub(crate) fn copy_access(older: &Path, file: &File) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};

    let Some(was) = older.metadata().ok().filter(|it| it.is_file()) else { return Ok(()) };
    // Only root may give a file away. Others may choose among their own groups.
    let group = Some(was.gid());
    fchown(file, Some(was.uid()), group).or_else(|_| fchown(file, None, group)).ok();
    let has_acl = copy_acl(older, file)?;
    let now = file.metadata()?;
    let mode = match now.gid() == was.gid() {
        true => was.mode() & 0o777,
        false => for_another_group(was.mode(), has_acl),
    };
    // A file system that has one mode for all its files may refuse even that one.
    if mode == now.mode() & 0o777 {
        return Ok(());
    }
    file.set_permissions(PermissionsExt::from_mode(mode))
}

/// People move between the group and the others, so each gets only what both had. With an ACL the
/// mode does not show what that was, so only the owner keeps access.
#[cfg(unix)]
fn for_another_group(mode: u32, has_acl: bool) -> u32 {
    let both = if has_acl { 0 } else { mode >> 3 & mode & 0o7 };
    mode & 0o700 | both << 3 | both
}

/// Says whether there is one of which the mode is a part.
#[cfg(target_os = "linux")]
fn copy_acl(older: &Path, file: &File) -> io::Result<bool> {
    use rustix::fs::{XattrFlags, fremovexattr, fsetxattr, getxattr};
    use rustix::io::Errno;

    const NAME: &str = "system.posix_acl_access";
    const MOST_BYTES: usize = 64 << 10;
    let mut acl = vec![0; MOST_BYTES];
    let outcome = match getxattr(older, NAME, &mut acl[..]) {
        Ok(size) => fsetxattr(file, NAME, &acl[..size], XattrFlags::empty()).map(|()| true),
        // The folder may have handed one down.
        Err(Errno::NODATA) => fremovexattr(file, NAME).map(|()| false),
        Err(other) => Err(other),
    };
    match outcome {
        Err(Errno::NODATA | Errno::NOTSUP) => Ok(false),
        other => Ok(other?),
    }
}

#[cfg(target_os = "macos")]
#[expect(unsafe_code)]
fn copy_acl(older: &Path, file: &File) -> io::Result<bool> {
    use std::os::fd::AsRawFd;

    let older = File::open(older)?;
    let (from, to) = (older.as_raw_fd(), file.as_raw_fd());
    // SAFETY: both descriptors are open, and the state may be null.
    match unsafe { libc::fcopyfile(from, to, std::ptr::null_mut(), libc::COPYFILE_ACL) } {
        0 => Ok(false),
        _ => Err(io::Error::last_os_error()),
    }
}

#[cfg(all(unix, not(any(target_os = "linux", target_os = "macos"))))]
fn copy_acl(_: &Path, _: &File) -> io::Result<bool> {
    Ok(false)
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    #[cfg(unix)]
    fn another_group_brings_nobody_more_access() {
        let modes = [0o660, 0o664, 0o604, 0o755].map(|mode| for_another_group(mode, false));
        assert_eq!(modes, [0o600, 0o644, 0o600, 0o755]);
        assert_eq!(for_another_group(0o664, true), 0o600);
    }

    #[test]
    fn a_url_is_told_from_a_path_with_a_colon() {
        for url in ["s3://b/k", "s3:/b/k", "HTTPS://a", "file:///a", "git+ssh://a", "zip::s3://b"] {
            assert!(refuse_url(url.as_ref()).is_err(), "{url}");
        }
        for path in ["C:/a", "C://a", "./s3:/b", "a/b://c", "12:/a", "a:b.csv", "at=1:/a", ""] {
            assert!(refuse_url(path.as_ref()).is_ok(), "{path}");
        }
    }
}
