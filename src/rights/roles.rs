//! The two policies that managed roles take: what the operator may do to them, and a permissions
//! boundary to start from.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::actions;
use super::policy::{OPERATOR_ROLE, Scope, with_version};
use crate::model::right::LAMBDA;
use crate::model::role::table::{self, Line};

/// The name of the boundary, unless another is given.
pub const BOUNDARY: &str = "lambda-operator-boundary";

/// What would let a function's code reach beyond its role. These are denied outright, as a
/// resource's own policy can give a role what its boundary merely leaves out.
const WAYS_UP: [&str; 12] = [
    "iam:*",
    "lambda:Add*",
    "lambda:Create*",
    "lambda:Delete*",
    "lambda:Publish*",
    "lambda:Put*",
    "lambda:Remove*",
    "lambda:TagResource",
    "lambda:UntagResource",
    "lambda:Update*",
    "organizations:*",
    "sts:AssumeRole",
];

/// Returns what the operator's role, or an `AWSAccount`'s, needs besides its usual policy.
pub fn operator(scope: &Scope, boundaries: &[String]) -> Value {
    let [on_the_path, _] = scope.managed_roles();
    with_version(vec![
        json!({
            "Sid": "ChangeRolesOnlyUnderTheBoundary",
            "Effect": "Allow",
            "Action": actions::CHANGE_ROLE,
            "Resource": on_the_path,
            "Condition": {"ArnEquals": {"iam:PermissionsBoundary": boundaries}},
        }),
        json!({
            "Sid": "MarkTheirOwners",
            "Effect": "Allow",
            "Action": actions::TAG_ROLE,
            "Resource": on_the_path,
        }),
        json!({
            "Sid": "ReadRolesWhichHaveNoPathWhileMissing",
            "Effect": "Allow",
            "Action": actions::READ_ROLE,
            "Resource": scope.managed_roles(),
        }),
        json!({
            "Sid": "PassThemToLambda",
            "Effect": "Allow",
            "Action": actions::PASS_ROLE,
            "Resource": on_the_path,
            "Condition": {"StringEquals": {"iam:PassedToService": LAMBDA}},
        }),
    ])
}

/// Returns a boundary that allows each derived right and each set of `access`, on any resource.
pub fn boundary(scope: &Scope) -> Value {
    let allowed: BTreeSet<_> = table::allowed().iter().flat_map(Line::full_actions).collect();
    let mut statements = vec![
        json!({"Sid": "DerivedAndAccess", "Effect": "Allow", "Action": allowed, "Resource": "*"}),
        json!({"Sid": "NoWayUp", "Effect": "Deny", "Action": WAYS_UP, "Resource": "*"}),
        json!({
            "Sid": "NotTheOperatorsQueues",
            "Effect": "Deny",
            "Action": ["sqs:*"],
            "Resource": scope.own("sqs", &format!("{OPERATOR_ROLE}*")),
        }),
    ];
    let objects = |bucket| format!("arn:{}:s3:::{bucket}/*", scope.partition);
    let artifacts: BTreeSet<_> = scope.buckets.iter().map(objects).collect();
    if !artifacts.is_empty() {
        statements.push(json!({
            "Sid": "NotTheCodeOfFunctions",
            "Effect": "Deny",
            "Action": ["s3:DeleteObject*", "s3:PutObject*"],
            "Resource": artifacts,
        }));
    }
    with_version(statements)
}
