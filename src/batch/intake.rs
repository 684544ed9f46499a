//! The front of the pipeline: scans pieces in parallel, then joins them up in order.

use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::chunk::Chunk;
use super::job::{Job, Run};
use super::summary::InvalidRow;
use crate::error::counted;
use crate::files::feed::Feed;
use crate::files::lines::count_line_ends;
use crate::files::rows::INVALID_ROWS_KEPT;
use crate::files::{MAX_ROW_BYTES, open_quote};
use crate::{Error, Result};

#[derive(Default)]
pub(super) struct Scanned {
    pub(super) rows: u64,
    pub(super) invalid_rows: Vec<InvalidRow>,
    pub(super) guarded: u64,
    pub(super) notes: Vec<String>,
    pub(super) reading: Duration,
    pub(super) parsing: Duration,
}

/// A row that is still inside quotes at the end of its piece.
struct Unfinished {
    text: Vec<u8>,
    quote_line: u64,
}

pub(super) struct Intake<'a, J: Job> {
    run: Run<'a, J>,
    pub(super) feed: Feed,
    spare: Vec<Chunk<J>>,
    line_ends: u64,
    unfinished: Option<Unfinished>,
    multiline_cells: u64,
    first_multiline: Option<u64>,
    fault: Option<Error>,
    scanned: Scanned,
}

impl<'a, J: Job> Intake<'a, J> {
    pub(super) fn new(run: Run<'a, J>, feed: Feed) -> Self {
        Self {
            run,
            feed,
            spare: Vec::new(),
            line_ends: run.dialect.layout.line_ends,
            unfinished: None,
            multiline_cells: 0,
            first_multiline: None,
            fault: None,
            scanned: Scanned::default(),
        }
    }

    pub(super) fn is_over(&self) -> bool {
        self.fault.is_some() || self.feed.has_ended()
    }

    /// Takes a written window's chunks for the next one. Spares that went unused are dropped.
    pub(super) fn recycle(&mut self, chunks: &mut Vec<Chunk<J>>) {
        self.spare = std::mem::take(chunks);
    }

    /// Adds a few chunks to `window`, and says whether more can be had without a pause.
    pub(super) fn scan_wave(
        &mut self,
        window: &mut Vec<Chunk<J>>,
        patience: &mut Duration,
    ) -> bool {
        let (run, mut wave, mut bytes) = (self.run, Vec::new(), 0);
        let mut is_flowing = self.fault.is_none();
        while is_flowing && bytes < 2 * run.wave * run.chunk_bytes {
            let mut chunk = self.spare.pop().unwrap_or_default();
            chunk.rows.text.clear();
            match self.feed.take(&mut chunk.rows.text, patience) {
                Some(input_bytes) => {
                    bytes += chunk.rows.text.len().max(run.chunk_bytes);
                    wave.push(Chunk { input_bytes, ..chunk });
                }
                None => self.spare.push(chunk),
            }
            is_flowing = !patience.is_zero();
        }
        let scan = |chunk: &mut Chunk<J>| {
            let began = Instant::now();
            chunk.scan(run);
            began.elapsed()
        };
        self.scanned.parsing += wave.par_iter_mut().with_max_len(1).map(scan).sum();
        for mut chunk in wave {
            if self.fault.is_none() && self.join_up(&mut chunk) {
                window.push(chunk);
            }
        }
        is_flowing && !self.is_over() && !run.progress.is_cancelled()
    }

    /// Continues from the chunk before, and says whether this one has anything of its own left.
    fn join_up(&mut self, chunk: &mut Chunk<J>) -> bool {
        if let Some(mut unfinished) = self.unfinished.take() {
            let may_close = chunk.rows.text.contains(&b'"');
            unfinished.text.append(&mut chunk.rows.text);
            if !may_close {
                self.hold(unfinished);
                return false;
            }
            chunk.rows.text = unfinished.text;
            chunk.scan(self.run);
        }
        let (noticed, before) = (std::mem::take(&mut chunk.rows.noticed), self.line_ends);
        self.line_ends += noticed.line_ends;
        self.scanned.rows += chunk.rows.len() as u64;
        self.scanned.guarded += noticed.guarded;
        self.multiline_cells += noticed.multiline_cells;
        self.first_multiline = self.first_multiline.or(noticed.first_multiline.map(|n| before + n));
        let room = INVALID_ROWS_KEPT - self.scanned.invalid_rows.len();
        let invalid = noticed.invalid.into_iter().take(room);
        self.scanned
            .invalid_rows
            .extend(invalid.map(|(n, text)| InvalidRow { line: before + n, text }));
        self.fault = noticed.fault.map(|fault| fault.after_lines(before));
        if let Some((row, line)) = noticed.unfinished {
            self.hold(Unfinished {
                text: chunk.rows.text[row..].to_vec(),
                quote_line: before + line,
            });
        }
        true
    }

    fn hold(&mut self, unfinished: Unfinished) {
        if unfinished.text.len() > MAX_ROW_BYTES {
            self.fault = Some(open_quote(unfinished.quote_line));
        }
        self.unfinished = Some(unfinished);
    }

    pub(super) fn finish(mut self) -> Result<Scanned> {
        if let Some(fault) = self.fault {
            return Err(fault);
        }
        let held = self.unfinished.as_ref().map_or(0, |row| count_line_ends(&row.text));
        let ending =
            self.feed.ending().map_err(|error| error.after_lines(self.line_ends + held))?;
        if let Some(unfinished) = self.unfinished {
            return Err(open_quote(unfinished.quote_line));
        }
        let multiline = self.first_multiline.map(|line| {
            let cells = counted(self.multiline_cells as usize, "cell spans", "cells span");
            format!("{cells} several lines, the first from line {line}")
        });
        let notes = ending.note.into_iter().chain(multiline).collect();
        Ok(Scanned { notes, reading: ending.busy, ..self.scanned })
    }
}
