//! `wordladder words`, and its measures against a slow computation.

use std::collections::{BTreeSet, VecDeque};

use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use wordladder::{Batch, Dictionary, ErrorKind, Moves, Prefer, Progress, Solver, WordColumn};

use crate::support::slow::Slow;
use crate::support::spoken::{pronounce, pronunciations, with_sounds};
use crate::support::{Folder, chain, input, seeded};

const ALL: &str = "length,listed,rarity,neighbours,neighbour_words,clustering,component,reach,\
    eccentricity,mean_hops,hops,next";

fn all_columns() -> Vec<WordColumn> {
    ALL.split(',').map(|name| name.parse().unwrap()).collect()
}

/// Every measure by its definition, with a search for each word.
struct SlowMeasures {
    rules: Slow,
    words: Vec<String>,
    links: Vec<Vec<usize>>,
    target: String,
    to_target: Vec<Option<usize>>,
}

impl SlowMeasures {
    fn new(rules: Slow, target: &str) -> Self {
        let (words, target) = (rules.words.iter().cloned().collect(), target.to_owned());
        let mut slow = Self { rules, words, links: vec![], target, to_target: vec![] };
        slow.links = slow.words.iter().map(|word| slow.neighbours(word)).collect();
        slow.to_target = slow.distances(&slow.target);
        slow
    }

    fn neighbours(&self, word: &str) -> Vec<usize> {
        (0..self.words.len()).filter(|&at| self.rules.one_move(word, &self.words[at])).collect()
    }

    fn distances(&self, word: &str) -> Vec<Option<usize>> {
        let mut hops: Vec<_> = self.words.iter().map(|it| (it == word).then_some(0)).collect();
        let mut queue: VecDeque<_> = self.neighbours(word).into_iter().map(|at| (at, 1)).collect();
        while let Some((at, distance)) = queue.pop_front() {
            if hops[at].is_none() {
                hops[at] = Some(distance);
                queue.extend(self.links[at].iter().map(|&next| (next, distance + 1)));
            }
        }
        hops
    }

    fn next_step(&self, word: &str, near: &[usize]) -> String {
        if word == self.target {
            return "0,".into();
        } else if self.rules.one_move(word, &self.target) {
            return format!("1,{}", self.target);
        }
        let steps = near.iter().filter_map(|&at| Some((self.to_target[at]? + 1, &self.words[at])));
        steps.min().map_or(",".into(), |(hops, next)| format!("{hops},{next}"))
    }

    fn row(&self, word: &str) -> String {
        let Some(symbols) = self.rules.symbols(word) else {
            return word.to_owned() + &",".repeat(all_columns().len());
        };
        let (near, distances) = (self.neighbours(word), self.distances(word));
        let place = self.words.iter().position(|it| it == word);
        let pairs: Vec<bool> = (0..near.len())
            .flat_map(|a| (0..a).map(move |b| (a, b)))
            .map(|(a, b)| self.links[near[a]].contains(&near[b]))
            .collect();
        let linked = pairs.iter().filter(|&&is_linked| is_linked).count();
        let hops: Vec<usize> = distances.iter().flatten().copied().filter(|&it| it > 0).collect();
        let mean = hops.iter().sum::<usize>() as f64 / hops.len() as f64;
        let first = distances.iter().position(Option::is_some).filter(|_| place.is_some());
        let cells = [
            word.to_owned(),
            symbols.chars().count().to_string(),
            place.is_some().to_string(),
            place.map_or(String::new(), |at| (at % 17).to_string()),
            near.len().to_string(),
            near.iter().map(|&at| self.words[at].as_str()).collect::<Vec<_>>().join(" "),
            format!("{:.6}", linked as f64 / pairs.len().max(1) as f64),
            first.map_or(String::new(), |at| self.words[at].clone()),
            hops.len().to_string(),
            hops.iter().max().map_or(",".into(), |most| format!("{most},{mean:.6}")),
            self.next_step(word, &near),
        ];
        cells.join(",")
    }
}

