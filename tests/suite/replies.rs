//! `check` on whole replies, and scores by group. The extractor's own tests hold the many shapes.

use proptest::prelude::*;
use serde_json::json;
use wordladder::{AnswerKind, Case, ListSource, Lists, Moves, Progress, Solver, Verdict};

use crate::support::{Folder, seeded, small_solver};

fn answers(rows: &[&str]) -> String {
    let row = |answer: &&str| format!("cat,bay,\"{}\"\n", answer.replace('"', "\"\""));
    "start,end,answer\n".to_owned() + &rows.iter().map(row).collect::<String>()
}

#[test]
fn a_reply_is_graded_by_its_final_answer_right_or_wrong() {
    let cases = [
        ("Sure:\n\n**CAT → MAT → MAY → BAY**", Verdict::Optimal, None),
        ("cat, mat, may, bay works, but I pick cat, bat, bay", Verdict::UnknownWord, Some("bat")),
        ("<answer>CAT,MAT,MAY</answer>", Verdict::WrongEnd, Some("may")),
        ("I fear that there is no solution.", Verdict::GaveUp, None),
        ("<think>cat -> mat -> may -> bay", Verdict::Truncated, None),
        ("'- cat\n- mat\n- may\n- bay", Verdict::Optimal, None),
        (" ", Verdict::NoAnswer, None),
    ];
    for (reply, verdict, word) in cases {
        let found = small_solver().assess("cat", "bay", reply, AnswerKind::Reply);
        assert_eq!((found.grade.verdict, found.word()), (verdict, word), "{reply}");
    }
}

