//! What a manifest asks of the operator itself. AWS does not hold that, so no step shows it.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::preview::{NoteType, Preview};
use crate::api::function::Lifecycle;
use crate::api::rollout::Rollout;
use crate::api::status::Location;
use crate::cluster::{ObjectKey, ObjectKind};
use crate::model::attachment::{Attachment, Key, Kind};
use crate::model::problem::{Problem, Reason};
use crate::model::step::{Action, Subject};
use crate::plan::foresees_revert;
use crate::plan::guard::Limits;
use crate::target::survey::Survey;

/// The fields that decide what the operator may do later, and that change nothing in AWS now.
const POLICIES: [&str; 11] = [
    "/deletionPolicy",
    "/managedLogGroup/deletionPolicy",
    "/managementPolicy",
    "/adoptionPolicy",
    "/adoptFrom",
    "/ignoreChanges",
    "/suspend",
    "/publish",
    "/versionHistoryLimit",
    "/outputs",
    "/progressDeadline",
];

/// Notes how `spec` differs from the one that the cluster has `stored`.
pub fn note_edits(preview: &mut Preview, stored: &Value, spec: &Value) {
    let before = rollouts(stored);
    for (alias, rollout) in rollouts(spec) {
        let Some(old) = before.get(alias) else { continue };
        let message = match (old, rollout) {
            (Some(old), None) => format!(
                "aliases[{alias}] loses its rollout ({old}), so a new version gets all of its \
                 traffic at once"
            ),
            (None, Some(new)) => format!("aliases[{alias}] gains a rollout: {new}"),
            (Some(old), Some(new)) if *old != new => {
                format!("aliases[{alias}].rollout: ({old}) -> ({new})")
            }
            _ => continue,
        };
        preview.add_note(NoteType::Changes, message);
    }
    let before = smoke_tests(stored);
    for (alias, test) in smoke_tests(spec) {
        if before.get(alias).is_some_and(|old| *old != test) {
            preview.add_note(NoteType::Changes, format!("aliases[{alias}].rollout.smokeTest"));
        }
    }
    for pointer in POLICIES {
        let [old, new] = [stored, spec].map(|spec| policy(spec, pointer));
        if old != new {
            let field = pointer.trim_start_matches('/').replace('/', ".");
            preview.add_note(NoteType::Note, format!("{field}: {old} -> {new}"));
        }
    }
}

fn policy(spec: &Value, pointer: &str) -> String {
    let says_nothing =
        |value: &Value| *value == false || value.as_array().is_some_and(Vec::is_empty);
    let value = spec.pointer(pointer).filter(|value| !says_nothing(value));
    value.map_or("(default)".into(), Value::to_string)
}

/// Returns each alias of a spec, with its rollout in words.
fn rollouts(spec: &Value) -> BTreeMap<&str, Option<String>> {
    let aliases = spec.get("aliases").and_then(Value::as_array).into_iter().flatten();
    let entries = aliases.filter_map(|alias| {
        let rollout = alias.get("rollout").and_then(|rollout| Rollout::deserialize(rollout).ok());
        Some((alias.get("name")?.as_str()?, rollout.as_ref().map(describe)))
    });
    entries.collect()
}

/// Their payloads are compared, and never shown.
fn smoke_tests(spec: &Value) -> BTreeMap<&str, &Value> {
    let aliases = spec.get("aliases").and_then(Value::as_array).into_iter().flatten();
    let tests = aliases.filter_map(|alias| {
        Some((alias.get("name")?.as_str()?, alias.pointer("/rollout/smokeTest")?))
    });
    tests.collect()
}

fn describe(rollout: &Rollout) -> String {
    let mut stages = Vec::from_iter(rollout.smoke_test.as_ref().map(|_| "a smoke test".to_owned()));
    stages.extend(rollout.steps.iter().map(|step| match &step.pause {
        Some(pause) => format!("{}% for {pause}", step.percent),
        None => format!("{}% until it is promoted", step.percent),
    }));
    stages.push("100%".into());
    let mut clauses = vec![stages.join(", then ")];
    if !rollout.alarms.is_empty() {
        clauses.push(format!("rolled back if {} rings", rollout.alarms.join(" or ")));
    }
    if let Some(analysis) = &rollout.analysis {
        clauses.push(Limits::of(analysis).to_string());
    }
    if let Some(window) = rollout.rollback_window {
        clauses.push(format!("no steps for a revert to one of the last {window} releases"));
    }
    if rollout.on_env_change.as_deref() == Some("Immediate") {
        clauses.push("no steps for a change of variables alone".into());
    }
    clauses.join("; ")
}

