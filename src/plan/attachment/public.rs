//! Statements that someone else has added to a policy, and that let anyone in. They are not the
//! operator's to remove, so the status warns of them.

use super::comparison::Comparison;
use crate::model::attachment::{Found, Key, Kind};
use crate::model::event::EventReason;
use crate::model::warning::Warning;

/// Is in each such warning, and so tells it from the others in a status.
const CAUSE: &str = "is public, as its policy has a statement that is not in the spec";

/// `others` are the policies that the comparison does not have.
pub fn warnings(comparison: &Comparison, others: &Found) -> Vec<Warning> {
    let statements = comparison.found.present.iter().chain(&others.present);
    let public = statements.filter(|(key, existing)| {
        key.kind == Kind::Permission
            && existing.value.is_public_statement()
            && !comparison.declared.contains_key(key)
            && !comparison.claimed.contains_key(key)
    });
    let warning = |(key, _): (&Key, _)| {
        let (whose, qualifier) = match &key.qualifier {
            Some(alias) => (format!("alias {alias}"), format!(" --qualifier {alias}")),
            None => ("the function".into(), String::new()),
        };
        let message = format!(
            "{whose} {CAUSE} and lets anyone in ({}): remove it with `aws lambda \
             remove-permission{qualifier}`, or declare it if it is meant to be there",
            key.name
        );
        Warning::new(EventReason::PublicAccess, &message)
    };
    public.map(warning).collect()
}

pub fn warns_of_public_access(warning: &str) -> bool {
    warning.contains(CAUSE)
}
