//! Workbooks in and out. Each fixture is named for the program that wrote it.
#![cfg(feature = "xlsx")]

use calamine::{Data, Reader, Xlsx, open_workbook};
use rust_xlsxwriter::{Workbook, Worksheet};

use crate::support::{Folder, PAIRS, SOLVED, gzip};

const HOPS: &str = "solve -d words --columns hops";

fn with_fixtures() -> Folder {
    let folder = Folder::new();
    let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/workbooks");
    for file in std::fs::read_dir(fixtures).unwrap() {
        let file = file.unwrap();
        folder.write(file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap());
    }
    folder
}

fn workbook(fill: impl FnOnce(&mut Worksheet)) -> Vec<u8> {
    let mut book = Workbook::new();
    fill(book.add_worksheet());
    book.save_to_buffer().unwrap()
}

fn sheet_of(rows: &[&[&str]]) -> Vec<u8> {
    workbook(|sheet| {
        for (row, cells) in (0..).zip(rows) {
            sheet.write_row(row, 0, cells.iter().copied()).unwrap();
        }
    })
}

fn cells_of(folder: &Folder, name: &str) -> Vec<Vec<Data>> {
    let mut book: Xlsx<_> = open_workbook(folder.path(name)).unwrap();
    assert!(book.worksheet_formula("Sheet1").unwrap().is_empty());
    book.worksheet_range("Sheet1").unwrap().rows().map(<[Data]>::to_vec).collect()
}

fn text(text: &str) -> Data {
    Data::String(text.into())
}

#[test]
fn the_first_visible_sheet_is_read_with_every_cell_as_text() {
    let folder = with_fixtures();
    for book in ["openpyxl.xlsx", "libreoffice.xlsx"] {
        folder.run(&format!("{HOPS} {book} --encoding cp1251"), "").prints(
            "Day,Start,End,n,note,hops\n\
             2027-03-01,cat,bay,7,\"a, \"\"b\"\"\nłąka\",3\n\
             2027-03-02T09:30:00,cat,may,2.5,007,2\n\
             09:30:00,cat,,1234567890123,true,\n",
        );
        folder.run(&format!("{HOPS} {book} --strict"), "").refuses("line 8");
    }
}

#[test]
fn a_sheet_is_chosen_by_its_name() {
    let folder = with_fixtures();
    let june = "day,start,end,hops\n2027-06-01,cold,warm,4\n";
    folder.run("solve libreoffice.xlsx --columns hops --table june", "").prints(june);
    folder.run(&format!("{HOPS} openpyxl.xlsx --table July"), "").refuses("sheets: Old, May, June");
    folder.run(&format!("{HOPS} openpyxl.xlsx --table June"), "").refuses("formula in C2");
}

#[test]
fn a_workbook_serves_for_every_list() {
    let folder = with_fixtures();
    folder.write("pairs.csv", "start,end\nmąka,łąka\n");
    let words = "-d libreoffice.xlsx --table Words";
    folder.run(&format!("dict --words {words}"), "").prints("mąka\nłąka\n");
    folder
        .run(&format!("words {words} --rarity libreoffice.xlsx --columns rarity"), "")
        .prints("word,rarity\nmąka,3\nłąka,1\n");
    for flag in ["--table", "--dict-sheet"] {
        folder
            .run(&format!("solve pairs.csv -d openpyxl.xlsx {flag} Words --require both"), "")
            .prints("start,end,status,hops,path\nmąka,łąka,found,1,mąka łąka\n");
    }
    folder.run("dict --table Words", "").refuses("a dictionary that is a workbook");

    folder.write("plain.xlsx", sheet_of(&[&["word"], &["cat"], &[], &["dog"], &["emu"]]));
    folder.write("veto.xlsx", sheet_of(&[&["dog"]]));
    folder.run("dict --words -d plain.xlsx --avoid veto.xlsx", "").prints("cat\nemu\n");
    folder.write("defined.xlsx", sheet_of(&[&["cat", "feline"], &["dog", "canine\nfriend"]]));
    folder.run("dict --words -d defined.xlsx", "").prints("cat\ndog\n");
    folder
        .run("words plain.xlsx --columns length", "")
        .prints("word,length\ncat,3\ndog,3\nemu,3\n");
}

#[test]
fn notes_beside_the_words_are_not_words() {
    let folder = Folder::new();
    let noted: &[&[&str]] = &[&["cat"], &["cot"], &["", "check"], &["dog"]];
    let defined: &[&[&str]] = &[&["cat", "pet"], &["", "feline"], &["dog"], &["cot"]];
    for rows in [noted, defined] {
        folder.write("book", sheet_of(rows));
        folder.write("list.tsv", String::from_iter(rows.iter().map(|row| row.join("\t") + "\n")));
        for list in ["book", "list.tsv"] {
            folder.run(&format!("dict --words -d {list}"), "").refuses("--dict-column");
            let chosen = folder.run(&format!("dict --words -d {list} --dict-column 1"), "");
            chosen.prints("cat\ncot\ndog\n");
        }
    }
}

