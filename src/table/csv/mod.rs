//! CSV as people really save it.
//!
//! [`sniff`] finds a file's [`layout`] from a [`sample`] of its first lines. The
//! [`reader`] then scans each chunk of its text into rows, on the pool.

pub(super) mod layout;
mod plain_row;
pub(super) mod reader;
mod sample;
mod sniff;
pub(crate) mod split;
pub(super) mod write;
