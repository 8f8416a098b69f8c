//! A server that plays the part of the EKS Pod Identity agent.

use axum::http::{HeaderMap, StatusCode};
use serde_json::Value;

use super::Operator;

const TOKEN: &str = "the-token-of-the-service-account";

impl Operator {
    /// Takes away its keys, and has it fetch `credentials` as a Pod under Pod Identity does.
    pub async fn use_pod_identity(&mut self, credentials: Value) {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/v1/credentials", listener.local_addr().unwrap());
        let serve = async move |headers: HeaderMap| {
            let is_known = headers.get("authorization").is_some_and(|token| token == TOKEN);
            is_known.then_some(axum::Json(credentials)).ok_or(StatusCode::BAD_REQUEST)
        };
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(serve)).into_future());

        let file = self.folder.path().join("token");
        std::fs::write(&file, TOKEN).unwrap();
        self.unset("AWS_ACCESS_KEY_ID");
        self.unset("AWS_SECRET_ACCESS_KEY");
        self.set("AWS_CONTAINER_CREDENTIALS_FULL_URI", &url);
        self.set("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", file.to_str().unwrap());
    }
}
