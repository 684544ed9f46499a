//! Works out rarities from the numbers beside a list's words.
//!
//! A first reading finds the words and the column of numbers, and a second adds the numbers up.

use super::forms;
use super::list::{Cell, List, is_missing, is_number, names_a_count};
use crate::base::error::{Error, Result, excerpt};
use crate::base::message::message;
use crate::base::named::named_enum;
use crate::table::column_names::{HeaderNames, column_number, listing};
use crate::words::dictionary::Dictionary;
use crate::words::dictionary::builder::WordsBuilder;
use crate::words::dictionary::rarity::{MAX_RARITY, add_counts};

/// Limits the work when each JSON object has members that no earlier one had.
const MAX_COLUMNS: usize = 1024;

named_enum! {
    /// The sign before the decimals of a count. The other one then groups thousands.
    ///
    /// ```
    /// use wordladder::{DecimalMark, Input, Lists};
    ///
    /// let lists = Lists::default().decimal(DecimalMark::Comma);
    /// let counts = Input::new("counts", &b"cat;6.716\ndog;840\n"[..]);
    /// let words = lists.rate(&lists.dictionary("english-base")?, counts)?;
    /// assert_eq!([words.rarity("cat"), words.rarity("dog")], [Some(1), Some(3)]);
    /// # Ok::<(), wordladder::Error>(())
    /// ```
    pub enum DecimalMark {
        /// As in `1,234.5`.
        Point = ".",
        /// As in `1.234,5`.
        Comma = ",",
    }
}

impl DecimalMark {
    /// `None` unless `cell` is a number, with any thousands in their proper places.
    fn parse(self, cell: &str) -> Option<f64> {
        let (decimal, thousands) = match self {
            Self::Point => ('.', ','),
            Self::Comma => (',', '.'),
        };
        let cell = cell.trim_end_matches('%').trim_end();
        let (whole, fraction) = cell.split_once(decimal).unwrap_or((cell, ""));
        let is_space = |it: char| it.is_whitespace() || it == '\'';
        let digits = match (whole.contains(thousands), whole.contains(is_space)) {
            (false, false) if whole.len() == cell.len() => return cell.parse().ok(),
            (false, false) => whole.to_owned(),
            (true, false) => ungrouped(whole.split(thousands).collect())?,
            (false, true) => ungrouped(whole.split(is_space).collect())?,
            (true, true) => return None,
        };
        format!("{digits}.{fraction}").parse().ok()
    }
}

