//! Finds a list's form, and reads the two plain ones: a word on each line, and words in a row.
//!
//! The forms are tried in turn on the list's sample. Any text can be read in the plain ones, so
//! they come last, and only if no line suggests another. A list that fits none is refused.

use foldhash::HashMap;

use super::list::{
    EntrySink, List, Role, SIGNS, WordListFormat, are_in_order, first_is_out_of_order, is_among,
    is_number, is_one_token, lines, names_words, share, stands_out, tokens, unquoted,
};
use super::{hunspell, json, layout};
use crate::base::error::{Error, Result};
use crate::base::message::{Message, message};
use crate::words::spelling::{has_capital, has_small_letter, letter_count, trim};

const NOT_CLEAR: &str = "the form of this list is not clear";

/// In a shorter list, what every line has may be chance.
const LINES_FOR_A_PATTERN: usize = 10;
const SAMPLED_WORDS: usize = 20_000;

/// Passes each entry to `sink`, and returns the notes.
pub(super) fn read(list: &List, sink: &mut EntrySink) -> Result<Vec<Message>> {
    let mut notes = Vec::from_iter(list.frame.map(|frame| message!("left out {frame}")));
    match (list.format, list.column) {
        (Some(format), _) => read_given(list, format, sink)?,
        (None, column) => notes.extend(read_any(list, sink)?.map(|form| match list.role {
            Role::Dictionary if column.is_none() => {
                message!("read as {form}; ", ["dict-format"], " overrides this")
            }
            _ => message!("read as {form}"),
        })),
    }
    Ok(notes)
}

fn read_given(list: &List, format: WordListFormat, sink: &mut EntrySink) -> Result<()> {
    match format {
        WordListFormat::Table => layout::given(list)?.read(list, sink).map(drop),
        WordListFormat::Json => match (read_bracketed(list, sink)?, list.sample.first()) {
            (None, Some(line)) => {
                Err(list.unclear(line, "this is not JSON or an array of quoted words"))
            }
            _ => Ok(()),
        },
        _ if list.column.is_some() => {
            let clash = message!(["dict-column"], " cannot go with ", ["dict-format", format]);
            Err(Error::setting(clash))
        }
        WordListFormat::Lines => read_lines(list.body, sink),
        WordListFormat::Words => read_words(list.body, sink).map(drop),
        WordListFormat::Hunspell => hunspell::read(list, sink).map(drop),
    }
}

/// Returns the name of the form, unless it is plainly one word a line.
fn read_any(list: &List, sink: &mut EntrySink) -> Result<Option<String>> {
    if let Some(form) = read_bracketed(list, sink)? {
        return Ok(Some(form.into()));
    }
    if list.is_said_table() {
        return layout::given(list)?.read(list, sink).map(Some);
    }
    if hunspell::fits(list) {
        return hunspell::read(list, sink).map(Some);
    }
    if let Some(table) = layout::guess(list)? {
        return table.read(list, sink).map(Some);
    }
    if let Some(line) = list.second_column {
        let advice = message!("choose the column of words with ", ["dict-column"]);
        return Err(list.refusal(line, "more than one column is in use", advice));
    }
    if !list.is_mostly_single_words() {
        return match doubt_about_words(list) {
            Some(line) => Err(list.unclear(line, NOT_CLEAR)),
            None => Ok(Some(read_words(list.body, sink)?.into())),
        };
    }
    match doubt_about_lines(list) {
        Some(line) => Err(list.unclear(line, NOT_CLEAR)),
        None => read_below_heading(list, sink),
    }
}

/// JSON, an array in source code, or `[cat, dog]` as a person would write it.
fn read_bracketed(list: &List, sink: &mut EntrySink) -> Result<Option<&'static str>> {
    if let Some(form) = json::read(list, sink)? {
        return Ok(Some(form));
    }
    let inside = || json::text(list)?.strip_prefix(['[', '{'])?.strip_suffix([']', '}']);
    let is_series = |it: &&str| it.contains([',', '\'']) && !it.contains(['[', '{', '(', ':']);
    inside().filter(is_series).map(|words| read_words(words.trim_start(), sink)).transpose()
}

fn read_lines(text: &str, sink: &mut EntrySink) -> Result<()> {
    // None of these is a space, a quote or a comma, and most scripts lie among them.
    let is_letter = |it| matches!(it, 'a'..='z' | '\u{c0}'..='\u{fff}');
    lines(text).try_for_each(|line| {
        let is_bare = line.starts_with(is_letter) && line.ends_with(is_letter);
        sink(if is_bare { line } else { entry(line) }, &[])
    })
}

/// Drops quotes, and the separators that a spreadsheet leaves after a single column.
fn entry(line: &str) -> &str {
    unquoted(trim(line).trim_end_matches([',', ';']))
}

