//! Where results go, and what is left when a run does not finish.
#![cfg(unix)]

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;

use crate::support::{Folder, PAIRS, SOLVED, finish};

#[test]
fn the_name_chooses_the_form() {
    let folder = Folder::new();
    for name in ["out.TSV.gz", "out.csv.zst"] {
        folder.run(&format!("solve -d words -o {name}"), PAIRS).prints("");
    }
    folder.shell("gzip -dc out.TSV.gz").prints(&SOLVED.replace(',', "\t"));
    let packed = std::fs::File::open(folder.path("out.csv.zst")).unwrap();
    assert_eq!(zstd::decode_all(packed).unwrap(), SOLVED.as_bytes());
}

#[test]
fn formulas_stay_text_and_read_back() {
    let (folder, pairs) = (Folder::new(), "start,end,@note\n=at,mat,\"=A1,B1\"\n-1,-2,\"-1,5\"\n");
    let guarded = "start,end,'@note,path\n'=at,mat,\"'=A1,B1\",'=at mat\n-1,-2,\"-1,5\",'-1 -2\n";
    folder
        .run("solve -d words --columns path", pairs)
        .prints(guarded)
        .says("5 cells")
        .says("--verbatim");
    assert!(!folder.run("solve -d words --verbatim", pairs).out.contains('\''));
    assert!(folder.run("solve -d words --columns hops", guarded).out.contains("'=at mat,1\n"));
}

#[test]
fn an_input_is_never_overwritten() {
    let folder = Folder::new();
    folder.write("pairs", PAIRS);
    let lines = [
        "pairs -o ./pairs",
        "pairs -o words",
        "-o pairs <pairs",
        "pairs >>pairs",
        "pairs -o link",
        "pairs -o hard",
    ];
    folder.shell("ln -s pairs link && ln pairs hard").exits(0);
    for line in lines {
        folder.shell(&format!("wordladder solve -d words {line}")).refuses("also an input");
    }
    assert_eq!(folder.read("pairs"), PAIRS);
}

#[test]
fn links_are_followed_and_special_files_written_directly() {
    let folder = Folder::new();
    folder.write("pairs", PAIRS);
    let solve = "wordladder solve pairs -d words -o";
    folder.shell(&format!("mkdir in && ln -s target in/link && {solve} in/link && test -L in/link && cat in/target")).prints(SOLVED);
    folder
        .shell(&format!("mkfifo fifo; {solve} fifo & cat fifo; wait; test -p fifo"))
        .prints(SOLVED);
    folder
        .shell(&format!("echo older >log && {solve} /dev/stdout >>log && cat log"))
        .prints(&format!("older\n{SOLVED}"));
    folder.shell(&format!("{solve} in")).refuses("in: cannot write");
    folder
        .shell(&format!("umask 027; {solve} new; touch old; chmod 604 old; {solve} old"))
        .exits(0);
    let mode = |name| folder.path(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("new"), mode("old")), (0o640, 0o604));
}

#[test]
fn a_full_disk_or_a_late_error_leaves_the_older_file() {
    let folder = Folder::new();
    folder.write("out", "older");
    folder.write("pairs", "cat,bay\n".repeat(200_000) + "\"open");
    for blocks in [0, 1, 100, 4000] {
        folder
            .shell(&format!(
                "ulimit -f {blocks}; wordladder solve pairs -d words -o out --report r.json"
            ))
            .refuses("out: cannot write");
    }
    folder.run("solve pairs -d words -o out", "").refuses("line 200001");
    assert_eq!(
        (folder.read("out"), folder.names().join(" ")),
        ("older".into(), "out pairs words".into())
    );
}

#[test]
fn a_signal_leaves_the_older_file() {
    for (signal, code, number) in [("INT", Some(130), None), ("TERM", None, Some(15))] {
        let folder = Folder::new();
        // A background job inherits an ignored SIGINT, and so rightly would the product.
        if folder.shell(&format!("kill -{signal} $$")).code.is_some() {
            continue;
        }
        folder.write("out", "older");
        let mut child = folder.start("solve -d words -o out --report r.html");
        let mut pipe = child.stdin.take().unwrap();
        pipe.write_all("cat,bay\n".repeat(50_000).as_bytes()).unwrap();
        folder.shell(&format!("kill -{signal} {}", child.id())).exits(0);
        let status = child.wait().unwrap();
        assert_eq!((status.code(), status.signal()), (code, number));
        assert_eq!(
            (folder.read("out"), folder.names().join(" ")),
            ("older".into(), "out words".into())
        );
    }
}

#[test]
fn each_row_is_answered_while_input_stays_open() {
    for (header, end) in [("start,end\n", "\n"), ("", "\r")] {
        let folder = Folder::new();
        let mut child = folder.start("solve -d words --columns hops -j 1");
        let (mut pipe, mut lines) =
            (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
        write!(pipe, "{header}cat,bay{end}").unwrap();
        assert_eq!(lines.nth(1).unwrap().unwrap(), "cat,bay,3");
        write!(pipe, "cat,mat{end}cat,m").unwrap();
        assert_eq!(lines.next().unwrap().unwrap(), "cat,mat,1");
        write!(pipe, "ay").unwrap();
        drop(pipe);
        assert_eq!(lines.next().unwrap().unwrap(), "cat,may,2");
        finish(child, b"").exits(0);
    }
}

#[test]
fn a_closed_pipe_is_a_quiet_end() {
    let line = "yes cat,bay | (wordladder solve -d words --no-header --report r.json; echo exit $? >&2) | head -n 1";
    let folder = Folder::new();
    assert_eq!(folder.shell(line).prints("start,end,status,hops,path\n").err, "exit 0\n");
    assert_eq!(folder.names(), ["words"]);
}
