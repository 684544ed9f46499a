//! Folders as input, and jobs that write a part for each input file.
#![cfg(unix)]

use serde_json::{Value, json};

use crate::support::{Folder, PAIRS, SOLVED, gzip, put, with_files, zstd};

/// The files of `out`, apart from the records.
pub fn results(folder: &Folder) -> Vec<String> {
    let found = folder.shell("cd out && find . -type f ! -name '_*.record' | LC_ALL=C sort");
    found.out.lines().map(|line| line[2..].to_owned()).collect()
}

pub fn reported(folder: &Folder, command: &str) -> Value {
    folder.run(&format!("{command} --report r.json"), "").exits(0);
    folder.json("r.json")
}

const HOPS: &str = "solve in -d words --columns hops";

#[test]
fn files_come_level_by_level_and_hidden_ones_are_left_out() {
    let row = |start: &str| format!("start,end\n{start},mat\n");
    let folder = Folder::new();
    for (name, start) in
        [("a.b", "cat"), ("a/z", "bat"), ("B", "rat"), ("_a/b", "?"), ("a/.b", "?")]
    {
        put(&folder, &format!("in/{name}"), row(start));
    }
    put(&folder, "elsewhere/c", row("fat"));
    folder.shell("ln -s ../elsewhere in/c && ln -s nowhere in/.broken").exits(0);
    folder.run(HOPS, "").prints("start,end,hops\nrat,mat,1\nbat,mat,1\ncat,mat,1\nfat,mat,1\n");
}

#[test]
fn a_hidden_name_is_read_if_it_is_a_column_and_a_half_copied_file_never_is() {
    let folder = with_files(&[("in/_batch=1/a", "start,end\ncat,mat\n")]);
    for name in ["_batch=1/b._COPYING_", "_batch=2._COPYING_/a", "._batch=1", "_batch=1/.a=1.crc"] {
        put(&folder, &format!("in/{name}"), "start,end\ncat,ma");
    }
    folder.run(HOPS, "").prints("start,end,_batch,hops\ncat,mat,1,1\n");
    folder.run(&format!("{HOPS} -o out/"), "").exits(0);
    assert_eq!(results(&folder), ["_SUCCESS", "_batch=1/a"]);
}

