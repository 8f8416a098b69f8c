//! What IAM is asked about a call: each action, with its resource and its condition keys.
//!
//! This follows AWS's service authorization reference, and the Lambda developer guide for what
//! Lambda asks of its caller.

use serde_json::Value;

use super::role::LAMBDA;
use crate::Call;
use crate::wire::{Service, items, text};
use crate::world::Scope;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Right {
    pub action: String,
    pub resource: String,
    pub context: Vec<(String, String)>,
    /// Without it the call is answered all the same, but with less.
    pub is_optional: bool,
}

impl Right {
    pub fn new(action: &str, resource: &str) -> Self {
        Self {
            action: action.into(),
            resource: resource.into(),
            context: vec![],
            is_optional: false,
        }
    }

    pub fn with(mut self, key: &str, value: &str) -> Self {
        self.context.push((key.into(), value.into()));
        self
    }

    pub fn value_of(&self, key: &str) -> Option<&str> {
        let found = self.context.iter().find(|(known, _)| known.eq_ignore_ascii_case(key));
        found.map(|(_, value)| value.as_str())
    }

    fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }
}

impl Call {
    pub fn rights(&self) -> Vec<Right> {
        let scope = Scope::new(&self.account, &self.region);
        let own = |service: &str, resource: &str| {
            vec![Right::new(&format!("{service}:{}", self.operation), resource)]
        };
        let rights = match (self.service, self.operation) {
            (Service::Lambda, _) => [self.of_lambda(&scope), self.named_in_body(&scope)].concat(),
            (Service::S3, name) if name.contains("Notification") => self.of_notifications(&scope),
            (Service::S3, "PutObject") => {
                own("s3", &format!("arn:{}:s3:::{}", scope.partition(), self.resource))
            }
            (Service::S3, _) => {
                let version = self.query.iter().any(|(key, _)| key == "versionId");
                let bucket = format!("arn:{}:s3:::{}", scope.partition(), self.labels[0]);
                // S3 tells a missing object from a forbidden one only to those who may list.
                let list = Right::new("s3:ListBucket", &bucket).optional();
                vec![get_object(&scope, &self.resource, version), list]
            }
            (Service::Ecr, _) => {
                let registry = self.body["registryId"].as_str().unwrap_or(&self.account);
                let repository = format!("repository/{}", self.resource);
                own("ecr", &Scope::new(registry, &self.region).arn("ecr", &repository))
            }
            (Service::Logs, "DescribeLogGroups") => own("logs", "*"),
            (Service::Logs, _) => {
                let group = scope.arn("logs", &format!("log-group:{}", self.resource));
                [own("logs", &group), on(&self.body["kmsKeyId"], &["kms:DescribeKey"])].concat()
            }
            (Service::CloudWatch, _) => own("cloudwatch", "*"),
            (Service::Sqs, "DeleteMessageBatch") => {
                vec![Right::new("sqs:DeleteMessage", &self.resource)]
            }
            (Service::Sqs, _) => own("sqs", &self.resource),
            (Service::Sts, "GetCallerIdentity") => Vec::new(),
            (Service::Sts, _) => own("sts", &self.resource),
            (Service::Iam, _) => self.of_iam(),
            (Service::Events, _) => self.of_events(&scope),
            (Service::Scheduler, _) => self.of_scheduler(&scope),
            (Service::Sns, _) => own("sns", &self.resource),
            (Service::ApiGateway, _) => self.of_api_gateway(&scope),
        };
        rights.into_iter().map(|right| right.with("aws:RequestedRegion", &self.region)).collect()
    }

    fn of_iam(&self) -> Vec<Right> {
        let mut right = Right::new(&format!("iam:{}", self.operation), &self.resource);
        let boundary = match self.operation {
            "CreateRole" | "PutRolePermissionsBoundary" => {
                self.body["PermissionsBoundary"].as_str()
            }
            "GetRole"
            | "DeleteRole"
            | "UpdateAssumeRolePolicy"
            | "DeleteRolePermissionsBoundary"
            | "PutRolePolicy"
            | "DeleteRolePolicy"
            | "AttachRolePolicy"
            | "DetachRolePolicy" => self.boundary.as_deref(),
            _ => None,
        };
        if let Some(arn) = boundary {
            right = right.with("iam:PermissionsBoundary", arn);
        }
        if matches!(self.operation, "AttachRolePolicy" | "DetachRolePolicy") {
            right = right.with("iam:PolicyARN", text(&self.body["PolicyArn"]));
        }
        let mut rights = vec![right];
        if self.operation == "CreateRole" && self.body["Tags.member.1.Key"].is_string() {
            rights.push(Right::new("iam:TagRole", &self.resource));
        }
        rights
    }

