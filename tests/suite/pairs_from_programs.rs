//! Pairs as other programs write them.

use wordladder::{Batch, Column};

use crate::support::{Folder, Ran, input, small_solver, solved};

fn solve(flags: &str, pairs: &str) -> Ran {
    Folder::new().run(&format!("solve -d words --columns hops {flags}"), pairs)
}

#[test]
fn row_names_get_a_column_of_their_own() {
    let named = ",start,end,hops\n1,cat,bay,3\n2,cat,zzz,\n";
    solve("", "\"start\" \"end\"\n\"1\" \"cat\" \"bay\"\n\"2\" \"cat\" \"zzz\"\n").prints(named);
    solve("", "start\tend\n1\tcat\tbay\n2\tcat\tzzz\n").prints(named).says("one cell short");
    solve("", "start,end\n1,cat,bay\nstart,end\n2,cat,zzz\n").prints(named);
    solve("", "start x end\n1 cat y bay\n").prints(",start,x,end,hops\n1,cat,y,bay,3\n");
    solve("--header", "a b\n1 cat bay\n").prints(",a,b,hops\n1,cat,bay,3\n");
}

#[test]
fn other_long_rows_have_no_names() {
    solve("", "day;start;end\n13.01.2027;cat;bay;x\n")
        .prints("day,start,end,hops\n13.01.2027,cat,bay;x,\n");
    solve("", "start,end\n1234,1235,easy\n").prints("start,end,hops\n1234,\"1235,easy\",\n");
    solve("", "id,start,end\n1,17,cat,bay\n").prints("id,start,end,hops\n1,17,\"cat,bay\",\n");
    solve("", "id,start,end\n1,cat,bay,\n").prints("id,start,end,hops\n1,cat,bay,3\n");
    solve("", "id,start,end\n1,cat,bay,x\n2,cat,bay\n")
        .prints("id,start,end,hops\n1,cat,\"bay,x\",\n2,cat,bay,3\n");
}

#[test]
fn rules_and_footers_are_not_rows() {
    solve("", " start | end\n-------+-----\n cat   | bay\n(1 row)\n\n")
        .prints(" start , end,hops\n cat   , bay,3\n");
    solve("", "start|end\ncat|bay\ncat|mat\n(2 rows)\n")
        .prints("start,end,hops\ncat,bay,3\ncat,mat,1\n");
    let (rule, header, row) = ("+-------+-----+\n", "| start | end |\n", "| cat   | bay |\n");
    let (names, answer) = (", start , end ,,hops\n", ", cat   , bay ,,3\n");
    let mysql = format!("{rule}{header}{rule}{row}{rule}1 row in set (0.00 sec)\n");
    let markdown = format!("{header}|:--|---|\n{row}\n");
    for table in [mysql, markdown] {
        let ran = solve("--verbatim", &table.repeat(2)).prints(&format!("{names}{answer}{answer}"));
        assert!(!ran.err.contains("skipped"), "{}", ran.err);
    }
    solve("--verbatim", "start|end\n-.-|..-\n---|---\n")
        .prints("start,end,hops\n-.-,..-,1\n---,---,0\n");
}

#[test]
fn a_separator_at_each_lines_end_hides_no_extra_cell() {
    solve("", "n,start,end,\na,mat,cat,bay,\nb,cat,bay,,\nc,cat,bay,x\n")
        .prints("n,start,end,,hops\na,mat,cat,bay,\nb,cat,bay,,3\nc,cat,bay,x,3\n");
    solve("", "|n|start|end|\n|---|---|---|\n|a\\|mat|cat|bay|\n")
        .prints(",n,start,end,,hops\n,a\\,mat,cat,bay,\n");
}

#[test]
fn a_markdown_rule_may_be_short() {
    solve("", &"start | end\n-- | --\ncat | bay\n".repeat(2))
        .prints("start , end,hops\ncat , bay,3\ncat , bay,3\n");
    solve("", "|start|end|\n|-|-|\n|cat|bay|\n").prints(",start,end,,hops\n,cat,bay,,3\n");
    solve("", "|start|end|\n|---|---|\n|-|-|\n").prints(",start,end,,hops\n,-,-,,0\n");
    solve("", "|start|end|\n+-----+---+\n|-|-|\n").prints(",start,end,,hops\n,-,-,,0\n");
    solve("", "start|end\n-|-\n").prints("start,end,hops\n-,-,0\n");
}

#[test]
fn a_comment_mark_before_the_header_is_no_column() {
    solve("", "# end start n\nbay cat 1\n").prints("end,start,n,hops\nbay,cat,1,3\n");
    solve("", "# start end\n1 cat bay\n").prints("#,start,end,hops\n1,cat,bay,3\n");
}

#[test]
fn a_file_of_empty_cells_is_passed_over() {
    for empty in ["\"\"\n", ",,\r\n,,\r\n", "sep=;\n", "# none today\n"] {
        let folder = Folder::new();
        folder.write("empty", empty);
        folder.write("pairs", "from,to\ncat,bay\n");
        let ran = folder.run("solve empty pairs empty -d words --columns hops", "");
        ran.prints("from,to,hops\ncat,bay,3\n").says("passed over");
    }
}

#[test]
fn a_byte_order_mark_in_joined_files_hides_no_quote() {
    solve("", "\u{feff}\"cat\",\"bay\"\n\u{feff}\"cat\",\"may\"\n")
        .prints("start,end,hops\ncat,bay,3\ncat,may,2\n");
}