/// Checks the table of the listed words, that of a file of `asked`, and the links.
fn agrees_with_the_slow_way(
    mut words: BTreeSet<String>,
    asked: &[String],
    (moves, spoken): (Moves, Option<Vec<String>>),
    to: &String,
) {
    let mut sounds = spoken.as_ref().map(|spoken| pronounce(words.iter().chain(asked), spoken));
    sounds
        .iter_mut()
        .zip(spoken)
        .for_each(|(sounds, it)| _ = sounds.insert(to.clone(), it[0].clone()));
    words.retain(|word| sounds.as_ref().is_none_or(|it| it.contains_key(word)));
    let slow = SlowMeasures::new(Slow { sounds, ..Slow::new(words.clone(), moves.name()) }, to);
    let rarities = (0..words.len()).map(|at| (at % 17) as u8);
    let dictionary = Dictionary::from_words(&words).unwrap().with_rarities(rarities).unwrap();
    let dictionary = with_sounds(dictionary, &slow.rules.sounds);
    let solver = Solver::builder().moves(moves).build(dictionary).unwrap();
    let batch = Batch::new(&solver).word_columns(all_columns()).to(to);

    let (mut listed, mut from_file) = (Vec::new(), Vec::new());
    batch.listed_words(&mut listed).unwrap();
    batch.words(input(format!("word\n{}\n", asked.join("\n"))), &mut from_file).unwrap();
    for (table, words) in [(listed, &slow.words[..]), (from_file, asked)] {
        let table = String::from_utf8(table).unwrap();
        assert_eq!(table.lines().count(), words.len() + 1);
        let rows = words.iter().map(|word| slow.row(word));
        let expected = [format!("word,{ALL}")].into_iter().chain(rows);
        table.lines().zip(expected).for_each(|(row, expected)| assert_eq!(row, expected));
    }
    let links = (0..words.len()).flat_map(|a| slow.links[a].iter().map(move |&b| (a, b)));
    let links = links.filter(|(a, b)| a < b).map(|(a, b)| (&*slow.words[a], &*slow.words[b]));
    assert!(solver.links().eq(links));
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn every_column_is_right_on_small_lists(
        words in btree_set("[abcé]{1,4}", 1..90),
        asked in vec("[abcdé]{1,5}", 1..60),
        to in "[abcd]{2,4}",
        rules in (proptest::sample::select(Moves::ALL), pronunciations()),
    ) {
        agrees_with_the_slow_way(words, &asked, rules, &to);
    }
}

proptest! {
    #![proptest_config(seeded(1))]

    /// More listed words, and more unlisted ones, than one sweep takes.
    #[test]
    fn every_column_is_right_on_large_components(
        words in vec("[a-e]{5}|[a-d]{4,6}", 1300),
        asked in vec("[a-e]{5}", 800),
        to in "[a-e]{5}",
        spoken in vec("[a-f]{4}", 700),
    ) {
        for rules in [(Moves::Change, None), (Moves::Edit, None), (Moves::Anagram, Some(spoken))] {
            agrees_with_the_slow_way(words.iter().cloned().collect(), &asked, rules, &to);
        }
    }
}

/// The first is swept, with distances past a byte, and the second is too deep for that.
#[test]
fn every_column_is_right_on_chains() {
    for hops in [400, 1100] {
        let words = chain(hops);
        let halves =
            words.iter().step_by(3).map(|word| word.chars().take(1).chain(['x']).collect());
        let asked: Vec<String> = halves.chain(words.iter().step_by(50).cloned()).collect();
        agrees_with_the_slow_way(
            words.iter().cloned().collect(),
            &asked,
            (Moves::Change, None),
            &words[7],
        );
    }
}

#[test]
fn the_default_is_each_listed_word_with_its_neighbours_and_reach() {
    Folder::with_words(&["mat", "zoo", "cat", "may"])
        .run("words -d words", "ignored\n")
        .prints("word,neighbours,reach\ncat,1,2\nmat,2,2\nmay,1,2\nzoo,0,0\n")
        .says("4 rows in ");
}

#[test]
fn a_files_rows_are_kept_with_or_without_a_word() {
    Folder::new()
        .run(
            "words - -d words --word item --columns listed,reach",
            "id;Item\n1;MAT\n2;\n3;cat\n4;a b\n",
        )
        .prints("id,Item,listed,reach\n1,MAT,true,5\n2,,,\n3,cat,false,6\n4,a b,,\n")
        .says("unlisted  1")
        .says("invalid   2")
        .says("the first on line 3");
}

#[test]
fn a_file_may_have_one_word_a_line() {
    Folder::new()
        .run("words - -d words --to lay", "cat\nlay\nbal\n")
        .prints("word,hops,next\ncat,3,mat\nlay,0,\nbal,,\n");
}

#[test]
fn hints_follow_the_preferred_ladder() {
    let words = Dictionary::from_words(["aa", "ab", "ac", "ba", "bb", "cb", "cc"]).unwrap();
    let words = words.with_rarities([1, 9, 1, 5, 1, 1, 1]).unwrap();
    let hints = [(Prefer::Spelling, 2, "ab"), (Prefer::Common, 2, "ba"), (Prefer::Easy, 4, "ac")];
    for (prefer, hops, next) in hints {
        let solver = Solver::builder().prefer(prefer).build(words.clone()).unwrap();
        let (batch, mut tables) = (Batch::new(&solver).to("bb"), [vec![], vec![], vec![]]);
        batch.listed_words(&mut tables[0]).unwrap();
        batch.words(input("aa\n"), &mut tables[1]).unwrap();
        batch.word_columns([WordColumn::Hops]).listed_words(&mut tables[2]).unwrap();
        let rows = tables.map(|it| String::from_utf8_lossy(&it).lines().nth(1).unwrap().to_owned());
        let both = format!("aa,{hops},{next}");
        assert_eq!(rows, [both.clone(), both, format!("aa,{hops}")]);
    }
}

