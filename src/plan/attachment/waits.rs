//! The subjects that each attachment's step waits for.
//!
//! A **new trigger** is a put that lets traffic reach the function or an alias by a new way: a new
//! URL, a new or moved event source mapping or wire, or a statement that makes a URL public.

use std::cmp::Ordering;

use super::comparison::Comparison;
use super::kind::{KindRules, PutAfter, RemoveAfter};
use crate::model::attachment::{Attachment, Key, Kind};
use crate::model::permission::public_url;
use crate::model::step::{Action, Step, Subject};

/// Returns the subjects that must be in sync before `step` runs. `steps` are those of all
/// attachments, in the order of their keys.
pub fn waits_for(step: &Step, steps: &[Step], comparison: &Comparison) -> Vec<Subject> {
    if let Action::Put { key, value, over } = &step.action {
        let old = over.as_ref().map(|existing| &existing.value);
        before_put(key, value, old, steps, comparison)
    } else if let Action::Remove { key, over } = &step.action {
        let old = over.as_ref().map(|existing| &existing.value);
        before_removal(key, old, steps, comparison)
    } else {
        Vec::new()
    }
}

fn before_put(
    key: &Key,
    new: &Attachment,
    old: Option<&Attachment>,
    steps: &[Step],
    comparison: &Comparison,
) -> Vec<Subject> {
    let is_new_trigger = is_new_trigger(key, new, old);
    let mut waits = Vec::new();
    // New traffic must find the log group there, and meet the code that was written for it.
    if is_new_trigger {
        // A log group has no qualifier and is the first kind, so its key is the first of all.
        let log_groups = comparison.declared.keys().take_while(|key| key.kind == Kind::LogGroup);
        waits.extend(log_groups.cloned().map(Subject::Attachment));
        if key.qualifier.is_none() {
            waits.extend([Subject::Configuration, Subject::Code, Subject::PublishedLatest]);
        }
    }
    if let Attachment::Alias(routing) = new {
        let weighted = routing.weighted.iter().map(|(version, _)| version);
        let versions = weighted.chain([&routing.version]).filter_map(|text| text.parse().ok());
        waits.extend(versions.map(Subject::Activation));
    }
    waits.extend(alias_waits(key, is_new_trigger, comparison));

    match KindRules::of(key.kind).put_after {
        PutAfter::Nothing => {}
        PutAfter::PublicUrl => {
            if is_new_trigger {
                waits.push(Subject::Attachment(key.sibling(Kind::Url)));
            }
        }
        PutAfter::ReservedIsRaised => {
            if old.is_none_or(|old| concurrency(new) > concurrency(old)) {
                waits.extend(subjects_of(steps, raises_reserved));
            }
        }
        PutAfter::ProvisionedIsLowered => {
            if old.is_none_or(|old| concurrency(new) < concurrency(old)) {
                waits.extend(subjects_of(steps, lowers_provisioned));
            }
        }
    }
    waits
}

fn is_new_trigger(key: &Key, new: &Attachment, old: Option<&Attachment>) -> bool {
    if let Attachment::Permission(permission) = new {
        public_url().contains(permission)
    } else if let (Attachment::Mapping(new), Some(Attachment::Mapping(old))) = (new, old) {
        new.qualifier != old.qualifier
    } else if let (Attachment::Wire(new), Some(Attachment::Wire(old))) = (new, old) {
        new.target != old.target
    } else {
        KindRules::of(key.kind).is_trigger && old.is_none()
    }
}

/// Returns those of its alias and that alias's rollout for which a put has to wait.
fn alias_waits(key: &Key, is_new_trigger: bool, comparison: &Comparison) -> Vec<Subject> {
    let Some(name) = &key.qualifier else {
        return Vec::new();
    };
    let is_provisioned = key.kind == Kind::ProvisionedConcurrency;
    let mut waits = Vec::new();

    // AWS takes no change to provisioned concurrency while traffic is split.
    let is_split = comparison.found.routing(name).is_some_and(|live| live.weighted.is_some());
    if is_new_trigger || (is_provisioned && is_split) {
        waits.push(Subject::Rollout(name.clone()));
    }
    let alias = key.sibling(Kind::Alias);
    let alias_exists = comparison.found.present.contains_key(&alias);
    if alias != *key && (is_new_trigger || is_provisioned || !alias_exists) {
        waits.push(Subject::Attachment(alias));
    }
    waits
}

