//! What must hold of every status, at every moment, in every test.

use serde_json::{Value, json};

use super::specs::{FUNCTION, LAYER, SECRET};
use super::triggers::API;

pub fn condition<'a>(status: &'a Value, type_: &str) -> &'a Value {
    let mut conditions = status["conditions"].as_array().into_iter().flatten();
    conditions.find(|c| c["type"] == type_).unwrap_or(&Value::Null)
}

/// The rules that the object breaks.
pub fn broken(object: &Value, has_run: impl Fn(&str) -> bool) -> Vec<&'static str> {
    let status = &object["status"];
    if *status == json!({"observedGeneration": -1}) {
        return Vec::new();
    }
    let all = status["conditions"].as_array().cloned().unwrap_or_default();
    // An object that has no room for its conditions loses them all.
    if all.is_empty() && object["spec"].to_string().len() > 1_500_000 {
        return Vec::new();
    }
    let [ready, reconciling, stalled] =
        ["Ready", "Reconciling", "Stalled"].map(|t| condition(status, t));
    let is_function = object["kind"] == FUNCTION;
    let parts: &[&str] = match object["kind"].as_str().unwrap() {
        FUNCTION => &["CodeSynced", "ConfigSynced", "AttachmentsSynced"],
        LAYER => &["CodeSynced", "AttachmentsSynced"],
        API => &["ConfigSynced", "AttachmentsSynced"],
        _ => &["Ready"],
    };
    let mut parts: Vec<_> = parts.iter().map(|type_| condition(status, type_)).collect();
    let role = condition(status, "RoleSynced");
    parts.extend((!role.is_null()).then_some(role));
    let is_current = status["observedGeneration"] == object["metadata"]["generation"];
    let abnormal: Vec<_> = [reconciling, stalled].into_iter().filter(|c| !c.is_null()).collect();
    let is_ready = ready["status"] == "True";
    let at_rest = is_ready || ready["reason"] == "Suspended";
    let digest = status["codeSha256"].as_str().filter(|_| is_function);
    let mut managers = object["metadata"]["managedFields"].as_array().into_iter().flatten();

    [
        ("Ready and its parts are present", !ready.is_null() && parts.iter().all(|c| !c.is_null())),
        (
            "every condition is of the observed generation",
            all.iter().all(|c| c["observedGeneration"] == status["observedGeneration"]),
        ),
        ("every condition has a message", all.iter().all(|c| c["message"] != "")),
        (
            "one of Reconciling and Stalled is present, unless ready or suspended",
            abnormal.len() == usize::from(!at_rest),
        ),
        (
            "Reconciling and Stalled are true, for Ready's reason",
            abnormal.iter().all(|c| c["status"] == "True" && c["reason"] == ready["reason"]),
        ),
        (
            "Ready is true exactly when its parts are",
            is_ready == parts.iter().all(|c| c["status"] == "True"),
        ),
        (
            "nothing is pending or unconfirmed when ready",
            !is_ready
                || [
                    &status["pendingChanges"],
                    &status["inventory"]["update"],
                    &status["inventory"]["unconfirmed"],
                ]
                .iter()
                .all(|field| field.is_null()),
        ),
        (
            "a ready function has an ARN",
            !is_ready || !is_function || status["functionArn"].is_string(),
        ),
        (
            "a ready function has RoleSynced and roleArn exactly if it has a managedRole",
            !(is_ready && is_current)
                || [!role.is_null(), status["roleArn"].is_string()]
                    == [object["spec"]["managedRole"].is_object(); 2],
        ),
        ("codeSha256 names only code that has run", digest.is_none_or(has_run)),
        (
            "every alias is up to date when ready",
            !is_ready
                || status["aliases"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .all(|a| a["upToDate"] == true),
        ),
        ("no secret is in the status", !status.to_string().contains(SECRET)),
        (
            "the operator never writes the spec",
            !managers
                .any(|m| m["manager"] == "lambda-operator" && !m["fieldsV1"]["f:spec"].is_null()),
        ),
    ]
    .into_iter()
    .filter_map(|(invariant, holds)| (!holds).then_some(invariant))
    .collect()
}
