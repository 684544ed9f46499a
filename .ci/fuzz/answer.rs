//! Any text as a pair and an answer: a sound ladder is never shorter than the best, and a pair has
//! as many hops in one direction as in the other.
#![no_main]

use std::sync::LazyLock;

use wordladder::{Dictionary, Moves, Solver};

static SOLVER: LazyLock<Solver> = LazyLock::new(|| {
    let words = ["a", "ab", "b", "abc", "'a", "a.", "é", "ας", "a,b", "-", "q\u{301}", "🇫🇷", "=a"];
    Solver::builder().moves(Moves::Edit).build(Dictionary::from_words(words).unwrap()).unwrap()
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let [start, end, answer] = text.splitn(3, '|').collect::<Vec<_>>()[..] else { return };
    let grade = SOLVER.check(start, end, answer);
    assert!(grade.moves.is_none_or(|moves| moves >= grade.best.unwrap()));
    assert_eq!(grade.best, SOLVER.solve(end, start).hops());
});