/// Leaves out a column's name, or a preface that ends in a ruled line.
fn read_below_heading(list: &List, sink: &mut EntrySink) -> Result<Option<String>> {
    let Some(heading) = column_name(list).or_else(|| end_of_preface(list)) else {
        if let Some((first, rest)) = list.sample.split_first().filter(|_| is_column(list)) {
            let below = Vec::from_iter(rest.iter().map(|line| entry(line)));
            list.refuse_heading(first, entry(first), &below, WordListFormat::Lines)?;
        }
        return read_lines(list.body, sink).map(|()| None);
    };
    let is_header = is_column(list) && names_words(entry(heading));
    if list.is_avoided() && !is_header {
        return Err(list.unclear(list.sample[0], "this may be a heading or a word to avoid"));
    }
    read_lines(list.after(heading), sink)?;
    let line = list.line_of(heading);
    Ok(Some(format!("one word a line, below a heading that ends on line {line}")))
}

/// Whether the lines are a table's one column, which is likely to have a name.
fn is_column(list: &List) -> bool {
    list.is_sheet || list.has_extension(&["csv", "tsv"])
}

/// The first line, if it is a header. `word` is also a word, so it counts as a header only in a CSV
/// or TSV file, or if its case or its place in the order sets it apart from the other lines.
fn column_name<'a>(list: &List<'a>) -> Option<&'a str> {
    let entries: Vec<&str> = list.sample.iter().map(|line| entry(line)).collect();
    let (name, rest) = entries.split_first()?;
    let is_usual =
        names_words(name) || is_among(&["lemma", "headword", "term", "entry", "token"], name);
    let is_set_apart = || {
        first_is_out_of_order(&entries)
            || rest.len() >= LINES_FOR_A_PATTERN && stands_out(name, rest)
    };
    let heads_words = match *name {
        "0" => is_column(list) && stands_out(name, rest),
        _ => is_usual && (is_column(list) || is_set_apart()),
    };
    let heads_numbers = rest.len() >= 3
        && !name.contains(|it: char| it.is_ascii_digit())
        && rest.iter().all(|entry| is_number(entry));
    (heads_words || heads_numbers).then_some(list.sample[0])
}

fn end_of_preface<'a>(list: &List<'a>) -> Option<&'a str> {
    let head = list.head();
    let is_rule = |line: &str| line.len() > 2 && line.chars().all(|c| "-=*_".contains(c));
    // psql underlines a column's name. If such a line comes again it is a word, as in Morse code.
    let is_underline = |at: usize| {
        at == 1 && head[0].contains(char::is_alphabetic) && !head[2..].iter().any(|it| is_rule(it))
    };
    let is_heading = |at| is_underline(at) || share(6, &head[..at], |line| !is_one_token(line));
    (0..head.len()).rfind(|&at| is_rule(trim(head[at])) && is_heading(at)).map(|at| head[at])
}

/// A line that shows the list to be code, markup, or words with something else beside them.
fn doubt_about_lines<'a>(list: &List<'a>) -> Option<&'a str> {
    let sample = || list.sample.iter().copied();
    let opens_code = |line: &&str| {
        let value = line.split_once(" = ").map_or("", |(_, value)| trim(value));
        value.starts_with(['`', '"']) || value.ends_with(['[', '{', '('])
    };
    let opens_markup = |line: &&str| {
        ["<?xml", "<!DOCTYPE", "<!doctype", "<html"].iter().any(|tag| trim(line).starts_with(tag))
    };
    // The first line of a kind that this many tenths of the lines are.
    let pattern = |tenths: usize, is_kind: &dyn Fn(&str) -> bool| {
        let first = sample().find(|line| is_kind(line))?;
        share(tenths, sample(), is_kind).then_some(first)
    };
    let is_row = |line: &str| {
        !is_one_token(line) && (trim(line).contains('\t') || tokens(line).skip(1).all(is_number))
    };
    let rows = || pattern(1, &is_row).filter(|_| sample().filter(|it| is_row(it)).count() > 2);
    // Each word may have its definition on the next line.
    let prose = || {
        pattern(3, &|line| tokens(line).nth(3).is_some()).filter(|_| end_of_preface(list).is_none())
    };
    let tagged = |sign: char| {
        let is_tagged = |line: &str| line.split_once(sign).is_some_and(|it| !is_number(it.0));
        pattern(if sign == '/' { 5 } else { 9 }, &is_tagged)
    };
    let in_long_list = || {
        let mut signs = SIGNS.into_iter().chain(['|', '(', '[', '<']);
        prose().or_else(|| signs.find_map(tagged))
    };
    (list.head().iter().copied().find(opens_code))
        .or_else(|| sample().next().filter(opens_markup))
        .or_else(rows)
        .or_else(|| in_long_list().filter(|_| list.sample.len() >= LINES_FOR_A_PATTERN))
}

/// Returns the name of the form.
fn read_words(text: &str, sink: &mut EntrySink) -> Result<&'static str> {
    lines(text).flat_map(words_of).try_for_each(|word| sink(word, &[]))?;
    Ok("words separated by commas or spaces")
}

