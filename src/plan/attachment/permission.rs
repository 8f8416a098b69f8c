//! Statements cannot be edited. Each change is an addition and then a removal, so there is no gap.

use super::Sides;
use crate::model::attachment::{Attachment, Key, Kind, Wanted};
use crate::model::permission::{MARK, generated_id};
use crate::model::step::{Action, Step, Subject};

pub fn bind(sides: &mut Sides) {
    let statements = sides.declared.iter().filter(|(key, _)| key.kind == Kind::Permission);
    for (key, wanted) in
        statements.map(|(key, wanted)| (key.clone(), wanted.clone())).collect::<Vec<_>>()
    {
        let Ok(value @ Attachment::Permission(permission)) = &wanted.value else {
            continue;
        };
        match sides.found.present.get(&key) {
            // One that says the same under another id is claimed, not doubled.
            None if key.name.starts_with(MARK) => {
                let twin = sides.found.present.iter().find(|(other, existing)| {
                    other.named("") == key.named("")
                        && existing.value == *value
                        && !sides.declared.contains_key(other)
                });
                if let Some((twin, _)) = twin {
                    sides.declared.remove(&key);
                    sides.declared.insert(twin.clone(), wanted);
                }
            }
            // While the id is freed and used again, a stand-in gives the access.
            Some(existing) if existing.value != *value && !sides.ignored.covers(&wanted.path) => {
                let stand_in = key.named(&generated_id(permission));
                let path = stand_in.path(&stand_in.name);
                sides.declared.entry(stand_in).or_insert_with(|| Wanted::new(path, value.clone()));
            }
            _ => {}
        }
    }
    // The mark outlasts a lost status.
    let marked = |key: &&Key| key.kind == Kind::Permission && key.name.starts_with(MARK);
    for key in sides.found.present.keys().filter(marked) {
        sides.claimed.entry(key.clone()).or_insert_with(|| key.path(&key.name));
    }
}

/// Turns a put over a statement into its removal. The next pass adds it anew.
pub fn replace_edited(steps: &mut [Step]) {
    for step in steps {
        if let Action::Put {
            key,
            value: Attachment::Permission(permission),
            over: over @ Some(_),
        } = &step.action
        {
            let stand_in = key.named(&generated_id(permission));
            step.after.extend((stand_in != *key).then_some(Subject::Attachment(stand_in)));
            step.action = Action::Remove { key: key.clone(), over: over.clone() };
        }
    }
}
