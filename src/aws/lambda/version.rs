//! A function's versions: reading, publishing and deleting them.

use std::collections::{BTreeMap, BTreeSet};

use aws_sdk_lambda::types as sdk;

use super::{code, config};
use crate::api::status::{FunctionStatus, Inventory};
use crate::aws::error::{AwsError, none_if_not_found, required};
use crate::aws::paging::{every_page, page};
use crate::aws::quota::Quota;
use crate::aws::session::Session;
use crate::model::env::Env;
use crate::model::function::{Desired, Live};
use crate::model::problem::{Lookup, Problem, Reason};
use crate::model::version::{Publish, Version, beyond};
use crate::model::versions::{Availability, Current, Instances, Versions};

/// Each version that is pruned or deactivated needs a call of its own, to learn that no mapping
/// uses it.
const MAX_RETIRED_PER_RECONCILE: usize = 10;
/// Once AWS has refused to delete this many versions, no others are tried.
const MAX_KEPT: usize = 50;

impl Session {
    /// Finds the current one among `all` the versions, and those that may have to be retired.
    pub async fn versions(
        &self,
        desired: &Desired,
        live: &Live,
        status: &FunctionStatus,
        mut all: Vec<Version>,
    ) -> Result<Versions, Problem> {
        let has_instances = live.config.capacity_provider.is_some();
        let name = &desired.location.name;
        let to_problem = |error| unreadable(name, &error);
        let digest = desired.digest_of(live);
        let latest = Version::latest(&live.config, &live.code);
        let matching = all.iter().filter(|version| version.has_content(&latest, digest));
        let newest = matching.map(|version| version.number).max();
        if let Some(current) = all.iter_mut().find(|version| Some(version.number) == newest) {
            current.variables.clone_from(&latest.variables);
        }
        let confirmed = status.version.as_ref().and_then(|number| number.parse().ok());
        let is_needed = |number: u64| Some(number) == newest || desired.pinned.contains(&number);
        // Elsewhere, a version that has once been active stays so.
        let to_check = all.iter().filter(|version| {
            if has_instances {
                return version.is_ours() || is_needed(version.number);
            }
            Some(version.number) == newest && newest != confirmed
        });
        let to_check = to_check.map(|version| version.number).collect();
        let availability = self.availabilities(name, to_check, live).await.map_err(to_problem)?;
        let current = newest.map(|number| Current {
            number: number.to_string(),
            availability: availability.get(&number).cloned().unwrap_or(Availability::Invocable),
        });

        let ours = all.iter().filter(|version| version.is_ours()).map(|version| version.number);
        let mut old = beyond(desired.history_limit, ours.collect(), newest);
        old.retain(|number| !desired.pinned.contains(number));
        // Those that AWS will not delete stay among the spare ones, or their notes would be lost.
        old.sort_by_cached_key(|number| !status.inventory.keeps(*number));
        let running = availability.iter().filter(|(number, availability)| {
            let is_serving = is_needed(**number) || Some(**number) == confirmed;
            !is_serving && **availability == Availability::Invocable
        });
        let running = running.map(|(number, _)| *number).collect();

        let mut versions = Versions { all, current, old, ..Versions::default() };
        if has_instances {
            let published_latest = self.published_latest(name, live).await;
            let idle = Vec::new();
            versions.instances = Some(Instances { published_latest, availability, running, idle });
        }
        Ok(versions)
    }

    /// Finds out which of the old versions, and of those that run on Managed Instances, are unused.
    pub async fn find_unused(&self, name: &str, versions: &mut Versions, inventory: &Inventory) {
        let to_prune = MAX_KEPT.min(inventory.kept_versions.len() + MAX_RETIRED_PER_RECONCILE);
        let running = versions.instances.as_ref().map_or(&[][..], |it| &it.running);
        let lists = [(&versions.old[..], to_prune), (running, MAX_RETIRED_PER_RECONCILE)];
        match self.unused_versions(name, lists).await {
            Ok([spare, idle]) => {
                versions.spare = spare;
                if let Some(instances) = &mut versions.instances {
                    instances.idle = idle;
                }
            }
            Err(error) => {
                versions.use_unknown = Some(error.read_problem("which versions are used"));
            }
        }
    }

    /// Reads one version. That takes GetFunction's large quota, where the list takes a small one.
    pub async fn version(&self, name: &str, number: u64) -> Lookup<Version> {
        let version = none_if_not_found(self.get_version(name, &number.to_string()).await);
        let version = version.map_err(|error| unreadable(name, &error))?;
        Ok(version.map(|version| read_version(name, number, &version)))
    }

    /// Returns the version that an alias points to, from GetFunction's large quota. It shows
    /// neither the alias's weights nor its description.
    pub async fn version_of_alias(&self, name: &str, alias: &str) -> Lookup<String> {
        let read = async { required(self.get_version(name, alias).await?.version, "Version") };
        none_if_not_found(read.await)
            .map_err(|error| error.read_problem(&format!("alias {alias} of function {name}")))
    }

    /// Whether the function has a version besides `$LATEST`, which is always in the list.
    pub async fn has_versions(&self, name: &str) -> Result<bool, Problem> {
        let request = self.lambda().await.list_versions_by_function().function_name(name);
        let result = request.max_items(2).send().await;
        let response =
            result.map_err(|error| AwsError::from(error).read_problem("its versions"))?;
        Ok(response.versions().len() > 1 || response.next_marker.is_some())
    }

