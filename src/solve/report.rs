//! The report of `solve`.

use std::collections::BTreeMap;

use foldhash::HashSet;
use maud::{Markup, html};
use serde::Serialize;
use serde_json::Value;

use super::faults::Faults;
use super::totals::{RowsByStatus, Solved};
use crate::base::numbers::{grouped, percent};
use crate::engine::solver::Solver;
use crate::engine::terms::{Reason, Status};
use crate::run::counts::add_counts;
use crate::run::pipeline::summary::Summary;
use crate::run::report::chart::{self, AxisScale};
use crate::run::report::facts::{RunFacts, word_counts};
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
        let of_value = |(value, rows): (&String, &RowsByStatus)| {
            let status = Status::ALL.iter().map(|it| (*it, rows.get(it).copied().unwrap_or(0)));
            (value.clone(), ValueFigures { rows: rows.values().sum(), status: status.collect() })
        };
        let ladders = solved.longest().filter_map(|[start, end]| solver.solve(start, end).ladder());
        Self::of(SolvePage {
            run: RunFacts::new(solver, summary, provenance),
            status: solved.statuses.clone(),
            reason: solved.reasons.clone(),
            by: solved.by.iter().map(of_value).collect(),
            unlisted_rows: solved.unlisted_rows,
            median_hops: percentile(&hops, 50),
            p95_hops: percentile(&hops, 95),
            hops,
            by_length: solved.rows_by_length.iter().map(of_length).collect(),
            longest_ladders: first_few(ladders),
            stepped_on: word_counts(&solved.stepped_on),
            unlisted_endpoints: word_counts(&solved.unlisted),
            unlisted_undercount: solved.unlisted.undercount,
            solved: solved.clone(),
        })
    }
}

#[derive(Serialize)]
struct SolvePage {
    #[serde(flatten)]
    run: RunFacts,
    status: RowsByStatus,
    reason: BTreeMap<Reason, u64>,
    by: BTreeMap<String, ValueFigures>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unlisted_rows: Option<u64>,
    median_hops: Option<u32>,
    p95_hops: Option<u32>,
    hops: RowsByHops,
    by_length: BTreeMap<usize, LengthFigures>,
    longest_ladders: Vec<Vec<String>>,
    stepped_on: Value,
    unlisted_endpoints: Value,
    unlisted_undercount: u64,
    #[serde(skip)]
    solved: Solved,
}

#[derive(Serialize)]
struct ValueFigures {
    rows: u64,
    status: RowsByStatus,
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
                cell(hops_text(percentile(hops, 50))),
                cell(hops_text(percentile(hops, 100))),
            ]
        };
        let headings = [unit, "Rows", "Solved", "Median hops", "Most hops"];
        let table = || page::table(&headings, self.by_length.iter().map(row));
        card_if("By word length", caption, (!self.by_length.is_empty()).then(table))
    }
}

impl Page for SolvePage {
    fn html(&self) -> Markup {
        let (Self { run, status, hops, .. }, faults) = (self, Faults::of(&self.solved));
        let invalid = status[&Status::Invalid];
        let figures = [
            (grouped(run.rows), "rows".into()),
            (grouped(invalid), format!("invalid ({})", percent(invalid, run.rows))),
            (percent(status[&Status::Found], run.rows), "have a ladder".into()),
            (hops_text(self.median_hops), "moves (hops) in the median ladder".into()),
            (hops_text(self.p95_hops), "moves at the 95th percentile".into()),
        ];
        let mut unlisted = "Starts and ends that are not in the dictionary.".to_owned();
        if let Some(rows) = self.unlisted_rows {
            unlisted += &format!(" Rows that were solved from or to one: {}.", grouped(rows));
        }
        let ladders =
            html! { @for ladder in unlike(&self.longest_ladders) { (page::ladder(ladder, "")) } };
        let body = html! {
            (run.opening())
            (faults.alerts())
            (page::headlines(&figures))
            (faults.status_card())
            (faults.value_card())
            (run.invalid_rows(invalid))
            (chart::word_card("Unlisted endpoints", &unlisted, &self.solved.unlisted))
            (beside(
                card_if("Hops", "Rows by the moves in their ladder.",
                    chart::columns(&chart::histogram(hops, "row"), &AxisScale::Count, "hops")),
                self.length_card(),
            ))
            (run.closing("solve"))
            (card_if("Long ladders", "What each move changes is marked.", (!hops.is_empty()).then_some(ladders)))
        };
        page::page("Ladders for", run.subject(), &[], body)
    }
}

/// The fewest hops that are enough for this many of every 100 ladders.
fn percentile(hops: &RowsByHops, percent: u64) -> Option<u32> {
    let (rank, mut seen) = ((hops.values().sum::<u64>() * percent).div_ceil(100), 0);
    hops.iter().find_map(|(&hops, rows)| {
        seen += rows;
        (seen >= rank).then_some(hops)
    })
}

fn hops_text(hops: Option<u32>) -> String {
    hops.map_or("–".into(), |hops| grouped(hops.into()))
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
