//! Reads answers into an [`AnswerStore`]. Plain chains take the fast way, and every other answer
//! the general one.

use std::sync::Mutex;

use super::bare::{bare_words, is_bare, list_item};
use super::extract::{self, Extracted, Extractor, Pair, ReplyTerms};
use super::fast::{PlainChainReader, RowMarks};
use super::logged::{LoggedAnswer, is_word_list, may_be_json, read_cell};
use super::outcome::AnswerOutcome::{
    self, ClaimsNone, Empty, Failed, Faulty, Invalid, Sound, Truncated, Unreadable,
};
use super::outcome::{AnswerStore, AnswerWord, read_word};
use crate::base::formula::without_guard;
use crate::base::message::{Message, message};
use crate::base::text::{JSON_MARK, PaddedStr};
use crate::engine::solver::Solver;
use crate::run::choices::AnswerKind;
use crate::table::json::values::Json;
use crate::table::log_marks::CallEnding;

/// Which ladders have their words kept. With any, so is the end of an answer that is no ladder.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum KeepWords {
    None,
    Faulty,
    All,
}

pub(crate) struct Grader<'a> {
    solver: &'a Solver,
    kind: AnswerKind,
    keep_words: KeepWords,
    /// Whether a listed word may hold anything but letters and digits.
    has_signs: bool,
    fast: Option<PlainChainReader<'a>>,
    /// Replies that need more than a thread's share of the memory are read one at a time.
    long_reply: Mutex<()>,
    /// The answers' column, for a refusal.
    pub(crate) column: &'a str,
}

impl<'a> Grader<'a> {
    /// A grader that has only the general way. It is cheap to make, since it builds no cache and
    /// does not scan the dictionary.
    pub(crate) fn general(solver: &'a Solver, kind: AnswerKind, keep_words: KeepWords) -> Self {
        Self {
            solver,
            kind,
            keep_words,
            has_signs: true,
            fast: None,
            long_reply: Mutex::default(),
            column: "answer",
        }
    }

    pub(crate) fn with_fast_way(self) -> Self {
        let has_signs = extract::has_signs(self.solver.dictionary().text());
        Self { has_signs, fast: PlainChainReader::new(self.solver.index()), ..self }
    }

    /// A store that holds just this start, end and answer.
    pub(super) fn read_one(&self, row: [&str; 3]) -> AnswerStore {
        let mut store = AnswerStore::default();
        self.read_all(&[row.map(PaddedStr::from)], true, &mut store);
        store
    }

    /// Adds rows of a start, an end and an answer to the store, and says how many
    /// took the fast way. Unless the input `has_types`, an answer that is valid JSON counts as a
    /// nested value and not as text.
    #[inline(always)]
    pub(crate) fn read_all<const CELLS: usize>(
        &self,
        rows: &[[PaddedStr; CELLS]],
        has_types: bool,
        store: &mut AnswerStore,
    ) -> usize {
        let (mut marks, mut fast_rows) = (RowMarks::default(), 0);
        for row in rows {
            let row = [row[0], row[1], row[2]];
            let outcome = self.read_fast(row, &mut marks, store).inspect(|_| fast_rows += 1);
            let outcome = outcome.unwrap_or_else(|| self.read(row, has_types, store));
            store.outcomes.push(outcome);
            if self.keep_words != KeepWords::None {
                store.end_words();
            }
        }
        fast_rows
    }

    #[inline(always)]
    fn read_fast(
        &self,
        [start, end, answer]: [PaddedStr; 3],
        marks: &mut RowMarks,
        store: &mut AnswerStore,
    ) -> Option<AnswerOutcome> {
        let (fast, ladder) = (self.fast.as_ref()?, self.likely_ladder(answer));
        let (outcome, words) = fast.read([start, end, ladder], marks)?;
        match (outcome, self.keep_words) {
            // Inside a reply, a faulty chain may be prose.
            (Faulty(..), _) if ladder.len() < answer.len() => return None,
            (_, KeepWords::None) | (Sound(_), KeepWords::Faulty) => {}
            _ => store.push_typed(self.solver.index(), start, words),
        }
        Some(outcome)
    }

    /// The part of an answer that is graded if it is nothing but a ladder, or else nothing.
    #[inline(always)]
    fn likely_ladder<'f>(&self, answer: PaddedStr<'f>) -> PaddedStr<'f> {
        match (answer.bytes(), self.kind) {
            ([JSON_MARK, b'[', ..], AnswerKind::Auto | AnswerKind::Reply) => {
                answer.part(1..answer.len())
            }
            ([.., last], AnswerKind::Auto) if *last != b'>' => answer,
            (cell, _) if may_be_json(cell) => PaddedStr::default(),
            (reply, _) => answer.part(extract::only_marked_place(reply).unwrap_or(0..0)),
        }
    }

    #[inline(never)]
    fn read(&self, row: [PaddedStr; 3], has_types: bool, store: &mut AnswerStore) -> AnswerOutcome {
        let ([start, end, answer], index) = (row, self.solver.index());
        let (Some(start), Some(end)) = (index.read(start), index.read(end)) else { return Invalid };
        let words = [start, end];
        let pair = &Pair::new(index, &words, self.has_signs);
        let found = RowReader { grader: self, pair, store }.cell(answer.text(), has_types);
        found.unwrap_or_else(|why| {
            store.refusal.get_or_insert((store.outcomes.len(), why));
            Unreadable
        })
    }
}

