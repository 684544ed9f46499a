//! Bytes to UTF-8, in the encoding that the user gives for each file. None is ever guessed, and a
//! byte that does not fit is an error, never a replacement character.

use std::path::{Path, PathBuf, absolute};
use std::sync::Arc;

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};
use foldhash::HashMap;

use super::decompress::DecompressedReader;
use super::folder::real_path;
use crate::base::error::{Error, Result};
use crate::base::message::message;
use crate::base::text::SOURCE_OFFSET;

/// The encodings of files that are not UTF-8 and have no byte order mark.
#[derive(Clone, Debug, Default)]
pub(crate) struct Encodings {
    /// For every file that is not named.
    pub(super) others: Option<&'static Encoding>,
    /// By both [`spellings`] of a file or folder.
    named: Arc<HashMap<PathBuf, &'static Encoding>>,
}

impl Encodings {
    /// Gives the encoding of one file, or of those in a folder. The nearest name wins.
    pub(crate) fn file(mut self, path: impl AsRef<Path>, label: &str) -> Result<Self> {
        let encoding = for_label(label)?;
        Arc::make_mut(&mut self.named).extend(spellings(path.as_ref()).map(|it| (it, encoding)));
        Ok(self)
    }

    /// Takes settings as `--encoding` does: each is `FILE=LABEL`, or a label alone for the run's
    /// `own` files. FILE must be among all that it will `read`, or above or inside one, since the file
    /// that was meant would otherwise be read in another encoding.
    pub(crate) fn parse(settings: &[String], own: &[PathBuf], read: &[&PathBuf]) -> Result<Self> {
        let (mut encodings, mut bare) = (Self::default(), Vec::new());
        for setting in settings {
            let Some((named, label)) = setting.rsplit_once('=') else {
                bare.push(for_label(setting)?.name());
                continue;
            };
            let path = Path::new(named);
            let is_meant =
                |file: &&PathBuf| holds(path, file) || path.exists() && holds(file, path);
            if !read.iter().any(is_meant) {
                let problem = format!(" names \"{named}\", which this run does not read");
                return Err(Error::setting(message!(["encoding"], "{problem}")));
            }
            encodings = encodings.file(path, label)?;
        }
        match bare[..] {
            [] => Ok(encodings),
            [label] => {
                let unnamed = Vec::from_iter(own.iter().filter(|it| encodings.of(it).is_none()));
                unnamed.iter().try_fold(encodings, |all, file| all.file(file, label))
            }
            _ => {
                let advice = " has two labels alone; give each one's file, as in FILE=LABEL";
                Err(Error::setting(message!(["encoding"], "{advice}")))
            }
        }
    }

    pub(super) fn of(&self, file: &Path) -> Option<&'static Encoding> {
        if self.named.is_empty() {
            return self.others;
        }
        let nearest = |path: PathBuf| {
            path.ancestors().enumerate().find_map(|(up, it)| Some((up, *self.named.get(it)?)))
        };
        let nearest = spellings(file).into_iter().filter_map(nearest).min_by_key(|it| it.0);
        nearest.map(|it| it.1).or(self.others)
    }
}

/// A path before and after its links are followed, since one inside a folder leads out of it, and
/// one outside may lead in. `-` is standard input.
fn spellings(path: &Path) -> [PathBuf; 2] {
    let path = if path == Path::new("-") { Path::new("standard input") } else { path };
    [absolute(path).unwrap_or_default(), real_path(path)]
}

/// Whether `inner` is `outer`, or is below it.
fn holds(outer: &Path, inner: &Path) -> bool {
    spellings(inner).iter().zip(spellings(outer)).any(|(inner, outer)| inner.starts_with(outer))
}

pub(super) fn for_label(label: &str) -> Result<&'static Encoding> {
    let lower = label.to_ascii_lowercase().replace('_', "-");
    // Python and PowerShell have their own names for the common ones.
    let alias = match lower.as_str() {
        "utf-8-sig" | "utf8bom" => "utf-8",
        "utf16" | "utf16le" | "utf-16-le" => "utf-16le",
        "utf16be" | "utf-16-be" => "utf-16be",
        "latin-1" => "latin1",
        "macroman" | "mac-roman" => "macintosh",
        "cp874" => "windows-874",
        "cp932" => "shift_jis",
        "cp936" => "gbk",
        "cp949" => "euc-kr",
        "cp950" => "big5",
        _ => label,
    };
    Encoding::for_label_no_replacement(alias.as_bytes()).ok_or_else(|| {
        Error::setting(message!(
            ["encoding"],
            " {label:?} is not known; try one such as utf-8, utf-16le or windows-1251"
        ))
    })
}

/// So many NULs in a row are no padding in a cell, but stand where rows were.
const NUL_RUN: [u8; 16] = [0; 16];

