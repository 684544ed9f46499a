//! The forms that a table takes in a file.

use std::path::Path;

use crate::base::named::named_enum;

named_enum! {
    /// The form of a table in a file.
    ///
    /// ```
    /// assert_eq!("jsonl".parse::<wordladder::Format>()?, wordladder::Format::JsonLines);
    /// # Ok::<(), wordladder::Error>(())
    /// ```
    pub enum Format {
        /// Cells between commas. When reading, between any of the usual separators.
        Csv = "csv",
        /// Cells between tabs.
        Tsv = "tsv",
        /// A JSON object on each line.
        JsonLines = "jsonl",
        /// One JSON array of objects.
        Json = "json",
        /// Apache Parquet, which needs the cargo feature `parquet`.
        Parquet = "parquet",
        /// An Excel workbook, which needs the cargo feature `xlsx`.
        Xlsx = "xlsx",
    }
}

impl Format {
    /// What a name with this extension stands for.
    pub(crate) fn of_extension(extension: &str) -> Option<Self> {
        match extension.to_ascii_lowercase().as_str() {
            "ndjson" | "jsonlines" | "ldjson" => Some(Self::JsonLines),
            "pq" | "parq" => Some(Self::Parquet),
            other => other.parse().ok(),
        }
    }

    /// The same for a file's name, which may have one more extension for its compression.
    pub(crate) fn named_by(name: &Path) -> Option<Self> {
        let of = |name: &Path| Self::of_extension(name.extension()?.to_str()?);
        of(name).or_else(|| of(name.file_stem()?.as_ref()))
    }

    /// The error of a build without this format's cargo feature.
    #[cfg(not(all(feature = "parquet", feature = "xlsx")))]
    pub(crate) fn left_out(self) -> crate::base::error::Error {
        crate::base::error::Error::setting(format!(
            "this build leaves out the cargo feature `{self}`"
        ))
    }

    /// Whether it compresses itself, and so is never wrapped in gzip or zstd unasked.
    pub(crate) fn is_binary(self) -> bool {
        matches!(self, Self::Parquet | Self::Xlsx)
    }

    /// Whether it is read as CSV, which a workbook is too.
    pub(crate) fn is_delimited(self) -> bool {
        matches!(self, Self::Csv | Self::Tsv | Self::Xlsx)
    }

    pub(crate) fn is_json(self) -> bool {
        matches!(self, Self::JsonLines | Self::Json)
    }
}
