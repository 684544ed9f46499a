//! What a run of `solve` tells the `bench` that started it.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::ulimit;

/// The figures that a child process measures about itself.
#[derive(Serialize, Deserialize)]
pub struct ChildMeasurement {
    pub rows: u64,
    /// The memory cap may allow fewer than were asked for.
    pub threads: usize,
    /// `None` where the system does not say.
    pub peak_memory_bytes: Option<usize>,
}

impl ChildMeasurement {
    /// Set in the environment of the runs that `bench` starts. It is no flag, so that it stays out
    /// of completions and of what users rely on.
    pub const REQUEST: &str = "WORDLADDER_INTERNAL_MEASUREMENT";

    pub fn print_if_asked(rows: u64, threads: usize) {
        if std::env::var_os(Self::REQUEST).is_some() {
            let measurement = Self { rows, threads, peak_memory_bytes: ulimit::status("VmHWM") };
            write!(io::stdout(), "{}", json!(measurement)).ok();
        }
    }
}
