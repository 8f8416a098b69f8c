//! What SAM, CloudFormation, the Serverless Framework, Terraform, ACK and Crossplane call things.
//!
//! Names are compared without case and punctuation, so one spelling stands for all of them.

/// Their names for a field, a field of ours that tells where the advice applies, and the advice.
pub const FIELDS: &[(&str, &str, &str)] = &[
    // A function or a layer.
    (
        "environment environmentVariables variables envVars",
        "env",
        "write env, as a list such as [{name: STAGE, value: prod}]",
    ),
    (
        "events event triggers",
        "eventSources",
        "write eventSources for queues and streams, or schedules, eventRules, snsSubscriptions, \
         s3Notifications or httpRoutes",
    ),
    (
        "eventSourceMapping eventSourceMappings sqs kinesis dynamodb stream kafka msk",
        "eventSources",
        "write eventSources, as a list such as [{name: orders, eventSourceArn: ARN}]",
    ),
    (
        "schedule cron",
        "schedules",
        "write schedules, as a list such as [{name: nightly, scheduleExpression: rate(1 day)}]",
    ),
    ("sns topic", "snsSubscriptions", "write snsSubscriptions, as a list of {name, topicArn}"),
    ("s3 bucket", "s3Notifications", "write s3Notifications as a list, or code.s3 for a zip"),
    (
        "eventBridge cloudWatchEvent",
        "eventRules",
        "write eventRules, as a list of {name, eventPattern}",
    ),
    (
        "http httpApi api routes",
        "httpRoutes",
        "write httpRoutes for the routes of an HTTPAPI, or url for plain HTTP",
    ),
    ("allowedTriggers", "permissions", "write permissions, for a trigger that is made elsewhere"),
    ("schedule rate cron expression", "scheduleExpression", "write scheduleExpression"),
    ("timezone timeZone", "scheduleExpressionTimezone", "write scheduleExpressionTimezone"),
    (
        "timezone scheduleExpressionTimezone",
        "eventPattern",
        "a rule runs in UTC, so write this entry under schedules",
    ),
    ("filterPrefix filterSuffix filter rules", "prefix", "write prefix and suffix"),
    ("state", "enabled", "write enabled: true or false"),
    ("pattern", "eventPattern", "write eventPattern"),
    ("path method route", "routeKey", "write routeKey, such as GET /orders/{id}"),
    ("authType auth", "authorizationType", "write authorizationType"),
    ("routes", "apiName", "write each route under httpRoutes, in the function that serves it"),
    ("name", "functionName", "write functionName, or leave it to metadata.name"),
    ("name", "layerName", "write layerName, or leave it to metadata.name"),
    (
        "codeUri contentUri content filename package artifact path sourcePath source",
        "code",
        "write code, with one of s3, inline, configMap or sourceRef, or image for a function; name \
         a folder of source in the annotation lambda-operator.dev/source",
    ),
    ("inlineCode zipFile", "code", "write code.inline, with each file's text under its name"),
    ("s3Bucket s3Key s3ObjectVersion", "code", "write code.s3, with bucket, key and version"),
    ("imageUri image", "handler", "write code.image.uri"),
    ("sourceCodeHash codeSha256 autoPublishCodeSha256", "code", "write code.sha256"),
    ("packageType", "code", "remove it, as the package type follows from code"),
    ("memory", "memorySize", "write memorySize, in MB"),
    ("timeoutSeconds", "timeout", "write timeout, in seconds"),
    ("architecture arch", "architectures", "write architectures, as a list such as [arm64]"),
    ("ephemeralStorageSize", "ephemeralStorage", "write ephemeralStorage.size"),
    ("roleArn executionRole executionRoleArn lambdaRole iamRole", "role", "write role"),
    (
        "policies iamRoleStatements iam",
        "role",
        "write managedRole, with access or statements, or give these to the role that role names",
    ),
    (
        "permissionsBoundary assumeRolePolicyDocument",
        "role",
        "give these to the IAM role that role names; a managedRole gets both from the operator",
    ),
    ("notAction notResource", "condition", "name what is allowed, and add a Deny for the rest"),
    ("policies", "managedPolicyArns", "write access, statements or managedPolicyArns"),
    (
        "permissionsBoundary",
        "statements",
        "remove it, as the boundary comes from --role-boundary or from the AWSAccount's grant",
    ),
    (
        "roleRef roleSelector kmsKeyRef",
        "references",
        "read the ARN with an entry of references, and write $(refs.NAME) in its place",
    ),
    (
        "vpc vpcSubnetIds vpcSecurityGroupIds",
        "vpcConfig",
        "write vpcConfig, with subnetIds and securityGroupIds",
    ),
    (
        "deadLetterQueue deadLetterTargetArn onError",
        "deadLetterConfig",
        "write deadLetterConfig.targetArn",
    ),
    ("tracing tracingMode", "tracingConfig", "write tracingConfig: {mode: Active}"),
    (
        "reservedConcurrency concurrency",
        "reservedConcurrentExecutions",
        "write reservedConcurrentExecutions",
    ),
    (
        "provisionedConcurrency provisionedConcurrencyConfig",
        "aliases",
        "write provisionedConcurrentExecutions in an entry of aliases",
    ),
    (
        "autoPublishAlias alias",
        "aliases",
        "write aliases, such as [{name: live}]; an alias with no version follows each new one",
    ),
    (
        "deploymentPreference deploymentSettings",
        "aliases",
        "write rollout in an entry of aliases, with steps and alarms",
    ),
    ("versionFunctions versionFunction", "publish", "write publish"),
    (
        "functionUrlConfig functionUrl createLambdaFunctionUrl",
        "url",
        "write url, such as {authType: AWS_IAM}",
    ),
    (
        "functionEventInvokeConfig destinations maximumEventAge",
        "eventInvokeConfig",
        "write eventInvokeConfig, with maximumRetryAttempts, maximumEventAgeInSeconds and \
         destinationConfig",
    ),
    (
        "logRetentionInDays logRetention cloudwatchLogsRetentionInDays",
        "managedLogGroup",
        "write managedLogGroup.retentionInDays",
    ),
    ("logs", "loggingConfig", "write loggingConfig"),
    ("awsKmsKeyArn", "kmsKeyArn", "write kmsKeyArn"),
    ("fileSystemConfig", "fileSystemConfigs", "write fileSystemConfigs, as a list of one"),
    ("runtimeManagement", "runtimeManagementConfig", "write runtimeManagementConfig"),
    ("skipDestroy retain retentionPolicy", "deletionPolicy", "write deletionPolicy: Retain"),
    ("lifecycle", "ignoreChanges", "write ignoreChanges, or deletionPolicy: Retain"),
    ("providerConfigRef provider", "accountRef", "write accountRef and region"),
    ("forProvider properties", "code", "move its fields up, directly under spec"),
    ("dependsOn", "code", "remove it, as what does not exist yet is waited for"),
    ("allowedAccounts", "permissions", "write permissions, each with a principal"),
    // Its code.
    ("s3Bucket s3Key s3ObjectVersion", "s3", "write s3, with bucket, key and version"),
    ("imageUri", "image", "write image.uri"),
    ("zipFile inlineCode", "inline", "write inline, with each file's text under its name"),
    ("s3Bucket bucketName", "bucket", "write bucket"),
    ("s3Key", "bucket", "write key"),
    ("s3ObjectVersion objectVersion versionId", "bucket", "write version"),
    ("imageUri", "uri", "write uri"),
    // Its settings.
    (
        "subnetRefs subnetIdRefs securityGroupRefs securityGroupIdRefs",
        "subnetIds",
        "read each id with an entry of spec.references, and write $(refs.NAME) in its place",
    ),
    // An alias.
    ("functionVersion", "routingConfig", "write version, or leave it out to follow each new one"),
    (
        "provisionedConcurrency provisionedConcurrencyConfig",
        "provisionedConcurrentExecutions",
        "write provisionedConcurrentExecutions, as a number",
    ),
    ("deploymentPreference deploymentSettings", "rollout", "write rollout, with steps and alarms"),
    ("type", "steps", "write steps, such as [{percent: 10, pause: 5m}]"),
    ("hooks", "smokeTest", "write smokeTest, which invokes a version before it gets traffic"),
    ("weight setWeight", "percent", "write percent"),
    // A trigger.
    ("authorizationType authorizer", "authType", "write authType: AWS_IAM or NONE"),
    ("arn queue queueArn stream streamArn", "eventSourceArn", "write eventSourceArn"),
    (
        "eventSourceRef",
        "eventSourceArn",
        "read the ARN with an entry of spec.references, and write eventSourceArn: $(refs.NAME)",
    ),
    (
        "batchWindow maximumBatchingWindow",
        "maximumBatchingWindowInSeconds",
        "write maximumBatchingWindowInSeconds",
    ),
    (
        "filterPatterns",
        "filterCriteria",
        "write filterCriteria.filters, each with a pattern as JSON text",
    ),
    (
        "functionResponseType reportBatchItemFailures",
        "functionResponseTypes",
        "write functionResponseTypes: [ReportBatchItemFailures]",
    ),
    ("destinations", "destinationConfig", "write destinationConfig.onFailure.destination"),
    ("functionName functionRef qualifier", "eventSourceArn", BY_POSITION),
    ("functionName functionRef qualifier", "statementId", BY_POSITION),
    ("functionName functionRef qualifier", "authType", BY_POSITION),
    ("sid", "statementId", "write statementId"),
    ("service", "principal", "write principal, such as events.amazonaws.com"),
];

const BY_POSITION: &str =
    "remove it, as a trigger belongs to the function or the alias under which it is written";

/// Their names for a kind, and the advice.
pub const KINDS: &[(&str, &str)] = &[
    ("Function Lambda", "write LambdaFunction"),
    ("Layer LayerVersion", "write LambdaLayer"),
    ("API Api HttpApi HTTPApi", "write HTTPAPI"),
    ("Account ProviderConfig", "write AWSAccount"),
    ("Alias LambdaAlias", "write spec.aliases in the LambdaFunction"),
    ("Version", "write spec.publish in the LambdaFunction"),
    ("EventSourceMapping", "write spec.eventSources in the LambdaFunction"),
    ("FunctionURL FunctionURLConfig", "write spec.url in the LambdaFunction"),
    ("Permission LambdaPermission", "write spec.permissions in the LambdaFunction"),
];