#[test]
fn a_title_hides_no_unknown_header() {
    for title in ["Week 1\n", "Week 1;\n", "sep=;\nWeek 1;\nBy Ann;\n"] {
        let pairs = format!("{title}von;nach\ncat;bay\n");
        solve("", &pairs).refuses("--header or --no-header");
        solve("--start von --end nach", &pairs).prints("von,nach,hops\ncat,bay,3\n");
    }
    solve("--header", "Week 1\nvon,nach\ncat,bay\n").prints("von,nach,hops\ncat,bay,3\n");
    solve("--header", "Week 1,\ncat,may\ncat,bay\n").refuses("a title or the header");
}

#[test]
fn a_repeated_header_is_dropped_and_counted() {
    for again in [
        "start,end",
        "Start,End",
        "\u{feff}start,end",
        "\u{feff}\"start\",\"end\"",
        " start , end,",
    ] {
        solve("", &format!("start,end\ncat,bay\n{again}\nstart,stars\n"))
            .prints("start,end,hops\ncat,bay,3\nstart,stars,1\n")
            .says("dropped 1 repeated header, the first on line 3");
    }
    solve("", "id,src,dst\nid,src,dst\n").prints("id,src,dst,hops\n");
}

#[test]
fn a_repeated_header_that_could_be_a_row_is_kept() {
    solve("", "src,dst\nsrc,dst\n")
        .prints("src,dst,hops\nsrc,dst,\n")
        .says("kept 1 row that repeats");
    solve("--moves edit", "from,to\nfrom,to\n").prints("from,to,hops\nfrom,to,\n").says("line 2");
    solve("--header --start 1 --end 1", "word\nword\n").prints("word,hops\nword,0\n").says("kept");
}

#[test]
fn an_escape_makes_text_of_a_quote_and_of_itself() {
    for (written, meant) in [
        (r#""a \"big\", old cat""#, r#""a ""big"", old cat""#),
        (r#""\\\" \boxed \\""#, r#""\"" \boxed \""#),
        ("\"5\\\"\nwide\"", "\"5\"\"\nwide\""),
        (r#""a ""b""""#, r#""a ""b""""#),
        (r#""C:\\x""#, r"C:\x"),
    ] {
        solve(r"--escape \", &format!("note,start,end\n{written},cat,bay\n"))
            .prints(&format!("note,start,end,hops\n{meant},cat,bay,3\n"));
    }
    solve("--escape n", "").refuses("--escape must be an ASCII sign");
}

#[test]
fn a_backslash_never_splits_a_row_silently() {
    let with_note =
        |flags, note: &str| solve(flags, &format!("start,end,note,more\ncat,bay,{note}\n"));
    for splits in
        [r#""a \"big\", old cat""#, r#""5\", wide""#, r#""5\"","x""#, "\"a \\\"b\nc\"", r#""5\"""#]
    {
        with_note("", splits).refuses("line 2").says("--escape");
    }
    with_note("", "\"5\\\"\nwide\"").says("--escape");
    with_note("", r#""a \"big\" cat",x"#).exits(0).says("--escape");
    let folder = "start,end,note,more,hops\ncat,bay,C:\\,x,3\n";
    with_note("", r#""C:\","x""#).prints(folder).says("--escape");
    assert!(!with_note("--escape \"", r#""C:\","x""#).prints(folder).err.contains("--escape"));
    assert!(!with_note("", r#""{""a"": ""\""b\""""}",x"#).exits(0).err.contains("--escape"));
}

#[test]
fn prose_in_quotes_has_no_say_in_the_layout() {
    for prose in ["so it goes\nand on\n".repeat(30), "steps\nfrom to\ncat bay\ncat mat\n".into()] {
        solve("--start 1 --end 2", &format!("cat,bay,\"{prose}\"\ncat,mat,\n"))
            .prints(&format!("start,end,column3,hops\ncat,bay,\"{prose}\",3\ncat,mat,,1\n"));
    }
}

#[test]
fn only_needless_quotes_are_lost() {
    for delimiter in [",", ";", "\t", " "] {
        let pairs = "\"id\"_\"start\"_\"end\"_\"note\"\r\n\"\"_\"cat\"_bay_\"a, \"\"b\"\"\"\r\n2_cat_\"mat\"_\"c;d e\"\r\n";
        solve("", &pairs.replace('_', delimiter))
            .prints("id,start,end,note,hops\n,cat,bay,\"a, \"\"b\"\"\",3\n2,cat,mat,c;d e,1\n");
    }
}

#[test]
fn long_cells_are_joined_across_blocks() {
    let cell = |lines: usize| format!("\"{}\"", "say \"\"hi\"\"\r\n".repeat(lines));
    let rows = [1, 30_000, 7, 2, 12_000, 300].map(|lines| format!("cat,{0},bay,{0}", cell(lines)));
    let (pairs, expected) = (rows.join("\n"), rows.join(",3\n"));
    let out = solved(
        &Batch::new(&small_solver()).columns([Column::Hops]),
        input(format!("start,a,end,b\n{}", format!("{pairs}\n").repeat(4))),
    );
    assert!(out == format!("start,a,end,b,hops\n{}", format!("{expected},3\n").repeat(4)));
}

#[test]
fn padded_rows_are_counted() {
    solve("", "start,end,note\ncat,bay,x\ncat,bay\n\ncat,mat\n")
        .says("padded 2 short rows with empty cells, the first on line 3");
}

#[test]
fn mostly_invalid_rows_get_advice() {
    solve("", "start,end\ncat:bay\ncat,\ncat,bay\n")
        .says("most rows are invalid")
        .says("--delimiter");
    assert!(!solve("", "start,end\ncat,\ncat,bay\n").err.contains("most rows"));
}
