//! What `generate` must give, worked out the obvious way from the method in the manual. Shares no
//! code with the product.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::slow::Slow;

/// The fewest and most hops, or `None` for no ladder.
pub type Entry = Option<(u32, u32)>;
/// A start, an end, and their hops.
pub type Row = (String, String, Option<u32>);

#[derive(Clone, Debug, Default)]
pub struct Order {
    pub words: BTreeSet<String>,
    pub edit: bool,
    pub seed: u64,
    pub length: Option<(usize, usize)>,
    pub endpoints: Option<BTreeSet<String>>,
    pub start: Option<String>,
    pub end: Option<String>,
    pub schedule: Vec<Entry>,
    pub unique: bool,
    pub no_shortcut_in: Vec<BTreeSet<String>>,
    pub unique_in: Option<BTreeSet<String>>,
    pub no_reuse: u64,
    pub after: Vec<(String, String)>,
    pub draft: Vec<(String, String)>,
    pub candidates: Option<Vec<(String, String)>>,
}

/// Between every two words that have a ladder, the hops and whether just one is shortest.
struct DistanceTable {
    places: HashMap<String, usize>,
    measures: Vec<Vec<Option<(u32, bool)>>>,
}

impl DistanceTable {
    /// `fixed` words are endpoints, but never steps unless they are listed.
    fn new(listed: BTreeSet<String>, fixed: &[&String], edit: bool) -> Self {
        let slow = Slow { words: listed, edit, ..Slow::default() };
        let words: BTreeSet<&String> = slow.words.iter().chain(fixed.iter().copied()).collect();
        let words: Vec<_> = words.into_iter().collect();
        let all = 0..words.len();
        let near = |a: &&String| all.clone().filter(|&b| slow.one_move(a, words[b])).collect();
        let links: Vec<Vec<usize>> = words.iter().map(near).collect();
        let from = |origin: usize| {
            let (mut found, mut layer) = (vec![None; words.len()], BTreeMap::from([(origin, 1)]));
            for hops in (0..).take(words.len()) {
                layer.iter().for_each(|(&word, &ways)| found[word] = Some((hops, ways == 1)));
                let mut steps = std::mem::take(&mut layer);
                steps.retain(|&word, _| hops == 0 || slow.words.contains(words[word]));
                for (word, ways) in steps {
                    for &next in links[word].iter().filter(|&&next| found[next].is_none()) {
                        *layer.entry(next).or_insert(0) += u32::min(ways, 2);
                    }
                }
            }
            found
        };
        let measures = all.clone().map(from).collect();
        Self { places: words.into_iter().cloned().zip(0..).collect(), measures }
    }

    fn get(&self, a: &str, b: &str) -> Option<(u32, bool)> {
        self.measures[self.places[a]][self.places[b]]
    }

    /// `words` in components, each in order, and those in the order of their first words.
    fn components<'w>(&self, words: impl Iterator<Item = &'w String>) -> Vec<Vec<&'w String>> {
        let mut components: Vec<Vec<&String>> = Vec::new();
        for word in words {
            match components.iter_mut().find(|it| self.get(it[0], word).is_some()) {
                Some(component) => component.push(word),
                None => components.push(vec![word]),
            }
        }
        components
    }
}

fn mix(value: u64) -> u64 {
    let value = (value ^ value >> 30).wrapping_mul(0xbf58476d1ce4e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d049bb133111eb);
    value ^ value >> 31
}

/// For each position, the number of its pair and whether a free pair is turned round.
fn shuffle(size: u64, seed: u64, queue: u64) -> impl Iterator<Item = (usize, bool)> {
    let key = |round: u64| mix(mix(seed).wrapping_add(round.wrapping_mul(0x9e3779b97f4a7c15)));
    let keys: Vec<u64> = (1..=8).map(|round| key(8 * queue + round)).collect();
    let side = 64.max(size.isqrt() + 1);
    (0..size).map(move |position| {
        let (mut left, mut right) = (position / side, position % side);
        loop {
            for key in &keys {
                (left, right) = (right, (left + (((mix(right ^ key) >> 32) * side) >> 32)) % side);
            }
            if left * side + right < size {
                return ((left * side + right) as usize, mix(position ^ !keys[0]) % 2 == 1);
            }
        }
    })
}

fn letters(word: &str) -> usize {
    word.chars().count()
}

