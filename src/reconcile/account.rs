//! Reconciling an `AWSAccount`: do its credentials work, and may it go?

use std::sync::Arc;

use super::account_finalizer;
use super::queues::AccountQueue;
use super::reconciliation::Reconciliation;
use super::run::Reconcile;
use crate::api::account::{Account, AccountSpec, AccountStatus};
use crate::api::status::FunctionStatus;
use crate::aws::Role;
use crate::cluster::{ObjectKind, Stored, for_each_of_kind};
use crate::model::grant::any_matches;
use crate::model::outcome::Outcome;
use crate::model::problem::{Problem, Reason, listing};
use crate::target::{account_session, credentials_of};

impl Reconcile for Account {
    const KIND: ObjectKind = ObjectKind::Account;
    type Status = AccountStatus;

    fn is_responsible(this: &Reconciliation<AccountStatus>) -> bool {
        let namespaces = &this.context.settings.namespaces;
        let grants = this.spec::<AccountSpec>().unwrap_or_default().grants;
        let is_granted = |namespace: &String| {
            grants.iter().any(|grant| any_matches(&grant.namespaces, namespace))
        };
        namespaces.is_empty()
            || namespaces.iter().any(is_granted)
            || !this.namespaces_that_used_it().is_empty()
    }

    async fn converge(
        this: &mut Reconciliation<'_, AccountStatus>,
    ) -> Result<Option<Outcome<String>>, Problem> {
        if this.stays_at_rest(&()) {
            return Ok(None);
        }
        let spec: AccountSpec = this.spec()?;
        let queue = spec.events_queue_arn.as_ref().and_then(|arn| arn.parse().ok());
        let uid = this.object.uid().into();
        let queue = queue.map(|queue| AccountQueue { queue, role: Role::of(&spec), uid });
        this.context.queues.set(&this.object.key, queue);
        let session = account_session(&this.context.aws, &spec, None).await;
        this.memory.session = Some(Arc::clone(&session));
        Ok(Some(Outcome { seen: Some(session.identify().await?.account_id), ..Outcome::default() }))
    }

    async fn finalize(this: &mut Reconciliation<'_, AccountStatus>) -> Result<(), Problem> {
        let mut users = Vec::new();
        for namespace in this.namespaces_that_used_it() {
            let users_here = this.users_in(&namespace).await?;
            if users_here.is_empty() {
                this.object.remove_finalizer(&account_finalizer::for_namespace(&namespace)).await?;
            }
            users.extend(users_here);
        }
        if !users.is_empty() {
            return Err(Reason::Deleting.because(format!(
                "the account is in use by {}: delete them, or have them name another",
                listing(&users)
            )));
        }
        let mut left = this.object.finalizers().to_vec();
        left.retain(|finalizer| account_finalizer::namespace_of(finalizer).is_some());
        if !left.is_empty() {
            return Err(Reason::Deleting.because(format!(
                "the finalizers {} are for namespaces that this operator does not work in: if \
                 none does any more, remove them",
                listing(&left)
            )));
        }
        Ok(())
    }
}

impl Reconciliation<'_, AccountStatus> {
    /// Only the namespaces that this operator works in count.
    fn namespaces_that_used_it(&self) -> Vec<String> {
        let ours = &self.context.settings.namespaces;
        (self.object.finalizers().iter())
            .filter_map(|finalizer| account_finalizer::namespace_of(finalizer).map(str::to_owned))
            .filter(|namespace| ours.is_empty() || ours.contains(namespace))
            .collect()
    }

    /// Lists the objects that name the account or were last reached through it, whatever their
    /// labels: another shard's count too.
    async fn users_in(&self, namespace: &str) -> Result<Vec<String>, Problem> {
        let name = &self.object.key.name;
        let noted = Some(credentials_of(Some(name)));
        let mut users = Vec::new();
        for kind in ObjectKind::all().filter(|kind| kind.is_namespaced()) {
            let visit = |object: &Stored| {
                let spec = object.small_fields_of_spec();
                // Each kind has its inventory in the same place.
                if spec.pointer("/accountRef/name").is_some_and(|named| named == name)
                    || object.status::<FunctionStatus>().inventory.credentials == noted
                {
                    users.push(format!("{namespace}/{}", object.meta().name));
                }
            };
            for_each_of_kind(&self.context.fetcher, (kind, namespace), None, visit).await?;
        }
        Ok(users)
    }
}
