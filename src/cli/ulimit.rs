//! Fits `--memory` and `--threads` to `ulimit -v` and `ulimit -d`, which count memory that is only
//! reserved as well as memory that is used.

use std::sync::{LazyLock, OnceLock};

use crate::engine::machine::threads_for;
use crate::{Error, Result};

const MIB: usize = 1 << 20;
/// A thread's stack, with its guard and its stack for signals.
const THREAD_BYTES: usize = 2 * MIB + MIB / 8;

static LOWERED_TO: OnceLock<usize> = OnceLock::new();
static HOST_BYTES: OnceLock<usize> = OnceLock::new();

/// The bytes that the process could still map when it began, if that is limited.
pub fn room() -> Option<usize> {
    static ROOM: LazyLock<Option<usize>> = LazyLock::new(|| {
        let left =
            |limit: Option<usize>, used| Some(limit?.saturating_sub(status(used).unwrap_or(0)));
        let [space, data] = super::system::memory_limits();
        [left(space, "VmSize"), left(data, "VmData")].into_iter().flatten().min()
    });
    *ROOM
}

/// Counts what Python already holds towards `--memory`. It is rounded up, so that advice on
/// `--memory` holds for the next run too.
pub fn measure_host() {
    HOST_BYTES.get_or_init(|| status("VmRSS").unwrap_or(16 * MIB).next_multiple_of(4 * MIB));
}

/// Zero unless the command runs inside Python.
pub fn host_bytes() -> usize {
    HOST_BYTES.get().copied().unwrap_or(0)
}

/// One of the sizes that Linux keeps for the process, in bytes.
pub fn status(name: &str) -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let size = status.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))?;
    parse_size(size).ok()
}

/// Reads a size such as `256M`, `1.5G` or `2GiB` as bytes. Every unit is a power of 1024.
pub fn parse_size(text: &str) -> Result<usize> {
    match parse_size::Config::new().with_binary().parse_size(text.trim()) {
        Ok(bytes @ 1..) => Ok(bytes.try_into().unwrap_or(usize::MAX)),
        _ => Err(Error::setting(format!("{text:?} is not a size such as 256M or 1G"))),
    }
}

/// A quarter of the room is kept for stacks and for buffers' spare capacity.
pub fn fit_memory(asked: usize) -> usize {
    match room().map(|room| (room / 4 * 3 / MIB).max(1) * MIB) {
        Some(most) if most < asked => *LOWERED_TO.get_or_init(|| most),
        _ => asked,
    }
}

/// Stacks get an eighth of the room. Zero asks for a thread for each core.
pub fn fit_threads(asked: usize) -> usize {
    room().map_or(asked, |room| threads_for(asked).min(room / 8 / THREAD_BYTES).max(1))
}

/// What to add to an error about memory or threads, if the limit is behind it.
pub fn advice() -> Option<String> {
    let most = LOWERED_TO.get()? / MIB;
    Some(format!("ulimit leaves room for only --memory {most}M: raise ulimit -v or -d"))
}
