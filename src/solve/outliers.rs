//! Finds the values of the column `by`, such as days, that have far more of a fault than the rest.

use std::collections::BTreeMap;
use std::fmt;

use super::totals::{RowsByStatus, Solved};
use crate::engine::terms::Status;
use crate::run::report::numbers::{counted, grouped, percent};

/// An outlier has at least this many times the usual share.
const LEAST_RATIO: f64 = 2.0;
/// A value with this many times the share of the others is left out of what is usual, so that
/// several bad ones do not hide each other.
const SUSPECT_RATIO: f64 = 1.5;

/// Some rows, and those among them that have a status.
#[derive(Clone, Copy, Default)]
pub(super) struct Share {
    pub(super) part: u64,
    pub(super) whole: u64,
}

impl Share {
    pub(super) fn of(rows: &RowsByStatus, status: Status) -> Self {
        Self { part: rows.get(&status).copied().unwrap_or(0), whole: rows.values().sum() }
    }

    pub(super) fn fraction(self) -> f64 {
        self.part as f64 / self.whole.max(1) as f64
    }

    pub(super) fn percent(self) -> String {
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
    pub(super) status: Status,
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
