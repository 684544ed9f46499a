//! The one error type. "No ladder" and a bad row are answers, so they are not here.

use std::{fmt, io};

use super::message::{Message, SettingStyle, printable};

/// A `Result` whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a run could not start or finish.
///
/// The message names the file, the line, the cause and any setting that helps. Settings are
/// shown as the command's flags, and the builder methods here have the same names.
///
/// ```
/// use wordladder::{Batch, ErrorKind, Input, Solver};
///
/// let solver = Solver::new(wordladder::Dictionary::from_words(["mat"])?)?;
/// let pairs = Input::new("pairs.csv", &b"start,end\ncat,\"bay\n"[..]);
/// let error = Batch::new(&solver).solve(pairs, std::io::sink()).unwrap_err();
/// assert_eq!((error.kind(), error.line()), (ErrorKind::Input, Some(2)));
/// # Ok::<(), wordladder::Error>(())
/// ```
#[derive(Debug)]
pub struct Error(Box<ErrorDetails>);

#[derive(Debug)]
struct ErrorDetails {
    kind: ErrorKind,
    file: Option<String>,
    line: Option<u64>,
    message: Message,
    io: Option<io::Error>,
    /// Further errors of the same run, each shown on a line of its own.
    others: Vec<Error>,
}

/// The broad cause of an [`Error`].
///
/// ```
/// let error = "sideways".parse::<wordladder::Moves>().unwrap_err();
/// assert_eq!(error.kind(), wordladder::ErrorKind::Setting);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A setting has a value that cannot be used.
    Setting,
    /// An input is damaged, ambiguous or past a limit.
    Input,
    /// The system could not open or read an input.
    Read,
    /// The system could not write the results.
    Write,
    /// The work does not fit in the memory or threads allowed.
    Resources,
    /// [`Progress::cancel`](crate::Progress::cancel) was called.
    Cancelled,
}

impl Error {
    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The line of the input at fault, from 1, as an editor counts it.
    pub fn line(&self) -> Option<u64> {
        self.0.line
    }

    /// The system's error behind a failed read or write.
    pub fn io_error(&self) -> Option<&io::Error> {
        self.0.io.as_ref()
    }

    /// The message, with its settings named in `style`.
    pub(crate) fn in_style(&self, style: SettingStyle) -> String {
        let place = match (&self.0.file, self.0.line) {
            (Some(file), Some(line)) => format!("{file}, line {line}: "),
            (Some(file), None) => format!("{file}: "),
            (None, Some(line)) => format!("line {line}: "),
            (None, None) => String::new(),
        };
        let own = printable(&place) + &self.0.message.spelt(style);
        self.0.others.iter().fold(own, |text, other| text + "\n" + &other.in_style(style))
    }

    pub(crate) fn and(mut self, others: impl IntoIterator<Item = Self>) -> Self {
        self.0.others.extend(others);
        self
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<Message>) -> Self {
        Self(Box::new(ErrorDetails {
            kind,
            file: None,
            line: None,
            message: message.into(),
            io: None,
            others: Vec::new(),
        }))
    }

    pub(crate) fn setting(message: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Setting, message)
    }

    pub(crate) fn input(message: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    pub(crate) fn read(cause: io::Error) -> Self {
        Self::from_io(ErrorKind::Read, "cannot read", cause)
    }

    pub(crate) fn write(cause: io::Error) -> Self {
        Self::from_io(ErrorKind::Write, "cannot write", cause)
    }

    fn from_io(kind: ErrorKind, action: &str, cause: io::Error) -> Self {
        let mut error = Self::new(kind, format!("{action}: {cause}"));
        error.0.io = Some(cause);
        error
    }

    pub(crate) fn in_file(mut self, name: &str) -> Self {
        self.0.file = Some(name.to_owned());
        self
    }

    pub(crate) fn in_path(self, path: &std::path::Path) -> Self {
        self.in_file(&path.to_string_lossy())
    }

    /// Names the file, unless the error has one.
    pub(crate) fn or_in_file(self, name: &str) -> Self {
        if self.0.file.is_some() { self } else { self.in_file(name) }
    }

    /// For a problem that does not stop the run.
    pub(crate) fn into_note(self) -> Message {
        self.0.file.iter().fold(self.0.message.clone(), |message, file| message.about(file))
    }

    pub(crate) fn advising(self, advice: Message) -> Self {
        self.reworded(|message| message.then("; ").then(advice))
    }

    /// Names a workbook's `others`, if it has any, and the `setting` that chooses among them.
    pub(crate) fn advising_sheets(self, setting: &'static str, others: &[String]) -> Self {
        if others.is_empty() || !matches!(self.kind(), ErrorKind::Input | ErrorKind::Setting) {
            return self;
        }
        let names = Vec::from_iter(others.iter().map(|name| excerpt(name))).join(", ");
        self.advising(super::message::message!([setting], " chooses another sheet: {names}"))
    }

    pub(crate) fn reworded(mut self, change: impl FnOnce(Message) -> Message) -> Self {
        self.0.message = change(std::mem::take(&mut self.0.message));
        self
    }

    pub(crate) fn at_line(mut self, line: u64) -> Self {
        self.0.line = Some(line);
        self
    }

    /// Moves a line that was counted within part of a file down past the lines before that part.
    pub(crate) fn after_lines(mut self, lines: u64) -> Self {
        self.0.line = self.0.line.map(|line| line + lines);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.in_style(SettingStyle::Flags))
    }
}

impl std::error::Error for Error {}

/// The start of `text`, safe to show in a terminal.
pub(crate) fn excerpt(text: &str) -> String {
    const SHOWN: usize = 60;
    match text.char_indices().nth(SHOWN) {
        Some((end, _)) => printable(&text[..end]) + "…",
        None => printable(text),
    }
}
