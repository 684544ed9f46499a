//! What the commands share: the settings of a `batch`, the `pipeline` that streams a table through a
//! job, `folder` jobs, and the parts of a `report`.

pub(crate) mod batch;
pub(crate) mod choices;
pub(crate) mod counts;
pub(crate) mod drafts;
pub(crate) mod folder;
pub(crate) mod in_memory;
pub(crate) mod pipeline;
#[cfg(feature = "report")]
pub(crate) mod report;
pub(crate) mod settings;
