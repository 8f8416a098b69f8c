//! The cure for a value that the schema refuses, where it is what another tool would take.

use crate::manifest::findings::Findings;
use crate::manifest::node::{Content, Node};

/// Services that invoke a function themselves, by the name in their ARNs.
const INVOKERS: [(&str, &str); 9] = [
    ("sns", "sns"),
    ("s3", "s3"),
    ("events", "events"),
    ("logs", "logs"),
    ("execute-api", "apigateway"),
    ("apigateway", "apigateway"),
    ("elasticloadbalancing", "elasticloadbalancing"),
    ("cognito-idp", "cognito-idp"),
    ("iot", "iot"),
];

/// Adds a cure to each finding about a value that has one. `root` is the object.
pub fn with_cures(findings: Findings, root: &Node) -> Findings {
    let mut cured = Findings::default();
    for (field, message) in findings.into_vec() {
        let (node, is_there) = root.follow(&field);
        let is_about_the_value = is_there && message.starts_with("must ");
        match is_about_the_value.then(|| cure(&field, &node.content)).flatten() {
            Some(cure) => cured.add(field, format!("{message}; {cure}")),
            None => cured.add(field, message),
        }
    }
    cured
}

fn cure(field: &str, value: &Content) -> Option<String> {
    let last = field.rsplit('.').next()?;
    let name = last.split_once('[').map_or(last.to_owned(), |(list, _)| format!("{list}[]"));
    match value {
        Content::Text(text) if name == "eventSourceArn" => for_event_source(text),
        Content::Text(text) => for_text(&name, text).map(Into::into),
        Content::Number(number) => for_number(&name, number.as_i64()?).map(Into::into),
        Content::Bool(_) => for_switch(&name).map(Into::into),
        Content::List(_) => for_list(&name).map(Into::into),
        Content::Map(members) => {
            for_map(&name, members.first().map_or("", |(key, _)| key)).map(Into::into)
        }
        Content::Null => None,
    }
}

fn for_event_source(text: &str) -> Option<String> {
    if text.starts_with("https://") {
        return Some("this is a queue's URL, and not its ARN".into());
    }
    let service = text.split(':').nth(2)?;
    let (_, principal) = INVOKERS.iter().find(|(name, _)| *name == service)?;
    Some(format!(
        "Lambda does not poll this service, which invokes the function itself: write permissions \
         with principal: {principal}.amazonaws.com and this ARN as sourceArn, and subscribe the \
         function there"
    ))
}

fn for_text(field: &str, text: &str) -> Option<&'static str> {
    Some(match field {
        "interval" | "pause" => {
            "the units are h, m and s, each after a whole number of at most 5 digits, so a day is \
             24h"
        }
        "role" if !text.starts_with("arn:") => {
            "for a role of the function's account, write arn:aws:iam::$(aws.accountId):role/NAME"
        }
        "code" | "s3" => "write code: {s3: {bucket: BUCKET, key: KEY}}, or another source",
        "image" => "write image: {uri: URI}",
        "inline" => "write each file's text under its name, such as inline: {app.py: TEXT}",
        "accountRef" | "configMap" | "secretRef" | "configMapRef" | "aliases[]" => {
            "write {name: NAME}"
        }
        "layers[]" => "write {arn: ARN}, or {name: NAME} for a LambdaLayer",
        "api" => "write {name: NAME} for an HTTPAPI, or {id: ID}",
        "eventPattern" => "write it with no quotes around it, like {source: [shop.billing]}",
        "filterPolicy" => "write it with no quotes around it, like {kind: [order]}",
        "input" => "write JSON in quotes, like '{\"full\": true}'",
        "env[]" => "write {name: NAME, value: VALUE}",
        "architectures" => "write [arm64] or [x86_64]",
        "tracingConfig" => "write {mode: Active}",
        "deadLetterConfig" => "write {targetArn: ARN}",
        "onFailure" | "onSuccess" => "write {destination: ARN}",
        "timeout" => "it is in seconds",
        "memorySize" | "size" => "it is in MB",
        "deletionPolicy" if text == "Orphan" => "Retain leaves it in AWS",
        _ => return None,
    })
}

fn for_number(field: &str, number: i64) -> Option<&'static str> {
    Some(match (field, number) {
        ("reservedConcurrentExecutions", -1) => {
            "for no reservation, remove the field, as 0 stops all invocations"
        }
        ("provisionedConcurrentExecutions", -1 | 0) => "for none, remove the field",
        ("retentionInDays", 0) => "to keep logs for ever, remove the field",
        ("versionHistoryLimit", -1 | 0) => "to keep every version, remove the field",
        ("maximumConcurrency", -1 | 0) => "for no cap, remove the field",
        ("percent", 100) => "remove this step, as all traffic follows the last one",
        ("ephemeralStorage", _) => "write {size: MB}",
        ("interval" | "pause" | "progressDeadline", _) => "it needs a unit: h, m or s",
        ("maxP99Duration", _) => "it needs a unit, as in 800ms or 3s",
        _ => return None,
    })
}

fn for_switch(field: &str) -> Option<&'static str> {
    Some(match field {
        "url" => "write {authType: AWS_IAM}, or {authType: NONE} for a public one",
        "cors" => "write {allowOrigins: [ORIGIN]}",
        "snapStart" => "write {applyOn: PublishedVersions}",
        "tracingConfig" => "write {mode: Active}",
        "managedLogGroup" => "write {}, or {retentionInDays: 30}",
        _ => return None,
    })
}

fn for_list(field: &str) -> Option<&'static str> {
    match field {
        "tags" => Some("write a map, such as {team: shop}"),
        "additionalVersionWeights" => Some("write a map, such as {\"7\": 0.1}"),
        _ => None,
    }
}

fn for_map(field: &str, first_key: &str) -> Option<&'static str> {
    Some(match field {
        _ if first_key == "Ref" || first_key.starts_with("Fn::") => {
            "CloudFormation's functions do not work here: write the value, or $(refs.NAME) with an \
             entry of spec.references"
        }
        "env" => "write [{name: STAGE, value: prod}]",
        "aliases" | "eventSources" => "each item has its name in a field, as in [{name: NAME}]",
        "pattern" | "payload" | "expect" => "write it as JSON text, in single quotes",
        _ => return None,
    })
}
