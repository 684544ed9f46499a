//! Finds the columns that a job reads among a table's names.
//!
//! A name may reach into an object or a struct, as `task.from` does, or come from a `name=value`
//! level of the file's path. Such a column is a constant, and follows the file's own. So is an endpoint
//! that the user gives for every row.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use foldhash::HashSet;

use super::input::folder::PathColumn;
use crate::base::error::{Error, Result, excerpt};
use crate::base::message::{Message, message};
use crate::words::dictionary::Dictionary;
use crate::words::spelling::bare;

/// In order of precedence.
const PAIR_NAMES: [[&str; 2]; 9] = [
    ["start", "end"],
    ["from", "to"],
    ["source", "target"],
    ["src", "dst"],
    ["begin", "end"],
    ["word1", "word2"],
    ["start", "target"],
    ["start", "goal"],
    ["source", "destination"],
];
const ANSWER_NAMES: [&str; 3] = ["answer", "path", "ladder"];
/// The columns that `solve` and `generate` add.
const OUR_NAMES: [&str; 9] =
    ["status", "hops", "length", "count", "rarity", "path", "ladder", "reason", "date"];

/// The column of an endpoint that is given for every row.
const GIVEN: usize = usize::MAX;

/// An error shows this many of a table's names.
const NAMES_LISTED: usize = 12;

/// What a job reads from each row.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum InputRowKind {
    #[default]
    Pairs,
    /// A pair and a ladder to grade.
    Answers,
    /// One word, which stands where a pair's start does.
    Words,
}

/// What the job needs from the file, and what the user said about it.
#[derive(Clone, Debug, Default)]
pub(crate) struct ReadOptions {
    pub(crate) reads: InputRowKind,
    pub(crate) delimiter: Option<u8>,
    /// What makes text of a quote in a quoted cell.
    pub(crate) escape: Option<u8>,
    pub(crate) header: Option<bool>,
    /// The member that holds the rows, in a file that is one JSON object.
    pub(crate) table: Option<String>,
    pub(crate) pair: [Option<String>; 2],
    /// The start or the end of every row.
    pub(crate) given: [Option<String>; 2],
    pub(crate) word: Option<String>,
    /// The paths to the answer. A row's is at the first that it has.
    pub(crate) answers: Vec<String>,
    pub(crate) seen_answers: SeenPaths,
    /// Whether the rows are only some of a table's, so that others may have a path that they lack.
    pub(crate) is_chunk: bool,
    /// The column whose values are scored apart.
    pub(crate) by: Option<String>,
    /// Whether another of the table's files has that column, so that this one need not.
    pub(crate) may_lack_group: bool,
    /// Whether some rows may be left out of the output.
    pub(crate) drops_rows: bool,
    /// Whether moves can join words of different lengths.
    pub(crate) joins_lengths: bool,
    /// The dictionary, which helps to tell a header from a row.
    pub(crate) words: Option<Dictionary>,
    /// Whether an invalid row is an error.
    pub(crate) strict: bool,
    /// The columns that the file's path gives it.
    pub(crate) path_columns: Vec<PathColumn>,
}

