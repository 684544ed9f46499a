//! JSON that is not simply one full object a line.

use std::io::Write;

use proptest::prelude::*;
use serde_json::{Value, json};
use wordladder::{Batch, Column, Format, Input, OutputFormat};

use crate::support::{Folder, SOLVED, dribble, finish, seeded, small_solver, solved};

const FIRST: &str = r#"{"start":"cat","end":"bay"}"#;
const SECOND: &str = r#"{"start":"cat","end":"zzz"}"#;
const SOLVE: &str = "solve -d words --format csv";
const HOPS: &str = "solve -d words --columns hops";

#[test]
fn rows_are_found_in_a_fence_or_inside_an_object() {
    let rows = format!("[{FIRST},\n{SECOND}]");
    let (solver, csv) = (small_solver(), OutputFormat::default().format(Format::Csv));
    for text in [
        format!("```jsonl\n{FIRST}\n{SECOND}\n```\n"),
        format!("\r\n```\r\n{FIRST}\r\n```\r\n\r\n~~~json\r\n{SECOND}\r\n~~~"),
        format!("```json\n{rows}\n```"),
        format!("{{\"start\":\"cat\",\n\"end\":\"bay\"}}\n{SECOND}"),
        format!("{{\"puzzles\":{rows}}}"),
        format!(
            "```json\n{{\"n\": -12.5, \"source\": \"}}[{{\",\n\"p\" : {rows}, \"m\":[[{{}}]]}}\n```\n"
        ),
        format!("{{\"tags\":[],\"about\":{{\"rows\":[{{}}]}},\"p\":{rows},\"last\":true}}\n"),
    ] {
        for size in [1, 7, usize::MAX] {
            let input = Input::new("in", dribble(text.clone().into_bytes(), vec![size]));
            assert_eq!(solved(&Batch::new(&solver).format(csv), input), SOLVED, "{text}");
        }
    }
}

#[test]
fn a_missing_or_spare_comma_between_rows_names_its_line() {
    let solver = small_solver();
    for (rows, problem) in [
        (format!("[{FIRST},\n{FIRST}\n{SECOND}]"), "line 3: a comma is missing"),
        (format!("[{FIRST},\n,{SECOND}]"), "line 2: the array has a spare comma"),
        (format!("[{FIRST},\r\n{SECOND},\r\n]"), "line 3: the array has a spare comma"),
    ] {
        let whole = (rows.clone(), Batch::new(&solver));
        let member = (format!("{{\"rows\":{rows}}}"), Batch::new(&solver).table("rows"));
        for (text, batch) in [whole, member] {
            for size in [1, 7, usize::MAX] {
                let input = Input::new("in", dribble(text.clone().into_bytes(), vec![size]));
                let error = batch.solve(input, std::io::sink()).unwrap_err().to_string();
                assert!(error.contains(problem), "{text}: {error}");
            }
        }
    }
}

#[test]
fn an_object_that_is_a_row_is_not_searched_for_rows() {
    let folder = Folder::new();
    let examples = format!("\"examples\":[{SECOND}]");
    let row = format!("{{{examples},\"start\":\"cat\",\"end\":\"bay\"");
    folder.run(HOPS, format!("{row}}}")).prints(&format!("{row},\"hops\":3}}\n"));
    folder.run("check -d words", format!("{row}}}")).refuses("found no answer");
    let later = folder.run(HOPS, format!("{{{examples}}}\n{FIRST}\n")).exits(0);
    assert!(later.out.starts_with(&format!("{{{examples},\"hops\":null}}\n")));
}

