//! The tokens that a reply is cut into, and the questions that the rules ask about them.

use std::ops::Range;

use crate::index::{Index, Word};
use crate::words::case::Case;
use crate::words::spelling::normalise_as;

/// A row's start and end. Text is compared with them in any case and normalisation.
pub(crate) struct Pair<'a> {
    pub(crate) index: &'a Index,
    pub(crate) words: &'a [Word; 2],
    pub(crate) texts: [&'a str; 2],
    /// Whether an endpoint or a listed word may hold a sign. If not, no word is looked up.
    pub(crate) has_signs: bool,
}

impl<'a> Pair<'a> {
    /// `lists_signs` says whether a listed word may hold a sign.
    pub(crate) fn new(index: &'a Index, words: &'a [Word; 2], lists_signs: bool) -> Self {
        let texts = words.each_ref().map(|word| index.text(word));
        Self { index, words, texts, has_signs: lists_signs || texts.into_iter().any(has_signs) }
    }

    pub(crate) fn is_start(&self, text: &str) -> bool {
        self.spells(text, self.texts[0])
    }

    pub(crate) fn is_end(&self, text: &str) -> bool {
        self.spells(text, self.texts[1])
    }

    /// Whether it is listed or is an endpoint. This only decides where a word such as `x-ray` ends.
    pub(crate) fn is_known(&self, text: &str) -> bool {
        self.index.read(text.into()).is_some_and(|it| it.is_listed() || self.words.contains(&it))
    }

    /// If not, `start -> end` may just name the puzzle.
    pub(super) fn is_one_move(&self) -> bool {
        self.index.one_move(&self.words[0], &self.words[1])
    }

    #[inline]
    fn spells(&self, text: &str, word: &str) -> bool {
        match self.index.dictionary.case() {
            Case::Lower if text.is_ascii() => text.eq_ignore_ascii_case(word),
            case => normalise_as(text, case).is_some_and(|normal| normal == word),
        }
    }
}

/// Whether the text holds anything but letters, digits and the line feeds that end listed words.
pub(crate) fn has_signs(text: &str) -> bool {
    let is_other = |byte: u8| !(byte.is_ascii_alphanumeric() | (byte == b'\n'));
    text.bytes().fold(false, |any, byte| any | is_other(byte))
        && text.chars().any(|it| !it.is_alphanumeric() && it != '\n')
}

/// The size of the JSON member's name, with its quotes, that begins at `at`.
#[inline]
pub(super) fn key_at(text: &str, at: usize) -> Option<usize> {
    const LONGEST: usize = 48;
    let (before, rest) = text.as_bytes().split_at(at);
    let quote = rest.first().filter(|it| matches!(it, b'"' | b'\''))?;
    let size = 2 + rest[1..].iter().take(LONGEST).position(|it| it == quote)?;
    let is_member = matches!(before.trim_ascii_end().last(), None | Some(b'{' | b','));
    (is_member && rest[size..].trim_ascii_start().starts_with(b":")).then_some(size)
}

/// Whether the colon follows the name of a member that holds the answer.
pub(super) fn is_answer_key(text: &str, colon: usize) -> bool {
    let before = text.as_bytes()[..colon].trim_ascii_end();
    ["ladder", "path", "answer"].iter().any(|name| {
        let Some(at) = before.len().checked_sub(name.len() + 2) else { return false };
        before[at + 1..before.len() - 1].eq_ignore_ascii_case(name.as_bytes())
            && key_at(text, at) == Some(name.len() + 2)
    })
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum TokenKind {
    Word,
    Arrow,
    Comma,
    Dash,
    /// A `-` with no space beside it, which more often makes a compound than a chain.
    Hyphen,
    /// `2.` or `2)`. The span is the digits.
    Numbering,
    Bullet,
    /// The `|` between the cells of a table.
    Bar,
    JsonKey,
    EmptyList,
    Colon,
    /// The end of a sentence or a clause.
    Stop,
    Question,
    /// `✗`, or a remark in brackets that says as much.
    Cross,
    /// Any other sign that interrupts a chain.
    Other,
    /// The span is the indentation of the line that ends here.
    LineEnd,
    /// Ends a word, as quotes and ornaments do. The lexer drops this and the kinds below.
    Space,
    /// May stand in the middle of a word.
    Emphasis,
    Open,
    Close,
}

impl TokenKind {
    pub(super) fn is_joiner(self) -> bool {
        matches!(self, Self::Arrow | Self::Comma | Self::Dash | Self::Hyphen)
    }
}

/// A range of bytes, tokens or words, of which the lexer allows under 2³².
#[derive(Clone, Copy, Default)]
pub(super) struct Span(u32, u32);

impl Span {
    pub(super) fn new(from: usize, to: usize) -> Self {
        Self(from as u32, to as u32)
    }

    pub(super) fn range(self) -> Range<usize> {
        self.0 as usize..self.1 as usize
    }

    pub(super) fn of(self, text: &str) -> &str {
        &text[self.range()]
    }
}

#[derive(Clone, Copy)]
pub(super) struct Token {
    pub(super) kind: TokenKind,
    pub(super) span: Span,
}

impl Token {
    pub(super) fn is_word(&self) -> bool {
        self.kind == TokenKind::Word
    }

    pub(super) fn ends_sentence(&self) -> bool {
        matches!(self.kind, TokenKind::Stop | TokenKind::Question | TokenKind::LineEnd)
    }
}

/// The kind of token at a position. Past the last one, the line has ended.
pub(super) fn kind_at(tokens: &[Token], at: usize) -> TokenKind {
    tokens.get(at).map_or(TokenKind::LineEnd, |token| token.kind)
}

/// Answers questions about the words that tokens stand for.
pub(super) struct TextView<'a> {
    pub(super) text: &'a str,
    pub(super) pair: &'a Pair<'a>,
}

