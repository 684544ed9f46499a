//! `wordladder path`.

use std::io::{self, BufWriter, Write};

use clap::Args;

use super::options::{CommonArgs, PreferArgs, RequireArgs};
use super::run::{Ending, Run};
use crate::{Dictionary, Error, Moves, Prefer, Result, Solution, Solver, Status};

const EXAMPLES: &str = "\
Examples:
  wordladder path cold warm
  wordladder path at planet --moves edit --count
  wordladder path cold warm --all --limit 10";

#[derive(Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
pub struct PathArgs {
    /// The first word
    start: String,

    /// The last word
    end: String,

    /// Print every shortest ladder, in canonical order
    #[arg(long)]
    all: bool,

    /// Print the first N shortest ladders
    #[arg(long, value_name = "N")]
    limit: Option<usize>,

    /// Print only the number of shortest ladders
    #[arg(long, conflicts_with_all = ["all", "limit"])]
    count: bool,

    /// Print capitals, as when both words are typed in capitals
    #[arg(long)]
    upper: bool,

    #[command(flatten)]
    endpoints: RequireArgs,

    #[command(flatten)]
    preference: PreferArgs,
}

impl PathArgs {
    pub fn run(&self, run: &mut Run) -> Result<Ending> {
        run.common.case().check_upper(self.upper)?;
        let (prefer, lists_all) = (self.preference.prefer, self.all || self.limit.is_some());
        if prefer != Prefer::Spelling && (lists_all || self.count) {
            let flags = "--all, --limit and --count are about the shortest ladders";
            return Err(Error::setting(format!(
                "{flags}, so they cannot go with --prefer {prefer}"
            )));
        }
        run.will_read(&[], &[])?;
        let mut out = run.open_text(false)?;
        let words = run.dictionary(&[&self.start, &self.end])?;
        let builder = run.common.builder().require(self.endpoints.require).prefer(prefer);
        let solver = run.common.solver_of(self.useful(words, run.common.moves), builder)?;
        let solution =
            solver.solve(&self.start, &self.end).upper(self.upper || self.is_in_capitals());
        let reason = self.reason_for_none(&run.common, &solver, solution.status())?;
        self.print(&solution, BufWriter::new(&mut out)).map_err(|cause| out.failed(cause))?;
        run.commit_text(out, "")?;
        let Some(reason) = reason else { return Ok(Ending::Done) };
        run.say(&format!("no ladder from {} to {}: {reason}", self.start, self.end));
        Ok(Ending::No)
    }

    fn print(&self, solution: &Solution, mut out: impl Write) -> io::Result<()> {
        let mut line = |ladder: Vec<String>| writeln!(out, "{}", ladder.join(" -> "));
        match self.limit.or(self.all.then_some(usize::MAX)) {
            _ if self.count => writeln!(out, "{}", solution.count())?,
            Some(limit) => solution.ladders().take(limit).try_for_each(line)?,
            None => solution.ladder().map_or(Ok(()), &mut line)?,
        }
        out.flush()
    }

    /// Leaves out words of another length, where moves cannot reach them, since indexing is most of
    /// the run. Only plain ASCII shows its length without being normalised.
    fn useful(&self, words: Dictionary, moves: Moves) -> Dictionary {
        let is_plain = self.start.bytes().all(|byte| byte.is_ascii_alphanumeric());
        if words.has_sounds() || moves.changes_length() || !is_plain {
            return words;
        }
        let useful = words.only(|word| word.len() == self.start.len() || !word.is_ascii());
        if useful.is_empty() { words } else { useful }
    }

    /// `ß` has no single capital, so it does not count as a small letter.
    fn is_in_capitals(&self) -> bool {
        let mut typed = self.start.chars().chain(self.end.chars());
        typed.clone().any(char::is_uppercase)
            && !typed.any(|letter| letter.is_lowercase() && letter.to_uppercase().len() == 1)
    }

    fn reason_for_none(
        &self,
        common: &CommonArgs,
        solver: &Solver,
        status: Status,
    ) -> Result<Option<String>> {
        let words = solver.dictionary();
        let unlisted = |word: &str| match words.has_sounds() && words.sounds(word).is_none() {
            true => format!("--sounds has no pronunciation for {word}"),
            false => format!("{word} is not in the dictionary, and --require asks for it"),
        };
        let reason = match status {
            Status::Found => return Ok(None),
            Status::Invalid => {
                let start_is_bad =
                    solver.solve(&self.start, &self.start).status() == Status::Invalid;
                let text = if start_is_bad { &self.start } else { &self.end };
                let rule = "1 to 255 letters, with no spaces or control characters";
                return Err(Error::input(format!("{text:?} is not a word: a word is {rule}")));
            }
            Status::LengthMismatch => {
                let lengths = if words.has_sounds() { "numbers of sounds" } else { "lengths" };
                let is_anagram = common.moves == Moves::Anagram;
                let moves = if is_anagram { Moves::EditAnagram } else { Moves::Edit };
                format!("their {lengths} differ, which needs --moves {moves}")
            }
            Status::UnknownStart => unlisted(&self.start),
            Status::UnknownEnd => unlisted(&self.end),
            _ => format!("no words of {} join them", common.dict.display()),
        };
        Ok(Some(format!("{reason} ({status})")))
    }
}
