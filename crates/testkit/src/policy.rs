//! `iam/policy.json`, held against the calls that the operator makes.

use std::collections::{BTreeMap, BTreeSet};

use fake_aws::{Call, Decision, Right, decide};
use serde_json::Value;

use super::offline;

/// What a test writes in place of the names in capitals.
const PLACEHOLDERS: [(&str, &str); 3] =
    [("EXECUTION-ROLE-PREFIX", ""), ("ARTIFACT-BUCKET", "*"), ("KEY-ID", "*")];

pub fn current() -> Value {
    serde_json::from_str(include_str!("../../../iam/policy.json")).unwrap()
}

pub fn with_managed_roles() -> Value {
    joined(
        current(),
        serde_json::from_str(include_str!("../../../iam/managed-roles.json")).unwrap(),
    )
}

/// With managed roles too.
pub fn with_triggers() -> Value {
    let triggers = serde_json::from_str(include_str!("../../../iam/triggers.json")).unwrap();
    joined(with_managed_roles(), triggers)
}

/// One policy with the statements of both.
pub fn joined(mut one: Value, mut other: Value) -> Value {
    one["Statement"].as_array_mut().unwrap().append(other["Statement"].as_array_mut().unwrap());
    one
}

/// The output of `lambda-operator policy`. `arguments` are split at spaces.
pub async fn printed(arguments: &str) -> Value {
    let arguments: Vec<_> = ["policy"].into_iter().chain(arguments.split_whitespace()).collect();
    let answer = offline(&arguments, "").await;
    assert_eq!(answer.code, 0, "{}", answer.stderr);
    serde_json::from_str(&answer.stdout).unwrap()
}

pub fn actions(policy: &Value) -> BTreeSet<String> {
    let statements = policy["Statement"].as_array().unwrap().iter();
    statements
        .flat_map(|it| serde_json::from_value::<Vec<String>>(it["Action"].clone()).unwrap())
        .collect()
}

/// The rights that `calls` need and `template` lacks, as "ACTION on RESOURCE". The template is
/// filled in for the account and the partition of each call, as its user would fill it in.
pub fn not_allowed(calls: &[Call], template: &Value) -> BTreeSet<String> {
    let mut needed: BTreeMap<_, BTreeSet<Right>> = BTreeMap::new();
    for call in calls {
        needed.entry((&call.account, call.partition())).or_default().extend(call.rights());
    }
    let mut lacking = BTreeSet::new();
    for ((account, partition), rights) in needed {
        let mut text = template.to_string().replace(fake_aws::ACCOUNT, account);
        text = text.replace("arn:aws:", &format!("arn:{partition}:"));
        for (placeholder, name) in PLACEHOLDERS {
            text = text.replace(placeholder, name);
        }
        let policy = serde_json::from_str(&text).unwrap();
        let denied = rights.iter().filter(|right| decide(&policy, "", right) != Decision::Allowed);
        lacking.extend(denied.map(|right| format!("{} on {}", right.action, right.resource)));
    }
    lacking
}
