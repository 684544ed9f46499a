//! The system calls that the standard library lacks.

#[cfg(unix)]
pub use self::unix::*;
#[cfg(windows)]
pub use self::windows::*;

#[cfg(unix)]
#[allow(unsafe_code)]
mod unix {
    pub use std::env::args_os;
    use std::fs::File;
    use std::io::{self, Read, Write};
    use std::os::fd::{AsFd, AsRawFd, BorrowedFd, RawFd};
    use std::path::Path;

    pub use signal_hook::low_level::exit as exit_at_once;

    pub fn is_regular(file: &File) -> io::Result<bool> {
        Ok(file.metadata()?.is_file())
    }

    /// The limits on address space and on data, in bytes.
    pub fn memory_limits() -> [Option<usize>; 2] {
        [libc::RLIMIT_AS, libc::RLIMIT_DATA].map(|resource| {
            let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
            // SAFETY: the call only fills in `limit`.
            unsafe { libc::getrlimit(resource, &raw mut limit) };
            limit.rlim_cur.try_into().ok().filter(|_| limit.rlim_cur != libc::RLIM_INFINITY)
        })
    }

    /// The processor time of the calling thread.
    pub fn thread_time() -> std::time::Duration {
        // SAFETY: all zeros is a valid `timespec`, and the call only fills it in.
        let time = unsafe {
            let mut time: libc::timespec = std::mem::zeroed();
            libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &raw mut time);
            time
        };
        std::time::Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
    }

    pub fn is_ignored(signal: libc::c_int) -> bool {
        // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
        unsafe {
            let mut current: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &raw mut current) == 0
                && current.sa_sigaction == libc::SIG_IGN
        }
    }

    /// If `path` is such as `/dev/fd/3`, a copy of that descriptor for writing. Opening the path would
    /// lose the descriptor's position, and that it appends.
    pub fn inherited_descriptor(path: &Path) -> Option<io::Result<File>> {
        let number: RawFd = path.file_name()?.to_str()?.parse().ok()?;
        if path.parent()?.canonicalize().ok()? != Path::new("/dev/fd").canonicalize().ok()? {
            return None;
        }
        // SAFETY: these two commands only read flags, and fail if the number is not open.
        let [flags, mode] =
            [libc::F_GETFD, libc::F_GETFL].map(|get| unsafe { libc::fcntl(number, get) });
        // Each descriptor that the process opened for itself closes on exec.
        if flags == -1 || flags & libc::FD_CLOEXEC != 0 || mode & libc::O_ACCMODE == libc::O_RDONLY
        {
            return Some(Err(io::Error::other("that descriptor is not open for writing")));
        }
        // SAFETY: it is open, and nothing here closes an inherited descriptor.
        Some(unsafe { BorrowedFd::borrow_raw(number) }.try_clone_to_owned().map(File::from))
    }

    /// Makes a stream wait even in non-blocking mode. The mode itself is shared with other processes,
    /// so it is not ours to change.
    pub fn patient<T: AsFd>(stream: T) -> BlockingStream<T> {
        BlockingStream(stream)
    }

    pub struct BlockingStream<T>(T);

    impl<T: AsFd> BlockingStream<T> {
        fn when_ready<R>(
            &mut self,
            events: libc::c_short,
            mut act: impl FnMut(&mut T) -> io::Result<R>,
        ) -> io::Result<R> {
            loop {
                match act(&mut self.0) {
                    Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => {}
                    outcome => return outcome,
                }
                let mut wanted =
                    libc::pollfd { fd: self.0.as_fd().as_raw_fd(), events, revents: 0 };
                // SAFETY: the pointer is to one `pollfd`. Whatever wakes the call, `act` reports it.
                unsafe { libc::poll(&raw mut wanted, 1, -1) };
            }
        }
    }

    impl<T: AsFd + Read> Read for BlockingStream<T> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.when_ready(libc::POLLIN, |stream| stream.read(buffer))
        }
    }

    impl<T: AsFd + Write> Write for BlockingStream<T> {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.when_ready(libc::POLLOUT, |stream| stream.write(bytes))
        }

        fn flush(&mut self) -> io::Result<()> {
            self.when_ready(libc::POLLOUT, T::flush)
        }
    }
}

/// Windows has no resource limits, descriptor paths or non-blocking standard streams.
#[cfg(windows)]
mod windows {
    use std::fs::File;
    use std::io;
    use std::path::Path;

    /// The shells leave `*` and `?` to the program, so this expands those that are not in quotes.
    pub use wild::args_os;

    /// A handle's metadata calls a pipe or a console a file, so its type must be asked for.
    pub fn is_regular(file: &File) -> io::Result<bool> {
        Ok(winapi_util::file::typ(file)?.is_disk() && file.metadata()?.is_file())
    }

    pub fn memory_limits() -> [Option<usize>; 2] {
        [None; 2]
    }

    pub fn inherited_descriptor(_: &Path) -> Option<io::Result<File>> {
        None
    }

    pub fn patient<T>(stream: T) -> T {
        stream
    }

    pub fn exit_at_once(status: i32) -> ! {
        std::process::exit(status)
    }
}
