//! What went wrong in a run of `solve`, and where: the values of the column `by`, such as days, that
//! have far more of a fault than the rest, and the cards that open the page.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use maud::{Markup, html};

use super::totals::{RowsByStatus, Solved};
use crate::base::numbers::{counted, grouped, percent};
use crate::engine::terms::{Reason, Status};
use crate::run::report::chart::{self, AxisScale, ChartBar};
use crate::run::report::page::{self, card, cell, value_name};

const OUTLIERS_SHOWN: usize = 5;
const WORST_SHOWN: usize = 8;
const MOST_BARS: usize = 100;
const LABEL_CHARACTERS: usize = 11;
/// An outlier has at least this many times the usual share.
const LEAST_RATIO: f64 = 2.0;
/// A value with this many times the share of the others is left out of what is usual, so that
/// several bad ones do not hide each other.
const SUSPECT_RATIO: f64 = 1.5;

/// Some rows, and those among them that have a status.
#[derive(Clone, Copy, Default)]
struct Share {
    part: u64,
    whole: u64,
}

impl Share {
    fn of(rows: &RowsByStatus, status: Status) -> Self {
        Self { part: rows.get(&status).copied().unwrap_or(0), whole: rows.values().sum() }
    }

    fn fraction(self) -> f64 {
        self.part as f64 / self.whole.max(1) as f64
    }

    fn percent(self) -> String {
        percent(self.part, self.whole)
    }

    fn plus(self, other: Self) -> Self {
        Self { part: self.part + other.part, whole: self.whole + other.whole }
    }

    fn minus(self, other: Self) -> Self {
        Self { part: self.part - other.part, whole: self.whole - other.whole }
    }

    fn log_likelihood(self) -> f64 {
        let term = |rows: u64| rows as f64 * (rows.max(1) as f64 / self.whole.max(1) as f64).ln();
        term(self.part) + term(self.whole - self.part)
    }
}

pub(crate) struct Outlier<'a> {
    pub(crate) value: &'a str,
    status: Status,
    own: Share,
    usual: Share,
    evidence: f64,
}

impl fmt::Display for Outlier<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { status, own, usual, .. } = self;
        let (part, whole) = (grouped(own.part), counted(own.whole, "row"));
        write!(f, "{part} of its {whole} ({}) are {status}, ", own.percent())?;
        if usual.part == 0 {
            return f.write_str("where none usually is");
        }
        write!(f, "{:.1} times the usual {}", own.fraction() / usual.fraction(), usual.percent())
    }
}

impl Solved {
    /// The clearest come first.
    pub(crate) fn outliers(&self) -> Vec<Outlier<'_>> {
        outliers(&self.by)
    }
}

fn outliers(by: &BTreeMap<String, RowsByStatus>) -> Vec<Outlier<'_>> {
    // The more values there are, the further chance takes the worst of them.
    let least_evidence = ((by.len() as f64).ln() - 0.5).max(2.0);
    let is_above = |own: Share, others: Share, ratio: f64| {
        own.fraction() >= ratio * others.fraction() && evidence(own, others) > least_evidence
    };
    let mut found = Vec::new();
    for &status in Status::ALL.iter().filter(|&&it| it != Status::Found) {
        let shares = by.iter().map(|(value, rows)| (value, Share::of(rows, status)));
        let all = shares.clone().map(|it| it.1).fold(Share::default(), Share::plus);
        let suspects = shares.filter(|&(_, own)| is_above(own, all.minus(own), SUSPECT_RATIO));
        let usual = suspects.clone().map(|it| it.1).fold(all, Share::minus);
        for (value, own) in suspects.filter(|&(_, own)| is_above(own, usual, LEAST_RATIO)) {
            found.push(Outlier { value, status, own, usual, evidence: evidence(own, usual) });
        }
    }
    found.sort_by(|a, b| b.evidence.total_cmp(&a.evidence));
    found
}

/// The logarithm of how much likelier the counts are with two rates than with one: half the
/// statistic of a G-test.
fn evidence(one: Share, other: Share) -> f64 {
    one.log_likelihood() + other.log_likelihood() - one.plus(other).log_likelihood()
}

pub(super) struct Faults<'a> {
    solved: &'a Solved,
    column: &'a str,
    outliers: Vec<Outlier<'a>>,
}