/// India groups by twos above the last three digits.
fn ungrouped(groups: Vec<&str>) -> Option<String> {
    let [first, middle @ .., last] = &groups[..] else { return None };
    let digits = groups.concat();
    let are_thousands = (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && middle.iter().all(|group| (2..=3).contains(&group.len()))
        && last.len() == 3;
    (are_thousands && digits.bytes().all(|it| it.is_ascii_digit())).then_some(digits)
}

/// The list's words. They have rarities if it has numbers, and counts if those are counts.
pub(super) fn read(
    list: &List,
    mut words: WordsBuilder,
    choice: Option<&str>,
    decimal: Option<DecimalMark>,
) -> Result<Dictionary> {
    let mut columns = Columns::default();
    let mut notes = forms::read(list, &mut |word, cells| {
        columns.observe(cells);
        words.add(word)
    })?;
    let Some(column) = columns.choose(choice, decimal)? else {
        notes.push("there are no counts, so each of these words has rarity 1".into());
        return Ok(Dictionary::from_builder(words, Some(list.name), notes));
    };
    notes.push(format!("took rarities from column {}", column.label()).into());
    let words = Dictionary::from_builder(words, Some(list.name), notes);

    // By rank: the sum of a word's counts, or the least of its rarities.
    let mut totals = vec![if column.is_rarity() { MAX_RARITY.into() } else { 0.0 }; words.len()];
    forms::read(list, &mut |word, cells| {
        let Some((cell, rank)) = column.cell(cells).zip(words.rank_of(word)) else { return Ok(()) };
        let total = column.value(cell).and_then(|value| match column.is_rarity() {
            true => Some(value.min(totals[rank])),
            false => add_counts(totals[rank], value),
        });
        totals[rank] = total.ok_or_else(|| column.misfit(words.word(rank as u32), cell))?;
        Ok(())
    })?;
    if column.is_rarity() {
        return words.with_rarities(totals.iter().map(|&rarity| rarity as u8));
    }
    // The margin stops rounding errors from moving a word across a power of two.
    let greatest = totals.iter().copied().fold(0.0, f64::max) * (1.0 + 1e-12);
    let rarity = |count: &f64| {
        (1..MAX_RARITY).find(|&it| count * f64::from(1 << it) > greatest).unwrap_or(MAX_RARITY)
    };
    Ok(words.with_rarities(totals.iter().map(rarity))?.keeping_counts(totals))
}

/// The columns beside a list's words.
#[derive(Default)]
pub(super) struct Columns(Vec<Column>);

impl Columns {
    pub(super) fn of(list: &List) -> Result<Self> {
        let mut columns = Self::default();
        forms::read(list, &mut |_, cells| {
            columns.observe(cells);
            Ok(())
        })?;
        Ok(columns)
    }

    fn observe(&mut self, cells: &[Cell]) {
        for (likely, cell) in cells.iter().enumerate() {
            let mut places = (likely..self.0.len()).chain(0..self.0.len());
            let place = places.find(|&place| self.0[place].holds(cell)).unwrap_or(self.0.len());
            if place == self.0.len() && place < MAX_COLUMNS {
                self.0.push(Column {
                    at: cell.column,
                    name: cell.name.into(),
                    ..Column::default()
                });
            }
            if let Some(column) = self.0.get_mut(place) {
                column.observe(cell);
            }
        }
    }

    /// The names of those that have one.
    pub(super) fn names(&self) -> Vec<String> {
        self.0.iter().map(|column| column.name.clone()).filter(|name| !name.is_empty()).collect()
    }

    /// The column of counts or rarities, if there is one.
    pub(super) fn choose(
        &self,
        choice: Option<&str>,
        decimal: Option<DecimalMark>,
    ) -> Result<Option<Column>> {
        let numbers = Vec::from_iter(self.0.iter().filter(|it| it.numbers > it.others));
        let labels = Vec::from_iter(numbers.iter().map(|column| column.label()));
        let listing = if labels.is_empty() { "there are none".into() } else { listing(&labels) };
        let column = match (choice, self.0.iter().find(|it| it.is_rarity()), &numbers[..]) {
            (Some(choice), ..) => {
                let chosen = match column_number(choice) {
                    Some(at) => numbers.iter().position(|column| column.at == at),
                    None => HeaderNames::new(&labels).chosen(choice),
                };
                let choice = excerpt(choice);
                let unknown = message!(
                    ["rarity-column"],
                    " \"{choice}\" is not among the columns of numbers: {listing}"
                );
                numbers[chosen.ok_or_else(|| Error::setting(unknown))?]
            }
            (_, Some(column), _) | (_, _, &[column]) => column,
            (_, _, []) => return Ok(None),
            _ => {
                return Err(Error::input(message!(
                    "there are several columns of numbers: {listing}; name the counts with ",
                    ["rarity-column"]
                )));
            }
        };
        let (label, decimal) = (column.label(), decimal.or(column.decimal));
        let is_overflow = |it: &&Column| it.at == column.at + 1 && it.name.is_empty();
        let problem = if !column.is_rarity() && column.is_ranks_or_logarithms() {
            message!(
                "column {label} holds ranks or logarithms such as Zipf values, but counts or \
                 frequencies are needed"
            )
        } else if !column.name.is_empty() && numbers.iter().any(is_overflow) {
            message!("numbers run past column {label}; put those that hold commas in quotes")
        } else if let (None, Some(cell)) = (decimal, &column.two_ways) {
            message!(
                "\"{cell}\" may have thousands or decimals; give the decimal mark as ",
                ["decimal", ","],
                " or ",
                ["decimal", "."],
                " to say which"
            )
        } else {
            return Ok(Some(Column { decimal, ..column.clone() }));
        };
        Err(Error::input(problem))
    }
}

#[derive(Clone, Default)]
pub(super) struct Column {
    at: usize,
    name: String,
    numbers: usize,
    others: usize,
    /// As the first cell that can be read in only one way shows it.
    decimal: Option<DecimalMark>,
    /// The first cell whose value depends on that.
    two_ways: Option<String>,
    last: Option<u64>,
    /// How many of the numbers are one more than the one before.
    steps: usize,
    /// How many are neither their own place in the column nor tied with the one before.
    misplaced: usize,
}

impl Column {
    /// JSON objects may have their members in any order.
    fn holds(&self, cell: &Cell) -> bool {
        self.name == cell.name && (self.at == cell.column || !self.name.is_empty())
    }

    /// Its cell in a row, unless that says that there is no number.
    pub(super) fn cell<'a>(&self, row: &[Cell<'a>]) -> Option<&'a str> {
        row.iter().find(|cell| self.holds(cell)).map(|cell| cell.text).filter(|it| !is_missing(it))
    }

    fn observe(&mut self, &Cell { text, is_json_number, .. }: &Cell) {
        if !is_number(text) {
            return self.others += usize::from(!is_missing(text));
        }
        self.numbers += 1;
        if self.decimal.is_none() && text.contains(['.', ',']) {
            let with_comma = DecimalMark::Comma.parse(text).filter(|_| !is_json_number);
            match (DecimalMark::Point.parse(text), with_comma) {
                (Some(_), Some(_)) => _ = self.two_ways.get_or_insert_with(|| excerpt(text)),
                (Some(_), None) => self.decimal = Some(DecimalMark::Point),
                (None, Some(_)) => self.decimal = Some(DecimalMark::Comma),
                (None, None) => {}
            }
        }
        let number = text.trim_end_matches(['.', ')', ':']).parse::<u64>().ok();
        let next = self.last.and_then(|last| last.checked_add(1));
        let is_own_place = number == Some(self.numbers as u64);
        self.steps += usize::from(number.is_some() && number == next);
        self.misplaced += usize::from(!is_own_place && (number.is_none() || number != self.last));
        self.last = number;
    }

    fn label(&self) -> String {
        if self.name.is_empty() { (self.at + 1).to_string() } else { excerpt(&self.name) }
    }

    fn is_rarity(&self) -> bool {
        self.name.eq_ignore_ascii_case("rarity")
    }

    /// Dice numbers, and ranks with some left out, rise by one most of the time.
    fn is_ranks_or_logarithms(&self) -> bool {
        let rises = self.steps > 1 && 4 * self.steps >= 3 * (self.numbers - 1);
        let has_tied_ranks = self.steps > 1 && self.misplaced == 0;
        names_ranks_or_logarithms(&self.name)
            || (rises || has_tied_ranks) && !names_a_count(&self.name)
    }

    pub(super) fn value(&self, cell: &str) -> Option<f64> {
        let value = self.decimal.unwrap_or(DecimalMark::Point).parse(cell)?;
        let is_rarity = value.fract() == 0.0 && value <= MAX_RARITY.into();
        (value.is_finite() && value >= 0.0 && (is_rarity || !self.is_rarity())).then_some(value)
    }

    /// The error for a cell that has no [`value`](Self::value).
    fn misfit(&self, word: &str, cell: &str) -> Error {
        let what = match (self.is_rarity(), self.decimal) {
            (true, _) => "a whole number from 0 to 16".into(),
            (false, Some(mark)) => format!("a count with \"{mark}\" as its decimal mark"),
            (false, None) => "a count".into(),
        };
        let (word, cell) = (excerpt(word), excerpt(cell));
        Error::input(format!("\"{word}\" has \"{cell}\", which is not {what}"))
    }
}

/// Takes `LogFreq`, `Lg10WF`, `freq_ln`, `FreqClass`, `wordrank` and `id`, but not `BlogFreq`.
fn names_ranks_or_logarithms(name: &str) -> bool {
    let mut spaced = String::new();
    for (before, letter) in " ".chars().chain(name.chars()).zip(name.chars()) {
        if before.is_lowercase() && letter.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(letter.to_ascii_lowercase());
    }
    spaced.split(|it: char| !it.is_alphanumeric()).any(|word| {
        ["log", "lg", "ln"].iter().any(|it| word.starts_with(it))
            || ["rank", "zipf", "log10", "lg10", "freqlog"].iter().any(|it| word.contains(it))
            || ["rang", "id", "index", "class", "band"].contains(&word)
            || word.ends_with("klasse")
    })
}
