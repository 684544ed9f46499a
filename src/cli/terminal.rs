//! What a person sees on a terminal: lines, tables, the progress bar, and results made safe to show.

use std::io::{self, Write};
use std::time::Duration;

use console::Term;
use crossbeam::channel::{RecvTimeoutError, bounded};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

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
    let draw = || {
        let terminal = Term::buffered_stderr();
        // The usual target would hide itself on a pipe, even under `--progress always`.
        let target = ProgressDrawTarget::term_like(Box::new(terminal.clone()));
        let bar = ProgressBar::with_draw_target(Some(STEPS), target);
        loop {
            show(&bar, progress, unit.filter(|_| terminal.size().1 >= WIDTH_FOR_ROWS));
            if finished.recv_timeout(TICK) != Err(RecvTimeoutError::Timeout) {
                return bar.finish_and_clear();
            }
        }
    };
    std::thread::scope(|scope| {
        std::thread::Builder::new().spawn_scoped(scope, draw).ok();
        let _working = working;
        work()
    })
}

/// The text has fixed widths, so that the bar keeps its length.
fn show(bar: &ProgressBar, progress: &Progress, unit: Option<&str>) {
    // The run is not over while the bar is there.
    let steps = (progress.fraction().unwrap_or(0.0).min(0.99) * STEPS as f64) as u64;
    let template = match steps {
        0 => "{spinner:.cyan} {msg}{elapsed:>3} so far",
        _ => "{wide_bar:.cyan/dim} {percent:>2}% {msg}{eta:>3} left",
    };
    if let Ok(style) = ProgressStyle::with_template(template) {
        bar.set_style(style.progress_chars("━╸─"));
    }
    if let Some(unit) = unit {
        let rows = progress.rows();
        let rate = compact(rows as f64 / bar.elapsed().as_secs_f64());
        let done = format!("{:>11} {unit}  {rate:>5}/s  ", grouped(rows));
        // A window of rows is searched before the first of them is written.
        bar.set_message(if rows == 0 { format!("{:^1$}", "searching", done.len()) } else { done });
    }
    bar.update(|state| state.set_pos(steps));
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
    fn the_bar_never_contradicts_itself() {
        let (bar, progress) = (ProgressBar::hidden(), Progress::default());
        progress.set_work(1, 4);
        show(&bar, &progress, Some("rows"));
        let searching = bar.message();
        assert_eq!((searching.trim(), bar.position()), ("searching", STEPS / 4));
        progress.add_rows(3000);
        progress.add_work(3);
        show(&bar, &progress, Some("rows"));
        assert!(bar.message().contains(" 3,000 rows") && bar.position() < STEPS);
        assert_eq!(bar.message().len(), searching.len());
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