impl TextView<'_> {
    pub(super) fn is_start(&self, word: Span) -> bool {
        self.pair.is_start(word.of(self.text))
    }

    pub(super) fn is_end(&self, word: Span) -> bool {
        self.pair.is_end(word.of(self.text))
    }

    pub(super) fn has_end(&self, tokens: &[Token]) -> bool {
        tokens.iter().any(|it| it.is_word() && self.is_end(it.span))
    }

    pub(super) fn is_same(&self, one: Span, other: Span) -> bool {
        let letters = |word: Span| word.of(self.text).chars().flat_map(char::to_uppercase);
        letters(one).eq(letters(other))
    }

    pub(super) fn is_as_long(&self, one: Span, other: Span) -> bool {
        one.of(self.text).chars().count() == other.of(self.text).chars().count()
    }

    /// Whether the tokens are only the start word and others of its length.
    pub(super) fn is_even_run(&self, tokens: &[Token]) -> bool {
        let fits = |it: &Token| it.is_word() && self.is_as_long(it.span, tokens[0].span);
        kind_at(tokens, 0) == TokenKind::Word
            && self.is_start(tokens[0].span)
            && tokens.iter().all(fits)
    }

    /// The word as a [`WordSet`] has it: `not` for any negation, `#` for a number, and with no `'s`.
    #[inline(always)]
    fn plain(&self, token: &Token) -> &[u8] {
        match &self.text.as_bytes()[token.span.range()] {
            _ if !token.is_word() => b"",
            [.., b'n', b'\'', b't'] | [.., b'n', 0xe2, 0x80, 0x99, b't'] | b"cannot" => b"not",
            [word @ .., b'\'', b's'] | [word @ .., 0xe2, 0x80, 0x99, b's'] => word,
            [b'0'..=b'9', ..] => b"#",
            word => word,
        }
    }

    #[inline]
    pub(super) fn begins(&self, tokens: &[Token], words: &WordSet) -> bool {
        words.begins(tokens.iter().map(|it| self.plain(it)))
    }

    pub(super) fn is(&self, token: &Token, words: &WordSet) -> bool {
        self.begins(std::slice::from_ref(token), words)
    }

    pub(super) fn has(&self, tokens: &[Token], words: &WordSet) -> bool {
        (0..tokens.len()).any(|at| self.begins(&tokens[at..], words))
    }

    pub(super) fn ends(&self, tokens: &[Token], words: &WordSet) -> bool {
        tokens.last().is_some_and(|it| self.is(it, words))
    }
}

/// The rules look no further from a word or a chain, which keeps the time linear.
pub(super) const REACH: usize = 24;

/// A [`WordSet`], built at compile time.
macro_rules! words {
    ($words:literal) => {
        &const { $crate::check::extract::tokens::WordSet::new($words) }
    };
}

pub(super) use words;

/// A few English words and phrases, with spaces between them. In a phrase such as
/// `not_*_sure|certain`, `_` joins the words, `|` gives a choice, and `*` stands for any words or none.
pub(super) struct WordSet {
    entries: &'static str,
    /// For each first letter, the [`bit`] of each word that an entry may begin with. So most
    /// words of a reply need no search.
    filter: [u64; 32],
}

impl WordSet {
    pub(super) const fn new(entries: &'static str) -> Self {
        let (bytes, mut filter, mut from, mut at) = (entries.as_bytes(), [0; 32], 0, 0);
        let mut is_first = true;
        while at <= bytes.len() {
            let byte = if at < bytes.len() { bytes[at] } else { b' ' };
            if matches!(byte, b' ' | b'|' | b'_') {
                filter[bytes[from] as usize % 32] |=
                    is_first as u64 * bit(at - from, bytes[at - 1]);
                (from, is_first) = (at + 1, byte == b' ' || is_first && byte == b'|');
            }
            at += 1;
        }
        Self { entries, filter }
    }

    pub(super) fn contains(&self, word: &[u8]) -> bool {
        self.begins(std::iter::once(word))
    }

    /// Whether the words begin with an entry, in any case.
    #[inline(always)]
    pub(super) fn begins<'a>(&self, words: impl Iterator<Item = &'a [u8]> + Clone) -> bool {
        let Some(word @ &[first, ..]) = words.clone().next() else { return false };
        self.filter[usize::from(first) % 32] & bit(word.len(), word[word.len() - 1]) != 0
            && begins_with(words, self.entries.as_bytes())
    }
}

const fn bit(size: usize, last_letter: u8) -> u64 {
    1 << ((7 * size + last_letter as usize % 32) % 64)
}

#[inline(never)]
fn begins_with<'a>(words: impl Iterator<Item = &'a [u8]> + Clone, entries: &[u8]) -> bool {
    entries.split(|&it| it == b' ').any(|phrase| {
        let (mut words, mut reach) = (words.clone(), 1);
        phrase.split(|&it| it == b'_').all(|part| {
            let choices = part.split(|&it| it == b'|');
            let fits = |word: &[u8]| choices.clone().any(|it| it.eq_ignore_ascii_case(word));
            let most = std::mem::replace(&mut reach, if part == b"*" { REACH } else { 1 });
            part == b"*" || words.by_ref().take(most).any(fits)
        })
    })
}
