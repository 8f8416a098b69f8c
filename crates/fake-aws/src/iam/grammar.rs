//! Which policy documents IAM takes. It checks their form, and not that an action exists.

use std::collections::HashSet;

use serde_json::Value;

use super::{conditions::Operator, policy::each};
use crate::wire::{Error, Result, listed, text};

const SYNTAX: &str = "Syntax errors in policy.";
const ELEMENTS: &str =
    "Sid Effect Principal NotPrincipal Action NotAction Resource NotResource Condition";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// It says what a role may do.
    Identity,
    /// It says who may assume a role.
    Trust,
}

pub fn parse(sent: &str, kind: Kind) -> Result<Value> {
    let not_json = match kind {
        Kind::Identity => SYNTAX,
        Kind::Trust => "This policy contains invalid Json",
    };
    let document: Value = serde_json::from_str(sent).map_err(|_| malformed(not_json))?;
    require(has_only(&document, "Version Id Statement"), SYNTAX)?;
    let version = document.get("Version");
    require(version.is_none_or(|it| listed("2012-10-17 2008-10-17", text(it))), SYNTAX)?;
    let statements = document.get("Statement").map(each).unwrap_or_default();
    require(!statements.is_empty(), SYNTAX)?;

    let mut ids = HashSet::new();
    for statement in statements {
        check_statement(statement, kind)?;
        let id = text(&statement["Sid"]);
        require(
            id.chars().all(|c| c.is_ascii_alphanumeric()),
            "Statement IDs (SID) must be alpha-numeric. Check that your input satisfies the \
             regular expression [0-9A-Za-z]*",
        )?;
        let is_new = id.is_empty() || ids.insert(id);
        require(is_new, "Statement IDs (SID) in a single policy must be unique.")?;
    }
    Ok(document)
}

fn check_statement(statement: &Value, kind: Kind) -> Result<()> {
    require(has_only(statement, ELEMENTS), SYNTAX)?;
    require(statement.get("Sid").is_none_or(Value::is_string), SYNTAX)?;
    require(listed("Allow Deny", text(&statement["Effect"])), SYNTAX)?;
    let actions = either(statement, "Action", "NotAction")?;
    require(!actions.is_empty(), "Policy statement must contain actions.")?;
    for action in &actions {
        check_action(action)?;
    }
    match kind {
        Kind::Identity => check_resources(statement)?,
        Kind::Trust => check_trust(statement, &actions)?,
    }
    statement.get("Condition").map_or(Ok(()), check_conditions)
}

fn check_action(action: &str) -> Result<()> {
    let is_service = |name: &str| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    };
    match action.split(':').collect::<Vec<_>>()[..] {
        ["*"] => Ok(()),
        [service, _] => require(is_service(service), &format!("Vendor {service} is not valid")),
        [_] => Err(malformed(
            "Actions/Conditions must be prefaced by a vendor, e.g., iam, sdb, ec2, etc.",
        )),
        _ => Err(malformed("Actions/Condition can contain only one colon.")),
    }
}

fn check_resources(statement: &Value) -> Result<()> {
    let has_principal = statement.get("Principal").or(statement.get("NotPrincipal")).is_some();
    require(!has_principal, "Policy document should not specify a principal.")?;
    let resources = either(statement, "Resource", "NotResource")?;
    require(!resources.is_empty(), "Policy statement must contain resources.")?;
    resources.iter().try_for_each(|resource| {
        // A wildcard at the end stands for the parts that are left out.
        let is_whole = resource.split(':').count() >= 6 || resource.ends_with('*');
        let is_valid = *resource == "*" || (resource.starts_with("arn:") && is_whole);
        require(is_valid, &format!("Resource {resource} must be in ARN format or \"*\"."))
    })
}

fn check_trust(statement: &Value, actions: &[&str]) -> Result<()> {
    for field in ["Resource", "NotResource", "NotPrincipal"] {
        require(statement.get(field).is_none(), &format!("Has prohibited field {field}"))?;
    }
    let is_sts = |action: &&str| {
        let action = action.to_lowercase();
        action.starts_with("sts:assumerole")
            || listed("sts:* sts:tagsession sts:setsourceidentity sts:setcontext", &action)
    };
    let only_sts = "AssumeRole policy may only specify STS AssumeRole actions.";
    require(actions.iter().all(is_sts), only_sts)?;
    let principal = &statement["Principal"];
    require(!principal.is_null(), "Missing required field Principal")?;
    require(has_only(principal, "AWS Service Federated"), SYNTAX)?;
    let mut named = principal.as_object().unwrap().values().flat_map(each).peekable();
    require(named.peek().is_some() && named.all(Value::is_string), SYNTAX)
}

fn check_conditions(conditions: &Value) -> Result<()> {
    for (operator, keys) in conditions.as_object().ok_or_else(|| malformed(SYNTAX))? {
        require(Operator::parse(operator).is_some(), SYNTAX)?;
        let mut values = keys.as_object().ok_or_else(|| malformed(SYNTAX))?.values().flat_map(each);
        require(values.all(|it| it.is_string() || it.is_boolean() || it.is_number()), SYNTAX)?;
    }
    Ok(())
}

/// The strings under an element or under its negation. A statement cannot have both.
fn either<'a>(statement: &'a Value, element: &str, negation: &str) -> Result<Vec<&'a str>> {
    match (statement.get(element), statement.get(negation)) {
        (None, None) => Ok(Vec::new()),
        (Some(_), Some(_)) => Err(malformed(SYNTAX)),
        (Some(values), None) | (None, Some(values)) => {
            each(values).iter().map(|it| it.as_str().ok_or_else(|| malformed(SYNTAX))).collect()
        }
    }
}

/// Whether it is an object with no keys but those in a list that spaces separate.
fn has_only(value: &Value, keys: &str) -> bool {
    value.as_object().is_some_and(|members| members.keys().all(|key| listed(keys, key)))
}

fn require(holds: bool, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(malformed(otherwise)) }
}

fn malformed(message: &str) -> Error {
    Error::new(400, "MalformedPolicyDocument", message)
}
