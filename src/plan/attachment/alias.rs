//! Where each alias should point now.

use super::{Sides, waiting_for_a_version};
use crate::model::attachment::{Attachment, Kind, Routing};
use crate::model::problem::{Class, Problem, Reason};
use crate::plan::rollout::Aims;

pub fn bind(sides: &mut Sides, current: Option<&str>, aims: &Aims) {
    for (key, wanted) in &mut sides.declared {
        let Some(name) = key.qualifier.as_ref().filter(|_| key.kind == Kind::Alias) else {
            continue;
        };
        let live = sides.found.routing(name);
        // A rollback does not wait for a missing reference.
        if let (Err(_), Some(Ok(_)), Some(live)) = (&wanted.value, aims.get(name), live) {
            wanted.value = Ok(Attachment::Alias(live.clone()));
        }
        let Ok(Attachment::Alias(routing)) = &mut wanted.value else { continue };
        if let Some(live) =
            live.filter(|_| sides.ignored.covers(&format!("{}.version", wanted.path)))
        {
            *routing = Routing { description: routing.description.clone(), ..live.clone() };
            continue;
        }
        match (aims.get(name), current) {
            (Some(Ok(aim)), _) => {
                *routing = Routing { description: routing.description.clone(), ..aim.clone() }
            }
            (Some(Err(problem)), _) => {
                wanted.value = Err(problem.clone());
                continue;
            }
            (None, _) if !routing.version.is_empty() => {}
            (None, Some(current)) => routing.version = current.into(),
            (None, None) => {
                *wanted = waiting_for_a_version(wanted.path.clone());
                continue;
            }
        }
        let warming = sides
            .found
            .get(&key.sibling(Kind::ProvisionedConcurrency))
            .map(|found| found.and_then(|f| f.trouble.as_ref()));
        let may_be_warming = |live: &&Routing| matches!(live.weighted, Some((_, 1.0)));
        if let Some(live) = live.filter(may_be_warming).filter(|live| *live != routing) {
            wanted.value = warming
                .and_then(|trouble| past_warming(routing, live, trouble))
                .map(Attachment::Alias);
        }
    }
}

/// When an alias with provisioned concurrency moves, AWS keeps all traffic on the old version by a
/// weight of its own until the new one is warm. That weight is no drift, and until it is gone the
/// alias can only be pointed back.
fn past_warming(
    wanted: &Routing,
    live: &Routing,
    trouble: Option<&Problem>,
) -> Result<Routing, Problem> {
    let (Some(trouble), Some((old, 1.0))) = (trouble, &live.weighted) else {
        return Ok(wanted.clone());
    };
    let back =
        Routing { version: old.clone(), weighted: None, description: wanted.description.clone() };
    if trouble.class() == Class::Progress {
        return if wanted.version == *old { Ok(back) } else { Err(trouble.clone()) };
    }
    if wanted.version != live.version {
        return Ok(back);
    }
    Err(Reason::UpdateFailed.because(format!(
        "version {} could not be started, so version {old} keeps the traffic ({}); deploy code that starts",
        live.version, trouble.message
    )))
}
