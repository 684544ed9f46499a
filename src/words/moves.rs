//! What one move is.

use super::case::{Case, plain_sigma};
use super::spelling::{has_a_letter_each, letters};
use crate::base::named::named_enum;

named_enum! {
    /// What one step of a ladder may do.
    ///
    /// ```
    /// use wordladder::{Dictionary, Moves, Solver};
    ///
    /// let solver = Solver::builder().moves(Moves::Edit).build(Dictionary::from_words(["cat"])?)?;
    /// assert_eq!(solver.solve("at", "cart").ladder().unwrap(), ["at", "cat", "cart"]);
    /// # Ok::<(), wordladder::Error>(())
    /// ```
    #[derive(Default)]
    pub enum Moves {
        /// Change one letter.
        #[default]
        Change = "change",
        /// Change, insert or delete one letter.
        Edit = "edit",
        /// Change one letter, or put the same letters in another order: Lewis Carroll's later rule.
        Anagram = "anagram",
        /// Change, insert or delete one letter, or put the same letters in another order.
        EditAnagram = "edit-anagram",
    }
}

impl Moves {
    /// Whether a move may insert or delete a letter.
    #[inline]
    pub(crate) fn changes_length(self) -> bool {
        matches!(self, Self::Edit | Self::EditAnagram)
    }

    /// Whether a move may put the same letters in another order.
    #[inline]
    pub(crate) fn reorders(self) -> bool {
        matches!(self, Self::Anagram | Self::EditAnagram)
    }

    /// Whether two normal words, or two words' symbols, are exactly one move apart.
    pub(crate) fn link(self, a: &str, b: &str, case: Case) -> bool {
        a != b
            && (self.link_at_one_place(a, b, case) || self.reorders() && are_anagrams(a, b, case))
    }

    fn link_at_one_place(self, a: &str, b: &str, case: Case) -> bool {
        let at = match a.is_ascii() && b.is_ascii() {
            true if a.len() == b.len() => {
                return a.bytes().zip(b.bytes()).filter(|(a, b)| a != b).count() == 1;
            }
            true => a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count(),
            false => letters(a).zip(letters(b)).take_while(|(a, b)| case.same_letter(a, b)).count(),
        };
        let (gapped, whole) = (|word| GappedWord::at(word, at), GappedWord::whole);
        gapped(a).matches(gapped(b), case)
            || self.changes_length()
                && (gapped(a).matches(whole(b), case) || whole(a).matches(gapped(b), case))
    }
}

/// Whether two normal words have the same letters, in any order.
pub(crate) fn are_anagrams(a: &str, b: &str, case: Case) -> bool {
    // Both forms of sigma have two bytes.
    if a.len() != b.len() {
        return false;
    }
    if a.is_ascii() && b.is_ascii() {
        // No letter comes 256 times, so the counts can wrap.
        let mut surplus = [0_u8; 128];
        for (a, b) in a.bytes().map(usize::from).zip(b.bytes().map(usize::from)) {
            surplus[a] = surplus[a].wrapping_add(1);
            surplus[b] = surplus[b].wrapping_sub(1);
        }
        return surplus == [0; 128];
    }
    let plain = |character| if case == Case::Keep { character } else { plain_sigma(character) };
    let [a, b] = [a, b].map(|word| {
        let mut sorted: Vec<&str> = letters(word).collect();
        sorted.sort_unstable_by(|a, b| a.chars().map(plain).cmp(b.chars().map(plain)));
        sorted
    });
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| case.same_letter(a, b))
}

/// A word with at most one letter left out.
#[derive(Clone, Copy)]
pub(crate) struct GappedWord<'a> {
    word: &'a str,
    gap: Option<usize>,
}

impl<'a> GappedWord<'a> {
    pub(crate) fn at(word: &'a str, gap: usize) -> Self {
        Self { word, gap: Some(gap) }
    }

    pub(crate) fn whole(word: &'a str) -> Self {
        Self { word, gap: None }
    }

    /// Whether the same letters remain of both. A gap past a word's end matches nothing.
    pub(crate) fn matches(self, other: Self, case: Case) -> bool {
        if self.word.is_ascii() && other.word.is_ascii() {
            let (Some([a, b]), Some([c, d])) = (self.around_gap(), other.around_gap()) else {
                return false;
            };
            // Where the first part of one is the longer, its end must begin the other's second part.
            let ([a, b], [c, d]) =
                if a.len() <= c.len() { ([a, b], [c, d]) } else { ([c, d], [a, b]) };
            return c.strip_prefix(a).and_then(|rest| b.strip_prefix(rest)) == Some(d);
        }
        if has_a_letter_each(self.word) && has_a_letter_each(other.word) {
            let kept = |Self { word, gap }| {
                let kept = word.chars().enumerate().filter(move |&(at, _)| Some(at) != gap);
                kept.map(move |(_, it)| if case == Case::Keep { it } else { plain_sigma(it) })
            };
            let has_gap =
                |Self { word, gap }| gap.is_none_or(|gap| word.chars().nth(gap).is_some());
            return has_gap(self) && has_gap(other) && kept(self).eq(kept(other));
        }
        let mut others = other.remaining();
        self.gap_exists()
            && other.gap_exists()
            && self
                .remaining()
                .all(|own| others.next().is_some_and(|next| case.same_letter(own, next)))
            && others.next().is_none()
    }

    pub(crate) fn remaining(self) -> impl Iterator<Item = &'a str> {
        let kept = move |(at, letter)| (Some(at) != self.gap).then_some(letter);
        letters(self.word).enumerate().filter_map(kept)
    }

    fn around_gap(self) -> Option<[&'a [u8]; 2]> {
        let bytes = self.word.as_bytes();
        self.gap.map_or(Some([bytes, &[]]), |gap| Some([bytes.get(..gap)?, bytes.get(gap + 1..)?]))
    }

    fn gap_exists(self) -> bool {
        self.gap.is_none_or(|gap| letters(self.word).nth(gap).is_some())
    }
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn anagrams_reorder_whole_letters() {
        let link = |a, b, case| Moves::Anagram.link(a, b, case);
        assert!(link("cat", "act", Case::Lower) && link("cat", "cot", Case::Lower));
        assert!(!link("cat", "cat", Case::Lower) && !link("aabc", "bbca", Case::Lower));
        assert!(link("σαβ", "βας", Case::Lower) && !link("σαβ", "βας", Case::Keep));
        assert!(link("q\u{301}x", "xq\u{301}", Case::Lower));
        assert!(!link("q\u{301}x", "qx\u{301}", Case::Lower));
    }

    #[test]
    fn edits_include_changes() {
        let cases = [
            ("cat", "cot", true, true),
            ("cafe", "café", true, true),
            ("cat", "cat", false, false),
            ("cat", "act", false, false),
            ("cat", "cats", false, true),
            ("éa", "a", false, true),
            ("ας", "ασα", false, true),
            ("é", "éaa", false, false),
        ];
        for (a, b, change, edit) in cases {
            for (a, b) in [(a, b), (b, a)] {
                let links = [Moves::Change, Moves::Edit].map(|moves| moves.link(a, b, Case::Lower));
                assert_eq!(links, [change, edit]);
            }
        }
    }
}
