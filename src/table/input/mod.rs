//! Bytes to text: every file is decompressed and decoded here, on the thread of its [`feed`].

pub(crate) mod decode;
pub(crate) mod decompress;
pub(crate) mod disk_files;
pub(crate) mod feed;
pub(crate) mod folder;
pub(crate) mod format;
pub(crate) mod lines;

use std::fmt;
use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_array::RecordBatchReader;
use encoding_rs::Encoding;

use self::decode::{Encodings, TextReader};
use self::decompress::DecompressedReader;
use self::folder::{Listing, PathColumn, UnchangedFile};
use self::format::Format;
use crate::base::error::{Error, Result};
use crate::engine::budget::ZstdBudget;
use crate::table::storage::refuse_url;

/// A file or stream of pairs or words. Its compression is found from its content. Its text is UTF-8,
/// unless a byte order mark or [`encoding`](Self::encoding) says otherwise.
///
/// ```
/// use wordladder::{Dictionary, Input};
///
/// let list = Input::new("list.txt", &b"\xec\xe0\xec\xe0\n"[..]).encoding("windows-1251")?;
/// assert!(Dictionary::read(list)?.contains("мама"));
/// # Ok::<(), wordladder::Error>(())
/// ```
pub struct Input {
    name: String,
    /// The name, unless that lacks bytes which are not UTF-8.
    path: PathBuf,
    origin: Origin,
    size: Option<u64>,
    encodings: Encodings,
    pub(crate) format: Option<Format>,
    pub(super) path_columns: Vec<PathColumn>,
    /// What zstd's window counts against.
    pub(super) zstd_budget: Option<Arc<ZstdBudget>>,
    later: Vec<Self>,
}

enum Origin {
    Stream(Box<dyn Read + Send>),
    /// A regular file. It is closed until its turn, since a process can keep only so many open.
    Closed,
    Open(File),
    Folder(Arc<Listing>),
    Batches(Box<dyn RecordBatchReader + Send>),
}

impl Input {
    fn of(path: impl Into<PathBuf>, origin: Origin) -> Self {
        let path = path.into();
        Self {
            name: path.display().to_string(),
            path,
            origin,
            size: None,
            encodings: Encodings::default(),
            format: None,
            path_columns: Vec::new(),
            zstd_budget: None,
            later: Vec::new(),
        }
    }

    /// Reads from `reader`. Messages call it `name`.
    pub fn new(name: impl Into<String>, reader: impl Read + Send + 'static) -> Self {
        Self::of(name.into(), Origin::Stream(Box::new(reader)))
    }