/// The general way, for one valid row.
struct RowReader<'a> {
    grader: &'a Grader<'a>,
    pair: &'a Pair<'a>,
    store: &'a mut AnswerStore,
}

impl RowReader<'_> {
    fn cell(&mut self, cell: &str, has_types: bool) -> Result<AnswerOutcome, Message> {
        if !may_be_json(cell.as_bytes()) {
            let outcome = self.text(cell);
            return Ok(self.quote(outcome, cell));
        }
        let (on_path, cell) = CallEnding::split(cell);
        if on_path == CallEnding::Failed {
            return Ok(self.quote(Failed, cell));
        }
        let found = read_cell(cell, has_types, self.grader.kind, self.grader.column);
        if on_path != CallEnding::Missed {
            let (answer, ending) = found?;
            let outcome = self.log(&answer, ending.max(on_path));
            return Ok(self.quote(outcome, answer.text()));
        }
        match found.map_or(Empty, |(answer, ending)| self.log(&answer, ending)) {
            // It would be unfair to score the row as if the model had said nothing.
            Sound(_) | Faulty(..) | ClaimsNone => Err(message!(
                "is not where ",
                ["answer"],
                " says, though the row has a reply; name the whole log, or give each path that rows have"
            )),
            Unreadable => Ok(Empty),
            outcome => Ok(outcome),
        }
    }

    /// Keeps what was said in place of a ladder.
    fn quote(&mut self, outcome: AnswerOutcome, said: &str) -> AnswerOutcome {
        if self.grader.keep_words != KeepWords::None && !matches!(outcome, Sound(_) | Faulty(..)) {
            self.store.push_said(said);
        }
        outcome
    }

    fn log(&mut self, answer: &LoggedAnswer, ending: CallEnding) -> AnswerOutcome {
        use LoggedAnswer::{Broken, Claim, Marked, Reply, Text, Words};
        let is_cut = ending != CallEnding::Whole;
        let terms = ReplyTerms { is_cut, ..self.terms() };
        match answer {
            LoggedAnswer::Failed(_) => Failed,
            Claim => ClaimsNone,
            Text(text) | Reply(text)
                if ending == CallEnding::Filtered && text.trim().is_empty() =>
            {
                Empty
            }
            Broken(_) | Words(_, false) if is_cut => Truncated,
            Broken(_) => Unreadable,
            Words(_, false) if terms.needs_mark => Unreadable,
            Words(list, _) => self.list(list),
            Marked(text) => self.reply(text, ReplyTerms { is_marked: true, ..terms }),
            Text(text) | Reply(text) if !is_cut && !terms.needs_mark && is_word_list(text) => {
                self.list(text.trim_ascii())
            }
            Text(text) if !is_cut => self.text(text),
            Text(text) | Reply(text) => self.reply(text, terms),
        }
    }

    fn terms(&self) -> ReplyTerms {
        ReplyTerms { needs_mark: self.grader.kind == AnswerKind::Marked, ..ReplyTerms::default() }
    }

    /// Reads text that has no log around it.
    fn text(&mut self, text: &str) -> AnswerOutcome {
        let bare = if self.grader.kind == AnswerKind::Auto { self.bare(text) } else { None };
        bare.unwrap_or_else(|| self.reply(text, self.terms()))
    }

    /// `None` if the answer is not bare.
    fn bare(&mut self, answer: &str) -> Option<AnswerOutcome> {
        let pair = self.pair;
        let words = bare_words(pair, answer).map(|word| read_word(pair.index, word.text.into()));
        let outcome = AnswerOutcome::of(self.grader.solver, pair.words, words.clone());
        match outcome {
            // Text that is a ladder and nothing else needs no second look.
            Sound(_) => {}
            // A claim does not begin with the start word, so it has no later fault.
            Empty | Faulty(_, 1) if extract::is_only_claim(answer, |word| pair.is_start(word)) => {
                return Some(ClaimsNone);
            }
            _ if is_bare(pair, answer) => {}
            _ => return None,
        }
        self.keep(words);
        Some(outcome)
    }

    fn reply(&mut self, reply: &str, terms: ReplyTerms) -> AnswerOutcome {
        let Self { grader, pair, .. } = *self;
        let (budget, most_bytes) =
            (grader.solver.budget(), reply.len() * Extractor::MOST_BYTES_PER_BYTE);
        let is_long = most_bytes * budget.threads > budget.for_long_replies();
        let _turn = is_long.then(|| grader.long_reply.lock());
        let word = |&text: &&str| read_word(pair.index, text.into());
        match Extractor::default().extract(without_guard(reply), terms, pair) {
            Extracted::Other(outcome) => outcome,
            Extracted::List(json) => self.list(json),
            Extracted::Ladder(ladder) => self.judge(ladder.iter().map(word)),
        }
    }

    fn list(&mut self, json: &str) -> AnswerOutcome {
        let pair = self.pair;
        self.judge(Json(json).items().map(|item| list_item(pair, &item.text())))
    }

    fn judge(&mut self, words: impl Iterator<Item = AnswerWord> + Clone) -> AnswerOutcome {
        self.keep(words.clone());
        AnswerOutcome::of(self.grader.solver, self.pair.words, words)
    }

    fn keep(&mut self, words: impl Iterator<Item = AnswerWord>) {
        if self.grader.keep_words != KeepWords::None {
            words.for_each(|word| self.store.push_word(&word));
        }
    }
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::words::dictionary::Dictionary;

    #[test]
    fn only_plain_chains_take_the_fast_way_and_it_reads_them_as_the_general_one_does() {
        let words = Dictionary::from_words(["cat", "mat", "may", "bay"]).unwrap();
        let solver = Solver::new(words).unwrap();
        for (answer, kind, is_fast) in [
            ("cat mat may bay", AnswerKind::Auto, true),
            ("CAT → MAT → MAY → BAY", AnswerKind::Auto, true),
            (r#"["cat","mat","may","bay"]"#, AnswerKind::Auto, true),
            ("So: <answer>cat -> mat -> may -> bay</answer>", AnswerKind::Marked, true),
            ("cat mat may bay", AnswerKind::Marked, false),
            ("cat, mat -> may bay", AnswerKind::Auto, false),
            ("cat bat bay", AnswerKind::Auto, true),
            ("cat, mat, mayor, bay", AnswerKind::Auto, true),
            ("cat mat cat mat may bay", AnswerKind::Auto, true),
            ("cat bat bay? No: cat mat may bay", AnswerKind::Auto, false),
            ("<answer>cat is hard</answer>", AnswerKind::Reply, false),
        ] {
            let read = |grader: Grader| {
                let (row, mut store) = (["cat", "bay", answer], AnswerStore::default());
                let fast_rows = grader.read_all(&[row.map(PaddedStr::from)], true, &mut store);
                (fast_rows, (store.outcomes[0], store.words(0).to_vec()))
            };
            let general = || Grader::general(&solver, kind, KeepWords::All);
            let (0, expected) = read(general()) else { panic!("{answer}") };
            assert_eq!(read(general().with_fast_way()), (is_fast.into(), expected), "{answer}");
        }
    }

    #[test]
    fn any_jumble_of_words_and_joiners_is_read_alike_both_ways() {
        let words = Dictionary::from_words(["cat", "mat", "may", "bay", "m4t"]).unwrap();
        let solver = Solver::new(words).unwrap();
        let general = || Grader::general(&solver, AnswerKind::Auto, KeepWords::All);
        let (graders, mut fast_rows) = ([general(), general().with_fast_way()], 0);
        let pieces =
            ["MAT", "may", "bay", "cat", "m4t", "bat", "c t", "to", "Easy", "4", "bay.", ""];
        for joiner in [" ", ",", " -> ", " - ", "\n"] {
            for number in 0..pieces.len().pow(3) {
                let piece = |place| pieces[number / pieces.len().pow(place) % pieces.len()];
                let answer = ["Cat", piece(0), piece(1), piece(2)].join(joiner);
                let [expected, found] = graders.each_ref().map(|grader| {
                    let (row, mut store) = (["cat", "bay", &answer], AnswerStore::default());
                    fast_rows += grader.read_all(&[row.map(PaddedStr::from)], true, &mut store);
                    (store.outcomes[0], store.words(0).to_vec())
                });
                assert_eq!(found, expected, "{answer:?}");
            }
        }
        assert!(fast_rows > 1000, "{fast_rows}");
    }

    #[test]
    fn a_chain_of_any_length_has_all_its_words_kept() {
        let solver = Solver::new(Dictionary::from_words(["cat", "mat"]).unwrap()).unwrap();
        let grader = Grader::general(&solver, AnswerKind::Auto, KeepWords::All).with_fast_way();
        for length in 2..100 {
            let words: Vec<_> = ["cat", "mat", "zzz"].into_iter().cycle().take(length).collect();
            let (answer, mut store) = (words.join(" "), AnswerStore::default());
            let row = ["cat", "mat", &answer].map(PaddedStr::from);
            assert_eq!(grader.read_all(&[row], true, &mut store), 1);
            assert!(store.words(0).iter().map(|&it| store.spell(solver.index(), it)).eq(words));
        }
    }
}