impl<'a> Faults<'a> {
    pub(super) fn of(solved: &'a Solved) -> Self {
        let column = solved.by_column.as_deref().unwrap_or("value");
        Self { solved, column, outliers: solved.outliers() }
    }

    /// The statuses that occurred, worst first, with their rows.
    fn statuses(&self) -> impl Iterator<Item = (Status, u64)> + Clone {
        self.solved.statuses.iter().map(|(&it, &rows)| (it, rows)).filter(|it| it.1 > 0)
    }

    /// Each value that stands out, in a sentence.
    pub(super) fn alerts(&self) -> Markup {
        html! {
            @for outlier in self.outliers.iter().take(OUTLIERS_SHOWN) {
                p.alert { b { (self.column) " " bdi { (value_name(outlier.value)) } " stands out:" } " " (outlier) "." }
            }
            @if self.outliers.len() > OUTLIERS_SHOWN {
                p.alert { "There are " (grouped((self.outliers.len() - OUTLIERS_SHOWN) as u64)) " more such findings." }
            }
        }
    }

    pub(super) fn status_card(&self) -> Markup {
        let found = Share::of(&self.solved.statuses, Status::Found);
        let (rows, failed) = (found.whole, found.whole - found.part);
        if failed == 0 {
            let news = if rows == 0 { "There were no rows." } else { "Every row has a ladder." };
            return card("Nothing went wrong", "", html! { p { (news) } });
        }
        let share = percent(failed, rows);
        let caption =
            format!("{} of {} ({share}) got no ladder.", grouped(failed), counted(rows, "row"));
        let line = |name: &str, meaning: &str, part: u64| {
            html! {
                td { code { (name) } " " small { (meaning) } }
                td { (chart::meter(part, rows)) }
                td.number { (grouped(part)) }
                td.number.share { (percent(part, rows)) }
            }
        };
        let body = html! {
            table.bars.explained {
                @for (status, part) in self.statuses() {
                    tr class=(chart::tone(status.name())) { (line(status.name(), meaning(status), part)) }
                    @for (&reason, &part) in self.solved.reasons.iter().filter(|_| status == Status::Invalid) {
                        tr.bad.detail { (line(reason.name(), cause(reason), part)) }
                    }
                }
            }
        };
        card("What went wrong", &caption, body)
    }

    /// The values side by side, by the fault that matters most.
    pub(super) fn value_card(&self) -> Markup {
        if self.solved.by.is_empty() {
            return html! {};
        }
        let worst = self.statuses().map(|it| it.0).find(|&it| it != Status::Found);
        let fault = self.outliers.first().map(|it| it.status).or(worst);
        // Numbers come first, in their own order, so that day 9 is before day 10.
        let mut values = Vec::from_iter(&self.solved.by);
        values.sort_by_cached_key(|(value, _)| value.parse().unwrap_or(i64::MAX));
        let comparison = fault.map(|fault| {
            let shares = values.iter().map(|(value, rows)| (&***value, Share::of(rows, fault)));
            self.comparison(fault, shares.collect())
        });
        let body = html! {
            @if let Some(comparison) = comparison { (comparison) }
            details {
                summary { "The rows of each status, for " (counted(values.len() as u64, "value")) }
                div.scroll { table.numbers {
                    tr { th { (self.column) } @for (status, _) in self.statuses() { th { (status) } } }
                    @for (value, rows) in &values {
                        tr {
                            td { bdi { (value_name(value)) } }
                            @for (status, _) in self.statuses() { td { (grouped(Share::of(rows, status).part)) } }
                        }
                    }
                } }
            }
        };
        let mut caption =
            fault.map(|it| format!("The share of rows that are {it}.")).unwrap_or_default();
        caption += match self.outliers.is_empty() {
            true => " None has twice the usual share of any fault, beyond what chance explains.",
            false => {
                " Red marks at least twice the usual share, in enough rows to be unlikely by chance."
            }
        };
        card(&format!("By {}", self.column), caption.trim_start(), body)
    }

