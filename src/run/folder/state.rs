//! What an output folder holds: which parts are done, and what is there that should not be.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use rayon::prelude::*;
use walkdir::WalkDir;

use super::first_version::shows_fault;
use super::record::{PartKey, PartRecord, RECORDS, SUCCESS, StoredRecord, decode_path, part_path};
use super::settings::ResultSettings;
use crate::base::error::{Error, Result, excerpt};
use crate::base::message::{Message, message};
use crate::table::input::disk_files::{DiskFile, DiskFiles, InputGuard};
use crate::table::input::folder::real_path;
use crate::table::input::format::Format;

/// One input file, and where its result goes.
pub(super) struct Part<'a> {
    pub(super) input: DiskFile<'a>,
    /// Below the output folder.
    pub(super) path: PathBuf,
    pub(super) key: PartKey,
}

pub(super) enum PartState {
    Done(Box<PartRecord>),
    /// It is missing, or its input or result has changed.
    Due,
    /// Doing it would replace something that the user may want.
    Blocked(Error),
}

/// A result of ours whose input is gone.
pub(super) struct Orphan {
    /// Below the output folder.
    pub(super) path: PathBuf,
    /// How it was made, if that was not as the job's parts are.
    pub(super) difference: Option<Message>,
    /// The names of its added columns, if they are not the job's.
    other_names: Option<Vec<String>>,
}

impl Orphan {
    pub(super) fn fits_the_job(&self) -> bool {
        self.difference.is_none() && self.other_names.is_none()
    }
}

/// An output folder, as one job sees it.
pub(super) struct OutputFolder<'a> {
    pub(super) root: &'a Path,
    pub(super) records: PathBuf,
    /// The form that was chosen for every part, if any.
    pub(super) format: Option<Format>,
    pub(super) settings: ResultSettings,
    /// The names of the columns that are added to every part.
    pub(super) added: Vec<String>,
}

fn blocked(path: &Path, problem: Message, remedy: &str) -> Error {
    Error::setting(problem.then(message!("; ", ["overwrite"], " {remedy}"))).in_path(path)
}

fn in_the_way(path: &Path) -> Error {
    blocked(path, "is in the way, and no run of wordladder wrote it".into(), "replaces it")
}

fn made_differently(path: &Path, how: Message) -> Error {
    blocked(path, message!("was made ").then(how), "does every part afresh")
}

