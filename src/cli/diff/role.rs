//! A write to a managed role, as the rights that it gains and loses.

use serde_json::{Value, json};

use crate::api::role::Effect;
use crate::model::attachment::Attachment;
use crate::model::role::document::{self, Statement, Trusted};
use crate::model::role::rights::Right;
use crate::model::role::state::{Role, RoleWrite};
use crate::model::step::Action;

/// Returns the two states of the role that an action writes. One that does not exist is empty.
pub fn before_and_after(action: &Action) -> Option<[Role; 2]> {
    let role_in = |value: &Attachment| {
        if let Attachment::ScheduleRole(role) = value { Some((**role).clone()) } else { None }
    };
    let roles = if let Action::Role { write, .. } = action {
        match &**write {
            RoleWrite::Put { role, over } => [over.clone(), Some(role.clone())],
            RoleWrite::Delete { role, .. } => [Some(role.clone()), None],
            RoleWrite::Release => [None, None],
        }
    } else if let Action::Put { value, over, .. } = action {
        [over.as_ref().and_then(|over| role_in(&over.value)), Some(role_in(value)?)]
    } else if let Action::Remove { over, .. } = action {
        [Some(role_in(&over.as_ref()?.value)?), None]
    } else {
        return None;
    };
    Some(roles.map(Option::unwrap_or_default))
}

/// Returns each field under `path` that differs, with its old and its new value.
pub fn changes(path: &str, from: &Role, to: &Role) -> Vec<(String, Value, Value)> {
    let mut changes = Vec::new();
    let mut add = |field, from: Value, to: Value| {
        if from != to {
            changes.push((format!("{path}.{field}"), from, to));
        }
    };
    let is_new = *from == Role::default();
    let is_gone = *to == Role::default();
    add("permissionsBoundary", json!(from.boundary), json!(to.boundary));
    if !is_new && !is_gone {
        add("owner", json!(from.owner), json!(to.owner));
        let trusted = |role: &Role| match role.trusted {
            Some(Trusted::Lambda) => json!("Lambda"),
            Some(Trusted::Scheduler { .. }) => json!("Scheduler"),
            None => json!("others"),
        };
        add("trust", trusted(from), trusted(to));
    }
    let [old, new] = [from, to].map(|role| &role.document.rights);
    for gained in document::statements(&(new - old)) {
        add("rights", Value::Null, json!(in_words(&gained)));
    }
    for lost in document::statements(&(old - new)) {
        add("rights", json!(in_words(&lost)), Value::Null);
    }
    if from.document.is_foreign {
        add("rights", json!("statements that the operator never writes"), Value::Null);
    }
    for name in &from.other_documents {
        add("inlinePolicies", json!(name), Value::Null);
    }
    for policy in to.policies.difference(&from.policies) {
        add("managedPolicyArns", Value::Null, json!(policy.as_str()));
    }
    for policy in from.policies.difference(&to.policies) {
        add("managedPolicyArns", json!(policy.as_str()), Value::Null);
    }
    changes
}

/// Whether the role may be able to do something afterwards that it could not do before.
pub fn widens(from: &Role, to: &Role) -> bool {
    let [old, new] = [from, to].map(|role| &role.document.rights);
    let freed = |deny: &Right| new.iter().any(|right| right.allows() && deny.may_concern(right));
    new.difference(old).any(Right::allows)
        || old.difference(new).any(|right| !right.allows() && freed(right))
        || !to.policies.is_subset(&from.policies)
        || (from.boundary.is_some() && to.boundary.is_some() && from.boundary != to.boundary)
}

fn in_words(Statement { effect, actions, resources, condition }: &Statement) -> String {
    let verb = if *effect == Effect::Allow { "allow" } else { "deny" };
    let actions: Vec<_> = actions.iter().map(|action| action.as_str()).collect();
    let resources: Vec<_> = resources.iter().copied().collect();
    let statement = format!("{verb} {} on {}", actions.join(", "), resources.join(", "));
    if condition.is_empty() { statement } else { format!("{statement} if {condition}") }
}
