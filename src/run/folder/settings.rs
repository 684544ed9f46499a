//! Everything that decides a part's bytes, apart from its input. Parts made under different
//! settings must not end up in one folder.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};

use crate::base::error::excerpt;
use crate::base::message::{Message, message};
use crate::engine::solver::Solver;
use crate::run::settings::BatchSettings;
use crate::table::column_names::InputRowKind;
use crate::table::input::Input;
use crate::words::dictionary::Dictionary;

/// A command's name, and a number that goes up in any release where it gives other rows for the same
/// input and settings.
fn command_and_rows_revision(reads: InputRowKind) -> (&'static str, u32) {
    match reads {
        InputRowKind::Pairs => ("solve", 1),
        InputRowKind::Answers => ("check", 2),
        InputRowKind::Words => ("words", 1),
    }
}

/// Of the list that a job from an earlier release used by default.
fn english_digest() -> Option<String> {
    Dictionary::built_in("english").map(|words| words.sha256())
}

/// Most names are those of flags. A setting at its default is left out, so that a record stays
/// valid when a later release adds a setting.
pub(super) struct ResultSettings(pub(super) BTreeMap<String, String>);

impl ResultSettings {
    /// `added` are the names of the columns that the job adds, before any prefix.
    pub(super) fn new(
        solver: &Solver,
        batch: &BatchSettings,
        reads: InputRowKind,
        added: &[String],
        input: &Input,
    ) -> Self {
        let (words, format) = (solver.dictionary(), batch.format);
        let unless = |usual: &str, value: &str| (value != usual).then(|| value.to_owned());
        let (command, revision) = command_and_rows_revision(reads);
        let counts = words.counts().map(|counts| {
            digest(counts.map(|(word, count)| [word.as_bytes(), &count.to_le_bytes()].concat()))
        });
        let settings = [
            ("command", Some(command.to_owned())),
            ("revision", Some(revision.to_string())),
            ("words", Some(words.sha256())),
            ("rarities", words.rarities().map(|rarities| digest([rarities]))),
            ("counts", counts),
            ("sounds", words.saved_sounds().map(|sounds| digest([sounds]))),
            ("case", unless("lower", words.case().name())),
            ("moves", unless("change", solver.index().moves.name())),
            ("require", unless("none", solver.require().name())),
            ("prefer", unless("spelling", solver.prefer().name())),
            ("columns", Some(added.join(","))),
            ("format", format.chosen.map(|format| format.name().to_owned())),
            ("verbatim", format.verbatim.then(|| "on".to_owned())),
            ("input-format", input.format.map(|format| format.name().to_owned())),
        ];
        let settings = settings.into_iter().filter_map(|(name, it)| Some((name.into(), it?)));
        Self(settings.chain(batch.changed()).collect())
    }

    /// The same with this `encoding`, since each file may be given its own.
    pub(super) fn with_encoding(&self, encoding: Option<&str>) -> Self {
        let mut settings = self.0.clone();
        settings.remove("encoding");
        settings.extend(encoding.map(|name| ("encoding".into(), name.into())));
        Self(settings)
    }

    /// How a part was made differently, to follow the words "was made".
    pub(super) fn difference(&self, stored: &BTreeMap<String, String>) -> Option<Message> {
        if self.0 == *stored {
            return None;
        }
        // One change brings others with it, so name the one that is likeliest to be the cause.
        const CAUSES: [&str; 6] = ["command", "revision", "case", "sounds", "words", "to"];
        let all = self.0.keys().chain(stored.keys()).map(String::as_str);
        let name = CAUSES.into_iter().chain(all).find(|&it| self.0.get(it) != stored.get(it))?;
        let shown = |value: Option<&String>| match value.map(String::as_str) {
            None => "at its default".to_owned(),
            Some(switch @ ("on" | "off")) => switch.to_owned(),
            Some(value) => format!("set to \"{}\"", excerpt(value)),
        };
        let (then, now) = (shown(stored.get(name)), shown(self.0.get(name)));
        Some(match name {
            "command" => {
                let other = excerpt(stored.get(name).map_or("", String::as_str));
                message!("by another command, {other}")
            }
            "revision" => message!("by a release of wordladder that gives other rows"),
            "words" if stored.get(name) == english_digest().as_ref() => {
                message!(
                    "with the word list english (to go on with it, give ",
                    ["dict", "english"],
                    ")"
                )
            }
            "words" => message!("with other words in the dictionary"),
            "rarities" | "counts" => message!("with other rarities (", ["rarity"], ")"),
            "sounds" => message!("with other sounds (", ["sounds"], ")"),
            _ => message!("with ", [name.to_owned()], " {then}, and now it is {now}"),
        })
    }
}

fn digest(items: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut sha = Sha256::new();
    for item in items {
        sha.update((item.as_ref().len() as u64).to_le_bytes());
        sha.update(item);
    }
    sha.finalize()[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}
