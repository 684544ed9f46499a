//! `wordladder dict`.

use wordladder::{Dictionary, Prefer, Progress, Solver};

use crate::support::{Folder, chain};

#[test]
fn the_table_has_each_length_and_a_total() {
    let out =
        Folder::with_words(&["aa", "ab", "bb", "zz", "word"]).run("dict -d words", "").exits(0).out;
    let rows: Vec<String> =
        out.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(rows[1..4], ["2 4 2 2 1 3 2 ab (2)", "4 1 0 1 1 1 0", "all 5 2 3 2 3 2 ab (2)"]);
}

#[test]
fn lock_codes_have_their_known_shape() {
    let folder =
        Folder::with_words(&(0..10_000).map(|code| format!("{code:04}")).collect::<Vec<_>>());
    folder.run("dict -d words --report d.json", "").prints("");
    let report = folder.json("d.json");
    let figures = ["words", "links", "components", "isolated", "largest_component", "diameter"];
    assert_eq!(
        figures.map(|name| report[name].as_u64().unwrap()),
        [10_000, 180_000, 1, 0, 10_000, 4]
    );
    assert_eq!(report["degrees"], serde_json::json!({ "36": 10_000 }));
}

#[test]
fn no_pair_is_farther_apart_than_the_diameter() {
    let folder = Folder::new();
    folder.run("dict -d english-common --report d.json", "").exits(0);
    for (length, figures) in
        folder.json("d.json")["by_length"].as_object().unwrap().iter().filter(|it| it.0.len() == 1)
    {
        let most = figures["diameter"].as_u64().unwrap();
        let generate = |hops: u64| {
            folder.run(
                &format!("generate -d english-common --rows 1 --length {length} --hops {hops}-999"),
                "",
            )
        };
        generate(most).exits(0);
        generate(most + 1).exits(1);
    }
}

/// No bound rules out a word of a ring, nor many of a grid with holes.
#[test]
fn the_longest_ladder_is_exact_where_bounds_do_not_help() {
    let diameter = |words: &[String]| {
        let folder = Folder::with_words(words);
        folder.run("dict -d words --report d.json", "").exits(0);
        folder.json("d.json")["diameter"].as_u64().unwrap()
    };
    let mut ring = chain(1200);
    ring.push(
        [ring[1200].chars().next().unwrap(), ring[0].chars().next().unwrap()].iter().collect(),
    );
    assert_eq!(diameter(&ring), 601);

    // 4444 can be left only by way of 4445 and then 4455, which is four moves from 0000.
    let has_fours = |code: &str| code.matches('4').count() == 3 && code != "4445";
    let is_hole = |code: &str| {
        has_fours(code) || code.ends_with('5') && code.matches('4').count() == 2 && code != "4455"
    };
    let codes = (0..10_000).map(|code| format!("{code:04}")).filter(|code| !is_hole(code));
    assert_eq!(diameter(&codes.collect::<Vec<_>>()), 6);
}

#[test]
fn the_longest_ladder_is_a_shortest_one_under_any_preference() {
    for &prefer in Prefer::ALL {
        let words = Dictionary::built_in("english-common").unwrap();
        let solver = Solver::builder().prefer(prefer).build(words).unwrap();
        let survey = solver.survey(&Progress::default()).unwrap();
        assert_eq!(survey.by_length[&3].longest_ladder.len(), 13, "{prefer}");
    }
}

#[test]
fn each_link_is_listed_once_and_in_order() {
    let folder = Folder::with_words(&["mat", "at", "bay", "bat", "zoo"]);
    folder.run("dict -d words --links", "").prints("source,target\nbat,bay\nbat,mat\n");
    folder
        .run("dict -d words --links --moves edit --format tsv", "")
        .prints("source\ttarget\nat\tbat\nat\tmat\nbat\tbay\nbat\tmat\n");
    folder.run("dict -d words --format tsv", "").refuses("--links");
}
