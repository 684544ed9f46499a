//! Tables in memory, for Parquet files and for programs that hold Arrow data.
//!
//! The [`reader`] finds a job's [`cells`] in place. On the way out, the input's arrays are passed
//! on as they are, beside the [`columns`] that the job fills.

mod builder;
mod cells;
pub(crate) mod columns;
pub(super) mod reader;
pub(super) mod to_text;
pub(super) mod types;
pub(super) mod widen;
