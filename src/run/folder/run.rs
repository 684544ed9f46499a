//! One run of a folder job: finds what is due, does it, and sums up every finished part.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;
use std::{fs, io};

use rayon::prelude::*;

use super::commit::{unless_overtaken, with_store};
use super::first_version::is_read_alike;
use super::record::{PartKey, PartRecord, RECORDS, TimeSpan};
use super::settings::ResultSettings;
use super::state::{Orphan, OutputFolder, Part, PartState};
use super::{FolderJob, FolderStage, Orphans};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::message;
use crate::run::batch::Batch;
use crate::run::pipeline::Pipeline;
use crate::run::pipeline::job::Job;
use crate::run::pipeline::summary::{PartCounts, Summary};
use crate::table::column_names::InputRowKind;
use crate::table::input::disk_files::{DiskFile, DiskFiles};
use crate::table::reader::TableTotals;
use crate::table::rows::ReadTotals;
use crate::table::storage::create_folders;

/// How often a run goes back for inputs that came or changed while it worked.
const MOST_ROUNDS: usize = 5;
/// A page names this many of the files that could not be read.
const FAULTS_LISTED: usize = 10;

pub(crate) fn run_folder<J: Job>(
    batch: &Batch,
    job: &FolderJob,
    reads: InputRowKind,
    make_command: impl Fn() -> Result<J>,
) -> Result<Summary<J::Totals>> {
    let began = job.began.unwrap_or_else(Instant::now);
    let mut history = History { began, made: HashSet::new(), faults: BTreeMap::new() };
    let outcome = run_rounds(batch, job.clone(), reads, &make_command, &mut history);
    let mut faults = history.faults.into_values();
    let summary = outcome.map_err(|error| error.and(&mut faults))?;
    let Some(error) = faults.next().map(|first| first.and(faults)) else { return Ok(summary) };
    match &job.failure {
        Some(failure) if !batch.settings.strict => failure.send(error).map_err(|it| it.0)?,
        _ => return Err(error),
    }
    Ok(summary)
}

/// What a run carries from round to round.
struct History {
    began: Instant,
    /// The parts that it has made.
    made: HashSet<PartKey>,
    /// The inputs that it could not read.
    faults: BTreeMap<PathBuf, Error>,
}

fn run_rounds<J: Job>(
    batch: &Batch,
    mut job: FolderJob,
    reads: InputRowKind,
    make_command: &dyn Fn() -> Result<J>,
    history: &mut History,
) -> Result<Summary<J::Totals>> {
    let Batch { solver, settings, .. } = batch;
    let (options, command) = (settings.read_options(solver, reads)?, &make_command()?);
    let columns: Vec<_> = command.columns().into_iter().map(|column| column.name).collect();
    for _ in 0..MOST_ROUNDS {
        let pipeline = batch.pipeline(&options);
        let first = first_file(&pipeline, command, &job.inputs)?;
        let table = pipeline.open_parts(command, first.input())?;
        let columns_read = table.columns_read();
        let folder = OutputFolder {
            root: &job.output,
            records: job.output.join(RECORDS),
            format: settings.format.chosen,
            settings: ResultSettings::new(solver, settings, reads, &columns, &first.input()),
            added: table.output().added.iter().map(|column| column.name.clone()).collect(),
        };
        drop(table);
        let mut run = FolderRun { job: &job, pipeline, folder, make_command, command, history };

        let (due, kept) = run.prepare()?;
        if job.stage != FolderStage::Prepare {
            run.make_parts(first, &due)?;
        }
        let (mut summary, may_end) = match job.stage {
            FolderStage::All => run.finish()?,
            FolderStage::Prepare => (run.sum_up(&kept, job.inputs.files())?, true),
            FolderStage::Parts => {
                // The last stage tries these again, and names those of all the shards.
                run.history.faults.clear();
                (run.sum_up(&[], job.own_files())?, true)
            }
        };
        if may_end || job.shard.is_some() {
            command.finish(&mut summary);
            summary.columns = columns_read;
            let faults = run.history.faults.values().take(FAULTS_LISTED);
            summary.unreadable = faults.map(|it| it.in_style(run.pipeline.style)).collect();
            return Ok(summary);
        }
        job = FolderJob { inputs: Arc::new(job.inputs.refreshed()?), overwrite: false, ..job };
    }
    let problem = "the job is not finished, because files kept coming or changing while it ran; \
                   run it again when they have settled";
    Err(Error::input(problem).in_path(&job.output))
}

