//! Statements of a resource policy, in the terms of AddPermission.
//!
//! A statement that AddPermission could not have made is *foreign*.

use serde_json::{Map, Value};

use super::attachment::Attachment;
use super::digest::Digest;
use crate::api::permission::Permission;

/// Starts the id of every statement that the operator names. It is stored in AWS.
pub const MARK: &str = "lambda-operator-";

pub const INVOKE: &str = "lambda:InvokeFunction";

/// Returns the normal form of a permission: the default action is filled in, an account is named by
/// its id, and there is no statement id.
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

/// The condition keys that tie a statement to certain callers, by the start of their names.
const NARROWING_KEYS: [&str; 3] = ["aws:source", "aws:principal", "aws:userid"];

impl Permission {
    /// Whether it lets anyone in.
    pub fn is_public(&self) -> bool {
        self.principal == "*"
            && self.source_arn.as_deref().is_none_or(fits_any_account)
            && self.source_account.is_none()
            && self.principal_org_id.is_none()
    }
}

/// Whether a condition with this pattern lets in callers of any account. A bucket's ARN names no
/// account, so there it is the bucket's name that must be fixed.
fn fits_any_account(pattern: &str) -> bool {
    let owner = match pattern.splitn(6, ':').collect::<Vec<_>>()[..] {
        ["arn", _, _, _, "", resource] => resource.split('/').next().unwrap_or_default(),
        ["arn", _, _, _, account, _] => account,
        ["arn", ..] => pattern,
        _ => return pattern == "*",
    };
    owner.contains(['*', '?'])
}

/// Returns an id that follows from the content, so that a changed permission is a new statement.
pub fn generated_id(permission: &Permission) -> String {
    let via_url = permission.invoked_via_function_url.then(|| "true".to_owned());
    let parts = [
        &permission.action,
        &Some(permission.principal.clone()),
        &permission.source_arn,
        &permission.source_account,
        &permission.principal_org_id,
        &permission.event_source_token,
        &permission.function_url_auth_type,
        &via_url,
    ];
    let text = parts.map(|part| part.as_deref().unwrap_or_default()).join("\n");
    format!("{MARK}{}", Digest::of(text).short(12))
}

/// Returns the two statements without which a URL of type NONE answers 403.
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

/// Parses a policy into its statements, each with its id. A policy that was put whole can hold any
/// shape that IAM knows.
pub fn statements(policy: &str) -> serde_json::Result<Vec<(String, Attachment)>> {
    let policy: Value = serde_json::from_str(policy)?;
    let all = policy.get("Statement").map(one_or_many).unwrap_or_default();
    Ok(all.iter().enumerate().map(|(index, statement)| read_statement(index, statement)).collect())
}

/// Parses the one statement with which AWS answers AddPermission.
pub fn statement(text: &str) -> Option<(String, Attachment)> {
    Some(read_statement(0, &serde_json::from_str(text).ok()?))
}

fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn read_statement(index: usize, statement: &Value) -> (String, Attachment) {
    let foreign = || Attachment::ForeignStatement { is_public: is_public(statement) };
    let Some(id) = statement.get("Sid").and_then(Value::as_str) else {
        // No spec can name this, as an id contains no space.
        return (format!("number {}, which has no Sid", index + 1), foreign());
    };
    let permission = statement.as_object().and_then(as_permission);
    (id.to_owned(), permission.map_or_else(foreign, Attachment::Permission))
}

/// Whether a statement of any shape allows everyone, or everyone but a few.
fn is_public(statement: &Value) -> bool {
    let is_anyone = |names: &Value| one_or_many(names).iter().any(|name| name == "*");
    let names_anyone = (statement.get("Principal"))
        .is_some_and(|principal| is_anyone(principal.get("AWS").unwrap_or(principal)));
    let operators = statement.get("Condition").and_then(Value::as_object).into_iter().flatten();
    let is_narrowed = operators
        .filter(|(operator, _)| {
            !["Not", "Null", "IfExists", "ForAllValues"].iter().any(|word| operator.contains(word))
        })
        .flat_map(|(_, tests)| tests.as_object().into_iter().flatten())
        .any(|(key, values)| {
            let key = key.to_lowercase();
            let mut patterns = one_or_many(values).iter().filter_map(Value::as_str);
            NARROWING_KEYS.iter().any(|start| key.starts_with(start))
                && !patterns.any(fits_any_account)
        });
    statement.get("Effect").is_some_and(|effect| effect == "Allow")
        && (names_anyone || statement.get("NotPrincipal").is_some())
        && !is_narrowed
}

