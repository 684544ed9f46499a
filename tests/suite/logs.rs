//! `check` on replies as programs log them, its rewards, and its figures by pair.

use proptest::prelude::*;
use serde_json::{Value, json};
use wordladder::cli::embed::logged_answer;
use wordladder::{AnswerKind, Batch, Dictionary, GradeColumn, Progress, Require, Solver, Verdict};

use crate::support::slow::Slow;
use crate::support::{Folder, input, seeded, small_solver};

const RIGHT: &str = "Here:\n1. cat\n2. mat\n3. may\n4. bay";
const WRONG: &str = "I say cat → bat → bay";

fn as_json(answer: &Value) -> String {
    format!("{}\n", json!({ "start": "cat", "end": "bay", "answer": answer }))
}

fn as_csv(cell: &str) -> String {
    format!("start,end,answer\ncat,bay,\"{}\"\n", cell.replace('"', "\"\""))
}

/// The verdict, which must be the same from JSON, from a CSV cell and from a single call.
#[track_caller]
fn verdict(answer: &Value, kind: AnswerKind) -> Option<Verdict> {
    let solver = small_solver();
    let alone = logged_answer(&answer.to_string(), kind).ok();
    let alone = alone.map(|it| solver.assess("cat", "bay", &it, kind).grade.verdict);
    for file in [as_json(answer), as_csv(&answer.to_string())] {
        let batch = Batch::new(&solver).extract(kind);
        let graded = batch.check(input(&file), std::io::sink()).ok().map(|it| it.results.verdicts);
        assert_eq!(
            graded.map(|it| it.into_iter().find(|it| it.1 == 1).unwrap().0),
            alone,
            "{file}"
        );
    }
    alone
}

#[test]
fn only_the_models_last_words_are_read_from_a_log() {
    // Each shape has the reply, and a decoy wherever else text can be.
    let shapes = |text: &str, decoy: &str| {
        [
            json!([[text]]),
            json!({ "type": "text", "text": text }),
            json!({ "choices": [{ "index": 0, "message": { "role": "assistant", "content": text, "reasoning": decoy } }] }),
            json!([{ "index": 0, "text": text, "finish_reason": "stop" }]),
            json!({ "model": "m", "message": { "role": "assistant", "content": text, "thinking": decoy }, "done": true }),
            json!({ "type": "message", "role": "assistant", "content": [
                { "type": "text", "text": text }, { "type": "thinking", "thinking": decoy }, { "type": "tool_use", "input": decoy },
            ] }),
            json!([
                { "type": "message", "role": "assistant", "content": [{ "type": "output_text", "text": text }] },
                { "type": "reasoning", "content": [{ "type": "reasoning_text", "text": decoy }] },
            ]),
            json!([{ "content": { "role": "model", "parts": [{ "text": text, "thought": null }, { "text": decoy, "thought": true }] }, "finishReason": "STOP" }]),
            json!([{ "role": "assistant", "content": decoy }, { "role": "assistant", "content": text }, { "role": "tool", "content": decoy }]),
            json!([{ "type": "ai", "content": text }, { "type": "human", "content": decoy }]),
            json!({ "answer": text, "path": null, "thought": decoy }),
            json!({ "role": "assistant", "content": [
                { "type": "compaction", "content": decoy }, { "type": "text", "text": text[..text.len() - 2] },
                { "type": "new_kind", "text": decoy }, { "type": "text", "text": text[text.len() - 2..] },
            ] }),
            json!({ "custom_id": "7", "error": null, "response": { "status_code": 200, "body": {
                "object": "response", "status": "completed", "error": null, "instructions": decoy, "text": { "format": {} },
                "output": [
                    { "type": "reasoning", "summary": [{ "type": "summary_text", "text": decoy }] },
                    { "type": "message", "role": "assistant", "content": [{ "type": "output_text", "text": text }] },
                    { "type": "message", "role": "assistant", "phase": "commentary", "content": [{ "type": "output_text", "text": decoy }] },
                ],
            } } }),
            json!({ "custom_id": "7", "result": { "type": "succeeded", "message": { "role": "assistant", "content": text } } }),
            json!({ "status": "", "processed_time": "2027", "request": { "contents": [{ "parts": [{ "text": decoy }] }] },
                "response": { "candidates": [{ "content": { "parts": [{ "executableCode": { "code": decoy } }, { "text": text }] } }] } }),
            json!({ "status": "completed", "steps": [
                { "type": "user_input", "content": [{ "type": "text", "text": decoy }] },
                { "type": "model_output", "content": [{ "type": "text", "text": text }] },
            ] }),
            json!({ "stopReason": "end_turn", "output": { "message": { "role": "assistant", "content": [
                { "reasoningContent": { "reasoningText": { "text": decoy } } },
                { "citationsContent": { "content": [{ "text": text }], "citations": [{ "sourceContent": [{ "text": decoy }] }] } },
            ] } } }),
            json!({ "recordId": "7", "modelInput": { "inputText": decoy }, "modelOutput": { "results": [{ "outputText": text, "completionReason": "FINISH" }] } }),
            json!({ "generation": text, "stop_reason": "stop" }),
            json!({ "model": "m", "response": text, "thinking": decoy, "done": true }),
        ]
    };
    for (right, wrong) in shapes(RIGHT, WRONG).iter().zip(&shapes(WRONG, RIGHT)) {
        assert_eq!(verdict(right, AnswerKind::Reply), Some(Verdict::Optimal), "{right}");
        assert_eq!(verdict(wrong, AnswerKind::Reply), Some(Verdict::UnknownWord), "{wrong}");
    }
    for bare in shapes("cat mat may bay", WRONG) {
        assert_eq!(verdict(&bare, AnswerKind::Auto), Some(Verdict::Optimal), "{bare}");
    }
}

