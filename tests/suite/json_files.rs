//! JSON in and out, and several files as one table.

use std::io::{BufRead, BufReader, Write};

use proptest::prelude::*;
use serde_json::{Value, json};
use wordladder::{Batch, Column, Input};

use crate::support::{Folder, PAIRS, SOLVED, dribble, finish, input, seeded, small_solver, solved};

const LINES: &str = "{\"start\":\"cat\",\"end\":\"bay\"}\n{\"start\":\"cat\",\"end\":\"zzz\"}\n";
const FOUND: &str =
    r#"{"start":"cat","end":"bay","status":"found","hops":3,"path":"cat mat may bay"}"#;
const NOT_FOUND: &str =
    r#"{"start":"cat","end":"zzz","status":"unreachable","hops":null,"path":null}"#;

#[test]
fn rows_go_from_any_text_format_to_any_other() {
    let folder = Folder::new();
    let spread =
        "{\n  \"start\": \"cat\",\n  \"end\": \"bay\"\n}\n{\n\"start\": \"cat\", \"end\": \"zzz\"}";
    let array = format!("\u{feff} [\r\n{}]", spread.replace("}\n", "},\n"));
    for input in [PAIRS, LINES, spread, &array] {
        folder.run("solve -d words --format csv", input).prints(SOLVED);
        folder
            .run("solve -d words --format jsonl", input)
            .prints(&format!("{FOUND}\n{NOT_FOUND}\n"));
        folder
            .run("solve -d words --format json", input)
            .prints(&format!("[\n{FOUND},\n{NOT_FOUND}\n]\n"));
    }
    folder.run("solve -d words --format json", "[ ]").prints("[]\n");
    folder.run("solve -d words", LINES).prints(&format!("{FOUND}\n{NOT_FOUND}\n"));
}

#[test]
fn cells_and_values_keep_their_text() {
    let (folder, hops) = (Folder::new(), "solve -d words --columns hops --none-as -1");
    folder
        .run(&format!("{hops} --format jsonl"), "start,end,n,n\ncat,z,007,\"=\"\"a,\nb\"\n")
        .prints(
            "{\"start\":\"cat\",\"end\":\"z\",\"n\":\"007\",\"n_2\":\"=\\\"a,\\nb\",\"hops\":-1}\n",
        );
    let rows = "{\"t\":{\"a\":\"c\\u0061t\",\"b\":\"bay\"},\"n\":1.50,\"f\":\"=1\"}\n{\"t\":{\"a\":12,\"b\":13}}\n{}";
    folder.run(&format!("{hops} --start t.a --end t.b --format tsv"), rows).prints(
        "t\tn\tf\thops\n\"{\"\"a\"\":\"\"c\\u0061t\"\",\"\"b\"\":\"\"bay\"\"}\"\t1.50\t'=1\t3\n\
         \"{\"\"a\"\":12,\"\"b\"\":13}\"\t\t\t1\n\t\t\t-1\n",
    );
}

#[test]
fn damage_and_members_that_would_be_lost_name_their_line() {
    let folder = Folder::new();
    let deep = format!("{{\"start\":{}", "[".repeat(100_000));
    for (row, flags, problem) in [
        ("{\"start\":\"ca", "", "a JSON object is cut off"),
        ("[1]", "", "a row is not a JSON object"),
        ("{\"n\":nan}", "", "this is not valid JSON"),
        (&deep, "", "the JSON is nested past the limit of 128"),
        ("{\"start\":\"cat\",\n\"end\":\"bay\"}", "", "a JSON object is cut off, or has more"),
        ("{\"end\":1,\"end\":2}", "--format csv", "the member \"end\" comes twice"),
        ("{\"start\":true}", "--strict", "invalid row"),
    ] {
        let ran = folder.run(&format!("solve -d words {flags}"), format!("{LINES}{row}\n{LINES}"));
        assert_eq!(
            ran.refuses(&format!("line 3: {problem}")).out.matches("\"cat\"").count(),
            if flags.contains("csv") { 0 } else { 2 }
        );
    }
    for (end, problem) in [
        ("", "cut off"),
        (",", "cut off"),
        (",\n```\n", "not a JSON object"),
        (",{\"start\"", "cut off"),
        (",1]", "not a JSON object"),
        ("] 1", "text follows"),
    ] {
        folder.run("solve -d words", format!("[{{\"start\":1,\"end\":2}}{end}")).refuses(problem);
    }
}

#[test]
fn an_answer_may_be_a_list() {
    let rows = [json!(["cat", "rat", "ray", "bay"]), json!(["cat", "rat"]), json!([]), json!(null)]
        .map(|answer| {
            json!({"start": "cat", "end": "bay", "reply": {"answer": answer}}).to_string()
        });
    for (flags, empty) in [("", "gave_up"), ("--extract", "no_answer")] {
        let arguments = format!("check -d words --answer reply.answer {flags}");
        let ran = Folder::new().run(&arguments, rows.join("\n")).exits(0);
        let verdict = |row| serde_json::from_str::<Value>(row).unwrap()["verdict"].clone();
        let verdicts: Vec<_> = ran.out.lines().map(verdict).collect();
        assert_eq!(verdicts, ["optimal", "wrong_end", empty, "no_answer"]);
    }
}