/// The file that says which columns are read and how the added ones are named: the first that can
/// be opened and is not empty, or else an empty one.
fn first_file<'f>(
    pipeline: &Pipeline,
    command: &impl Job,
    inputs: &'f DiskFiles,
) -> Result<DiskFile<'f>> {
    let (mut blank, mut errors) = (None, Vec::new());
    for file in inputs.files() {
        match pipeline.open_parts(command, file.input()) {
            Ok(table) if table.is_blank() => blank = blank.or(Some(file)),
            Ok(_) => return Ok(file),
            Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
            Err(error) => errors.push(error),
        }
    }
    let mut errors = errors.into_iter();
    blank.ok_or_else(|| errors.next().unwrap_or(Error::setting("there is no input")).and(errors))
}

struct FolderRun<'a, J> {
    job: &'a FolderJob,
    pipeline: Pipeline<'a>,
    folder: OutputFolder<'a>,
    make_command: &'a dyn Fn() -> Result<J>,
    command: &'a J,
    history: &'a mut History,
}

/// A part's record, and the totals in it.
type Finished<J> = Option<(Box<PartRecord>, <J as Job>::Totals)>;

fn with_totals<J: Job>(record: Box<PartRecord>) -> Finished<J> {
    serde_json::from_str(record.totals.get()).ok().map(|totals| (record, totals))
}

impl<'a, J: Job> FolderRun<'a, J> {
    /// Finds every error that can be known, and only then changes the folder. Returns the inputs of
    /// the parts to make, and the orphans that are kept.
    fn prepare(&self) -> Result<(Vec<DiskFile<'a>>, Vec<Orphan>)> {
        let (job, folder, guard) = (self.job, &self.folder, self.job.inputs.guard());
        let sees_all = job.stage != FolderStage::Parts;
        let mut strays = if sees_all { folder.strays(&job.inputs)? } else { Vec::new() };
        let in_view = || job.files_by_owner().filter(|it| it.0 || sees_all);
        guard.refuse(&folder.records)?;
        folder.refuse_results(
            in_view().map(|it| folder.part(it.1).path),
            &guard,
            &job.protected,
        )?;

        let (mut due, mut are_all_done) = (Vec::new(), !job.overwrite);
        if job.overwrite {
            due.extend(job.own_files());
        } else {
            folder.refuse_foreign_marker()?;
            self.visit_parts(in_view(), |is_own, part, state| {
                if state?.is_none() {
                    are_all_done = false;
                    let has_failed = self.history.faults.contains_key(&part.input.path());
                    due.extend((is_own && !has_failed).then_some(part.input));
                }
                Ok(())
            })?;
        }
        let orphans = self.orphans(&strays)?;
        let is_allowed = |orphan: &Orphan| match job.orphans {
            Some(Orphans::Keep) => orphan.fits_the_job(),
            Some(Orphans::Remove) => job.overwrite || orphan.difference.is_none(),
            None => job.overwrite,
        };
        if let Some(orphan) = orphans.iter().find(|it| !is_allowed(it)) {
            return Err(folder.refusal(orphan, job.overwrite));
        }
        folder.refuse_results(orphans.iter().map(|it| it.path.clone()), &guard, &job.protected)?;
        let (kept, unwanted): (Vec<_>, _) = orphans.into_iter().partition(|_| job.keeps_orphans());
        let kept_keys: HashSet<_> = kept.iter().map(|it| PartKey::of(&it.path)).collect();
        strays.retain(|key| !kept_keys.contains(key));

        create_folders(&folder.records).map_err(|it| Error::write(it).in_path(folder.root))?;
        if !are_all_done || !unwanted.is_empty() {
            self.remove_marker()?;
        }
        // The results go before their records, so that none is left looking like someone else's.
        self.remove_results(&unwanted)?;
        strays.iter().try_for_each(|&key| job.drafts.remove(&folder.record_path(key)))?;
        if job.overwrite {
            due.iter().try_for_each(|&input| self.empty_record(folder.part(input).key))?;
        }
        Ok((due, kept))
    }

    fn orphans(&self, strays: &[PartKey]) -> Result<Vec<Orphan>> {
        let folder = &self.folder;
        self.pipeline.solver.pool().install(|| folder.orphans(strays))
    }

    fn remove_marker(&self) -> Result<()> {
        self.job.drafts.remove(&self.folder.marker())?;
        self.job.drafts.disk.sync(&[self.folder.root.into()])
    }

