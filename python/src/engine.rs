//! A solver that survives `fork`.

use std::sync::{Mutex, PoisonError};

use arrow_array::ArrayRef;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use wordladder::{Answer, Column, Recipe, Solution, Solver, SolverBuilder, Status};

use crate::added::{self, Form, Part, Request};
use crate::interrupt::interruptible;
use crate::word_list::WordList;
use crate::words::{Source, WordTable};
use crate::{choice, exception};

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
    /// Locked only while the GIL is held, and so never across a `fork`.
    owned: Mutex<Owned>,
}

impl Engine {
    fn solver(&self) -> PyResult<Solver> {
        let mut owned = self.owned.lock().unwrap_or_else(PoisonError::into_inner);
        if owned.process != std::process::id() {
            *owned = Owned::new(
                self.builder.build(owned.solver.dictionary().clone()).map_err(exception)?,
            );
        }
        Ok(owned.solver.clone())
    }

    fn solution(&self, py: Python<'_>, start: &str, end: &str) -> PyResult<Solution> {
        let solver = self.solver()?;
        let solution = py.detach(|| solver.solve(start, end));
        if solution.status() != Status::Invalid {
            return Ok(solution);
        }
        let text = if solver.solve(start, start).status() == Status::Invalid { start } else { end };
        Err(PyValueError::new_err(format!(
            "{text:?} is not a word of 1 to 255 letters without spaces"
        )))
    }
}

type Graded = (&'static str, Option<u32>, Option<u32>, Option<u32>);

#[pymethods]
impl Engine {
    #[new]
    fn new(
        py: Python<'_>,
        words: &WordList,
        moves: &str,
        require: &str,
        strategy: &str,
        memory: usize,
        threads: usize,
    ) -> PyResult<Self> {
        let builder =
            Solver::builder().moves(choice("moves", moves)?).require(choice("require", require)?);
        let builder =
            builder.strategy(choice("strategy", strategy)?).memory(memory).threads(threads);
        let solver = py.detach(|| builder.build(words.0.clone())).map_err(exception)?;
        Ok(Self { builder, owned: Mutex::new(Owned::new(solver)) })
    }

    fn threads(&self) -> PyResult<usize> {
        Ok(self.solver()?.threads())
    }

    fn ladders(&self, py: Python<'_>, start: &str, end: &str, upper: bool) -> PyResult<Ladders> {
        Ok(Ladders(Box::new(self.solution(py, start, end)?.upper(upper).ladders())))
    }

    /// In decimal.
    fn count(&self, py: Python<'_>, start: &str, end: &str) -> PyResult<String> {
        let solution = self.solution(py, start, end)?;
        Ok(py.detach(|| solution.count().to_string()))
    }

    fn check(&self, py: Python<'_>, start: &str, end: &str, answer: &str) -> PyResult<Graded> {
        let solver = self.solver()?;
        let grade = py.detach(|| solver.check(start, end, answer));
        Ok((grade.verdict.name(), grade.at, grade.moves, grade.best))
    }

    /// Returns the added columns, and the first invalid row.
    #[allow(clippy::too_many_arguments)]
    fn solve_table(
        &self,
        py: Python<'_>,
        table: Source,
        read: [String; 2],
        names: Vec<String>,
        form: &str,
        columns: Vec<String>,
        upper: bool,
        none_as: Option<i64>,
    ) -> PyResult<(Py<PyAny>, Option<usize>)> {
        let columns = columns
            .iter()
            .map(|name| choice("columns", name))
            .collect::<PyResult<Vec<Column>>>()?;
        let (solver, request) = (
            self.solver()?,
            Request { columns, upper, none_as, form: Form::named(form), path_bytes: 0.into() },
        );
        let (batches, first_invalid) = interruptible(py, |progress| {
            let table = WordTable::new(table, &read)?;
            let pairs = |rows| table.rows(rows).map(Into::into);
            let push = |part: &mut Part, answer: &Answer| part.push(answer, &request);
            let parts = solver
                .solve_all(table.len(), &request.columns, progress, pairs, push)
                .map_err(exception)?;
            let first_invalid =
                parts.iter().flat_map(|part| &part.statuses).position(|it| *it == Status::Invalid);
            Ok((finish_all(parts, &request, solver.threads())?, first_invalid))
        })?;
        Ok((added::to_python(py, &names, batches, request.form)?, first_invalid))
    }

    fn check_table(
        &self,
        py: Python<'_>,
        table: Source,
        read: [String; 3],
        names: Vec<String>,
        form: &str,
    ) -> PyResult<Py<PyAny>> {
        let (solver, form) = (self.solver()?, Form::named(form));
        let batches = interruptible(py, |progress| {
            let table = WordTable::new(table, &read)?;
            let grades =
                solver.check_all(table.len(), progress, |rows| table.rows(rows).map(Into::into));
            Ok(vec![added::of_grades(&grades.map_err(exception)?, form)])
        })?;
        added::to_python(py, &names, batches, form)
    }

    #[allow(clippy::too_many_arguments)]
    fn generate(
        &self,
        py: Python<'_>,
        rows: u64,
        seed: u64,
        length: (usize, usize),
        hops: (u32, u32),
        unique: bool,
        no_shortcut_in: Option<&WordList>,
    ) -> PyResult<Vec<(String, String, u32)>> {
        let recipe = Recipe::new(rows)
            .seed(seed)
            .length(length.0..=length.1)
            .hops(hops.0..=hops.1)
            .unique(unique);
        let recipe = no_shortcut_in
            .map(|words| words.0.clone())
            .into_iter()
            .fold(recipe, Recipe::no_shortcut_in);
        let solver = self.solver()?;
        interruptible(py, |progress| {
            let puzzles = solver.generate(&recipe.progress(progress)).map_err(exception)?;
            Ok(puzzles.map(|puzzle| (puzzle.start, puzzle.end, puzzle.hops)).collect())
        })
    }
}

/// Always returns at least one batch, so that the columns have types.
fn finish_all(
    mut parts: Vec<Part>,
    request: &Request,
    threads: usize,
) -> PyResult<Vec<Vec<ArrayRef>>> {
    parts.resize_with(parts.len().max(1), Part::default);
    let share = parts.len().div_ceil(threads);
    let finish = |parts: &mut [Part]| -> Vec<_> {
        parts.iter_mut().map(|part| std::mem::take(part).finish(request)).collect()
    };
    let (own, others) = parts.split_at_mut(share);
    std::thread::scope(|scope| {
        let helpers: Vec<_> =
            others.chunks_mut(share).map(|parts| scope.spawn(|| finish(parts))).collect();
        let theirs = helpers
            .into_iter()
            .flat_map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        finish(own).into_iter().chain(theirs).collect::<Result<_, _>>().map_err(added::arrow_failed)
    })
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