fn words_of(line: &str) -> impl Iterator<Item = &str> {
    // Every second span is inside quotes, and so is one entry even if it is a phrase.
    let is_balanced = line.matches('"').count().is_multiple_of(2);
    let spans = line.split(move |c| is_balanced && c == '"').zip([false, true].into_iter().cycle());
    spans.flat_map(|(span, is_quoted)| {
        let loose = tokens(if is_quoted { "" } else { span }).map(unquoted);
        is_quoted.then_some(span).into_iter().chain(loose)
    })
}

/// A line that shows the text to be prose, phrases, code or columns.
fn doubt_about_words<'a>(list: &List<'a>) -> Option<&'a str> {
    let lines = &list.sample;
    let most = SAMPLED_WORDS / lines.len().max(1);
    let rows: Vec<Vec<&str>> = lines.iter().map(|it| words_of(it).take(most).collect()).collect();
    let words = rows.concat();
    if words.iter().all(|word| is_number(word)) {
        return None;
    }
    let has_sign = |word: &&str| word.contains(|c| "()[]{}<>=:|\\/!?".contains(c));
    let is_suspect =
        |row: &Vec<&str>| is_definition(row) || list.is_avoided() && row.iter().any(has_sign);
    if let Some(at) = rows.iter().position(is_suspect) {
        return Some(lines[at]);
    }
    let is_in_order = are_in_order(&words);
    if trim(lines[0]).ends_with(':') || !is_in_order && has_title(lines, &rows) {
        return Some(lines[0]);
    }
    // Prose and tables do not have words of one length, or in sorted order.
    if have_one_length(&words) || is_in_order && !words.iter().any(|word| is_number(word)) {
        return None;
    }

    let mut uses = HashMap::<&str, usize>::default();
    words.iter().for_each(|word| *uses.entry(word).or_default() += 1);
    let is_odd = |word: &&str| {
        has_sign(word)
            || word.ends_with('.')
            || lines.len() > 1 && (is_number(word) || !word.contains(char::is_alphanumeric))
    };
    let line_with = |is_shown: &dyn Fn(&&str) -> bool| {
        lines[rows.iter().position(|row| row.len() > 1 && row.iter().any(is_shown)).unwrap_or(0)]
    };
    let more_than_one_in = |many: usize, is_doubtful: &dyn Fn(&&str) -> bool| {
        let doubtful = words.iter().filter(|word| is_doubtful(word)).count();
        (many * doubtful > words.len()).then(|| line_with(is_doubtful))
    };
    more_than_one_in(50, &is_odd)
        .or_else(|| more_than_one_in(10, &|word| uses[word] > 2))
        .or_else(|| has_columns(list, &rows).then(|| line_with(&|_| true)))
}

/// As in `ICE CREAM a dessert`.
fn is_definition(row: &[&str]) -> bool {
    let capitals = row.iter().take_while(|it| has_capital(it) && !has_small_letter(it)).count();
    capitals > 0 && row[0].len() > 1 && row.get(capitals).is_some_and(is_article)
}

/// English definitions are full of these, and a list has each of them once.
fn is_article(word: &&str) -> bool {
    is_among(&["a", "an", "the", "to", "of"], word)
}

fn have_one_length(words: &[&str]) -> bool {
    words.windows(2).all(|pair| letter_count(pair[0]) == letter_count(pair[1]))
}

/// Whether the first line is unlike all the others.
fn has_title(lines: &[&str], rows: &[Vec<&str>]) -> bool {
    let (first, rest) = (&rows[0], rows[1..].concat());
    let lacks_commas = !lines[0].contains(',') && share(10, &lines[1..], |it| it.contains(','));
    let looks_different = lacks_commas || first.iter().any(|word| stands_out(word, &rest));
    let has_other_length = have_one_length(&rest) && !have_one_length(&rows.concat());
    let breaks_pattern = has_other_length || are_in_order(&rest);
    rest.len() >= 6 && looks_different || rest.len() >= 20 && breaks_pattern
}

/// Whether the lines could be phrases, a table's rows, or headwords with their meanings.
fn has_columns(list: &List, rows: &[Vec<&str>]) -> bool {
    let runs_on = share(5, &list.sample, |line| trim(line).ends_with(','));
    let is_narrow = share(6, rows, |row| row.len() <= 3);
    let is_grid =
        list.has_extension(&["csv", "tsv"]) && rows.iter().all(|row| row.len() == rows[0].len());
    let [firsts, seconds] =
        [0, 1].map(|at| Vec::from_iter(rows.iter().filter_map(|row| row.get(at).copied())));
    // A list that is in another language's order has its second words roughly in order too.
    let leads =
        rows.len() >= 6 && are_in_order(&firsts) && !share(8, seconds.windows(2), are_in_order);
    let defines = rows.len() >= 2 && share(6, rows, |row| row.iter().skip(1).any(is_article));
    !runs_on && (rows.len() >= 3 && (is_narrow || is_grid) || leads || defines)
}
