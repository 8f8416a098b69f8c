//! `outputs.configMapName`: a ConfigMap with what AWS has confirmed, for Pods to consume.
//!
//! It has an owner reference, so that it goes with its object. A restore from a backup loses that,
//! so it also bears the mark that the function's owner tag has.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::ConfigMap;
use kube::api::{DeleteParams, PostParams, Preconditions};
use kube::{Api, ResourceExt};

use crate::api::function::FunctionSpec;
use crate::api::policy::ManagementPolicy;
use crate::api::status::FunctionStatus;
use crate::cluster::call;
use crate::model::event::EventReason;
use crate::model::function::Live;
use crate::model::outcome::Outcome;
use crate::model::owner::{OWNER_TAG, owner};
use crate::model::problem::{Problem, Reason};
use crate::model::step::Subject;
use crate::model::warning::Warning;
use crate::reconcile::reconciliation::Reconciliation;
use crate::report::{self, events::Event};
use crate::target::inputs;

const ARN_KEY: &str = "FUNCTION_ARN";

type This<'a> = Reconciliation<'a, FunctionStatus>;

/// Runs before the status is stored, so that `Ready` implies a ConfigMap that is current.
pub async fn write(
    this: &This<'_>,
    spec: &FunctionSpec,
    live: Option<&Live>,
    outcome: &mut Outcome,
) {
    let wanted = spec.outputs.as_ref().map(|outputs| outputs.config_map_name.as_str());
    match (update(this, spec, live, outcome).await, &mut outcome.seen) {
        (Err(problem), _) => outcome.findings.push((Subject::Outputs, problem)),
        (Ok(()), Some(seen)) => {
            seen.inventory.outputs = wanted.map(Into::into);
            seen.warnings.extend(wanted.and_then(|_| shared_keys(spec)));
        }
        (Ok(()), None) => {}
    }
}

/// Whether the ConfigMap, if the spec asks for one, is this object's and says what the status does.
/// It is read only if the object may stay at rest.
pub async fn are_as_written(this: &This<'_>, spec: &FunctionSpec) -> bool {
    let (Some(outputs), Some(_)) = (&spec.outputs, this.resting_values) else {
        return true;
    };
    let name = &outputs.config_map_name;
    let key = &this.object.key;
    this.context.dependents.add(key, [inputs::config_map(&key.namespace, name)]);
    let status = &this.object.status;
    match this.reader().typed::<ConfigMap>(name).await {
        Ok(Some(map)) if owns(this, &map) => is_current(this, &map, &data(status)),
        // Another's is reported already, unless it has just taken the place of this object's.
        Ok(Some(_)) => !status.health.is_ready_at(this.info.generation),
        Ok(None) | Err(_) => status.function_arn.is_none(),
    }
}

async fn update(
    this: &This<'_>,
    spec: &FunctionSpec,
    live: Option<&Live>,
    outcome: &Outcome,
) -> Result<(), Problem> {
    let wanted = spec.outputs.as_ref().map(|outputs| outputs.config_map_name.as_str());
    if let Some(old) = this.object.status.inventory.outputs.as_deref()
        && Some(old) != wanted
    {
        remove(this, old).await?;
    }
    let Some(name) = wanted else {
        return Ok(());
    };
    let key = &this.object.key;
    let address = inputs::config_map(&key.namespace, name);
    if inputs::of_function(&key.namespace, spec).contains(&address) {
        return Err(Reason::InvalidSpec.because(format!(
            "spec.outputs names ConfigMap {name}, which this function also reads, so each version \
             would cause the next: write another name"
        )));
    }
    let (status, _) = report::report(&this.object.status, outcome, &this.info);
    if status.function_arn.is_some() {
        // So that a change to the ConfigMap is put right at once.
        this.context.dependents.add(key, [address]);
        let found = this.reader().typed::<ConfigMap>(name).await?;
        if let Some(map) = &found {
            check_may_write(this, spec, live, map)?;
        }
        put(this, name, found, data(&status)).await?;
    }
    Ok(())
}

fn config_maps(this: &This) -> Api<ConfigMap> {
    Api::namespaced(this.context.client.clone(), &this.object.key.namespace)
}

fn own_mark(this: &This) -> String {
    owner(&this.context.cluster_id, &this.object.key.namespace, &this.object.key.name)
}

fn mark_of(map: &ConfigMap) -> Option<&String> {
    map.annotations().get(OWNER_TAG)
}

fn function_of(map: &ConfigMap) -> Option<&String> {
    map.data.as_ref()?.get(ARN_KEY)
}

fn has_owner_reference(this: &This, map: &ConfigMap) -> bool {
    map.owner_references().iter().any(|owner| owner.uid == this.object.uid())
}

