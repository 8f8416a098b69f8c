//! Where each alias should point.
//!
//! An alias **follows** the current version if the spec names no version for it. If it has a
//! rollout, that may give it another target on the way there.

use super::comparison::Comparison;
use super::version::not_published;
use crate::model::attachment::{Attachment, Found, Key, Kind, Routing};
use crate::model::problem::{Class, Problem, Reason};
use crate::plan::rollout::AliasTargets;

/// Fills in the routing of each declared alias, or blocks the alias if it has none yet.
pub fn resolve_routing(comparison: &mut Comparison, current: Option<&str>, targets: &AliasTargets) {
    for (key, wanted) in &mut comparison.declared {
        let (Kind::Alias, Some(name)) = (key.kind, &key.qualifier) else {
            continue;
        };
        let live = comparison.found.routing(name);
        let target = targets.get(name);
        // A rollback does not wait for a missing reference.
        if let (Err(_), Some(Ok(_)), Some(live)) = (&wanted.value, target, live) {
            wanted.value = Ok(Attachment::Alias(live.clone()));
        }
        let Ok(Attachment::Alias(declared)) = &wanted.value else {
            continue;
        };
        if let Some(live) = live
            && comparison.ignored.covers(&format!("{}.version", wanted.path))
        {
            wanted.value = Ok(Attachment::Alias(with_traffic_of(declared, live)));
            continue;
        }

        let routing = match (target, current) {
            (Some(Ok(target)), _) => Ok(with_traffic_of(declared, target)),
            (Some(Err(problem)), _) => Err(problem.clone()),
            (None, _) if !declared.version.is_empty() => Ok(declared.clone()),
            (None, Some(current)) => Ok(Routing { version: current.into(), ..declared.clone() }),
            (None, None) => {
                *wanted = not_published(wanted.path.clone());
                continue;
            }
        };
        wanted.value = routing
            .and_then(|routing| allow_for_warm_up(routing, live, key, &comparison.found))
            .map(Attachment::Alias);
    }
}

fn with_traffic_of(declared: &Routing, other: &Routing) -> Routing {
    Routing { description: declared.description.clone(), ..other.clone() }
}

/// Returns the routing that can be written in place of `wanted` while a version warms up.
///
/// When an alias with provisioned concurrency moves, AWS keeps all traffic on the old version, by a
/// weight of its own, until the new one is warm. That weight is not drift, and until it is gone the
/// alias can only be pointed back.
fn allow_for_warm_up(
    wanted: Routing,
    live: Option<&Routing>,
    alias: &Key,
    found: &Found,
) -> Result<Routing, Problem> {
    let Some(live @ Routing { weighted: Some((old, 1.0)), .. }) = live else {
        return Ok(wanted);
    };
    if *live == wanted {
        return Ok(wanted);
    }
    let provisioned = found.get(&alias.sibling(Kind::ProvisionedConcurrency))?;
    let Some(trouble) = provisioned.and_then(|provisioned| provisioned.trouble.as_ref()) else {
        return Ok(wanted);
    };

    let back = Routing { version: old.clone(), weighted: None, description: wanted.description };
    if trouble.class() == Class::Progress {
        return if wanted.version == *old { Ok(back) } else { Err(trouble.clone()) };
    }
    if wanted.version != live.version {
        return Ok(back);
    }
    Err(Reason::UpdateFailed.because(format!(
        "version {} could not be started, so version {old} keeps the traffic ({}); deploy code \
         that starts",
        live.version, trouble.message
    )))
}
