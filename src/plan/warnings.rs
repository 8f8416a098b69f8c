//! The declared fields that are never sent, or that AWS is known to drop. The status says so, as
//! `Ready` would otherwise vouch for them. A warning that a reconcile cannot check stays.

use super::attachment::warns_of_public_access;
use crate::api::status::FunctionStatus;
use crate::model::attachment::Kind;
use crate::model::code::CODE;
use crate::model::event::EventReason;
use crate::model::function::{Desired, Live, Observed};
use crate::model::role::state::MANAGED_ROLE;
use crate::model::warning::Warning;

/// `is_in_sync` says that nothing is left to send of the code and the configuration.
pub fn without_effect(desired: &Desired, live: &Live, is_in_sync: bool) -> Vec<Warning> {
    let ignored = &desired.policy.ignored;
    let mut warnings = desired.warnings.clone();
    let lacks_key = desired.config.kms_key_arn.is_some() && live.config.kms_key_arn.is_none();
    if lacks_key && is_in_sync && !ignored.covers("kmsKeyArn") {
        let why = "Lambda keeps no key for a function that has nothing to encrypt with it";
        warnings.push(Warning::without_effect("kmsKeyArn", why));
    }
    if ignored.covers(CODE) && desired.packaging.architecture != live.code.packaging.architecture {
        let why = "it changes only with the code, which is in ignoreChanges";
        warnings.push(Warning::without_effect("architectures", why));
    }
    if desired.role.wanted.is_some()
        && ignored.covers("role")
        && desired.config.role != live.config.role
    {
        let why = "the function runs as another role, and role is in ignoreChanges";
        warnings.push(Warning::without_effect(MANAGED_ROLE, why));
    }
    for (alias, _) in desired.rollouts().filter(|(alias, _)| desired.leaves_version_of(alias)) {
        let why = "the alias's version is in ignoreChanges; nothing guards a share that it has";
        warnings.push(Warning::without_effect(&format!("aliases[{alias}].rollout"), why));
    }
    warnings
}

/// Returns the warnings in the status that rest on something which has not been read this time.
/// They would otherwise go, and come back with a second Event.
pub fn not_checked(observed: &Observed, status: &FunctionStatus) -> Vec<Warning> {
    let mut unread = observed.attachments.unread().chain(observed.other_policies.unread());
    let lacks_a_policy = unread.any(|key| key.kind == Kind::Permission);
    let stays =
        |text: &&String| observed.is_partial || (lacks_a_policy && warns_of_public_access(text));
    // Only a new warning gets an Event, so the reason is never shown.
    status
        .warnings
        .iter()
        .filter(stays)
        .map(|it| Warning::new(EventReason::PublicAccess, it))
        .collect()
}