/// An input as UTF-8.
pub(crate) struct TextReader {
    source: DecompressedReader,
    buffer: Vec<u8>,
    decoder: Decoder,
    /// The file's, for the advice in an error.
    name: String,
    in_first_line: bool,
    /// How many NULs end the text so far.
    last_nuls: usize,
}

impl TextReader {
    pub(super) fn new(
        source: DecompressedReader,
        name: String,
        given: Option<&'static Encoding>,
        read_size: usize,
    ) -> Result<Self> {
        if let Some(what) = other_format(source.head()) {
            return Err(Error::input(format!("this is {what}")));
        }
        // This decoder obeys a byte order mark, whatever was given.
        let decoder = given.unwrap_or(UTF_8).new_decoder();
        let buffer = vec![0; SOURCE_OFFSET + read_size];
        Ok(Self { source, buffer, decoder, name, in_first_line: true, last_nuls: 0 })
    }

    /// Appends the text of one read, and says whether there may be more. On an error, the good
    /// text before it has been appended.
    pub(crate) fn read(&mut self, out: &mut Vec<u8>) -> Result<bool> {
        let size = self.source.read(&mut self.buffer[SOURCE_OFFSET..])?;
        let (bytes, is_last) = (&self.buffer[SOURCE_OFFSET..][..size], size == 0);
        let from = out.len();
        let room = self.decoder.max_utf8_buffer_length_without_replacement(bytes.len());
        out.resize(from + room.unwrap_or(0), 0);
        let (result, read, written) =
            self.decoder.decode_to_utf8_without_replacement(bytes, &mut out[from..], is_last);
        out.truncate(from + written);
        if self.in_first_line {
            match memchr::memchr3(0, b'\n', b'\r', &out[from..]) {
                Some(at) if out[from + at] == 0 => {
                    out.truncate(from);
                    return Err(binary());
                }
                found => self.in_first_line = found.is_none(),
            }
        }
        if let Some(at) = find_nul_run(&out[from..], &mut self.last_nuls) {
            out.truncate(from + at);
            return Err(Error::input(
                "this is a binary file, or a damaged one: it has a run of zero bytes, as a crash or \
                 an unfinished copy leaves",
            ));
        }
        if result == DecoderResult::InputEmpty {
            return Ok(!is_last);
        }
        // No encoding would help a binary file.
        let is_binary = self.decoder.encoding() == UTF_8 && bytes[read..].contains(&0);
        Err(if is_binary { binary() } else { self.misfit() })
    }

    /// How many bytes have been taken, before decompression.
    pub(super) fn consumed(&self) -> u64 {
        self.source.consumed()
    }

    fn misfit(&self) -> Error {
        let encoding = self.decoder.encoding().name();
        let example = match Path::new(&self.name).exists() {
            true => format!("{}=windows-1252", self.name),
            false => "windows-1252".to_owned(),
        };
        Error::input(message!(
            "these bytes are not {encoding} text; save the file as UTF-8, or give its encoding, \
             such as ",
            ["encoding", example],
            " for a Western European Excel"
        ))
    }
}

/// Where a run starts in `text`, or 0 if it goes on from the `last_nuls` of the text before.
fn find_nul_run(text: &[u8], last_nuls: &mut usize) -> Option<usize> {
    let leading = text.iter().take_while(|&&byte| byte == 0).count();
    let trailing = text.iter().rev().take_while(|&&byte| byte == 0).count();
    let joined = *last_nuls + leading;
    *last_nuls = if leading == text.len() { joined } else { trailing };
    if joined >= NUL_RUN.len() { Some(0) } else { memchr::memmem::find(text, &NUL_RUN) }
}

pub(crate) fn binary() -> Error {
    Error::input(message!(
        "this is a binary file, not text (UTF-16 without a mark needs ",
        ["encoding"],
        ")"
    ))
}

fn other_format(head: &[u8]) -> Option<&'static str> {
    Some(match head {
        [b'P', b'K', 3 | 5, 4 | 6, ..] => {
            "a workbook or a zip archive, not text: .xlsx is read only from a plain file, not from a \
             pipe or inside .gz or .zst"
        }
        [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            "an old Excel workbook (.xls), or one with a password: save it as plain .xlsx or CSV"
        }
        [b'P', b'A', b'R', b'1', 0x15, ..] => {
            "binary Parquet, which is read only from a plain file, not from a pipe or inside .gz or \
             .zst, and never as a word list: save that with one word a line"
        }
        [0xfd, b'7', b'z', b'X', ..] | [b'B', b'Z', b'h', _, b'1', b'A', b'Y', b'&', ..] => {
            "a binary file compressed with xz or bzip2: unpack it, or use gzip or zstd"
        }
        [b'%', b'P', b'D', b'F', b'-', ..] => "a binary document, not text",
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            "UTF-32, an encoding that is not read: save it as UTF-8"
        }
        _ => return None,
    })
}
