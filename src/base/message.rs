//! Notes and errors as data, so that each front end can name a setting in its own way.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

/// How a note or an error names a setting.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum SettingStyle {
    /// As on the command line: `--dict-format table`.
    #[default]
    Flags,
    /// As in Python: `dict_format="table"`.
    Keywords,
}

/// The records of folder jobs store these, as text or as a name and a value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum MessagePart {
    Text(String),
    /// A setting's name, such as `dict-format`, and perhaps a value for it.
    Setting(Cow<'static, str>, Option<String>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Message(pub(crate) Vec<MessagePart>);

/// Joins format strings, `[setting]`s and `[setting, value]`s into a [`Message`].
macro_rules! message {
    (@part [$name:expr]) => { $crate::base::message::MessagePart::Setting($name.into(), None) };
    (@part [$name:expr, $value:expr]) => {
        $crate::base::message::MessagePart::Setting($name.into(), Some($value.to_string()))
    };
    (@part $text:literal) => { $crate::base::message::MessagePart::Text(format!($text)) };
    ($($part:tt),+ $(,)?) => {
        $crate::base::message::Message(vec![$($crate::base::message::message!(@part $part)),+])
    };
}

pub(crate) use message;

impl Message {
    pub(crate) fn then(mut self, more: impl Into<Self>) -> Self {
        self.0.extend(more.into().0);
        self
    }

    /// Puts a file's name in front.
    pub(crate) fn about(self, file: &str) -> Self {
        message!("{file}: ").then(self)
    }

    pub(crate) fn spelt(&self, style: SettingStyle) -> String {
        let spell = |part: &MessagePart| match (part, style) {
            (MessagePart::Text(text), _) => text.clone(),
            (MessagePart::Setting(name, None), SettingStyle::Flags) => format!("--{name}"),
            (MessagePart::Setting(name, Some(value)), SettingStyle::Flags) => {
                let quote = if value.contains(' ') { "\"" } else { "" };
                format!("--{name} {quote}{value}{quote}")
            }
            (MessagePart::Setting(name, value), SettingStyle::Keywords) => {
                let value = value.as_ref().map(|value| format!("={value:?}"));
                // Python has its own use for `from`.
                let end = if name == "from" { "_" } else { "" };
                name.replace('-', "_") + end + &value.unwrap_or_default()
            }
        };
        printable(&self.0.iter().map(spell).collect::<String>())
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self(vec![MessagePart::Text(text)])
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

pub(crate) fn spell_all(messages: &[Message], style: SettingStyle) -> Vec<String> {
    messages.iter().map(|message| message.spelt(style)).collect()
}

/// Escapes control characters, line ends, and the marks that reorder the text after them.
pub(crate) fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        let moves_text = matches!(
            character,
            '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
        );
        if character.is_control() || moves_text {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn only_settings_change_with_the_style() {
        let note = message!("give ", ["dict-format", "table"], " or ", ["plain-words"]);
        let note = note.about("no--plain-words.txt");
        assert_eq!(
            [SettingStyle::Flags, SettingStyle::Keywords].map(|style| note.spelt(style)),
            [
                "no--plain-words.txt: give --dict-format table or --plain-words",
                "no--plain-words.txt: give dict_format=\"table\" or plain_words",
            ]
        );
    }
}