#[test]
fn a_first_row_that_stands_out_is_no_word() {
    let folder = Folder::new();
    folder.write("book", sheet_of(&[&["Vetoed", "Reason"], &["cat", "rude"], &["cot", "dull"]]));
    folder.run("dict --words -d book", "").prints("cat\ncot\n");
    folder.write("list.tsv", "Vetoed\tReason\ncat\tRude\ncot\tDull\n");
    folder.write("column", sheet_of(&[&["Vetoed"], &["cat"], &["cot"]]));
    for list in ["list.tsv", "column"] {
        folder.run(&format!("dict --words -d {list}"), "").refuses("a column's name or a word");
        let named = folder.run(&format!("dict --words -d {list} --dict-column Vetoed"), "");
        named.prints("cat\ncot\n");
    }
}

#[test]
fn two_vetoes_in_one_cell_are_not_skipped_as_a_phrase() {
    let folder = Folder::with_words(&["cat", "cot", "dog", "emu"]);
    folder.write("veto.xlsx", sheet_of(&[&["dog"], &["cat\ncot"], &["fox"]]));
    folder.run("dict --words -d words --avoid veto.xlsx", "").refuses("nor a plain phrase");
    folder.write("veto.xlsx", sheet_of(&[&["dog"], &["ice cream"], &["cat\n"]]));
    folder.run("dict --words -d words --avoid veto.xlsx", "").prints("cot\nemu\n");
}

#[test]
fn a_sheet_without_the_columns_points_to_the_others() {
    let (folder, mut book) = (Folder::with_words(&["cat", "mat", "may", "bay"]), Workbook::new());
    book.add_worksheet().set_name("Notes").unwrap().write(0, 0, "Read me").unwrap();
    let sheet = book.add_worksheet().set_name("Draft").unwrap();
    sheet.write_row(0, 0, ["start", "end"]).unwrap().write_row(1, 0, ["cat", "bay"]).unwrap();
    folder.write("in.xlsx", book.save_to_buffer().unwrap());
    let generate = "generate --rows 1";
    for command in ["solve".into(), format!("{generate} --keep"), format!("{generate} --pairs")] {
        let command = format!("{command} in.xlsx -d words --columns hops");
        folder.run(&command, "").refuses("--table chooses another sheet: Draft");
        folder.run(&format!("{command} --table Draft"), "").prints("start,end,hops\ncat,bay,3\n");
    }
    let listed = folder.run("dict -d in.xlsx --dict-column start", "");
    listed.refuses("--dict-sheet chooses another sheet: Draft");
}

#[test]
fn text_stays_text_and_numbers_stay_numbers() {
    let folder = Folder::new();
    let row = r#"{"start":"cat","end":"bay","note":"=1+1","id":"007","big":12345678901234567,"x":0.5,"ok":true,"no":null}"#;
    folder.run("solve -d words --columns hops,ladder -o a.xlsx", row).exits(0);
    let cells = cells_of(&folder, "a.xlsx");
    assert_eq!((cells.len(), &cells[0][2]), (2, &text("note")));
    assert_eq!(cells[1][2..5], ["=1+1", "007", "12345678901234567"].map(text));
    let ladder = text(r#"["cat","mat","may","bay"]"#);
    assert_eq!(
        cells[1][5..],
        [Data::Float(0.5), Data::Bool(true), Data::Empty, Data::Float(3.0), ladder]
    );
}

#[test]
fn what_is_written_is_read_back_and_has_the_same_bytes_each_time() {
    let folder = Folder::new();
    let note = "\" <a> & _x0041_ \u{1}\u{ffff}\r\n\\\"\" \"";
    let pairs = format!("start,end,note,note\ncat,bay,{note},x\n");
    for (name, flags) in [("a.xlsx", "-j 1"), ("b.xlsx", "-j 3")] {
        folder.run(&format!("{HOPS} --escape \" {flags} -o {name}"), &pairs).exits(0);
    }
    let bytes = |name| std::fs::read(folder.path(name)).unwrap();
    assert!(bytes("a.xlsx") == bytes("b.xlsx"));
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(bytes("a.xlsx"))).unwrap();
    let dates = std::io::read_to_string(archive.by_name("docProps/core.xml").unwrap()).unwrap();
    assert_eq!(dates.matches("2000-01-01T00:00:00Z").count(), 2);
    folder
        .run("solve a.xlsx -d words --columns length", "")
        .prints(&format!("start,end,note,note,hops,length\ncat,bay,{note},x,3,4\n"));
}

