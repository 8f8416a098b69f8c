//! The rights that a function's wires need, and those of an HTTP API.

use std::collections::BTreeSet;

use super::actions;
use crate::api::status::Location;
use crate::model::attachment::{ApiPart, Declared, Kind};
use crate::model::http_api::{DesiredApi, host_and_path};
use crate::model::partition;
use crate::model::right::{Right, SCHEDULER};
use crate::model::wire::id::WireId;
use crate::model::wire::statement::{bucket_arn, rule_arn};

/// An API's id is not known beforehand, so this stands for it.
const ANY_API: &str = "a1b2c3d4e5";

pub fn of_wires(wires: &Declared, at: &Location) -> BTreeSet<Right> {
    let mut rights = BTreeSet::new();
    for (key, wanted) in wires {
        let Some(wire) = wanted.wire() else { continue };
        let own = actions::of(key.kind).1;
        let mut add = |actions, resource: &str| rights.extend(each(actions, at, resource));
        match WireId::of(key) {
            Some(WireId::Schedule { group, name }) => {
                add(own, &at.arn("scheduler", &format!("schedule/{group}/{name}")));
            }
            Some(WireId::Rule { bus, name }) => add(own, &rule_arn(at, bus, name)),
            Some(WireId::Subscription { topic }) => add(own, topic),
            Some(WireId::Notification { bucket, .. }) => add(own, &bucket_arn(at, bucket)),
            Some(WireId::Route { api, .. }) => add(own, &path(at, &format!("apis/{api}/routes"))),
            None => add(own, &path(at, &format!("apis/{ANY_API}/routes"))),
        }
        match wire.schedule().and_then(|schedule| schedule.role_arn.as_ref()) {
            Some(role) => rights.extend(
                each(actions::PASS_ROLE, at, role).map(|it| Right { passed_to: SCHEDULER, ..it }),
            ),
            None => add(actions::of(Kind::Permission).1, &wire.target),
        }
    }
    rights
}

pub fn of_api(desired: &DesiredApi) -> BTreeSet<Right> {
    let at = &desired.location;
    let mut rights = BTreeSet::new();
    let mut add = |actions, resource: &str| rights.extend(each(actions, at, resource));
    add(&["apigateway:GET", "apigateway:POST"], &path(at, "apis"));
    add(actions::API_GATEWAY, &path(at, &format!("apis/{ANY_API}")));
    add(actions::TAG_API, &path(at, &format!("tags/{ANY_API}")));
    for key in desired.attachments.keys().filter(|key| !key.is_placeholder()) {
        if key.kind == Kind::OfApi(ApiPart::Mapping) {
            let host = host_and_path(key).0;
            add(actions::API_GATEWAY, &path(at, &format!("domainnames/{host}/apimappings")));
        }
    }
    if desired.config.access_log_settings.is_some() {
        add(actions::ACCESS_LOGS, "*");
    }
    rights
}

fn each(
    actions: &'static [&'static str],
    at: &Location,
    resource: &str,
) -> impl Iterator<Item = Right> {
    actions.iter().map(move |action| Right::new(action, &at.region, resource))
}

fn path(Location { region, .. }: &Location, path: &str) -> String {
    format!("arn:{}:apigateway:{region}::/{path}", partition::of(region))
}
