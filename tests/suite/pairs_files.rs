//! Pairs as people save them.

use wordladder::{Batch, Column, Input};

use crate::support::{Folder, PAIRS, SOLVED, gzip, input, small_solver, solved, utf_16, zstd};

fn hops_of(pairs: impl AsRef<[u8]>) -> String {
    solved(&Batch::new(&small_solver()).columns([Column::Hops]), input(pairs))
}

fn refusal(pairs: Input) -> String {
    Batch::new(&small_solver()).solve(pairs, std::io::sink()).unwrap_err().to_string()
}

#[test]
fn untidy_forms_give_the_clean_files_bytes() {
    let forms = [
        "sep=;\r\nstart;end\r\ncat;bay\r\ncat;zzz\r\n",
        "\"sep=:\"\nstart:end\ncat:bay\ncat:zzz",
        "\n\n,\nstart,end\n \n\"\",\"\"\ncat,bay\n\u{a0}\n,,,\ncat,zzz\n,",
        "```csv\nstart,end\ncat,bay\ncat,zzz\n```\n",
        "Word ladders\nMay, week 2\n# a note\nstart,end\ncat,bay\ncat,zzz\n",
        "Ladders from cat to dog\nstart end\ncat  bay\n cat\tzzz \n",
        "# columns: id,start,end\nstart,end\ncat,bay\ncat,zzz\n",
        "An \"open quote\nstart,end\ncat,bay,,\ncat,zzz, \n",
        "name,by,on\nstart,end\ncat,bay\ncat,zzz\n",
        "start end\n----- ---\ncat   bay\ncat   zzz\n",
        "# no header\ncat;bay\ncat;zzz\n",
        "cat,bay,\ncat,zzz,\n",
        "\"start\", \"end\"\n\"cat\" , \"bay\"\ncat,zzz\n",
    ];
    for form in forms {
        assert_eq!(solved(&Batch::new(&small_solver()), input(form)), SOLVED, "{form:?}");
    }
}

#[test]
fn a_header_is_known_by_its_names() {
    for header in [
        "END,#,Start",
        "to,id,from",
        "target,,source",
        "dst,x,src",
        "end,x,begin",
        "Word 2,x,word_1",
        "endWord,x,Start Word",
        "target,x,start",
        "goal,x,start",
        "Destination,x,Source",
    ] {
        assert_eq!(
            hops_of(format!("{header}\nbay,1,cat\n")),
            format!("{header},hops\nbay,1,cat,3\n")
        );
    }
    assert_eq!(hops_of("from,start,end\na,cat,bay"), "from,start,end,hops\na,cat,bay,3\n");
    assert_eq!(hops_of("#,start,end\n1,cat,bay"), "#,start,end,hops\n1,cat,bay,3\n");
    assert_eq!(hops_of("# start,end\ncat,bay"), "# start,end,hops\ncat,bay,3\n");
    assert_eq!(
        hops_of("| start | end |\n|---|---|\n| cat | bay |"),
        ", start , end ,,hops\n, cat , bay ,,3\n"
    );
}

#[test]
fn rows_above_what_looks_like_a_header_are_not_lost() {
    assert_eq!(hops_of("cat,bay\nfrom,to\n"), "start,end,hops\ncat,bay,3\nfrom,to,\n");
    assert_eq!(hops_of("#a,#b\nstart,end\n"), "start,end,hops\n#a,#b,1\nstart,end,\n");
    assert_eq!(
        hops_of("cat,bay\nfrom to\ncat,mat\n"),
        "start,end,hops\ncat,bay,3\nfrom to,,\ncat,mat,1\n"
    );
    assert!(refusal(input("cat,bay,1\nfrom,to,2\n")).contains("--start"));
}

