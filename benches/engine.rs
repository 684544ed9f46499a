//! `cargo bench`. `WORDLADDER_DICT` names a word list to use in place of `english`.
//! Each benchmark checks its result, so that none can get quicker by doing less.

use std::io::{Cursor, sink};
use std::sync::Arc;

use criterion::{BatchSize, Criterion, SamplingMode, Throughput};
use wordladder::{
    Batch, Column, Dictionary, Input, Moves, OutputFormat, Progress, Puzzle, Recipe, Solver,
    Status, Strategy, Verdict,
};

const MILLION: usize = 1_000_000;

fn dictionary() -> Dictionary {
    match std::env::var_os("WORDLADDER_DICT") {
        Some(path) => Input::open_table(path).and_then(Dictionary::read).unwrap(),
        None => Dictionary::built_in("english").unwrap(),
    }
}

/// Pairs that have a ladder, with lengths of 3 to 7 in turn.
fn linked_pairs(words: &Dictionary, rows: usize) -> Vec<Puzzle> {
    let solver = Solver::new(words.clone()).unwrap();
    let recipe = |length| Recipe::new(rows as u64 / 5).length(length..=length);
    let lengths =
        [3, 4, 5, 6, 7].map(|length| solver.generate(&recipe(length)).unwrap().collect::<Vec<_>>());
    (0..rows).map(|row| lengths[row % 5][row / 5 % lengths[row % 5].len()].clone()).collect()
}

fn index(criterion: &mut Criterion) {
    let (words, mut group) = (dictionary(), criterion.benchmark_group("index"));
    group.sample_size(20).throughput(Throughput::Elements(words.len() as u64));
    for &moves in Moves::ALL {
        group.bench_function(moves.name(), |bencher| {
            bencher.iter(|| Solver::builder().moves(moves).build(words.clone()).unwrap());
        });
    }
}

/// On pairs in memory, each time with an empty cache.
fn search(criterion: &mut Criterion) {
    let (words, mut group) = (dictionary(), criterion.benchmark_group("search"));
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for (strategy, rows) in
        [(Strategy::Pair, 10_000), (Strategy::Block, 10_000), (Strategy::Block, MILLION)]
    {
        let pairs = linked_pairs(&words, rows);
        let expected: u32 = pairs.iter().map(|pair| pair.hops).sum();
        let fresh = || Solver::builder().strategy(strategy).build(words.clone()).unwrap();
        let solve = |solver: &mut Solver| {
            let part =
                |rows: std::ops::Range<usize>| pairs[rows].iter().map(|it| (&*it.start, &*it.end));
            let parts = solver.solve_all(
                rows,
                &[Column::Path],
                &Progress::default(),
                part,
                |hops: &mut u32, answer| {
                    *hops += answer.hops().unwrap();
                },
            );
            assert_eq!(parts.unwrap().iter().sum::<u32>(), expected);
        };
        group.throughput(Throughput::Elements(rows as u64));
        group.bench_function(format!("{strategy}/{rows}"), |bencher| {
            bencher.iter_batched_ref(fresh, solve, BatchSize::PerIteration);
        });
    }
}

/// A million rows of each command, from the words to the last byte of output.
fn whole_run(criterion: &mut Criterion) {
    let (words, mut group) = (dictionary(), criterion.benchmark_group("run"));
    group
        .sample_size(10)
        .sampling_mode(SamplingMode::Flat)
        .throughput(Throughput::Elements(MILLION as u64));
    let rows =
        linked_pairs(&words, MILLION).into_iter().map(|it| format!("{},{}\n", it.start, it.end));
    let pairs: Arc<[u8]> =
        ["start,end\n".to_owned()].into_iter().chain(rows).collect::<String>().into_bytes().into();
    let input = |bytes: &Arc<[u8]>| Input::new("input", Cursor::new(Arc::clone(bytes)));
    let fresh = || Solver::new(words.clone()).unwrap();
    let mut ladders = Vec::new();
    Batch::new(&fresh()).solve(input(&pairs), &mut ladders).unwrap();
    let ladders = ladders.into();

    let plain = [Column::Status, Column::Hops, Column::Path];
    let counted = [&plain[..], &[Column::Count]].concat();
    for (name, columns, details) in
        [("solve", &plain[..], false), ("count", &counted, false), ("report", &plain, true)]
    {
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                let summary = Batch::new(&fresh())
                    .columns(columns)
                    .details(details)
                    .solve(input(&pairs), sink());
                assert_eq!(summary.unwrap().results.statuses[&Status::Found], MILLION as u64);
            });
        });
    }
    group.bench_function("check", |bencher| {
        bencher.iter(|| {
            let summary = Batch::new(&fresh()).check(input(&ladders), sink()).unwrap();
            assert_eq!(summary.results.verdicts[&Verdict::Optimal], MILLION as u64);
        });
    });
    group.bench_function("generate", |bencher| {
        bencher.iter(|| {
            let mut puzzles = fresh().generate(&Recipe::new(MILLION as u64)).unwrap();
            puzzles.write_csv(sink(), OutputFormat::default()).unwrap();
            assert_eq!(puzzles.made(), MILLION as u64);
        });
    });
}

/// Prose that tries words and chains on the way, and then the ladder in one of four shapes. Only
/// two of them mark it, so that half the replies are read in full.
fn reply(number: usize, ladder: &[String]) -> String {
    let attempt = |step: &[String]| {
        let (from, to) = (step[0].to_uppercase(), step[1].to_uppercase());
        format!(
            "From **{from}**, I can change one letter at a time. Let me see which words are near, \
             and whether any of them brings us closer:\n- {from} → {to} (a common word)\n\n"
        )
    };
    let items = (1..).zip(ladder).map(|(place, word)| format!("{place}. {word}\n"));
    let answer = match number % 4 {
        0 => format!("<answer>{}</answer>", ladder.join(",")),
        1 => format!("So $\\boxed{{{}}}$", ladder.join(" \\to ")),
        2 => format!("The ladder is: {}. Enjoy!", ladder.join(" → ")),
        _ => format!("Here is the ladder:\n\n{}", items.collect::<String>()),
    };
    ladder.windows(2).map(attempt).chain([answer]).collect()
}

/// Whole replies in memory, extracted and graded.
fn replies(criterion: &mut Criterion) {
    let solver = Solver::new(dictionary()).unwrap();
    let pairs = linked_pairs(solver.dictionary(), 20_000);
    let ladders = pairs.iter().map(|pair| solver.solve(&pair.start, &pair.end).ladder().unwrap());
    let replies: Vec<_> = ladders.enumerate().map(|(at, ladder)| reply(at, &ladder)).collect();
    let mut group = criterion.benchmark_group("replies");
    group.sample_size(10).throughput(Throughput::Bytes(replies.concat().len() as u64));
    group.bench_function("extract", |bencher| {
        bencher.iter(|| {
            let row = |row: usize| (&*pairs[row].start, &*pairs[row].end, &*replies[row]);
            let grades = solver.check_all(pairs.len(), &Progress::default(), |rows| rows.map(row));
            assert!(grades.unwrap().iter().all(|it| it.verdict == Verdict::Optimal));
        });
    });
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    for benchmark in [index, search, whole_run, replies] {
        benchmark(&mut criterion);
    }
    criterion.final_summary();
}
