//! The pass for an `AWSAccount`: do its credentials work, and may it go?
//!
//! An object that uses an account puts a finalizer for its namespace on it. So operators that share
//! a cluster each answer for their own namespaces, and none lets an account go that another needs.

use kube::api::{DynamicObject, ListParams};
use kube::{Api, ResourceExt};

use super::access;
use super::key::Kind;
use super::kubernetes::call;
use super::pass::{Pass, Reconcile};
use crate::api::account::{AccountSpec, AccountStatus};
use crate::model::grant::any_matches;
use crate::model::outcome::Outcome;
use crate::model::problem::{Problem, Reason, listing};

const FINALIZER_PREFIX: &str = "namespace.lambda-operator.dev/";

pub fn finalizer_for(namespace: &str) -> String {
    format!("{FINALIZER_PREFIX}{namespace}")
}

impl Reconcile for AccountStatus {
    fn is_tended(pass: &Pass<Self>) -> bool {
        let namespaces = &pass.context.settings.namespaces;
        let grants = pass.object.spec::<AccountSpec>().unwrap_or_default().grants;
        let granted =
            |namespace: &String| grants.iter().any(|g| any_matches(&g.namespaces, namespace));
        namespaces.is_empty()
            || namespaces.iter().any(granted)
            || !pass.users_namespaces().is_empty()
    }

    async fn converge(pass: &mut Pass<'_, Self>) -> Result<Outcome<String>, Problem> {
        let session = access::session(&pass.context.aws, &pass.object.spec()?, None).await;
        Ok(Outcome { seen: Some(session.identify().await?), ..Outcome::default() })
    }

    async fn delete(pass: &mut Pass<'_, Self>) -> Result<(), Problem> {
        let mut users = Vec::new();
        for namespace in pass.users_namespaces() {
            let here = pass.users_in(&namespace).await?;
            if here.is_empty() {
                pass.object.set_finalizer(&finalizer_for(&namespace), false).await?;
            }
            users.extend(here);
        }
        let others =
            pass.object.finalizers().iter().filter(|name| name.starts_with(FINALIZER_PREFIX));
        let others: Vec<String> = others.cloned().collect();
        match (users.is_empty(), others.is_empty()) {
            (true, true) => Ok(()),
            (false, _) => Err(Reason::Deleting.because(format!(
                "the account is in use by {}: delete them, or have them name another",
                listing(&users)
            ))),
            (true, false) => Err(Reason::Deleting.because(format!(
                "the finalizers {} are for namespaces that this operator does not work in: if none does any more, remove them",
                listing(&others)
            ))),
        }
    }
}

impl Pass<'_, AccountStatus> {
    /// The namespaces of this operator that have used the account.
    fn users_namespaces(&self) -> Vec<String> {
        let ours = &self.context.settings.namespaces;
        let finalizers = self.object.finalizers().iter();
        let namespaces =
            finalizers.filter_map(|name| name.strip_prefix(FINALIZER_PREFIX).map(str::to_owned));
        namespaces.filter(|namespace| ours.is_empty() || ours.contains(namespace)).collect()
    }

    /// Whatever their labels: those of another shard count too.
    async fn users_in(&self, namespace: &str) -> Result<Vec<String>, Problem> {
        let mut users = Vec::new();
        for kind in Kind::NAMESPACED {
            let api = Api::<DynamicObject>::namespaced_with(
                self.context.client.clone(),
                namespace,
                &kind.resource(),
            );
            let objects =
                call("list the account's users", api.list(&ListParams::default())).await?;
            let uses_it = |object: &&DynamicObject| {
                let name = object.data.pointer("/spec/accountRef/name");
                name.is_some_and(|name| *name == self.object.key.name)
            };
            users.extend(
                objects.iter().filter(uses_it).map(|o| format!("{namespace}/{}", o.name_any())),
            );
        }
        Ok(users)
    }
}
