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
//! | load words | [`Dictionary`] |
//! | solve, count or list one pair | [`Solver::solve`] |
//! | solve or grade a CSV stream | [`Batch`] |
//! | solve or grade rows in memory | [`Solver::solve_all`], [`Solver::check_all`] |
//! | grade one answer | [`Solver::check`] |
//! | make puzzles | [`Solver::generate`] |
//! | describe a dictionary | [`Solver::survey`] |
//!
//! The library never prints, exits or keeps global state.

#![warn(unreachable_pub)]

mod batch;
mod capacity;
mod dictionary;
mod error;
mod files;
mod formula;
mod grade;
mod graph;
mod index;
mod mix;
mod moves;
mod named;
mod progress;
mod puzzles;
mod search;
mod solver;
mod spelling;
mod survey;
mod text;

pub use batch::{Batch, Graded, InvalidRow, Solved, Stages, Summary, added_names};
pub use dictionary::{Dictionary, DictionaryReader};
pub use error::{Error, ErrorKind, Result};
pub use files::cells::OutputFormat;
pub use files::input::Input;
pub use files::word_list::WordListFormat;
pub use grade::{Grade, Verdict};
pub use moves::Moves;
pub use progress::Progress;
pub use puzzles::{Puzzle, Puzzles, Recipe};
pub use solver::answers::Answer;
pub use solver::memory::parse_size;
pub use solver::{Column, Count, Require, Solution, Solver, SolverBuilder, Status, Strategy};
pub use survey::{Shape, Survey};

/// Runs the README's example as a test.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
