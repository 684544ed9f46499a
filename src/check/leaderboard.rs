//! The cards of a page that set the values of one column side by side, best first.

use maud::{Markup, html};

use super::groups::RowsByHops;
use super::score::{RowCounts, Score, wilson};
use super::terms::Verdict;
use super::totals::Graded;
use crate::base::numbers::{counted, grouped, percent};
use crate::run::report::chart::tone;
use crate::run::report::page::{card, card_if, value_name};

const MOST_SHOWN: usize = 100;
/// The style sheet has this many colours for the chart of accuracy.
const MOST_LINES: usize = 8;

pub(crate) struct Leaderboard<'a> {
    graded: &'a Graded,
    /// The best values, as they are shown.
    shown: Vec<(String, &'a Score)>,
}

/// A heading, and the cell under it for each score.
type Column<'a> = (&'static str, &'a dyn Fn(&Score) -> Markup);

impl<'a> Leaderboard<'a> {
    pub(crate) fn new(graded: &'a Graded) -> Self {
        let best = graded.by.iter().take(MOST_SHOWN);
        Self { graded, shown: best.map(|(value, score)| (value_name(value), score)).collect() }
    }

    /// The leaders' scores by hops, if those were kept.
    pub(crate) fn lines(&self) -> Vec<AccuracySeries<'_>> {
        let names = self.shown.iter().map(|(name, _)| &**name);
        names.zip(&self.graded.groups_by_hops).take(MOST_LINES).collect()
    }

    pub(crate) fn html(&self) -> Markup {
        html! {
            @if self.shown.is_empty() {
                (ladders(&[("all answers".into(), &self.graded.overall)], &self.graded.overall))
            } @else {
                (self.ranking()) (self.leads()) (ladders(&self.shown, &self.graded.overall)) (self.verdicts())
            }
        }
    }

    fn ranking(&self) -> Markup {
        let Graded { overall, by, shared_pairs, .. } = self.graded;
        let has_different_pairs = self.graded.has_different_pairs();
        let mut caption = "Sound answers are optimal or longer. A failed call is in no share and \
            asks no pair, and a truncated reply is a miss."
            .to_owned();
        if shared_pairs.is_some() {
            caption += " Each share has its 95% Wilson interval, which allows for repeated pairs.";
        }
        if by.len() > MOST_SHOWN {
            caption +=
                &format!(" These are the best {MOST_SHOWN} of {}.", grouped(by.len() as u64));
        }
        let warning = match shared_pairs {
            None => Some(html! {
                b { "There were too many pairs to remember" }
                ", so there are no intervals, and each is ranked by its own share."
            }),
            Some(shared) => has_different_pairs.then(|| html! {
                b { "These were given different pairs" }
                @if overall.count(Verdict::Failed) > 0 { ", or lost some to failed calls" }
                ", so their own shares may not be comparable. "
                @if *shared == 0 { "No pair was answered by all, so each is ranked by its own." } @else {
                    "They are ranked by Shared: the share optimal on the " (counted(*shared, "pair")) " that all answered."
                }
            }),
        };
        let number = |number: u64| html! { (grouped(number)) };
        let count = |verdict| move |it: &Score| number(it.count(verdict));
        let (failed, truncated) = (count(Verdict::Failed), count(Verdict::Truncated));
        let (rows, pairs) =
            (|it: &Score| number(it.rows), |it: &Score| number(it.pairs.unwrap_or(0)));
        let shared = |it: &Score| html! { b { (format!("{:.1}%", 100.0 * it.shared_optimal.unwrap_or(0.0))) } };
        let optimal = |it: &Score| estimate(it, it.optimal, it.optimal_interval());
        let sound = |it: &Score| estimate(it, it.sound, it.sound_interval());

        let mut columns: Vec<Column> =
            vec![("Rows", &rows), ("Failed", &failed), ("Truncated", &truncated)];
        if shared_pairs.is_some() {
            columns.push(("Pairs", &pairs));
        }
        // Where pairs are repeated unevenly, this differs from the share of rows even on the same pairs.
        let differs = |it: &Score| {
            it.shared_optimal.is_some_and(|share| (share - it.shares()[0]).abs() > 1e-9)
        };
        if *shared_pairs > Some(0) && (has_different_pairs || by.iter().any(|(_, it)| differs(it)))
        {
            if !has_different_pairs {
                caption += " The ranking is by Shared, in which each pair counts once.";
            }
            columns.push(("Shared", &shared));
        }
        columns.extend::<[Column; 2]>([("Optimal", &optimal), ("Sound", &sound)]);
        let body = html! {
            @if let Some(warning) = warning { p.warning { (warning) } }
            (table(&self.shown, &columns))
        };
        card("Leaderboard", &caption, body)
    }

    /// Each value against the next.
    fn leads(&self) -> Markup {
        let name = |name: &str| html! { b { bdi { (name) } } };
        let points = |share: f64| format!("{:+.1}", 100.0 * share).replace('-', "−");
        let sentence = |(above, score): &(String, &Score), below: &str| {
            html! {
                @let pairs = counted(score.lead_pairs.unwrap_or(0), "pair");
                @if let (Some(lead), Some([low, high])) = (score.lead, score.lead_interval) {
                    (name(above))
                    @if score.is_tied() { " and " (name(below)) " " mark { "cannot be told apart" } }
                    @else if lead > 0.0 { " is ahead of " (name(below)) }
                    @else { " is " mark { "behind" } " " (name(below)) }
                    " " small { (points(lead)) " points, 95% CI " (points(low)) " to " (points(high)) ", on " (pairs) }
                } @else {
                    (name(above)) " and " (name(below)) " have " (pairs) " in common, too few to compare them"
                }
            }
        };
        let list = (self.shown.len() > 1 && self.graded.shared_pairs.is_some()).then(|| html! {
            ul.leads { @for two in self.shown.windows(2) { li { (sentence(&two[0], &two[1].0)) } } }
        });
        let caption =
            "The difference in the share optimal, pair by pair, on the pairs that both answered.";
        card_if("Each against the next", caption, list)
    }

    fn verdicts(&self) -> Markup {
        let occurs = |verdict: &&Verdict| self.graded.overall.count(**verdict) > 0;
        let verdicts: Vec<_> = Verdict::BEST_FIRST.iter().filter(occurs).collect();
        let shade = |score: &Score, verdict| {
            // The root keeps small shares visible.
            (45.0 * (score.count(verdict) as f64 / score.rows as f64).sqrt()).round()
        };
        let body = html! {
            div.scroll { table.board.verdicts {
                tr { th {} @for verdict in &verdicts { th { (verdict.name().replace('_', " ")) } } }
                @for (name, score) in &self.shown {
                    tr {
                        th scope="row" { bdi { (name) } }
                        @for &&verdict in &verdicts {
                            td class=(tone(verdict.name())) data-name=(verdict) style={ "--share:" (shade(score, verdict)) "%" } {
                                @if let rows @ 1.. = score.count(verdict) { (grouped(rows)) }
                            }
                        }
                    }
                }
            } }
        };
        card(
            "Verdicts of each",
            "Numbers of rows. A faulty answer counts under its first fault.",
            body,
        )
    }
}

