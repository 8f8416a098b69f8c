//! The configuration step: which fields to send, and which edits AWS cannot carry out.

use std::collections::BTreeSet;

use super::doubt::Doubts;
use crate::model::attachment::entry;
use crate::model::config::{Config, Field};
use crate::model::env;
use crate::model::function::{Desired, Live};
use crate::model::plan::Plan;
use crate::model::problem::{Problem, Reason};
use crate::model::step::{Action, Step, Subject};

/// Lambda's limit on the body of UpdateFunctionConfiguration.
const MAX_REQUEST_BYTES: usize = 5120;

pub const REPLACE: &str = "create a LambdaFunction with another functionName and delete this one";

pub fn diff(plan: &mut Plan, desired: &Desired, live: &Live, doubts: &mut Doubts) -> Option<Step> {
    let target = target(desired, live);
    let mut obstruct = |problem| plan.obstacles.push((Subject::Configuration, problem));

    let mut differing = target.differing(&live.config);
    let mut doubted = BTreeSet::new();
    for &field in Field::ALL {
        if is_left_alone(field, desired) {
            doubts.dismiss(field.path());
        } else if live.unreadable.contains_key(&field) || desired.unresolved.contains_key(&field) {
            differing.remove(&field);
        } else if !can_send(field, &target, live) {
            doubts.dismiss(field.path());
        } else if doubts.failed(field.path()) {
            doubted.insert(field);
        }
    }
    // Lambda may not keep a key that has nothing to encrypt.
    if target.env.is_empty() && live.config.kms_key_arn.is_none() {
        differing.remove(&Field::KmsKeyArn);
    }
    for &field in &differing {
        if let Some(problem) = impossible(field, &target, &live.config) {
            obstruct(problem);
        }
    }
    if target.env.bytes() > env::MAX_BYTES && differing.contains(&Field::Env) {
        obstruct(Reason::InvalidValue.because(format!(
            "spec.env, with the ignored variables that the function has, takes {} bytes, and Lambda allows {}: shorten or remove some",
            target.env.bytes(),
            env::MAX_BYTES
        )));
    }

    let wanted: BTreeSet<Field> = differing.union(&doubted).copied().collect();
    // What cannot be read holds up the code, which may need it. It does not hold up other
    // settings: one of them may be the key that makes it readable.
    if wanted.is_empty() {
        for (field, problem) in &live.unreadable {
            if !is_left_alone(*field, desired) {
                obstruct(problem.clone());
            }
        }
        return None;
    }

    let paths = paths(&wanted, &target, &live.config);
    let mut fields = wanted;
    let env_is_known = !live.unreadable.contains_key(&Field::Env) || !ignores_any_variable(desired);
    // A new key encrypts only the variables that are sent with it.
    if fields.contains(&Field::KmsKeyArn) && env_is_known {
        fields.insert(Field::Env);
    }
    let action = Action::Configure {
        fields: first_request(fields, &differing, &target),
        config: Box::new(target),
    };
    Some(Step::new(Subject::Configuration, action, paths))
}

/// The desired configuration, with the live values wherever they are not this object's to set.
fn target(desired: &Desired, live: &Live) -> Config {
    let mut target = desired.config.clone();
    for &field in Field::ALL {
        if is_left_alone(field, desired) {
            target.copy(field, &live.config);
        }
    }
    for path in &desired.policy.ignored.0 {
        if let Some(name) = entry(path, "env") {
            target.env.copy(name, &live.config.env);
        }
    }
    // AWS chooses these by runtime and instance type, so there is no default to go back to.
    if let (Some(ours), Some(theirs)) =
        (&mut target.capacity_provider, &live.config.capacity_provider)
    {
        ours.memory_gib_per_vcpu = ours.memory_gib_per_vcpu.or(theirs.memory_gib_per_vcpu);
        ours.per_execution_environment_max_concurrency = ours
            .per_execution_environment_max_concurrency
            .or(theirs.per_execution_environment_max_concurrency);
    }
    target
}

fn is_left_alone(field: Field, desired: &Desired) -> bool {
    desired.policy.ignored.covers(field.path())
        || match field {
            Field::Runtime => desired.config.runtime.is_none(),
            Field::Handler => desired.config.handler.is_none(),
            _ => false,
        }
}

fn ignores_any_variable(desired: &Desired) -> bool {
    let ignored = &desired.policy.ignored;
    ignored.covers("env") || ignored.0.iter().any(|path| entry(path, "env").is_some())
}

/// Whether an update can carry this field's value at all, for this kind of function.
fn can_send(field: Field, target: &Config, live: &Live) -> bool {
    match field {
        Field::Tenancy => false,
        Field::Image => live.code.is_image,
        Field::Runtime | Field::Handler | Field::Layers => !live.code.is_image,
        Field::Durable => target.durable.is_some(),
        Field::CapacityProvider => target.capacity_provider.is_some(),
        Field::Accelerator => target.accelerator.is_some(),
        Field::RuntimeConfig => target.runtime_config.is_some(),
        _ => true,
    }
}

fn impossible(field: Field, target: &Config, live: &Config) -> Option<Problem> {
    let key = |config: &Config| config.durable.as_ref().is_some_and(|d| d.kms_key_arn.is_some());
    let why = match field {
        Field::Tenancy => "it is fixed at creation",
        Field::Durable if target.durable.is_some() != live.durable.is_some() => {
            "Lambda cannot add or remove it"
        }
        Field::Durable if key(live) && !key(target) => {
            "Lambda documents no way to clear its kmsKeyArn"
        }
        Field::CapacityProvider
            if target.capacity_provider.is_some() != live.capacity_provider.is_some() =>
        {
            "Lambda cannot add or remove it"
        }
        Field::Accelerator if target.accelerator.is_none() => "Lambda documents no way to clear it",
        Field::RuntimeConfig if target.runtime_config.is_none() => {
            "Lambda documents no way to clear it"
        }
        _ => return None,
    };
    Some(Reason::InvalidSpec.because(format!(
        "spec.{} differs from the function's, and {why}: write what the function has, or {REPLACE}",
        field.path()
    )))
}

/// Variables are listed by name.
fn paths(fields: &BTreeSet<Field>, target: &Config, live: &Config) -> Vec<String> {
    let variables = target.env.differing(&live.env);
    fields
        .iter()
        .flat_map(|field| match field {
            Field::Env if !variables.is_empty() => {
                variables.iter().map(|name| format!("env[{name}]")).collect()
            }
            _ => vec![field.path().to_owned()],
        })
        .collect()
}

/// All of `fields` if one request can hold them. Otherwise the variables go apart from the rest,
/// and the next pass sends what is left.
fn first_request(
    fields: BTreeSet<Field>,
    differing: &BTreeSet<Field>,
    target: &Config,
) -> BTreeSet<Field> {
    let bytes: usize = fields.iter().map(|f| target.request_bytes(*f)).sum();
    if bytes <= MAX_REQUEST_BYTES {
        return fields;
    }
    let (variables, rest): (BTreeSet<_>, BTreeSet<_>) =
        fields.into_iter().partition(|field| matches!(field, Field::Env | Field::KmsKeyArn));
    let only_variables_differ = rest.is_disjoint(differing) && !variables.is_disjoint(differing);
    if rest.is_empty() || only_variables_differ { variables } else { rest }
}
