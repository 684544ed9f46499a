//! `wordladder generate`.

use std::io::Cursor;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;

use clap::Args;

use super::options::{GivenList, OutputArgs, SpellingArgs, one_of};
use super::run::{Ending, Run};
use crate::base::message::spell_all;
use crate::base::numbers::{counted, grouped};
use crate::{Column, Date, Format, Input, PairList, Prefer, Recipe, Report, Result, Schedule};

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

#[derive(Args)]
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
    after: Vec<PathBuf>,

    /// Mend this draft of the run: each puzzle that still passes the filters stays on its row or day
    #[arg(long, value_name = "FILE")]
    keep: Option<PathBuf>,

    /// Take each row from this file of candidates, the first that passes the filters, in place of drawing it; may be repeated
    #[arg(long, value_name = "FILE")]
    pairs: Vec<PathBuf>,

    /// The sheet of the dictionary, if that is a workbook and has no --dict-sheet, or else of --after, --keep and --pairs [default: the first]
    #[arg(id = "table_member", long = "table", value_name = "NAME")]
    table: Option<String>,

    /// The letters in both words, such as 5 or 3-7
    #[arg(long, value_name = "RANGE", value_parser = parse_range::<usize>, help_heading = "Filters")]
    length: Option<RangeInclusive<usize>>,

    /// Both words are in this list as well as the dictionary, such as english-base
    #[arg(long, value_name = "FILE|NAME", help_heading = "Filters")]
    endpoints: Option<PathBuf>,

    /// Every puzzle begins with this word, which need not be in any list
    #[arg(long, value_name = "WORD", help_heading = "Filters")]
    start: Option<String>,

    /// Every puzzle ends with this word, which need not be in any list
    #[arg(long, value_name = "WORD", help_heading = "Filters")]
    end: Option<String>,

    /// The moves in a shortest ladder, such as 25 or 4-6
    #[arg(long, value_name = "RANGE", value_parser = parse_range::<u32>, help_heading = "Filters")]
    hops: Option<RangeInclusive<u32>>,

    /// The hops of each row in turn, over and over, such as 4,5,6-8,none; none has no ladder, and 3x20 is twenty of 3
    #[arg(long, value_name = "LIST", conflicts_with = "hops", help_heading = "Filters")]
    #[arg(value_parser = Schedule::from_str)]
    schedule: Option<Schedule>,

    /// Only pairs with exactly one shortest ladder
    #[arg(long, help_heading = "Filters")]
    unique: bool,

    /// Only pairs that get no shorter when this list's words are allowed as well; if repeated, when all the lists' are
    #[arg(long, value_name = "FILE|NAME", help_heading = "Filters")]
    no_shortcut_in: Vec<PathBuf>,

    /// Only pairs that get no shorter, and have one shortest ladder, with this list's words as well
    #[arg(long, value_name = "FILE|NAME", help_heading = "Filters")]
    unique_in: Option<PathBuf>,

    /// No word but a fixed one is an endpoint twice in N rows running, or in all of them
    #[arg(long, value_name = "N|all", value_parser = parse_rows, help_heading = "Filters")]
    no_reuse: Option<u64>,

    /// Put a column of dates first, a day for each row from this one
    #[arg(long, value_name = "YYYY-MM-DD", value_parser = Date::from_str, help_heading = "Output")]
    dates: Option<Date>,

    /// The columns after start and end, in order
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "hops")]
    #[arg(value_parser = one_of(Column::ALL, Column::name), help_heading = "Output")]
    columns: Vec<Column>,

    /// Which shortest ladder is written: the first by spelling, or the one in the commonest words
    #[arg(long, default_value = "spelling", help_heading = "Output")]
    #[arg(value_parser = one_of(&[Prefer::Spelling, Prefer::Common], Prefer::name))]
    prefer: Prefer,

    #[command(flatten)]
    spelling: SpellingArgs,

    /// Also write the puzzles as a book to print, with the answers at the back: .html, or .json for its data
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    report: Vec<PathBuf>,

    #[command(flatten)]
    rows_out: OutputArgs,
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
            run.common.dict_sheet = sheet.take().map(Into::into);
        }
        run.open_reports(&self.report)?;
        let (out, format) = run.open_rows(&self.rows_out)?;
        let mut recipe = self.recipe(run)?;
        let fixed: Vec<_> = self.start.iter().chain(&self.end).collect();
        let solver = run.solver(run.common.builder().prefer(self.prefer), &fixed)?;
        let read = |tables: Vec<Input>| {
            let mut list = PairList::default();
            // Only Python's rows in memory are given a format, and they have no sheets.
            let add = |table: Input| {
                let sheet = sheet.filter(|_| table.format.is_none());
                list.read_sheet(&solver, table, sheet, run.progress())
            };
            tables.into_iter().try_for_each(add).map(|()| list)
        };
        recipe = recipe.after(read(after)?);
        if !draft.is_empty() {
            recipe = recipe.keep(read(draft)?);
        }
        if !candidates.is_empty() {
            recipe = recipe.pairs(read(candidates)?);
        }

        let puzzles = run.write_rows("pairs", out, |out| {
            let mut puzzles = solver.generate(&recipe)?;
            puzzles.write_csv(out, format).map(|_| puzzles)
        })?;
        run.report(|asked| Report::generate(&puzzles, asked))?;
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
        recipe = self.length.iter().cloned().fold(recipe, Recipe::length);
        recipe = self.hops.iter().cloned().fold(recipe, Recipe::hops);
        recipe = self.schedule.iter().cloned().fold(recipe, Recipe::schedule);
        recipe = self.dates.into_iter().fold(recipe, Recipe::dates);
        recipe = self.start.iter().fold(recipe, Recipe::start);
        recipe = self.end.iter().fold(recipe, Recipe::end);
        recipe = self.no_reuse.into_iter().fold(recipe, Recipe::no_reuse);
        recipe = self.spelling.separator.iter().fold(recipe, Recipe::separator);
        recipe = recipe.columns(self.columns.clone()).upper(self.spelling.upper);
        Ok(recipe.details(run.wants_report()).progress(run.progress()))
    }
}

/// Each file is a table of its own, since the columns that an editor keeps may change over the years.
fn open_pairs(run: &mut Run, flag: &str, names: &[PathBuf]) -> Result<Vec<Input>> {
    let open = |name| match run.request.lists.take(flag, name) {
        Some(GivenList::Content(bytes)) => {
            Ok(Input::new(flag, Cursor::new(bytes)).format(Format::JsonLines))
        }
        _ => run.open_table(&[name.to_owned()]),
    };
    names.iter().map(PathBuf::as_path).map(open).collect()
}
