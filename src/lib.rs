//! Shortest word ladders, for one pair or for millions.
//!
//! ```
//! use wordladder::{Dictionary, Solver};
//!
//! let solver = Solver::new(Dictionary::from_words(["hot", "dot", "dog", "lot", "log"])?)?;
//! assert_eq!(solver.solve("hit", "cog").ladder().unwrap(), ["hit", "hot", "dot", "dog", "cog"]);
//! # Ok::<(), wordladder::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | load words | [`Dictionary`], [`Lists`] |
//! | solve, count or list one pair | [`Solver::solve`] |
//! | solve or grade a file or stream | [`Batch`] |
//! | do the same for a folder of parts, and resume it | [`FolderJob`] |
//! | solve or grade rows in memory | [`Solver::solve_all`], [`Solver::check_all`] |
//! | grade one answer, or a whole reply | [`Solver::check`], [`Solver::assess`] |
//! | make puzzles | [`Solver::generate`] |
//! | measure words, or list their links | [`Batch::words`], [`Batch::listed_words`], [`Solver::links`] |
//! | describe a dictionary | [`Solver::survey`] |
//! | write a report as JSON or HTML | `Report`, with the feature `report` |
//!
//! The library never prints, exits or keeps global state.
#![warn(unreachable_pub)]
// Some of the crate's own items serve only the command.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unreachable_pub))]

// docs/architecture.md says what each holds, and which others it may use.
mod base;
mod check;
mod engine;
mod generate;
mod index;
mod lists;
mod measure;
mod run;
mod search;
mod solve;
mod table;
mod words;

/// The command, for its binary and the Python package alone. It may change in any release.
#[cfg(feature = "cli")]
#[doc(hidden)]
#[allow(unreachable_pub)]
pub mod cli;

pub use base::error::{Error, ErrorKind, Result};
pub use base::progress::Progress;
pub use check::score::Score;
pub use check::terms::{Assessment, Grade, Verdict};
pub use check::totals::Graded;
pub use engine::bulk::answers::Answer;
pub use engine::solution::Solution;
pub use engine::solver::{Solver, SolverBuilder};
pub use engine::terms::{Column, Count, Prefer, Require, Status, Strategy};
pub use generate::{Date, Filter, PairList, Puzzle, Puzzles, Recipe, Schedule, Shortage};
pub use lists::{DecimalMark, ListSource, Lists, WordListFormat};
pub use measure::job::Measured;
pub use measure::{Shape, Survey};
pub use run::batch::Batch;
pub use run::choices::{AnswerKind, GradeColumn, WordColumn};
pub use run::folder::{FolderJob, Orphans};
pub use run::pipeline::summary::{PartCounts, Summary};
#[cfg(feature = "report")]
pub use run::report::{Report, provenance::Provenance};
pub use solve::totals::Solved;
pub use table::input::Input;
pub use table::input::format::Format;
pub use table::options::OutputFormat;
pub use table::rows::InvalidRow;
pub use table::sink::{ArrowSink, Sink};
pub use words::case::Case;
pub use words::dictionary::Dictionary;
pub use words::moves::Moves;

/// The versions of Arrow's crates whose types [`Input::from_batches`] and [`ArrowSink`] take and give.
///
/// They are in a module so that `use wordladder::*` does not clash with a program's own dependencies.
pub mod reexports {
    pub use {arrow_array, arrow_schema};
}
