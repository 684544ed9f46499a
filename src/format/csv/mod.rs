//! CSV as people really save it.
//!
//! The [`opening`] of a file gives a [`sample`] of lines, from which its [`layout`] is found. The
//! [`reader`] then takes blocks of its text, each of which is [`scan`]ned into rows on the pool.

mod dialect;
mod furniture;
mod guess;
pub(crate) mod header;
mod layout;
mod line;
mod marks;
mod oddities;
mod opening;
mod plain_row;
mod quotes;
pub(crate) mod reader;
mod rewrite;
mod sample;
mod scan;
pub(crate) mod split;
mod values;
pub(super) mod write;

pub(super) use self::oddities::Oddities;
