//! `--memory` is a cap on the whole process, and never changes an answer.
#![cfg(target_os = "linux")]

use crate::support::{Folder, PAIRS, SOLVED, chain, finish};

/// Solves `pairs` under the cap and without it.
fn keeps_to(folder: &Folder, mebibytes: u64, flags: &str) {
    let measure = "WORDLADDER_INTERNAL_MEASUREMENT=1 wordladder solve";
    let ran = folder.shell(&format!("{measure} pairs -o capped --memory {mebibytes}M {flags}"));
    let measured: serde_json::Value = serde_json::from_str(&ran.exits(0).out).unwrap();
    let peak = measured["peak_memory_bytes"].as_u64().unwrap();
    assert!(peak <= mebibytes << 20, "{} MiB with {flags}", peak >> 20);
    folder.run(&format!("solve pairs -o free {flags}"), "").exits(0);
    folder.shell("cmp capped free").exits(0);
}

#[test]
fn tables_that_do_not_fit_are_rebuilt() {
    let folder = Folder::new();
    folder.run("generate --rows 400000 -o pairs", "").exits(0);
    // The cap decides how many of the threads are used.
    for (mebibytes, threads) in [(64, 2), (512, 8)] {
        keeps_to(&folder, mebibytes, "-j 8");
        let flags = format!("-j 8 --memory {mebibytes}M --report r.json");
        folder.run(&format!("solve {flags}"), "cold,warm\n").exits(0);
        assert_eq!(folder.json("r.json")["threads"], threads);
    }
    keeps_to(&folder, 96, "--moves edit -d english-common --columns count,path");
    // From this size on, memory comes in huge pages.
    keeps_to(&folder, 128, "--columns count,path -j 6");
    keeps_to(&folder, 160, "--format parquet -j 8");
}

#[test]
fn ladders_that_are_suddenly_long_shorten_the_window() {
    let words = chain(250);
    let folder = Folder::with_words(&words);
    let rows = |end: usize, copies| format!("{},{}\n", words[0], words[end]).repeat(copies);
    folder.write("pairs", rows(2, 100_000) + &rows(250, 30_000));
    keeps_to(&folder, 34, "-d words");
}

#[test]
fn a_report_on_deep_ladders_keeps_few_of_them() {
    let words = chain(5000);
    let folder = Folder::with_words(&words);
    let row = |from: usize| format!("{},{}\n", words[from], words[5000 - from]);
    folder.write("pairs", (0..2000).map(row).collect::<String>());
    keeps_to(&folder, 48, "-d words -j 32 --columns hops --report r.json");
}

#[test]
fn wide_rows_and_padding_take_little() {
    let folder = Folder::new();
    folder.write("pairs", format!("start,end{}\n{}", ",x".repeat(5000), "cat,bay\n".repeat(8000)));
    keeps_to(&folder, 34, "-d words");
    folder.write(
        "pairs",
        format!("start,end,note\n{}", format!("cat,bay,{}\n", "x".repeat(1_000_000)).repeat(40)),
    );
    keeps_to(&folder, 48, "-d words");
}

#[test]
fn long_rows_fit_a_small_cap_whatever_they_hold() {
    let folder = Folder::new();
    for filler in ["x", ",", "a ", "a;", "a\n", "\"\"", "Some words, and more. "] {
        let row = format!("cat,bay,\"{}\"\n", filler.repeat(1_000_000 / filler.len()));
        folder.write("pairs", format!("start,end,note\n{}", row.repeat(8)));
        keeps_to(&folder, 36, "-d words -j 8");
        assert_eq!(folder.read("capped").matches(",found,3,").count(), 8, "{filler:?}");
    }
}

#[test]
fn a_long_first_row_is_not_held_for_each_delimiter() {
    let folder = Folder::new();
    folder.write("pairs", format!("start,end,note\ncat,bay,{}\n", "x".repeat(6_000_000)));
    keeps_to(&folder, 72, "-d words -j 2");
}

