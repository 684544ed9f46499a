//! Cuts text into words and the signs between them, dropping emphasis, HTML and LaTeX markup, and
//! remarks in brackets.

use super::english;
use super::tokens::TokenKind::{self, Arrow, Emphasis, LineEnd, Space};
use super::tokens::{Pair, Span, TextView, Token, key_at, words};

/// How far ahead a word that is listed with its signs may end, in bytes.
const LONGEST_SIGNED_WORD: usize = 96;
/// How far a tag or an argument may reach, so that unclosed ones cost little.
const LONGEST_MARKUP: usize = 80;
/// Words that are joined across emphasis may double the text, and a [`Span`] must reach them.
pub(super) const LONGEST_SOURCE: usize = u32::MAX as usize / 2;

#[derive(Default)]
pub(super) struct ReplyLexer {
    /// The source, followed by the words that had to be joined across emphasis.
    text: String,
    tokens: Vec<Token>,
    /// For each bracket that is open in this line, its first token and whether it is round.
    brackets: Vec<(u32, bool)>,
    /// The first token of this line.
    line: usize,
}

impl ReplyLexer {
    /// The text that the tokens' spans refer to, and the tokens, of which the last is a line end.
    pub(super) fn read(&mut self, source: &str, pair: &Pair) -> (&str, &[Token]) {
        self.text.push_str(source);
        let mut at = 0;
        while at < source.len() {
            self.line = self.tokens.len();
            self.brackets.clear();
            let blanks = source[at..].bytes().take_while(|it| matches!(it, b' ' | b'\t')).count();
            let indentation = Span::new(at, at + blanks);
            at = self.read_line(source, at + blanks, pair);
            self.push(LineEnd, indentation);
        }
        (&self.text, &self.tokens)
    }

    /// Gives the position of the next line.
    fn read_line(&mut self, source: &str, mut at: usize, pair: &Pair) -> usize {
        let bytes = source.as_bytes();
        // Whether a space or a joiner came last, and whether only emphasis has followed a word.
        let (mut is_fresh, mut is_in_word) = (true, false);
        // The next word that has signs, and the next bracket that closes inside a word.
        let (mut signed, mut inner_close) = (None, None);
        while let Some(&byte) = bytes.get(at) {
            if byte == b' ' {
                (at, is_fresh, is_in_word) = (at + 1, true, false);
                continue;
            }
            let mut word = Span::new(at, at + letters(&source[at..]));
            let meets_sign =
                !matches!(bytes[word.range().end..], [] | [b'\0'..=b' ', ..] | [b',', b' ', ..]);
            if is_fresh && meets_sign && pair.has_signs {
                signed = signed_word(source, at, pair);
            }
            word = signed.filter(|it| it.range().start == at).unwrap_or(word);
            if !word.range().is_empty() {
                let is_spaced = byte.is_ascii() || !word.of(source).starts_with(is_unspaced);
                is_in_word &= is_spaced;
                let may_number = byte.is_ascii_digit() && !is_in_word;
                let numbering = may_number.then(|| self.numbering(source, word, pair)).flatten();
                match numbering {
                    Some(_) => self.push(TokenKind::Numbering, word),
                    None if is_in_word => self.extend_word(word.of(source)),
                    None => self.push(TokenKind::Word, word),
                }
                (at, is_fresh) = (word.range().end + numbering.unwrap_or(0), false);
                is_in_word = numbering.is_none() && is_spaced;
                continue;
            }

            let (mut sign, mut size) = read_sign(&source[at..]);
            if sign == TokenKind::Open {
                inner_close = close_within_word(source, at + size, is_in_word);
            }
            if inner_close.is_some() && matches!(sign, TokenKind::Open | TokenKind::Close) {
                inner_close = inner_close.filter(|&close| close > at);
                sign = Emphasis;
            } else if let Some(key) = key_at(source, at) {
                (sign, size, word) = (TokenKind::JsonKey, key, Span::new(at, at + key));
            }
            let begins_line = self.tokens.len() == self.line;
            let is_bullet = begins_line && is_fresh && bytes.get(at + size) == Some(&b' ');
            let stem = || source[..at].trim_end_matches(char::is_alphanumeric);
            match sign {
                LineEnd => return at + size,
                TokenKind::Dash if is_bullet => self.push(TokenKind::Bullet, word),
                _ if is_bullet && matches!(byte, b'*' | b'+') => self.push(TokenKind::Bullet, word),
                // A quotation in Markdown, or the end of a word in angle brackets.
                _ if byte == b'>' && (begins_line || stem().ends_with('<')) => {}
                TokenKind::Open => self.brackets.push((self.tokens.len() as u32, byte != b'[')),
                TokenKind::Close => self.close_bracket(pair),
                Space | Emphasis => {}
                kind => self.push(kind, word),
            }
            at += size;
            is_in_word &= sign == Emphasis;
            is_fresh = matches!(sign, Arrow | TokenKind::Comma) || byte == b'\t';
        }
        at
    }