    /// Finds out that a file can be read.
    pub(crate) fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        refuse_url(path)?;
        let file = File::open(path).map_err(|cause| Error::read(cause).in_path(path))?;
        let input = Self::from_file(path, file)?;
        Ok(if input.is_file() { Self { origin: Origin::Closed, ..input } } else { input })
    }

    /// Opens a file of rows or words, or a folder that holds one table in many files.
    ///
    /// A folder stands for the files under it in path order, without those whose names end in
    /// `._COPYING_`, or begin with `.` or `_` and are not `name=value`. Each level named `name=value`
    /// gives the rows below it a column.
    ///
    /// ```
    /// use wordladder::{Batch, Column, Dictionary, Input, Solver};
    ///
    /// let folder = tempfile::tempdir()?;
    /// std::fs::create_dir(folder.path().join("day=1"))?;
    /// std::fs::write(folder.path().join("day=1/a.csv"), "start,end\ncat,may\n")?;
    /// let (solver, mut out) = (Solver::new(Dictionary::from_words(["mat"])?)?, Vec::new());
    /// Batch::new(&solver).columns([Column::Hops]).solve(Input::open_table(&folder)?, &mut out)?;
    /// assert_eq!(out, b"start,end,day,hops\ncat,may,1,2\n");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn open_table(path: impl AsRef<Path>) -> Result<Self> {
        if !path.as_ref().is_dir() {
            return Self::open(path);
        }
        let listing = Listing::of_folder(path.as_ref())?;
        let size = listing.files.iter().map(|file| file.size).sum();
        Ok(Self::of(path.as_ref(), Origin::Folder(listing.into())).size(size))
    }

    /// Reads a table from Arrow batches, on a thread of its own. Words may be strings of any kind
    /// or dictionaries of them, and an answer may be a list of words. Its [`size`](Self::size) is
    /// counted in rows. [`ArrowSink`](crate::ArrowSink) has an example.
    pub fn from_batches(
        name: impl Into<String>,
        batches: impl RecordBatchReader + Send + 'static,
    ) -> Self {
        Self::of(name.into(), Origin::Batches(Box::new(batches)))
    }

    /// Reads an open file from where it stands.
    pub(crate) fn from_file(name: impl Into<PathBuf>, mut file: File) -> Result<Self> {
        let name = name.into();
        let failed = |cause| Error::read(cause).in_path(&name);
        let metadata = file.metadata().map_err(failed)?;
        let is_regular = metadata.is_file();
        // On Windows the metadata of a pipe or a console says that it is a file.
        #[cfg(windows)]
        let is_regular = is_regular && winapi_util::file::typ(&file).map_err(failed)?.is_disk();
        if !is_regular {
            return Ok(Self::of(name, Origin::Stream(Box::new(file))));
        }
        let left = metadata.len().saturating_sub(file.stream_position().unwrap_or(0));
        Ok(Self::of(name, Origin::Open(file)).size(left))
    }

    /// Says how many bytes there are, so that [`Progress`](crate::Progress) can give a fraction.
    #[must_use]
    pub fn size(self, bytes: u64) -> Self {
        Self { size: Some(bytes), ..self }
    }

    /// Reads `next` after this, in its own form, as more rows of the same table. Columns are
    /// matched by name.
    ///
    /// ```
    /// use wordladder::{Batch, Column, Dictionary, Input, Solver};
    ///
    /// let solver = Solver::new(Dictionary::from_words(["mat"])?)?;
    /// let first = Input::new("a.csv", &b"from,to\ncat,may\n"[..]);
    /// let both = first.then(Input::new("b.jsonl", &br#"{"to": "mat", "from": "bat"}"#[..]));
    /// let mut out = Vec::new();
    /// Batch::new(&solver).columns([Column::Hops]).solve(both, &mut out)?;
    /// assert_eq!(out, b"from,to,hops\ncat,may,2\nbat,mat,1\n");
    /// # Ok::<(), wordladder::Error>(())
    /// ```
    #[must_use]
    pub fn then(mut self, mut next: Self) -> Self {
        let after = std::mem::take(&mut next.later);
        self.later.push(next);
        self.later.extend(after);
        self
    }

    /// Overrides the guess at a table's format, for every file given so far.
    #[must_use]
    pub fn format(mut self, format: Format) -> Self {
        self.later.iter_mut().for_each(|input| input.format = Some(format));
        Self { format: Some(format), ..self }
    }

    /// Gives the encoding of every file so far, as a label such as `utf-16le` or `windows-1251`.
    /// A byte order mark still wins.
    pub fn encoding(mut self, label: &str) -> Result<Self> {
        self.encodings.others = Some(decode::for_label(label)?);
        self.later.iter_mut().for_each(|input| input.encodings.others = self.encodings.others);
        Ok(self)
    }

    /// Gives the encodings of those among the files so far that `encodings` names.
    #[must_use]
    pub(crate) fn encodings(mut self, encodings: &Encodings) -> Self {
        self.later = self.later.into_iter().map(|input| input.encodings(encodings)).collect();
        let others = std::mem::replace(&mut self.encodings, encodings.clone()).others;
        self.encodings.others = others;
        self
    }

    pub(crate) fn has_more_files(&self) -> bool {
        !self.later.is_empty() || matches!(self.origin, Origin::Folder(_))
    }

    /// Whether it is a regular file, which never keeps its reader waiting.
    pub(super) fn is_file(&self) -> bool {
        matches!(self.origin, Origin::Closed | Origin::Open(_))
    }

    /// Whether it is a regular file of at most so many bytes.
    pub(super) fn fits(&self, bytes: usize) -> bool {
        self.is_file() && self.size.is_some_and(|size| size <= bytes as u64)
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// The file's path. An input of known size is assumed to be a file, named by its path.
    pub(crate) fn path(&self) -> Option<&Path> {
        self.size.map(|_| &*self.path)
    }

    pub(crate) fn given_encoding(&self) -> Option<&'static Encoding> {
        self.encodings.of(&self.path)
    }

    pub(crate) fn known_size(&self) -> Option<u64> {
        self.each().map(|input| input.size).sum()
    }

    fn each(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.later)
    }

    /// The first bytes of a regular file, which are still to be read. This opens it.
    fn head(&mut self) -> Result<Vec<u8>> {
        if let Origin::Closed = self.origin {
            self.origin = Origin::Open(File::open(&self.path).map_err(Error::read)?);
        }
        let mut head = Vec::new();
        if let Origin::Open(file) = &mut self.origin {
            let size = file.take(5).read_to_end(&mut head).map_err(Error::read)?;
            file.seek_relative(-(size as i64)).map_err(Error::read)?;
        }
        Ok(head)
    }

    pub(super) fn take_batches(&mut self) -> Option<Box<dyn RecordBatchReader + Send>> {
        match std::mem::replace(&mut self.origin, Origin::Closed) {
            Origin::Batches(batches) => return Some(batches),
            other => self.origin = other,
        }
        None
    }

    /// A second handle on the file, if its content or its [`format`](Self::format) gives it this
    /// `form`, which is Parquet or a workbook.
    pub(super) fn file_in_form(&mut self, form: Format) -> Result<Option<File>> {
        let by_content = match &self.head()?[..] {
            // A writer that is killed early leaves only the first four bytes.
            b"PAR1\x15" | b"PAR1" => Some(Format::Parquet),
            [b'P', b'K', 3, 4, ..] => Some(Format::Xlsx),
            // Compressed Parquet begins as any other compressed file does.
            head => decompress::codec_of(head)
                .and(Format::named_by(&self.path).filter(|it| *it == Format::Parquet)),
        };
        match &self.origin {
            _ if self.format.or(by_content) != Some(form) => Ok(None),
            Origin::Open(file) => file.try_clone().map(Some).map_err(Error::read),
            _ => Err(Error::input(format!("{form} is read only from a file, not from a pipe"))),
        }
    }

    /// If it is a workbook, makes it the text of one `sheet`, with this `delimiter`, and gives
    /// the names of the others that might have been meant.
    #[cfg_attr(not(feature = "xlsx"), expect(unused_variables))]
    pub(crate) fn open_sheet(
        &mut self,
        sheet: Option<&str>,
        delimiter: u8,
        memory: usize,
    ) -> Result<Option<Vec<String>>> {
        let Some(file) = self.file_in_form(Format::Xlsx)? else { return Ok(None) };
        #[cfg(not(feature = "xlsx"))]
        return Err(Format::Xlsx.left_out());
        #[cfg(feature = "xlsx")]
        super::workbook::sheet_text(&file, sheet, delimiter, memory).map(|(text, others)| {
            self.origin = Origin::Stream(Box::new(std::io::Cursor::new(text)));
            Some(others)
        })
    }

    pub(crate) fn into_bytes(self) -> Result<DecompressedReader> {
        let unchanged = |file| UnchangedFile::new(file).map(Box::new);
        let reader = match (self.origin, self.later.is_empty()) {
            (Origin::Stream(reader), true) => reader,
            (Origin::Open(file), true) => unchanged(file).map_err(Error::read)?,
            (Origin::Closed, true) => {
                File::open(self.path).and_then(unchanged).map_err(Error::read)?
            }
            _ => return Err(Error::setting("only one file or stream can be read as a list")),
        };
        DecompressedReader::open(reader, self.zstd_budget.as_deref())
    }

    pub(crate) fn into_text(self, read_size: usize) -> Result<TextReader> {
        let (name, encoding) = (self.name.clone(), self.given_encoding());
        TextReader::new(self.into_bytes()?, name, encoding, read_size)
    }
}

impl fmt::Debug for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Input").field("name", &self.name).finish_non_exhaustive()
    }
}
