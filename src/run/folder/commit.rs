//! Makes finished parts appear, so that the run or the machine can die at any moment.
//!
//! A result and its record wait in temporary files, which are synced. The record is put in place
//! first, and then the result. So a result of ours always has a record, and is never taken for
//! someone else's file. A run that dies between the two leaves a record whose stamp matches no
//! result, and the part is done again.
//!
//! Each step must reach the disk before the next. So that small parts do not each wait for that, a
//! thread takes the steps for all the parts that have finished meanwhile.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::Instant;
use std::{panic, thread};

use crossbeam::channel::{Receiver, Sender};

use super::record::{FileStamp, PartRecord, TimeSpan, VERSION, encode_path};
use super::state::{OutputFolder, Part, PartState};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::lock::lock;
use crate::run::drafts::{Draft, Drafts};
use crate::run::pipeline::job::Job;
use crate::run::pipeline::write::{PartStore, Publish, WrittenOutput};
use crate::table::compress::Compression;
use crate::table::input::Input;
use crate::table::input::decompress::codec_of;
use crate::table::input::disk_files::DiskFile;

/// The most parts that wait for their turn, and the most that take it together.
const MOST_WAITING: usize = 512;

struct FinishedPart<'a> {
    part: Part<'a>,
    result: Draft,
    record: Draft,
}

/// Gives `make` a store for the parts of the `due` inputs, and commits each part that it finishes.
/// Returns the errors of those that it gave up, by their places in `due`.
pub(super) fn with_store(
    folder: &OutputFolder,
    drafts: &Arc<Drafts>,
    due: &[DiskFile],
    began: Instant,
    make: impl FnOnce(&FolderStore) -> Result<()>,
) -> Result<BTreeMap<usize, Error>> {
    thread::scope(|scope| {
        let (finished, waiting) = crossbeam::channel::bounded(MOST_WAITING);
        let committer = thread::Builder::new()
            .spawn_scoped(scope, move || commit_all(folder, drafts, &waiting))
            .map_err(|it| {
                Error::new(ErrorKind::Resources, format!("cannot start a thread: {it}"))
            })?;
        let (facts, faults) = (vec![OnceLock::new(); due.len()], Mutex::default());
        let store = FolderStore { folder, drafts, due, began, facts, faults, finished };
        let made = make(&store).map(|()| std::mem::take(&mut *store.faults()));
        drop(store);
        committer.join().unwrap_or_else(|panic| panic::resume_unwind(panic)).and(made)
    })
}

fn commit_all(
    folder: &OutputFolder,
    drafts: &Drafts,
    finished: &Receiver<FinishedPart>,
) -> Result<()> {
    while let Ok(first) = finished.recv() {
        let parts = [first].into_iter().chain(finished.try_iter()).take(MOST_WAITING);
        commit(folder, drafts, parts.collect())?;
    }
    Ok(())
}

fn commit(folder: &OutputFolder, drafts: &Drafts, mut parts: Vec<FinishedPart>) -> Result<()> {
    let files = parts.iter().flat_map(|it| [&it.result, &it.record]);
    drafts.disk.sync(&Vec::from_iter(files.map(|draft| draft.path().to_owned())))?;
    // To replace a part that another run has just done would undo it for a moment.
    parts.retain(|it| {
        !matches!(folder.state(&it.part), Ok(PartState::Done(record)) if record.version == VERSION)
    });

    let rename = |part: &Part, draft: &Draft, to: &Path| {
        let renamed =
            to.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| draft.rename(to));
        unless_overtaken(renamed, &folder.root.join(&part.path)).map(drop)
    };
    for FinishedPart { part, record, .. } in &parts {
        rename(part, record, &folder.record_path(part.key))?;
    }
    drafts.disk.sync(std::slice::from_ref(&folder.records))?;
    for FinishedPart { part, result, .. } in &parts {
        rename(part, result, &folder.root.join(&part.path))?;
    }
    drafts.disk.sync(&folder.folders_of(parts.iter().map(|it| it.part.input)))
}

/// `None` if another run has put a file at `target`, and has cleared our temporary one.
pub(super) fn unless_overtaken<T>(outcome: io::Result<T>, target: &Path) -> Result<Option<T>> {
    match outcome {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound && target.exists() => Ok(None),
        outcome => outcome.map(Some).map_err(|cause| Error::write(cause).in_path(target)),
    }
}

