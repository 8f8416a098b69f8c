//! What a test sees of HTTP APIs, and sets up for them. What does not exist has no parts.

use serde_json::Value;

use super::{Api, ApiGateway, Views};
use crate::FakeAws;

impl FakeAws {
    /// Adds a custom domain, to which APIs can then be mapped.
    pub fn add_domain(&self, name: &str) {
        self.world().region(&self.scope).api_gateway.domains.entry(name.to_owned()).or_default();
    }

    /// While an issuer is down, no authorizer in any account or Region can be given it.
    pub fn set_issuer_down(&self, url: &str, is_down: bool) {
        let url = url.trim_end_matches('/');
        let issuers = &mut self.world().issuers_down;
        if is_down {
            issuers.insert(url.to_owned());
        } else {
            issuers.remove(url);
        }
    }

    pub fn apis(&self) -> Vec<Value> {
        self.with_gateway(|gateway| gateway.apis.values().map(|api| api.view.clone()).collect())
    }

    /// The stage `$default`.
    pub fn stage(&self, api_id: &str) -> Option<Value> {
        self.with_gateway(|gateway| gateway.apis.get(api_id)?.stages.get("$default").cloned())
    }

    /// In the order of their keys.
    pub fn routes(&self, api_id: &str) -> Vec<Value> {
        let mut routes = self.parts(api_id, |api| &api.routes);
        routes.sort_by(|a, b| a["routeKey"].as_str().cmp(&b["routeKey"].as_str()));
        routes
    }

    pub fn integrations(&self, api_id: &str) -> Vec<Value> {
        self.parts(api_id, |api| &api.integrations)
    }

    pub fn authorizers(&self, api_id: &str) -> Vec<Value> {
        self.parts(api_id, |api| &api.authorizers)
    }

    pub fn api_mappings(&self, domain: &str) -> Vec<Value> {
        self.with_gateway(|gateway| listed(gateway.domains.get(domain)))
    }

    fn parts(&self, api_id: &str, kind: fn(&Api) -> &Views) -> Vec<Value> {
        self.with_gateway(|gateway| listed(gateway.apis.get(api_id).map(kind)))
    }

    fn with_gateway<T>(&self, read: impl FnOnce(&ApiGateway) -> T) -> T {
        read(&self.world().region(&self.scope).api_gateway)
    }
}

fn listed(views: Option<&Views>) -> Vec<Value> {
    views.into_iter().flat_map(Views::values).cloned().collect()
}
