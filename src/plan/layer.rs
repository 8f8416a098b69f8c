//! The plan for a layer: publish if no version holds the content, share it, and prune.

use super::attachment::{self, Sides};
use crate::api::layer::LayerStatus;
use crate::model::attachment::{Attachment, Found, Key, Kind, Wanted};
use crate::model::code::CODE;
use crate::model::ignore::Ignored;
use crate::model::layer::{DesiredLayer, LayerVersion, Publication};
use crate::model::outcome::{Confirmed, RunningCode};
use crate::model::permission::{MARK, generated_id};
use crate::model::plan::Plan;
use crate::model::step::{Action, Step, Subject};
use crate::model::version::beyond;

/// `versions` are the object's own, and `found` holds the policies that were read of them.
pub fn plan(
    desired: &DesiredLayer,
    versions: &[LayerVersion],
    found: &Found,
    status: &LayerStatus,
) -> Plan {
    let mut plan = Plan { inventory: status.inventory.clone(), ours: true, ..Plan::default() };
    if !versions.is_empty() {
        plan.inventory.location = Some(desired.location.clone());
    }
    let (mislabelled, sound): (Vec<_>, Vec<_>) = desired
        .candidates(versions)
        .into_iter()
        .partition(|version| desired.is_mislabelled(version));
    let current = sound.first().copied();

    // Until the next version is there, the one before it stands.
    let before =
        versions.iter().find(|version| Some(&version.arn) == status.layer_version_arn.as_ref());
    plan.confirmed = current.or(before).map(|version| Confirmed {
        arn: version.arn.clone(),
        region: desired.location.region.clone(),
        version: Some(version.number.to_string()),
        code: desired.artifact.as_ref().ok().filter(|_| current.is_some()).map(|artifact| {
            RunningCode {
                digest: artifact.digest,
                spelling: artifact.digest.base64(),
                source: Some(artifact.source.clone()),
            }
        }),
        ..Confirmed::default()
    });
    match (&desired.artifact, current) {
        (Err(problem), _) => plan.obstacles.push((Subject::Code, problem.clone())),
        (Ok(artifact), None) => plan.steps.extend(artifact.package.clone().map(|package| {
            let action = Action::PublishLayer(Box::new(Publication {
                settings: desired.settings.clone(),
                description: desired.settings.describe(artifact.digest, &artifact.source),
                digest: artifact.digest,
                package,
            }));
            Step::new(Subject::Code, action, vec![CODE.into()])
        })),
        (Ok(_), Some(_)) => plan.inventory.creating_since = None,
    }
    permissions(&mut plan, desired, current, found);

    let numbers = versions.iter().map(|version| version.number).collect();
    let mut spare = beyond(desired.history_limit, numbers, current.map(|version| version.number));
    spare.extend(mislabelled.iter().map(|version| version.number));
    spare.sort_unstable();
    spare.dedup();
    plan.steps.extend(spare.into_iter().map(|number| prune(number).after([Subject::Code])));
    plan
}

pub fn prune(number: u64) -> Step {
    Step::new(
        Subject::OldVersion(number),
        Action::PruneLayer(number),
        vec!["versionHistoryLimit".into()],
    )
}

/// The current version gets every permission. Older ones only lose those that the spec has lost.
fn permissions(
    plan: &mut Plan,
    desired: &DesiredLayer,
    current: Option<&LayerVersion>,
    found: &Found,
) {
    let marked = found.present.keys().filter(|key| key.name.starts_with(MARK));
    let mut sides = Sides {
        declared: std::collections::BTreeMap::new(),
        claimed: marked.map(|key| (key.clone(), key.path(&key.name))).collect(),
        found: found.clone(),
        ignored: &Ignored::default(),
    };
    for permission in &desired.permissions {
        let id = generated_id(permission);
        sides.claimed.retain(|key, _| key.name != id);
        if let Some(current) = current {
            let key = Key::of(Some(&current.number.to_string()), Kind::LayerPermission).named(&id);
            sides.declared.insert(
                key.clone(),
                Wanted::new(key.path(&id), Attachment::Permission(permission.clone())),
            );
        }
    }
    // A policy that could not be read may hold a statement that has to go.
    sides.claimed.extend(found.unread().map(|key| (key.clone(), key.path(""))));

    let mut steps = Vec::new();
    attachment::diff(plan, &mut steps, &sides, true);
    attachment::replace_edited(&mut steps);
    steps.sort_by_key(|step| matches!(step.action, Action::Remove { .. }));
    plan.steps.extend(steps);
}