/// Notes what follows the steps. The plan does not have it yet, because it ends where AWS has to
/// confirm something first.
pub fn note_release(preview: &mut Preview, survey: &Survey) {
    let Survey { desired, plan, observed, .. } = survey;
    let live = &observed.function;
    let versions = &observed.versions.clone().unwrap_or_default();
    let is_updated = plan.is_open(&Subject::Configuration) || plan.is_open(&Subject::Code);
    let is_created = plan.steps.iter().any(|step| step.action.is_creation());
    if desired.publish && (is_created || (is_updated && live.is_some())) {
        preview.add_first_note(NoteType::Then, "publish a version, unless one has this content");
    }
    let is_published = plan.steps.iter().any(|step| matches!(step.action, Action::Publish { .. }));
    for (alias, rollout) in desired.rollouts() {
        let key = Key::of(Some(alias), Kind::Alias);
        let is_new = plan.steps.iter().any(|step| {
            matches!(&step.action, Action::Put { key: put, value: Attachment::Alias(_), over: None }
                if *put == key)
        });
        let is_rolling =
            plan.inventory.rollouts.iter().any(|note| note.alias == *alias && note.is_under_way());
        if desired.leaves_version_of(alias) {
            continue;
        }
        let is_a_revert = (live.as_ref())
            .is_some_and(|live| foresees_revert(plan, (desired, live, versions), alias, rollout));
        let cannot_split = !rollout.steps.is_empty()
            && (plan.pending_changes().iter())
                .any(|path| path == "role" || path == "deadLetterConfig");
        let rollout = describe(rollout);
        if live.is_none() || is_new {
            let message = format!(
                "aliases[{alias}] is new, so its first version takes no steps; later ones get \
                 {rollout}"
            );
            preview.add_note(NoteType::Note, message);
        } else if is_a_revert && (is_updated || is_published || is_rolling) {
            let message = format!(
                "give it all traffic of aliases[{alias}] at once, as that has served it before"
            );
            preview.add_note(NoteType::Then, message);
        } else if cannot_split {
            let message = format!(
                "wait for a promotion to all traffic of aliases[{alias}], as Lambda cannot split \
                 it between two roles or dead-letter targets"
            );
            preview.add_note(NoteType::Then, message);
        } else if is_updated || is_published || is_rolling {
            let message = format!("roll the new version out to aliases[{alias}]: {rollout}");
            preview.add_note(NoteType::Then, message);
        }
    }
}

/// Notes that the code of a `sourceRef` is not that of the files beside the manifest.
pub fn note_source(preview: &mut Preview, spec: &Value) {
    let source = |field| spec.pointer("/code/sourceRef")?.get(field)?.as_str();
    if let (Some(kind), Some(name)) = (source("kind"), source("name")) {
        let message = format!(
            "code.sourceRef is compared with the artifact that {kind} {name} has in the cluster \
             now, so a change of code that Flux has not fetched yet is not shown"
        );
        preview.add_note(NoteType::Note, message);
    }
}

/// Names the field that moved an object away from where it is `noted` to be. If none did, the
/// user's own AWS settings are the cause, as `problem` says.
pub fn explain_move(
    problem: Problem,
    noted: &Location,
    key: &ObjectKey,
    [stored, spec]: [&Value; 2],
) -> Problem {
    let [old, new] = [stored, spec].map(|spec| Lifecycle::deserialize(spec).unwrap_or_default());
    let name = new.name.as_deref().unwrap_or(&key.name);
    let cause = if name != noted.name {
        let field = match key.kind {
            ObjectKind::LambdaFunction | ObjectKind::Account => "functionName",
            ObjectKind::LambdaLayer => "layerName",
            ObjectKind::HttpApi => "apiName",
        };
        format!("Lambda cannot rename it to {name}: write {field}: {}", noted.name)
    } else if let Some(region) = new.region.as_ref().filter(|region| **region != noted.region) {
        format!("Lambda cannot move it to {region}: write region: {}", noted.region)
    } else if new.region != old.region && new.region.is_none() {
        format!("without its region the manifest leads elsewhere: write region: {}", noted.region)
    } else if new.account_ref != old.account_ref {
        "the manifest's accountRef leads elsewhere: change that back".into()
    } else {
        return problem;
    };
    Reason::LocationChanged.because(format!(
        "it is {noted}, and {cause}, or create a second object and delete this one"
    ))
}
