//! JSON Lines, an array of objects, and objects that follow each other over several lines.
//!
//! The reader's thread cuts the text between objects, and takes them out of any array or other wrapper
//! ([`framing`]). The first ones give the [`members`], and each chunk is then [`scan`]ned on the
//! pool. Values are checked but not converted, so from JSON to JSON an object's bytes pass through.

pub(super) mod framing;
mod members;
pub(super) mod objects;
pub(super) mod reader;
mod scan;
mod scanner;
pub(crate) mod values;
pub(crate) mod write;
