//! What the deletion of an object has to remove besides the function or the API itself.

use tokio::time::Instant;

use super::locate::Target;
use crate::api::function::FunctionSpec;
use crate::api::http_api::HttpApiSpec;
use crate::api::status::Inventory;
use crate::api::triggers::Triggers;
use crate::model::attachment::{ApiPart, Declared, Kind};
use crate::model::function::Live;
use crate::model::http_api::LiveApi;
use crate::model::ignore::Ignored;
use crate::model::problem::Problem;
use crate::plan;
use crate::plan::deletion::{self, DeletionSteps};
use crate::resolve::{self, Apis, Expanded, Gaps};

impl Target {
    /// Returns the steps that remove what Lambda would leave behind: before the function goes while
    /// it is `live`, and after that once it is not. A `spec` that cannot be parsed is `None`.
    pub async fn removals(
        &self,
        spec: Option<FunctionSpec>,
        inventory: &Inventory,
        live: Option<&Live>,
        fresh_since: Instant,
    ) -> DeletionSteps {
        let mut inventory = inventory.clone();
        let ignored =
            Ignored(spec.as_ref().map(|it| it.ignore_changes.clone()).unwrap_or_default());
        if let Some(live) = live.filter(|_| self.may_lack_claims(&inventory)) {
            let lost = self.find_lost_claims(live, &ignored, fresh_since).await?;
            inventory.claims.extend(lost.claims.iter().map(|(key, path)| key.claim(path)));
        }
        self.release_ignored_wires(&mut inventory, &ignored);
        let declared = spec.map(|spec| self.declared_as_written(spec)).unwrap_or_default();
        let claims = deletion::survivors(&inventory, &declared, live.is_some());
        let (wires, others) =
            claims.keys().cloned().partition(|key| key.kind.is_in_another_service());
        let mut found = self.session.attachments(&self.location.name, &others, live).await;
        self.read_wires(&mut found, wires, fresh_since).await;
        let claimed = plan::claims(&inventory);
        self.session.doubt_absent_wires(&mut found, &self.location, claimed.keys());
        deletion::removals(claims, found, &inventory)
    }

    /// Returns the attachments in a spec, with no reference expanded.
    pub fn declared_as_written(&self, mut spec: FunctionSpec) -> Declared {
        // These have never been made, and the log group's `Retain` must count all the same.
        if resolve::check_attachments(&spec).is_err() {
            spec.aliases.clear();
            spec.triggers = Triggers::default();
        }
        let ignored = Ignored(spec.ignore_changes.clone());
        let expanded = Expanded { spec, gaps: Gaps::default() };
        let mut declared = resolve::wires(&expanded, &self.location, &Apis::default());
        self.grants.block_refused_wires(&mut declared);
        declared.retain(|_, wanted| wanted.value.is_ok());
        declared.extend(resolve::attachments(&expanded.spec, "", &expanded.gaps));
        declared.retain(|_, wanted| !ignored.covers(&wanted.path));
        declared
    }

    /// Reads the mappings that must go before an API. What is declared counts as claimed, in case
    /// the status was lost.
    pub async fn read_api_mappings(
        &self,
        spec: Option<HttpApiSpec>,
        inventory: &Inventory,
        live: &mut LiveApi,
    ) -> Result<(), Problem> {
        let desired = spec.map(|spec| {
            let expanded = Expanded { spec, gaps: Gaps::default() };
            resolve::http_api(&expanded, self.location.clone(), self.owner.clone())
        });
        let allowed = desired.filter(|desired| self.grants.check_api(desired).is_ok());
        let declared = allowed.map(|desired| desired.attachments).unwrap_or_default();
        let mut keys = plan::http_api::keys(&declared, inventory);
        keys.retain(|key| key.kind == Kind::OfApi(ApiPart::Mapping));
        self.session.read_api_attachments(live, &keys).await;
        keys.iter().try_for_each(|key| live.attachments.get(key).map(drop))
    }
}
