//! Dictionaries as people save them.

use wordladder::{Dictionary, DictionaryReader, Input, WordListFormat};

use crate::support::{Folder, dribble, gzip, input, utf_16, zstd};

fn joined(dictionary: &Dictionary) -> String {
    dictionary.words().collect::<Vec<_>>().join(" ")
}

fn words_of(list: impl AsRef<[u8]>) -> String {
    joined(
        &Dictionary::read(Input::new("list", dribble(list.as_ref().into(), vec![1, 3]))).unwrap(),
    )
}

#[test]
fn each_form_gives_the_same_words_and_is_named() {
    let forms = [
        ("cat\ndog\némeu", ""),
        ("\u{feff}# pets\r\n\r\n\"CAT\"\r\n 'DOG' \r\nE\u{301}MEU,\r\nCAT\r\n", ""),
        ("cat\rice cream\rdog\rémeu\r", "skipped 1 entry"),
        ("cat , dog,\némeu", "commas or spaces"),
        ("cat dog émeu", "commas or spaces"),
        ("\"cat\",\"ice cream\",\"dog\",\"émeu\"", "ice cream"),
        ("['cat', 'dog', 'émeu']", "commas or spaces"),
        (r#"["cat", "dog", null, "\u00e9meu"]"#, "a JSON array"),
        (r#"[{"word": "cat", "n": 1}, {"word": "dog"}, {"word": "émeu"}]"#, "a JSON array"),
        (r#"{"about": "pets", "list": ["cat", "dog", "émeu"]}"#, "the array in a JSON object"),
        (r#"{"cat": [1], "dog": [2], "émeu": 3}"#, "keys"),
        ("3\ncat/SM\ndog po:noun\n\tcomment\némeu/S\tx", "Hunspell"),
        ("3\ncat\ndog\némeu", "Hunspell"),
        ("n,Word,sense\n1,cat,\"a pet,\nfurry\"\n2,dog,\n3,émeu,bird", "column 2"),
        ("cat\ta pet\ndog\t\"the other\némeu\tbird", "column 1"),
        ("cat 90\ndog  8.5e-3\némeu 1", "column 1"),
        ("cat\tNA\ndog\t5\némeu\t3", "column 1"),
        ("cat 5\nice cream 7\ndog 6\némeu 1", "ice cream"),
        ("sep=;\ncat;5;\ndog;6;\némeu;7;", "column 1"),
        (",0\n0,cat\n1,dog\n2,émeu", "column 2"),
        ("\"word\"\t\"n\"\n\"1\"\t\"cat\"\t5\n\"2\"\tdog\t6\n\"3\"\témeu\t7", "column 2"),
        ("# pets\n```json\n[\"cat\",\n\"dog\", \"émeu\"]\n```", "a JSON array"),
        ("[cat, dog, émeu]", "commas or spaces"),
        ("My list\nMay, 2026\nword,n\ncat,1\ndog,2\némeu,3", "a header"),
        ("// pets\n[\"cat\", \"dog\", \"émeu\"]", "a JSON array"),
        ("term;count\ncat;9\ndog;8\némeu;1", "column 1"),
    ];
    for (list, note) in forms {
        let dictionary = Dictionary::read(input(list)).unwrap();
        assert_eq!(joined(&dictionary), "cat dog émeu", "{list:?}");
        let notes = dictionary.notes().join("\n");
        assert!(notes.contains(note) && notes.is_empty() == note.is_empty(), "{list:?}: {notes}");
    }
}

#[test]
fn encodings_and_compression_are_known_by_content() {
    let text = "café\nthé\n";
    let utf_16 = utf_16(&format!("\u{feff}{text}"), u16::to_be_bytes);
    for bytes in [gzip(text.as_bytes()), zstd(&utf_16), b"caf\xe9\nth\xe9".into()] {
        assert_eq!(words_of(bytes), "café thé");
    }
    let not_meant = input(b"caf\xe9\nth\xe9").encoding("utf-16le").unwrap();
    assert_eq!(joined(&Dictionary::read(not_meant).unwrap()), "café thé");
    let despite_the_label = input(text).encoding("cp1251").unwrap();
    assert_eq!(joined(&Dictionary::read(despite_the_label).unwrap()), "café thé");
}

#[test]
fn words_that_look_like_structure_stay_words() {
    assert_eq!(words_of("2\n007\n010\n"), "007 010 2");
    assert_eq!(words_of("11 12\n13 14\n"), "11 12 13 14");
    assert_eq!(words_of("[11, 1.50]"), "1.50 11");
    assert_eq!(words_of("word\nward\n"), "ward word");
    assert_eq!(words_of("ward, word, cord\n"), "cord ward word");
    assert_eq!(words_of("cat,dog,42\n"), "42 cat dog");
    assert_eq!(words_of("a word b\nc d e\n"), "a b c d e word");
    assert_eq!(words_of("1080\nand/or\ncat\n"), "1080 and/or cat");
    assert_eq!(words_of("[a\n[b\n"), "[a [b");
}

#[test]
fn the_form_can_be_given() {
    let read = |format, list| {
        joined(&DictionaryReader::default().dict_format(format).read(input(list)).unwrap())
    };
    assert_eq!(read(WordListFormat::Lines, "a b\nc d\ne"), "e");
    assert_eq!(read(WordListFormat::Words, "a 1\nb 2"), "1 2 a b");
    assert_eq!(read(WordListFormat::Table, "word\ncat\n"), "cat");
}

#[test]
fn plain_words_are_a_choice() {
    let plain = |words: &[&str]| {
        joined(&DictionaryReader::default().plain_words(true).from_words(words).unwrap())
    };
    assert_eq!(plain(&["Aaron", "cat's", "r2d2", "NATO", "été", "字", "हिंदी"]), "été हिंदी 字");
    assert_eq!(plain(&["CAT", "MAßE", "CAT'S"]), "cat maße");
    let folder = Folder::with_words(&["Aaron", "cat", "mat", "rat"]);
    folder.write("avoid", "Mat\nhat\n");
    folder
        .run("dict --words -d words", "")
        .says("kept 1 entry with capitals")
        .says("--plain-words");
    folder.run("dict --words -d words --plain-words --avoid avoid", "").prints("cat\nrat\n");
}

#[test]
fn a_bad_list_is_refused_by_name() {
    let cases: [(&[u8], &str); 6] = [
        (b"", "list: the dictionary has no words"),
        (b"# only a comment", "no words"),
        (b"[\"cat\",\n\"dog\"", "JSON, but EOF while parsing a list at line 2"),
        (b"cat\ndog\0\n", "list, line 2: this is a binary file"),
        (b"word,sense\ncat,\"open\ndog,x\n", "list, line 2: a quote opens"),
        (&gzip(b"cat\ndog\n")[..14], "cut off"),
    ];
    for (list, expected) in cases {
        let folder = Folder::new();
        folder.write("list", list);
        folder.run("dict -d list", "").refuses(expected);
    }
    let endless = Dictionary::read(Input::new("in", std::io::repeat(b'\n')));
    assert!(endless.unwrap_err().to_string().contains("the limit is 128 MiB"));
}

#[test]
fn the_built_in_words_never_change() {
    let facts =
        |name| Dictionary::built_in(name).map(|words| (words.len(), words.sha256())).unwrap();
    assert_eq!(
        facts("english"),
        (111_593, "6b8e005d181e3fc0b19aed1a699ff95e9ff2de4b504e1a30c1ba2dd0aa973355".into())
    );
    assert_eq!(
        facts("english-common"),
        (39_095, "c3761ba7c6808251ede94cea96164307fcd4e8d0af87e61554850933a78e8448".into())
    );
}

#[test]
fn a_file_wins_over_a_built_in_name() {
    let folder = Folder::new();
    folder.write("english", "own\n");
    folder.run("dict --words", "").prints("own\n");
}
