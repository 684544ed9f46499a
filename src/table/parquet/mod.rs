//! Parquet files, to and from the batches of [`arrow`](super::arrow).
//!
//! Decoding a column to Arrow and encoding it again loses types that Arrow lacks, and takes most of
//! a run's time. So from Parquet to Parquet, the output keeps the input's row groups: the input's
//! column chunks are [copied](file::ParquetFile::copy), and only the added columns are [encoded](encode).

mod encode;
pub(super) mod file;
mod file_writer;
pub(super) mod read;
mod segments;
pub(crate) mod spark;
pub(super) mod types;
pub(super) mod write;

use std::panic::{AssertUnwindSafe, catch_unwind};

use parquet::errors::{ParquetError, Result};

/// The parquet crate panics on some damaged files and on some types.
fn catch_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(fault("it cannot be processed")))
}

fn fault(problem: impl Into<String>) -> ParquetError {
    ParquetError::General(problem.into())
}
