//! Rules that make calls go wrong, in every account and Region.
//!
//! Hooks and delays add up. Of the other rules, the oldest that is not used up takes a call, so
//! rules with counts play one after another.

use std::{sync::Arc, time::Duration};

use axum::response::Response;
use parking_lot::Mutex;
use serde_json::json;

use super::{
    FakeAws, cbor,
    refusal::Refusal,
    server,
    wire::{self, Error, Request, Service},
};

pub type Hook = Arc<Mutex<dyn FnMut(&FakeAws) + Send>>;

/// What happens to a call in place of an ordinary answer.
#[derive(Clone)]
pub enum Interference {
    Refuse(Refusal),
    Reply(Reply),
    DropReply,
    Hang,
}

/// An answer that does not come from the service, as from a proxy.
#[derive(Clone)]
pub enum Reply {
    Empty,
    Raw { status: u16, body: Vec<u8> },
}

impl Reply {
    pub fn render(&self, service: Service) -> Response {
        match self {
            Self::Empty if service == Service::CloudWatch => cbor::reply(200, &json!({})),
            Self::Empty => wire::json_reply(200, &json!({})),
            Self::Raw { status, body } => wire::reply(*status, "application/json", body.clone()),
        }
    }
}

/// What becomes of a create or update that Lambda has accepted.
#[derive(Clone)]
pub enum Fate {
    Fail { code: String, reason: String },
    Ignore { field: String },
}

#[derive(Clone, Default)]
pub struct Faults {
    hooks: Vec<(Filter, Hook)>,
    delays: Vec<(Filter, Duration)>,
    interferences: Vec<(Filter, Interference)>,
    fates: Vec<(Filter, Fate)>,
}

impl Faults {
    pub fn hooks(&mut self, request: &Request) -> Vec<Hook> {
        firing(&mut self.hooks, request).collect()
    }

    pub fn delay(&mut self, request: &Request) -> Duration {
        firing(&mut self.delays, request).sum()
    }

    pub fn interference(&mut self, request: &Request) -> Option<Interference> {
        firing(&mut self.interferences, request).next()
    }

    /// Asked only once a call is accepted, so that a refused one does not use a rule up.
    pub fn fate(&mut self, request: &Request) -> Option<Fate> {
        firing(&mut self.fates, request).next()
    }
}

fn firing<T: Clone>(rules: &mut [(Filter, T)], request: &Request) -> impl Iterator<Item = T> {
    rules.iter_mut().filter_map(|(filter, effect)| filter.fires(request).then(|| effect.clone()))
}

#[derive(Clone, Default)]
struct Filter {
    service: Option<Service>,
    operation: Option<String>,
    resource: Option<String>,
    region: Option<String>,
    account: Option<String>,
    /// The percentage of calls that it leaves alone, at random.
    spared: u8,
    skip: usize,
    times: Option<usize>,
}

impl Filter {
    fn fires(&mut self, request: &Request) -> bool {
        let admits = |want: &Option<String>, got: &str| want.as_ref().is_none_or(|w| w == got);
        let at_console = request.operation.is_empty();
        if at_console
            || self.times == Some(0)
            || self.service.is_some_and(|service| request.service != Some(service))
            || !admits(&self.operation, request.operation)
            || !admits(&self.region, &request.scope.region)
            || !admits(&self.account, &request.scope.account)
            || !admits(&self.resource, &request.resource)
            || (self.spared > 0 && fastrand::u8(..100) < self.spared)
        {
            return false;
        }
        if self.skip > 0 {
            self.skip -= 1;
            return false;
        }
        self.times = self.times.map(|times| times - 1);
        true
    }
}

impl FakeAws {
    /// Starts a rule for one operation. Without a count it lasts until `clear_faults`.
    pub fn on(&self, operation: &str) -> When<'_> {
        server::assert_known(operation);
        let mut when = self.on_any();
        when.filter.operation = Some(operation.to_owned());
        when
    }

    pub fn on_any(&self) -> When<'_> {
        When { aws: self, filter: Filter::default() }
    }

    /// Removes every rule, and cuts the connections of the calls that hang.
    pub fn clear_faults(&self) {
        self.world().faults = Faults::default();
        self.shared.wake.send_replace(());
    }
}

