//! `outputs.configMapName`: a ConfigMap with what AWS has confirmed, for Pods to consume.
//!
//! It has an owner reference, so that it goes with its object. A restore from a backup loses that,
//! so it also bears the mark that the owner tag has.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::ConfigMap;
use kube::api::{DeleteParams, PostParams, Preconditions};
use kube::{Api, ResourceExt};

use super::reconciliation::{Reconciliation, StoredStatus};
use crate::api::policy::ManagementPolicy;
use crate::api::reference::Outputs;
use crate::cluster::{Address, call};
use crate::model::event::EventReason;
use crate::model::function::Policy;
use crate::model::outcome::{Outcome, Seen};
use crate::model::owner::{OWNER_TAG, owner};
use crate::model::problem::{Problem, Reason};
use crate::model::step::Subject;
use crate::report::{self, events::Event};
use crate::target::{TargetStatus, inputs};

/// The status of a kind that has `outputs`.
pub trait HasOutputs: StoredStatus<Seen = Seen> + TargetStatus {
    /// The key whose value identifies the thing in AWS.
    const ID_KEY: &str;
    /// Follows the owner in the mark, as objects of two kinds may have one name.
    const END_OF_MARK: &str;

    /// The keys are public, and can be used as variables.
    fn outputs(&self) -> BTreeMap<String, String>;
}

/// What the ConfigMap depends on, besides the status.
pub struct Source<'a> {
    pub outputs: Option<&'a Outputs>,
    pub policy: &'a Policy,
    /// The id and the owner tag of the thing in AWS, if that exists.
    pub live: Option<(String, Option<String>)>,
    pub inputs: Vec<Address>,
}

type This<'a, S> = Reconciliation<'a, S>;

/// Runs before the status is stored, so that `Ready` implies a ConfigMap that is current.
pub async fn write<S: HasOutputs>(this: &This<'_, S>, source: &Source<'_>, outcome: &mut Outcome) {
    match (update(this, source, outcome).await, &mut outcome.seen) {
        (Err(problem), _) => outcome.findings.push((Subject::Outputs, problem)),
        (Ok(()), Some(seen)) => {
            seen.inventory.outputs = source.outputs.map(|it| it.config_map_name.clone());
        }
        (Ok(()), None) => {}
    }
}

/// Whether the ConfigMap, if the spec asks for one, is this object's and says what the status does.
/// It is read only if the object may stay at rest.
pub async fn are_as_written<S: HasOutputs>(this: &This<'_, S>, outputs: Option<&Outputs>) -> bool {
    let (Some(outputs), Some(_)) = (outputs, this.resting_values) else {
        return true;
    };
    let name = &outputs.config_map_name;
    let key = &this.object.key;
    this.context.dependents.add(key, [inputs::config_map(&key.namespace, name)]);
    let status = &this.object.status;
    match this.reader().typed::<ConfigMap>(name).await {
        Ok(Some(map)) if owns(this, &map) => is_current(this, &map, &status.outputs()),
        // Another's is reported already, unless it has just taken the place of this object's.
        Ok(Some(_)) => !status.health().is_ready_at(this.info.generation),
        Ok(None) | Err(_) => !status.is_confirmed(),
    }
}

async fn update<S: HasOutputs>(
    this: &This<'_, S>,
    source: &Source<'_>,
    outcome: &Outcome,
) -> Result<(), Problem> {
    let wanted = source.outputs.map(|outputs| outputs.config_map_name.as_str());
    if let Some(old) = this.object.status.inventory().outputs.as_deref()
        && Some(old) != wanted
    {
        remove(this, old).await?;
    }
    let Some(name) = wanted else {
        return Ok(());
    };
    let key = &this.object.key;
    let address = inputs::config_map(&key.namespace, name);
    if source.inputs.contains(&address) {
        return Err(Reason::InvalidSpec.because(format!(
            "spec.outputs names ConfigMap {name}, which this object also reads, so each change \
             would cause the next: write another name"
        )));
    }
    let (status, _) = report::report(&this.object.status, outcome, &this.info);
    if status.is_confirmed() {
        // So that a change to the ConfigMap is put right at once.
        this.context.dependents.add(key, [address]);
        let found = this.reader().typed::<ConfigMap>(name).await?;
        if let Some(map) = &found {
            check_may_write(this, source, map)?;
        }
        put(this, name, found, status.outputs()).await?;
    }
    Ok(())
}

fn config_maps<S: HasOutputs>(this: &This<S>) -> Api<ConfigMap> {
    Api::namespaced(this.context.client.clone(), &this.object.key.namespace)
}

fn own_tag<S: HasOutputs>(this: &This<S>) -> String {
    owner(&this.context.cluster_id, &this.object.key.namespace, &this.object.key.name)
}

fn own_mark<S: HasOutputs>(this: &This<S>) -> String {
    own_tag(this) + S::END_OF_MARK
}

fn mark_of(map: &ConfigMap) -> Option<&String> {
    map.annotations().get(OWNER_TAG)
}

fn has_owner_reference<S: HasOutputs>(this: &This<S>, map: &ConfigMap) -> bool {
    map.owner_references().iter().any(|owner| owner.uid == this.object.uid())
}

fn owns<S: HasOutputs>(this: &This<S>, map: &ConfigMap) -> bool {
    has_owner_reference(this, map) || mark_of(map) == Some(&own_mark(this))
}

fn is_current<S: HasOutputs>(
    this: &This<S>,
    map: &ConfigMap,
    data: &BTreeMap<String, String>,
) -> bool {
    map.data.as_ref() == Some(data)
        && has_owner_reference(this, map)
        && mark_of(map) == Some(&own_mark(this))
}

/// The ConfigMap of the object that `adoptFrom` names follows the thing in AWS, once it has moved.
fn check_may_write<S: HasOutputs>(
    this: &This<S>,
    Source { policy, live, .. }: &Source,
    map: &ConfigMap,
) -> Result<(), Problem> {
    if owns(this, map) {
        return Ok(());
    }
    let name = map.name_any();
    let id = map.data.as_ref().and_then(|data| data.get(S::ID_KEY));
    let old_mark = policy.adopt_from.clone().map(|from| from + S::END_OF_MARK);
    let is_adopting = policy.management != ManagementPolicy::Observe
        && old_mark.is_some_and(|old| mark_of(map) == Some(&old))
        && live.as_ref().is_some_and(|(live, _)| id == Some(live));
    if !is_adopting {
        return Err(Reason::NotOwned.because(format!(
            "ConfigMap {name}, which spec.outputs names, exists and is not this object's: write \
             another name, or delete it"
        )));
    }
    if live.as_ref().is_some_and(|(_, owner)| *owner == Some(own_tag(this))) {
        return Ok(());
    }
    Err(Reason::Progressing.because(format!("ConfigMap {name} is taken over after what is in AWS")))
}

async fn put<S: HasOutputs>(
    this: &This<'_, S>,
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

async fn remove<S: HasOutputs>(this: &This<'_, S>, name: &str) -> Result<(), Problem> {
    let api = config_maps(this);
    let map = this.reader().typed::<ConfigMap>(name).await?;
    if let Some(map) = map.filter(|map| owns(this, map)) {
        let that_one = Preconditions { uid: map.uid(), resource_version: None };
        let params = DeleteParams::default().preconditions(that_one);
        call(&format!("delete ConfigMap {name}"), api.delete(name, &params)).await?;
    }
    Ok(())
}
