//! Divides the memory cap among the index, the threads' scratch space and a run's rows and tables.

use super::terms::{Counting, Prefer, Want};
use crate::base::capacity::PROCESS_BYTES;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::message;
use crate::index::{Index, IndexPlan};
use crate::input::allowance::Allowance;
use crate::search::band::{Band, LANES};
use crate::search::counts::Counter;
use crate::search::weighted_block::WeightedBlockSearch;

pub(crate) const MIB: usize = 1 << 20;

/// The least in which a run can stream.
const LEAST_FOR_A_RUN: usize = 12 * MIB;

/// What it can take to find the answer in the longest row of a text file.
const LONGEST_REPLY: usize = 24 * MIB;

/// Larger chunks fall out of the processor's cache, and smaller ones scatter a block's legs.
const CHUNK_BYTES: usize = 256 << 10;

/// Small enough that output begins at once, and large enough to show which tables will pay.
const LEAST_WINDOW: usize = 12 * MIB;
/// Past this size, reading the cached tables is a small part of a window's cost, however many.
const FULL_WINDOW: usize = 80 * MIB;

/// A stack, small buffers, and the arrays of the pair searches.
fn thread_bytes(linked_words: usize, prefer: Prefer) -> usize {
    MIB / 2 + linked_words * if prefer == Prefer::Spelling { 24 } else { 56 }
}

/// What a band's weighted tables and counts take beyond [`Band::scratch_bytes`].
fn extra_scratch_bytes(band: &Band, want: Want) -> usize {
    // Counts need a table of distances, their own of twice that size, and steps beside whole planes.
    let counts = band.span.len() * (Counter::BYTES_PER_WORD + 2 * LANES) + band.steps_bytes;
    let weights = band.span.len() * WeightedBlockSearch::BYTES_PER_WORD;
    usize::from(want.count == Counting::Exact) * counts
        + usize::from(want.prefer != Prefer::Spelling) * weights
}

#[derive(Clone, Copy)]
pub(crate) struct Budget {
    pub(crate) threads: usize,
    /// The largest band that each thread has room to search.
    pub(crate) band_bytes: usize,
    /// For a run's rows, buffers and cached tables.
    pub(crate) unused: usize,
    /// The cap that was divided.
    pub(super) memory: usize,
    /// What more the threads would take under a cap that had room for all that they want.
    forgone: usize,
}

