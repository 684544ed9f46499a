//! Recognises English that rejects a chain, offers it as an alternative, goes on searching, or
//! claims that there is no ladder.
//!
//! A true claim earns full marks, so a sentence counts only if it denies the ladder itself, is no
//! question, condition, guess, comparison or repeated instruction, and ends the search.

use super::tokens::{REACH, TextView, Token, TokenKind, WordSet, is_answer_key, kind_at, words};
use crate::words::spelling::trim;

pub(super) const FAULTS: &WordSet = words!(
    "invalid wrong incorrect illegal fails failed dead_end nowhere mistake rejected dubious oops \
     changes_two|three|#_letters not_work|lead|valid|words|real|allowed|legal|right|correct|listed \
     not_a|an|be|all|quite|really_word|real|valid|english|legal|right|allowed|work \
     not_in_*_dictionary|list"
);
pub(super) const ALTERNATIVES: &WordSet = words!(
    "alternative alternatively alternate another also too others other_*_ladders|solutions|paths \
     if you_could for_example equivalently a_second longer considered tried tempted tempting \
     common_mistake initially originally previous definitions meanings"
);
/// These put a chain in the place of the one before it.
pub(super) const CORRECTIONS: &WordSet = words!(
    "final better shorter directly rather corrected correction revised updated actually just wait \
     oops let_*_try|find|redo|fix"
);

/// Where the tokens first say that something is wrong, unless they only suppose so or have turned
/// to another subject: `since WOLD is not a word`.
pub(super) fn rejection(tokens: &[Token], view: &TextView) -> Option<usize> {
    const TURNS: &WordSet = words!(
        "if whether unless because since as avoid avoids avoided avoiding without unlike shorter \
         shortest fewer optimal works valid"
    );
    let is_denied =
        |at: usize| view.has(&tokens[at.saturating_sub(2)..at], words!("no not nothing"));
    let is_fault = |at: usize| view.begins(&tokens[at..], FAULTS) && !is_denied(at);
    let at = (0..tokens.len()).find(|&at| tokens[at].kind == TokenKind::Cross || is_fault(at))?;
    (!view.has(&tokens[..at], TURNS)).then_some(at)
}

/// Whether a sentence here goes on with the search. One that turns to the reader does not.
pub(super) fn is_searching(tokens: &[Token], view: &TextView) -> bool {
    const OPENINGS: &WordSet =
        words!("wait hmm try trying maybe perhaps next back now_try what how");
    const INTENTS: &WordSet =
        words!("let i'll i’ll backtrack backtracking will|should|must|to_try|keep|continue");
    const TO_READER: &WordSet =
        words!("you your please know explain why summarize summarise happy pair puzzle sorry");
    tokens
        .split(Token::ends_sentence)
        .any(|it| (view.begins(it, OPENINGS) || view.has(it, INTENTS)) && !view.has(it, TO_READER))
}

/// Whether the whole answer says that there is no ladder. One that begins with the start word is a
/// ladder.
pub(crate) fn is_only_claim(answer: &str, is_start: impl Fn(&str) -> bool) -> bool {
    const LONGEST: usize = 64;
    const WRAPPING: &str = "[](){}<>\"'`*“”‘’«»„‚‹›「」『』（）【】";
    let answer = trim(answer);
    if answer.len() > LONGEST {
        return false;
    }
    let is_wrapping =
        |it: char| !it.is_alphanumeric() && (it.is_whitespace() || WRAPPING.contains(it));
    let said = answer.trim_matches(is_wrapping);
    let said = said.strip_suffix('.').unwrap_or(said).trim_end_matches(is_wrapping);
    let words = said.split_whitespace().map(str::as_bytes);
    let claims = match words.clone().count() {
        0 => return answer.contains('[') && answer.contains(']') && !is_start("[]"),
        1 => words!("none impossible unsolvable"),
        2 => words!("no_ladder|solution|path not_possible"),
        _ => return false,
    };
    claims.begins(words) && !said.split_whitespace().take(1).any(is_start)
}

const LADDERS: &WordSet =
    words!("ladder ladders solution solutions path paths sequence chain route transformation");
