//! The HTTP front: finds a request's service and operation, applies faults, and logs the call.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use axum::{
    Router,
    body::{Bytes, to_bytes},
    extract::{self, State},
    http::request::Parts,
    response::Response,
    serve::ListenerExt,
};
use serde_json::Value;
use tokio::{net::TcpListener, sync::watch, time::Instant};

use super::{
    ACCOUNT, Call, FakeAws, REGION, Shared, api_gateway, cbor, cloudwatch, ecr, events,
    faults::Interference,
    iam, lambda, logs, overlap, quotas, s3, scheduler, sns, sqs, sts,
    wire::{self, Error, Operation, Request, Service},
    world::Scope,
};

pub fn spawn(listener: TcpListener, shared: &Arc<Shared>) {
    let mut wake = shared.wake.subscribe();
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    let app = Router::new().fallback(serve).with_state(Arc::downgrade(shared));
    let stopped = async move { while wake.changed().await.is_ok() {} };
    let server = axum::serve(listener, app).with_graceful_shutdown(stopped);
    tokio::spawn(server.into_future());
}

pub fn operations(service: Service) -> &'static [Operation] {
    match service {
        Service::Lambda => lambda::OPERATIONS,
        Service::S3 => s3::OPERATIONS,
        Service::Ecr => ecr::OPERATIONS,
        Service::Sts => sts::OPERATIONS,
        Service::Sqs => sqs::OPERATIONS,
        Service::Iam => iam::service::OPERATIONS,
        Service::Logs => logs::OPERATIONS,
        Service::CloudWatch => cloudwatch::OPERATIONS,
        Service::Events => events::OPERATIONS,
        Service::Scheduler => scheduler::OPERATIONS,
        Service::Sns => sns::OPERATIONS,
        Service::ApiGateway => api_gateway::OPERATIONS,
    }
}

fn route(service: Service, request: &mut Request) -> Option<&'static Operation> {
    match service {
        Service::Lambda => lambda::route(request),
        Service::S3 => s3::route(request),
        Service::Ecr => ecr::route(request),
        Service::Sts => sts::route(request),
        Service::Sqs => sqs::route(request),
        Service::Iam => iam::service::route(request),
        Service::Logs => logs::route(request),
        Service::CloudWatch => cloudwatch::route(request),
        Service::Events => events::route(request),
        Service::Scheduler => scheduler::route(request),
        Service::Sns => sns::route(request),
        Service::ApiGateway => api_gateway::route(request),
    }
}

/// A misspelt name would otherwise make "this was never called" pass.
pub fn assert_known(name: &str) {
    let known = Service::SIGNING_NAMES
        .iter()
        .flat_map(|(_, service)| operations(*service))
        .any(|operation| operation.name == name);
    assert!(known, "the fake has no operation {name}");
}

/// No response is a connection that is cut.
enum Answer {
    After(Duration, Option<Response>),
    Never(watch::Receiver<()>),
    /// A ReceiveMessage that has found its queue empty.
    OnceAMessageComes(Weak<Shared>, Box<Request>),
}

impl Answer {
    async fn arrive(self) -> Option<Response> {
        match self {
            Self::After(delay, response) => {
                tokio::time::sleep(delay).await;
                response
            }
            Self::Never(mut wake) => wake.changed().await.ok().and(None),
            Self::OnceAMessageComes(shared, request) => long_poll(&shared, &request).await,
        }
    }
}

async fn long_poll(shared: &Weak<Shared>, request: &Request) -> Option<Response> {
    let began = Instant::now();
    loop {
        let (wait, mut messages) = {
            let shared = shared.upgrade()?;
            let mut world = shared.world.lock();
            let wait = sqs::wait_of(&world, request);
            if wait <= began.elapsed() {
                let result = sqs::receive(&mut world, request);
                return Some(result.unwrap_or_else(|error| error.render(Service::Sqs)));
            }
            (wait, world.messages.subscribe())
        };
        let _ = tokio::time::timeout_at(began + wait, messages.changed()).await;
    }
}

impl FakeAws {
    /// Takes a request with no socket. It is carried out before this returns, and answered later.
    pub fn take(
        &self,
        parts: &Parts,
        body: &Bytes,
    ) -> impl Future<Output = Option<Response>> + use<> {
        answer(self.shared.clone(), parts, body).arrive()
    }
}

async fn serve(State(shared): State<Weak<Shared>>, request: extract::Request) -> Response {
    let (parts, body) = request.into_parts();
    let (Ok(body), Some(shared)) = (to_bytes(body, usize::MAX).await, shared.upgrade()) else {
        return cut_connection();
    };
    // `answer` consumes the handle, so that a waiting call does not keep the server alive.
    answer(shared, &parts, &body).arrive().await.unwrap_or_else(cut_connection)
}

