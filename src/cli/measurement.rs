//! What a run tells the program that is timing it. That asks through the environment and not by a
//! flag, so that this stays out of completions and of what users rely on.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::ulimit;

/// What `solve` measures about itself for `bench`.
#[derive(Serialize, Deserialize)]
pub struct ChildMeasurement {
    pub rows: u64,
    /// The memory cap may allow fewer than were asked for.
    pub threads: usize,
    /// `None` where the system does not say.
    pub peak_memory_bytes: Option<usize>,
}

impl ChildMeasurement {
    pub const REQUEST: &str = "WORDLADDER_INTERNAL_MEASUREMENT";

    pub fn print_if_asked(rows: u64, threads: usize) {
        if std::env::var_os(Self::REQUEST).is_some() {
            let measurement = Self { rows, threads, peak_memory_bytes: ulimit::status("VmHWM") };
            write!(io::stdout(), "{}", json!(measurement)).ok();
        }
    }
}

/// Logs the processor time of a run's tasks, from which `benches/cores.py` estimates its speed on
/// more cores. Each line has a thread, its nanoseconds so far, and the task that it begins or ends.
#[cfg(unix)]
pub fn log_tasks_if_asked(progress: &crate::Progress) {
    let file = std::env::var_os("WORDLADDER_TASK_LOG").map(std::fs::File::create_new);
    let Some(Ok(file)) = file else { return };
    progress.observe_tasks(Box::new(move |event| {
        let (thread, time) = (std::thread::current().id(), super::system::thread_time());
        (&file).write_all(format!("{thread:?} {} {event}\n", time.as_nanos()).as_bytes()).ok();
    }));
}