    fn of_lambda(&self, scope: &Scope) -> Vec<Right> {
        let arn = |resource: String| scope.arn("lambda", &resource);
        let qualifier = self.qualifier().map(|it| format!(":{it}")).unwrap_or_default();
        let function = arn(format!("function:{}{qualifier}", self.resource));
        let operation = self.operation;
        let resource = match operation {
            "ListFunctions"
            | "ListLayerVersions"
            | "ListEventSourceMappings"
            | "CreateEventSourceMapping" => "*".into(),
            "TagResource" | "UntagResource" | "ListTags" => self.labels[0].clone(),
            _ if operation.contains("Layer") => {
                let name_and_version = &self.labels[..self.labels.len().min(2)];
                arn(format!("layer:{}", name_and_version.join(":")))
            }
            _ if operation.ends_with("Mapping") => {
                arn(format!("event-source-mapping:{}", self.labels[0]))
            }
            _ => function,
        };
        let action = if operation == "Invoke" { "InvokeFunction" } else { operation };
        let mut rights = vec![Right::new(&format!("lambda:{action}"), &resource)];
        match operation {
            // Tags come with the answer only if they may be listed.
            "GetFunction" if qualifier.is_empty() => {
                rights.push(Right::new("lambda:ListTags", &resource).optional());
            }
            "CreateFunction" if self.body["Tags"].is_object() => {
                rights.push(Right::new("lambda:TagResource", &resource));
            }
            "CreateEventSourceMapping" if self.body["Tags"].is_object() => {
                rights
                    .push(Right::new("lambda:TagResource", &arn("event-source-mapping:*".into())));
            }
            _ => {}
        }
        rights
    }

    /// Lambda reaches what a request names as its caller.
    fn named_in_body(&self, scope: &Scope) -> Vec<Right> {
        let body = &self.body;
        let code = body.get("Code").or(body.get("Content")).unwrap_or(body);
        let provider =
            &body["CapacityProviderConfig"]["LambdaManagedInstancesCapacityProviderConfig"];
        let signing = ["lambda:GetCodeSigningConfig", "lambda:PutFunctionCodeSigningConfig"];
        let mut rights = [
            on(&body["CodeSigningConfigArn"], &signing),
            on(&provider["CapacityProviderArn"], &["lambda:PassCapacityProvider"]),
            on(&body["KMSKeyArn"], &["kms:CreateGrant", "kms:Decrypt", "kms:Encrypt"]),
            on(&code["SourceKMSKeyArn"], &["kms:DescribeKey", "kms:GenerateDataKey"]),
        ]
        .concat();
        rights.extend(pass_role(&body["Role"], LAMBDA));
        rights.extend(
            items(&body["Layers"]).iter().flat_map(|it| on(it, &["lambda:GetLayerVersion"])),
        );
        rights.extend(of_code(scope, code));
        rights.extend(of_network(body));
        rights.extend(of_runtime(body));
        rights
    }
}

/// The actions on what `member` names. An empty one clears a setting, and names nothing.
fn on(member: &Value, actions: &[&str]) -> Vec<Right> {
    let named = actions.iter().filter(|_| !text(member).is_empty());
    named.map(|action| Right::new(action, text(member))).collect()
}

pub fn pass_role(role: &Value, service: &str) -> Option<Right> {
    Some(on(role, &["iam:PassRole"]).pop()?.with("iam:PassedToService", service))
}

fn get_object(scope: &Scope, bucket_and_key: &str, of_a_version: bool) -> Right {
    let action = if of_a_version { "s3:GetObjectVersion" } else { "s3:GetObject" };
    Right::new(action, &format!("arn:{}:s3:::{bucket_and_key}", scope.partition()))
}

fn of_code(scope: &Scope, code: &Value) -> Vec<Right> {
    if let Some(key) = code["S3Key"].as_str() {
        let object = format!("{}/{key}", text(&code["S3Bucket"]));
        return vec![get_object(scope, &object, code["S3ObjectVersion"].is_string())];
    }
    let Some((host, image)) = text(&code["ImageUri"]).split_once('/') else { return Vec::new() };
    let registry = Scope::new(host.split('.').next().unwrap(), &scope.region);
    let repository = format!("repository/{}", image.split([':', '@']).next().unwrap());
    on(
        &registry.arn("ecr", &repository).into(),
        &["ecr:BatchGetImage", "ecr:GetDownloadUrlForLayer"],
    )
}

fn of_network(body: &Value) -> Vec<Right> {
    let mut rights = Vec::new();
    if !items(&body["VpcConfig"]["SubnetIds"]).is_empty() {
        let actions = [
            "DescribeSecurityGroups",
            "DescribeSubnets",
            "DescribeVpcs",
            "GetSecurityGroupsForVpc",
        ];
        rights.extend(actions.map(|action| Right::new(&format!("ec2:{action}"), "*")));
    }
    for arn in items(&body["FileSystemConfigs"]).iter().map(|mount| text(&mount["Arn"])) {
        rights.push(if arn.contains(":s3files:") {
            Right::new("s3files:ListMountTargets", arn.split("/access-point/").next().unwrap())
        } else {
            Right::new("elasticfilesystem:DescribeMountTargets", arn)
        });
    }
    rights
}

/// Only a customer-managed runtime has an ARN with `runtime/`.
fn of_runtime(body: &Value) -> Option<Right> {
    let (config, version) = (&body["RuntimeConfig"], text(&body["RuntimeVersionArn"]));
    if let Some(runtime) = config["RuntimeArn"].as_str() {
        let alias = format!("{runtime}/alias/{}", text(&config["RuntimeAlias"]));
        return Some(Right::new("lambda:AssociateRuntimeAlias", &alias));
    }
    version.contains(":runtime/").then(|| Right::new("lambda:AssociateRuntimeVersion", version))
}
