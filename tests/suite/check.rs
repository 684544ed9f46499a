//! `wordladder check`.

use wordladder::{AnswerKind, Dictionary, Progress, Solver, Verdict};

use crate::support::{Folder, chain, small_solver};

#[test]
fn answers_are_read_as_people_write_them() {
    let answers = [
        "CAT→MAT=>MAY->BAY",
        "['cat', 'mat', 'may', 'bay']",
        "[ \"cat\",\"mat\",\"may\",\"bay\" ]",
        "**cat** - *mat* - (may) - “bay”.",
        "cat,\nmat,\r\nmay\u{a0}**bay.**",
        "„cat“ 「mat」 «may» `bay`",
        "* cat\n* mat\n* may\n* bay",
    ];
    for answer in answers {
        assert_eq!(
            small_solver().check("cat", "bay", answer).verdict,
            Verdict::Optimal,
            "{answer}"
        );
    }
}

#[test]
fn signs_that_are_part_of_a_word_stay() {
    let solver =
        Solver::new(Dictionary::from_words(["'tis", "'tin", "1,00", "mrs."]).unwrap()).unwrap();
    let cases = [
        ("atis", "'ten", "atis \"'tis\" 'tin, 'ten."),
        ("1,01", "2,00", "1,01 1,00 2,00"),
        ("1,01", "2,00", "1,01, 1,00, 2,00"),
        ("1,01", "2,00", "1,01->1,00->2,00"),
        ("mrsa", "mrx.", "mrsa, mrs., mrx."),
        ("-1", "-2", "'-1 -2"),
    ];
    for (start, end, answer) in cases {
        assert_eq!(solver.check(start, end, answer).verdict, Verdict::Optimal, "{answer}");
    }
}

#[test]
fn a_claim_of_no_ladder_is_true_or_not() {
    let solver = small_solver();
    for claim in [
        "none",
        "No  ladder.",
        "**IMPOSSIBLE**",
        "[]",
        "\"[ ]\"",
        "no solution",
        "No path",
        "not possible",
        "Unsolvable.",
    ] {
        assert_eq!(solver.check("cat", "bay", claim).verdict, Verdict::GaveUp, "{claim}");
        assert_eq!(solver.check("cat", "cats", claim).verdict, Verdict::Optimal, "{claim}");
    }
    assert_eq!(solver.check("none", "zzzz", "none").verdict, Verdict::WrongEnd);
    assert_eq!(solver.check("no", "zz", "no ladder").verdict, Verdict::BadMove);
    assert_eq!(solver.check("none", "none", "none").moves, Some(0));
}

#[test]
fn a_long_answer_that_loops_is_caught() {
    let words = chain(100);
    let solver = Solver::new(Dictionary::from_words(&words).unwrap()).unwrap();
    let answers = [words.join(" "), [&words[..80], &words[78..]].concat().join(" ")];
    let row = |row: usize| (words[0].as_str(), words[100].as_str(), answers[row].as_str());
    let grades = solver.check_all(2, &Progress::default(), |rows| rows.map(row)).unwrap();
    assert_eq!((grades[0].verdict, grades[0].moves), (Verdict::Optimal, Some(100)));
    assert_eq!((grades[1].verdict, grades[1].at), (Verdict::RepeatedWord, Some(81)));
}

#[test]
fn the_output_of_solve_is_optimal() {
    let folder = Folder::with_words(&["=at", "a,t", "mat"]);
    let solved = folder.run("solve -d words", "start,end\n=ab,m\"t\n\"b,t\",\"a,u\"\n").out;
    folder.run("check -d words --strict", solved).exits(0).says("optimal  2");
}

#[test]
fn the_answer_column_is_found_or_named() {
    let (folder, file) = (Folder::new(), "start,end,ladder,mine\ncat,mat,cat mat,cat\n,mat,,\n");
    let ran = folder
        .run("check -d words --answer mine --strict", file)
        .exits(1)
        .says("the first on line 3");
    assert_eq!(
        ran.out,
        "start,end,ladder,mine,verdict,at,moves,best\ncat,mat,cat mat,cat,wrong_end,1,,1\n,mat,,,invalid,,,\n"
    );
    folder.run("check -d words", "start,end\n").refuses("--answer");
}

