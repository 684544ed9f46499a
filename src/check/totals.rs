//! The totals of `check`.

use std::collections::BTreeMap;
use std::mem::take;

use serde::{Deserialize, Serialize};

use super::groups::{GroupTotals, RowsByHops};
use super::score::{Score, VerdictCounts};
use super::terms::{Grade, Verdict};
use crate::base::error::{Result, excerpt};
use crate::base::message::{Message, message};
use crate::run::counts::{WordCounts, add_counts};

const FAILURES_KEPT: usize = 3;

/// The results of [`Batch::check`](crate::Batch::check).
///
/// ```
/// # use wordladder::{Batch, Dictionary, Input, Solver, Verdict};
/// # let solver = Solver::new(Dictionary::from_words(["mat", "may"])?)?;
/// let answers = Input::new("answers", &b"start,end,answer\ncat,bay,none\n"[..]);
/// let graded = Batch::new(&solver).check(answers, std::io::sink())?.results;
/// assert_eq!(graded.verdicts_by_best[&Some(3)][&Verdict::GaveUp], 1);
/// # Ok::<(), wordladder::Error>(())
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Graded {
    // These are stored, and merged.
    pub(crate) rows: u64,
    by_best: BTreeMap<u32, BTreeMap<Verdict, u64>>,
    without_ladder: BTreeMap<Verdict, u64>,
    /// Sound ladders by how many more moves they take than the best.
    #[serde(rename = "over_best")]
    pub moves_over_best: BTreeMap<u32, u64>,
    pub(crate) groups: GroupTotals,
    /// With [`details`](crate::Batch::details): the words that made an
    /// [`UnknownWord`](Verdict::UnknownWord).
    #[serde(rename = "unknown")]
    pub(crate) unknown_words: WordCounts,
    /// The first few failed rows for each verdict.
    pub(crate) failures: BTreeMap<Verdict, Vec<FailedRow>>,

    // Only a chunk's totals have these.
    /// Rows with no ladder, and then by the fewest hops while those are few, each by verdict. It is
    /// quicker to count in than the sorted maps, into which merging moves it.
    #[serde(skip)]
    common_grades: [[u64; Verdict::ALL.len()]; 32],
    /// The rows from which examples are chosen.
    #[serde(skip)]
    pub(crate) faults: Vec<(usize, Grade)>,

    // `finish` works these out from the others.
    /// Rows by verdict. Every verdict is there.
    #[serde(skip)]
    pub verdicts: BTreeMap<Verdict, u64>,
    /// Valid rows by the fewest hops, `None` if there is no ladder, and then by verdict.
    #[serde(skip)]
    pub verdicts_by_best: BTreeMap<Option<u32>, BTreeMap<Verdict, u64>>,
    /// The score of all the rows. It has pairs only with [`details`](crate::Batch::details) and
    /// without [`by`](crate::Batch::by), and only if there are at most 65,536.
    #[serde(skip)]
    pub overall: Score,
    /// Each value of the column given to [`by`](crate::Batch::by), and its score. They are ranked by
    /// [`shared_optimal`](Score::shared_optimal), and then by the share that is optimal.
    #[serde(skip)]
    pub by: Vec<(String, Score)>,
    /// How many pairs every value answered. `None` if the pairs did not fit in memory.
    #[serde(skip)]
    pub shared_pairs: Option<u64>,
    /// For each value in `by`. Empty if there would be very many.
    #[serde(skip)]
    pub(crate) groups_by_hops: Vec<RowsByHops>,
}

/// A row that failed, cut down to what a report shows.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct FailedRow {
    /// From 1, not counting the header.
    pub(crate) row: u64,
    pub(crate) group: String,
    pub(crate) start: String,
    pub(crate) end: String,
    pub(crate) at: Option<u32>,
    pub(crate) best: Option<u32>,
    /// The end of an answer that is no ladder.
    pub(crate) said: String,
    /// A ladder's words around its fault, and how many others it has on each side.
    pub(crate) words: Vec<String>,
    pub(crate) words_before: usize,
    pub(crate) words_after: usize,
}

impl Graded {
    /// Whether some value of [`by`](Self::by) is known to have answered a pair that another did not.
    pub(crate) fn has_different_pairs(&self) -> bool {
        self.by.iter().any(|(_, score)| score.pairs != self.shared_pairs)
    }

    #[inline]
    pub(crate) fn count(&mut self, Grade { verdict, moves, best, .. }: Grade) {
        match self.common_grades.get_mut(best.map_or(0, |best| best as usize + 1)) {
            Some(rows) => rows[verdict as usize] += 1,
            None => self.add_rows(verdict, best, 1),
        }
        if let (Verdict::Longer, Some(moves), Some(best)) = (verdict, moves, best) {
            add_counts(&mut self.moves_over_best, [(moves - best, 1)]);
        }
    }

