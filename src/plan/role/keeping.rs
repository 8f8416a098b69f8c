//! What may still need the rights that the spec has dropped.

use crate::model::attachment::{Found, Key, Kind};
use crate::model::function::Desired;
use crate::model::plan::Plan;
use crate::model::role::derived;
use crate::model::role::pattern::covers_resource;
use crate::model::role::rights::{Right, Rights};
use crate::model::step::Subject;

// Each completes "until …".
pub const NO_OLD_CONTENT: &str =
    "the function and each alias that follows serve the spec's code and configuration";
pub const NO_OLD_ATTACHMENT: &str = "the event sources and destinations that use them are gone";
pub const NEW_RIGHTS_ARE_THERE: &str = "its new rights are in place";

/// Returns the subjects that are open while anything but the spec's content gets traffic. An alias
/// that is pinned, or that someone else moves, is not among them.
pub fn content(desired: &Desired) -> Vec<Subject> {
    let mut subjects =
        vec![Subject::Function, Subject::Configuration, Subject::Code, Subject::PublishedLatest];
    for alias in desired.following.keys().filter(|alias| !desired.leaves_version_of(alias)) {
        let key = Key::of(Some(alias), Kind::Alias);
        let rollout = Subject::Rollout(alias.clone());
        subjects.extend([Subject::Version, Subject::Attachment(key), rollout]);
    }
    subjects
}

/// Whether such an attachment needs rights of the role.
pub fn has_rights(key: &Key) -> bool {
    matches!(key.kind, Kind::Mapping | Kind::InvokeConfig)
}

/// Returns those of `extras` that a mapping or a destination needs as AWS still has it. If one of
/// those could not be read, that may be any.
pub fn for_attachments(
    (plan, desired, found): (&Plan, &Desired, &Found),
    wanted: &Rights,
    extras: &Rights,
) -> Rights {
    if found.unread().any(has_rights) {
        return extras.clone();
    }
    // With the status lost, an entry that waits for a reference may be any mapping that exists.
    let has_gap = desired.attachments.iter().any(|(key, wanted)| has_rights(key) && wanted.has_gap);
    let waits = plan.waits();
    let needs: Rights = (found.present.iter())
        .filter(|(key, _)| has_rights(key))
        .filter(|(key, _)| has_gap || waits.is_open(&Subject::Attachment((*key).clone())))
        .flat_map(|(_, existing)| derived::of_attachment(&desired.location, &existing.value))
        .filter(|need| need.allows() && !wanted.iter().any(|right| serves(right, need)))
        .collect();
    extras.iter().filter(|extra| needs.iter().any(|need| serves(extra, need))).cloned().collect()
}

fn serves(right: &Right, need: &Right) -> bool {
    right.allows()
        && right.action == need.action
        && right.condition == need.condition
        && (right.resource == need.resource || covers_resource(&right.resource, &need.resource))
}

/// Adds to the Allows that are `kept` each Deny of `extras` that may narrow one of them.
pub fn with_denials(mut kept: Rights, extras: &Rights) -> Rights {
    let narrows = |deny: &&Right| kept.iter().any(|it| it.allows() && deny.may_concern(it));
    let denials: Vec<_> =
        extras.iter().filter(|it| !it.allows()).filter(narrows).cloned().collect();
    kept.extend(denials);
    kept
}
