//! Each preference against the slow solver, on dictionaries large enough for several bands and
//! windows, and for tables that do not fit the cache.

use std::collections::{BTreeMap, BTreeSet};

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use wordladder::{Batch, Column, Dictionary, Moves, Prefer, Solver, SolverBuilder};

use crate::support::slow::Slow;
use crate::support::{Folder, chain, input, seeded, solved};

const COLUMNS: [Column; 4] = [Column::Hops, Column::Rarity, Column::Path, Column::Count];

struct Game {
    rarities: BTreeMap<String, u8>,
    moves: Moves,
}

impl Game {
    fn solver(&self, builder: SolverBuilder) -> Solver {
        let words = Dictionary::from_words(self.rarities.keys()).unwrap();
        builder
            .moves(self.moves)
            .build(words.with_rarities(self.rarities.values().copied()).unwrap())
            .unwrap()
    }

    /// The cells `hops,rarity,path`.
    fn cells(&self, (start, end): &(String, String), prefer: Prefer) -> String {
        let words: BTreeSet<String> = self.rarities.keys().cloned().collect();
        let slow = Slow::new(words, self.moves.name());
        let rarity = |word: &str| u32::from(self.rarities[word]);
        let order: fn([u32; 2]) -> [u32; 2] = match prefer {
            Prefer::Common => |[hops, rarity]| [hops, rarity],
            Prefer::Easy => |[hops, rarity]| [rarity, hops],
            _ => |[hops, _]| [hops, 0],
        };
        let Some(ladder) = slow.lightest([start, end], rarity, order) else { return ",,".into() };
        let between = ladder.iter().take(ladder.len() - 1).skip(1);
        format!(
            "{},{},{}",
            ladder.len() - 1,
            between.map(|it| rarity(it)).sum::<u32>(),
            ladder.join(" ")
        )
    }

    /// Tries every strategy with each of the `builders`, on `copies` of the pairs.
    fn agrees(&self, pairs: &[(String, String)], copies: usize, builders: &[SolverBuilder]) {
        let rows: String = pairs.iter().map(|(start, end)| format!("{start},{end}\n")).collect();
        let plain = self.solver(builders[0]);
        for &prefer in Prefer::ALL {
            let cells: Vec<String> = pairs.iter().map(|pair| self.cells(pair, prefer)).collect();
            let one = self.solver(builders[0].prefer(prefer));
            for ((start, end), cells) in pairs.iter().zip(&cells) {
                let solution = one.solve(start, end);
                let [hops, rarity] = [solution.hops(), solution.rarity()]
                    .map(|it| it.map_or(String::new(), |it| it.to_string()));
                assert_eq!(
                    &format!("{hops},{rarity},{}", solution.ladder().unwrap_or_default().join(" ")),
                    cells
                );
            }
            for width in [3, 4] {
                // Counting easy ladders from unlisted words takes a pair search for every row.
                let copies = if (prefer, width) == (Prefer::Easy, 4) { 1 } else { copies };
                let file = format!("start,end\n{}", rows.repeat(copies));
                let row = |((start, end), cells): (&(String, String), &String)| match width {
                    3 => format!("{start},{end},{cells}"),
                    _ => format!("{start},{end},{cells},{}", plain.solve(start, end).count()),
                };
                let expected: Vec<String> = pairs.iter().zip(&cells).map(row).collect();
                let strategies = wordladder::Strategy::ALL
                    .iter()
                    .filter(|it| copies == 1 || **it != wordladder::Strategy::Pair);
                for builder in
                    strategies.flat_map(|&it| builders.iter().map(move |b| b.strategy(it)))
                {
                    let solver = self.solver(builder.prefer(prefer));
                    let out = solved(&Batch::new(&solver).columns(&COLUMNS[..width]), input(&file));
                    assert_eq!(out.lines().count(), 1 + copies * pairs.len());
                    for (line, expected) in out.lines().skip(1).zip(expected.iter().cycle()) {
                        assert_eq!(line, expected, "{solver:?}");
                    }
                }
            }
        }
    }
}

fn games(
    shape: &'static str,
    words: std::ops::Range<usize>,
    pairs: usize,
) -> impl Strategy<Value = (BTreeMap<String, u8>, Vec<(String, String)>)> {
    (btree_map(shape, select(&[0_u8, 0, 1, 1, 2, 3, 16][..]), words), vec((shape, shape), pairs))
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn every_preference_gives_the_slow_solvers_ladder(
        (rarities, pairs) in select(&["[abc]{1,4}", "[a-e]{3}", "[ab]{5,7}", "[aé字]{3,4}"][..]).prop_flat_map(|shape| games(shape, 1..70, 30)),
        moves in select(Moves::ALL),
    ) {
        Game { rarities, moves }.agrees(&pairs, 1, &[Solver::builder()]);
    }
}

