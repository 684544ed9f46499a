//! Runs each `console` block of the manual. Lines after a `$` command are its standard output.
#![cfg(unix)]

use crate::support::Folder;

#[test]
fn the_examples_print_what_the_manual_says() {
    let pages = std::fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path());
    let mut commands = 0;
    for page in pages
        .filter(|path| path.extension().is_some_and(|it| it == "md"))
        .chain(["README.md".into()])
    {
        let folder = Folder::new();
        std::os::unix::fs::symlink(
            std::fs::canonicalize("fixtures").unwrap(),
            folder.path("fixtures"),
        )
        .unwrap();
        let text = std::fs::read_to_string(&page).unwrap().replace("\\\n", "");
        let blocks =
            text.split("```console").skip(1).map(|rest| rest.split_once("\n```").unwrap().0);
        for example in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
            let (command, expected) = example.split_once('\n').unwrap_or((example, ""));
            let ran =
                folder.shell(&command.replace("cargo run --release --", "wordladder")).exits(0);
            assert_eq!(ran.out.trim_end(), expected.trim_end(), "{}: {command}", page.display());
            commands += 1;
        }
    }
    assert!(commands > 10);
}
