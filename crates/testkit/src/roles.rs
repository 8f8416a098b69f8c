//! Specs with a managed role, and what the fake says that such a role may do.

use fake_aws::{FakeAws, Right};
use serde_json::{Value, json};

use super::specs::{BUCKET, with};

pub const BOUNDARY: &str = "arn:aws:iam::111122223333:policy/lambda-operator-boundary";

/// Creates the policy in `iam/boundary.json` under this name, and returns its ARN.
pub fn add_boundary(aws: &FakeAws, name: &str) -> String {
    let text = include_str!("../../../iam/boundary.json").replace("ARTIFACT-BUCKET", BUCKET);
    aws.add_policy(name, serde_json::from_str(&text).unwrap())
}

/// Gives a spec this `managedRole` in place of its role.
pub fn managed(spec: Value, role: Value) -> Value {
    let mut spec = with(spec, json!({"role": null}));
    spec["managedRole"] = role;
    spec
}

pub fn table(name: &str) -> String {
    format!("arn:aws:dynamodb:eu-west-1:111122223333:table/{name}")
}

/// A `managedRole` that reads these tables.
pub fn reading(tables: &[&str]) -> Value {
    let entry = |name: &&str| json!({"resource": table(name), "allow": ["read"]});
    json!({"access": tables.iter().map(entry).collect::<Vec<_>>()})
}

/// The role that the function has in AWS.
pub fn role_of(aws: &FakeAws, function: &str) -> String {
    aws.function(function).unwrap()["Configuration"]["Role"].as_str().unwrap().into()
}

pub fn role_name(arn: &str) -> &str {
    arn.rsplit('/').next().unwrap()
}

pub fn may_read(aws: &FakeAws, role: &str, name_of_table: &str) -> bool {
    aws.role_allows(role, &Right::new("dynamodb:GetItem", &table(name_of_table)))
}

pub fn policy_of(action: &str, resource: &str) -> Value {
    let statement = json!({"Effect": "Allow", "Action": action, "Resource": resource});
    json!({"Version": "2012-10-17", "Statement": [statement]})
}

/// Puts an inline policy on a role, as someone at the console.
pub fn put_role_policy(aws: &FakeAws, role: &str, name: &str, document: &Value) {
    let input = json!({
        "RoleName": role_name(role), "PolicyName": name, "PolicyDocument": document.to_string(),
    });
    aws.console("PutRolePolicy", input);
}
