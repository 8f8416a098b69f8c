//! A function's versions: reading, publishing and deleting them.

use std::collections::BTreeSet;

use super::{code, config, function};
use crate::aws::error::AwsError;
use crate::aws::paging::{every_page, page};
use crate::aws::quota::Quota;
use crate::aws::session::Session;
use crate::model::function::{Activity, Desired, Live};
use crate::model::problem::{Problem, Reason};
use crate::model::version::{Current, Version, Versions, beyond};

/// Each version that is pruned needs a call of its own, to learn that no mapping uses it.
const MAX_PRUNED_PER_RECONCILE: usize = 10;

impl Session {
    /// Reads the versions, and finds the current one and those that can be pruned. It makes no call
    /// for a function that neither publishes nor prunes.
    ///
    /// `confirmed` is a version that is known to have become active, so its state is not read.
    pub async fn versions(
        &self,
        desired: &Desired,
        live: &Live,
        confirmed: Option<&str>,
    ) -> Result<Versions, Problem> {
        if !desired.publish && desired.history_limit.is_none() {
            return Ok(Versions::default());
        }
        let name = &desired.location.name;
        let to_problem =
            |error: AwsError| error.read_problem(&format!("the versions of function {name}"));
        let all = self.list_versions(name).await.map_err(to_problem)?;

        let digest = desired.digest_of(live);
        let matching =
            all.iter().filter(|version| version.has_content(&live.config, &live.code, digest));
        let newest = matching.map(|version| version.number).max();
        let current = match newest.map(|number| number.to_string()) {
            Some(number) if Some(number.as_str()) == confirmed => {
                Some(Current { number, trouble: None })
            }
            Some(number) => Some(self.version_state(name, number, live).await.map_err(to_problem)?),
            None => None,
        };

        let ours = all.iter().filter(|version| version.is_ours()).map(|version| version.number);
        let old = beyond(desired.history_limit, ours.collect(), newest);
        let spare = self.unused_versions(name, old).await.map_err(to_problem)?;
        Ok(Versions { all, current, spare })
    }

    /// Whether the function has a version besides `$LATEST`, which is always in the list.
    pub async fn has_versions(&self, name: &str) -> Result<bool, Problem> {
        let request = self.lambda().await.list_versions_by_function().function_name(name);
        let result = request.max_items(2).send().await;
        let response =
            result.map_err(|error| AwsError::from(error).read_problem("its versions"))?;
        Ok(response.versions().len() > 1 || response.next_marker.is_some())
    }

    /// Publishes `$LATEST`. AWS refuses if that does not have this `code_sha256` and `revision`.
    pub(in crate::aws) async fn publish_version(
        &self,
        name: &str,
        description: &str,
        code_sha256: Option<String>,
        revision: Option<String>,
    ) -> Result<(), AwsError> {
        self.lambda()
            .await
            .publish_version()
            .function_name(name)
            .description(description)
            .set_code_sha256(code_sha256)
            .set_revision_id(revision)
            .send()
            .await?;
        Ok(())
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

    async fn list_versions(&self, name: &str) -> Result<Vec<Version>, AwsError> {
        let listed = every_page(|marker| async {
            let request = self.lambda().await.list_versions_by_function().function_name(name);
            let response = request.set_marker(marker).send().await?;
            Ok::<_, AwsError>(page(response.versions, response.next_marker))
        })
        .await?;
        let numbered = listed.iter().filter_map(|version| {
            let number = version.version()?.parse().ok()?;
            Some(Version {
                number,
                config: config::read(name, version),
                code: code::read(version, None),
            })
        });
        Ok(numbered.collect())
    }

    /// Reads the state of one version, which the list of versions leaves out.
    async fn version_state(
        &self,
        name: &str,
        number: String,
        live: &Live,
    ) -> Result<Current, AwsError> {
        let request = self.lambda_for(Quota::GetFunction).await.get_function().function_name(name);
        let response = request.qualifier(&number).send().await?;
        let activity =
            response.configuration().map(|version| function::activity(version, &live.config.env));
        let trouble = match activity {
            Some(Activity::Settled) => None,
            Some(Activity::Down(failure) | Activity::UpdateFailed(failure)) => {
                Some(Reason::UpdateFailed.because(format!(
                    "version {number} failed ({}: {}), so the aliases stay where they are: change \
                     the code or configuration, or delete that version to have it published again",
                    failure.code,
                    failure.text.trim_end_matches('.')
                )))
            }
            Some(Activity::Pending | Activity::Updating | Activity::Deleting) | None => {
                Some(Reason::Progressing.because(format!("AWS is preparing version {number}")))
            }
        };
        Ok(Current { number, trouble })
    }

    /// Returns those of `numbers` that no alias, provisioned concurrency or mapping uses, whoever
    /// made it.
    async fn unused_versions(&self, name: &str, numbers: Vec<u64>) -> Result<Vec<u64>, AwsError> {
        if numbers.is_empty() {
            return Ok(numbers);
        }
        let mut used = BTreeSet::new();
        used.extend(self.aliased_versions(name).await?);
        used.extend(self.provisioned_qualifiers(name).await?);

        let mut unused = Vec::new();
        for number in numbers {
            let qualifier = number.to_string();
            if unused.len() < MAX_PRUNED_PER_RECONCILE
                && !used.contains(&qualifier)
                && self.list_mappings(name, Some(&qualifier)).await?.is_empty()
            {
                unused.push(number);
            }
        }
        Ok(unused)
    }
}
