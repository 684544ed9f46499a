//! Finds the final answer in a whole reply from a person or a language model.
//!
//! The reply loses its thought and is narrowed to its last marked place (`places`). That text is
//! cut into tokens (`lexer`). The answer is chosen (`choice`) among chains of words (`chains`) and
//! claims (`english`), after each label and then in all of it. Each stage takes linear time. None
//! asks whether a chain is sound, so being right never decides.

mod chains;
mod choice;
mod english;
mod lexer;
mod places;
mod tokens;

use self::chains::{ChainFinder, json_steps};
use self::choice::Finding;
pub(super) use self::english::is_only_claim;
use self::lexer::{LONGEST_SOURCE, ReplyLexer};
pub(super) use self::places::{is_count_or_null, only_marked_place};
pub(super) use self::tokens::{Pair, has_signs};
use self::tokens::{Span, TextView, Token, TokenKind, kind_at, words};
use super::logged::is_word_list;
use super::outcome::AnswerOutcome::{self, ClaimsNone, Empty, Truncated, Unreadable};
use crate::table::json::values::unescape;
use crate::words::spelling::trim;

/// What is known of a reply besides its text.
#[derive(Clone, Copy, Default)]
pub(crate) struct ReplyTerms {
    /// It is itself a marked place.
    pub(crate) is_marked: bool,
    /// Only a marked place counts.
    pub(crate) needs_mark: bool,
    /// The log says that it was cut off.
    pub(crate) is_cut: bool,
}

/// The final answer of a reply.
pub(crate) enum Extracted<'a> {
    /// What is known of a reply that gives no ladder.
    Other(AnswerOutcome),
    /// A valid JSON array in which each item should be one word.
    List(&'a str),
    /// One word or more, spelt as in the reply but without markup or escapes.
    Ladder(Vec<&'a str>),
}

/// Holds the text that one reply's answer is borrowed from.
#[derive(Default)]
pub(crate) struct Extractor {
    visible: String,
    unescaped: Option<String>,
    lexer: ReplyLexer,
}

impl Extractor {
    /// Each byte of a reply may be a token and a word of a chain, and its text is copied too.
    pub(crate) const MOST_BYTES_PER_BYTE: usize = size_of::<Token>() + size_of::<Span>() + 4;

    pub(crate) fn extract<'a>(
        &'a mut self,
        reply: &'a str,
        terms: ReplyTerms,
        pair: &Pair,
    ) -> Extracted<'a> {
        let (text, is_thinking) = places::visible(reply, &mut self.visible);
        let is_ladder = |word: &str| pair.is_start(word) && pair.is_end(word);
        let place =
            places::last_marked(text, is_ladder).or(terms.is_marked.then_some((text, false)));
        let text = match place {
            None if terms.is_cut || is_thinking => return Extracted::Other(Truncated),
            None if terms.needs_mark && !text.is_empty() => return Extracted::Other(Unreadable),
            None => text,
            Some((list, _)) if is_word_list(list) => return Extracted::List(list),
            Some((json, true)) => trim(self.unescaped.insert(unescape(json))),
            Some((text, false)) => text,
        };
        if text.is_empty() {
            return Extracted::Other(Empty);
        }
        if is_only_claim(text, |word| pair.is_start(word)) {
            return Extracted::Other(ClaimsNone);
        }
        if text.len() > LONGEST_SOURCE {
            return Extracted::Other(Unreadable);
        }

        let (text, tokens) = self.lexer.read(text, pair);
        let (view, chains) = (TextView { text, pair }, &mut ChainFinder::default());
        let labelled = choice::labelled(tokens, &view).take_while(|_| place.is_none());
        let mut passages = labelled.chain([(tokens, tokens.len())]);
        match passages.find_map(|it| find(chains, it.0, it.1, place.is_some(), &view)) {
            Some(Finding::Claim) => Extracted::Other(ClaimsNone),
            Some(Finding::Ladder(words)) => Extracted::Ladder(
                chains.words[words.range()].iter().map(|it| it.of(text)).collect(),
            ),
            Some(Finding::Unsettled) | None => Extracted::Other(Unreadable),
        }
    }
}

/// Applies the rules, in order, to the first `introduced` tokens. A chain may go on past them.
fn find(
    chains: &mut ChainFinder,
    tokens: &[Token],
    introduced: usize,
    is_marked: bool,
    view: &TextView,
) -> Option<Finding> {
    let own = &tokens[..introduced];
    if is_bare_ladder(own, view, is_marked) {
        let words = own.iter().filter(|it| it.is_word()).map(|it| it.span);
        return Some(Finding::Ladder(chains.take(words)));
    }
    if kind_at(own, 0) == TokenKind::EmptyList && !own.iter().any(Token::is_word) {
        return Some(Finding::Claim);
    }
    chains.find_all(tokens, view);
    let found = choice::choose(chains, tokens, introduced, view);
    found.or_else(|| Some(Finding::Ladder(chains.take(json_steps(own, view)?))))
}

