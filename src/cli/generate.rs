//! `wordladder generate`.

use std::io::Cursor;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::slice;
use std::str::FromStr;

use clap::Args;
use serde::{Serialize, Serializer};

use super::call::GivenList;
use super::options::{OutputArgs, each_lossy, lossy_if_given, one_of, one_or_list};
use super::run::{Ending, Run};
use crate::base::message::spell_all;
use crate::run::report::numbers::{counted, grouped};
use crate::{
    Column, Date, Format, Input, PairList, Prefer, Recipe, Report, Result, Schedule, Solver,
};

const EXAMPLES: &str = "\
Examples:
  wordladder generate --rows 1000000 -o pairs.csv
  wordladder generate --rows 100 --hops 15 --unique --seed 7
  wordladder generate --rows 365 -d english-common --avoid offensive --endpoints english-base \\
    --length 4-5 --schedule 3,4,4,5,5,6,7 --no-reuse 90 --columns hops,path --prefer common
  wordladder generate --rows 365 --keep draft.xlsx --avoid vetoed.txt --dates 2027-01-01 -o 2027.csv
  wordladder generate --rows 365 --after 2027.csv --dates 2028-01-01 --schedule 3,4,5 -o 2028.csv
  wordladder generate --rows 60 --pairs themes.csv --schedule 3x20,4x20,5-9x20 --report book.html
  wordladder generate --rows 100 --end warm --hops 4-6 -o game.json
  wordladder generate --rows 1000 --schedule 3,6,9,12,none -o test.jsonl";

#[derive(Args, Serialize)]
#[command(after_help = EXAMPLES)]
pub struct GenerateArgs {
    /// How many pairs; if they run out, all so far are written and the exit status is 1
    #[arg(long, value_name = "N")]
    rows: u64,

    /// The same seed, options and words give the same pairs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// Carry on from the puzzles in this file: none comes again, and --no-reuse and --schedule count them, or under --dates their days; may be repeated
    #[arg(long, value_name = "FILE")]
    #[serde(serialize_with = "each_lossy")]
    after: Vec<PathBuf>,

    /// Mend this draft of the run: each puzzle that still passes the filters stays on its row or day
    #[arg(long, value_name = "FILE")]
    #[serde(serialize_with = "lossy_if_given")]
    keep: Option<PathBuf>,

    /// Take each row from this file of candidates, the first that passes the filters, in place of drawing it; may be repeated
    #[arg(long, value_name = "FILE")]
    #[serde(serialize_with = "one_or_list")]
    pairs: Vec<PathBuf>,

    /// The sheet of the dictionary, if that is a workbook and has no --dict-sheet, or else of --after, --keep and --pairs [default: the first]
    #[arg(id = "table_member", long = "table", value_name = "NAME")]
    #[serde(skip_serializing_if = "Option::is_none")]
    table: Option<String>,

    /// The letters in both words, such as 5 or 3-7
    #[arg(long, value_name = "RANGE", value_parser = typed(parse_range::<usize>), help_heading = "Filters")]
    length: Option<Typed<RangeInclusive<usize>>>,

    /// Both words are in this list as well as the dictionary, such as english-base
    #[arg(long, value_name = "FILE|NAME", help_heading = "Filters")]
    #[serde(serialize_with = "lossy_if_given")]
    endpoints: Option<PathBuf>,

    /// Every puzzle begins with this word, which need not be in any list
    #[arg(long, value_name = "WORD", help_heading = "Filters")]
    start: Option<String>,

    /// Every puzzle ends with this word, which need not be in any list
    #[arg(long, value_name = "WORD", help_heading = "Filters")]
    end: Option<String>,

    /// The moves in a shortest ladder, such as 25 or 4-6
    #[arg(long, value_name = "RANGE", value_parser = typed(parse_range::<u32>), help_heading = "Filters")]
    hops: Option<Typed<RangeInclusive<u32>>>,

    /// The hops of each row in turn, over and over, such as 4,5,6-8,none; none has no ladder, and 3x20 is twenty of 3
    #[arg(long, value_name = "LIST", conflicts_with = "hops", help_heading = "Filters")]
    #[arg(value_parser = typed(Schedule::from_str))]
    schedule: Option<Typed<Schedule>>,

