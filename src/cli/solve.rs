//! `wordladder solve`.

use std::path::PathBuf;

use clap::Args;

use super::measurement::ChildMeasurement;
use super::options::{PreferArgs, one_of};
use super::run::{Ending, Run};
use super::table::{PairArgs, summarise};
use crate::base::error::excerpt;
use crate::base::numbers::counted;
use crate::run::settings::BatchSettings;
use crate::{Batch, Column, Error, Report, Result, Status};

const EXAMPLES: &str = "\
Examples:
  wordladder solve pairs.csv -o ladders.csv
  wordladder solve pairs.csv --only invalid -o failed.csv
  wordladder solve pairs.tsv.gz -d words.txt --columns hops,count --none-as -1
  wordladder solve pairs.csv --start question --end 3 -o ladders.csv --report run.html
  wordladder solve pairs/ -o ladders/ --shard 2/8";

/// The summary names no more values of `--by` that stand out.
const OUTLIERS_SHOWN: usize = 3;

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct SolveArgs {
    /// Files or folders of pairs, read in turn as one table [default: standard input]
    #[arg(default_value = "-", hide_default_value = true)]
    pairs: Vec<PathBuf>,

    /// Write only the rows with these statuses; the summary and the reports still cover every row
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = "Output")]
    #[arg(value_parser = one_of(Status::ALL, Status::name))]
    only: Vec<Status>,

    /// The columns to add, in order
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "status,hops,path")]
    #[arg(value_parser = one_of(Column::ALL, Column::name), help_heading = "Output")]
    columns: Vec<Column>,

    /// What hops and length hold where there is no ladder [default: nothing]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = "Output")]
    none_as: Option<String>,

    /// Count the statuses for each value of this column, such as a folder's day, in the reports
    #[arg(long, value_name = "COLUMN", help_heading = "Output")]
    by: Option<String>,

    /// Make an invalid row an error
    #[arg(long, help_heading = "Input")]
    strict: bool,

    #[command(flatten)]
    preference: PreferArgs,

    #[command(flatten)]
    table: PairArgs,
}

impl SolveArgs {
    fn settings(&self) -> BatchSettings {
        BatchSettings {
            columns: Some(self.columns.clone()),
            none_as: self.none_as.clone().unwrap_or_default(),
            only: (!self.only.is_empty())
                .then(|| self.only.iter().map(Status::to_string).collect()),
            strict: self.strict,
            by: self.by.clone(),
            ..self.table.settings()
        }
    }

    pub fn run(&self, run: &mut Run) -> Result<Ending> {
        let (table, solver) = self.table.open(run, &self.pairs, self.preference.prefer)?;
        let batch = run.batch(&solver, self.settings());
        let to_stream = |batch: &Batch, pairs, out: &mut _| batch.solve(pairs, out);
        let summary = table.work(run, batch, to_stream, Batch::solve_folder)?;
        run.report(|asked| Ok(Report::solve(&solver, &summary, asked)))?;
        run.conclude(&summary)?;
        let statuses = summary.results.statuses.iter().rev().map(|(it, &rows)| (it.name(), rows));
        summarise(run, &solver, &summary, &Vec::from_iter(statuses), "pairs");
        for outlier in summary.results.outliers().iter().take(OUTLIERS_SHOWN) {
            let (column, value) = (self.by.as_deref().unwrap_or_default(), excerpt(outlier.value));
            run.say(&format!("{column} {value:?} stands out: {outlier}"));
        }
        if let Some(rows @ 1..) = summary.results.unlisted_rows {
            let rows = counted(rows, "ladder");
            run.say(&format!("{rows} with an unlisted start or end (see --require)"));
        }
        ChildMeasurement::print_if_asked(summary.rows, solver.threads());
        Ok(Ending::Done)
    }

    /// Points to `path` if what should name files is two words, and there are no such files.
    pub fn refuse_typed_pair(&self) -> Result<()> {
        let names: Vec<_> = self.pairs.iter().map(|path| path.to_string_lossy()).collect();
        let words: Vec<_> = names.iter().flat_map(|name| name.split(',')).collect();
        let is_word = |word: &str| !matches!(word, "" | "-") && !word.contains(['.', '/', '\\']);
        let are_missing = self.pairs.iter().all(|path| path.symlink_metadata().is_err());
        match words[..] {
            [start, end] if is_word(start) && is_word(end) && are_missing => {
                let advice = format!("to solve one pair, run: wordladder path {start} {end}");
                let problem = format!("cannot read: there is no such file; {advice}");
                Err(Error::setting(problem).in_file(&names[0]))
            }
            _ => Ok(()),
        }
    }
}
