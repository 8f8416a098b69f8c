//! `iam/policy.json`, held against the calls that the operator makes.

use std::collections::BTreeSet;

use fake_aws::{Call, Service};
use serde_json::Value;

/// What AWS asks of the caller for a member of a request, besides the call's own action.
pub const IMPLIED: &[(&str, &[&str])] = &[
    ("Role", &["iam:PassRole"]),
    ("Tags", &["lambda:TagResource"]),
    ("Layers", &["lambda:GetLayerVersion"]),
    ("S3Key", &["s3:GetObject", "s3:GetObjectVersion"]),
    ("ImageUri", &["ecr:BatchGetImage", "ecr:GetDownloadUrlForLayer"]),
    (
        "CodeSigningConfigArn",
        &["lambda:GetCodeSigningConfig", "lambda:PutFunctionCodeSigningConfig"],
    ),
    ("CapacityProviderConfig", &["lambda:PassCapacityProvider"]),
    (
        "VpcConfig",
        &[
            "ec2:DescribeSecurityGroups",
            "ec2:DescribeSubnets",
            "ec2:DescribeVpcs",
            "ec2:GetSecurityGroupsForVpc",
        ],
    ),
    ("FileSystemConfigs", &["elasticfilesystem:DescribeMountTargets"]),
    ("KMSKeyArn", &["kms:CreateGrant", "kms:Decrypt", "kms:Encrypt"]),
    ("SourceKMSKeyArn", &["kms:DescribeKey", "kms:GenerateDataKey"]),
];

pub fn current() -> Value {
    serde_json::from_str(include_str!("../../../iam/policy.json")).unwrap()
}

pub fn statements() -> Vec<Value> {
    current()["Statement"].as_array().unwrap().clone()
}

pub fn allowed() -> BTreeSet<String> {
    allowed_by(&current())
}

fn allowed_by(policy: &Value) -> BTreeSet<String> {
    let statements = policy["Statement"].as_array().unwrap().iter();
    let statements = statements.filter(|statement| statement["Effect"] == "Allow");
    statements
        .flat_map(|s| serde_json::from_value::<Vec<String>>(s["Action"].clone()).unwrap())
        .collect()
}

/// The IAM actions that a call of this operation always needs.
pub fn actions_of(service: Service, operation: &str) -> Vec<String> {
    let actions: &[&str] = match operation {
        "GetCallerIdentity" => &[],
        "Invoke" => &["lambda:InvokeFunction"],
        // Tags come with the answer only if they may be listed.
        "GetFunction" => &["lambda:GetFunction", "lambda:ListTags"],
        // S3 tells a missing object from a forbidden one only to those who may list.
        "HeadObject" | "GetObject" => &["s3:GetObject", "s3:GetObjectVersion", "s3:ListBucket"],
        _ => {
            return vec![format!("{}:{operation}", format!("{service:?}").to_lowercase())];
        }
    };
    actions.iter().map(|action| (*action).into()).collect()
}

/// The actions that `calls` need and `policy` lacks.
pub fn not_allowed(calls: &[Call], policy: &Value) -> BTreeSet<String> {
    let needed = calls.iter().flat_map(|call| {
        let has =
            |member: &str| !call.body[member].is_null() || !call.body["Code"][member].is_null();
        let implied = IMPLIED.iter().filter(move |(member, _)| has(member));
        let implied =
            implied.flat_map(|(_, actions)| actions.iter().map(|action| (*action).to_owned()));
        actions_of(call.service, call.operation).into_iter().chain(implied)
    });
    &needed.collect::<BTreeSet<_>>() - &allowed_by(policy)
}
