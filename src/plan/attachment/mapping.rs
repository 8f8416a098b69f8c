//! Event source mappings: one that moves is retargeted, so that a stream keeps its position, and
//! what AWS fixes at creation is refused.

use super::Sides;
use crate::model::attachment::{Attachment, Existing, Key, Kind, Wanted};
use crate::model::mapping::Mapping;
use crate::model::problem::{Problem, Reason};
use crate::model::step::{Action, Step, Subject};

pub fn bind(sides: &mut Sides) {
    let declared = sides.declared.iter().filter_map(|(key, wanted)| match &wanted.value {
        Ok(Attachment::Mapping(mapping)) if !sides.ignored.covers(&wanted.path) => {
            Some((key.clone(), wanted.path.clone(), (**mapping).clone()))
        }
        _ => None,
    });
    for (key, path, mapping) in declared.collect::<Vec<_>>() {
        if let Some(old) =
            left_behind(sides, |old, old_path| *old_path == path && old.name != key.name)
        {
            // The claim stays with the mapping that exists.
            sides.declared.remove(&key);
            sides.declared.insert(old, Wanted::blocked(path.clone(), fixed(&path, "its source")));
        } else {
            take_over_a_moved_one(sides, &key, &mapping);
            fit_to_what_exists(sides, &key, &path, &mapping);
        }
    }
}

/// A mapping that is claimed, is no longer declared, and may exist.
fn left_behind(sides: &Sides, fits: impl Fn(&Key, &String) -> bool) -> Option<Key> {
    let mut claims = sides.claimed.iter().filter(|(key, _)| key.kind == Kind::Mapping);
    let old = claims.find(|(key, path)| {
        fits(key, path) && !sides.declared.contains_key(key) && sides.found.get(key) != Ok(None)
    });
    old.map(|(key, _)| key.clone())
}

fn take_over_a_moved_one(sides: &mut Sides, key: &Key, mapping: &Mapping) {
    if sides.found.get(key) != Ok(None) {
        return;
    }
    let Some(old) = left_behind(sides, |old, _| old.name == key.name) else {
        return;
    };
    let found = sides.found.get(&old).map(Option::<&Existing>::cloned);
    // Under a new name, an entry that cannot be an update of the old one replaces it.
    let old_path = sides.claimed.get(&old).cloned().unwrap_or_default();
    let renamed = sides
        .declared
        .get(key)
        .is_some_and(|new| new.path.rsplit('[').next() != old_path.rsplit('[').next());
    if renamed
        && found.as_ref().is_ok_and(|found| {
            settings(found.as_ref()).is_some_and(|live| mapping.over(live).is_err())
        })
    {
        return;
    }
    sides.found.note(key.clone(), found);
    let moving = Reason::Progressing.because(format!("{old_path} is being moved")).unpolled();
    sides.declared.insert(old, Wanted::blocked(old_path, moving));
}

fn fit_to_what_exists(sides: &mut Sides, key: &Key, path: &str, mapping: &Mapping) {
    let Some(live) = settings(sides.found.present.get(key)) else {
        return;
    };
    let value = match mapping.over(live) {
        Ok(mut target) => {
            if sides.ignored.covers(&format!("{path}.enabled")) {
                target.settings.enabled = live.settings.enabled;
            }
            Ok(Attachment::Mapping(Box::new(target)))
        }
        // It was renamed: the old one is removed first, as AWS would call the new one a duplicate.
        Err(_) if sides.claimed.get(key).is_some_and(|old| old != path) => {
            sides.declared.remove(key);
            return;
        }
        Err(field) => Err(fixed(path, field)),
    };
    sides.declared.insert(key.clone(), Wanted { path: path.into(), value, retained: false });
}

fn settings(existing: Option<&Existing>) -> Option<&Mapping> {
    match &existing?.value {
        Attachment::Mapping(mapping) => Some(mapping),
        _ => None,
    }
}

fn fixed(path: &str, what: &str) -> Problem {
    Reason::InvalidSpec.because(format!(
        "spec.{path}: Lambda cannot change {what} on a mapping that exists: write what it had, or give the entry another name to have the mapping replaced, which loses a stream's position"
    ))
}

/// A write to a mapping's tag goes to the mapping, once that is as it should be.
pub fn aim_tags(steps: &mut [Step], sides: &Sides) {
    for step in steps {
        if let Action::Put { key, over, .. } | Action::Remove { key, over } = &mut step.action
            && let Some((mapping, _)) = key.tagged_mapping()
        {
            *over = sides.found.present.get(&mapping).cloned().map(Box::new);
            step.after.push(Subject::Attachment(mapping));
        }
    }
}