fn answer(shared: Arc<Shared>, parts: &Parts, body: &Bytes) -> Answer {
    let (service, mut request) = parse(parts, body);
    let mut aws = FakeAws { shared, scope: request.scope.clone() };
    let operation = service.and_then(|service| route(service, &mut request));
    let (Some(service), Some(operation)) = (service, operation) else {
        let action = request.header("x-amz-target");
        let action = action.unwrap_or(wire::text(&request.body["Action"]));
        let what = format!("{} {} {action}", parts.method, parts.uri);
        let what = what.trim_end();
        aws.world().unimplemented.push(what.to_owned());
        let error = Error::unimplemented(what).render(service.unwrap_or(Service::Lambda));
        return Answer::After(Duration::ZERO, Some(error));
    };
    request.operation = operation.name;
    request.scope.account = aws.world().iam.account_of(&request.access_key);
    aws.scope = request.scope.clone();
    if service == Service::Iam {
        iam::service::address(&aws.world(), operation, &mut request);
    }

    // With the lock released, as a hook calls back into the fake.
    let hooks = aws.world().faults.hooks(&request);
    for hook in hooks {
        hook.lock()(&aws);
    }

    let mut world = aws.world();
    // A hook may have changed the role, and IAM judges the call by the role as it now is.
    if service == Service::Iam {
        iam::service::address(&world, operation, &mut request);
    }
    let mut call = call_of(service, operation, &request);
    let mut delay = world.faults.delay(&request);
    let interference = world.faults.interference(&request);
    let must_wait = service == Service::Sqs && !sqs::wait_of(&world, &request).is_zero();
    let result = match &interference {
        Some(Interference::Hang) => {
            world.calls.push(call);
            return Answer::Never(aws.shared.wake.subscribe());
        }
        Some(Interference::Refuse(refusal)) => Err(refusal.error(service, &request)),
        Some(Interference::Reply(reply)) => Ok(reply.render(service)),
        Some(Interference::DropReply) | None => world
            .iam
            .authenticate(service, &request)
            .and_then(|()| world.iam.authorize(&call, &request))
            .and_then(|()| lambda::features::check(&mut world, service, &request))
            .and_then(|()| quotas::check(&mut world, service, &request))
            .and_then(|()| overlap::check(&mut world, operation, &request))
            .and_then(|()| (operation.handler)(&mut world, &request)),
    };
    // A dropped reply ends the call at once, and its retry must not collide with it.
    if result.is_ok() && interference.is_none() {
        delay += overlap::begin(&mut world, operation, &request);
    }
    if service == Service::Lambda && operation.is_write {
        let caller = sts::caller_arn(&world, &request);
        world.announce_call(
            operation.name,
            &request,
            &caller,
            result.as_ref().err().map(|it| it.code.as_str()),
        );
    }
    let must_wait = must_wait && result.is_ok() && interference.is_none();
    world.settle();
    let response = result.unwrap_or_else(|error| {
        if error.status == 501 {
            let what = format!("{}: {}", operation.name, error.message);
            world.unimplemented.push(what);
        }
        call.error = Some(error.code.clone());
        error.render(service)
    });
    call.status = Some(response.status().as_u16());
    world.calls.push(call);
    if must_wait {
        return Answer::OnceAMessageComes(Arc::downgrade(&aws.shared), Box::new(request));
    }
    let is_dropped = matches!(interference, Some(Interference::DropReply));
    Answer::After(delay, (!is_dropped).then_some(response))
}

/// Only the credential scope of the signature is read: `key/date/region/service/aws4_request`.
fn parse(parts: &Parts, body: &Bytes) -> (Option<Service>, Request) {
    let authorization = parts.headers.get("authorization");
    let credential = authorization
        .and_then(|value| value.to_str().ok()?.split_once("Credential="))
        .map_or("", |(_, credential)| credential);
    let (key, region, name) = match credential.split('/').collect::<Vec<_>>()[..] {
        [key, _, region, name, ..] => (key, region, name),
        _ => ("", REGION, ""),
    };
    let service = Service::SIGNING_NAMES.iter().find(|(n, _)| *n == name);
    let service = service.map(|(_, service)| *service);
    let is_an_object = service == Some(Service::S3) && s3::is_about_an_object(parts.uri.path());
    let json = match service {
        _ if is_an_object => Some(Value::Null),
        Some(Service::Sts | Service::Iam | Service::Sns) => {
            Some(Value::from_iter(wire::pairs(&String::from_utf8_lossy(body))))
        }
        Some(Service::S3) if !body.is_empty() => Some(String::from_utf8_lossy(body).into()),
        Some(Service::CloudWatch) => cbor::parse(body),
        _ => serde_json::from_slice(body).ok(),
    };
    let request = Request {
        service,
        access_key: key.to_owned(),
        method: parts.method.clone(),
        path: parts.uri.path().to_owned(),
        query: wire::pairs(parts.uri.query().unwrap_or_default()),
        headers: parts.headers.clone(),
        body_size: body.len(),
        object: if is_an_object { body.clone() } else { Bytes::new() },
        is_malformed: json.is_none() && !body.is_empty(),
        ..Request::new(Scope::new(ACCOUNT, region), json.unwrap_or_default())
    };
    (service, request)
}

fn call_of(service: Service, operation: &Operation, request: &Request) -> Call {
    Call {
        service,
        operation: operation.name,
        account: request.scope.account.clone(),
        region: request.scope.region.clone(),
        access_key: request.access_key.clone(),
        resource: request.resource.clone(),
        boundary: request.boundary.clone(),
        labels: request.labels.clone(),
        body: request.body.clone(),
        query: request.query.clone(),
        headers: request.headers.clone(),
        status: None,
        error: None,
        is_write: operation.is_write,
        at: Instant::now(),
    }
}

/// The HTTP server closes the connection, with nothing sent, when a reply's task unwinds. A body
/// that fails would not do: the reply to a HEAD never reads it. This skips the panic message.
fn cut_connection() -> Response {
    std::panic::resume_unwind(Box::new(()))
}
