//! Temporary files and child processes, which are removed on every way out but SIGKILL.
//!
//! After a signal the process cleans up and then dies of it, so that a shell knows to stop its loop.

use std::io::{self, Write};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

#[cfg(unix)]
pub use self::unix::{obey_signal, watch_signals};
#[cfg(windows)]
pub use self::windows::{obey_signal, watch_signals};
use super::system;
use crate::base::lock::lock;
use crate::run::drafts::Drafts;

static CLEANUP: Mutex<CleanupList> = Mutex::new(CleanupList { child: None, drafts: None });

pub struct CleanupList {
    child: Option<Child>,
    pub(super) drafts: Option<Arc<Drafts>>,
}

impl CleanupList {
    /// The child goes first, or it might make new files.
    pub fn clear(&mut self) {
        self.stop_child();
        self.drafts.iter().for_each(|drafts| drafts.abandon());
    }

    fn stop_child(&mut self) {
        if let Some(mut child) = self.child.take() {
            child.kill().and_then(|()| child.wait()).ok();
        }
    }
}

/// While this lock is held, the cleanup after a signal cannot start.
pub fn hold_signals() -> MutexGuard<'static, CleanupList> {
    lock(&CLEANUP)
}

/// Ends the process with an error, from any thread, when nothing more can be allocated.
#[cold]
pub fn abandon(message: &str) -> ! {
    static BEGUN: AtomicBool = AtomicBool::new(false);
    if BEGUN.swap(true, SeqCst) {
        // Another thread is cleaning up, unless it is this one and that failed too.
        std::thread::sleep(Duration::from_secs(2));
        system::exit_at_once(2);
    }
    io::stderr().write_all(message.as_bytes()).ok();
    // This thread may be the one that holds a lock.
    let mut cleanup = CLEANUP.try_lock().ok();
    let is_free =
        |list: &&mut MutexGuard<CleanupList>| !list.drafts.iter().any(|it| it.is_locked());
    cleanup.iter_mut().filter(is_free).for_each(|list| list.clear());
    system::exit_at_once(2)
}

/// Runs `command`, which must print little, and returns its standard output and standard error.
/// It is killed if this process is told to stop.
pub fn run_child(command: &mut Command) -> io::Result<(String, String)> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let (out, err) = {
        let mut cleanup = hold_signals();
        let child = cleanup.child.insert(command.spawn()?);
        (child.stdout.take(), child.stderr.take())
    };
    let err = err.map(io::read_to_string).transpose();
    let out = out.map(io::read_to_string).transpose();
    // Its pipes have closed, so it has ended or is ending.
    hold_signals().stop_child();
    Ok((out?.unwrap_or_default(), err?.unwrap_or_default()))
}

#[cfg(windows)]
mod windows {
    use std::io;
    use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

    use super::hold_signals;

    /// `STATUS_CONTROL_C_EXIT`, with which the system would have ended the process.
    const INTERRUPTED: u32 = 0xc000_013a;

    static HAS_ARRIVED: AtomicBool = AtomicBool::new(false);

    /// Hears Ctrl-C and Ctrl-Break.
    pub fn watch_signals() -> io::Result<()> {
        let stop = || {
            HAS_ARRIVED.store(true, SeqCst);
            obey_signal();
        };
        ctrlc::set_handler(stop).map_err(io::Error::other)
    }

    pub fn obey_signal() {
        if HAS_ARRIVED.load(SeqCst) {
            let mut cleanup = hold_signals();
            cleanup.clear();
            std::process::exit(INTERRUPTED.cast_signed());
        }
    }
}

#[cfg(unix)]
mod unix {
    use std::io;
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
    use std::sync::{Arc, LazyLock};

    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ};
    use signal_hook::iterator::Signals;
    use signal_hook::{flag, low_level};

    use super::hold_signals;
    use crate::cli::system::is_ignored;

    /// The signal that has arrived, or zero.
    static ARRIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

    pub fn watch_signals() -> io::Result<()> {
        // Catching SIGXFSZ turns a file size limit into an ordinary failed write.
        flag::register(SIGXFSZ, Arc::default())?;
        // `nohup` and background jobs ignore some signals on purpose.
        let mut handled = vec![SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU];
        handled.retain(|&signal| !is_ignored(signal));
        for &signal in &handled {
            flag::register_usize(signal, Arc::clone(&ARRIVED), signal as usize)?;
        }
        let mut signals = Signals::new(handled)?;
        // One may have come between the two registrations.
        obey_signal();
        let watch = move || signals.forever().for_each(|_| obey_signal());
        std::thread::Builder::new().stack_size(256 << 10).spawn(watch).map(drop)
    }

    /// Dies now if a signal has arrived. Ctrl-C also stops the program that feeds this one, and the
    /// run must not take that for the end of its input and finish before the watcher wakes.
    pub fn obey_signal() {
        let signal = ARRIVED.load(SeqCst) as i32;
        if signal != 0 {
            let mut cleanup = hold_signals();
            cleanup.clear();
            low_level::emulate_default_handler(signal).ok();
            low_level::exit(128 + signal);
        }
    }
}
