//! From a spec to the rights of its managed role. They need nothing but the spec.

use serde_json::json;

use super::expand::{Expanded, Gaps};
use super::{attachment, config};
use crate::api::role::{Effect, ManagedRole, Statement};
use crate::api::status::Location;
use crate::limits::{CONDITION_VALUES, ROLE_RIGHTS};
use crate::model::attachment::Declared;
use crate::model::config::{Config, Field};
use crate::model::problem::{Problem, Reason};
use crate::model::role::document::{self, MAX_CHARACTERS};
use crate::model::role::rights::{self, Condition, Rights};
use crate::model::role::wanted::WantedRole;
use crate::model::role::{access, derived};

/// As in the schema, which a list from a reference gets around.
const MAX_POLICIES: usize = 20;

const SHORTEN: &str = "put a wildcard in place of several resources or actions, or move some to a \
                       policy in managedRole.managedPolicyArns";

/// Returns what the spec alone asks of the role, or `None` if it has no `managedRole`. Whatever
/// waits for a reference is left out.
pub fn of_spec(expanded: &Expanded, at: &Location) -> Option<Result<WantedRole, Problem>> {
    let Expanded { spec, gaps } = expanded;
    let role = spec.managed_role.as_ref()?;
    let config = config::settings(spec, &at.name);
    let attachments = attachment::declared(spec, &config.logging.group, gaps);
    Some(known_so_far((role, expanded), at, config, &attachments))
}

/// Like [`of_spec`], for settings that may have come from the live function. It fails while
/// `managedRole` itself waits for a reference, as the code must not start without those rights.
pub fn wanted(
    expanded: &Expanded,
    at: &Location,
    config: Config,
    attachments: &Declared,
) -> Option<Result<WantedRole, Problem>> {
    let role = expanded.spec.managed_role.as_ref()?;
    let wanted = known_so_far((role, expanded), at, config, attachments);
    let gap = expanded.gaps.under("/managedRole").cloned();
    Some(wanted.and_then(|wanted| gap.map_or(Ok(wanted), Err)))
}

fn known_so_far(
    (role, Expanded { spec, gaps }): (&ManagedRole, &Expanded),
    at: &Location,
    mut config: Config,
    attachments: &Declared,
) -> Result<WantedRole, Problem> {
    if let Some(path) = spec.ignore_changes.iter().find(|path| hides_rights(path)) {
        let why = format!(
            "ignoreChanges has {path}, and the rights that this needs cannot be derived while it \
             is ignored: remove the entry, ignore only a part such as eventSources[jobs].enabled \
             or aliases[live].version, or write role"
        );
        return Err(invalid("", &why));
    }
    let defaults = Config::defaults(&at.name);
    for &field in Field::ALL {
        let is_as_written = || config.same(field, &config::settings(spec, &at.name));
        if gaps.under(&format!("/{}", field.path())).is_some() && is_as_written() {
            config.copy(field, &defaults);
        }
    }
    let mut rights = derived::of_config(at, &config, spec.managed_log_group.is_some());
    for value in attachments.values().filter_map(|wanted| wanted.value.as_ref().ok()) {
        rights.extend(derived::of_attachment(at, value));
    }
    with_what_is_written(role, gaps, rights, config.logging.group)
}

/// Whether an entry of `ignoreChanges` covers a whole event source or destination. Those are not
/// read then, so one that AWS still has would lose its rights.
fn hides_rights(path: &str) -> bool {
    let list = path.strip_suffix(']').and_then(|rest| Some(rest.rsplit_once('[')?.0));
    let field = list.unwrap_or(path).rsplit('.').next().unwrap_or_default();
    let is_of_a_name = path.starts_with("env[") || path.starts_with("tags[");
    ["aliases", "eventSources", "eventInvokeConfig"].contains(&field) && !is_of_a_name
}

