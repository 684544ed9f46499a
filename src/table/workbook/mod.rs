//! Excel's `.xlsx` workbooks, which are converted at the edge: a sheet is [`read`] as CSV, and is
//! [written](mod@write) from rows of JSON.

pub(super) mod read;
pub(super) mod write;
