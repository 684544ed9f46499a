//! Finds the start, end and answer columns of a header.

use crate::error::excerpt;
use crate::spelling::bare;

/// In order of precedence.
const PAIR_NAMES: [[&str; 2]; 6] = [
    ["start", "end"],
    ["from", "to"],
    ["source", "target"],
    ["src", "dst"],
    ["begin", "end"],
    ["word1", "word2"],
];
const ANSWER_NAMES: [&str; 3] = ["answer", "path", "ladder"];

/// A header's names, and the same without case, spaces and joining signs.
pub(super) struct Names<'a> {
    cells: &'a [String],
    plain: Vec<String>,
}

impl<'a> Names<'a> {
    pub(super) fn new(cells: &'a [String]) -> Self {
        Self { cells, plain: cells.iter().map(|cell| plain(cell)).collect() }
    }

    /// The start and end columns, each as chosen or else by its usual names.
    pub(super) fn pair(&self, chosen: [Option<&str>; 2]) -> Option<[usize; 2]> {
        let mut candidates =
            [false, true].into_iter().flat_map(|long| PAIR_NAMES.map(|n| (n, long)));
        candidates.find_map(|(names, long)| {
            let column = |side: usize| match chosen[side] {
                Some(choice) => self.chosen(choice),
                None => self.usual(names[side], long),
            };
            Some([column(0)?, column(1)?])
        })
    }

    pub(super) fn answer(&self, chosen: Option<&str>) -> Option<usize> {
        match chosen {
            Some(choice) => self.chosen(choice),
            None => ANSWER_NAMES.iter().find_map(|name| self.usual(name, false)),
        }
    }

    /// With `long`, forms such as `Start Word` and `wordEnd` count too.
    fn usual(&self, name: &str, long: bool) -> Option<usize> {
        let is_long_form = |cell: &str| {
            [cell.strip_suffix("word"), cell.strip_prefix("word")].contains(&Some(name))
        };
        self.plain.iter().position(|cell| cell == name || long && is_long_form(cell))
    }

    /// A number from 1, or a name, matched as exactly as possible.
    pub(super) fn chosen(&self, choice: &str) -> Option<usize> {
        if let Some(column) = column_number(choice) {
            return (column < self.cells.len()).then_some(column);
        }
        let loose = plain(choice);
        let exact = self.cells.iter().position(|cell| bare(cell) == choice.trim());
        exact.or_else(|| self.plain.iter().position(|cell| *cell == loose && !loose.is_empty()))
    }

    pub(super) fn is_repeated(&self, column: usize) -> bool {
        let name = &self.plain[column];
        !name.is_empty() && self.plain.iter().filter(|other| *other == name).count() > 1
    }

    /// For a message.
    pub(super) fn listing(&self) -> String {
        const SHOWN: usize = 12;
        let cells = self.cells.iter().take(SHOWN).map(|cell| format!("\"{}\"", excerpt(cell)));
        let more = (self.cells.len() > SHOWN).then(|| "…".to_owned());
        cells.chain(more).collect::<Vec<_>>().join(", ")
    }
}

/// The column, from 0, that a choice such as `2` stands for.
pub(super) fn column_number(choice: &str) -> Option<usize> {
    choice.trim().parse::<usize>().ok()?.checked_sub(1)
}

fn plain(name: &str) -> String {
    let kept = bare(name).chars().filter(|&c| !c.is_whitespace() && !"_-.#*".contains(c));
    kept.flat_map(char::to_lowercase).collect()
}
