//! What a function puts in the ConfigMap of `outputs`.

use std::collections::BTreeMap;

use crate::api::function::FunctionSpec;
use crate::api::status::FunctionStatus;
use crate::model::event::EventReason;
use crate::model::function::{Live, Policy};
use crate::model::outcome::Outcome;
use crate::model::warning::Warning;
use crate::reconcile::outputs::{self, HasOutputs, Source};
use crate::reconcile::reconciliation::Reconciliation;
use crate::target::inputs;

pub async fn write(
    this: &Reconciliation<'_, FunctionStatus>,
    (spec, policy): (&FunctionSpec, &Policy),
    live: Option<&Live>,
    outcome: &mut Outcome,
) {
    let source = Source {
        outputs: spec.outputs.as_ref(),
        policy,
        live: live.map(|live| (live.arn.clone(), live.owner().cloned())),
        inputs: inputs::of_function(&this.object.key.namespace, spec),
    };
    outputs::write(this, &source, outcome).await;
    if let (Some(seen), Some(_)) = (&mut outcome.seen, &spec.outputs) {
        seen.warnings.extend(shared_keys(spec));
    }
}

impl HasOutputs for FunctionStatus {
    const ID_KEY: &str = "FUNCTION_ARN";
    const END_OF_MARK: &str = "";

    fn outputs(&self) -> BTreeMap<String, String> {
        let Some(arn) = self.function_arn.clone() else { return BTreeMap::new() };
        let mut all = vec![
            (Self::ID_KEY.to_owned(), Some(arn.clone())),
            ("FUNCTION_NAME".into(), arn.rsplit(':').next().map(Into::into)),
            ("FUNCTION_VERSION".into(), self.version.clone()),
            ("FUNCTION_URL".into(), self.url.clone()),
        ];
        for alias in &self.aliases {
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
