//! What every run report says about the run itself, and the forms that counts take in JSON.

use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use chrono::{DateTime, SecondsFormat};
use maud::{Markup, html};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::page::{self, card, masked};
use super::provenance::Provenance;
use crate::base::numbers::{compact, counted, grouped};
use crate::engine::solver::Solver;
use crate::run::counts::WordCounts;
use crate::run::pipeline::summary::{PartCounts, Summary};
use crate::table::rows::InvalidRow;

#[derive(Clone, Serialize)]
pub(crate) struct RunFacts {
    version: &'static str,
    /// `-` for standard input.
    input: String,
    #[serde(skip)]
    provenance: Provenance,
    pub(crate) rows: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    dropped_rows: Option<u64>,
    #[serde(skip)]
    columns: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    parts: Option<PartCounts>,
    #[serde(skip)]
    unreadable: Vec<String>,
    started: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    seconds: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pairs_per_second: Option<f64>,
    threads: usize,
    dictionary: DictionaryFacts,
    options: Value,
    notes: Vec<String>,
    first_invalid_rows: Vec<InvalidRow>,
}

#[derive(Clone, Serialize)]
pub(crate) struct DictionaryFacts {
    words: usize,
    sha256: String,
    /// Whether moves work on sounds.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    sounds: bool,
}

impl DictionaryFacts {
    pub(crate) fn of(solver: &Solver) -> Self {
        let words = solver.dictionary();
        Self { words: words.len(), sha256: words.sha256(), sounds: words.has_sounds() }
    }

    pub(crate) fn rows(&self) -> Vec<(&'static str, String)> {
        let words =
            counted(self.words as u64, "word") + if self.sounds { ", in sounds" } else { "" };
        vec![("Dictionary", words), ("SHA-256", self.sha256.clone())]
    }
}

fn input_name(Provenance { inputs, .. }: &Provenance) -> String {
    if inputs.is_empty() { "-".into() } else { inputs.join(", ") }
}

/// In UTC, to the second.
pub(crate) fn rfc_3339(time: SystemTime) -> String {
    let seconds = time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let time = DateTime::from_timestamp(seconds as i64, 0).unwrap_or_default();
    time.to_rfc3339_opts(SecondsFormat::Secs, true)
}

impl RunFacts {
    pub(crate) fn new<T>(solver: &Solver, summary: &Summary<T>, provenance: &Provenance) -> Self {
        let &Provenance { elapsed, style, .. } = provenance;
        let seconds = summary.seconds(elapsed);
        let words = solver.dictionary();
        Self {
            version: env!("CARGO_PKG_VERSION"),
            input: input_name(provenance),
            provenance: provenance.clone(),
            rows: summary.rows,
            dropped_rows: summary.dropped_rows,
            columns: summary.columns.clone(),
            parts: summary.parts,
            unreadable: summary.unreadable.clone(),
            started: rfc_3339(SystemTime::now().checked_sub(elapsed).unwrap_or(UNIX_EPOCH)),
            seconds,
            pairs_per_second: seconds
                .map(|it| if it > 0.0 { summary.rows as f64 / it } else { 0.0 }),
            threads: solver.threads(),
            dictionary: DictionaryFacts::of(solver),
            options: provenance.options.clone(),
            notes: [words.notes_in(style), summary.notes.clone()].concat(),
            first_invalid_rows: summary.invalid_rows.clone(),
        }
    }

    pub(crate) fn has_sounds(&self) -> bool {
        self.dictionary.sounds
    }

