//! Primitives that know nothing of words or files.

pub(crate) mod cells;
pub(crate) mod error;
pub(crate) mod formula;
pub(crate) mod lock;
pub(crate) mod message;
pub(crate) mod mix;
pub(crate) mod named;
pub(crate) mod numbers;
pub(crate) mod prefetch;
pub(crate) mod progress;
pub(crate) mod text;
