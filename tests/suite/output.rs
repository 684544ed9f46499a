//! Where results go, and what is left when a run does not finish.
#![cfg(unix)]

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::time::Duration;

use flate2::read::GzDecoder;

use crate::support::{BINARY, Folder, PAIRS, SOLVED, finish};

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
fn a_compressed_result_is_one_member_and_the_same_on_any_threads() {
    let folder = Folder::new();
    let row = |number: usize| format!("cat,bay,{}\n", format!("{number:07} ").repeat(125));
    for rows in [0, 2000, 18_000] {
        folder
            .write("pairs", format!("start,end,note\n{}", (0..rows).map(row).collect::<String>()));
        let plain = folder.run("solve pairs -d words", "").exits(0).out;
        for name in ["out.gz", "out.zst"] {
            let [alone, shared] = ["-j 1 --memory 32M", "-j 3"].map(|flags| {
                folder.run(&format!("solve pairs -d words -o {name} {flags}"), "").exits(0);
                std::fs::read(folder.path(name)).unwrap()
            });
            assert!(alone == shared, "{name}");
            let first: Box<dyn Read> = match name {
                "out.gz" => Box::new(GzDecoder::new(&alone[..])),
                _ => Box::new(zstd::Decoder::new(&alone[..]).unwrap().single_frame()),
            };
            assert!(io::read_to_string(first).unwrap() == plain, "{name}");
        }
    }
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
    folder
        .run("solve -d words --columns path --verbatim", pairs)
        .prints(&guarded.replace('\'', ""));
    assert!(folder.run("solve -d words --columns hops", guarded).out.contains("'=at mat,1\n"));
}

#[test]
fn the_text_of_a_flag_is_guarded_like_any_cell() {
    let folder = Folder::new();
    let solve =
        |flags: &str| folder.run(&format!("solve -d words {flags}"), "start,end\ncat,zzz\n");
    solve("--columns hops --none-as =1+1 --prefix @").prints("start,end,'@hops\ncat,zzz,'=1+1\n");
    solve("--none-as =1,1").prints("start,end,status,hops,path\ncat,zzz,unreachable,\"'=1,1\",\n");
    solve("--columns hops --none-as =1 --format tsv").prints("start\tend\thops\ncat\tzzz\t'=1\n");
    solve("--columns hops --none-as=-1").prints("start,end,hops\ncat,zzz,-1\n");
    solve("--columns hops --none-as =1+1 --verbatim").prints("start,end,hops\ncat,zzz,=1+1\n");
    let words = folder.run("words -d words --columns neighbours --prefix =", "").exits(0);
    assert!(words.out.starts_with("word,'=neighbours\n"), "{}", words.out);
}

#[test]
fn a_url_is_refused_before_anything_is_made() {
    let folder = Folder::new();
    folder.write("pairs", PAIRS);
    for line in [
        "solve pairs -o s3://bucket/out/",
        "solve pairs -o s3:/bucket/out.csv",
        "solve pairs -o out/ --report out/_r.json --report gs://bucket/r.json",
        "solve s3://bucket/in -o out/",
        "solve pairs -d file:///words",
        "generate --rows 1 -o s3://bucket/a.csv",
        "dict --words -o s3://bucket/words",
        "path cat mat -o s3://bucket/a.json",
    ] {
        folder.run(line, "").refuses("URL");
        assert_eq!(folder.names(), ["pairs", "words"], "{line}");
    }
}

#[test]
fn nothing_is_written_under_the_name_of_another_form() {
    let folder = Folder::new();
    for (line, cause) in [
        ("dict --words -o w.parquet", "not .parquet"),
        ("dict --words -o w.txt.xz", "not .xz"),
        ("dict -o x.CSV.gz", "not .csv"),
        ("path cat mat -o x.json", "not .json"),
        ("bench -o x.xlsx", "not .xlsx"),
        ("bench --json -o x.jsonl", "JSON, not .jsonl"),
        ("solve --format csv -o x.xls", ".xls is not written"),
    ] {
        folder.run(&format!("{line} -d words"), "").refuses(cause);
    }
    assert_eq!(folder.names(), ["words"]);
    folder
        .shell("wordladder path cat mat -d words -o x.txt.gz; gzip -dc x.txt.gz")
        .prints("cat -> mat\n");
}