#[test]
fn a_reply_under_an_unknown_name_is_refused_with_advice_that_avoids_the_prompt() {
    for (log, advice) in [
        (json!({ "response": RIGHT, "thinking": "Hm." }), "answer.response"),
        (json!({ "prompt": RIGHT, "completion": "no" }), "answer.completion"),
        (json!({ "reasoning": RIGHT, "said": "no" }), "answer.said"),
        (json!({ "path": "cat mat may bay", "choices": [{ "text": "Hm." }] }), "answer.choices"),
    ] {
        assert_eq!(verdict(&log, AnswerKind::Reply), None, "{log}");
        Folder::new().run("check -d words --extract", as_json(&log)).refuses(advice);
    }
}

#[test]
fn a_call_that_failed_has_no_reply_to_grade() {
    for log in [
        json!({ "error": { "message": "no solution" } }),
        json!({ "ladder": [], "error": "timeout" }),
        json!({ "type": "error", "error": { "type": "overloaded_error" } }),
        json!({ "object": "response", "status": "cancelled", "output": [] }),
        json!({ "custom_id": "7", "response": null, "error": { "code": "batch_expired" } }),
        json!({ "custom_id": "7", "response": { "status_code": 429, "body": {} }, "error": null }),
        json!({ "custom_id": "7", "result": { "type": "expired" } }),
        json!({ "key": "7", "status": { "code": 8, "message": "Quota" } }),
        json!({ "status": "Bad Request", "processed_time": "2027", "response": {} }),
        json!({ "recordId": "7", "modelInput": { "prompt": RIGHT }, "error": { "errorCode": 400 } }),
        json!({ "Error": { "Code": "ThrottlingException" }, "ResponseMetadata": {} }),
        json!({ "choices": [{ "text": RIGHT, "finish_reason": "error" }] }),
    ] {
        for kind in [AnswerKind::Auto, AnswerKind::Reply, AnswerKind::Marked] {
            assert_eq!(verdict(&log, kind), Some(Verdict::Failed), "{log}");
        }
    }
    let rows = "start,end,answer,error\ncat,zzz,None,RateLimit\ncat,zzz,None,\n";
    let graded = Folder::new().run("check -d words --columns verdict", rows).exits(0).out;
    assert!(graded.ends_with("RateLimit,failed\ncat,zzz,None,,optimal\n"), "{graded}");
    for error in [json!(null), json!(""), json!(false), json!({ "code": null })] {
        let log = json!({ "text": RIGHT, "error": error });
        assert_eq!(verdict(&log, AnswerKind::Auto), Some(Verdict::Optimal), "{log}");
    }
}

