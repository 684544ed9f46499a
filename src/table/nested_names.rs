//! The names inside a row's objects, structs and lists, which a setting reaches with dots.

use foldhash::HashSet;

use super::column_names::ReadOptions;
use crate::base::error::Result;

/// Nested names past any of these limits cannot be chosen.
const MAX_NAMES: usize = 10_000;
const MAX_LEVELS: usize = 16;
const MAX_BYTES: usize = 512 << 10;

/// A table's own columns, and then those inside them.
#[derive(Default)]
pub(super) struct NestedNames {
    paths: Vec<Vec<String>>,
    known: HashSet<Vec<String>>,
    /// The size of the paths, each of which repeats the names around it.
    bytes: usize,
}

impl NestedNames {
    /// Says whether there is room for the names inside it.
    pub(super) fn add(&mut self, path: &[String]) -> bool {
        let has_room = self.paths.len() < MAX_NAMES && self.bytes < MAX_BYTES;
        if (has_room || path.len() == 1) && !self.known.contains(path) {
            self.known.insert(path.to_vec());
            self.paths.push(path.to_vec());
            self.bytes += path.iter().map(String::len).sum::<usize>();
        }
        has_room && path.len() < MAX_LEVELS
    }

    /// Adds the names in a row, from the outside in. `members` gives what an object or a struct
    /// holds, and `item` a list's item by its number.
    pub(super) fn add_all<N: Into<String>, T: Copy>(
        &mut self,
        row: T,
        options: &ReadOptions,
        members: impl Fn(T) -> Vec<(N, T)>,
        item: impl Fn(T, &str) -> Option<T>,
    ) {
        let mut queue = std::collections::VecDeque::from([(Vec::new(), row)]);
        while let Some((parent, outer)) = queue.pop_front() {
            let members = members(outer).into_iter().map(|(name, inner)| (name.into(), inner));
            let items = options.chosen_items(&parent).into_iter().map(|at| at.to_string());
            let items = items.filter_map(|step| item(outer, &step).map(|inner| (step, inner)));
            for (step, inner) in members.chain(items) {
                let path = [&parent[..], &[step]].concat();
                if self.add(&path) {
                    queue.push_back((path, inner));
                }
            }
        }
    }

    pub(super) fn len(&self) -> usize {
        self.paths.len()
    }

    /// The table's own columns.
    pub(super) fn columns(&self) -> Vec<String> {
        self.paths.iter().filter(|path| path.len() == 1).map(|path| path[0].clone()).collect()
    }

    /// JSON leaves nulls out. So if it has no column that its table's `first` file lacks, this adds
    /// those that the job is `asked` to read there.
    pub(super) fn assume_nulls(&mut self, first: &[String], asked: &[String; 4]) {
        // Where the words are constants, the rows may be left with no member at all.
        let any = first.first().filter(|_| self.paths.is_empty());
        let first: HashSet<&String> = first.iter().collect();
        if self.paths.iter().all(|path| first.contains(&path[0])) {
            for name in asked.iter().chain(any) {
                // Any other comes from the path.
                let outer = name.split('.').next().unwrap_or_default().to_owned();
                if first.contains(name) || first.contains(&outer) {
                    self.assume(name, first.contains(name));
                }
            }
        }
    }

    /// Adds a name that no row has had yet. Unless it `is_column`, its dots reach into objects.
    pub(super) fn assume(&mut self, name: &str, is_column: bool) {
        let path: Vec<String> = name.split(|it| it == '.' && !is_column).map(Into::into).collect();
        (1..=path.len()).for_each(|steps| _ = self.add(&path[..steps]));
    }

    pub(super) fn joined(&self) -> Vec<String> {
        self.paths.iter().map(|path| path.join(".")).collect()
    }

    pub(super) fn lacks_group(&self, options: &ReadOptions) -> bool {
        options.by.is_some() && options.lacks_group(&self.joined())
    }

    /// The path to each of the job's cells.
    pub(super) fn find(&self, options: &ReadOptions) -> Result<[Vec<String>; 4]> {
        Ok(options.named_columns(&self.joined())?.map(|column| self.paths[column].clone()))
    }
}
