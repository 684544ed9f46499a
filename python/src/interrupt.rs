//! Long work that releases the GIL and still hears Ctrl-C.

use std::sync::Mutex;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use pyo3::prelude::*;
use wordladder::Progress;

const SIGNAL_CHECKS_APART: Duration = Duration::from_millis(50);

/// Only the main thread can run Python's signal handlers, so it waits while another works.
pub fn interruptible<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(&Progress) -> PyResult<T> + Send,
) -> PyResult<T> {
    let (progress, (working, finished)) = (Progress::default(), channel::<()>());
    let finished = Mutex::new(finished);
    let is_running = || {
        finished
            .lock()
            .is_ok_and(|it| it.recv_timeout(SIGNAL_CHECKS_APART) == Err(RecvTimeoutError::Timeout))
    };
    std::thread::scope(|scope| {
        let worker = std::thread::Builder::new().spawn_scoped(scope, || {
            let _working = working;
            work(&progress)
        })?;
        let mut interruption = Ok(());
        while interruption.is_ok() && py.detach(is_running) {
            interruption = py.check_signals().inspect_err(|_| progress.cancel());
        }
        let result = py.detach(|| worker.join());
        interruption.and(result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