impl ReadOptions {
    /// The names of the columns of words that each row is to have, unless its path does.
    pub(crate) fn word_names(&self) -> &'static [&'static str] {
        match (self.reads, &self.given) {
            (InputRowKind::Words, _) => &["word"],
            (_, [None, None]) => &["start", "end"],
            (_, [None, _]) => &["start"],
            (_, [_, None]) => &["end"],
            _ => &[],
        }
    }

    /// The columns of a file with neither rows nor names. There is at least one.
    pub(crate) fn default_names(&self) -> Vec<String> {
        let answer = (self.reads == InputRowKind::Answers).then_some("answer");
        let names = Vec::from_iter(self.word_names().iter().copied().chain(answer).map(Into::into));
        if names.is_empty() { vec!["column1".into()] } else { names }
    }

    /// Whether a word may be given as a pronunciation between slashes.
    pub(crate) fn reads_sounds(&self) -> bool {
        self.reads == InputRowKind::Words && self.spoken_words().is_some()
    }

    /// The dictionary, if moves work on sounds.
    pub(crate) fn spoken_words(&self) -> Option<&Dictionary> {
        self.words.as_ref().filter(|words| words.has_sounds())
    }

    /// Where the start (or the word), the end, the answer and the group are among `names`. The
    /// first stands in for any that is not read. An error lists `shown`.
    pub(crate) fn columns(&self, names: &[String], shown: &[String]) -> Result<[usize; 4]> {
        self.find(names, shown, true)
    }

    /// The same for JSON and Arrow, where a column's place says nothing about it.
    pub(crate) fn named_columns(&self, names: &[String]) -> Result<[usize; 4]> {
        self.find(names, names, false)
    }

    /// In place of a constant, a reader reads a column that it has anyway.
    fn find(&self, own: &[String], shown: &[String], is_csv: bool) -> Result<[usize; 4]> {
        let names = HeaderNames::with_path(own, self);
        let cells = self.seek(&names, is_csv);
        let refuse = |problem: Message, remedy: Message| {
            let columns = listing(shown);
            Error::input(problem.then(format!(" among the columns {columns}; ")).then(remedy))
        };
        let first = if self.reads == InputRowKind::Words { "word" } else { "start" };
        let ([start, end], by) = (self.chosen(), self.by.as_deref());
        let answer = self.answers.first().map(String::as_str);
        let settings = [(first, start), ("end", end), ("answer", answer), ("by", by)];
        let missing = settings.into_iter().filter_map(|(setting, choice)| {
            let column = if setting == "answer" { cells[2] } else { names.chosen(choice?) };
            choice.filter(|_| column.is_none()).map(|choice| (setting, choice))
        });
        // One wrong name hides the header, and then the right ones are missing too.
        let is_shown = |choice| HeaderNames::new(shown).chosen(choice).is_some();
        let is_null = |choice| self.lacks_group(own) && !is_shown(choice);
        let missing = missing.filter(|&(setting, choice)| setting != "by" || !is_null(choice));
        if let Some((setting, choice)) = missing.min_by_key(|&(_, choice)| is_shown(choice)) {
            let (problem, remedy) = match is_shown(choice) {
                true => ("is a name", message!("if that row is the header, give ", ["header"])),
                false => ("is not", "give a name in the header, or a number from 1".into()),
            };
            return Err(refuse(message!([setting], " {choice:?} {problem}"), remedy));
        }
        self.refuse_column_for_given(&names)?;
        if let Some(pairs) = HeaderNames::new(own).rival_pairs(self) {
            let [first, second] = pairs.map(|pair| listing(&pair.map(|it| own[it].clone())));
            let problem = format!("the words could be in the columns {first} or in {second}");
            return Err(Error::input(message!("{problem}; ").then(self.naming_advice())));
        }
        let [Some(start), Some(end), answer, group] = cells else {
            let missed = message!(", or give ", ["delimiter"], " if cells were missed");
            let remedy = self.naming_advice().then(if is_csv { missed } else { "".into() });
            let sought = self.word_names().join(" and ");
            return Err(refuse(message!("found no {sought}"), remedy));
        };
        if own.is_empty() {
            return Err(Error::input("the rows have no columns of their own"));
        }
        if answer.is_none() && self.reads == InputRowKind::Answers {
            let remedy = message!("name it with ", ["answer"]);
            return Err(refuse("found no answer, path or ladder".into(), remedy));
        }
        let is_named = names.words(self.reads, self.chosen()).is_some();
        let must_be_unique = [is_named, is_named, self.answers.len() <= 1, true];
        for (cell, (setting, choice)) in settings.into_iter().enumerate() {
            if let Some(column) = cells[cell].filter(|&it| must_be_unique[cell] && it != GIVEN) {
                names.refuse_namesakes(column, setting, choice)?;
            }
        }
        if answer.is_some_and(|answer| self.is_stand_in(names.name(answer))) {
            names.refuse_answer_key([start, end])?;
        }
        if answer.is_some_and(|answer| answer >= own.len()) {
            self.seen_answers.see(0);
        }
        let is_own = |column: &usize| *column < own.len();
        let stand_in = [start, end].into_iter().chain(answer).find(is_own).unwrap_or(0);
        Ok([Some(start), Some(end), answer, group].map(|it| it.filter(is_own).unwrap_or(stand_in)))
    }

    /// Whether the group is null in a file with these `own` names, as only other files have it.
    pub(super) fn lacks_group(&self, own: &[String]) -> bool {
        let name = self.by.as_ref().filter(|by| self.may_lack_group && column_number(by).is_none());
        name.is_some_and(|name| HeaderNames::with_path(own, self).chosen(name).is_none())
    }

    /// The column of each cell that the job reads, if there is one.
    fn seek(&self, names: &HeaderNames, is_csv: bool) -> [Option<usize>; 4] {
        let (own, chosen) = (names.own(), self.chosen());
        let pair = own.words(self.reads, chosen).or_else(|| names.words(self.reads, chosen));
        let pair = pair.or_else(|| self.by_elimination(&own).filter(|_| is_csv));
        let word = |side: usize| names.given[side].or(pair.map(|it| it[side]));
        let answer = names.answer(&self.answers).filter(|_| self.reads == InputRowKind::Answers);
        [word(0), word(1), answer, self.by.as_ref().and_then(|by| names.chosen(by))]
    }

    /// The result would show one word and be about another, unless the user has named what is read.
    fn refuse_column_for_given(&self, names: &HeaderNames) -> Result<()> {
        let Some(side) = self.given.iter().position(Option::is_some) else { return Ok(()) };
        let columns = HeaderNames { all: names.all.clone(), given: [None; 2], ..*names };
        match columns.words(self.reads, [None; 2]) {
            Some(pair) if self.chosen() == [None; 2] => {
                let name = excerpt(names.name(pair[side]));
                let problem = format!(" is for rows with no such word, and these have \"{name}\"");
                Err(Error::input(message!([["from", "to"][side]], "{problem}; leave one out")))
            }
            _ => Ok(()),
        }
    }

    /// The name and the value of each of the job's cells that is the same in all rows of a file with
    /// these `own` names. A given word has no name.
    pub(crate) fn constants(&self, own: &[String]) -> [Option<(&str, &str)>; 4] {
        let cells = self.seek(&HeaderNames::with_path(own, self), false);
        std::array::from_fn(|cell| {
            // The start stands in for a cell that the job does not read.
            let cell = if cell > 1 && cells[cell].is_none() { 0 } else { cell };
            if cells[cell]? == GIVEN {
                return Some(("", self.given[cell].as_deref()?));
            }
            let column = self.path_columns.get(cells[cell]?.checked_sub(own.len())?)?;
            Some((&*column.name, column.value.as_deref().unwrap_or_default()))
        })
    }

    /// Whether a file with these `own` names has none of the words in its rows.
    pub(crate) fn has_constant_words(&self, own: &[String]) -> bool {
        self.constants(own)[..2].iter().all(Option::is_some)
    }

    /// The path's columns that a file with these `own` names lacks, each after its place in the path.
    pub(super) fn path_columns_beside(&self, own: &[String]) -> Vec<(usize, &PathColumn)> {
        let is_new = |&(at, column): &(usize, &PathColumn)| {
            let above = self.path_columns[..at].iter().map(|it| &it.name);
            let name = comparable_name(&column.name);
            !own.iter().chain(above).any(|it| comparable_name(it) == name)
        };
        self.path_columns.iter().enumerate().filter(is_new).collect()
    }

    /// The names that a line of CSV has for the columns to read, if they could make it the header.
    pub(crate) fn header_sign<'a>(
        &'a self,
        cells: impl Iterator<Item = &'a str>,
    ) -> Option<HeaderSign> {
        if self.header == Some(false) {
            return None;
        }
        // A line of prose may have a great many cells, but few different ones.
        let (mut width, mut seen) = (0, HashSet::default());
        let cells = cells.inspect(|_| width += 1).enumerate().filter(|it| seen.insert(it.1));
        let all = cells.map(HeaderName::new).collect();
        let mut names = HeaderNames { all, width, given: [None; 2] };

        // A column's number says nothing about which line is the header.
        let is_name = |choice: &&str| column_number(choice).is_none();
        let named = self.chosen().map(|choice| choice.filter(is_name));
        let mut paths = self.answers.iter().map(String::as_str).filter(is_name);
        let has_answer = paths.any(|path| names.start_of_path(path).is_some());
        let pair = match named {
            [None, None] => names
                .words(self.reads, named)
                .or_else(|| names.words(self.reads, self.chosen()).filter(|_| has_answer)),
            [start, end] => names.words(self.reads, [start.or(end), end.or(start)]),
        };
        if let Some(pair) = pair {
            let is_word = self.reads == InputRowKind::Words;
            return Some(if is_word { HeaderSign::OneName } else { HeaderSign::Pair(pair) });
        }
        let has_usual_answer = self.reads == InputRowKind::Answers && names.answer(&[]).is_some();
        let has_group =
            self.by.as_deref().filter(is_name).and_then(|by| names.chosen(by)).is_some();
        names.add_constants(self, self.path_columns.iter().enumerate());
        // Where every word is a constant, a cell such as `end` is as likely to be a row's.
        let has_word = names.words(self.reads, named)?.iter().any(|&column| column < width)
            && !self.has_constant_words(&[]);
        (has_word || has_answer || has_usual_answer || has_group).then_some(HeaderSign::OneName)
    }

    /// Whether the user has given the number of each word's column.
    pub(crate) fn chooses_by_numbers(&self) -> bool {
        self.chosen().iter().all(|choice| choice.and_then(column_number).is_some())
    }

    pub(crate) fn naming_advice(&self) -> Message {
        match *self.word_names() {
            [one] => message!("name it with ", [one]),
            _ => message!("name them with ", ["start"], " and ", ["end"]),
        }
    }

    /// Whether the column that was `found` for the answer is only standing in for `answer`.
    pub(super) fn is_stand_in(&self, found: &str) -> bool {
        self.reads == InputRowKind::Answers && self.answers.is_empty() && plain(found) != "answer"
    }

    /// Whether a row with these `own` names has its words, even if it is not clear which they are.
    pub(super) fn finds_words(&self, own: &[String]) -> bool {
        self.seek(&HeaderNames::with_path(own, self), false)[..2].iter().all(Option::is_some)
    }

    /// The items of the list at `path` that a chosen name reaches into, as `pair.0` does.
    /// Other items get no names, since a list may have thousands.
    pub(crate) fn chosen_items(&self, path: &[String]) -> Vec<usize> {
        let list = path.join(".").to_lowercase() + ".";
        let item = |choice: &str| {
            choice.trim().to_lowercase().strip_prefix(&list)?.split('.').next()?.parse().ok()
        };
        self.chosen().into_iter().chain([self.by.as_deref()]).flatten().filter_map(item).collect()
    }

    /// The user's choice of the start and end columns. A word's column is both.
    pub(crate) fn chosen(&self) -> [Option<&str>; 2] {
        match self.reads {
            InputRowKind::Words => [self.word.as_deref(); 2],
            _ => self.pair.each_ref().map(Option::as_deref),
        }
    }

    /// Finds the columns by position, in a table that has only as many as the job reads.
    fn by_elimination(&self, names: &HeaderNames) -> Option<[usize; 2]> {
        let width = names.all.iter().rfind(|name| !name.bare.is_empty())?.column + 1;
        match (self.word_names(), width, self.chosen().map(|choice| names.chosen(choice?))) {
            ([_], ..) => (width == 1).then_some([0, 0]),
            (_, 2, [Some(start @ ..2), _]) => Some([start, 1 - start]),
            (_, 2, [None, Some(end @ ..2)]) => Some([1 - end, end]),
            (_, 2, [None, None]) => Some([0, 1]),
            _ => None,
        }
    }
}

