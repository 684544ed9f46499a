//! Rows that one thread fills for the output, whatever its format.

use std::sync::Arc;

#[cfg(feature = "arrow")]
use super::arrow::{columns::ColumnRows, layout::ColumnLayout};
use super::cells::CellWriter;
use super::text_rows::{TextLayout, TextRows};

/// What all the buffers of an output share.
#[derive(Clone)]
pub(super) enum Layout {
    Text(Arc<TextLayout>),
    #[cfg(feature = "arrow")]
    Columns(Arc<ColumnLayout>),
}

impl Layout {
    pub(super) fn buffer(&self) -> Buffer {
        match self {
            Self::Text(layout) => Buffer::Text(TextRows::new(layout)),
            #[cfg(feature = "arrow")]
            Self::Columns(layout) => Buffer::Columns(Box::new(ColumnRows::new(layout))),
        }
    }
}

pub(crate) enum Buffer {
    Text(TextRows),
    #[cfg(feature = "arrow")]
    Columns(Box<ColumnRows>),
}

impl Buffer {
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
            Self::Text(rows) => rows.text.len() >= bytes,
            #[cfg(feature = "arrow")]
            Self::Columns(rows) => rows.has_reached(bytes),
        }
    }
}