    fn push(&mut self, kind: TokenKind, span: Span) {
        self.tokens.push(Token { kind, span });
    }

    fn extend_word(&mut self, letters: &str) {
        let Some(Token { span, .. }) = self.tokens.last_mut() else { return };
        let mut from = span.range().start;
        if span.range().end != self.text.len() {
            from = self.text.len();
            self.text.extend_from_within(span.range());
        }
        self.text.push_str(letters);
        *span = Span::new(from, self.text.len());
    }

    /// If the word numbers an item, the size of the sign after it.
    fn numbering(&self, source: &str, word: Span, pair: &Pair) -> Option<usize> {
        // Further into a line, a longer number is likelier to be a lock code that ends a sentence.
        let most_digits = if self.tokens.len() == self.line { 4 } else { 2 };
        let digits = word.of(source);
        if digits.len() > most_digits || !digits.bytes().all(|it| it.is_ascii_digit()) {
            return None;
        }
        let signs: &[&str] = if self.brackets.is_empty() { &[".", ")", "\u{fe0f}"] } else { &[] };
        let sign = signs.iter().find(|sign| source[word.range().end..].starts_with(**sign))?;
        let next = *source.as_bytes().get(word.range().end + sign.len())?;
        let has_item = !next.is_ascii_digit() && !matches!(next, b'\n' | b'\r');
        (has_item && !pair.is_end(digits)).then_some(sign.len())
    }

    /// Drops what the bracket held, unless that is a word or a ladder rather than a remark.
    fn close_bracket(&mut self, pair: &Pair) {
        let Some((from, is_round)) = self.brackets.pop() else { return };
        let from = from as usize;
        let word = |token: &Token| token.is_word().then(|| token.span.of(&self.text));
        let before = self.tokens[self.line..from].last().map(|token| token.kind);
        let is_kept = match (before, &self.tokens[from..]) {
            (None, [only])
                if word(only).is_some_and(|it| it.len() < 3 && it.parse::<u8>().is_ok()) =>
            {
                self.tokens[from].kind = TokenKind::Numbering;
                true
            }
            (Some(TokenKind::Word), [first, _, _, _, .., last]) => {
                word(first).is_some_and(|it| pair.is_start(it))
                    && word(last).is_some_and(|it| pair.is_end(it))
            }
            (Some(TokenKind::Word), _) | (Some(Arrow), [_, _, ..]) | (_, []) => false,
            (_, [first, ..]) => !is_round || word(first).is_some_and(|it| pair.is_start(it)),
        };
        if !is_kept {
            // A remark with a chain of its own is about that chain.
            let (remark, view) = (&self.tokens[from..], TextView { text: &self.text, pair });
            let is_own = before.is_some() && remark.iter().all(|it| it.kind != Arrow);
            let is_cross = is_own && english::rejection(remark, &view).is_some();
            self.tokens.truncate(from);
            if is_cross {
                self.push(TokenKind::Cross, Span::default());
            }
        }
    }
}

/// Where a bracket closes, if it only stresses a letter or two of a word: `c[a]t`, `(b)ay`.
fn close_within_word(source: &str, from: usize, follows_letter: bool) -> Option<usize> {
    let mut letters = source[from..].char_indices().take(3);
    let close = from + letters.find(|it| !it.1.is_alphabetic())?.0;
    let rest = source[close..].strip_prefix([')', ']']).filter(|_| close > from)?;
    (follows_letter || rest.starts_with(char::is_alphabetic)).then_some(close)
}

/// The word at or just after `at`, if it has signs that belong to it: `x-ray`, `c++`, `1,000`.
fn signed_word(source: &str, at: usize, pair: &Pair) -> Option<Span> {
    let rest = &source.as_bytes()[at..];
    let mut size = 0;
    loop {
        match rest[size..] {
            [b'A'..=b'Z' | b'a'..=b'z', ..] | [b',', b'0'..=b'9', ..] => {}
            // In UTF-8, `→` and its kin begin with E2 86.
            [] | [b'\0'..=b' ' | b',', ..] | [b'-' | b'=', b'>', ..] | [0xe2, 0x86, ..] => break,
            [b'>', ..] if size == 0 => break,
            _ => {}
        }
        size += 1;
        if size > LONGEST_SIGNED_WORD {
            return None;
        }
    }
    let is_wrapping = |it: &&u8| b"*`\"'()[]{}".contains(it);
    let is_ending = |it: &&u8| matches!(it, b'.' | b':' | b'!') || is_wrapping(it);
    let from = rest[..size].iter().take_while(is_wrapping).count();
    let closed = size - rest[from..size].iter().rev().take_while(is_wrapping).count();
    let core = closed - rest[from..closed].iter().rev().take_while(is_ending).count();
    let mut tried = 0;
    [(0, size), (from, closed), (from, core)].into_iter().find_map(|(from, to)| {
        let span = Span::new(at + from, at + to);
        let is_new = std::mem::replace(&mut tried, span.range().len()) != span.range().len();
        let form = span.of(source);
        // Signs that lay a reply out are no word, even if a dictionary lists them.
        let is_layout = form.bytes().all(|it| b"-*|#>`".contains(&it));
        let is_known = || {
            if is_layout { pair.is_start(form) || pair.is_end(form) } else { pair.is_known(form) }
        };
        (is_new && letters(form) < form.len() && is_known()).then_some(span)
    })
}

