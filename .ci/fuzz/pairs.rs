//! Any bytes as a pairs file: the result does not depend on how they arrive, and it is a table with
//! a row for each row counted.
#![no_main]

use std::io::{Cursor, Read};
use std::sync::LazyLock;

use wordladder::{Batch, Dictionary, Format, Input, OutputFormat, Solver};

static SOLVER: LazyLock<Solver> = LazyLock::new(|| {
    Solver::builder()
        .threads(1)
        .memory(22 << 20)
        .build(Dictionary::from_words(["ab", "bb", "é,"]).unwrap())
        .unwrap()
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [flags, cut, bytes @ ..] = data else { return };
    let batch = Batch::new(&SOLVER).format(OutputFormat::default().format(Format::Csv));
    let batch = match flags % 8 {
        0 => batch.header(true).start("1").end("1"),
        1 => batch.header(false),
        2 => batch.delimiter(' '),
        3 => batch.start("a").strict(true),
        4 => batch.escape('\\'),
        5 => batch.start("1").end("2"),
        _ => batch,
    };
    let run = |cut: usize| {
        let (head, tail) = bytes.split_at(cut.min(bytes.len()));
        let input = Input::new("in", Cursor::new(head.to_vec()).chain(Cursor::new(tail.to_vec())));
        let mut out = Vec::new();
        let summary = batch.solve(input, &mut out).map_err(|error| error.to_string())?;
        Ok::<_, String>((out, summary.rows, summary.invalid_rows, summary.notes))
    };
    let outcomes = [0, usize::from(*cut)].map(run);
    // A cut can act as a pause, which may end in a refusal but never in other rows.
    let is_refused = |error: &String| error.contains("the input paused");
    if !outcomes.iter().any(|outcome| outcome.as_ref().is_err_and(is_refused)) {
        assert_eq!(outcomes[0].as_ref().ok(), outcomes[1].as_ref().ok());
    }
    for (out, rows, ..) in outcomes.into_iter().flatten() {
        let records: Result<Vec<_>, _> =
            csv::Reader::from_reader(&out[..]).into_records().collect();
        assert_eq!(records.unwrap().len() as u64, rows);
    }
});
