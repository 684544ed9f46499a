//! Reads pronunciations: a word and its sounds on each line, or a table with a column of them.

use super::counts::{Column, Columns};
use super::forms;
use super::list::{
    Cell, List, headword, is_among, is_number, is_one_token, lines, share, unquoted,
};
use crate::base::error::{Error, Result, excerpt};
use crate::base::message::{Message, message};
use crate::table::column_names::{column_number, is_loosely_equal, listing};
use crate::words::dictionary::pronunciations::PronunciationsBuilder;
use crate::words::spelling::trim;

/// Adds the list's pronunciations to `sounds`, and returns the notes. `choice` names or numbers
/// their column. `counts` is the column that gave the words their counts, if it is in this list.
pub(super) fn read(
    list: &List,
    sounds: &mut PronunciationsBuilder,
    choice: Option<&str>,
    counts: Option<&Column>,
) -> Result<Vec<Message>> {
    let (mut taken, mut numbers, mut spellings, is_htk) = (0, 0, 0, is_htk(list));
    let mut take = |word: &str, cell: &str, count: Option<f64>| {
        // A header such as `spelling,sounds` can look like any other row.
        if taken == 0 && is_usual_name(cell) {
            return Ok(());
        }
        // The sounds of the word `spelling` would begin with its `s`.
        let is_name =
            || cell.starts_with(|it: char| it.is_ascii_alphabetic() && !"sS".contains(it));
        if taken == 0 && word.eq_ignore_ascii_case("spelling") && is_name() {
            let why = format!("\"{word}\" and \"{}\" may name the columns", excerpt(cell));
            return Err(Error::input(format!("{why}; call the first `word`, or remove that line")));
        }
        taken += usize::from(!cell.is_empty());
        let rest = after_spelling(word, cell);
        spellings += usize::from(rest == Some(""));
        let cell = rest.filter(|rest| is_htk && !rest.is_empty()).unwrap_or(cell);
        // Where spaces divide the cells, the sounds may follow a number: `cat 1.0 K AE1 T`.
        numbers += usize::from(begins_with_number(cell));
        sounds.add(word, cell, count.unwrap_or(0.0))
    };
    let place = choice.map_or(Some(1), column_number);
    let has_words_first = list.column.is_none_or(|it| column_number(it) == Some(0));
    let notes = if has_words_first && place == Some(1) && counts.is_none() && has_two_columns(list)
    {
        let entries = lines(list.body).filter_map(word_and_rest);
        for (word, rest) in entries.filter(|it| !it.0.starts_with(";;;") && headword(it.0) == it.0)
        {
            take(word, unquoted(rest.split('\t').next().unwrap_or(rest)), None)?;
        }
        Vec::new()
    } else {
        let is_chosen = |cell: &Cell| match place {
            Some(place) => cell.column == place,
            None => {
                !cell.name.is_empty() && choice.is_some_and(|it| is_loosely_equal(it, cell.name))
            }
        };
        // Spaces between the cells split a pronunciation too.
        let is_spaced = share(5, &list.sample, |line| !line.contains(['\t', ',', ';', '|']));
        let goes_on = |cell: &&Cell| is_spaced && cell.name.is_empty() && !is_number(cell.text);
        forms::read(list, &mut |word, cells| {
            let Some(at) = cells.iter().position(is_chosen) else { return Ok(()) };
            let more = cells[at + 1..].iter().take_while(goes_on);
            let cell = more.fold(cells[at].text.to_owned(), |cell, more| cell + " " + more.text);
            take(word, &cell, counts.and_then(|counts| counts.value(counts.cell(cells)?)))
        })?
    };
    let problem = match (taken, choice.map(excerpt)) {
        (0, None) => "found no pronunciations in the second column".into(),
        (0, Some(choice)) => format!("found no pronunciations in a column \"{choice}\""),
        (_, None) if 2 * numbers > taken => "the second column is mostly numbers".into(),
        (_, None) if 10 * spellings >= 9 * taken => {
            "the second column spells the words again".into()
        }
        _ => return drop_counts(sounds).map(|()| notes),
    };
    let error =
        Error::input(message!("{problem}; name or number their column with ", ["sounds-column"]));
    match &Columns::of(list).unwrap_or_default().names()[..] {
        [] => Err(error),
        names => Err(error.advising(format!("beside the words are {}", listing(names)).into())),
    }
}

/// Whether this is what a column of pronunciations is often called.
fn is_usual_name(cell: &str) -> bool {
    is_among(&["ipa", "arpabet", "sounds", "transcription"], cell)
        || is_among(&["phon", "phones", "phonemes", "phonetic", "pron", "pronunciation"], cell)
}