/// Why a line may be the header.
#[derive(Clone, Copy)]
pub(crate) enum HeaderSign {
    /// It names these columns of the start and the end.
    Pair([usize; 2]),
    /// It names the only column of words, or else one that is read beside constant words.
    OneName,
}

#[derive(Clone)]
struct HeaderName<'a> {
    column: usize,
    bare: &'a str,
    /// Without case, spaces and joining signs.
    plain: String,
}

impl<'a> HeaderName<'a> {
    fn new((column, cell): (usize, &'a str)) -> Self {
        Self { column, bare: bare(cell), plain: plain(cell) }
    }

    /// With `long`, forms such as `Start Word` and `wordEnd` count too.
    fn is(&self, usual: &str, long: bool) -> bool {
        let plain = self.plain.as_str();
        plain == usual
            || long
                && [plain.strip_suffix("word"), plain.strip_prefix("word")].contains(&Some(usual))
    }
}

/// A header's names.
pub(crate) struct HeaderNames<'a> {
    all: Vec<HeaderName<'a>>,
    /// The file's own columns, which are all that a number can choose.
    width: usize,
    /// [`GIVEN`] for an endpoint that needs no column.
    given: [Option<usize>; 2],
}

impl<'a> HeaderNames<'a> {
    pub(crate) fn new(cells: &'a [String]) -> Self {
        let all = cells.iter().map(String::as_str).enumerate().map(HeaderName::new).collect();
        Self { all, width: cells.len(), given: [None; 2] }
    }