/// The size of the run of letters at the front of the text, apostrophes within it included.
#[inline]
fn letters(text: &str) -> usize {
    let size = text.bytes().take_while(u8::is_ascii_alphanumeric).count();
    match text.as_bytes()[size..] {
        [0x80..=0xff, ..] => letters_of_any_script(text),
        [b'\'', b'0'..=0xff, ..] if size > 0 => letters_of_any_script(text),
        _ => size,
    }
}

/// Whether the letter's script puts no space between itself and a Latin word.
fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

fn letters_of_any_script(text: &str) -> usize {
    let mut previous: Option<char> = None;
    for (at, character) in text.char_indices() {
        let goes_on = match (previous, character) {
            (Some(_), '\'' | '’') => text[at + character.len_utf8()..].starts_with(is_letter),
            (Some(one), other) if one.is_ascii() != other.is_ascii() => {
                is_letter(other) && !is_unspaced(one) && !is_unspaced(other)
            }
            _ => is_letter(character),
        };
        if !goes_on {
            return at;
        }
        previous = Some(character);
    }
    text.len()
}

/// Combining marks count, which `char::is_alphanumeric` would leave out.
fn is_letter(character: char) -> bool {
    match character {
        '\0'..='\u{bf}' => character.is_ascii_alphanumeric(),
        '\u{200c}' | '\u{200d}' | '々' => true,
        '\u{1680}' | '\u{2000}'..='\u{2bff}' | '\u{3000}'..='\u{303f}' => false,
        '،' | '؟' | '।' | '\u{fe0f}' | '\u{feff}'..='\u{ff0f}' | '\u{ff1a}'..='\u{ff20}' => {
            false
        }
        _ => !matches!(character, '\u{1f000}'..='\u{1faff}'),
    }
}

/// The meaning and size of the sign at the front of a text that does not begin with a letter.
#[inline]
fn read_sign(text: &str) -> (TokenKind, usize) {
    let character = text.chars().next().unwrap_or(' ');
    let sign = match character {
        '<' => return html(text),
        '&' if text.starts_with("&rarr;") => return (Arrow, 6),
        '&' if text.starts_with("&gt;") => return (Arrow, 4),
        '&' if text.starts_with("&nbsp;") || text.starts_with("&quot;") => {
            return (Space, 6);
        }
        '\\' => return latex(text),
        '-' | '=' | '\u{2010}'..='\u{2015}' | '−' | '─' => return stroke(text),
        '`' if text.starts_with("```") => {
            // The fence's language is no word of the text.
            let size = 3 + letters(&text[3..]);
            let ends_line = text[size..].starts_with(['\n', '\r']);
            return (TokenKind::Other, if ends_line { size } else { 3 });
        }
        '~' if text.starts_with("~~") && !text[2..].starts_with(['~', ' ', '\r', '\n']) => {
            return (Space, text[2..].find("~~").map_or(2, |struck| struck + 4));
        }
        '\r' if text.starts_with("\r\n") => Space,
        '\n' | '\r' | '\u{2028}' => LineEnd,
        '*' | '_' | '`' | '{' | '}' | '$' | '\u{ad}' => Emphasis,
        '[' if text.starts_with("[]") => return (TokenKind::EmptyList, 2),
        '(' | '[' | '（' | '【' => TokenKind::Open,
        ')' | ']' | '）' | '】' => TokenKind::Close,
        ',' | '，' | '、' | '،' => TokenKind::Comma,
        ':' | '：' => TokenKind::Colon,
        '.' if text.starts_with(".g.") => return (Space, 3),
        '.' | '!' | ';' | '。' | '！' | '；' | '।' => TokenKind::Stop,
        '?' | '？' | '؟' => TokenKind::Question,
        // In a list, this points from a remark to its word.
        '←' => TokenKind::Dash,
        '|' | '│' => TokenKind::Bar,
        '•' | '◦' | '▪' | '‣' | '●' | '·' => TokenKind::Bullet,
        '>' | '↑'..='⇿' | '➔'..='➾' | '⟵'..='⟿' | '⬅'..='⬇' | '⮕' | '▶' | '►' => {
            Arrow
        }
        '✗' | '✘' | '❌' => TokenKind::Cross,
        '/' | '+' | '…' | '≠' => TokenKind::Other,
        _ => Space,
    };
    (sign, character.len_utf8())
}

