//! Files on disk: which file a path names, whether it has changed, the files that a folder stands
//! for, and the columns that their paths give.

use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode;
use walkdir::WalkDir;

use crate::base::error::{Error, Result};

/// What Hive and Spark put in a path in place of a null.
const NULL_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";

/// The same for every name and link that one file or folder has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FileId(u64);

impl FileId {
    #[cfg(unix)]
    pub(crate) fn of(_: &Path, metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        Self::hashed((metadata.dev(), metadata.ino()))
    }

    #[cfg(not(unix))]
    pub(crate) fn of(path: &Path, _: &Metadata) -> Self {
        Self::hashed(path.canonicalize().unwrap_or_else(|_| path.into()))
    }

    fn hashed(identity: impl std::hash::Hash) -> Self {
        use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
        Self(BuildHasherDefault::<DefaultHasher>::default().hash_one(identity))
    }
}

/// Where `path` leads once its links are followed. It need not exist.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    /// More than any system follows, so a loop of links fails when it is opened.
    const MOST_LINKS: usize = 100;

    fn resolve(path: &Path, links_left: &mut usize) -> PathBuf {
        let (Err(_), Some(parent)) = (path.canonicalize(), path.parent()) else {
            return path.canonicalize().unwrap_or_else(|_| path.into());
        };
        let parent = resolve(parent, links_left);
        let Some(name) = path.file_name() else { return parent.parent().unwrap_or(&parent).into() };
        match fs::read_link(parent.join(name)) {
            Ok(target) if *links_left > 0 => {
                *links_left -= 1;
                resolve(&parent.join(target), links_left)
            }
            _ => parent.join(name),
        }
    }
    resolve(&std::path::absolute(path).unwrap_or_else(|_| path.into()), &mut { MOST_LINKS })
}

/// Fails if the file changes while it is read, which would mix the rows of two versions.
pub(crate) struct UnchangedFile {
    pub(crate) file: File,
    pub(crate) opened: Metadata,
}

impl UnchangedFile {
    pub(crate) fn new(file: File) -> io::Result<Self> {
        Ok(Self { opened: file.metadata()?, file })
    }
}

impl Read for UnchangedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let size = self.file.read(buffer)?;
        // The check follows the read, since a write sets the time before its bytes can be seen.
        let version = |metadata: &Metadata| (metadata.len(), metadata.modified().ok());
        if version(&self.file.metadata()?) == version(&self.opened) {
            return Ok(size);
        }
        Err(io::Error::other("the file changed while it was read; run again once it is written"))
    }
}

/// A level of a path that is named `name=value`.
#[derive(Clone, Debug)]
pub(crate) struct PathColumn {
    pub(crate) name: String,
    pub(crate) value: Option<String>,
}

impl PathColumn {
    fn parse(level: &OsStr) -> Option<Self> {
        let bytes = level.as_encoded_bytes();
        let at = bytes.iter().position(|&byte| byte == b'=').filter(|&at| at > 0)?;
        let decoded = |bytes| percent_decode(bytes).decode_utf8_lossy().into_owned();
        let value = Some(decoded(&bytes[at + 1..])).filter(|value| value != NULL_PARTITION);
        Some(Self { name: decoded(&bytes[..at]), value })
    }
}

pub(crate) struct ListedFile {
    /// Below the listing's root.
    pub(crate) path: Box<Path>,
    pub(crate) size: u64,
    pub(super) id: FileId,
}

impl ListedFile {
    fn new(path: &Path, below_root: &Path, metadata: &Metadata) -> Self {
        Self { path: below_root.into(), size: metadata.len(), id: FileId::of(path, metadata) }
    }

    pub(super) fn path_columns(&self) -> Vec<PathColumn> {
        self.path.parent().into_iter().flatten().filter_map(PathColumn::parse).collect()
    }
}

/// The files under a folder in path order, or one file that was named on its own.
pub(crate) struct Listing {
    pub(super) root: PathBuf,
    pub(super) files: Vec<ListedFile>,
    /// The root, and each folder that a link leads to. Empty for a file that was named on its own.
    pub(super) folders: Vec<FileId>,
}

impl Listing {
    pub(super) fn of_folder(root: &Path) -> Result<Self> {
        let (mut files, folders) = walk(root)?;
        if files.is_empty() {
            let problem = "the folder has no files, apart from any that are hidden or half copied";
            return Err(Error::input(problem).in_path(root));
        }
        files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        files.shrink_to_fit();
        Ok(Self { root: root.into(), files, folders })
    }

