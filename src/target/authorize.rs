//! The gate that every write to AWS passes: each step of a plan is checked against the grants.
//!
//! The checks of the spec as a whole are not enough. A step can come from a claim that the spec no
//! longer mentions, or from a value that was read from AWS.

use std::ops::Deref;

use super::grants::{Grants, Needs};
use crate::model::attachment::{ApiPart, Attachment, Key, Kind};
use crate::model::config::Field;
use crate::model::function::Live;
use crate::model::http_api::ApiWrite;
use crate::model::plan::Plan;
use crate::model::problem::Problem;
use crate::model::role::state::Aspect;
use crate::model::step::{Action, Step, Subject};
use crate::model::wire::kind::WireKind;

/// A plan of which the grants allow every step.
pub struct Authorized(Plan);

impl Authorized {
    pub fn into_plan(self) -> Plan {
        self.0
    }
}

impl Deref for Authorized {
    type Target = Plan;

    fn deref(&self) -> &Plan {
        &self.0
    }
}

impl Grants {
    /// Replaces each step that no grant allows with an obstacle that says why. The other steps go
    /// ahead, so that a refused removal cannot keep a canary from being rolled back.
    pub fn authorize(&self, mut plan: Plan, live: Option<&Live>) -> Authorized {
        let denials: Vec<_> = (plan.steps.iter())
            .filter_map(|step| {
                let denial = self.check_step(step, &plan, live).err()?;
                Some((step.subject.clone(), matches!(step.action, Action::Deploy(_)), denial))
            })
            .collect();
        for (subject, is_deployment, mut denial) in denials {
            // The function's role is not granted, and the spec is about to replace it.
            if is_deployment {
                plan.keep_code_back();
                continue;
            }
            if let Subject::Attachment(key) = &subject {
                let path = key.path("");
                let refused = denial.message;
                denial = denial.reason.because(format!(
                    "{refused}; on an object that stays, ignoreChanges: [{path}] gives up the claim"
                ));
            }
            plan.steps.retain(|step| step.subject != subject);
            plan.obstacles.push((subject, denial));
        }
        Authorized(plan)
    }

    fn check_step(&self, step: &Step, plan: &Plan, live: Option<&Live>) -> Result<(), Problem> {
        if let Action::Role { arn, write } = &step.action {
            self.check_role_write(arn, write)?;
        }
        self.check_wiring(&step.action)?;
        // The function's own managed role needs no entry, if the step waits until that is fit.
        let is_vouched_for = |role: &&str| {
            self.is_own_role(role)
                && step.after.contains(&Subject::Role((*role).into(), Aspect::Fitness))
        };
        let mut needs = needs(step, plan, live);
        needs.role.take_if(|role| is_vouched_for(role));
        needs.live_role.take_if(|role| is_vouched_for(role));
        self.check(needs)
    }

    fn check_wiring(&self, action: &Action) -> Result<(), Problem> {
        let (Action::Put { key, .. } | Action::Remove { key, .. }) = action else { return Ok(()) };
        if key.kind.is_in_another_service() {
            self.check_reach(key.kind)?;
        }
        if let Action::Put { value: Attachment::Wire(wire), .. } = action {
            self.check_wire(key, wire)?;
        } else if let Action::Put { value: Attachment::ScheduleRole(role), .. } = action {
            self.check_schedule_role(role)?;
        } else if let Action::Remove { over: Some(over), .. } = action
            && let Some(wire) = over.value.wire()
            && key.kind == Kind::Wire(WireKind::Subscription)
            && over.handle.is_empty()
        {
            // Only Subscribe can tell its ARN, and that makes one if there is none.
            self.check_wire(key, wire)?;
        }
        Ok(())
    }
}