fn before_removal(
    key: &Key,
    old: Option<&Attachment>,
    steps: &[Step],
    comparison: &Comparison,
) -> Vec<Subject> {
    match KindRules::of(key.kind).remove_after {
        RemoveAfter::Nothing => Vec::new(),
        RemoveAfter::AttachmentsOfAlias => {
            subjects_where(comparison, |other| other.qualifier == key.qualifier && other != key)
        }
        RemoveAfter::Configuration => vec![Subject::Configuration],
        RemoveAfter::MoveToNewVersion => move_to_new_version(key, comparison),
        RemoveAfter::RolloutOfSuccessor => {
            Vec::from_iter(rollout_of_successor(old, siblings(key, steps)))
        }
        RemoveAfter::ReplacementStatement => replacement_statements(old, siblings(key, steps)),
    }
}

fn move_to_new_version(key: &Key, comparison: &Comparison) -> Vec<Subject> {
    let is_successor = |other: &Key| {
        other.kind == key.kind && other != key && comparison.declared.contains_key(other)
    };
    let mut waits =
        subjects_where(comparison, |other| other.kind == Kind::Alias || is_successor(other));
    let aliases = comparison.declared.keys().filter(|other| other.kind == Kind::Alias);
    waits.extend(aliases.filter_map(|alias| alias.qualifier.clone()).map(Subject::Rollout));
    waits
}

fn rollout_of_successor(old: Option<&Attachment>, steps: &[Step]) -> Option<Subject> {
    let Some(Attachment::Mapping(old)) = old else {
        return None;
    };
    let alias = old.qualifier.clone()?;
    let has_successor = steps.iter().any(|step| {
        matches!(&step.action, Action::Put { value: Attachment::Mapping(new), over: None, .. }
            if new.qualifier == old.qualifier)
    });
    has_successor.then_some(Subject::Rollout(alias))
}

fn replacement_statements(old: Option<&Attachment>, steps: &[Step]) -> Vec<Subject> {
    let Some(Attachment::Permission(old)) = old else {
        return Vec::new();
    };
    if public_url().contains(old) {
        return Vec::new();
    }
    subjects_of(steps, |step| {
        matches!(&step.action, Action::Put { value: Attachment::Permission(new), .. }
            if new.principal == old.principal && new.action == old.action)
    })
}

/// Returns the steps for attachments of the same kind and qualifier as `key`.
fn siblings<'a>(key: &Key, steps: &'a [Step]) -> &'a [Step] {
    let order = |step: &Step| {
        let Subject::Attachment(other) = &step.subject else { return Ordering::Equal };
        (&other.qualifier, other.kind).cmp(&(&key.qualifier, key.kind))
    };
    let start = steps.partition_point(|step| order(step).is_lt());
    let end = steps.partition_point(|step| order(step).is_le());
    steps.get(start..end).unwrap_or_default()
}

/// Returns the subject of each declared or claimed attachment whose key `fits`.
fn subjects_where(comparison: &Comparison, fits: impl Fn(&Key) -> bool) -> Vec<Subject> {
    let keys = comparison.declared.keys().chain(comparison.claimed.keys());
    keys.filter(|key| fits(key)).cloned().map(Subject::Attachment).collect()
}

/// Returns the subject of each step that `fits`.
fn subjects_of(steps: &[Step], fits: impl Fn(&Step) -> bool) -> Vec<Subject> {
    steps.iter().filter(|step| fits(step)).map(|step| step.subject.clone()).collect()
}

/// Whether the step raises or removes the limit that reserved concurrency sets. Setting a limit
/// where there was none counts as lowering it.
fn raises_reserved(step: &Step) -> bool {
    let lowers_limit = matches!(&step.action, Action::Put { over, .. }
        if over.is_none() || lowers_concurrency(&step.action));
    step.subject == Subject::Attachment(Key::of(None, Kind::ReservedConcurrency)) && !lowers_limit
}

fn lowers_provisioned(step: &Step) -> bool {
    matches!(&step.subject, Subject::Attachment(key) if key.kind == Kind::ProvisionedConcurrency)
        && lowers_concurrency(&step.action)
}

/// Whether the action lowers or removes reserved or provisioned concurrency.
pub fn lowers_concurrency(action: &Action) -> bool {
    if let Action::Put { value, over: Some(over), .. } = action {
        concurrency(value) < concurrency(&over.value)
    } else if let Action::Remove { over: Some(over), .. } = action {
        concurrency(&over.value).is_some()
    } else {
        false
    }
}

fn concurrency(value: &Attachment) -> Option<i32> {
    let (Attachment::ReservedConcurrency(count) | Attachment::ProvisionedConcurrency(count)) =
        value
    else {
        return None;
    };
    Some(*count)
}
