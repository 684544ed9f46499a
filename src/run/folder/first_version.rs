//! Release 0.1 guessed at some files, and misread them. Its parts count as done only if they were
//! read as they would be by this one.

use super::record::PartRecord;
use crate::base::error::Result;
use crate::base::formula::is_formula;
use crate::run::pipeline::Pipeline;
use crate::run::pipeline::job::Job;
use crate::table::input::disk_files::DiskFile;
use crate::table::input::format::Format;

/// What its notes said, where it guessed.
const GUESSED_ENCODING: &str = "read as Windows-1252";
const GUESSED_ROW_NAMES: &str = "the header is one cell short";
const GUESSED_NO_HEADER: &str = "found no header";

/// Whether the record itself shows a fault. `encoding` is the one that is given for its input.
pub(super) fn shows_fault(record: &PartRecord, encoding: Option<&String>) -> bool {
    let setting = |name: &str| record.settings.get(name);
    // UTF-16 without a mark was guessed with no note.
    let was_unmarked =
        setting("encoding").is_none() && encoding.is_some_and(|it| it.starts_with("UTF-16"));
    let has_formula = setting("none-as").is_some_and(|text| is_formula(text.as_bytes()))
        && setting("verbatim").is_none()
        && matches!(&*record.format, "csv" | "tsv");
    was_unmarked || has_formula || record.findings.has_note(GUESSED_ENCODING)
}

/// An error means that the input is refused, which doing its part again will report.
pub(super) fn is_read_alike<J: Job>(
    pipeline: &Pipeline,
    job: J,
    input: DiskFile,
    record: &PartRecord,
) -> Result<bool> {
    let format: Format = record.format.parse()?;
    let pipeline = Pipeline { format: pipeline.format.format(format), ..*pipeline };
    let mut reader = pipeline.open_parts(&job, input.input())?;
    reader.begin()?;
    // Only the rows show whether there are dates that text would get wrong.
    #[cfg(feature = "parquet")]
    if format != Format::Parquet && crate::table::parquet::spark::has_legacy_calendar(&input.path())
    {
        return pipeline.run(job, input.input(), std::io::sink()).map(|_| true);
    }
    let names = &reader.output().columns.names;
    let has_row_names = names.first().is_some_and(String::is_empty);
    // A file without a header gets these names for its words.
    let mut defaults = pipeline.options.word_names().iter();
    let has_default_names = defaults.all(|name| names.iter().any(|it| it == name));
    Ok((has_row_names || !record.findings.has_note(GUESSED_ROW_NAMES))
        && (has_default_names || !record.findings.has_note(GUESSED_NO_HEADER)))
}
