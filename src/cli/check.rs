//! `wordladder check`, and the leaderboard that it prints.

use std::path::PathBuf;

use clap::Args;

use super::options::one_of;
use super::run::{Ending, Run, is_closed_pipe};
use super::table::{PairArgs, summarise};
use super::terminal::table_within;
use crate::base::message::printable;
use crate::base::numbers::{counted, grouped, percent};
use crate::run::settings::BatchSettings;
use crate::{
    AnswerKind, Batch, Error, GradeColumn, Graded, Prefer, Report, Result, Score, Verdict,
};

const EXAMPLES: &str = "\
Examples:
  wordladder check answers.csv -o graded.csv --report graded.html
  wordladder check replies.jsonl --answer reply --by model --report models.html
  wordladder check answers.csv --answer response --max-rarity 3 --strict";

/// The summary lists no more values of `--by`. The JSON report has them all.
const SCORES_SHOWN: usize = 50;

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct CheckArgs {
    /// Files or folders of pairs and their answers, read in turn as one table [default: standard input]
    #[arg(default_value = "-", hide_default_value = true)]
    answers: Vec<PathBuf>,

    /// The column to grade: a name, a nested name, or a number from 1. If repeated, each row's first [default: answer]
    #[arg(long, value_name = "COLUMN", help_heading = "Input")]
    answer: Vec<String>,

    /// Read every answer as a whole reply. With =marked, grade only an answer tag, \boxed{} or JSON member
    #[arg(long, value_name = "PLACE", help_heading = "Input", value_parser = ["marked"])]
    #[arg(num_args = 0..=1, require_equals = true)]
    extract: Option<Option<String>>,

    /// Score each value of this column, such as model or meta.model, in the summary and the reports
    #[arg(long, value_name = "COLUMN", help_heading = "Input")]
    by: Option<String>,

    /// Write only the rows with these verdicts; the summary and the reports still cover every row
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = "Output")]
    #[arg(value_parser = one_of(Verdict::ALL, Verdict::name))]
    only: Vec<Verdict>,

    /// The columns to add, in order
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    #[arg(default_value = "verdict,at,moves,best", help_heading = "Output")]
    #[arg(value_parser = one_of(GradeColumn::ALL, GradeColumn::name))]
    columns: Vec<GradeColumn>,

    /// Exit with status 1 unless every row is optimal
    #[arg(long, help_heading = "Output")]
    strict: bool,

    #[command(flatten)]
    table: PairArgs,
}

impl CheckArgs {
    fn settings(&self) -> BatchSettings {
        BatchSettings {
            answer: self.answer.clone(),
            extract: match self.extract {
                None => AnswerKind::Auto,
                Some(None) => AnswerKind::Reply,
                Some(Some(_)) => AnswerKind::Marked,
            },
            by: self.by.clone(),
            grade_columns: Some(self.columns.clone()),
            only: (!self.only.is_empty())
                .then(|| self.only.iter().map(Verdict::to_string).collect()),
            ..self.table.settings()
        }
    }

    pub fn run(&self, run: &mut Run) -> Result<Ending> {
        self.grade(run).map_err(|error| match self.strict && is_closed_pipe(&error) {
            true => Error::setting("the output was closed before --strict had seen every row"),
            false => error,
        })
    }

    fn grade(&self, run: &mut Run) -> Result<Ending> {
        let (table, solver) = self.table.open(run, &self.answers, Prefer::Spelling)?;
        let batch = run.batch(&solver, self.settings());
        let to_stream = |batch: &Batch, answers, out: &mut _| batch.check(answers, out);
        let summary = table.work(run, batch, to_stream, Batch::check_folder)?;
        run.report(|asked| Ok(Report::check(&solver, &summary, asked)))?;
        run.conclude(&summary)?;
        let verdicts = &summary.results.verdicts;
        let counts = Verdict::BEST_FIRST.iter().map(|it| (it.name(), verdicts[it]));
        summarise(run, &solver, &summary, &Vec::from_iter(counts), "pairs");
        if let Some(column) = &self.by {
            let width = console::Term::stderr().size_checked().map_or(80, |(_, it)| it.into());
            let text = leaderboard(column, &summary.results, width);
            text.trim_end().lines().for_each(|line| run.say(line));
        }
        let falls_short = self.strict && verdicts[&Verdict::Optimal] < summary.rows;
        Ok(if falls_short { Ending::No } else { Ending::Done })
    }
}

/// A column's heading, and its cell for each value.
type Figure = (&'static str, fn(&Score) -> String);

fn leaderboard(column: &str, graded: &Graded, width: usize) -> String {
    let has = |verdict| graded.overall.count(verdict) > 0;
    let has_pairs = graded.shared_pairs.is_some();
    let are_ranked_on_shared = graded.has_different_pairs() && graded.shared_pairs > Some(0);
    let figures: [(bool, Figure); 8] = [
        (true, ("rows", |it| grouped(it.rows))),
        (has(Verdict::Failed), ("failed", |it| grouped(it.count(Verdict::Failed)))),
        (has(Verdict::Truncated), ("truncated", |it| grouped(it.count(Verdict::Truncated)))),
        (true, ("optimal", |it| percent(it.optimal, it.graded()))),
        (has_pairs, ("95% CI", |it| range(it, it.optimal_interval()))),
        (true, ("sound", |it| percent(it.sound, it.graded()))),
        (has_pairs, ("95% CI", |it| range(it, it.sound_interval()))),
        (are_ranked_on_shared, ("shared", shared_share)),
    ];
    let figures = figures.iter().filter_map(|(is_shown, figure)| is_shown.then_some(figure));
    let shown = &graded.by[..graded.by.len().min(SCORES_SHOWN)];
    let name = |value: &str| if value.is_empty() { "(empty)" } else { value }.to_owned();
    let headings = [column].into_iter().chain(figures.clone().map(|it| it.0)).map(String::from);
    let mut rows: Vec<Vec<_>> = vec![headings.collect()];
    for (value, score) in shown {
        let cells = figures.clone().map(|(_, cell)| cell(score));
        rows.push([name(value)].into_iter().chain(cells).collect());
    }
    let align = format!("l{}", "r".repeat(figures.count()));
    let mut text = format!("\n{}", table_within(width, &align, &rows));
    if let more @ 1.. = graded.by.len() - shown.len() {
        text += &format!("and {} more, which a JSON report lists\n", grouped(more as u64));
    }
    text.push('\n');
    if let Some(shared) = graded.shared_pairs.filter(|_| graded.has_different_pairs()) {
        text += match graded.overall.count(Verdict::Failed) {
            0 => "They were given different pairs.\n",
            _ => "They were given different pairs, or lost some to failed calls.\n",
        };
        text += &match shared {
            0 => "No pair was answered by all, so each is ranked by its own share.\n".into(),
            _ => format!("They are ranked on the {} that all answered.\n", counted(shared, "pair")),
        };
    }
    for two in shown.windows(2).filter(|two| two[0].1.is_tied()) {
        let [first, second] = [0, 1].map(|at| printable(&name(&two[at].0)));
        let [first, second] = [&first, &second].map(|it| console::truncate_str(it, 26, "…"));
        text += &format!("{first} and {second} cannot be told apart.\n");
    }
    text
}

fn range(score: &Score, [low, high]: [f64; 2]) -> String {
    if score.graded() == 0 {
        "–".into()
    } else {
        format!("{:.1}–{:.1}", 100.0 * low, 100.0 * high)
    }
}

fn shared_share(score: &Score) -> String {
    score.shared_optimal.map_or("–".into(), |share| format!("{:.1}%", 100.0 * share))
}