    fn with_path(own: &'a [String], options: &'a ReadOptions) -> Self {
        let mut names = Self::new(own);
        names.add_constants(options, options.path_columns_beside(own));
        names
    }

    fn add_constants(
        &mut self,
        options: &ReadOptions,
        in_path: impl IntoIterator<Item = (usize, &'a PathColumn)>,
    ) {
        self.given = options.given.each_ref().map(|word| word.as_ref().map(|_| GIVEN));
        let in_path = in_path.into_iter().map(|(at, column)| (self.width + at, &*column.name));
        self.all.extend(in_path.map(HeaderName::new));
    }

    fn own(&self) -> Self {
        Self { all: self.all[..self.width].to_vec(), ..*self }
    }

    fn name(&self, column: usize) -> &'a str {
        self.all.iter().find(|name| name.column == column).map_or("", |name| name.bare)
    }

    fn position(&self, is_wanted: impl Fn(&HeaderName) -> bool) -> Option<usize> {
        self.all.iter().find(|name| is_wanted(name)).map(|name| name.column)
    }

    /// The start and end columns, each as chosen or else by its usual names.
    pub(crate) fn words(
        &self,
        reads: InputRowKind,
        chosen: [Option<&str>; 2],
    ) -> Option<[usize; 2]> {
        if reads == InputRowKind::Words {
            return self.chosen(chosen[0].unwrap_or("word")).map(|column| [column; 2]);
        }
        self.usual_pair_with(chosen).or_else(|| self.pairs(chosen).next())
    }

