//! What a person sees on a terminal: lines, tables, the progress bar, and results made safe to show.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use console::Term;
use crossbeam::channel::{RecvTimeoutError, bounded};
use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::system;
use crate::Progress;
use crate::base::message::printable;
use crate::base::numbers::{compact, grouped};

const TICK: Duration = Duration::from_millis(80);
const STEPS: u64 = 10_000;
/// In fewer columns the rows and the rate would leave no room for the bar.
const WIDTH_FOR_ROWS: u16 = 56;

/// Writes one line, and escapes any control character in it. Unlike `eprintln!`, survives a closed
/// standard error.
pub fn say(line: &str) {
    let line = printable(line);
    system::patient(io::stderr()).write_all(format!("{line}\n").as_bytes()).ok();
}

/// Lines up `rows`. `align` has an `l` or an `r` for each column.
pub fn table(align: &str, rows: &[Vec<String>]) -> String {
    let shown = |row: &Vec<String>| row.iter().map(|cell| printable(cell)).collect();
    let rows: Vec<Vec<String>> = rows.iter().map(shown).collect();
    let width = |column: usize| {
        let cells = rows.iter().filter_map(|row| row.get(column));
        cells.map(|cell| console::measure_text_width(cell)).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..align.len()).map(width).collect();
    let mut text = String::new();
    for row in rows {
        let pad = |((cell, &width), side): ((&String, &usize), char)| {
            let side =
                if side == 'l' { console::Alignment::Left } else { console::Alignment::Right };
            console::pad_str(cell, width, side, None).into_owned()
        };
        let cells: Vec<String> = row.iter().zip(&widths).zip(align.chars()).map(pad).collect();
        text.extend([cells.join("  ").trim_end(), "\n"]);
    }
    text
}

/// The same within `width`: long cells are cut short, and columns that do not fit go on in another
/// table, which repeats the first column.
pub fn table_within(width: usize, align: &str, rows: &[Vec<String>]) -> String {
    let cut = |cell: &String| {
        console::truncate_str(&printable(cell), (width / 2).max(4) - 1, "…").into_owned()
    };
    let draw = |from: usize, to: usize| {
        let cells = |row: &Vec<String>| row[..1].iter().chain(&row[from..to]).map(cut).collect();
        let rows: Vec<_> = rows.iter().map(cells).collect();
        table(&[&align[..1], &align[from..to]].concat(), &rows)
    };
    let fits = |text: String| text.lines().all(|line| console::measure_text_width(line) <= width);
    let (mut tables, mut from) = (Vec::new(), 1);
    while from < align.len() {
        let to = (from + 2..=align.len()).rfind(|&to| fits(draw(from, to))).unwrap_or(from + 1);
        tables.push(draw(from, to));
        from = to;
    }
    tables.join("\n")
}

/// Runs `work` under a bar. `unit` is what its rows are called, if it has rows. A thread of its own
/// polls the `progress`, so the work never waits for the terminal.
pub fn under_bar<T>(progress: &Progress, unit: Option<&str>, work: impl FnOnce() -> T) -> T {
    let (working, finished) = bounded::<()>(0);
    std::thread::scope(|scope| {
        let draw = || {
            let terminal = Term::buffered_stderr();
            // The usual target would hide itself on a pipe, even under `--progress always`.
            let target = ProgressDrawTarget::term_like(Box::new(terminal.clone()));
            let (bar, began) = (ProgressBar::with_draw_target(Some(STEPS), target), Instant::now());
            let (mut started, mut last_share) = (began, 0.0);
            loop {
                let unit = unit.filter(|_| terminal.size().1 >= WIDTH_FOR_ROWS);
                let (rows, share) = (progress.rows(), progress.fraction());
                // Setting up, or an earlier stage, says nothing about the pace of this one.
                let now = share.unwrap_or(0.0);
                if now == 0.0 || now < last_share {
                    started = Instant::now();
                }
                last_share = now;
                let (elapsed, working) = (began.elapsed(), started.elapsed());
                ProgressSnapshot { rows, share, elapsed, working }.show(&bar, unit);
                if finished.recv_timeout(TICK) != Err(RecvTimeoutError::Timeout) {
                    return bar.finish_and_clear();
                }
            }
        };
        std::thread::Builder::new().spawn_scoped(scope, draw).ok();
        let _working = working;
        work()
    })
}

