//! What only a terminal gets: colour, and lines that are drawn again in place.

use std::io::IsTerminal;
use std::time::Duration;

use console::measure_text_width;
use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

/// Decides, for the whole process, whether `console::style` colours anything.
pub fn choose_colours() {
    let is_refused = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    console::set_colors_enabled(std::io::stdout().is_terminal() && !is_refused && !is_dumb);
}

/// Breaks a text at spaces, so that it fits a terminal after `indent` columns.
pub fn wrapped(text: &str, indent: usize) -> Vec<String> {
    let columns = console::Term::stdout().size_checked().map(|(_, columns)| usize::from(columns));
    let room = columns.map_or(usize::MAX, |columns| columns.saturating_sub(indent));
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if measure_text_width(line) + measure_text_width(word) < room => {
                line.extend([" ", word]);
            }
            _ => lines.push(word.into()),
        }
    }
    lines
}

/// Returns a line on standard error that shows what is going on, until it is dropped.
pub fn spinner(among: Option<&MultiProgress>) -> ProgressBar {
    let line = match among {
        Some(lines) => lines.insert_from_back(1, ProgressBar::no_length()),
        None => ProgressBar::no_length(),
    };
    let line = passing(line, "{spinner} {wide_msg}");
    line.enable_steady_tick(Duration::from_millis(100));
    line
}

/// Returns the line that counts finished jobs, under their spinners.
pub fn counter(among: &MultiProgress, total: usize) -> ProgressBar {
    passing(among.add(ProgressBar::new(total as u64)), "{pos} of {len} done")
}

/// Returns a place on standard output for a text of many lines, if that can be drawn again.
pub fn screen() -> Option<ProgressBar> {
    let screen = ProgressBar::with_draw_target(None, ProgressDrawTarget::stdout());
    (!screen.is_hidden()).then(|| passing(screen, "{msg}"))
}

fn passing(line: ProgressBar, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template);
    let style = style.unwrap_or_else(|_| ProgressStyle::default_spinner());
    line.with_style(style).with_finish(ProgressFinish::AndClear)
}