impl Order {
    /// At most `rows` rows.
    pub fn deal(&self, rows: usize) -> Vec<Row> {
        let fixed: Vec<_> = self.start.iter().chain(&self.end).collect();
        let distances =
            |more: &BTreeSet<String>| DistanceTable::new(&self.words | more, &fixed, self.edit);
        let own = distances(&BTreeSet::new());
        let more: BTreeSet<_> = self.no_shortcut_in.iter().flatten().cloned().collect();
        let (shortcuts, rivals) =
            ((!more.is_empty()).then(|| distances(&more)), self.unique_in.as_ref().map(distances));
        let shortcuts = shortcuts.as_ref().unwrap_or(&own);
        let passes = |entry: Entry, a: &str, b: &str| match (entry, own.get(a, b)) {
            (None, _) => letters(a) == letters(b) && shortcuts.get(a, b).is_none(),
            (Some(_), None) => false,
            (Some((fewest, most)), Some((hops, is_unique))) => {
                (fewest..=most).contains(&hops)
                    && (is_unique || !self.unique)
                    && shortcuts.get(a, b).unwrap().0 == hops
                    && rivals.iter().all(|it| it.get(a, b) == Some((hops, true)))
            }
        };
        let mut queues = HashMap::new();
        for &entry in &self.schedule {
            let number = queues.len() as u64;
            queues.entry(entry).or_insert_with(|| {
                if let Some(candidates) = &self.candidates {
                    let pairs = candidates.iter().map(|(a, b)| [a, b]);
                    return pairs
                        .filter(|&[a, b]| self.may_pose(a, b) && passes(entry, a, b))
                        .collect();
                }
                let pairs =
                    self.pairs(entry.is_some(), if entry.is_some() { &own } else { shortcuts });
                let turned =
                    shuffle(pairs.len() as u64, self.seed, number).map(|(at, is_turned)| {
                        let [a, b] = pairs[at];
                        if is_turned && fixed.is_empty() { [b, a] } else { [a, b] }
                    });
                turned.filter(|[a, b]| passes(entry, a, b)).collect::<Vec<_>>()
            });
        }
        let (mut made, mut cursors, mut given) = (Vec::new(), HashMap::new(), HashSet::new());
        let mut uses: HashMap<&String, Vec<u64>> = HashMap::new();
        for (row, (a, b)) in (0_u64..).zip(&self.after) {
            given.extend([[a, b], [b, a]]);
            [a, b].into_iter().for_each(|word| uses.entry(word).or_default().push(row));
        }
        let is_free = |uses: &HashMap<&String, Vec<u64>>, word: &String, row: u64| {
            let mut rows = uses.get(word).into_iter().flatten();
            fixed.contains(&word) || rows.all(|at| row.abs_diff(*at) >= self.no_reuse)
        };
        let entries = (0_u64..).zip(self.schedule.iter().cycle()).skip(self.after.len());
        let mut kept = HashMap::new();
        for ((row, entry), (a, b)) in entries.clone().zip(&self.draft) {
            let is_clear =
                !given.contains(&[a, b]) && [a, b].iter().all(|it| is_free(&uses, it, row));
            if is_clear && self.may_pose(a, b) && passes(*entry, a, b) {
                given.extend([[a, b], [b, a]]);
                [a, b].into_iter().for_each(|word| uses.entry(word).or_default().push(row));
                kept.insert(row, [a, b]);
                let at = queues[entry].iter().position(|&it| it == [a, b] || it == [b, a]);
                if let Some(at) = at.filter(|_| self.candidates.is_none()) {
                    let cursor = cursors.entry(entry).or_insert(0);
                    *cursor = usize::max(*cursor, at + 1);
                }
            }
        }
        let mut has_run_out = false;
        for (row, entry) in entries.take(rows) {
            let (queue, cursor) = (&queues[entry], cursors.entry(entry).or_insert(0));
            let is_allowed = |&at: &usize| {
                queue[at].iter().all(|it| is_free(&uses, it, row)) && !given.contains(&queue[at])
            };
            let [a, b] = if let Some(&pair) = kept.get(&row) {
                pair
            } else if has_run_out {
                continue;
            } else if let Some(at) = (*cursor..queue.len()).chain(0..*cursor).find(is_allowed) {
                *cursor = if self.candidates.is_some() { 0 } else { at + 1 };
                queue[at]
            } else {
                has_run_out = true;
                continue;
            };
            given.extend([[a, b], [b, a]]);
            [a, b].into_iter().for_each(|word| uses.entry(word).or_default().push(row));
            made.push((a.clone(), b.clone(), own.get(a, b).map(|it| it.0)));
        }
        made
    }

    fn fits(&self, word: &str) -> bool {
        self.length.is_none_or(|it| (it.0..=it.1).contains(&letters(word)))
    }

    fn is_endpoint(&self, word: &str) -> bool {
        self.words.contains(word) && self.endpoints.iter().all(|list| list.contains(word))
    }

    /// Whether a candidate's words are allowed, whatever its ladders.
    fn may_pose(&self, start: &str, end: &str) -> bool {
        let is_allowed = |word, fixed: &Option<String>| {
            self.fits(word) && fixed.as_ref().map_or(self.is_endpoint(word), |it| it == word)
        };
        start != end && is_allowed(start, &self.start) && is_allowed(end, &self.end)
    }

    /// The pairs in the order of their numbers.
    fn pairs(&self, have_ladders: bool, distances: &DistanceTable) -> Vec<[&String; 2]> {
        let words = self.words.iter().filter(|word| self.fits(word) && self.is_endpoint(word));
        let mut pairs = Vec::new();
        match (&self.start, &self.end) {
            (Some(start), Some(end)) => pairs.push([start, end]),
            (Some(start), None) => pairs.extend(words.map(|word| [start, word])),
            (None, Some(end)) => pairs.extend(words.map(|word| [word, end])),
            (None, None) if have_ladders => {
                for component in distances.components(words) {
                    for (place, &later) in component.iter().enumerate() {
                        pairs.extend(component[..place].iter().map(|&earlier| [earlier, later]));
                    }
                }
            }
            (None, None) => {
                for length in words.clone().map(|word| letters(word)).collect::<BTreeSet<_>>() {
                    let components =
                        distances.components(words.clone().filter(|it| letters(it) == length));
                    for (place, component) in components.iter().enumerate() {
                        let earlier = components[..place].concat();
                        for &later in component {
                            pairs.extend(earlier.iter().map(|&earlier| [earlier, later]));
                        }
                    }
                }
            }
        }
        pairs.retain(|[a, b]| a != b && self.fits(a) && self.fits(b));
        pairs
    }
}
