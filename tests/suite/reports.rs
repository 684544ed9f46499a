//! `--report`. How the pages look is checked in a browser, by `tests/browser.rs`.

use serde_json::{Value, json};
use wordladder::Dictionary;

use crate::support::{Folder, PAIRS, chain};

#[test]
fn a_run_report_agrees_with_the_rows() {
    let folder = Folder::new();
    folder
        .run(
            "solve -d words --columns hops --report r.json",
            format!("{PAIRS}cat,bay\nmat,ray\nab,cat\n,x\n"),
        )
        .exits(0);
    let report = folder.json("r.json");
    let status = json!({ "found": 3, "unreachable": 1, "unknown_end": 0, "unknown_start": 0, "length_mismatch": 1, "invalid": 1 });
    assert_eq!((&report["rows"], &report["status"]), (&json!(6), &status));
    assert_eq!(report["hops"], json!({ "2": 1, "3": 2 }));
    assert_eq!(
        report["by_length"]["3"],
        json!({ "rows": 4, "found": 3, "hops": { "2": 1, "3": 2 } })
    );
    assert_eq!(
        report["longest_ladders"],
        json!([["cat", "mat", "may", "bay"], ["mat", "may", "ray"]])
    );
    assert_eq!(report["unlisted_endpoints"][0], json!({ "word": "cat", "count": 4 }));
    assert_eq!(report["first_invalid_rows"], json!([{ "line": 7, "text": ",x" }]));
    assert_eq!(
        (&report["dictionary"]["words"], &report["options"]["columns"]),
        (&json!(7), &json!("hops"))
    );
}

#[test]
fn a_report_is_the_same_at_any_thread_count_and_memory() {
    let folder = Folder::new();
    let linked = folder.run("generate -d english-common --rows 40000", "").out;
    let unlisted: String = (0..60_000).map(|n| format!("x{n},y{},\n", n % 7)).collect();
    let report = |threads: usize, memory: &str| {
        let flags = format!("--report r.json -o out -j {threads} --memory {memory}");
        folder
            .run(&format!("solve -d english-common {flags}"), linked.clone() + &unlisted)
            .exits(0);
        let mut report = folder.json("r.json");
        assert_eq!(report["threads"], threads);
        for varying in ["started", "seconds", "pairs_per_second", "threads", "options"] {
            report[varying].take();
        }
        report
    };
    let first = report(1, "1G");
    assert_eq!(first, report(2, "52M"));
    assert_eq!(first, report(5, "200M"));
    let (most, undercount) =
        (&first["unlisted_endpoints"][0], first["unlisted_undercount"].as_u64().unwrap());
    assert!(
        undercount > 0 && (8571 - undercount..=8572).contains(&most["count"].as_u64().unwrap())
    );
}

#[test]
fn a_grading_report_has_accuracy_by_hops() {
    let folder = Folder::new();
    let answers = "start,end,answer\ncat,bay,cat mat may bay\ncat,bay,cat mat may lay bay\ncat,bay,bat\ncat,zzz,none\n";
    folder.run("check -d words --report r.json", answers).exits(0);
    let report = folder.json("r.json");
    assert_eq!(report["by_hops"], json!({ "3": { "rows": 3, "optimal": 1, "longer": 1 } }));
    assert_eq!(
        (&report["no_ladder"]["optimal"], &report["verdict"]["wrong_start"]),
        (&json!(1), &json!(1))
    );
    assert_eq!(report["moves_over_best"], json!({ "0": 1, "1": 1 }));
}

#[test]
fn every_word_and_name_in_a_page_is_escaped() {
    let folder = Folder::with_words(&["<i>aa", "<i>ab", "<i>bb"]);
    folder.write("a&b", "<i>title\nstart,end,answer\n<i>aa,<i>bc,x\n<i> x,y,z\n");
    for command in ["solve a&b --prefix <i>", "check a&b --by start", "dict"] {
        folder.run(&format!("{command} -d words --report r.html"), "").exits(0);
        let page = folder.read("r.html");
        assert!(
            page.contains("&lt;i&gt;")
                && !page.contains("<i>")
                && !page.contains("a&b")
                && !page.contains("//")
        );
    }
}

