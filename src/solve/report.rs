//! The report of `solve`.

use std::collections::BTreeMap;

use foldhash::HashSet;
use maud::{Markup, html};
use serde::Serialize;
use serde_json::Value;

use super::totals::Solved;
use crate::engine::solver::Solver;
use crate::engine::terms::Status;
use crate::run::counts::{WordCounts, add_counts};
use crate::run::pipeline::summary::Summary;
use crate::run::report::chart::{self, AxisScale};
use crate::run::report::facts::{RunFacts, word_counts};
use crate::run::report::numbers::{grouped, percent};
use crate::run::report::page::{self, beside, card_if, cell};
use crate::run::report::provenance::Provenance;
use crate::run::report::{Page, Report};

/// After the very longest ladder, others are kept only while all have no more words than this.
const MOST_WORDS_KEPT: usize = 50_000;

type RowsByHops = BTreeMap<u32, u64>;

impl Report {
    /// The report of [`Batch::solve`](crate::Batch::solve), which is complete if that was run with
    /// [`details`](crate::Batch::details).
    pub fn solve(solver: &Solver, summary: &Summary<Solved>, provenance: &Provenance) -> Self {
        let solved = &summary.results;
        let mut hops = RowsByHops::new();
        solved.hops_by_length.values().for_each(|it| add_counts(&mut hops, it.clone()));
        let of_length = |(&length, &rows): (&usize, &u64)| {
            let hops = solved.hops_by_length.get(&length).cloned().unwrap_or_default();
            (length, LengthFigures { rows, found: hops.values().sum(), hops })
        };
        let ladders = solved.longest().filter_map(|[start, end]| solver.solve(start, end).ladder());
        Self::of(SolvePage {
            run: RunFacts::new(solver, summary, provenance),
            status: solved.statuses.clone(),
            unlisted_rows: solved.unlisted_rows,
            hops,
            by_length: solved.rows_by_length.iter().map(of_length).collect(),
            longest_ladders: first_few(ladders),
            unlisted_endpoints: word_counts(&solved.unlisted),
            unlisted_undercount: solved.unlisted.undercount,
            unlisted: solved.unlisted.clone(),
        })
    }
}

#[derive(Serialize)]
struct SolvePage {
    #[serde(flatten)]
    run: RunFacts,
    status: BTreeMap<Status, u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unlisted_rows: Option<u64>,
    hops: RowsByHops,
    by_length: BTreeMap<usize, LengthFigures>,
    longest_ladders: Vec<Vec<String>>,
    unlisted_endpoints: Value,
    unlisted_undercount: u64,
    #[serde(skip)]
    unlisted: WordCounts,
}

#[derive(Serialize)]
struct LengthFigures {
    rows: u64,
    found: u64,
    hops: RowsByHops,
}

impl SolvePage {
    fn length_card(&self) -> Markup {
        let (unit, caption) = match self.run.has_sounds() {
            true => (
                "Sounds",
                "Valid rows by the sounds in their start word, or 0 if it has no pronunciation.",
            ),
            false => ("Letters", "Valid rows by the letters in their start word."),
        };
        let row = |(length, &LengthFigures { rows, found, ref hops }): (&usize, _)| {
            vec![
                cell(length.to_string()),
                cell(grouped(rows)),
                html! { (chart::meter(found, rows)) span.share { (percent(found, rows)) } },
                cell(mean(hops)),
                cell(hops.keys().last().map_or("–".into(), |&most| grouped(most.into()))),
            ]
        };
        let headings = [unit, "Rows", "Solved", "Mean hops", "Most hops"];
        let table = || page::table(&headings, self.by_length.iter().map(row));
        card_if("By word length", caption, (!self.by_length.is_empty()).then(table))
    }
}

impl Page for SolvePage {
    fn html(&self) -> Markup {
        let Self { run, status, hops, .. } = self;
        let figures = [
            (grouped(run.rows), "rows".into()),
            (percent(status[&Status::Found], run.rows), "have a ladder".into()),
            (mean(hops), "hops on average".into()),
            run.speed(),
        ];
        let mut unlisted = "Starts and ends that are not in the dictionary.".to_owned();
        if let Some(rows) = self.unlisted_rows {
            unlisted += &format!(" Rows that were solved from or to one: {}.", grouped(rows));
        }
        let best_first = Vec::from_iter(status.iter().rev().map(|(it, &rows)| (it.name(), rows)));
        let ladders =
            html! { @for ladder in unlike(&self.longest_ladders) { (page::ladder(ladder, "")) } };
        let body = html! {
            (beside(
                card_if("Status", "Rows by outcome.", chart::outcomes(&best_first, run.rows)),
                card_if("Hops", "Rows by the moves in their ladder.",
                    chart::columns(&chart::histogram(hops, "row"), &AxisScale::Count, "hops")),
            ))
            (self.length_card())
            (chart::word_card("Unlisted endpoints", &unlisted, &self.unlisted))
            (card_if("Long ladders", "What each move changes is marked.", (!hops.is_empty()).then_some(ladders)))
            (run.html("solve", status[&Status::Invalid]))
        };
        page::page("Ladders for", run.subject(), &figures, body)
    }
}

fn mean(hops: &RowsByHops) -> String {
    let total: f64 = hops.iter().map(|(&hops, &rows)| f64::from(hops) * rows as f64).sum();
    match hops.values().sum::<u64>() {
        0 => "–".into(),
        rows => format!("{:.1}", total / rows as f64),
    }
}

/// Those that have at most a third of their words from the ones before.
fn unlike(ladders: &[Vec<String>]) -> impl Iterator<Item = &Vec<String>> {
    let mut seen = HashSet::default();
    ladders.iter().filter(move |ladder| {
        3 * ladder.iter().filter(|&word| !seen.insert(word)).count() <= ladder.len()
    })
}

fn first_few(ladders: impl Iterator<Item = Vec<String>>) -> Vec<Vec<String>> {
    let mut words = 0;
    let fits = |ladder: &Vec<String>| {
        words += ladder.len();
        words == ladder.len() || words <= MOST_WORDS_KEPT
    };
    ladders.take_while(fits).collect()
}
