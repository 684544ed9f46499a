//! How well a set of answers did, and how sure that is.

use serde::{Deserialize, Serialize};

use super::terms::Verdict;

/// Answers counted by how good they are. See [`Batch::by`](crate::Batch::by) for an example.
///
/// A pair is a valid row's start and end. A [`Failed`](Verdict::Failed) row asks no pair, and is
/// in no share.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// All of them, invalid and failed rows too.
    pub rows: u64,
    /// Those that are [`Optimal`](Verdict::Optimal).
    pub optimal: u64,
    /// Those that are optimal or [`Longer`](Verdict::Longer).
    pub sound: u64,
    /// Those whose pair has no ladder, where a constant claim would score.
    pub no_ladder_rows: u64,
    /// The optimal ones among those.
    pub no_ladder_optimal: u64,
    /// The different pairs. `None` if the run did not remember them, and then so is all below.
    pub pairs: Option<u64>,
    /// The mean, over the pairs that every value answered, of the share that is optimal on each.
    pub shared_optimal: Option<f64>,
    /// The pairs that both this value and the next in the ranking answered.
    pub lead_pairs: Option<u64>,
    /// The mean difference of their shares on those pairs, if there are at least two.
    pub lead: Option<f64>,
    /// The lead ± 1.96 standard errors.
    pub lead_interval: Option<[f64; 2]>,
    verdicts: [u64; Verdict::ALL.len()],
    /// How many independent rows the shares optimal and sound are worth.
    effective_rows: [f64; 2],
}

// No figure is ever NaN.
impl Eq for Score {}

impl Score {
    pub(crate) fn new(VerdictCounts { verdicts, no_ladder }: VerdictCounts) -> Self {
        let optimal = verdicts[Verdict::Optimal as usize];
        Self {
            rows: verdicts.iter().sum(),
            optimal,
            sound: optimal + verdicts[Verdict::Longer as usize],
            no_ladder_rows: no_ladder.rows,
            no_ladder_optimal: no_ladder.optimal,
            verdicts,
            ..Self::default()
        }
    }

    /// The rows that have this verdict.
    pub fn count(&self, verdict: Verdict) -> u64 {
        self.verdicts[verdict as usize]
    }

    /// The rows that shares are taken of: all but the failed ones.
    pub fn graded(&self) -> u64 {
        self.rows.saturating_sub(self.count(Verdict::Failed))
    }

    /// The 95% Wilson interval of the share that is optimal, widened as far as the rows of one pair
    /// agree with each other. Without [`pairs`](Self::pairs) that is unknown, so it is 0 to 1.
    pub fn optimal_interval(&self) -> [f64; 2] {
        wilson(self.shares()[0], self.effective_rows[0])
    }

    /// The same for the share that is sound.
    pub fn sound_interval(&self) -> [f64; 2] {
        wilson(self.shares()[1], self.effective_rows[1])
    }

    /// Whether [`lead_interval`](Self::lead_interval) holds 0, so that this value cannot be told
    /// apart from the next.
    pub(crate) fn is_tied(&self) -> bool {
        self.lead_interval.is_some_and(|[low, high]| (low..=high).contains(&0.0))
    }

    /// The shares optimal and sound, or 0 where no row was graded.
    pub(crate) fn shares(&self) -> [f64; 2] {
        [self.optimal, self.sound].map(|hits| hits as f64 / self.graded().max(1) as f64)
    }

    /// `squares` is Σ(k − p·m)² for each share p, over pairs of m rows with k hits.
    pub(crate) fn set_pairs(&mut self, pairs: u64, squares: [f64; 2]) {
        let (rows, invalid) = (self.graded() as f64, self.count(Verdict::Invalid) as f64);
        let effective_rows = |share: f64, squares: f64| {
            if share == 0.0 || share == 1.0 {
                return pairs as f64;
            }
            // An invalid row has no pair, so it stands alone.
            let squares = squares + invalid * share * share;
            let design_effect = squares / (rows * share * (1.0 - share));
            rows / design_effect.max(1.0)
        };
        self.effective_rows = [0, 1].map(|at| effective_rows(self.shares()[at], squares[at]));
        self.pairs = Some(pairs);
    }
}

/// What a [`Score`] is made from. Unlike a score, it can be added up and stored.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct VerdictCounts {
    /// In the order of [`Verdict::ALL`].
    verdicts: [u64; Verdict::ALL.len()],
    no_ladder: RowCounts,
}

impl VerdictCounts {
    #[inline]
    pub(crate) fn add(&mut self, verdict: Verdict, best: Option<u32>, rows: u64) {
        self.verdicts[verdict as usize] += rows;
        if best.is_none() {
            self.no_ladder += RowCounts::of(verdict, rows);
        }
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.verdicts.iter_mut().zip(other.verdicts).for_each(|(rows, more)| *rows += more);
        self.no_ladder += other.no_ladder;
    }
}

/// Rows that asked a pair, and the good ones among them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RowCounts {
    pub(crate) rows: u64,
    pub(crate) optimal: u64,
    pub(crate) sound: u64,
}

impl RowCounts {
    #[inline]
    pub(crate) fn of(verdict: Verdict, rows: u64) -> Self {
        match verdict {
            Verdict::Invalid | Verdict::Failed => Self::default(),
            Verdict::Optimal => Self { rows, optimal: rows, sound: rows },
            Verdict::Longer => Self { rows, optimal: 0, sound: rows },
            _ => Self { rows, optimal: 0, sound: 0 },
        }
    }
}

impl std::ops::AddAssign for RowCounts {
    #[inline]
    fn add_assign(&mut self, more: Self) {
        self.rows += more.rows;
        self.optimal += more.optimal;
        self.sound += more.sound;
    }
}

/// Wilson's score interval (1927), which keeps its meaning for few rows and for shares of 0 or 1.
pub(crate) fn wilson(share: f64, rows: f64) -> [f64; 2] {
    /// The 97.5th percentile of the standard normal distribution.
    const Z: f64 = 1.959_963_984_540_054;
    if rows == 0.0 {
        return [0.0, 1.0];
    }
    let centre = share * rows + Z * Z / 2.0;
    let spread = Z * (share * (1.0 - share) * rows + Z * Z / 4.0).sqrt();
    [
        if share == 0.0 { 0.0 } else { (centre - spread) / (rows + Z * Z) },
        if share == 1.0 { 1.0 } else { (centre + spread) / (rows + Z * Z) },
    ]
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn intervals_match_the_textbook_values() {
        let cases = [
            (81.0 / 263.0, 263.0, [2553, 3662]),
            (0.0, 20.0, [0, 1611]),
            (1.0 / 29.0, 29.0, [61, 1718]),
            (0.0, 0.0, [0, 10_000]),
        ];
        for (share, rows, expected) in cases {
            assert_eq!(wilson(share, rows).map(|end| (end * 1e4).round() as u32), expected);
        }
    }
}
