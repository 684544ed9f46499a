//! What a table can be written to.

use std::fs::File;
use std::io::{self, Write};
use std::ops::DerefMut;

use arrow_array::RecordBatch;

/// Where rows go: anything that is [`Write`], or an [`ArrowSink`].
///
/// It cannot be implemented outside this crate.
pub trait Sink {
    #[doc(hidden)]
    fn outlet(&mut self) -> SinkTarget<'_>;

    /// The file that takes its bytes, if nothing else writes to that.
    #[doc(hidden)]
    fn own_file(&self) -> Option<&File> {
        None
    }
}

/// Not exported, which seals [`Sink`].
pub enum SinkTarget<'a> {
    Bytes(&'a mut dyn Write),
    Batches(&'a mut dyn FnMut(RecordBatch) -> io::Result<()>, ArrowStyle),
}

impl SinkTarget<'_> {
    /// `None` for a sink of bytes.
    pub(crate) fn arrow_style(&self) -> Option<ArrowStyle> {
        match self {
            Self::Bytes(_) => None,
            Self::Batches(_, style) => Some(*style),
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ArrowStyle {
    pub(super) views: bool,
    pub(super) added_only: bool,
    /// Whether a last column says which rows stay, so that none need be left out.
    pub(super) marks_rows: bool,
}

impl<W: Write> Sink for W {
    fn outlet(&mut self) -> SinkTarget<'_> {
        SinkTarget::Bytes(self)
    }
}

/// A [`Sink`] that gives each batch of rows to a function, in order.
///
/// There is always a batch, if only an empty one with the schema. Their sizes are not those of the
/// input's, whose arrays they share. An error from the function ends the run.
///
/// ```
/// use std::sync::Arc;
/// use arrow_array::{ArrayRef, RecordBatch, RecordBatchIterator, StringArray, cast::AsArray};
/// use wordladder::{ArrowSink, Batch, Dictionary, Input, Solver};
///
/// let column = |word| Arc::new(StringArray::from(vec![word])) as ArrayRef;
/// let pairs = RecordBatch::try_from_iter([("from", column("cat")), ("to", column("bay"))])?;
/// let input = Input::from_batches("pairs", RecordBatchIterator::new([Ok(pairs.clone())], pairs.schema()));
///
/// let (solver, mut batches) = (Solver::new(Dictionary::from_words(["mat", "may"])?)?, Vec::new());
/// let sink = ArrowSink::new(|batch| Ok(batches.push(batch))).added_only(true);
/// Batch::new(&solver).solve(input, sink)?;
/// assert_eq!(batches[0].num_columns(), 3);
/// assert_eq!(batches[0]["path"].as_string::<i32>().value(0), "cat mat may bay");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use]
pub struct ArrowSink<F> {
    each: F,
    style: ArrowStyle,
}

impl<F: FnMut(RecordBatch) -> io::Result<()>> ArrowSink<F> {
    /// Gives `each` the input's columns and then the added ones.
    pub fn new(each: F) -> Self {
        Self { each, style: ArrowStyle::default() }
    }

    /// Leaves the input's columns out.
    ///
    /// They must line up with the input, so [`Batch::only`](crate::Batch::only) then leaves no row
    /// out. A last column, `only`, is true for the rows that it asks for.
    pub fn added_only(mut self, added_only: bool) -> Self {
        self.style.added_only = added_only;
        self
    }

    /// Makes added text `Utf8View`, which Polars takes without a copy, in place of `Utf8`.
    pub fn string_views(mut self, views: bool) -> Self {
        self.style.views = views;
        self
    }
}

impl<F: FnMut(RecordBatch) -> io::Result<()>> Sink for ArrowSink<F> {
    fn outlet(&mut self) -> SinkTarget<'_> {
        SinkTarget::Batches(&mut self.each, self.style)
    }
}

/// A sink of either kind. One that takes batches drops bytes, and the other way round.
pub(super) struct SinkWriter<S>(pub(super) S);

impl<S: DerefMut<Target: Sink>> SinkWriter<S> {
    pub(super) fn give(&mut self, batch: RecordBatch) -> io::Result<()> {
        match (*self.0).outlet() {
            SinkTarget::Batches(each, _) => each(batch),
            SinkTarget::Bytes(_) => Ok(()),
        }
    }
}

impl<S: DerefMut<Target: Sink>> Write for SinkWriter<S> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match (*self.0).outlet() {
            SinkTarget::Bytes(out) => out.write(bytes),
            SinkTarget::Batches(..) => Ok(bytes.len()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match (*self.0).outlet() {
            SinkTarget::Bytes(out) => out.flush(),
            SinkTarget::Batches(..) => Ok(()),
        }
    }
}