/// What follows the word's own spelling in brackets, which HTK puts first: `CAT [CAT] k ae t`.
fn after_spelling<'a>(word: &str, cell: &'a str) -> Option<&'a str> {
    let (spelling, rest) = cell.strip_prefix('[')?.split_once(']')?;
    (spelling.is_empty() || spelling.to_lowercase() == word.to_lowercase()).then(|| trim(rest))
}

/// Whether brackets hold second spellings. In `bed [bed] n.` they hold sounds that look like one.
fn is_htk(list: &List) -> bool {
    let entries = list.sample.iter().filter_map(|line| word_and_rest(line));
    share(9, entries.filter(|(_, rest)| rest.starts_with('[')), |(word, rest)| {
        after_spelling(word, rest).is_some_and(|sounds| !sounds.ends_with('.'))
    })
}

/// Drops the numbers that follow the sounds, as in `cat K AE T 90`. Most counts of a corpus are small
/// enough to be tones or SAMPA's vowels, so the few others decide.
fn drop_counts(sounds: &mut PronunciationsBuilder) -> Result<()> {
    loop {
        let (all, endings) =
            (sounds.written().count(), || sounds.written().filter_map(last_number));
        let count = endings().filter(|it| !is_tone(it.1)).nth(all / 100);
        let Some((_, count)) = count else { return Ok(()) };
        if 10 * endings().count() < 9 * all {
            return Err(Error::input(format!(
                "only some pronunciations end in a number such as {}, which is no sound; remove \
                 those numbers, or give them a column of their own",
                excerpt(count)
            )));
        }
        sounds.shorten(|written| last_number(written).map_or(written, |it| it.0).len());
    }
}

/// What comes before a last number that a space sets off, and that number. Sounds may all be numbered.
fn last_number(written: &str) -> Option<(&str, &str)> {
    let (rest, last) = written.rsplit_once(' ')?;
    (is_number(last) && !begins_with_number(rest)).then(|| (rest.trim_end(), last))
}

fn begins_with_number(cell: &str) -> bool {
    cell.split(' ').next().is_some_and(is_number)
}

/// Tones are numbered with one digit, or drawn with a few pitches up to 5.
fn is_tone(number: &str) -> bool {
    let pitches = number.strip_prefix('0').unwrap_or(number);
    number.len() == 1 || number.len() <= 4 && pitches.bytes().all(|it| matches!(it, b'1'..=b'5'))
}

/// A line's word, and all the rest but for a sign that sets it off.
fn word_and_rest(line: &str) -> Option<(&str, &str)> {
    let line = trim(line);
    let (word, rest) = line.split_once('\t').or_else(|| line.split_once(' '))?;
    let is_sign = |it: &(&str, &str)| is_among(&["=", ":", "|", "-", "–", "—", "->", "→"], it.0);
    let rest = trim(rest).split_once(' ').filter(is_sign).map_or(rest, |it| it.1);
    Some((unquoted(word), trim(rest)))
}

/// Whether the lines are just a word and its sounds, with no header. The spaces between those
/// sounds would look like a table's separators.
fn has_two_columns(list: &List) -> bool {
    let rows = || list.sample.iter().map(|line| word_and_rest(line));
    let is_entry = |(word, rest): (&str, &str)| {
        !word.contains([',', ';', '|', '{', '[', '"'])
            && !word.ends_with([':', '='])
            && !is_number(word)
            && !rest.contains('\t')
    };
    // As in `cat | kæt | 9`. A bar after the first sounds belongs to the pronunciation.
    let is_barred = |line: &str| {
        line.split_once(" | ").is_some_and(|it| is_one_token(it.0) && it.1.contains(" | "))
    };
    let is_header = |(first, rest): (&str, &str)| {
        let name = unquoted(rest.split(' ').next().unwrap_or(rest)).to_ascii_lowercase();
        let is_name =
            name.len() > 2 && name.bytes().all(|it| it.is_ascii_lowercase() || it == b'_');
        first.eq_ignore_ascii_case("word")
            && (is_usual_name(&name) || is_name && !name.starts_with('w'))
    };
    // As in `cat kæt 90`, where the last cell is a count.
    let is_counted =
        |(_, rest): (&str, &str)| rest.split_once(' ').is_some_and(|it| is_number(it.1));
    share(7, &list.sample, |line| !is_barred(line) && word_and_rest(line).is_some_and(is_entry))
        && !rows().take(20).flatten().any(is_header)
        && !share(9, rows().flatten(), is_counted)
}