#[test]
fn flags_choose_the_header_and_the_columns() {
    let solve = |flags: &str, pairs: &str| {
        Folder::new().run(&format!("solve -d words --columns hops {flags}"), pairs)
    };
    solve("", "a,b\ncat,bay\n").prints("start,end,hops\na,b,1\ncat,bay,3\n").says("--header");
    solve("--header", "a,b\ncat,bay\n").prints("a,b,hops\ncat,bay,3\n");
    solve("--no-header", "from,to\n").prints("start,end,hops\nfrom,to,\n");
    solve("--start Q --end 3", "Title\nid,q,a\n1,cat,bay\n").prints("id,q,a,hops\n1,cat,bay,3\n");
    solve("--start 3 --end 1", "bay,x,cat\n").prints("end,column2,start,hops\nbay,x,cat,3\n");
    solve("--end goal", "start,x,goal\ncat,,bay\n").prints("start,x,goal,hops\ncat,,bay,3\n");
    solve("--header --start 1 --end 1", "word\ncat\n").prints("word,hops\ncat,0\n");
    solve("--start 1 --end 2", "at,rat,x\nbegin,end,y\n")
        .prints("start,end,column3,hops\nat,rat,x,\nbegin,end,y,\n");
    solve("--start 1 --end 2", "von,nach,id\ncat,bay,1\n").refuses("--header or --no-header");
    solve("--start 2 --end 3", "#1,cat,bay\n").prints("column1,start,end,hops\n#1,cat,bay,3\n");
    solve("", "start end note\ncat bay\n").prints("start,end,note,hops\ncat,bay,,3\n");
    solve("", "name,by,on\nid,start,end\n1,cat,bay\n").prints("id,start,end,hops\n1,cat,bay,3\n");
    solve("--delimiter :", "cat:bay\n").prints("start,end,hops\ncat,bay,3\n");
    solve("--start nope", PAIRS)
        .refuses("--start \"nope\" is not among the columns \"start\", \"end\"");
    solve("--end 3", PAIRS).refuses("--end \"3\"");
    solve("", "a,b,c\n").refuses("\"a\", \"b\", \"c\"; name them with --start and --end");
    solve("", "cat\nbay\n").refuses("\"cat\"");
    solve("--delimiter é", PAIRS).refuses("--delimiter");
    solve("--encoding klingon", PAIRS).refuses("klingon");
}

#[test]
fn a_first_row_that_may_be_a_header_is_refused() {
    for header in ["von;nach", "mot_a;mot_b"] {
        let pairs = format!("{header}\ncat;bay\n");
        assert!(refusal(input(&pairs)).ends_with("give --header or --no-header"), "{header}");
        let solver = small_solver();
        let rows = |has| solved(&Batch::new(&solver).header(has), input(&pairs)).lines().count();
        assert_eq!([rows(true), rows(false)], [2, 3]);
    }
    assert_eq!(hops_of("rat;mouse\n"), "start,end,hops\nrat,mouse,\n");
}

#[test]
fn every_line_that_is_no_row_is_counted() {
    let many = "cat,bay,\"a\n\nb\"\n\n".repeat(50_000);
    for (pairs, dropped) in [
        ("start,end\ncat,bay", 0),
        ("cat,bay\n", 0),
        ("\ncat,bay\n\n", 2),
        ("Week 2 of May\nstart,end\n,\ncat,bay\n```\nstart,end\n , ", 5),
        ("start,end,\"a\nnote\"\n cat,bay,\"1\n2\",\"3\n4\"\n,,\n", 1),
        (&format!("start,end,note\n{many}"), 50_000),
    ] {
        for line_end in ["\n", "\r\n", "\r"] {
            let pairs = input(pairs.replace('\n', line_end));
            let summary = Batch::new(&small_solver()).solve(pairs, std::io::sink()).unwrap();
            assert_eq!(summary.dropped_rows, Some(dropped));
        }
    }
}

#[test]
fn the_summary_says_what_was_used_dropped_and_unlisted() {
    let (folder, pairs) = (Folder::new(), "From,To\nrat,may\n,\nra#,may\nrat,ma#\nrat,zzz\n");
    for flags in ["", "--format parquet -o out", "--columns count", "--report r.json"] {
        folder
            .run(&format!("solve -d words {flags}"), pairs)
            .says("7 words of words; read the columns From, To; dropped 1 line without a row")
            .says("2 ladders with an unlisted start or end");
    }
    let report = folder.json("r.json");
    assert_eq!([&report["dropped_rows"], &report["unlisted_rows"]], [1, 2]);
}