/// Other names for what is asked.
const TASKS: &WordSet = words!(
    "puzzle task problem challenge pair conversion connection answer verdict result conclusion \
     output target goal request"
);
const DENIALS: &WordSet = words!("no not none null impossible unsolvable unreachable");
/// What may stand between `no` and `ladder`.
const FILLERS: &WordSet = words!("a any such valid possible known legal complete english word");
/// Up to a denial, these guess, doubt or quote it.
const HEDGES: &WordSet = words!(
    "said says asked asks told instructed instructions i_*_thought maybe perhaps possibly doubt \
     unsure suppose assume not_true false_that either i_have_no may|might|could_be|well may|might_not not|nearly|almost_impossible|unsolvable|unreachable \
     not_*_think|believe|sure|certain|say|saying|mean|prove|claim|claiming|confirm|conclude|know|tell|rule"
);
/// With these, only some ladders are denied.
const LIMITS: &WordSet = words!(
    "shorter fewer less faster quicker better shorten improve beat direct directly under avoids \
     avoiding yet to_mind path|route_here this|that_way \
     in|within_*_#|one|single|two|three|four_move|moves|step|steps of_#|three|four|five_moves|steps"
);
/// As a subject, these make something else impossible: `checking the ladder is impossible`.
const CHECKING: &WordSet = words!(
    "knowing telling verifying checking proving confirming listing searching trying certainty"
);
/// What is impossible when there is no ladder, whatever else the sentence says.
const SOLVING: &WordSet = words!("solve transform convert connect complete link bridge");
/// The same, if the sentence also names the ladder or its end.
const MAKING: &WordSet =
    words!("get go reach change turn build form make create construct find move do climb produce");
/// What may stand between a subject and `impossible`, apart from adverbs.
const LINKS: &WordSet = words!(
    "is are was be seems appears looks to a an just indeed therefore thus hence also still in \
     fact would will must"
);

/// Whether a sentence among these tokens says that there is no ladder.
pub(super) fn has_claim(tokens: &[Token], view: &TextView) -> bool {
    let mut from = tokens.len();
    let last = tokens.split_inclusive(Token::ends_sentence).rev().find_map(|sentence| {
        from -= sentence.len();
        Some(from + claim_in(sentence, view)?)
    });
    last.is_some_and(|at| !is_searching(&tokens[at..], view))
}

/// The position of the word that denies the ladder.
fn claim_in(sentence: &[Token], view: &TextView) -> Option<usize> {
    const BREAKS: &WordSet = words!("because since as so but and");
    let first = sentence.iter().position(|it| view.is(it, DENIALS))?;
    let is_question = sentence.last()?.kind == TokenKind::Question;
    let is_open = view.has(sentence, words!("so_far but_*_may|might|probably_have|exist|exists"));
    if is_question || is_open || is_instruction(sentence, view) {
        return None;
    }
    let is_break = |it: &Token| it.kind == TokenKind::Comma || view.is(it, BREAKS);
    let condition = sentence.iter().position(|it| view.is(it, words!("if whether unless")));
    let places = first..condition.unwrap_or(sentence.len());
    places.filter(|&at| view.is(&sentence[at], DENIALS)).find(|&at| {
        let earlier = &sentence[at.saturating_sub(REACH)..=at];
        let later = &sentence[at..sentence.len().min(at + REACH)];
        let before = earlier.rsplit(is_break).next().unwrap_or_default();
        let after = later.split(is_break).next().unwrap_or_default();
        denies_ladder(earlier, &before[..before.len() - 1], after, view)
            && !(view.has(before, HEDGES) || view.has(before, LIMITS) || view.has(after, LIMITS))
    })
}

/// `Reply "impossible"`, or `I should say none when no ladder exists`.
fn is_instruction(sentence: &[Token], view: &TextView) -> bool {
    let is_verb = |at: usize| {
        view.is(&sentence[at], words!("reply respond say write answer output return print state"))
            && kind_at(sentence, at + 1) == TokenKind::Word
            && !view.is(&sentence[at + 1], words!("is would must"))
            && !view.ends(&sentence[..at], words!("the my final"))
    };
    let has_case = view.has(sentence, words!("if when otherwise or case"));
    is_verb(0) || has_case && (1..sentence.len()).any(is_verb)
}

