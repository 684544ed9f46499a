//! `wordladder path`.

use crate::support::{Folder, diamonds};

#[test]
fn capitals_in_give_capitals_out() {
    let folder = Folder::new();
    folder.run("path Cat BAY -d words", "").prints("cat -> mat -> may -> bay\n");
    folder.run("path CAT BAY -d words", "").prints("CAT -> MAT -> MAY -> BAY\n");
    folder.run("path -1 -2 -d words", "").prints("-1 -> -2\n");
}

#[test]
fn ladders_are_listed_in_order_and_counted() {
    let folder = Folder::new();
    folder
        .run("path cat bay -d words --all", "")
        .prints("cat -> mat -> may -> bay\ncat -> rat -> ray -> bay\n");
    folder.run("path cat bay -d words --count", "").prints("2\n");
}

#[test]
fn every_word_of_the_right_length_can_be_a_step() {
    let folder = Folder::with_words(&["éa", "ébb", "abc"]);
    folder.run("path aa éb -d words", "").prints("aa -> éa -> éb\n");
    folder.run("path aaaaa aaaab -d words", "").prints("aaaaa -> aaaab\n");
}

#[test]
fn a_vast_list_is_streamed() {
    let words = diamonds(50);
    let (folder, command) =
        (Folder::with_words(&words), format!("path {} {} -d words", words[0], words[150]));
    folder.run(&format!("{command} --count"), "").prints(&format!("{}\n", 1_u64 << 50));
    let first = folder.run(&format!("{command} --all --limit 3"), "").out;
    assert!(first.lines().count() == 3 && first.lines().is_sorted_by(|a, b| a < b));
    #[cfg(unix)]
    assert_eq!(
        folder.shell(&format!("wordladder {command} --all | head -n 3")).prints(&first).err,
        ""
    );
}

#[test]
fn no_ladder_is_an_answer_and_no_word_is_an_error() {
    let folder = Folder::new();
    assert_eq!(folder.run("path cat zzz -d words", "").exits(1).says("unreachable").out, "");
    assert_eq!(
        folder.run("path cat cats -d words --count", "").exits(1).says("--moves edit").out,
        "0\n"
    );
    folder
        .run("path cat mat -d words --require start", "")
        .exits(1)
        .says("cat is not in the dictionary");
    folder.run("path cat a\u{7}b -d words", "").refuses("\"a\\u{7}b\" is not a word");
}

#[test]
fn an_unlisted_or_avoided_endpoint_gets_a_note() {
    let folder = Folder::new();
    folder.write("avoid", "ray\n");
    let notes =
        |words| folder.run(&format!("path {words} -d words --avoid avoid"), "").exits(0).err;
    assert_eq!(notes("MAT may"), "");
    assert_eq!(notes("zat zat"), "note: zat is not listed in words\n");
    assert_eq!(
        notes("ray bay"),
        "note: ray is avoided, so it can only be an endpoint\nnote: bay is not listed in words\n"
    );
    assert_eq!(notes("ray bay -q"), "");
    assert!(folder.run("path mat a\u{7}b -d words", "").exits(2).err.starts_with("error: "));
}

#[test]
fn every_command_notes_a_typed_word_that_is_unlisted() {
    for command in
        ["words --to zat", "generate --rows 1 --start zat", "generate --rows 1 --end zat"]
    {
        let run =
            |command: &str| Folder::new().run(&format!("{command} -d words"), "").exits(0).err;
        assert!(run(command).starts_with("note: zat is not listed in words\n"), "{command}");
        assert!(!run(&command.replace("zat", "mat")).contains("note"), "{command}");
    }
}

#[test]
fn edits_may_pass_through_words_much_longer_than_either_end() {
    let up = ["ab", "abc", "abcd", "abcde", "abcdef"];
    let over = ["xbcdef", "xycdef", "xyzdef", "xyzwef", "xyzwe", "xyzw", "xyz"];
    let ladder = [&up[..], &over, &["xy"]].concat();
    let answer =
        |words: &[&str]| Folder::with_words(words).run("path ab xy -d words --moves edit", "");
    answer(&ladder).prints(&(ladder.join(" -> ") + "\n"));
    // A longer ladder among the short words must not hide it.
    let detour = "1ab 1a1 121 221 231 233 433 453 455 655 675 677 x77 xy7".split(' ');
    answer(&detour.clone().chain(ladder.clone()).collect::<Vec<_>>())
        .prints(&(ladder.join(" -> ") + "\n"));
    answer(&detour.clone().collect::<Vec<_>>())
        .prints(&format!("ab -> {} -> xy\n", detour.collect::<Vec<_>>().join(" -> ")));
}