#[must_use = "a rule does nothing until it is given an effect"]
pub struct When<'a> {
    aws: &'a FakeAws,
    filter: Filter,
}

impl When<'_> {
    pub fn service(mut self, service: Service) -> Self {
        self.filter.service = Some(service);
        self
    }

    /// Only calls whose `Call::resource` is this.
    pub fn resource(mut self, resource: &str) -> Self {
        self.filter.resource = Some(resource.to_owned());
        self
    }

    pub fn region(mut self, region: &str) -> Self {
        self.filter.region = Some(region.to_owned());
        self
    }

    pub fn account(mut self, account: &str) -> Self {
        self.filter.account = Some(account.to_owned());
        self
    }

    /// Only this percentage of the calls, chosen at random.
    pub fn percent(mut self, percent: u8) -> Self {
        self.filter.spared = 100 - percent;
        self
    }

    pub fn skip(mut self, calls: usize) -> Self {
        self.filter.skip = calls;
        self
    }

    pub fn times(mut self, calls: usize) -> Self {
        self.filter.times = Some(calls);
        self
    }

    pub fn once(self) -> Self {
        self.times(1)
    }

    pub fn refuse(self, status: u16, code: &str, message: &str) {
        self.refuse_with(Refusal::Exactly(Error::new(status, code, message)));
    }

    pub fn throttle(self) {
        self.refuse_with(Refusal::Throttle);
    }

    /// Lambda's 429 with a `Retry-After` header.
    pub fn throttle_for(self, seconds: u64) {
        let error = Error::new(429, "TooManyRequestsException", "Rate exceeded")
            .with_header("retry-after", seconds.to_string());
        self.refuse_with(Refusal::Exactly(error));
    }

    pub fn server_error(self) {
        self.refuse_with(Refusal::ServerError);
    }

    pub fn deny(self) {
        self.refuse_with(Refusal::AccessDenied);
    }

    /// Answers 200 with `{}`, and does not carry the call out.
    pub fn reply_empty(self) {
        self.add(|faults| &mut faults.interferences, Interference::Reply(Reply::Empty));
    }

    /// Answers with these bytes, and does not carry the call out.
    pub fn reply(self, status: u16, body: impl Into<Vec<u8>>) {
        let reply = Reply::Raw { status, body: body.into() };
        self.add(|faults| &mut faults.interferences, Interference::Reply(reply));
    }

    /// Carries the call out, then closes the connection without a reply.
    pub fn drop_reply(self) {
        self.add(|faults| &mut faults.interferences, Interference::DropReply);
    }

    /// Neither carries the call out nor answers it.
    pub fn hang(self) {
        self.add(|faults| &mut faults.interferences, Interference::Hang);
    }

    /// Carries the call out at once, and answers late.
    pub fn delay(self, delay: Duration) {
        self.add(|faults| &mut faults.delays, delay);
    }

    /// Accepts a create or update, which then ends as `Failed`. So does the version that
    /// PublishVersion makes, and the provisioning that its own Put or an UpdateAlias starts, which
    /// gives `code` as its `StatusReason`. A PutFunctionScalingConfig is then never applied.
    pub fn fail_later(self, code: &str, reason: &str) {
        let (code, reason) = (code.to_owned(), reason.to_owned());
        self.add(|faults| &mut faults.fates, Fate::Fail { code, reason });
    }

    /// Lets an update succeed without changing one top-level field of the request, or `Code`.
    pub fn ignore_field(self, field: &str) {
        let field = field.to_owned();
        self.add(|faults| &mut faults.fates, Fate::Ignore { field });
    }

    /// Runs `hook` just before the call is handled, with a handle in the caller's scope. A hook
    /// that captured a handle instead would keep the server alive.
    pub fn before(self, hook: impl FnMut(&FakeAws) + Send + 'static) {
        self.add::<Hook>(|faults| &mut faults.hooks, Arc::new(Mutex::new(hook)));
    }

    fn refuse_with(self, refusal: Refusal) {
        let refusal = Interference::Refuse(refusal);
        self.add(|faults| &mut faults.interferences, refusal);
    }

    fn add<T>(self, rules: fn(&mut Faults) -> &mut Vec<(Filter, T)>, effect: T) {
        rules(&mut self.aws.world().faults).push((self.filter, effect));
    }
}
