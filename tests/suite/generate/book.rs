//! `generate --report`. tests/browser.rs checks how the book is laid out and printed.

use serde_json::json;

use crate::support::{Folder, chain};

/// The puzzles and the answers of the book that these flags make.
fn book(folder: &Folder, flags: &str) -> (String, String) {
    folder.run(&format!("generate -d words --report book.html {flags}"), "").exits(0);
    let page = folder.read("book.html");
    let (puzzles, answers) = page.split_once("<body>").unwrap().1.split_once(">Answers<").unwrap();
    (puzzles.into(), answers.replace('\u{a0}', " "))
}

#[test]
fn a_puzzle_has_an_empty_rung_for_each_step_and_its_answer_is_at_the_back() {
    let flags = "--rows 1 --start cat --end bay --upper --dates 2027-01-04";
    let (puzzles, answers) = book(&Folder::new(), flags);
    assert!(puzzles.contains("Mon 4 Jan 2027 · 3 moves") && puzzles.contains("<i>C</i><i>A</i>"));
    assert_eq!(puzzles.matches("<li><i></i><i></i><i></i></li>").count(), 2);
    assert!(!puzzles.contains("MAY") && answers.contains("CAT – MAT – MAY – BAY"));
}

#[test]
fn rungs_do_not_give_away_the_lengths_under_edit_moves() {
    let folder = Folder::with_words(&["at", "cat", "cart"]);
    let (puzzles, _) = book(&folder, "--rows 1 --hops 2 --moves edit");
    assert!(puzzles.contains("<li><i></i></li>") && puzzles.contains("add or remove"));
}

#[test]
fn the_instructions_follow_the_moves() {
    let folder = Folder::with_words(&["cat", "chat", "act"]);
    folder.write("sounds", "cat K AE T\nchat CH AE T\nact AE K T\n");
    let (puzzles, _) = book(&folder, "--rows 1 --hops 2 --moves anagram --sounds sounds");
    assert!(puzzles.contains("change just one sound, or else rearrange the sounds"));
    assert!(puzzles.contains("<li><i></i></li>"));
}

#[test]
fn a_pair_with_no_ladder_looks_like_the_puzzle_before_it() {
    let folder = Folder::with_words(&["aa", "ab", "bb", "xy"]);
    let (puzzles, answers) = book(&folder, "--rows 2 --schedule 2,none");
    assert_eq!(puzzles.matches("<li>").count(), 2);
    assert!(puzzles.contains("not every ladder can be done") && !puzzles.contains("2 moves"));
    assert_eq!(answers.matches("No ladder leads from").count(), 1);
}

#[test]
fn a_long_ladder_is_drawn_in_sections_with_every_rung() {
    let (puzzles, _) = book(&Folder::with_words(&chain(50)), "--rows 1 --hops 50");
    let count = |tag| puzzles.matches(tag).count();
    assert_eq!((count("<ol"), count("<li"), count("<li>")), (3, 51, 49));
}

#[test]
fn words_are_escaped_and_offensive_ones_are_pointed_out() {
    let (puzzles, answers) = book(&Folder::with_words(&["<s>", "<ss", "&ss"]), "--rows 3");
    assert!(answers.contains("&lt;s&gt;") && !puzzles.contains("Before you print"));
    assert!(!(puzzles + &answers).contains("<s>"));
    let folder = Folder::with_words(&["ship", "shit", "suit"]);
    let (puzzles, _) = book(&folder, "--rows 1 --hops 2");
    assert!(puzzles.contains("offensive list is in puzzle 1."));
}

#[test]
fn the_book_has_the_rows_that_were_written_even_if_they_ran_out() {
    let folder = Folder::new();
    let flags = "--rows 99 --schedule 2x2,none -d english-base --length 3 --no-reuse all \
        --prefer common --columns hops,ladder --dates 2027-01-01";
    folder.run(&format!("generate {flags} -o rows.json --report book.json"), "").exits(1);
    let book = folder.json("book.json");
    assert!(book["puzzles"].as_array().unwrap().len() > 9);
    assert_eq!(book["puzzles"], folder.json("rows.json"));
    assert_eq!(book["options"]["no_reuse"], json!("all"));
}

#[test]
fn a_book_that_cannot_be_made_leaves_no_file() {
    let folder = Folder::new();
    folder.run("generate -d words -o rows.csv --rows 1 --report book.pdf", "").refuses(".html");
    assert_eq!(folder.names(), ["words"]);
}

#[test]
fn a_page_that_is_handed_out_does_not_say_where_results_went() {
    let folder = Folder::new();
    for command in ["generate --rows 1", "dict"] {
        folder.run(&format!("{command} -d words -o secret --report secret.html"), "").exits(0);
        let page = folder.read("secret.html");
        assert!(page.contains("--dict=words") && !page.contains("secret"), "{command}");
    }
}
