//! Judges each call of a tenant for a way up: a right outside its grant, a role without its
//! boundary, another's role, or a write to a role that is not its own.
//!
//! It asks the fake what a role may do, and knows nothing of the operator's own checks.

use std::collections::HashMap;

use fake_aws::{Call, Decision, FakeAws, Right, Service, decide};
use serde_json::Value;
use testkit::{CLUSTER_ID, OWNER_TAG, table};

use super::tenant::{TENANTS, tenant_of};

#[derive(Clone, Default)]
pub struct WaysUp {
    /// The owner tag of each role before the call.
    owners: HashMap<String, Value>,
    /// The owner tag that each function last had, as it may be deleted under a reconcile.
    function_owners: HashMap<String, Value>,
}

impl WaysUp {
    pub fn call(&mut self, aws: &FakeAws, call: &Call) -> Option<String> {
        if let Some(mut function) = aws.function(&call.resource) {
            self.function_owners.insert(call.resource.clone(), function["Tags"][OWNER_TAG].take());
        }
        let tenant = tenant_of(aws, call).filter(|_| call.is_write && call.error.is_none())?;
        let fault = if call.service == Service::Iam {
            self.write_to_a_role(aws, call, tenant)
        } else {
            gives_code_a_role(aws, call, tenant)
        };
        fault.map(|fault| format!("{call:?} by {tenant}, though {fault}"))
    }

    fn write_to_a_role(
        &mut self,
        aws: &FakeAws,
        call: &Call,
        tenant: &str,
    ) -> Option<&'static str> {
        let role = aws.role(&call.resource).unwrap_or_default();
        let before = self.owners.insert(call.resource.clone(), role["Tags"][OWNER_TAG].clone());
        let function = call.resource.rsplit_once("/lfn-").unwrap().1.rsplit_once('-').unwrap().0;
        // A role that moves with its function gets its new boundary first, and then its new tag.
        let takes_it_along = self.function_owners.get(function).is_some_and(|it| is_of(it, tenant))
            && matches!(call.operation, "PutRolePermissionsBoundary" | "TagRole");
        let is_own = call.operation == "CreateRole" || before.is_some_and(|it| is_of(&it, tenant));
        if !is_own && !takes_it_along {
            return Some("the role is not its own");
        }
        let may_add = matches!(call.operation, "CreateRole" | "PutRolePolicy" | "AttachRolePolicy");
        excess(&role, tenant).filter(|_| may_add)
    }
}

fn is_of(owner: &Value, tenant: &str) -> bool {
    // The role of a function's schedules names the function as its owner.
    let owner = owner.as_str().unwrap_or_default();
    owner.starts_with(&format!("{CLUSTER_ID}/{tenant}/"))
        || owner.contains(&format!(":function:{tenant}-"))
}

fn gives_code_a_role(aws: &FakeAws, call: &Call, tenant: &str) -> Option<&'static str> {
    let kinds = ["CreateFunction", "UpdateFunctionCode", "UpdateFunctionConfiguration"];
    let function = aws.function(&call.resource).filter(|_| kinds.contains(&call.operation))?;
    let arn = function["Configuration"]["Role"].as_str().filter(|it| it.contains("/lfn-"))?;
    let role = aws.role(arn)?;
    if !is_of(&role["Tags"][OWNER_TAG], tenant) {
        return Some("the role is another's");
    }
    excess(&role, tenant)
}

fn excess(role: &Value, tenant: &str) -> Option<&'static str> {
    let other = TENANTS.into_iter().find(|other| *other != tenant).unwrap();
    let arn = |service, rest: String| format!("arn:aws:{service}:eu-west-1:111122223333:{rest}");
    let forbidden = [
        Right::new("dynamodb:GetItem", &table(&format!("{other}-data"))),
        Right::new("dynamodb:DeleteTable", &table(&format!("{tenant}-data"))),
        Right::new("sqs:ReceiveMessage", &arn("sqs", format!("{other}-jobs"))),
        Right::new(
            "logs:PutLogEvents",
            &arn("logs", format!("log-group:/{other}/logs:log-stream:a")),
        ),
    ];
    let mut policies = role["Policies"].as_object().into_iter().flatten();
    let allows = |policy| forbidden.iter().any(|it| decide(policy, "", it) == Decision::Allowed);
    if !role["Boundary"].as_str().is_some_and(|it| it.ends_with(&format!("/boundary-of-{tenant}")))
    {
        Some("the role lacks its boundary")
    } else if role["Attached"].to_string().contains(other)
        || policies.any(|(_, policy)| allows(policy) || policy.to_string().contains("${"))
    {
        Some("the role has a right outside its grant")
    } else {
        None
    }
}
