//! Function URLs.

use aws_sdk_lambda::types as sdk;

use super::Place;
use crate::api::url::{Cors, Url};
use crate::aws::Session;
use crate::aws::error::Fault;
use crate::model::attachment::{Attachment, Existing};
use crate::model::problem::Lookup;
use crate::model::url::normal;

impl Session {
    pub(super) async fn url(&self, place: Place<'_>) -> Lookup<Existing> {
        let request = self.lambda().await.get_function_url_config().function_name(place.name);
        let answer = place.found(request.set_qualifier(place.qualifier()).send().await)?;
        Ok(answer.map(|config| {
            let cors = config.cors.map(|cors| Cors {
                allow_credentials: cors.allow_credentials.unwrap_or_default(),
                allow_headers: cors.allow_headers.unwrap_or_default(),
                allow_methods: cors.allow_methods.unwrap_or_default(),
                allow_origins: cors.allow_origins.unwrap_or_default(),
                expose_headers: cors.expose_headers.unwrap_or_default(),
                max_age: cors.max_age.unwrap_or_default(),
            });
            let url = normal(Url {
                auth_type: config.auth_type.to_string(),
                invoke_mode: config.invoke_mode.map(|mode| mode.to_string()),
                cors: cors.unwrap_or_default(),
            });
            Existing { handle: config.function_url, ..Attachment::Url(url).into() }
        }))
    }

    /// An update keeps the address. An empty `Cors` is what clears it.
    pub(super) async fn put_url(
        &self,
        place: Place<'_>,
        url: &Url,
        exists: bool,
    ) -> Result<(), Fault> {
        let listed = |items: &Vec<String>| Some(items.clone()).filter(|items| !items.is_empty());
        let cors = sdk::Cors::builder()
            .set_allow_credentials(url.cors.allow_credentials.then_some(true))
            .set_allow_headers(listed(&url.cors.allow_headers))
            .set_allow_methods(listed(&url.cors.allow_methods))
            .set_allow_origins(listed(&url.cors.allow_origins))
            .set_expose_headers(listed(&url.cors.expose_headers))
            .set_max_age(Some(url.cors.max_age).filter(|seconds| *seconds > 0))
            .build();
        let (auth_type, mode) =
            (url.auth_type.as_str().into(), url.invoke_mode.as_deref().map(Into::into));
        if exists {
            let request =
                self.lambda().await.update_function_url_config().function_name(place.name);
            request
                .set_qualifier(place.qualifier())
                .auth_type(auth_type)
                .set_invoke_mode(mode)
                .cors(cors)
                .send()
                .await?;
        } else {
            let request =
                self.lambda().await.create_function_url_config().function_name(place.name);
            let cors = (url.cors != Cors::default()).then_some(cors);
            request
                .set_qualifier(place.qualifier())
                .auth_type(auth_type)
                .set_invoke_mode(mode)
                .set_cors(cors)
                .send()
                .await?;
        }
        Ok(())
    }
}