/// The share optimal on each kind of pair, if some have no ladder.
fn ladders(scores: &[(String, &Score)], overall: &Score) -> Markup {
    let of =
        |part, whole| html! { b { (percent(part, whole)) } " " small { "of " (grouped(whole)) } };
    let with = |it: &Score| {
        let rows = it.graded() - it.count(Verdict::Invalid) - it.no_ladder_rows;
        of(it.optimal - it.no_ladder_optimal, rows)
    };
    let without = |it: &Score| of(it.no_ladder_optimal, it.no_ladder_rows);
    let constant = |it: &Score| html! { (percent(it.no_ladder_rows, it.graded())) };
    let columns: [Column; 3] =
        [("With a ladder", &with), ("Without", &without), ("Always “none”", &constant)];
    let caption =
        "The share optimal on each kind of pair, and what always saying “none” would score on all.";
    let body = (overall.no_ladder_rows > 0).then(|| table(scores, &columns));
    card_if("Pairs with and without a ladder", caption, body)
}

/// On a narrow screen each score takes several lines, and each cell shows its own heading.
fn table(scores: &[(String, &Score)], columns: &[Column]) -> Markup {
    html! {
        table.board {
            tr { th {} @for (heading, _) in columns { th data-name=(heading) { (heading) } } }
            @for (name, score) in scores {
                tr {
                    th scope="row" { bdi { (name) } }
                    @for (heading, cell) in columns { td data-name=(heading) { (cell(score)) } }
                }
            }
        }
    }
}