/// Returns the permission that makes this statement, or `None` if the statement is foreign.
fn as_permission(statement: &Map<String, Value>) -> Option<Permission> {
    let known = ["Sid", "Effect", "Principal", "Action", "Resource", "Condition"];
    let has_only_known_keys = statement.keys().all(|key| known.contains(&key.as_str()));
    if *statement.get("Effect")? != "Allow" || !has_only_known_keys {
        return None;
    }
    let mut permission = Permission {
        action: Some(statement.get("Action")?.as_str()?.into()),
        principal: single_principal(statement.get("Principal")?)?.into(),
        ..Permission::default()
    };
    if let Some(conditions) = statement.get("Condition") {
        for (operator, tests) in conditions.as_object()? {
            for (key, value) in tests.as_object()? {
                permission = with_condition(permission, operator, key, value.as_str()?)?;
            }
        }
    }
    Some(normal(&permission))
}

/// Reads a principal that is a bare string, or an object with one service or AWS identity.
fn single_principal(principal: &Value) -> Option<&str> {
    if let Value::Object(by_type) = principal
        && by_type.len() == 1
    {
        return by_type.get("Service").or(by_type.get("AWS"))?.as_str();
    }
    principal.as_str()
}

/// Adds one condition to `permission`. Returns `None` if AddPermission cannot express it.
fn with_condition(
    mut permission: Permission,
    operator: &str,
    key: &str,
    value: &str,
) -> Option<Permission> {
    let text = Some(value.to_owned());
    match (operator, key.to_lowercase().as_str()) {
        ("ArnLike", "aws:sourcearn") => permission.source_arn = text,
        ("StringEquals", "aws:sourceaccount") => permission.source_account = text,
        ("StringEquals", "aws:principalorgid") => permission.principal_org_id = text,
        ("StringEquals", "lambda:eventsourcetoken") => permission.event_source_token = text,
        ("StringEquals", "lambda:functionurlauthtype") => permission.function_url_auth_type = text,
        ("Bool", "lambda:invokedviafunctionurl") if value == "true" => {
            permission.invoked_via_function_url = true;
        }
        _ => return None,
    }
    Some(permission)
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
            assert_eq!(
                read(more.clone()),
                Attachment::ForeignStatement { is_public: false },
                "{more}"
            );
        }
    }

    #[test]
    fn a_statement_is_public_if_it_names_anyone_and_no_condition_narrows_that() {
        let within = |test: &str, key: &str, to: &str| json!({"Condition": {test: {key: [to]}}});
        let from_source =
            |arn: &str| json!({"Action": INVOKE, "Condition": {"ArnLike": {"AWS:SourceArn": arn}}});
        for (more, is_public) in [
            (json!({"Action": INVOKE}), true),
            (json!({}), true),
            (json!({"Principal": {"AWS": ["111122223333", "*"]}}), true),
            (json!({"Principal": null, "NotPrincipal": {"AWS": "111122223333"}}), true),
            (within("StringEquals", "lambda:FunctionUrlAuthType", "NONE"), true),
            (within("StringNotEquals", "aws:PrincipalOrgID", "o-1"), true),
            (within("ArnLike", "aws:SourceArn", "*"), true),
            (within("ArnLike", "aws:SourceArn", "arn:aws:*"), true),
            (within("ArnLike", "aws:SourceArn", "arn:aws:s3:::uploads-*"), true),
            (within("ArnLike", "aws:SourceArn", "arn:aws:s3:::uploads/*"), false),
            (within("ArnLike", "aws:PrincipalArn", "arn:aws:iam::*:role/caller"), true),
            (from_source("arn:aws:sns:eu-west-1:*:orders"), true),
            (from_source("arn:aws:sns:*:111122223333:*"), false),
            (within("StringEquals", "aws:PrincipalOrgID", "o-1"), false),
            (within("IpAddress", "aws:SourceIp", "192.0.2.0/24"), false),
            (json!({"Effect": "Deny"}), false),
            (json!({"Principal": {"Service": "s3.amazonaws.com"}}), false),
        ] {
            let mut text =
                json!({"Sid": "a", "Effect": "Allow", "Action": [INVOKE], "Principal": "*"});
            text.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
            let (_, read) = statement(&text.to_string()).unwrap();
            assert_eq!(read.is_public_statement(), is_public, "{more}");
        }
    }
}
