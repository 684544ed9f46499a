//! Dictionaries as people save them.

use wordladder::{Dictionary, Input, ListSource, Lists, WordListFormat};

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
        ("['cat', 'dog', 'émeu']", "quoted words"),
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
        ("11111\tcat\n11112\tdog\n11113\témeu", "column 2"),
        ("1-1 cat\n1-2 dog\n2-1 émeu", "column 2"),
        ("    120 cat\n     17 dog\n      9 émeu\n      2 ice cream", "ice cream"),
        ("1. cat\n2. dog\n3. émeu", "column 2"),
        ("Pets:\n- cat\n- dog\n- émeu", "1 title line"),
        ("1 36.5 cat noun\n2 20.1 dog verb\n3 9.75 émeu noun", "column 3"),
        ("cat 1,200\ndog 3,400\némeu 12,000", "column 1"),
        ("cat;2;2,5\ndog;2;1,5\némeu;4;0,5", "column 1"),
        ("cat:12\ndog:7\némeu:1", "column 1"),
        ("Word frequency list\n1 cat 50\n2 dog 40\n3 émeu 7", "column 2"),
        ("Wort Anzahl\ncat 50\ndog 40\némeu 7", "a header"),
        ("CAT a pet, furry [n -S]\nDOG to follow, closely [v]\nÉMEU a bird, tall [n]", "column 1"),
        ("Words (2019), defined\n\nCAT\ta pet\nDOG\tto follow\nÉMEU\ta bird", "1 title line"),
        ("cat - a pet\ndog - to follow\némeu - a bird", "column 1"),
        ("cat: a pet\ndog: to follow\némeu: a bird", "column 1"),
        ("term,definition\ncat,a pet\ndog,to follow\némeu,a bird", "a header"),
        ("English\tFrench\ncat\tchat\ndog\tchien\némeu\témeu", "a header"),
        (";;; # notes\nCAT  K AE1 T\nDOG  D AO1 G\nDOG(1)  D AA1 G\nÉMEU  IY1 M Y UW0", "column 1"),
        ("| word | n |\n|---|--:|\n| cat | 1 |\n| dog | 2 |\n| émeu | 3 |", "a header"),
        ("term,n\ncat,1\ndog,2\nterm,n\némeu,3", "a header"),
        ("900 # by volunteers\ncat/7,12\ndog/3 st:dog\némeu/1", "Hunspell"),
        ("{\"word\": \"cat\"}\n{\"word\": \"dog\"}\n{\"word\": \"émeu\"}", "JSON Lines"),
        (r#"[["cat", 9], ["dog", 4], ["émeu", 1]]"#, "a JSON array"),
        (
            "/* it's [a] list */\nexport const W: string[] = [\n'cat', // pet\n'dog', '\\u00e9meu',\n];",
            "quoted",
        ),
        ("WORDS = {\"cat\", \"dog\", \"émeu\"}", "quoted words"),
        (
            "Made by a tool\nhttp://tool.example\nFree for all to use\n---\ncat\ndog\némeu\ncat",
            "line 4",
        ),
        (
            "Title: Pets\n*** START OF THE EBOOK ***\ncat\ndog\némeu\n*** END OF THE EBOOK ***\nlicence",
            "Gutenberg",
        ),
        (
            "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA1\n\n1\tcat\n2\tdog\n3\témeu\n-----BEGIN PGP SIGNATURE-----\nxyz",
            "PGP",
        ),
        ("word,n\ncat,1\ndog,2\némeu,3\nTotal,6", "a total"),
        ("word,n\ncat,1\nDog,2\némeu,3\nTOTAL:,6", "a total"),
        ("n,word\n1,cat\n2,dog\n3,émeu\n6,TOTAL", "a total"),
        ("word,n\nCAT,1\nDOG,2\nÉMEU,3\nTOTALS:,6\n,\n,", "a total"),
        ("CAT\tA PET\ndog\tto follow\némeu\ta bird\ndog\ta pet", "with its words"),
        ("Pets\t\t\ncat\t9\tn\ndog\t8\tv\némeu\t1\tn", "a header"),
        ("cat,\ndog,to follow\némeu,a bird\ndog,a pet\ndog,a cad", "a table with its words"),
        ("Pets\ncat 9\ndog 8\némeu 1", "1 title line (from \"Pets\")"),
        (" name \n------\n cat\n dog\n émeu\n(3 rows)\n", "a heading that ends on line 2"),
        ("0,1\ncat,9\ndog,8\némeu,1", "a header"),
        ("words <- c(\"cat\", \"dog\", \"émeu\")", "quoted words"),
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
fn compression_and_byte_order_marks_are_known_by_content_but_no_encoding_is() {
    let text = "café\nthé\n";
    let utf_16 = utf_16(&format!("\u{feff}{text}"), u16::to_be_bytes);
    for bytes in [gzip(text.as_bytes()), zstd(&utf_16)] {
        assert_eq!(words_of(bytes), "café thé");
    }
    let said = Dictionary::read(input(b"tea\ncaf\xe9\n")).unwrap_err().to_string();
    assert!(said.contains("line 2") && said.contains("--encoding"), "{said}");
}

#[test]
fn an_encoding_touches_only_the_file_that_it_is_for() {
    let folder = Folder::new();
    let (old, old_pairs) = (b"\xe0\xe0\n\xe0\xe1\n\xe1\xe1\n", b"start,end\n\xe0\xe0,\xe1\xe1\n");
    folder.write("old", old);
    folder.write("new", "аа\nаб\nбб\n");
    std::fs::create_dir(folder.path("day=1")).unwrap();
    folder.write("day=1/old.csv", old_pairs);
    folder.write("old.csv", old_pairs);
    folder.write("new.csv", "start,end\nаа,бб\n");
    let solved = [
        "solve new.csv -d old --encoding ./old=cp1251",
        "solve old.csv -d new --encoding cp1251",
        "solve old.csv -d old --encoding koi8-r --encoding .=cp1251",
        "solve day=1 -d new --encoding cp1251",
        "solve day=1 new.csv -d new --encoding day=1/old.csv=cp1251",
        "solve -d new --encoding cp1251",
        "solve -d new --encoding -=cp1251",
        "generate --rows 1 --pairs new.csv -d old --rarity ./old --encoding cp1251",
        "generate --rows 1 --pairs old.csv -d new --encoding old.csv=cp1251",
    ];
    for command in solved {
        let ran = folder.run(&format!("{command} --columns path"), old_pairs).exits(0);
        assert!(ran.out.ends_with(",аа аб бб\n"), "{command}: {}", ran.out);
    }
    let own = folder.run("words old -d ./old --encoding cp1251 --columns listed", "");
    own.prints("word,listed\nаа,true\nаб,true\nбб,true\n");
    let refused = [
        ("solve new.csv -d old --encoding cp1251", "--encoding old="),
        ("dict -d new --avoid old --encoding utf-8", "--encoding old="),
        ("generate --rows 1 --after old.csv -d old --encoding cp1251", "--encoding old.csv="),
        ("dict -d new --encoding old=cp1251", "\"old\", which this run does not read"),
        ("solve day=1 -d new --encoding day=1/odd.csv=cp1251", "does not read"),
        ("dict -d new --encoding cp1251 --encoding koi8-r", "FILE=LABEL"),
        ("dict --encoding klingon", "klingon"),
    ];
    for (command, expected) in refused {
        folder.run(command, "").refuses(expected);
    }
}

#[test]
fn remarks_are_dropped() {
    let lists = [
        "cat # a pet, furry\ndog\t# loyal\nemu #bird\n",
        "cat, dog, # pets\nemu # a bird\n",
        "word,n # counted\ncat,5 # once, or twice\ndog,2\nemu # none\n",
        "word\t#\tsense\ncat\t1\tthe # sign\ndog\t#N/A\ta pet\nemu\t3\ta bird\n",
        "| # | word |\n|---|---|\n| 1 | cat |\n| 2 | dog |\n| 3 | emu |\n",
        r#"["cat", "a \" # b", "dog", "emu"]"#,
    ];
    for list in lists {
        assert_eq!(words_of(list), "cat dog emu", "{list:?}");
    }
    assert_eq!(words_of("c#\nf# # a note\n"), "c# f#");
}

#[test]
fn a_veto_is_never_skipped() {
    let words = Dictionary::from_words(["bal", "lay", "mat", "ram", "term", "word"]).unwrap();
    let avoid = |name, list: &str| {
        let list = Input::new(name, std::io::Cursor::new(list.to_owned()));
        Lists::default().avoid(&words, list).map(|left| joined(&words.without(&left)))
    };
    let clear = [
        "mat # a player complained\nram\n",
        "mat\nice cream\nram\ns&m\na$$\nrock 'n' roll\n",
        "word,reason\nmat,too dull\nram,\n",
        "word\nmat\nram\n",
        "mat\ttoo dull\nram\ta complaint\n",
        ",0\n0,mat\n1,ram\n",
        "mat 12\nram 7\n",
        "- mat\n- ram\n",
        "2\nmat/S\n ram\n",
    ];
    for list in clear {
        assert_eq!(avoid("list.csv", list).expect(list), "mat ram", "{list:?}");
    }
    let unclear =
        ["mat (dull)", "mat - dull", "mat 2027", "mat\tdull", "mat,ram", "*mat*", "mat#x", "3.mat"];
    for line in unclear {
        let said = avoid("list", &format!("bal\nlay\n{line}\nram\nword\n")).expect_err(line);
        assert!(said.to_string().contains("\"mat") || line == "*mat*", "{said}");
        assert!(Lists::default().avoid(&words, ListSource::words([line])).is_err(), "{line}");
    }
    let headed = [
        "term\nmat\nram\n",
        "mat\n---\nram\n",
        "mat (dull)\n",
        "mat (a)\nram (b)\nlay\n",
        "mat\tram\nbal\tlay\n",
        "Mat\nram\ttoo dull\nbal\ttoo odd\n",
        "Mat,Dull\nram,too dull\nbal,too odd\nlay,too rude\n",
        "word,reason\nram,too dull\nMat\nbal,too odd\n",
        "word,reason\nram,too dull\n,mat\n",
    ];
    for list in headed {
        let said = avoid("list.csv", list).expect_err(list).to_string();
        assert!(said.contains("one word a line"), "{list:?}: {said}");
    }
}

#[test]
fn a_phrase_that_only_spaces_set_off_never_gives_its_first_word() {
    let lists = [
        "ICE CREAM a dessert\nCAT a small animal\nBAT a flying animal\n",
        "CAT A small animal\nVITAMIN A A nutrient\nBAT A flying animal\n",
        "cat noun 5\nice cream noun 7\nbat noun 90\ncat verb 1\n",
    ];
    for list in lists {
        let said = Dictionary::read(input(list)).expect_err(list).to_string();
        assert!(said.contains("a word or with a phrase") && said.contains("--dict-format"));
        let table = Lists::default().dict_format(WordListFormat::Table).dictionary(input(list));
        assert_eq!(joined(&table.unwrap()), "bat cat", "{list:?}");
    }
    assert_eq!(words_of("CAT A pet\nBAT A flier\nDOG To follow\n"), "bat cat dog");
}

#[test]
fn an_affix_file_gives_the_spelling() {
    let folder = Folder::new();
    folder.write("nl.aff", "SET UTF-8\nOCONV 2\nOCONV ĳ ij\nOCONV ĳĳ y # longer\n");
    folder.write("nl.dic", "3\ntĳd/A\nwijk\naĳĳĳ\n");
    folder.run("dict --words -d nl.dic", "").prints("ayij\ntijd\nwijk\n");
    folder.write("nl.aff", "SET ISCII-DEVANAGARI\n");
    folder.run("dict --words -d nl.dic", "").refuses(".aff file's SET ISCII-DEVANAGARI");
}

#[test]
fn a_column_name_above_a_sorted_list_is_no_word() {
    let words: Vec<String> = ('a'..='l').map(|letter| format!("{letter}at")).collect();
    for name in ["Words", "lemma", "term", "x"] {
        assert_eq!(words_of(format!("\"{name}\"\n{}", words.join("\n"))), words.join(" "));
    }
}

#[test]
fn words_that_look_like_structure_stay_words() {
    assert_eq!(words_of("term\ntern\n"), "term tern");
    assert_eq!(words_of("2\n007\n010\n"), "007 010 2");
    assert_eq!(words_of("11 12\n13 14\n"), "11 12 13 14");
    assert_eq!(words_of("[11, 1.50]"), "1.50 11");
    assert_eq!(words_of("word\nward\n"), "ward word");
    assert_eq!(words_of("cat 9\nword 5\ndog 3\n"), "cat dog word");
    assert_eq!(words_of("ward, word, cord\n"), "cord ward word");
    let wrapped: String = (100..200).map(|it| format!("w{it},")).collect();
    assert!(words_of(format!("{wrapped}word\nwore,worn\n")).starts_with("w100 w101"));
    assert_eq!(words_of("cat,dog,42\n"), "42 cat dog");
    assert_eq!(words_of("a word b\nc d e\n"), "a b c d e word");
    assert_eq!(words_of("1080\nand/or\ncat\n"), "1080 and/or cat");
    assert_eq!(words_of("[a\n[b\n"), "[a [b");
}

#[test]
fn keys_that_number_the_words_are_refused() {
    for list in [r#"{"0": "cat", "1": "dog"}"#, r#"{"word": {"3": "cat"}, "n": {"3": 9}}"#] {
        let said = Dictionary::read(input(list)).expect_err(list).to_string();
        assert!(said.contains("only number the words"), "{said}");
    }
    assert_eq!(words_of(r#"{"4711": "front", "0815": "back"}"#), "0815 4711");
    let numbers: String = (0..100).map(|it| format!(r#""{it}": "numeral", "#)).collect();
    assert!(words_of(format!(r#"{{{numbers}"cat": "noun"}}"#)).ends_with(" 99 cat"));
}

#[test]
fn lock_codes_are_words_unless_they_ascend() {
    assert_eq!(words_of("4711 front\n0815 back\n9021 shed\n"), "0815 4711 9021");
    assert_eq!(words_of("0815 back\n4711 front\n9021 shed\n"), "back front shed");
    assert_eq!(words_of("count,name\n47,front\n15,back\n90,shed\n"), "back front shed");
}

#[test]
fn a_lone_column_name_is_known_by_the_order_or_the_file_name() {
    let letters = "a b c d e f g h i j";
    assert_eq!(words_of(format!("word {letters}").replace(' ', "\n")), letters);
    let column = Dictionary::read(Input::new("list.csv", &b"Word\nward\ncord\n"[..])).unwrap();
    assert_eq!(joined(&column), "cord ward");
    for (list, words) in [("0\nward\ncord\n", "cord ward"), ("0\n1\n10\n", "0 1 10")] {
        let column = Dictionary::read(Input::new("list.csv", list.as_bytes())).unwrap();
        assert_eq!(joined(&column), words);
    }
}

#[test]
fn a_list_of_unclear_form_is_refused_with_a_line() {
    let tagged: String = ('a'..='z').map(|it| format!("{it}at\\N\n")).collect();
    let sorts: String = (0..30).map(|n| format!("{n}\tnoun\tw{n}\n")).collect();
    let cases = [
        ("cat,feline\ndog,canine\nemu,bird\n", "line 1"),
        ("first3,other3\ncat,dog\nemu,fox\nant,bee\n", "first3"),
        ("Some pets:\ncat dog emu fox\nant bee gnu yak\n", "Some pets"),
        ("cat a small furry pet\ndog to follow closely\n", "cat a small"),
        ("ice\nice cream\nice age\nsea\nsea lion\nsea salt\n", "line 2"),
        ("It was late. Nobody came (not one).\n", "It was late"),
        ("ant\nbee 2\ncat\ndog 5\nemu\nfox 1\ngnu\n", "line 2"),
        ("const words = `cat\ndog\nemu\nfox`;\n", "const words"),
        ("<?xml?>\n<w>cat</w>\n<w>dog</w>\n", "<?xml"),
        ("95 cat\n80 dog\n72 emu\n40 fox\n11 gnu\n", "counts or lock codes"),
        ("1 cat noun\n2 ice cream noun\n3 dog noun\n", "line 1: this may begin with a word or"),
        ("CAT: a pet\nICE CREAM: a dessert\nBAT: a flier\n", "what separates the cells"),
        ("aah\ncat 9\ndog 800\nemu 1\n", "a title or a word"),
        ("ICE CREAM a dessert\n", "ICE CREAM"),
        ("[('cat', 9), ('dog', 4)]\n", "not clear"),
        ("('cat', 9)\n('dog', 4)\n('emu', 1)\n", "may be code"),
        (&tagged, "aat"),
        (&sorts, "few different words"),
    ];
    for (list, expected) in cases {
        let said = Dictionary::read(input(list)).expect_err(list).to_string();
        let parts = [expected, "--dict-format", "--dict-column"];
        assert!(parts.iter().all(|part| said.contains(part)), "{list:?}: {said}");
    }
}

#[test]
fn the_column_can_be_given() {
    let read = |column, list| Lists::default().dict_column(column).dictionary(input(list));
    let cases = [
        ("fr", "en,fr\ncat,chat\ndog,chien\n"),
        ("2", "cat,chat\ndog,chien\n"),
        ("3", "n\tword\tfr\n1\tcat\tchat\n2\tdog\tchien\n"),
        ("FR", "My pets\nen fr\ncat chat\ndog chien\n"),
        ("fr", "fr\nchat\nchien\n"),
        ("1", "chat\\N\nchien\\NV\n"),
        ("fr", r#"{"en": ["cat"], "fr": ["chat", "chien"]}"#),
        ("fr", r#"[{"en": "cat", "fr": "chat"}, {"fr": "chien"}]"#),
    ];
    for (column, list) in cases {
        assert_eq!(joined(&read(column, list).expect(list)), "chat chien", "{list:?}");
    }
    for column in ["de", "3"] {
        let said = read(column, "en,fr\ncat,chat\n").unwrap_err().to_string();
        assert!(said.contains(r#"is not among the columns: "en", "fr""#), "{said}");
    }
}

#[test]
fn an_affix_file_gives_the_encoding_and_the_forbidden_words() {
    let cases: [(&str, &[u8]); 4] = [
        ("FORBIDDENWORD !", b"2\n\xb3an/M\nlan/M!\n"),
        ("FLAG long\nFORBIDDENWORD ab", b"2\n\xb3an/xabx\nlan/xxab\n"),
        ("FLAG num\nFORBIDDENWORD 1", b"2\n\xb3an/11,21\nlan/7,1\n"),
        ("AF 2\nAF M\nAF M!\nFORBIDDENWORD !", b"2\n\xb3an/1\nlan/2\n"),
    ];
    for (settings, stems) in cases {
        let folder = Folder::new();
        folder.write("pl.aff", format!("SET ISO8859-2\n{settings}\n"));
        folder.write("pl.dic", stems);
        folder.run("dict --words -d pl.dic", "").prints("łan\n");
    }
}

#[test]
fn stems_that_are_no_words_alone_are_left_out() {
    let rules = "\
        SFX S Y 2\nSFX S 0 0 [^sx]\nSFX S 0 s .\nSFX V Y 1\nSFX V er er/S [a-]i.er\n\
        SFX C Y 1\nSFX C 0 0/o .\nPFX P Y 1\nPFX P 0 0 é\n";
    let stems = "11\nchat/Sn\nnoix/Sn\naimer/Vn\nfumer/Vn\nfach/o\nbund/Cn\nroh/n\nroh\n\
        été/Pn\nami/Pn\nhaus/So\n";
    for needs_affix in ["NEEDAFFIX", "PSEUDOROOT"] {
        let folder = Folder::new();
        folder.write(
            "x.aff",
            format!("\u{feff}SET UTF-8\r\n{rules}{needs_affix} n\nONLYINCOMPOUND o"),
        );
        folder.write("x.dic", stems);
        let ran = folder.run("dict --words -d x.dic", "");
        ran.prints("aimer\nchat\nroh\nété\n").says("less 7 that are no words alone");
    }
}

#[test]
fn an_escaped_backslash_begins_no_other_escape() {
    let lists = [
        r#"["a\\'", "a\\x41", "a\""]"#,
        r#"{"a\\'": 1, "a\\x41": 2, "a\"": 3}"#,
        "\"a\\\\'\"\n\"a\\\\x41\"\n\"a\\\"\"\n",
        r#"W = ['a\\\'', 'a\\x41', '\x61"']"#,
    ];
    for list in lists {
        assert_eq!(words_of(list), r#"a" a\' a\x41"#, "{list}");
    }
    let deep = format!(r#"{{"cat": {{"a": {}{}}}, "dog": 1}}"#, "[".repeat(200), "]".repeat(200));
    assert_eq!(words_of(deep), "cat dog");
}

#[test]
fn a_cell_is_never_cut_short() {
    let read = |column, list: &str| Lists::default().dict_column(column).dictionary(input(list));
    for between in ["\t", ",", " ", "  "] {
        for header in ["", "word_sounds\n"] {
            let list = format!("{header}cat_K AE1 T\nbats_B AE1 T S\ndog_D AO1 G\n");
            let said = read(Some("2"), &list.replace('_', between)).expect_err(&list).to_string();
            assert!(said.contains("column 2 holds pronunciations") && said.contains("--sounds"));
        }
    }
    let refused = [
        (Some("ipa"), "word\tipa\ncat\tk æ t\na\tə\ndog\td ɒ g\n", "pronunciations"),
        (None, "K AE1 T\tcat\nB AE1 T\tbat\nD AO1 G\tdog\n", "pronunciations"),
        (None, "ice cream\t5\nsea lion\t9\nhot dog\t2\n", "phrases"),
        (None, "ice cream, 5\nsea lion, 9\nhot dog, 2\n", "phrases"),
        (Some("2"), "CAT small furry pet\nDOG loyal pet\nEMU very tall grey bird\n", "phrases"),
    ];
    for (column, list, what) in refused {
        let said = read(column, list).expect_err(list).to_string();
        assert!(said.contains(&format!("holds {what}, not words")), "{list:?}: {said}");
    }
    assert_eq!(joined(&read(Some("2"), refused[1].1).unwrap()), "bat cat dog");

    let words: Vec<String> = ('a'..='l').map(|letter| format!("{letter}at")).collect();
    for rest in ["[æt] n. a thing", "- a thing", "K AE1 T"] {
        let entries = words.iter().map(String::as_str).chain(["ice cream"]);
        let list: String = entries.map(|entry| format!("{entry} {rest}\n")).collect();
        assert_eq!(words_of(list), words.join(" "), "{rest}");
    }
}

#[test]
fn headings_between_rows_are_not_words() {
    for rest in [" [eibl] adj. having the power", "\tto do", ",a thing done", " 12", " - a thing"] {
        let section = |letter: char| {
            let heading = letter.to_ascii_uppercase();
            format!("{heading}\n{letter}d{rest}\n{letter}m{rest}\n{letter}y{rest}\n")
        };
        let list = Dictionary::read(input(['a', 'b', 'c'].map(section).concat())).unwrap();
        assert_eq!(joined(&list), "ad am ay bd bm by cd cm cy", "{rest:?}");
        assert!(list.notes()[0].contains("3 headings (from \"A\")"), "{:?}", list.notes());
    }
    let rows = "cat\ta pet\n".repeat(2).replacen("cat", "ant", 1) + &"dog\tto follow\n".repeat(30);
    assert_eq!(words_of(format!("{rows}Birds\nemu\nI\tmyself\n")), "ant cat dog emu i");
    assert_eq!(words_of("A\nable\nB\nbad\n"), "a able b bad");
}

#[test]
fn advice_about_a_choice_of_lists_works() {
    let cases = [
        (
            r#"{"answers": ["cat"], "guesses": ["dog"]}"#,
            r#"any of "answers", "guesses""#,
            "guesses",
        ),
        (r#"{"version": 1, "words": {"dog": 2}}"#, r#"any of "version", "words""#, "words"),
        (r#"{"language": "en", "counts": {"dog": 2}}"#, r#"any of "language", "counts""#, "counts"),
        (r#"{"data": {"words": ["dog"]}}"#, r#"any of "data""#, "data"),
        (r#"{"data": {"a": ["cat"], "b": ["dog"]}}"#, r#"any of "data""#, "data.b"),
        (r#"[{"en": "dog", "fr": "chien"}]"#, "no \"word\"", "en"),
        ("A = ['cat', 'emu']\nALL_B = ['dog']\n", "line 2: this code is more than one", "ALL_B"),
        ("A = ['cat', 'emu']\nB = ['dog']\n", "by its name or number", "2"),
    ];
    for (list, expected, column) in cases {
        let said = Dictionary::read(input(list)).expect_err(list).to_string();
        assert!(said.contains(expected) && said.contains("with --dict-column"), "{said}");
        let chosen = Lists::default().dict_column(column).dictionary(input(list));
        assert_eq!(joined(&chosen.expect(list)), "dog");
    }
}

#[test]
fn advice_names_the_flags_that_help() {
    let run = |words: &[&str]| Folder::with_words(words).run("words -d words --columns rarity", "");
    run(&["cat", "dog", "zzyzx"]).refuses("a list of counts, or --rarity english");
    run(&["What", "you", "Yes", "cat's"]).says(r#"such as "What", "Yes", "cat's"; --plain-words"#);
}

#[test]
fn advice_fits_the_part_that_a_list_plays() {
    let folder = Folder::with_words(&["cat", "cot", "cut"]);
    folder.write("no--plain-words.txt", "Cot, dog");
    folder.write("columns", "cat,feline\ndog,canine\nemu,bird\n");
    let ran = folder.run("dict --words -d words --avoid no--plain-words.txt", "");
    assert_eq!(ran.err, "note: no--plain-words.txt: read as words separated by commas or spaces\n");
    for flag in ["--avoid", "--no-shortcut-in"] {
        let run = |list| folder.run(&format!("generate --rows 1 -d words {flag} {list}"), "");
        run("columns").refuses("\"cat,feline\"; save it with one word a line");
        run("cord").refuses(&format!("{flag} takes a file of words"));
        assert!(!run("no--plain-words.txt").err.contains("--dict-format"));
    }
    folder
        .run("dict -d words --avoid words", "")
        .refuses("words: the dictionary has no words left");
}

#[test]
fn a_list_too_large_for_the_memory_is_refused_as_it_is_read() {
    let read = |list: String| Lists::default().memory(24 << 20).dictionary(input(list));
    for list in [format!("word{}\ncat\n", ",".repeat(17 << 20)), "a\n".repeat(1 << 20)] {
        let said = read(list).unwrap_err().to_string();
        assert!(said.contains("just to be read, this list needs --memory"), "{said}");
    }
}

#[test]
fn case_can_be_kept_or_turkish() {
    let folder = Folder::with_words(&["pER", "per", "peR", "mER", "aσ", "KIR", "KİL", "kir"]);
    for strategy in ["pair", "block"] {
        let solve = |flags, pair| {
            let command = format!("solve -d words --strategy {strategy} --columns path {flags}");
            folder.run(&command, format!("start,end\n{pair}\n")).out
        };
        assert!(solve("--case keep", "mER,per").ends_with(",mER pER peR per\n"));
        assert!(solve("--case keep", "aς,bσ").ends_with(",aς aσ bσ\n"));
        assert!(solve("--case turkish --upper", "SIR,kil").ends_with(",SIR KIR KİR KİL\n"));
    }
    folder.run("path mER peR -d words --case keep", "").prints("mER -> pER -> peR\n");
    folder.run("path KIR KİL -d words --case turkish", "").prints("KIR -> KİR -> KİL\n");
    for command in ["solve", "path per peR"] {
        let ran = folder.run(&format!("{command} -d words --case keep --upper"), "");
        ran.refuses("--upper cannot go with --case keep");
    }
}

#[test]
fn the_form_can_be_given() {
    let read = |format, list| {
        joined(&Lists::default().dict_format(format).dictionary(input(list)).unwrap())
    };
    assert_eq!(read(WordListFormat::Lines, "a b\nc d\ne"), "e");
    assert_eq!(read(WordListFormat::Words, "a 1\nb 2"), "1 2 a b");
    assert_eq!(read(WordListFormat::Table, "word\ncat\n"), "cat");
}

#[test]
fn plain_words_are_a_choice() {
    let plain = |words: &[&str]| {
        let words = ListSource::words(words.iter().copied());
        joined(&Lists::default().plain_words(true).dictionary(words).unwrap())
    };
    assert_eq!(plain(&["Aaron", "cat's", "r2d2", "NATO", "été", "字", "हिंदी"]), "été हिंदी 字");
    assert_eq!(plain(&["CAT", "MAßE", "CAT'S"]), "cat maße");
    assert_eq!(plain(&["CAT", "DOG", "O'ER", "zzz", "Aaron"]), "cat dog zzz");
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
        facts("english-clean"),
        (111_341, "31366866e31158a10d4b989d46ec5c6516727fc8db5fcaca837de62934dd0728".into())
    );
    assert_eq!(
        facts("english-common"),
        (39_095, "c3761ba7c6808251ede94cea96164307fcd4e8d0af87e61554850933a78e8448".into())
    );
    assert_eq!(
        facts("english-base"),
        (5_211, "1e3c5ccc853e468ccc693f207f2c601e9f1c693e839f423e367e941ab2c21396".into())
    );
    assert_eq!(
        facts("offensive"),
        (3_184, "d92ea4e0a4d0ce7cc9e4ba390ecc2b3659b51399d9d3de77d65dd0266022fcc6".into())
    );
}

#[test]
fn english_clean_lacks_only_offensive_words() {
    let [clean, english, offensive] =
        ["english-clean", "english", "offensive"].map(|name| Dictionary::built_in(name).unwrap());
    assert!(english.without(&clean).without(&offensive).is_empty());
    assert!(clean.words().all(|word| clean.rarity(word) == english.rarity(word)));
    assert!(["balls", "screw", "spices"].iter().all(|word| clean.contains(word)));
}

#[test]
fn no_endpoint_drawn_from_english_clean_is_offensive() {
    let folder = Folder::new();
    folder.write("copy", folder.run("dict --words", "").out);
    folder.write("ends", "hell\nbell\nwell\n");
    folder.write("veto", "cat\n");
    folder.write("few", "bell\nhell\nwell\n");
    let pairs = |flags: &str| {
        let ran = folder.run(&format!("generate --rows 3 --endpoints ends {flags}"), "");
        ran.out.lines().count() - 1
    };
    let clean = ["", "--avoid veto --max-rarity 3", "-d copy --avoid veto"];
    assert_eq!(clean.map(pairs), [1; 3]);
    assert_eq!(["-d english", "-d english --max-rarity 3", "-d few"].map(pairs), [3; 3]);
    assert_eq!(pairs("--start hell"), 2);
}

#[test]
fn a_file_wins_over_a_built_in_name() {
    let folder = Folder::new();
    folder.write("english-clean", "own\n");
    folder.run("dict --words", "").prints("own\n");
}

#[test]
fn a_name_above_a_column_of_codes_is_not_one_of_them() {
    let folder = Folder::with_words(&["code", "0012", "0007", "0345"]);
    folder.run("dict --words -d words", "").prints("0007\n0012\n0345\n").says("below a heading");
}
