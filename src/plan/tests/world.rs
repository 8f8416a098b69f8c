//! A small model of Lambda, which carries out a plan's steps and checks the rules that AWS has.

use std::collections::BTreeMap;

use k8s_openapi::jiff::Timestamp;

use super::arbitrary;
use crate::api::rollout::Requests;
use crate::api::status::{FunctionStatus, UpdateNote};
use crate::model::attachment::{Attachment, Found, Key, Kind};
use crate::model::code::{Deployment, LiveCode};
use crate::model::config::Config;
use crate::model::function::{Activity, Desired, Failure, Live, Observed};
use crate::model::info::ReconcileInfo;
use crate::model::owner::{Marks, OWNER_TAG};
use crate::model::plan::Plan;
use crate::model::problem::Reason;
use crate::model::rollout::GuardReport;
use crate::model::step::{Action, Step, Subject};
use crate::model::version::{Publish, Version};
use crate::model::versions::{Availability, Current, Versions};
use crate::plan::plan;

/// What AWS shows, what really runs, and the object's status.
#[derive(Debug)]
pub struct World {
    live: Option<Live>,
    pub running: Option<(Config, LiveCode)>,
    pub attachments: Found,
    pub versions: Vec<Version>,
    status: FunctionStatus,
    reconciles: i64,
    /// The last plan had a rollout that waits to be promoted.
    is_waiting: bool,
    /// AWS goes on showing the values of an update that has failed.
    failed_updates_show: bool,
}

impl World {
    pub fn new(live: Option<Live>, failed_updates_show: bool) -> Self {
        Self {
            running: live.clone().map(|live| (live.config, live.code)),
            attachments: live.as_ref().map(|live| live.attachments.clone()).unwrap_or_default(),
            versions: Vec::new(),
            reconciles: 0,
            is_waiting: false,
            live,
            status: FunctionStatus::default(),
            failed_updates_show,
        }
    }

    pub fn plan(&self, desired: &Desired) -> Plan {
        let is_current = |version: &&Version| {
            self.live.as_ref().is_some_and(|live| {
                version.has_content(&Version::latest(&live.config, &live.code), live.code.digest)
            })
        };
        let current = self.versions.iter().rfind(is_current).map(|v| Current {
            number: v.number.to_string(),
            availability: Availability::Invocable,
        });
        let now = Timestamp::from_second(self.reconciles * 10).unwrap();
        let observed = Observed {
            other_policies: Found::default(),
            roles: crate::model::role::state::Roles::default(),
            is_partial: false,
            lost_claims: None,
            function: self.live.clone(),
            attachments: self.attachments.clone(),
            versions: Ok(Versions { all: self.versions.clone(), current, ..Versions::default() }),
            alarms: Ok(BTreeMap::new()),
            metrics_access: Ok(()),
            guard: GuardReport { at: now, canaries: Vec::new() },
        };
        // Each reconcile takes ten seconds, and someone promotes whatever waits for that.
        let requests = Requests {
            promote: self.is_waiting.then(|| self.reconciles.to_string()),
            ..Requests::default()
        };
        plan(
            desired,
            &observed,
            &self.status,
            &ReconcileInfo { now, generation: 1, requests, ..ReconcileInfo::default() },
        )
    }

    /// Plans, and takes the first free step. An update ends at once, as `fails` says.
    pub fn reconcile(&mut self, desired: &Desired, fails: bool) -> Plan {
        let plan = self.plan(desired);
        check_that_no_steps_wait_for_each_other(&plan);
        self.status.inventory = plan.inventory.clone();
        self.reconciles += 1;
        self.is_waiting =
            plan.obstacles.iter().any(|(_, problem)| problem.reason == Reason::AwaitingPromotion);
        if let Some(step) = plan.steps.iter().find(|step| plan.waits().is_free(step)) {
            self.take(step, fails);
            self.check_what_aws_insists_on();
        }
        plan
    }

