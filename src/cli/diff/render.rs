//! Previews as text, Markdown or JSON.

use std::fmt::Write;
use std::io::IsTerminal;

use serde_json::{Value, json};

use super::preview::{Change, Effect, Preview};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Markdown,
}

const WITHOUT_A_CLUSTER: &str = "No cluster was asked, so removals of tags, aliases, URLs, \
                                 permissions and event sources may be missing.";

pub fn render(
    previews: &[Preview],
    format: Format,
    asked_a_cluster: bool,
) -> anyhow::Result<String> {
    let differing: Vec<_> =
        previews.iter().filter(|preview| preview.differs() || preview.error.is_some()).collect();
    let summary = summary(previews, differing.len());
    let caveat = if asked_a_cluster { String::new() } else { format!("{WITHOUT_A_CLUSTER}\n") };

    let mut text = String::new();
    match format {
        Format::Json => {
            writeln!(text, "{:#}", json!({"objects": previews, "askedCluster": asked_a_cluster}))?;
        }
        Format::Text => {
            let colour = wants_colour();
            for preview in differing {
                for line in [title(preview)].into_iter().chain(lines(preview)) {
                    writeln!(text, "{}", if colour { coloured(&line) } else { line })?;
                }
                text.push('\n');
            }
            write!(text, "{summary}\n{caveat}")?;
        }
        Format::Markdown => {
            write!(text, "**{summary}**\n{caveat}")?;
            // Users' text stays inside the fence: no line there starts with a backtick.
            for preview in differing {
                let body = lines(preview).join("\n");
                write!(text, "\n```diff\n{}\n{body}\n```\n", title(preview))?;
            }
        }
    }
    Ok(text)
}

/// Returns the line of totals. It counts only the steps that would be run.
fn summary(previews: &[Preview], differing: usize) -> String {
    let steps = || {
        previews.iter().filter(|preview| preview.held.is_none()).flat_map(|preview| &preview.steps)
    };
    let removals = steps().filter(|step| step.removal).count();
    let public = steps().filter(|step| step.public).count();
    format!(
        "{differing} of {} objects differ; steps: {}; removals: {removals}; made public: {public}.",
        previews.len(),
        steps().count()
    )
}

fn wants_colour() -> bool {
    std::io::stdout().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

fn title(preview: &Preview) -> String {
    let location =
        preview.location.as_ref().map(|location| format!(" ({location})")).unwrap_or_default();
    format!("{} {}/{}{location}", preview.kind, preview.namespace, preview.name)
        .replace(char::is_control, " ")
}

/// Returns the lines under the title. Each starts with the character that decides its colour.
fn lines(preview: &Preview) -> Vec<String> {
    let mut lines: Vec<_> = preview.held.iter().map(|why| format!("# held: {why}")).collect();
    for step in &preview.steps {
        let (mark, warning) = match step.effect {
            _ if step.public => ('!', "  [PUBLIC]"),
            Effect::Add => ('+', ""),
            Effect::Change if !step.removal => ('~', ""),
            Effect::Change | Effect::Remove => ('-', "  [REMOVAL]"),
        };
        lines.push(format!("{mark} {}{warning}", step.action));
        lines.extend(step.changes.iter().map(change));
    }
    lines.extend(preview.notes.iter().map(|note| format!("# {}: {}", note.r#type, note.message)));
    lines.extend(preview.error.iter().map(|error| format!("! error: {error}")));
    lines.into_iter().map(|line| line.replace(char::is_control, " ")).collect()
}

fn change(Change { field, from, to }: &Change) -> String {
    match (from, to) {
        (Value::Null, _) => format!("+     {field}: {to}"),
        (_, Value::Null) => format!("-     {field}: {from}"),
        _ => format!("~     {field}: {from} -> {to}"),
    }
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