/// What is noted of an input before it is read, so that a change meanwhile makes its part due.
#[derive(Clone, Copy)]
struct InputFacts {
    stamp: FileStamp,
    compression: Option<Compression>,
}

/// Writes each part and its record to temporary files, and hands them on to be committed.
pub(super) struct FolderStore<'a> {
    folder: &'a OutputFolder<'a>,
    drafts: &'a Arc<Drafts>,
    /// The inputs of the parts that this run does.
    due: &'a [DiskFile<'a>],
    began: Instant,
    facts: Vec<OnceLock<InputFacts>>,
    faults: Mutex<BTreeMap<usize, Error>>,
    finished: Sender<FinishedPart<'a>>,
}

impl<'a> FolderStore<'a> {
    fn faults(&self) -> MutexGuard<'_, BTreeMap<usize, Error>> {
        lock(&self.faults)
    }

    fn facts(&self, part: usize) -> Result<InputFacts> {
        if let Some(&facts) = self.facts[part].get() {
            return Ok(facts);
        }
        let path = self.due[part].path();
        let (stamp, head) = FileStamp::of(&path).map_err(|it| Error::read(it).in_path(&path))?;
        let compression = match codec_of(&head) {
            Some("gzip") => Some(Compression::Gzip),
            Some(_) => Some(Compression::Zstd),
            None => Compression::for_file(&path).filter(|_| head.is_empty()),
        };
        Ok(*self.facts[part].get_or_init(|| InputFacts { stamp, compression }))
    }

    fn write_record<J: Job>(
        &self,
        job: &J,
        part: Part<'a>,
        input: FileStamp,
        result: Draft,
        written: WrittenOutput<J>,
    ) -> io::Result<FinishedPart<'a>> {
        let folder = self.folder;
        let mut totals = job.sum(written.tallies);
        job.shrink_for_record(&mut totals);
        let record = PartRecord {
            version: VERSION,
            part: encode_path(&part.path),
            settings: folder.settings_of(&part).0,
            format: written.format.name().to_owned(),
            added: Some(folder.added.clone()),
            input,
            result: FileStamp::of(result.path())?.0,
            worked: Some(TimeSpan::since(self.began)),
            findings: written.read.into(),
            totals: serde_json::value::to_raw_value(&totals)?,
        };
        let stem = folder.records.join(part.key.stem());
        let (mut file, draft) = self.drafts.create(&stem, &folder.record_path(part.key))?;
        file.write_all(&record.to_bytes()?)?;
        self.drafts.disk.close(file)?;
        Ok(FinishedPart { part, result, record: draft })
    }
}

impl<J: Job> PartStore<J> for FolderStore<'_> {
    fn input(&self, part: usize) -> Result<Input> {
        self.facts(part).map(|_| self.due[part].input())
    }

    fn create(&self, number: usize) -> Result<(Arc<File>, Option<Compression>, Publish<'_, J>)> {
        let InputFacts { stamp, compression } = self.facts(number)?;
        let (folder, part) = (self.folder, self.folder.part(self.due[number]));
        let (stem, result) = (folder.records.join(part.key.stem()), folder.root.join(&part.path));
        let (file, draft) = self.drafts.create(&stem, &result).map_err(Error::write)?;
        let file = Arc::new(file);
        let handle = Arc::clone(&file);
        let publish = move |job: &J, written| {
            let closed = Arc::into_inner(handle).map_or(Ok(()), |it| self.drafts.disk.close(it));
            let finished =
                closed.and_then(|()| self.write_record(job, part, stamp, draft, written));
            let Some(finished) = unless_overtaken(finished, &result)? else { return Ok(()) };
            // The thread that commits has failed, and its error is the one that is reported.
            self.finished.send(finished).map_err(|_| Error::write(io::ErrorKind::Other.into()))
        };
        Ok((file, compression, Box::new(publish)))
    }

    fn give_up(&self, part: usize, error: Error) -> Result<()> {
        let named = |path: &Path, error: Error| error.or_in_file(&path.to_string_lossy());
        let input = self.due[part];
        match error.kind() {
            ErrorKind::Cancelled => Err(error),
            ErrorKind::Write => {
                Err(named(&self.folder.root.join(self.folder.part(input).path), error))
            }
            _ => {
                self.faults().entry(part).or_insert(named(&input.path(), error));
                Ok(())
            }
        }
    }

    fn has_given_up(&self, part: usize) -> bool {
        self.faults().contains_key(&part)
    }
}
