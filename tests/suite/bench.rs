//! `wordladder bench`.

use serde_json::{Value, json};

use crate::support::Folder;

const BENCH: &str = "bench -d words --rows 50 --rounds 2";

fn measured(folder: &Folder, flags: &str) -> Value {
    folder.run(&format!("{BENCH} {flags} -o out.json"), "").exits(0).says("pairs a second");
    folder.json("out.json")
}

#[test]
fn each_strategy_and_thread_count_that_is_asked_for_is_timed() {
    let names = |flags| {
        let results = measured(&Folder::new(), flags);
        let runs = results["runs"].as_array().unwrap();
        assert!(runs.iter().all(|run| run["samples"].as_array().unwrap().len() == 2));
        assert_eq!((&results["rows"], &runs[0]["speedup"]), (&json!(50), &json!(1.0)));
        let name = |run: &Value| format!("{}{}", run["strategy"].as_str().unwrap(), run["threads"]);
        Vec::from_iter(runs.iter().map(name)).join(" ")
    };
    assert_eq!(names("-j 3"), "auto1 auto2 auto3");
    assert_eq!(names("-j 4,2,4 --strategy pair,block"), "block2 block4 pair2 pair4");
}

#[test]
fn a_job_of_ones_own_gets_the_flags_of_solve() {
    let folder = Folder::with_words(&["lone", "words"]);
    folder.write("pairs", "id;a;b\n1;cat;bay\n=2;cat\n");
    let bench = |flags| folder.run(&format!("bench -d words -j 1 --rounds 1 {flags}"), "");
    let out =
        bench("--pairs pairs --start a --end b --columns hops,count --format json").exits(0).out;
    assert!(out.lines().next().unwrap().ends_with("pairs a second, with 1 thread"), "{out}");
    assert!(out.contains("2 pairs on 2 words") && out.contains("speed-up"), "{out}");
    bench("--pairs pairs --start a --end b --strict").refuses("line 3");
    bench("--pairs pairs").refuses("--start");
    bench("--pairs nowhere").refuses("nowhere");
    bench("--pairs -").refuses("give a file");
    bench("--pairs pairs --overwrite").refuses("--overwrite");
    bench("--start a").refuses("--pairs");
    bench("").refuses("no two words");
}

#[test]
fn a_baseline_decides_the_exit_status() {
    let folder = Folder::new();
    let mut earlier = measured(&folder, "-j 1");
    let compare = |flags| folder.run(&format!("{BENCH} --baseline earlier {flags}"), "");
    for (seconds, status, verdict) in [(1e3, 0, "Not clearly slower"), (1e-6, 1, "Slower than")] {
        earlier["runs"][0]["samples"] = json!([seconds]);
        folder.write("earlier", earlier.to_string());
        let out = compare("-j 2 --report page.html").exits(status).out;
        assert!(out.contains(verdict) && out.lines().take(7).all(|it| it.chars().count() <= 80));
        let page = folder.read("page.html");
        assert!([verdict, "Ideal", "Baseline"].iter().all(|part| page.contains(part)));
    }
    for other in ["--seed 1", "--columns hops", "--moves edit"] {
        compare(other).refuses("another workload");
    }
    compare("-j 2,3").refuses("-j");
    folder.write("earlier", "{}");
    compare("").refuses("earlier: this is not what bench --json writes");
}

#[test]
fn a_compressed_result_serves_as_a_baseline() {
    let folder = Folder::new();
    folder.run(&format!("{BENCH} -j 1 -o a.json.gz"), "").exits(0);
    let ran = folder.run(&format!("{BENCH} -j 1 --baseline a.json.gz"), "");
    assert!(ran.out.contains("than the baseline"), "{}", ran.err);
}

#[test]
fn one_thread_is_singular_on_the_page() {
    let folder = Folder::new();
    measured(&folder, "-j 1 --report r.html");
    let page = folder.read("r.html");
    assert!(page.contains(">1 thread<") && !page.contains("threads for that speed"));
}

#[cfg(target_os = "linux")]
#[test]
fn the_name_of_a_list_need_not_be_text() {
    let line = r"f=$(printf 'w\351'); cp words $f; wordladder bench --rows 5 --rounds 1 -j 1 -d $f";
    Folder::new().shell(line).exits(0);
}
