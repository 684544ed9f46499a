//! What `-h` shows. `--help` has every flag and every example.

use clap::{Arg, Command};

/// For each command, the flags that most people need, the commonest first.
const COMMON_FLAGS: [(&str, &str); 7] = [
    ("solve", "output dict start end to columns only by report moves threads"),
    ("path", "dict all count moves prefer avoid max-rarity require"),
    ("check", "output dict answer by report columns extract strict"),
    ("generate", "rows output length hops dict seed unique avoid dates columns report"),
    ("words", "output dict columns word to rarity moves"),
    ("dict", "dict words links output report avoid plain-words moves"),
    ("bench", "threads rows pairs rounds output report baseline json dict format columns"),
];
const SHORT_EXAMPLES: usize = 2;

pub fn with_short_help(cli: Command) -> Command {
    COMMON_FLAGS.iter().fold(cli, |cli, (name, flags)| {
        cli.mut_subcommand(name, |command| {
            let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let is_listed = |flag: &str| flags.split(' ').any(|it| it == flag);
            let fitting = examples.lines().filter(|line| {
                line.len() <= 80
                    && line.split(' ').filter_map(|it| it.strip_prefix("--")).all(is_listed)
            });
            let few = Vec::from_iter(fitting.take(1 + SHORT_EXAMPLES)).join("\n");
            command.after_help(few).after_long_help(examples).mut_args(|arg| placed(arg, flags))
        })
    })
}

fn placed(arg: Arg, common_flags: &str) -> Arg {
    match common_flags.split(' ').position(|flag| arg.get_long() == Some(flag)) {
        Some(place) => arg.help_heading(None).display_order(place),
        None if arg.is_positional() => arg,
        None if arg.get_help_heading().is_none() => {
            arg.hide_short_help(true).help_heading("More options")
        }
        None => arg.hide_short_help(true),
    }
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn short_help_fits_a_screen_and_has_its_flags_in_order() {
        for (name, flags) in COMMON_FLAGS {
            let cli = crate::cli::command().mut_subcommand(name, |it| it.term_width(80));
            let help =
                cli.try_get_matches_from(["wordladder", name, "-h"]).unwrap_err().to_string();
            assert!(help.lines().count() <= 40, "{help}");
            assert!(help.lines().all(|line| line.chars().count() <= 80), "{help}");
            let labels = help.lines().filter_map(|line| line.get(6..)?.strip_prefix("--"));
            let shown = labels.filter_map(|label| label.split([' ', '[']).next());
            assert_eq!(Vec::from_iter(shown).join(" "), format!("{flags} help"));
            let (options, examples) = help.split_once("Examples:").unwrap();
            let mut used = examples.split_whitespace().filter(|word| word.starts_with("--"));
            assert!(
                examples.contains("wordladder") && used.all(|it| options.contains(it)),
                "{help}"
            );
        }
    }
}
