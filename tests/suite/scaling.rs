//! More threads do no more work, and give the same bytes.

use wordladder::{Batch, Dictionary, Solver};

use crate::support::{Folder, input, solved};

/// One of the counts that a solver shows of itself.
fn count(solver: &Solver, name: &str) -> usize {
    let shown = format!("{solver:?}");
    let (_, rest) = shown.split_once(&format!("{name}: ")).unwrap();
    rest.split([',', ' ']).next().unwrap().parse().unwrap()
}

/// Every pair has a ladder, and so is one leg.
fn pairs_of_codes(rows: usize, ends: usize) -> String {
    let row = |at: usize| format!("1{:04},2{:04}\n", at * 7 % 9973 % 1000, at % ends);
    (0..rows).map(row).collect()
}

fn solver_of_codes(threads: usize, memory: usize) -> Solver {
    let codes = (0..1000).flat_map(|code| [format!("1{code:04}"), format!("2{code:04}")]);
    let builder = Solver::builder().threads(threads).memory(memory);
    builder.build(Dictionary::from_words(codes).unwrap()).unwrap()
}

#[test]
fn no_leg_is_answered_twice_and_no_band_searched_twice() {
    let (rows, mut results) = (2_500_000, Vec::new());
    let pairs = pairs_of_codes(rows, 1000);
    for threads in [2, 64] {
        let solver = solver_of_codes(threads, 4 << 30);
        assert_eq!(solver.threads(), threads);
        results.push(solved(&Batch::new(&solver), input(&pairs)));
        assert_eq!(count(&solver, "legs_answered"), rows, "{threads} threads");
        assert!((1..=4).contains(&count(&solver, "bands_searched")), "{threads} threads");
    }
    assert!(results[0] == results[1]);
}

#[test]
fn the_legs_of_one_end_word_are_shared_out() {
    let pairs = pairs_of_codes(200_000, 1);
    let shared = solved(&Batch::new(&solver_of_codes(8, 1 << 30)), input(&pairs));
    let solver = solver_of_codes(1, 1 << 30);
    for row in shared.lines().skip(1).step_by(997) {
        let cells: Vec<&str> = row.split(',').collect();
        assert_eq!(cells[4], solver.solve(cells[0], cells[1]).ladder().unwrap().join(" "));
    }
    assert_eq!(shared.lines().count(), 200_001);
}

#[test]
fn large_bands_limit_the_searches_and_not_the_threads() {
    let codes = Dictionary::from_words((0..100_000).map(|code| format!("{code:05}"))).unwrap();
    let solver = Solver::builder().threads(16).memory(1 << 30).build(codes).unwrap();
    assert_eq!(solver.threads(), 16);
}

#[test]
fn a_note_names_a_cap_that_leaves_no_thread_idle() {
    let (folder, pair) = (Folder::new(), "start,end\ncold,warm\n");
    let capped = folder.run("solve -j 16 --memory 128M", pair).exits(0).says(" of 16 threads");
    let (_, advice) = capped.err.split_once("threads; --memory ").unwrap();
    let enough = advice.split(' ').next().unwrap();
    let free = folder.run(&format!("solve -j 16 --memory {enough} --report r.json"), pair).exits(0);
    assert!(!free.err.contains("of 16 threads"), "{}", free.err);
    assert_eq!(folder.json("r.json")["threads"], 16);
}