#[test]
fn a_page_lists_no_empty_outcome_and_repeats_no_default() {
    let folder = Folder::new();
    for command in ["solve", "check", "dict"] {
        folder
            .run(&format!("{command} --report r.html"), "start,end,path\ncat,cot,cat cot\n")
            .exits(0);
        let page = folder.read("r.html");
        let shown = page.replace(" <span>--report=r.html</span>", "");
        assert!(shown.contains(&format!("<pre>wordladder <span>{command}</span></pre>")));
        assert!(!page.contains("unreachable") && !page.contains("bad_move"));
    }
}

#[test]
fn the_ladders_on_a_page_are_not_near_copies() {
    let (long, other) = (chain(30), ["aa", "ab", "bb"].map(String::from));
    let folder = Folder::with_words(&[&long[..], &other].concat());
    let pairs: String = (0..4).map(|from| format!("{},{}\n", long[from], long[30])).collect();
    folder.run("solve -d words --report r.html", format!("start,end\n{pairs}aa,bb\n")).exits(0);
    let page = folder.read("r.html");
    assert_eq!(page.matches("class=\"ladder\"").count(), 2);
    assert!(page.contains("30 hops") && page.contains("<bdi>aa</bdi> to <bdi>bb</bdi>"));
}

#[test]
fn an_offensive_word_is_counted_but_never_shown() {
    let offensive = Dictionary::built_in("offensive").unwrap();
    let word = offensive.words().find(|word| word.len() == 9 && word.is_ascii()).unwrap();
    let (start, end) = (format!("0{}", &word[1..]), format!("{}0", &word[..8]));
    let folder = Folder::with_words(&[&*start, word, &*end]);
    let rows = format!("start,end,answer\n{start},{end},{start} {word}\n{word},,\n");
    for command in ["solve", "check", "check --by start", "dict"] {
        folder.run(&format!("{command} -d words --report r.html --report r.json"), &rows).exits(0);
        let page = folder.read("r.html").replace("<mark>", "").replace("</mark>", "");
        assert!(!page.contains(word) && page.contains("offensive list"), "{command}");
        assert!(folder.read("r.json").contains(word));
    }
}

#[test]
fn a_bad_report_path_fails_first_and_a_failed_run_leaves_none() {
    let folder = Folder::new();
    for (flags, named) in [
        ("--report no/r.html", "no/r.html"),
        ("--report r.pdf", ".html or .json"),
        ("--report r.json -o ./r.json", "twice"),
    ] {
        assert_eq!(folder.run(&format!("solve -d words {flags}"), PAIRS).refuses(named).out, "");
    }
    folder.run("solve -d words --report r.html", format!("{PAIRS}\"open")).refuses("line 4");
    assert_eq!(folder.names(), ["words"]);
}

#[test]
fn an_invalid_row_names_its_file_where_there_are_several() {
    let folder = Folder::new();
    folder.write("a.csv", "start,end\ncat,bay\n");
    folder.write("b.csv", "start,end\ncat,\n");
    folder.run("solve a.csv b.csv -d words --report r.json --report r.html", "").exits(0);
    let expected = json!([{ "file": "b.csv", "line": 2, "text": "cat," }]);
    assert_eq!(folder.json("r.json")["first_invalid_rows"], expected);
    assert!(folder.read("r.html").contains(">b.csv</td>"));
}

/// A model's rows. Each mark is a row: `+` optimal, `~` longer, `-` wrong and `!` a failed call.
/// A space begins the next pair, and `.` passes one over.
fn asked(model: &str, marks: &str) -> String {
    let row = |pair: usize, mark: char| {
        let start = format!("{}ay", char::from(b'a' + pair as u8));
        let answer = match mark {
            '+' => json!([start, "0ay"]),
            '~' => json!([start, "1ay", "0ay"]),
            '-' => json!("none"),
            '!' => json!({ "error": { "message": "Slow down." } }),
            _ => return String::new(),
        };
        format!("{}\n", json!({ "model": model, "start": start, "end": "0ay", "answer": answer }))
    };
    let pairs = marks.split(' ').enumerate();
    pairs.flat_map(|(pair, marks)| marks.chars().map(move |mark| row(pair, mark))).collect()
}