#[test]
fn parquet_is_written_within_the_cap_or_refused() {
    let (folder, mut state) = (Folder::new(), 1_u64);
    // Random digits, which snappy cannot shrink.
    let mut noise = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        format!("{:08x}", state >> 32)
    };
    for (rows, pieces) in [(150_000, 16), (400, 6000)] {
        let row = |_| format!("cat,bay,x{}\n", (0..pieces).map(|_| noise()).collect::<String>());
        folder
            .write("pairs", format!("start,end,note\n{}", (0..rows).map(row).collect::<String>()));
        keeps_to(&folder, 64, "-d words --format parquet -j 16");
    }
    let refusal = "writing Parquet needs --memory 48M or more";
    folder.run("solve pairs -d words -o out.parquet --memory 47M", "").refuses(refusal);
}

#[test]
#[cfg(feature = "parquet")]
fn a_dictionary_page_that_dwarfs_the_others_is_counted() {
    use arrow_array::{ArrayRef, RecordBatch, StringArray};
    use parquet::{arrow::ArrowWriter, file::properties::WriterProperties};

    let column = |text: fn(usize) -> String| -> ArrayRef {
        std::sync::Arc::new(StringArray::from_iter_values((0..400_000).map(text)))
    };
    let pairs = [("start", column(|row| format!("w{row:050}"))), ("end", column(|_| "bay".into()))];
    let (pairs, folder) = (RecordBatch::try_from_iter(pairs).unwrap(), Folder::new());
    let properties = WriterProperties::builder().set_dictionary_page_size_limit(1 << 30).build();
    let mut writer = ArrowWriter::try_new(Vec::new(), pairs.schema(), Some(properties)).unwrap();
    writer.write(&pairs).unwrap();
    folder.write("pairs", writer.into_inner().unwrap());
    folder.run("solve pairs -d words -o out.parquet --memory 64M", "").refuses("with their pages");
    keeps_to(&folder, 200, "-d words --format parquet -j 16");
}

#[test]
fn rows_too_long_for_a_small_cap_end_the_run_and_fit_a_larger_one() {
    let folder = Folder::new();
    // JSON takes six bytes for each of these.
    let row = format!("cat,bay,{}\n", "\u{1}".repeat(4_000_000));
    folder.write("pairs", format!("start,end,note\ncat,bay,\n{}", row.repeat(4)));
    let flags = "-d words --format jsonl -j 8";
    folder.run(&format!("solve pairs {flags} --memory 32M"), "").refuses("needs a larger --memory");
    keeps_to(&folder, 256, flags);
}

#[test]
fn long_replies_take_turns() {
    let (folder, row) = (Folder::new(), format!("cat,bay,\"cat{}\"\n", ",a".repeat(400_000)));
    folder.write("pairs", format!("start,end,answer\n{}", row.repeat(24)));
    folder.run("check pairs -d words --extract -j 8 --memory 64M -o out", "").exits(0);
}

#[test]
fn a_reply_too_long_for_the_cap_is_refused() {
    let folder = Folder::new();
    let reply = format!("{}\ncat -> mat -> may -> bay", "a,".repeat(1_500_000));
    let before = "cat,bay,none\n".repeat(50_000);
    folder.write("pairs", format!("start,end,answer\n{before}cat,bay,\"{reply}\"\n"));
    let check = "check pairs -d words --extract --columns verdict";
    let refusal = "needs a larger --memory";
    folder.run(&format!("{check} -o out --memory 32M"), "").refuses(refusal);
    assert_eq!(folder.names(), ["pairs", "words"]);
    assert!(folder.run(check, "").exits(0).out.ends_with(",optimal\n"));
}

#[test]
fn input_that_defeats_the_plan_ends_the_run_short_of_the_cap() {
    let folder = Folder::new();
    // Each empty object becomes forty nulls.
    let wide: Vec<_> = (0..40).map(|key| format!("\"k{key}\":1")).collect();
    let row = |items: &str| format!("{{\"start\":\"cat\",\"end\":\"bay\",\"a\":[{{{items}}}]}}\n");
    folder.write("pairs", row(&wide.join(",")) + &row(&"},{".repeat(600_000)));
    folder.write("out", "older");
    let child = folder.start("solve pairs -d words --format parquet -o out --memory 100M");
    let peak_so_far = || {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).ok()?;
        status.split("VmHWM:").nth(1)?.split_whitespace().next()?.parse::<usize>().ok()
    };
    let peak = std::iter::from_fn(peak_so_far).max().unwrap();
    finish(child, b"").refuses("this input needs a larger --memory than 100M");
    assert!(peak < 100 << 10, "{peak} KiB");
    assert_eq!(folder.names(), ["out", "pairs", "words"]);
    assert_eq!(folder.read("out"), "older");
}