fn with_what_is_written(
    role: &ManagedRole,
    gaps: &Gaps,
    mut rights: Rights,
    log_group: String,
) -> Result<WantedRole, Problem> {
    let is_known =
        |list, index: &usize| gaps.under(&format!("/managedRole/{list}/{index}")).is_none();
    for (index, entry) in role.access.iter().enumerate().filter(|(at, _)| is_known("access", at)) {
        for &verb in &entry.allow {
            let of_entry = access::rights(&entry.resource, verb);
            rights.extend(of_entry.map_err(|why| invalid(&format!(".access[{index}]"), &why))?);
        }
    }
    let pairs = role.statements.iter().map(|it| it.action.len() * it.resource.len());
    let count = rights.len() + pairs.sum::<usize>();
    if count > ROLE_RIGHTS {
        let why = format!(
            "the role would have {count} pairs of an action and a resource, and the limit is \
             {ROLE_RIGHTS}: {SHORTEN}"
        );
        return Err(invalid("", &why));
    }
    let mut written = Rights::new();
    let statements = role.statements.iter().enumerate();
    for (index, statement) in statements.filter(|(at, _)| is_known("statements", at)) {
        let path = format!(".statements[{index}]");
        written.extend(of_statement(statement).map_err(|why| invalid(&path, &why))?);
    }
    rights.extend(written.iter().cloned());

    let size = document::render(&rights).len();
    if size > MAX_CHARACTERS {
        let why = format!(
            "the role's policy would have {size} characters, and IAM allows {MAX_CHARACTERS}: \
             {SHORTEN}"
        );
        return Err(invalid("", &why));
    }
    let mut policies = role.managed_policy_arns.clone();
    if gaps.under("/managedRole/managedPolicyArns").is_some() {
        policies.retain(|arn| !arn.contains("$("));
    }
    check_policies(&policies)?;
    let policies = policies.iter().map(|arn| arn.as_str().into()).collect();
    Ok(WantedRole { rights, written, policies, log_group })
}

/// The schema has checked what is written out, but not what a reference brings.
fn of_statement(statement: &Statement) -> Result<Rights, String> {
    let Statement { effect, action, resource, condition, .. } = statement;
    if action.is_empty() || resource.is_empty() {
        return Err("it has no action or no resource: add one, or remove the statement".into());
    }
    if let Some(action) = action.iter().find(|action| !is_an_action(action)) {
        return Err(format!("{action:?} is no action: write one such as ses:SendEmail"));
    }
    if let Some(resource) = resource.iter().find(|it| *it != "*" && derived::parse(it).is_none()) {
        return Err(format!("the resource {resource:?} {}", access::NOT_AN_ARN));
    }
    let condition = Condition::parse(&json!(condition)).ok_or(
        "its condition has an operator with no key, or a key with no value or a nested one: write \
         a string, a number, true or false, or a list of those",
    )?;
    let count = condition.values().count();
    if count > CONDITION_VALUES {
        return Err(format!(
            "its condition has {count} values, and the limit is {CONDITION_VALUES}: use a wildcard"
        ));
    }
    // Each right has the condition, so one that IAM would never take is not compared at all.
    let size = condition.to_json().to_string().len();
    if size > MAX_CHARACTERS {
        return Err(format!(
            "its condition has {size} characters, and IAM allows a role {MAX_CHARACTERS}: \
             shorten it"
        ));
    }
    let [actions, resources] = [action, resource].map(|it| it.iter().map(String::as_str));
    Ok(rights::of_statement(effect.unwrap_or(Effect::Allow), actions, resources, condition))
}

fn is_an_action(text: &str) -> bool {
    let is_word = |word: &str, others: &str| {
        !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || others.contains(c))
    };
    let parts = text.split_once(':');
    text == "*" || parts.is_some_and(|(service, name)| is_word(service, "-") && is_word(name, "*?"))
}

fn check_policies(arns: &[String]) -> Result<(), Problem> {
    let is_a_policy = |text: &str| {
        let arn = derived::parse(text).filter(|_| !text.contains(['*', '?', ' ']));
        arn.is_some_and(|arn| arn.service == "iam" && arn.resource.starts_with("policy/"))
    };
    let why = match arns.iter().find(|arn| !is_a_policy(arn)) {
        Some(arn) => format!("{arn:?} is not the ARN of one managed policy: correct it"),
        None if arns.len() > MAX_POLICIES => {
            format!("it has {} policies, and the limit is {MAX_POLICIES}: name fewer", arns.len())
        }
        None => return Ok(()),
    };
    Err(invalid(".managedPolicyArns", &why))
}

fn invalid(path: &str, why: &str) -> Problem {
    Reason::InvalidSpec.because(format!("spec.managedRole{path}: {why}"))
}
