//! `wordladder generate`.

mod book;
mod dates;
mod drafts;
mod pair_files;

use std::collections::HashMap;

use wordladder::{Dictionary, Filter, Progress, Puzzle, Recipe, Solver};

use crate::support::{Folder, chain, small_solver};

fn common_words(memory: usize, threads: usize) -> Solver {
    let words = Dictionary::built_in("english-common").unwrap();
    Solver::builder().memory(memory).threads(threads).build(words).unwrap()
}

fn made(solver: &Solver, recipe: &Recipe) -> Vec<Puzzle> {
    solver.generate(recipe).unwrap().collect()
}

/// These bytes are a promise to users. If this fails, the code is wrong, not the test.
#[test]
fn what_a_seed_generates_never_changes() {
    let generate = |flags: &str| Folder::new().run(&format!("generate --rows 3 {flags}"), "");
    generate("").prints("start,end,hops\nbound,meted,12\ncwms,kobs,4\ntoter,mazes,4\n");
    generate("-d english").prints("start,end,hops\ntire,tolu,3\ndottle,madmen,11\nstory,skald,6\n");
    generate("-d english --seed 7 --length 5 --hops 25 --unique")
        .prints("start,end,hops\namigo,cynic,25\nrecon,adore,25\nrunic,azine,25\n");
    generate("-d english-common --moves edit --length 3-4 --no-shortcut-in english")
        .prints("start,end,hops\nrob,soap,3\nfry,room,5\nsags,bags,1\n");
}

/// These are as much a promise.
#[test]
fn what_a_seed_generates_by_schedule_or_from_a_fixed_word_never_changes() {
    let cases = [
        (
            "-d english --schedule 4,5-6,5,none --no-reuse all",
            "toil,faro,4 refit,repel,5 cads,slur,5 traverses,voussoirs,",
        ),
        (
            "-d english --end warx --hops 4 --unique",
            "bawl,warx,4 when,warx,4 need,warx,4 moss,warx,4",
        ),
        (
            "--start cold --schedule 3,none -d english-base --no-shortcut-in english",
            "cold,moon,3 cold,able, cold,boat,3 cold,urge,",
        ),
        (
            "--length 5 --schedule none,6 --endpoints english-base --unique-in english -d english-common",
            "beach,third, check,great,6 price,brief, class,stock,6",
        ),
    ];
    for (flags, rows) in cases {
        let expected = format!("start,end,hops\n{}\n", rows.replace(' ', "\n"));
        Folder::new().run(&format!("generate --rows 4 {flags}"), "").prints(&expected);
    }
    let flags = "--rows 1200 --length 4-5 -d english-base --schedule 3,4-9,none --no-reuse 300";
    let ran = Folder::new().run(&format!("generate {flags}"), "").exits(0);
    assert_eq!(
        ran.out.lines().skip(1198).collect::<Vec<_>>(),
        ["wife,love,3", "slip,post,7", "check,split,"]
    );
}

#[test]
fn the_columns_are_as_solve_writes_them_and_do_not_change_the_pairs() {
    let folder = Folder::new();
    let generate = "generate --rows 300 --length 4 --schedule 5,none";
    let flags = "--columns ladder,rarity,path,length --prefer common --upper --separator ->";
    folder.run(&format!("{generate} --columns status -o pairs.csv"), "").exits(0);
    folder.shell("cut -d, -f1,2 pairs.csv > bare.csv").exits(0);
    for format in ["csv", "jsonl"] {
        let solved = folder.run(&format!("solve bare.csv {flags} --format {format}"), "").exits(0);
        folder.run(&format!("{generate} {flags} --format {format}"), "").prints(&solved.out);
    }
    folder.run(&format!("{generate} --prefer easy"), "").refuses("spelling, common");
}

#[test]
fn a_run_begins_any_larger_one_however_it_is_found() {
    // The short run draws at random, and the long ones sweep every pair, in one pass or several.
    let recipe = |rows| Recipe::new(rows).length(5..=5).hops(17..=40).unique(true).seed(3);
    let all = made(&common_words(1 << 30, 2), &recipe(u64::MAX));
    assert!(all.len() > 1000 && all.iter().all(|it| it.hops >= 17 && it.start.len() == 5));
    assert_eq!(made(&common_words(1 << 30, 3), &recipe(5)), all[..5]);
    assert_eq!(made(&common_words(1 << 30, 3), &recipe(1000)), all[..1000]);
    assert!(made(&common_words(32 << 20, 1), &recipe(u64::MAX)) == all);
}

