//! Where most spellings are words, as among lock codes, a search is guided by the letters that differ.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use wordladder::{Batch, Dictionary, Solver};

use crate::support::slow::Slow;
use crate::support::{input, seeded, solved};

/// `a` and `š` have the same low byte.
const ALPHABETS: [&str; 3] = ["0123456", "abcdefš", "aбσé字šz"];

fn spellings(alphabet: &str) -> Vec<String> {
    let longer = |words: Vec<String>, _| {
        words
            .iter()
            .flat_map(|word| alphabet.chars().map(move |it| format!("{it}{word}")))
            .collect()
    };
    (0..4).fold(vec!["x".to_owned()], longer)
}

proptest! {
    #![proptest_config(seeded(9))]

    #[test]
    fn every_search_finds_the_canonical_ladder_round_the_holes(
        alphabet in select(&ALPHABETS[..]),
        percent_kept in select(&[45, 70, 97][..]),
        lots in vec(0..100, 2401),
        pairs in vec((0..2401_usize, 0..2401_usize), 400),
    ) {
        let all = spellings(alphabet);
        let kept = all.iter().zip(lots).filter(|(_, lot)| *lot < percent_kept);
        let words: BTreeSet<_> = kept.map(|(word, _)| word.clone()).collect();
        let rows: String = pairs.iter().map(|&(start, end)| format!("{},{}\n", all[start], all[end])).collect();
        let files = wordladder::Strategy::ALL.iter().map(|&strategy| {
            let solver = Solver::builder().strategy(strategy).build(Dictionary::from_words(&words).unwrap());
            solved(&Batch::new(&solver.unwrap()), input(format!("start,end\n{rows}")))
        });
        let files: Vec<_> = files.collect();
        prop_assert!(files.iter().all(|file| *file == files[0]));

        let slow = Slow { words, edit: false, require: (false, false) };
        for (&(start, end), row) in pairs.iter().zip(files[0].lines().skip(1)).take(2) {
            let ladder = slow.solve(&all[start], &all[end]).1.first().map(|it| it.join(" "));
            prop_assert_eq!(row.rsplit(',').next().unwrap(), ladder.unwrap_or_default());
        }
    }
}
