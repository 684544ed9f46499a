//! Where results and reports go. A file appears whole or not at all.

use std::fs::{self, File, OpenOptions};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use same_file::Handle;

use super::cleanup::{hold_signals, obey_signal};
use super::system::{self, inherited_descriptor, patient};
use super::terminal::TerminalWriter;
use crate::run::drafts::{Draft, Drafts};
use crate::table::compress::{Compression, Compressor};
use crate::table::storage::{WritebackFile, close, refuse_url, sync, sync_path};
use crate::{Error, Result};

/// The files that a command reads or has begun to write, none of which may be written (again).
#[derive(Default)]
pub struct Claims {
    /// By name, as there may be more than a process can keep open.
    inputs: Vec<PathBuf>,
    standard_input: Option<Handle>,
    outputs: Vec<PathBuf>,
    pub(super) drafts: Arc<Drafts>,
}

impl Claims {
    /// Only regular files are claimed: opening a FIFO would disturb it.
    pub fn add_input(&mut self, path: &Path) {
        self.inputs.extend(path.is_file().then(|| path.to_owned()));
    }

    /// Returns standard input, if it is a regular file.
    pub fn add_standard_input(&mut self) -> Option<File> {
        let handle = Handle::stdin().ok()?;
        system::is_regular(handle.as_file()).ok().filter(|&is_regular| is_regular)?;
        let file = handle.as_file().try_clone().ok();
        self.standard_input = Some(handle);
        file
    }

    fn refuse_input(&self, output: &Handle) -> io::Result<()> {
        let is_output = |input| Handle::from_path(input).is_ok_and(|input| input == *output);
        match self.standard_input.as_ref() == Some(output) || self.inputs.iter().any(is_output) {
            true => Err(io::Error::other("it is also an input; choose another name")),
            false => Ok(()),
        }
    }
}

type BoxedWriter = Box<dyn Write + Send>;

pub struct Destination {
    pub name: String,
    pub is_terminal: bool,
    sink: Compressor<BoxedWriter>,
    /// A second handle on what the sink writes to, by which a late failure is found.
    file: Option<File>,
    staged: Option<StagedFile>,
}

impl Destination {
    /// Standard output if there is no path.
    pub(super) fn open(
        path: Option<&Path>,
        compression: Option<Compression>,
        claims: &mut Claims,
    ) -> Result<Self> {
        path.into_iter().try_for_each(refuse_url)?;
        let name = path.map_or("standard output".into(), |path| path.display().to_string());
        let opened = match path {
            Some(path) => open_path(path, &name, claims),
            None => standard_output(claims),
        };
        let (sink, file, staged) = opened.map_err(|cause| Error::write(cause).in_file(&name))?;
        let is_terminal = file.as_ref().is_some_and(File::is_terminal);
        let sink = if is_terminal { Box::new(TerminalWriter::new(sink)) } else { sink };
        Ok(Self { name, is_terminal, sink: Compressor::new(sink, compression), file, staged })
    }

    /// The file, if nobody can see it until it is whole.
    pub fn staged_file(&self) -> Option<&File> {
        self.staged.as_ref().and(self.file.as_ref())
    }

    pub fn failed(&self, cause: io::Error) -> Error {
        Error::write(cause).in_file(&self.name)
    }

    pub fn put(&mut self, text: impl AsRef<[u8]>) -> Result<()> {
        self.write_all(text.as_ref()).map_err(|cause| self.failed(cause))
    }

    /// Finishes every file before any takes its name, so that all appear or none.
    pub fn commit(destinations: impl IntoIterator<Item = Self>) -> Result<()> {
        let mut files = Vec::new();
        for Self { name, sink, file, staged, .. } in destinations {
            let store =
                |file| staged.iter().try_for_each(|_| sync(&file)).and_then(|()| close(file));
            // Only the first handle to be closed may be told of a failure, so the sink's must wait.
            let finished = sink.finish().and_then(|_sink| file.map_or(Ok(()), store));
            finished.map_err(|cause| Error::write(cause).in_file(&name))?;
            files.extend(staged);
        }
        publish(&files)
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.sink.write(bytes)
    }