#[test]
fn a_control_character_before_a_reply_cannot_pass_for_a_mark_of_the_log() {
    for sign in ["", "!", "?", "~", "%"] {
        let rows = [json!({ "answer": format!("\u{1e}{sign} I say cat -> mat -> may -> bay") })];
        assert_eq!(verdicts(&rows, ""), "optimal", "{sign}");
    }
}

#[test]
fn a_reply_that_was_cut_off_counts_only_if_it_had_marked_its_answer() {
    let shapes = |text: &str| {
        let message = json!({ "role": "assistant", "content": text });
        [
            json!({ "choices": [{ "message": message, "finish_reason": "length" }] }),
            json!({ "choices": [{ "message": message, "finish_reason": "content_filter" }] }),
            json!({ "status": "incomplete", "output": [message] }),
            json!({ "role": "assistant", "content": text, "stop_reason": "model_context_window_exceeded" }),
            json!({ "candidates": [{ "content": { "parts": [{ "text": text }] }, "finishReason": "MAX_TOKENS" }] }),
            json!({ "output": { "message": message }, "stopReason": "max_tokens" }),
            json!({ "message": message, "done": true, "done_reason": "length" }),
            json!({ "response": text, "done": false }),
            json!({ "content": { "parts": [{ "text": text }] }, "finish_reason": 2 }),
            json!({ "content": text, "stop_type": "limit" }),
            json!({ "text": text, "meta_info": { "finish_reason": { "type": "length" } } }),
            json!({ "type": "ai", "content": text, "response_metadata": { "finish_reason": "length" } }),
        ]
    };
    for (text, expected) in [
        ("cat mat may bay", Verdict::Truncated),
        ("<answer>cat mat may bay</answer> So", Verdict::Optimal),
    ] {
        for log in shapes(text) {
            assert_eq!(verdict(&log, AnswerKind::Auto), Some(expected), "{log}");
        }
    }
    let silent = json!({ "content": { "role": "model" }, "finishReason": "MAX_TOKENS" });
    assert_eq!(verdict(&silent, AnswerKind::Auto), Some(Verdict::Truncated));
}

/// The verdicts of rows that lack only a pair, which must be the same from JSON and from CSV.
#[track_caller]
fn verdicts(rows: &[Value], flags: &str) -> String {
    let names: std::collections::BTreeSet<_> =
        rows.iter().flat_map(|row| row.as_object().unwrap().keys().map(String::as_str)).collect();
    let mut csv = format!("start,end,{}\n", Vec::from_iter(names.clone()).join(","));
    let mut json = String::new();
    for row in rows {
        let cell = |name: &&str| match &row[name] {
            Value::Null => String::new(),
            value => {
                let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                format!("\"{}\"", text.replace('"', "\"\""))
            }
        };
        csv += &format!("cat,bay,{}\n", names.iter().map(cell).collect::<Vec<_>>().join(","));
        json += &format!("{{\"start\":\"cat\",\"end\":\"bay\",{}\n", &row.to_string()[1..]);
    }
    let [from_json, from_csv] = [json, csv].map(|file| {
        let out =
            Folder::new().run(&format!("check -d words --format jsonl {flags}"), file).exits(0).out;
        let verdict =
            |line: &str| line.parse::<Value>().unwrap()["verdict"].as_str().unwrap().to_owned();
        out.lines().map(verdict).collect::<Vec<_>>().join(" ")
    });
    assert_eq!(from_json, from_csv);
    from_json
}

