//! Statements of a resource policy, in the terms of AddPermission.

use serde_json::{Map, Value};

use super::attachment::Attachment;
use super::digest::Digest;
use crate::api::permission::Permission;

/// Starts the id of every statement that the operator names. It is stored in AWS.
pub const MARK: &str = "lambda-operator-";

pub const INVOKE: &str = "lambda:InvokeFunction";

/// With the default action, an account by its id, and no statement id.
pub fn normal(permission: &Permission) -> Permission {
    let root = permission.principal.strip_suffix(":root").filter(|arn| arn.contains(":iam::"));
    let account = root.and_then(|arn| arn.rsplit(':').next());
    Permission {
        statement_id: None,
        action: Some(permission.action.as_deref().unwrap_or(INVOKE).into()),
        principal: account.unwrap_or(&permission.principal).into(),
        ..permission.clone()
    }
}

/// An id that follows from the content, so that a changed permission is a new statement.
pub fn generated_id(p: &Permission) -> String {
    let via_url = p.invoked_via_function_url.then(|| "true".to_owned());
    let parts = [
        &p.action,
        &Some(p.principal.clone()),
        &p.source_arn,
        &p.source_account,
        &p.principal_org_id,
        &p.event_source_token,
        &p.function_url_auth_type,
        &via_url,
    ];
    let text = parts.map(|part| part.as_deref().unwrap_or_default()).join("\n");
    format!("{MARK}{}", Digest::of(text).short(12))
}

/// The two statements without which a URL of type NONE answers 403.
pub fn public_url() -> [Permission; 2] {
    let anyone = |action: &str| Permission {
        action: Some(action.into()),
        principal: "*".into(),
        ..Permission::default()
    };
    [
        Permission {
            function_url_auth_type: Some("NONE".into()),
            ..anyone("lambda:InvokeFunctionUrl")
        },
        Permission { invoked_via_function_url: true, ..anyone(INVOKE) },
    ]
}

/// The statements that have an id. A policy that was put whole can hold any shape that IAM knows.
pub fn statements(policy: &str) -> serde_json::Result<Vec<(String, Attachment)>> {
    let policy: Value = serde_json::from_str(policy)?;
    let all = match policy.get("Statement") {
        Some(Value::Array(many)) => many.iter().collect(),
        one => Vec::from_iter(one),
    };
    let named = all.into_iter().enumerate().map(|(index, statement)| {
        let Some(id) = statement.get("Sid").and_then(Value::as_str).map(str::to_owned) else {
            // No spec can name this, as an id holds no space.
            return (
                format!("number {}, which has no Sid", index + 1),
                Attachment::ForeignStatement,
            );
        };
        let permission = statement.as_object().and_then(permission);
        (id, permission.map_or(Attachment::ForeignStatement, Attachment::Permission))
    });
    Ok(named.collect())
}

fn permission(statement: &Map<String, Value>) -> Option<Permission> {
    let known = ["Sid", "Effect", "Principal", "Action", "Resource", "Condition"];
    if *statement.get("Effect")? != "Allow"
        || !statement.keys().all(|key| known.contains(&key.as_str()))
    {
        return None;
    }
    let principal = match statement.get("Principal")? {
        Value::Object(one) if one.len() == 1 => one.get("Service").or(one.get("AWS"))?,
        other => other,
    };
    let mut p = Permission {
        action: Some(statement.get("Action")?.as_str()?.into()),
        principal: principal.as_str()?.into(),
        ..Permission::default()
    };
    let conditions = statement.get("Condition").map(Value::as_object);
    for (operator, tests) in conditions.map_or(Some(None), |c| c.map(Some))?.into_iter().flatten() {
        for (key, value) in tests.as_object()? {
            let text = Some(value.as_str()?.to_owned());
            match (operator.as_str(), key.to_lowercase().as_str()) {
                ("ArnLike", "aws:sourcearn") => p.source_arn = text,
                ("StringEquals", "aws:sourceaccount") => p.source_account = text,
                ("StringEquals", "aws:principalorgid") => p.principal_org_id = text,
                ("StringEquals", "lambda:eventsourcetoken") => p.event_source_token = text,
                ("StringEquals", "lambda:functionurlauthtype") => p.function_url_auth_type = text,
                ("Bool", "lambda:invokedviafunctionurl") if value == "true" => {
                    p.invoked_via_function_url = true;
                }
                _ => return None,
            }
        }
    }
    Some(normal(&p))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// If the ids changed, an upgrade would rewrite every policy.
    #[test]
    fn generated_ids_are_the_same_in_every_release() {
        assert_eq!(generated_id(&public_url()[0]), "lambda-operator-313c66c41021");
    }

    #[test]
    fn a_statement_with_anything_more_is_foreign() {
        let read = |more: Value| {
            let mut statement = json!({
                "Sid": "a", "Effect": "Allow", "Action": INVOKE, "Resource": "arn",
                "Principal": {"AWS": "arn:aws:iam::111122223333:root"},
            });
            statement.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
            statements(&json!({"Statement": statement}).to_string()).unwrap().remove(0).1
        };
        let account = Permission { principal: "111122223333".into(), ..Permission::default() };
        assert_eq!(read(json!({})), Attachment::Permission(normal(&account)));
        for more in [
            json!({"Effect": "Deny"}),
            json!({"Action": [INVOKE]}),
            json!({"NotResource": "arn"}),
            json!({"Principal": {"AWS": ["a", "b"]}}),
            json!({"Condition": {"IpAddress": {"aws:SourceIp": "192.0.2.0/24"}}}),
            json!({"Condition": []}),
        ] {
            assert_eq!(read(more.clone()), Attachment::ForeignStatement, "{more}");
        }
    }
}