fn needs<'a>(step: &'a Step, plan: &Plan, live: Option<&'a Live>) -> Needs<'a> {
    let nothing_more = Needs::default();
    match &step.action {
        // It cannot run, and its role may still be the text of a reference.
        Action::Create { .. } if plan.is_obstructed(&Subject::Configuration) => nothing_more,
        Action::Create { config, .. } => Needs { role: Some(&config.role), ..nothing_more },
        Action::Configure { config, fields } => {
            Needs { role: fields.contains(&Field::Role).then_some(&config.role), ..nothing_more }
        }
        // New code runs as the role that the function has at that moment.
        Action::Deploy(_) => {
            Needs { live_role: live.map(|live| live.config.role.as_str()), ..nothing_more }
        }
        Action::Put { key, .. } if key.kind == Kind::OfApi(ApiPart::Mapping) => {
            Needs { mappings: std::slice::from_ref(&key.name), ..nothing_more }
        }
        Action::Put { key, .. } | Action::Remove { key, .. } => attachment_needs(key),
        Action::Api(write) => match &**write {
            ApiWrite::Configure { config, over, .. }
                if config.access_log_settings != over.access_log_settings =>
            {
                Needs { log_group: config.log_group(), ..nothing_more }
            }
            ApiWrite::Create { .. }
            | ApiWrite::Adopt { .. }
            | ApiWrite::Configure { .. }
            | ApiWrite::Delete { .. } => nothing_more,
        },
        Action::Adopt { .. }
        | Action::Publish(_)
        | Action::Prune(_)
        | Action::SmokeTest { .. }
        | Action::Delete
        | Action::Role { .. }
        | Action::PublishLayer(_)
        | Action::PruneLayer(_) => nothing_more,
    }
}

fn attachment_needs(key: &Key) -> Needs<'_> {
    match key.kind {
        Kind::LogGroup => Needs { log_group: Some(&key.name), ..Needs::default() },
        // The name of the function, layer or API covers its parts. Wires have a check of their own.
        Kind::Alias
        | Kind::CodeSigning
        | Kind::RuntimeManagement
        | Kind::Recursion
        | Kind::Tag
        | Kind::ReservedConcurrency
        | Kind::ProvisionedConcurrency
        | Kind::Scaling
        | Kind::InvokeConfig
        | Kind::Url
        | Kind::Permission
        | Kind::Mapping
        | Kind::MappingTag
        | Kind::LayerPermission
        | Kind::OfApi(_)
        | Kind::ScheduleRole
        | Kind::Wire(_) => Needs::default(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::account::Grant;
    use crate::model::config::Config;
    use crate::model::grant::Name;
    use crate::model::problem::Reason;

    fn authorize(steps: Vec<Step>) -> Authorized {
        let grant = Grant {
            namespaces: vec!["shop".into()],
            function_names: vec!["fn".into()],
            execution_roles: vec!["role/shop".into()],
            log_group_names: vec!["/shop/*".into()],
            ..Grant::default()
        };
        let account = Some(("production".into(), vec![grant]));
        let grants = Grants::new(account, "shop", Name::Function("fn".into())).unwrap();
        grants.authorize(Plan { steps, ..Plan::default() }, None)
    }

    fn remove_log_group(name: &str) -> Step {
        let key = Key::of(None, Kind::LogGroup).named(name);
        Step::new(Subject::Attachment(key.clone()), Action::Remove { key, over: None }, Vec::new())
    }

    fn set_role(role: &str) -> Step {
        let config = Box::new(Config { role: role.into(), ..Config::defaults("fn") });
        let action = Action::Configure { config, fields: [Field::Role].into() };
        Step::new(Subject::Configuration, action, Vec::new())
    }

    #[test]
    fn a_step_that_is_not_granted_becomes_an_obstacle_and_the_others_stay() {
        let allowed = vec![remove_log_group("/shop/old"), remove_log_group("/aws/lambda/fn")];
        let denied = [remove_log_group("/aws/lambda/other-team"), set_role("role/admin")];

        let plan = authorize([&denied, allowed.as_slice()].concat());

        assert_eq!(plan.steps, allowed);
        let obstacles = plan.obstacles.iter().map(|(subject, why)| (subject.clone(), why.reason));
        assert_eq!(
            obstacles.collect::<Vec<_>>(),
            denied.map(|step| (step.subject, Reason::NotAllowed))
        );
        assert_eq!(authorize(vec![set_role("role/shop")]).steps.len(), 1);
    }
}
