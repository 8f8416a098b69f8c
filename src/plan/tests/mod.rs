//! The planner against a small model of Lambda, for any spec, any live state and any failures.

mod arbitrary;

use std::collections::BTreeMap;

use k8s_openapi::jiff::Timestamp;
use proptest::prelude::*;

use super::plan;
use crate::api::policy::{AdoptionPolicy, ManagementPolicy};
use crate::api::rollout::Requests;
use crate::api::status::{FunctionStatus, UpdateNote};
use crate::model::attachment::{Attachment, Found, Key, Kind};
use crate::model::code::{Deployment, LiveCode};
use crate::model::config::{Config, Field};
use crate::model::function::{Activity, Desired, Failure, Live, Observed};
use crate::model::info::ReconcileInfo;
use crate::model::owner::{Marks, OWNER_TAG};
use crate::model::plan::Plan;
use crate::model::problem::Reason;
use crate::model::step::{Action, Step, Subject};
use crate::model::version::{Current, Version, Versions};

/// What AWS shows, what really runs, and the operator's notes.
#[derive(Debug)]
struct World {
    live: Option<Live>,
    running: Option<(Config, LiveCode)>,
    attachments: Found,
    versions: Vec<Version>,
    status: FunctionStatus,
    passes: i64,
    is_waiting: bool,
    failed_updates_show: bool,
}

impl World {
    fn new(live: Option<Live>, failed_updates_show: bool) -> Self {
        Self {
            running: live.clone().map(|live| (live.config, live.code)),
            attachments: live.as_ref().map(|live| live.attachments.clone()).unwrap_or_default(),
            versions: Vec::new(),
            passes: 0,
            is_waiting: false,
            live,
            status: FunctionStatus::default(),
            failed_updates_show,
        }
    }

    fn plan(&self, desired: &Desired) -> Plan {
        let holds = |version: &&Version| {
            self.live
                .as_ref()
                .is_some_and(|live| version.has_content(&live.config, &live.code, live.code.digest))
        };
        let current = self
            .versions
            .iter()
            .rfind(holds)
            .map(|v| Current { number: v.number.to_string(), trouble: None });
        let observed = Observed {
            function: self.live.clone(),
            attachments: self.attachments.clone(),
            versions: Ok(Versions { all: self.versions.clone(), current, spare: Vec::new() }),
            alarms: Ok(BTreeMap::new()),
        };
        // Time flies, and someone promotes whatever waits for that.
        let requests = Requests {
            promote: Some(self.passes.to_string()).filter(|_| self.is_waiting),
            ..Requests::default()
        };
        let now = Timestamp::from_second(self.passes * 10).unwrap();
        plan(
            desired,
            &observed,
            &self.status,
            &ReconcileInfo { now, generation: 1, requests, ..ReconcileInfo::default() },
        )
    }

