//! Words that are the same in every row: given by `--from` and `--to`, or in a file's path.
#![cfg(unix)]

use crate::folders::reported;
use crate::support::{Folder, put, with_files};

const HOPS: &str = "solve -d words --columns hops";

#[test]
fn one_name_marks_the_header_and_a_single_column_without_one_is_a_list() {
    for (flags, rows, expected) in [
        ("--to bay", "id,start\n1,cat\n2,\n", "id,start,hops\n1,cat,3\n2,,\n"),
        ("--to bay", "Week 2\nStart Word;id\ncat;1\n", "Start Word,id,hops\ncat,1,3\n"),
        ("--from cat", "end\nbay\nzzz\n", "end,hops\nbay,3\nzzz,\n"),
        ("--from CAT", "bay\nto\nice cream\nmat\n", "end,hops\nbay,3\nto,\nice cream,\nmat,1\n"),
        ("--to bay --header", "mot\ncat\n", "mot,hops\ncat,3\n"),
        ("--to bay --no-header", "src\n", "start,hops\nsrc,\n"),
        ("--to bay --start mot", "mot,end\ncat,x\n", "mot,end,hops\ncat,x,3\n"),
        ("--from cat --end 2", "1,bay\n", "column1,end,hops\n1,bay,3\n"),
        ("--from cat --to bay", "id\n1\n", "id,hops\n1,3\n"),
        ("--from cat", "", "end,hops\n"),
        ("--from cat", "{\"to\":\"bay\"}\n{}\n", "{\"to\":\"bay\",\"hops\":3}\n{\"hops\":null}\n"),
    ] {
        Folder::new().run(&format!("{HOPS} {flags}"), rows).prints(expected);
    }
}

#[test]
fn a_given_word_gives_what_a_column_of_it_would() {
    let folder = Folder::new();
    let words = ["cat", "MAT", "zzz", "\"may\"", " ray", "-at", "cats"].repeat(3000);
    for (flag, header, pair) in [("to", "start", "{},bay"), ("from", "end", "bay,{}")] {
        let pairs = String::from_iter(words.iter().map(|word| pair.replace("{}", word) + "\n"));
        let added = |flags: &str, rows: String, own: usize| {
            let out = folder.run(&format!("solve -d words {flags}"), rows).exits(0).out;
            Vec::from_iter(out.lines().map(|line| line.split(',').skip(own).collect::<String>()))
        };
        let given = added(&format!("--{flag} bay"), format!("{header}\n{}", words.join("\r\n")), 1);
        assert!(given == added("", format!("start,end\n{pairs}"), 2));
    }
}

#[test]
fn answers_to_one_puzzle_need_no_words() {
    let check = "check -d words --from cat --to bay --columns verdict";
    for (rows, expected) in [
        ("answer\ncat mat may bay\ncat bay\n", "cat mat may bay,optimal\ncat bay,bad_move\n"),
        ("who,answer\nbo,\"cat\nmat\nmay\nbay\"\n", "bay\",optimal\n"),
        ("who,answer\nbo,cat mat may bay,more\n", ",invalid\n"),
        ("{\"answer\":[\"cat\",\"mat\",\"may\",\"bay\"]}\n", "\"optimal\"}\n"),
    ] {
        let out = Folder::new().run(check, rows).exits(0).out;
        assert!(out.ends_with(expected), "{out}");
    }
}

#[test]
fn a_word_with_two_sources_or_none_is_refused() {
    for (flags, rows, cause) in [
        ("--to bay", "start,end\ncat,may\n", "--to is for rows with no such word"),
        ("--from cat", "{\"src\":\"a\",\"dst\":\"b\"}", "these have \"src\""),
        ("--to bay --end 2", "cat,may\n", "leave out --end"),
        ("--to=", "cat\n", "--to takes a word"),
        ("--to bay", "cat,may\n", "found no start among"),
        ("--from cat --to bay", "who\nann\n", "--header or --no-header"),
    ] {
        Folder::new().run(&format!("{HOPS} {flags}"), rows).refuses(cause);
    }
}

#[test]
fn a_folder_is_not_resumed_with_another_word() {
    let folder = with_files(&[("in/a", "end\nbay\n"), ("in/b", "may\n")]);
    let solve = |word: &str| format!("{HOPS} in -o out/ --from {word}");
    folder.run(&solve("cat"), "").exits(0);
    assert_eq!(folder.read("out/b"), "end,hops\nmay,2\n");
    assert_eq!(reported(&folder, &solve("cat"))["parts"]["skipped"], 2);
    folder.run(&solve("mat"), "").refuses("--from");
}

#[test]
fn both_words_may_be_in_the_path() {
    let folder = with_files(&[
        ("in/start=cat/end=bay/a.csv", "id,note\n1,x\n"),
        ("in/start=cat/end=may/a.json", "{\"id\":2,\"note\":[]}\n"),
        ("in/start=mat/end=__HIVE_DEFAULT_PARTITION__/a.json", "{}\n"),
    ]);
    let solve = || folder.run(&format!("{HOPS} in"), "");
    solve().prints("id,note,start,end,hops\n1,x,cat,bay,3\n2,[],cat,may,2\n,,mat,,\n");
    put(&folder, "in/start=a/end=b/a.csv", "cat,mat\n");
    solve().refuses("the words could be in the file or in its path");
    put(&folder, "in/start=a/end=b/a.csv", "r1,NA,7\nr2,3,8\n");
    solve().refuses("may name the columns or be a row");
}

#[test]
fn a_row_with_the_word_end_is_not_taken_for_the_header_under_a_path_with_words() {
    let run = |path: &str, rows: &str, flags: &str| {
        with_files(&[(&format!("in/{path}/a"), rows)]).run(&format!("{HOPS} in{flags}"), "")
    };
    let rows = "end,mat\nmay,bay\n";
    run("start=cat", rows, "").refuses("line 1: \"end\" and \"mat\" may name the columns");
    run("start=cat", rows, " --no-header").prints("start,end,hops\nend,mat,\nmay,bay,1\n");
    run("start=cat", rows, " --header").prints("end,mat,start,hops\nmay,bay,cat,2\n");
    run("start=cat", "end,note\nmay,x\n", "").prints("end,note,start,hops\nmay,x,cat,2\n");
    for rows in ["r1,ok,end\nr2,ok,may\n", "r1,ok,start\nr2,ok,may\n"] {
        run("start=cat/end=bay", rows, "").refuses("may name the columns or be a row");
    }
    let own_end = run("start=cat/end=bay", "id,ok,end\nr2,ok,may\n", " --header");
    own_end.prints("id,ok,end,start,hops\nr2,ok,may,cat,2\n");
}

#[test]
fn a_column_with_no_header_is_named_for_the_word_that_the_path_lacks() {
    let folder = with_files(&[("in/start=cat/a", "bay\n")]);
    folder.run(&format!("{HOPS} in --end 1"), "").prints("end,start,hops\nbay,cat,3\n");
}