    /// Nobody can see a staged file yet, and flushing a compressor would leave marks in it.
    fn flush(&mut self) -> io::Result<()> {
        if self.staged.is_some() { Ok(()) } else { self.sink.flush() }
    }
}

/// What becomes the `sink`, the `file` and the `staged` of a [`Destination`].
type Opened = (BoxedWriter, Option<File>, Option<StagedFile>);

fn standard_output(claims: &Claims) -> io::Result<Opened> {
    let handle = Handle::stdout().ok();
    handle.iter().try_for_each(|handle| claims.refuse_input(handle))?;
    let file = handle.and_then(|handle| handle.as_file().try_clone().ok());
    Ok((Box::new(patient(io::stdout())), file, None))
}

fn written_directly(file: File) -> io::Result<Opened> {
    Ok((Box::new(patient(file.try_clone()?)), Some(file), None))
}

fn open_path(path: &Path, name: &str, claims: &mut Claims) -> io::Result<Opened> {
    let links = links_from(std::path::absolute(path)?);
    if let Some(file) = links.iter().find_map(|link| inherited_descriptor(link)).transpose()? {
        claims.refuse_input(&Handle::from_file(file.try_clone()?)?)?;
        return written_directly(file);
    }
    // Opening without truncating shows that an older file may be replaced, and leaves it whole.
    let older = match OpenOptions::new().write(true).open(path) {
        Ok(file) if !system::is_regular(&file)? => return written_directly(file),
        Ok(file) => Some(Handle::from_file(file)?),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
        Err(cause) => return Err(cause),
    };
    older.iter().try_for_each(|older| claims.refuse_input(older))?;
    let target = in_real_folder(links.last().map_or(path, PathBuf::as_path))?;
    if claims.outputs.contains(&target) {
        return Err(io::Error::other("it is named as an output twice"));
    }
    claims.outputs.push(target.clone());
    let (file, draft) = claims.drafts.create(&stem_beside(&target), &target)?;
    let staged =
        StagedFile { name: name.into(), draft, target, drafts: Arc::clone(&claims.drafts) };
    Ok((Box::new(WritebackFile::new(Arc::new(file.try_clone()?))), Some(file), Some(staged)))
}

/// `path`, and then each path that its symbolic links lead to.
fn links_from(path: PathBuf) -> Vec<PathBuf> {
    // More than any system follows, so a loop of links fails when it is opened.
    const MAX_LINKS: usize = 100;
    let follow = |link: &PathBuf| Some(link.with_file_name("").join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path), follow).take(MAX_LINKS).collect()
}

/// The canonical form of a file's path. The file need not exist.
fn in_real_folder(path: &Path) -> io::Result<PathBuf> {
    let names_a_folder = path.as_os_str().to_string_lossy().ends_with(std::path::is_separator);
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if !names_a_folder => Ok(folder.canonicalize()?.join(name)),
        _ => Err(io::ErrorKind::IsADirectory.into()),
    }
}

struct StagedFile {
    name: String,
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

    fn failed(&self, cause: io::Error) -> Error {
        Error::write(cause).in_file(&self.name)
    }
}

fn stem_beside(target: &Path) -> PathBuf {
    target.with_file_name(".wordladder")
}

/// Gives each file its name and syncs its folder, or else none. The last is best the largest.
fn publish(files: &[StagedFile]) -> Result<()> {
    let mut olders = Vec::new();
    for (at, file) in files.iter().enumerate() {
        olders.push(file.keep_older(at + 1 == files.len()).map_err(|it| file.failed(it))?);
    }
    obey_signal();
    let _held = hold_signals();
    let undo = |count| files.iter().zip(&olders).take(count).for_each(|it| drop(it.0.undo(it.1)));
    for (at, file) in files.iter().enumerate() {
        file.draft.rename(&file.target).inspect_err(|_| undo(at)).map_err(|it| file.failed(it))?;
    }
    for file in files {
        let synced = file.target.parent().map_or(Ok(()), sync_path);
        synced.inspect_err(|_| undo(files.len())).map_err(|it| file.failed(it))?;
    }
    Ok(())
}