    pub(super) fn of_file(path: &Path) -> Result<Self> {
        let metadata = fs::metadata(path).map_err(|cause| Error::read(cause).in_path(path))?;
        let file = ListedFile::new(path, path.file_name().unwrap_or_default().as_ref(), &metadata);
        let root = path.parent().unwrap_or(path).into();
        Ok(Self { root, files: vec![file], folders: Vec::new() })
    }

    /// Lists the same place again.
    pub(super) fn refreshed(&self) -> Result<Self> {
        match self.folders.is_empty() {
            true => Self::of_file(&self.root.join(&self.files[0].path)),
            false => Self::of_folder(&self.root),
        }
    }
}

fn is_hidden(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    let is_level = || PathColumn::parse(name).is_some();
    match name.as_encoded_bytes() {
        name if name.ends_with(b"._COPYING_") => true,
        [b'_', ..] => !is_level(),
        // Such a file is about another, as `.a=1.csv.crc` and macOS's `._day=1` are.
        [b'.', ..] => !(is_level() && path.is_dir()),
        _ => false,
    }
}

/// The files in no particular order, and the root and the linked folders.
fn walk(root: &Path) -> Result<(Vec<ListedFile>, Vec<FileId>)> {
    let (mut files, mut folders) = (Vec::new(), Vec::new());
    let mut entries = WalkDir::new(root).follow_links(true).into_iter();
    while let Some(entry) = entries.next() {
        let entry = match entry {
            Err(error) if error.depth() > 0 && error.path().is_some_and(is_hidden) => continue,
            other => other.map_err(|error| walk_error(error, root))?,
        };
        let (path, is_folder) = (entry.path(), entry.file_type().is_dir());
        if is_folder && entry.depth() > 0 {
            refuse_table_log(path)?;
        }
        if entry.depth() > 0 && is_hidden(path) {
            if is_folder {
                entries.skip_current_dir();
            }
            continue;
        }
        let metadata = entry.metadata().map_err(|error| walk_error(error, root))?;
        if metadata.is_file() {
            files.push(ListedFile::new(path, path.strip_prefix(root).unwrap_or(path), &metadata));
        } else if !is_folder {
            return Err(Error::input("is neither a file nor a folder").in_path(path));
        } else if entry.depth() == 0 || entry.path_is_symlink() {
            refuse_enclosing_table(path)?;
            folders.push(FileId::of(path, &metadata));
        }
    }
    Ok((files, folders))
}

fn walk_error(error: walkdir::Error, root: &Path) -> Error {
    let path = error.path().unwrap_or(root).to_owned();
    let error = match error.into_io_error() {
        None => Error::input("this link makes a loop: it leads to a folder that holds it"),
        Some(cause) if cause.kind() == io::ErrorKind::NotFound && path.is_symlink() => {
            Error::input("this link is broken")
        }
        Some(cause) => Error::read(cause),
    };
    error.in_path(&path)
}

/// The folder in which each kind of table notes which of its files count, and what it is called.
const TABLE_LOGS: [(&str, &str); 4] = [
    ("_delta_log", "a Delta"),
    ("_spark_metadata", "a Spark streaming"),
    (".hoodie", "a Hudi"),
    ("metadata", "an Iceberg"),
];

/// Fails if `folder` is the log of a table that keeps superseded rows among its files.
fn refuse_table_log(folder: &Path) -> Result<()> {
    let has_snapshots = || {
        let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
        entries.any(|entry| entry.file_name().to_string_lossy().contains(".metadata.json"))
    };
    let is_log = |log: &str| folder.ends_with(log) && (log != "metadata" || has_snapshots());
    let Some((log, kind)) = TABLE_LOGS.into_iter().find(|it| is_log(it.0)) else { return Ok(()) };
    let problem = format!(
        "this is {kind} table (it has {log}), whose files still hold rows that were replaced or \
         deleted; export its current rows to another folder first"
    );
    Err(Error::input(problem).in_path(folder.parent().unwrap_or(folder)))
}

/// The same for a `folder` at any depth inside such a table.
fn refuse_enclosing_table(folder: &Path) -> Result<()> {
    let real = folder.canonicalize().map_err(|cause| Error::read(cause).in_path(folder))?;
    for (level, table) in real.ancestors().zip(real.ancestors().skip(1)) {
        // `metadata` is a common name, so it counts only beside a folder that Iceberg would make.
        let name = level.file_name().unwrap_or_default();
        let may_be_iceberg = name == "data" || PathColumn::parse(name).is_some();
        let logs = TABLE_LOGS.iter().filter(|it| it.0 != "metadata" || may_be_iceberg);
        let mut logs = logs.map(|it| table.join(it.0)).filter(|log| log.is_dir());
        logs.try_for_each(|log| refuse_table_log(&log))?;
    }
    Ok(())
}
