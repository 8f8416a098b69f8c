//! An HTTP API as the fields of a spec.

use serde_json::{Value, json};

use super::attachments::{Members, is_users_tag};
use super::prune::{escaped, pruned, without_defaults};
use super::value;
use crate::model::attachment::{ApiPart, Kind};
use crate::model::http_api::{ApiConfig, LiveApi};

/// Returns the settings of an API and of its stage, without AWS's defaults.
pub fn api_config(config: &ApiConfig) -> Value {
    let defaults = json!(ApiConfig::default().normal());
    let mut settings = without_defaults(json!(config), &defaults);
    if let Some(age) = settings.pointer_mut("/corsConfiguration/maxAge").filter(|age| **age == 0) {
        age.take();
    }
    pruned(settings)
}

/// Returns an `HTTPAPI` that adopts `live` and changes nothing else.
pub fn api_manifest(live: &LiveApi, region: &str, metadata: &Value) -> Value {
    let mut spec = api_config(&live.config).as_object().cloned().unwrap_or_default();
    spec.shift_remove("autoDeploy");
    spec.insert("region".into(), json!(region));
    spec.insert("adoptionPolicy".into(), json!("IfMatching"));
    spec.insert("deletionPolicy".into(), json!("Retain"));
    let (mut authorizers, mut tags) = (Vec::new(), Members::new());
    for (key, existing) in &live.attachments.present {
        let value = value::attachment(&existing.value);
        if let (Kind::OfApi(ApiPart::Authorizer), Value::Object(settings)) = (key.kind, &value) {
            let name = Members::from_iter([("name".into(), json!(key.name))]);
            authorizers.push(name.into_iter().chain(settings.clone()).collect::<Value>());
        } else if key.kind == Kind::OfApi(ApiPart::Tag) && is_users_tag(&key.name) {
            tags.insert(key.name.clone(), value);
        }
    }
    spec.extend((!authorizers.is_empty()).then(|| ("authorizers".into(), authorizers.into())));
    spec.extend((!tags.is_empty()).then(|| ("tags".into(), tags.into())));
    json!({
        "apiVersion": "lambda-operator.dev/v1alpha1",
        "kind": "HTTPAPI",
        "metadata": metadata,
        "spec": escaped(spec.into()),
    })
}
