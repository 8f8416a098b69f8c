//! The lines that describe previews, which the text and the Markdown have in common.

use serde_json::Value;

use super::preview::Preview;
use super::steps::{Change, Effect};
use crate::model::text::printable;

pub const WITHOUT_A_CLUSTER: &str = "No cluster was asked, so removals of tags, aliases, URLs, \
                                     permissions, triggers and rollouts may be missing.";

/// The steps that would be run, counted.
#[derive(Default)]
pub struct Totals {
    pub steps: usize,
    pub removals: usize,
    pub public: usize,
    pub widenings: usize,
}

impl Totals {
    pub fn of<'a>(previews: impl IntoIterator<Item = &'a Preview>) -> Self {
        let mut totals = Self::default();
        let running = previews.into_iter().filter(|preview| preview.held.is_none());
        for step in running.flat_map(|preview| &preview.steps) {
            totals.steps += 1;
            totals.removals += usize::from(step.removal);
            totals.public += usize::from(step.public);
            totals.widenings += usize::from(step.widening);
        }
        totals
    }
}

/// Returns the line of totals.
pub fn summary(previews: &[Preview]) -> String {
    let differing = previews.iter().filter(|preview| preview.differs() || preview.error.is_some());
    let Totals { steps, removals, public, widenings } = Totals::of(previews);
    let roles = if widenings > 0 { format!("; roles widened: {widenings}") } else { String::new() };
    format!(
        "{} of {} objects differ; steps: {steps}; removals: {removals}; made public: \
         {public}{roles}.",
        differing.count(),
        previews.len(),
    )
}

pub fn name(preview: &Preview) -> String {
    printable(&format!("{} {}/{}", preview.kind, preview.namespace, preview.name))
}

/// Returns an object's title and the lines under it, each of which starts with its mark.
pub fn of(preview: &Preview) -> Vec<String> {
    let location = preview.location.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
    let pruned = if preview.pruned { " is pruned" } else { "" };
    let mut lines = vec![format!("{}{location}{pruned}", name(preview))];
    lines.extend(preview.held.iter().map(|why| format!("# held: {why}")));
    for step in &preview.steps {
        let (mark, warning) = match step.effect {
            _ if step.public => ('!', "  [PUBLIC]"),
            _ if step.widening && step.removal => ('!', "  [WIDENING] [REMOVAL]"),
            _ if step.widening => ('!', "  [WIDENING]"),
            Effect::Add => ('+', ""),
            Effect::Change if !step.removal => ('~', ""),
            Effect::Change | Effect::Remove => ('-', "  [REMOVAL]"),
        };
        lines.push(format!("{mark} {}{warning}", step.action));
        lines.extend(step.changes.iter().map(change));
    }
    let notes = preview.notes.iter();
    lines.extend(notes.map(|note| format!("# {}: {}", note.r#type.as_str(), note.message)));
    lines.extend(preview.error.iter().map(|error| format!("! error: {error}")));
    lines.iter().map(|line| printable(line)).collect()
}

fn change(Change { field, from, to }: &Change) -> String {
    match (from, to) {
        (Value::Null, _) => format!("+     {field}: {to}"),
        (_, Value::Null) => format!("-     {field}: {from}"),
        _ => format!("~     {field}: {from} -> {to}"),
    }
}
