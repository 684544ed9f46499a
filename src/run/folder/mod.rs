//! Jobs whose output is a folder: one part for each input file, and a record of each finished part.
//!
//! Runs share nothing but the folder. They take no lock, so every change to it is one atomic step,
//! and is safe whether another run is at work or this one is killed next. See [`commit`].

mod commit;
mod first_version;
mod record;
pub(crate) mod run;
mod settings;
mod state;
#[cfg(test)]
mod tests;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::Instant;

use super::drafts::Drafts;
use crate::base::error::{Error, Result};
use crate::base::message::message;
use crate::base::named::named_enum;
use crate::table::input::Input;
use crate::table::input::disk_files::{DiskFile, DiskFiles};

/// Files to read, and a folder in which each gets a result of its own, called a part.
///
/// A run does only the parts that are missing or out of date, and its [`Summary`](crate::Summary) covers every
/// finished part, whichever run did it. Without a [`shard`](Self::shard), it fails unless every
/// part is done. A file that cannot be read does not stop the others: the run fails at its end, with
/// an error that has a line for each such file.
///
/// ```
/// use wordladder::{Batch, Dictionary, FolderJob, Input, Solver};
///
/// let top = tempfile::tempdir()?;
/// let (pairs, ladders) = (top.path().join("pairs"), top.path().join("ladders"));
/// std::fs::create_dir(&pairs)?;
/// std::fs::write(pairs.join("a.csv"), "start,end\ncat,may\n")?;
/// std::fs::write(pairs.join("b.csv"), "start,end\nbat,mat\n")?;
///
/// let solver = Solver::new(Dictionary::from_words(["mat"])?)?;
/// let job = FolderJob::new(Input::open_table(&pairs)?, &ladders)?;
/// Batch::new(&solver).solve_folder(&job.clone().shard(1, 2)?)?;
/// let summary = Batch::new(&solver).solve_folder(&job)?;
/// let parts = summary.parts.unwrap();
/// assert_eq!((summary.rows, parts.all, parts.done, parts.skipped), (2, 2, 2, 1));
/// assert!(ladders.join("b.csv").exists() && ladders.join("_SUCCESS").exists());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct FolderJob {
    inputs: Arc<DiskFiles>,
    output: PathBuf,
    overwrite: bool,
    orphans: Option<Orphans>,
    /// The first part, from 0, and the step.
    shard: Option<(usize, usize)>,
    pub(crate) stage: FolderStage,
    /// The files that no part may replace, such as word lists and reports.
    pub(crate) protected: Vec<PathBuf>,
    pub(crate) drafts: Arc<Drafts>,
    /// When the run began, if that was before the job was started.
    pub(crate) began: Option<Instant>,
    /// Takes the error about unreadable files, so that the run can still return its summary.
    pub(crate) failure: Option<Sender<Error>>,
}

named_enum! {
    /// What a [`FolderJob`] does with a part whose input is gone. With neither, that is an error.
    pub enum Orphans {
        /// It stays in the job and its summary, for input that expires.
        Keep = "keep",
        /// It is deleted, for input that was rewritten under new names.
        Remove = "remove",
    }
}

/// How much of a [`FolderJob`] one run does.
///
/// A program that hands out shards itself runs `Prepare` once, then `Parts` for each shard, and
/// then `All` without [`overwrite`](FolderJob::overwrite), for the summary.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FolderStage {
    /// Checks the folder, does the parts, and sums up the whole job.
    #[default]
    All,
    /// Checks the folder and removes what must go, but does no part.
    Prepare,
    /// Does the shard's parts, and sums up only those. It never writes `_SUCCESS`.
    Parts,
}

impl FolderJob {
    /// `input` is made of files and folders that were opened by their paths. Nothing is written yet.
    pub fn new(input: Input, output: impl Into<PathBuf>) -> Result<Self> {
        let (inputs, output) = (Arc::new(input.disk_files()?), output.into());
        inputs.guard().refuse(&output)?;

        Ok(Self {
            inputs,
            output,
            overwrite: false,
            orphans: None,
            shard: None,
            stage: FolderStage::All,
            protected: Vec::new(),
            drafts: Arc::default(),
            began: None,
            failure: None,
        })
    }

    /// Does every part afresh, replaces files that are in the way, and removes the results of
    /// inputs that the job no longer has. If such a run is stopped, one without this goes on from there.
    pub fn overwrite(self, overwrite: bool) -> Self {
        Self { overwrite, ..self }
    }

    /// Keeps or removes the parts whose inputs are gone, without redoing the others.
    pub fn orphans(self, orphans: impl Into<Option<Orphans>>) -> Self {
        Self { orphans: orphans.into(), ..self }
    }

    /// Does only part `number`, counting from 1, and every `count`th after it. Runs of different
    /// shards can work at once.
    pub fn shard(self, number: usize, count: usize) -> Result<Self> {
        if !(1..=count).contains(&number) {
            let message = message!(["shard"], " {number}/{count}: K/N needs a K from 1 to N");
            return Err(Error::setting(message));
        }
        Ok(Self { shard: Some((number - 1, count)), ..self })
    }

    fn keeps_orphans(&self) -> bool {
        self.orphans == Some(Orphans::Keep)
    }

    /// Each input file, after whether its part is this shard's.
    fn files_by_owner(&self) -> impl Iterator<Item = (bool, DiskFile<'_>)> + Clone {
        let (first, step) = self.shard.unwrap_or((0, 1));
        self.inputs.files().enumerate().map(move |(at, file)| (at % step == first, file))
    }

    fn own_files(&self) -> impl Iterator<Item = DiskFile<'_>> + Clone {
        self.files_by_owner().filter_map(|(is_own, file)| is_own.then_some(file))
    }
}

impl fmt::Debug for FolderJob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FolderJob").field("output", &self.output).finish_non_exhaustive()
    }
}
