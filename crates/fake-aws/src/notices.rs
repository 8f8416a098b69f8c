//! The events that EventBridge sends to a queue when something changes, as AWS documents them.

use serde_json::{Value, json};

use super::{
    FakeAws,
    time::timestamp,
    wire::Request,
    world::{Scope, World, uuid},
};

impl World {
    /// Does nothing in an account and Region that has no queue for its events.
    pub fn announce(&mut self, scope: &Scope, (source, kind): (&str, &str), detail: &Value) {
        let Some(queue) = self.region(scope).events_queue.clone() else { return };
        let event = json!({
            "version": "0", "id": uuid(), "detail-type": kind, "source": source,
            "account": scope.account, "time": timestamp(self.now()) + "Z", "region": scope.region,
            "resources": [], "detail": detail,
        });
        self.send(&queue, event.to_string());
    }

    /// Tells of a write to Lambda, as CloudTrail does. `caller` is an ARN.
    pub fn announce_call(
        &mut self,
        operation: &str,
        request: &Request,
        caller: &str,
        error: Option<&str>,
    ) {
        if self.region(&request.scope).events_queue.is_none() {
            return;
        }
        let first = request.labels.first().map(String::as_str);
        let mut detail = json!({
            "eventSource": "lambda.amazonaws.com", "eventName": operation, "readOnly": false,
            "userIdentity": {"arn": caller, "accountId": request.scope.account},
            "requestParameters": {}, "responseElements": null,
        });
        let (member, value) = match first {
            Some(uuid) if operation.ends_with("Mapping") => {
                let function = self.region(&request.scope).lambda.fed_by(uuid);
                detail["responseElements"] = json!({"functionArn": function});
                ("uUID", json!(uuid))
            }
            Some(arn) if operation.ends_with("agResource") => ("resource", json!(arn)),
            Some(name) if operation.contains("Layer") => ("layerName", json!(name)),
            Some(name) => ("functionName", json!(name)),
            None => ("functionName", request.body["FunctionName"].clone()),
        };
        detail["requestParameters"][member] = value;
        if let Some(code) = error {
            detail["errorCode"] = json!(code);
        }
        self.announce(&request.scope, ("aws.lambda", "AWS API Call via CloudTrail"), &detail);
    }
}

impl FakeAws {
    /// From now on this queue hears of each upload, push and change of an alarm, and of each write
    /// to Lambda that comes over HTTP or through [`Self::console`].
    pub fn send_events_to(&self, queue: &str) {
        self.world().region(&self.scope).events_queue = Some(queue.into());
    }
}