    /// The same with each file's name alone, for a page that will be published.
    pub(crate) fn without_folders(&self) -> Self {
        let mut facts = self.clone();
        let Self { provenance, notes, unreadable, first_invalid_rows, .. } = &mut facts;
        let of_rows = first_invalid_rows.iter_mut().filter_map(|row| row.file.as_mut());
        for path in of_rows.chain(provenance.paths()) {
            let Some(name) = Path::new(path).file_name() else { continue };
            let name =
                name.to_string_lossy().into_owned() + if path.ends_with('/') { "/" } else { "" };
            notes
                .iter_mut()
                .chain(&mut *unreadable)
                .for_each(|note| *note = note.replace(&**path, &name));
            *path = name;
        }
        Self { input: input_name(&facts.provenance), ..facts }
    }

    pub(crate) fn subject(&self) -> &str {
        if self.input == "-" { "standard input" } else { &self.input }
    }

    /// The date, and a warning if the page does not cover the whole job.
    pub(crate) fn opening(&self) -> Markup {
        let started = self.started.replace('T', " at ").replace('Z', " UTC");
        html! {
            p.date { "Started " time datetime=(self.started) { (started) } }
            @if let Some(PartCounts { all, done, .. }) = self.parts && done < all {
                p.alert {
                    b { "This job is not finished." } " Parts missing: " (grouped(all - done)) " of "
                    (grouped(all)) ". Every figure here covers only the " (counted(done, "part")) " done so far."
                    @for fault in &self.unreadable { br; "Could not be read: " (masked(fault)) }
                }
            }
        }
    }

    /// A card with the first of so many `invalid` rows.
    pub(crate) fn invalid_rows(&self, invalid: u64) -> Markup {
        let shown = self.first_invalid_rows.len() as u64;
        let has_files = self.first_invalid_rows.iter().any(|row| row.file.is_some());
        html! {
            @if shown > 0 {
                (card("Invalid rows", &format!("The first {} of {}. To get them all in a file of their own, run again with --only invalid -o failed.csv in place of any other -o.", grouped(shown), grouped(invalid)), html! {
                    table {
                        tr { @if has_files { th { "File" } } th.number { "Line" } th.wide { "Text" } }
                        @for row in &self.first_invalid_rows {
                            tr {
                                @if has_files { td.file { (row.file.as_deref().unwrap_or_default()) } }
                                td.number { (grouped(row.line)) }
                                td { code { (masked(&row.text)) } }
                            }
                        }
                    }
                }))
            }
        }
    }

    /// The notes, and how to make the page again.
    pub(crate) fn closing(&self, command: &str) -> Markup {
        let mut facts = self.dictionary.rows();
        facts.push(("Columns read", self.columns.join(", ")));
        facts.extend(self.dropped_rows.map(|lines| ("Lines dropped", grouped(lines))));
        if self.input == "-" {
            facts.push(("Input", "The same rows, on standard input".into()));
        }
        if let Some(PartCounts { all, done, skipped, .. }) = self.parts {
            let [all, done, skipped] = [all, done, skipped].map(grouped);
            facts.push(("Parts", format!("{done} of {all} done, {skipped} by other runs")));
        }
        // Beside a leaderboard, a speed would be taken for the models'.
        if let Some((rate @ 1.0.., seconds)) = self.pairs_per_second.zip(self.seconds)
            && command == "solve"
        {
            let rate = compact(rate);
            facts.push(("Speed", format!("{rate} pairs a second, {seconds:.2} s in all")));
        }
        facts.push(("Threads", self.threads.to_string()));
        html! {
            @if !self.notes.is_empty() {
                (card("Notes", "", html! { ul { @for note in &self.notes { li { (masked(note)) } } } }))
            }
            (page::provenance(&self.provenance.command(command), &facts))
        }
    }
}

/// Pairs that JSON gives as an object, in their order.
pub(crate) struct Object<K, V>(pub(crate) Vec<(K, V)>);

impl<K: Serialize, V: Serialize> Serialize for Object<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

/// The commonest words, as JSON gives them.
pub(crate) fn word_counts(counts: &WordCounts) -> Value {
    let entry = |(word, count)| json!({ "word": word, "count": count });
    counts.commonest().into_iter().map(entry).collect()
}
