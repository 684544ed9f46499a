//! The choice of how results are written.

use std::path::Path;

use super::compress::Compression;
use super::input::format::Format;
use super::sink::ArrowStyle;
use crate::base::error::{Error, Result};
use crate::base::formula::is_formula;
use crate::base::message::message;

/// A file with one of these endings would not hold what its name says.
const NOT_WRITTEN: &[&str] = &[
    "xlsm", "xlsb", "xls", "ods", "numbers", "docx", "pdf", "arrow", "arrows", "feather", "ipc",
    "orc", "avro", "h5", "hdf5", "npy", "npz", "pkl", "pickle", "rds", "rdata", "dta", "sav", "db",
    "sqlite", "sqlite3", "duckdb", "xml", "html", "htm", "yaml", "yml", "toml", "graphml", "gexf",
    "gml", "dot", "gv", "xgmml", "mtx", "mat", "sql", "md", "tex", "rtf", "doc", "odt", "svg",
    "png", "jpg", "jpeg", "msgpack", "bson", "cbor", "hdf", "nc", "rda", "fst", "sas7bdat", "xpt",
    "dbf", "mdb", "accdb",
];
const NOT_COMPRESSED: &[&str] =
    &["xz", "lzma", "lz", "lz4", "bz2", "br", "sz", "snappy", "zip", "7z", "rar", "tar", "tgz"];

/// What the rows will be written as.
#[derive(Clone, Copy)]
pub(crate) enum OutputKind {
    Csv(OutputFormat),
    Json { is_array: bool },
    Parquet,
    Workbook,
    Arrow(ArrowStyle),
}

impl OutputKind {
    /// Whether its columns have types, and its rows are collected in batches.
    pub(crate) fn has_types(self) -> bool {
        matches!(self, Self::Parquet | Self::Arrow(_))
    }

    pub(super) fn is_json(self) -> bool {
        matches!(self, Self::Json { .. })
    }
}

/// How results are written. The default is JSON Lines for JSON input and otherwise CSV, with
/// formulas kept as text and no compression.
///
/// ```
/// use wordladder::{Batch, Dictionary, Format, Input, OutputFormat, Solver};
///
/// let solver = Solver::new(Dictionary::from_words(["mat"])?)?;
/// let (pairs, mut out) = (Input::new("pairs", &b"from,to\n=a,=b\n"[..]), Vec::new());
/// let format = OutputFormat::default().format(Format::Tsv).verbatim(true);
/// Batch::new(&solver).format(format).solve(pairs, &mut out)?;
/// assert!(out.ends_with(b"=a\t=b\tfound\t1\t=a =b\n"));
/// # Ok::<(), wordladder::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct OutputFormat {
    /// `None` leaves it to the input.
    pub(crate) chosen: Option<Format>,
    pub(crate) compression: Option<Compression>,
    pub(super) live: bool,
    pub(crate) verbatim: bool,
}

impl OutputFormat {
    /// What a file's name asks for, such as `ladders.jsonl.gz`. A given `format` wins over the
    /// name. A name that promises something that is never written, such as `.xls`, is an error.
    ///
    /// ```
    /// use wordladder::{Format, OutputFormat};
    ///
    /// assert!(OutputFormat::for_file("ladders.tsv.zst", None).is_ok());
    /// assert!(OutputFormat::for_file("ladders.csv.xz", Some(Format::Csv)).is_err());
    /// ```
    pub fn for_file(name: impl AsRef<Path>, format: Option<Format>) -> Result<Self> {
        let name = name.as_ref();
        let compression = Compression::for_file(name);
        let inner = if compression.is_some() { &name.with_extension("") } else { name };
        let refuse = |message| Err(Error::setting(message).in_file(&name.to_string_lossy()));
        let named = match extension(inner).as_str() {
            end if NOT_COMPRESSED.contains(&end) => {
                return refuse(message!(".{end} is not written; .gz and .zst are"));
            }
            end if NOT_WRITTEN.contains(&end) => {
                return refuse(message!(
                    ".{end} is not written; end the name in .csv, .tsv, .jsonl, .json, .parquet or .xlsx"
                ));
            }
            end => Format::of_extension(end),
        };
        Ok(Self { chosen: format.or(named), compression, ..Self::default() })
    }

    /// Writes this format, whatever the input is.
    pub fn format(self, format: Format) -> Self {
        Self { chosen: Some(format), ..self }
    }

    /// For a reader that waits at the other end of a pipe: compressed rows are sent as soon as
    /// plain ones would be. The compressed bytes then vary from run to run.
    pub(crate) fn live(self, live: bool) -> Self {
        Self { live, ..self }
    }

    /// Leaves out the `'` before a cell that a spreadsheet would run as a formula.
    pub fn verbatim(self, verbatim: bool) -> Self {
        Self { verbatim, ..self }
    }

    /// A sink of `arrow` batches has no use for a format.
    pub(super) fn target(self, arrow: Option<ArrowStyle>) -> OutputKind {
        match (arrow, self.chosen) {
            (Some(style), _) => OutputKind::Arrow(style),
            (_, None | Some(Format::Csv | Format::Tsv)) => OutputKind::Csv(self),
            (_, Some(Format::JsonLines)) => OutputKind::Json { is_array: false },
            (_, Some(Format::Json)) => OutputKind::Json { is_array: true },
            (_, Some(Format::Parquet)) => OutputKind::Parquet,
            (_, Some(Format::Xlsx)) => OutputKind::Workbook,
        }
    }

    #[inline]
    pub(crate) fn delimiter(self) -> u8 {
        if matches!(self.chosen, Some(Format::Tsv)) { b'\t' } else { b',' }
    }

    #[inline]
    pub(crate) fn guards(self, cell: &[u8]) -> bool {
        !self.verbatim && is_formula(cell)
    }
}

/// The ending by which `name` promises something other than plain text, before any `.gz` or `.zst`.
pub(crate) fn promised_form(name: &Path) -> Option<String> {
    let is_compressed = Compression::for_file(name).is_some();
    let end = if is_compressed { extension(&name.with_extension("")) } else { extension(name) };
    let is_unwritten = NOT_WRITTEN.iter().chain(NOT_COMPRESSED).any(|it| *it == end);
    (is_unwritten || Format::of_extension(&end).is_some()).then_some(end)
}

fn extension(name: &Path) -> String {
    name.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
