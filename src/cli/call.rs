//! What Python gives a command besides its flags, and what it gets back.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use crate::run::folder::FolderStage;
use crate::{Input, ListSource, PartCounts, Progress, Sink};

/// The name by which a flag refers to a list in memory.
pub const IN_MEMORY: &str = "(in memory)";

/// What Python has in place of a file.
pub enum GivenList {
    Words(Vec<String>),
    /// Each after its word.
    Sounds(Vec<(String, String)>),
    /// What the file would hold.
    Content(Vec<u8>),
}

/// Each list after the name of its flag, in the order of the flags.
#[derive(Default)]
pub struct GivenLists(pub Vec<(String, GivenList)>);

impl GivenLists {
    /// The list that `name` stands for as a value of `flag`, unless it is a path or a built-in name.
    pub(super) fn take(&mut self, flag: &str, name: &Path) -> Option<GivenList> {
        let place = self.0.iter().position(|(it, _)| it == flag && name == Path::new(IN_MEMORY))?;
        Some(self.0.remove(place).1)
    }

    pub(super) fn source(&mut self, flag: &str, name: &Path) -> ListSource {
        match self.take(flag, name) {
            Some(GivenList::Words(words)) => ListSource::words(words),
            Some(GivenList::Content(bytes)) => Input::new(flag, Cursor::new(bytes)).into(),
            Some(GivenList::Sounds(_)) | None => name.into(),
        }
    }
}

#[derive(Default)]
pub struct Request {
    /// Stands in for standard input.
    pub rows: Option<Input>,
    /// Whether those rows are only some of a table's.
    pub is_chunk: bool,
    /// Stands in for standard output.
    pub sink: Option<Box<dyn Sink + Send>>,
    pub lists: GivenLists,
    /// Other files that must not be overwritten.
    pub claimed: Vec<PathBuf>,
    /// Asks for a report, in which these settings take the place of the flags'. Without it, the
    /// reports' files are opened only to see that they can be.
    pub reported: Option<Map<String, Value>>,
    pub progress: Progress,
    /// Spark runs a folder job in several steps.
    pub stage: FolderStage,
    /// For the last of those: the parts that were done before the first.
    pub skipped: Option<u64>,
}

#[derive(Default)]
pub struct Outcome {
    pub rows: u64,
    pub parts: Option<PartCounts>,
    /// The first invalid row's number, from 1, and its words.
    pub invalid: Option<(u64, String)>,
    pub notes: Vec<String>,
    /// As JSON.
    pub report: Option<String>,
}
