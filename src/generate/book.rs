//! The report of `generate`: a puzzle book to print, with the answers on pages of their own.

use maud::{Markup, html};
use serde::Serialize;
use serde_json::Value;

use super::{Date, Puzzles};
use crate::base::error::{Error, Result};
use crate::base::numbers::counted;
use crate::engine::terms::Prefer;
use crate::run::report::facts::DictionaryFacts;
use crate::run::report::page::{self, is_polite};
use crate::run::report::provenance::Provenance;
use crate::run::report::{Page, Report};
use crate::words::moves::Moves;
use crate::words::spelling::{letter_count, letters};

/// A ladder of more rungs would not fit under the title on a Letter page, so it is drawn in sections.
const MOST_RUNGS: usize = 21;
/// Wider rungs would have boxes too small to write in, so they are left undivided.
const MOST_BOXES: usize = 24;
/// The rungs that are drawn for a pair with no ladder, until a real ladder has come before it.
const DECOY_RUNGS: usize = 5;

impl Report {
    /// A book of the puzzles that have been given out, with their answers. Fails if their recipe
    /// did not ask for [`details`](crate::Recipe::details).
    ///
    /// ```
    /// use wordladder::{Dictionary, Provenance, Recipe, Report, Solver};
    ///
    /// let solver = Solver::new(Dictionary::from_words(["mat", "may"])?)?;
    /// let mut puzzles = solver.generate(&Recipe::new(1).start("cat").end("bay").details(true))?;
    /// assert_eq!(puzzles.by_ref().count(), 1);
    /// assert!(Report::generate(&puzzles, &Provenance::default())?.html().contains("3 moves"));
    /// # Ok::<(), wordladder::Error>(())
    /// ```
    pub fn generate(puzzles: &Puzzles, provenance: &Provenance) -> Result<Self> {
        Ok(Self::of(BookReport::new(puzzles, provenance)?))
    }
}

#[derive(Serialize)]
struct BookReport {
    version: &'static str,
    options: Value,
    #[serde(skip)]
    command: Vec<String>,
    dictionary: DictionaryFacts,
    puzzles: Vec<BookPuzzle>,
    #[serde(skip)]
    moves: Moves,
    #[serde(skip)]
    has_sounds: bool,
}

#[derive(Serialize)]
struct BookPuzzle {
    date: Option<Date>,
    start: String,
    end: String,
    hops: Option<u32>,
    ladder: Option<Vec<String>>,
}

impl Page for BookReport {
    fn html(&self) -> Markup {
        let widest =
            self.puzzles.iter().flat_map(BookPuzzle::words).map(|it| letter_count(it)).max();
        let columns = match widest {
            None | Some(..=6) => 3,
            Some(..=10) => 2,
            _ => 1,
        };
        page::document(
            "Word Ladders",
            include_str!("book.css"),
            html! {
                (self.warning())
                header { h1 { "Word Ladders" } p { (self.instructions()) } }
                main style={ "--columns:" (columns) } { (self.ladders()) }
                @if !self.puzzles.is_empty() { (self.answers()) }
                aside { (page::provenance(&self.command, &self.dictionary.rows())) }
            },
        )
    }
}

impl BookReport {
    fn new(puzzles: &Puzzles, provenance: &Provenance) -> Result<Self> {
        let no_details = || Error::setting("a book needs puzzles from a recipe with details");
        let (given, solver) =
            (puzzles.given.as_ref().ok_or_else(no_details)?, puzzles.rules.solver());
        let (upper, case) = (puzzles.renderer.choice.upper, solver.dictionary().case());
        let prefer =
            if solver.prefer() == Prefer::Spelling { Prefer::Spelling } else { Prefer::Common };
        let mut entries = Vec::new();
        for candidate in given {
            puzzles.rules.recipe.progress.check()?;
            let puzzle = puzzles.puzzle(candidate);
            let solution = solver.solve_preferring(&puzzle.start, &puzzle.end, prefer);
            let ladder = solution.upper(upper).ladder();
            let [start, end] =
                [puzzle.start, puzzle.end].map(|it| if upper { case.capitals(&it) } else { it });
            let hops = puzzle.has_ladder.then_some(puzzle.hops);
            entries.push(BookPuzzle { date: puzzle.date, start, end, hops, ladder });
        }
        Ok(Self {
            version: env!("CARGO_PKG_VERSION"),
            options: provenance.options.clone(),
            command: provenance.command_without_outputs("generate"),
            dictionary: DictionaryFacts::of(solver),
            puzzles: entries,
            moves: solver.index().moves,
            has_sounds: solver.dictionary().has_sounds(),
        })
    }

