//! A solver that survives `fork`.

use std::sync::{Mutex, PoisonError};

use pyo3::prelude::*;
use wordladder::cli::Allocator;
use wordladder::{AnswerKind, Solver, SolverBuilder};

use crate::errors::{choice, exception};
use crate::keywords::Keywords;
use crate::lists::WordList;
use crate::run::{Outcome, Progress, Request};
use crate::text::Text;

/// A solver, and the process whose threads are in its pool.
struct Owned {
    process: u32,
    solver: Solver,
}

impl Owned {
    fn new(solver: Solver) -> Self {
        Self { process: std::process::id(), solver }
    }
}

impl Drop for Owned {
    /// In a forked child the pool's threads are gone and its locks may be held, so it is leaked.
    fn drop(&mut self) {
        if self.process != std::process::id() {
            std::mem::forget(self.solver.clone());
        }
    }
}

#[pyclass(frozen, module = "wordladder._engine")]
pub struct Engine {
    builder: SolverBuilder,
    memory: usize,
    /// Locked only while the GIL is held, and so never across a `fork`.
    owned: Mutex<Owned>,
}

impl Engine {
    fn solver(&self) -> PyResult<Solver> {
        Allocator::keep_under(self.memory);
        let mut owned = self.owned.lock().unwrap_or_else(PoisonError::into_inner);
        if owned.process != std::process::id() {
            *owned = Owned::new(
                self.builder.build(owned.solver.dictionary().clone()).map_err(exception)?,
            );
        }
        Ok(owned.solver.clone())
    }
}

type Graded = (&'static str, Option<u32>, Option<u32>, Option<u32>);

#[pymethods]
impl Engine {
    #[new]
    fn new(
        py: Python<'_>,
        words: &WordList,
        rules: [String; 4],
        memory: usize,
        threads: usize,
    ) -> PyResult<Self> {
        let [moves, require, prefer, strategy] = &rules;
        let builder = Solver::builder()
            .moves(choice("moves", moves)?)
            .require(choice("require", require)?)
            .prefer(choice("prefer", prefer)?)
            .strategy(choice("strategy", strategy)?)
            .memory(memory)
            .threads(threads);
        Allocator::keep_under(memory);
        let solver = py.detach(|| builder.build(words.0.clone())).map_err(exception)?;
        Ok(Self { builder, memory, owned: Mutex::new(Owned::new(solver)) })
    }

    fn threads(&self) -> PyResult<usize> {
        Ok(self.solver()?.threads())
    }

    fn solve(&self, py: Python<'_>, start: Text, end: Text, upper: bool) -> PyResult<Solution> {
        let solver = self.solver()?;
        solver.dictionary().case().check_upper(upper).map_err(exception)?;
        Ok(Solution(py.detach(|| solver.solve(&start.0, &end.0)).upper(upper)))
    }

    fn check(&self, py: Python<'_>, row: [Text; 3], extract: bool) -> PyResult<Graded> {
        let (solver, [start, end, answer]) = (self.solver()?, row.map(|cell| cell.0));
        let kind = if extract { AnswerKind::Reply } else { AnswerKind::Bare };
        let grade = py.detach(|| solver.assess(&start, &end, &answer, kind)).grade;
        Ok((grade.verdict.name(), grade.at, grade.moves, grade.best))
    }

    fn find_columns(
        &self,
        job: &str,
        keywords: Keywords,
        names: Vec<String>,
        cells: usize,
    ) -> PyResult<[usize; 4]> {
        keywords.batch(&self.solver()?, job)?.find_columns(&names, cells).map_err(exception)
    }

    fn run(&self, py: Python<'_>, request: Request, progress: &Progress) -> PyResult<Outcome> {
        let solver = self.solver()?;
        py.detach(|| request.run(&solver, progress))
    }
}

#[pyclass(frozen, module = "wordladder._engine")]
struct Solution(wordladder::Solution);

#[pymethods]
impl Solution {
    fn status(&self) -> &'static str {
        self.0.status().name()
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
