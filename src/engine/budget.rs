//! Divides the memory cap among the index, the threads' scratch space and a run's rows and tables.

use std::sync::OnceLock;

use super::memory::{MIB, PROCESS_BYTES};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::{Message, message};

/// The size of a buffer of output, in chunks. Output is usually about seven times the input. A chunk
/// whose rows do not fit is formatted and written in several rounds.
pub(crate) const BUFFER_IN_CHUNKS: usize = 14;
/// A thread's share of the buffers, in chunks: two of output, which Arrow holds twice, and some of input.
const CHUNKS_OF_BUFFERS: usize = 4 * (BUFFER_IN_CHUNKS + 1);
/// What each thread can use to compress and encode the output.
const THREAD_OUTPUT: usize = 32 * MIB;
/// What writing Parquet may always take, which is enough for a few hundred columns.
pub(crate) const LEAST_FOR_PARQUET: usize = 16 * MIB;
/// The least in which a run can stream.
pub(crate) const LEAST_FOR_A_RUN: usize = 12 * MIB;

/// What it can take to find the answer in the longest row of a text file.
const LONGEST_REPLY: usize = 24 * MIB;

/// Larger chunks fall out of the processor's cache, and smaller ones scatter a block's legs.
const CHUNK_BYTES: usize = 256 << 10;

/// Beyond the first two, threads' scratch space takes at most one part in this many of what the index
/// leaves, and so do their buffers.
/// More would shorten the windows, and rebuilding tables for each costs more than threads save.
const THREAD_SHARE: usize = 3;
/// The buffers that a thread needs for chunks of half the full size. With smaller chunks, a block
/// has too few legs on each sheet.
const THREAD_BUFFERS: usize = 8 * MIB;

/// What a window should hold for each thread, so that each has a chunk or two to scan and to format.
const THREAD_WINDOW: usize = MIB * 3 / 2;
/// Small enough that output begins at once, and large enough to show which tables will pay.
const LEAST_WINDOW: usize = 12 * MIB;
/// Past this size, reading the cached tables is a small part of a window's cost, however many.
const FULL_WINDOW: usize = 80 * MIB;

/// How many of `most` workers should have buffers, in a run that has had so many `tasks` for them.
/// Fresh memory takes about as long to fault in as a task takes, so only a long run repays them all.
pub(crate) fn worthwhile_workers(most: usize, tasks: usize) -> usize {
    const TASKS_FOR_A_WORKER: usize = 12;
    const LEAST_WORKERS: usize = 16;
    most.min((tasks / TASKS_FOR_A_WORKER).max(LEAST_WORKERS))
}

#[derive(Clone, Copy)]
pub(crate) struct MemoryBudget {
    pub(crate) threads: usize,
    /// How many threads have room to search a band at once, and the largest that they can.
    pub(crate) band_searches: usize,
    pub(crate) band_bytes: usize,
    /// For a run's rows, buffers and cached tables.
    pub(crate) unused: usize,
    /// The cap that was divided.
    pub(crate) memory: usize,
    /// A cap with room to search the largest bands, for want of which searches are slow.
    enough_for_bands: usize,
    /// The threads that were asked for, and a cap that has room for them all.
    asked_threads: usize,
    enough_for_threads: usize,
}

