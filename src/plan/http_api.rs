//! The plan for an `HTTPAPI`, and for its deletion.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::jiff::Timestamp;

use super::attachment::{self, Comparison};
use super::deletion::{DeletionSteps, not_just_created};
use super::ownership::{self, Owned, paused};
use crate::api::policy::DeletionPolicy;
use crate::api::status::Inventory;
use crate::model::attachment::{ApiAttachment, ApiPart, Attachment, Claims, Declared, Key, Kind};
use crate::model::event::EventReason;
use crate::model::function::Policy;
use crate::model::http_api::{ApiConfig, ApiWrite, DesiredApi, LiveApi, key};
use crate::model::ignore::Ignored;
use crate::model::outcome::Confirmed;
use crate::model::owner::OWNER_TAG;
use crate::model::plan::Plan;
use crate::model::problem::{Lookup, Reason, listing};
use crate::model::step::{Action, Step, Subject};
use crate::model::warning::Warning;

/// Stands for the whole API in `pendingChanges`, while it does not exist.
const WHOLE_API: &str = "api";

/// Picks the API that an object stands for. API Gateway lets several have one name.
pub fn choose(all: Vec<LiveApi>, name: &str, policy: &Policy) -> Lookup<LiveApi> {
    let has_owner = |api: &&LiveApi, owner: Option<&String>| api.marks.owner.as_ref() == owner;
    if let Some(own) = all.iter().find(|api| has_owner(api, Some(&policy.owner))) {
        return Ok(Some(own.clone()));
    }
    let mut named: Vec<_> = all.into_iter().filter(|api| api.config.api_name == name).collect();
    let from = policy.adopt_from.as_ref();
    if let Some(theirs) = named.iter().find(|api| from.is_some() && has_owner(api, from)) {
        return Ok(Some(theirs.clone()));
    }
    if named.len() > 1 {
        let ids: Vec<_> = named.into_iter().map(|api| api.id).collect();
        return Err(Reason::NotOwned.because(format!(
            "the APIs {} are all called {name}, and none is this object's: write another apiName, \
             or rename all but the one to adopt",
            listing(&ids)
        )));
    }
    Ok(named.pop())
}

/// Returns the key of every attachment that the object declares or has claimed.
pub fn keys(declared: &Declared, inventory: &Inventory) -> BTreeSet<Key> {
    let keys = declared.keys().cloned().chain(claims(inventory).into_keys());
    keys.filter(|key| !key.is_placeholder()).collect()
}

/// A claim does not say whose tag it is on.
fn claims(inventory: &Inventory) -> Claims {
    let of_api = |(it, path): (Key, _)| {
        (if it.kind == Kind::Tag { key(ApiPart::Tag, &it.name) } else { it }, path)
    };
    attachment::claims(inventory).into_iter().map(of_api).collect()
}

/// Returns every step that would make AWS match the spec.
pub fn plan(
    desired: &DesiredApi,
    live: Option<&LiveApi>,
    stored: &Inventory,
    now: Timestamp,
) -> Plan {
    let DesiredApi { location, policy, .. } = desired;
    let mut plan = Plan { inventory: stored.clone(), ..Plan::default() };
    plan.obstacles.extend(desired.unresolved.clone().map(|it| (Subject::Configuration, it)));
    match live {
        Some(live) => plan_existing(&mut plan, desired, live),
        None => plan_creation(&mut plan, desired, now),
    }
    plan_attachments(&mut plan, desired, live);

    let marks = live.map(|live| Ok(live.marks.clone()));
    let adoption =
        live.map(|live| ApiWrite::Adopt { id: live.id.clone(), owner: policy.owner.clone() });
    let owned = Owned {
        title: format!("API {}", location.name),
        name_field: "apiName",
        policy,
        location,
        live: marks.as_ref().zip(adoption.map(action)),
    };
    ownership::decide(&mut plan, &owned, stored);
    plan
}

fn action(write: ApiWrite) -> Action {
    Action::Api(Box::new(write))
}

/// CreateApi takes no token, so a second one after a lost reply could make a second API.
fn plan_creation(plan: &mut Plan, desired: &DesiredApi, now: Timestamp) {
    plan.inventory.paused = None;
    if let Err(hidden) = not_just_created(&plan.inventory, now) {
        plan.obstacles.push((Subject::Function, Reason::Progressing.because(hidden.message)));
    }
    let mut tags = BTreeMap::from([(OWNER_TAG.to_owned(), desired.policy.owner.clone())]);
    for (key, wanted) in &desired.attachments {
        if let Ok(Attachment::OfApi(ApiAttachment::Tag(value))) = &wanted.value {
            tags.insert(key.name.clone(), value.clone());
        }
    }
    let create = action(ApiWrite::Create { config: desired.config.clone(), tags });
    let step = Step::new(Subject::Function, create, vec![WHOLE_API.into()]);
    plan.steps.push(step.after([Subject::Configuration]));
}

