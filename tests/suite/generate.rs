//! `wordladder generate`.

use std::collections::HashMap;

use wordladder::{Dictionary, Puzzle, Recipe, Solver};

use crate::support::{Folder, chain};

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
    generate("").prints("start,end,hops\ntire,tolu,3\ndottle,madmen,11\nstory,skald,6\n");
    generate("--seed 7 --length 5 --hops 25 --unique")
        .prints("start,end,hops\namigo,cynic,25\nrecon,adore,25\nrunic,azine,25\n");
    generate("-d english-common --moves edit --length 3-4 --no-shortcut-in english")
        .prints("start,end,hops\nrob,soap,3\nfry,room,5\nsags,bags,1\n");
}

#[test]
fn a_run_begins_any_larger_one_however_it_is_found() {
    // The short run draws at random, and the long ones sweep every pair, in one pass or several.
    let recipe = |rows| Recipe::new(rows).length(5..=5).hops(17..=40).unique(true).seed(3);
    let all = made(&common_words(1 << 30, 2), &recipe(u64::MAX));
    assert!(all.len() > 1000 && all.iter().all(|it| it.hops >= 17 && it.start.len() == 5));
    assert_eq!(made(&common_words(1 << 30, 3), &recipe(5)), all[..5]);
    assert_eq!(made(&common_words(1 << 30, 3), &recipe(1000)), all[..1000]);
    assert!(made(&common_words(28 << 20, 1), &recipe(u64::MAX)) == all);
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
        .says("only 7");
}

#[test]
fn a_request_that_cannot_be_met_says_how_many_exist() {
    let folder = Folder::with_words(&chain(400));
    folder
        .run("generate -d words --rows 99 --hops 399-500 -o out.tsv", "")
        .exits(1)
        .says("only 3 such pairs exist");
    assert_eq!(folder.read("out.tsv").lines().filter(|line| line.ends_with("\t399")).count(), 2);
    assert_eq!(
        folder.run("generate --rows 1 --length 200", "").exits(1).says("only 0").out,
        "start,end,hops\n"
    );
    folder.run("generate --rows 0", "").prints("start,end,hops\n");
    folder.run("generate --rows 1 --hops 6-4", "").refuses("--hops");
}