#[test]
fn linked_leaves_out_the_listed_words_with_no_ladder() {
    let folder = Folder::with_words(&["mat", "zoo", "may", "lays", "lay"]);
    let run = |flags: &str| folder.run(&format!("words -d words --linked {flags}"), "cat\n");
    run("--to bay").prints("word,hops,next\nlay,1,bay\nmat,2,may\nmay,1,bay\n").says("3 rows");
    run("--to zoo --columns length").prints("word,length\nzoo,3\n");
    run("--to qqq --columns old20,mean_hops").prints("word,old20,mean_hops\n");
    run("").refuses("--linked needs an end word; give it with --to");
    run("--to bay -").refuses("--linked chooses among the listed words");
}

#[test]
fn the_command_takes_a_preference() {
    let folder = Folder::new();
    let ladder = folder.run("path tears smile --prefer easy", "").exits(0).out;
    let ladder: Vec<&str> = ladder.trim().split(" -> ").collect();
    let hint = format!("word,hops,next\ntears,{},{}\n", ladder.len() - 1, ladder[1]);
    folder.run("words - --to smile --prefer easy", "tears\n").prints(&hint);
    assert_ne!(folder.run("words - --to smile", "tears\n").exits(0).out, hint);
}

#[test]
fn words_are_written_like_paths() {
    Folder::with_words(&["maß", "mat", "may"])
        .run("words -d words --columns neighbour_words,component,next --to bay --upper --separator /", "")
        .prints(
            "word,neighbour_words,component,next\n\
             MAT,MAY/MAß,MAT,MAY\nMAY,MAT/MAß,MAT,BAY\nMAß,MAT/MAY,MAT,MAY\n",
        );
}

#[test]
fn listed_words_that_look_like_markup_each_get_their_row() {
    let words = Dictionary::from_words(["#a", "=a", "a,b", "word", "```"]).unwrap();
    let (solver, mut out) = (Solver::new(words).unwrap(), Vec::new());
    let summary = Batch::new(&solver).listed_words(&mut out).unwrap();
    let expected = "word,neighbours,reach\n#a,1,1\n'=a,1,1\n```,0,0\n\"a,b\",0,0\nword,0,0\n";
    assert_eq!(String::from_utf8(out).unwrap(), expected);
    assert!(summary.notes[0].starts_with("put ' before 1 cell"));
}

#[test]
fn a_request_that_cannot_be_met_names_its_flag() {
    let folder = Folder::new();
    let run = |flags: &str| folder.run(&format!("words -d words -o out.csv {flags}"), "a,b\n1,2\n");
    run("--columns reach,next").refuses("next needs an end word; give it with --to");
    run("--to=").refuses("--to takes a word");
    run("--columns rarity").refuses("--rarity");
    run("--columns reach,reach").refuses("--columns names reach twice");
    run("--upper --case keep").refuses("--upper");
    run("-").refuses("--word");
    assert_eq!(folder.names(), ["words"]);
}

#[test]
fn progress_ends_full_and_a_cancelled_run_writes_no_rows() {
    let words = Dictionary::built_in("english-common").unwrap().only(|word| word.len() == 4);
    let (solver, progress) = (Solver::new(words.clone()).unwrap(), Progress::default());
    let batch = Batch::new(&solver).word_columns([WordColumn::MeanHops]).progress(&progress);
    let file = words.words().collect::<Vec<_>>().join("\n");
    let run = |listed: bool, out: &mut Vec<u8>| match listed {
        true => batch.listed_words(out),
        false => batch.words(input(&file).size(file.len() as u64), out),
    };
    for listed in [true, false] {
        run(listed, &mut Vec::new()).unwrap();
        assert!(progress.fraction().unwrap() > 0.999);
    }
    progress.cancel();
    for listed in [true, false] {
        let mut out = Vec::new();
        assert_eq!(run(listed, &mut out).unwrap_err().kind(), ErrorKind::Cancelled);
        assert!(b"word,mean_hops\n".starts_with(&out));
    }
}

#[test]
fn threads_and_memory_change_nothing() {
    let folder = Folder::new();
    let words = format!("words -d english-common --columns {ALL} --to warm");
    let free = folder.run(&words, "").exits(0).out;
    assert!(folder.run(&format!("{words} -j 1 --memory 36M"), "").exits(0).out == free);
    let listed = folder.run("dict -d english-common --words", "").out;
    assert!(
        folder.run(&format!("{words} - --no-header --memory 36M"), listed).exits(0).out == free
    );
}

#[test]
fn neither_a_json_list_nor_a_late_header_loses_or_invents_words() {
    let folder = Folder::new();
    for list in ["[\n  \"cold\",\n  \"warm\"\n]\n", "[\"cold\"]"] {
        folder.run("words - -d words", list).refuses("items are not objects");
    }
    let ran = folder.run("words - -d words --columns length", "cold\nwarm\nword\t1\n").exits(0);
    assert!(ran.out.starts_with("word,length\ncold,4\nwarm,4\n"), "{}", ran.out);
}