    /// Only pairs with exactly one shortest ladder
    #[arg(long, help_heading = "Filters")]
    unique: bool,

    /// Only pairs that get no shorter when this list's words are allowed as well; if repeated, when all the lists' are
    #[arg(long, value_name = "FILE|NAME", help_heading = "Filters")]
    #[serde(serialize_with = "each_lossy")]
    no_shortcut_in: Vec<PathBuf>,

    /// Only pairs that get no shorter, and have one shortest ladder, with this list's words as well
    #[arg(long, value_name = "FILE|NAME", help_heading = "Filters")]
    #[serde(serialize_with = "lossy_if_given")]
    unique_in: Option<PathBuf>,

    /// No word but a fixed one is an endpoint twice in N rows running, or in all of them
    #[arg(long, value_name = "N|all", value_parser = parse_rows, help_heading = "Filters")]
    #[serde(serialize_with = "number_or_all")]
    no_reuse: Option<u64>,

    /// Put a column of dates first, a day for each row from this one
    #[arg(long, value_name = "YYYY-MM-DD", value_parser = typed(Date::from_str), help_heading = "Output")]
    dates: Option<Typed<Date>>,

    /// The columns after start and end, in order
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "hops")]
    #[arg(value_parser = one_of(Column::ALL, Column::name), help_heading = "Output")]
    #[serde(skip)]
    columns: Vec<Column>,

    /// Which shortest ladder is written: the first by spelling, or the one in the commonest words
    #[arg(long, default_value = "spelling", help_heading = "Output")]
    #[arg(value_parser = one_of(&[Prefer::Spelling, Prefer::Common], Prefer::name))]
    prefer: Prefer,

    /// What stands between the words of path [default: a space]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = "Output")]
    #[serde(skip)]
    separator: Option<String>,

    /// Write ladders in capitals
    #[arg(long, help_heading = "Output")]
    upper: bool,

    /// Also write the puzzles as a book to print, with the answers at the back: .html, or .json for its data
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    #[serde(skip)]
    report: Vec<PathBuf>,

    #[command(flatten)]
    #[serde(skip)]
    rows_out: OutputArgs,
}

/// A value, and the text that gave it, which is what a report shows.
#[derive(Clone, Serialize)]
#[serde(transparent)]
struct Typed<T> {
    #[serde(skip)]
    value: T,
    text: String,
}

fn typed<T, E>(parse: fn(&str) -> Result<T, E>) -> impl Fn(&str) -> Result<Typed<T>, E> + Clone {
    move |text| Ok(Typed { value: parse(text)?, text: text.to_owned() })
}

fn value_of<T: Clone>(flag: &Option<Typed<T>>) -> impl Iterator<Item = T> {
    flag.iter().map(|typed| typed.value.clone())
}

fn parse_range<T: FromStr + PartialOrd>(text: &str) -> Result<RangeInclusive<T>, &'static str> {
    let (low, high) = text.split_once('-').unwrap_or((text, text));
    match (low.trim().parse(), high.trim().parse()) {
        (Ok(low), Ok(high)) if low <= high => Ok(low..=high),
        _ => Err("give a number such as 5, or a rising range such as 3-7"),
    }
}

fn parse_rows(text: &str) -> Result<u64, &'static str> {
    match text.trim() {
        all if all.eq_ignore_ascii_case("all") => Ok(u64::MAX),
        rows => rows.parse().map_err(|_| "give a number of rows such as 90, or all"),
    }
}

fn number_or_all<S: Serializer>(rows: &Option<u64>, out: S) -> Result<S::Ok, S::Error> {
    if *rows == Some(u64::MAX) { "all".serialize(out) } else { rows.serialize(out) }
}

