//! `wordladder words`.

use std::path::PathBuf;

use clap::Args;

use super::options::{PreferArgs, one_of};
use super::run::{Ending, Run};
use super::table::{TableArgs, summarise};
use crate::run::settings::BatchSettings;
use crate::{Batch, Measured, Result, WordColumn};

const EXAMPLES: &str = "\
Examples:
  wordladder words -d words.txt -o measures.csv
  wordladder words stimuli.csv --word item --columns listed,clustering
  wordladder words stimuli.csv -d counts.tsv --rarity counts.tsv --columns old20,frequency
  wordladder words --to warm --linked --max-rarity 3 -o hints.json";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct WordsArgs {
    /// Files or folders of words, read in turn as one table; - is standard input [default: every listed word]
    files: Vec<PathBuf>,

    /// The column of words: a name, a nested name, or a number from 1 [default: word]
    #[arg(long, value_name = "COLUMN", requires = "files", help_heading = "Input")]
    word: Option<String>,

    /// The columns to add, in order [default: neighbours,reach, or with --to, hops,next]
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = "Output")]
    #[arg(value_parser = one_of(WordColumn::ALL, WordColumn::name))]
    columns: Option<Vec<WordColumn>>,

    /// The end word of the ladders behind hops and next
    #[arg(long, value_name = "WORD", allow_hyphen_values = true, help_heading = "Output")]
    to: Option<String>,

    /// Leave out the listed words that have no ladder to the --to word
    #[arg(long, help_heading = "Output")]
    linked: bool,

    #[command(flatten)]
    preference: PreferArgs,

    #[command(flatten)]
    table: TableArgs,
}

impl WordsArgs {
    fn settings(&self) -> BatchSettings {
        BatchSettings {
            word: self.word.clone(),
            word_columns: self.columns.clone(),
            to: self.to.clone(),
            linked: self.linked,
            ..self.table.settings()
        }
    }

    pub fn run(&self, run: &mut Run) -> Result<Ending> {
        let table = self.table.open(run, &self.files, &[])?;
        let builder = run.common.builder().prefer(self.preference.prefer);
        let solver = run.solver(builder, &Vec::from_iter(&self.to))?;
        // Python's solver may have `require`, which is not for hints.
        let solver = if self.to.is_some() { solver.with_any_endpoints() } else { solver };
        let to_stream = |batch: &Batch, words, out: &mut _| match self.files.is_empty() {
            true => batch.listed_words(out),
            false => batch.words(words, out),
        };
        let batch = run.batch(&solver, self.settings());
        let summary = table.work(run, batch, to_stream, Batch::words_folder)?;
        run.conclude(&summary)?;
        let Measured { listed, unlisted, invalid, .. } = summary.results;
        let counts = [("listed", listed), ("unlisted", unlisted), ("invalid", invalid)];
        summarise(run, &solver, &summary, &counts, "words");
        Ok(Ending::Done)
    }
}