    /// A chart of every value's share with this `fault`, and a table of the worst.
    fn comparison(&self, fault: Status, mut shares: Vec<(&str, Share)>) -> Markup {
        let marked = self.outliers.iter().filter(|it| it.status == fault).map(|it| it.value);
        let marked = BTreeSet::from_iter(marked);
        let badness = |&(value, share): &(&str, Share)| (marked.contains(value), share.fraction());
        let worst_first = |a: &(&str, Share), b: &(&str, Share)| {
            let (a, b) = (badness(a), badness(b));
            b.0.cmp(&a.0).then(b.1.total_cmp(&a.1))
        };
        // A mean over a bar's values would hide one bad one.
        let width = shares.len().div_ceil(MOST_BARS);
        let bar = |values: &[(&str, Share)]| {
            let &(value, share) = values.iter().min_by(|a, b| worst_first(a, b))?;
            let mut label = value_name(values[0].0);
            if let Some((at, _)) = label.char_indices().nth(LABEL_CHARACTERS) {
                label.replace_range(at.., "…");
            }
            let rows = counted(share.whole, "row");
            let detail = format!("{}: {} of {rows}", value_name(value), share.percent());
            Some((
                ChartBar { label, value: 100.0 * share.fraction(), detail },
                marked.contains(value),
            ))
        };
        let (bars, marks): (Vec<_>, Vec<_>) = shares.chunks(width).filter_map(bar).unzip();
        let axis = match width {
            1 => self.column.to_owned(),
            _ => format!("{}; each bar is the worst of {width}", self.column),
        };
        shares.sort_by(worst_first);
        let row = |&(value, share): &(&str, Share)| {
            let name = html! { bdi { (value_name(value)) } };
            vec![
                html! { span.name { @if marked.contains(value) { b.flagged { (name) } } @else { (name) } } },
                cell(grouped(share.whole)),
                cell(grouped(share.part)),
                cell(share.percent()),
            ]
        };
        let first = if shares.len() > WORST_SHOWN { "The worst" } else { self.column };
        let rows = shares.iter().take(WORST_SHOWN).map(row);
        html! {
            div.beside {
                div.blank { (chart::marked_columns(&bars, &AxisScale::Percent, &axis, &marks).unwrap_or_default()) }
                (page::table(&[first, "Rows", fault.name(), "Share"], rows))
            }
        }
    }
}

fn meaning(status: Status) -> &'static str {
    match status {
        Status::Found => "There is a ladder.",
        Status::Unreachable => "The dictionary has no ladder between the two words.",
        Status::UnknownEnd => "The end is not in the dictionary, or has no pronunciation.",
        Status::UnknownStart => "The start is not in the dictionary, or has no pronunciation.",
        Status::LengthMismatch => "The words differ in length, which no move can change.",
        Status::Invalid => "The row is faulty: it does not hold a pair of words.",
    }
}

fn cause(reason: Reason) -> &'static str {
    match reason {
        Reason::TooManyCells => "It has more cells than the header.",
        Reason::NoStart => "The start is missing.",
        Reason::NoEnd => "The end is missing.",
        Reason::BadStart => "The start is not a single word.",
        Reason::BadEnd => "The end is not a single word.",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The outliers among days that have these invalid rows and rows in all.
    fn bad_days(days: &[(u64, u64)]) -> Vec<String> {
        let day = |(at, &(invalid, rows)): (usize, _)| {
            (at.to_string(), [(Status::Invalid, invalid), (Status::Found, rows - invalid)].into())
        };
        let by = days.iter().enumerate().map(day).collect();
        outliers(&by).iter().map(|it| it.value.to_owned()).collect()
    }

    #[test]
    fn seven_times_the_usual_stands_out_among_few_days_or_many() {
        for days in [2, 3, 30, 3000] {
            for rows in [100, 1_000_000] {
                let mut all = vec![(rows / 100, rows); days];
                all[1].0 *= 7;
                assert_eq!(bad_days(&all), ["1"], "{days} days of {rows}");
            }
        }
    }

    #[test]
    fn bad_days_do_not_hide_each_other() {
        assert_eq!(bad_days(&[(70, 1000), (10, 1000), (75, 1000)]), ["2", "0"]);
    }

    #[test]
    fn a_large_day_a_tiny_one_and_a_slight_rise_do_not_stand_out() {
        let mut days = vec![(200, 2000); 30];
        days.extend([(20_000, 200_000), (1, 2), (13_000, 100_000)]);
        assert!(bad_days(&days).is_empty() && bad_days(&[(5, 5)]).is_empty());
    }
}