/// For a companion: the bytes that other solvers hold, and the setting that added its words.
pub(crate) type Taken = Option<(usize, &'static str)>;

/// What is left of `memory`, less `taken`, once the planned index is built. Refuses too little to
/// work in, or less than reading the words has already taken.
pub(crate) fn left_by(
    plan: &IndexPlan,
    memory: usize,
    host_bytes: usize,
    taken: Taken,
    prefer: Prefer,
) -> Result<usize> {
    let words = plan.dictionary();
    let fixed =
        (taken.map_or(host_bytes, |(bytes, _)| bytes) + PROCESS_BYTES) as u64 + plan.bytes();
    let working = fixed + (thread_bytes(words.len(), prefer) + LEAST_FOR_A_RUN) as u64;
    let needed = working.max((host_bytes + PROCESS_BYTES + words.peak_bytes()) as u64);
    if needed > memory as u64 {
        let what = match taken {
            None => message!("this dictionary"),
            Some((_, setting)) => message!("adding the ", [setting], " words"),
        };
        let limit =
            if memory < MIB { format!("{memory} bytes") } else { format!("{}M", memory / MIB) };
        // The least leaves no room for block search, which is many times quicker.
        let [least, advised] =
            [needed, needed.max(working / 4 * 5)].map(|it| it.div_ceil(MIB as u64));
        let advised = format!("{advised}M");
        let message = what.then(message!(
            " needs ",
            ["memory", advised],
            " to work well, or {least}M at the least, and the limit is {limit}"
        ));
        return Err(Error::new(ErrorKind::Resources, message));
    }
    Ok(memory - fixed as usize)
}

impl Budget {
    /// Gives up threads, and then the largest bands, before it would pass the cap.
    pub(crate) fn divide(
        memory: usize,
        left: usize,
        index: &Index,
        bands: &[Band],
        threads: usize,
        prefer: Prefer,
    ) -> Self {
        let for_threads = (left - LEAST_FOR_A_RUN).min(left / 3 * 2);
        let basic = thread_bytes(index.graph.linked_words() as usize, prefer);
        let usable = bands.iter().filter(|band| band.fits_distances());
        let sizes =
            usable.clone().map(Band::scratch_bytes).filter(|bytes| basic + bytes <= for_threads);
        let band_bytes = sizes.max().unwrap_or(0);
        let each = basic + band_bytes;
        let wanted = threads * (basic + usable.map(Band::scratch_bytes).max().unwrap_or(0));
        let threads = threads.min(for_threads / each).max(1);
        let taken = threads * each;
        Self { threads, band_bytes, unused: left - taken, memory, forgone: wanted - taken }
    }

    pub(super) fn better_memory(&self) -> Option<usize> {
        let advised = self.memory + self.forgone / 2 * 3;
        (self.forgone > 0 && advised <= 2 * self.memory).then(|| advised.next_multiple_of(MIB))
    }

    /// Divides `memory` of a run's bytes between its windows, its cache and its extra scratch space.
    pub(crate) fn for_windows(&self, memory: usize, bands: &[Band], want: Want) -> WindowBudget {
        let sizes = bands.iter().map(|band| extra_scratch_bytes(band, want));
        let extra = sizes.filter(|bytes| bytes * self.threads <= memory / 3 * 2).max().unwrap_or(0);
        WindowBudget { memory: memory - extra * self.threads, extra, want }
    }

    /// The bytes that a run may spend on its rows, buffers and tables.
    pub(crate) fn for_run(&self) -> usize {
        // The allocator keeps some of what is freed.
        self.unused / 8 * 7
    }

    /// The bytes in which a run may remember how far unlisted words reach. They come out of the
    /// margin that [`for_run`](Self::for_run) leaves.
    pub(crate) fn for_spreads(&self) -> usize {
        self.unused / 32
    }

    /// The bytes in which threads take long replies apart. A run's windows give them up.
    pub(crate) fn for_long_replies(&self) -> usize {
        (self.unused / 3).min(LONGEST_REPLY).max(self.unused / 16)
    }

    /// Divides a run's bytes for a file whose output buffers each hold `buffer_in_chunks`.
    pub(crate) fn for_stream(&self, buffer_in_chunks: usize) -> StreamBudget {
        let (free, wave) = (self.for_run(), 2 * self.threads);
        let buffers = 2 * wave * buffer_in_chunks + 2 * wave;
        let chunk_bytes = (free / 5 / buffers).clamp(4 << 10, CHUNK_BYTES);
        let windows = free.saturating_sub(buffers * chunk_bytes).max(free / 2);
        StreamBudget { wave, chunk_bytes, read_ahead: (2 * wave).min(1 + (free >> 24)), windows }
    }

    /// Lets a decompressor have some of what [`for_stream`](Self::for_stream) gives to windows.
    pub(crate) fn allowance(self, buffer_in_chunks: usize) -> Allowance {
        Allowance::new(self.for_stream(buffer_in_chunks).windows, move |windows| {
            // Buffers take at most a fifth of a run's bytes, which are seven eighths of the unused.
            let unused = (windows.div_ceil(7) + 16).saturating_mul(10);
            // Threads take at most twice what they leave.
            let for_threads = self.forgone.min(unused.saturating_mul(2));
            (self.memory - self.unused + for_threads).saturating_add(unused)
        })
    }
}

pub(crate) struct StreamBudget {
    /// How many chunks are scanned, or formatted, at once.
    pub(crate) wave: usize,
    pub(crate) chunk_bytes: usize,
    /// How many chunks may wait to be scanned.
    pub(crate) read_ahead: usize,
    /// For the windows and their tables.
    pub(crate) windows: usize,
}

/// Reads a size such as `256M`, `1.5G` or `2GiB` as bytes. Every unit is a power of 1024.
///
/// ```
/// assert_eq!(wordladder::parse_size("256M")?, 256 << 20);
/// # Ok::<(), wordladder::Error>(())
/// ```
pub fn parse_size(text: &str) -> Result<usize> {
    let lower = text.trim().to_ascii_lowercase();
    let (number, unit) = lower.split_at(lower.find(char::is_alphabetic).unwrap_or(lower.len()));
    let power = match unit {
        "" | "b" => Some(0),
        "k" | "kb" | "kib" => Some(1),
        "m" | "mb" | "mib" => Some(2),
        "g" | "gb" | "gib" => Some(3),
        "t" | "tb" | "tib" => Some(4),
        _ => None,
    };
    match (number.trim().parse::<f64>(), power) {
        (Ok(number), Some(power)) if number > 0.0 => Ok((number * 1024_f64.powi(power)) as usize),
        _ => Err(Error::setting(format!("{text:?} is not a size such as 256M or 1G"))),
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum WindowKind {
    /// Two are alive at once, beside the cache.
    Modest,
    /// The first long one, while the last modest one is being written.
    LongBesideModest,
    /// The only one alive, with no cache.
    Long,
}

#[derive(Clone, Copy)]
pub(crate) struct WindowBudget {
    memory: usize,
    /// The most extra scratch space that each thread may take for what is wanted.
    extra: usize,
    want: Want,
}

impl WindowBudget {
    pub(crate) fn has_scratch_for(&self, band: &Band) -> bool {
        extra_scratch_bytes(band, self.want) <= self.extra
    }

    pub(crate) fn cache(&self) -> usize {
        self.memory - 2 * self.limit(WindowKind::Modest)
    }

    /// The size that no window may pass.
    pub(crate) fn limit(&self, kind: WindowKind) -> usize {
        let modest = (FULL_WINDOW / 2 * 3).min(self.memory / 6);
        match kind {
            WindowKind::Modest => modest,
            WindowKind::LongBesideModest => self.memory - modest,
            WindowKind::Long => self.memory,
        }
    }

    /// The size to aim for, which leaves room for ladders that are longer than expected.
    pub(crate) fn target(&self, kind: WindowKind) -> usize {
        if kind == WindowKind::Modest {
            self.limit(kind) / 3 * 2
        } else {
            self.limit(kind) / 16 * 15
        }
    }

    /// A modest window reads each cached table once, so it should not be much smaller than they are.
    pub(crate) fn target_beside(&self, cached_bytes: usize) -> usize {
        (cached_bytes / 5 * 2).max(LEAST_WINDOW).min(self.target(WindowKind::Modest))
    }
}
