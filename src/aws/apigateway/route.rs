//! Reading and writing one function's route.
//!
//! The whole account has 10 calls a second. So the lists of an API are read once for all of its
//! functions, and a new route costs its two writes and nothing more.

use std::sync::Arc;
use std::time::Duration;

use aws_sdk_apigatewayv2::types as sdk;
use tokio::time::Instant;

use super::api::{PAGE_SIZE, turn_name};
use super::routes::{Holdings, Integration, Route, Routes, integration_in};
use crate::api::route::RouteSettings;
use crate::api::status::Location;
use crate::aws::error::{AwsError, none_if_not_found, required};
use crate::aws::paging::{every_page, page};
use crate::aws::place::Site;
use crate::aws::session::Session;
use crate::model::arn;
use crate::model::attachment::{Existing, Key};
use crate::model::owner::{OWNER_TAG, namespace_of};
use crate::model::problem::{Problem, Reason};
use crate::model::wire::id::WireId;

/// No write rests on lists that are older.
const MAX_AGE: Duration = Duration::from_secs(90);

/// The `Err` says why no function can have a route there.
type Lists = Result<Routes, Problem>;

impl Session {
    /// The handle is the owner tag of the API.
    pub(in crate::aws) async fn read_route(
        &self,
        site: Site<'_>,
        api: &str,
        shape: &str,
    ) -> Result<Option<Existing>, AwsError> {
        let lists = self.lists(site, api).await?;
        let all = match &*lists {
            Ok(all) => all,
            Err(problem) => return Ok(Some(Existing::unavailable(problem.clone()))),
        };
        let owners = all.owner.as_deref().map(namespace_of);
        let problem = match all.wire(site.function, shape) {
            _ if site.namespace.is_some() && owners.is_some_and(|it| it != site.namespace) => {
                Reason::NotAllowed.because(format!(
                    "API {api} is the HTTPAPI of another namespace, which no grant opens: name \
                     another"
                ))
            }
            Some(wire) => {
                let handle = all.owner.clone().unwrap_or_default();
                return Ok(Some(Existing { handle, ..wire.into() }));
            }
            None if all.of(site.function, shape).is_taken => Reason::NotOwned.because(format!(
                "API {api} has a route for these requests, which is not this function's: write \
                 another routeKey, or have that one removed"
            )),
            None => return Ok(None),
        };
        Ok(Some(Existing::unavailable(problem)))
    }

    /// Returns the keys of the API's routes that invoke the function.
    pub async fn route_keys(&self, site: Site<'_>, api: &str) -> Result<Vec<Key>, Problem> {
        let lists = self.lists(site, api).await;
        let lists = lists.map_err(|error| error.read_problem(&format!("API {api}")))?;
        let own = lists.iter().flat_map(|all| all.shapes_of(site.function));
        let key = |(shape, target)| WireId::Route { api, shape }.key(arn::qualifier(target));
        Ok(own.map(key).collect())
    }

    async fn lists(&self, site: Site<'_>, api: &str) -> Result<Arc<Lists>, AwsError> {
        self.shared.read(&turn_name(site.function, api), site.since, self.list(api)).await
    }

    async fn list(&self, api: &str) -> Result<Lists, AwsError> {
        let request = self.api_gateway().await.get_api().api_id(api);
        let Some(answer) = none_if_not_found(request.send().await)? else {
            return Ok(Err(Reason::DependencyMissing.because(format!(
                "waiting for API {api}, which does not exist in {}: create it, or correct api",
                self.region()
            ))));
        };
        if required(answer.protocol_type, "ProtocolType")? != sdk::ProtocolType::Http {
            let message = format!("API {api} is no HTTP API: name one that is");
            return Ok(Err(Reason::InvalidSpec.because(message)));
        }
        let routes = every_page(|token| async {
            let request = self.api_gateway().await.get_routes().api_id(api).max_results(PAGE_SIZE);
            let answer = request.set_next_token(token).send().await?;
            page(answer.items, answer.next_token)
        });
        let routes = routes.await?.into_iter().filter_map(Route::from_sdk).collect();
        let integrations = every_page(|token| async {
            let request = self.api_gateway().await.get_integrations().api_id(api);
            let answer = request.max_results(PAGE_SIZE).set_next_token(token).send().await?;
            page(answer.items, answer.next_token)
        });
        let integrations = integrations.await?.into_iter().filter_map(Integration::from_sdk);
        let owner = answer.tags.and_then(|mut tags| tags.remove(OWNER_TAG));
        Ok(Ok(Routes { owner, routes, integrations: integrations.collect() }))
    }

