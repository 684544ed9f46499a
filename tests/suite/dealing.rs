//! Which pairs `generate` gives, against the slow dealer and the slow solver.

use std::collections::BTreeSet;

use proptest::collection::{btree_set, vec};
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;
use wordladder::{
    Column, Dictionary, Moves, OutputFormat, PairList, Puzzles, Recipe, Solver, SolverBuilder,
    Strategy as Way,
};

use crate::support::dealer::{Entry, Order, Row};
use crate::support::slow::Slow;
use crate::support::{chain, seeded};

fn orders() -> impl Strategy<Value = Order> {
    select(vec!["[abc]{1,3}", "[a-e]{3}", "[ab]{5,6}", "[aé字😀]{2,3}"]).prop_flat_map(|shape| {
        let list = |most| weighted(0.3, btree_set(shape, 1..most));
        let entry =
            weighted(0.8, (1_u32..4, 0_u32..4).prop_map(|(hops, more)| (hops, hops + more)));
        let words = (btree_set(shape, 5..36), list(90), vec(btree_set(shape, 1..4), 0..3), list(6));
        let fixed = (weighted(0.2, shape), weighted(0.2, shape));
        let flags = (any::<bool>(), prop::bool::weighted(0.3), weighted(0.2, Just((3, 5))));
        let no_reuse = select(vec![0, 1, 2, 3, 7, u64::MAX]);
        (words, fixed, flags, vec(entry, 1..4), no_reuse, any::<u64>()).prop_map(
            |(lists, (start, end), (edit, unique, length), schedule, no_reuse, seed)| {
                let (words, endpoints, no_shortcut_in, unique_in) = lists;
                let end = end.filter(|end| Some(end) != start.as_ref());
                let order = Order { words, edit, seed, length, endpoints, ..Order::default() };
                Order { start, end, schedule, unique, no_shortcut_in, unique_in, no_reuse, ..order }
            },
        )
    })
}

/// Orders with published puzzles, a draft or candidates. Their words are mostly listed or fixed.
fn orders_with_pair_lists() -> impl Strategy<Value = Order> {
    orders().prop_flat_map(|order| {
        let fixed = order.start.iter().chain(&order.end).flat_map(|word| [word; 9]);
        let words: Vec<_> =
            order.words.iter().chain(fixed).cloned().chain(["abd".into()]).collect();
        let pairs = |most| vec((select(words.clone()), select(words.clone())), 0..most);
        let lists = (pairs(30), weighted(0.5, pairs(60)), weighted(0.5, pairs(400)));
        lists.prop_map(move |(after, draft, candidates)| Order {
            after,
            draft: draft.unwrap_or_default(),
            candidates,
            ..order.clone()
        })
    })
}

fn recipe(order: &Order, rows: usize) -> Recipe {
    let list = |words: &BTreeSet<String>| Dictionary::from_words(words).unwrap();
    let spell = |entry: &Entry| entry.map_or("none".into(), |(low, high)| format!("{low}-{high}"));
    let schedule = order.schedule.iter().map(spell).collect::<Vec<_>>().join(",");
    let mut recipe = Recipe::new(rows as u64).seed(order.seed).schedule(schedule.parse().unwrap());
    recipe = order.length.iter().map(|&(low, high)| low..=high).fold(recipe, Recipe::length);
    recipe = order.endpoints.iter().map(list).fold(recipe, Recipe::endpoints);
    recipe = order.no_shortcut_in.iter().map(list).fold(recipe, Recipe::no_shortcut_in);
    recipe = recipe.after(order.after.iter().cloned().collect());
    recipe = recipe.keep(order.draft.iter().cloned().collect());
    recipe = order.candidates.iter().cloned().map(PairList::from_iter).fold(recipe, Recipe::pairs);
    recipe = order.unique_in.iter().map(list).fold(recipe, Recipe::unique_in);
    recipe = order.end.iter().fold(order.start.iter().fold(recipe, Recipe::start), Recipe::end);
    recipe.unique(order.unique).no_reuse(order.no_reuse)
}

fn solver(order: &Order, builder: SolverBuilder) -> Solver {
    let moves = if order.edit { Moves::Edit } else { Moves::Change };
    builder.moves(moves).build(Dictionary::from_words(&order.words).unwrap()).unwrap()
}

