//! Temporary files, which take their real names only when they are whole. `-o` and the parts of a
//! folder are both written so.

use std::collections::HashSet;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use crate::base::error::{Error, Result};
use crate::base::lock::lock;
use crate::table::storage;

/// Every change goes through here, so that tests can stop a run between any two of them.
pub(crate) trait Disk: Send + Sync {
    fn create(&self, path: &Path) -> io::Result<File> {
        File::create_new(path)
    }

    fn close(&self, file: File) -> io::Result<()> {
        storage::close(file)
    }

    fn sync(&self, paths: &[PathBuf]) -> Result<()> {
        storage::sync_paths(paths)
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }
}

pub(crate) struct RealDisk;

impl Disk for RealDisk {}

/// The temporary files of one run.
pub(crate) struct Drafts {
    pub(crate) disk: Box<dyn Disk>,
    /// `None` once the run has been abandoned.
    paths: Mutex<Option<HashSet<PathBuf>>>,
}

impl Default for Drafts {
    fn default() -> Self {
        Self::on(RealDisk)
    }
}

impl Drafts {
    pub(crate) fn on(disk: impl Disk + 'static) -> Self {
        Self { disk: Box::new(disk), paths: Mutex::new(Some(HashSet::new())) }
    }

    fn paths(&self) -> MutexGuard<'_, Option<HashSet<PathBuf>>> {
        lock(&self.paths)
    }

    /// Makes a file, a link or a folder at a path that begins with `stem`, and that no other run uses.
    pub(crate) fn make<T>(
        self: &Arc<Self>,
        stem: &Path,
        make: impl FnOnce(&Path) -> io::Result<T>,
    ) -> io::Result<(T, Draft)> {
        let (mut path, unique) = (stem.to_owned(), RandomState::new().hash_one(std::process::id()));
        path.as_mut_os_string().push(format!(".{unique:016x}.tmp"));
        let mut paths = self.paths();
        let paths = paths.as_mut().ok_or_else(|| io::Error::other("the run was abandoned"))?;
        let made = make(&path)?;
        paths.insert(path.clone());
        Ok((made, Draft { drafts: Arc::clone(self), path }))
    }

    /// Creates a file that is to take the place of `target`, and so has its permissions.
    pub(crate) fn create(
        self: &Arc<Self>,
        stem: &Path,
        target: &Path,
    ) -> io::Result<(File, Draft)> {
        let (file, draft) = self.make(stem, |path| self.disk.create(path))?;
        storage::copy_access(target, &file).map(|()| (file, draft))
    }

    /// Removes any file. It is no error if another run has removed it first.
    pub(crate) fn remove(&self, path: &Path) -> Result<()> {
        match self.disk.remove(path) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                Err(Error::write(cause).in_path(path))
            }
            _ => Ok(()),
        }
    }

    /// Whether [`abandon`](Self::abandon) would have to wait.
    pub(crate) fn is_locked(&self) -> bool {
        self.paths.try_lock().is_err()
    }

    /// Removes every draft and allows no more, for a process that is about to die.
    pub(crate) fn abandon(&self) {
        self.paths().take().into_iter().flatten().for_each(|path| self.discard(&path));
    }

    fn discard(&self, path: &Path) {
        if path.is_dir() { fs::remove_dir_all(path) } else { self.disk.remove(path) }.ok();
    }
}

/// It is removed when this is dropped, unless it has been renamed.
pub(crate) struct Draft {
    drafts: Arc<Drafts>,
    path: PathBuf,
}

impl Draft {
    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn rename(&self, to: &Path) -> io::Result<()> {
        self.drafts.disk.rename(&self.path, to)?;
        self.drafts.paths().as_mut().map(|paths| paths.remove(&self.path));
        Ok(())
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let mut paths = self.drafts.paths();
        if paths.as_mut().is_some_and(|paths| paths.remove(&self.path)) {
            self.drafts.discard(&self.path);
        }
    }
}