#[test]
fn marks_are_read_from_every_object_along_the_path() {
    let choice = |reason: &str| json!({ "choices": [{ "message": { "content": RIGHT }, "finish_reason": reason }] });
    let rows = [
        json!({ "log": choice("stop") }),
        json!({ "log": choice("length") }),
        json!({ "log": choice("stop"), "finish_reason": "length" }),
        json!({ "log": { "error": { "message": "Slow down." } } }),
        json!({ "log": null }),
        json!({ "log": { "choices": [] } }),
        json!({ "log": choice("stop").to_string() }),
    ];
    for path in ["log.choices", "log.choices.0.message.content", "LOG.Choices.0"] {
        let expected = "optimal truncated truncated failed failed no_answer optimal";
        assert_eq!(verdicts(&rows, &format!("--answer {path}")), expected);
    }
    let rows = [
        json!({ "answer": "cat mat may bay", "error": "retried" }),
        json!({ "answer": [], "error": "timeout" }),
        json!({ "answer": null, "error": null }),
    ];
    assert_eq!(verdicts(&rows, ""), "optimal failed no_answer");
}

#[test]
fn each_row_is_graded_by_the_first_path_that_it_has() {
    let rows = [
        json!({ "a": { "said": RIGHT }, "b": WRONG }),
        json!({ "a": { "error": "timeout" }, "b": WRONG }),
        json!({ "b": RIGHT }),
        json!({ "b": null }),
    ];
    assert_eq!(
        verdicts(&rows, "--answer a.said --answer b"),
        "optimal unknown_word optimal failed"
    );
}

#[test]
fn a_path_is_sought_in_all_rows_of_all_files() {
    let folder = Folder::new();
    let row = |name: &str| {
        format!(
            "{}\n",
            json!({ "start": "cat", "end": "bay", name: { "said": "cat mat may bay" } })
        )
    };
    std::fs::create_dir(folder.path("in")).unwrap();
    folder.write("in/1.jsonl", row("a").repeat(10_001) + &row("b"));
    folder.write("in/2.jsonl", row("c"));
    let command = "check in -d words --strict --answer a.said --answer b.said --answer";
    for output in ["-o out.jsonl", "-o out/ --overwrite"] {
        folder.run(&format!("{command} c.said {output}"), "").exits(0);
        folder.run(&format!("{command} c.siad {output}"), "").refuses("\"c.siad\" names nothing");
    }
}

#[test]
fn an_unknown_shape_is_refused_with_its_file_and_its_row_there() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("in")).unwrap();
    folder.write("in/1.jsonl", as_json(&json!(RIGHT)));
    folder.write("in/2.jsonl", as_json(&json!({ "said": RIGHT })));
    for output in ["", " -o out/"] {
        folder.run(&format!("check in -d words{output}"), "").refuses("2.jsonl").says("row 1 ");
    }
}

#[test]
fn a_log_with_nothing_to_grade_is_no_answer_and_never_a_claim() {
    for empty in [
        json!([{ "role": "user", "content": RIGHT }]),
        json!({ "role": "assistant", "content": null, "reasoning_content": RIGHT }),
        json!({ "role": "assistant", "content": [] }),
        json!({ "choices": [] }),
        json!({ "candidates": [{}] }),
        json!({ "candidates": [{ "content": {}, "finishReason": "STOP" }] }),
        json!([{ "finishReason": "SAFETY", "index": 0 }]),
        json!({ "promptFeedback": { "blockReason": "OTHER" } }),
        json!({ "role": "assistant", "reasoning": RIGHT }),
        json!({ "role": "assistant", "content": [{ "type": "compaction", "content": RIGHT }] }),
        json!({ "type": "input_text", "text": RIGHT }),
        json!({ "ladder": null, "choices": null }),
        json!([[]]),
    ] {
        assert_eq!(verdict(&empty, AnswerKind::Reply), Some(Verdict::NoAnswer), "{empty}");
    }
    for claim in [json!({ "ladder": [] }), json!({ "ladder": null })] {
        assert_eq!(verdict(&claim, AnswerKind::Reply), Some(Verdict::GaveUp), "{claim}");
    }
}

