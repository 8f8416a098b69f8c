//! What a status may say of a function's URLs and aliases.

use crate::api::status::{AliasStatus, FunctionStatus};
use crate::model::attachment::{Found, Key, Kind};
use crate::model::function::Desired;
use crate::model::plan::Plan;
use crate::model::step::Subject;

/// What could not be read stays as it was last confirmed.
pub fn url(found: &Found, alias: Option<&str>, before: Option<&String>) -> Option<String> {
    match found.get(&Key::of(alias, Kind::Url)) {
        Ok(url) => url.map(|url| url.handle.clone()),
        Err(_) => before.cloned(),
    }
}

pub fn aliases(
    plan: &Plan,
    desired: &Desired,
    found: &Found,
    status: &FunctionStatus,
) -> Vec<AliasStatus> {
    let declared = desired.attachments.keys().filter(|key| key.kind == Kind::Alias);
    let statuses = declared.filter_map(|key| {
        let name = key.qualifier.as_deref()?;
        let before = status.aliases.iter().find(|alias| alias.name == name);
        let Ok(_) = found.get(key) else {
            return before.map(|before| AliasStatus { up_to_date: false, ..before.clone() });
        };
        let routing = found.routing(name)?;
        Some(AliasStatus {
            name: name.into(),
            version: routing.version.clone(),
            additional_version_weights: routing.weighted.clone().map(|weighted| [weighted].into()),
            url: url(found, Some(name), before.and_then(|alias| alias.url.as_ref())),
            up_to_date: !plan.is_open(&Subject::Attachment(key.clone()))
                && !plan.is_open(&Subject::Rollout(name.into())),
        })
    });
    statuses.collect()
}
