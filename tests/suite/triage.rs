//! Finding the rows that went wrong: `reason`, `--only`, `solve --by`, and the page that shows them.

use serde_json::{Value, json};

use crate::support::{Folder, with_files};

const MIXED: &str = "id,start,end\n1,cat,bay\n2,,bay\n3,cat,ice cream\n4,cat,zzz\n5,cat,bay,x\n\
    6,a b, \n7,a b,c d\n8,mat,lay\n";

#[test]
fn an_invalid_row_has_the_first_reason_that_applies() {
    let folder = Folder::new();
    let expected = ["", "no_start", "bad_end", "", "too_many_cells", "no_end", "bad_start", ""];
    for columns in ["reason", "path,reason"] {
        let out = folder.run(&format!("solve -d words --columns {columns}"), MIXED).exits(0).out;
        let reasons = out.lines().skip(1).map(|line| line.rsplit(',').next().unwrap());
        assert_eq!(Vec::from_iter(reasons), expected);
    }
    let rows = "{\"start\":\"cat\",\"end\":null}\n{\"start\":\"mat\",\"end\":\"may\"}\n";
    let out = folder.run("solve -d words --columns reason --report r.json", rows).exits(0).out;
    assert!(out.contains("\"reason\":\"no_end\"}") && out.ends_with("\"reason\":null}\n"));
    assert_eq!(folder.json("r.json")["reason"], json!({ "no_end": 1 }));
    let rows = rows.replace("null", "[true]");
    assert!(folder.run("solve -d words --columns reason", rows).exits(0).out.contains("bad_end"));
}

/// The rows of a file of any format, without the columns that reading it adds.
fn rows_of(folder: &Folder, file: &str) -> Vec<Value> {
    let command = format!("solve {file} -d words --format jsonl --columns status --prefix again_");
    let out = folder.run(&command, "").exits(0).out;
    out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn only_leaves_the_same_rows_between_any_two_formats() {
    let folder = Folder::new();
    let ends = ["bay", "zzz", "", "lay", "cats"];
    let row = |id: usize| format!("{id},mat,{},mat ray\n", ends[id * 7 % 11 % ends.len()]);
    let pairs = "id,start,end,answer\n".to_owned() + &String::from_iter((0..600).map(row));
    for input in ["csv", "jsonl", "parquet"] {
        folder.run(&format!("solve -d words --columns length -o in.{input}"), &pairs).exits(0);
        for output in ["csv", "json", "parquet"] {
            for (command, column, only) in
                [("solve", "status", "found,invalid"), ("check", "verdict", "invalid")]
            {
                let command = format!("{command} in.{input} -d words -o out.{output}");
                folder.run(&command, "").exits(0);
                let mut expected = rows_of(&folder, &format!("out.{output}"));
                expected.retain(|row| only.split(',').any(|it| row[column] == it));
                assert!((1..600).contains(&expected.len()));
                folder.run(&format!("{command} --only {only} --report r.json"), "").exits(0);
                assert!(rows_of(&folder, &format!("out.{output}")) == expected, "{command}");
                assert_eq!(folder.json("r.json")["rows"], 600);
            }
        }
    }
}

#[test]
fn only_may_leave_no_row_and_strict_still_sees_them_all() {
    let folder = Folder::new();
    let run = |flags: &str| folder.run(&format!("solve -d words --only {flags}"), MIXED);
    assert_eq!(run("unknown_end").exits(0).out, "id,start,end,status,hops,path\n");
    assert_eq!(run("unknown_end --format json").exits(0).out, "[]\n");
    run("unknown_end -o none.parquet").exits(0);
    assert!(rows_of(&folder, "none.parquet").is_empty());
    run("found --strict").refuses("line 3");
    run("optimal").refuses("unreachable");
    let answers = "start,end,answer\nmat,may,mat may\nmat,may,none\n";
    let graded = folder.run("check -d words --only optimal --strict", answers).exits(1);
    assert_eq!(graded.out.lines().count(), 2);
}

/// Three days, of which the second has seven times the invalid rows.
fn days() -> Folder {
    let folder = Folder::new();
    for (day, invalid) in [(9, 2), (10, 14), (11, 2)] {
        std::fs::create_dir_all(folder.path(&format!("in/day={day}"))).unwrap();
        let rows = "cat,\n".repeat(invalid) + &"mat,lay\n".repeat(200 - invalid);
        folder.write(&format!("in/day={day}/a.csv"), format!("start,end\n{rows}"));
    }
    folder
}

#[test]
fn a_folder_remembers_its_days_and_which_rows_it_wrote() {
    let folder = days();
    let command = "solve in -d words -o out/ --report r.json --report r.html";
    let run = |flags: &str| folder.run(&format!("{command} {flags}"), "");
    run("--by day --only invalid,unreachable --shard 1/3").exits(0);
    assert!(folder.read("r.html").contains("Parts missing: 2 of 3"));
    assert_eq!(folder.read("out/day=10/a.csv").lines().count(), 15);
    for _ in 0..2 {
        let said = run("--by day --only unreachable,invalid").exits(0).err;
        let (by, page) = (&folder.json("r.json")["by"], folder.read("r.html"));
        assert_eq!([&by["9"]["rows"], &by["10"]["status"]["invalid"]], [200, 14]);
        for text in [&said, &page] {
            assert!(text.contains("14 of its 200 rows (7.0%) are invalid, 7.0 times the usual"));
            assert_eq!(text.matches("stands out").count(), 1);
        }
        assert!(!page.contains("Parts missing") && !page.contains(">0 pairs a second"));
    }
    run("--by day").refuses("only");
    run("--only invalid,unreachable").refuses("by");
}

#[test]
fn by_counts_trimmed_values_and_rows_with_too_many_cells() {
    let folder = Folder::new();
    let rows = "mon,mat,lay\n mon ,cat,zzz\ntue,mat,lay,x\n,mat,lay\n".repeat(20_000);
    for format in ["csv", "parquet"] {
        let command = format!("solve -d words --by day -o out.{format} --report r.json");
        folder.run(&command, format!("day,start,end\n{rows}")).exits(0);
        let by = &folder.json("r.json")["by"];
        assert_eq!(Vec::from_iter(by.as_object().unwrap().keys()), ["", "mon", "tue"]);
        assert_eq!(by["mon"]["rows"], 40_000);
        let counts = [("", "found"), ("mon", "unreachable"), ("tue", "invalid")];
        assert_eq!(counts.map(|(day, status)| &by[day]["status"][status]), [20_000; 3]);
    }
    folder.run("solve -d words --by week", MIXED).refuses("week");
}

#[test]
fn one_bad_day_of_thousands_is_drawn_and_more_than_ten_thousand_are_refused() {
    let folder = Folder::new();
    let run = |days: usize, more: &str| {
        let rows = String::from_iter((0..days).map(|day| format!("{day},mat,lay\n")));
        let rows = format!("day,start,end\n{rows}{more}");
        folder.run("solve -d words --by day -o out.csv --report r.html", rows)
    };
    run(10_000, &"1234,,\n".repeat(9)).exits(0);
    let page = folder.read("r.html");
    assert!(page.contains("<bdi>1234</bdi> stands out") && page.contains("<title>1234: 90.0%"));
    run(10_001, "").refuses("10,000");
}

#[test]
fn a_report_has_its_date_and_the_percentiles_of_hops() {
    let folder = Folder::new();
    let rows = "mat,may\n".repeat(10) + &"mat,lay\n".repeat(9) + "cat,bay\ncat,zzz\n";
    folder.run("solve -d words --report r.json --report r.html", rows).exits(0);
    let report = folder.json("r.json");
    assert_eq!([&report["median_hops"], &report["p95_hops"]], [1, 2]);
    let started = report["started"].as_str().unwrap();
    let shape = started.replace(|it: char| it.is_ascii_digit(), "0");
    assert!(shape == "0000-00-00T00:00:00Z" && started > "2025");
    assert!(folder.read("r.html").contains(started));
}

#[test]
#[cfg(unix)]
fn the_command_on_a_page_makes_it_again() {
    let folder = days();
    std::fs::rename(folder.path("in"), folder.path("Bo's")).unwrap();
    let flags = "-d words -o $out/ --by day --only found --separator ; --shard 1/2 --report r.html";
    let flags = format!("{flags} --orphans keep");
    folder.run(&format!("solve Bo's {flags}"), "").exits(0);
    let (page, part) = (folder.read("r.html"), folder.read("$out/day=10/a.csv"));
    std::fs::remove_dir_all(folder.path("$out")).unwrap();
    std::fs::remove_file(folder.path("r.html")).unwrap();

    let command = |page: &str| {
        let shown = page.split_once("<pre>wordladder").unwrap().1.split_once("</pre>").unwrap().0;
        shown.replace("<span>", "").replace("</span>", "")
    };
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &format!("\"$0\" {} -q", command(&page)), env!("CARGO_BIN_EXE_wordladder")]);
    assert!(shell.current_dir(folder.path("")).status().unwrap().success());
    assert_eq!(folder.read("$out/day=10/a.csv"), part);
    assert_eq!(command(&folder.read("r.html")), command(&page));
    assert!(page.contains("--orphans=keep") && page.contains("Parts missing: 1 of 3"));
}