impl GenerateArgs {
    pub fn run(&self, run: &mut Run) -> Result<Ending> {
        let lists = self.endpoints.iter().chain(&self.no_shortcut_in).chain(&self.unique_in);
        run.will_read(
            &[],
            &Vec::from_iter(lists.chain(&self.after).chain(&self.keep).chain(&self.pairs)),
        )?;
        let after = open_pairs(run, "after", &self.after)?;
        let draft = open_pairs(run, "keep", self.keep.as_slice())?;
        let candidates = open_pairs(run, "pairs", &self.pairs)?;
        let has_pairs = !(after.is_empty() && draft.is_empty() && candidates.is_empty());
        let is_workbook = Format::named_by(&run.common.dict) == Some(Format::Xlsx);
        let mut sheet = self.table.as_deref();
        if run.common.dict_sheet.is_none() && (is_workbook || !has_pairs) {
            run.dict_sheet = sheet.take().map(Into::into);
        }
        run.open_reports(&self.report)?;
        let (out, format) = run.open_rows(&self.rows_out)?;
        let mut recipe = self.recipe(run)?;
        let fixed: Vec<_> = self.start.iter().chain(&self.end).collect();
        let solver = run.solver(run.common.builder().prefer(self.prefer), &fixed)?;
        recipe = recipe.after(read_pairs(run, &solver, after, sheet)?);
        if !draft.is_empty() {
            recipe = recipe.keep(read_pairs(run, &solver, draft, sheet)?);
        }
        if !candidates.is_empty() {
            recipe = recipe.pairs(read_pairs(run, &solver, candidates, sheet)?);
        }

        let puzzles = run.write_rows("pairs", out, |out| {
            let mut puzzles = solver.generate(&recipe)?;
            puzzles.write_csv(out, format).map(|_| puzzles)
        })?;
        run.report(self, |asked| Report::generate(&puzzles, asked))?;
        run.commit()?;
        run.outcome.rows = puzzles.made();
        run.note(spell_all(&puzzles.notes, run.style()));
        let Some(shortage) = puzzles.shortage() else { return Ok(Ending::Done) };
        let (made, asked) = (grouped(puzzles.made()), counted(self.rows, "pair"));
        run.warn(format!(
            "made {made} of the {asked} asked for; {}",
            shortage.reason.spelt(run.style())
        ));
        Ok(Ending::No)
    }

    fn recipe(&self, run: &mut Run) -> Result<Recipe> {
        let mut recipe = Recipe::new(self.rows).seed(self.seed).unique(self.unique);
        if let Some(list) = &self.endpoints {
            recipe = recipe.endpoints(run.other_list("endpoints", list)?);
        }
        for list in &self.no_shortcut_in {
            recipe = recipe.no_shortcut_in(run.other_list("no-shortcut-in", list)?);
        }
        if let Some(list) = &self.unique_in {
            recipe = recipe.unique_in(run.other_list("unique-in", list)?);
        }
        recipe = value_of(&self.length).fold(recipe, Recipe::length);
        recipe = value_of(&self.hops).fold(recipe, Recipe::hops);
        recipe = value_of(&self.schedule).fold(recipe, Recipe::schedule);
        recipe = value_of(&self.dates).fold(recipe, Recipe::dates);
        recipe = self.start.iter().fold(recipe, Recipe::start);
        recipe = self.end.iter().fold(recipe, Recipe::end);
        recipe = self.no_reuse.into_iter().fold(recipe, Recipe::no_reuse);
        recipe = self.separator.iter().fold(recipe, Recipe::separator);
        recipe = recipe.columns(self.columns.clone()).upper(self.upper);
        Ok(recipe.details(run.wants_report()).progress(&run.progress()))
    }
}

enum PairSource {
    Table(Box<Input>),
    Pairs(Vec<(String, String)>),
}

/// Each file is a table of its own, since the columns that an editor keeps may change over the years.
fn open_pairs(run: &mut Run, flag: &str, names: &[PathBuf]) -> Result<Vec<PairSource>> {
    let open = |name: &PathBuf| {
        let table = match run.request.lists.take(flag, name) {
            Some(GivenList::Pairs(pairs)) => return Ok(PairSource::Pairs(pairs)),
            Some(GivenList::Content(bytes)) => Input::new(flag, Cursor::new(bytes)),
            Some(GivenList::Words(_)) | None => run.open_table(slice::from_ref(name))?,
        };
        Ok(PairSource::Table(Box::new(table)))
    };
    names.iter().map(open).collect()
}

fn read_pairs(
    run: &Run,
    solver: &Solver,
    sources: Vec<PairSource>,
    sheet: Option<&str>,
) -> Result<PairList> {
    let mut list = PairList::default();
    for source in sources {
        match source {
            PairSource::Table(table) => list.read_sheet(solver, *table, sheet, &run.progress())?,
            PairSource::Pairs(pairs) => list.extend(pairs),
        }
    }
    Ok(list)
}