/// A dash, a rule or an arrow, drawn with any number of strokes.
fn stroke(text: &str) -> (TokenKind, usize) {
    let rest = text.trim_start_matches(|it| matches!(it, '-' | '=' | '‐'..='―' | '−' | '─'));
    let size = text.len() - rest.len();
    let (kind, head) = match [">", "&gt;", "→"].into_iter().find(|head| rest.starts_with(head)) {
        Some(head) => (Arrow, head.len()),
        None if text.starts_with('=') => (TokenKind::Other, 0),
        None if size == 1 && !rest.starts_with(char::is_whitespace) => (TokenKind::Hyphen, 0),
        None => (TokenKind::Dash, 0),
    };
    (kind, size + head)
}

pub(super) struct HtmlTag<'a> {
    pub(super) name: &'a [u8],
    pub(super) closes: bool,
    pub(super) size: usize,
}

impl<'a> HtmlTag<'a> {
    /// The tag at the front of a text that begins with `<`. It holds no other `<`.
    pub(super) fn read(text: &'a str) -> Option<Self> {
        let closes = text[1..].starts_with('/');
        let from = 1 + usize::from(closes);
        let to = from + text[from..].bytes().take_while(u8::is_ascii_alphanumeric).count();
        let rest = &text.as_bytes()[to..];
        let close = rest.iter().take(LONGEST_MARKUP).position(|it| b"<>\n".contains(it))?;
        let is_tag = to > from && rest[close] == b'>' && b"> /".contains(&rest[0]);
        is_tag.then(|| Self { name: &text.as_bytes()[from..to], closes, size: to + close + 1 })
    }
}

/// The meaning and size of what begins with `<`.
fn html(text: &str) -> (TokenKind, usize) {
    let Some(tag) = HtmlTag::read(text) else {
        return if text.starts_with("<->") { (Arrow, 3) } else { (Space, 1) };
    };
    let kind = match tag.closes {
        _ if words!("b i u em strong code span mark").contains(tag.name) => Emphasis,
        _ if words!("br").contains(tag.name) => LineEnd,
        false if words!("td th").contains(tag.name) => TokenKind::Bar,
        false if words!("del strike").contains(tag.name) => {
            let struck = text.as_bytes().windows(2).take(LONGEST_MARKUP).position(|it| it == b"</");
            return (Space, struck.unwrap_or(0).max(tag.size));
        }
        true if words!("li p tr").contains(tag.name) => LineEnd,
        // Any other name may be a word in angle brackets.
        false if !words!("answer li ol p pre tr ul").contains(tag.name) => {
            return (Space, 1);
        }
        _ => Space,
    };
    (kind, tag.size)
}

/// The meaning and size of what begins with a backslash.
fn latex(text: &str) -> (TokenKind, usize) {
    let size = 1 + text[1..].bytes().take_while(u8::is_ascii_alphabetic).count();
    let with_arguments = |most: usize| {
        (0..most).fold(size, |size, _| size + argument(&text.as_bytes()[size..]).unwrap_or(0))
    };
    match &text[1..size] {
        "" => match text.as_bytes().get(1) {
            Some(b'\\') => (LineEnd, 2),
            Some(b'(' | b')' | b'[' | b']' | b',' | b';' | b':' | b'!') => (Space, 2),
            _ => (Emphasis, 1),
        },
        "to" | "mapsto" | "longmapsto" | "implies" | "leadsto" => (Arrow, size),
        "xrightarrow" => (Arrow, with_arguments(1)),
        name if name.ends_with("arrow") => (Arrow, size),
        "begin" | "end" => (Space, with_arguments(2)),
        "color" | "textcolor" | "overset" | "underset" | "stackrel" => {
            (Emphasis, with_arguments(1))
        }
        "cancel" | "sout" => (Space, with_arguments(1)),
        "quad" | "qquad" => (Space, size),
        "dots" | "ldots" | "cdots" => (TokenKind::Other, size),
        "newline" | "item" => (LineEnd, size),
        // A line end that is still escaped as it was in JSON.
        name if name.starts_with('n') => (LineEnd, 2),
        _ => (Emphasis, size),
    }
}

/// The size of the group in braces at the front of the text.
fn argument(text: &[u8]) -> Option<usize> {
    let mut depth = 0;
    let close = text.iter().take(LONGEST_MARKUP).position(|&byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth <= 0
    })?;
    (close > 0).then_some(close + 1)
}
