//! Python's strings, lists and exceptions, as the library has them.

use pyo3::exceptions::{PyKeyboardInterrupt, PyMemoryError, PyOSError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};
use wordladder::cli::embed::{self, GivenList, GivenLists};
use wordladder::{AnswerKind, Error, ErrorKind};

pub fn exception(error: Error) -> PyErr {
    let message = embed::message(&error);
    match (error.kind(), error.io_error().and_then(std::io::Error::raw_os_error)) {
        // Given a number, Python picks the subclass, such as FileNotFoundError.
        // A Win32 code is the fourth argument, from which Python works out errno.
        (_, Some(number)) if cfg!(windows) => {
            PyOSError::new_err((0, message, None::<String>, number))
        }
        (_, Some(number)) => PyOSError::new_err((number, message)),
        (ErrorKind::Read | ErrorKind::Write, None) => PyOSError::new_err(message),
        (ErrorKind::Resources, _) => PyMemoryError::new_err(message),
        (ErrorKind::Cancelled, _) => PyKeyboardInterrupt::new_err(message),
        _ => PyValueError::new_err(message),
    }
}

pub fn bad_value(cause: impl ToString) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

/// A string in which each lone surrogate has become a control character, which no word may hold.
pub struct Text(pub String);

impl FromPyObject<'_, '_> for Text {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let text = value.cast::<PyString>()?;
        Ok(Self(match text.to_cow() {
            Ok(text) => text.into_owned(),
            Err(_) => text.to_string_lossy().replace(char::REPLACEMENT_CHARACTER, "\u{1a}"),
        }))
    }
}

/// The keyword `extract`, which the package has made a bool or "marked".
pub struct Extract(pub AnswerKind);

impl FromPyObject<'_, '_> for Extract {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let is_marked = value.is_instance_of::<PyString>();
        Ok(Self(if is_marked { AnswerKind::Marked } else { value.is_truthy()?.into() }))
    }
}

/// Lists in memory, each after the name of its flag.
pub struct Lists(pub GivenLists);

impl FromPyObject<'_, '_> for Lists {
    type Error = PyErr;

    fn extract(lists: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let mut given = Vec::new();
        for (flag, list) in lists.extract::<Vec<(String, Bound<PyAny>)>>()? {
            let list = if let Ok(bytes) = list.cast::<PyBytes>() {
                GivenList::Content(bytes.as_bytes().into())
            } else if flag == "sounds" {
                let entries: Vec<(Text, Text)> = list.extract()?;
                GivenList::Sounds(entries.into_iter().map(|(word, it)| (word.0, it.0)).collect())
            } else {
                GivenList::Words(list.extract::<Vec<Text>>()?.into_iter().map(|it| it.0).collect())
            };
            given.push((flag, list));
        }
        Ok(Self(GivenLists(given)))
    }
}
