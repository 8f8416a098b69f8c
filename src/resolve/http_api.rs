//! From an `HTTPAPI`'s spec to its desired state.

use super::expand::{Expanded, pointer_token};
use crate::api::http_api::HttpApiSpec;
use crate::api::status::Location;
use crate::model::attachment::{ApiAttachment, ApiPart, Attachment, Declared, Wanted};
use crate::model::function::Policy;
use crate::model::http_api::{ApiConfig, DesiredApi, STAGE, key};
use crate::model::ignore::Ignored;

pub fn http_api(expanded: &Expanded<HttpApiSpec>, location: Location, owner: String) -> DesiredApi {
    let Expanded { spec, gaps } = expanded;
    let config = ApiConfig {
        api_name: location.name.clone(),
        description: spec.description.clone().unwrap_or_default(),
        cors_configuration: spec.cors_configuration.clone(),
        disable_execute_api_endpoint: spec.disable_execute_api_endpoint,
        auto_deploy: Some(true),
        access_log_settings: spec.access_log_settings.clone(),
        default_route_settings: spec.default_route_settings.clone(),
    };
    let settings = ["/description", "/corsConfiguration", "/accessLogSettings"];
    DesiredApi {
        location,
        policy: Policy {
            owner,
            adoption: spec.adoption_policy.unwrap_or_default(),
            adopt_from: spec.adopt_from.clone(),
            management: spec.management_policy.unwrap_or_default(),
            ignored: Ignored(spec.ignore_changes.clone()),
        },
        config: config.normal(),
        unresolved: settings.iter().find_map(|pointer| gaps.under(pointer)).cloned(),
        attachments: attachments(expanded),
    }
}

fn attachments(Expanded { spec, gaps }: &Expanded<HttpApiSpec>) -> Declared {
    let mut declared = Declared::new();
    let mut add = |part, name: &str, value, entry: String| {
        let key = key(part, name);
        let gap = gaps.under(&format!("/{}/{entry}", key.kind.field()));
        let wanted = Wanted::new(key.path(name), Attachment::OfApi(value));
        declared.insert(key, Wanted { has_gap: gap.is_some(), ..wanted }.unless(gap.cloned()));
    };
    for (index, authorizer) in spec.authorizers.iter().enumerate() {
        let value = ApiAttachment::Authorizer(authorizer.settings.clone().normal());
        add(ApiPart::Authorizer, &authorizer.name, value, index.to_string());
    }
    for (index, mapping) in spec.api_mappings.iter().enumerate() {
        let name = format!("{}/{}", mapping.domain_name, mapping.api_mapping_key);
        let value = ApiAttachment::Mapping { stage: STAGE.into() };
        add(ApiPart::Mapping, &name, value, index.to_string());
    }
    for (name, value) in &spec.tags {
        add(ApiPart::Tag, name, ApiAttachment::Tag(value.clone()), pointer_token(name));
    }
    declared
}