    /// Each pair that the usual names give, in order of precedence, with any chosen column in it.
    fn pairs(&self, chosen: [Option<&str>; 2]) -> impl Iterator<Item = [usize; 2]> {
        let candidates = [false, true].into_iter().flat_map(|long| PAIR_NAMES.map(|n| (n, long)));
        candidates.filter_map(move |(names, long)| {
            let column = |side: usize| match chosen[side] {
                Some(choice) => self.chosen(choice),
                None => self.given[side].or_else(|| self.position(|it| it.is(names[side], long))),
            };
            Some([column(0)?, column(1)?])
        })
    }

    /// The pair of usual names that one chosen column belongs to.
    fn usual_pair_with(&self, chosen: [Option<&str>; 2]) -> Option<[usize; 2]> {
        let (side, column) = match chosen {
            [Some(start), None] => (0, self.chosen(start)?),
            [None, Some(end)] => (1, self.chosen(end)?),
            _ => return None,
        };
        self.pairs([None; 2]).find(|pair| pair[side] == column)
    }

    /// Two pairs of usual names that share no column, unless the user has settled which is meant.
    fn rival_pairs(&self, options: &ReadOptions) -> Option<[[usize; 2]; 2]> {
        let chosen = options.chosen();
        let is_settled = options.word_names().len() < 2
            || !chosen.contains(&None)
            || self.usual_pair_with(chosen).is_some();
        let pairs: Vec<_> = self.pairs([None; 2]).filter(|_| !is_settled).collect();
        pairs.iter().find_map(|&first| {
            let second = pairs.iter().find(|it| !it.iter().any(|column| first.contains(column)))?;
            Some([first, *second])
        })
    }

    /// The column in which the first of the chosen `paths` that has one begins, or else the usual one.
    pub(crate) fn answer(&self, paths: &[String]) -> Option<usize> {
        if paths.is_empty() {
            return ANSWER_NAMES.iter().find_map(|usual| self.position(|it| it.is(usual, false)));
        }
        paths.iter().find_map(|path| Some(self.start_of_path(path)?.0))
    }

