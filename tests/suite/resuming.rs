//! What a second run of a folder job does, and what it refuses to do.
#![cfg(unix)]

use std::fs::File;
use std::os::unix::process::ExitStatusExt;
use std::time::{Duration, UNIX_EPOCH};

use serde_json::{Value, json};
use wordladder::cli::embed::{Engine, FolderStage, GivenLists, Request};
use wordladder::{Batch, Dictionary, FolderJob, Input, Solver};

use crate::folders::{reported, results};
use crate::support::{Folder, PAIRS, SOLVED, gzip, put, with_files};

const SOLVE: &str = "solve in -d words -o out/";

/// Three parts, all done.
fn finished() -> Folder {
    let folder = with_files(&[("in/a", PAIRS), ("in/b", PAIRS), ("in/c", PAIRS)]);
    folder.run(SOLVE, "").exits(0);
    folder
}

fn skipped(folder: &Folder, flags: &str) -> u64 {
    reported(folder, &format!("{SOLVE} {flags}"))["parts"]["skipped"].as_u64().unwrap()
}

#[test]
fn only_what_is_missing_or_changed_is_done_again() {
    let folder = finished();
    assert_eq!(skipped(&folder, "-j 1 --memory 100M --strategy pair"), 3);
    for (change, unchanged) in [
        ("rm out/b", 2),
        ("echo cat,mat >> in/b", 2),
        ("touch -t 200101010000 in/a out/c", 1),
        ("echo mine > out/a", 2),
        ("cp in/a in/d", 3),
        ("rm in/d out/d", 3),
        ("mv in old && cp -pR old in", 3),
        ("for record in out/_wordladder/*; do : > $record; done", 0),
        (r#"for r in out/_wordladder/*; do sed 's/"rows":/"rows":1/' $r >new; mv new $r; done"#, 0),
    ] {
        folder.shell(change).exits(0);
        assert_eq!(skipped(&folder, ""), unchanged, "{change}");
        assert_eq!(folder.read("out/a"), SOLVED);
    }
    assert_eq!(folder.shell("ls out/_wordladder").out.lines().count(), 3);
}

#[test]
fn a_change_at_either_end_is_seen_whatever_the_size_and_time() {
    let rows = format!("start,end\n{}", "cat,mat\n".repeat(20_000));
    let folder = with_files(&[("in/a", &rows)]);
    folder.run(SOLVE, "").exits(0);
    for (name, from_end) in [("in/a", false), ("in/a", true), ("out/a", false), ("out/a", true)] {
        let (mut text, path) = (folder.read(name), folder.path(name));
        let time = path.metadata().unwrap().modified().unwrap();
        let at = if from_end { text.rfind("cat") } else { text.find("cat") }.unwrap();
        text.replace_range(at..=at, "b");
        folder.write(name, text);
        File::open(path).unwrap().set_modified(time).unwrap();
        assert_eq!(skipped(&folder, ""), 0);
    }
}

#[test]
fn a_new_first_file_changes_the_other_parts_only_if_it_renames_the_added_columns() {
    let folder = finished();
    put(&folder, "in/1", "End,Start,id\nmat,cat,7\n");
    assert_eq!(skipped(&folder, ""), 3);
    assert!(
        folder.read("out/1").starts_with("End,Start,id,status,") && folder.read("out/a") == SOLVED
    );
    put(&folder, "in/0", "start,end,hops\ncat,mat,9\n");
    assert_eq!(skipped(&folder, ""), 0);
    assert!(folder.read("out/a").starts_with("start,end,ladder_status,"));
}

#[test]
fn other_settings_are_refused_by_name() {
    let folder = finished();
    folder.shell("cp words same && echo cot > more && cat words >> more").exits(0);
    folder.run("solve in -d same -o out", "").exits(0).says("3 skipped");
    for (command, cause) in [
        ("solve -d more", "other words"),
        ("solve -d words --rarity english", "other rarities"),
        ("solve -d words --moves edit", "--moves at its default, and now it is set to \"edit\""),
        ("solve -d words --upper", "--upper at its default, and now it is on"),
        ("solve -d words --columns hops", "--columns"),
        ("solve -d words --format jsonl", "--format"),
        ("solve -d words --encoding latin1", "--encoding"),
        ("solve -d words --start end --end start --shard 5/5", "--end"),
        ("check -d words --answer end", "another command, solve"),
    ] {
        folder.run(&format!("{command} in -o out"), "").refuses(cause).says("--overwrite");
        assert_eq!(results(&folder), ["_SUCCESS", "a", "b", "c"]);
    }
    for record in std::fs::read_dir(folder.path("out/_wordladder")).unwrap() {
        let name = record.unwrap().path().display().to_string();
        folder.write(&name, folder.read(&name).replace(r#""version":2"#, r#""version":99"#));
    }
    folder.run(SOLVE, "").refuses("a later release");
    assert_eq!(skipped(&folder, "--overwrite"), 0);
    make_first_version(&folder, |record| record["settings"]["revision"] = json!("0"));
    folder.run(SOLVE, "").refuses("a release of wordladder that gives other rows");
}

/// Rewrites the records as version 1, which has no checksum.
fn make_first_version(folder: &Folder, change: impl Fn(&mut Value)) {
    for record in std::fs::read_dir(folder.path("out/_wordladder")).unwrap() {
        let name = record.unwrap().path().display().to_string();
        let mut record = folder.json(&name);
        record.as_object_mut().unwrap().remove("checksum");
        record["version"] = json!(1);
        change(&mut record);
        folder.write(&name, record.to_string());
    }
}

#[test]
fn each_file_has_its_own_encoding_in_its_record() {
    let folder = finished();
    put(&folder, "in/d", b"start,end\nc\xe0t,mat\n");
    assert_eq!(skipped(&folder, "--encoding in/d=latin1"), 3);
    assert_eq!(skipped(&folder, "--encoding in/d=latin1"), 4);
    folder
        .run(&format!("{SOLVE} --encoding in/d=cp1251"), "")
        .refuses("out/d: was made with --enc");
}

#[test]
fn a_result_whose_input_is_gone_is_found_though_its_record_is_damaged() {
    let folder = with_files(&[("in/a", PAIRS), ("in/sub/b", PAIRS), ("out/sub/mine", "")]);
    folder.run(SOLVE, "").exits(0);
    folder.shell("mv in/sub/b in/c; for it in out/_wordladder/*; do echo { > $it; done").exits(0);
    folder.run(SOLVE, "").refuses("out/sub/b: is the result of an input that the job no longer");
    folder.run(&format!("{SOLVE} --overwrite"), "").exits(0);
    assert_eq!(results(&folder), ["_SUCCESS", "a", "c", "sub/mine"]);
}

#[test]
fn an_overwrite_that_stops_is_finished_without_the_flag() {
    let folder = finished();
    put(&folder, "in/b", "start,end\ncat,\"bay\n");
    folder.run(&format!("{SOLVE} --upper --overwrite"), "").refuses("in/b");
    put(&folder, "in/b", PAIRS);
    assert_eq!(skipped(&folder, "--upper"), 2);
    assert!(folder.read("out/c").contains("CAT MAT"));
}

#[test]
fn a_shard_overwrites_only_its_own_parts() {
    let folder = finished();
    let report = reported(&folder, &format!("{SOLVE} --upper --overwrite --shard 1/2"));
    assert_eq!(report["parts"], json!({"all": 3, "done": 2, "skipped": 0}));
    assert_eq!(results(&folder), ["a", "b", "c"]);
    assert_eq!(folder.read("out/b"), SOLVED);
    assert_eq!(skipped(&folder, "--upper --overwrite --shard 2/2"), 2);
    assert!(folder.path("out/_SUCCESS").exists() && folder.read("out/b").contains("CAT MAT"));
}

#[test]
fn other_files_and_old_results_go_only_when_asked() {
    let folder = finished();
    folder.shell("cp in/a in/d && echo mine > out/d && echo mine > out/other").exits(0);
    folder.run(SOLVE, "").refuses("out/d: is in the way");
    folder.shell("rm in/d && mkdir in/new && mv in/a in/new/a").exits(0);
    folder.run(SOLVE, "").refuses("out/a: is the result of an input that the job no longer has");
    assert_eq!(results(&folder), ["_SUCCESS", "a", "b", "c", "d", "other"]);
    folder.run(&format!("{SOLVE} --overwrite"), "").exits(0);
    assert_eq!(results(&folder), ["_SUCCESS", "b", "c", "d", "new/a", "other"]);
    assert_eq!(folder.read("out/d"), "mine\n");
}

#[test]
fn a_file_that_cannot_be_read_does_not_stop_the_others() {
    let many = "cat,bay\n".repeat(100_000);
    let cut_off = gzip(PAIRS.repeat(999).as_bytes());
    let damages: [&[u8]; 6] = [
        &cut_off[..cut_off.len() - 20],
        b"start,end\ncat,\"bay\n",
        b"x,y,z\n1,2,3\n",
        b"PAR1 and no footer",
        b"{\"start\":\"cat\",\"end\":\"bay\"}\n[\n",
        &[b"start,end\n", many.as_bytes(), b"c\xe0t,bay\n", many.as_bytes()].concat(),
    ];
    for (damaged, threads) in damages.into_iter().flat_map(|it| [(it, 1), (it, 6)]) {
        let folder = with_files(&[("in/b", PAIRS), ("in/e", PAIRS), ("in/f", PAIRS)]);
        let bad = ["in/a", "in/c", "in/d", "in/g"];
        bad.iter().for_each(|name| put(&folder, name, damaged));
        let ran = folder.run(&format!("{SOLVE} -q -j {threads} --report r.json"), "").exits(2);
        assert_eq!(Vec::from_iter(ran.err.lines().map(|line| &line[7..11])), bad, "{}", ran.err);
        assert_eq!(results(&folder), ["b", "e", "f"]);
        assert_eq!(folder.json("r.json")["parts"], json!({"all": 7, "done": 3, "skipped": 0}));
        bad.iter().for_each(|name| put(&folder, name, PAIRS));
        assert_eq!(skipped(&folder, ""), 3);
        folder.shell("cat out/a out/f; test -e out/_SUCCESS").prints(&SOLVED.repeat(2));
    }
}

#[test]
fn a_file_whose_rows_do_not_fit_its_part_does_not_stop_the_others() {
    let row = |more: &str| format!("{{\"start\":\"cat\",\"end\":\"bay\"{more}}}\n");
    let late = row("").repeat(20_000) + &row(",\"late\":1") + &row("").repeat(30_000);
    let folder = with_files(&[("in/a", &late), ("in/b", &row(""))]);
    folder.run(&format!("{SOLVE} --format csv"), "").exits(2).says("error: in/a").says("late");
    assert_eq!(results(&folder), ["b.csv"]);
}

#[test]
fn the_library_names_every_file_that_it_cannot_read() {
    let bad = "start,end\ncat,\"bay\n";
    let folder = with_files(&[("in/a", bad), ("in/b", PAIRS), ("in/c", bad)]);
    let solver = Solver::new(Dictionary::from_words(["mat"]).unwrap()).unwrap();
    let job = FolderJob::new(Input::open_table(folder.path("in")).unwrap(), folder.path("out"));
    let error = Batch::new(&solver).solve_folder(&job.unwrap()).unwrap_err().to_string();
    assert!(error.contains("in/a, line 2") && error.contains("in/c, line 2"), "{error}");
    assert_eq!(results(&folder), ["b"]);
}

#[test]
fn a_part_whose_input_is_gone_is_kept_or_removed() {
    let folder = finished();
    let before = reported(&folder, SOLVE);
    folder.shell("rm in/a; touch out/a").exits(0);
    folder.run(SOLVE, "").refuses("--orphans keep").says("--orphans remove");
    for action in ["keep", "remove"] {
        let other = format!("{SOLVE} --orphans {action} --format jsonl");
        folder.run(&other, "").refuses("out/a: was made with --format");
    }
    let kept = reported(&folder, &format!("{SOLVE} --orphans keep"));
    for key in ["rows", "status", "hops", "parts", "seconds"] {
        assert_eq!(kept[key], before[key], "{key}");
    }
    assert_eq!(skipped(&folder, "--orphans keep --overwrite"), 1);
    folder.run(&format!("{SOLVE} --orphans keep --overwrite --upper"), "").refuses("out/a");
    folder.write("out/a", "edited");
    folder.run(&format!("{SOLVE} --orphans keep"), "").exits(0).says("out/a: is kept, but");
    assert_eq!(results(&folder), ["_SUCCESS", "a", "b", "c"]);

    assert_eq!(skipped(&folder, "--orphans remove"), 2);
    assert_eq!(results(&folder), ["_SUCCESS", "b", "c"]);
    assert_eq!(skipped(&folder, ""), 2);
    folder.run("solve in -d words -o one --orphans keep", "").refuses("-o FOLDER/");
}

#[test]
fn a_kept_part_must_have_the_jobs_added_columns() {
    let folder = with_files(&[("in/a", "start,end,hops\ncat,mat,9\n")]);
    folder.run(SOLVE, "").exits(0);
    folder.shell("rm in/a; printf 'start,end\\n' > in/b").exits(0);
    folder.run(&format!("{SOLVE} --orphans keep"), "").refuses("out/a: was made with the added");
    assert_eq!(results(&folder), ["_SUCCESS", "a"]);
}

#[test]
fn the_time_is_that_of_the_runs_that_made_the_parts() {
    let folder = with_files(&[("in/a", PAIRS), ("in/b", PAIRS)]);
    let seconds = |flags| reported(&folder, &format!("{SOLVE} {flags}"))["seconds"].as_f64();
    let (first, both) = (seconds("--shard 1/2"), seconds("--shard 2/2"));
    assert!(Some(0.0) < first && first < both);
    assert_eq!(seconds(""), both);
}

#[test]
fn strict_covers_the_parts_of_earlier_runs() {
    let answers = |row: &str| format!("start,end,answer\ncat,mat,cat mat\n{row}\n");
    let folder = with_files(&[("in/a", &answers("cat,,")), ("in/b", &answers("rat,mat,rat mat"))]);
    folder.run(SOLVE, "").exits(0).says("the first on line 3 of in/a");
    folder.run(&format!("{SOLVE} --strict"), "").refuses("in/a, line 3: invalid row");
    let check = "check in -d words -o graded/ --strict --shard";
    for (shard, status) in [("2/2", 0), ("1/2", 1), ("2/2", 1)] {
        folder.run(&format!("{check} {shard}"), "").exits(status);
    }
}

#[test]
fn a_signal_clears_the_temporary_files_and_a_kill_leaves_them_to_the_next_run() {
    let folder = with_files(&[("in/a", PAIRS)]);
    put(&folder, "in/b", format!("start,end\n{}", "cat,bay\n".repeat(300_000)));
    let has_temporary = || folder.shell("ls out/_wordladder").out.contains(".tmp");
    for signal in [15, 9] {
        let mut child = folder.start(&format!("{SOLVE} --overwrite"));
        while !has_temporary() && child.try_wait().unwrap().is_none() {}
        // A run that was quicker than this test has left nothing to clear.
        if child.try_wait().unwrap().is_none() {
            folder.shell(&format!("kill -{signal} {}", child.id()));
        }
        let status = child.wait().unwrap();
        assert!(status.success() || status.signal() == Some(signal));
        assert!(signal == 9 || !has_temporary());
    }
    folder.run(SOLVE, "").exits(0).says("300,002 rows");
    assert_eq!(results(&folder), ["_SUCCESS", "a", "b"]);
}

#[test]
fn spark_can_hand_out_the_shards_itself() {
    let folder = finished();
    let engine = Engine::load(&["-d".into(), folder.path("words").into()], GivenLists::default());
    let (engine, files) = (engine.unwrap(), [folder.path("in"), "-o".into(), folder.path("out")]);
    let run = |stage, flags: &str| {
        let flags = flags.split(' ').map(Into::into).chain(files.iter().map(Into::into));
        let request = Request { stage, ..Request::default() };
        let parts = engine.run("solve", &Vec::from_iter(flags), request).ok()?.parts.unwrap();
        Some((parts.all, parts.done, folder.path("out/_SUCCESS").exists()))
    };
    assert_eq!(run(FolderStage::Prepare, "--upper"), None);
    assert_eq!(run(FolderStage::Prepare, "--upper --overwrite"), Some((3, 0, false)));
    let shard =
        |it| run(FolderStage::Parts, &format!("--upper --overwrite --shard={it}/2")).unwrap();
    assert_eq!([1, 2, 2].map(shard), [(2, 2, false), (1, 1, false), (1, 1, false)]);
    assert_eq!(run(FolderStage::All, "--upper"), Some((3, 3, true)));
}

/// Git keeps no times, so this gives every file the one that its record holds.
fn restore_times(folder: &Folder, job: &str) {
    for entry in std::fs::read_dir(folder.path(&format!("{job}/_wordladder"))).unwrap() {
        let record: Value =
            serde_json::from_slice(&std::fs::read(entry.unwrap().path()).unwrap()).unwrap();
        for (top, stamp) in [("in", "input"), (job, "result")] {
            let [seconds, nanos] = [0, 1].map(|at| record[stamp]["modified"][at].as_u64().unwrap());
            let file = File::open(folder.path(top).join(record["part"].as_str().unwrap())).unwrap();
            file.set_modified(UNIX_EPOCH + Duration::new(seconds, nanos as u32)).unwrap();
        }
    }
}

fn stored_jobs(fixture: &str) -> Folder {
    let (folder, fixture) = (Folder::new(), std::fs::canonicalize(fixture).unwrap());
    folder.shell(&format!("cp -R '{}'/. .", fixture.display())).exits(0);
    folder
}

/// Release 0.1 finished each of these jobs. It misread the input `b`, and no other.
#[test]
fn a_stored_part_that_was_misread_is_not_done() {
    let folder = stored_jobs("fixtures/folder-v1-misread");
    for (job, cause, cure) in [
        ("cp1251", Some("--encoding"), Some("--encoding in/b=cp1251")),
        ("utf16", Some("--encoding"), Some("--encoding in/b=utf-16le")),
        ("von", Some("--header"), None),
        ("two-pairs", Some("--start"), None),
        ("row-names", None, None),
    ] {
        folder.shell(&format!("rm -rf in out; mv {job}/in {job}/out .")).exits(0);
        restore_times(&folder, "out");
        let ran = folder.run(SOLVE, "");
        match cause {
            Some(cause) => ran.refuses(cause),
            None => ran.exits(0).says("1 made, 0 skipped"),
        };
        if let Some(cure) = cure {
            assert!(!folder.path("out/_SUCCESS").exists());
            assert_eq!(skipped(&folder, cure), 1, "{job}");
            assert!(folder.read("out/b").contains("коза"));
        }
    }
}

#[test]
fn a_stored_part_of_parquet_that_is_refused_is_not_done() {
    let folder = stored_jobs("fixtures/folder-v1-misread");
    for (job, status) in [("variant-bare", 2), ("legacy-day", 2), ("legacy-modern", 0)] {
        folder.shell(&format!("rm -rf in out; mv {job}/out .; mkdir in")).exits(0);
        std::fs::copy(format!("fixtures/spark/{job}.parquet"), folder.path("in/b.csv")).unwrap();
        restore_times(&folder, "out");
        let ran = folder.run(&format!("{SOLVE} --format csv"), "").exits(status);
        ran.says(if status == 0 { "1 skipped" } else { "in/b.csv: the column" });
    }
}

#[test]
fn a_stored_part_with_a_bare_formula_is_done_again() {
    let folder = finished();
    for (none_as, skips) in [("-1", 3), ("=1+1", 0)] {
        folder.run(&format!("{SOLVE} --none-as={none_as} --overwrite"), "").exits(0);
        make_first_version(&folder, |_| ());
        assert_eq!(skipped(&folder, &format!("--none-as={none_as}")), skips);
    }
}

#[test]
fn jobs_that_each_version_of_the_records_began_are_finished_and_reported() {
    finish_stored_jobs(
        &stored_jobs("fixtures/folder-v1"),
        &["dropped_rows", "unlisted_rows", "reason", "notes"],
    );
    finish_stored_jobs(&stored_jobs("fixtures/folder-v2"), &[]);
}

/// Each of these jobs has two of its three parts. If the results differ from fresh ones on purpose,
/// raise the command's revision in `folder/settings.rs`, and expect the error here in their place.
fn finish_stored_jobs(folder: &Folder, lacking: &[&str]) {
    let solve = if lacking.is_empty() { "solve --by model" } else { "solve" };
    for (job, command) in [("solved", solve), ("graded", "check --by model")] {
        restore_times(folder, job);
        if job == "graded" && !lacking.is_empty() {
            // Release 0.1 graded by other rules.
            folder.run(&format!("{command} in -d words -o {job}"), "").refuses("gives other rows");
            continue;
        }
        let resumed = reported(folder, &format!("{command} in -d words -o {job}"));
        assert_eq!(resumed["parts"], json!({"all": 3, "done": 3, "skipped": 2}));
        let fresh = reported(folder, &format!("{command} in -d words -o fresh/ --overwrite"));
        let has_note = resumed["notes"].to_string().contains("left out the time");
        let [dropped, seconds] = ["dropped_rows", "seconds"].map(|key| resumed[key].is_null());
        assert_eq!([dropped, seconds, has_note], [!lacking.is_empty(); 3]);
        for (key, value) in fresh.as_object().unwrap() {
            let is_own =
                ["parts", "started", "seconds", "pairs_per_second"].contains(&key.as_str());
            let is_own = is_own || lacking.contains(&key.as_str());
            assert!(is_own || resumed[key] == *value, "{key}: {} and {value}", resumed[key]);
        }
        folder.shell(&format!("diff -r -x _wordladder {job} fresh")).exits(0);
    }
    restore_times(folder, "measured");
    let words = "words in -d words --word end -o measured";
    folder
        .run(words, "")
        .exits(0)
        .says("2 skipped")
        .says("7 rows")
        .says("1  14.3%  the first on line");
}

#[test]
fn a_kept_part_with_other_settings_has_a_remedy_that_works() {
    let folder = finished();
    folder.shell("rm in/a").exits(0);
    let run = |action| folder.run(&format!("{SOLVE} --overwrite --upper --orphans {action}"), "");
    let refused = run("keep").refuses("its input is gone").says("--orphans remove");
    assert!(!refused.err.contains("--overwrite"), "{}", refused.err);
    run("remove").exits(0);
}
