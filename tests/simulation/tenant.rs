//! Two tenants of one AWS account, and what their grants allow.
//!
//! Each has a namespace, and an `AWSAccount` with a role of its own. The roles may do anything, so
//! only the operator keeps the tenants apart, and a call's credentials tell whose it is.

use fake_aws::{Call, External, FakeAws, Service};
use serde_json::{Value, json};
use testkit::{policy_of, with};

use super::api_server::{ACCOUNTS, Id};
use super::delivery::SERVICES;
use super::world::World;

pub const TENANTS: [&str; 2] = ["shop", "bank"];

/// The name of a function that `admit_with_roles` grants to both.
pub const SHARED: &str = "shared";

pub fn admit(w: &World, tenant: &str) {
    admit_with(w, tenant, json!({}));
}

/// Each has a boundary of its own that allows everything, so that only the grant is in its way.
/// `executionRoles` would cover every managed role, if those could be borrowed.
pub fn admit_with_roles(w: &World, tenant: &str) {
    admit_with(w, tenant, for_roles(w, tenant));
}

/// Both may have rules on the bus shop, and routes under their own names on anyone's API.
pub fn admit_with_triggers(w: &World, tenant: &str) {
    let own = format!("{tenant}-*");
    let more = json!({
        "triggers": {
            "buckets": [own],
            "topics": [w.aws.external_arn(External::Topic, &own)],
            "eventBuses": [{"name": "shop", "sources": [format!("{tenant}.*")]}],
        },
        "httpApis": {
            "names": [own], "ids": ["*"], "routeKeys": [format!("GET /{tenant}/*")],
            "domains": [format!("api.shop.example/{tenant}")],
        },
    });
    admit_with(w, tenant, with(for_roles(w, tenant), more));
}

fn for_roles(w: &World, tenant: &str) -> Value {
    let own = |service, kind| format!("arn:aws:{service}:*:111122223333:{kind}{tenant}-*");
    let roles = json!({
        "permissionsBoundary": w.aws.add_policy(&format!("boundary-of-{tenant}"), policy_of("*", "*")),
        "resources": [own("dynamodb", "table/"), own("sqs", "")],
        "actions": ["dynamodb:Get*"],
        "managedPolicyArns": [w.aws.policy_arn(&format!("{tenant}-*"))],
    });
    json!({
        "managedRoles": roles,
        "functionNames": [format!("{tenant}-*"), SHARED],
        "executionRoles": [w.aws.role_arn(&format!("{tenant}-*")), w.aws.role_arn("lambda-operator/*")],
    })
}

fn admit_with(w: &World, tenant: &str, more: Value) {
    let names = [format!("{tenant}-*")];
    w.aws.add_role(&format!("{tenant}-app"));
    let grant = json!({
        "namespaces": [tenant],
        "functionNames": names,
        "layerNames": names,
        "executionRoles": [w.aws.role_arn(&names[0])],
        "logGroupNames": [format!("/{tenant}/*")],
    });
    let spec = json!({
        "roleArn": w.aws.add_assumable_role(&format!("operator-for-{tenant}"), None),
        "grants": [with(grant, more)],
    });
    w.apply(Id::new(ACCOUNTS, "", tenant), spec);
}

pub fn tenant_of(aws: &FakeAws, call: &Call) -> Option<&'static str> {
    let caller = aws.session_arn(&call.access_key)?;
    TENANTS.into_iter().find(|tenant| caller.contains(&format!("/operator-for-{tenant}/")))
}

/// In the description of each object that names another tenant's function or layer. It may use the
/// other's account too, so its credentials would not give it away.
pub const INTRUDER: &str = "intruder";

/// Judges a write that has just been made, without the operator's own code for grants. `resource`
/// is the call's, or for a mapping the name of its function.
pub fn is_granted(tenant: &str, aws: &FakeAws, call: &Call, resource: &str) -> bool {
    let own = format!("{tenant}-");
    // `ways_up.rs` judges managed roles, and whatever runs as one.
    let is_own_role = |role: &str| {
        [own.clone(), format!("lambda-operator/lfn-{resource}-")]
            .iter()
            .any(|start| role.starts_with(&aws.role_arn(start)))
    };
    if call.service == Service::Iam {
        return true;
    }
    if SERVICES.contains(&call.service) {
        let other = TENANTS.into_iter().find(|other| *other != tenant).unwrap();
        let said = format!("{resource} {}", call.body);
        return !["-", "."].iter().any(|end| said.contains(&format!("{other}{end}")));
    }
    if call.service == Service::Logs {
        let groups = [format!("/{tenant}/"), format!("/aws/lambda/{own}")];
        return groups.iter().any(|start| call.resource.starts_with(start));
    }
    let gives_code = call.operation == "UpdateFunctionCode" && call.error.is_none();
    let live = aws.function(&call.resource).filter(|_| gives_code).unwrap_or_default();
    let roles = [&call.body["Role"], &live["Configuration"]["Role"]];
    !call.body.to_string().contains(INTRUDER)
        && (resource.starts_with(&own) || resource == SHARED)
        && roles.iter().filter_map(|role| role.as_str()).all(is_own_role)
}