    /// Plans, and takes the first free step. An update ends at once, as `fails` says.
    fn pass(&mut self, desired: &Desired, fails: bool) -> Plan {
        let plan = self.plan(desired);
        self.status.inventory = plan.inventory.clone();
        self.passes += 1;
        self.is_waiting =
            plan.obstacles.iter().any(|(_, problem)| problem.reason == Reason::AwaitingPromotion);
        if let Some(step) = plan.steps.iter().find(|step| plan.is_free(step)) {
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
            Action::Publish { description, .. } => {
                let (config, code) = self.running.clone().unwrap();
                assert!(
                    config == self.live.as_ref().unwrap().config,
                    "published what does not run"
                );
                let config = Config { description: description.clone(), ..config };
                self.versions.push(Version {
                    number: self.versions.len() as u64 + 1,
                    config,
                    code,
                });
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
            Action::Remove { key, .. } => drop(self.attachments.present.remove(key).unwrap()),
            Action::SmokeTest { version, .. } => {
                let notes = self.status.inventory.rollouts.iter_mut();
                notes.filter(|note| note.version == *version).for_each(|note| note.tested = true);
            }
            _ => self.update(step, fails),
        }
    }

    fn update(&mut self, step: &Step, fails: bool) {
        let (live, running) = (self.live.as_mut().unwrap(), self.running.as_mut().unwrap());
        let change = |config: &mut Config, code: &mut LiveCode| match &step.action {
            Action::Configure { config: new, fields } => {
                for field in fields {
                    config.copy(*field, new);
                }
            }
            Action::Deploy(new) => *code = deployed(new),
            other => panic!("{other:?}"),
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
            let counts = of_kind.map(|(_, existing)| match existing.value {
                Attachment::ReservedConcurrency(count)
                | Attachment::ProvisionedConcurrency(count) => count,
                _ => 0,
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

    /// Passes until there is nothing to do, with the first updates failing as `failures` says.
    fn converge(&mut self, desired: &Desired, failures: &[bool]) -> Plan {
        for number in 0..failures.len() + 80 {
            let plan = self.pass(desired, failures.get(number) == Some(&true));
            let is_rolling = plan
                .inventory
                .rollouts
                .iter()
                .any(|note| plan.is_open(&Subject::Rollout(note.alias.clone())));
            if !is_rolling && !plan.steps.iter().any(|step| plan.is_free(step)) {
                return plan;
            }
        }
        panic!("no end of steps for {self:#?}");
    }
}

fn deployed(code: &Deployment) -> LiveCode {
    LiveCode { digest: Some(code.digest), packaging: code.packaging.clone(), ..LiveCode::default() }
}

fn failures() -> impl Strategy<Value = Vec<bool>> {
    prop::collection::vec(any::<bool>(), 0..6)
}

proptest! {
    #![proptest_config(crate::seeded(400))]

    #[test]
    fn the_plan_converges_and_is_then_empty(
        first in arbitrary::desired(),
        second in arbitrary::desired(),
        live in prop::option::of(arbitrary::live()),
        (early_passes, failures, shows) in (0..30usize, failures(), any::<bool>()),
    ) {
        let mut world = World::new(live, shows);
        // An edit may come at any point of the work on the spec before it.
        for number in 0..early_passes {
            world.pass(&first, number % 2 == 0);
        }
        let plan = world.converge(&second, &failures);

        prop_assert_eq!(plan.findings(&[]), []);
        let (config, code) = world.running.clone().unwrap();
        let mut differing = config.differing(&second.config);
        if config.env.is_empty() && config.kms_key_arn.is_none() {
            differing.remove(&Field::KmsKeyArn);
        }
        prop_assert!(differing.is_empty(), "what runs differs in {:?}", differing);
        prop_assert_eq!(code.digest, second.artifact.clone().unwrap().map(|a| a.digest));
        prop_assert_eq!(&code.packaging, &second.packaging);
        for (key, wanted) in &second.attachments {
            match (&world.attachments.present[key].value, wanted.value.as_ref().unwrap()) {
                (Attachment::Alias(routing), _) => {
                    prop_assert_eq!(&routing.weighted, &None);
                    let version = &world.versions[routing.version.parse::<usize>().unwrap() - 1];
                    prop_assert!(version.has_content(&config, &code, code.digest));
                }
                (has, wanted) => prop_assert_eq!(has, wanted),
            }
        }
        // All that hangs from an alias, and every statement and mapping, came from one of the specs.
        let mut ours = world.attachments.present.keys().filter(|key| key.qualifier.is_some() || key.kind >= Kind::Url);
        prop_assert!(ours.all(|key| second.attachments.contains_key(key)), "something was left behind");
        prop_assert_eq!(world.pass(&second, false).inventory.claims, plan.inventory.claims);
    }

    #[test]
    fn only_the_digest_that_runs_is_ever_confirmed(
        desired in arbitrary::desired(),
        live in arbitrary::live(),
        (failures, shows) in (failures(), any::<bool>()),
    ) {
        let mut world = World::new(Some(live), shows);
        for fails in failures.into_iter().chain([false; 4]) {
            let running = world.running.as_ref().unwrap().1.digest;
            if let Some(code) = world.pass(&desired, fails).confirmed.and_then(|c| c.code) {
                prop_assert_eq!(Some(code.digest), running);
            }
        }
    }

    #[test]
    fn what_was_never_declared_is_never_touched(desired in arbitrary::desired(), live in arbitrary::live()) {
        let mut world = World::new(Some(live.clone()), true);
        world.converge(&desired, &[]);
        for (key, value) in live.attachments.present.iter().filter(|(key, _)| !desired.attachments.contains_key(key)) {
            prop_assert_eq!(world.attachments.present.get(key), Some(value));
        }
    }

    #[test]
    fn nothing_is_written_without_the_right_to(
        mut desired in arbitrary::desired(),
        mut live in arbitrary::live(),
        why in 0..6,
    ) {
        let marks = |owner: Option<&str>, paused| Ok(Marks { owner: owner.map(Into::into), paused });
        match why {
            0 => live.marks = marks(Some("someone/else"), false),
            1 => (live.marks, desired.policy.adoption) = (marks(None, false), AdoptionPolicy::Never),
            2 => live.marks = marks(Some(arbitrary::OWNER), true),
            3 => live.marks = Err(Reason::AccessDenied.because("unreadable").unsure()),
            4 => live.activity = Activity::Updating,
            _ => desired.policy.management = ManagementPolicy::Observe,
        }
        let plan = World::new(Some(live), true).plan(&desired);
        prop_assert!(plan.steps.iter().all(|step| !plan.is_free(step)));
        prop_assert!(why == 5 || !plan.findings(&[]).is_empty());
    }

    #[test]
    fn a_missing_input_holds_up_both_code_and_configuration(
        mut desired in arbitrary::desired(),
        live in prop::option::of(arbitrary::live()),
        artifact_is_missing: bool,
    ) {
        let missing = Reason::DependencyMissing.because("missing");
        if artifact_is_missing {
            desired.artifact = Err(missing);
        } else {
            desired.unresolved.insert(Field::Env, missing);
        }
        let mut world = World::new(live, true);
        let before = world.running.clone();
        let plan = world.converge(&desired, &[]);
        prop_assert_eq!(world.running, before);
        prop_assert!(plan.is_open(&Subject::Code) || plan.is_open(&Subject::Configuration));
    }

    #[test]
    fn an_ignored_field_keeps_its_live_value(
        mut desired in arbitrary::desired(),
        live in arbitrary::live(),
        field in prop::sample::select(Field::ALL),
        failures in failures(),
    ) {
        desired.policy.ignored.0.push(field.path().into());
        let mut world = World::new(Some(live.clone()), true);
        prop_assert_eq!(world.converge(&desired, &failures).findings(&[]), []);
        prop_assert!(world.running.unwrap().0.same(field, &live.config));
    }
}

#[test]
fn every_setting_can_be_named_in_ignore_changes() {
    for field in Field::ALL {
        assert!(crate::api::function::IGNORABLE.contains(&field.path()), "{field:?}");
    }
}
