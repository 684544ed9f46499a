//! The chunks that a thread of its own reads ahead, and how its reading ended.

use std::time::Duration;

use crossbeam::channel::{Receiver, RecvTimeoutError, bounded, never, unbounded};

use crate::base::error::{Error, ErrorKind, Result};

/// Waits for room, and returns false if nobody wants more chunks.
pub(crate) type SendChunk<'a, T> = &'a dyn Fn(T) -> bool;

pub(crate) struct Feed<T> {
    /// `None` marks the end.
    messages: Receiver<Result<Option<T>>>,
    pub(crate) next: Option<T>,
    end: Option<Result<()>>,
}

impl<T> Default for Feed<T> {
    fn default() -> Self {
        Self { messages: never(), next: None, end: None }
    }
}

impl<T: Send + 'static> Feed<T> {
    /// Lets `read` be so many chunks `ahead`, or with no limit runs it at once. The thread is never
    /// joined, as it may be blocked on input that nobody wants any more.
    pub(crate) fn start(
        ahead: Option<usize>,
        read: impl FnOnce(SendChunk<T>) -> Result<()> + Send + 'static,
    ) -> Result<Self> {
        let (sender, messages) = ahead.map_or_else(unbounded, bounded);
        let run = move || {
            let end = read(&|chunk| sender.send(Ok(Some(chunk))).is_ok());
            sender.send(end.map(|()| None)).ok();
        };
        if ahead.is_none() {
            run();
        } else {
            std::thread::Builder::new().name("wordladder-read".into()).spawn(run).map_err(
                |cause| Error::new(ErrorKind::Resources, format!("cannot start a thread: {cause}")),
            )?;
        }
        Ok(Self { messages, ..Self::default() })
    }

    /// Waits at most `patience`, and says whether there is a chunk to take or the end has come.
    pub(crate) fn poll(&mut self, patience: Duration) -> bool {
        if self.next.is_none() && self.end.is_none() {
            match self.messages.recv_timeout(patience) {
                Ok(Ok(Some(chunk))) => self.next = Some(chunk),
                Ok(end) => self.end = Some(end.map(drop)),
                Err(RecvTimeoutError::Timeout) => return false,
                Err(_) => self.end = Some(Err(Error::input("the reader stopped unexpectedly"))),
            }
        }
        true
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.next.is_none() && self.end.is_some()
    }

    pub(crate) fn has_failed(&self) -> bool {
        matches!(self.end, Some(Err(_)))
    }

    /// How the input ended, once [`has_ended`](Self::has_ended).
    pub(crate) fn ending(&mut self) -> Result<()> {
        self.end.replace(Ok(())).unwrap_or(Ok(()))
    }
}
