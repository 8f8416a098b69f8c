//! The planner against a small model of Lambda, for any spec, any live state and any failures.

mod arbitrary;

use proptest::prelude::*;

use super::plan;
use crate::api::policy::{AdoptionPolicy, ManagementPolicy};
use crate::api::status::{FunctionStatus, UpdateNote};
use crate::model::attachment::{Attachment, Key};
use crate::model::code::{Deployment, LiveCode};
use crate::model::config::{Config, Field};
use crate::model::function::{Activity, Desired, Failure, Live};
use crate::model::owner::{Marks, OWNER_TAG};
use crate::model::problem::Reason;
use crate::model::step::{Action, Plan, Step, Subject};

/// What AWS shows, what really runs, and the operator's notes.
#[derive(Debug)]
struct World {
    live: Option<Live>,
    running: Option<(Config, LiveCode)>,
    status: FunctionStatus,
    failed_updates_show: bool,
}

impl World {
    fn new(live: Option<Live>, failed_updates_show: bool) -> Self {
        Self {
            running: live.clone().map(|live| (live.config, live.code)),
            live,
            status: FunctionStatus::default(),
            failed_updates_show,
        }
    }

    /// Plans, and takes the first free step. An update ends at once, as `fails` says.
    fn pass(&mut self, desired: &Desired, fails: bool) -> Plan {
        let plan = plan(desired, self.live.as_ref(), &self.status);
        self.status.inventory = plan.inventory.clone();
        if let Some(step) = plan.steps.iter().find(|step| plan.is_free(step)) {
            self.take(step, fails);
        }
        plan
    }

    fn take(&mut self, step: &Step, fails: bool) {
        if let Action::Create { config, code, tags, .. } = &step.action {
            let mut live = arbitrary::settled((**config).clone(), deployed(code));
            live.marks = Ok(Marks { owner: tags.get(OWNER_TAG).cloned(), paused: false });
            for (key, value) in tags {
                live.attachments
                    .note(Key::Tag(key.clone()), Ok(Some(Attachment::Tag(value.clone()))));
            }
            self.running = Some((live.config.clone(), live.code.clone()));
            self.live = Some(live);
            return;
        }
        let (live, running) = (self.live.as_mut().unwrap(), self.running.as_mut().unwrap());
        let change = |config: &mut Config, code: &mut LiveCode| match &step.action {
            Action::Configure { config: new, fields } => {
                fields.iter().for_each(|f| config.copy(*f, new))
            }
            Action::Deploy(new) => *code = deployed(new),
            _ => {}
        };
        match &step.action {
            Action::Adopt { owner } => live.marks.as_mut().unwrap().owner = Some(owner.clone()),
            Action::Put(key, value) => live.attachments.note(key.clone(), Ok(Some(value.clone()))),
            Action::Remove(key) => drop(live.attachments.0.remove(key)),
            _ => {
                self.status.inventory.update = Some(UpdateNote {
                    fields: step.carries(),
                    after_revision: live.revision.clone(),
                });
                if !fails || self.failed_updates_show {
                    change(&mut live.config, &mut live.code);
                }
                live.activity = if fails {
                    Activity::UpdateFailed(Failure {
                        code: "InternalError".into(),
                        text: String::new(),
                    })
                } else {
                    change(&mut running.0, &mut running.1);
                    Activity::Settled
                };
            }
        }
        live.revision.push('+');
    }

    /// Passes until there is nothing to do, with the first updates failing as `failures` says.
    fn converge(&mut self, desired: &Desired, failures: &[bool]) -> Plan {
        for number in 0..failures.len() + 20 {
            let plan = self.pass(desired, failures.get(number) == Some(&true));
            if !plan.steps.iter().any(|step| plan.is_free(step)) {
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
        (early_passes, failures, shows) in (0..6usize, failures(), any::<bool>()),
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
        for (key, value) in &second.attachments {
            prop_assert_eq!(world.live.as_ref().unwrap().attachments.0.get(key), Some(value));
        }
        prop_assert_eq!(world.pass(&second, false).inventory, plan.inventory);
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
        for (key, value) in live.attachments.0.iter().filter(|(key, _)| !desired.attachments.contains_key(key)) {
            prop_assert_eq!(world.live.as_ref().unwrap().attachments.0.get(key), Some(value));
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
        let plan = plan(&desired, Some(&live), &FunctionStatus::default());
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
