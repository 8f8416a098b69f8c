//! What a status may say about a function's URLs and aliases.
//!
//! A value is **confirmed** when AWS has shown it. What could not be read in this reconcile stays
//! as it was last confirmed.

use crate::api::status::{AliasStatus, FunctionStatus};
use crate::model::attachment::{Found, Key, Kind};
use crate::model::function::{Desired, Observed};
use crate::model::plan::Plan;
use crate::model::step::Subject;

/// Returns the URL of an alias, or of the function itself. `before` is the one in the status.
pub fn url(found: &Found, alias: Option<&str>, before: Option<&String>) -> Option<String> {
    match found.get(&Key::of(alias, Kind::Url)) {
        Ok(url) => url.map(|url| url.handle.clone()),
        Err(_) => before.cloned(),
    }
}

/// Returns the status of each declared alias that exists.
pub fn aliases(
    plan: &Plan,
    desired: &Desired,
    observed: &Observed,
    status: &FunctionStatus,
) -> Vec<AliasStatus> {
    let declared = desired.attachments.keys().filter(|key| key.kind == Kind::Alias);
    declared.filter_map(|key| alias(plan, key, observed, status)).collect()
}

fn alias(
    plan: &Plan,
    key: &Key,
    observed: &Observed,
    status: &FunctionStatus,
) -> Option<AliasStatus> {
    let found = &observed.attachments;
    let name = key.qualifier.as_deref()?;
    let before = status.aliases.iter().find(|alias| alias.name == name);
    if found.get(key).is_err() {
        return before.map(|before| AliasStatus { up_to_date: false, ..before.clone() });
    }
    let routing = found.routing(name)?;
    let short_digest = match &observed.versions {
        Ok(versions) => {
            versions.get(&routing.version).and_then(|it| Some(it.code.digest?.short(12)))
        }
        Err(_) => {
            before.filter(|it| it.version == routing.version).and_then(|it| it.short_digest.clone())
        }
    };
    Some(AliasStatus {
        short_digest,
        name: name.into(),
        version: routing.version.clone(),
        additional_version_weights: routing.weighted.clone().map(|weighted| [weighted].into()),
        url: url(found, Some(name), before.and_then(|alias| alias.url.as_ref())),
        up_to_date: !plan.is_open(&Subject::Attachment(key.clone()))
            && !plan.is_open(&Subject::Rollout(name.into())),
    })
}
