//! Opens each kind of report in Chromium: `cargo test --test browser -- --ignored`.
//! `CHROMIUM` names the browser if it is not `chromium` on the path.
#![cfg(unix)]

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Command, Output};

/// Loads the page in a frame, where a script can measure what was laid out.
const PROBE: &str = "<body style='margin:0'><iframe src='page.html' style='width:WIDTHpx;height:900px'></iframe>
<script>onload = () => {
  const page = frames[0].document, root = page.documentElement;
  const isDrawn = part => part.getBoundingClientRect().width * part.getBoundingClientRect().height > 0;
  const charts = [...page.querySelectorAll('.chart')].filter(chart => [...chart.querySelectorAll('rect, circle')].some(isDrawn));
  document.title = `charts=${charts.length} overflows=${[root, ...page.querySelectorAll('section, .scroll, figure:not(.chart) li')].some(it => it.scrollWidth > it.clientWidth)}`;
}</script>";

fn chromium(folder: &Path, action: &str, page: &str) -> Output {
    let mut browser = Command::new(std::env::var("CHROMIUM").unwrap_or("chromium".into()));
    browser.args([
        "--headless",
        "--disable-gpu",
        "--no-first-run",
        "--disable-background-networking",
    ]);
    browser.args(["--disable-component-update", "--disable-sync", "--disable-quic"]);
    browser.args(["--allow-file-access-from-files", "--enable-logging=stderr", action]);
    // Chromium's sandbox refuses to run as root.
    browser.args((folder.metadata().unwrap().uid() == 0).then_some("--no-sandbox"));
    browser.arg(format!("--user-data-dir={}", folder.join("profile").display()));
    browser.arg(folder.join(page)).output().expect("Chromium is installed")
}

/// What the probe found, and what the browser's console said.
fn open(folder: &Path, width: u32) -> (String, Vec<String>) {
    std::fs::write(folder.join("probe.html"), PROBE.replace("WIDTH", &width.to_string())).unwrap();
    let output = chromium(folder, "--dump-dom", "probe.html");
    let [dom, log] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let title = dom.split_once("<title>").and_then(|(_, rest)| rest.split_once("</title>"));
    let console = log.lines().filter(|line| line.contains(":CONSOLE")).map(str::to_owned);
    (title.expect(&log).0.to_owned(), console.collect())
}

#[test]
#[ignore = "needs Chromium"]
fn each_page_draws_its_charts_with_a_quiet_console() {
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("page.html");
    std::fs::write(&page, "<script>missing()</script>").unwrap();
    assert!(!open(folder.path(), 360).1.is_empty(), "a console error would go unseen");

    let runs = [
        ("solve fixtures/pairs.csv", 1),
        ("solve fixtures/pairs.csv --by start", 2),
        ("check fixtures/answers.csv", 2),
        ("check fixtures/answers.csv --by start", 2),
        ("check fixtures/replies.jsonl --answer reply --extract --by model", 1),
        ("dict", 2),
        ("bench --rows 100 --rounds 1 -j 2 -d english-base", 1),
        ("generate --rows 9 --length 4-6 --schedule 3,25,none --dates 2027-01-01", 0),
        ("generate --rows 9 --length 12-20", 0),
        ("solve", 0),
        ("check", 0),
    ];
    for (arguments, charts) in runs {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wordladder"));
        assert!(
            command
                .args(arguments.split(' '))
                .arg("--report")
                .arg(&page)
                .output()
                .unwrap()
                .status
                .success()
        );
        for width in [360, 1200] {
            let expected = (format!("charts={charts} overflows=false"), vec![]);
            assert_eq!(open(folder.path(), width), expected, "{arguments} at {width}px");
        }
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_book_prints_several_puzzles_to_a_page_and_the_answers_apart() {
    let folder = tempfile::tempdir().unwrap();
    let [page, pdf] = ["page.html", "page.pdf"].map(|name| folder.path().join(name));
    // The tallest ladder that is drawn whole must fit under the title, as must one in sections.
    let books = [
        ("--rows 1 --hops 1", 2),
        ("--rows 3 --schedule 20x3", 2),
        ("--rows 2 --schedule 25,4", 2),
        ("--rows 18 --hops 5", 3),
    ];
    for (flags, pages) in books {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wordladder"));
        command.args(["generate", "--length", "5", "--dates", "2027-01-01"]).args(flags.split(' '));
        assert!(command.arg("--report").arg(&page).output().unwrap().status.success());
        let book = std::fs::read_to_string(&page).unwrap();
        for paper in ["A4", "Letter"] {
            std::fs::write(&page, book.replace("@page {", &format!("@page {{ size: {paper};")))
                .unwrap();
            chromium(folder.path(), &format!("--print-to-pdf={}", pdf.display()), "page.html");
            let printed = String::from_utf8_lossy(&std::fs::read(&pdf).unwrap()).into_owned();
            assert_eq!(printed.matches("/Type /Page\n").count(), pages, "{flags} on {paper}");
            std::fs::remove_file(&pdf).unwrap();
        }
    }
}