    fn take(&mut self, step: &Step, fails: bool) {
        match &step.action {
            Action::Create { config, code, tags, .. } => {
                let mut live = arbitrary::settled((**config).clone(), deployed(code));
                live.marks = Ok(Marks { owner: tags.get(OWNER_TAG).cloned(), paused: false });
                self.running = Some((live.config.clone(), live.code.clone()));
                self.live = Some(live);
            }
            Action::Adopt { owner } => {
                self.live.as_mut().unwrap().marks.as_mut().unwrap().owner = Some(owner.clone());
            }
            Action::Publish(Publish { description, .. }) => {
                let (config, code) = self.running.clone().unwrap();
                assert!(
                    config == self.live.as_ref().unwrap().config,
                    "published what does not run"
                );
                let config = Config { description: description.clone(), ..config };
                self.versions.push(Version::new(self.versions.len() as u64 + 1, &config, code));
            }
            Action::Put { key, value, over } => {
                if let Some(Attachment::Mapping(moved)) = over.as_ref().map(|over| &over.value) {
                    self.attachments
                        .present
                        .remove(&Key { qualifier: moved.qualifier.clone(), ..key.clone() });
                }
                let is_edit =
                    key.kind == Kind::Permission && self.attachments.present.contains_key(key);
                assert!(!is_edit, "a statement cannot be edited");
                self.attachments.note(key.clone(), Ok(Some(value.clone().into())));
            }
            Action::Remove { key, .. } => {
                self.attachments.present.remove(key).unwrap();
            }
            Action::SmokeTest { version, .. } => {
                let notes = self.status.inventory.rollouts.iter_mut();
                notes.filter(|note| note.version == *version).for_each(|note| note.tested = true);
            }
            Action::Configure { .. } | Action::Deploy(_) => self.update(step, fails),
            Action::Prune(_)
            | Action::Delete
            | Action::PublishLayer(_)
            | Action::PruneLayer(_)
            | Action::Api(_)
            | Action::Role { .. } => panic!("{:?}", step.action),
        }
    }

    fn update(&mut self, step: &Step, fails: bool) {
        let live = self.live.as_mut().unwrap();
        let running = self.running.as_mut().unwrap();
        let change = |config: &mut Config, code: &mut LiveCode| {
            if let Action::Configure { config: new, fields } = &step.action {
                for field in fields {
                    config.copy(*field, new);
                }
            } else if let Action::Deploy(new) = &step.action {
                *code = deployed(new);
            }
        };
        self.status.inventory.update =
            Some(UpdateNote { fields: step.carries(), after_revision: live.revision.clone() });
        live.revision.push('+');
        if !fails || self.failed_updates_show {
            change(&mut live.config, &mut live.code);
        }
        live.activity = if fails {
            Activity::UpdateFailed(Failure { code: "InternalError".into(), text: String::new() })
        } else {
            change(&mut running.0, &mut running.1);
            Activity::Settled
        };
    }

    fn check_what_aws_insists_on(&self) {
        let present = &self.attachments.present;
        let count = |kind| -> Vec<i32> {
            let of_kind = present.iter().filter(move |(key, _)| key.kind == kind);
            let counts = of_kind.map(|(_, existing)| {
                let (Attachment::ReservedConcurrency(count)
                | Attachment::ProvisionedConcurrency(count)) = existing.value
                else {
                    return 0;
                };
                count
            });
            counts.collect()
        };
        let provisioned: i32 = count(Kind::ProvisionedConcurrency).iter().sum();
        assert!(
            count(Kind::ReservedConcurrency).iter().all(|reserved| *reserved >= provisioned),
            "{present:#?}"
        );
        for key in present.keys().filter(|key| key.qualifier.is_some()) {
            assert!(present.contains_key(&key.sibling(Kind::Alias)), "{key:?} has no alias");
        }
    }

    /// Reconciles until there is nothing to do, with the first updates failing as `failures` says.
    pub fn converge(&mut self, desired: &Desired, failures: &[bool]) -> Plan {
        for number in 0..failures.len() + 80 {
            let plan = self.reconcile(desired, failures.get(number) == Some(&true));
            let is_rolling = plan
                .inventory
                .rollouts
                .iter()
                .any(|note| plan.is_open(&Subject::Rollout(note.alias.clone())));
            if !is_rolling && !plan.steps.iter().any(|step| plan.waits().is_free(step)) {
                return plan;
            }
        }
        panic!("no end of steps for {self:#?}");
    }
}

fn deployed(code: &Deployment) -> LiveCode {
    LiveCode { digest: Some(code.digest), packaging: code.packaging.clone(), ..LiveCode::default() }
}

/// Takes out the steps that wait for no other step until none is left, which a cycle prevents. A
/// wait for an obstacle is none of those, as it ends with the obstacle.
fn check_that_no_steps_wait_for_each_other(plan: &Plan) {
    let mut left = plan.steps.clone();
    while !left.is_empty() {
        let open: Vec<_> = left.iter().map(|step| step.subject.clone()).collect();
        let is_awaited = |subject: &Subject| open.contains(subject) && !plan.is_obstructed(subject);
        left.retain(|step| step.after.iter().any(is_awaited));
        assert!(left.len() < open.len(), "these wait for each other: {left:#?}");
    }
}
