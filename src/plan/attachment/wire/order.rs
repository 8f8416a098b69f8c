//! What the steps of wires, of their statements and of their role wait for.

use std::time::Duration;

use super::matching::{entry_name, search};
use super::role;
use super::statements::Statements;
use crate::api::permission::Permission;
use crate::api::status::Location;
use crate::model::attachment::{Attachment, Existing, Key, Kind};
use crate::model::problem::Reason;
use crate::model::step::{Action, Step, Subject};
use crate::model::wire::kind::WireKind;
use crate::model::wire::statement::{covers, is_statement_of_a_wire};
use crate::model::wire::value::Wire;
use crate::plan::attachment::comparison::Comparison;

/// The attachments that a step waits for, and how long it waits after them.
type Waits = (Vec<Key>, Duration);

pub fn order(
    steps: &mut [Step],
    comparison: &Comparison,
    statements: &Statements,
    function: &Location,
) {
    let wires = Wires { comparison, statements, function };
    for step in steps {
        let (keys, delay) = wires.waits_of(&step.action);
        step.after.extend(keys.into_iter().map(Subject::Attachment));
        if matches!(&step.action, Action::Remove { key, .. } if may_serve_a_lost_wire(key)) {
            step.after.push(search());
        }
        if !delay.is_zero() {
            step.first_delay = delay;
            step.setback = Some(Reason::Progressing.because(format!(
                "{} stays for {}, until AWS has spread the change that replaces it",
                step.paths.join(", "),
                humantime::format_duration(delay)
            )));
        }
    }
}

/// A wire whose claim was lost may need it. A statement is also the only way to find that wire, and
/// an alias takes its statements with it.
fn may_serve_a_lost_wire(key: &Key) -> bool {
    matches!(key.kind, Kind::Alias | Kind::ScheduleRole) || is_statement_of_a_wire(key)
}

struct Wires<'a> {
    comparison: &'a Comparison<'a>,
    statements: &'a Statements,
    function: &'a Location,
}

impl Wires<'_> {
    fn waits_of(&self, action: &Action) -> Waits {
        if let Action::Put { key, value: Attachment::Wire(wire), over } = action {
            return (Vec::from_iter(self.before_put(key, wire, over.as_deref())), Duration::ZERO);
        }
        let Action::Remove { key, over: Some(over) } = action else { return Waits::default() };
        if let Attachment::Permission(statement) = &over.value {
            self.before_revoking(key, statement)
        } else if let Attachment::Wire(wire) = &over.value {
            self.before_unwiring(key, wire)
        } else if key.kind == Kind::ScheduleRole {
            (self.users_of_the_role(), Duration::ZERO)
        } else {
            Waits::default()
        }
    }

    /// A change that needs nothing new does not wait, as it may be the one that stops a schedule.
    fn before_put(&self, key: &Key, wire: &Wire, over: Option<&Existing>) -> Option<Key> {
        let old = over.and_then(|over| over.value.wire());
        if let Some(schedule) = role::user(self.function, Some(wire)) {
            let old = role::user(self.function, old).map(|old| &old.dead_letter_config);
            return (old != Some(&schedule.dead_letter_config)).then(role::key);
        }
        let is_new = old.is_none_or(|old| old.target != wire.target);
        self.statements.get(key).filter(|_| is_new)?.holder.clone()
    }

    /// A statement goes after the wires that it lets in, or after their new holders.
    fn before_revoking(&self, key: &Key, statement: &Permission) -> Waits {
        let (mut keys, mut delay) = Waits::default();
        for (wire, its) in self.statements.iter().filter(|(_, it)| covers(statement, &it.needed)) {
            if wire.qualifier == key.qualifier {
                keys.push(its.holder.clone().unwrap_or_else(|| wire.clone()));
            } else if its.holder.is_some() && its.needed == *statement {
                // The wire may have moved there, and the service may not have heard of that.
                delay = time_to_take_effect(wire);
            }
        }
        keys.retain(|other| other != key);
        (keys, delay)
    }

    fn before_unwiring(&self, key: &Key, old: &Wire) -> Waits {
        let Comparison { declared, claimed, found, .. } = self.comparison;
        let name = claimed.get(key).map(|path| entry_name(path));
        let successors = declared.iter().filter(|(other, wanted)| {
            let takes_the_same = match key.kind.wire() {
                Some(WireKind::Subscription) => other.name == key.name,
                _ => wanted.wire().is_some_and(|new| new.settings == old.settings),
            };
            other.kind == key.kind
                && wanted.value.is_ok()
                && (Some(entry_name(&wanted.path)) == name || takes_the_same)
        });
        let successors: Vec<_> = successors.map(|(other, _)| other.clone()).collect();
        // With S3 it would hold up an edit for minutes, and the two cannot be for the same events.
        let overlaps = !successors.is_empty() && old.filter().is_none() && !old.target.is_empty();
        let delay = if overlaps { time_to_take_effect(key) } else { Duration::ZERO };
        let is_missing = |other: &Key| found.wire(other).is_none_or(|it| it.target.is_empty());
        (successors.into_iter().filter(is_missing).collect(), delay)
    }

    fn users_of_the_role(&self) -> Vec<Key> {
        let Comparison { claimed, found, .. } = self.comparison;
        let may_use_it = |key: &&Key| {
            found.get(key).is_err() || role::user(self.function, found.wire(key)).is_some()
        };
        let schedules = claimed.keys().filter(|key| key.kind == Kind::Wire(WireKind::Schedule));
        schedules.filter(may_use_it).cloned().collect()
    }
}

fn time_to_take_effect(wire: &Key) -> Duration {
    wire.kind.wire().map(WireKind::time_to_take_effect).unwrap_or_default()
}
