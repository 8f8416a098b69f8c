//! The *standard function* of the benchmark and of the tests of cost, and ways to make it drift.

use fake_aws::{Call, External, FakeAws, Service};
use serde_json::{Value, json};

use super::specs::with;

/// Adds to `spec` an alias with a URL, two permissions and a mapping, a log group, and a history of
/// one version, so that each release deletes one.
pub fn standard(aws: &FakeAws, spec: Value) -> Value {
    let queue = aws.add_external(External::Queue, "orders");
    let alias = json!({
        "name": "live",
        "url": {"authType": "AWS_IAM"},
        "permissions": [{"principal": "events.amazonaws.com"}, {"principal": "sns.amazonaws.com"}],
        "eventSources": [{"name": "orders", "eventSourceArn": queue}],
    });
    let more = json!({
        "aliases": [alias], "managedLogGroup": {"retentionInDays": 30}, "versionHistoryLimit": 1,
    });
    with(spec, more)
}

/// Whether a call counts against the 15 a second that most of Lambda's operations share.
pub fn is_of_small_quota(call: &Call) -> bool {
    call.service == Service::Lambda
        && !matches!(call.operation, "GetFunction" | "GetPolicy" | "Invoke")
}

/// A change that someone makes to a standard function at the console.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Drift {
    DisabledMapping,
    RepointedAlias,
    PublicUrl,
}

impl Drift {
    pub fn cause(self, aws: &FakeAws, name: &str) {
        let (operation, input) = match self {
            Self::DisabledMapping => (
                "UpdateEventSourceMapping",
                json!({"UUID": aws.mappings(name)[0]["UUID"], "Enabled": false}),
            ),
            Self::RepointedAlias => (
                "UpdateAlias",
                json!({"FunctionName": name, "Name": "live", "FunctionVersion": "$LATEST"}),
            ),
            Self::PublicUrl => (
                "UpdateFunctionUrlConfig",
                json!({"FunctionName": name, "Qualifier": "live", "AuthType": "NONE"}),
            ),
        };
        aws.console(operation, input);
        assert!(!self.is_repaired(aws, name));
    }

    /// Whether AWS has taken the write that undoes it.
    pub fn is_repaired(self, aws: &FakeAws, name: &str) -> bool {
        match self {
            Self::DisabledMapping => aws.mappings(name)[0]["State"] != "Disabled",
            Self::RepointedAlias => {
                aws.alias(name, "live").unwrap()["FunctionVersion"] != "$LATEST"
            }
            Self::PublicUrl => {
                aws.url_config(&format!("{name}:live")).unwrap()["AuthType"] == "AWS_IAM"
            }
        }
    }
}