impl OutputFolder<'_> {
    pub(super) fn part<'a>(&self, input: DiskFile<'a>) -> Part<'a> {
        let path = part_path(&input.listed.path, self.format);
        Part { input, key: PartKey::of(&path), path }
    }

    pub(super) fn record_path(&self, key: PartKey) -> PathBuf {
        self.records.join(key.stem() + ".record")
    }

    pub(super) fn marker(&self) -> PathBuf {
        self.root.join(SUCCESS)
    }

    /// Each folder that is on the way to the part of one of `inputs`, once.
    pub(super) fn folders_of<'f>(
        &self,
        inputs: impl Iterator<Item = DiskFile<'f>>,
    ) -> Vec<PathBuf> {
        let folders: BTreeSet<_> =
            inputs.flat_map(|it| it.listed.path.ancestors().skip(1)).collect();
        folders.into_iter().map(|folder| self.root.join(folder)).collect()
    }

    /// The job's settings, but each file may be given an encoding of its own.
    pub(super) fn settings_of(&self, part: &Part) -> ResultSettings {
        self.settings.with_encoding(part.input.input().given_encoding().map(|it| it.name()))
    }

    pub(super) fn state(&self, part: &Part) -> Result<PartState> {
        // Another run writes the record first, so looking at the result first never finds it alone.
        let result = self.root.join(&part.path);
        if fs::symlink_metadata(&result).is_err() {
            return Ok(PartState::Due);
        }
        let record = match StoredRecord::read(&self.record_path(part.key))? {
            StoredRecord::Missing => return Ok(PartState::Blocked(in_the_way(&result))),
            StoredRecord::TooNew => {
                let how = "by a later release of wordladder".into();
                return Ok(PartState::Blocked(made_differently(&result, how)));
            }
            StoredRecord::Damaged => return Ok(PartState::Due),
            StoredRecord::Read(record) => record,
        };
        let mut settings = self.settings_of(part);
        let is_wrong = record.version == 1 && shows_fault(&record, settings.0.get("encoding"));
        if is_wrong && !record.settings.contains_key("encoding") {
            // Giving one is the cure, so it must not need every part done afresh.
            settings.0.remove("encoding");
        }
        if let Some(how) = settings.difference(&record.settings) {
            return Ok(PartState::Blocked(made_differently(&result, how)));
        }
        let is_current = !is_wrong
            && record.added.as_ref().is_none_or(|added| *added == self.added)
            && record.input.matches(&part.input.path())
            && record.result.matches(&result);
        Ok(if is_current { PartState::Done(record) } else { PartState::Due })
    }

    /// Hadoop writes an empty marker too, but some of its committers put their own data there.
    pub(super) fn refuse_foreign_marker(&self) -> Result<()> {
        match fs::metadata(self.marker()) {
            Ok(marker) if marker.len() > 0 => Err(in_the_way(&self.marker())),
            _ => Ok(()),
        }
    }

    /// The sorted keys of all the parts. Fails if two inputs have one result.
    pub(super) fn keys(&self, inputs: &DiskFiles) -> Result<Vec<PartKey>> {
        let mut keys: Vec<_> = inputs.files().map(|input| self.part(input).key).collect();
        keys.sort_unstable();
        let Some(&[key, _]) = keys.windows(2).find(|it| it[0] == it[1]) else { return Ok(keys) };
        let both: Vec<_> =
            inputs.files().map(|it| self.part(it)).filter(|it| it.key == key).take(2).collect();
        let [first, second] = [0, 1].map(|at| both[at].input.path().display().to_string());
        let problem = format!("would be the result of both {first} and {second}");
        Err(Error::setting(problem).in_path(&self.root.join(&both[0].path)))
    }

    /// Fails if one of these results, by their paths below the folder, must never be written.
    pub(super) fn refuse_results(
        &self,
        parts: impl Iterator<Item = PathBuf>,
        guard: &InputGuard,
        protected: &[PathBuf],
    ) -> Result<()> {
        let protected = Vec::from_iter(protected.iter().map(|path| real_path(path)));
        let (mut folder, mut real_folder) = (None, PathBuf::new());
        for part in parts {
            let result = self.root.join(&part);
            let refuse = |problem: &str| Err(Error::setting(problem).in_path(&result));
            if part.starts_with(RECORDS) || part.starts_with(SUCCESS) {
                return refuse("this name is kept for the job's own use");
            }
            if folder.as_deref() != result.parent() {
                guard.refuse(&result)?;
                folder = result.parent().map(Path::to_owned);
                real_folder = real_path(result.parent().unwrap_or(self.root));
            }
            let mut real = real_folder.join(part.file_name().unwrap_or_default());
            match fs::symlink_metadata(&result) {
                Ok(found) if found.is_dir() => {
                    return refuse("a folder is in the way of this part");
                }
                Ok(found) if found.is_symlink() => {
                    guard.refuse(&result)?;
                    real = real_path(&result);
                }
                Ok(_) => guard.refuse_input_file(&result)?,
                Err(cause) if cause.kind() == io::ErrorKind::NotADirectory => {
                    return refuse("a file is in the way of this part's folder");
                }
                Err(_) => {}
            }
            if protected.contains(&real) {
                return refuse("is a part of the job, and also a word list or a report");
            }
        }
        Ok(())
    }

    /// The files among the records whose names have this `extension`, and whose keys are `wanted`.
    pub(super) fn list(
        &self,
        extension: &str,
        wanted: impl Fn(&PartKey) -> bool,
    ) -> Result<Vec<(PartKey, PathBuf)>> {
        let failed = |cause| Error::read(cause).in_path(&self.records);
        let entries = match fs::read_dir(&self.records) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            other => other.map_err(failed)?,
        };
        let mut found = Vec::new();
        for entry in entries {
            let path = entry.map_err(failed)?.path();
            let name = path.file_name().filter(|_| path.extension() == Some(extension.as_ref()));
            found.extend(name.and_then(PartKey::in_name).filter(&wanted).map(|key| (key, path)));
        }
        found.sort_unstable();
        Ok(found)
    }

    /// The records that belong to none of `inputs`.
    pub(super) fn strays(&self, inputs: &DiskFiles) -> Result<Vec<PartKey>> {
        let keys = self.keys(inputs)?;
        let strays = self.list("record", |key| keys.binary_search(key).is_err())?;
        if strays.is_empty() {
            return Ok(Vec::new());
        }
        // Another run may have done files that came after they were listed.
        let keys = self.keys(&inputs.refreshed()?)?;
        Ok(strays.iter().map(|it| it.0).filter(|key| keys.binary_search(key).is_err()).collect())
    }

    /// The results that are left of the parts whose records are `strays`, in order.
    pub(super) fn orphans(&self, strays: &[PartKey]) -> Result<Vec<Orphan>> {
        let named: Vec<_> =
            strays.par_iter().map(|&key| self.named_by(key)).collect::<Result<_>>()?;
        let damaged = strays.iter().zip(&named).filter(|(_, orphan)| orphan.is_none());
        let mut damaged: HashSet<_> = damaged.map(|(key, _)| *key).collect();
        let mut orphans: Vec<_> = named.into_iter().flatten().collect();
        // The name of a damaged record still tells its result from the folder's other files.
        let mut entries = WalkDir::new(self.root).follow_links(true).into_iter().flatten();
        while !damaged.is_empty()
            && let Some(entry) = entries.next()
        {
            let path = entry.path().strip_prefix(self.root).unwrap_or(entry.path());
            if damaged.remove(&PartKey::of(path)) {
                orphans.push(Orphan { path: path.into(), difference: None, other_names: None });
            }
        }
        orphans
            .retain(|it| self.root.join(&it.path).symlink_metadata().is_ok_and(|it| !it.is_dir()));
        orphans.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Ok(orphans)
    }

    /// What a stray record says of its result, unless it is damaged.
    fn named_by(&self, key: PartKey) -> Result<Option<Orphan>> {
        let record = match StoredRecord::read(&self.record_path(key))? {
            StoredRecord::Read(record) => record,
            StoredRecord::Missing | StoredRecord::Damaged => return Ok(None),
            StoredRecord::TooNew => {
                let problem = "is a record of a later release of wordladder; use another folder";
                return Err(Error::setting(problem).in_path(&self.record_path(key)));
            }
        };
        let encoding = record.settings.get("encoding").map(String::as_str);
        let difference = self.settings.with_encoding(encoding).difference(&record.settings);
        let path = decode_path(&record.part).filter(|path| PartKey::of(path) == key);
        let other_names = record.added.filter(|added| *added != self.added);
        Ok(path.map(|path| Orphan { path, difference, other_names }))
    }

    /// The error for an orphan that the job may neither keep nor remove.
    pub(super) fn refusal(&self, orphan: &Orphan, overwrite: bool) -> Error {
        let result = self.root.join(&orphan.path);
        if let Some(how) = &orphan.difference {
            let problem = message!("was made ").then(how.clone());
            let remedy = message!(
                "its input is gone, so it can be neither made again nor kept beside parts with \
                 other settings; use another folder, or delete it with ",
                ["orphans", "remove"]
            );
            let also = if overwrite { "".into() } else { message!(" and ", ["overwrite"]) };
            return Error::setting(problem).advising(remedy.then(also)).in_path(&result);
        }
        if let Some(names) = &orphan.other_names {
            let [then, now] = [names, &self.added].map(|names| excerpt(&names.join(",")));
            let problem = format!("was made with the added columns {then}, and the job has {now}");
            let remedy = message!("move it out of the folder, or give ", ["orphans", "remove"]);
            return Error::setting(problem).advising(remedy).in_path(&result);
        }
        let problem = message!(
            "is the result of an input that the job no longer has; give ",
            ["orphans", "keep"],
            " if old input expires, or ",
            ["orphans", "remove"],
            " if it was rewritten under new names"
        );
        Error::setting(problem).in_path(&result)
    }

    /// The record of an orphan that is kept, unless that or the result has been damaged.
    pub(super) fn kept_record(&self, orphan: &Orphan) -> Result<Option<Box<PartRecord>>> {
        let (result, key) = (self.root.join(&orphan.path), PartKey::of(&orphan.path));
        let StoredRecord::Read(record) = StoredRecord::read(&self.record_path(key))? else {
            return Ok(None);
        };
        Ok(Some(record).filter(|it| it.result.matches_content(&result)))
    }
}
