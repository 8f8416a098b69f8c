//! What a function's routes take from the `HTTPAPI`s that they name.

use std::collections::BTreeMap;

use crate::api::function::FunctionSpec;
use crate::api::http_api::HttpApi;
use crate::api::route::Route;
use crate::api::status::Location;
use crate::model::problem::{Problem, Reason};
use crate::resolve::cluster::Cluster;

/// By the name of each `HTTPAPI`. One that is not in it has not been looked up, and gets stand-ins.
#[derive(Default, Hash)]
pub struct Apis(BTreeMap<String, Result<Api, Problem>>);

#[derive(Hash)]
struct Api {
    id: String,
    location: Location,
    authorizer_ids: BTreeMap<String, String>,
}

/// Returns what stands for an id that is not known. It makes a key a placeholder.
pub fn stand_in_id(name: &str) -> String {
    format!("$({name})")
}

pub async fn read<C: Cluster>(cluster: &C, spec: &FunctionSpec) -> Apis {
    let mut apis = Apis::default();
    for name in spec.http_api_names() {
        let api = cluster.http_api(name).await.and_then(|api| usable(name, api));
        apis.0.insert(name.into(), api);
    }
    apis
}

/// An API is usable from when it exists and is its object's, whatever becomes of its settings.
fn usable(name: &str, api: Option<HttpApi>) -> Result<Api, Problem> {
    let waiting = |why: &str| {
        let message = format!("waiting for HTTPAPI {name}, which httpRoutes names and which {why}");
        Reason::DependencyMissing.because(message).unpolled()
    };
    let api = api.ok_or_else(|| waiting("does not exist: create it in this namespace"))?;
    let status = api.status.unwrap_or_default();
    match (status.api_id, status.inventory.location, status.inventory.unowned) {
        (Some(_), _, Some(true)) => Err(waiting("does not own its API: see its status")),
        (Some(id), Some(location), _) => {
            Ok(Api { id, location, authorizer_ids: status.authorizer_ids })
        }
        _ => Err(waiting("has no API of its own yet: see its status if this lasts")),
    }
}

impl Apis {
    pub(super) fn name_in_aws(&self, route: &Route) -> Option<String> {
        Some(self.0.get(route.api.name.as_ref()?)?.as_ref().ok()?.location.name.clone())
    }

    /// Returns the id of a route's API, and that of its authorizer or why the route must wait.
    pub(super) fn ids(
        &self,
        function: &Location,
        route: &Route,
    ) -> (String, Result<Option<String>, Problem>) {
        let given = route.settings.authorizer_id.clone();
        let Some(name) = &route.api.name else {
            return (route.api.id.clone().unwrap_or_default(), Ok(given));
        };
        let api = match self.0.get(name) {
            Some(Ok(api)) => api,
            Some(Err(problem)) => return (stand_in_id(name), Err(problem.clone())),
            None => {
                let authorizer = route.authorizer.as_deref().map(stand_in_id);
                return (stand_in_id(name), Ok(given.or(authorizer)));
            }
        };
        let Location { account_id, region, .. } = &api.location;
        if (account_id, region) != (&function.account_id, &function.region) {
            let problem = Reason::InvalidSpec.because(format!(
                "HTTPAPI {name}, which httpRoutes names, is in {region} of account {account_id}: \
                 name one in the function's account and region"
            ));
            return (stand_in_id(name), Err(problem));
        }
        let Some(authorizer) = &route.authorizer else { return (api.id.clone(), Ok(given)) };
        let id = api.authorizer_ids.get(authorizer).cloned().map(Some).ok_or_else(|| {
            let message = format!(
                "waiting for the authorizer {authorizer} of HTTPAPI {name}: declare it there, and \
                 see that object's status if this lasts"
            );
            Reason::DependencyMissing.because(message).unpolled()
        });
        (api.id.clone(), id)
    }
}
