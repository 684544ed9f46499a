//! Gives several temporary files their names, all together or not at all.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::cleanup::{hold_signals, obey_signal};
use crate::run::drafts::{Draft, Drafts};
use crate::table::storage::sync_path;

pub struct StagedFile {
    draft: Draft,
    /// Absolute, and no link.
    target: PathBuf,
    drafts: Arc<Drafts>,
}

/// What was at a file's target before.
enum Older {
    Nothing,
    Kept(Draft),
    Lost,
}

impl StagedFile {
    pub(super) fn create(drafts: &Arc<Drafts>, target: PathBuf) -> io::Result<(fs::File, Self)> {
        let (file, draft) = drafts.create(&stem_beside(&target), &target)?;
        Ok((file, Self { draft, target, drafts: Arc::clone(drafts) }))
    }

    /// Gives the file that will be replaced a second name, by which it can be put back.
    fn keep_older(&self, is_last: bool) -> io::Result<Older> {
        let (target, stem) = (&self.target, stem_beside(&self.target));
        if !target.is_file() {
            return Ok(Older::Nothing);
        }
        match self.drafts.make(&stem, |path| fs::hard_link(target, path)) {
            Ok(((), link)) => Ok(Older::Kept(link)),
            // Only a failed sync undoes the last, which is not worth a copy of a large file.
            Err(_) if is_last => Ok(Older::Lost),
            Err(_) => {
                let (_, copy) = self.drafts.create(&stem, target)?;
                fs::copy(target, copy.path()).map(|_| Older::Kept(copy))
            }
        }
    }

    fn undo(&self, older: &Older) -> io::Result<()> {
        match older {
            Older::Nothing => fs::remove_file(&self.target),
            Older::Kept(older) => older.rename(&self.target),
            Older::Lost => Ok(()),
        }
    }
}

fn stem_beside(target: &Path) -> PathBuf {
    target.with_file_name(".wordladder")
}

/// Gives each file its name and syncs its folder, or says for which that failed. The last is best
/// the largest.
pub fn publish(files: &[StagedFile]) -> Result<(), (usize, io::Error)> {
    let mut olders = Vec::new();
    for (at, file) in files.iter().enumerate() {
        olders.push(file.keep_older(at + 1 == files.len()).map_err(|cause| (at, cause))?);
    }
    obey_signal();
    let _held = hold_signals();
    let undo = |count| files.iter().zip(&olders).take(count).for_each(|it| drop(it.0.undo(it.1)));
    for (at, file) in files.iter().enumerate() {
        file.draft.rename(&file.target).inspect_err(|_| undo(at)).map_err(|cause| (at, cause))?;
    }
    for (at, file) in files.iter().enumerate() {
        let synced = file.target.parent().map_or(Ok(()), sync_path);
        synced.inspect_err(|_| undo(files.len())).map_err(|cause| (at, cause))?;
    }
    Ok(())
}