#[test]
fn a_header_too_wide_for_the_cap_is_refused() {
    let folder = Folder::new();
    folder.write("pairs", format!("start,end{}\ncat,bay\n", ",".repeat(900_000)));
    let refusal = "this input needs a larger --memory than 64M";
    folder.run("solve pairs -d words --memory 64M", "").refuses(refusal);
    keeps_to(&folder, 512, "-d words");
}

#[test]
fn a_run_that_is_short_of_memory_says_what_would_help() {
    let folder = Folder::new();
    folder.write("pairs", "cold,warm\n".repeat(20_000));
    let size_in = |text: &str, before: &str| -> String {
        text.split(before).nth(1).expect(text).split(' ').next().unwrap().into()
    };
    let solve =
        |size: &str| folder.run(&format!("solve pairs -o out -j 2 --memory {size}"), "").err;
    let least = size_in(&solve("1M"), "to work well, or ");
    let better = size_in(&solve(&least), "to search well; --memory ");
    assert!(
        solve(&better).starts_with("note: pairs: found no header")
            && !solve(&better).contains("--memory")
    );
}

#[test]
fn a_refusal_says_how_much_is_enough() {
    let folder = Folder::new();
    folder.write("pairs", "cold,warm\n");
    let message = folder
        .run("solve pairs --memory 1M", "")
        .refuses("english-clean: this dictionary needs --memory ")
        .err;
    let needed = message.split("--memory ").nth(1).unwrap().split('M').next().unwrap();
    keeps_to(&folder, needed.parse().unwrap(), "");
    folder.write("repeats", "cat\nmat\n".repeat(600_000));
    folder.run("solve pairs -d repeats --memory 24M", "").refuses("--memory");
    let all_linked = Folder::with_words(&('一'..='鿿').map(String::from).collect::<Vec<_>>());
    all_linked.run("path a b -d words", "").refuses("to work well, or 33");
}

/// A frame whose window is two to the `power` bytes, as `zstd --long` writes to a pipe.
fn long_zstd(text: &str, power: u32) -> Vec<u8> {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.window_log(power).unwrap();
    std::io::Write::write_all(&mut encoder, text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_long_zstd_window_is_read_or_refused_with_the_cap_that_it_needs() {
    let folder = Folder::new();
    let rows = format!("cat,bay,{}\n", "n".repeat(999)).repeat(40_000);
    let (header, solve) = ("start,end,note\n", "solve pairs -d words --memory 32M");
    folder.write("pairs", long_zstd(&format!("{header}{rows}"), 25));
    let message = folder.run(solve, "").refuses("its zstd window of 32M needs --memory ").err;
    let needed = message.split("--memory ").nth(1).unwrap().split('M').next().unwrap();
    keeps_to(&folder, needed.parse().unwrap(), "-d words");
    // A later frame's window is left to the guard.
    folder.write("pairs", [long_zstd(header, 10), long_zstd(&rows, 25)].concat());
    folder.run(solve, "").refuses("--memory");
    folder.run("solve -d words", long_zstd(PAIRS, 28)).prints(SOLVED);
}

#[test]
fn under_a_limit_on_address_space_a_run_works_or_fails_cleanly() {
    let folder = Folder::new();
    folder.run("generate --rows 100000 -o pairs", "").exits(0);
    let expected = folder.run("solve pairs", "").exits(0).out;
    let limited = |limit: &str, flags: &str| {
        folder.write("out", "older");
        let ran = folder.shell(&format!("ulimit {limit}; wordladder solve pairs -o out {flags}"));
        assert_eq!(folder.names(), ["out", "pairs", "words"]);
        ran
    };
    for (limit, flags) in [("-v 150000", ""), ("-v 200000", "-j 200"), ("-d 90000", "-j 16")] {
        limited(limit, flags).exits(0);
        assert!(folder.read("out") == expected, "{limit}");
    }
    limited("-d 20000", "").refuses("needs --memory").says("ulimit leaves room for only");
    limited("-d 3000", "").refuses("ulimit -v");
    assert_eq!(folder.read("out"), "older");
}
