//! The one input layer and the one way to write cells. Nothing here knows about ladders.
//!
//! Every file becomes UTF-8 through [`input`]. A [`word_list`] is then read whole. Pairs are cut
//! into pieces by the [`feed`], their [`layout`] is found from the first lines, and each piece is
//! scanned into [`rows`] on the pool.

pub(crate) mod cells;
mod column_names;
mod decode;
mod decompress;
pub(crate) mod feed;
pub(crate) mod header;
pub(crate) mod input;
mod json_list;
pub(crate) mod layout;
pub(crate) mod lines;
mod marks;
mod plain_row;
mod rewrite;
pub(crate) mod rows;
mod sample;
mod split;
pub(crate) mod word_list;
mod word_table;

use crate::Error;

pub(crate) const MAX_ROW_BYTES: usize = 1 << 20;

fn row_too_long() -> Error {
    Error::input("the row is longer than the limit of 1 MiB")
}

pub(crate) fn open_quote(line: u64) -> Error {
    let message = "a quote opens here and is not closed, or its row is over the limit of 1 MiB; \
                   a quote inside a quoted cell must be doubled";
    Error::input(message).at_line(line)
}
