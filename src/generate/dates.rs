//! The days of puzzles, and dates as spreadsheets save them.

use std::fmt;
use std::str::FromStr;

use chrono::{Datelike, Days, Month, NaiveDate};
use serde::{Serialize, Serializer};

use crate::base::error::{Error, Result, excerpt};

/// A day of the Gregorian calendar up to the year 9999, parsed from and shown as `2027-01-31`.
///
/// ```
/// use wordladder::{Date, Dictionary, Recipe, Solver};
///
/// let solver = Solver::new(Dictionary::from_words(["aa", "ab", "bb"])?)?;
/// let last = solver.generate(&Recipe::new(3).dates("2028-02-28".parse()?))?.last().unwrap();
/// assert_eq!(last.date.unwrap().to_string(), "2028-03-01");
/// assert!("2027-02-29".parse::<Date>().is_err());
/// # Ok::<(), wordladder::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Date(pub(super) NaiveDate);

impl Date {
    fn new(date: NaiveDate) -> Option<Self> {
        (0..=9999).contains(&date.year()).then_some(Self(date))
    }

    /// `None` past the year 9999.
    pub(super) fn plus(self, days: u64) -> Option<Self> {
        self.0.checked_add_days(Days::new(days)).and_then(Self::new)
    }
}

impl FromStr for Date {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // chrono takes fewer digits too, and would read `01-02-27` as a day in the year 1.
        let date = text.parse().ok().and_then(Self::new).filter(|it| it.to_string() == text.trim());
        date.ok_or_else(|| {
            let text = excerpt(text);
            Error::setting(format!("\"{text}\" is not a day written as year-month-day: 2027-01-31"))
        })
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Serialize for Date {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}

/// Where the year, the month and the day are among a date's three fields.
type FieldOrder = [usize; 3];

const YEAR_FIRST: FieldOrder = [0, 1, 2];
const ORDERS: [FieldOrder; 3] = [YEAR_FIRST, [2, 1, 0], [2, 0, 1]];

/// Reads a column of dates up to `latest_year`, in the one order of fields that fits them all.
pub(super) fn read_dates<'a>(
    cells: impl Iterator<Item = &'a str> + Clone,
    latest_year: i32,
) -> Result<Vec<NaiveDate>> {
    let read = |order: FieldOrder| -> std::result::Result<Vec<_>, _> {
        let date = |(row, cell)| read_date(cell, order, latest_year).ok_or((row, cell));
        cells.clone().enumerate().map(date).collect()
    };
    let (readings, remedy) = (ORDERS.map(read), "write each as year-month-day: 2027-01-31");
    let mut fitting = readings.iter().flatten();
    let Some(dates) = fitting.next() else {
        // The order that got furthest is the likeliest, so its fault is the one to mend.
        let (row, cell) = readings.into_iter().filter_map(|it| it.err()).max().unwrap_or_default();
        let (number, cell) = (row + 1, excerpt(cell));
        return Err(Error::input(format!("puzzle {number} has \"{cell}\" for its date; {remedy}")));
    };
    let mut rivals = fitting.flat_map(|others| cells.clone().zip(dates.iter().zip(others)));
    match rivals.find(|(_, (one, other))| one != other) {
        Some((cell, (one, other))) => {
            Err(Error::input(format!("the date \"{cell}\" may be {one} or {other}; {remedy}")))
        }
        None => Ok(dates.clone()),
    }
}

/// Whether it is a date in some order, and no mere number.
pub(super) fn is_date(cell: &str) -> bool {
    let is_number = cell.bytes().all(|it| it.is_ascii_digit());
    !is_number && ORDERS.iter().any(|&order| read_date(cell.trim(), order, 9999).is_some())
}

fn read_date(cell: &str, order: FieldOrder, latest_year: i32) -> Option<NaiveDate> {
    let text = without_time(cell)?;
    let in_order = |[year, month, day]: [&str; 3]| {
        let year = match (year.len(), year.parse().ok()?) {
            (4, year) => year,
            // Otherwise 28.01.27 could be in 2028, and hardly any such column would have one order.
            (2, year) if order != YEAR_FIRST || 2000 + year <= latest_year => 2000 + year,
            _ => return None,
        };
        let named = || Some(month.parse::<Month>().ok()?.number_from_month());
        NaiveDate::from_ymd_opt(year, month.parse().ok().or_else(named)?, day.parse().ok()?)
    };
    let fields = text.split(['-', '/', '.', ',', ' ']).filter(|field| !field.is_empty());
    match <[&str; 3]>::try_from(Vec::from_iter(fields)) {
        // A column may have ISO dates among the others, where a spreadsheet took some for text.
        Ok(fields) if fields[0].len() == 4 && fields[0].starts_with(char::is_numeric) => {
            in_order(fields)
        }
        Ok(fields) => in_order(order.map(|place| fields[place])),
        Err(_) => NaiveDate::parse_from_str(text, "%Y%m%d").ok().filter(|_| text.len() == 8),
    }
}

/// `None` for an instant in UTC other than midnight, whose day depends on where the game is played.
fn without_time(cell: &str) -> Option<&str> {
    let Some(colon) = cell.find(':') else { return Some(cell) };
    let (date, time) = cell.split_at(cell[..colon].rfind([' ', 'T'])?);
    let is_utc = time.ends_with('Z') || time.ends_with("+00:00");
    (!is_utc || !time.contains(|digit| ('1'..='9').contains(&digit))).then_some(date)
}