    /// Publishes `$LATEST`, and returns the version's number if it has one. AWS refuses if
    /// `$LATEST` does not have the request's digest and `revision`.
    pub(in crate::aws) async fn publish_version(
        &self,
        name: &str,
        request: &Publish,
        revision: Option<String>,
    ) -> Result<Option<u64>, AwsError> {
        let Publish { description, code_sha256, to_latest } = request;
        let response = self
            .lambda()
            .await
            .publish_version()
            .function_name(name)
            .description(description)
            .set_code_sha256(code_sha256.clone())
            .set_publish_to(
                to_latest.then_some(sdk::FunctionVersionLatestPublished::LatestPublished),
            )
            .set_revision_id(revision)
            .send()
            .await?;
        Ok(response.version().and_then(|number| number.parse().ok()))
    }

    pub(in crate::aws) async fn delete_version(
        &self,
        name: &str,
        number: u64,
    ) -> Result<(), AwsError> {
        let request = self.lambda().await.delete_function().function_name(name);
        request.qualifier(number.to_string()).send().await?;
        Ok(())
    }

    /// Keeps the variables of only the versions that the status names.
    pub async fn list_versions(
        &self,
        name: &str,
        status: &FunctionStatus,
    ) -> Result<Vec<Version>, Problem> {
        let named = named_in(status);
        every_page(|marker| async {
            let request = self.lambda().await.list_versions_by_function().function_name(name);
            let response = request.set_marker(marker).send().await?;
            let (listed, next) = page(response.versions, response.next_marker)?;
            let numbered = listed.iter().filter_map(|version| {
                let mut version = read_version(name, version.version()?.parse().ok()?, version);
                if !named.contains(&version.number) {
                    version.variables = None;
                }
                Some(version)
            });
            Ok((numbered.collect(), next))
        })
        .await
        .map_err(|error| unreadable(name, &error))
    }

    /// Reads each version by itself, as the list of versions has no states.
    async fn availabilities(
        &self,
        name: &str,
        numbers: Vec<u64>,
        live: &Live,
    ) -> Result<BTreeMap<u64, Availability>, AwsError> {
        let mut all = BTreeMap::new();
        for number in numbers {
            let qualifier = number.to_string();
            let version = self.get_version(name, &qualifier).await?;
            all.insert(number, availability(&qualifier, &version, &live.config.env));
        }
        Ok(all)
    }

    /// Reads one version with its state, which the list of versions leaves out.
    pub(super) async fn get_version(
        &self,
        name: &str,
        qualifier: &str,
    ) -> Result<sdk::FunctionConfiguration, AwsError> {
        let request = self.lambda_for(Quota::GetFunction).await.get_function().function_name(name);
        required(request.qualifier(qualifier).send().await?.configuration, "Configuration")
    }

    /// Returns, of each list, the first versions that no alias, provisioned concurrency or mapping
    /// uses, whoever made it. Each list comes with how many are wanted.
    async fn unused_versions(
        &self,
        name: &str,
        lists: [(&[u64], usize); 2],
    ) -> Result<[Vec<u64>; 2], AwsError> {
        let mut found = [Vec::new(), Vec::new()];
        if lists.iter().all(|(numbers, _)| numbers.is_empty()) {
            return Ok(found);
        }
        let mut used = BTreeSet::new();
        used.extend(self.aliased_versions(name).await?);
        used.extend(self.provisioned_qualifiers(name).await?);

        for (unused, (numbers, wanted)) in found.iter_mut().zip(lists) {
            for &number in numbers {
                let qualifier = number.to_string();
                if unused.len() < wanted
                    && !used.contains(&qualifier)
                    && self.list_mappings(name, Some(&qualifier)).await?.is_empty()
                {
                    unused.push(number);
                }
            }
        }
        Ok(found)
    }
}

fn unreadable(name: &str, error: &AwsError) -> Problem {
    error.read_problem(&format!("the versions of function {name}"))
}

fn named_in(status: &FunctionStatus) -> BTreeSet<u64> {
    let released = status.history.iter().map(|release| &release.version);
    let aliased = status.aliases.iter().map(|alias| &alias.version);
    let rolling = status.inventory.rollouts.iter().map(|note| &note.version);
    released.chain(aliased).chain(rolling).filter_map(|number| number.parse().ok()).collect()
}

pub fn read_version(name: &str, number: u64, version: &sdk::FunctionConfiguration) -> Version {
    Version::new(number, &config::read(name, version), code::read(version, None))
}

/// Judges a version by its state. Its last update can only be a change of its scaling limits, and
/// the old ones hold while that is under way, or after it has failed.
pub fn availability(
    qualifier: &str,
    version: &sdk::FunctionConfiguration,
    secrets: &Env,
) -> Availability {
    let code = version.state_reason_code().map(AsRef::as_ref);
    let is_updating = version.last_update_status() == Some(&sdk::LastUpdateStatus::InProgress);
    let problem = match (version.state().map_or("Active", AsRef::as_ref), code) {
        ("Active", _) | ("Inactive", None | Some("Idle")) => return Availability::Invocable,
        ("Deactivating", _) => return Availability::Deactivated,
        ("Deactivated", _) if !is_updating => return Availability::Deactivated,
        ("Failed" | "Inactive", _) => Reason::UpdateFailed.because(format!(
            "version {qualifier} failed ({}: {}), so the aliases stay where they are: change the \
             code or configuration, or delete that version to have it published again",
            code.unwrap_or("Unknown"),
            secrets
                .redact(version.state_reason().unwrap_or("AWS gave no reason"))
                .trim_end_matches('.')
        )),
        _ => Reason::Progressing.because(format!("AWS is preparing version {qualifier}")),
    };
    Availability::Unavailable(problem)
}