/// A share and its interval, in figures and as a dot on a bar.
fn estimate(score: &Score, hits: u64, interval: [f64; 2]) -> Markup {
    let ([low, high], rows) = (interval.map(|share| 100.0 * share), score.graded());
    let has_interval = score.pairs.is_some() && rows > 0;
    html! {
        div.estimate {
            b { (percent(hits, rows)) }
            small { @if has_interval { (format!("{low:.1}–{high:.1}")) } }
            span.range {
                @if has_interval { span style=(format!("left:{low:.1}%;width:{:.1}%", high - low)) {} }
                @if rows > 0 { i style=(format!("left:{:.1}%", 100.0 * hits as f64 / rows as f64)) {} }
            }
        }
    }
}

/// A name, and its scores.
pub(crate) type AccuracySeries<'a> = (&'a str, &'a RowsByHops);

/// The sample of a line that stands before its name.
fn key(number: usize) -> Markup {
    html! {
        svg class={ "key series s" (number) } width="26" height="10" aria-hidden="true" {
            line.step x1="0" x2="26" y1="5" y2="5" {} circle cx="13" cy="5" r="3.5" {}
        }
    }
}

/// Accuracy against hops, with a line for each set of answers.
pub(crate) fn accuracy(lines: &[AccuracySeries], has_intervals: bool) -> Option<Markup> {
    const MOST_POINTS: u32 = 40;
    const HEIGHT: f64 = 240.0;
    let hops = || lines.iter().flat_map(|(_, scores)| scores.keys().copied());
    let (least, most) = (hops().min()?, hops().max()?);
    let width = (most - least) / MOST_POINTS + 1;
    let slots = (most - least) / width + 1;
    // Each line is shifted sideways a little, so that the intervals do not overlap.
    let apart =
        if has_intervals { (0.4 / lines.len() as f64).min(0.012 * f64::from(slots)) } else { 0.0 };
    let x = |slot: u32, shift: f64| {
        format!("{:.2}%", 100.0 * (f64::from(slot) + 0.5 + shift) / f64::from(slots))
    };
    let y = |share: f64| format!("{:.1}", 10.0 + HEIGHT * (1.0 - share));
    let share = |score: &RowCounts| score.optimal as f64 / score.rows as f64;
    let label = |slot: u32| grouped((least + slot * width).into());
    let label_every = slots.div_ceil(36 / (label(slots - 1).len() as u32 + 1));

    let draw = |number: usize, (name, scores): AccuracySeries| {
        let shift = apart * (number as f64 - (lines.len() - 1) as f64 / 2.0);
        let points = binned(scores, least, width);
        html! {
            g class={ "series s" (number) } {
                @for [(from, before), (to, after)] in points.iter().zip(&points[points.len().min(1)..]).map(<[_; 2]>::from) {
                    line.step x1=(x(*from, shift)) y1=(y(share(before))) x2=(x(*to, shift)) y2=(y(share(after))) {}
                }
                @for (slot, score) in &points {
                    @let (at, [low, high]) = (x(*slot, shift), wilson(share(score), score.rows as f64));
                    @if has_intervals { line.interval x1=(at) x2=(at) y1=(y(low)) y2=(y(high)) {} }
                    circle cx=(at) cy=(y(share(score))) r="3.5" {
                        title { (name) " at " (label(*slot)) ": " (percent(score.optimal, score.rows)) " of " (grouped(score.rows)) }
                    }
                }
            }
        }
    };
    Some(html! {
        figure.chart {
            svg role="img" aria-label="Accuracy by hops" width="100%" height=(HEIGHT + 32.0) {
                @for tick in [0, 25, 50, 75, 100] {
                    @let at = y(f64::from(tick) / 100.0);
                    line x1="0" x2="100%" y1=(at) y2=(at) {}
                    text.tick x="-8" y=(at) dy="4" { (tick) "%" }
                }
                @for slot in (0..slots).step_by(label_every as usize) {
                    text x=(x(slot, 0.0)) y=(HEIGHT + 28.0) { (label(slot)) }
                }
                // The leader is drawn last, and so on top.
                @for (number, &line) in lines.iter().enumerate().rev() { (draw(number, line)) }
            }
            figcaption { "fewest hops" @if width > 1 { ", in steps of " (width) } }
        }
        @if lines.len() > 1 {
            ul.legend { @for (number, (name, _)) in lines.iter().enumerate() { li { (key(number)) bdi { (name) } } } }
        }
    })
}

fn binned(scores: &RowsByHops, least: u32, width: u32) -> Vec<(u32, RowCounts)> {
    let mut bins = RowsByHops::new();
    for (hops, score) in scores {
        *bins.entry((hops - least) / width).or_default() += *score;
    }
    bins.into_iter().collect()
}
