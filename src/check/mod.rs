//! Grades a submitted ladder.
//!
//! A cell may hold a log (`logged`). The text in it is a `bare` answer, or a whole reply whose
//! answer is sought (`extract`). Its words are then held to the rules (`outcome`). The `grader` takes
//! each answer through these steps, unless it is a plain chain (`fast`).

mod bare;
mod extract;
mod fast;
pub(crate) mod grader;
pub(crate) mod groups;
pub(crate) mod job;
#[cfg(feature = "report")]
mod leaderboard;
pub(crate) mod logged;
pub(crate) mod outcome;
mod pairs;
#[cfg(feature = "report")]
mod report;
pub(crate) mod score;
pub(crate) mod terms;
pub(crate) mod totals;

use std::ops::Range;

use rayon::prelude::*;

use self::grader::{Grader, KeepWords};
use self::terms::{Assessment, Grade};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::engine::bulk::answers::Answer;
use crate::engine::solver::Solver;
use crate::engine::terms::Prefer;
use crate::run::choices::AnswerKind;

/// Fewer rows are each searched alone, which is quicker than planning a search for them.
const MANY_ROWS: usize = 256;

impl Solver {
    /// Grades one answer, such as `cat -> mat -> may -> bay`, `impossible` or a whole reply.
    pub fn check(&self, start: &str, end: &str, answer: &str) -> Grade {
        self.assess(start, end, answer, AnswerKind::Auto).grade
    }

    /// Grades one answer or whole reply, and says how it was read.
    ///
    /// ```
    /// use wordladder::{AnswerKind, Dictionary, Solver, Verdict};
    ///
    /// let solver = Solver::new(Dictionary::from_words(["mat", "may"])?)?;
    /// let found = solver.assess("cat", "bay", "Easy: **CAT → BAT → BAY**!", AnswerKind::Reply);
    /// assert_eq!((found.grade.verdict, found.word()), (Verdict::UnknownWord, Some("bat")));
    /// assert_eq!(found.read, ["cat", "bat", "bay"]);
    /// # Ok::<(), wordladder::Error>(())
    /// ```
    pub fn assess(&self, start: &str, end: &str, answer: &str, kind: AnswerKind) -> Assessment {
        let store = Grader::general(self, kind, KeepWords::All).read_one([start, end, answer]);
        let (index, best) = (self.index(), self.fewest_hops(start, end));
        Assessment {
            grade: store.outcomes[0].grade(best),
            read: store.words(0).iter().map(|&word| store.spell(index, word).to_owned()).collect(),
            left: store.left(0, best, |word| self.fewest_hops(index.spell(word), end)),
        }
    }

    /// Grades `rows` answers on the pool. `answers` gives the start, the end and the answer of each
    /// row in a range; if it gives too few, the rest are invalid.
    pub fn check_all<'a, I>(
        &self,
        rows: usize,
        progress: &Progress,
        answers: impl Fn(Range<usize>) -> I + Sync,
    ) -> Result<Vec<Grade>>
    where
        I: IntoIterator<Item = (&'a str, &'a str, &'a str)>,
    {
        let given = answers(0..rows).into_iter().map(<[&str; 3]>::from);
        let rows: Vec<_> = given.chain(std::iter::repeat([""; 3])).take(rows).collect();
        let mut grader = Grader::general(self, AnswerKind::Auto, KeepWords::None);
        let mut bests = Vec::new();
        if rows.len() >= MANY_ROWS {
            grader = grader.with_fast_way();
            let pairs = |range: Range<usize>| rows[range].iter().map(|row| (row[0], row[1]));
            let keep = |hops: &mut Vec<_>, answer: &Answer| hops.push(answer.hops());
            bests = self.solve_all(rows.len(), &[], progress, pairs, keep)?.concat();
        } else {
            progress.add_rows(rows.len());
        }
        let grade = |(at, &row): (usize, &[&str; 3])| {
            progress.check()?;
            let best = bests.get(at).copied().unwrap_or_else(|| self.fewest_hops(row[0], row[1]));
            Ok(grader.read_one(row).outcomes[0].grade(best))
        };
        self.pool().install(|| rows.par_iter().enumerate().map(grade).collect())
    }

    fn fewest_hops(&self, start: &str, end: &str) -> Option<u32> {
        self.solve_preferring(start, end, Prefer::Spelling).hops()
    }
}
