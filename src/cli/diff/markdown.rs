//! Previews as a comment on a pull request: the totals, a table of the objects, and the details of
//! each in a fold.

use std::cmp::Reverse;

use super::lines::{self, Totals, WITHOUT_A_CLUSTER};
use super::preview::{NoteType, Preview};
use crate::manifest::clipped;

/// GitHub takes 65,536 characters. The rest is for the last note, and for what a workflow adds.
const MAX_BYTES: usize = 60_000;
/// The table and each fold take only a part, so that there is room for the others.
const MAX_TABLE_BYTES: usize = MAX_BYTES / 3;
const MAX_FOLD_BYTES: usize = MAX_BYTES / 3;
const MAX_LINE_CHARS: usize = 1000;

const TABLE_HEAD: &str =
    "\n| Object | Steps | Removals | Made public | Notes |\n|---|--:|--:|--:|---|\n";

pub fn render(previews: &[Preview], asked_a_cluster: bool) -> String {
    let mut text = format!("**{}**\n", lines::summary(previews));
    if !asked_a_cluster {
        text.extend([WITHOUT_A_CLUSTER, "\n"]);
    }
    let mut shown: Vec<_> = previews.iter().filter(|preview| preview.is_shown()).collect();
    // What is cut is then what matters least.
    shown.sort_by_cached_key(|preview| Reverse(weight(preview)));

    text.push_str(&table(&shown));
    let mut folds = 0;
    for fold in shown.iter().map(|preview| fold(preview)) {
        if text.len() + fold.len() > MAX_BYTES {
            break;
        }
        text.push_str(&fold);
        folds += 1;
    }
    if folds < shown.len() {
        let note = format!(
            "\nThis is cut to fit a comment: the details of {} objects are left out. \
             `-o text` prints them all.\n",
            shown.len() - folds
        );
        text.push_str(&note);
    }
    text
}

/// Ranks an object by how much a reviewer needs to see it.
fn weight(preview: &Preview) -> [bool; 5] {
    let totals = Totals::of([preview]);
    let has = |wanted| preview.notes.iter().any(|note| note.r#type == wanted);
    [
        preview.error.is_some(),
        totals.public > 0 || totals.widenings > 0,
        totals.removals > 0 || has(NoteType::Changes),
        has(NoteType::Blocked),
        preview.differs(),
    ]
}

fn table(previews: &[&Preview]) -> String {
    if previews.is_empty() {
        return String::new();
    }
    let mut table = TABLE_HEAD.to_owned();
    for (index, preview) in previews.iter().enumerate() {
        if table.len() > MAX_TABLE_BYTES {
            table.extend([format!("| and {} more | | | | |\n", previews.len() - index)]);
            break;
        }
        table.push_str(&row(preview));
    }
    table
}

fn row(preview: &Preview) -> String {
    let Totals { steps, removals, public, widenings } = Totals::of([preview]);
    let mut notes = Vec::from_iter(preview.pruned.then_some("pruned"));
    notes.extend((widenings > 0).then_some("widens its role"));
    notes.extend(preview.error.as_ref().map(|_| "error"));
    notes.extend(preview.held.as_ref().map(|_| "held"));
    let types = preview.notes.iter().map(|note| note.r#type);
    notes.extend(types.filter(|&r#type| r#type != NoteType::Then).map(NoteType::as_str));
    notes.dedup();
    format!("| {} | {steps} | {removals} | {public} | {} |\n", code(preview), notes.join(", "))
}

/// Users' text cannot close the fence, because it has no line break and no line starts with it.
fn fold(preview: &Preview) -> String {
    let mut fold = format!("\n<details><summary>{}</summary>\n\n```diff\n", code(preview));
    let lines = lines::of(preview);
    let count = lines.len();
    for (index, line) in lines.into_iter().enumerate() {
        if fold.len() > MAX_FOLD_BYTES {
            let left = count - index;
            fold.extend([format!("# {left} more lines are cut to fit: `-o text` prints them\n")]);
            break;
        }
        fold.push_str(&clipped(line, MAX_LINE_CHARS));
        fold.push('\n');
    }
    fold + "```\n\n</details>\n"
}

/// Returns an object's name for use outside a fence. Whatever could be markup is an entity.
fn code(preview: &Preview) -> String {
    let mut html = String::from("<code>");
    for c in clipped(lines::name(preview), MAX_LINE_CHARS).chars() {
        if c.is_ascii_alphanumeric() || " -./".contains(c) {
            html.push(c);
        } else {
            html.extend([format!("&#{};", u32::from(c))]);
        }
    }
    html + "</code>"
}
