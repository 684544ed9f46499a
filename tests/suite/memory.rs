//! `--memory` is a cap on the whole process, and never changes an answer.
#![cfg(target_os = "linux")]

use crate::support::{Folder, chain};

/// Solves `pairs` under the cap and without it.
fn keeps_to(folder: &Folder, mebibytes: u64, flags: &str) {
    let solve = "WORDLADDER_INTERNAL_MEASUREMENT=1 wordladder solve";
    let ran = folder.shell(&format!("{solve} pairs -o capped --memory {mebibytes}M {flags}"));
    let measured: serde_json::Value = serde_json::from_str(&ran.exits(0).out).unwrap();
    let peak = measured["peak_memory_bytes"].as_u64().unwrap();
    assert!(peak <= mebibytes << 20, "{} MiB with {flags}", peak >> 20);
    folder.run(&format!("solve pairs -o free {flags}"), "").exits(0);
    assert!(folder.read("capped") == folder.read("free"), "{flags}");
}

#[test]
fn tables_that_do_not_fit_are_rebuilt() {
    let folder = Folder::new();
    folder.run("generate --rows 400000 -o pairs", "").exits(0);
    keeps_to(&folder, 64, "-j 8");
    keeps_to(&folder, 96, "--moves edit -d english-common --columns count,path");
}

#[test]
fn ladders_that_are_suddenly_long_shorten_the_window() {
    let words = chain(250);
    let folder = Folder::with_words(&words);
    let rows = |end: usize, copies| format!("{},{}\n", words[0], words[end]).repeat(copies);
    folder.write("pairs", rows(2, 100_000) + &rows(250, 30_000));
    keeps_to(&folder, 28, "-d words");
}

#[test]
fn wide_rows_and_padding_take_little() {
    let folder = Folder::new();
    folder.write("pairs", format!("start,end{}\n{}", ",x".repeat(5000), "cat,bay\n".repeat(8000)));
    keeps_to(&folder, 24, "-d words");
    folder.write(
        "pairs",
        format!("start,end,note\n{}", format!("cat,bay,{}\n", "x".repeat(1_000_000)).repeat(40)),
    );
    keeps_to(&folder, 48, "-d words");
}

#[test]
fn a_refusal_says_how_much_is_enough() {
    let folder = Folder::new();
    folder.write("pairs", "cold,warm\n");
    let message = folder
        .run("solve pairs --memory 1M", "")
        .refuses("english: this dictionary needs --memory ")
        .err;
    let needed = message.split("--memory ").nth(1).unwrap().split('M').next().unwrap();
    keeps_to(&folder, needed.parse().unwrap(), "");
    folder.write("repeats", "cat\nmat\n".repeat(600_000));
    folder.run("solve pairs -d repeats --memory 24M", "").refuses("needs --memory");
    let all_linked = Folder::with_words(&('一'..='鿿').map(String::from).collect::<Vec<_>>());
    all_linked.run("path a b -d words", "").refuses("needs --memory 33");
}