    fn remove_results(&self, orphans: &[Orphan]) -> Result<()> {
        let (drafts, root, mut changed) = (&self.job.drafts, self.folder.root, BTreeSet::new());
        for Orphan { path, .. } in orphans {
            drafts.remove(&root.join(path))?;
            changed.extend(path.ancestors().skip(1));
        }
        // Another shard may have just made a folder for its own part.
        let may_go = |folder: &&&Path| self.job.shard.is_none() && folder.file_name().is_some();
        for folder in changed.iter().rev().filter(may_go) {
            // This fails unless the folder is empty.
            fs::remove_dir(root.join(folder)).ok();
        }
        drafts.disk.sync(&changed.iter().map(|folder| root.join(folder)).collect::<Vec<_>>())
    }

    /// Makes a part due, however it was made. So a run without `--overwrite` can finish this one.
    fn empty_record(&self, key: PartKey) -> Result<()> {
        let path = self.folder.record_path(key);
        if !path.exists() {
            return Ok(());
        }
        let empty = self.job.drafts.create(&self.folder.records.join(key.stem()), &path);
        unless_overtaken(empty.and_then(|(_, draft)| draft.rename(&path)), &path).map(drop)
    }

    fn make_parts(&mut self, first: DiskFile, due: &[DiskFile]) -> Result<()> {
        let (job, folder, leftovers) = (self.job, &self.folder, self.leftovers()?);
        let sizes: Vec<_> = due.iter().map(|input| input.listed.size).collect();
        let faults = with_store(folder, &job.drafts, due, self.history.began, |store| {
            self.pipeline.run_parts(self.make_command, first, &sizes, store)
        })?;
        let has_read_all = faults.is_empty() && due.len() == job.inputs.files().count();
        self.history.made.extend(due.iter().map(|&input| folder.part(input).key));
        self.history.faults.extend(faults.into_iter().map(|(at, error)| (due[at].path(), error)));
        // Another run may be writing one of these, which is safe to lose only once its part is done.
        leftovers.iter().try_for_each(|(_, path)| job.drafts.remove(path))?;
        if has_read_all { self.pipeline.options.refuse_unseen_paths() } else { Ok(()) }
    }

    /// The temporary files that other runs have left. A shard leaves other shards' alone.
    fn leftovers(&self) -> Result<Vec<(PartKey, PathBuf)>> {
        let own = |_| self.job.own_files().map(|it| self.folder.part(it).key).collect();
        let own: Option<HashSet<_>> = self.job.shard.map(own);
        self.folder.list("tmp", |key| own.as_ref().is_none_or(|own| own.contains(key)))
    }

    /// Looks at a few `items` at a time in parallel, and gives what it finds to `each` in order.
    fn visit<T: Send, F: Send>(
        &self,
        mut items: impl Iterator<Item = T>,
        look: impl Fn(T) -> Result<F> + Sync,
        mut each: impl FnMut(F) -> Result<()>,
    ) -> Result<()> {
        let solver = self.pipeline.solver;
        // A record may take a few megabytes once it is parsed.
        let at_once = (solver.budget().for_run() >> 24).clamp(1, 64);
        loop {
            self.pipeline.progress.check()?;
            let some: Vec<_> = items.by_ref().take(at_once).collect();
            if some.is_empty() {
                return Ok(());
            }
            let found: Vec<_> = solver.pool().install(|| some.into_par_iter().map(&look).collect());
            found.into_iter().try_for_each(|found| each(found?))?;
        }
    }

