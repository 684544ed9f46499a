//! `--sounds`: its files, and what each command does with them. [`properties`](crate::properties)
//! has the random cases.

use wordladder::cli::embed::{Engine, GivenLists};
use wordladder::{Dictionary, Input, Lists, Result, Solver};

use crate::support::{Folder, input};

const SPOKEN: &str = ";;; a few words\ncat K AE1 T\nchat CH AE1 T\ncheat CH IY1 T\nread(2) R EH1 D\n\
    read R IY1 D # present\nreed R IY1 D\nreach R IY1 CH\nat AE1 T\n";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("spoken", SPOKEN);
    folder.write("list", "chat\ncheat\nread\nreed\nreach\nat\nmute\n");
    folder
}

fn pronounce(file: Input, column: Option<&str>) -> Result<Dictionary> {
    let words = Dictionary::from_words(["cat", "nice", "word"])?;
    Lists::default().sounds_column(column).pronounce(&words, file)
}

#[test]
fn files_are_read_as_they_are_published() {
    let mostly_rare = format!("cat K AE1 T 90\n{}", "nice N AY1 S 1\n".repeat(50));
    let files = [
        (";;;old\nCAT  K AE1 T\nCAT(1)  K AA1 T\nNICE  N AY1 S\n", None, ["K AE T", "N AY S"]),
        ("word W ER1 D\ncat K AE T\nnice N AY S\n", Some("2"), ["K AE T", "N AY S"]),
        (
            "cat\t/ˈkæt/, /kat/\r\nice cream\t/aɪs kɹim/\r\nnice\t/naɪs/\r\n",
            None,
            ["k æ t", "n a ɪ s"],
        ),
        ("Nice\tn iː s\ncat\tkʰ æ t\ncat\tk a t\nnice\tn aɪ s\n", None, ["kʰ æ t", "n aɪ s"]),
        ("ortho\tphon\tfreq\ncat\tkat\t1,5\nnice\tna\t2\nun\t1\t90\n", None, ["k a t", "n a"]),
        (
            "word,count,ipa\ncat,9,NA\ncat,9,\"kæt, kat\"\nnice,2,nis\n",
            Some("IPA"),
            ["k æ t", "n i s"],
        ),
        ("cat,9,kæt\nnice,2,nis\n", Some("3"), ["k æ t", "n i s"]),
        ("cat 9 K AE1 T\nnice 2 N AY1 S\n", Some("3"), ["K AE T", "N AY S"]),
        ("nice\tsounds\ncat\tkæt\nnice\tnis\n", None, ["k æ t", "n i s"]),
        ("cat kæt 9\nnice nis 2\n", None, ["k æ t", "n i s"]),
        ("cat K AE1 T 90\ncat(2) K AA1 T 3\nnice N AY1 S 2\n", None, ["K AE T", "N AY S"]),
        ("cat\tk 2 90\nnice\tn 9 s 0.5\n", None, ["k 2", "n 9 s"]),
        ("cat,K AE1 T 90\nnice,N AY1 S 2\n", None, ["K AE T", "N AY S"]),
        ("cat = kæt 90\nnice = nis 2\n", None, ["k æ t", "n i s"]),
        ("cat m a 2141\nnice s i 7\n", None, ["m a 2141", "s i 7"]),
        ("cat k 2\nnice n i s\n", None, ["k 2", "n i s"]),
        ("CAT  [cat]  k ae t\nnice [] n ay s\n", None, ["k ae t", "n ay s"]),
        ("CAT\t[CAT]\tk ae t\nNICE\t[NICE]\tn ay s\n", Some("3"), ["k ae t", "n ay s"]),
        ("CAT [CAT] { t\nNICE [NICE] @ s\n", None, ["{ t", "@ s"]),
        ("cat [cat] noun\nnice [nis] adj\n", None, ["c a t", "n i s"]),
        ("cat [cat] n.\nnice [nice] adj.\n", None, ["c a t", "n i c e"]),
        ("cat K AE1 T 90 0.5\nnice N AY1 S 2 0.01\n", None, ["K AE T", "N AY S"]),
        ("cat\t17 6 30\nnice\t20 8 29\n", Some("2"), ["17 6 30", "20 8 29"]),
        (&mostly_rare, None, ["K AE T", "N AY S"]),
        ("cat [cat]\nnice [nis] [nais]\n", None, ["c a t", "n i s"]),
        ("word sounds\ncat K AE1 T\nnice N AY1 S\n", None, ["K AE T", "N AY S"]),
        ("cat\t/²ˈkata/\nnice\t/ˈnis/\n", None, ["k a t a", "n i s"]),
        ("cat = kæt\nnice - nis\n", None, ["k æ t", "n i s"]),
        ("cat | kæt | 9\nnice | nis | 2\n", None, ["k æ t", "n i s"]),
        ("cat\t/²ka'ta/\nnice\t/a²'nis/\n", None, ["k a t a", "a n i s"]),
        ("cat\tm a ²¹⁴\nnice\ts i ²²\n", None, ["m a ²¹⁴", "s i ²²"]),
        ("cat k a | t a\nnice n i | s a\n", None, ["k a | t a", "n i | s a"]),
        (r#"{"a": [], "b": [], "cat": "kæt", "nice": "nis"}"#, None, ["k æ t", "n i s"]),
        ("cat bi:t\nnice ni:s\n", None, ["b i: t", "n i: s"]),
        (r#"{"cat": "K AE1 T", "nice": "N AY1 S"}"#, None, ["K AE T", "N AY S"]),
    ];
    for (text, column, expected) in files {
        let words =
            pronounce(input(text), column).unwrap_or_else(|error| panic!("{text}: {error}"));
        assert_eq!(
            ["cat", "nice"].map(|it| words.sounds(it).unwrap_or_default()),
            expected,
            "{text}"
        );
    }
}

#[test]
fn a_file_that_gives_no_pronunciations_is_refused() {
    let syllables: String = (0..20_001).map(|it| format!("w{it}\ta s{it}\n")).collect();
    let files = [
        ("word,count,ipa\ncat,90,kæt\nnice,12,nis\n", None, "mostly numbers; name or number"),
        ("spelling\tphonology\ncat\tkæt\n", None, "may name the columns"),
        ("CAT\t[CAT]\tk ae t\nNICE\t[NICE]\tn ay s\n", None, "spells the words again"),
        ("CAT [CAT] 1.0 k ae t\nNICE [NICE] 0.5 n ay s\n", None, "mostly numbers"),
        ("cat K AE1 T 90\nnice N AY1 S\n", None, "only some pronunciations end in a number"),
        ("cat 90\nnice 12\n", None, "--sounds-column"),
        ("word,count,ipa\ncat,90,kæt\n", Some("phon"), "\"ipa\""),
        ("cat\nnice\n", None, "--sounds-column"),
        ("", None, "no pronunciations"),
        ("dog D AO1 G\n", None, "no listed word has a pronunciation"),
        ("word,sounds\ncat,\"['K', 'AE1', 'T']\"\n", None, "is a list"),
        (r#"{"cat": ["K", "AE1", "T"]}"#, None, ""),
        ("cat 1.0 K AE1 T\nnice 0.5 N AY1 S\n", None, "mostly numbers"),
        (r#"{"cat": ["K AE1 T", "K AA1 T"], "nice": ["N AY1 S"]}"#, None, "is a list"),
        (&syllables, None, "20000 different sounds"),
    ];
    for (text, column, part) in files {
        let error = pronounce(input(text), column).expect_err(text).to_string();
        assert!(error.contains(part), "{error}");
    }
}

#[test]
fn the_file_may_be_the_dictionary_too() {
    let folder = Folder::new();
    folder.write("spoken", "cat k æ t\nbat b æ t\nchat tʃ æ t\ncheat tʃ iː t\n");
    folder.run("path cat cheat -d spoken --sounds spoken", "").prints("cat -> chat -> cheat\n");
}

#[test]
fn endpoints_need_a_pronunciation_but_no_listing() {
    let pairs = "start,end\nCAT,cheat\ncat,at\nread,reed\ndog,dog\ncat,mute\n";
    let ran = folder().run("solve -d list --sounds spoken --columns status,path", pairs);
    ran.prints(
        "start,end,status,path\nCAT,cheat,found,cat chat cheat\ncat,at,length_mismatch,\n\
         read,reed,found,read reach reed\ndog,dog,unknown_start,\ncat,mute,unknown_end,\n",
    )
    .says("left out 1 listed word with no pronunciation, such as \"mute\"")
    .says("7 different sounds, split at spaces");
}

#[test]
fn path_says_why_there_is_no_ladder() {
    let path = |pair: &str| folder().run(&format!("path {pair} -d list --sounds spoken"), "");
    path("at chat --moves edit").prints("at -> chat\n");
    path("at chat").exits(1).says("numbers of sounds differ");
    path("chat mute").exits(1).says("no pronunciation for mute");
}

#[test]
fn text_between_slashes_is_a_pronunciation_in_words_alone() {
    let folder = folder();
    let words = "words - -d list --sounds spoken --columns length,sounds,neighbours";
    folder
        .run(words, "/R AE1 D/\n/R IY D/\n/ZH IY D/\n/T/\nmute\n")
        .prints(
            "word,length,sounds,neighbours\n/R AE1 D/,3,R AE D,2\n/R IY D/,3,R IY D,1\n\
             /ZH IY D/,3,ZH IY D,2\n/T/,1,T,0\nmute,,,\n",
        )
        .says("do not have: ZH");
    folder
        .run(words, "word id\n/R AE D/ 7\ncat 8\n")
        .prints("word,id,length,sounds,neighbours\n/R AE D/,7,3,R AE D,2\ncat,8,3,K AE T,1\n");
    folder
        .run("solve -d list --sounds spoken --columns status", "start,end\n/R AE D/,read\n/T/,at\n")
        .prints("start,end,status\n/R AE D/,read,invalid\n/T/,at,unknown_start\n");
}

#[test]
fn a_repeated_header_is_a_row_only_if_its_words_have_as_many_sounds() {
    let folder = folder();
    folder.write("spoken", format!("{SPOKEN}src S AO1 R S\ndst D IY1\n"));
    let solve = "solve -d list --sounds spoken --columns hops";
    folder.run(solve, "src,dst\ncat,chat\nsrc,dst\n").prints("src,dst,hops\ncat,chat,1\n");
}

#[test]
fn a_report_tells_sounds_from_letters() {
    let folder = folder();
    folder.run("dict -d spoken --report letters.json", "").exits(0);
    folder.run("dict -d spoken --sounds spoken --report sounds.json", "").exits(0);
    let [letters, sounds] = ["letters.json", "sounds.json"].map(|name| folder.json(name));
    assert_eq!(
        (&letters["words"], &sounds["options"]["sounds"]),
        (&sounds["words"], &"spoken".into())
    );
    assert_ne!(letters["sha256"], sounds["sha256"]);
}

#[test]
fn saved_sounds_come_back_the_same() {
    let words = Dictionary::from_words(["chat", "mute"]).unwrap();
    let spoken = Lists::default().pronounce(&words, input(SPOKEN)).unwrap();
    let folder = Folder::with_words(&["chat", "mute"]);
    folder.write("spoken", SPOKEN);
    let flags = ["-d".into(), folder.path("words"), "--sounds".into(), folder.path("spoken")];
    let engine = Engine::load(&flags.map(Into::into), GivenLists::default()).unwrap();
    let restored = Engine::restore(&[], engine.saved_words()).unwrap();
    assert_eq!(restored.solver().dictionary().sha256(), spoken.sha256());
    assert_eq!(restored.solver().solve("cat", "cheat").hops(), Some(2));
    for damaged in ["", "spaced\ncat", "spaced\ncat\tK\ncat\tK\n", "later\ncat\tK\n"] {
        let mut saved = engine.saved_words();
        saved.3 = Some(damaged.into());
        assert!(Engine::restore(&[], saved).is_err(), "{damaged}");
    }
}

#[test]
fn homophones_take_no_memory_for_links_that_they_do_not_have() {
    let entries = (0..20_000).map(|it| (format!("w{it}"), "S IY")).chain([("tea".into(), "T IY")]);
    let words = Dictionary::from_words(entries.clone().map(|it| it.0)).unwrap();
    let solver = Solver::builder().memory(64 << 20).build(words.with_sounds(entries).unwrap());
    assert_eq!(solver.unwrap().solve("w1", "w2").ladder().unwrap(), ["w1", "tea", "w2"]);
}

#[test]
fn the_commonest_row_gives_the_sounds_where_the_same_file_gives_the_counts() {
    let folder = Folder::new();
    let table = "ortho\tphon\tfreq\nest\tEst\t20,5\nest\tE\t9000\nOr\tOr\t7\nor\tOR\t7\n";
    folder.write("lexique", table);
    folder.write("copy", table);
    let sounds = |rarity| {
        folder.run(&format!("words -d lexique --sounds lexique {rarity} --columns sounds"), "")
    };
    sounds("--rarity ./lexique").prints("word,sounds\nest,E\nor,O R\n");
    sounds("--rarity copy").prints("word,sounds\nest,E s t\nor,O R\n");
}
