//! What the tests share.

pub mod dealer;
pub mod slow;
pub mod spoken;
mod time_limit;

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use proptest::test_runner::{Config, RngSeed};
use wordladder::{Batch, Dictionary, Input, Solver};

pub const BINARY: &str = env!("CARGO_BIN_EXE_wordladder");
pub const SMALL: [&str; 7] = ["rat", "mat", "ray", "may", "bal", "ram", "lay"];
pub const PAIRS: &str = "start,end\ncat,bay\ncat,zzz\n";
pub const SOLVED: &str =
    "start,end,status,hops,path\ncat,bay,found,3,cat mat may bay\ncat,zzz,unreachable,,\n";

pub fn seeded(cases: u32) -> Config {
    time_limit::start();
    Config { cases, rng_seed: RngSeed::Fixed(1877), failure_persistence: None, ..Config::default() }
}

pub fn small_solver() -> Solver {
    time_limit::start();
    Solver::new(Dictionary::from_words(SMALL).unwrap()).unwrap()
}

pub fn input(bytes: impl AsRef<[u8]>) -> Input {
    time_limit::start();
    Input::new("in", io::Cursor::new(bytes.as_ref().to_vec()))
}

pub fn solved(batch: &Batch, pairs: Input) -> String {
    let mut out = Vec::new();
    batch.solve(pairs, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn zstd(bytes: &[u8]) -> Vec<u8> {
    zstd::encode_all(bytes, 1).unwrap()
}

pub fn utf_16(text: &str, bytes_of: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes_of).collect()
}

/// `hops + 1` words, each one move from only the next and the one before.
pub fn chain(hops: u32) -> Vec<String> {
    let letter = |number: u32| char::from_u32(0x4e00 + number).unwrap();
    (0..=hops).map(|step| [letter(step / 2), letter(step.div_ceil(2))].iter().collect()).collect()
}

/// Words that join their first to their last by two to the `power` ladders.
pub fn diamonds(power: usize) -> Vec<String> {
    let word = |done: usize, middle: &str| {
        format!("{}{middle}{}", "11".repeat(done), "00".repeat(power - done - 1))
    };
    let steps = (0..power).flat_map(|done| ["01", "10", "11"].map(|middle| word(done, middle)));
    [word(0, "00")].into_iter().chain(steps).collect()
}

/// Gives its bytes in reads of the given sizes, over and over.
pub struct Dribble {
    bytes: io::Cursor<Vec<u8>>,
    sizes: std::iter::Cycle<std::vec::IntoIter<usize>>,
}

pub fn dribble(bytes: Vec<u8>, sizes: Vec<usize>) -> Dribble {
    Dribble { bytes: io::Cursor::new(bytes), sizes: sizes.into_iter().cycle() }
}

impl Read for Dribble {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let size = buffer.len().min(self.sizes.next().unwrap());
        self.bytes.read(&mut buffer[..size])
    }
}

/// A scratch folder in which the binary runs. It starts with `words`, the small dictionary.
pub struct Folder(tempfile::TempDir);

pub struct Ran {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Folder {
    pub fn new() -> Self {
        Self::with_words(&SMALL)
    }

    pub fn with_words(words: &[impl AsRef<str>]) -> Self {
        time_limit::start();
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write(
            "words",
            words.iter().flat_map(|word| [word.as_ref(), "\n"]).collect::<String>(),
        );
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn spawn(&self, command: &mut Command) -> Child {
        command.current_dir(self.0.path()).stdin(Stdio::piped()).stdout(Stdio::piped());
        command.stderr(Stdio::piped()).spawn().unwrap()
    }

    pub fn start(&self, arguments: &str) -> Child {
        self.spawn(Command::new(BINARY).args(arguments.split_whitespace()))
    }

    /// Returns once the run has opened its files and begun to read standard input, which stays open.
    #[cfg(unix)]
    pub fn start_reading(&self, arguments: &str) -> Child {
        let mut child = self.start(arguments);
        let more_than_a_pipe_holds = "cat,bay\n".repeat(150_000);
        child.stdin.as_mut().unwrap().write_all(more_than_a_pipe_holds.as_bytes()).unwrap();
        child
    }

    pub fn run(&self, arguments: &str, stdin: impl AsRef<[u8]>) -> Ran {
        finish(self.start(arguments), stdin.as_ref())
    }

    /// Runs a line of shell, in which `wordladder` is the binary.
    pub fn shell(&self, line: &str) -> Ran {
        finish(self.start_shell(line), b"")
    }

    pub fn start_shell(&self, line: &str) -> Child {
        let folder = std::path::Path::new(BINARY).parent().unwrap().to_owned();
        let others = std::env::var_os("PATH").unwrap();
        let folders = std::iter::once(folder).chain(std::env::split_paths(&others));
        let path = std::env::join_paths(folders).unwrap();
        self.spawn(Command::new("sh").args(["-c", line]).env("PATH", path))
    }
}

pub fn finish(mut child: Child, stdin: &[u8]) -> Ran {
    let pipe = child.stdin.take();
    let output = std::thread::scope(|scope| {
        scope.spawn(|| pipe.map(|mut pipe| pipe.write_all(stdin)));
        child.wait_with_output().unwrap()
    });
    let [out, err] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(!err.contains("panicked"), "{err}");
    Ran { code: output.status.code(), out, err }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.err);
        self
    }

    #[track_caller]
    pub fn prints(self, expected: &str) -> Self {
        assert_eq!((self.out.as_str(), self.code), (expected, Some(0)), "{}", self.err);
        self
    }

    #[track_caller]
    pub fn says(self, part: &str) -> Self {
        assert!(self.err.contains(part), "{part:?} is not in {:?}", self.err);
        self
    }

    #[track_caller]
    pub fn refuses(self, part: &str) -> Self {
        self.exits(2).says(part)
    }
}

pub fn put(folder: &Folder, name: &str, content: impl AsRef<[u8]>) {
    std::fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
    folder.write(name, content);
}

pub fn with_files(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::new();
    files.iter().for_each(|(name, content)| put(&folder, name, content));
    folder
}
