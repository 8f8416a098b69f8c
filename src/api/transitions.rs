//! CEL rules on the whole object, which refuse edits that AWS cannot carry out.
//!
//! They read the old status, so that they refuse only what is certain: a typo in an object that
//! created nothing can still be corrected, and so can an edit that slipped through. The planner
//! stalls on whatever these rules do not see.

use super::rules::{Rule, rule};

const HOW_TO_REPLACE: &str =
    "create a LambdaFunction with another functionName, move callers to it, then delete this one";
const MANAGED_INSTANCES: &str =
    "capacityProviderConfig.lambdaManagedInstancesCapacityProviderConfig";

/// Returns the rules for edits to a `LambdaFunction`.
pub fn function_rules() -> Vec<Rule> {
    let mut rules = vec![name_fits_lambda("functionName")];
    rules.extend(location_rules("functionName", "functionArn", "Lambda"));
    rules.push(package_type_cannot_change());
    for field in ["tenancyConfig", "durableConfig", "capacityProviderConfig"] {
        rules.push(cannot_be_added_or_removed(field));
    }
    for path in [
        "acceleratorConfig",
        &format!("{MANAGED_INSTANCES}.perExecutionEnvironmentMaxConcurrency"),
        &format!("{MANAGED_INSTANCES}.executionEnvironmentMemoryGibPerVcpu"),
    ] {
        rules.push(cannot_be_cleared(path));
    }
    rules
}

pub fn layer_rules() -> Vec<Rule> {
    let mut rules = vec![name_fits_lambda("layerName")];
    rules.extend(location_rules("layerName", "layerVersionArn", "Lambda"));
    rules
}

pub fn http_api_rules() -> Vec<Rule> {
    let mut rules = vec![rule(
        "has(self.spec.apiName) || size(self.metadata.name) <= 128",
        "metadata.name is over 128 characters, so it cannot be the name in AWS: write spec.apiName",
    )];
    rules.extend(location_rules("apiName", "apiId", "the operator"));
    rules
}

fn name_fits_lambda(name_field: &str) -> Rule {
    rule(
        format!(
            "has(self.spec.{name_field}) \
             || (size(self.metadata.name) <= 64 && !self.metadata.name.contains('.'))"
        ),
        format!(
            "metadata.name is over 64 characters or has a '.', so it cannot be the name in AWS: \
             write spec.{name_field}"
        ),
    )
}

fn package_type_cannot_change() -> Rule {
    once_ready(
        "code",
        "!has(self.spec.code) || !has(oldSelf.spec.code) \
         || has(self.spec.code.image) == has(oldSelf.spec.code.image)",
        &format!(
            "Lambda cannot turn a zip function into an image function, or the reverse: \
             {HOW_TO_REPLACE}"
        ),
    )
}

fn cannot_be_added_or_removed(field: &str) -> Rule {
    once_ready(
        field,
        &format!("has(self.spec.{field}) == has(oldSelf.spec.{field})"),
        &format!("Lambda cannot add or remove {field} on a function that exists: {HOW_TO_REPLACE}"),
    )
}

fn cannot_be_cleared(path: &str) -> Rule {
    let top_level_field = path.split('.').next().unwrap_or(path);
    once_ready(
        top_level_field,
        &format!("{} || !({})", has("self.spec", path), has("oldSelf.spec", path)),
        &format!("Lambda documents no way to clear {path}: keep it, or {HOW_TO_REPLACE}"),
    )
}

/// Returns the rules for the name and region in AWS. Once `status.<evidence>` shows that the
/// thing exists, both must stay as the inventory has them. `who` cannot change them.
fn location_rules(name_field: &str, evidence: &str, who: &str) -> Vec<Rule> {
    let name_in = |object: &str| {
        format!(
            "(has({object}.spec.{name_field}) ? {object}.spec.{name_field} \
             : {object}.metadata.name)"
        )
    };
    let nothing_exists = format!(
        "!({} && has(oldSelf.status.{evidence}))",
        has("oldSelf", "status.inventory.location")
    );
    let recorded = "oldSelf.status.inventory.location";
    let new = name_in("self");
    let old = name_in("oldSelf");
    vec![
        rule(
            format!("{nothing_exists} || {new} == {old} || {new} == {recorded}.name"),
            format!(
                "{name_field} cannot change, as {who} cannot rename: create a second object with \
                 the new name, then delete this one"
            ),
        ),
        rule(
            format!(
                "{nothing_exists} || !has(self.spec.region) \
                 || self.spec.region == {recorded}.region \
                 || (has(oldSelf.spec.region) && self.spec.region == oldSelf.spec.region)"
            ),
            format!(
                "region cannot change, as {who} cannot move things: create a second object in the \
                 new region, then delete this one"
            ),
        ),
    ]
}

/// Returns a rule that requires `condition`, but only when the old spec is known to be what AWS has
/// for `field`: the object was ready, and neither spec has the field in `ignoreChanges`.
fn once_ready(field: &str, condition: &str, message: &str) -> Rule {
    let ready = "has(oldSelf.status) && has(oldSelf.status.conditions) \
                 && oldSelf.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')";
    let ignored = |object: &str| {
        format!("(has({object}.spec.ignoreChanges) && '{field}' in {object}.spec.ignoreChanges)")
    };
    rule(
        format!("({condition}) || !({ready}) || {} || {}", ignored("self"), ignored("oldSelf")),
        message,
    )
}

/// Returns a CEL test that a dotted `path` is present under `root`, with a `has()` for each level.
fn has(root: &str, path: &str) -> String {
    let mut prefix = root.to_owned();
    let mut tests = Vec::new();
    for field in path.split('.') {
        prefix = format!("{prefix}.{field}");
        tests.push(format!("has({prefix})"));
    }
    tests.join(" && ")
}
