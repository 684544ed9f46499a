//! One run of a folder job: finds what is due, does it, and sums up every finished part.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use rayon::prelude::*;

use super::commit::{unless_overtaken, with_store};
use super::first_version::is_read_alike;
use super::record::{PartKey, RECORDS};
use super::settings::ResultSettings;
use super::state::{Orphan, OutputFolder, Part, PartState};
use super::{FolderJob, FolderStage};
use crate::base::error::{Error, Result};
use crate::base::message::message;
use crate::run::batch::Batch;
use crate::run::pipeline::Pipeline;
use crate::run::pipeline::job::Job;
use crate::run::pipeline::summary::{PartCounts, Summary};
use crate::table::column_names::InputRowKind;
use crate::table::input::disk_files::{DiskFile, DiskFiles};
use crate::table::reader::TableTotals;
use crate::table::storage::create_folders;

/// How often a run goes back for inputs that came or changed while it worked.
const MOST_ROUNDS: usize = 5;

pub(crate) fn run_folder<J: Job>(
    batch: &Batch,
    job: &FolderJob,
    reads: InputRowKind,
    make_command: impl Fn() -> Result<J>,
) -> Result<Summary<J::Totals>> {
    let Batch { solver, settings, .. } = batch;
    let (options, command) = (settings.read_options(solver, reads)?, make_command()?);
    let columns: Vec<_> = command.columns().into_iter().map(|column| column.name).collect();
    let (mut job, mut made) = (job.clone(), HashSet::new());
    for _ in 0..MOST_ROUNDS {
        let pipeline = batch.pipeline(&options);
        let table = pipeline.open_parts(&command, job.inputs.input())?;
        let columns_read = table.columns_read();
        let folder = OutputFolder {
            root: &job.output,
            records: job.output.join(RECORDS),
            format: settings.format.chosen(),
            settings: ResultSettings::new(solver, settings, reads, &columns, &job.inputs.input()),
            added: table.output().added.iter().map(|column| column.name.clone()).collect(),
        };
        drop(table);
        let (make_command, command, made) = (&make_command, &command, &mut made);
        let mut run = FolderRun { job: &job, pipeline, folder, make_command, command, made };

        let due = run.prepare()?;
        if job.stage != FolderStage::Prepare {
            run.make_parts(&due)?;
        }
        let (mut summary, may_end) = match job.stage {
            FolderStage::All => run.finish()?,
            FolderStage::Prepare => (run.sum_up(job.inputs.files())?, true),
            FolderStage::Parts => (run.sum_up(job.own_files())?, true),
        };
        if may_end || job.shard.is_some() {
            command.finish(&mut summary);
            summary.columns = columns_read;
            return Ok(summary);
        }
        job = FolderJob { inputs: Arc::new(job.inputs.refreshed()?), overwrite: false, ..job };
    }
    let problem = "the job is not finished, because files kept coming or changing while it ran; \
                   run it again when they have settled";
    Err(Error::input(problem).in_path(&job.output))
}

struct FolderRun<'a, J> {
    job: &'a FolderJob,
    pipeline: Pipeline<'a>,
    folder: OutputFolder<'a>,
    make_command: &'a dyn Fn() -> Result<J>,
    command: &'a J,
    /// The parts that this run has made.
    made: &'a mut HashSet<PartKey>,
}