    /// The column in which a path such as `reply.choices.0` begins, and any steps after it.
    pub(super) fn start_of_path<'p>(&self, path: &'p str) -> Option<(usize, Option<&'p str>)> {
        let exact = |name: &str| self.position(|it| it.bare == name.trim() && !it.bare.is_empty());
        let longest = |find: &dyn Fn(&str) -> Option<usize>| {
            splits(path).filter_map(|(first, rest)| Some((find(first)?, rest))).last()
        };
        let number = column_number(path).and_then(|_| Some((self.chosen(path)?, None)));
        number.or_else(|| longest(&exact)).or_else(|| longest(&|name| self.chosen(name)))
    }

    /// A number from 1, or a name, matched as exactly as possible.
    pub(crate) fn chosen(&self, choice: &str) -> Option<usize> {
        if let Some(column) = column_number(choice) {
            return (column < self.width).then_some(column);
        }
        let loose = plain(choice);
        let exact = self.position(|name| name.bare == choice.trim());
        exact.or_else(|| self.position(|name| name.plain == loose && !loose.is_empty()))
    }

    /// Fails if another column answers to the name by which `column` was found. A number settles
    /// it, and so does a `choice` that only one of them spells exactly.
    fn refuse_namesakes(
        &self,
        column: usize,
        setting: &'static str,
        choice: Option<&str>,
    ) -> Result<()> {
        let (name, loose) = (self.name(column), plain(self.name(column)));
        if choice.and_then(column_number).is_some() {
            return Ok(());
        }
        let is_exact = choice.is_some_and(|it| splits(it.trim()).any(|it| it.0 == name));
        let is_alike = |it: &HeaderName| if is_exact { it.bare == name } else { it.plain == loose };
        let Some(other) = self.position(|it| it.column != column && is_alike(it)) else {
            return Ok(());
        };
        let (name, [one, two]) = (excerpt(name), [column + 1, other + 1]);
        Err(Error::input(message!(
            "columns {one} and {two} are both called \"{name}\"; give ",
            [setting],
            " the number of the one that is meant"
        )))
    }

    /// Beside a column that may hold a reply, `path` or `ladder` is the answer key.
    fn refuse_answer_key(&self, pair: [usize; 2]) -> Result<()> {
        let holds_word =
            |name: &str| pair.iter().any(|&it| splits(self.name(it)).any(|outer| outer.0 == name));
        let other = self.all.iter().find(|name| !is_ours(name.bare) && !holds_word(name.bare));
        other.map_or(Ok(()), |other| Err(answer_key(other.bare)))
    }
}

/// For each of a run's paths, whether a row has had it, and last whether there has been a row. All of
/// the run's readers share them.
#[derive(Clone, Debug, Default)]
pub(crate) struct SeenPaths(pub(super) Arc<[AtomicBool]>);

impl SeenPaths {
    pub(crate) fn new(paths: usize) -> Self {
        Self((0..=paths).map(|_| AtomicBool::new(false)).collect())
    }

    pub(super) fn see(&self, path: usize) {
        // Threads that only read can share the cache line.
        if let Some(seen) = self.0.get(path).filter(|seen| !seen.load(Relaxed)) {
            seen.store(true, Relaxed);
        }
    }
}

pub(crate) fn listing(names: &[String]) -> String {
    let shown = names.iter().take(NAMES_LISTED).map(|name| format!("\"{}\"", excerpt(name)));
    let more = (names.len() > NAMES_LISTED).then(|| "…".to_owned());
    shown.chain(more).collect::<Vec<_>>().join(", ")
}

/// The column, from 0, that a choice such as `2` stands for.
pub(crate) fn column_number(choice: &str) -> Option<usize> {
    choice.trim().parse::<usize>().ok()?.checked_sub(1)
}

/// Each way to cut a path into a first name and the steps after it, from the shortest name.
pub(super) fn splits(path: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    let at_dots = path.match_indices('.').map(|(at, _)| (&path[..at], Some(&path[at + 1..])));
    at_dots.chain([(path, None)])
}

/// Whether `solve` or `generate` could have added this column. One with no name holds no reply.
pub(super) fn is_ours(name: &str) -> bool {
    let name = plain(name);
    let after_prefix =
        name.strip_prefix("ladder").map(|it| it.trim_start_matches(char::is_numeric));
    name.is_empty() || OUR_NAMES.iter().any(|it| *it == name || Some(*it) == after_prefix)
}

pub(super) fn answer_key(other: &str) -> Error {
    let other = excerpt(other);
    Error::input(message!(
        "beside the column \"{other}\", path or ladder may be the answer key; name the column to \
         grade with ",
        ["answer"]
    ))
}

fn plain_letters(name: &str) -> impl Iterator<Item = char> {
    let kept = bare(name).chars().filter(|&c| !c.is_whitespace() && !"_-.#*".contains(c));
    kept.flat_map(char::to_lowercase)
}

fn plain(name: &str) -> String {
    plain_letters(name).collect()
}

/// Whether two names differ only in case, spaces and joining signs.
pub(crate) fn is_loosely_equal(first: &str, second: &str) -> bool {
    plain_letters(first).eq(plain_letters(second))
}

/// A name as it is compared between files.
pub(super) fn comparable_name(name: &str) -> String {
    bare(name).to_lowercase()
}