    /// Gives the function the `wanted` route of this shape, or with `None` leaves it with none.
    pub(in crate::aws) async fn write_route(
        &self,
        function: &Location,
        (api, shape): (&str, &str),
        wanted: Option<(&String, &RouteSettings)>,
    ) -> Result<(), AwsError> {
        let turn = self.shared.turn(&turn_name(function, api)).await?;
        let (at, lists) = match turn.take::<Lists>().filter(|(at, _)| at.elapsed() < MAX_AGE) {
            Some(known) => known,
            None => (Instant::now(), self.list(api).await?),
        };
        let Ok(mut all) = lists else {
            return wanted.map_or(Ok(()), |_| Err(AwsError::not_yet("the API is gone")));
        };
        let result = self.change_routes(&mut all, function, (api, shape), wanted).await;
        // After any other failure, the lists may be wrong.
        let left_no_doubt = |error: &AwsError| matches!(error.status, Some(400 | 403 | 429));
        if result.as_ref().err().is_none_or(left_no_doubt) {
            turn.keep::<Lists>(at, Ok(all));
        }
        result
    }

    /// An integration is never updated. The route moves to a new one, which takes one write.
    async fn change_routes(
        &self,
        all: &mut Routes,
        function: &Location,
        (api, shape): (&str, &str),
        wanted: Option<(&String, &RouteSettings)>,
    ) -> Result<(), AwsError> {
        let Holdings { route, is_taken, spare } = all.of(function, shape);
        let old = route.map(|(id, route)| (id.clone(), route.clone()));
        let mut own: Vec<_> = old.iter().map(|(_, route)| route.integration.clone()).collect();
        own.extend(spare.into_iter().cloned());
        if let Some((id, old)) = &old {
            let request = self.api_gateway().await.get_route().api_id(api).route_id(id);
            let now = none_if_not_found(request.send().await)?;
            if now.is_none_or(|now| integration_in(now.target()) != old.integration) {
                return Err(AwsError::not_yet("someone has just changed the route"));
            }
        }

        if let Some((target, settings)) = wanted.filter(|_| !is_taken) {
            let integration = Integration::wanted(function, target, settings);
            let fitting = own.iter().find(|id| all.integrations.get(*id) == Some(&integration));
            let integration_id = match fitting {
                Some(id) => id.clone(),
                None => self.create_integration(api, &integration).await?,
            };
            all.integrations.insert(integration_id.clone(), integration);
            let route = Route::wanted(settings, &integration_id);
            let id = self.put_route(api, &route, old).await?;
            all.routes.insert(id, route);
        } else if let Some((id, _)) = old {
            self.api_gateway().await.delete_route().api_id(api).route_id(&id).send().await?;
            all.routes.remove(&id);
        }

        own.retain(|id| !all.uses(id));
        for id in own {
            let request = self.api_gateway().await.delete_integration().api_id(api);
            none_if_not_found(request.integration_id(&id).send().await)?;
            all.integrations.remove(&id);
        }
        if is_taken && wanted.is_some() {
            return Err(AwsError::not_yet("someone else has just made such a route"));
        }
        Ok(())
    }

    async fn create_integration(
        &self,
        api: &str,
        wanted: &Integration,
    ) -> Result<String, AwsError> {
        let request = (self.api_gateway().await.create_integration())
            .api_id(api)
            .description(&wanted.description)
            .integration_type(sdk::IntegrationType::AwsProxy)
            .integration_uri(&wanted.target)
            .set_payload_format_version(wanted.payload_format_version.clone())
            .set_timeout_in_millis(wanted.timeout_in_millis);
        required(request.send().await?.integration_id, "IntegrationId")
    }

    /// Returns the route's id. An update keeps what it leaves out, so it sends the empty values.
    async fn put_route(
        &self,
        api: &str,
        route: &Route,
        old: Option<(String, Route)>,
    ) -> Result<String, AwsError> {
        let target = format!("integrations/{}", route.integration);
        match old {
            Some((id, old)) if old == *route => Ok(id),
            Some((id, _)) => {
                let request = (self.api_gateway().await.update_route())
                    .api_id(api)
                    .route_id(&id)
                    .route_key(&route.key)
                    .target(target)
                    .authorization_type(route.authorization_type.as_str().into())
                    .authorizer_id(route.authorizer_id.clone().unwrap_or_default())
                    .set_authorization_scopes(Some(route.scopes.clone()));
                required(request.send().await?.route_id, "RouteId")
            }
            None => {
                let request = (self.api_gateway().await.create_route())
                    .api_id(api)
                    .route_key(&route.key)
                    .target(target)
                    .authorization_type(route.authorization_type.as_str().into())
                    .set_authorizer_id(route.authorizer_id.clone())
                    .set_authorization_scopes(
                        Some(route.scopes.clone()).filter(|it| !it.is_empty()),
                    );
                required(request.send().await?.route_id, "RouteId")
            }
        }
    }
}
