//! `wordladder dict`, and the table that it prints.

use std::path::PathBuf;

use clap::{ArgGroup, Args};

use super::options::OutputArgs;
use super::run::{Ending, Run};
use super::terminal::table_within;
use crate::base::numbers::grouped;
use crate::run::settings::BatchSettings;
use crate::{Dictionary, Report, Result, Shape, Survey};

const EXAMPLES: &str = "\
Examples:
  wordladder dict
  wordladder dict -d words.txt --report words.html
  wordladder dict -d words.txt --links -o links.csv
  wordladder dict -d en_US.dic --plain-words --avoid rude.txt --words";

const HEADINGS: [&str; 8] =
    ["letters", "words", "links", "components", "isolated", "largest", "hops", "best linked"];

#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(group(ArgGroup::new("of_links").args(["format", "verbatim"]).multiple(true).requires("links")))]
pub struct DictArgs {
    /// Print the words in force, one a line
    #[arg(long, conflicts_with_all = ["report", "of_links"])]
    words: bool,

    /// Write source,target for each pair of words that are one move apart
    #[arg(long, conflicts_with_all = ["report", "words"])]
    links: bool,

    #[command(flatten)]
    rows_out: OutputArgs,

    /// Write a report, .html or .json, in place of the table; may be repeated
    #[arg(long, value_name = "FILE")]
    report: Vec<PathBuf>,
}

impl DictArgs {
    pub fn run(&self, run: &mut Run) -> Result<Ending> {
        run.will_read(&[], &[])?;
        match (self.words, self.links) {
            (true, _) => write_words(run)?,
            (_, true) => self.write_links(run)?,
            _ => self.describe(run)?,
        }
        Ok(Ending::Done)
    }

    fn describe(&self, run: &mut Run) -> Result<()> {
        run.open_reports(&self.report)?;
        let has_table = !run.wants_report() || run.common.output.is_some();
        let out = has_table.then(|| run.open_text(false)).transpose()?;
        let solver = run.solver(run.common.builder(), &[])?;
        let survey = run.watch(None, || solver.survey(run.progress()))?;
        run.report(|asked| Ok(Report::dict(&solver, &survey, asked)))?;
        let Some(out) = out else { return run.commit() };
        let width = console::Term::stdout().size_checked().map_or(80, |(_, width)| width.min(80));
        run.commit_text(out, &survey_table(&survey, solver.dictionary(), width.into()))
    }

    fn write_links(&self, run: &mut Run) -> Result<()> {
        let (out, format) = run.open_rows(&self.rows_out)?;
        let solver = run.solver(run.common.builder(), &[])?;
        let batch = run.batch(&solver, BatchSettings { format, ..BatchSettings::default() });
        let summary = run.write_rows("links", out, |out| batch.links(out))?;
        run.conclude(&summary)
    }
}

fn write_words(run: &mut Run) -> Result<()> {
    let (out, words) = (run.open_text(false)?, run.dictionary(&[])?);
    run.commit_text(out, &String::from_iter(words.words().flat_map(|word| [word, "\n"])))
}

/// The figures by word length, in lines no wider than `width`.
fn survey_table(survey: &Survey, words: &Dictionary, width: usize) -> String {
    let lengths = survey.by_length.iter().map(|(length, shape)| cells(length.to_string(), shape));
    let mut rows = vec![HEADINGS.map(String::from).to_vec()];
    if words.has_sounds() {
        rows[0][0] = "sounds".into();
    }
    rows.extend(lengths.chain([cells("all".into(), &survey.total)]));
    let mut text = table_within(width, "rrrrrrrl", &rows) + "\n";
    if let [start, rest @ ..] = &survey.total.longest_ladder[..] {
        let steps = rest.iter().map(|word| format!("-> {word}"));
        text += &wrapped("longest:", [start.clone()].into_iter().chain(steps), width);
    }
    text + &wrapped("sha256:", [words.sha256()].into_iter(), width)
}

fn cells(label: String, shape: &Shape) -> Vec<String> {
    let numbers = shape.numbers().map(grouped);
    let best = shape.best_linked.first().map(|(word, links)| format!("{word} ({links})"));
    [label].into_iter().chain(numbers).chain([best.unwrap_or_default()]).collect()
}

/// A label and its parts, on as many lines as it takes. Only a part wider than a line is cut.
fn wrapped(label: &str, parts: impl Iterator<Item = String>, width: usize) -> String {
    let (mut text, mut used) = (label.to_owned(), label.len());
    for part in parts {
        let mut gap = used + 1 + console::measure_text_width(&part) > width;
        for character in format!(" {part}").chars() {
            let size = console::measure_text_width(character.encode_utf8(&mut [0; 4]));
            if std::mem::take(&mut gap) || used + size > width {
                text += "\n ";
                used = 1;
            }
            text.push(character);
            used += size;
        }
    }
    text + "\n"
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::{Progress, Solver};

    #[test]
    fn no_line_is_wider_than_the_terminal() {
        let words = (0..30).map(|n| "a".repeat(n) + &"字".repeat(29 - n));
        let solver = Solver::new(Dictionary::from_words(words).unwrap()).unwrap();
        let survey = solver.survey(&Progress::default()).unwrap();
        for width in [20, 40, 80] {
            let text = survey_table(&survey, solver.dictionary(), width);
            assert!(text.lines().all(|line| console::measure_text_width(line) <= width), "{text}");
            assert_eq!(text.matches("->").count(), 29);
        }
    }
}
