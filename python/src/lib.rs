//! `wordladder._engine`: the solver and the commands, in the shapes that the Python package needs.
//!
//! Whatever can take long releases the GIL. The package waits on another thread, so Ctrl-C works.

mod engine;
mod run;
mod stream;
mod table;
mod values;

use pyo3::prelude::*;

/// The command keeps to `--memory` and `ulimit` only with this allocator.
#[global_allocator]
static ALLOCATOR: wordladder::cli::Allocator = wordladder::cli::Allocator;

#[pymodule]
mod _engine {
    use std::collections::BTreeMap;
    use std::ffi::OsString;
    use std::process::Command;

    use pyo3::prelude::*;
    use wordladder::cli::{self, embed};

    use crate::values::{Extract, Text, exception};
    #[pymodule_export]
    use crate::{
        engine::Engine,
        run::{Outcome, Progress},
        stream::{Feed, Reader, export_stream},
        table::Table,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const IN_MEMORY: &str = embed::IN_MEMORY;

    #[pyfunction]
    fn keywords_of(command: &str) -> BTreeMap<String, bool> {
        embed::keywords(command)
    }

    #[pyfunction]
    fn is_built_in(name: Text) -> bool {
        wordladder::Dictionary::built_in(&name.0).is_some()
    }

    #[pyfunction]
    fn added_names(own: Vec<String>, added: Vec<String>, prefix: &str) -> Vec<String> {
        embed::added_names(&own, &Vec::from_iter(added.iter().map(String::as_str)), prefix)
    }

    /// The text to grade for a list of words or a logged reply, which is given as JSON.
    #[pyfunction]
    fn logged_answer(json: Text, extract: Extract) -> PyResult<String> {
        embed::logged_answer(&json.0, extract.0).map_err(exception)
    }

    /// Runs the command, once in a process. `again` is the program and script that start it again.
    /// Python took the process's first `taken` arguments for itself.
    #[pyfunction]
    fn command(py: Python<'_>, args: Vec<OsString>, taken: usize, again: [OsString; 2]) -> u8 {
        // On Windows, neither the shell nor Python expands wildcards.
        let args = if cfg!(windows) { cli::args_os().skip(taken).collect() } else { args };
        let restart = || {
            let mut command = Command::new(&again[0]);
            command.arg(&again[1]);
            Ok(command)
        };
        cli::measure_host();
        py.detach(|| cli::run(args, &restart))
    }
}
