//! What is stored about a finished part, and the name of everything in an output folder.
//!
//! Every later release must find and read these, so the names are fixed. Records are JSON. A new
//! member needs a default. Any other change needs a new [`VERSION`], beside code that still reads the
//! old one.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use crate::base::error::{Error, Result};
use crate::base::message::{Message, SettingStyle};
use crate::table::compress::Compression;
use crate::table::input::format::Format;
use crate::table::rows::{InvalidRow, ReadTotals};

pub(super) const VERSION: u32 = 2;

/// From version 2 the last member is the CRC-32 of every byte before this.
const BEFORE_CHECKSUM: &[u8] = br#","checksum":"#;

/// So much of each end of a file is part of its stamp.
const END_BYTES: u64 = 64 << 10;

/// What shows that a file has changed, without reading all of it.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct FileStamp {
    size: u64,
    /// Seconds and nanoseconds since 1970.
    modified: (i64, u32),
    /// The CRC-32 of the first 64 KiB, and of what the last 64 KiB add to those.
    ends: [u32; 2],
}

impl FileStamp {
    /// Also returns the file's first bytes.
    pub(super) fn of(path: &Path) -> io::Result<(Self, Vec<u8>)> {
        let mut file = File::open(path)?;
        let metadata = file.metadata()?;
        let size = metadata.len();
        let mut checksum = |from: u64, to: u64| {
            let mut bytes = vec![0; (to - from) as usize];
            if from < to {
                file.seek(SeekFrom::Start(from))?;
                file.read_exact(&mut bytes)?;
            }
            io::Result::Ok((crc32(&bytes), bytes))
        };
        let head_end = size.min(END_BYTES);
        let (tail, _) = checksum(size.saturating_sub(END_BYTES).max(head_end), size)?;
        let (head, bytes) = checksum(0, head_end)?;
        Ok((Self { size, modified: modified(&metadata), ends: [head, tail] }, bytes))
    }

    pub(super) fn matches(&self, path: &Path) -> bool {
        Self::of(path).is_ok_and(|(now, _)| now == *self)
    }

    /// The same, whatever the file's time.
    pub(super) fn matches_content(&self, path: &Path) -> bool {
        Self::of(path).is_ok_and(|(now, _)| (now.size, now.ends) == (self.size, self.ends))
    }
}

/// When a run began and when it had written a part, in microseconds since 1970.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct TimeSpan(u64, u64);

impl TimeSpan {
    pub(super) fn since(began: Instant) -> Self {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        Self(now.saturating_sub(began.elapsed()).as_micros() as u64, now.as_micros() as u64)
    }

    /// The time that lies in any of `spans`, so that runs which worked at once count once.
    pub(super) fn covered(mut spans: Vec<Self>) -> Duration {
        spans.sort_unstable();
        let (mut sum, mut reached) = (0, 0);
        for Self(start, end) in spans {
            sum += end.saturating_sub(start.max(reached));
            reached = reached.max(end);
        }
        Duration::from_micros(sum)
    }
}

fn crc32(bytes: &[u8]) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum()
}

fn modified(metadata: &Metadata) -> (i64, u32) {
    match metadata.modified().unwrap_or(UNIX_EPOCH).duration_since(UNIX_EPOCH) {
        Ok(after) => (after.as_secs() as i64, after.subsec_nanos()),
        Err(before) => (-(before.duration().as_secs() as i64), before.duration().subsec_nanos()),
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct PartRecord {
    pub(super) version: u32,
    /// The result's path below the output folder, encoded.
    pub(super) part: String,
    pub(super) settings: BTreeMap<String, String>,
    /// The result's form.
    pub(super) format: String,
    /// The names of the added columns, which the job's first file decides. Older records lack them.
    pub(super) added: Option<Vec<String>>,
    pub(super) input: FileStamp,
    pub(super) result: FileStamp,
    /// Version 1 does not say.
    pub(super) worked: Option<TimeSpan>,
    pub(super) findings: PartFindings,
    /// The command's own totals, which are parsed once the settings are known to agree.
    pub(super) totals: Box<RawValue>,
}

impl PartRecord {
    pub(super) fn to_bytes(&self) -> serde_json::Result<Vec<u8>> {
        let object = serde_json::to_vec(self)?;
        Ok(with_checksum(&object[..object.len() - 1]))
    }

    /// Whether the `bytes` that this was parsed from are as they were written.
    fn is_whole(&self, bytes: &[u8]) -> bool {
        match (self.version, memchr::memmem::rfind(bytes, BEFORE_CHECKSUM)) {
            (1, None) => true,
            (VERSION, Some(end)) => with_checksum(&bytes[..end]) == bytes.trim_ascii_end(),
            _ => false,
        }
    }
}

/// Ends an object that lacks its closing brace.
fn with_checksum(members: &[u8]) -> Vec<u8> {
    [members, BEFORE_CHECKSUM, crc32(members).to_string().as_bytes(), b"}"].concat()
}

/// What reading and writing a part showed. The file's name is left out, so that it may move.
#[derive(Serialize, Deserialize)]
pub(super) struct PartFindings {
    pub(super) rows: u64,
    /// The lines that were no row. Version 1 does not say.
    dropped: Option<u64>,
    /// The cells that were given a `'`.
    guarded: u64,
    /// The first few, by line and text.
    invalid_rows: Vec<(u64, String)>,
    notes: Vec<Message>,
}

impl PartFindings {
    pub(super) fn has_note(&self, text: &str) -> bool {
        self.notes.iter().any(|note| note.spelt(SettingStyle::Flags).contains(text))
    }
}

impl From<ReadTotals> for PartFindings {
    fn from(ReadTotals { rows, dropped, invalid_rows, guarded, notes }: ReadTotals) -> Self {
        let invalid_rows = invalid_rows.into_iter().map(|row| (row.line, row.text)).collect();
        Self { rows, dropped, guarded, invalid_rows, notes }
    }
}

impl From<PartFindings> for ReadTotals {
    fn from(PartFindings { rows, dropped, guarded, invalid_rows, notes }: PartFindings) -> Self {
        let row = |(line, text)| InvalidRow { file: None, line, text };
        let invalid_rows = invalid_rows.into_iter().map(row).collect();
        Self { rows, dropped, invalid_rows, guarded, notes }
    }
}

pub(super) enum StoredRecord {
    Missing,
    /// Or emptied by `--overwrite`. Its name still shows that the result is ours.
    Damaged,
    /// A later release wrote it.
    TooNew,
    Read(Box<PartRecord>),
}

impl StoredRecord {
    pub(super) fn read(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }

        let bytes = match fs::read(path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Self::Missing),
            other => other.map_err(|cause| Error::read(cause).in_path(path))?,
        };
        Ok(match serde_json::from_slice::<PartRecord>(&bytes) {
            Ok(record) if record.is_whole(&bytes) => Self::Read(Box::new(record)),
            _ => match serde_json::from_slice::<Versioned>(&bytes) {
                Ok(Versioned { version }) if version > VERSION => Self::TooNew,
                _ => Self::Damaged,
            },
        })
    }
}

