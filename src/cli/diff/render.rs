//! Previews as text, Markdown or JSON.

use serde_json::json;

use super::lines::{self, WITHOUT_A_CLUSTER};
use super::markdown;
use super::preview::Preview;
use crate::cli::output::printable_json;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Markdown,
}

pub fn render(previews: &[Preview], format: Format, asked_a_cluster: bool) -> String {
    match format {
        Format::Text => text(previews, asked_a_cluster),
        Format::Markdown => markdown::render(previews, asked_a_cluster),
        Format::Json => {
            let all = json!({"objects": previews, "askedCluster": asked_a_cluster});
            printable_json(&format!("{all:#}\n"))
        }
    }
}

fn text(previews: &[Preview], asked_a_cluster: bool) -> String {
    let colour = console::colors_enabled();
    let mut all = Vec::new();
    for preview in previews.iter().filter(|preview| preview.is_shown()) {
        let lines = lines::of(preview).into_iter();
        all.extend(lines.map(|line| if colour { coloured(&line) } else { line }));
        all.push(String::new());
    }
    all.push(lines::summary(previews));
    if !asked_a_cluster {
        all.push(WITHOUT_A_CLUSTER.into());
    }
    all.join("\n") + "\n"
}

fn coloured(line: &str) -> String {
    let style = match line.chars().next() {
        Some('+') => "32",
        Some('-') => "31",
        Some('~') => "33",
        Some('!') => "1;31",
        Some('#') => "36",
        _ => "1",
    };
    format!("\x1b[{style}m{line}\x1b[0m")
}