fn rows_of(puzzles: &mut Puzzles) -> Vec<Row> {
    puzzles.map(|it| (it.start, it.end, it.has_ladder.then_some(it.hops))).collect()
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn the_rows_are_those_of_the_method_in_the_manual(
        order in prop_oneof![orders(), orders_with_pair_lists()],
        rows in 1_usize..120,
    ) {
        let expected = order.deal(rows);
        // `Pair` never sweeps, and `Block` does whenever it can.
        for &way in Way::ALL {
            let solver = solver(&order, Solver::builder().strategy(way));
            let mut puzzles = solver.generate(&recipe(&order, rows)).unwrap();
            prop_assert_eq!(&rows_of(&mut puzzles), &expected);
            prop_assert_eq!(puzzles.shortage().is_some(), expected.len() < rows);
        }
    }

    #[test]
    fn the_columns_are_those_of_the_slow_solver(order in orders()) {
        let recipe = recipe(&order, 6).columns([Column::Count, Column::Status, Column::Path]);
        let (mut csv, solver) = (Vec::new(), solver(&order, Solver::builder()));
        solver.generate(&recipe).unwrap().write_csv(&mut csv, OutputFormat::default()).unwrap();
        let slow = Slow { words: order.words.clone(), edit: order.edit, ..Slow::default() };
        let mut expected = "start,end,count,status,path\n".to_owned();
        for (start, end, hops) in order.deal(6) {
            let (status, ladders) = slow.solve(&start, &end);
            prop_assert_eq!(hops, ladders.first().map(|ladder| ladder.len() as u32 - 1));
            let path = ladders.first().map_or(String::new(), |ladder| ladder.join(" "));
            expected += &format!("{start},{end},{},{status},{path}\n", ladders.len());
        }
        prop_assert_eq!(String::from_utf8(csv).unwrap(), expected);
    }
}

/// With room to spare, and then with so little that a search is cut into many.
#[track_caller]
fn agrees_however_it_searches(order: &Order, rows: usize) -> usize {
    let expected = order.deal(rows);
    let fewer = rows.min(expected.len()) / 3;
    // A draft's puzzles go on past a row that cannot be filled.
    let beginning =
        if order.draft.is_empty() { expected[..fewer].to_vec() } else { order.deal(fewer) };
    for (memory, threads) in [(1 << 30, 3), (22 << 20, 1)] {
        let solver = solver(order, Solver::builder().memory(memory).threads(threads));
        for (rows, expected) in [(rows, &expected), (fewer, &beginning)] {
            let made = rows_of(&mut solver.generate(&recipe(order, rows)).unwrap());
            assert!(made == *expected, "{rows} rows in {memory} bytes");
        }
    }
    expected.len()
}

#[test]
fn words_that_run_short_are_found_by_exhaustive_searches_in_the_same_order() {
    let common = Dictionary::built_in("english-common").unwrap();
    let words = common.words().filter(|word| word.len() == 4).step_by(2).map(String::from);
    let order = Order { words: words.collect(), ..Order::default() };
    let mixed = vec![Some((3, 9)), None, Some((5, 6))];
    let deal = |schedule: &[Entry], unique, no_reuse, rows| {
        let order = Order { schedule: schedule.to_vec(), unique, no_reuse, ..order.clone() };
        agrees_however_it_searches(&order, rows)
    };
    assert!(deal(&mixed, false, u64::MAX, 2000) < 2000);
    // Nearly every word is held back at any time, and the queues go round many times.
    assert_eq!(deal(&mixed, false, 440, 3000), 3000);
    assert!(deal(&[Some((15, 99))], true, 20, 20_000) < 20_000);
    // Nearly every word is reserved by the rows on one side or the other.
    let order = Order { schedule: mixed, no_reuse: 440, ..order };
    let mut draft: Vec<_> =
        order.deal(900).into_iter().map(|(start, end, _)| (start, end)).collect();
    draft.iter_mut().step_by(7).for_each(|pair| pair.0 = "gone".into());
    assert!(agrees_however_it_searches(&Order { draft, ..order.clone() }, 1000) > 500);
    // Most words are held back from the very first row.
    let after = order.deal(700).into_iter().map(|(start, end, _)| (start, end)).collect();
    assert_eq!(agrees_however_it_searches(&Order { after, ..order }, 600), 600);
}

#[test]
fn a_component_too_deep_for_tables_is_searched_in_the_same_order() {
    let order = Order { words: chain(700).into_iter().collect(), ..Order::default() };
    let schedule = vec![Some((690, 699)), Some((1, 2)), Some((350, 350))];
    assert_eq!(agrees_however_it_searches(&Order { schedule, ..order }, 500), 3 * 65);
}
