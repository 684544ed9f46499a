//! A table with thousands of columns, or very long cells, is read as a narrow one is.

use crate::support::Folder;

const FILLERS: usize = 3000;

/// A line that has `front` in its first columns and `pair` in its last two.
fn line(front: &[&str], filler: &str, pair: &str) -> String {
    let fillers = format!("{filler},").repeat(FILLERS - front.len());
    format!("{}{fillers}{pair}\n", front.iter().map(|cell| format!("{cell},")).collect::<String>())
}

fn header() -> String {
    line(&[], "feature", "start,end")
}

fn rows() -> String {
    line(&[], "0.25", "cat,bay") + &line(&[], "0.5", "cat,may")
}

/// The status and hops of each row.
fn answers(pairs: String, flags: &str) -> Vec<String> {
    let folder = Folder::new();
    folder.write("pairs", pairs);
    let command = format!("solve pairs -d words --columns status,hops --format jsonl {flags}");
    let answer = |row: &str| {
        let row: serde_json::Value = serde_json::from_str(row).unwrap();
        format!("{} {}", row["status"].as_str().unwrap(), row["hops"])
    };
    folder.run(&command, "").exits(0).out.lines().map(answer).collect()
}

#[test]
fn the_header_is_found_under_titles_of_any_length() {
    let long_comment = format!("# {}\n", "note ".repeat(2000));
    for above in ["A title\n", "# ladders,from,to\n", &long_comment, &line(&[], "a group", ",")] {
        for flags in ["--memory 32M", "--start start --end end", "--start 3001 --end 3002"] {
            let pairs = format!("{above}{}{}", header(), rows());
            assert_eq!(answers(pairs, flags), ["found 3", "found 2"], "{flags} {}", &above[..7]);
        }
    }
}

#[test]
fn a_row_with_the_names_in_it_is_still_a_row() {
    let named = line(&["source", "target"], "1", "rat,mat");
    assert_eq!(answers(header() + &named + &rows(), ""), ["found 1", "found 3", "found 2"]);
    let no_header = rows() + &line(&[], "", "from,to");
    let expected = ["found 3", "found 2", "length_mismatch null"];
    assert_eq!(answers(no_header, "--start 3001 --end 3002"), expected);
}

#[test]
fn a_header_inside_a_long_first_cell_is_text() {
    let cell = format!("\"{}\"", "some, notes\nstart,end\n".repeat(20_000));
    let first = line(&[&cell], "1", "rat,mat");
    let expected = ["found 1", "found 3", "found 2"];
    assert_eq!(answers(header() + &first + &rows(), ""), expected);
    assert_eq!(answers(first.clone() + &rows(), "--start 3001 --end 3002"), expected);
    // R's row names are known only where no second number follows them.
    let numbered: String = rows().lines().map(|row| format!("2,x{row}\n")).collect();
    assert_eq!(answers(format!("{}1,{first}{numbered}", header()), ""), expected);
}

/// Runs under a cap that is too small, and then under the one that the error advises.
#[cfg(all(feature = "parquet", target_os = "linux"))]
fn keeps_to_the_advised_cap(folder: &Folder, command: &str) {
    let error = folder.run(&format!("{command} --memory 48M"), "").refuses("needs --memory ").err;
    let advice = error.split("--memory ").nth(1).and_then(|rest| rest.split_once('M'));
    let cap: u64 = advice.unwrap().0.parse().unwrap();
    let measure = format!("WORDLADDER_INTERNAL_MEASUREMENT=1 wordladder {command} --memory {cap}M");
    let measured: serde_json::Value =
        serde_json::from_str(&folder.shell(&measure).exits(0).out).unwrap();
    let peak = measured["peak_memory_bytes"].as_u64().unwrap();
    assert!(peak <= cap << 20, "{} MiB under {cap}M", peak >> 20);
}

#[test]
#[cfg(all(feature = "parquet", target_os = "linux"))]
fn wide_parquet_is_refused_with_a_cap_that_is_enough() {
    let folder = Folder::new();
    folder.write("pairs", header() + &rows().repeat(200));
    keeps_to_the_advised_cap(&folder, "solve pairs -d words -j 8 --columns hops -o wide.parquet");
    keeps_to_the_advised_cap(
        &folder,
        "solve wide.parquet -d words -j 8 --columns length -o out.csv",
    );
    let out = folder.read("out.csv");
    assert_eq!(out.lines().count(), 401);
    assert!(out.ends_with(&line(&[], "0.5", "cat,may,2,3")));
}