/// The tables take 7 MB, and the smaller memory has no room for them. Most rows have an unlisted
/// endpoint, so their legs fill many windows.
#[test]
fn several_bands_and_windows_and_a_full_cache_change_no_answer() {
    let spell = |number: u32| -> String {
        (0..5).map(|place| char::from(b'a' + (number / 6_u32.pow(place) % 6) as u8)).collect()
    };
    let dice = |number: u32| {
        number.wrapping_mul(0x9e37_79b9).rotate_left(13).wrapping_mul(0x85eb_ca6b) >> 16
    };
    let listed = (0..7776).filter(|&number| dice(number) % 3 == 0);
    let rarities = listed.map(|it| (spell(it), (dice(it + 9000) % 17) as u8)).collect();
    let pairs: Vec<_> = (1..9).map(|row| (spell(dice(row)), spell(dice(row + 50)))).collect();
    let builders = [Solver::builder().threads(2), Solver::builder().threads(1).memory(28 << 20)];
    Game { rarities, moves: Moves::Change }.agrees(&pairs, 2500, &builders);
}

/// Only in a large component do a block's ends start in different layers.
#[test]
fn block_search_agrees_with_pair_search_in_a_large_component() {
    let words = Dictionary::built_in("english-common").unwrap();
    let short: Vec<&str> = words.words().filter(|word| word.len() == 4).collect();
    let pairs = short.iter().zip(short.iter().rev().step_by(7).cycle()).take(300);
    let file: String = pairs.map(|(start, end)| format!("{start},{end}\n")).collect();
    let codes =
        Dictionary::from_words((0..20_000).filter(|it| it % 7 > 0).map(|it| format!("{it:05}")))
            .unwrap();
    let code_file: String =
        (0..300).map(|it| format!("{:05},{:05}\n", it * 61, it * it % 2000)).collect();
    let jobs = [
        (Prefer::Spelling, &[Column::Path][..]),
        (Prefer::Spelling, &[Column::Hops]),
        (Prefer::Spelling, &[Column::Count, Column::Path]),
        (Prefer::Common, &[Column::Path]),
    ];
    for (words, moves, file, jobs) in [
        (words.clone(), Moves::Edit, file, &jobs[..]),
        (codes, Moves::Change, code_file, &jobs[..2]),
    ] {
        for &(prefer, columns) in jobs {
            let [by_block, by_pair] = [wordladder::Strategy::Block, wordladder::Strategy::Pair]
                .map(|it| {
                    let builder = Solver::builder().moves(moves).prefer(prefer).strategy(it);
                    let solver = builder.build(words.clone()).unwrap();
                    solved(&Batch::new(&solver).columns(columns), input(&file))
                });
            assert_eq!(by_block, by_pair);
        }
    }
}

/// A small file's tables are not kept, so each takes the ends of several blocks, and some blocks are
/// split between two.
#[test]
fn tables_for_only_the_ends_in_use_agree_with_pair_search() {
    let words = Dictionary::built_in("english-common").unwrap();
    let short: Vec<&str> = words.words().filter(|word| word.len() <= 4).collect();
    let pairs = short.iter().rev().step_by(7).cycle().zip(&short).enumerate();
    let line = |(row, (start, end))| match row % 50 {
        0 => format!("{start},{end}q\n"),
        _ => format!("{start},{end}\n"),
    };
    let file: String = pairs.map(line).collect();
    for (moves, prefer) in [(Moves::Edit, Prefer::Common), (Moves::Change, Prefer::Easy)] {
        let [by_block, by_pair] =
            [wordladder::Strategy::Block, wordladder::Strategy::Pair].map(|it| {
                let builder = Solver::builder().moves(moves).prefer(prefer).strategy(it);
                let solver = builder.build(words.clone()).unwrap();
                solved(&Batch::new(&solver), input(&file).size(file.len() as u64))
            });
        assert!(by_block.matches(",found,").count() > 1000);
        assert_eq!(by_block, by_pair);
    }
}

#[test]
fn ladders_too_long_for_narrow_lanes_are_still_the_lightest() {
    for hops in [60, 61, 62, 63, 64, 120] {
        let words = chain(hops);
        let pairs = [
            (words[0].clone(), words[hops as usize].clone()),
            (words[9].clone(), words[1].clone()),
        ];
        let rarities = words.into_iter().map(|word| (word, 16)).collect();
        Game { rarities, moves: Moves::Change }.agrees(&pairs, 1, &[Solver::builder()]);
    }
}

#[test]
fn rarities_must_be_known_and_listing_every_ladder_takes_no_preference() {
    let folder = Folder::with_words(&["mat", "may"]);
    folder.run("path cat bay -d words --prefer common", "").refuses("--rarity");
    folder.run("solve -d words --columns rarity", "cat,bay\n").refuses("--rarity");
    folder.run("path cat bay --all --prefer easy", "").refuses("--prefer easy");
    let common = "tears -> sears -> stars -> stare -> stale -> stile -> smile\n";
    folder.run("path tears smile --prefer common", "").prints(common);
}

#[test]
fn a_ladder_can_be_a_list_or_have_any_separator() {
    let solver = Solver::new(Dictionary::from_words(["mät", "mäy"]).unwrap()).unwrap();
    let batch =
        Batch::new(&solver).columns([Column::Ladder, Column::Path]).separator(", ").upper(true);
    assert_eq!(
        solved(&batch, input("from,to\ncät,mäy\ncat,dog\n")),
        "from,to,ladder,path\ncät,mäy,\"[\"\"CÄT\"\",\"\"MÄT\"\",\"\"MÄY\"\"]\",\"CÄT, MÄT, MÄY\"\ncat,dog,,\n"
    );
}
