//! The IAM actions, by the feature that needs them. The policy and `doctor` both take them from
//! here, so neither can know an action that the other lacks.

use crate::model::attachment::Kind;
use crate::model::wire::kind::WireKind;

pub const FUNCTION: &[&str] = &[
    "lambda:CreateFunction",
    "lambda:GetFunction",
    "lambda:ListTags",
    "lambda:TagResource",
    "lambda:UntagResource",
    "lambda:UpdateFunctionCode",
    "lambda:UpdateFunctionConfiguration",
];

/// Also deletes a version.
pub const DELETE: &[&str] = &["lambda:DeleteFunction"];

pub const PUBLISH: &[&str] = &["lambda:ListVersionsByFunction", "lambda:PublishVersion"];

pub const READ_VERSION: &[&str] = &["lambda:GetFunction"];

/// Provisioned concurrency shows whether AWS has set an alias's weight itself.
pub const READ_SPLIT_ALIAS: &[&str] = &["lambda:GetProvisionedConcurrencyConfig"];

/// A version that an alias or provisioned concurrency uses is kept.
pub const LIST_USES: &[&str] = &["lambda:ListAliases", "lambda:ListProvisionedConcurrencyConfigs"];

pub const SMOKE_TEST: &[&str] = &["lambda:InvokeFunction"];

/// Composite alarms are returned only to those who may describe every alarm.
pub const ALARMS: &[&str] = &["cloudwatch:DescribeAlarms"];

/// Without it, an alarm that rings only between two reads is missed.
pub const ALARM_HISTORY: &[&str] = &["cloudwatch:DescribeAlarmHistory"];

pub const ANALYSIS: &[&str] = &["cloudwatch:GetMetricData"];

pub const SWEEP: &[&str] = &["lambda:ListFunctions"];

pub const READ_POLICY: &[&str] = &["lambda:GetPolicy"];

pub const NOTICES: &[&str] = &["sqs:DeleteMessage", "sqs:GetQueueUrl", "sqs:ReceiveMessage"];

pub const CREATE_MAPPING: &[&str] = &["lambda:CreateEventSourceMapping"];

/// Every deletion looks for mappings, which would outlive their function.
pub const LIST_MAPPINGS: &[&str] = &["lambda:ListEventSourceMappings"];

pub const LIST_LOG_GROUPS: &[&str] = &["logs:DescribeLogGroups"];

pub const DELETE_LOG_GROUP: &[&str] = &["logs:DeleteLogGroup"];

pub const PUBLISH_LAYER: &[&str] = &["lambda:PublishLayerVersion"];

pub const LIST_LAYER: &[&str] = &["lambda:ListLayerVersions"];

pub const DELETE_LAYER: &[&str] = &["lambda:DeleteLayerVersion"];

pub const READ_ROLE: &[&str] =
    &["iam:GetRole", "iam:GetRolePolicy", "iam:ListAttachedRolePolicies", "iam:ListRolePolicies"];

/// IAM can confine these to roles that have a given permissions boundary.
pub const CHANGE_ROLE: &[&str] = &[
    "iam:AttachRolePolicy",
    "iam:CreateRole",
    "iam:DeleteRole",
    "iam:DeleteRolePolicy",
    "iam:DetachRolePolicy",
    "iam:PutRolePermissionsBoundary",
    "iam:PutRolePolicy",
    "iam:UpdateAssumeRolePolicy",
];

pub const TAG_ROLE: &[&str] = &["iam:TagRole", "iam:UntagRole"];

/// Without it, a schedule whose claim was lost is not found again.
pub const LIST_SCHEDULES: &[&str] = &["scheduler:ListSchedules"];

pub const API_GATEWAY: &[&str] =
    &["apigateway:DELETE", "apigateway:GET", "apigateway:PATCH", "apigateway:POST"];

pub const TAG_API: &[&str] = &["apigateway:DELETE", "apigateway:POST"];

