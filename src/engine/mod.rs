//! The [`Solver`](crate::Solver): one pair by its `route`, or many in `bulk`, within one plan for memory.
//! It knows no file format.

pub(crate) mod budget;
pub(crate) mod bulk;
pub(crate) mod cache;
pub(crate) mod machine;
pub(crate) mod memory;
pub(crate) mod route;
pub(crate) mod scratch;
pub(crate) mod solution;
pub(crate) mod solver;
pub(crate) mod terms;