struct ProgressSnapshot {
    rows: u64,
    share: Option<f64>,
    elapsed: Duration,
    /// The time in which the share was done.
    working: Duration,
}

impl ProgressSnapshot {
    fn show(&self, bar: &ProgressBar, unit: Option<&str>) {
        let template = match self.share {
            Some(_) => "{wide_bar:.cyan/dim} {msg}",
            None => "{spinner:.cyan} {msg}",
        };
        if let Ok(style) = ProgressStyle::with_template(template) {
            bar.set_style(style.progress_chars("━╸─"));
        }
        bar.set_message(self.caption(unit));
        bar.update(|state| state.set_pos((self.share.unwrap_or(0.0) * STEPS as f64) as u64));
    }

    /// Its parts have fixed widths, so that the bar keeps its length.
    fn caption(&self, unit: Option<&str>) -> String {
        let done = unit.map_or(String::new(), |unit| {
            let rate = compact(self.rows as f64 / self.elapsed.as_secs_f64());
            let done = format!("{:>11} {unit}  {rate:>5}/s  ", grouped(self.rows));
            // A window of rows is searched before the first of them is written.
            if self.rows == 0 { format!("{:^1$}", "searching", done.len()) } else { done }
        });
        let Some(share) = self.share else {
            return format!("{done}{:>3} so far", clock(self.elapsed.as_secs_f64()));
        };
        let left = match share {
            ..=0.0 => "…".to_owned(),
            ..0.001 if self.working < Duration::from_secs(1) => "…".to_owned(),
            _ => clock((self.working.as_secs_f64() * (1.0 - share) / share).ceil()),
        };
        // The run is not over while the bar is there.
        format!("{:>2}% {done}{left:>3} left", ((share * 100.0) as u8).min(99))
    }
}

fn clock(seconds: f64) -> String {
    format!("{:#}", HumanDuration(Duration::from_secs(seconds as u64)))
}

/// Escapes each control character but tabs and line ends, which a terminal would obey.
pub struct TerminalWriter<W> {
    out: W,
    /// The first bytes of a character, where a write ended inside one.
    held: Vec<u8>,
}

impl<W> TerminalWriter<W> {
    pub fn new(out: W) -> Self {
        Self { out, held: Vec::new() }
    }
}

impl<W: Write> Write for TerminalWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.held.extend_from_slice(bytes);
        let unfinished = self.held.utf8_chunks().last().map_or(0, |last| last.invalid().len());
        let whole: Vec<u8> = self.held.drain(..self.held.len() - unfinished).collect();
        let mut shown = String::new();
        for piece in String::from_utf8_lossy(&whole).split_inclusive(['\n', '\t']) {
            let text = piece.trim_end_matches(['\n', '\t']);
            shown.extend([&printable(text), &piece[text.len()..]]);
        }
        self.out.write_all(shown.as_bytes()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn the_caption_never_contradicts_itself() {
        let caption = |rows, share| {
            let elapsed = Duration::from_secs(2);
            ProgressSnapshot { rows, share, elapsed, working: elapsed }.caption(Some("rows"))
        };
        let words = |rows, share| Vec::from_iter(caption(rows, share).split_whitespace()).join(" ");
        assert_eq!(words(0, Some(0.0)), "0% searching … left");
        assert_eq!(words(0, Some(0.0625)), "6% searching 30s left");
        assert_eq!(words(3000, Some(0.5)), "50% 3,000 rows 1.5k/s 2s left");
        assert_eq!(words(6000, Some(1.0)), "99% 6,000 rows 3k/s 0s left");
        assert_eq!(words(0, Some(0.0005)), "0% searching 67m left");
        assert_eq!(words(0, None), "searching 2s so far");
        assert_eq!(caption(0, Some(0.0625)).len(), caption(25_000_000, Some(0.5)).len());
    }

    #[test]
    fn controls_are_escaped_wherever_a_write_ends() {
        let text = "é\t\x1b[2J\u{9b}字\r\u{202e}\n";
        for size in 1..=text.len() {
            let mut terminal = TerminalWriter::new(Vec::new());
            text.as_bytes().chunks(size).for_each(|bytes| terminal.write_all(bytes).unwrap());
            assert_eq!(terminal.out, "é\t\\u{1b}[2J\\u{9b}字\\r\\u{202e}\n".as_bytes());
        }
    }
}