    fn add_rows(&mut self, verdict: Verdict, best: Option<u32>, rows: u64) {
        let counts =
            best.map_or(&mut self.without_ladder, |it| self.by_best.entry(it).or_default());
        add_counts(counts, [(verdict, rows)]);
    }

    /// Keeps the row that `make` gives, if it is early and shows something new.
    pub(crate) fn offer_failure<'a>(
        &mut self,
        verdict: Verdict,
        group: &str,
        pair: impl FnOnce() -> [&'a str; 2],
        make: impl FnOnce() -> FailedRow,
    ) {
        let kept = self.failures.entry(verdict).or_default();
        let is_full = kept.len() >= FAILURES_KEPT;
        // Files are often sorted by group, and the first one should not take every place.
        let is_repeat = |&at: &usize| kept[..at].iter().any(|it| it.group == kept[at].group);
        let repeat = (1..kept.len()).rfind(is_repeat).filter(|_| is_full);
        if is_full && (repeat.is_none() || kept.iter().any(|it| it.group == group)) {
            return;
        }
        let pair = pair();
        if kept.iter().any(|it| [&it.start, &it.end] == pair) {
            return;
        }
        repeat.inspect(|&at| _ = kept.remove(at));
        kept.push(make());
    }

    /// Adds the totals of the rows that follow these. At most `most_pairs` pairs are kept.
    pub(crate) fn merge(&mut self, later: Self, most_pairs: usize) -> Result<()> {
        for (slot, counts) in (0_u32..).zip(later.common_grades) {
            for (&verdict, rows) in Verdict::ALL.iter().zip(counts).filter(|it| it.1 > 0) {
                self.add_rows(verdict, slot.checked_sub(1), rows);
            }
        }
        for (best, verdicts) in later.by_best {
            add_counts(self.by_best.entry(best).or_default(), verdicts);
        }
        add_counts(&mut self.without_ladder, later.without_ladder);
        add_counts(&mut self.moves_over_best, later.moves_over_best);
        self.unknown_words.merge(later.unknown_words);
        for (verdict, failures) in later.failures {
            for it in &failures {
                let row = self.rows + it.row;
                let renumbered = || FailedRow { row, ..it.clone() };
                self.offer_failure(verdict, &it.group, || [&it.start, &it.end], renumbered);
            }
        }
        self.rows += later.rows;
        self.groups.merge(later.groups, most_pairs)
    }

    /// Unless it `has_groups`, every row was counted in one group, for the sake of its pairs. They
    /// must have been folded.
    pub(crate) fn finish(&mut self, has_groups: bool) {
        let mut overall = VerdictCounts::default();
        let by_best = self.by_best.iter().map(|(&best, verdicts)| (Some(best), verdicts));
        for (best, verdicts) in by_best.chain([(None, &self.without_ladder)]) {
            for (&verdict, &rows) in verdicts {
                overall.add(verdict, best, rows);
                if verdict != Verdict::Invalid {
                    self.verdicts_by_best.entry(best).or_default().insert(verdict, rows);
                }
                if verdict == Verdict::Optimal && best.is_some() {
                    add_counts(&mut self.moves_over_best, [(0, rows)]);
                }
            }
        }
        self.overall = Score::new(overall);
        self.verdicts = Verdict::ALL.iter().map(|&it| (it, self.overall.count(it))).collect();
        let (scores, by_hops, shared_pairs) = take(&mut self.groups).into_ranking();
        if has_groups {
            (self.by, self.groups_by_hops, self.shared_pairs) = (scores, by_hops, shared_pairs);
        } else if let ([(_, score)], Some(_)) = (&scores[..], shared_pairs) {
            self.overall = *score;
            self.overall.shared_optimal = None;
        }
    }

    pub(crate) fn notes(&self) -> Vec<Message> {
        const LEAST_ROWS: u64 = 20;
        let mut notes = Vec::new();
        if !self.by.is_empty() && self.shared_pairs.is_none() {
            notes.push(message!(
                "there are too many pairs to remember, within ",
                ["memory"],
                " or in a part's record, so intervals and the other figures by pair are left out, and each value is ranked by its own share"
            ));
        }
        // Services keep their replies in different places, so one path can miss a whole group.
        let unsound = self.by.iter().find(|(_, it)| it.sound == 0 && it.rows >= LEAST_ROWS);
        if let Some((value, _)) = unsound.filter(|_| self.overall.sound > 0) {
            let value = excerpt(value);
            notes.push(message!(
                "no answer of \"{value}\" is sound; check that ",
                ["answer"],
                " reaches its replies"
            ));
        }
        notes
    }
}
