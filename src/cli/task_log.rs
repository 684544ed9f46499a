//! Logs the processor time of a run's tasks, from which `benches/cores.py` estimates its speed on
//! more cores. Each line has a thread, its nanoseconds so far, and the task that it begins or ends.

use std::fs::File;
use std::io::Write;

use crate::Progress;

pub fn start_if_wanted(progress: &Progress) {
    let file = std::env::var_os("WORDLADDER_TASK_LOG").map(File::create_new);
    let Some(Ok(file)) = file else { return };
    progress.observe_tasks(Box::new(move |event| {
        let (thread, time) = (std::thread::current().id(), super::system::thread_time());
        (&file).write_all(format!("{thread:?} {} {event}\n", time.as_nanos()).as_bytes()).ok();
    }));
}
