//! The status of an `AWSAccount`.

use super::Moment;
use super::conditions::{self, Part};
use super::events::{self, Event};
use crate::api::account::AccountStatus;
use crate::model::outcome::Outcome;

/// What the pass has seen is the account's id.
pub fn report(
    previous: &AccountStatus,
    outcome: &Outcome<String>,
    moment: &Moment,
) -> (AccountStatus, Vec<Event>) {
    let ready = Part {
        type_: "Ready",
        when_true: "AWS accepts the credentials",
        problems: outcome.problems(),
    };
    if conditions::bears(&previous.health, &ready, moment) {
        return (previous.clone(), Vec::new());
    }
    let status = AccountStatus {
        health: conditions::health(&previous.health, &ready, &[], moment),
        account_id: outcome.seen.clone().or_else(|| previous.account_id.clone()),
    };
    let event = events::readiness(&previous.health, &status.health, &ready.problems);
    (status, event.into_iter().collect())
}
