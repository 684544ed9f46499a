//! The threads and the memory that a solver takes unless it is told otherwise.
//!
//! A container's files are read here because `sysinfo` follows a process's own cgroup only in versions
//! that need a newer Rust than this crate does.

use std::fs;
use std::num::NonZero;
use std::path::Path;

use sysinfo::System;

use super::memory::MIB;

pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

/// Zero asks for one for each core.
pub(crate) fn threads_for(asked: usize) -> usize {
    const MOST_THREADS: usize = 1024;
    if asked == 0 { cores() } else { asked.min(MOST_THREADS) }
}

/// The cap when none is given, for the threads that were `asked` for.
pub(crate) fn default_memory(asked: usize) -> usize {
    let (mut system, groups) = (System::new(), fs::read_to_string("/proc/self/cgroup"));
    system.refresh_memory();
    let machine = usize::try_from(system.total_memory()).ok().filter(|&bytes| bytes > 0);
    let container = container_limit(&groups.unwrap_or_default(), Path::new("/sys/fs/cgroup"));
    cap_within(threads_for(asked), machine.into_iter().chain(container).min())
}

fn cap_within(threads: usize, limit: Option<usize>) -> usize {
    let wanted = 1024 + 64 * threads.saturating_sub(8);
    wanted.min(limit.unwrap_or(usize::MAX) / 4 * 3 / MIB).max(1) * MIB
}

/// `groups` has a line of `id:controllers:path` for each hierarchy under `mount`.
fn container_limit(groups: &str, mount: &Path) -> Option<usize> {
    let limit = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (root, file) = match controllers {
            "" => (mount.to_owned(), "memory.max"),
            "memory" => (mount.join("memory"), "memory.limit_in_bytes"),
            _ => return None,
        };
        // Every ancestor's limit applies. In a container, the root may be the only one in view.
        let read = |group| fs::read_to_string(root.join(group).join(file)).ok();
        let limits = Path::new(group.trim_start_matches('/')).ancestors().filter_map(read);
        limits.filter_map(|limit| limit.trim().parse::<usize>().ok()).min()
    };
    groups.lines().filter_map(limit).min()
}

#[cfg(test)]
mod tests {

    use super::*;

    fn cap(groups: &str, files: &[(&str, &str)]) -> usize {
        let mount = tempfile::tempdir().unwrap();
        for (name, limit) in files {
            let path = mount.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, format!("{limit}\n")).unwrap();
        }
        cap_within(2, container_limit(groups, mount.path())) / MIB
    }

    #[test]
    fn each_thread_past_eight_raises_the_default() {
        let caps = [1, 8, 9, 64].map(|threads| cap_within(threads, None) / MIB);
        assert_eq!(caps, [1024, 1024, 1088, 4608]);
        assert_eq!(cap_within(64, Some(4096 * MIB)), 3072 * MIB);
    }

    #[test]
    fn the_lowest_limit_in_view_lowers_the_default() {
        assert_eq!(cap("", &[]), 1024);
        assert_eq!(cap("0::/\n", &[("memory.max", "max")]), 1024);
        assert_eq!(cap("0::/\n", &[("memory.max", "8589934592")]), 1024);
        assert_eq!(cap("0::/\n", &[("memory.max", "268435456")]), 192);
        let nested = [("a/memory.max", "134217728"), ("a/b/memory.max", "268435456")];
        assert_eq!(cap("0::/a/b\n", &nested), 96);
        assert_eq!(cap("0::/c\n", &nested), 1024);
        let older = |limit| [("memory/memory.limit_in_bytes", limit)];
        assert_eq!(cap("5:cpu:/x\n4:memory:/docker/1f\n0::/\n", &older("536870912")), 384);
        assert_eq!(cap("4:memory:/\n", &older("9223372036854771712")), 1024);
    }
}