#[test]
fn a_reply_in_parts_is_the_text_of_each() {
    let thought = json!({"type": "thinking", "thinking": "cat -> rat -> ray -> bay"});
    let text = |text| json!({"type": "text", "text": text});
    let replies = [
        json!([thought, text("1. cat\n2. r"), text("at\n3. ray\n4. bay")]),
        json!([thought, 7, text("I give up")]),
    ];
    let rows = replies.map(|it| json!({"start": "cat", "end": "bay", "answer": it}).to_string());
    let ran = Folder::new().run("check -d words --extract", rows.join("\n")).exits(0);
    let verdict = |row| serde_json::from_str::<Value>(row).unwrap()["verdict"].clone();
    assert_eq!(ran.out.lines().map(verdict).collect::<Vec<_>>(), ["optimal", "unreadable"]);
}

#[test]
fn an_answer_key_is_not_graded_in_place_of_answers_that_come_later() {
    let unanswered = json!({"start": "cat", "end": "bay", "path": "cat rat ray bay"});
    let mut answered = unanswered.clone();
    answered["answer"] = "cat bay".into();
    let (folder, rows) = (Folder::new(), format!("{unanswered}\n{answered}\n"));
    folder.write("rows", &rows);
    assert!(folder.run("check -d words rows", "").exits(0).out.contains("bad_move"));
    assert!(folder.run("check -d words", &rows).exits(0).out.contains("bad_move"));
    let late = format!("{unanswered}\n").repeat(9_999) + &rows;
    folder.write("late", late);
    folder.run("check -d words late", "").refuses("line 10001").says("--answer");
    for (member, last) in [("answer", "bad_move"), ("path", "optimal")] {
        let ran = folder.run(&format!("check -d words --answer {member}"), &rows).exits(0);
        assert!(ran.out.lines().nth(1).unwrap().contains(last), "{}", ran.out);
    }
}

#[test]
fn an_array_on_one_line_is_answered_as_it_arrives() {
    let folder = Folder::new();
    let mut child = folder.start("solve -d words");
    let (mut pipe, out) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let mut lines = BufReader::new(out).lines();
    write!(pipe, "[{{\"start\":\"cat\",\"end\":\"bay\"}},{{\"start\":").unwrap();
    assert_eq!(lines.next().unwrap().unwrap(), FOUND);
    write!(pipe, "\"cat\",\"end\":\"zzz\"}}]").unwrap();
    drop(pipe);
    assert_eq!(lines.next().unwrap().unwrap(), NOT_FOUND);
    finish(child, b"").exits(0);
}

#[test]
fn several_files_are_one_table() {
    let folder = Folder::new();
    folder.write("empty", "");
    folder.write("a", "id,start,end\n1,cat,bay\n");
    folder.write("b", "End;Start;id\nmat;cat;\"2,=\"\nmat;;3\n");
    folder.write("c", "[{\"end\":\"cat\",\"start\":\"cat\"}]");
    folder.write("pairs", PAIRS);
    folder
        .run("solve -d words --columns hops empty a b empty c", "")
        .prints("id,start,end,hops\n1,cat,bay,3\n\"2,=\",cat,mat,1\n3,,mat,\n,cat,cat,0\n")
        .says("line 3 of b");
    folder
        .run("solve -d words --columns hops a pairs", "")
        .prints("id,start,end,hops\n1,cat,bay,3\n,cat,bay,3\n,cat,zzz,\n");
    folder
        .run("solve -d words --columns hops pairs a", "")
        .prints("start,end,id,hops\ncat,bay,,3\ncat,zzz,,\ncat,bay,1,3\n");
    folder
        .run("solve -d words pairs -", folder.read("a"))
        .refuses("the column \"id\" is not in the files");
    folder
        .run("solve -d words a b --start 2 --end 3", "")
        .refuses("b: the column \"id\" would be read");
    assert_eq!(folder.run("solve -d words a missing", "").refuses("missing").out, "");
    let many = "ulimit -n 32; wordladder solve -d words $(yes pairs | head -n 100) | grep -c found";
    folder.shell(many).prints("100\n");
}

#[test]
fn a_later_file_of_json_may_leave_out_a_word_that_is_always_null() {
    let folder = Folder::new();
    folder.write("a", "{\"id\":1,\"start\":\"cat\",\"end\":\"bay\"}");
    folder.write("b", "{\"id\":2}");
    folder.write("c", "{\"id\":3,\"first\":\"cat\"}");
    let solve = "solve -d words --columns status --format csv";
    folder
        .run(&format!("{solve} a b"), "")
        .prints("id,start,end,status\n1,cat,bay,found\n2,,,invalid\n");
    folder.run(&format!("{solve} a c"), "").refuses("c, line 1: found no start and end");
}