    /// Masking a word would spoil its puzzle, so the editor is told instead. It is not printed.
    fn warning(&self) -> Markup {
        let is_offensive = |puzzle: &BookPuzzle| puzzle.words().any(|it| !is_polite(it));
        let found = (1..).zip(&self.puzzles).filter(|(_, puzzle)| is_offensive(puzzle));
        let numbers: Vec<String> = found.map(|(number, _)| number.to_string()).collect();
        html! {
            @if !numbers.is_empty() {
                aside.warning {
                    "Before you print: a word of the built-in offensive list is in "
                    @if numbers.len() == 1 { "puzzle " } @else { "puzzles " }
                    (numbers.join(", ")) ". Avoid that list to leave such words out."
                }
            }
        }
    }

    fn has_decoys(&self) -> bool {
        self.puzzles.iter().any(|puzzle| puzzle.ladder.is_none())
    }

    fn instructions(&self) -> String {
        let unit = if self.has_sounds { "sound" } else { "letter" };
        let change = if self.moves.changes_length() { "change, add or remove" } else { "change" };
        let moves = match self.moves.reorders() {
            true => format!("{change} just one {unit}, or else rearrange the {unit}s"),
            false => format!("{change} just one {unit}, and keep the others in their order"),
        };
        let decoys = if self.has_decoys() { " Beware: not every ladder can be done." } else { "" };
        format!(
            "Get from the top word to the bottom one by writing a word on every rung. At each step, {moves}.{decoys}"
        )
    }

    fn ladders(&self) -> Markup {
        // A pair with no ladder must look like the others, so it borrows the height of the last.
        let (mut height, shows_moves) = (DECOY_RUNGS, !self.has_decoys());
        let mut draw = |number, puzzle: &BookPuzzle| {
            height = puzzle.ladder.as_ref().map_or(height, Vec::len);
            let moves = shows_moves.then(|| counted(height as u64 - 1, "move"));
            let caption = [puzzle.date.map(long_date), moves].into_iter().flatten();
            self.ladder(number, puzzle, height, &caption.collect::<Vec<_>>().join(" · "))
        };
        html! { @for (number, puzzle) in (1..).zip(&self.puzzles) { (draw(number, puzzle)) } }
    }

    fn ladder(&self, number: usize, puzzle: &BookPuzzle, height: usize, caption: &str) -> Markup {
        let width = puzzle.words().map(|word| letter_count(word)).max().unwrap_or(0);
        // Where a move can change the number of letters, boxes would tie the player to one of the answers.
        let has_boxes = !self.moves.changes_length() && !self.has_sounds && width <= MOST_BOXES;
        let sections = height.div_ceil(MOST_RUNGS);
        let rung = |place: usize| {
            let word = [(0, &puzzle.start), (height - 1, &puzzle.end)]
                .into_iter()
                .find(|it| it.0 == place);
            html! {
                @match word {
                    Some((_, word)) if has_boxes => li.given dir="auto" { @for letter in letters(word) { i { (letter) } } },
                    Some((_, word)) => li.given dir="auto" { i { (word) } },
                    None => li { @for _ in 0..if has_boxes { width } else { 1 } { i {} } },
                }
            }
        };
        html! {
            figure style={ "--letters:" (width) ";--sections:" (sections) } {
                figcaption {
                    b { (number) }
                    h2 { bdi { (puzzle.start) } " " em { "to" } " " bdi { (puzzle.end) } }
                    small { (caption) }
                }
                @for section in 0..sections {
                    div {
                        ol.open[!has_boxes] {
                            @for place in section * height / sections..(section + 1) * height / sections { (rung(place)) }
                        }
                        @if section + 1 < sections { small { "continues in the next column" } }
                    }
                }
            }
        }
    }

    fn answers(&self) -> Markup {
        html! {
            section.answers {
                header { h1 { "Answers" } p { "One shortest ladder for each puzzle. Another may be just as good." } }
                ol {
                    @for (number, puzzle) in (1..).zip(&self.puzzles) {
                        li {
                            b { (number) }
                            p {
                                @if let Some(date) = puzzle.date { small { (long_date(date)) } }
                                @match &puzzle.ladder {
                                    Some(ladder) => span dir="auto" { (ladder.join("\u{a0}– ")) },
                                    None => { "No ladder leads from " bdi { (puzzle.start) } " to " bdi { (puzzle.end) } "." }
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}

impl BookPuzzle {
    fn words(&self) -> impl Iterator<Item = &String> {
        self.ladder.iter().flatten().chain([&self.start, &self.end])
    }
}

fn long_date(date: Date) -> String {
    date.0.format("%a %-d %b %Y").to_string()
}