#[test]
fn one_of_several_arrays_is_chosen_by_name() {
    let folder = Folder::new();
    let text = format!("{{\"easy\":[{FIRST}],\"none\":[ ],\"n\":1,\n\"hard\":[{FIRST},{SECOND}]}}");
    let ran = folder.run(SOLVE, &text).refuses("\"easy\", \"hard\"; choose the rows with --table");
    assert_eq!(ran.out, "");
    folder.run(&format!("{SOLVE} --table hard"), &text).prints(SOLVED);
    folder.run(&format!("{HOPS} --format csv --table none"), &text).prints("start,end,hops\n");
    for name in ["n", "herd"] {
        folder.run(&format!("{SOLVE} --table {name}"), &text).refuses("is not an array among");
    }
    let hard = format!("{SOLVE} --table hard");
    folder.run(&hard, format!("{text}\n{text}")).refuses("line 3: text follows");
    folder.run(&hard, &text[..text.len() - 1]).refuses("line 2: the JSON is cut off");
    folder.run(&hard, &text[..text.len() - 2]).refuses("line 2: the JSON is cut off");
    folder.run(&hard, text.replace(":1,", ":1")).refuses("line 2: this is not valid JSON");
}

#[test]
fn an_object_of_any_size_is_read_as_it_arrives_and_keeps_its_line_numbers() {
    let folder = Folder::new();
    let (numbers, rows) = ("1,\r\n".repeat(400_000), format!("{FIRST},\r\n").repeat(50_000));
    let text = |last: &str, after: &str| {
        format!("{{\"a\":[{numbers}1],\r\n\"rows\":[{rows}{last}],\"b\":[{numbers}1]{after}}}")
    };
    let ran = folder.run(SOLVE, text("{}", "")).exits(0).says("the first on line 450002");
    assert_eq!(ran.out.matches(",found,").count(), 50_000);
    folder.run(SOLVE, text("{]", "")).refuses("line 450002: this is not valid JSON");
    folder.run(SOLVE, text("{}", " 1")).refuses("line 850002: this is not valid JSON");
    folder.run(SOLVE, text("{}", ",\"more\":[{}]")).refuses("--table");
    let one_row = text("{}", ",\"from\":\"cat\",\"to\":\"bay\"");
    folder.run(SOLVE, &one_row).exits(0).says("1 row in");
    let too_long = one_row.replacen('[', &format!("[{}", "1,".repeat(8 << 20)), 1);
    folder.run(SOLVE, too_long).refuses("limit of 16 MiB");
}

#[test]
fn other_layouts_are_refused_with_advice() {
    let folder = Folder::new();
    let many = "\"cat\",".repeat(200_000);
    for text in [
        r#"{"start":{"0":"cat"},"end":{"0":"bay"}}"#,
        r#"{"start":["cat"],"end":["bay"]}"#,
        "{\"start\":[\"cat\"],\"end\":[\"bay\"]}\n{\"start\":[],\"end\":[]}",
        r#"{"0":{"start":"cat","end":"bay"}}"#,
        r#"{"columns":["start","end"],"data":[["cat","bay"]]}"#,
        r#"[["cat","bay"]]"#,
        "[\"cat\",\"bay\"]\n[\"cat\",\"zzz\"]\n",
        &format!("{{\"start\":[{many}\"cat\"],\"end\":[{many}\"cat\"]}}"),
    ] {
        let ran = folder.run(SOLVE, text).refuses("an object for each row").says("JSON");
        assert_eq!(ran.out, "");
    }
    let one_bad_row = format!("{{\"start\":[],\"end\":[]}}\n{FIRST}");
    folder.run(SOLVE, one_bad_row).exits(0).says("invalid");
    let titled = format!("Here they are:\n```\n{FIRST}\n{SECOND}\n```");
    folder.run(SOLVE, titled).refuses("line 3: the rows are JSON");
}

#[test]
fn the_columns_are_the_members_of_the_first_10_000_objects() {
    let folder = Folder::new();
    let with_later = |copies: usize, member: &str| {
        let rows = format!("{FIRST}\n").repeat(copies);
        folder.write("in", format!("{{}}\n{rows}{{\"{member}\":1.5}}\n"));
    };
    let csv = format!("{HOPS} in --format csv");
    with_later(1, "note");
    folder.run(&csv, "").prints("start,end,note,hops\n,,,\ncat,bay,,3\n,,1.5,\n");
    with_later(9_998, "note");
    assert!(folder.run(&csv, "").exits(0).out.ends_with("cat,bay,,3\n,,1.5,\n"));
    with_later(9_999, "note");
    folder.run(&csv, "").refuses("line 10001: the member \"note\" is not in the first rows");
    with_later(0, "start\":1,\"end\":1,\"hops");
    let out = folder.run(&format!("{HOPS} in"), "").exits(0).out;
    assert!(out.starts_with("{\"ladder_hops\":null}\n"), "{out}");
    with_later(9_999, "hops");
    folder.run(&format!("{HOPS} in"), "").refuses("line 10001").says("--prefix");
    folder.run(&format!("{HOPS} in --prefix my_"), "").exits(0);
}

