//! Observing a function's versions.

use std::collections::BTreeSet;

use super::error::Fault;
use super::listing::{every_page, page};
use super::{Session, config, function};
use crate::aws::Quota;
use crate::model::function::{Activity, Desired, Live};
use crate::model::problem::{Problem, Reason};
use crate::model::version::{Current, Version, Versions, beyond};

/// Each needs a call to learn that no mapping uses it.
const PRUNED_AT_ONCE: usize = 10;

impl Session {
    /// Makes no call for a function that neither publishes nor prunes. `confirmed` is a version that
    /// is already known to have become active.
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
        let unread = |fault: Fault| fault.unread(&format!("the versions of function {name}"));
        let all = self.list_versions(name).await.map_err(unread)?;

        let digest = desired.digest_of(live);
        let holding =
            all.iter().filter(|version| version.has_content(&live.config, &live.code, digest));
        let newest = holding.map(|version| version.number).max();
        let current = match newest.map(|number| number.to_string()) {
            Some(number) if Some(number.as_str()) == confirmed => {
                Some(Current { number, trouble: None })
            }
            Some(number) => Some(self.state_of(name, number, live).await.map_err(unread)?),
            None => None,
        };
        let ours = all.iter().filter(|version| version.is_ours()).map(|version| version.number);
        let old = beyond(desired.history_limit, ours.collect(), newest);
        Ok(Versions { all, current, spare: self.unused(name, old).await.map_err(unread)? })
    }

    async fn list_versions(&self, name: &str) -> Result<Vec<Version>, Fault> {
        let listed = every_page(|marker| async {
            let request = self.lambda().await.list_versions_by_function().function_name(name);
            let answer = request.set_marker(marker).send().await?;
            Ok::<_, Fault>(page(answer.versions, answer.next_marker))
        })
        .await?;
        let numbered = listed.iter().filter_map(|version| {
            let number = version.version()?.parse().ok()?;
            Some(Version {
                number,
                config: config::read(name, version),
                code: function::code(version, None),
            })
        });
        Ok(numbered.collect())
    }

    /// A list has no states.
    async fn state_of(&self, name: &str, number: String, live: &Live) -> Result<Current, Fault> {
        let answer = self
            .lambda_for(Quota::GetFunction)
            .await
            .get_function()
            .function_name(name)
            .qualifier(&number)
            .send()
            .await?;
        let trouble = match answer.configuration().map(|version| function::activity(version, &live.config.env)) {
            Some(Activity::Settled) => None,
            Some(Activity::Down(failure) | Activity::UpdateFailed(failure)) => Some(Reason::UpdateFailed.because(format!(
                "version {number} failed ({}: {}), so the aliases stay where they are: change the code or configuration, or delete that version to have it published again",
                failure.code,
                failure.text.trim_end_matches('.')
            ))),
            _ => Some(Reason::Progressing.because(format!("AWS is preparing version {number}"))),
        };
        Ok(Current { number, trouble })
    }

    /// Those of `numbers` that no alias, provisioned concurrency or mapping uses, whoever made it.
    async fn unused(&self, name: &str, numbers: Vec<u64>) -> Result<Vec<u64>, Fault> {
        if numbers.is_empty() {
            return Ok(numbers);
        }
        let mut used = BTreeSet::new();
        for alias in self.list_aliases(name).await? {
            let weights = alias.routing_config.and_then(|config| config.additional_version_weights);
            used.extend(
                alias.function_version.into_iter().chain(weights.unwrap_or_default().into_keys()),
            );
        }
        let configs = every_page(|marker| async {
            let request =
                self.lambda().await.list_provisioned_concurrency_configs().function_name(name);
            let answer = request.set_marker(marker).send().await?;
            Ok::<_, Fault>(page(answer.provisioned_concurrency_configs, answer.next_marker))
        });
        for config in configs.await? {
            used.extend(
                config.function_arn().and_then(|arn| arn.rsplit(':').next()).map(str::to_owned),
            );
        }

        let mut unused = Vec::new();
        for number in numbers {
            let qualifier = number.to_string();
            if unused.len() < PRUNED_AT_ONCE
                && !used.contains(&qualifier)
                && self.list_mappings(name, Some(&qualifier)).await?.is_empty()
            {
                unused.push(number);
            }
        }
        Ok(unused)
    }
}