#[test]
fn levels_of_the_path_are_text_columns_in_every_form() {
    let folder = with_files(&[
        ("in/day=__HIVE_DEFAULT_PARTITION__/n=1/a", "{\"end\":\"mat\",\"start\":\"rat\"}\n"),
        ("in/day=%3Da%2Cb/plain/n=007/a", "start,end\ncat,mat\n"),
        ("in/n=2/day=x/a", "day,start,end\nown,bat,mat\n"),
    ]);
    let csv = "start,end,day,n,hops\ncat,mat,\"'=a,b\",007,1\nrat,mat,,1,1\nbat,mat,own,2,1\n";
    folder.run(HOPS, "").prints(csv).says("put ' before 1 cell");
    folder.run(&format!("{HOPS} -o all.parquet"), "").exits(0);
    let json = folder.run(&format!("{HOPS} --format jsonl"), "").exits(0).out;
    assert!(json.contains(r#"{"start":"rat","end":"mat","day":null,"n":"1","hops":1}"#), "{json}");
    let again = folder.run("solve all.parquet -d words --columns length --format jsonl", "");
    again.prints(&json.replace('}', ",\"length\":2}"));

    folder.shell("rm -r in/day=%* in/n=2").exits(0);
    folder
        .run(HOPS, "")
        .prints(concat!(r#"{"end":"mat","start":"rat","day":null,"n":"1","hops":1}"#, "\n"));
}

#[test]
fn a_column_of_one_file_may_come_from_the_path_of_another() {
    let folder = with_files(&[
        ("in/a", "day,start,end\n1,cat,mat\n"),
        ("in/day=2/a", "start,end\nrat,mat\n"),
    ]);
    folder.run(HOPS, "").prints("day,start,end,hops\n1,cat,mat,1\n2,rat,mat,1\n");
    put(&folder, "in/day=3/hour=1/a", PAIRS);
    let rows = "1,cat,mat,,1\n2,rat,mat,,1\n3,cat,bay,1,3\n3,cat,zzz,1,\n";
    folder.run(HOPS, "").prints(&format!("day,start,end,hour,hops\n{rows}"));
}

#[test]
fn the_job_reads_columns_of_the_path() {
    let folder = with_files(&[
        ("in/end=bay/who=ann/a.csv", "start,answer\ncat,cat mat may bay\n"),
        ("in/end=may/who=bo/a.jsonl", "{\"start\":\"cat\",\"answer\":\"cat may\"}\n"),
    ]);
    let check = "check in -d words --by who --columns verdict";
    let rows = "cat,cat mat may bay,bay,ann,optimal\ncat,cat may,may,bo,bad_move\n";
    folder.run(check, "").prints(&format!("start,answer,end,who,verdict\n{rows}"));
    let by = &reported(&folder, &format!("{check} -o out/"))["by"];
    assert_eq!([&by["ann"]["optimal"], &by["bo"]["optimal"], &by["bo"]["rows"]], [1, 0, 1]);
    let part = folder.read("out/end=bay/who=ann/a.csv");
    assert_eq!(part, "start,answer,verdict\ncat,cat mat may bay,optimal\n");
}

#[test]
fn folders_that_are_named_like_endpoints_do_not_hide_a_files_own() {
    for (rows, flags) in [("from,to\ncat,mat\n", ""), ("cat,mat\n", "--start 1 --end 2")] {
        let folder = with_files(&[("in/start=2024/end=2025/a", rows)]);
        assert!(folder.run(&format!("{HOPS} {flags}"), "").exits(0).out.ends_with(",1\n"));
    }
}

#[test]
fn what_is_no_plain_table_is_refused() {
    for (change, cause) in [
        ("mv in/a in/_a", "in: the folder has no files"),
        ("ln -s nowhere in/b", "in/b: this link is broken"),
        ("ln -s . in/b", "in/b: this link makes a loop"),
        ("mkfifo in/b", "in/b: is neither"),
        ("mkdir in/_delta_log", "Delta"),
        ("mkdir in/metadata && touch in/metadata/v1.metadata.json", "Iceberg"),
        ("mkdir -p t/_delta_log && mv in t/day=1 && ln -s t/day=1 in", "Delta"),
        ("mkdir -p t/_delta_log t/x && mv in t/x/y && ln -s t/x/y in", "Delta"),
        ("mkdir -p t/_delta_log t/day=1 && ln -s ../t/day=1 in/b", "Delta"),
        ("mkdir -p in/t/_spark_metadata", "in/t: this is a Spark streaming table"),
        ("mkdir -p t/_spark_metadata && mv in t/day=1 && ln -s t/day=1 in", "streaming"),
        (
            "mkdir -p t/metadata t/data; : >t/metadata/1.metadata.json; mv in t/data/01; ln -s t/data/01 in",
            "Iceberg",
        ),
    ] {
        let folder = with_files(&[("in/a", PAIRS)]);
        folder.shell(change).exits(0);
        folder.run(HOPS, "").refuses(cause);
    }
}

#[test]
fn notes_about_many_files_stay_few() {
    let folder = with_files(&[("in/empty", "")]);
    (10..60).for_each(|number| put(&folder, &format!("in/{number}"), "cat,mat\n"));
    for output in ["", "-o out/"] {
        let ran = folder.run(&format!("{HOPS} {output}"), "").exits(0);
        let ran =
            ran.says("in/10 and 49 more files: found no header").says("in/empty: passed over");
        assert_eq!(ran.err.matches("note:").count(), 2);
    }
}

#[test]
fn an_empty_files_part_has_the_form_of_the_first_file_with_its_ending() {
    let object = r#"{"start":"cat","end":"mat"}"#;
    for (ending, first, empty) in [
        (".json", format!("{object}\n"), ""),
        (".json", format!("[{object}]"), "[]\n"),
        ("", format!("{object}\n"), ""),
        (".csv", "start\tend\ncat\tmat\n".into(), "start\tend\thops\n"),
    ] {
        let folder = with_files(&[("in/z.jsonl", "")]);
        for (name, text) in [("a", ""), ("b", &*first), ("c", "")] {
            put(&folder, &format!("in/{name}{ending}"), text);
        }
        folder.run(&format!("{HOPS} -o out/"), "").exits(0);
        assert_eq!(["a", "c"].map(|name| folder.read(&format!("out/{name}{ending}"))), [empty; 2]);
        assert_eq!(folder.read("out/z.jsonl"), "");
    }
}

#[test]
fn each_part_has_its_inputs_form_and_columns() {
    let folder = with_files(&[
        ("in/a.csv", PAIRS),
        ("in/b.txt", "END\tSTART\nmat\tcat\n"),
        ("in/c.json", "[{\"start\":\"cat\",\"end\":\"mat\"}]"),
        ("in/d.json", "{\"start\":\"cat\",\"end\":\"mat\"}\n"),
        ("in/e.csv", ""),
        ("in/f.jsonl", ""),
    ]);
    put(&folder, "in/g", gzip(PAIRS.as_bytes()));
    put(&folder, "in/h.csv.zst", zstd(PAIRS.as_bytes()));
    folder.run("solve in -d words -o out/", "").exits(0).says("8 parts: 8 made, 0 skipped");
    let object = r#"{"start":"cat","end":"mat","status":"found","hops":1,"path":"cat mat"}"#;
    assert_eq!(
        ["a.csv", "b.txt", "c.json", "d.json", "e.csv", "f.jsonl"]
            .map(|it| folder.read(&format!("out/{it}"))),
        [
            SOLVED,
            "END\tSTART\tstatus\thops\tpath\nmat\tcat\tfound\t1\tcat mat\n",
            &format!("[\n{object}\n]\n"),
            &format!("{object}\n"),
            "start,end,status,hops,path\n",
            "",
        ]
    );
    folder.shell("gzip -dc < out/g").prints(SOLVED);
    let packed = std::fs::read(folder.path("out/h.csv.zst")).unwrap();
    assert_eq!(zstd::decode_all(&packed[..]).unwrap(), SOLVED.as_bytes());

    let whole = folder.run("solve in -d words", "").exits(0).out;
    folder.run("solve in -d words --format parquet --overwrite -o out", "").exits(0);
    let names = ["a", "b", "c", "d", "e", "f", "g", "h"].map(|name| format!("{name}.parquet"));
    assert_eq!(results(&folder)[1..], names);
    let again = folder.run("solve out -d words --columns hops", "").exits(0).out;
    let without_last = again.lines().map(|line| line.rsplit_once(',').unwrap().0);
    assert!(without_last.eq(whole.lines()), "{again}");
}

#[test]
fn an_added_column_never_has_the_name_of_one_in_the_path() {
    let folder = with_files(&[("in/hops=3/a", PAIRS)]);
    folder.run(&format!("{HOPS} -o out/"), "").exits(0);
    assert_eq!(folder.read("out/hops=3/a"), "start,end,ladder_hops\ncat,bay,3\ncat,zzz,\n");
    put(&folder, "in/z", PAIRS);
    folder.run(&format!("{HOPS} -o out/"), "").exits(0);
    assert_eq!(folder.read("out/z"), folder.read("out/hops=3/a"));
}

#[test]
fn a_later_file_with_the_name_of_an_added_column_needs_a_prefix() {
    for (name, rows) in [("in/b", "start,end,hops\ncat,mat,9\n"), ("in/hops=9/b", PAIRS)] {
        let folder = with_files(&[("in/a", PAIRS), (name, rows)]);
        let ran = folder.run(&format!("{HOPS} -o out/"), "");
        ran.refuses(&format!("{name}: the column \"hops\"")).says("--prefix");
        assert_eq!(results(&folder), ["a"]);
        folder.run(&format!("{HOPS} -o out/ --prefix my_ --overwrite"), "").exits(0);
    }
}

#[test]
fn no_output_can_reach_an_input() {
    for (setup, arguments, cause) in [
        ("", "in -o in/", "inside an input folder"),
        ("", "in -o out/../in/_new/", "inside an input folder"),
        ("", "in -o in/all.csv", "inside an input folder"),
        ("", "in > in/all.csv", "also an input"),
        ("ln -s in link", "in -o link/new/", "inside an input folder"),
        ("ln -s in/r.json r.json", "in -o out/ --report r.json", "inside an input folder"),
        ("mkdir out; ln -s ../out in/b", "in -o out", "inside an input folder"),
        ("mkdir out; ln -s ../in/sub out/sub", "in -o out", "also an input"),
        ("mkdir out; ln -s ../in/sub/a out/a", "in/sub -o out", "also an input"),
        ("mkdir in/in; cp in/sub/a in/in/b", "in -o ./", "inside an input folder"),
        ("", "in/sub/a -o in/sub", "also an input"),
        ("cp in/sub/a in/words", "in -o ./", "a word list or a report"),
        ("cp in/sub/a a", "a in/sub -o out/", "both a and in/sub/a"),
        ("cp in/sub/a in/sub/a.txt", "in --format csv -o out/", "the result of both"),
        ("cp in/sub/a _SUCCESS", "_SUCCESS -o out/", "kept for the job"),
        ("", "-o out/ < in/sub/a", "standard input"),
    ] {
        let folder = with_files(&[("in/sub/a", PAIRS)]);
        let overwrite = if arguments.contains("all.csv") { "" } else { "--overwrite" };
        folder
            .shell(&format!("{setup}\nwordladder solve -d words {overwrite} {arguments}"))
            .refuses(cause);
        assert_eq!(folder.read("in/sub/a"), PAIRS);
        assert!(!folder.path("out/_wordladder").exists());
    }
    Folder::new().run("solve -d words --shard 1/2", PAIRS).refuses("-o FOLDER/");
}

#[test]
fn an_earlier_result_that_is_now_the_input_is_never_removed() {
    let folder = with_files(&[("a.csv", PAIRS)]);
    folder.run("solve a.csv -d words -o out/ --report out/_report.json", "").exits(0);
    folder
        .run("solve out/a.csv -d words -o out/ --format jsonl --overwrite", "")
        .refuses("also an input");
    assert_eq!(folder.read("out/a.csv"), SOLVED);
}

#[test]
fn a_report_may_lie_in_a_new_folder_however_that_is_spelt() {
    for outputs in ["-o ./out/ --report out/_r.json", "-o out/ --report \"$PWD/out/_r.json\""] {
        let folder = with_files(&[("in/a", PAIRS)]);
        folder.shell(&format!("wordladder {HOPS} {outputs}")).exits(0);
        assert_eq!(folder.json("out/_r.json")["rows"], 2);
    }
}

#[test]
fn words_takes_folders_too() {
    let folder = with_files(&[("in/a", "word\nrat\nzzz\n"), ("in/b", "word\nmay\na b\n")]);
    let words = "words in -d words --columns neighbours -o out/";
    folder.run(&format!("{words} --shard 2/2"), "").exits(0).says("1 still to do");
    folder.run(words, "").says("4 rows").says("unlisted  1").says("line 3 of in/b");
    assert_eq!(folder.read("out/a"), "word,neighbours\nrat,3\nzzz,0\n");
}

#[test]
fn parts_of_any_size_give_the_rows_and_the_report_of_one_file() {
    let folder = Folder::new();
    let pairs =
        folder.run("generate --rows 9000 --length 3-4 -d english-common --columns length", "");
    let mut rows: Vec<&str> = pairs.out.lines().skip(1).collect();
    rows.extend(["cat,qqq,", "cat,,", "cat,qqq,\"two\nlines\""]);
    folder.write("all", format!("start,end,note\n{}\n", rows.join("\n")));
    let cuts = [0, 0, 1, 2, 5, 6000, 6001, 6002, 6003, 8000, 9001, rows.len()];
    for (number, cut) in cuts.windows(2).enumerate() {
        let part = format!("start,end,note\n{}", rows[cut[0]..cut[1]].join("\n"));
        put(&folder, &format!("in/{number:02}"), part);
    }
    // A small cap makes small chunks, so that the large parts take many.
    let solve = "solve -d english-common --memory 32M -j 3";
    let single = reported(&folder, &format!("{solve} all -o one"));
    folder.run(&format!("{solve} in"), "").prints(&folder.read("one"));
    for shard in ["3/3", "1/3", "2/3", "12/12"] {
        assert_eq!(folder.path("out/_SUCCESS").exists(), shard == "12/12");
        folder.run(&format!("{solve} in -o out/ --shard {shard}"), "").exits(0);
    }
    let merged = reported(&folder, &format!("{solve} in -o out/"));
    assert_eq!(merged["parts"], json!({"all": 11, "done": 11, "skipped": 11}));
    let own =
        ["input", "parts", "started", "seconds", "pairs_per_second", "notes", "first_invalid_rows"];
    for (key, value) in single.as_object().unwrap().iter().filter(|it| !own.contains(&&**it.0)) {
        // These counts leave out what was rare in each part.
        let is_approximate = key.contains("stepped");
        assert!(is_approximate || merged[key] == *value, "{key}: {} and {value}", merged[key]);
    }
    assert_eq!(
        merged["first_invalid_rows"],
        json!([{"file": "in/10", "line": 2, "text": "cat,,"}])
    );
    let body = |name: &str| folder.shell(&format!("tail -qn +2 {name}")).exits(0).out;
    assert!(body("out/[0-9]*") == body("one"));
}
