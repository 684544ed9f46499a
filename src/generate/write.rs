//! Writes puzzles as a table.

use super::Puzzles;
use super::order::FIXED_START;
use super::rules::Candidate;
use crate::base::cells::{AddedColumn, CellType};
use crate::base::error::Result;
use crate::base::message::{SettingStyle, spell_all};
use crate::base::text::PaddedStr;
use crate::engine::bulk::InMemoryRun;
use crate::engine::bulk::columns::write_outcome;
use crate::engine::terms::Status;
use crate::run::in_memory::write_answers;
use crate::search::ids::IdSlice;
use crate::table::options::OutputFormat;
use crate::table::output::{GeneratedTableWriter, OutputResources};
use crate::table::sink::Sink;

/// The words of a row with a fairly short ladder.
const USUAL_WORDS: usize = 10;

impl Puzzles {
    /// Writes the remaining puzzles as any `date`, then `start`, `end` and the recipe's
    /// [columns](crate::Recipe::columns), in whichever form `format` names. Returns any notes.
    pub fn write_csv(
        &mut self,
        out: impl Sink + Send,
        format: OutputFormat,
    ) -> Result<Vec<String>> {
        let names =
            self.rules.recipe.first_date.map(|_| "date").into_iter().chain(["start", "end"]);
        let mut columns: Vec<_> =
            names.map(|name| AddedColumn::new(name, CellType::Text)).collect();
        columns.extend(self.renderer.columns());
        let solver = self.rules.solver().clone();
        let resources = OutputResources::of(&solver);
        let resources =
            OutputResources { memory: resources.memory.min(self.rules.memory / 4), ..resources };
        let mut table = GeneratedTableWriter::start(out, format, &columns, resources)?;
        // A batch must fit in memory as text, however long its ladders are.
        let words = solver.dictionary();
        let word_bytes = words.words().map(str::len).sum::<usize>() / words.len();
        let most_words =
            self.rules.memory / (word_bytes + self.renderer.choice.separator.len() + 8);
        // A batch that grew would be copied, and faulted in a small page at a time, on this one thread.
        let room = self.rules.recipe.rows.min((most_words / USUAL_WORDS) as u64);
        let (mut batch, mut batch_words) = (Vec::with_capacity(room as usize), 0);
        while let Some(puzzle) = self.next_pair()? {
            batch.push(puzzle);
            batch_words += puzzle.hops as usize + 3;
            if self.needs_search() || batch_words > most_words {
                self.write_latest(&batch, &mut table)?;
                table.flush()?;
                batch.clear();
                batch_words = 0;
            }
        }
        self.write_latest(&batch, &mut table)?;
        self.notes.extend(table.finish()?);
        self.rules.recipe.progress.check()?;
        Ok(spell_all(&self.notes, SettingStyle::Flags))
    }

    fn write_latest(
        &self,
        puzzles: &[Candidate],
        table: &mut GeneratedTableWriter<impl Sink + Send>,
    ) -> Result<()> {
        let rules = &self.rules;
        let (needs, progress) = (self.renderer.needs(), &rules.recipe.progress);
        let (are_known, words) =
            (rules.recipe.knows_columns(), rules.solver().index().ladder_writer(false));
        write_answers(
            &InMemoryRun { solver: rules.solver(), needs, progress, memory: rules.memory },
            table,
            puzzles,
            |puzzle, writer| match puzzle.pair {
                // A word and itself need no search.
                _ if are_known => writer.ask_listed(0, 0),
                [start @ ..FIXED_START, end @ ..FIXED_START] => writer.ask_listed(start, end),
                pair => _ = writer.ask(&[pair.map(|word| PaddedStr::from(rules.spell(word)))]),
            },
            |row, answer, cells| {
                let Candidate { position, pair, hops } = puzzles[row];
                self.date(position).iter().for_each(|date| cells.text(&date.to_string()));
                for word in pair {
                    match word {
                        FIXED_START.. => cells.text(rules.spell(word)),
                        _ => {
                            let is_plain =
                                words.write_words(IdSlice::wide(&[word]), b"", cells.open_text());
                            cells.close_text(is_plain);
                        }
                    }
                }
                if !are_known {
                    return self.renderer.write(answer, cells);
                }
                let status = if hops > 0 { Status::Found } else { Status::Unreachable };
                for &column in &self.renderer.choice.columns {
                    write_outcome(column, status, (hops > 0).then_some(hops), cells);
                }
            },
        )?;
        progress.add_rows(puzzles.len());
        Ok(())
    }
}