#[test]
fn a_row_may_have_many_megabytes() {
    let log = "so \"\"it\"\"\n".repeat(1_500_000);
    let out = hops_of(format!("start,end,log\ncat,bay,\"{log}\"\ncat,mat,\n"));
    assert!(out == format!("start,end,log,hops\ncat,bay,\"{log}\",3\ncat,mat,,1\n"));
    let log = "so it ".repeat(2_500_000);
    let row = format!(r#"{{"log":[{{"text":"{log}"}}],"start":"cat","end":"bay""#);
    assert!(hops_of(format!("{row}}}\n").repeat(2)) == format!("{row},\"hops\":3}}\n").repeat(2));
}

#[test]
fn an_empty_file_gives_a_header() {
    for empty in [&b""[..], b"\n\n", b"\xef\xbb\xbf", b"# nothing yet\n", b"sep=;\n", &gzip(b"")] {
        assert_eq!(hops_of(empty), "start,end,hops\n");
    }
}

#[test]
fn ragged_rows_keep_every_cell() {
    assert_eq!(
        hops_of(
            "start;end;note\ncat\ncat;bay\ncat;bay;a;;b;\ncat;bay;5\" nail\ncat;bay;\"Yes\" she said\n"
        ),
        "start,end,note,hops\ncat,,,\ncat,bay,,3\ncat,bay,a;b,\ncat,bay,\"5\"\" nail\",3\ncat,bay,\"\"\"Yes\"\" she said\",3\n"
    );
}

#[test]
fn an_encoding_is_never_guessed() {
    let (folder, rows) = (Folder::new(), "cat,bay\n".repeat(100_000));
    folder.write("my pairs", [b"start,end\n", rows.as_bytes(), b"\xea\xee\xe7\xe0,a"].concat());
    folder
        .shell("wordladder solve -d words 'my pairs'")
        .refuses("my pairs, line 100002: these bytes are not UTF-8")
        .says("--encoding \"my pairs=windows-1252\"");
    let ran = folder.shell("wordladder solve -d words 'my pairs' --encoding cp1251");
    assert!(ran.out.ends_with("\nкоза,a,length_mismatch,,\n"));
    let unmarked = utf_16(PAIRS, u16::to_le_bytes);
    assert!(refusal(input(&unmarked)).contains("UTF-16 without a mark needs --encoding"));
    let solver = small_solver();
    assert_eq!(solved(&Batch::new(&solver), input(unmarked).encoding("utf-16le").unwrap()), SOLVED);
    let marked = input(format!("\u{feff}{PAIRS}")).encoding("utf-16le").unwrap();
    assert_eq!(solved(&Batch::new(&solver), marked), SOLVED);
}

#[test]
fn each_file_of_a_folder_has_the_nearest_encoding() {
    let folder = Folder::new();
    std::fs::create_dir_all(folder.path("in/old")).unwrap();
    folder.write("in/a.csv", "start,end\né,é\n");
    folder.write("in/old/b.csv", b"start,end\n\xe9,\xe9\n");
    folder.write("in/old/c.csv", b"start,end\n\xe9,\xe9\n");
    let encodings = "--encoding in/old/c.csv=cp1251 --encoding in/old=latin-1";
    let ran = folder.run(&format!("solve in -d words --columns hops {encodings}"), "");
    ran.prints("start,end,hops\né,é,0\né,é,0\nй,й,0\n");
}

#[test]
fn damage_is_named_with_its_line() {
    let many = "cat,bay,x\r\n".repeat(60_000);
    let cut = |bytes: Vec<u8>| bytes[..bytes.len() - 3].to_vec();
    let nuls = "\0".repeat(16);
    let cases: [(Vec<u8>, &str); _] = [
        ("start,end\r\n\r\ncat,\"bay\r\ncat,may\r\n".into(), "line 3: a quote opens"),
        ("start,end,note\rcat,bay,\"a\rcat,may,\"b\r".into(), "line 2: a quote opens"),
        (
            "start,end\r\r\n\r\r\n\"c\nat\",bay".into(),
            "line 3: a start or end cell holds a line break",
        ),
        (
            format!("start,end,note\n{many}cat,bay,\"x\n{many}{many}").into(),
            "line 60002: a quote opens",
        ),
        (
            format!("start,end\n\ncat,{}\n", "a".repeat(16 << 20)).into(),
            "line 3: the row is longer",
        ),
        ("\"start,end\ncat,bay\n".into(), "line 1: a quote opens"),
        (cut(gzip(PAIRS.as_bytes())), "gzip data is cut off"),
        (cut(zstd(PAIRS.as_bytes())), "zstd data is cut off"),
        (
            cut(utf_16("\u{feff}start,end\ncat,bay\n", u16::to_le_bytes)),
            "line 2: these bytes are not UTF-16LE",
        ),
        (b"start,end\n\x81,a".into(), "line 2: these bytes are not UTF-8"),
        (b"PK\x03\x04\x14\0".into(), "workbook"),
        (b"\x7fELF\x02\x01\x01\0\0".into(), "binary"),
        (gzip(&gzip(PAIRS.as_bytes())), "binary"),
        (
            format!("start,end,note\n{many}cat,b{nuls}").into(),
            "line 60002: this is a binary file, or a damaged",
        ),
        (
            format!("id,start,end\n1{nuls}4,cat,bay\n").into(),
            "line 2: this is a binary file, or a damaged",
        ),
        (
            ("# a\n".repeat(25) + "end,start\ncat,bay\n").into(),
            "line 20: the header is sought only",
        ),
        (
            format!("start,end\n{}End,Start\n{many}", "cat,bay\n".repeat(99)).into(),
            "line 101: this is the header in another order",
        ),
        ("start,end,hint\ncat,bay,mat\nhint,end,start\n".into(), "line 3: this is the header in"),
        (
            "id;from;to\n1;cat;bay\n\u{feff}\"to\";\"from\";id\n".into(),
            "line 3: this is the header in",
        ),
    ];
    for (bytes, expected) in cases {
        let message = refusal(input(bytes));
        assert!(message.starts_with("in") && message.contains(expected), "{expected}: {message}");
    }
}

#[test]
fn a_run_of_nuls_is_counted_across_reads() {
    use std::io::{Read, repeat};
    let with_nuls = |more| {
        let nuls = repeat(0).take(5).chain(repeat(0).take(5)).chain(repeat(0).take(more));
        Input::new("in", b"start,end,note\ncat,bay,a".chain(nuls).chain(&b"\ncat,may,\0\n"[..]))
    };
    assert!(refusal(with_nuls(6)).contains("line 2: this is a binary file, or a damaged"));
    let padded = solved(&Batch::new(&small_solver()).columns([Column::Hops]), with_nuls(5));
    assert_eq!(padded.replace('\0', ""), "start,end,note,hops\ncat,bay,a,3\ncat,may,,2\n");
}

#[test]
fn a_header_in_another_order_is_kept_if_it_could_be_a_row() {
    let pairs = "source,target\ntarget,source\n";
    let ran = Folder::new().run("solve -d words --columns hops", pairs);
    ran.prints("source,target,hops\ntarget,source,\n").says("kept 1 row that repeats the header");
}

#[test]
fn endless_input_past_a_limit_is_refused() {
    use std::io::{Read, repeat};
    assert!(refusal(Input::new("in", repeat(0))).contains("binary"));
    assert!(refusal(Input::new("in", repeat(b'a'))).contains("line 1: the row is longer"));
    let open = b"start,end,note\ncat,bay,\"".chain(repeat(b'\n'));
    assert!(refusal(Input::new("in", open)).contains("line 2: a quote opens"));
}

#[test]
fn the_summary_names_lines_as_an_editor_counts_them() {
    let pairs = "Title\r\n\r\nstart,end,note\r\ncat,bay,\"a\r\nb\"\r\n\r\ncat,,\"c\nd\"\r\n";
    let ran = Folder::new().run("solve -d words", pairs).exits(0);
    ran.says("2 cells span several lines, the first from line 4")
        .says("the first on line 7")
        .says("skipped 1 line");
}