/// The summary, the JSON report and the page of a run with `flags`.
fn graded(rows: &str, flags: &str) -> (String, Value, String) {
    let folder = Folder::with_words(&["0ay", "1ay"]);
    let command = format!("check -d words --report r.json --report r.html {flags}");
    (folder.run(&command, rows).exits(0).err, folder.json("r.json"), folder.read("r.html"))
}

/// Shares in tenths of a percent.
fn rounded(figure: &Value) -> Value {
    match figure {
        Value::Array(ends) => ends.iter().map(rounded).collect(),
        _ => figure.as_f64().map(|share| (share * 1000.0).round() as i64).into(),
    }
}

fn uneven_models() -> String {
    asked("a", "+++ ++~ -- +-~- + ~~ ++++ -! . .")
        + &asked("b", "+ + + - ! + +- + + +")
        + &asked("c", ". . -- ~ - +~ - - + -")
}

/// A separate calculation from the manual's formulas gave these.
#[test]
fn the_figures_by_pair_have_their_known_values() {
    let (_, report, _) = graded(&uneven_models(), "--by model");
    let keys = ["optimal_interval", "sound_interval", "shared_optimal", "lead", "lead_interval"];
    let figures = |model: &str| json!(keys.map(|key| rounded(&report["by"][model][key])));
    assert_eq!((&report["ranking"], &report["shared_pairs"]), (&json!(["b", "a", "c"]), &json!(5)));
    assert_eq!(figures("b"), json!([[490, 943], [490, 943], 700, 369, [-106, 844]]));
    assert_eq!(figures("a"), json!([[277, 796], [468, 911], 250, 292, [-189, 772]]));
    assert_eq!(figures("c"), json!([[57, 510], [141, 730], 100, null, null]));
    let b = &report["by"]["b"];
    assert_eq!([&b["rows"], &b["verdict"]["failed"], &b["pairs"], &b["lead_pairs"]], [11, 1, 9, 7]);
    assert_eq!(b["by_hops"], json!({ "1": { "rows": 10, "optimal": 8, "sound": 8 } }));
}

#[test]
fn the_ranking_is_by_the_pairs_that_all_answered() {
    let rows = asked("easy", "- - + + + + + + + +") + &asked("hard", "+ + . . . . . . . . - - -");
    let (said, report, page) = graded(&rows, "--by model");
    assert_eq!(report["ranking"], json!(["hard", "easy"]));
    assert!(said.contains("given different pairs") && page.contains("given different pairs"));

    let rows = asked("low", "+ -") + &asked("high", ". . +") + &asked("down", "! !");
    let (_, report, page) = graded(&rows, "--by model");
    assert_eq!(report["ranking"], json!(["high", "low", "down"]));
    let down = &report["by"]["down"];
    assert_eq!((&down["pairs"], &down["shared_optimal"]), (&json!(0), &Value::Null));
    assert!(page.contains("too few to compare") && !page.contains("NaN"));
}

#[test]
fn two_models_are_tied_only_if_the_interval_of_the_lead_holds_zero() {
    // In both cases their own intervals overlap.
    for (wins, is_tied) in [(5, false), (2, true)] {
        let marks = |right| "+ ".repeat(right) + &"- ".repeat(20 - right);
        let rows = asked("a", &marks(8 + wins)) + &asked("b", &marks(8));
        let (said, _, page) = graded(&rows, "--by model");
        for text in [said, page] {
            assert_eq!(text.contains("cannot be told apart"), is_tied);
            assert!(!text.contains("different pairs"));
        }
    }
}

