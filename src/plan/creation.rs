//! The step that creates a function.

use std::collections::BTreeMap;

use crate::model::attachment::{Attachment, Kind};
use crate::model::code::Deployment;
use crate::model::function::Desired;
use crate::model::owner::OWNER_TAG;
use crate::model::plan::Plan;
use crate::model::problem::Reason;
use crate::model::step::{Action, Step, Subject};

/// Stands for the whole function in `pendingChanges`, while it does not exist.
pub const WHOLE_FUNCTION: &str = "function";

/// Adds the step that creates the function, or an obstacle if there is no code to create it with.
pub fn plan(plan: &mut Plan, desired: &Desired) {
    plan.inventory.update = None;
    plan.inventory.unconfirmed.clear();
    plan.inventory.changed.clear();
    plan.inventory.paused = None;
    if matches!(desired.artifact, Ok(None)) {
        let problem = Reason::DependencyMissing.because(format!(
            "function {} does not exist, and cannot be created without spec.code: create it in \
             AWS, or write spec.code",
            desired.location.name
        ));
        plan.obstacles.push((Subject::Code, problem));
    }
    let Some(code) = first_deployment(desired) else {
        let waiting = Reason::Progressing.because("the function does not exist yet");
        plan.obstacles.push((Subject::Function, waiting.unpolled()));
        return;
    };
    let step = Step::new(Subject::Function, create(desired, code), vec![WHOLE_FUNCTION.into()]);
    plan.steps.push(step.after([Subject::Configuration]));
}

fn first_deployment(desired: &Desired) -> Option<Deployment> {
    let artifact = desired.artifact.as_ref().ok()?.as_ref()?;
    Some(Deployment {
        digest: artifact.digest,
        package: artifact.package.clone()?,
        packaging: desired.packaging.clone(),
    })
}

/// Builds the request. It carries the tags and the code signing configuration, because the owner
/// tag and the signing requirement must apply from the first moment.
fn create(desired: &Desired, code: Deployment) -> Action {
    let mut tags = BTreeMap::from([(OWNER_TAG.to_owned(), desired.policy.owner.clone())]);
    let mut code_signing = None;
    for (key, wanted) in &desired.attachments {
        if let (Kind::Tag, Ok(Attachment::Tag(value))) = (key.kind, &wanted.value) {
            tags.insert(key.name.clone(), value.clone());
        } else if let Ok(Attachment::CodeSigning(arn)) = &wanted.value {
            code_signing = Some(arn.clone());
        }
    }
    Action::Create { config: Box::new(desired.config.clone()), code, tags, code_signing }
}