#[test]
fn control_characters_never_reach_standard_error() {
    let (folder, name) = (Folder::new(), "a\x1b[2J\n\u{9b}\u{202e}z");
    folder.write(name, "cat,bay\ncat,\n");
    folder.write("b", PAIRS);
    for line in [
        "solve -d words NAME b",
        "solve -d words NAME b -o out/",
        "words -d words NAME b --word 2",
        "solve -d words missing/NAME",
        "solve -d words b -o missing/NAME",
        "path -d words cat mat NAME",
        "solve --memory NAME",
    ] {
        let said =
            folder.shell(&format!("wordladder {}", line.replace("NAME", &format!("'{name}'"))));
        let said = said.says(r"a\u{1b}[2J\n\u{9b}\u{202e}z").err;
        assert!(!said.contains(['\x1b', '\u{9b}', '\u{202e}']) && !said.contains("J\n"), "{said}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_replaced_file_or_part_keeps_its_acl_and_gains_none() {
    use rustix::fs::{XattrFlags, getxattr, removexattr, setxattr};

    const ACL: &str = "system.posix_acl_access";
    // User 1234 may write, and the file's own group may do nothing.
    let entries = [(1, 6, !0), (2, 6, 1234u32), (4, 0, !0), (16, 6, !0), (32, 0, !0)];
    let entries = entries.map(|(kind, may, id)| [[kind, 0, may, 0], id.to_le_bytes()].concat());
    let acl = [vec![2, 0, 0, 0], entries.concat()].concat();
    let folder = Folder::new();
    folder.write("pairs", PAIRS);
    folder.shell("mkdir one out").exits(0);
    for top in ["one", "out"] {
        setxattr(folder.path(top), "system.posix_acl_default", &acl, XattrFlags::empty()).unwrap();
    }
    for (flags, name) in [("one/pairs", "one/pairs"), ("out --overwrite", "out/pairs")] {
        let path = folder.path(name);
        let replace = || {
            folder.run(&format!("solve pairs -d words -o {flags}"), "").exits(0);
            let mut found = [0; 100];
            let size = getxattr(&path, ACL, &mut found).unwrap_or(0);
            (found[..size].to_vec(), path.metadata().unwrap().mode() & 0o777)
        };
        replace();
        let mut own = acl.clone();
        own[16] += 1;
        setxattr(&path, ACL, &own, XattrFlags::empty()).unwrap();
        assert_eq!(replace(), (own, 0o660));
        removexattr(&path, ACL).unwrap();
        std::fs::set_permissions(&path, PermissionsExt::from_mode(0o640)).unwrap();
        assert_eq!(replace(), (Vec::new(), 0o640));
    }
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
    folder.shell(&format!("{solve} in/target/x")).refuses("in/target/x: cannot write");
    folder
        .shell(&format!("umask 027; {solve} new; touch old; chmod 604 old; {solve} old"))
        .exits(0);
    let mode = |name| folder.path(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("new"), mode("old")), (0o640, 0o604));
}

#[test]
fn a_replaced_file_keeps_its_owner_and_group() {
    let folder = Folder::new();
    folder.write("out", "older");
    // Root may give a file to anyone, and others only to one of their own groups.
    let groups = folder.shell("id -G").exits(0).out;
    let last_group = groups.split_whitespace().last().unwrap().parse().ok();
    let path = folder.path("out");
    chown(&path, Some(1234), Some(4321)).or_else(|_| chown(&path, None, last_group)).unwrap();
    let owner = || path.metadata().map(|file| (file.uid(), file.gid())).unwrap();
    let before = owner();
    folder.run("solve -d words -o out", PAIRS).exits(0);
    assert_eq!((owner(), folder.read("out")), (before, SOLVED.into()));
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
#[cfg(target_os = "linux")]
fn room_that_was_set_aside_for_longer_ladders_is_given_back() {
    let (folder, rows) = (Folder::with_words(&["cat", "bat"]), 400_000);
    folder.write("pairs", format!("start,end\n{}", "cat,bat\n".repeat(rows)));
    folder.run("solve pairs -d words -j2 -o out", "").exits(0);
    let expected =
        "start,end,status,hops,path\n".to_owned() + &"cat,bat,found,1,cat bat\n".repeat(rows);
    assert!(folder.read("out") == expected);
    let stored = folder.path("out").metadata().unwrap().blocks() * 512;
    assert!(stored < expected.len() as u64 + (1 << 20), "{stored}");
}

#[test]
fn an_open_descriptor_is_written_where_it_stands() {
    let folder = Folder::new();
    folder.write("pairs", PAIRS);
    let solve = "wordladder solve pairs -d words -q -o";
    for line in [
        format!("echo older >log; {solve} /dev/fd/3 3>>log; echo newer >>log"),
        format!("echo older >log; {solve} /dev/stderr 2>>log; echo newer >>log"),
        format!("ln -s /dev/fd/7 link; (echo older >&7; {solve} link; echo newer >&7) 7>log"),
    ] {
        folder.shell(&format!("{line}; cat log")).prints(&format!("older\n{SOLVED}newer\n"));
    }
    folder.shell(&format!("{solve} /dev/fd/3 3>>pairs")).refuses("also an input");
    folder.shell(&format!("{solve} /dev/fd/3 3<log")).refuses("not open for writing");
    // The process has these open for itself, or not at all.
    for number in 3..=9 {
        folder.shell(&format!("{solve} /dev/fd/{number} {number}>&-")).refuses("not open for");
    }
}

#[test]
fn results_and_reports_appear_together_or_not_at_all() {
    for spoil in ["rm -r in", "mkdir in/out", "mkdir in/r.json"] {
        let folder = Folder::new();
        folder.write("old.json", "older");
        folder.shell("mkdir in").exits(0);
        let reports = "--report old.json --report new.html --report in/r.json";
        let child = folder.start_reading(&format!("solve -d words -o in/out {reports}"));
        folder.shell(spoil).exits(0);
        finish(child, b"").refuses("cannot write");
        assert_eq!(folder.read("old.json"), "older");
        folder.shell("find . -type f | sort").prints("./old.json\n./words\n");
    }
}

#[test]
fn streams_that_do_not_block_are_waited_for() {
    let stream = || {
        let (ours, theirs) = UnixStream::pair().unwrap();
        theirs.set_nonblocking(true).unwrap();
        (ours, OwnedFd::from(theirs))
    };
    let folder = Folder::new();
    for name in ["-", "/dev/stdout"] {
        let ((mut pairs, stdin), (results, stdout)) = (stream(), stream());
        let mut child = Command::new(BINARY)
            .args(["solve", "-q", "--columns", "hops", "-o", name, "-d"])
            .arg(folder.path("words"))
            .stdin(stdin)
            .stdout(stdout)
            .spawn()
            .unwrap();
        let pause = || std::thread::sleep(Duration::from_millis(400));
        pause();
        let feed = move || pairs.write_all("cat,bay\n".repeat(200_000).as_bytes());
        let feeder = std::thread::spawn(feed);
        pause();
        let printed = io::read_to_string(results).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(0));
        assert!(printed == "start,end,hops\n".to_owned() + &"cat,bay,3\n".repeat(200_000));
        feeder.join().unwrap().unwrap();
    }
}

#[test]
fn a_file_that_changes_is_an_error_and_one_that_was_begun_is_not() {
    let folder = Folder::new();
    for (input, name, change) in [
        ("pairs", "pairs", ": >pairs"),
        ("<pairs", "standard input", "echo rat,lay >>pairs"),
        ("pairs", "pairs", "echo rat,lay 1<>pairs"),
    ] {
        folder.write("pairs", "cat,bay\n".repeat(4_000_000));
        let solve = format!("wordladder solve {input} -d words --memory 32M");
        // The run stalls on the full pipe, long before the end of its input.
        folder
            .shell(&format!("({solve}; echo exit $? >&2) | (read a; {change}; cat >/dev/null)"))
            .says(&format!("{name}: cannot read: the file changed while it was read"))
            .says("exit 2");
    }
    folder.write("pairs", format!("skipped\n{PAIRS}"));
    folder.shell("(read line; wordladder solve -d words) <pairs").prints(SOLVED);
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
