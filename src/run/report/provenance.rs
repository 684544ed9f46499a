//! How a run was asked for, and the command that would repeat it.

use std::time::Duration;

use serde::Serialize;
use serde_json::Value;

use crate::base::message::SettingStyle;

/// What a [`Report`](crate::Report) needs to know beyond the results.
///
/// ```
/// use std::collections::BTreeMap;
/// use wordladder::{Dictionary, Progress, Provenance, Report, Solver};
///
/// let solver = Solver::new(Dictionary::from_words(["mat", "may"])?)?;
/// let asked = Provenance::default().options(BTreeMap::from([("dict", "two.txt")]));
/// let report = Report::dict(&solver, &solver.survey(&Progress::default())?, &asked);
/// assert!(report.html().contains("--dict=two.txt"));
/// # Ok::<(), wordladder::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Provenance {
    pub(crate) inputs: Vec<String>,
    pub(crate) options: Value,
    /// The flags that say where results go, which a page shows and `options` lacks.
    pub(crate) destinations: Value,
    pub(crate) elapsed: Duration,
    pub(crate) style: SettingStyle,
}

impl Provenance {
    /// Adds an input's name. `-` stands for standard input, and so does giving none.
    pub fn input(mut self, name: impl Into<String>) -> Self {
        self.inputs.push(name.into());
        self
    }

    /// The settings: a map or struct keyed by the command's flags, with `_` for `-`. A sequence
    /// stands for a repeated flag. Anything that is not JSON counts as no settings.
    pub fn options(self, options: impl Serialize) -> Self {
        Self { options: serde_json::to_value(options).unwrap_or_default(), ..self }
    }

    /// How long the run took.
    pub fn elapsed(self, elapsed: Duration) -> Self {
        Self { elapsed, ..self }
    }

    /// How the report's notes name a setting.
    pub(crate) fn style(self, style: SettingStyle) -> Self {
        Self { style, ..self }
    }
}

/// What goes without saying.
const DEFAULTS: [&str; 8] = [
    "--case=lower",
    "--dict=english-clean",
    "--memory=1G",
    "--moves=change",
    "--prefer=spelling",
    "--require=none",
    "--separator= ",
    "--strategy=auto",
];

/// The arguments that repeat a run, quoted for a shell.
pub(crate) fn arguments(command: &str, inputs: &[String], options: &Value) -> Vec<String> {
    let inputs = inputs.iter().filter(|_| inputs != ["-"]).map(|name| match name.as_bytes() {
        [b'-', _, ..] => format!("./{name}"),
        _ => name.clone(),
    });
    let words = [command.to_owned()].into_iter().chain(inputs);
    let is_default = |flag: &str| match (command, flag.strip_prefix("--columns=")) {
        ("solve", Some("status,hops,path")) | ("check", Some("verdict,at,moves,best")) => true,
        _ => DEFAULTS.contains(&flag),
    };
    let flags = flags_of(options).into_iter().filter(|flag| !is_default(flag));
    words.chain(flags).map(shell_quoted).collect()
}

/// Turns named settings back into flags.
pub(crate) fn flags_of(options: &Value) -> Vec<String> {
    options.as_object().into_iter().flatten().flat_map(flags).collect()
}

fn flags((name, value): (&String, &Value)) -> Vec<String> {
    let flag = format!("--{}", name.replace('_', "-"));
    match value {
        Value::Null | Value::Bool(false) => Vec::new(),
        Value::Bool(true) => vec![flag],
        Value::String(text) if text.is_empty() && name != "separator" => Vec::new(),
        Value::String(text) => vec![format!("{flag}={text}")],
        Value::Array(values) => values.iter().flat_map(|value| flags((name, value))).collect(),
        _ => match value.as_u64().filter(|_| name == "memory") {
            Some(bytes) => vec![format!("{flag}={}", size(bytes))],
            None => vec![format!("{flag}={value}")],
        },
    }
}

/// In the largest unit that is exact.
fn size(bytes: u64) -> String {
    let power = (bytes.trailing_zeros() / 10).min(3);
    format!("{}{}", bytes >> (10 * power), ["", "K", "M", "G"][power as usize])
}

pub(crate) fn shell_quoted(word: String) -> String {
    match word.chars().all(|c| c.is_alphanumeric() || "-_=./,:+".contains(c)) {
        true => word,
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn only_what_differs_from_the_defaults_is_repeated() {
        let options = serde_json::json!({
            "avoid": ["a b", "c"], "dict": "english-clean", "memory": 64 << 20, "upper": true,
            "end": null,
        });
        assert_eq!(
            arguments("solve", &["-x".into()], &options).join(" "),
            "solve ./-x '--avoid=a b' --avoid=c --memory=64M --upper"
        );
    }
}
