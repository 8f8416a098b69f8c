//! Edits that AWS cannot carry out, as CEL rules on the whole object.
//!
//! They read the old status, so that they refuse only what is certain: a typo in an object that
//! created nothing can still be corrected, and so can an edit that slipped through. The planner
//! stalls on whatever these do not see.

use super::rules::{Rule, rule};

const REPLACE: &str =
    "create a LambdaFunction with another functionName, move callers to it, then delete this one";
const INSTANCES: &str = "capacityProviderConfig.lambdaManagedInstancesCapacityProviderConfig";

pub fn function_rules() -> Vec<Rule> {
    let mut rules = location_rules("functionName", "functionArn");
    rules.push(once_ready(
        "code",
        "!has(self.spec.code) || !has(oldSelf.spec.code) || has(self.spec.code.image) == has(oldSelf.spec.code.image)",
        &format!("Lambda cannot turn a zip function into an image function, or the reverse: {REPLACE}"),
    ));
    for field in ["tenancyConfig", "durableConfig", "capacityProviderConfig"] {
        rules.push(once_ready(
            field,
            &format!("has(self.spec.{field}) == has(oldSelf.spec.{field})"),
            &format!("Lambda cannot add or remove {field} on a function that exists: {REPLACE}"),
        ));
    }
    for path in [
        "code.sourceKmsKeyArn",
        "durableConfig.kmsKeyArn",
        "acceleratorConfig",
        "runtimeConfig",
        &format!("{INSTANCES}.perExecutionEnvironmentMaxConcurrency"),
        &format!("{INSTANCES}.executionEnvironmentMemoryGibPerVcpu"),
    ] {
        rules.push(once_ready(
            path.split('.').next().unwrap_or(path),
            &format!("{} || !({})", has("self.spec", path), has("oldSelf.spec", path)),
            &format!("Lambda documents no way to clear {path}: keep it, or {REPLACE}"),
        ));
    }
    rules
}

/// The name and region stay as noted once `status.<evidence>` shows that the thing exists.
pub fn location_rules(name_field: &str, evidence: &str) -> Vec<Rule> {
    let name = |object: &str| {
        format!(
            "(has({object}.spec.{name_field}) ? {object}.spec.{name_field} : {object}.metadata.name)"
        )
    };
    let nothing_exists = format!(
        "!({} && has(oldSelf.status.{evidence}))",
        has("oldSelf", "status.inventory.location")
    );
    let noted = "oldSelf.status.inventory.location";
    let (new, old) = (name("self"), name("oldSelf"));
    vec![
        rule(
            format!(
                "has(self.spec.{name_field}) || (size(self.metadata.name) <= 64 && !self.metadata.name.contains('.'))"
            ),
            format!(
                "metadata.name is over 64 characters or has a '.', so it cannot be the name in AWS: write spec.{name_field}"
            ),
        ),
        rule(
            format!("{nothing_exists} || {new} == {old} || {new} == {noted}.name"),
            format!(
                "{name_field} cannot change, as Lambda cannot rename: create a second object with the new name, then delete this one"
            ),
        ),
        rule(
            format!(
                "{nothing_exists} || !has(self.spec.region) || self.spec.region == {noted}.region || (has(oldSelf.spec.region) && self.spec.region == oldSelf.spec.region)"
            ),
            "region cannot change, as Lambda cannot move things: create a second object in the new region, then delete this one",
        ),
    ]
}

/// `holds` must be true when the old spec is known to be what AWS has for `field`.
fn once_ready(field: &str, holds: &str, message: &str) -> Rule {
    let ready = "has(oldSelf.status) && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')";
    let ignored = |object: &str| {
        format!("(has({object}.spec.ignoreChanges) && '{field}' in {object}.spec.ignoreChanges)")
    };
    rule(
        format!("({holds}) || !({ready}) || {} || {}", ignored("self"), ignored("oldSelf")),
        message,
    )
}

/// `has()` for each step of a dotted path.
fn has(root: &str, path: &str) -> String {
    let mut prefix = root.to_owned();
    let tests: Vec<_> = path
        .split('.')
        .map(|step| {
            prefix = format!("{prefix}.{step}");
            format!("has({prefix})")
        })
        .collect();
    tests.join(" && ")
}
