//! A solver that survives `fork`.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::sync::{Mutex, PoisonError};

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use wordladder::Grade;
use wordladder::cli::embed::{self, SavedWords};

use crate::run::{Outcome, Progress, Request};
use crate::values::{Extract, Lists, Text, exception};

/// An engine, and the process whose threads are in its pool.
struct ProcessEngine {
    process: u32,
    engine: embed::Engine,
}

impl ProcessEngine {
    fn new(engine: wordladder::Result<embed::Engine>) -> PyResult<Self> {
        Ok(Self { process: std::process::id(), engine: engine.map_err(exception)? })
    }
}

impl Drop for ProcessEngine {
    /// In a forked child the pool's threads are gone and its locks may be held, so it is leaked.
    fn drop(&mut self) {
        if self.process != std::process::id() {
            std::mem::forget(self.engine.clone());
        }
    }
}

/// Locked only while the GIL is held, and so never across a `fork`.
#[pyclass(frozen, module = "wordladder._engine")]
pub struct Engine(Mutex<ProcessEngine>);

impl Engine {
    /// For what needs no threads.
    fn as_it_is(&self) -> embed::Engine {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).engine.clone()
    }

    fn ready(&self) -> PyResult<embed::Engine> {
        let mut owned = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if owned.process != std::process::id() {
            *owned = ProcessEngine::new(owned.engine.rebuilt())?;
        }
        Ok(owned.engine.clone())
    }
}

type Number = Option<u32>;
/// The fields of the package's `Assessment`.
type AssessmentTuple =
    (&'static str, Number, Number, Number, Option<String>, Vec<String>, Number, Option<f64>);

#[pymethods]
impl Engine {
    #[new]
    fn new(py: Python<'_>, flags: Vec<OsString>, lists: Lists) -> PyResult<Self> {
        let engine = py.detach(|| embed::Engine::load(&flags, lists.0));
        Ok(Self(ProcessEngine::new(engine)?.into()))
    }

    #[staticmethod]
    fn restore(py: Python<'_>, flags: Vec<OsString>, saved: SavedWords) -> PyResult<Self> {
        let engine = py.detach(|| embed::Engine::restore(&flags, saved));
        Ok(Self(ProcessEngine::new(engine)?.into()))
    }

    fn saved_words(&self) -> SavedWords {
        self.as_it_is().saved_words()
    }

    /// As JSON.
    fn settings(&self) -> String {
        self.as_it_is().settings().to_string()
    }

    fn notes(&self) -> Vec<String> {
        self.as_it_is().notes()
    }

    fn __len__(&self) -> usize {
        self.as_it_is().solver().dictionary().len()
    }

    fn __contains__(&self, word: Text) -> bool {
        self.as_it_is().solver().dictionary().contains(&word.0)
    }

    fn threads(&self) -> usize {
        self.as_it_is().solver().threads()
    }

    fn solve(&self, py: Python<'_>, start: Text, end: Text, upper: bool) -> PyResult<Solution> {
        let engine = self.ready()?;
        py.detach(|| engine.solve(&start.0, &end.0, upper)).map(Solution).map_err(exception)
    }

    /// `None` if the text is not a word.
    fn neighbours<'py>(&self, py: Python<'py>, word: Text) -> PyResult<Bound<'py, PyAny>> {
        self.ready()?.solver().neighbours(&word.0).into_bound_py_any(py)
    }

    fn assess(
        &self,
        py: Python<'_>,
        row: [Text; 3],
        extract: Extract,
    ) -> PyResult<AssessmentTuple> {
        let (engine, [start, end, answer]) = (self.ready()?, row);
        let found = py.detach(|| engine.solver().assess(&start.0, &end.0, &answer.0, extract.0));
        // To six decimals, as a table has it.
        let score = found.score().and_then(|score| format!("{score:.6}").parse().ok());
        let (Grade { verdict, at, moves, best, .. }, word) = (found.grade, found.word());
        Ok((verdict.name(), at, moves, best, word.map(Into::into), found.read, found.left, score))
    }

    fn find_columns(
        &self,
        command: &str,
        names: Vec<String>,
        chosen: BTreeMap<String, String>,
        answer: Vec<String>,
    ) -> PyResult<Vec<usize>> {
        self.as_it_is().find_columns(command, &names, chosen, answer).map_err(exception)
    }

    fn run(&self, py: Python<'_>, request: Request, progress: &Progress) -> PyResult<Outcome> {
        let engine = self.ready()?;
        py.detach(|| request.run(&engine, progress))
    }
}

#[pyclass(frozen, module = "wordladder._engine")]
struct Solution(wordladder::Solution);

#[pymethods]
impl Solution {
    fn status(&self) -> &'static str {
        self.0.status().name()
    }

    fn hops(&self) -> Option<u32> {
        self.0.hops()
    }

    fn ladder(&self) -> Option<Vec<String>> {
        self.0.ladder()
    }

    fn ladders(&self) -> Ladders {
        Ladders(Box::new(self.0.ladders()))
    }

    /// In decimal.
    fn count(&self, py: Python<'_>) -> String {
        py.detach(|| self.0.count().to_string())
    }
}

#[pyclass(module = "wordladder._engine")]
struct Ladders(Box<dyn Iterator<Item = Vec<String>> + Send + Sync>);

#[pymethods]
impl Ladders {
    fn __iter__(this: PyRef<'_, Self>) -> PyRef<'_, Self> {
        this
    }

    /// `list()` of a vast iterator never returns to the interpreter, so Ctrl-C is checked here.
    fn __next__(&mut self, py: Python<'_>) -> PyResult<Option<Vec<String>>> {
        py.check_signals().map(|()| self.0.next())
    }
}