#[test]
fn fixed_columns_wait_for_the_objects_after_a_pause() {
    let folder = Folder::new();
    let mut child = folder.start(&format!("{HOPS} --format csv"));
    let mut pipe = child.stdin.take().unwrap();
    writeln!(pipe, "{FIRST}").unwrap();
    std::thread::sleep(std::time::Duration::from_secs(1));
    writeln!(pipe, "{{\"note\":1}}").unwrap();
    drop(pipe);
    finish(child, b"").prints("start,end,note,hops\ncat,bay,,3\n,,1,\n");
}

#[test]
fn nan_and_infinity_stay_in_json_and_are_null_elsewhere() {
    let folder = Folder::new();
    let row = r#"{"start":"cat","end":"bay","a":NaN,"b":[-Infinity,"NaN\"I",{"N":Infinity},-1]"#;
    folder.run(HOPS, format!("{row}}}")).prints(&format!("{row},\"hops\":3}}\n"));
    let rows = format!("{row}}}\n{{\"start\":NaN,\"end\":-Infinity,\"a\":2}}");
    let csv =
        "start,end,a,b,hops\ncat,bay,,\"[null,\"\"NaN\\\"\"I\"\",{\"\"N\"\":null},-1]\",3\n,,2,,\n";
    folder.run(&format!("{HOPS} --format csv"), &rows).prints(csv);
    if cfg!(feature = "parquet") {
        folder.run(&format!("{HOPS} -o out.parquet"), &rows).exits(0);
        let back = folder.run("solve -d words out.parquet --format jsonl", "").exits(0).out;
        let a = |line| serde_json::from_str::<Value>(line).unwrap()["a"].clone();
        assert_eq!(back.lines().map(a).collect::<Vec<_>>(), [json!(null), json!(2)]);
    }
}

#[test]
fn a_number_reaches_into_a_list() {
    let folder = Folder::new();
    let rows = "{\"p\":[\"cat\",{\"w\":[\"bay\"]}]}\n{\"p\":[\"cat\"]}\n";
    let ran = folder.run(&format!("{HOPS} --start p.0 --end p.1.w.0"), rows).exits(0);
    assert!(ran.out.contains("\"hops\":3") && ran.out.ends_with("\"hops\":null}\n"));
    folder.run(&format!("{HOPS} --start p.0 --end p.2"), rows).refuses("--end \"p.2\" is not");
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn a_damaged_object_of_rows_gives_one_outcome_however_it_arrives(
        at in 0..200_usize,
        byte in prop::sample::select(&b"\"\\{}[],: \r\n1"[..]),
        sizes in prop::collection::vec(1..30_usize, 1..4),
    ) {
        let text = format!("{{\"a\":[1,{{\"b\":\"\\\"]\"}}],\r\n\"rows\":[{FIRST},\r\n{SECOND}],\"z\":10}}\r\n");
        let mut text = text.into_bytes();
        let at = 2 + at % (text.len() - 2);
        text[at] = byte;
        let solver = small_solver();
        for batch in [Batch::new(&solver), Batch::new(&solver).table("rows")] {
            let batch = batch.columns([Column::Hops]);
            let read = |sizes| {
                let mut out = Vec::new();
                batch.solve(Input::new("in", dribble(text.clone(), sizes)), &mut out).ok().map(|_| out)
            };
            prop_assert_eq!(read(sizes.clone()), read(vec![usize::MAX]));
        }
    }
}