pub(super) const RECORDS: &str = "_wordladder";
pub(super) const SUCCESS: &str = "_SUCCESS";

/// Extensions of tables in text that do not say which form they have.
const TEXT_EXTENSIONS: [&str; 4] = ["txt", "tab", "psv", "dat"];

/// Where the result of the `input` below its folder goes, below the output folder.
pub(super) fn part_path(input: &Path, format: Option<Format>) -> PathBuf {
    let Some(format) = format else { return input.into() };
    let compressed = Compression::for_file(input).and(input.extension());
    let mut path = if compressed.is_some() { input.with_extension("") } else { input.into() };
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let named = Format::of_extension(&extension);
    if named != Some(format) {
        if named.is_some() || TEXT_EXTENSIONS.contains(&&*extension) {
            path.set_extension("");
        }
        push_extension(&mut path, format.name().as_ref());
    }
    compressed.filter(|_| !format.is_binary()).inspect(|it| push_extension(&mut path, it));
    path
}

fn push_extension(path: &mut PathBuf, extension: &OsStr) {
    path.as_mut_os_string().extend([".".as_ref(), extension]);
}

/// A part's path as a record holds it: the same on every system, and in ASCII.
pub(super) fn encode_path(part: &Path) -> String {
    const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');
    let level = |level: &OsStr| percent_encode(level.as_encoded_bytes(), ESCAPED).to_string();
    part.iter().map(level).collect::<Vec<_>>().join("/")
}

/// `None` for a path that would leave the output folder.
pub(super) fn decode_path(encoded: &str) -> Option<PathBuf> {
    let bytes = percent_decode_str(encoded);
    #[cfg(unix)]
    let text: std::ffi::OsString = std::os::unix::ffi::OsStringExt::from_vec(bytes.collect());
    #[cfg(not(unix))]
    let text = bytes.decode_utf8().ok()?.into_owned();
    let path = PathBuf::from(text);
    let is_below = path.components().all(|level| matches!(level, Component::Normal(_)));
    (is_below && path.file_name().is_some()).then_some(path)
}

/// Stands for a part in the names of its record and its temporary files.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct PartKey(u128);

impl PartKey {
    /// The first half of the SHA-256 of the encoded path.
    pub(super) fn of(part: &Path) -> Self {
        let digest = Sha256::digest(encode_path(part));
        Self(digest[..16].iter().fold(0, |key, &byte| key << 8 | u128::from(byte)))
    }

    /// What the names of its files begin with.
    pub(super) fn stem(self) -> String {
        format!("_{:032x}", self.0)
    }

    /// The key that a file's name begins with.
    pub(super) fn in_name(name: &OsStr) -> Option<Self> {
        u128::from_str_radix(name.to_str()?.strip_prefix('_')?.get(..32)?, 16).ok().map(Self)
    }
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn another_form_changes_only_the_ending() {
        for (input, format, part) in [
            ("day=1/a.csv.gz", Format::JsonLines, "day=1/a.jsonl.gz"),
            ("a.CSV.zst", Format::Parquet, "a.parquet"),
            ("a.ndjson", Format::JsonLines, "a.ndjson"),
            ("a.b.txt", Format::Tsv, "a.b.tsv"),
            ("pairs.1", Format::Csv, "pairs.1.csv"),
            ("part-0.gz", Format::Json, "part-0.json.gz"),
        ] {
            assert_eq!(part_path(input.as_ref(), Some(format)), Path::new(part));
        }
    }

    #[test]
    fn runs_count_once_where_they_overlap_and_pauses_not_at_all() {
        let spans = [(100, 130), (10, 20), (10, 50), (40, 60), (105, 110)];
        let spans = spans.map(|(start, end)| TimeSpan(start, end)).into();
        assert_eq!(TimeSpan::covered(spans), Duration::from_micros(80));
    }

    #[test]
    fn a_stored_path_comes_back_unless_it_leaves_the_folder() {
        let part = Path::new("day=1%2F2/é\n.csv");
        assert_eq!(decode_path(&encode_path(part)).as_deref(), Some(part));
        assert_eq!(["../a", "/a", "a/%2E%2E/%2E%2E/b", ""].map(decode_path), [const { None }; 4]);
    }
}
