//! The files on disk behind an [`Input`], in a form that can be read many times and listed again.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use super::decode::Encodings;
use super::folder::{FileId, ListedFile, Listing, real_path};
use super::format::Format;
use super::{Input, Origin};
use crate::base::error::{Error, Result};
use crate::table::storage::refuse_url;

/// A folder or a file, and how to read it.
#[derive(Clone)]
struct DiskSource {
    listing: Arc<Listing>,
    format: Option<Format>,
    encodings: Encodings,
}

impl DiskSource {
    fn file(&self, at: usize) -> DiskFile<'_> {
        DiskFile { source: self, listed: &self.listing.files[at] }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct DiskFile<'a> {
    source: &'a DiskSource,
    pub(crate) listed: &'a ListedFile,
}

impl DiskFile<'_> {
    pub(crate) fn path(self) -> PathBuf {
        self.source.listing.root.join(&self.listed.path)
    }

    pub(crate) fn input(self) -> Input {
        let (format, encodings) = (self.source.format, self.source.encodings.clone());
        let closed = Input::of(self.path(), Origin::Closed).size(self.listed.size);
        Input { format, encodings, path_columns: self.listed.path_columns(), ..closed }
    }
}

pub(crate) struct DiskFiles(Vec<DiskSource>);

impl DiskFiles {
    pub(crate) fn files(&self) -> impl Iterator<Item = DiskFile<'_>> + Clone {
        self.0.iter().flat_map(|source| (0..source.listing.files.len()).map(|at| source.file(at)))
    }

    /// The files that are there now.
    pub(crate) fn refreshed(&self) -> Result<Self> {
        let refresh = |source: &DiskSource| {
            Ok(DiskSource { listing: source.listing.refreshed()?.into(), ..source.clone() })
        };
        self.0.iter().map(refresh).collect::<Result<_>>().map(Self)
    }

    pub(crate) fn guard(&self) -> InputGuard {
        let folders = self.0.iter().flat_map(|source| source.listing.folders.iter().copied());
        let mut ids: Vec<FileId> = self.files().map(|file| file.listed.id).chain(folders).collect();
        ids.sort_unstable();
        InputGuard { ids }
    }
}

/// Keeps outputs away from the input's files and folders, whatever links lead there.
pub(crate) struct InputGuard {
    /// Sorted.
    ids: Vec<FileId>,
}

impl InputGuard {
    pub(crate) fn refuse(&self, output: &Path) -> Result<()> {
        refuse_url(output)?;
        self.refuse_input_file(output)?;
        if real_path(output).ancestors().any(|folder| self.is_input(folder, true)) {
            let problem = "is inside an input folder, where the next run would read it as input";
            return Err(Error::setting(problem).in_path(output));
        }
        Ok(())
    }

    /// The same, but quicker, for an `output` that is no link and whose folder has been checked.
    pub(crate) fn refuse_input_file(&self, output: &Path) -> Result<()> {
        if self.is_input(output, false) {
            let cause = io::Error::other("it is also an input; choose another name");
            return Err(Error::write(cause).in_path(output));
        }
        Ok(())
    }

    fn is_input(&self, path: &Path, is_folder: bool) -> bool {
        let metadata = fs::metadata(path).ok().filter(|it| it.is_dir() == is_folder);
        metadata.is_some_and(|it| self.ids.binary_search(&FileId::of(path, &it)).is_ok())
    }
}

impl Input {
    /// Fails if `output` is a URL, an input file or inside an input folder, even through links.
    pub(crate) fn refuse_output(&self, output: impl AsRef<Path>) -> Result<()> {
        self.files_with_paths()?.guard().refuse(output.as_ref())
    }

    /// Fails for a pipe, or anything else that was not opened by its path.
    pub(crate) fn disk_files(&self) -> Result<DiskFiles> {
        let Some(pipe) = self.each().find(|it| !it.has_path()) else {
            return self.files_with_paths();
        };
        let problem = "has no path for a part to take, so the output cannot be a folder";
        Err(Error::setting(problem).in_file(&pipe.name))
    }

    /// Those that can be opened again.
    pub(crate) fn files_with_paths(&self) -> Result<DiskFiles> {
        let source = |input: &Self| match &input.origin {
            Origin::Folder(listing) => Ok(input.source(Arc::clone(listing))),
            _ => Ok(input.source(Listing::of_file(&input.path)?.into())),
        };
        self.each().filter(|it| it.has_path()).map(source).collect::<Result<_>>().map(DiskFiles)
    }

    /// Whether any after the first can be read only once.
    pub(crate) fn has_later_pipe(&self) -> bool {
        !self.later.iter().all(Self::has_path)
    }

    fn has_path(&self) -> bool {
        matches!(self.origin, Origin::Closed | Origin::Folder(_))
    }

    /// The files one at a time. A folder's are made only as their turn comes.
    pub(crate) fn into_files(mut self) -> impl Iterator<Item = Self> + Send {
        let later = std::mem::take(&mut self.later);
        let files = |input: Self| -> Box<dyn Iterator<Item = Self> + Send> {
            let Origin::Folder(listing) = &input.origin else {
                return Box::new(std::iter::once(input));
            };
            let source = input.source(Arc::clone(listing));
            Box::new((0..listing.files.len()).map(move |at| source.file(at).input()))
        };
        std::iter::once(self).chain(later).flat_map(files)
    }

    fn source(&self, listing: Arc<Listing>) -> DiskSource {
        DiskSource { listing, format: self.format, encodings: self.encodings.clone() }
    }
}