fn plan_existing(plan: &mut Plan, desired: &DesiredApi, live: &LiveApi) {
    plan.inventory.creating_since = None;
    let config = with_ignored(&desired.config, &live.config, &desired.policy.ignored);
    let paths: Vec<_> =
        config.differing(&live.config).concat().into_iter().map(Into::into).collect();
    if !paths.is_empty() && desired.unresolved.is_none() {
        let write = ApiWrite::Configure {
            id: live.id.clone(),
            config,
            over: Box::new(live.config.clone()),
        };
        plan.steps.push(Step::new(Subject::Configuration, action(write), paths));
    }
    if let Some(why) = &live.failed_deployment {
        let message = format!("API Gateway could not deploy the last change ({why})");
        plan.warnings.push(Warning::new(EventReason::DeploymentFailed, &message));
    }
    let authorizers = live.attachments.present.iter().filter(|(key, existing)| {
        desired.attachments.contains_key(key)
            && matches!(existing.value, Attachment::OfApi(ApiAttachment::Authorizer(_)))
    });
    plan.confirmed = Some(Confirmed {
        api_id: Some(live.id.clone()),
        url: Some(live.url.clone()).filter(|_| !live.config.disable_execute_api_endpoint),
        region: desired.location.region.clone(),
        authorizer_ids: authorizers
            .map(|(key, it)| (key.name.clone(), it.handle.clone()))
            .collect(),
        ..Confirmed::default()
    });
}

/// Returns `config` with the live value of each setting that is left to someone else.
fn with_ignored(config: &ApiConfig, live: &ApiConfig, ignored: &Ignored) -> ApiConfig {
    let from = |path| if ignored.covers(path) { live } else { config };
    let of_stage = |path| if live.auto_deploy.is_some() { from(path) } else { config };
    ApiConfig {
        api_name: config.api_name.clone(),
        description: from("description").description.clone(),
        cors_configuration: from("corsConfiguration").cors_configuration.clone(),
        disable_execute_api_endpoint: from("disableExecuteApiEndpoint")
            .disable_execute_api_endpoint,
        auto_deploy: config.auto_deploy,
        access_log_settings: of_stage("accessLogSettings").access_log_settings.clone(),
        default_route_settings: of_stage("defaultRouteSettings").default_route_settings.clone(),
    }
}

fn plan_attachments(plan: &mut Plan, desired: &DesiredApi, live: Option<&LiveApi>) {
    let mut comparison = Comparison {
        declared: desired.attachments.clone(),
        claimed: claims(&plan.inventory),
        found: live.map(|live| live.attachments.clone()).unwrap_or_default(),
        ignored: &desired.policy.ignored,
    };
    comparison.block_unavailable();
    let diff = attachment::diff(plan, &comparison, live.is_some());
    plan.inventory.claims.retain(|claim| Key::from_claim(claim).is_none());
    plan.inventory.claims.extend(diff.claims.iter().map(|(key, path)| key.claim(path)));

    // A mapping needs the stage, and an old one serves until the new ones do.
    let is_mapping = |key: &Key| key.kind == Kind::OfApi(ApiPart::Mapping);
    let mappings = comparison.declared.keys().filter(|key| is_mapping(key));
    let has_stage = live.is_some_and(|live| live.config.auto_deploy.is_some());
    for mut step in diff.steps {
        if matches!(&step.action, Action::Put { key, .. } if is_mapping(key) && !has_stage) {
            step.after.push(Subject::Configuration);
        } else if matches!(&step.action, Action::Remove { key, .. } if is_mapping(key)) {
            step.after.extend(mappings.clone().cloned().map(Subject::Attachment));
        }
        plan.steps.push(addressed(step, live.map_or("", |live| &live.id)));
    }
}

fn addressed(mut step: Step, api_id: &str) -> Step {
    if let Action::Put { key, .. } | Action::Remove { key, .. } = &mut step.action {
        key.qualifier = Some(api_id.into());
    }
    step
}

/// Returns the next steps of the deletion of an API that is this object's. Its mappings go first,
/// and it takes all else along.
pub fn deletion(policy: DeletionPolicy, live: &LiveApi) -> DeletionSteps {
    if live.marks.paused {
        return Err(paused(&format!("API {}", live.config.api_name)));
    }
    let removal = |subject, key: Key, over| {
        let paths = vec![key.path(&key.name)];
        addressed(Step::new(subject, Action::Remove { key, over }, paths), &live.id)
    };
    if policy == DeletionPolicy::Retain {
        return Ok(vec![removal(Subject::Function, key(ApiPart::Tag, OWNER_TAG), None)]);
    }
    let mappings = live.attachments.present.iter().filter(|(_, existing)| {
        matches!(existing.value, Attachment::OfApi(ApiAttachment::Mapping { .. }))
    });
    let mut steps: Vec<_> = mappings
        .map(|(key, it)| {
            removal(Subject::Attachment(key.clone()), key.clone(), Some(it.clone().into()))
        })
        .collect();
    let delete = action(ApiWrite::Delete { id: live.id.clone() });
    steps.push(Step::new(Subject::Function, delete, Vec::new()));
    Ok(steps)
}
