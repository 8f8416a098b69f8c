//! Publishing and pruning the versions of a function.
//!
//! The **current version** is the published version that has the spec's code and configuration.

use super::update;
use crate::model::attachment::{Key, Kind};
use crate::model::event::EventReason;
use crate::model::function::{Desired, Live};
use crate::model::plan::Plan;
use crate::model::problem::{Problem, Reason};
use crate::model::step::{Action, Step, Subject};
use crate::model::version::{self, Publish};
use crate::model::versions::{Availability, Versions};
use crate::model::warning::Warning;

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
        Ok(Some(current)) => {
            let problem = match &current.availability {
                Availability::Unavailable(problem) => problem.clone(),
                Availability::Deactivated if !desired.scales_to_nothing() => {
                    Reason::Progressing.because(format!("activating version {}", current.number))
                }
                Availability::Invocable | Availability::Deactivated => {
                    return Some(current.number.clone());
                }
            };
            plan.obstacles.push((Subject::Version, problem));
        }
        Ok(None) => plan.steps.push(publish_step(desired, live, Subject::Version)),
        Err(problem) => plan.obstacles.push((Subject::Version, problem.clone())),
    }
    None
}

/// `subject` says whether the version gets a number, or is the published latest.
pub fn publish_step(desired: &Desired, live: &Live, subject: Subject) -> Step {
    let action = Action::Publish(Publish {
        description: version::description(&live.config.description, desired.digest_of(live)),
        code_sha256: live.code.digest.map(|digest| live.code.spell(digest)),
        to_latest: subject == Subject::PublishedLatest,
    });
    // A version keeps the runtime management that the function has at that moment.
    let inherited = Subject::Attachment(Key::of(None, Kind::RuntimeManagement));
    Step::new(subject, action, vec![PUBLISH.into()]).after([inherited])
}

/// Adds a step that deletes each spare version. Call this last: a version is pruned only when every
/// alias is where it should be.
pub fn prune(
    plan: &mut Plan,
    desired: &Desired,
    live: &Live,
    versions: &Result<Versions, Problem>,
) {
    let is_only_for_pruning = !desired.publish && live.config.capacity_provider.is_none();
    let versions = match versions {
        Ok(Versions { use_unknown: Some(problem), .. }) => return cannot_prune(plan, problem),
        Err(problem) if is_only_for_pruning => return cannot_prune(plan, problem),
        Err(problem) => return plan.obstacles.push((Subject::Version, problem.clone())),
        Ok(versions) => versions,
    };
    delete_spare(plan, &versions.spare, Action::Prune, &waits_of_pruning(desired));
}

/// Returns the subjects that must be in sync before a version is deleted.
pub fn waits_of_pruning(desired: &Desired) -> Vec<Subject> {
    let aliases = desired.attachments.keys().filter(|key| key.kind == Kind::Alias);
    let mut waits: Vec<Subject> = aliases.cloned().map(Subject::Attachment).collect();
    waits.extend(desired.following.keys().cloned().map(Subject::Rollout));
    waits.extend([
        Subject::Configuration,
        Subject::Code,
        Subject::Version,
        Subject::PublishedLatest,
    ]);
    waits
}

/// Adds the steps that delete these versions of a function or layer. One that AWS has refused
/// before is tried again, and holds nothing up.
pub fn delete_spare(plan: &mut Plan, spare: &[u64], delete: fn(u64) -> Action, waits: &[Subject]) {
    let kept = &mut plan.inventory.kept_versions;
    kept.retain(|kept| kept.version.parse().is_ok_and(|number| spare.contains(&number)));
    for &number in spare {
        let paths = vec!["versionHistoryLimit".into()];
        let step = Step::new(Subject::OldVersion(number), delete(number), paths);
        let is_optional = plan.inventory.keeps(number);
        plan.steps.push(Step { is_optional, ..step.after(waits.iter().cloned()) });
    }
}

/// A read that only pruning needs, and that AWS refuses, takes nothing from a good release.
fn cannot_prune(plan: &mut Plan, problem: &Problem) {
    if problem.reason == Reason::AccessDenied {
        let message = format!("old versions are kept, as the operator {}", problem.message);
        plan.warnings.push(Warning::new(EventReason::VersionKept, &message));
    } else {
        plan.obstacles.push((Subject::OldVersion(0), problem.clone()));
    }
}
