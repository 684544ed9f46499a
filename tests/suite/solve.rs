//! `wordladder solve`.

use crate::support::{Folder, PAIRS, SOLVED, chain, diamonds};

fn classic(name: &str, words: &str, flags: &str) -> String {
    let (folder, fixtures) = (Folder::new(), std::path::Path::new("fixtures/classic"));
    folder.write("words", std::fs::read(fixtures.join(format!("{name}-{words}"))).unwrap());
    let pairs = std::fs::read(fixtures.join(format!("{name}-pairs.csv"))).unwrap();
    folder.run(&format!("solve -d words {flags}"), pairs).exits(0).out
}

#[test]
fn the_three_classic_statements() {
    assert_eq!(
        classic("hops", "words.txt", "--columns hops --none-as -1"),
        "start,end,hops\ncat,bay,3\ncat,zzz,-1\n"
    );
    assert_eq!(
        classic("path", "words.txt", "--require both --upper"),
        "start,end,status,hops,path\nDAMP,LIKE,found,4,DAMP LAMP LIMP LIME LIKE\nRAMP,LIKE,unknown_start,,\n"
    );
    assert_eq!(
        classic("length", "words.json", "--columns length"),
        "start,end,length\nhit,cog,5\nhit,hit,1\n"
    );
}

#[test]
fn letters_are_what_a_reader_sees() {
    let folder = Folder::with_words(&["ΑΣΑ", "q\u{301}a", "🇫🇷a", "maße"]);
    let pairs = "start,end\nας,ασαβ\nQ\u{301}B,🇫🇷A\nMAẞE,mape\n";
    folder.run("solve -d words --moves edit --columns path --upper", pairs).prints(
        "start,end,path\nας,ασαβ,ΑΣ ΑΣΑ ΑΣΑΒ\nQ\u{301}B,🇫🇷A,Q\u{301}B Q\u{301}A 🇫🇷A\nMAẞE,mape,MAßE MAPE\n",
    );
}

#[test]
fn depth_degree_and_counts_past_what_a_lane_holds() {
    let deep = chain(600);
    let wide: Vec<String> = ('一'..)
        .take(300)
        .map(|letter| format!("{letter}a"))
        .chain(["伫b".into(), "xb".into()])
        .collect();
    let many = diamonds(70);
    let cases = [
        (&deep, [deep[0].as_str(), &deep[600]], "600,1".to_owned()),
        (&chain(255), [&deep[0], &deep[255]], "255,1".to_owned()),
        (&wide, ["一a", "xb"], "3,1".to_owned()),
        (&many, [&many[0], &many[210]], format!("140,{}", 1_u128 << 70)),
    ];
    for (words, [start, end], expected) in cases {
        let folder = Folder::with_words(words);
        let solve = |flags: &str| {
            folder.run(&format!("solve -d words {flags}"), format!("{start},{end}\n")).out
        };
        assert!(
            solve("--strategy block --columns hops,count").ends_with(&format!(",{expected}\n")),
            "{expected}"
        );
        assert_eq!(solve("--strategy block"), solve("--strategy pair"));
    }
}

#[test]
fn added_names_never_clash() {
    let header = |flags: &str, own: &str| {
        Folder::new().run(&format!("solve -d words --columns hops,path {flags}"), own).out
    };
    assert_eq!(header("", "start,end,path"), "start,end,path,ladder_hops,ladder_path\n");
    assert_eq!(
        header("", "start,end,path,ladder_hops"),
        "start,end,path,ladder_hops,ladder2_hops,ladder2_path\n"
    );
    assert_eq!(header("--prefix x_", "start,end,path"), "start,end,path,x_hops,x_path\n");
}

#[test]
fn a_bad_row_is_a_status_unless_strict() {
    let (folder, pairs) = (Folder::new(), format!("{PAIRS}c t,bay\ncat,mat\n"));
    let ran = folder.run("solve -d words", &pairs).says("4 rows in").says("the first on line 4");
    ran.prints(&format!("{SOLVED}c t,bay,invalid,,\ncat,mat,found,1,cat mat\n"));
    assert_eq!(
        folder.run("solve -d words --strict", &pairs).refuses("line 4: invalid row").out,
        SOLVED
    );
}

#[test]
fn a_bad_flag_or_a_missing_file_is_named() {
    let folder = Folder::new();
    let cases = [
        ("solve nowhere.csv", "nowhere.csv"),
        ("solve -d nowhere.txt", "nowhere.txt"),
        ("solve --avoid nowhere.txt", "nowhere.txt"),
        ("solve -d words --avoid words", "no words left after --avoid"),
        ("solve --memory lots", "--memory"),
        ("solve --columns hops,colour", "colour"),
        ("solve --columns hops,hops", "hops twice"),
        ("solve --frobnicate", "--frobnicate"),
    ];
    for (arguments, named) in cases {
        assert_eq!(folder.run(arguments, PAIRS).refuses(named).out, "");
    }
}

#[test]
fn the_bar_shows_only_when_it_is_wanted() {
    let errors = |flags: &str| {
        Folder::new().run(&format!("solve -d words {flags}"), PAIRS).prints(SOLVED).err
    };
    assert!(!errors("").contains(['\r', '\x1b']));
    assert!(errors("--progress always").contains(" so far"));
    assert_eq!(errors("--progress always -q"), "");
}

#[test]
fn the_manual_and_completions_know_every_command() {
    for arguments in ["--help", "man", "completions bash", "completions zsh", "completions fish"] {
        let text = Folder::new().run(arguments, "").exits(0).out;
        assert!(
            ["solve", "path", "check", "generate", "dict", "bench"]
                .iter()
                .all(|it| text.contains(it))
        );
    }
}

#[test]
fn an_isolated_word_may_be_the_only_step() {
    let folder = Folder::with_words(&["aaa", "bca", "bcb", "cab", "ccb"]);
    let rows = "bcc,cbb\naab,caa\n".repeat(100_000);
    let ran =
        folder.run("solve -d words --strategy block --memory 32M", format!("start,end\n{rows}"));
    let answers = "bcc,cbb,found,3,bcc bcb ccb cbb\naab,caa,found,2,aab aaa caa\n";
    assert!(ran.exits(0).out.split_once('\n').unwrap().1 == answers.repeat(100_000));
}
