//! The report of `dict`.

use maud::{Markup, html};
use serde::Serialize;
use serde_json::Value;

use super::{Shape, Survey};
use crate::base::numbers::{compact, counted, grouped, percent};
use crate::engine::solver::Solver;
use crate::run::report::chart::{self, AxisScale, ChartBar};
use crate::run::report::page::{self, beside, card, card_if, cell, is_polite};
use crate::run::report::provenance::Provenance;
use crate::run::report::{Page, Report};

const HEADINGS: [&str; 8] =
    ["Letters", "Words", "Links", "Components", "Isolated", "Largest", "Most hops", "Best linked"];

impl Report {
    /// The report of [`Solver::survey`].
    pub fn dict(solver: &Solver, survey: &Survey, provenance: &Provenance) -> Self {
        Self::of(DictReport {
            version: env!("CARGO_PKG_VERSION"),
            options: provenance.options.clone(),
            command: provenance.command_without_outputs("dict"),
            sha256: solver.dictionary().sha256(),
            sounds: solver.dictionary().has_sounds(),
            survey: survey.clone(),
        })
    }
}

#[derive(Serialize)]
struct DictReport {
    version: &'static str,
    options: Value,
    #[serde(skip)]
    command: Vec<String>,
    sha256: String,
    /// Whether moves work on sounds.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    sounds: bool,
    #[serde(flatten)]
    survey: Survey,
}

fn cells(label: String, shape: &Shape) -> Vec<Markup> {
    let best = shape.best_linked.iter().find(|(word, _)| is_polite(word));
    let best = best.map(|(word, links)| format!("{word} ({links})")).unwrap_or_default();
    [label].into_iter().chain(shape.numbers().map(grouped)).chain([best]).map(cell).collect()
}

impl Page for DictReport {
    fn html(&self) -> Markup {
        let total = &self.survey.total;
        let figures = [
            (grouped(total.words), "words".into()),
            (grouped(total.links), "links".into()),
            (percent(total.isolated, total.words), "have no neighbour".into()),
            (grouped(total.diameter), "hops in the longest ladder".into()),
        ];
        let best_linked = total.best_linked.iter().map(|(word, links)| (&**word, *links as u64));
        let name = self.options["dict"].as_str().unwrap_or_default();
        page::page(
            "Dictionary",
            name,
            &figures,
            html! {
                (beside(
                    card_if("Neighbours", "Words by their number of neighbours, on a logarithmic scale.",
                        chart::columns(&chart::histogram(&self.survey.degrees, "word"), &AxisScale::Logarithmic, "neighbours")),
                    card_if("Components", "Groups of words that ladders join, on a logarithmic scale.",
                        chart::columns(&self.size_bars(), &AxisScale::Logarithmic, "words in the component, at least")),
                ))
                (self.lengths())
                (card_if("Best-linked words", "By their number of neighbours.", chart::words(best_linked)))
                (card("Longest ladders", "For each word length, a shortest ladder that no other is longer than.", html! {
                    @for (&length, of) in &self.survey.by_length {
                        (page::ladder(&of.longest_ladder, &format!(", {}", counted(length as u64, if self.sounds { "sound" } else { "letter" }))))
                    }
                    @if total.links == 0 { p { "No two words are linked." } }
                }))
                (page::provenance(&self.command, &[("SHA-256", self.sha256.clone())]))
            },
        )
    }
}

impl DictReport {
    /// Lengths with no link would be rows of zeros, so the caption lists them instead.
    fn lengths(&self) -> Markup {
        let (linked, lone): (Vec<_>, Vec<_>) =
            self.survey.by_length.iter().partition(|(_, of)| of.links > 0);
        let rows = linked.iter().map(|(length, of)| cells(length.to_string(), of));
        let total = (linked.len() != 1 || !lone.is_empty())
            .then(|| cells("all".into(), &self.survey.total));
        let lengths: Vec<_> = lone.iter().map(|(length, _)| length.to_string()).collect();
        let words = counted(lone.iter().map(|(_, of)| of.words).sum(), "word");
        let caption = (!lone.is_empty()).then(|| {
            format!("Lengths with no links have no row: {} ({words}).", lengths.join(", "))
        });
        let mut headings = HEADINGS;
        if self.sounds {
            headings[0] = "Sounds";
        }
        card(
            "By word length",
            &caption.unwrap_or_default(),
            page::table(&headings, rows.chain(total)),
        )
    }

    /// Sizes in bins that double.
    fn size_bars(&self) -> Vec<ChartBar> {
        let bar = |power: u32| {
            let (from, to) = (1_u64 << power, (2_u64 << power) - 1);
            let sizes = self.survey.component_sizes.range(from as usize..=to as usize);
            let count = sizes.map(|(_, count)| count).sum();
            let detail = format!(
                "{} to {}: {}",
                grouped(from),
                counted(to, "word"),
                counted(count, "component")
            );
            ChartBar {
                label: compact(if from < 1000 { from } else { from / 1024 * 1000 } as f64),
                value: count as f64,
                detail,
            }
        };
        (0..=self.survey.total.largest_component.max(1).ilog2()).map(bar).collect()
    }
}
