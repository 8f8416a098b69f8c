//! Reconciling an `HTTPAPI`.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::deletion;
use super::locks::Ticket;
use super::outputs::{self, HasOutputs, Source};
use super::reconciliation::Reconciliation;
use super::run::Reconcile;
use crate::api::FINALIZER;
use crate::api::function::FunctionSpec;
use crate::api::http_api::{HttpApi, HttpApiStatus};
use crate::api::policy::DeletionPolicy;
use crate::api::status::{FunctionStatus, Location};
use crate::cluster::{ObjectKind, Stored, for_each_stored};
use crate::model::function::Policy;
use crate::model::outcome::Outcome;
use crate::model::plan::Plan;
use crate::model::problem::{Problem, Reason, listing};
use crate::model::wire::id::WireId;
use crate::plan;
use crate::resolve;
use crate::target::{Purpose, Target, http_api, inputs, spec};

type This<'a> = Reconciliation<'a, HttpApiStatus>;

impl Reconcile for HttpApi {
    const KIND: ObjectKind = ObjectKind::HttpApi;
    type Status = HttpApiStatus;

    fn has_other_credentials(this: &This) -> bool {
        this.has_other_credentials_noted()
    }

    async fn converge(this: &mut This<'_>) -> Result<Option<Outcome>, Problem> {
        let target = this.locate(Purpose::Converge).await?;
        let expanded =
            spec::expand_api(&this.reader(), this.object.spec(), &target.location).await?;
        let spec = &expanded.spec;
        let desired = resolve::http_api(&expanded, target.location.clone(), target.owner.clone());
        target.grants.check_api(&desired)?;
        if !outputs::are_as_written(this, spec.outputs.as_ref()).await {
            this.resting_values = None;
        }
        if this.stays_at_rest(&(target.fingerprint(), expanded.fingerprint())) {
            return Ok(None);
        }

        let ticket = ticket(this, &target);
        let status = target.status(&this.object.status);
        let live = http_api::find(&target, &status, &desired.policy).await?;
        let source = Source {
            outputs: spec.outputs.as_ref(),
            policy: &desired.policy,
            live: live.as_ref().map(|live| (live.id.clone(), live.marks.owner.clone())),
            inputs: inputs::of_api(&this.object.key.namespace, spec),
        };
        let plan = http_api::survey(&target, &desired, live, (&status, this.info.now)).await?;
        let was_ready = status.health.is_ready_at(this.info.generation) && !this.has_new_values;
        let drifted = if was_ready { plan.pending_changes() } else { Vec::new() };
        let mut outcome = this.apply((&target, ticket), None, plan, drifted).await?;
        outputs::write(this, &source, &mut outcome).await;
        Ok(Some(outcome))
    }

    async fn finalize(this: &mut This<'_>) -> Result<(), Problem> {
        if let Some(policy) = deletion::policy(this)? {
            let result = clean_up(this, policy).await;
            deletion::conclude(this, policy, result, "the API").await?;
        }
        this.object.remove_finalizer(FINALIZER).await
    }
}

impl HasOutputs for HttpApiStatus {
    const ID_KEY: &str = "API_ID";
    const END_OF_MARK: &str = " (HTTPAPI)";

    fn outputs(&self) -> BTreeMap<String, String> {
        let all = [(Self::ID_KEY, &self.api_id), ("API_URL", &self.url)];
        all.into_iter().filter_map(|(key, value)| Some((key.into(), value.clone()?))).collect()
    }
}

/// A function may well have the name of its API, and need not wait for it.
fn ticket(this: &This, target: &Target) -> Ticket {
    let name = format!("api/{}", target.location.name);
    this.context.locks.ticket(&Location { name, ..target.location.clone() })
}

async fn clean_up(this: &mut This<'_>, policy: DeletionPolicy) -> Result<(), Problem> {
    let target = this.locate(this.finalizing).await?;
    let owner = Policy { owner: target.owner.clone(), ..Policy::default() };
    let mut done = BTreeSet::new();
    loop {
        let ticket = ticket(this, &target);
        let mut live = match http_api::find(&target, &this.object.status, &owner).await {
            Ok(Some(live)) if live.marks.owner.as_ref() == Some(&target.owner) => live,
            Err(problem) if problem.reason != Reason::NotOwned => return Err(problem),
            Ok(_) | Err(_) => {
                return plan::deletion::not_just_created(
                    &this.object.status.inventory,
                    this.info.now,
                );
            }
        };
        if policy == DeletionPolicy::Delete {
            wait_for_routes(this, &live.id).await?;
            let inventory = &this.object.status.inventory;
            target.read_api_mappings(this.spec().ok(), inventory, &mut live).await?;
        }
        let steps = plan::http_api::deletion(policy, &live)?;
        let plan = target.grants.authorize(Plan { steps, ..Plan::default() }, None);
        this.apply_deletion((&target, ticket), None, plan, &mut done).await?;
    }
}

/// Fails while a function of the namespace names the API, or has a claim on one of its routes.
async fn wait_for_routes(this: &This<'_>, id: &str) -> Result<(), Problem> {
    let key = &this.object.key;
    let mut users = Vec::new();
    let visit = |function: &Stored| {
        let spec = function.spec().ok().and_then(|spec| FunctionSpec::deserialize(spec).ok());
        let claims = plan::claims(&function.status::<FunctionStatus>().inventory);
        let is_here =
            |claim| matches!(WireId::of(claim), Some(WireId::Route { api, .. }) if api == id);
        if spec.is_some_and(|spec| spec.http_api_names().contains(key.name.as_str()))
            || claims.keys().any(is_here)
        {
            users.push(function.meta().name);
        }
    };
    let functions = (&ObjectKind::LambdaFunction.resource(), key.namespace.as_str());
    for_each_stored(&this.context.fetcher, functions, None, visit).await?;
    if users.is_empty() {
        return Ok(());
    }
    Err(Reason::Deleting.because(format!(
        "the API is deleted once its routes are gone, so delete these functions, or take the \
         routes out of them: {}",
        listing(&users)
    )))
}