#[test]
fn an_answer_key_beside_another_column_is_not_graded() {
    let (folder, key) = (Folder::new(), r#"{"start":"cat","end":"mat","path":"cat mat""#);
    let check = |file: String| folder.run("check -d words --strict", file);
    check("date,from,to,hops,ladder\n2027-01-01,cat,mat,1,cat mat\n".into()).exits(0);
    check("start,end,path,reply\ncat,mat,cat mat,No idea.\n".into()).refuses("--answer");
    check(format!("{key}}}\n{key},\"answer\":\"cat\"}}\n")).exits(1);
    for before in [0, 1, 10_001] {
        let rows = format!("{key}}}\n").repeat(before) + key + r#","reply":"No idea."}"#;
        check(rows).refuses("answer key");
    }
}

#[test]
fn two_pairs_of_names_that_share_no_column_are_refused() {
    let folder = Folder::new();
    let row = r#"{"from":"cat","to":"mat","start":10,"end":20,"tags":[{"a":1}]}"#;
    for file in ["from,to,start,end\ncat,mat,10,20\n", row] {
        folder.run("solve -d words", file).refuses(r#""start", "end" or in "from", "to""#);
        for flags in ["--start from --end to", "--start from", "--end to"] {
            assert!(folder.run(&format!("solve -d words {flags}"), file).out.contains("cat mat"));
        }
    }
    folder.run("solve -d words --strict", "start,end,target\ncat,mat,\n").exits(0);
}

#[test]
fn two_columns_of_one_name_need_a_number_or_the_exact_name() {
    let (folder, rows) =
        (Folder::new(), "start,end,Start,answer,answer\nrat,bay,cat,none,cat mat\n");
    folder.run("solve -d words", rows).refuses("columns 1 and 3 are both called").says("--start");
    for choice in ["3", "Start"] {
        let solved = folder.run(&format!("solve -d words --start {choice}"), rows).exits(0);
        assert!(solved.out.ends_with("cat mat may bay\n"));
    }
    folder.run("check -d words --start 3 --answer answer", rows).refuses("columns 4 and 5");
    assert!(folder.run("check -d words --start 3 --answer 5", rows).out.contains("wrong_end"));
}

#[test]
fn each_answer_is_read_as_bare_or_as_a_whole_reply() {
    use Verdict::*;
    for (answer, expected) in [
        ("mat may bay", WrongStart),
        ("mat, may -> bay", WrongStart),
        ("mat\nmay\nbay", WrongStart),
        ("mat,mast,may,bay", WrongStart),
        ("Sure, cat, mat, may, bay", Optimal),
        ("cat mat", WrongEnd),
        ("cat mat mayo bay.", BadMove),
        ("['cat', 'bat', 'bay']", UnknownWord),
        ("I have no idea", Unreadable),
        ("Cat is a hard start.", Unreadable),
        ("Cat to bay is easy", Unreadable),
        ("cat ⟶ mat ⟶ may ⟶ bay", Optimal),
        ("cat – mat – may – bay", Optimal),
        ("cat\n↓\nmat\n↓\nmay\n↓\nbay", Optimal),
        ("cat ma1t bay", BadMove),
        ("So: cat, mat, may, bay", Optimal),
        ("Sure! cat -> mat -> may -> bay", Optimal),
        ("1. cat\n2. mat\n3. may\n4. bay", Optimal),
        ("cat -> mat\nmat -> may\nmay -> bay", Optimal),
        ("cat -> mat -> may -> bay (3 moves)", Optimal),
        ("cat\nmat\nmay\nbay<|im_end|>", Optimal),
        ("<answer>cat mat may bay</answer>", Optimal),
    ] {
        let found = small_solver().assess("cat", "bay", answer, AnswerKind::Auto);
        assert_eq!(found.grade.verdict, expected, "{answer}");
        assert!(expected != Optimal || found.read == ["cat", "mat", "may", "bay"], "{answer}");
    }
}

#[test]
fn a_number_that_is_both_start_and_end_is_no_count_of_moves() {
    for (word, reply) in [
        ("ten", "It is <answer>ten</answer>"),
        ("null", "<think>Easy</think>\\boxed{NULL}"),
        ("1234", r#"So {"ladder": ["1234"]}"#),
    ] {
        let found = small_solver().assess(word, word, reply, AnswerKind::Marked);
        assert_eq!(found.grade.verdict, Verdict::Optimal, "{reply}");
    }
}

#[test]
fn extract_decides_what_counts_as_an_answer() {
    let answers = [
        r#""<answer>cat mat</answer>""#,
        r#"{"path":["cat","mat"]}"#,
        r#""cat mat""#,
        r#"["cat","mat"]"#,
        "[]",
        r#""[]""#,
    ];
    let rows = answers
        .map(|it| format!("{{\"start\":\"cat\",\"end\":\"mat\",\"answer\":{it}}}\n"))
        .concat();
    for (flag, expected) in [
        ("", "optimal optimal optimal optimal gave_up gave_up"),
        ("--extract", "optimal optimal optimal optimal no_answer gave_up"),
        ("--extract=marked", "optimal optimal unreadable unreadable no_answer unreadable"),
    ] {
        let command = format!("check -d words --columns verdict --format csv {flag}");
        let out = Folder::new().run(command.trim_end(), &rows).exits(0).out;
        let verdicts: Vec<_> = out.lines().skip(1).filter_map(|it| it.rsplit(',').next()).collect();
        assert_eq!(verdicts.join(" "), expected);
    }
}

#[test]
fn a_folder_that_was_graded_with_english_is_told_to_name_it() {
    let folder = Folder::new();
    folder.write("answers.csv", "start,end,answer\ncat,mat,cat mat\n");
    folder.run("check answers.csv -d english -o out/", "").exits(0);
    folder.run("check answers.csv -d words -o out/", "").refuses("--dict english");
}

#[test]
#[cfg(unix)]
fn strict_does_not_pass_rows_that_it_never_saw() {
    let folder = Folder::new();
    folder.write("answers", "start,end,answer\n".to_owned() + &"cat,mat,cat mat\n".repeat(50_000));
    folder
        .shell("(wordladder check answers -d words --strict; echo exit $? >&2) | head -n 1")
        .says("exit 2");
}

#[test]
fn json_lists_are_unescaped_and_a_null_in_one_is_no_word() {
    let folder = Folder::with_words(&["null", "cafe"]);
    let rows = r#"{"start":"hull","end":"nell","answer":["hull",null,"nell"]}
{"start":"café","end":"cafe","answer":"[\"caf\\u00e9\", \"cafe\"]"}"#;
    for flag in ["", " --extract"] {
        let out = folder.run(&format!("check -d words --columns verdict{flag}"), rows).exits(0).out;
        assert_eq!(
            out.lines().map(|row| row.contains("optimal")).collect::<Vec<_>>(),
            [false, true]
        );
    }
}
