//! The report of `check`.

use std::collections::BTreeMap;

use maud::{Markup, html};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::groups::RowsByHops;
use super::leaderboard::{self, Leaderboard};
use super::score::{RowCounts, Score};
use super::terms::Verdict;
use super::totals::{FailedRow, Graded};
use crate::base::error::excerpt;
use crate::base::numbers::{counted, grouped, percent};
use crate::engine::solver::Solver;
use crate::run::pipeline::summary::Summary;
use crate::run::report::chart::{self, AxisScale};
use crate::run::report::facts::{Object, RunFacts, word_counts};
use crate::run::report::page::{self, beside, card_if, masked, pair};
use crate::run::report::provenance::Provenance;
use crate::run::report::{Page, Report};

/// With more lines in the chart of accuracy, their intervals would hide them.
const MOST_LINES_WITH_INTERVALS: usize = 4;

impl Report {
    /// The report of [`Batch::check`](crate::Batch::check), which is complete if that was run with
    /// [`details`](crate::Batch::details).
    pub fn check(solver: &Solver, summary: &Summary<Graded>, provenance: &Provenance) -> Self {
        let run = RunFacts::new(solver, summary, provenance);
        Self::of(CheckPage { run, graded: summary.results.clone() })
    }
}

#[derive(Serialize)]
struct CheckPage {
    #[serde(flatten)]
    run: RunFacts,
    #[serde(flatten, serialize_with = "json")]
    graded: Graded,
}

impl Page for CheckPage {
    fn html(&self) -> Markup {
        html(&self.run, &self.graded)
    }
}

fn json<S: Serializer>(graded: &Graded, serializer: S) -> Result<S::Ok, S::Error> {
    let accuracy = |RowCounts { rows, optimal, sound }| {
        Object(vec![("rows", rows), ("optimal", optimal), ("longer", sound - optimal)])
    };
    let by = graded.by.iter().enumerate().map(|(rank, (value, score))| {
        (value, ScoreFigures { score, is_ranked: true, by_hops: graded.groups_by_hops.get(rank) })
    });
    let overall = ScoreFigures { score: &graded.overall, is_ranked: false, by_hops: None };
    let by_hops = by_hops(graded).into_iter().map(|(hops, rows)| (hops, accuracy(rows)));
    let no_ladder = graded.verdicts_by_best.get(&None).map(row_counts).unwrap_or_default();

    let mut map = serializer.serialize_map(None)?;
    map.serialize_entry("verdict", &Object(verdict_counts(&graded.overall)))?;
    map.serialize_entry("overall", &overall)?;
    if let Some(shared) = graded.shared_pairs {
        map.serialize_entry("shared_pairs", &shared)?;
    }
    map.serialize_entry("ranking", &Vec::from_iter(graded.by.iter().map(|(value, _)| value)))?;
    map.serialize_entry("by", &Object(by.collect()))?;
    map.serialize_entry("by_hops", &Object(by_hops.collect()))?;
    map.serialize_entry("no_ladder", &accuracy(no_ladder))?;
    map.serialize_entry("moves_over_best", &graded.moves_over_best)?;
    map.serialize_entry("unknown_words", &word_counts(&graded.unknown_words))?;
    map.serialize_entry("unknown_undercount", &graded.unknown_words.undercount)?;
    map.end()
}

struct ScoreFigures<'a> {
    score: &'a Score,
    /// Whether it is compared with others.
    is_ranked: bool,
    by_hops: Option<&'a RowsByHops>,
}

impl Serialize for ScoreFigures<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (score, mut map) = (self.score, serializer.serialize_map(None)?);
        let no_ladder = vec![("rows", score.no_ladder_rows), ("optimal", score.no_ladder_optimal)];
        map.serialize_entry("rows", &score.rows)?;
        map.serialize_entry("optimal", &score.optimal)?;
        map.serialize_entry("sound", &score.sound)?;
        map.serialize_entry("verdict", &Object(verdict_counts(score)))?;
        map.serialize_entry("no_ladder", &Object(no_ladder))?;
        if let Some(pairs) = score.pairs {
            map.serialize_entry("pairs", &pairs)?;
            map.serialize_entry("optimal_interval", &score.optimal_interval())?;
            map.serialize_entry("pair_interval", &score.optimal_interval())?;
            map.serialize_entry("sound_interval", &score.sound_interval())?;
            if self.is_ranked {
                map.serialize_entry("shared_optimal", &score.shared_optimal)?;
                map.serialize_entry("lead", &score.lead)?;
                map.serialize_entry("lead_interval", &score.lead_interval)?;
                map.serialize_entry("lead_pairs", &score.lead_pairs)?;
            }
        }
        if let Some(by_hops) = self.by_hops {
            map.serialize_entry("by_hops", by_hops)?;
        }
        map.end()
    }
}

fn verdict_counts(score: &Score) -> Vec<(&'static str, u64)> {
    Verdict::BEST_FIRST.iter().map(|&it| (it.name(), score.count(it))).collect()
}

fn row_counts(verdicts: &BTreeMap<Verdict, u64>) -> RowCounts {
    let mut all = RowCounts::default();
    verdicts.iter().for_each(|(&verdict, &rows)| all += RowCounts::of(verdict, rows));
    all
}

fn by_hops(graded: &Graded) -> RowsByHops {
    let by_best = graded.verdicts_by_best.iter();
    let by_hops = by_best.filter_map(|(&best, verdicts)| Some((best?, row_counts(verdicts))));
    by_hops.filter(|(_, counts)| counts.rows > 0).collect()
}

