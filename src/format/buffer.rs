//! Rows that one thread fills for the output, whatever its format.

use std::sync::Arc;

#[cfg(feature = "arrow")]
use super::arrow::{columns::ColumnBuffer, layout::ColumnLayout};
use super::text_rows::{TextLayout, TextRowBuffer};
use crate::base::cells::CellWriter;
use crate::base::text::SOURCE_OFFSET;

/// What all the buffers of an output share.
#[derive(Clone)]
pub(super) enum OutputLayout {
    Text(Arc<TextLayout>),
    #[cfg(feature = "arrow")]
    Columns(Arc<ColumnLayout>),
}

impl OutputLayout {
    pub(super) fn buffer(&self) -> OutputBuffer {
        match self {
            Self::Text(layout) => {
                let mut rows = TextRowBuffer::new(layout);
                rows.text.push(&[0; SOURCE_OFFSET]);
                OutputBuffer::Text(rows)
            }
            #[cfg(feature = "arrow")]
            Self::Columns(layout) => OutputBuffer::Columns(Box::new(ColumnBuffer::new(layout))),
        }
    }
}

pub(crate) enum OutputBuffer {
    /// Its rows start at [`SOURCE_OFFSET`].
    Text(TextRowBuffer),
    #[cfg(feature = "arrow")]
    Columns(Box<ColumnBuffer>),
}

impl OutputBuffer {
    /// Adds a row to a table that has no input.
    #[inline]
    pub(crate) fn row(&mut self, write: impl FnOnce(&mut dyn CellWriter)) {
        match self {
            Self::Text(rows) => {
                write(rows);
                rows.end_row();
            }
            #[cfg(feature = "arrow")]
            Self::Columns(rows) => {
                write(&mut **rows);
                rows.end_row();
            }
        }
    }

    /// Gives back what it has held beyond `bytes`.
    pub(crate) fn shrink_to(&mut self, bytes: usize) {
        match self {
            Self::Text(rows) => rows.text.shrink_to(bytes),
            #[cfg(feature = "arrow")]
            Self::Columns(rows) => rows.shrink_to(bytes),
        }
    }

    #[inline]
    pub(super) fn has_reached(&mut self, bytes: usize) -> bool {
        match self {
            Self::Text(rows) => rows.text.len() >= SOURCE_OFFSET + bytes,
            #[cfg(feature = "arrow")]
            Self::Columns(rows) => rows.has_reached(bytes),
        }
    }
}
