//! An error names the setting at fault, and following its advice works.

use crate::support::Folder;

#[test]
fn the_mistyped_column_is_the_one_that_is_named() {
    let folder = Folder::new();
    let solve = |flags: &str| {
        folder.run(&format!("solve -d words --columns hops {flags}"), "id,a,b\n1,cat,bay\n")
    };
    solve("--start a --end c").refuses("--end \"c\" is not among the columns \"id\", \"a\"");
    solve("--start c --end b").refuses("--start \"c\" is not");
    solve("--start a --end b").prints("id,a,b,hops\n1,cat,bay,3\n");
}

#[test]
fn a_name_in_a_row_that_was_not_taken_for_the_header_asks_for_one() {
    let (folder, rows) = (Folder::new(), "a,b,c,model\ncat,mat,cat mat,x\n");
    let check = "check -d words --start 1 --end 2 --answer 3 --by model";
    folder.run(check, rows).refuses("--by \"model\" is a name").says("--header");
    assert!(folder.run(&format!("{check} --header"), rows).exits(0).out.contains("optimal"));
}

#[test]
fn words_names_only_its_own_flags() {
    let ran = Folder::new().run("words -d words -", "word\na b c\n").exits(0).says("--word,");
    assert!(!ran.err.contains("--start"));
}

#[test]
fn a_pair_in_place_of_files_points_to_path() {
    let folder = Folder::new();
    for pair in ["cat bay", "cat,bay"] {
        folder.run(&format!("solve -d words {pair}"), "").refuses("wordladder path cat bay");
    }
    assert!(!folder.run("solve a.csv b.csv", "").refuses("a.csv").err.contains("path"));
}

#[test]
fn a_graph_format_is_not_faked() {
    let folder = Folder::new();
    for end in ["graphml", "gexf", "dot"] {
        folder.run(&format!("dict -d words --links -o links.{end}"), "").refuses("is not written");
    }
}
