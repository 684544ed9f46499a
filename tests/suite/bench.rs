//! `wordladder bench`.

use crate::support::Folder;

#[test]
fn every_strategy_and_thread_count_is_measured() {
    let out = Folder::new().run("bench -d words --rows 50 -j 3 --json", "").exits(0).out;
    let results: serde_json::Value = serde_json::from_str(&out).unwrap();
    let runs = results["runs"].as_array().unwrap();
    let names: Vec<_> = runs
        .iter()
        .map(|run| format!("{}{}", run["strategy"].as_str().unwrap(), run["threads"]))
        .collect();
    assert_eq!(names.join(" "), "auto1 auto2 auto3 pair1 pair2 pair3 block1 block2 block3");
    assert!(runs.iter().all(|run| run["rows"] == 50 && run["times_copy"].is_f64()));
}

#[test]
fn a_file_of_ones_own_can_be_measured() {
    let folder = Folder::with_words(&["lone", "words"]);
    folder.write("pairs", "id;from;to\n1;cat;bay\n=2;cat\n");
    assert!(
        folder
            .run("bench -d words -j 1 --pairs pairs", "")
            .exits(0)
            .out
            .starts_with("2 pairs on 2 words")
    );
    folder.run("bench -d words --pairs nowhere", "").refuses("nowhere");
    folder.run("bench -d words", "").refuses("no two words");
}

#[test]
fn the_tables_fit_eighty_columns() {
    let folder = Folder::new();
    folder.write("pairs", "cat,bay\n".repeat(100_000));
    let out = folder.run("bench -d words --pairs pairs -j 1", "").exits(0).out;
    assert!(out.lines().all(|line| line.chars().count() <= 80), "{out}");
    assert!(out.contains("pairs/s") && out.contains("search"), "{out}");
}