#[test]
fn each_pair_and_direction_is_as_likely_as_any_other() {
    let solver =
        Solver::new(Dictionary::from_words(["aa", "ab", "bb", "xxx", "xxy"]).unwrap()).unwrap();
    let mut times = HashMap::new();
    for seed in 0..1600 {
        *times.entry(made(&solver, &Recipe::new(1).seed(seed))).or_insert(0) += 1;
    }
    // Four standard deviations either way.
    assert!(
        times.len() == 8 && times.values().all(|times| (147..=253).contains(times)),
        "{times:?}"
    );
}

#[test]
fn an_avoided_word_still_counts_as_a_shortcut() {
    let folder = Folder::with_words(&["aa", "ac", "cc", "cb", "bb"]);
    folder.write("other", "ab");
    folder
        .run("generate -d words --rows 10 --avoid other --no-shortcut-in other", "")
        .exits(1)
        .says("made 7 of");
}

#[test]
fn a_word_that_is_too_rare_is_no_step_but_still_counts_as_a_shortcut() {
    let folder = Folder::new();
    folder.write("counts", "aa 9\nac 9\ncc 8\ncb 5\nbb 9\nab 4\n");
    let flags = "-d counts --rarity counts --max-rarity 1";
    folder.run(&format!("path aa bb {flags}"), "").prints("aa -> ac -> cc -> cb -> bb\n");
    folder
        .run(&format!("path ab bb {flags}"), "")
        .prints("ab -> bb\n")
        .says("ab is avoided or too rare");
    folder
        .run(&format!("generate --rows 10 {flags} --no-shortcut-in counts"), "")
        .exits(1)
        .says("made 7 of");
}

#[test]
fn a_repeated_entry_gives_the_rows_of_the_entries_written_out() {
    let generate = |schedule| {
        let flags = format!("generate -d english-base --rows 30 --schedule {schedule}");
        Folder::new().run(&flags, "").exits(0).out
    };
    assert_eq!(generate("3x2,4-5X3,nonex2,3"), generate("3,3,4-5,4-5,4-5,none,none,3"));
    assert_eq!(generate("3x4000000000,4"), generate("3"));
}

#[test]
fn a_request_that_cannot_be_met_says_how_many_exist() {
    let folder = Folder::with_words(&chain(400));
    folder
        .run("generate -d words --rows 99 --hops 399-500 -o out.tsv", "")
        .exits(1)
        .says("made 3 of the 99 pairs asked for");
    assert_eq!(folder.read("out.tsv").lines().filter(|line| line.ends_with("\t399")).count(), 2);
    assert_eq!(
        folder.run("generate --rows 1 --length 200", "").exits(1).says("made 0 of the 1 pair ").out,
        "start,end,hops\n"
    );
    folder.run("generate --rows 0", "").prints("start,end,hops\n");
    folder.run("generate --rows 1 --hops 6-4", "").refuses("--hops");
}

#[test]
fn a_shortage_names_the_filters_in_use() {
    // A square with a tail, and two words apart.
    let folder = Folder::with_words(&["aa", "ab", "ba", "bb", "bc", "xy", "wxy"]);
    folder.write("ends", "aa\nbb\n");
    folder.write("more", "xb\n");
    let cases = [
        ("", "made 10 of the 99 pairs asked for; the dictionary has no more"),
        ("--length 3", "made 0 of the 99 pairs asked for; no other pair passes --length\n"),
        ("--endpoints ends", "made 1 of the 99 pairs asked for; no other pair passes --endpoints"),
        ("--endpoints ends --unique-in more", "passes --endpoints and --unique-in"),
        ("--start xy", "made 0 of the 99 pairs asked for; no other pair passes --start"),
        ("--start wxy --length 2", "passes --length and --start"),
        ("--hops 2 --unique", "passes --hops and --unique"),
        ("--no-reuse all", "made 2 of the 99 pairs asked for; no other pair passes --no-reuse"),
        ("--end bb --hops 1 --no-reuse all", "passes --end and --hops and --no-reuse"),
        ("--schedule 1,3-4", "at entry 2 of the schedule (3-4), no other pair passes --schedule"),
        ("--schedule none --no-shortcut-in more", "passes --schedule and --no-shortcut-in"),
    ];
    for (flags, reason) in cases {
        folder.run(&format!("generate -d words --rows 99 {flags}"), "").exits(1).says(reason);
    }
}

