//! `generate --after` under `--dates`, where the published puzzles are placed by their days.

use chrono::NaiveDate;

use crate::support::{Folder, Ran};

const GAME: &str = "generate -d english-base --length 4 --schedule 3x2,4x2,5x2,6 --no-reuse 28";

/// Eight weeks from Monday, 4 January 2027, without the header.
fn published(folder: &Folder) -> Vec<String> {
    let ran = folder.run(&format!("{GAME} --rows 56 --dates 2027-01-04"), "").exits(0);
    ran.out.lines().skip(1).map(Into::into).collect()
}

fn carry_on(folder: &Folder, rows: &[String], first_day: &str) -> Ran {
    folder.write("old.csv", format!("Date,start,end,hops\n{}\n", rows.join("\n")));
    folder.run(&format!("{GAME} --rows 7 --after old.csv --dates {first_day}"), "")
}

fn hops(ran: Ran) -> String {
    ran.exits(0).out.lines().skip(1).map(|row| row.rsplit(',').next().unwrap()).collect()
}

fn rewritten(rows: &[String], format: &str) -> Vec<String> {
    let rewrite = |row: &String| {
        let day = row[..10].parse::<NaiveDate>().unwrap().format(format);
        format!("\"{day}\"{}", &row[10..])
    };
    rows.iter().map(rewrite).collect()
}

#[test]
fn dates_under_another_name_are_not_passed_over() {
    let folder = Folder::new();
    folder.write("old.csv", "Datum,start,end\n04.01.2027,cold,warm\n");
    folder.write("old.jsonl", r#"{"start":"cold","end":"warm","published":"2027-01-04"}"#);
    for (file, name) in [("old.csv", "Datum"), ("old.jsonl", "published")] {
        let command = format!("{GAME} --rows 1 --after {file}");
        let dated = folder.run(&format!("{command} --dates 2027-03-01"), "");
        dated.refuses(&format!("the column \"{name}\" holds dates"));
        folder.run(&command, "").exits(0);
    }
}

#[test]
fn order_and_gaps_leave_each_day_its_entry() {
    let folder = Folder::new();
    let mut rows = published(&folder);
    let whole = carry_on(&folder, &rows, "2027-03-01").exits(0).out;
    let undated = folder.run(&format!("{GAME} --rows 7 --after old.csv"), "").exits(0).out;
    assert!(whole.lines().map(|row| row.split_once(',').unwrap().1).eq(undated.lines()));
    rows.reverse();
    carry_on(&folder, &rows, "2027-03-01").prints(&whole);
    rows.remove(46);
    assert_eq!(hops(carry_on(&folder, &rows, "2027-03-01")), "3344556");
    assert_eq!(hops(carry_on(&folder, &rows, "2027-03-04")), "4556334");
    rows.truncate(rows.len() - 3);
    assert_eq!(hops(carry_on(&folder, &rows, "2027-03-01")), "3344556");
    carry_on(&folder, &rows, "2027-02-28").refuses("a puzzle for 2027-02-28; give --dates a later");
}

#[test]
fn hops_choose_the_entry_only_where_they_settle_it() {
    let folder = Folder::new();
    let run = |schedule: &str, old_hops: &[&str]| {
        let row = |(day, hops)| format!("2027-01-0{day},gone,away,{hops}\n");
        let rows: String = (1..).zip(old_hops).map(row).collect();
        let flags = format!("--rows 3 --after - --dates 2027-01-0{}", old_hops.len() + 1);
        let command = format!("generate -d english-base --schedule {schedule} {flags}");
        folder.run(&command, format!("date,start,end,hops\n{rows}"))
    };
    assert_eq!(hops(run("3x3,4", &["3"])), "334");
    assert_eq!(hops(run("3,4,5", &["9", "4"])), "534");
    assert_eq!(hops(run("3,4,5", &["", "3.0"])), "453");
    assert_eq!(hops(run("3,4,none", &[""])), "34");
    assert_eq!(hops(run("3,4,3,4", &["4"])), "343");
    assert_eq!(hops(run("3x4000000000,4,5", &["3", "4"])), "533");
    run("3,4x3", &["4"]).refuses("fit --schedule from several of its entries");
}

#[test]
fn a_word_rests_for_days_and_not_for_rows() {
    let folder = Folder::with_words(&["aa", "ab", "bb"]);
    folder.write("old", "date,start,end\n2027-01-09,ab,zz\n2027-01-01,zz,ab\n");
    let run = |day| {
        let flags = format!("--rows 1 --hops 1 --no-reuse 5 --after old --dates {day}");
        folder.run(&format!("generate -d words {flags}"), "")
    };
    run("2027-01-13").exits(1).says("--no-reuse");
    assert_eq!(hops(run("2027-01-14")), "1");
}

#[test]
fn dates_are_read_as_spreadsheets_save_them() {
    let folder = Folder::new();
    let mut rows = published(&folder);
    rows.remove(9);
    let expected = carry_on(&folder, &rows, "2027-03-01").exits(0).out;
    let numbers = ["%d/%m/%Y", "%-m/%-d/%y", "%d.%m.%y", "%Y/%-m/%-d", "%Y. %-m. %-d.", "%Y%m%d"];
    let others = ["%-d-%b-%y", "%B %-d, %Y", "%-m/%-d/%Y 12:00 AM", "%FT00:00:00.000Z", "%F 09:30"];
    for format in numbers.into_iter().chain(others) {
        carry_on(&folder, &rewritten(&rows, format), "2027-03-01").prints(&expected);
    }
    let run = |rows: &[String]| carry_on(&folder, rows, "2027-12-31");
    run(&rewritten(&rows[..7], "%d/%m/%Y"))
        .refuses("old.csv: the date \"04/01/2027\" may be 2027-01-04 or 2027-04-01");
    run(&rewritten(&rows, "%y/%m/%d")).refuses("may be 2027-01-04 or 2004-01-27");
    run(&rewritten(&rows, "%FT23:00:00Z")).refuses("puzzle 1 has \"2027-01-04T23:00:00Z\"");
    for date in ["", "soon", "2027-02-30", "46400"] {
        rows[20] = format!("{date},cold,warm,4");
        run(&rows).refuses(&format!("puzzle 21 has \"{date}\" for its date"));
        folder.run(&format!("{GAME} --rows 1 --after old.csv"), "").exits(0);
    }
}

#[test]
fn dates_come_from_every_format_and_from_files_in_any_order() {
    let folder = Folder::new();
    let run = |flags: &str| folder.run(&format!("{GAME} {flags}"), "");
    let formats = ["jsonl", "json", "tsv.gz", "parquet"];
    for format in formats.into_iter().filter(|it| *it != "parquet" || cfg!(feature = "parquet")) {
        run(&format!("--rows 9 --dates 2027-01-04 -o a.{format}")).exits(0);
        run(&format!("--rows 5 --dates 2027-01-15 --after a.{format} -o b.{format}")).exits(0);
        let files = format!("--after b.{format} --after a.{format} --after b.{format}");
        assert_eq!(hops(run(&format!("--rows 7 --dates 2027-02-01 {files}"))), "3344556");
        let from_friday = format!("--rows 7 --dates 2027-02-01 --after b.{format}");
        assert_eq!(hops(run(&from_friday)), "3344556");
    }
    folder.write("themed", "start,end\ncold,warm\n");
    let after_themed = |day| run(&format!("--rows 1 --dates {day} --after a.json --after themed"));
    assert_eq!(hops(after_themed("2027-01-14")), "4");
    after_themed("2027-01-15").refuses("themed: these puzzles of --after have no dates");
}
