//! Publishing and pruning the versions of a function.
//!
//! The **current version** is the published version that has the spec's code and configuration.

use super::update;
use crate::model::attachment::{Attachment, Key, Kind};
use crate::model::function::{Desired, Live};
use crate::model::plan::Plan;
use crate::model::problem::Problem;
use crate::model::step::{Action, Step, Subject};
use crate::model::version::{self, Versions};

/// Stands for a version that is still to be published, in `pendingChanges`.
pub const PUBLISH: &str = "publish";

/// Returns the current version once AWS has confirmed one, and adds the step that publishes it if
/// there is none. Call this when the steps for code and configuration are in the plan.
pub fn publish(
    plan: &mut Plan,
    desired: &Desired,
    live: &Live,
    versions: &Result<Versions, Problem>,
) -> Option<String> {
    if !desired.publish || !update::is_in_sync(plan) {
        return None;
    }
    match versions.as_ref().map(|versions| &versions.current) {
        Ok(Some(current)) => match &current.trouble {
            None => return Some(current.number.clone()),
            Some(problem) => plan.obstacles.push((Subject::Version, problem.clone())),
        },
        Ok(None) => plan.steps.push(publish_step(desired, live)),
        Err(problem) => plan.obstacles.push((Subject::Version, problem.clone())),
    }
    None
}

fn publish_step(desired: &Desired, live: &Live) -> Step {
    let action = Action::Publish {
        description: version::description(&live.config, desired.digest_of(live)),
        code_sha256: live.code.digest.map(|digest| live.code.spell(digest)),
    };
    // A version keeps the runtime management that the function has at that moment.
    let inherited = Subject::Attachment(Key::of(None, Kind::RuntimeManagement));
    Step::new(Subject::Version, action, vec![PUBLISH.into()]).after([inherited])
}

/// Adds a step that deletes each spare version, unless the spec names it in an alias. Call this
/// last: a version is pruned only when every alias is where it should be.
pub fn prune(plan: &mut Plan, desired: &Desired, versions: &Result<Versions, Problem>) {
    let versions = match versions {
        Ok(versions) => versions,
        Err(problem) => {
            if !plan.is_obstructed(&Subject::Version) {
                plan.obstacles.push((Subject::Version, problem.clone()));
            }
            return;
        }
    };
    let aliases = desired.attachments.keys().filter(|key| key.kind == Kind::Alias);
    let mut waits: Vec<Subject> = aliases.cloned().map(Subject::Attachment).collect();
    waits.extend(desired.rollouts.keys().cloned().map(Subject::Rollout));
    waits.extend([Subject::Configuration, Subject::Code, Subject::Version]);

    for &number in versions.spare.iter().filter(|&&number| !is_pinned(desired, number)) {
        let paths = vec!["versionHistoryLimit".into()];
        let step = Step::new(Subject::OldVersion(number), Action::Prune(number), paths);
        plan.steps.push(step.after(waits.clone()));
    }
}

/// Whether an alias in the spec names this version, as its main one or as its weighted one.
fn is_pinned(desired: &Desired, number: u64) -> bool {
    let number = number.to_string();
    desired.attachments.values().any(|wanted| {
        let Ok(Attachment::Alias(routing)) = &wanted.value else {
            return false;
        };
        routing.version == number
            || routing.weighted.as_ref().is_some_and(|(version, _)| *version == number)
    })
}
