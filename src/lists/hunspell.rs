//! Hunspell dictionaries: a count, and then stems with flags that the `.aff` file explains.
//!
//! The manual hunspell(5) has the format.

use std::fs::File;
use std::io::Read;

use encoding_rs::{Encoding, UTF_8};
use foldhash::HashMap;

use super::list::{EntrySink, List, is_digits, is_number, lines, share, tokens};
use crate::base::error::{Error, Result, excerpt};
use crate::base::numbers::counted_as;
use crate::table::input::Input;
use crate::words::dictionary::builder::MAX_LIST_BYTES;
use crate::words::spelling::trim;

/// The text of the `.aff` file beside a `.dic`, and the encoding of both.
pub(super) fn affix_file(stems: &Input) -> Result<Option<(String, &'static Encoding)>> {
    let path = stems.path().and_then(|path| {
        let (name, _) = path.file_name()?.to_str()?.rsplit_once(".dic")?;
        Some(path.with_file_name(format!("{name}.aff")))
    });
    let Some(path) = path.filter(|path| path.is_file()) else { return Ok(None) };
    let mut bytes = Vec::new();
    let read =
        File::open(&path).and_then(|it| it.take(MAX_LIST_BYTES as u64).read_to_end(&mut bytes));
    read.map_err(Error::read)?;
    let encoding = stems.given_encoding().map_or_else(|| declared_encoding(&bytes), Ok)?;
    // Comments are often in another encoding than the one declared, and do no harm.
    Ok(Some((encoding.decode(&bytes).0.into_owned(), encoding)))
}

fn declared_encoding(affixes: &[u8]) -> Result<&'static Encoding> {
    let text = UTF_8.decode(affixes).0;
    let Some(set) = values(&text, &["SET"]).next() else { return Ok(UTF_8) };
    let label = set.trim_start_matches("microsoft-").replace("TIS620-2533", "tis-620");
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        let set = excerpt(set);
        Error::input(format!("the .aff file's SET {set} is not known; save both files as UTF-8"))
    })
}

/// The first value on each line that gives one of the `settings`.
fn values<'a>(affixes: &'a str, settings: &[&str]) -> impl Iterator<Item = &'a str> {
    affixes.lines().filter_map(move |line| {
        let mut fields = line.split_whitespace();
        fields.next().filter(|name| settings.contains(name)).and_then(|_| fields.next())
    })
}

/// The number on the first line, which a remark may follow.
fn count(list: &List) -> Option<usize> {
    let mut fields = trim(list.sample.first()?).split_whitespace();
    let count = fields.next().filter(|count| is_digits(count))?.parse().ok();
    let is_numbered =
        list.sample.get(1).and_then(|line| tokens(line).next()).is_some_and(is_digits);
    count.filter(|_| fields.next().is_none_or(|remark| remark.starts_with('#') || !is_numbered))
}

pub(super) fn fits(list: &List) -> bool {
    let is_dic = list.has_extension(&["dic"]);
    let is_flagged = |line: &&str| tokens(line).next().is_some_and(|stem| stem.contains('/'));
    let Some(count) = count(list) else { return is_dic && share(1, &list.sample, is_flagged) };
    let stems = &list.sample[1..];
    if stems.iter().all(|stem| tokens(stem).all(is_number)) {
        return false;
    }
    let off_by = || count.abs_diff(lines(list.body).count() - 1);
    is_dic
        || share(6, stems, is_flagged)
        || is_digits(trim(list.sample[0])) && off_by() == 0
        || stems.iter().any(is_flagged) && off_by() <= count.div_ceil(4)
}

/// Returns the name of the form.
pub(super) fn read(list: &List, sink: &mut EntrySink) -> Result<String> {
    let (affixes, mut left_out) = (Affixes::parse(list.affixes), 0);
    let stems = lines(list.body).skip(count(list).is_some().into());
    // Hunspell takes an indented line for a comment, but it may be meant as a veto.
    let stems = stems.map(|line| if list.is_avoided() { trim(line) } else { line });
    for line in stems.filter(|line| !line.starts_with([' ', '\t', '/'])) {
        let (stem, flags) = stem_and_flags(line);
        match list.is_avoided() || affixes.is_word_alone(&stem, flags) {
            true => sink(&affixes.respell(&stem), &[])?,
            false => left_out += 1,
        }
    }
    let form = "a Hunspell dictionary, stems only";
    let stems = counted_as(left_out as u64, "that is no word", "that are no words");
    Ok(if left_out == 0 { form.into() } else { format!("{form}, less {stems} alone") })
}

/// Flags follow a slash that is not escaped, and fields such as `po:noun` a space or a tab.
fn stem_and_flags(line: &str) -> (String, &str) {
    let bytes = line.as_bytes();
    let ends_stem = |&at: &usize| match bytes[at..] {
        [b'/', ..] => !line[..at].ends_with('\\'),
        [b'\t', ..] | [b' ', b'#' | b'[', ..] | [b' ', _, _, b':', ..] => true,
        _ => false,
    };
    let (stem, rest) = line.split_at((0..bytes.len()).find(ends_stem).unwrap_or(bytes.len()));
    let flags = rest.strip_prefix('/').and_then(|flags| flags.split_whitespace().next());
    (stem.replace("\\/", "/"), flags.unwrap_or_default())
}