fn owns(this: &This, map: &ConfigMap) -> bool {
    has_owner_reference(this, map) || mark_of(map) == Some(&own_mark(this))
}

fn is_current(this: &This, map: &ConfigMap, data: &BTreeMap<String, String>) -> bool {
    map.data.as_ref() == Some(data)
        && has_owner_reference(this, map)
        && mark_of(map) == Some(&own_mark(this))
}

/// The ConfigMap of the object that `adoptFrom` names follows the function, once that has moved.
fn check_may_write(
    this: &This,
    spec: &FunctionSpec,
    live: Option<&Live>,
    map: &ConfigMap,
) -> Result<(), Problem> {
    if owns(this, map) {
        return Ok(());
    }
    let name = map.name_any();
    let is_adopting = spec.management_policy != Some(ManagementPolicy::Observe)
        && spec.adopt_from.as_ref().is_some_and(|from| mark_of(map) == Some(from))
        && live.is_some_and(|live| function_of(map) == Some(&live.arn));
    if !is_adopting {
        return Err(Reason::NotOwned.because(format!(
            "ConfigMap {name}, which spec.outputs names, exists and is not this object's: write \
             another name, or delete it"
        )));
    }
    if live.and_then(Live::owner) == Some(&own_mark(this)) {
        return Ok(());
    }
    Err(Reason::Progressing.because(format!("ConfigMap {name} is taken over after its function")))
}

async fn put(
    this: &This<'_>,
    name: &str,
    found: Option<ConfigMap>,
    data: BTreeMap<String, String>,
) -> Result<(), Problem> {
    if found.as_ref().is_some_and(|map| is_current(this, map, &data)) {
        return Ok(());
    }
    let exists = found.is_some();
    let mut map = ConfigMap { data: Some(data), ..found.unwrap_or_default() };
    map.metadata.name = Some(name.into());
    map.annotations_mut().insert(OWNER_TAG.into(), own_mark(this));
    // An object has at most one controller.
    map.owner_references_mut().retain(|owner| owner.controller != Some(true));
    map.owner_references_mut().push(this.object.as_owner());

    let api = config_maps(this);
    let doing = format!("write ConfigMap {name}");
    let written = if exists {
        call(&doing, api.replace(name, &PostParams::default(), &map)).await
    } else {
        call(&doing, api.create(&PostParams::default(), &map)).await
    };
    // The ConfigMap is known to be out of date, so this is more than a failed read.
    written.map_err(Problem::sure)?;
    let message = format!("wrote ConfigMap {name}");
    this.object.publish(&Event::normal(EventReason::OutputsWritten, &message)).await;
    Ok(())
}

async fn remove(this: &This<'_>, name: &str) -> Result<(), Problem> {
    let api = config_maps(this);
    let map = this.reader().typed::<ConfigMap>(name).await?;
    if let Some(map) = map.filter(|map| owns(this, map)) {
        let that_one = Preconditions { uid: map.uid(), resource_version: None };
        let params = DeleteParams::default().preconditions(that_one);
        call(&format!("delete ConfigMap {name}"), api.delete(name, &params)).await?;
    }
    Ok(())
}

/// The keys are public, and can be used as variables.
fn data(status: &FunctionStatus) -> BTreeMap<String, String> {
    let arn = status.function_arn.clone().unwrap_or_default();
    let mut all = vec![
        (ARN_KEY.to_owned(), Some(arn.clone())),
        ("FUNCTION_NAME".into(), arn.rsplit(':').next().map(Into::into)),
        ("FUNCTION_VERSION".into(), status.version.clone()),
        ("FUNCTION_URL".into(), status.url.clone()),
    ];
    for alias in &status.aliases {
        let key = |part| format!("{}_{part}", key_prefix(&alias.name));
        let alias_arn = Some(format!("{arn}:{}", alias.name));
        all.extend([
            (key("ARN"), alias_arn),
            (key("VERSION"), Some(alias.version.clone())),
            (key("URL"), alias.url.clone()),
        ]);
    }
    all.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}

fn key_prefix(alias: &str) -> String {
    format!("ALIAS_{}", alias.to_uppercase().replace('-', "_"))
}

/// Warns of the first two aliases whose names lead to the same keys.
fn shared_keys(spec: &FunctionSpec) -> Option<Warning> {
    let mut by_prefix = BTreeMap::new();
    spec.aliases.iter().map(|alias| &alias.name).find_map(|name| {
        let other = by_prefix.insert(key_prefix(name), name)?;
        let message = format!(
            "spec.outputs has only one of the aliases {other} and {name}, as the keys of both \
             start {}: rename one",
            key_prefix(name)
        );
        Some(Warning::new(EventReason::FieldWithoutEffect, &message))
    })
}