impl<'a, J: Job> FolderRun<'a, J> {
    /// Finds every error that can be known, and only then changes the folder. Returns the inputs of
    /// the parts to make.
    fn prepare(&self) -> Result<Vec<DiskFile<'a>>> {
        let (job, folder, guard) = (self.job, &self.folder, self.job.inputs.guard());
        let sees_all = job.stage != FolderStage::Parts;
        let strays = if sees_all { folder.strays(&job.inputs)? } else { Vec::new() };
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
            self.visit(in_view(), |is_own, part, state, _| {
                match state {
                    PartState::Blocked(error) => return Err(error),
                    PartState::Done(_) => {}
                    PartState::Due => {
                        are_all_done = false;
                        due.extend(is_own.then_some(part.input));
                    }
                }
                Ok(())
            })?;
        }
        let mut orphans = folder.orphans(&strays)?;
        if !job.overwrite && !orphans.is_empty() {
            return Err(orphans.swap_remove(0).error);
        }
        folder.refuse_results(orphans.iter().map(|it| it.path.clone()), &guard, &job.protected)?;

        create_folders(&folder.records).map_err(|it| Error::write(it).in_path(folder.root))?;
        if !are_all_done {
            self.remove_marker()?;
        }
        // The results go before their records, so that none is left looking like someone else's.
        self.remove_results(&orphans)?;
        strays.iter().try_for_each(|&key| job.drafts.remove(&folder.record_path(key)))?;
        if job.overwrite {
            due.iter().try_for_each(|&input| self.empty_record(folder.part(input).key))?;
        }
        Ok(due)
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

    fn make_parts(&mut self, due: &[DiskFile]) -> Result<()> {
        let (job, folder, leftovers) = (self.job, &self.folder, self.leftovers()?);
        let sizes: Vec<_> = due.iter().map(|input| input.listed.size).collect();
        with_store(folder, &job.drafts, due, |store| {
            self.pipeline.run_parts(self.make_command, &job.inputs, &sizes, store)
        })?;
        self.made.extend(due.iter().map(|&input| folder.part(input).key));
        // Another run may be writing one of these, which is safe to lose only once its part is done.
        leftovers.iter().try_for_each(|(_, path)| job.drafts.remove(path))?;
        let has_read_all = due.len() == job.inputs.files().count();
        if has_read_all { self.pipeline.options.refuse_unseen_paths() } else { Ok(()) }
    }

    /// The temporary files that other runs have left. A shard leaves other shards' alone.
    fn leftovers(&self) -> Result<Vec<(PartKey, PathBuf)>> {
        let own = |_| self.job.own_files().map(|it| self.folder.part(it).key).collect();
        let own: Option<HashSet<_>> = self.job.shard.map(own);
        self.folder.list("tmp", |key| own.as_ref().is_none_or(|own| own.contains(key)))
    }

    /// Looks at a few parts at a time in parallel, and gives them to `each` in order, with the
    /// totals of those that are done.
    fn visit<'f, T: Send>(
        &self,
        mut files: impl Iterator<Item = (T, DiskFile<'f>)>,
        mut each: impl FnMut(T, Part<'f>, PartState, J::Totals) -> Result<()>,
    ) -> Result<()> {
        let (folder, solver) = (&self.folder, self.pipeline.solver);
        let look = |(tag, input)| {
            let part = folder.part(input);
            let state = folder.state(&part)?;
            let PartState::Done(record) = &state else { return Ok((tag, part, state, None)) };
            let totals = serde_json::from_str(record.totals.get()).ok();
            Ok((tag, part, if totals.is_some() { state } else { PartState::Due }, totals))
        };
        // A record may take a few megabytes once it is parsed.
        let at_once = (solver.budget().for_run() >> 24).clamp(1, 64);
        loop {
            self.pipeline.progress.check()?;
            let some: Vec<_> = files.by_ref().take(at_once).collect();
            if some.is_empty() {
                return Ok(());
            }
            let seen: Result<Vec<_>> =
                solver.pool().install(|| some.into_par_iter().map(look).collect());
            for (tag, part, mut state, totals) in seen? {
                if let PartState::Done(record) = &state
                    && record.version == 1
                    && !is_read_alike(&self.pipeline, (self.make_command)()?, part.input, record)
                        .unwrap_or(false)
                {
                    state = PartState::Due;
                }
                each(tag, part, state, totals.unwrap_or_default())?;
            }
        }
    }

    /// Merges the records of the finished parts among `files`.
    fn sum_up<'f>(&self, files: impl Iterator<Item = DiskFile<'f>>) -> Result<Summary<J::Totals>> {
        let mut parts = PartCounts::default();
        let (mut read, mut totals) = (TableTotals::default(), J::Totals::default());
        self.visit(files.map(|input| ((), input)), |(), part, state, own| {
            parts.all += 1;
            let PartState::Done(record) = state else { return Ok(()) };
            parts.done += 1;
            if !self.made.contains(&part.key) {
                parts.skipped += 1;
                parts.skipped_rows += record.findings.rows;
            }
            let name = part.input.path().display().to_string();
            read.add(&name, record.findings.into(), true);
            self.command.merge(&mut totals, own).map_err(|error| error.or_in_file(&name))
        })?;
        let mut summary = Summary::new(read.finish(), self.pipeline.style, totals);
        summary.parts = Some(parts);
        if let Some(row) = summary.invalid_rows.first().filter(|_| self.pipeline.options.strict) {
            let shown = &row.text;
            let problem = message!("invalid row, which ", ["strict"], " does not allow: {shown}");
            let file = row.file.as_deref().unwrap_or_default();
            return Err(Error::input(problem).at_line(row.line).in_file(file));
        }
        if summary.dropped_rows.is_none() {
            let note = "left out the counts of dropped lines and unlisted rows, which the records \
                        of parts from release 0.1 lack";
            summary.note(note.into());
        }
        Ok(summary)
    }

    /// Lists the input again and sums up the whole job. Also says whether the folder holds every
    /// part and no other result of ours, and makes `_SUCCESS` agree.
    fn finish(&self) -> Result<(Summary<J::Totals>, bool)> {
        let (inputs, folder) = (self.job.inputs.refreshed()?, &self.folder);
        let mut summary = self.sum_up(inputs.files())?;
        let orphan = folder.orphans(&folder.strays(&inputs)?)?.into_iter().next();
        let is_done = orphan.is_none() && summary.parts.is_some_and(|it| it.done == it.all);
        orphan.into_iter().for_each(|orphan| summary.note(orphan.error.into_note()));
        match (is_done, folder.marker().exists()) {
            // Another run may have finished the job just now, so look again after removing it.
            (false, true) => self.remove_marker().and_then(|()| self.finish()),
            (true, false) => self.write_marker(&inputs).map(|()| (summary, true)),
            _ => Ok((summary, is_done)),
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
