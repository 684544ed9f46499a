//! The searches, on ids alone.
//!
//! [`pair`] finds how far words are from one end word. Block search does so for many: it searches
//! a [`band`] and unpacks it into [`table`]s of distances, or of [`steps`]. [`dag`] turns distances
//! into ladders and counts, and [`walk`] reads many ladders from steps. A [`multi_source`] search
//! keeps no distances, only their [`DistanceTotals`], and a [`guided`] search needs none.

pub(crate) mod band;
pub(crate) mod counts;
pub(crate) mod dag;
pub(crate) mod graph;
pub(crate) mod guided;
pub(crate) mod ids;
mod layers;
pub(crate) mod multi_source;
pub(crate) mod pair;
pub(crate) mod step_layout;
pub(crate) mod steps;
pub(crate) mod table;
pub(crate) mod walk;
pub(crate) mod weighted_block;
pub(crate) mod weighted_pair;
pub(crate) mod weights;

/// The distance of a word that a search did not reach.
pub(crate) const FAR: u32 = u32::MAX;

/// The hops from some seeds to every word of their component.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct DistanceTotals {
    pub(crate) most: u32,
    pub(crate) total: u64,
}