/// `denial` runs from the word that denies to the end of its clause, and `before` is the rest of
/// that clause. `earlier` takes in other clauses too, and ends with the word.
fn denies_ladder(earlier: &[Token], before: &[Token], denial: &[Token], view: &TextView) -> bool {
    let says = |phrases| view.begins(denial, phrases);
    let is_filler = |it: &&Token| it.kind == TokenKind::Hyphen || view.is(it, FILLERS);
    let noun = &denial[1 + denial[1..].iter().take_while(is_filler).count()..];
    let colon = earlier.iter().rev().nth(1).filter(|it| it.kind == TokenKind::Colon);
    // `from here`, or `from MAT to BAY`
    let origin = denial.iter().skip_while(|it| !view.is(it, words!("from"))).nth(1);
    let is_given = |it: &Token| it.is_word() && (view.is_start(it.span) || view.is_end(it.span));
    let is_midway =
        origin.is_some_and(|it| !is_given(it) && !view.is(it, words!("the a start one these")));
    // `through WALD`, unlike `through real words`
    let way = denial.iter().skip_while(|it| !view.is(it, words!("through via"))).skip(1);
    let is_one_way = way.filter(|it| it.is_word()).count() == 1;
    if is_midway || is_one_way || is_given(&denial[0]) {
        false
    } else if says(words!("no not_any"))
        || says(words!("not")) && view.ends(before, words!("there"))
    {
        view.begins(noun, LADDERS)
            || view.begins(noun, words!("way")) && is_ladder(&[], &noun[1..], view)
    } else if says(words!("null")) {
        colon.is_some_and(|it| is_answer_key(view.text, it.span.range().start))
    } else if says(words!("none")) {
        let is_said = earlier.len() == 1 || colon.is_some() || view.ends(before, words!("is"));
        is_said && denial.get(1).is_none_or(Token::ends_sentence) || says(words!("none_exists"))
    } else if says(words!("not_possible|solvable|reachable")) {
        is_ladder(before, &denial[2..], view)
    } else if says(words!("not_be_solved|done|reached|transformed|connected")) {
        is_ladder(before, &denial[3..], view) || names_puzzle(denial, view)
    } else if says(words!("not_think|believe")) {
        affirms_ladder(&denial[2..], view)
    } else if says(words!("not_exist not_be_formed|made|built|completed")) {
        view.has(earlier, LADDERS)
    } else {
        !says(words!("not")) && is_ladder(before, &denial[1..], view)
    }
}

fn names_puzzle(tokens: &[Token], view: &TextView) -> bool {
    view.has(tokens, LADDERS) || view.has(tokens, TASKS) || view.has_end(tokens)
}

/// Whether it is the ladder that is impossible, given the subject and what follows the word.
fn is_ladder(subject: &[Token], rest: &[Token], view: &TextView) -> bool {
    let is_adverb = |it: &Token| it.is_word() && it.span.of(view.text).ends_with("ly");
    if view.has(subject, CHECKING) || view.begins(rest, words!("for_me|us")) {
        false
    } else if view.begins(rest, words!("to of")) {
        let verb = &rest[1 + usize::from(rest.get(1).is_some_and(is_adverb))..];
        let is_named = names_puzzle(subject, view) || names_puzzle(verb, view);
        view.begins(verb, SOLVING)
            || view.begins(verb, MAKING) && (is_named || view.has(verb, words!("there it this")))
    } else if view.ends(subject, words!("a an")) {
        // In `an impossible move`, the noun comes after.
        names_puzzle(&rest[..rest.len().min(2)], view)
    } else {
        let nearest = subject.iter().rfind(|it| !view.is(it, LINKS) && !is_adverb(it));
        nearest.is_none_or(|it| !it.is_word() || view.is(it, words!("it this that one them")))
            || names_puzzle(subject, view)
    }
}

/// Whether the words after `don't think` say that there is a ladder.
fn affirms_ladder(rest: &[Token], view: &TextView) -> bool {
    let possible = rest.iter().position(|it| view.is(it, words!("possible solvable solved done")));
    !view.has(rest, DENIALS)
        && (view.has(rest, LADDERS) && view.has(rest, words!("exists exist there"))
            || possible.is_some_and(|at| is_ladder(&rest[..at], &rest[at + 1..], view)))
}
