//! What each attachment's step waits for, and its place among the others.

use super::Sides;
use crate::model::attachment::{Attachment, Existing, Key, Kind};
use crate::model::permission::public_url;
use crate::model::plan::Plan;
use crate::model::step::{Action, Step, Subject};

pub fn arrange(plan: &mut Plan, mut steps: Vec<Step>, sides: &Sides) {
    let waits: Vec<Vec<Subject>> = (steps.iter())
        .map(|step| match &step.action {
            Action::Put { key, value, over } => {
                before_a_put(key, value, over.as_deref(), &steps, sides)
            }
            Action::Remove { key, over } => before_a_removal(key, over.as_deref(), &steps, sides),
            _ => Vec::new(),
        })
        .collect();
    for (step, waits) in steps.iter_mut().zip(waits) {
        step.after.extend(waits);
    }

    steps.sort_by_key(|step| match &step.action {
        // A write to an alias's policy would change the RevisionId that guards the alias's own.
        Action::Put { key, .. } if key.kind <= Kind::Alias => 0,
        // Access is taken away before the URL that it is for changes.
        Action::Remove { key, .. } if key.kind == Kind::Permission => 1,
        // What makes room under one of AWS's limits goes before what needs it.
        Action::Put { .. } if !shrinks(&step.action) => 3,
        _ => 2,
    });
    for mut step in steps {
        if matches!(&step.action, Action::Put { key, .. } if key.kind == Kind::LogGroup) {
            // Ahead of the function itself, or its first invocation would make the group.
            step.after.clear();
            plan.steps.insert(0, step);
        } else if rolls_back(&step.action) {
            // An update that gets no answer ends the pass, and may do so every time.
            plan.steps.insert(0, step);
        } else {
            plan.steps.push(step);
        }
    }
}

fn rolls_back(action: &Action) -> bool {
    let Action::Put { value: Attachment::Alias(new), over: Some(over), .. } = action else {
        return false;
    };
    matches!(&over.value, Attachment::Alias(old)
        if old.version == new.version && old.weighted.is_some() && new.weighted.is_none())
}

fn all(sides: &Sides, wanted: impl Fn(&Key) -> bool) -> Vec<Subject> {
    let keys = sides.declared.keys().chain(sides.claimed.keys());
    keys.filter(|key| wanted(key)).cloned().map(Subject::Attachment).collect()
}

fn count(value: &Attachment) -> Option<i32> {
    match value {
        Attachment::ReservedConcurrency(count) | Attachment::ProvisionedConcurrency(count) => {
            Some(*count)
        }
        _ => None,
    }
}

/// Whether it lowers or removes concurrency.
fn shrinks(action: &Action) -> bool {
    match action {
        Action::Put { value, over: Some(over), .. } => count(value) < count(&over.value),
        Action::Remove { over: Some(over), .. } => count(&over.value).is_some(),
        _ => false,
    }
}