/// For a solver that works beside others: the bytes that they hold, and the setting that added
/// its words.
pub(crate) type MemoryInUse = Option<(usize, &'static str)>;

/// What a dictionary needs before any row is read.
pub(crate) struct IndexFootprint {
    pub(crate) index_bytes: u64,
    pub(crate) thread_bytes: usize,
}

/// What is left of `memory`, less `taken`, once the index is built. Refuses too little to work in.
pub(crate) fn left_by(
    footprint: &IndexFootprint,
    memory: usize,
    host_bytes: usize,
    taken: MemoryInUse,
) -> Result<usize> {
    let held = taken.map_or(host_bytes, |(bytes, _)| bytes);
    let fixed = (held + PROCESS_BYTES) as u64 + footprint.index_bytes;
    let needed = fixed + (footprint.thread_bytes + LEAST_FOR_A_RUN) as u64;
    if needed > memory as u64 {
        let what = match taken {
            None => message!("this dictionary"),
            Some((_, setting)) => message!("adding the ", [setting], " words"),
        };
        let limit =
            if memory < MIB { format!("{memory} bytes") } else { format!("{}M", memory / MIB) };
        // The least leaves no room for block search, which is many times quicker.
        let [least, advised] = [needed, needed / 4 * 5].map(|it| it.div_ceil(MIB as u64));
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

impl MemoryBudget {
    /// Searches fewer bands at once, uses fewer threads, and then leaves out the largest bands, to stay
    /// under the cap. Each thread takes `basic` bytes, and each search of a band one of `band_sizes`.
    pub(crate) fn divide(
        memory: usize,
        left: usize,
        asked_threads: usize,
        basic: usize,
        band_sizes: &[usize],
    ) -> Self {
        let most = (left - LEAST_FOR_A_RUN).min(left / 3 * 2);
        let sizes = band_sizes.iter().copied();
        let band_bytes = sizes.clone().filter(|bytes| basic + bytes <= most).max().unwrap_or(0);
        let (share, wanted) = (left / THREAD_SHARE, asked_threads.min(2));
        let at_least = wanted.min(most / (basic + band_bytes)).max(1);

        let buffered = asked_threads.min(share / (basic + THREAD_BUFFERS)).max(at_least);
        let band_searches = share.saturating_sub(buffered * basic) / (band_bytes + THREAD_BUFFERS);
        let band_searches = band_searches.clamp(at_least, buffered);
        let threads = buffered.min(most.saturating_sub(band_searches * band_bytes) / basic).max(1);

        let lacking = wanted * (basic + sizes.max().unwrap_or(0)) - at_least * (basic + band_bytes);
        let enough_for_bands = memory + lacking / 2 * 3;
        let for_all = memory - left + THREAD_SHARE * asked_threads * (basic + THREAD_BUFFERS);
        let for_all = if asked_threads > wanted { for_all } else { 0 };
        Self {
            threads,
            band_searches,
            band_bytes,
            unused: left - threads * basic - band_searches * band_bytes,
            memory,
            enough_for_bands,
            asked_threads,
            enough_for_threads: for_all.max(enough_for_bands),
        }
    }

    /// How many threads should share searches of so many `words` each. A thread's scratch space grows to
    /// fit the largest and can take as long to fault in as that takes to search, so it needs a few such.
    pub(crate) fn band_workers(&self, words: impl Iterator<Item = usize>) -> usize {
        const SEARCHES_FOR_A_WORKER: usize = 6;
        const LEAST_WORKERS: usize = 8;
        let (all, most) = words.fold((0, 1), |(all, most), it| (all + it, it.max(most)));
        self.band_searches.min((all / most / SEARCHES_FOR_A_WORKER).max(LEAST_WORKERS))
    }

    pub(crate) fn note_on_idle_threads(&self) -> Option<Message> {
        let (Self { threads, asked_threads: asked, .. }, limit) = (*self, self.memory / MIB);
        let enough = format!("{}M", self.enough_for_threads.div_ceil(MIB));
        (threads < asked).then(|| {
            message!(
                "the limit of {limit}M leaves room for {threads} of {asked} threads; ",
                ["memory", enough],
                " would use them all"
            )
        })
    }

    pub(crate) fn better_memory(&self) -> Option<usize> {
        let is_near = (self.memory + 1..=2 * self.memory).contains(&self.enough_for_bands);
        is_near.then(|| self.enough_for_bands.next_multiple_of(MIB))
    }

    /// Divides `memory` of a run's bytes between its windows, its cache and the extra scratch
    /// space that its bands would take.
    pub(crate) fn for_windows(
        &self,
        memory: usize,
        extra_sizes: impl Iterator<Item = usize>,
    ) -> WindowBudget {
        let fitting = extra_sizes.filter(|bytes| bytes * self.band_searches <= memory / 3 * 2);
        let extra = fitting.max().unwrap_or(0);
        WindowBudget { memory: memory - extra * self.band_searches, extra, threads: self.threads }
    }

    /// What a run's output may use to compress and encode.
    pub(crate) fn for_output(&self) -> usize {
        (self.for_run() / 4).min((self.threads + 2) * THREAD_OUTPUT)
    }

    /// The bytes that a run may spend on its rows, buffers and tables.
    pub(crate) fn for_run(&self) -> usize {
        // The allocator keeps some of what is freed.
        self.unused / 8 * 7
    }

    /// The bytes in which threads parse long replies. They come out of a run's windows.
    pub(crate) fn for_long_replies(&self) -> usize {
        (self.unused / 3).min(LONGEST_REPLY).max(self.unused / 16)
    }

    /// Divides a run's bytes for a table that streams through it.
    pub(crate) fn for_stream(&self) -> StreamBudget {
        let (free, buffers) = (self.for_run(), self.threads * CHUNKS_OF_BUFFERS);
        let chunk_bytes = (free / 5 / buffers).clamp(4 << 10, CHUNK_BYTES);
        let windows = free.saturating_sub(buffers * chunk_bytes).max(free / 2);
        StreamBudget {
            // One for each thread, and a few that wait for the writer. More would fall out of the cache.
            formatters: self.threads + self.threads.min(8),
            chunk_bytes,
            read_ahead: self.scan_wave().min(1 + (free >> 24)).min(32 + self.threads),
            windows,
        }
    }

    /// The most chunks that are scanned at once. Threads wait for each other after each wave, but a
    /// large one may take far more memory than the one before.
    pub(crate) fn scan_wave(&self) -> usize {
        (self.for_run() / (16 * MIB)).clamp(4 * self.threads, 16 * self.threads)
    }

    /// Refuses `what` if its `bytes` are more than `share`, and names a cap that is enough.
    pub(crate) fn require(&self, what: &str, bytes: usize, share: usize) -> Result<()> {
        if bytes <= share {
            return Ok(());
        }
        // Every share is in proportion to the unused memory, and the threads leave at least a third of
        // what is added to the cap.
        let unused = self.unused as f64 * bytes as f64 / share.max(1) as f64;
        let enough =
            format!("{}M", self.memory.saturating_add((3.0 * unused) as usize).div_ceil(MIB));
        let limit = self.memory / MIB;
        let message = message!("{what} needs ", ["memory", enough], ", and the limit is {limit}M");
        Err(Error::new(ErrorKind::Resources, message))
    }

    /// Refuses a table over the dictionary that would take more than a third of a run's memory.
    pub(crate) fn check_table(&self, purpose: &str, bytes: usize) -> Result<()> {
        self.require(&format!("with this dictionary, {purpose}"), bytes, self.unused / 3)
    }
}

pub(crate) struct StreamBudget {
    /// How many chunks may be formatted and not yet written.
    pub(crate) formatters: usize,
    pub(crate) chunk_bytes: usize,
    /// How many chunks may wait to be scanned.
    pub(crate) read_ahead: usize,
    /// For the windows and their tables.
    pub(crate) windows: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum WindowKind {
    /// Two are alive at once, beside the cache.
    Short,
    /// The first long one, while the last short one is being written.
    LongBesideShort,
    /// The only one alive, with no cache.
    Long,
}

#[derive(Clone, Copy)]
pub(crate) struct WindowBudget {
    memory: usize,
    /// The most extra scratch space that each search of a band may take for what is wanted.
    extra: usize,
    threads: usize,
}

impl WindowBudget {
    pub(crate) fn has_scratch_for(&self, extra_bytes: usize) -> bool {
        extra_bytes <= self.extra
    }

    pub(crate) fn cache(&self) -> usize {
        self.memory - 2 * self.limit(WindowKind::Short)
    }

    /// The size that no window may pass.
    pub(crate) fn limit(&self, kind: WindowKind) -> usize {
        let short = (FULL_WINDOW.max(self.threads * THREAD_WINDOW) / 7 * 8).min(self.memory / 6);
        match kind {
            WindowKind::Short => short,
            WindowKind::LongBesideShort => self.memory - short,
            WindowKind::Long => self.memory,
        }
    }

    /// The size to aim for, which leaves room for ladders that are longer than expected.
    pub(crate) fn target(&self, kind: WindowKind) -> usize {
        self.limit(kind) / 16 * if kind == WindowKind::Short { 14 } else { 15 }
    }

    /// A short window reads each cached table once, so it should not be much smaller than they are.
    pub(crate) fn target_beside(&self, cached_bytes: usize, chunks_done: usize) -> usize {
        let for_threads = worthwhile_workers(self.threads, chunks_done) * THREAD_WINDOW;
        let wanted = (cached_bytes / 15 * 7).max(for_threads).max(LEAST_WINDOW);
        wanted.min(self.target(WindowKind::Short))
    }
}

/// The part of a run's memory that zstd's window may take.
///
/// A run divides its memory once it has seen the start of its input. So the first frame may take two
/// thirds of what is meant for windows, and later frames must fit in what was set aside then.
pub(crate) struct ZstdBudget {
    budget: MemoryBudget,
    for_first: usize,
    for_later: usize,
    set_aside: OnceLock<usize>,
}

impl ZstdBudget {
    pub(crate) fn new(budget: &MemoryBudget) -> Self {
        let windows = budget.for_stream().windows;
        Self {
            budget: *budget,
            for_first: windows / 3 * 2,
            for_later: windows / 4,
            set_aside: OnceLock::new(),
        }
    }

    /// Refuses a window that does not fit, and names a cap under which it would.
    pub(crate) fn admit(&self, window: usize) -> Result<()> {
        let share = if self.set_aside.get().is_none() { self.for_first } else { self.for_later };
        if window <= *self.set_aside.get_or_init(|| window.clamp(self.for_later, self.for_first)) {
            return Ok(());
        }
        self.budget.require(&format!("its zstd window of {}M", window.div_ceil(MIB)), window, share)
    }

    /// The bytes that are set aside for good. Call it once the first file has begun.
    pub(crate) fn settle(&self, more_files: bool) -> usize {
        *self.set_aside.get_or_init(|| if more_files { self.for_later } else { 0 })
    }
}

#[cfg(test)]
mod tests {
    use std::iter::repeat_n;

    use super::*;

    #[test]
    fn small_searches_bring_no_more_scratch_space() {
        let budget = MemoryBudget::divide(4096 * MIB, 4096 * MIB, 64, MIB, &[MIB]);
        let large = |count| repeat_n(50_000, count);
        assert_eq!(budget.band_workers(large(96)), 16);
        assert_eq!(budget.band_workers(large(96).chain(repeat_n(2, 9000))), 16);
        assert_eq!(budget.band_workers(large(9000)), 64);
    }
}