#[test]
fn by_is_null_in_a_file_that_lacks_the_column() {
    let (csv, csv_with) = ("start,end\ncat,bay\n", "start,end,g\ncat,bay,x\n");
    let json = "{\"start\":\"cat\",\"end\":\"bay\",\"id\":1}\n";
    let json_with = "{\"start\":\"cat\",\"end\":\"bay\",\"g\":\"x\"}\n";
    for files in [
        [("in/a", csv), ("in/b", csv_with)],
        [("in/a", csv_with), ("in/b", csv)],
        [("in/a", json), ("in/b", csv_with)],
        [("in/a", json_with), ("in/b", json)],
        [("in/a", csv), ("in/g=x/b", csv)],
    ] {
        for output in ["out/", "out.csv"] {
            let folder = with_files(&files);
            let command = format!("solve in -d words -o {output} --report r.json --by");
            folder.run(&format!("{command} nothing"), "").refuses("--by");
            folder.run(&format!("{command} g"), "").exits(0);
            let by = &folder.json("r.json")["by"];
            assert_eq!([&by[""]["rows"], &by["x"]["rows"]], [1, 1], "{files:?} {output}");
        }
    }
}

#[test]
fn a_page_names_unreadable_files_and_a_safe_way_to_the_invalid_rows() {
    let folder = with_files(&[("in/a&b", "start,end\ncat,\"bay\n"), ("in/c", MIXED)]);
    folder.run("solve in -d words -o out/ --report r.html", "").exits(2);
    let page = folder.read("r.html");
    assert!(page.contains("Could not be read: in/a&amp;b, line 2"), "{page}");
    assert!(page.contains("--only invalid -o failed.csv"));
}
