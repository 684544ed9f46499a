//! The fast look-up, writer and tally against the slow solver: in several scripts, at every size of
//! word, with signs that formats must escape, and however the words are typed.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};
use wordladder::{Batch, Column, Dictionary, Format, OutputFormat, Provenance, Report, Solver};

use crate::support::slow::Slow;
use crate::support::{input, seeded};

/// Their sizes lie on both sides of 15, 16, 32 and 255 bytes.
const SHAPES: [&str; 9] = [
    "[abc]{2,4}",
    "[ab=@-]{2}[ab'-]",
    r#"[ab]{2}[abc,"\\]"#,
    "[абв]{3}я{4,5}",
    "[कखग]{3}म{1,3}",
    "[αβγ]{3}",
    "[aé字]{3}x{11,14}",
    "[abc]{3}x{27,30}",
    "[abc]{3}字{84}x?",
];
const COLUMNS: [&[Column]; 5] = [
    &[Column::Status, Column::Hops, Column::Path],
    &[Column::Path, Column::Length],
    &[Column::Status, Column::Ladder],
    &[Column::Ladder, Column::Hops, Column::Path],
    &[Column::Count, Column::Path],
];
const SEPARATORS: [&str; 6] = [" ", " ", " -> ", ",", "\"", " and after that "];

type Game = (BTreeSet<String>, Vec<[String; 2]>);

fn small_games() -> impl Strategy<Value = Game> {
    select(&SHAPES[..]).prop_flat_map(|shape| game(shape, 12..24, 60))
}

/// These have a few components of several sizes, which meet within a group of ids.
fn large_games() -> impl Strategy<Value = Game> {
    let shapes = [
        "[a-e]{3}(xx)?",
        "[a-e]{3}x{12}(xx)?",
        "[а-д]{3}(яя)?",
        "[क-ङ]{3}म{4}(ममम)?",
        "[a-d][a-d][abé字]{2}",
        "[a-e=@-][a-f]{2}(xx)?",
    ];
    select(shapes.to_vec()).prop_flat_map(|shape| game(shape, 130..170, 120))
}

fn game(shape: &'static str, words: Range<usize>, pairs: usize) -> impl Strategy<Value = Game> {
    (btree_set(shape, words), vec(shape, 3), vec(any::<[Index; 2]>(), pairs)).prop_map(
        |(words, others, picks)| {
            let all: Vec<&String> = words.iter().chain(&others).collect();
            let pairs = picks.iter().map(|pair| pair.map(|it| it.get(&all).to_string())).collect();
            (words, pairs)
        },
    )
}

fn typed(word: &str, style: usize) -> String {
    match style % 4 {
        0 => word.to_uppercase(),
        1 => format!(" {word} "),
        _ => word.to_owned(),
    }
}

fn expected(column: Column, status: &str, ladders: &[Vec<String>], separator: &str) -> Value {
    match (column, ladders.first()) {
        (Column::Status, _) => json!(status),
        (Column::Count, _) => json!(ladders.len()),
        (_, None) => Value::Null,
        (Column::Hops, Some(ladder)) => json!(ladder.len() - 1),
        (Column::Length, Some(ladder)) => json!(ladder.len()),
        (Column::Ladder, Some(ladder)) => json!(ladder),
        (_, Some(ladder)) => json!(ladder.join(separator)),
    }
}

/// No word of these shapes is a number or a lone sign, so each that starts with a sign is guarded.
fn as_cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) if text.starts_with(['=', '@', '-']) => format!("'{text}"),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

proptest! {
    #![proptest_config(seeded(160))]

    #[test]
    fn every_script_and_format_gives_the_slow_solvers_cells(
        (words, pairs) in prop_oneof![7 => small_games(), 1 => large_games()],
        (columns, separator) in (select(&COLUMNS[..]), select(&SEPARATORS[..])),
        (is_json, upper, edit) in any::<(bool, bool, bool)>(),
    ) {
        let moves = if edit { "edit" } else { "change" };
        let builder = Solver::builder().moves(moves.parse().unwrap()).strategy(wordladder::Strategy::Block);
        let solver = builder.build(Dictionary::from_words(&words).unwrap()).unwrap();
        let rows = pairs.iter().enumerate().map(|(row, [start, end])| [typed(start, row), typed(end, row / 4)]);
        let mut file = Vec::new();
        if is_json {
            rows.for_each(|[start, end]| file.extend(format!("{}\n", json!({"start": start, "end": end})).bytes()));
        } else {
            let mut writer = csv::Writer::from_writer(&mut file);
            writer.write_record(["start", "end"]).unwrap();
            rows.for_each(|row| writer.write_record(row).unwrap());
        }
        let format = OutputFormat::default().format(if is_json { Format::JsonLines } else { Format::Csv });
        let batch = Batch::new(&solver).format(format).escape('"').columns(columns).separator(separator);
        let mut out = Vec::new();
        let summary = batch.upper(upper).details(true).solve(input(file), &mut out).unwrap();
        let written: Vec<Vec<Value>> = if is_json {
            let objects = serde_json::Deserializer::from_slice(&out).into_iter::<Value>();
            objects.map(|row| row.unwrap()).map(|row| columns.iter().map(|it| row[it.name()].clone()).collect()).collect()
        } else {
            let records = csv::Reader::from_reader(&out[..]).into_records();
            records.map(|row| row.unwrap().iter().skip(2).map(|cell| json!(cell)).collect()).collect()
        };
        prop_assert_eq!(written.len(), pairs.len());

        let (slow, mut stepped_on, mut by_hops) = (Slow::new(words, moves), BTreeMap::new(), BTreeMap::new());
        for ([start, end], row) in pairs.iter().zip(written) {
            let (status, mut ladders) = slow.solve(start, end);
            if let Some(ladder) = ladders.first_mut() {
                *by_hops.entry((start.chars().count(), ladder.len() as u32 - 1)).or_insert(0) += 1;
                for word in ladder.iter().rev().skip(1).rev().skip(1) {
                    *stepped_on.entry(word.clone()).or_insert(0) += 1;
                }
                ladder.iter_mut().filter(|_| upper).for_each(|word| *word = word.to_uppercase());
            }
            let cells = columns.iter().map(|&column| expected(column, status, &ladders, separator));
            let cells: Vec<Value> = cells.map(|it| if is_json { it } else { json!(as_cell(&it)) }).collect();
            prop_assert_eq!(row, cells);
        }
        let mut stepped_on: Vec<_> = stepped_on.iter().map(|(word, &times)| (&**word, times)).collect();
        stepped_on.sort_by_key(|&(_, times)| std::cmp::Reverse(times));
        stepped_on.truncate(20);
        let report = Report::solve(&solver, &summary, &Provenance::default()).json();
        let report: Value = serde_json::from_str(&report).unwrap();
        let stepped_on = stepped_on.iter().map(|(word, count)| json!({ "word": word, "count": count }));
        prop_assert_eq!(&report["stepped_on"], &Value::from_iter(stepped_on));
        let counted = summary.results.hops_by_length.into_iter().flat_map(|(length, by_hops)| {
            by_hops.into_iter().map(move |(hops, rows)| ((length, hops), rows))
        });
        prop_assert_eq!(counted.collect::<BTreeMap<_, _>>(), by_hops);
    }
}
