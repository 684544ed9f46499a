//! The rules of letters and moves.

pub(crate) mod case;
pub(crate) mod moves;
pub(crate) mod plain;
pub(crate) mod spelling;
