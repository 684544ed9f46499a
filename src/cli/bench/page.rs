//! The page of `bench`.

use maud::{Markup, html};

use super::results::{BenchResults, Timing};
use crate::base::numbers::{compact, counted, grouped};
use crate::run::report::Page;
use crate::run::report::chart::{AxisScale, ticks};
use crate::run::report::page::{card, cell, page_with_footer, provenance, table};

impl Page for BenchResults {
    fn html(&self) -> Markup {
        let fastest = self.fastest();
        let figures = [
            (compact(fastest.pairs_per_second), "pairs a second".into()),
            (counted(fastest.threads as u64, "thread"), "for that speed".into()),
            (format!("{:.2}×", fastest.speedup), "speed-up over the fewest".into()),
        ];
        let rows = self.table();
        let headings = Vec::from_iter(rows[0].iter().map(String::as_str));
        let cells = rows[1..].iter().map(|row| row.iter().map(cell).collect());
        let facts = [("Machine", self.machine.describe()), ("Started", self.started.clone())];
        let caption = "Pairs a second. On the ideal line, each thread adds as much as the first.";
        let body = html! {
            @if let Some(verdict) = self.verdict() { p.warning { (verdict) } }
            @for note in &self.notes { p.warning { "Note: " (note) "." } }
            (card("Speed against threads", caption, chart(self)))
            (card("Runs", &self.method().join(" "), table(&headings, cells)))
            (provenance(&self.command, &facts))
        };
        page_with_footer("Benchmark", &format!("on {}", self.machine.cpu), &figures, body, html! {})
    }
}

/// Pairs a second at numbers of threads.
struct Line {
    name: String,
    class: String,
    points: Vec<(usize, f64)>,
}

/// A line for each strategy and for its baseline, and last the ideal for the fastest.
fn lines(results: &BenchResults) -> Vec<Line> {
    let mut lines = Vec::new();
    let by_strategy = || results.runs.chunk_by(|a, b| a.strategy == b.strategy);
    for runs in by_strategy() {
        let now: fn(&Timing) -> Option<f64> = |run| Some(run.seconds);
        for (name, seconds) in [("Measured", now), ("Baseline", |run| run.baseline_seconds)] {
            let point = |run: &Timing| Some((run.threads, results.rows as f64 / seconds(run)?));
            let strategy = Some(&runs[0].strategy).filter(|_| runs.len() < results.runs.len());
            lines.push(Line {
                name: strategy.map_or(name.into(), |strategy| format!("{name}, {strategy}")),
                class: format!("s{}", lines.len()),
                points: runs.iter().filter_map(point).collect(),
            });
        }
    }
    lines.retain(|line| !line.points.is_empty());
    let fastest = by_strategy().find(|runs| runs[0].strategy == results.fastest().strategy);
    lines.extend(fastest.map(|runs| {
        let for_each = runs[0].pairs_per_second / runs[0].threads as f64;
        let points = [0, runs[runs.len() - 1].threads].map(|it| (it, for_each * it as f64));
        Line { name: "Ideal".into(), class: "s7".into(), points: points.into() }
    }));
    lines
}

fn chart(results: &BenchResults) -> Markup {
    const HEIGHT: f64 = 240.0;
    let lines = lines(results);
    let rates = lines.iter().flat_map(|line| &line.points).map(|point| point.1);
    let ticks = ticks(rates.fold(1.0, f64::max), 1.0, &AxisScale::Count);
    let most_threads = results.runs.iter().map(|run| run.threads).max().unwrap_or(1);
    let x = |threads: usize| format!("{:.2}%", 100.0 * threads as f64 / most_threads as f64);
    let y = |rate: f64| (10.0 + HEIGHT * (1.0 - rate / ticks[ticks.len() - 1])).round();
    // The labels of the fewest threads would overlap.
    let labels = lines[0].points.iter().map(|it| it.0).filter(|it| 16 * it >= most_threads);
    html! {
        figure.chart {
            svg role="img" aria-label="Pairs a second by threads" width="100%" height=(HEIGHT + 32.0) {
                @for &tick in &ticks {
                    line x1="0" x2="100%" y1=(y(tick)) y2=(y(tick)) {}
                    text.tick x="-8" y=(y(tick) + 4.0) { (compact(tick)) }
                }
                @for threads in labels { text x=(x(threads)) y=(HEIGHT + 28.0) { (threads) } }
                @for line in lines.iter().rev() {
                    g.series.(line.class) {
                        @for step in line.points.windows(2) {
                            line.step x1=(x(step[0].0)) y1=(y(step[0].1)) x2=(x(step[1].0)) y2=(y(step[1].1)) {}
                        }
                        @for &(threads, rate) in line.points.iter().filter(|point| point.0 > 0) {
                            circle cx=(x(threads)) cy=(y(rate)) r="4" {
                                title { (line.name) ": " (grouped(rate as u64)) " with " (counted(threads as u64, "thread")) }
                            }
                        }
                    }
                }
            }
            figcaption { "threads" }
            ul.legend { @for line in &lines { li { span.key.(line.class) { "●" } (line.name) } } }
        }
    }
}