#[test]
fn word_and_read_show_how_an_answer_was_understood() {
    let (folder, rows) = (Folder::new(), answers(&["[CAT, Bat, bay]", "cat mat may bay", "none"]));
    let added = |flags: &str| {
        let out = folder.run(&format!("check -d words {flags}"), &rows).exits(0).out;
        out.replace("\"[CAT, Bat, bay]\"", "")
            .lines()
            .map(|it| it.splitn(4, ',').last().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        added("--columns read,word"),
        ["read,word", "cat bat bay,bat", "cat mat may bay,", ","]
    );
    assert_eq!(added("--columns word,best"), ["word,best", "bat,3", ",3", ",3"]);
    assert_eq!(added("--columns read --upper --separator > --extract")[1], "CAT>BAT>BAY");
    folder.run("check -d words --columns at,at", &rows).refuses("--columns names at twice");
    folder.run("check -d words --case keep --upper", &rows).refuses("--upper");
}

#[test]
fn each_group_is_scored_and_the_best_comes_first() {
    let folder = Folder::new();
    let rows = "model,start,end,answer\n".to_owned()
        + &"a,cat,bay,none\n".repeat(5)
        + &"b,cat,bay,cat mat may bay\n".repeat(8)
        + "b,cat,bay,cat mat may lay bay\nb,cat,,\n";
    let said = folder.run("check -d words --by model --report r.json", rows).exits(0).err;
    let lines: Vec<_> =
        said.lines().map(|it| it.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    let scores = ["b 10 80.0% 49.0–94.3 90.0% 48.4–98.9", "a 5 0.0% 0.0–79.3 0.0% 0.0–79.3"];
    assert!(lines.windows(2).any(|two| two == scores), "{said}");
    let b = &folder.json("r.json")["by"]["b"];
    assert_eq!([&b["rows"], &b["optimal"], &b["sound"]], [10, 8, 9]);
    assert_eq!(b["by_hops"], json!({ "3": { "rows": 9, "optimal": 8, "sound": 9 } }));
    folder.run("check -d words --by nobody", answers(&["none"])).refuses("--by");
}

#[test]
fn ten_thousand_groups_are_the_most() {
    let folder = Folder::new();
    let rows = |groups| {
        "id,start,end,answer\n".to_owned()
            + &(0..groups).map(|id| format!("{id},cat,bay,\n")).collect::<String>()
    };
    folder.run("check -d words --by id", rows(10_000)).exits(0).says("and 9,950 more");
    folder.run("check -d words --by id -o out", rows(10_001)).refuses("more than 10,000 values");
    assert_eq!(folder.names(), ["words"]);
}

#[test]
fn a_grading_page_is_the_same_at_any_thread_count_and_memory() {
    let folder = Folder::new();
    let row = |n: usize| {
        format!(
            "\"m\n{}\",cat,bay,\"So:\ncat, {}at, may, bay\"\n",
            n % 13,
            ["m", "r", "x", "b"][n % 7 % 4]
        )
    };
    folder.write(
        "rows",
        "model,start,end,answer\n".to_owned() + &(0..30_000).map(row).collect::<String>(),
    );
    let findings = |threads: usize, memory: &str| {
        let flags = format!("--extract --by model -j {threads} --memory {memory}");
        folder.run(&format!("check rows -d words --report r.html -o out {flags}"), "").exits(0);
        let page = folder.read("r.html");
        let (before, facts) = page.split_once("To reproduce").unwrap();
        assert!(facts.contains(&format!("<dt>Threads</dt><dd>{threads}</dd>")), "{facts}");
        before.split_once("</time>").unwrap().1.to_owned()
    };
    let first = findings(1, "1G");
    assert!(first.contains("<mark><bdi>xat</bdi></mark>") && first.contains("Leaderboard"));
    assert_eq!(first, findings(2, "32M"));
    assert_eq!(first, findings(5, "200M"));
}

#[test]
fn scores_by_pair_are_the_same_to_the_last_bit_at_any_thread_count() {
    let folder = Folder::new();
    let row = |n: usize| format!("m{},cat,z{},{}\n", n % 3, n % 14_000, ["none", ""][n % 11 % 2]);
    let rows: String = (0..70_000).map(row).collect();
    folder.write("rows", format!("model,start,end,answer\n{rows}"));
    let scores = |threads: usize| {
        let flags = format!("--by model -j {threads} --memory 4G --report r.json");
        folder.run(&format!("check rows -d words -o out {flags}"), "").exits(0);
        let report = folder.json("r.json");
        assert_eq!([&report["threads"], &report["shared_pairs"]], [threads, 14_000]);
        report["by"].clone()
    };
    assert_eq!(scores(1), scores(16));
}

proptest! {
    #![proptest_config(seeded(48))]

    /// One answer at a time never takes the quick way that many do.
    #[test]
    fn many_answers_are_graded_as_each_is_alone(
        case in prop::sample::select(Case::ALL),
        moves in prop::sample::select(Moves::ALL),
        signed in prop::sample::select(&["ab", "ab,", "-", "ab,ib"][..]),
        stem in prop::sample::select(&["", "a", "abcdef", "abcdefg", "é"][..]),
        rows in prop::collection::vec((
            prop::collection::vec("[ai][bic]|[aiI][bB]|[a,\0-]{1,2}", 1..5),
            prop::sample::select(&[" ", ",", ", ", " -> ", "→", " - ", "\",\"", "  ", ";"][..]),
            prop::sample::select(&[["", ""], ["", ""], ["[\"", "\"]"], ["", "x"]][..]),
        ), 300),
    ) {
        let words = ["ab", "ai", "ib", "ii", "ic", "Ib", signed].map(|word| format!("{stem}{word}"));
        let words = Lists::default().case(case).dictionary(ListSource::words(words)).unwrap();
        let solver = Solver::builder().moves(moves).threads(1).build(words).unwrap();
        let rows: Vec<[String; 3]> = rows.into_iter().map(|(ends, joiner, [open, close])| {
            let words: Vec<_> = ends.iter().map(|end| format!("{stem}{end}")).collect();
            [words[0].clone(), words[words.len() - 1].clone(), format!("{open}{}{close}", words.join(joiner))]
        }).collect();
        let part = |range: std::ops::Range<usize>| rows[range].iter().map(|[a, b, c]| (&**a, &**b, &**c));
        let together = solver.check_all(rows.len(), &Progress::default(), part).unwrap();
        for ([start, end, answer], grade) in rows.iter().zip(together) {
            prop_assert_eq!(grade, solver.check(start, end, answer), "{:?}", answer);
        }
    }
}
