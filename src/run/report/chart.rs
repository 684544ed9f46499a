//! Charts. Their SVG is laid out in percentages, so bars stretch to any width and text does not.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::page::{card_if, is_polite};
use crate::base::numbers::{compact, counted, grouped, with_shares};
use crate::run::counts::WordCounts;

pub(crate) struct ChartBar {
    pub(crate) label: String,
    pub(crate) value: f64,
    /// Shown on hovering.
    pub(crate) detail: String,
}

pub(crate) enum AxisScale {
    Count,
    /// Values from 0 to 100.
    Percent,
    /// For counts that differ by orders of magnitude.
    Logarithmic,
}

/// Counts by a whole number, with no gaps, in wider bins if the numbers range widely.
pub(crate) fn histogram<K: Copy + TryInto<u64>>(
    counts: &BTreeMap<K, u64>,
    noun: &str,
) -> Vec<ChartBar> {
    const MOST_BARS: u64 = 64;
    let widened = |(&number, &count): (&K, &u64)| Some((number.try_into().ok()?, count));
    let counts: BTreeMap<u64, u64> = counts.iter().filter_map(widened).collect();
    let (Some(&least), Some(&most)) = (counts.keys().next(), counts.keys().last()) else {
        return Vec::new();
    };
    let width = (most - least) / MOST_BARS + 1;
    let bar = |from: u64| {
        let count = counts.range(from..from + width).map(|(_, count)| count).sum();
        let range =
            if width == 1 { grouped(from) } else { format!("{from}–{}", from + width - 1) };
        ChartBar {
            label: grouped(from),
            value: count as f64,
            detail: format!("{range}: {}", counted(count, noun)),
        }
    };
    (least..=most).step_by(width as usize).map(bar).collect()
}

pub(crate) fn columns(bars: &[ChartBar], scale: &AxisScale, axis: &str) -> Option<Markup> {
    marked_columns(bars, scale, axis, &[])
}

/// The same, with a warning colour for each bar whose place in `marks` is true.
pub(crate) fn marked_columns(
    bars: &[ChartBar],
    scale: &AxisScale,
    axis: &str,
    marks: &[bool],
) -> Option<Markup> {
    const HEIGHT: f64 = 170.0;
    if bars.is_empty() {
        return None;
    }
    let is_share = matches!(scale, AxisScale::Percent);
    let least = if is_share { 0.001 } else { 1.0 };
    let tick_label = |tick: f64| match is_share {
        true => format!("{}%", (tick * 1e4).round() / 1e4),
        false => compact(tick),
    };
    let ticks = ticks(bars.iter().fold(least, |most, bar| bar.value.max(most)), least, scale);
    let place = |value: f64| match scale {
        // A count of one still needs a bar.
        AxisScale::Logarithmic if value > 0.0 => value.log10() + 0.3,
        _ => value,
    };
    let height = |value: f64| HEIGHT * place(value) / place(ticks[ticks.len() - 1]);
    let y = |height: f64| format!("{:.1}", 10.0 + HEIGHT - height);
    let longest_label = bars.iter().map(|bar| bar.label.chars().count()).max().unwrap_or(1);
    // So many fit on a phone.
    let labels = 36 / (longest_label + 1).min(12);
    let (slot, label_every) =
        (100.0 / bars.len().max(labels.min(6)) as f64, bars.len().div_ceil(labels));
    let x = |slots: f64| format!("{:.2}%", slot * slots);
    Some(html! {
        figure.chart {
            svg role="img" aria-label={ "Chart by " (axis) } width="100%" height=(HEIGHT + 32.0) {
                @for &tick in &ticks {
                    line x1="0" x2="100%" y1=(y(height(tick))) y2=(y(height(tick))) {}
                    text.tick x="-8" y=(y(height(tick) - 4.0)) { (tick_label(tick)) }
                }
                @for (at, bar) in bars.iter().enumerate() {
                    @let shown = if bar.value > 0.0 { height(bar.value).max(1.5) } else { 0.0 };
                    rect.bad[marks.get(at) == Some(&true)] x=(x(at as f64 + 0.1)) y=(y(shown)) width=(x(0.8)) height=(format!("{shown:.1}")) rx="1.5" {
                        title { (bar.detail) }
                    }
                    @if at % label_every == 0 { text x=(x(at as f64 + 0.5)) y=(y(-18.0)) { (bar.label) } }
                }
            }
            figcaption { (axis) }
        }
    })
}

/// Round values up to one that is at least `most`.
pub(crate) fn ticks(most: f64, least_step: f64, scale: &AxisScale) -> Vec<f64> {
    let magnitude = 10_f64.powf((most / 4.0).log10().floor()).max(least_step);
    let step = [1.0, 2.0, 5.0].map(|it| it * magnitude).into_iter().find(|step| step * 4.0 >= most);
    let step = step.unwrap_or(10.0 * magnitude);
    match scale {
        AxisScale::Count | AxisScale::Percent => {
            (0..=(most / step).ceil() as u8).map(|n| f64::from(n) * step).collect()
        }
        AxisScale::Logarithmic => {
            (0..=most.log10().ceil().max(1.0) as i32).map(|n| 10_f64.powi(n)).collect()
        }
    }
}

/// A bar beside a number, filled to `part` of `whole`.
pub(crate) fn meter(part: u64, whole: u64) -> Markup {
    let width = 100.0 * part as f64 / whole.max(1) as f64;
    html! { span.meter { @if part > 0 { span style=(format!("width:{width:.1}%")) {} } } }
}

/// The class that colours a status or a verdict by how good it is.
pub(crate) fn tone(name: &str) -> &'static str {
    match name {
        "found" | "optimal" => "good",
        "longer" => "fair",
        "unreachable" | "length_mismatch" | "no_answer" | "unreadable" => "blank",
        "failed" | "truncated" => "blank",
        _ => "bad",
    }
}

/// The outcomes that occurred, as bars.
pub(crate) fn outcomes(counts: &[(&str, u64)], whole: u64) -> Option<Markup> {
    (whole > 0).then(|| html! {
        table.bars {
            @for (name, count, share) in with_shares(counts, whole) {
                tr class=(tone(name)) { (bar_cells(name, count, whole)) td.number.share { (share) } }
            }
        }
    })
}

/// The first few words that are not offensive, as bars.
pub(crate) fn words<'a>(counts: impl IntoIterator<Item = (&'a str, u64)>) -> Option<Markup> {
    const MOST_SHOWN: usize = 10;
    let shown: Vec<_> =
        counts.into_iter().filter(|(word, _)| is_polite(word)).take(MOST_SHOWN).collect();
    let most = shown.first()?.1;
    Some(
        html! { table.bars { @for (word, count) in shown { tr { (bar_cells(word, count, most)) } } } },
    )
}

/// A card of the commonest words, which says `what` they are and how far their counts can be trusted.
pub(crate) fn word_card(title: &str, what: &str, counts: &WordCounts) -> Markup {
    let caption = match counts.undercount {
        0 => what.to_owned(),
        most => format!("{what} There were very many, so each count may be up to {most} too low."),
    };
    card_if(title, &caption, words(counts.commonest()))
}

fn bar_cells(name: &str, count: u64, whole: u64) -> Markup {
    html! {
        td { code { bdi { (name) } } }
        td.wide { (meter(count, whole)) }
        td.number { (grouped(count)) }
    }
}