/// API Gateway sets up the delivery of access logs as its caller.
pub const ACCESS_LOGS: &[&str] = &[
    "logs:CreateLogDelivery",
    "logs:DeleteLogDelivery",
    "logs:DescribeLogGroups",
    "logs:DescribeResourcePolicies",
    "logs:GetLogDelivery",
    "logs:ListLogDeliveries",
    "logs:PutResourcePolicy",
    "logs:UpdateLogDelivery",
];

// Lambda asks the rest of its caller, for what a request names.

pub const PASS_ROLE: &[&str] = &["iam:PassRole"];

pub const USE_LAYER: &[&str] = &["lambda:GetLayerVersion"];

pub const ZIP: &[&str] = &["s3:GetObject", "s3:GetObjectVersion"];

/// S3 tells a missing object from a forbidden one only to those who may list.
pub const BUCKET: &[&str] = &["s3:ListBucket"];

pub const IMAGE: &[&str] = &["ecr:BatchGetImage", "ecr:GetDownloadUrlForLayer"];

pub const SIGNING_CONFIG: &[&str] =
    &["lambda:GetCodeSigningConfig", "lambda:PutFunctionCodeSigningConfig"];

pub const CAPACITY_PROVIDER: &[&str] = &["lambda:PassCapacityProvider"];

pub const RUNTIME_ALIAS: &[&str] = &["lambda:AssociateRuntimeAlias"];

pub const RUNTIME_VERSION: &[&str] = &["lambda:AssociateRuntimeVersion"];

pub const NETWORK: &[&str] = &[
    "ec2:DescribeSecurityGroups",
    "ec2:DescribeSubnets",
    "ec2:DescribeVpcs",
    "ec2:GetSecurityGroupsForVpc",
];

pub const EFS: &[&str] = &["elasticfilesystem:DescribeMountTargets"];

pub const S3_FILES: &[&str] = &["s3files:ListMountTargets"];

pub const KEY_OF_VARIABLES: &[&str] = &["kms:CreateGrant", "kms:Decrypt", "kms:Encrypt"];

pub const KEY_OF_ZIP: &[&str] = &["kms:DescribeKey", "kms:GenerateDataKey"];

pub const KEY_OF_LOGS: &[&str] = &["kms:DescribeKey"];

pub const ASSUME: &[&str] = &["sts:AssumeRole"];

/// Pod Identity's sessions have tags that pass on to each role that they assume.
pub const TAG_SESSION: &[&str] = &["sts:TagSession"];

pub const DOCTOR: &[&str] = &["iam:GetRole", "iam:SimulatePrincipalPolicy"];

/// What the actions of an attachment are on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum On {
    /// The function, whichever alias is meant.
    Function,
    /// The alias that the attachment belongs to, or else the function.
    Alias,
    Version,
    Mapping,
    LogGroup,
    LayerVersion,
    /// Something in another service, which has a policy of its own.
    Elsewhere,
}

