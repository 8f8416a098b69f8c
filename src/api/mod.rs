//! The custom resources: `LambdaFunction`, `LambdaLayer`, `HTTPAPI` and `AWSAccount`.
//!
//! Doc comments on their types and fields go into the schema, and are the text of
//! `kubectl explain`. What is meant only for a reader of the code belongs in a module's header.
//!
//! The schema sets no defaults under `spec`, because Argo CD would show them as a lasting
//! difference.

pub mod account;
pub mod alias;
pub mod code;
pub mod crd;
pub mod delivery;
pub mod env;
pub mod event_rule;
pub mod function;
pub mod http_api;
pub mod invoke_config;
pub mod layer;
pub mod log_group;
pub mod mapping;
pub mod notification;
pub mod permission;
pub mod policy;
pub mod reference;
pub mod role;
pub mod rollout;
pub mod route;
mod rules;
pub mod runtime_management;
pub mod scaling;
pub mod schedule;
pub mod settings;
pub mod status;
pub mod subscription;
mod transitions;
pub mod triggers;
pub mod url;

/// Keeps a deleted object in the cluster until what it owns in AWS has been deleted or released.
pub const FINALIZER: &str = "lambda-operator.dev/finalizer";

/// A new value of this annotation starts a full check.
pub const REQUESTED_AT: &str = "reconcile.fluxcd.io/requestedAt";

/// Names the folder or zip from which `package` makes the code. The operator does not read it.
pub const SOURCE: &str = "lambda-operator.dev/source";

/// With the value `false`, `package` installs no dependencies.
pub const INSTALL: &str = "lambda-operator.dev/install";

/// Variables that Lambda sets itself and refuses from users.
pub const RESERVED_VARIABLES: [&str; 18] = [
    "_HANDLER",
    "_X_AMZN_TRACE_ID",
    "LAMBDA_TASK_ROOT",
    "LAMBDA_RUNTIME_DIR",
    "AWS_REGION",
    "AWS_DEFAULT_REGION",
    "AWS_EXECUTION_ENV",
    "AWS_ACCESS_KEY",
    "AWS_ACCESS_KEY_ID",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    "AWS_LAMBDA_FUNCTION_NAME",
    "AWS_LAMBDA_FUNCTION_MEMORY_SIZE",
    "AWS_LAMBDA_FUNCTION_VERSION",
    "AWS_LAMBDA_INITIALIZATION_TYPE",
    "AWS_LAMBDA_LOG_GROUP_NAME",
    "AWS_LAMBDA_LOG_STREAM_NAME",
    "AWS_LAMBDA_RUNTIME_API",
];