#[test]
fn a_name_never_promises_what_is_not_written() {
    let folder = Folder::new();
    for end in ["xls", "xz", "arrow"] {
        folder
            .run(&format!("generate --rows 1 -d words -o a.csv.{end}"), "")
            .refuses(&format!(".{end} is not written"));
    }
    folder.run("solve -d words -o a.json --format csv", PAIRS).exits(0);
    assert_eq!((folder.read("a.json"), folder.names().len()), (SOLVED.into(), 2));
}

fn any_json() -> impl Strategy<Value = Value> {
    let text = || "[a\"\\\\{}\\[\\],: \né\u{1}]{0,12}";
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i32>().prop_map(|number| json!(f64::from(number) / 4.0)),
        text().prop_map(Value::from),
    ];
    leaf.prop_recursive(3, 12, 3, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((text(), inner), 0..3).prop_map(Value::from_iter),
        ]
    })
}

/// Rows that are easily taken for one another.
const SHAPES: [&str; 9] = [
    r#"{"start":"S","end":"E"}"#,
    r#"{"end":"E","start":"S"}"#,
    r#"{"start":"S","and":"E"}"#,
    r#"{"start":"S","end":null}"#,
    r#"{"start":"S","end":"E","x":{"end":"cat"}}"#,
    r#"{"start":"S","end":"E"} "#,
    r#" {"start": "S", "end": "E"}"#,
    r#"{"start":"S",                "end":"E"}"#,
    r#"{"start":"S",                "and":"E"}"#,
];

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_row_is_read_by_its_own_names_whatever_the_row_before(
        shapes in prop::collection::vec((0..SHAPES.len(), "[cmr]at|c\\\\u0061t", "[bm]ay|zzz", 1..4_usize), 1..30),
    ) {
        let fill = |(shape, start, end, copies): &(usize, String, String, usize)| {
            (SHAPES[*shape].replace('S', start).replace('E', end) + "\n").repeat(*copies)
        };
        let text = format!("{LINES}{}", shapes.iter().map(fill).collect::<String>());
        let solver = small_solver();
        let out = solved(&Batch::new(&solver).columns([Column::Hops]), input(&text));
        prop_assert_eq!(out.lines().count(), text.lines().count());
        for (row, answer) in text.lines().zip(out.lines()) {
            let mut row: Value = serde_json::from_str(row).unwrap();
            let word = |name| row[name].as_str().unwrap_or_default();
            row["hops"] = solver.solve(word("start"), word("end")).hops().into();
            prop_assert_eq!(serde_json::from_str::<Value>(answer).unwrap(), row);
        }
    }

    #[test]
    fn any_value_passes_through_however_it_arrives(
        values in prop::collection::vec(any_json(), 1..6),
        sizes in prop::collection::vec(1..40_usize, 1..4),
    ) {
        let mut rows: Vec<_> = values.iter().map(|it| json!({"start": "cat", "end": "bay", "x": it})).collect();
        let texts = [
            rows.iter().map(Value::to_string).collect::<Vec<_>>().join("\r\n"),
            serde_json::to_string(&rows).unwrap(),
            serde_json::to_string_pretty(&rows).unwrap(),
        ];
        rows.iter_mut().for_each(|row| row["hops"] = 3.into());
        let solver = small_solver();
        for text in texts {
            let input = Input::new("in", dribble(text.into_bytes(), sizes.clone()));
            let out = solved(&Batch::new(&solver).columns([Column::Hops]), input);
            let read: Vec<Value> = out.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
            prop_assert_eq!(&read, &rows);
        }
    }
}

#[test]
fn a_file_that_fails_before_its_first_row_is_not_called_empty() {
    let row = r#"{"start":"cat","end":"bay"}"#;
    let misencoded = b"{\"start\":\"caf\xe9\",\"end\":\"cafe\"}".as_slice();
    let blanks = crate::support::gzip(&[b'\n'; 1000]);
    let damaged = [
        [b"[", misencoded, b"]"].concat(),
        [br#"{"rows":["#, misencoded, b"]}"].concat(),
        misencoded.to_vec(),
        b"[".to_vec(),
        format!("[]\n[{row}]").into_bytes(),
        b"\n\n\xe9,a\n".to_vec(),
        blanks[..blanks.len() - 4].to_vec(),
    ];
    for bytes in damaged {
        let folder = Folder::new();
        crate::support::put(&folder, "in/good", format!("[{row}]"));
        crate::support::put(&folder, "in/hurt", bytes);
        for files in ["in/good in/hurt", "in/hurt in/good", "in -o out/"] {
            folder.run(&format!("solve -d words {files}"), "").exits(2).says("hurt");
        }
        assert!(!folder.path("out/_SUCCESS").exists());
    }
}
