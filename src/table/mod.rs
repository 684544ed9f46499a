//! Rows in and out, a folder for each format. Nothing here knows about ladders.
//!
//! On the way in, each [`file`](mod@file) of a [`table`] gets a [`reader`] that turns it into [`rows`]. On the
//! way out, a job describes its columns and writes their values as [`cells`](crate::base::cells),
//! and the [`output`] formats them.

pub(crate) mod answer_paths;
pub(crate) mod arrow;
pub(crate) mod column_names;
pub(crate) mod compress;
pub(crate) mod csv;
mod file;
pub(crate) mod files;
pub(crate) mod input;
pub(crate) mod json;
pub(crate) mod log_marks;
mod nested_names;
pub(crate) mod options;
pub(crate) mod output;
#[cfg(feature = "parquet")]
pub(crate) mod parquet;
pub(crate) mod preallocate;
pub(crate) mod reader;
pub(crate) mod rows;
pub(crate) mod schema;
pub(crate) mod sink;
pub(crate) mod storage;
pub(crate) mod text_rows;
#[cfg(feature = "xlsx")]
mod workbook;
