//! Publishing and pruning versions.

use crate::model::attachment::{Attachment, Key, Kind};
use crate::model::function::{Desired, Live};
use crate::model::plan::Plan;
use crate::model::problem::Problem;
use crate::model::step::{Action, Step, Subject};
use crate::model::version::{self, Versions};

/// Stands for a version that is still to be published, in `pendingChanges`.
pub const PUBLISH: &str = "publish";

/// Returns the version that holds the spec's code and configuration, once AWS has confirmed one.
/// Call it when the steps for those two are in the plan.
pub fn publish(
    plan: &mut Plan,
    desired: &Desired,
    live: &Live,
    versions: &Result<Versions, Problem>,
) -> Option<String> {
    let in_sync = !plan.is_open(&Subject::Code) && !plan.is_open(&Subject::Configuration);
    if !desired.publish || !in_sync {
        return None;
    }
    let trouble = match versions.as_ref().map(|versions| &versions.current) {
        Ok(Some(current)) if current.trouble.is_none() => return Some(current.number.clone()),
        Ok(Some(current)) => current.trouble.clone(),
        Err(problem) => Some(problem.clone()),
        Ok(None) => {
            let action = Action::Publish {
                description: version::description(&live.config, desired.digest_of(live)),
                code_sha256: live.code.digest.map(|digest| live.code.spell(digest)),
            };
            // A version keeps the runtime management that the function has at that moment.
            let inherited = Subject::Attachment(Key::of(None, Kind::RuntimeManagement));
            plan.steps
                .push(Step::new(Subject::Version, action, vec![PUBLISH.into()]).after([inherited]));
            None
        }
    };
    plan.obstacles.extend(trouble.map(|problem| (Subject::Version, problem)));
    None
}

/// Call it last: a version is pruned only when every alias is where it should be.
pub fn prune(plan: &mut Plan, desired: &Desired, versions: &Result<Versions, Problem>) {
    let versions = match versions {
        Ok(versions) => versions,
        Err(_) if plan.is_obstructed(&Subject::Version) => return,
        Err(problem) => return plan.obstacles.push((Subject::Version, problem.clone())),
    };
    let aliases = desired.attachments.iter().filter(|(key, _)| key.kind == Kind::Alias);
    let pinned = |number: &u64| {
        aliases.clone().any(|(_, wanted)| {
            matches!(&wanted.value, Ok(Attachment::Alias(routing))
                if routing.version == number.to_string() || routing.weighted.as_ref().is_some_and(|(v, _)| *v == number.to_string()))
        })
    };
    for &number in versions.spare.iter().filter(|number| !pinned(number)) {
        let step = Step::new(
            Subject::OldVersion(number),
            Action::Prune(number),
            vec!["versionHistoryLimit".into()],
        );
        let rollouts = desired.rollouts.keys().cloned().map(Subject::Rollout);
        let aliases =
            aliases.clone().map(|(key, _)| Subject::Attachment(key.clone())).chain(rollouts);
        plan.steps.push(step.after(aliases.chain([
            Subject::Configuration,
            Subject::Code,
            Subject::Version,
        ])));
    }
}
