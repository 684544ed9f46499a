//! `generate --after`, `--pairs` and `--dates`.

use wordladder::{Dictionary, Filter, PairList, Recipe, Solver};

use crate::support::{Folder, chain, gzip, utf_16, with_files};

const YEAR: &str = "generate --length 4-5 --schedule 3x2,4x2,5x2,6 -d english-base";

/// These bytes are a promise to users, like those of a run without `--after`.
#[test]
fn what_a_seed_generates_after_published_puzzles_never_changes() {
    let folder = Folder::new();
    folder.run(&format!("{YEAR} --no-reuse 90 --rows 500 -o old.csv"), "").exits(0);
    folder
        .run(&format!("{YEAR} --no-reuse 90 --rows 3 --after old.csv"), "")
        .prints("start,end,hops\nrest,bush,4\ncost,lark,5\nsell,name,5\n");
}

#[test]
fn runs_that_follow_each_other_in_any_formats_make_one_longer_run() {
    let folder = Folder::new();
    let whole = folder.run(&format!("{YEAR} --rows 40 --dates 2027-12-01"), "").exits(0).out;
    let earlier = [
        "--rows 10 -o a.csv --dates 2027-12-01",
        "--rows 10 -o b.json.gz --after a.csv --columns ladder --upper",
        "--rows 10 -o c.tsv --after a.csv --after b.json.gz --columns path,count",
    ];
    earlier.iter().for_each(|flags| _ = folder.run(&format!("{YEAR} {flags}"), "").exits(0));
    let flags = "--rows 10 --dates 2027-12-31 --after a.csv --after b.json.gz --after -";
    let last = folder.run(&format!("{YEAR} {flags}"), folder.read("c.tsv")).exits(0);
    assert_eq!(last.err, "");
    assert_eq!(Vec::from_iter(last.out.lines().skip(1)), Vec::from_iter(whole.lines().skip(31)));
}

#[test]
fn published_puzzles_count_however_they_are_saved_and_whatever_their_words() {
    let folder = Folder::with_words(&["aa", "ab", "bb"]);
    let files = [
        b"start,end\nab,aa\ngone,away\n".to_vec(),
        b"Our puzzles\r\n\r\nDay;To;From\r\n1; AB ;AA\r\n2;x;long\r\n".to_vec(),
        gzip(b"{\"start\": \"aa\", \"end\": \"ab\"}\n{\"start\": \"zz\", \"end\": \"zz\"}"),
        utf_16("\u{feff}aa\tab\r\naa\tzz\r\n", u16::to_le_bytes),
    ];
    for file in files {
        folder.write("old", file);
        let ran =
            folder.run("generate -d words --rows 9 --after old --schedule 2,2,1x9 --end bb", "");
        assert_eq!(ran.exits(1).out, "start,end,hops\nab,bb,1\n");
        let ran = folder.run("generate -d words --rows 9 --after old --hops 1", "");
        assert_eq!(ran.exits(1).says("passes --hops and --after").out.lines().count(), 2);
    }
}

#[test]
fn a_published_file_that_could_shift_the_schedule_is_named() {
    let folder = Folder::new();
    folder.write("old.csv", "start,end\nmat,may\n");
    folder.write("torn.csv", "start,end\nmat,ray\n\nrat,\n");
    let run =
        |flags| folder.run(&format!("generate -d words --rows 1 --after old.csv {flags}"), "");
    assert_eq!(run("--after torn.csv").refuses("torn.csv, line 4: pair 3 of --after").out, "");
    run("--after old.csv").exits(0);
    run("--after old.csv --schedule 1,2").refuses("old.csv: mat to may is in an earlier file");
    run("-o old.csv").refuses("also an input");
    run("--after missing.csv").refuses("missing.csv");
    run("--after - --pairs -").refuses("only once");
}

#[test]
fn a_bad_row_in_a_published_folder_is_reported_under_its_own_file() {
    let folder = with_files(&[
        ("old/a.csv", "start,end\nmat,may\n"),
        ("old/b.csv", "start,end\nmat,ray\n\nrat,\n"),
    ]);
    let ran = folder.run("generate -d words --rows 1 --after old", "");
    assert_eq!(ran.refuses("b.csv, line 4: pair 3 of --after").out, "");
}

#[test]
fn no_message_advises_a_flag_that_means_something_else_here() {
    let folder = Folder::new();
    let run = |file| folder.run("generate -d words --rows 1 --pairs -", file);
    let runs = [
        run("a,b,c\nmat,may,1\n").refuses("among the columns \"a\", \"b\", \"c\"; save it as"),
        run("mat,may\n").exits(0).says("the first row is a pair; if that is wrong, save it as"),
        run("start,end\nmat,\"may\n").refuses("not closed"),
    ];
    for ran in runs {
        assert!(!ran.err.contains("--") && ran.err.contains("header start,end"), "{}", ran.err);
    }
}

