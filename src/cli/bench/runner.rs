//! Starts one `solve`, and hears what it measured about itself.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use crate::cli::cleanup::run_child;
use crate::cli::measurement::ChildMeasurement;
use crate::{Error, Result};

/// Makes a command that starts this program again, ready for its arguments.
pub type Restart<'a> = &'a dyn Fn() -> io::Result<Command>;

pub(super) struct Runner<'a> {
    pub(super) restart: Restart<'a>,
    /// Those that every run gets.
    pub(super) arguments: Vec<OsString>,
    pub(super) pairs: Vec<PathBuf>,
    pub(super) out: PathBuf,
}

impl Runner<'_> {
    /// Returns the seconds from start to exit too.
    pub(super) fn solve(&self, strategy: &str, threads: usize) -> Result<(f64, ChildMeasurement)> {
        let cannot_start = |cause| Error::setting(format!("cannot start a run: {cause}"));
        let mut command = (self.restart)().map_err(cannot_start)?;
        command.env(ChildMeasurement::REQUEST, "1");
        command.args(["solve", "--quiet", "--strategy", strategy, "-j", &threads.to_string()]);
        command.args(&self.arguments).arg("-o").arg(&self.out).arg("--").args(&self.pairs);
        let began = Instant::now();
        let (printed, complaint) = run_child(&mut command).map_err(cannot_start)?;
        let seconds = began.elapsed().as_secs_f64();
        let cause = complaint.lines().next().unwrap_or("it was killed");
        let failed =
            |_| Error::input(format!("a run failed: {}", cause.trim_start_matches("error: ")));
        Ok((seconds, serde_json::from_str(&printed).map_err(failed)?))
    }
}
