//! How a run was asked for, and the command that would repeat it.

use std::time::Duration;

use serde_json::Value;

use crate::base::message::SettingStyle;

/// What a [`Report`](crate::Report) needs to know beyond the results. It has an example.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Provenance {
    pub(crate) inputs: Vec<String>,
    /// The flags by name, with `_` for `-`. A list stands for a repeated flag.
    pub(crate) options: Value,
    /// Those that a page shows: no defaults, but also where the results go.
    pub(crate) flags: Value,
    pub(crate) elapsed: Duration,
    pub(crate) style: SettingStyle,
}

impl Provenance {
    /// Adds an input's name. `-` stands for standard input, and so does giving none.
    pub fn input(mut self, name: impl Into<String>) -> Self {
        self.inputs.push(name.into());
        self
    }

    /// How long the run took.
    pub fn elapsed(self, elapsed: Duration) -> Self {
        Self { elapsed, ..self }
    }

    /// The arguments that repeat the run, quoted for a shell.
    pub(crate) fn command(&self, name: &str) -> Vec<String> {
        let inputs = self.inputs.iter().filter(|_| self.inputs != ["-"]);
        let inputs = inputs.map(|name| match name.as_bytes() {
            [b'-', _, ..] => format!("./{name}"),
            _ => name.clone(),
        });
        let words = [name.to_owned()].into_iter().chain(inputs).chain(flags_of(&self.flags));
        words.map(shell_quoted).collect()
    }

    /// The same for a page that is handed out, and whose results may have been edited since.
    pub(crate) fn command_without_outputs(&self, name: &str) -> Vec<String> {
        let mut flags = self.flags.as_object().cloned().unwrap_or_default();
        flags.retain(|flag, _| flag != "output" && flag != "report");
        Self { flags: flags.into(), ..self.clone() }.command(name)
    }

    /// Each file's name among the inputs and the flags.
    pub(super) fn paths(&mut self) -> impl Iterator<Item = &mut String> {
        const FILE_FLAGS: [&str; 6] = ["avoid", "dict", "output", "rarity", "report", "sounds"];
        let flags = self.flags.as_object_mut().into_iter().flatten();
        let values = flags.filter(|(name, _)| FILE_FLAGS.contains(&name.as_str()));
        let values = values.flat_map(|(_, value)| match value {
            Value::Array(values) => &mut values[..],
            value => std::slice::from_mut(value),
        });
        let named =
            values.filter_map(|it| if let Value::String(it) = it { Some(it) } else { None });
        self.inputs.iter_mut().chain(named)
    }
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
        Value::String(text) => vec![format!("{flag}={text}")],
        Value::Array(values) => values.iter().flat_map(|value| flags((name, value))).collect(),
        _ => vec![format!("{flag}={value}")],
    }
}

fn shell_quoted(word: String) -> String {
    match word.chars().all(|c| c.is_alphanumeric() || "-_=./,:+".contains(c)) {
        true => word,
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn the_command_is_safe_for_a_shell() {
        let flags = serde_json::json!({ "avoid": ["a b", "c"], "upper": true, "end": null });
        let command = Provenance { flags, ..Provenance::default() }.input("-x").command("solve");
        assert_eq!(command.join(" "), "solve ./-x '--avoid=a b' --avoid=c --upper");
    }
}