/// Whether the tokens are nothing but spaced words from start to end or, in a marked place,
/// nothing but one chain, wherever that begins, or the start and spaced words of its length.
fn is_bare_ladder(tokens: &[Token], view: &TextView, is_marked: bool) -> bool {
    let mut words = tokens.iter().enumerate().filter(|it| it.1.is_word()).map(|it| it.0);
    let Some(first) = words.next() else { return false };
    let last = words.next_back().unwrap_or(first);
    let (inner, first, last) = (&tokens[first..=last], tokens[first].span, tokens[last].span);
    let (starts, ends) = (view.is_start(first), view.is_end(last));
    let is_spaced = || inner.iter().all(|it| it.is_word() || it.kind == TokenKind::LineEnd);
    let has_prose = || view.has(inner, words!("to_*_to"));
    if starts && ends && is_spaced() && !has_prose() || is_marked && view.is_even_run(inner) {
        return true;
    }
    let layout = [TokenKind::LineEnd, TokenKind::Numbering, TokenKind::Bullet];
    let kinds = inner.iter().map(|it| it.kind).filter(|it| !layout.contains(it));
    let Some(joiner) = kinds.clone().find(|&it| it != TokenKind::Word).filter(|_| is_marked) else {
        // Lines may have a farewell among them, which the search for chains tells apart.
        let is_list =
            || inner.len() > 1 && !inner.windows(2).any(|it| it.iter().all(Token::is_word));
        return is_marked && (ends || !starts) && is_list();
    };
    // `Sorry, impossible` is no chain.
    joiner.is_joiner()
        && (starts || ends || joiner == TokenKind::Arrow || view.is_as_long(first, last))
        && kinds.zip([TokenKind::Word, joiner].iter().cycle()).all(|(kind, &due)| kind == due)
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::engine::solver::Solver;
    use crate::words::dictionary::Dictionary;

    fn solver() -> Solver {
        Solver::new(Dictionary::from_words(["x-ray", "c++", "1,000", "a.m."]).unwrap()).unwrap()
    }

    fn read(
        solver: &Solver,
        pair: [&str; 2],
        reply: &str,
        terms: ReplyTerms,
    ) -> Result<Vec<String>, AnswerOutcome> {
        let index = solver.index();
        let pair = pair.map(|word| index.read(word.into()).unwrap());
        match Extractor::default().extract(reply, terms, &Pair::new(index, &pair, true)) {
            Extracted::Other(outcome) => Err(outcome),
            Extracted::List(json) => {
                let items: Vec<Option<String>> = serde_json::from_str(json).unwrap();
                Ok(items.into_iter().map(|it| it.unwrap_or("∅".into())).collect())
            }
            Extracted::Ladder(words) => Ok(words.into_iter().map(str::to_lowercase).collect()),
        }
    }

    /// The readings are model-labelled. A row's pair is cold and warm unless it names another.
    #[test]
    fn each_reply_is_read_as_labelled_with_either_kind_of_line_end() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/reply-readings.jsonl");
        let (solver, mut misread) = (solver(), String::new());
        for line in std::fs::read_to_string(path).unwrap().lines() {
            let row: serde_json::Value = serde_json::from_str(line).unwrap();
            let text = |name: &str, default| row[name].as_str().unwrap_or(default);
            let (reply, pair) = (text("reply", ""), [text("start", "cold"), text("end", "warm")]);
            let (needs_mark, is_cut) = (row["terms"] == "marked", row["terms"] == "cut");
            let terms = ReplyTerms { is_marked: false, needs_mark, is_cut };
            let read = |reply: &str| match read(&solver, pair, reply, terms) {
                Ok(words) => words.join(" "),
                Err(ClaimsNone) => "CLAIM".into(),
                Err(other) => format!("{other:?}").to_uppercase(),
            };
            let found = [reply, &reply.replace('\n', "\r\n")].map(read);
            if found != [text("read", ""); 2] {
                misread += &format!("{found:?} from {line}\n");
            }
        }
        assert!(misread.is_empty(), "{misread}");
    }

    #[test]
    fn the_quick_way_to_a_marked_place_is_not_taken_past_a_mark() {
        let place =
            |prose: &str| only_marked_place(format!("{prose}<answer>a b</answer>").as_bytes());
        assert_eq!(place("[1] a → b "), Some(20..23));
        for prose in ["[THINK]", "◁think▷", "<think>", "analysisSo "] {
            assert_eq!(place(prose), None, "{prose}");
        }
    }

    #[test]
    fn a_bare_claim_is_one_of_a_few_phrases_unless_it_begins_with_the_start() {
        let is_claim = |answer, start| is_only_claim(answer, |it| it.eq_ignore_ascii_case(start));
        for claim in
            ["None", " \"No  path\". ", "*unsolvable*", "no solution.", "[ ]", "NOT POSSIBLE"]
        {
            assert!(is_claim(claim, "cold"), "{claim}");
        }
        for (answer, start) in [("none", "none"), ("No path", "no"), ("no", "cold"), ("", "cold")] {
            assert!(!is_claim(answer, start), "{answer}");
        }
    }

    #[test]
    fn any_jumble_of_markup_gives_words_that_are_not_empty() {
        let fragments: Vec<&str> = "cold~warm~é~大~ ~ ~\n~\r~,~-~->~→~>~<~(~)~[~]~{~}~*~`~\
        ```~\\~\\u~d83d~\"~'~:~.~1~|~&~\
        <think>~</think>~<answer>~</answer>~<think ~\
        \\boxed{~\\begin~{\"path\":~no~x-ray~\u{fe0f}~and~Start~Answer:~Final ~<|~|>~｜~</s>~assistantfinal~analysis~<|channel|>~impossible~to~null~not~think~[THINK]~◁/think▷~✗~?~or~wrong"
        .split('~')
        .collect();
        let (solver, mut state, mut ladders) = (solver(), 1_u64, 0);
        let mut draw = |below: usize| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 33) as usize % below
        };
        for _ in 0..50_000 {
            let reply: String = (0..draw(24)).map(|_| fragments[draw(fragments.len())]).collect();
            if let Ok(words) = read(&solver, ["cold", "warm"], &reply, ReplyTerms::default()) {
                assert!(words.iter().all(|word| !word.is_empty()), "{reply:?}");
                ladders += 1;
            }
        }
        assert!(ladders > 0);
    }
}