    /// Tells `each` whether a file's part is finished, or else why it must not be replaced.
    fn visit_parts<'f, T: Send>(
        &self,
        files: impl Iterator<Item = (T, DiskFile<'f>)>,
        mut each: impl FnMut(T, Part<'f>, Result<Finished<J>>) -> Result<()>,
    ) -> Result<()> {
        let folder = &self.folder;
        let look = |(tag, input)| {
            let part = folder.part(input);
            let state = match folder.state(&part)? {
                PartState::Done(record) => Ok(with_totals::<J>(record)),
                PartState::Due => Ok(None),
                PartState::Blocked(error) => Err(error),
            };
            Ok((tag, part, state))
        };
        self.visit(files, look, |(tag, part, mut state)| {
            if let Ok(Some((record, _))) = &state
                && record.version == 1
                && !is_read_alike(&self.pipeline, (self.make_command)()?, part.input, record)
                    .unwrap_or(false)
            {
                state = Ok(None);
            }
            each(tag, part, state)
        })
    }

    /// Merges the records of the `kept` orphans, and of the finished parts among `files`.
    fn sum_up<'f>(
        &self,
        kept: &[Orphan],
        files: impl Iterator<Item = DiskFile<'f>> + Clone,
    ) -> Result<Summary<J::Totals>> {
        let (folder, mut spans) = (&self.folder, Vec::new());
        let (mut read, mut totals) = (TableTotals::default(), J::Totals::default());
        let mut add = |path: PathBuf, finished: Finished<J>| {
            let name = path.to_string_lossy();
            let Some((record, own)) = finished else {
                let note = "is kept, but its rows are not counted: it or its record has changed";
                read.add(
                    &name,
                    ReadTotals { notes: vec![note.into()], ..Default::default() },
                    true,
                );
                return Ok(());
            };
            spans.push(record.worked);
            read.add(&name, record.findings.into(), true);
            self.command.merge(&mut totals, own).map_err(|error| error.or_in_file(&name))
        };
        let look = |orphan: &Orphan| {
            let finished = folder.kept_record(orphan)?.and_then(with_totals::<J>);
            Ok((folder.root.join(&orphan.path), finished))
        };
        self.visit(kept.iter(), look, |(path, finished)| add(path, finished))?;
        let all = (kept.len() + files.clone().count()) as u64;
        let (mut done, mut skipped) = (kept.len() as u64, kept.len() as u64);
        self.visit_parts(files.map(|input| ((), input)), |(), part, state| {
            let Ok(finished @ Some(_)) = state else { return Ok(()) };
            done += 1;
            skipped += u64::from(!self.history.made.contains(&part.key));
            add(part.input.path(), finished)
        })?;
        let elapsed = Option::from_iter(spans).map(TimeSpan::covered);
        let mut summary = Summary::new(read.finish(), self.pipeline.style, totals);
        summary.parts = Some(PartCounts { all, done, skipped, elapsed });
        if let Some(row) = summary.invalid_rows.first().filter(|_| self.pipeline.options.strict) {
            let shown = &row.text;
            let problem = message!("invalid row, which ", ["strict"], " does not allow: {shown}");
            let file = row.file.as_deref().unwrap_or_default();
            return Err(Error::input(problem).at_line(row.line).in_file(file));
        }
        if summary.dropped_rows.is_none() || elapsed.is_none() {
            let note = "left out the time, the speed, and the counts of dropped lines and unlisted \
                        rows, which the records of parts from release 0.1 lack";
            summary.note(note.into());
        }
        Ok(summary)
    }

    /// Lists the input again, sums up the whole job, and makes `_SUCCESS` agree. Also says whether
    /// another round would have nothing to do.
    fn finish(&mut self) -> Result<(Summary<J::Totals>, bool)> {
        let (job, inputs) = (self.job, self.job.inputs.refreshed()?);
        let orphans = self.orphans(&self.folder.strays(&inputs)?)?;
        let is_kept = |orphan: &Orphan| job.keeps_orphans() && orphan.fits_the_job();
        let (kept, unwanted): (Vec<_>, _) = orphans.into_iter().partition(is_kept);
        let mut summary = self.sum_up(&kept, inputs.files())?;
        unwanted
            .iter()
            .take(1)
            .for_each(|it| summary.note(self.folder.refusal(it, job.overwrite).into_note()));
        let missing = summary.parts.map_or(0, |parts| parts.all - parts.done);
        // A file that could not be read may have been taken away, or mended and done by another run.
        self.history.faults.retain(|path, _| missing > 0 && path.symlink_metadata().is_ok());
        let may_end = unwanted.is_empty() && missing <= self.history.faults.len() as u64;
        match (may_end && missing == 0, self.folder.marker().exists()) {
            // Another run may have finished the job just now, so look again after removing it.
            (false, true) => self.remove_marker().and_then(|()| self.finish()),
            (true, false) => self.write_marker(&inputs).map(|()| (summary, true)),
            _ => Ok((summary, may_end)),
        }
    }

    fn write_marker(&self, inputs: &DiskFiles) -> Result<()> {
        let (folder, disk, marker) = (&self.folder, &self.job.drafts.disk, self.folder.marker());
        // The run that did a part may have died before it had synced the part's name.
        disk.sync(&folder.folders_of(inputs.files()))?;
        match disk.create(&marker) {
            Err(cause) if cause.kind() != io::ErrorKind::AlreadyExists => {
                Err(Error::write(cause).in_path(&marker))
            }
            _ => disk.sync(&[marker, folder.root.into()]),
        }
    }
}
