//! Where results and reports go. A file appears whole or not at all.

use std::fs::{self, File, OpenOptions};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use same_file::Handle;

use super::staged::{self, StagedFile};
use super::system::{self, inherited_descriptor, patient};
use super::terminal::TerminalWriter;
use crate::run::drafts::Drafts;
use crate::table::compress::Compressor;
use crate::table::storage::{WritebackFile, close, refuse_url, sync};
use crate::{Compression, Error, Result};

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
    pub fn open(
        path: Option<&Path>,
        compression: Option<Compression>,
        claims: &mut Claims,
    ) -> Result<Self> {
        path.into_iter().try_for_each(refuse_url)?;
        let name = path.map_or("standard output".into(), |path| path.display().to_string());
        let failed = |cause| Error::write(cause).in_file(&name);
        let opened = match path {
            Some(path) => open_path(path, claims),
            None => standard_output(claims),
        };
        let OpenedOutput { sink, file, staged, is_terminal } = opened.map_err(failed)?;
        let sink = if is_terminal { Box::new(TerminalWriter::new(sink)) } else { sink };
        let sink = Compressor::new(sink, compression);
        Ok(Self { name, is_terminal, sink, file, staged })
    }

    /// Whether nobody can see the file until it is whole.
    pub fn is_staged(&self) -> bool {
        self.staged.is_some()
    }

    pub fn failed(&self, cause: io::Error) -> Error {
        Error::write(cause).in_file(&self.name)
    }

    pub fn put(&mut self, text: impl AsRef<[u8]>) -> Result<()> {
        self.write_all(text.as_ref()).map_err(|cause| self.failed(cause))
    }

    /// Finishes every file before any takes its name, so that all appear or none.
    pub fn commit(destinations: impl IntoIterator<Item = Self>) -> Result<()> {
        let (mut names, mut files) = (Vec::new(), Vec::new());
        for Self { name, sink, file, staged, .. } in destinations {
            let store =
                |file| staged.iter().try_for_each(|_| sync(&file)).and_then(|()| close(file));
            // Only the first handle to be closed may be told of a failure, so the sink's must wait.
            let finished = sink.finish().and_then(|_sink| file.map_or(Ok(()), store));
            finished.map_err(|cause| Error::write(cause).in_file(&name))?;
            if let Some(file) = staged {
                names.push(name);
                files.push(file);
            }
        }
        staged::publish(&files).map_err(|(at, cause)| Error::write(cause).in_file(&names[at]))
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

struct OpenedOutput {
    sink: BoxedWriter,
    file: Option<File>,
    staged: Option<StagedFile>,
    is_terminal: bool,
}

impl OpenedOutput {
    fn to(file: File, staged: Option<StagedFile>) -> io::Result<Self> {
        let sink: BoxedWriter = match staged {
            Some(_) => Box::new(WritebackFile::new(Arc::new(file.try_clone()?))),
            None => Box::new(patient(file.try_clone()?)),
        };
        Ok(Self { is_terminal: file.is_terminal(), sink, file: Some(file), staged })
    }
}

fn standard_output(claims: &Claims) -> io::Result<OpenedOutput> {
    let (handle, out) = (Handle::stdout().ok(), io::stdout());
    handle.iter().try_for_each(|handle| claims.refuse_input(handle))?;
    let file = handle.and_then(|handle| handle.as_file().try_clone().ok());
    let is_terminal = out.is_terminal();
    Ok(OpenedOutput { sink: Box::new(patient(out)), file, staged: None, is_terminal })
}

fn open_path(path: &Path, claims: &mut Claims) -> io::Result<OpenedOutput> {
    let links = links_from(std::path::absolute(path)?);
    if let Some(file) = links.iter().find_map(|link| inherited_descriptor(link)).transpose()? {
        claims.refuse_input(&Handle::from_file(file.try_clone()?)?)?;
        return OpenedOutput::to(file, None);
    }
    // Opening without truncating shows that an older file may be replaced, and leaves it whole.
    let older = match OpenOptions::new().write(true).open(path) {
        Ok(file) if !system::is_regular(&file)? => return OpenedOutput::to(file, None),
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
    let (file, staged) = StagedFile::create(&claims.drafts, target)?;
    OpenedOutput::to(file, Some(staged))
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
