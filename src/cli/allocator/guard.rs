//! Ends a command with an error just before its resident memory would pass `--memory`.
//!
//! The engine plans its work to fit the cap, and this is for input that defeats the plan. It looks
//! at what is resident, since a count of bytes misses what C libraries take, and includes room that
//! is never touched. Threads look as they allocate. A watching thread sees the rest, and does the
//! cleaning up, as a thread that is allocating may hold a lock that it needs.

use std::cell::Cell;
use std::io;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicUsize, Ordering::Relaxed};
use std::thread::{self, Thread};
use std::time::Duration;

use crate::cli::cleanup::hold_signals;
use crate::cli::{system, ulimit};
use crate::engine::budget::LEAST_FOR_A_RUN;
use crate::engine::machine::cores;
use crate::engine::memory::{MIB, PROCESS_BYTES};

/// For what threads touch between the last look and the exit. A small cap can spare only less.
const MARGIN: usize = 2 * MIB;
/// The program and its built-in words take most of this.
const LEAST_CAP: usize = 24 * MIB;
/// A thread reports its allocations in steps of this size.
const STEP: usize = 256 << 10;
/// More than one core can fault in.
const BYTES_A_MILLISECOND: usize = 8 * MIB;

static CAP: AtomicUsize = AtomicUsize::new(0);
/// The resident bytes at which the run is ended.
static LIMIT: AtomicUsize = AtomicUsize::new(usize::MAX);
/// What may still be allocated before the next look. Looks are rare while the cap is far off.
static ALLOWANCE: AtomicIsize = AtomicIsize::new(isize::MAX);
static IS_PASSED: AtomicBool = AtomicBool::new(false);
static WATCHER: OnceLock<io::Result<Thread>> = OnceLock::new();

thread_local! {
    static UNREPORTED: Cell<usize> = const { Cell::new(0) };
}

pub fn keep_under(cap: usize) {
    CAP.store(cap, Relaxed);
    // The solver is sure to refuse so small a cap, and needs room to find how much is enough.
    let least = if cap < PROCESS_BYTES + LEAST_FOR_A_RUN { 2 * LEAST_CAP } else { LEAST_CAP };
    let cap = cap.max(least + ulimit::host_bytes());
    LIMIT.store(cap - MARGIN.min(cap / 32), Relaxed);
    // The first look may allocate, so it must not be made from inside the allocator.
    look();
    // If there is no room for this thread, the solver's own will fail too, and say so.
    let start = || thread::Builder::new().stack_size(256 << 10).spawn(watch);
    WATCHER.get_or_init(|| start().map(|watcher| watcher.thread().clone()));
}

/// Called before an allocation of so many more bytes.
#[inline]
pub fn admit(bytes: usize) {
    let unreported = UNREPORTED.get().saturating_add(bytes);
    UNREPORTED.set(if unreported < STEP { unreported } else { 0 });
    if unreported >= STEP {
        report(unreported.min(isize::MAX as usize / 4) as isize);
    }
}

#[cold]
fn report(bytes: isize) {
    let Some(Ok(watcher)) = WATCHER.get() else { return };
    if ALLOWANCE.fetch_sub(bytes, Relaxed) < bytes && look() < bytes as usize {
        watcher.unpark();
    }
    if IS_PASSED.load(Relaxed) {
        // Not for ever, since the watcher may be waiting for a lock that this thread holds.
        thread::sleep(Duration::from_secs(1));
    }
}

/// Returns the bytes that are left.
fn look() -> usize {
    let left = LIMIT.load(Relaxed).saturating_sub(resident_bytes());
    ALLOWANCE.store((left / 4) as isize, Relaxed);
    IS_PASSED.fetch_or(left == 0, Relaxed);
    left
}

fn watch() {
    let rate = BYTES_A_MILLISECOND * cores();
    loop {
        let milliseconds = look() as f64 / rate as f64;
        if IS_PASSED.load(Relaxed) {
            break;
        }
        thread::park_timeout(Duration::from_secs_f64(milliseconds.clamp(0.1, 100.0) / 1000.0));
    }
    let mut cleanup = hold_signals();
    cleanup.clear();
    let cap = CAP.load(Relaxed) / MIB;
    crate::cli::terminal::say(&format!("error: this input needs a larger --memory than {cap}M"));
    system::exit_at_once(2)
}

/// After the first call it allocates nothing. Zero if the system does not say.
#[cfg(target_os = "linux")]
fn resident_bytes() -> usize {
    use std::fs::File;
    use std::os::unix::fs::FileExt;

    static SIZES: OnceLock<io::Result<File>> = OnceLock::new();
    let pages = || {
        let (file, mut text) = (SIZES.get_or_init(|| File::open("/proc/self/statm")), [0; 128]);
        let size = file.as_ref().ok()?.read_at(&mut text, 0).ok()?;
        str::from_utf8(&text[..size]).ok()?.split(' ').nth(1)?.parse::<usize>().ok()
    };
    // SAFETY: `sysconf` takes no pointers.
    pages().unwrap_or(0) * unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize
}

/// On Linux this crate allocates, and so cannot be called from the allocator.
#[cfg(not(target_os = "linux"))]
fn resident_bytes() -> usize {
    memory_stats::memory_stats().map_or(0, |sizes| sizes.physical_mem)
}
