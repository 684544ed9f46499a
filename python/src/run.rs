//! Runs a command, with tables in place of its standard input and output.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::sync::mpsc::channel;

use pyo3::prelude::*;
use serde_json::json;
use wordladder::cli::embed::{self, FolderStage};
use wordladder::{ArrowSink, Input};

use crate::stream::{Feed, batches_of};
use crate::table::Table;
use crate::values::{Lists, bad_value, exception};

#[pyclass(frozen, module = "wordladder._engine")]
pub struct Progress(wordladder::Progress);

#[pymethods]
impl Progress {
    #[new]
    fn new() -> Self {
        Self(wordladder::Progress::default())
    }

    fn rows(&self) -> u64 {
        self.0.rows()
    }

    fn fraction(&self) -> Option<f64> {
        self.0.fraction()
    }

    fn cancel(&self) {
        self.0.cancel();
    }
}

/// The package's `Request`, which describes these fields.
#[derive(FromPyObject)]
pub struct Request {
    command: String,
    flags: Vec<OsString>,
    output: Option<PathBuf>,
    reported: Option<String>,
    lists: Lists,
    claimed: Vec<PathBuf>,
    table: Option<Table>,
    is_whole: bool,
    feed: Option<Py<Feed>>,
    views: bool,
    stage: String,
    skipped: Option<u64>,
}

#[pyclass(frozen, get_all, module = "wordladder._engine")]
pub struct Outcome {
    table: Option<Table>,
    rows: u64,
    /// The first invalid row's number, from 1, and its words.
    invalid: Option<(u64, String)>,
    notes: Vec<String>,
    /// As JSON. If none was asked for, it has only the counts of rows and of any parts.
    report: String,
}

impl Request {
    pub fn run(self, engine: &embed::Engine, progress: &Progress) -> PyResult<Outcome> {
        let (feed, (to_outcome, batches)) = (self.feed.as_ref().map(Py::get), channel());
        let added = feed.map_or(to_outcome, |feed| feed.to_python.clone());
        let sink = ArrowSink::new(move |batch| added.send(batch).map_err(io::Error::other));
        let sink = sink.added_only(self.table.is_some()).string_views(self.views);
        let rows = self.table.map(|table| match feed {
            Some(feed) => Input::from_batches("table", batches_of(table, feed.tables())),
            None => {
                let size = self.is_whole.then(|| table.rows() as u64);
                let input = Input::from_batches("table", batches_of(table, || Ok(None)));
                size.into_iter().fold(input, Input::size)
            }
        });
        let reported = self.reported.as_deref().map(serde_json::from_str).transpose();
        let request = embed::Request {
            rows,
            is_chunk: !self.is_whole,
            sink: if self.output.is_none() { Some(Box::new(sink)) } else { None },
            lists: self.lists.0,
            claimed: self.claimed,
            reported: reported.map_err(bad_value)?,
            progress: progress.0.clone(),
            stage: match self.stage.as_str() {
                "prepare" => FolderStage::Prepare,
                "parts" => FolderStage::Parts,
                _ => FolderStage::All,
            },
            skipped: self.skipped,
        };
        let embed::Outcome { rows, parts, invalid, notes, report } =
            engine.run(&self.command, &self.flags, request).map_err(exception)?;
        let table = self.output.is_none().then(|| Table::of(batches.try_iter().collect()));
        let report = report.unwrap_or_else(|| match parts {
            Some(parts) => json!({ "rows": rows, "parts": parts }).to_string(),
            None => json!({ "rows": rows }).to_string(),
        });
        Ok(Outcome { table, rows, invalid, notes, report })
    }
}