/// What an `.aff` file says about the stems themselves.
struct Affixes<'a> {
    /// `long` for flags of two characters, and `num` for numbers between commas.
    flag_type: &'a str,
    /// The sets of flags that may be named by number, from 1.
    aliases: Vec<&'a str>,
    never_alone: Vec<&'a str>,
    needs_affix: Vec<&'a str>,
    /// By flag.
    zero_affixes: HashMap<&'a str, Vec<ZeroAffix<'a>>>,
    /// `OCONV`: how a part of a stem is really spelt, and the bytes in the longest such part.
    spellings: HashMap<&'a str, &'a str>,
    longest_part: usize,
}

impl<'a> Affixes<'a> {
    fn parse(text: &'a str) -> Self {
        let mut affixes = Self {
            flag_type: values(text, &["FLAG"]).next().unwrap_or_default(),
            // The first of these lines counts the others.
            aliases: values(text, &["AF"]).skip(1).collect(),
            never_alone: values(text, &["FORBIDDENWORD", "ONLYINCOMPOUND"]).collect(),
            needs_affix: values(text, &["NEEDAFFIX", "PSEUDOROOT"]).collect(),
            zero_affixes: HashMap::default(),
            spellings: HashMap::default(),
            longest_part: 0,
        };
        // An affix with one of these flags needs yet another.
        let mut unfinished = [&affixes.never_alone[..], &affixes.needs_affix].concat();
        unfinished.extend(values(text, &["CIRCUMFIX"]));
        for line in text.lines() {
            match Vec::from_iter(line.split_ascii_whitespace().take(5))[..] {
                ["OCONV", part, spelling, ..] => {
                    affixes.spellings.insert(part, spelling);
                    affixes.longest_part = affixes.longest_part.max(part.len());
                }
                [kind @ ("SFX" | "PFX"), flag, stripped, added, ref condition @ ..] => {
                    let (added, own_flags) = added.split_once('/').unwrap_or((added, ""));
                    if added == stripped && !affixes.has_any(own_flags, &unfinished) {
                        let condition = condition.first().unwrap_or(&".");
                        let affix = ZeroAffix::new(kind == "SFX", stripped, condition);
                        affixes.zero_affixes.entry(flag).or_default().push(affix);
                    }
                }
                _ => {}
            }
        }
        affixes
    }

    fn is_word_alone(&self, stem: &str, flags: &str) -> bool {
        let has_zero_affix = || {
            let affixes = self.split(flags).into_iter().filter_map(|it| self.zero_affixes.get(it));
            affixes.flatten().any(|affix| affix.fits(stem))
        };
        !self.has_any(flags, &self.never_alone)
            && (!self.has_any(flags, &self.needs_affix) || has_zero_affix())
    }

    /// As in Hunspell, the longest part that fits at each place is replaced.
    fn respell(&self, mut stem: &str) -> String {
        let mut word = String::new();
        while let Some(letter) = stem.chars().next() {
            let mut sizes = (1..=self.longest_part.min(stem.len())).rev();
            let part = sizes.find_map(|size| Some((size, *self.spellings.get(stem.get(..size)?)?)));
            let (size, spelling) = part.unwrap_or((letter.len_utf8(), &stem[..letter.len_utf8()]));
            word.push_str(spelling);
            stem = &stem[size..];
        }
        word
    }

    fn has_any(&self, flags: &str, wanted: &[&str]) -> bool {
        !wanted.is_empty() && self.split(flags).iter().any(|flag| wanted.contains(flag))
    }

    fn split<'f>(&'f self, flags: &'f str) -> Vec<&'f str> {
        let alias = flags.parse::<usize>().ok().and_then(|n| self.aliases.get(n.checked_sub(1)?));
        let flags = alias.copied().unwrap_or(flags);
        let width = match self.flag_type {
            "num" => return flags.split(',').collect(),
            "long" => 2,
            _ => 1,
        };
        let starts = || flags.char_indices().step_by(width).map(|(at, _)| at);
        starts().zip(starts().skip(1).chain([flags.len()])).map(|(a, b)| &flags[a..b]).collect()
    }
}

/// A rule that adds just what it strips. It makes a word of a stem that needs an affix, which is how
/// the French dictionary lists its singular nouns and its infinitives.
struct ZeroAffix<'a> {
    is_suffix: bool,
    stripped: &'a str,
    /// For each character at that end of the stem, from the outside in: a set, and whether the
    /// character must be in it or not.
    condition: Vec<(String, bool)>,
}

impl<'a> ZeroAffix<'a> {
    fn new(is_suffix: bool, stripped: &'a str, pattern: &str) -> Self {
        let (mut pattern, mut condition) = (pattern.chars(), Vec::new());
        while let Some(first) = pattern.next() {
            condition.push(match first {
                '.' => (String::new(), false),
                '[' => {
                    let set: String = pattern.by_ref().take_while(|&it| it != ']').collect();
                    set.strip_prefix('^').map_or((set.clone(), true), |set| (set.into(), false))
                }
                _ => (first.into(), true),
            });
        }
        if is_suffix {
            condition.reverse();
        }
        Self { is_suffix, stripped: if stripped == "0" { "" } else { stripped }, condition }
    }

    fn fits(&self, stem: &str) -> bool {
        let (mut characters, stripped) = (stem.chars(), self.stripped);
        let holds = |(set, is_in): &(String, bool)| {
            let next = if self.is_suffix { characters.next_back() } else { characters.next() };
            next.is_some_and(|character| set.contains(character) == *is_in)
        };
        let can_strip =
            if self.is_suffix { stem.ends_with(stripped) } else { stem.starts_with(stripped) };
        can_strip && self.condition.iter().all(holds)
    }
}