/// Returns the actions that read, put and remove one kind of attachment.
pub fn of(kind: Kind) -> (On, &'static [&'static str]) {
    match kind {
        Kind::LogGroup => (
            On::LogGroup,
            &[
                "logs:AssociateKmsKey",
                "logs:CreateLogGroup",
                "logs:DeleteRetentionPolicy",
                "logs:DisassociateKmsKey",
                "logs:PutRetentionPolicy",
            ],
        ),
        Kind::Alias => (
            On::Function,
            &["lambda:CreateAlias", "lambda:DeleteAlias", "lambda:GetAlias", "lambda:UpdateAlias"],
        ),
        Kind::CodeSigning => (
            On::Function,
            &[
                "lambda:DeleteFunctionCodeSigningConfig",
                "lambda:GetFunctionCodeSigningConfig",
                "lambda:PutFunctionCodeSigningConfig",
            ],
        ),
        Kind::RuntimeManagement => (
            On::Function,
            &["lambda:GetRuntimeManagementConfig", "lambda:PutRuntimeManagementConfig"],
        ),
        Kind::Recursion => (
            On::Function,
            &["lambda:GetFunctionRecursionConfig", "lambda:PutFunctionRecursionConfig"],
        ),
        Kind::Tag => (On::Function, &["lambda:TagResource", "lambda:UntagResource"]),
        Kind::ReservedConcurrency => {
            (On::Function, &["lambda:DeleteFunctionConcurrency", "lambda:PutFunctionConcurrency"])
        }
        Kind::ProvisionedConcurrency => (
            On::Alias,
            &[
                "lambda:DeleteProvisionedConcurrencyConfig",
                "lambda:GetProvisionedConcurrencyConfig",
                "lambda:PutProvisionedConcurrencyConfig",
            ],
        ),
        Kind::Scaling => {
            (On::Version, &["lambda:GetFunctionScalingConfig", "lambda:PutFunctionScalingConfig"])
        }
        Kind::InvokeConfig => (
            On::Alias,
            &[
                "lambda:DeleteFunctionEventInvokeConfig",
                "lambda:GetFunctionEventInvokeConfig",
                "lambda:PutFunctionEventInvokeConfig",
            ],
        ),
        Kind::Url => (
            On::Alias,
            &[
                "lambda:CreateFunctionUrlConfig",
                "lambda:DeleteFunctionUrlConfig",
                "lambda:GetFunctionUrlConfig",
                "lambda:UpdateFunctionUrlConfig",
            ],
        ),
        Kind::Permission => {
            (On::Alias, &["lambda:AddPermission", "lambda:GetPolicy", "lambda:RemovePermission"])
        }
        Kind::Mapping | Kind::MappingTag => (
            On::Mapping,
            &[
                "lambda:DeleteEventSourceMapping",
                "lambda:GetEventSourceMapping",
                "lambda:ListTags",
                "lambda:TagResource",
                "lambda:UntagResource",
                "lambda:UpdateEventSourceMapping",
            ],
        ),
        Kind::LayerPermission => (
            On::LayerVersion,
            &[
                "lambda:AddLayerVersionPermission",
                "lambda:GetLayerVersionPolicy",
                "lambda:RemoveLayerVersionPermission",
            ],
        ),
        Kind::ScheduleRole => (On::Elsewhere, CHANGE_ROLE),
        Kind::Wire(kind) => (On::Elsewhere, of_wire(kind)),
        Kind::OfApi(_) => (On::Elsewhere, API_GATEWAY),
    }
}

pub fn of_wire(kind: WireKind) -> &'static [&'static str] {
    match kind {
        WireKind::Schedule => &[
            "scheduler:CreateSchedule",
            "scheduler:DeleteSchedule",
            "scheduler:GetSchedule",
            "scheduler:UpdateSchedule",
        ],
        WireKind::Rule => &[
            "events:DeleteRule",
            "events:DescribeRule",
            "events:ListTargetsByRule",
            "events:PutRule",
            "events:PutTargets",
            "events:RemoveTargets",
        ],
        WireKind::Subscription => &[
            "sns:GetSubscriptionAttributes",
            "sns:ListSubscriptionsByTopic",
            "sns:SetSubscriptionAttributes",
            "sns:Subscribe",
            "sns:Unsubscribe",
        ],
        WireKind::Notification => &["s3:GetBucketNotification", "s3:PutBucketNotification"],
        WireKind::Route => API_GATEWAY,
    }
}

/// Whether an action is one that only wires and HTTP APIs need.
pub fn is_for_triggers(action: &str) -> bool {
    let mut all = WireKind::all().flat_map(of_wire).chain(LIST_SCHEDULES).chain(ACCESS_LOGS);
    all.any(|known| *known == action) && !LIST_LOG_GROUPS.contains(&action)
}

/// Whether an action changes nothing, and gives nobody a right.
pub fn only_reads(action: &str) -> bool {
    let name = action.split_once(':').map_or(action, |(_, name)| name);
    let verbs = ["GET", "Get", "List", "Describe", "BatchGet", "Decrypt", "Simulate"];
    verbs.iter().any(|verb| name.starts_with(verb))
}
