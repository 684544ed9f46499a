//! The searches, on ids alone.
//!
//! [`pair`] and [`block`] find how far words are from an end word. [`dag`] turns those distances
//! into ladders and counts, and [`walk`] is the quick way to read many ladders from one table.

pub(crate) mod block;
pub(crate) mod dag;
pub(crate) mod pair;
pub(crate) mod walk;

/// The distance of a word that a search did not reach.
pub(crate) const FAR: u32 = u32::MAX;
