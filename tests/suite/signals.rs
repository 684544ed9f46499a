//! What a signal leaves behind, and how the process ends.
#![cfg(unix)]

use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::process::Child;
use std::sync::{Arc, Once};

use signal_hook::consts::{SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, SIGXCPU};

use crate::support::{BINARY, Folder, finish};

const STOPPING: [i32; 5] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU];

/// Starts a shell that `exec`s the binary. The tests may have been started with signals ignored,
/// and children inherit that, but a signal that has a handler here starts afresh in a child.
fn start(folder: &Folder, before: &str, arguments: &str) -> Child {
    static HEED: Once = Once::new();
    HEED.call_once(|| {
        for signal in STOPPING {
            signal_hook::flag::register_conditional_default(signal, Arc::new(true.into())).unwrap();
        }
    });
    folder.start_shell(&format!("ulimit -c 0; {before} exec '{BINARY}' {arguments}"))
}

fn start_solving(folder: &Folder, before: &str) -> Child {
    folder.write("out", "older");
    let mut child = start(folder, before, "solve -d words -o out --report r.html");
    child.stdin.as_mut().unwrap().write_all("cat,bay\n".repeat(150_000).as_bytes()).unwrap();
    child
}

fn send(folder: &Folder, signal: i32, child: &Child) {
    folder.shell(&format!("kill -{signal} {}", child.id())).exits(0);
}

#[test]
fn a_signal_leaves_the_older_file_and_is_the_cause_of_death() {
    for signal in STOPPING.into_iter().chain([SIGKILL]) {
        let folder = Folder::new();
        let mut child = start_solving(&folder, "");
        send(&folder, signal, &child);
        // This ends the input too, as when Ctrl-C stops a whole pipeline.
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        assert_eq!(folder.read("out"), "older");
        assert!(signal == SIGKILL || folder.names() == ["out", "words"]);
    }
}

#[test]
fn an_ignored_signal_stays_ignored() {
    let folder = Folder::new();
    let child = start_solving(&folder, "trap '' HUP INT QUIT TERM XCPU;");
    STOPPING.into_iter().for_each(|signal| send(&folder, signal, &child));
    finish(child, b"").exits(0);
    assert_eq!(folder.read("out").lines().count(), 150_001);
}

#[test]
#[cfg(target_os = "linux")]
fn a_signal_to_bench_stops_its_run_and_removes_its_files() {
    let folder = Folder::new();
    folder.write("pairs", "cat,bay\n".repeat(300_000));
    let mut bench = start(&folder, "TMPDIR=.", "bench -d words --pairs pairs");
    let children = format!("/proc/{0}/task/{0}/children", bench.id());
    // A frozen run cannot end by itself.
    let run = loop {
        assert!(bench.try_wait().unwrap().is_none(), "no run was seen");
        let run = std::fs::read_to_string(&children).unwrap().trim().to_owned();
        let freeze = format!("grep -q strategy /proc/{run}/cmdline && kill -STOP {run}");
        if !run.is_empty() && folder.shell(&freeze).code == Some(0) {
            break run;
        }
        std::thread::sleep(std::time::Duration::from_millis(2));
    };
    send(&folder, SIGTERM, &bench);
    assert_eq!(bench.wait().unwrap().signal(), Some(SIGTERM));
    assert_ne!(folder.shell(&format!("kill -KILL {run}")).code, Some(0), "the run outlived it");
    assert_eq!(folder.names(), ["pairs", "words"]);
}