#[test]
fn a_shortage_is_data_that_names_its_settings() {
    let solver = Solver::new(Dictionary::from_words(["aa", "ab", "bb"]).unwrap()).unwrap();
    let recipe = Recipe::new(9).schedule("2,1".parse().unwrap()).no_reuse(2);
    let mut puzzles = solver.generate(&recipe).unwrap();
    assert_eq!((puzzles.by_ref().count(), puzzles.next()), (1, None));
    let shortage = puzzles.shortage().unwrap();
    assert_eq!(shortage.filter(), Some(Filter::NoReuse));
    assert_eq!(
        shortage.to_string(),
        "at entry 2 of the schedule (1), no other pair passes --schedule and --no-reuse"
    );
    assert!(solver.generate(&recipe.hops(1..=2)).is_err());
}

#[test]
fn a_cancelled_run_is_no_shortage() {
    let (solver, progress) = (small_solver(), Progress::default());
    let mut puzzles = solver.generate(&Recipe::new(99).progress(&progress)).unwrap();
    assert!(puzzles.next().is_some() && progress.fraction().is_some());
    progress.cancel();
    assert_eq!((puzzles.next(), puzzles.shortage()), (None, None));
}

#[test]
fn a_bad_request_is_refused_before_anything_is_written() {
    let folder = Folder::new();
    folder.write("empty", "");
    let cases = [
        ("--schedule 4,,5", "entry 2 of the schedule is \"\""),
        ("--schedule 4,5,8-6", "entry 3 of the schedule is \"8-6\""),
        ("--schedule 0", "from 1 up"),
        ("--schedule 3x2,4x0", "entry 2 of the schedule is \"4x0\""),
        ("--schedule 3x99999999999", "3x20 is twenty of 3"),
        ("--max-rarity 35", "0..=16"),
        ("--max-rarity 0", "no words left after --max-rarity"),
        ("-d words --max-rarity 3", "give --rarity"),
        ("--schedule hard", "4,5,6-8,none"),
        ("--schedule 4 --hops 4", "--hops"),
        ("--no-reuse often", "or all"),
        ("--endpoints empty", "empty: "),
        ("--unique-in missing", "missing"),
        ("--start=", "--start \"\" is not a word"),
        ("--start cat --end CAT", "the same word"),
        ("--columns hops,hops", "names hops twice"),
        ("--upper --case keep", "--upper"),
        ("--endpoints words -o words", "words"),
    ];
    for (flags, reason) in cases {
        assert_eq!(folder.run(&format!("generate --rows 5 {flags}"), "").refuses(reason).out, "");
    }
}

#[test]
fn entries_that_overlap_do_not_starve_each_other() {
    // If the two drew from one order, the second would take every 20 before the first came to it.
    let solver = Solver::new(Dictionary::from_words(chain(1000)).unwrap()).unwrap();
    let puzzles = made(&solver, &Recipe::new(400).schedule("19-20,20".parse().unwrap()));
    let twenties = puzzles.iter().step_by(2).filter(|it| it.hops == 20).count();
    assert!((68..=122).contains(&twenties), "{twenties}");
}

#[test]
fn each_pair_with_no_ladder_is_as_likely_as_any_other() {
    let words = ["aa", "ab", "bb", "xy", "uv", "aaa", "zzz"];
    let solver = Solver::new(Dictionary::from_words(words).unwrap()).unwrap();
    let (recipe, mut times) = (Recipe::new(1).schedule("none".parse().unwrap()), HashMap::new());
    for seed in 0..3200 {
        *times.entry(made(&solver, &recipe.clone().seed(seed))).or_insert(0) += 1;
    }
    assert!(times.len() == 16 && times.values().all(|it| (145..=255).contains(it)), "{times:?}");
}

#[test]
fn the_far_ends_of_a_long_chain_are_found() {
    let solver = Solver::new(Dictionary::from_words(chain(9999)).unwrap()).unwrap();
    assert_eq!(made(&solver, &Recipe::new(99).hops(9990..=9999)).len(), 55);
}