#[test]
fn every_command_that_writes_rows_writes_a_workbook() {
    let folder = Folder::new();
    folder.write("answers", "start,end,answer\ncat,bay,cat bay\n");
    for command in ["check answers", "words", "generate --rows 3", "dict --links"] {
        let csv = folder.run(&format!("{command} -d words"), "").exits(0).out;
        folder.run(&format!("{command} -d words -o out.xlsx"), "").exits(0);
        let line = |cells: &Vec<Data>| Vec::from_iter(cells.iter().map(Data::to_string)).join(",");
        assert!(cells_of(&folder, "out.xlsx").iter().map(line).eq(csv.lines()), "{command}");
    }
    let all = folder.run("generate --rows 4 -d words", "").exits(0).out;
    folder.run("generate --rows 3 -d words -o old.xlsx", "").exits(0);
    let next = folder.run("generate --rows 1 -d words --after old.xlsx", "").exits(0).out;
    assert_eq!(next.lines().last(), all.lines().last());
}

#[test]
fn a_part_of_a_folder_is_a_workbook_if_its_input_is() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("in")).unwrap();
    folder.write("in/a.xlsx", sheet_of(&[&["start", "end"], &["cat", "bay"]]));
    folder.write("in/b.csv.gz", gzip(PAIRS.as_bytes()));
    folder.run("solve in -d words -o same/", "").exits(0);
    assert_eq!(cells_of(&folder, "same/a.xlsx")[1][3], Data::Float(3.0));
    folder.run("solve in -d words -o books/ --format xlsx", "").exits(0);
    assert_eq!(cells_of(&folder, "books/b.xlsx").len(), SOLVED.lines().count());
    folder.run("solve in -d words -o text/ --format csv", "").exits(0);
    assert!(folder.read("text/a.csv").ends_with("cat,bay,found,3,cat mat may bay\n"));
}

#[test]
fn what_a_sheet_cannot_hold_is_an_error() {
    let folder = Folder::new();
    let write = |pairs: String| folder.run(&format!("{HOPS} -o out.xlsx"), pairs);
    write(format!("start,end,note\ncat,bay,{}\n", "x".repeat(32_768))).refuses("\"note\" in row 1");
    write(format!("start,end{}\n", ",x".repeat(16_382))).refuses("16,384 columns");
    write(format!("start,end\n{}", "a,\n".repeat(1 << 20))).refuses("1,048,575 rows");
    assert_eq!(folder.names(), ["words"]);
}

#[test]
fn a_workbook_that_is_too_large_or_sparse_is_refused() {
    let folder = Folder::new();
    let long = |row: u32| format!("{row}{}", "x".repeat(30_000));
    let distinct = workbook(|sheet| _ = sheet.write_column(0, 0, (0..2400).map(long)));
    let shared = workbook(|sheet| _ = sheet.write_column(0, 0, vec![long(0); 2400]));
    for book in [distinct, shared] {
        folder.write("in", book);
        folder
            .run("solve in -d words --memory 64M", "")
            .refuses("this workbook needs a larger --memory");
    }
    let stray = workbook(|sheet| _ = sheet.write(0, 0, "a").unwrap().write(1_048_575, 16_383, "b"));
    folder.write("in", stray);
    folder.run("dict -d in", "").refuses("reaches to XFD1048576");
}

#[test]
fn an_empty_first_sheet_does_not_hide_the_rows_of_another() {
    let (folder, mut book) = (Folder::new(), Workbook::new());
    book.add_worksheet();
    book.add_worksheet();
    folder.write("empty.xlsx", book.save_to_buffer().unwrap());
    book.add_worksheet().set_name("Draft").unwrap().write_row(0, 0, ["cat", "bay"]).unwrap();
    folder.write("in.xlsx", book.save_to_buffer().unwrap());
    let solve = |files: &str| folder.run(&format!("solve -d words --columns hops {files}"), "");
    solve("empty.xlsx").prints("start,end,hops\n");
    solve("empty.xlsx in.xlsx")
        .refuses("the first sheet is empty; --table chooses another sheet: Draft");
}

#[test]
fn other_workbooks_and_damage_are_named() {
    let folder = with_fixtures();
    let solve = |file: &str| folder.run(&format!("{HOPS} {file}"), "");
    solve("libreoffice.xls").refuses("an old Excel workbook");
    solve("libreoffice.ods").refuses("such as .ods");
    let sound = sheet_of(&[&["start", "end"], &["cat", "bay"]]);
    folder.run(HOPS, &sound).refuses("not from a pipe");
    folder.write("cut", &sound[..sound.len() - 30]);
    solve("cut").refuses("cut: this is not a sound .xlsx workbook");

    let longer = sheet_of(&[&["start", "end"], &["cat", "may"], &["mat", "bay"]]);
    for joined in [[&sound, &sound], [&sound, &longer], [&longer, &sound]] {
        folder.write("joined", joined.map(Vec::as_slice).concat());
        solve("joined").refuses("joined: this is not a sound .xlsx workbook");
    }

    // The archive's directory has each checksum 30 bytes before the entry's name.
    let (mut changed, name) = (sound.clone(), b"xl/sharedStrings.xml");
    changed[sound.windows(name.len()).rposition(|it| it == name).unwrap() - 30] ^= 1;
    folder.write("changed", changed);
    solve("changed").refuses("not a sound .xlsx workbook");
}