fn html(run: &RunFacts, graded: &Graded) -> Markup {
    let (run, total, board) = (run.without_folders(), &graded.overall, Leaderboard::new(graded));
    // The leaderboard comes first: shares over all groups together say little.
    let figures = if graded.by.is_empty() { headlines(total) } else { Vec::new() };
    let over = chart::histogram(&graded.moves_over_best, "ladder");
    let over = chart::columns(&over, &AxisScale::Count, "extra moves");
    let body = html! {
        (run.opening())
        (page::headlines(&figures))
        (board.html())
        (accuracy_card(graded, &board))
        (beside(
            card_if("Verdicts", "A faulty answer counts under its first fault.", chart::outcomes(&verdict_counts(total), total.rows)),
            chart::word_card("Commonest unknown words", "Each was an answer's first fault.", &graded.unknown_words),
        ))
        (card_if("Moves over the best", "Sound ladders only.", over.filter(|_| total.sound > total.optimal)))
        (card_if("What went wrong", "A few for each verdict, with the faulty word marked.", failures(graded)))
        (run.invalid_rows(total.count(Verdict::Invalid)))
        (run.closing("check"))
    };
    page::page("Grades for", run.subject(), &[], body)
}

/// The figures at the top of a page that has no leaderboard.
fn headlines(total: &Score) -> Vec<(String, String)> {
    let share = |part, name: &str, interval: [f64; 2]| {
        let [low, high] = interval.map(|share| 100.0 * share);
        let interval = match total.pairs {
            _ if total.graded() == 0 => String::new(),
            Some(_) => format!(", 95% CI {low:.1}–{high:.1}"),
            None => ", over too many pairs to give an interval".into(),
        };
        (percent(part, total.graded()), format!("{name}{interval}"))
    };
    let mut figures = vec![
        (grouped(total.rows), "answers".into()),
        share(total.optimal, "optimal", total.optimal_interval()),
        share(total.sound, "sound", total.sound_interval()),
    ];
    let calls = [(Verdict::Failed, "failed, and in no share"), (Verdict::Truncated, "truncated")];
    let calls = calls.into_iter().filter(|&(verdict, _)| total.count(verdict) > 0);
    figures.extend(calls.map(|(verdict, name)| (grouped(total.count(verdict)), name.into())));
    figures
}

fn accuracy_card(graded: &Graded, board: &Leaderboard) -> Markup {
    // An interval for each number of hops would take a pair's repeats as independent.
    let asks_pairs_once =
        |score: &Score| score.pairs == Some(score.graded() - score.count(Verdict::Invalid));
    let (overall, mut lines) = (by_hops(graded), board.lines());
    let mut caption =
        "The share of answers that are optimal, by the pair's fewest hops.".to_owned();
    let is_cut = (1..graded.by.len()).contains(&lines.len());
    let are_independent = if lines.is_empty() {
        lines.push(("all answers", &overall));
        asks_pairs_once(&graded.overall)
    } else {
        graded.by.iter().all(|(_, score)| asks_pairs_once(score))
    };
    let has_intervals = are_independent && lines.len() <= MOST_LINES_WITH_INTERVALS;
    caption.extend(has_intervals.then_some(" Bars are 95% Wilson intervals."));
    caption.extend(is_cut.then_some(" Only the leaders are drawn."));
    card_if("Accuracy by hops", &caption, leaderboard::accuracy(&lines, has_intervals))
}

/// A few failed rows for each verdict. The commonest verdicts come first.
fn failures(graded: &Graded) -> Option<Markup> {
    let mut kinds: Vec<_> = graded.failures.iter().collect();
    let rows = |verdict: &Verdict| graded.overall.count(*verdict);
    kinds.sort_by_key(|(verdict, _)| std::cmp::Reverse(rows(verdict)));
    (!kinds.is_empty()).then(|| html! {
        @for (verdict, kind) in kinds {
            div.failures {
                h3 { code { (verdict) } span { (counted(rows(verdict), "row")) ": " (meaning(*verdict)) } }
                @for failure in kind { (failed_row(failure)) }
            }
        }
    })
}

fn meaning(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Failed => "the call failed, so there is no reply",
        Verdict::Truncated => "the reply was cut off before it marked an answer",
        Verdict::NoAnswer => "the answer is empty",
        Verdict::Unreadable => "the reply holds neither a ladder nor a claim that there is none",
        Verdict::GaveUp => "the answer says that there is no ladder, but there is",
        Verdict::WrongStart => "the first word is not the start",
        Verdict::BadMove => "a word is not one move from the one before",
        Verdict::UnknownWord => "a word is not in the dictionary",
        Verdict::RepeatedWord => "a word comes twice",
        Verdict::WrongEnd => "the last word is not the end",
        Verdict::Invalid | Verdict::Longer | Verdict::Optimal => "",
    }
}

fn failed_row(failure: &FailedRow) -> Markup {
    let FailedRow { row, group, start, end, at, best, said, words, words_before, words_after } =
        failure;
    let is_faulty = |place: usize| *at == Some((words_before + place + 1) as u32);
    html! {
        div.ladder {
            h4 {
                (pair(start, end))
                span {
                    @if !group.is_empty() { bdi { (masked(&excerpt(group))) } ", " }
                    "row " (grouped(*row)) ", "
                    (best.map_or("no ladder".into(), |best| counted(best.into(), "hop") + " at best"))
                }
            }
            @if !said.is_empty() { blockquote { (masked(said)) } }
            @if !words.is_empty() {
                ol {
                    @if *words_before > 0 { li { "…" } }
                    @for (place, word) in words.iter().enumerate() {
                        @let word = html! { bdi { (masked(word)) } };
                        li { @if is_faulty(place) { mark { (word) } } @else { (word) } }
                    }
                    @if *words_after > 0 { li { "…" } }
                }
            }
        }
    }
}
