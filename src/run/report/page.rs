//! The parts that pages are made of. maud escapes every value, and nothing is loaded from outside.

use std::sync::LazyLock;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use unicode_segmentation::UnicodeSegmentation;

use crate::base::numbers::counted;
use crate::words::dictionary::Dictionary;

const OFFENSIVE_NOTICE: &str = "Words on the built-in offensive list are left out of this page's \
    word lists, and shown as ••• elsewhere. Every figure counts them, and the JSON report spells \
    them out.";

/// Hides offensive words, since people pass pages on to others. It looks at each run of letters,
/// so that a sign beside a word does not let it through.
pub(crate) fn masked(text: &str) -> String {
    static OFFENSIVE: LazyLock<Option<Dictionary>> =
        LazyLock::new(|| Dictionary::built_in("offensive"));
    let is_sign = |it: char| !it.is_alphabetic();
    let parts = text.split_inclusive(is_sign).flat_map(|part| {
        let (word, sign) = part.split_at(part.trim_end_matches(is_sign).len());
        [if OFFENSIVE.as_ref().is_some_and(|it| it.contains(word)) { "•••" } else { word }, sign]
    });
    parts.collect()
}

/// A value of the column `by`, as a page shows it.
pub(crate) fn value_name(value: &str) -> String {
    const MOST_CHARACTERS: usize = 120;
    match value.char_indices().nth(MOST_CHARACTERS) {
        Some((at, _)) => masked(&value[..at]) + "…",
        None if value.is_empty() => "(empty)".into(),
        None => masked(value),
    }
}

pub(crate) fn is_polite(text: &str) -> bool {
    masked(text) == text
}

pub(crate) fn document(title: &str, style: &'static str, body: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy"
                    content="default-src 'none'; style-src 'unsafe-inline'; img-src data:";
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(style)) }
            }
            body { (body) }
        }
    }
}

/// `figures` are the headline values and what each is.
pub(crate) fn page(
    title: &str,
    subject: &str,
    figures: &[(String, String)],
    body: Markup,
) -> Markup {
    page_with_footer(title, subject, figures, body, html! { footer { (OFFENSIVE_NOTICE) } })
}

pub(crate) fn page_with_footer(
    title: &str,
    subject: &str,
    figures: &[(String, String)],
    body: Markup,
    footer: Markup,
) -> Markup {
    let body = html! {
        header { p.brand { "wordladder" } h1 { (title) " " span { (subject) } } }
        main { (headlines(figures)) (body) }
        (footer)
    };
    document(&format!("{title} {subject}"), include_str!("style.css"), body)
}

pub(crate) fn headlines(figures: &[(String, String)]) -> Markup {
    html! { ul.figures { @for (value, meaning) in figures { li { b { (value) } (meaning) } } } }
}

/// A section as wide as the page.
pub(crate) fn card(title: &str, caption: &str, body: Markup) -> Markup {
    html! { section { h2 { (title) } @if !caption.is_empty() { p.caption { (caption) } } (body) } }
}

/// Two cards side by side, where there is room. One alone takes the whole width.
pub(crate) fn beside(left: Markup, right: Markup) -> Markup {
    html! { div.beside { (left) (right) } }
}

/// A card that is left out if it would be empty.
pub(crate) fn card_if(title: &str, caption: &str, body: Option<Markup>) -> Markup {
    body.map_or(html! {}, |body| card(title, caption, body))
}

/// A table of numbers. On a narrow screen, each row of a wide one takes several lines.
pub(crate) fn table(headings: &[&str], rows: impl Iterator<Item = Vec<Markup>>) -> Markup {
    html! {
        div.scroll { table.numbers.folds[headings.len() > 5] {
            tr { @for heading in headings { th { (heading) } } }
            @for row in rows { tr { @for cell in row { td { (cell) } } } }
        } }
    }
}

pub(crate) fn cell(text: impl AsRef<str>) -> Markup {
    html! { (text.as_ref()) }
}

/// A ladder with each step's new letters marked.
pub(crate) fn ladder(words: &[String], remark: &str) -> Markup {
    const MOST_DRAWN: usize = 200;
    let (Some(start), Some(end)) = (words.first(), words.last()) else { return html! {} };
    html! {
        div.ladder {
            h3 { (pair(start, end)) span { (counted(words.len() as u64 - 1, "hop")) (remark) } }
            ol {
                li { bdi { (masked(start)) } }
                @for step in words.windows(2).take(MOST_DRAWN) {
                    li { bdi { @if is_polite(&step[1]) { (marked(&step[0], &step[1])) } @else { (masked(&step[1])) } } }
                }
                @if words.len() > MOST_DRAWN + 1 { li { "…" } }
            }
        }
    }
}

pub(crate) fn pair(start: &str, end: &str) -> Markup {
    html! { bdi { (masked(start)) } " to " bdi { (masked(end)) } }
}

/// Marks all from the first letter that differs to the last. Where one was deleted, the mark is empty, and is drawn as a thin bar.
fn marked(before: &str, word: &str) -> Markup {
    let [before, letters] = [before, word].map(|word| word.graphemes(true).collect::<Vec<_>>());
    let same = |(a, b): &(&&str, &&str)| a.replace('ς', "σ") == b.replace('ς', "σ");
    let from = before.iter().zip(&letters).take_while(same).count();
    let ends = before[from..].iter().rev().zip(letters[from..].iter().rev());
    let to = letters.len() - ends.take_while(same).count();
    html! { (letters[..from].concat()) mark { (letters[from..to].concat()) } (letters[to..].concat()) }
}

/// How to make the same report again.
pub(crate) fn provenance(line: &[String], facts: &[(&str, String)]) -> Markup {
    card(
        "To reproduce",
        "",
        html! {
            pre { "wordladder" @for word in line { " " span { (word) } } }
            dl {
                dt { "Version" } dd { (env!("CARGO_PKG_VERSION")) }
                @for (name, value) in facts { dt { (name) } dd { (value) } }
            }
        },
    )
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn the_new_letter_is_marked() {
        let cases = [
            ("cat", "cot", "c<mark>o</mark>t"),
            ("cat", "cats", "cat<mark>s</mark>"),
            ("salt", "slat", "s<mark>la</mark>t"),
            ("cart", "cat", "ca<mark></mark>t"),
            ("ας", "ασα", "ασ<mark>α</mark>"),
            ("a<", "a&", "a<mark>&amp;</mark>"),
        ];
        for (before, word, expected) in cases {
            assert_eq!(marked(before, word).into_string(), expected);
        }
    }
}