fn before_a_put(
    key: &Key,
    value: &Attachment,
    over: Option<&Existing>,
    steps: &[Step],
    sides: &Sides,
) -> Vec<Subject> {
    let alias =
        key.qualifier.as_ref().map(|_| key.sibling(Kind::Alias)).filter(|alias| alias != key);
    let opens_a_way_in = match (value, over.map(|existing| &existing.value)) {
        (Attachment::Mapping(new), Some(Attachment::Mapping(old))) => {
            new.qualifier != old.qualifier
        }
        (Attachment::Mapping(_) | Attachment::Url(_), None) => true,
        (Attachment::Permission(permission), _) => public_url().contains(permission),
        _ => false,
    };

    let mut waits = Vec::new();
    // New traffic must meet the code that was written for it, and find the log group there.
    if opens_a_way_in {
        waits.extend(all(sides, |other| {
            other.kind == Kind::LogGroup && sides.declared.contains_key(other)
        }));
        if alias.is_none() {
            waits.extend([Subject::Configuration, Subject::Code]);
        }
    }
    let needs_alias = |alias: &Key| {
        opens_a_way_in
            || key.kind == Kind::ProvisionedConcurrency
            || !sides.found.present.contains_key(alias)
    };
    // AWS takes no change to provisioned concurrency while traffic is split.
    let is_split = |name: &&String| {
        sides.found.routing(name).is_some_and(|routing| routing.weighted.is_some())
    };
    let needs_rollout = |name: &&String| {
        opens_a_way_in || (key.kind == Kind::ProvisionedConcurrency && is_split(name))
    };
    waits.extend(key.qualifier.as_ref().filter(needs_rollout).cloned().map(Subject::Rollout));
    waits.extend(alias.filter(needs_alias).map(Subject::Attachment));

    let reserved = Key::of(None, Kind::ReservedConcurrency);
    let lowered_cap = |action: &Action| matches!(action, Action::Put { over, .. } if over.is_none() || shrinks(action));
    let provisioned = |step: &&Step| matches!(&step.subject, Subject::Attachment(key) if key.kind == Kind::ProvisionedConcurrency);
    match key.kind {
        Kind::Permission if opens_a_way_in => {
            waits.push(Subject::Attachment(key.sibling(Kind::Url)));
        }
        // Provisioned concurrency may never exceed reserved: raise that first, and lower it last.
        Kind::ProvisionedConcurrency
            if over.is_none_or(|over| count(value) > count(&over.value)) =>
        {
            let raises = steps.iter().filter(|s| {
                s.subject == Subject::Attachment(reserved.clone()) && !lowered_cap(&s.action)
            });
            waits.extend(raises.map(|step| step.subject.clone()));
        }
        Kind::ReservedConcurrency if over.is_none_or(|over| count(value) < count(&over.value)) => {
            waits.extend(
                steps
                    .iter()
                    .filter(provisioned)
                    .filter(|s| shrinks(&s.action))
                    .map(|s| s.subject.clone()),
            );
        }
        _ => {}
    }
    waits
}

fn before_a_removal(
    key: &Key,
    over: Option<&Existing>,
    steps: &[Step],
    sides: &Sides,
) -> Vec<Subject> {
    match (key.kind, over.map(|existing| &existing.value)) {
        // A URL or a mapping would outlive its alias.
        (Kind::Alias, _) => all(sides, |other| other.qualifier == key.qualifier && other != key),
        // The old group and the old version are in use until the function and the aliases have moved.
        (Kind::LogGroup, _) => vec![Subject::Configuration],
        (Kind::Scaling, _) => {
            let mut waits = all(sides, |other| {
                other.kind == Kind::Alias
                    || (other.kind == Kind::Scaling
                        && other != key
                        && sides.declared.contains_key(other))
            });
            let aliases = sides.declared.keys().filter(|other| other.kind == Kind::Alias);
            waits.extend(aliases.filter_map(|alias| alias.qualifier.clone()).map(Subject::Rollout));
            waits
        }
        // An alias keeps its old source for as long as a rollout keeps the new one back.
        (Kind::Mapping, Some(Attachment::Mapping(old))) => {
            let is_successor = |step: &Step| {
                matches!(&step.action, Action::Put { value: Attachment::Mapping(new), over: None, .. }
                    if new.qualifier == old.qualifier)
            };
            let alias = old.qualifier.clone().filter(|_| steps.iter().any(is_successor));
            alias.map(Subject::Rollout).into_iter().collect()
        }
        // A caller keeps its old statement until it has the new one. No other revocation waits.
        (Kind::Permission, Some(Attachment::Permission(old))) if !public_url().contains(old) => {
            let replaces = |step: &&Step| {
                matches!(&step.action, Action::Put { key: other, value: Attachment::Permission(new), .. }
                    if other.qualifier == key.qualifier && (&new.principal, &new.action) == (&old.principal, &old.action))
            };
            steps.iter().filter(replaces).map(|step| step.subject.clone()).collect()
        }
        _ => Vec::new(),
    }
}