#[test]
fn each_candidate_that_can_never_be_used_is_counted_once_by_its_reason() {
    let folder =
        Folder::with_words(&["aa", "ab", "ba", "bb", "bc", "cc", "cd", "xy", "aaa", "aab"]);
    folder.write("old", "start,end\nbc,bb\n");
    let candidates = "start,end\nbc,ab\naa,\naa,zz\nzz,aa\nAA,aa\naa,xy\naaa,aab\nba,cd\naa,bb\n\
        bb,bc\nab,bc\naa,ab\nab,cd\n";
    let flags = "--length 2 --hops 1-3 --unique --after old";
    let ran = folder.run(&format!("generate -d words --rows 9 --pairs - {flags}"), candidates);
    let ran = ran.exits(1).says(
        "10 of the 13 candidates in --pairs can never be used: 1 invalid (aa to ); \
         2 with a word that is not listed (aa to zz, …); 1 with one word at both ends (AA to aa); \
         1 with no ladder (aa to xy); 1 ruled out by --length (aaa to aab); \
         1 ruled out by --hops (ab to cd); 1 ruled out by --unique (aa to bb); \
         1 ruled out by --after (bb to bc); 1 repeating an earlier pair (ab to bc)",
    );
    assert_eq!(ran.says("and --pairs").out, "start,end,hops\nbc,ab,2\nba,cd,3\naa,ab,1\n");
}

#[test]
fn a_candidate_that_is_held_back_comes_as_soon_as_its_words_are_free() {
    let words = chain(9);
    let solver = Solver::new(Dictionary::from_words(&words).unwrap()).unwrap();
    let list = [(0, 1), (0, 2), (1, 3), (4, 5), (6, 7), (8, 9), (9, 7)];
    let list = PairList::from_iter(list.map(|(start, end)| (&words[start], &words[end])));
    let mut puzzles = solver.generate(&Recipe::new(9).pairs(list).no_reuse(2)).unwrap();
    let place = |word: String| words.iter().position(|it| *it == word).unwrap();
    let rows: Vec<_> = puzzles.by_ref().map(|it| (place(it.start), place(it.end))).collect();
    assert_eq!(rows, [(0, 1), (4, 5), (0, 2), (1, 3), (6, 7), (8, 9)]);
    assert_eq!(puzzles.shortage().unwrap().filter(), Some(Filter::Pairs));
    assert_eq!(puzzles.write_csv(std::io::sink(), Default::default()).unwrap(), [""; 0]);
}

#[test]
fn a_list_in_memory_names_a_published_pair_that_is_not_words() {
    let solver = Solver::new(Dictionary::from_words(["aa", "ab"]).unwrap()).unwrap();
    let list = PairList::from_iter([("aa\n", "ab"), ("a\nb", "aa"), ("aa", "zz")]);
    let error = solver.generate(&Recipe::new(1).after(list)).unwrap_err();
    assert!(error.to_string().starts_with("pair 2 of --after is not"));
}

#[test]
#[cfg(target_os = "linux")]
fn more_pairs_than_fit_in_memory_are_refused() {
    let folder = Folder::new();
    let long = "a".repeat(250);
    folder.write("long", format!("{long},{long}\n").repeat(70_000));
    for flags in ["--after long", "--pairs long"] {
        let ran = folder.run(&format!("generate -d words --rows 1 --memory 32M {flags}"), "");
        assert_eq!(ran.refuses("--memory").out, "");
    }
}

#[test]
fn each_row_has_the_next_day() {
    let folder = Folder::new();
    for columns in ["hops", "path"] {
        let flags = format!("--rows 3000 --length 4 --dates 2099-12-31 --columns {columns}");
        let ran = folder.run(&format!("generate -d english-base {flags}"), "").exits(0);
        let days: Vec<_> = ran.out.lines().map(|line| line.split_once(',').unwrap().0).collect();
        let expected = ["date", "2099-12-31", "2100-01-01", "2100-03-01", "2108-03-18"];
        assert_eq!([0, 1, 2, 61, 3000].map(|row| days[row]), expected);
    }
    for date in ["2027-02-29", "01-02-27", "2027-1-2", "02/03/2028", "2027-01-01T00:00"] {
        folder.run(&format!("generate --rows 1 --dates {date}"), "").refuses("year-month-day");
    }
    folder.run("generate -d words --rows 1 --dates 9999-12-31", "").exits(0);
    folder.run("generate -d words --rows 2 --dates 9999-12-31", "").refuses("the year 9999");
}
