//! What carries one process's calls to AWS and to the API server, and where they go wrong.

use std::fmt;
use std::io::{Error, ErrorKind};

use aws_smithy_runtime_api::client::http::{
    HttpClient, HttpConnector, HttpConnectorFuture, HttpConnectorSettings, SharedHttpConnector,
};
use aws_smithy_runtime_api::client::orchestrator::{HttpRequest, HttpResponse};
use aws_smithy_runtime_api::client::result::ConnectorError;
use aws_smithy_runtime_api::client::runtime_components::RuntimeComponents;
use aws_smithy_types::body::SdkBody;
use axum::body::Body;
use bytes::Bytes;
use futures::StreamExt;
use tokio_util::sync::CancellationToken;

use super::api_server::{FUNCTIONS, Id, failure, panic_quietly};
use super::world::Shared;

/// A way for one call to go wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Denied,
    /// With an error that quotes the request, as some of AWS's do.
    Failed,
    Throttled,
    ReplyLost,
    KilledAfter,
}

impl Way {
    pub const ALL: [Self; 5] =
        [Self::Denied, Self::Failed, Self::Throttled, Self::ReplyLost, Self::KilledAfter];
}

/// What can happen once to the task that asks the API server for something.
#[derive(Clone, Copy)]
pub enum Mishap {
    Panic,
    Hang,
}

#[derive(Clone)]
pub struct Wires {
    pub shared: Shared,
    pub killed: CancellationToken,
}

impl Wires {
    pub fn kubernetes(&self) -> kube::Client {
        let wires = self.clone();
        kube::Client::new(
            tower::service_fn(move |request| wires.clone().ask_kubernetes(request)),
            "default",
        )
    }

    async fn ask_kubernetes(
        self,
        request: http::Request<kube::client::Body>,
    ) -> Result<http::Response<Body>, Error> {
        let (parts, body) = request.into_parts();
        let body = serde_json::from_slice(&body.collect_bytes().await.unwrap()).unwrap_or_default();
        let id = Id::in_path(parts.uri.path());
        self.stop_if_killed().await;
        let mishap = self.shared.lock().mishaps.remove(&id);
        match mishap {
            Some(Mishap::Panic) => panic_quietly(),
            Some(Mishap::Hang) => std::future::pending().await,
            None => {}
        }
        if let Some(query) = parts.uri.query().filter(|query| query.contains("watch=true")) {
            let after = query.split('&').find_map(|pair| pair.strip_prefix("resourceVersion="));
            let after = after.unwrap().parse().unwrap();
            let lines = self.shared.lock().cluster.watch(&id.resource, after);
            return Ok(http::Response::new(Body::from_stream(lines.map(Ok::<_, Error>))));
        }
        let list_delay = self.shared.lock().list_delay;
        if id.resource == FUNCTIONS && id.name.is_empty() && !list_delay.is_zero() {
            tokio::time::sleep(list_delay).await;
        }
        let (way, (code, answer)) = {
            let (mut state, method) = (self.shared.lock(), parts.method.as_str());
            let way = matches!(method, "PUT" | "PATCH").then(|| state.next_fault()).flatten();
            let answer = match way {
                Some(Way::Denied) => failure(403, "Forbidden"),
                Some(Way::Failed) => failure(500, "InternalError"),
                Some(Way::Throttled) => failure(429, "TooManyRequests"),
                _ => state.serve(method, &id, body),
            };
            let Id { resource, namespace, name } = &id;
            state
                .trace(format_args!("{method} {resource} {namespace}/{name} {} {way:?}", answer.0));
            (way, answer)
        };
        self.deliver(way).await?;
        Ok(http::Response::builder()
            .status(code)
            .body(answer.to_string().into_bytes().into())
            .unwrap())
    }

    async fn ask_aws(self, request: HttpRequest) -> Result<HttpResponse, Error> {
        let (parts, body) = request.try_into_http1x().unwrap().into_parts();
        let body = Bytes::copy_from_slice(body.bytes().unwrap());
        self.stop_if_killed().await;
        let (way, answer) = {
            let mut state = self.shared.lock();
            let (way, rule) = (state.next_fault(), state.aws.on_any().once());
            match way {
                Some(Way::Denied) => rule.deny(),
                Some(Way::Failed) => {
                    rule.refuse(500, "ServiceException", &String::from_utf8_lossy(&body));
                }
                Some(Way::Throttled) => rule.throttle(),
                _ => {}
            }
            let answer = state.aws.take(&parts, &body);
            state.note_call(way);
            (way, answer)
        };
        let (mut head, body) = answer.await.unwrap().into_parts();
        self.deliver(way).await?;
        let mut body = axum::body::to_bytes(body, usize::MAX).await.unwrap();
        head.headers.entry("content-length").or_insert(body.len().into());
        if parts.method == "HEAD" {
            body.clear();
        }
        Ok(http::Response::from_parts(head, SdkBody::from(body)).try_into().unwrap())
    }

    async fn deliver(&self, way: Option<Way>) -> Result<(), Error> {
        match way {
            Some(Way::ReplyLost) => return Err(ErrorKind::ConnectionReset.into()),
            Some(Way::KilledAfter) => self.killed.cancel(),
            _ => {}
        }
        self.stop_if_killed().await;
        Ok(())
    }

    async fn stop_if_killed(&self) {
        if self.killed.is_cancelled() {
            std::future::pending::<()>().await;
        }
    }
}

impl HttpConnector for Wires {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        let answer = self.clone().ask_aws(request);
        HttpConnectorFuture::new(async {
            answer.await.map_err(|error| ConnectorError::io(error.into()))
        })
    }
}

impl HttpClient for Wires {
    fn http_connector(
        &self,
        _: &HttpConnectorSettings,
        _: &RuntimeComponents,
    ) -> SharedHttpConnector {
        SharedHttpConnector::new(self.clone())
    }
}

impl fmt::Debug for Wires {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Wires")
    }
}
