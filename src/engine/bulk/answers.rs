//! The answer to one of many pairs.

use std::fmt;

use super::sheet::{Endpoint, RowEndpoints, Sheet};
use crate::base::cells::needs_no_escape;
use crate::base::text::{PaddedStr, TextBuffer};
use crate::engine::terms::{Count, CountMode, Status};
use crate::index::ladder_writer::LadderWriter;
use crate::index::{Index, Word};
use crate::search::ids::IdSlice;

/// The result for one of many pairs, borrowed from [`solve_all`](crate::Solver::solve_all).
///
/// ```
/// use wordladder::{Column, Dictionary, Progress, Solver};
///
/// let solver = Solver::new(Dictionary::from_words(["mat", "may"])?)?;
/// let parts = solver.solve_all(
///     1,
///     &[Column::Path],
///     &Progress::default(),
///     |_| [("cat", "bay")],
///     |paths: &mut Vec<String>, answer| paths.push(answer.words().collect::<Vec<_>>().join("-")),
/// )?;
/// assert_eq!(parts.concat(), ["cat-mat-may-bay"]);
/// # Ok::<(), wordladder::Error>(())
/// ```
pub struct Answer<'a> {
    pub(super) index: &'a Index,
    pub(super) sheet: &'a Sheet,
    pub(super) status: Status,
    pub(super) endpoints: [Endpoint; 2],
    /// The number of listed words in the ladder.
    pub(super) length: u32,
    pub(super) listed: IdSlice<'a>,
    pub(super) count: &'a Count,
}

impl<'a> Answer<'a> {
    /// Whether there is a ladder, or why not.
    #[inline]
    pub fn status(&self) -> Status {
        self.status
    }

    /// The moves in the ladder.
    #[inline(always)]
    pub fn hops(&self) -> Option<u32> {
        let [start, end] = self.endpoints;
        let unlisted =
            u32::from(start.id().is_none()) + u32::from(end.id().is_none() && end != start);
        (self.status == Status::Found).then(|| self.length + unlisted - 1)
    }

    /// The number of shortest ladders, if [`Column::Count`](crate::Column::Count) was asked for.
    #[inline]
    pub fn count(&self) -> Option<&'a Count> {
        (self.sheet.needs.count != CountMode::No).then_some(self.count)
    }

    /// The ladder. Empty if there is none, or if
    /// [`Column::Path`](crate::Column::Path) was not asked for.
    pub fn words(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let (index, [before, after]) = (self.index, self.unlisted_ends());
        let listed = self.listed.iter().map(|word| index.spell(word));
        before.map(PaddedStr::text).into_iter().chain(listed).chain(after.map(PaddedStr::text))
    }

    /// The sum of the rarities between the ladder's endpoints, if there is a ladder and
    /// [`Column::Rarity`](crate::Column::Rarity) was asked for.
    #[inline]
    pub fn rarity(&self) -> Option<u32> {
        let is_known = self.status == Status::Found && self.sheet.needs.ladder;
        let rarities = self.index.rarities().filter(|_| is_known)?;
        Some(self.steps().iter().map(|word| u32::from(rarities[word as usize])).sum())
    }

    /// Appends the words with `separator` between, and says whether they need no escape.
    #[inline(always)]
    pub(crate) fn push_path(
        &self,
        writer: &LadderWriter,
        separator: &[u8],
        out: &mut TextBuffer,
    ) -> bool {
        let (from, ends @ [before, after]) = (out.len(), self.unlisted_ends());
        if let Some(start) = before {
            writer.write_text(start, out);
            out.push(separator);
        }
        let are_listed_plain = writer.write_words(self.listed, separator, out);
        match after {
            Some(end) => writer.write_text(end, out),
            None => out.truncate(out.len().saturating_sub(separator.len()).max(from)),
        }
        let is_plain = |word: PaddedStr| needs_no_escape(word.bytes());
        are_listed_plain
            && (self.sheet.are_unlisted_plain || ends.into_iter().flatten().all(is_plain))
    }

    /// The words that come before and after the listed ones.
    #[inline(always)]
    fn unlisted_ends(&self) -> [Option<PaddedStr<'a>>; 2] {
        let [start, end] = self.endpoints;
        if start.id().and(end.id()).is_some()
            || self.status != Status::Found
            || !self.sheet.needs.ladder
        {
            return [None; 2];
        }
        [self.sheet.unlisted(start), self.sheet.unlisted(end).filter(|_| end != start)]
    }

    /// Whether it is a ladder whose start or end is not listed.
    #[inline(always)]
    pub(crate) fn has_unlisted_end(&self) -> bool {
        self.status == Status::Found && self.endpoints.iter().any(|it| it.id().is_none())
    }

    /// The listed words between the endpoints.
    #[inline]
    pub(crate) fn steps(&self) -> IdSlice<'a> {
        let [first, last] = self.endpoints.map(|endpoint| usize::from(endpoint.id().is_some()));
        self.listed.part(first..self.listed.len().saturating_sub(last))
    }

    pub(crate) fn endpoints(&self) -> RowEndpoints<'a> {
        RowEndpoints { index: self.index, sheet: self.sheet, pair: self.endpoints }
    }

    /// The start of a valid row.
    pub(crate) fn start(&self) -> Option<Word> {
        (self.status != Status::Invalid).then(|| self.sheet.word(self.endpoints[0]))
    }
}

impl fmt::Debug for Answer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Answer");
        fields.field("status", &self.status).field("hops", &self.hops()).finish_non_exhaustive()
    }
}