#[test]
fn several_choices_and_unknown_shapes_are_refused_with_advice_that_works() {
    let folder = Folder::new();
    let choice = json!({ "message": { "content": RIGHT } });
    let candidate = json!({ "content": { "parts": [{ "text": RIGHT }] } });
    for (answer, part) in [
        (json!({ "choices": [choice, choice] }), "answer.choices.0"),
        (json!([RIGHT, WRONG]), "answer.0"),
        (json!([[RIGHT], [WRONG]]), "answer.0"),
        (json!({ "candidates": [candidate, candidate] }), "answer.candidates.0"),
        (json!({ "id": 7, "output_text": RIGHT }), "answer.output_text"),
    ] {
        assert_eq!(verdict(&answer, AnswerKind::Reply), None, "{answer}");
        let refused = folder.run("check -d words --extract", as_json(&answer)).refuses("row 1");
        assert!(refused.err.trim_end().ends_with(part), "{}", refused.err);
        folder
            .run(&format!("check -d words --extract --strict --answer {part}"), as_json(&answer))
            .exits(0);
    }
    let printed = "[{'role': 'user', 'content': 'cat, mat, may, bay'}]";
    folder.run("check -d words --extract", as_csv(printed)).refuses("not valid JSON");
}

#[test]
fn nothing_that_a_model_writes_is_an_error() {
    for (reply, expected) in [
        (r#"{"steps": ["cat", "mat", "may", "bay"]}"#, Verdict::Optimal),
        (r#"["cat -> mat", "mat -> may", "may -> bay"]"#, Verdict::Optimal),
        (
            r#"[{"role": "user", "content": "cat, mat, may, bay"}, {"role": "assi"#,
            Verdict::Unreadable,
        ),
        (r#"{"error": "I cannot"}"#, Verdict::Unreadable),
        (&"[".repeat(100_000), Verdict::Unreadable),
        (&("[".repeat(10_000) + &"]".repeat(9_999) + ",1]"), Verdict::Unreadable),
    ] {
        assert_eq!(
            small_solver().assess("cat", "bay", reply, AnswerKind::Reply).grade.verdict,
            expected
        );
    }
    let odd = r#"{"logprob": -Infinity, "content": "NaN \ud83d: cat, mat, may, bay"}"#;
    let odd = logged_answer(odd, AnswerKind::Reply).unwrap();
    assert_eq!(small_solver().assess("cat", "bay", &odd, AnswerKind::Reply).score(), Some(1.0));
}

#[test]
fn each_item_of_a_list_is_one_word() {
    for (item, word) in [
        (json!(null), "∅"),
        (json!(" "), "∅"),
        (json!("mat may"), "mat may"),
        (json!("mat,may"), "mat,may"),
    ] {
        for kind in [AnswerKind::Auto, AnswerKind::Reply] {
            let list = json!(["cat", item, "mat", "may", "bay"]);
            assert_eq!(verdict(&list, kind), Some(Verdict::BadMove), "{list}");
            assert_eq!(
                small_solver().assess("cat", "bay", &list.to_string(), kind).word(),
                Some(word)
            );
        }
    }
}

#[test]
fn a_score_rewards_the_hops_that_were_saved() {
    let rows = "start,end,answer\ncat,bay,cat rat ray bay\ncat,bay,cat rat ray lay bay\ncat,bay,cat rat ray\n\
        cat,bay,cat rat ray xxx bay\ncat,bay,cat zzz\ncat,bay,rat\ncat,zzz,none\ncat,zzz,cat rat\ncat,,\n";
    let out = Folder::new().run("check -d words --columns left,score", rows).exits(0).out;
    let added: Vec<_> = out.lines().skip(1).map(|it| it.splitn(4, ',').last().unwrap()).collect();
    assert_eq!(
        added,
        [
            "0,1.000000",
            "0,0.875000",
            "1,0.333333",
            "1,0.333333",
            "3,0.000000",
            ",0.000000",
            ",1.000000",
            ",0.000000",
            ","
        ]
    );
}

/// Each model claims that there is no ladder for the pairs that it gets right, and is silent otherwise.
fn asked(model: &str, pairs: std::ops::Range<u32>, right: std::ops::Range<u32>) -> String {
    let answer = |pair| if right.contains(&pair) { "none" } else { "" };
    pairs.map(|pair| format!("{model},cat,z{pair},{}\n", answer(pair))).collect()
}

#[test]
fn models_are_compared_on_the_pairs_that_they_share() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("private")).unwrap();
    let rows = asked("wide", 0..20, 0..16).repeat(5)
        + &asked("narrow", 14..18, 14..17).replace("cat", "CAT");
    folder.write("private/rows", "model,start,end,answer\n".to_owned() + &rows);
    let command = "check private/rows -d words --by model --report r.json --report private/r.html";
    folder.run(command, "").exits(0).says("different pairs").says("58.4–91.9");
    let report = folder.json("r.json");
    let figures =
        |model: &str| json!([report["by"][model]["pairs"], report["by"][model]["shared_optimal"]]);
    assert_eq!([figures("wide"), figures("narrow")], [json!([20, 0.5]), json!([4, 0.75])]);
    assert_eq!(report["shared_pairs"], 4);
    let page = folder.read("private/r.html");
    assert!(page.contains("<bdi>wide</bdi></b> <mark>cannot be told apart"));
    assert!(!page.contains("private") && !page.contains("a second"));
}

#[test]
fn the_guides_evaluation_set_gives_no_answer_away() {
    let guide =
        std::fs::read_to_string("docs/guides/evaluate-models.md").unwrap().replace("\\\n", "");
    let command =
        guide.lines().find_map(|line| line.strip_prefix("$ wordladder generate")).unwrap();
    let folder = Folder::new();
    folder.run(&format!("generate{command}"), "").exits(0);
    let puzzles: Vec<Value> =
        folder.read("puzzles.jsonl").lines().map(|it| it.parse().unwrap()).collect();
    let words =
        puzzles.iter().flat_map(|it| ["start", "end"].map(|side| it[side].as_str().unwrap()));
    let words: std::collections::BTreeSet<_> = words.collect();
    assert_eq!(words.len(), 2 * puzzles.len());
    assert!(words.iter().all(|word| word.len() == 5));
    assert_eq!(5 * puzzles.iter().filter(|it| it["hops"].is_null()).count(), puzzles.len());
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn every_way_of_grading_gives_the_slow_solvers_columns(
        letters in prop::sample::select(&[['a', 'b', 'c'], ['ж', 'и', 'я'], ['क', 'ख', 'ग'], ['a', 'é', '7']][..]),
        stem in prop::sample::select(&["", "pqrstu", "pqrstuvwxyzpqrs"][..]),
        moves in prop::sample::select(&["change", "edit", "anagram"][..]),
        requires_both in prop::bool::weighted(0.2),
        listed in prop::collection::btree_set(0..9_usize, 4..9),
        rows in prop::collection::vec((prop::collection::vec(0..9_usize, 2..6), 0..12_usize, 0..8_usize, any::<bool>()), 260),
    ) {
        let word = |&number: &usize| format!("{stem}{}{}", letters[number / 3], letters[number % 3]);
        let slow = Slow { require: (requires_both, requires_both), ..Slow::new(listed.iter().map(word).collect(), moves) };
        let builder = Solver::builder().threads(1).moves(moves.parse().unwrap());
        let builder = builder.require(if requires_both { Require::Both } else { Require::None });
        let solver = builder.build(Dictionary::from_words(&slow.words).unwrap()).unwrap();
        let (mut file, mut expected, mut given) = (String::new(), Vec::new(), Vec::new());
        for (numbers, other_end, layout, upper) in rows {
            let words: Vec<_> = numbers.iter().map(word).collect();
            let (start, end) = (words[0].clone(), if other_end < 3 { word(&other_end) } else { words[words.len() - 1].clone() });
            let grade = slow.check(&start, &end, &words);
            let cells: Vec<_> = grade.split(',').collect();
            let at = cells[1].parse::<usize>().ok();
            let last_good = at.map_or(words.len(), |at| at - usize::from(cells[0] != "wrong_end")).checked_sub(1);
            let left = last_good.and_then(|at| Some(slow.solve(&words[at], &end).1.first()?.len() as u32 - 1));
            expected.push((cells[0].to_owned(), at.map(|at| words[at - 1].clone()), words.clone(), left));
            let answer = match layout {
                0 | 1 => json!(words).to_string(),
                _ => words.join([" -> ", ", ", ",", "→", " - ", " => "][layout - 2]),
            };
            given.push([start, end, if upper { answer.to_uppercase() } else { answer }]);
        }
        for kind in [AnswerKind::Auto, AnswerKind::Reply] {
            let mut given = given.clone();
            for [.., answer] in given.iter_mut().filter(|_| kind == AnswerKind::Reply) {
                *answer = format!("So: <answer>{answer}</answer>");
            }
            let rows = |range: std::ops::Range<usize>| given[range].iter().map(|[a, b, c]| (&**a, &**b, &**c));
            let together = solver.check_all(given.len(), &Progress::default(), rows).unwrap();
            file.clear();
            file.extend(given.iter().map(|[a, b, c]| format!("{}\n", json!({ "start": a, "end": b, "answer": c }))));
            let (columns, mut out) = ([GradeColumn::Verdict, GradeColumn::Word, GradeColumn::Read, GradeColumn::Left], Vec::new());
            Batch::new(&solver).extract(kind).grade_columns(columns).check(input(&file), &mut out).unwrap();
            let written = serde_json::Deserializer::from_slice(&out).into_iter::<Value>().map(Result::unwrap);
            for (((row @ [start, end, answer], grade), written), (verdict, word, read, left)) in given.iter().zip(together).zip(written).zip(&expected) {
                prop_assert_eq!(grade, solver.check(start, end, answer), "{:?}", row);
                let found = solver.assess(start, end, answer, kind);
                prop_assert_eq!((found.grade.verdict.name(), found.word(), &found.read, found.left), (&**verdict, word.as_deref(), read, *left), "{:?}", row);
                prop_assert_eq!(json!(columns.map(|it| &written[it.name()])), json!([verdict, word, read.join(" "), left]), "{:?}", row);
            }
        }
    }
}

#[test]
fn a_path_that_misses_a_reply_is_refused() {
    let logs = [json!({ "output": RIGHT }), json!({ "text": RIGHT })];
    let (folder, file) = (Folder::new(), logs.iter().map(as_json).collect::<String>());
    let command = "check -d words --strict --answer answer.output";
    folder.run(command, &file).refuses("row 2 is not where --answer says");
    folder.run(&format!("{command} --answer answer.text"), &file).exits(0);
}

#[test]
fn a_ladder_of_one_lock_code_is_no_count() {
    let answer = logged_answer(r#"{"ladder": ["000"], "answer": 0}"#, AnswerKind::Auto).unwrap();
    let found = small_solver().assess("000", "000", &answer, AnswerKind::Auto);
    assert_eq!(found.grade.verdict, Verdict::Optimal);
}

#[test]
fn a_count_or_a_boolean_yields_to_the_ladder_beside_it() {
    for other in [json!(3), json!("3 moves"), json!(true)] {
        let answer = json!({ "ladder": ["cat", "mat", "may", "bay"], "path": other });
        assert_eq!(verdict(&answer, AnswerKind::Auto), Some(Verdict::Optimal), "{answer}");
    }
}
