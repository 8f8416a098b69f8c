//! The URL of a function or of an alias.

use aws_sdk_lambda::types as sdk;

use crate::api::url::{Cors, Url};
use crate::aws::error::AwsError;
use crate::aws::place::Place;
use crate::aws::session::Session;
use crate::model::attachment::{Attachment, Existing};
use crate::model::problem::Lookup;
use crate::model::url::normal;

impl Session {
    pub(in crate::aws) async fn read_url(&self, place: Place<'_>) -> Lookup<Existing> {
        let request = self.lambda().await.get_function_url_config().function_name(place.name);
        let result = request.set_qualifier(place.qualifier()).send().await;
        let Some(config) = place.optional_lookup(result)? else {
            return Ok(None);
        };
        let url = read(config.function_url, &config.auth_type, config.invoke_mode, config.cors);
        place.required(url, "FunctionUrl").map(Some)
    }

    /// Creates the URL, or updates it in place, which keeps its address.
    pub(in crate::aws) async fn put_url(
        &self,
        place: Place<'_>,
        url: &Url,
        existing: Option<&Existing>,
    ) -> Result<Option<Existing>, AwsError> {
        let auth_type = url.auth_type.as_str().into();
        let invoke_mode = url.invoke_mode.as_deref().map(Into::into);
        if existing.is_some() {
            // An update always sends the CORS settings, because empty ones clear the old ones.
            let answer = self
                .lambda()
                .await
                .update_function_url_config()
                .function_name(place.name)
                .set_qualifier(place.qualifier())
                .auth_type(auth_type)
                .set_invoke_mode(invoke_mode)
                .cors(cors(&url.cors))
                .send()
                .await?;
            Ok(read(answer.function_url, &answer.auth_type, answer.invoke_mode, answer.cors))
        } else {
            let answer = self
                .lambda()
                .await
                .create_function_url_config()
                .function_name(place.name)
                .set_qualifier(place.qualifier())
                .auth_type(auth_type)
                .set_invoke_mode(invoke_mode)
                .set_cors((url.cors != Cors::default()).then(|| cors(&url.cors)))
                .send()
                .await?;
            Ok(read(answer.function_url, &answer.auth_type, answer.invoke_mode, answer.cors))
        }
    }

    pub(in crate::aws) async fn remove_url(&self, place: Place<'_>) -> Result<(), AwsError> {
        let request = self.lambda().await.delete_function_url_config().function_name(place.name);
        request.set_qualifier(place.qualifier()).send().await?;
        Ok(())
    }
}

/// Returns `None` for an answer that has no address.
fn read(
    address: String,
    auth_type: &sdk::FunctionUrlAuthType,
    invoke_mode: Option<sdk::InvokeMode>,
    cors: Option<sdk::Cors>,
) -> Option<Existing> {
    let url = normal(Url {
        auth_type: auth_type.to_string(),
        invoke_mode: invoke_mode.map(|mode| mode.to_string()),
        cors: cors.map(read_cors).unwrap_or_default(),
    });
    (!address.is_empty()).then(|| Existing { handle: address, ..Attachment::Url(url).into() })
}

fn read_cors(cors: sdk::Cors) -> Cors {
    Cors {
        allow_credentials: cors.allow_credentials.unwrap_or_default(),
        allow_headers: cors.allow_headers.unwrap_or_default(),
        allow_methods: cors.allow_methods.unwrap_or_default(),
        allow_origins: cors.allow_origins.unwrap_or_default(),
        expose_headers: cors.expose_headers.unwrap_or_default(),
        max_age: cors.max_age.unwrap_or_default(),
    }
}

fn cors(cors: &Cors) -> sdk::Cors {
    let non_empty = |items: &[String]| (!items.is_empty()).then(|| items.to_vec());
    sdk::Cors::builder()
        .set_allow_credentials(cors.allow_credentials.then_some(true))
        .set_allow_headers(non_empty(&cors.allow_headers))
        .set_allow_methods(non_empty(&cors.allow_methods))
        .set_allow_origins(non_empty(&cors.allow_origins))
        .set_expose_headers(non_empty(&cors.expose_headers))
        .set_max_age((cors.max_age > 0).then_some(cors.max_age))
        .build()
}
