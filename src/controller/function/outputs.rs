//! `outputs.configMapName`: what AWS has confirmed, for Pods to consume.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::ConfigMap;
use kube::api::{DeleteParams, ObjectMeta, PostParams, Preconditions};
use kube::{Api, ResourceExt};

use super::Pass;
use crate::api::function::FunctionSpec;
use crate::api::status::FunctionStatus;
use crate::controller::inputs::Address;
use crate::controller::kubernetes::call;
use crate::model::outcome::Outcome;
use crate::model::problem::{Problem, Reason};
use crate::model::step::Subject;
use crate::report::{self, events::Event};

impl Pass<'_> {
    /// Runs before the status is stored, so that `Ready` implies a ConfigMap that is current.
    pub(super) async fn write_outputs(&self, spec: &FunctionSpec, outcome: &mut Outcome) {
        let wanted = spec.outputs.as_ref().map(|outputs| outputs.config_map_name.clone());
        let noted = self.object.status.inventory.outputs.clone();
        if wanted.is_none() && noted.is_none() {
            return;
        }
        let (status, _) = report::report(&self.object.status, outcome, &self.moment);
        let work = async {
            if let Some(old) = noted.as_ref().filter(|old| Some(*old) != wanted.as_ref()) {
                self.remove_outputs(old).await?;
            }
            match &wanted {
                Some(name) if reads(spec, name) => Err(Reason::InvalidSpec.because(format!(
                    "spec.outputs names ConfigMap {name}, which this function also reads, so each version would cause the next: write another name"
                ))),
                Some(name) if status.function_arn.is_some() => self.put_outputs(name, data(&status)).await,
                _ => Ok(()),
            }
        };
        match (work.await, &mut outcome.seen) {
            (Err(problem), _) => outcome.findings.push((Subject::Outputs, problem)),
            (Ok(()), Some(seen)) => seen.inventory.outputs = wanted,
            (Ok(()), None) => {}
        }
    }

    fn config_maps(&self) -> Api<ConfigMap> {
        Api::namespaced(self.context.client.clone(), &self.object.key.namespace)
    }

    fn owns(&self, map: &ConfigMap) -> bool {
        let us = self.object.as_owner();
        map.owner_references().iter().any(|owner| owner.uid == us.uid)
    }

    async fn put_outputs(&self, name: &str, data: BTreeMap<String, String>) -> Result<(), Problem> {
        let namespace = self.object.key.namespace.clone();
        self.context.dependents.add(
            self.object.key,
            Address { kind: "ConfigMap".into(), namespace, name: name.into() },
        );
        let (api, params, data) = (self.config_maps(), PostParams::default(), Some(data));
        let doing = format!("write ConfigMap {name}");
        let written = match call(&format!("read ConfigMap {name}"), api.get_opt(name)).await? {
            Some(map) if !self.owns(&map) => {
                return Err(Reason::NotOwned.because(format!(
                    "ConfigMap {name}, which spec.outputs names, exists and is not this object's: write another name, or delete it"
                )));
            }
            Some(map) if map.data == data => return Ok(()),
            Some(map) => call(&doing, api.replace(name, &params, &ConfigMap { data, ..map })).await,
            None => {
                let metadata = ObjectMeta {
                    name: Some(name.into()),
                    owner_references: Some(vec![self.object.as_owner()]),
                    ..ObjectMeta::default()
                };
                call(
                    &doing,
                    api.create(&params, &ConfigMap { metadata, data, ..ConfigMap::default() }),
                )
                .await
            }
        };
        written.map_err(|problem| Problem { unsure: false, ..problem })?;
        self.object
            .announce(&Event::normal("OutputsWritten", &format!("wrote ConfigMap {name}")))
            .await;
        Ok(())
    }

    async fn remove_outputs(&self, name: &str) -> Result<(), Problem> {
        let api = self.config_maps();
        let map = call(&format!("read ConfigMap {name}"), api.get_opt(name)).await?;
        if let Some(map) = map.filter(|map| self.owns(map)) {
            let that_one = Preconditions { uid: map.uid(), resource_version: None };
            call(
                &format!("delete ConfigMap {name}"),
                api.delete(name, &DeleteParams::default().preconditions(that_one)),
            )
            .await?;
        }
        Ok(())
    }
}

fn reads(spec: &FunctionSpec, name: &str) -> bool {
    let whole = spec.env_from.iter().filter_map(|from| Some(&from.config_map_ref.as_ref()?.name));
    let keys = spec
        .env
        .iter()
        .filter_map(|var| Some(&var.value_from.as_ref()?.config_map_key_ref.as_ref()?.name));
    let references = spec
        .references
        .iter()
        .map(|r| &r.object_ref)
        .filter(|o| o.kind == "ConfigMap")
        .map(|o| &o.name);
    let code = spec.code.iter().filter_map(|code| Some(&code.config_map.as_ref()?.name));
    whole.chain(keys).chain(references).chain(code).any(|read| read == name)
}

/// The keys are public, and can be used as variables.
fn data(status: &FunctionStatus) -> BTreeMap<String, String> {
    let arn = status.function_arn.clone().unwrap_or_default();
    let mut all = vec![
        ("FUNCTION_ARN".to_owned(), Some(arn.clone())),
        ("FUNCTION_NAME".into(), arn.rsplit(':').next().map(Into::into)),
        ("FUNCTION_VERSION".into(), status.version.clone()),
        ("FUNCTION_URL".into(), status.url.clone()),
    ];
    for alias in &status.aliases {
        let key = |part| format!("ALIAS_{}_{part}", alias.name.to_uppercase().replace('-', "_"));
        let alias_arn = Some(format!("{arn}:{}", alias.name));
        all.extend([
            (key("ARN"), alias_arn),
            (key("VERSION"), Some(alias.version.clone())),
            (key("URL"), alias.url.clone()),
        ]);
    }
    all.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}
