//! Watching and stopping long work from another thread.

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::error::{Error, ErrorKind, Result};

/// A shared view of one run. Give a clone to the run, and poll or cancel through another.
///
/// ```
/// use wordladder::{Batch, Dictionary, Input, Progress, Solver};
///
/// let solver = Solver::new(Dictionary::from_words(["mat", "may"])?)?;
/// let progress = Progress::default();
/// let pairs = Input::new("pairs", &b"start,end\ncat,bay\n"[..]);
/// Batch::new(&solver).progress(&progress).solve(pairs, std::io::sink())?;
/// assert_eq!(progress.rows(), 1);
/// # Ok::<(), wordladder::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Progress(Arc<ProgressCounters>);

/// Told when a task begins and when it ends, on the task's thread.
type TaskObserver = Box<dyn Fn(fmt::Arguments) + Send + Sync + RefUnwindSafe + UnwindSafe>;

#[derive(Default)]
struct ProgressCounters {
    rows: AtomicU64,
    work_done: AtomicU64,
    work_in_all: AtomicU64,
    cancelled: AtomicBool,
    observer: OnceLock<TaskObserver>,
}

impl Progress {
    /// The rows finished so far.
    pub fn rows(&self) -> u64 {
        self.0.rows.load(Relaxed)
    }

    /// An estimate of the share of the work that is done, from 0 to 1, if its size is known.
    pub fn fraction(&self) -> Option<f64> {
        let (done, all) = (self.0.work_done.load(Relaxed), self.0.work_in_all.load(Relaxed));
        (all > 0).then(|| (done as f64 / all as f64).min(1.0))
    }

    /// Asks the run to stop soon, with [`ErrorKind::Cancelled`].
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Relaxed)
    }

    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        match self.is_cancelled() {
            true => Err(Error::new(ErrorKind::Cancelled, "the run was cancelled")),
            false => Ok(()),
        }
    }

    pub(crate) fn set_work(&self, done: u64, in_all: u64) {
        self.0.work_done.store(done, Relaxed);
        self.0.work_in_all.store(in_all, Relaxed);
    }

    pub(crate) fn add_work(&self, work: u64) {
        self.0.work_done.fetch_add(work, Relaxed);
    }

    pub(crate) fn add_rows(&self, rows: usize) {
        self.0.rows.fetch_add(rows as u64, Relaxed);
    }

    #[cfg(unix)]
    pub(crate) fn observe_tasks(&self, observer: TaskObserver) {
        self.0.observer.set(observer).ok();
    }

    /// Does one task of a stage of the pipeline.
    pub(crate) fn task<T>(&self, name: &str, work: impl FnOnce() -> T) -> T {
        let tell = |event| self.0.observer.get().map(|tell| tell(format_args!("{event} {name}")));
        tell("begin");
        let done = work();
        tell("end");
        done
    }
}

impl fmt::Debug for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Progress").field("rows", &self.rows()).finish_non_exhaustive()
    }
}
