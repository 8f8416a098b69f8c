//! The *schedule role*: the managed role through which a function's schedules invoke it, unless
//! they name another.

use crate::api::role::Effect;
use crate::api::schedule::ScheduleSettings;
use crate::api::status::Location;
use crate::model::permission::INVOKE;
use crate::model::role::document::{Document, Trusted};
use crate::model::role::name;
use crate::model::role::rights::{Condition, Rights, of_statement};
use crate::model::role::state::Role;

pub fn is_used_by(function: &Location, schedule: &ScheduleSettings) -> bool {
    schedule.role_arn.as_ref() == Some(&name::of_schedules(function))
}

/// It may invoke the function and its aliases, and send to the schedules' dead-letter queues.
pub fn rights<'a>(
    function: &Location,
    schedules: impl IntoIterator<Item = &'a ScheduleSettings>,
) -> Rights {
    let arn = function.function_arn(None);
    let targets = [arn.as_str(), &format!("{arn}:*")];
    let mut rights = of_statement(Effect::Allow, [INVOKE], targets, Condition::default());
    let queues = schedules.into_iter().filter_map(|it| Some(&*it.dead_letter_config.as_ref()?.arn));
    rights.extend(of_statement(Effect::Allow, ["sqs:SendMessage"], queues, Condition::default()));
    rights
}

/// Its owner tag names the function, which it belongs to as the wires do.
pub fn wanted(function: &Location, boundary: Option<String>, rights: Rights) -> Role {
    Role {
        owner: Some(function.function_arn(None)),
        boundary,
        trusted: Some(Trusted::Scheduler { account_id: function.account_id.clone() }),
        document: Document::of(rights),
        ..Role::default()
    }
}