#[test]
fn repeats_and_failed_calls_change_no_overall_share_or_interval() {
    let once = asked("a", "+ + + ~ -");
    for rows in [once.clone(), once.repeat(16) + &asked("a", "!!! ! . . . !")] {
        let (said, report, page) = graded(&rows, "");
        assert_eq!(rounded(&report["overall"]["optimal_interval"]), json!([231, 882]));
        assert!(said.contains("60.0%") && page.contains("<b>60.0%</b>optimal, 95% CI 23.1–88.2"));
        assert_eq!(page.contains("class=\"interval\""), rows == once);
    }
}

#[test]
fn a_page_shows_what_saying_none_would_score_and_the_text_of_replies() {
    let reply = json!({ "role": "assistant", "content": "I <b>give</b> in." });
    let unlinked = json!({ "model": "a", "start": "cat", "end": "zzz", "answer": reply });
    let rows = format!("{unlinked}\n") + &asked("a", "+ + + - !");
    let (_, report, page) = graded(&rows, "--by model --extract");
    assert_eq!(report["by"]["a"]["no_ladder"], json!({ "rows": 1, "optimal": 0 }));
    assert!(page.contains("“none”\">20.0%<") && page.contains("<b>75.0%</b> <small>of 4<"));
    assert!(page.contains("<blockquote>I &lt;b&gt;give&lt;/b&gt; in.<"));
    assert!(page.contains("<blockquote>Slow down.<"));
}

#[test]
fn a_folder_job_in_shards_gives_the_scores_of_a_single_run() {
    let (folder, rows) = (Folder::with_words(&["0ay", "1ay"]), uneven_models());
    std::fs::create_dir(folder.path("in")).unwrap();
    for part in 0..3 {
        let lines: String = rows.split_inclusive('\n').rev().skip(part).step_by(3).collect();
        folder.write(&format!("in/{part}.jsonl"), lines);
    }
    for (out, by) in [("grouped", "--by model"), ("plain", "")] {
        for flags in ["--shard 2/2", "--shard 1/2", "--report r.json"] {
            folder.run(&format!("check in -d words -o {out}/ {flags} {by}"), "").exits(0);
        }
        let (merged, (_, single, _)) = (folder.json("r.json"), graded(&rows, by));
        for key in ["overall", "shared_pairs", "ranking", "by"] {
            assert_eq!(merged[key], single[key], "{key} {by}");
        }
    }
}

#[test]
fn intervals_are_left_out_with_the_pairs() {
    let rows: String = (0..200_000).map(|n| format!("a,cat,z{n},none\n")).collect();
    let rows = format!("model,start,end,answer\n{rows}");
    let (said, report, page) = graded(&rows, "--by model --memory 32M");
    assert!(said.contains("too many pairs") && !said.contains("95% CI") && !page.contains("95%"));
    let keys: Vec<_> = report["by"]["a"].as_object().unwrap().keys().collect();
    assert_eq!(keys, ["by_hops", "no_ladder", "optimal", "rows", "sound", "verdict"]);

    let (_, report, page) = graded(&rows, "");
    assert_eq!(report["overall"]["optimal"], 200_000);
    assert!(report["overall"].get("pairs").is_none() && page.contains("too many pairs"));
}

#[test]
fn the_summary_fits_a_terminal() {
    let rows = asked(&"long ".repeat(30), &"+-! ".repeat(9)).repeat(500) + &asked("b", "+ -");
    let (said, ..) = graded(&rows, "--by model");
    assert!(said.contains("sound") && said.lines().all(|it| it.chars().count() <= 80), "{said}");
}

#[test]
fn a_word_can_be_stepped_on_any_number_of_times() {
    let (folder, pairs) = (Folder::new(), "mat,lay\n".repeat(400_000) + "cat,bay\n");
    folder.run("solve -d words -j 1 -o out --report r.json", pairs).exits(0);
    let steps = json!([{ "word": "may", "count": 400_001 }, { "word": "mat", "count": 1 }]);
    assert_eq!(folder.json("r.json")["stepped_on"], steps);
}
