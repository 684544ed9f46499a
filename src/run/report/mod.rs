//! Reports. Each holds its command's totals, and writes them as JSON or as a page.

pub(crate) mod chart;
pub(crate) mod facts;
pub(crate) mod page;
pub(crate) mod provenance;

use maud::Markup;
use serde::Serialize;

/// An account of a run or of a dictionary, as JSON or as a page that loads nothing else.
///
/// ```
/// use wordladder::{Batch, Dictionary, Input, Provenance, Report, Solver};
///
/// let solver = Solver::new(Dictionary::from_words(["mat", "may"])?)?;
/// let pairs = Input::new("pairs", &b"cat,bay\n"[..]);
/// let summary = Batch::new(&solver).details(true).solve(pairs, std::io::sink())?;
/// let report = Report::solve(&solver, &summary, &Provenance::default().input("pairs"));
/// assert!(report.json().contains(r#""found": 1"#));
/// assert!(report.html().contains("<title>Ladders for pairs</title>"));
/// # Ok::<(), wordladder::Error>(())
/// ```
pub struct Report(Box<dyn Rendering>);

/// What a command reports. Its JSON is its serialised form.
pub(crate) trait Page: Serialize + Send + Sync + 'static {
    fn html(&self) -> Markup;
}

/// A [`Page`] of any type.
trait Rendering: Send + Sync {
    fn json(&self) -> String;
    fn markup(&self) -> Markup;
}

impl<P: Page> Rendering for P {
    fn json(&self) -> String {
        // Structs of numbers and text always serialise.
        serde_json::to_string_pretty(self).unwrap_or_default()
    }

    fn markup(&self) -> Markup {
        self.html()
    }
}

impl Report {
    pub(crate) fn of(page: impl Page) -> Self {
        Self(Box::new(page))
    }

    /// One JSON object, and a line end.
    pub fn json(&self) -> String {
        self.0.json() + "\n"
    }

    /// A whole HTML page.
    pub fn html(&self) -> String {
        self.0.markup().into_string()
    }
}

impl std::fmt::Debug for Report {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Report").finish_non_exhaustive()
    }
}
