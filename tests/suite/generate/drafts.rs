//! `generate --keep`. dealing.rs compares the method with the slow dealer's.

use crate::support::{Folder, Ran};

const GAME: &str = "generate -d english-base --length 4 --schedule 3x2,4x2,5x2,6 --no-reuse 28 \
    --columns hops,path";
const WEEKS: &str = "--rows 84 --dates 2027-01-04";

fn rows(ran: Ran) -> Vec<String> {
    ran.exits(0).out.lines().skip(1).map(Into::into).collect()
}

fn draft(folder: &Folder) -> Vec<String> {
    rows(folder.run(&format!("{GAME} {WEEKS}"), ""))
}

fn mend(folder: &Folder, draft: &[String], flags: &str) -> Ran {
    folder.write("draft.csv", format!("date,start,end,hops,path\n{}\n", draft.join("\n")));
    folder.run(&format!("{GAME} --keep draft.csv {flags}"), "")
}

/// The rows whose day, words or hops differ.
fn changed(old: &[String], new: &[String]) -> Vec<usize> {
    assert_eq!(old.len(), new.len());
    let puzzle = |row: &String| row.rsplit_once(',').unwrap().0.to_owned();
    (0..old.len()).filter(|&row| puzzle(&old[row]) != puzzle(&new[row])).collect()
}

#[test]
fn a_veto_changes_only_rows_that_have_the_word() {
    let folder = Folder::new();
    let old = draft(&folder);
    let word = old[40].split(',').nth(1).unwrap();
    folder.write("vetoed", word);
    let ran = mend(&folder, &old, &format!("{WEEKS} --avoid vetoed"));
    let new = rows(ran.says("in --keep cannot stay").says("2027-02-13"));
    let changed = changed(&old, &new);
    assert!(changed.contains(&40) && changed.iter().all(|&row| old[row].contains(word)));
    assert!(!new.concat().contains(word));
    let ends: Vec<_> = new.iter().flat_map(|row| row.split(',').skip(1).take(2)).collect();
    let is_clear =
        |days: &[&str]| days.iter().all(|a| days.iter().filter(|&b| a == b).count() == 1);
    assert!(ends.windows(56).step_by(2).all(is_clear));
    let again = mend(&folder, &new, &format!("{WEEKS} --avoid vetoed --seed 9"));
    assert_eq!(again.err, "");
    assert_eq!(rows(again), new);
}

#[test]
fn deleted_days_get_other_puzzles_however_the_draft_is_sorted_and_saved() {
    let folder = Folder::new();
    let old = draft(&folder);
    let mut edited = [&old[1..20], &old[21..]].concat();
    let ran = mend(&folder, &edited, WEEKS);
    let new = rows(ran.says("--keep leaves 2 of the 84 rows to fill: 2027-01-04, 2027-01-24\n"));
    assert_eq!(changed(&old, &new), [0, 20]);
    edited.sort_by(|a, b| a[11..].cmp(&b[11..]));
    for row in &mut edited {
        *row = format!("{}.{}.27{}", &row[8..10], &row[5..7], row[10..].to_uppercase());
    }
    assert_eq!(rows(mend(&folder, &edited, WEEKS)), new);
    assert_eq!(rows(mend(&folder, &edited, "--rows 9 --dates 2027-01-04")), new[..9]);
}

#[test]
fn a_short_draft_grows_into_the_longer_run() {
    let folder = Folder::new();
    let old = draft(&folder);
    assert_eq!(rows(mend(&folder, &old[..30], WEEKS)), old);
    assert_eq!(rows(mend(&folder, &[], WEEKS)), old);
}

#[test]
fn published_days_of_the_draft_are_left_to_after() {
    let folder = Folder::new();
    let old = draft(&folder);
    folder.run(&format!("{GAME} --rows 10 --dates 2027-01-04 -o published.csv"), "").exits(0);
    let ran = mend(&folder, &old, "--after published.csv --rows 74 --dates 2027-01-14");
    assert_eq!(rows(ran.says("left out 10 puzzles from before --dates")), old[10..]);
}

#[test]
fn without_dates_a_row_with_no_words_is_a_gap_which_a_candidate_can_fill() {
    let folder = Folder::with_words(&["aa", "ab", "bb", "bc"]);
    folder.write("draft", "start,end,hops\nab,aa,1\n,,1\nbc,bb,1\naa,ab,1\n");
    let candidates = "start,end\nbb,bc\naa,bc\nab,bb\n";
    let ran = folder.run("generate -d words --rows 4 --keep draft --pairs -", candidates);
    let ran = ran.says("1 repeating an earlier pair (aa to ab)").says("rows to fill: 2, 4");
    ran.prints("start,end,hops\nab,aa,1\naa,bc,3\nbc,bb,1\nab,bb,1\n");
}

#[test]
fn a_draft_that_cannot_be_placed_is_refused() {
    let folder = Folder::new();
    let old = draft(&folder);
    mend(&folder, &old, &format!("{WEEKS} -o draft.csv")).refuses("also an input");
    mend(&folder, &old, "--rows 7 --dates 2028-01-03").refuses("are from before 2028-01-03");
    let twice = [&old[..], &old[2..3]].concat();
    mend(&folder, &twice, WEEKS).refuses("draft.csv: it has two puzzles for 2027-01-06");
    mend(&folder, &["04/01/2027,cold,warm,4,".into()], WEEKS).refuses("may be 2027-01-04 or");
}

#[test]
fn a_day_that_cannot_be_filled_loses_no_later_one() {
    let folder = Folder::new();
    let flags = "generate --rows 4 --dates 2027-01-04 --hops 4";
    let draft = folder.run(flags, "").exits(0).out;
    let kept = draft.lines().filter(|line| !line.starts_with("2027-01-05"));
    let kept: String = kept.map(|line| format!("{line}\n")).collect();
    folder.write("kept.csv", &kept);
    folder.write("themes.csv", "start,end\ncat,dog\n");
    let ran = folder.run(&format!("{flags} --keep kept.csv --pairs themes.csv"), "").exits(1);
    assert_eq!(ran.says("made 3 of the 4").out, kept);
}
