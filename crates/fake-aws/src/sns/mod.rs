//! SNS's subscriptions. A topic is an `External`, to which any account may subscribe anything, and
//! no message is ever published.

mod endpoints;
mod settings;

use std::collections::BTreeMap;

use axum::response::Response;
use serde_json::{Value, json};

use self::settings::Settings;
use crate::{
    FakeAws,
    arn::Arn,
    paging, sts,
    wire::{Error, Operation, Request, Result, element, merge, nested, pick, query_reply, text},
    world::{World, derived_hex},
};

pub const OPERATIONS: &[Operation] = &[
    Operation::write("Subscribe", "", subscribe),
    Operation::write("Unsubscribe", "", unsubscribe),
    Operation::read("GetSubscriptionAttributes", "", get_attributes),
    Operation::write("SetSubscriptionAttributes", "", set_attribute),
    Operation::read("ListSubscriptionsByTopic", "", list),
];

const FILTERS_ON_A_TOPIC: usize = 200;

#[derive(Clone, Default)]
pub struct Subscriptions {
    by_arn: BTreeMap<String, Subscription>,
    /// How many each topic has ever had, by its ARN.
    made: BTreeMap<String, u64>,
}

#[derive(Clone)]
struct Subscription {
    /// The attributes that never change.
    fixed: Value,
    settings: Settings,
    /// Its topic was deleted. GetSubscriptionAttributes still answers, but nothing else finds it.
    has_ended: bool,
}

impl Subscription {
    fn attributes(&self) -> Value {
        let mut attributes = self.fixed.clone();
        merge(&mut attributes, &self.settings.view());
        attributes
    }

    fn arn(&self) -> &str {
        text(&self.fixed["SubscriptionArn"])
    }

    fn is_pending(&self) -> bool {
        self.fixed["PendingConfirmation"] == "true"
    }
}

impl Subscriptions {
    /// The attributes of those of every topic that exists.
    pub fn views(&self) -> impl Iterator<Item = Value> {
        self.by_arn.values().filter(|it| !it.has_ended).map(Subscription::attributes)
    }

    pub fn end_those_of(&mut self, topic: &str) {
        for subscription in self.by_arn.values_mut() {
            subscription.has_ended |= subscription.fixed["TopicArn"] == topic;
        }
    }

    fn of(&self, topic: &str) -> impl Iterator<Item = &Subscription> {
        let own = self.by_arn.range(format!("{topic}:")..format!("{topic};"));
        own.map(|(_, subscription)| subscription).filter(|it| !it.has_ended)
    }

    fn next_arn(&self, topic: &str) -> String {
        let number = self.made.get(topic).unwrap_or(&0);
        let part = |(index, digits)| derived_hex(&format!("{topic} {number} {index}"), digits);
        let parts: Vec<_> = [8, 4, 4, 4, 12].into_iter().enumerate().map(part).collect();
        format!("{topic}:{}", parts.join("-"))
    }

    fn save(&mut self, subscription: Subscription) -> Result<()> {
        let (arn, topic) = (subscription.arn(), text(&subscription.fixed["TopicArn"]));
        let filters = self.of(topic).filter(|it| it.arn() != arn && it.settings.has_filter());
        if filters.count() >= FILTERS_ON_A_TOPIC && subscription.settings.has_filter() {
            let message = "The number of filter policies on the topic exceeds the limit.";
            return Err(Error::new(403, "FilterPolicyLimitExceeded", message));
        }
        if !self.by_arn.contains_key(arn) {
            *self.made.entry(topic.to_owned()).or_default() += 1;
        }
        self.by_arn.insert(arn.to_owned(), subscription);
        Ok(())
    }
}

pub fn route(request: &mut Request) -> Option<&'static Operation> {
    name_resource(request);
    OPERATIONS.iter().find(|operation| request.body["Action"] == operation.name)
}

pub fn name_resource(request: &mut Request) {
    let body = &request.body;
    let arn = body["TopicArn"].as_str().unwrap_or(text(&body["SubscriptionArn"]));
    request.resource = arn.split(':').take(6).collect::<Vec<_>>().join(":");
}

/// For an endpoint that has a subscription, this returns that one, whoever made it.
fn subscribe(world: &mut World, request: &Request) -> Result<Response> {
    let (body, topic) = (&request.body, topic(world, request)?);
    endpoints::check(body)?;
    let same = |it: &&Subscription| ["Protocol", "Endpoint"].iter().all(|m| it.fixed[m] == body[m]);
    let existing = world.subscriptions.of(topic).find(same).cloned();
    let mut subscription = existing.clone().unwrap_or_else(|| new_subscription(world, request));
    let changed = subscription.settings.changed(&given_attributes(body), &subscription.fixed);
    subscription.settings = changed.map_err(|why| invalid(&format!("Attributes Reason: {why}")))?;
    if existing.is_some_and(|existing| existing.settings != subscription.settings) {
        return Err(invalid(
            "Attributes Reason: Subscription already exists with different attributes",
        ));
    }
    let is_hidden = subscription.is_pending() && body["ReturnSubscriptionArn"] != "true";
    let arn = if is_hidden { "pending confirmation" } else { subscription.arn() };
    let response = query_reply(request, &element("SubscriptionArn", arn));
    world.subscriptions.save(subscription)?;
    Ok(response)
}

/// Ending a subscription that does not exist succeeds.
fn unsubscribe(world: &mut World, request: &Request) -> Result<Response> {
    world.subscriptions.by_arn.remove(subscription_arn(request)?);
    Ok(query_reply(request, ""))
}

fn get_attributes(world: &mut World, request: &Request) -> Result<Response> {
    let found = world.subscriptions.by_arn.get(subscription_arn(request)?);
    let attributes = found.ok_or_else(|| not_found("Subscription"))?.attributes();
    let entries = attributes.as_object().unwrap().iter().map(|(key, value)| {
        nested("entry", &(element("key", key) + &element("value", text(value))))
    });
    Ok(query_reply(request, &nested("Attributes", &entries.collect::<String>())))
}

fn set_attribute(world: &mut World, request: &Request) -> Result<Response> {
    let found = world.subscriptions.by_arn.get(subscription_arn(request)?);
    let found = found.filter(|subscription| !subscription.has_ended);
    let mut subscription = found.ok_or_else(|| not_found("Subscription"))?.clone();
    let change = (text(&request.body["AttributeName"]), request.body["AttributeValue"].as_str());
    let changed = subscription.settings.changed(&[change], &subscription.fixed);
    subscription.settings = changed.map_err(|why| invalid(&why))?;
    world.subscriptions.save(subscription)?;
    Ok(query_reply(request, ""))
}

fn list(world: &mut World, request: &Request) -> Result<Response> {
    let all = world.subscriptions.of(topic(world, request)?).map(|subscription| {
        let mut entry =
            pick(&subscription.fixed, "SubscriptionArn Owner Protocol Endpoint TopicArn");
        if subscription.is_pending() {
            entry["SubscriptionArn"] = json!("PendingConfirmation");
        }
        (subscription.arn().to_owned(), entry)
    });
    let page = paging::page(all, request.body["NextToken"].as_str(), 100, &world.quirks);
    let page = page.ok_or_else(|| invalid("NextToken"))?;
    let members = page.items.iter().map(|entry| {
        let fields = entry.as_object().unwrap().iter().map(|(name, it)| element(name, text(it)));
        nested("member", &fields.collect::<String>())
    });
    let token = page.next.map(|token| element("NextToken", &token)).unwrap_or_default();
    Ok(query_reply(request, &(nested("Subscriptions", &members.collect::<String>()) + &token)))
}

fn new_subscription(world: &World, request: &Request) -> Subscription {
    let is_pending = endpoints::needs_confirmation(text(&request.body["Protocol"]));
    let role = world.iam.session(&request.access_key).map(|session| session.role.clone());
    let mut fixed = json!({
        "SubscriptionArn": world.subscriptions.next_arn(&request.resource),
        "Owner": request.scope.account,
        "SubscriptionPrincipal": role.unwrap_or_else(|| sts::caller_arn(world, request)),
        "PendingConfirmation": is_pending.to_string(),
        "ConfirmationWasAuthenticated": (!is_pending).to_string(),
    });
    merge(&mut fixed, &pick(&request.body, "TopicArn Protocol Endpoint"));
    Subscription { fixed, settings: Settings::default(), has_ended: false }
}

/// The query protocol numbers the entries of a map from 1. The console may give an object.
fn given_attributes(body: &Value) -> Vec<(&str, Option<&str>)> {
    let part = |number, name| body[format!("Attributes.entry.{number}.{name}")].as_str();
    let numbered = (1..=usize::MAX).map_while(|n| Some((part(n, "key")?, part(n, "value"))));
    let object = body["Attributes"].as_object().into_iter().flatten();
    numbered.chain(object.map(|(key, value)| (key.as_str(), value.as_str()))).collect()
}

/// The ARN of the request's topic, which must exist in the Region that was called.
fn topic<'a>(world: &World, request: &'a Request) -> Result<&'a str> {
    let arn = arn_in(request, "TopicArn")?;
    if Arn::of("sns", arn).is_none_or(|arn| arn.region != request.scope.region) {
        return Err(invalid("TopicArn"));
    }
    if !world.externals.contains(arn) {
        return Err(not_found("Topic"));
    }
    Ok(arn)
}

fn subscription_arn(request: &Request) -> Result<&str> {
    let given = arn_in(request, "SubscriptionArn")?;
    match Arn::of("sns", given) {
        Some(arn) if !arn.resource.contains(':') => Err(invalid("SubscriptionId")),
        Some(arn) if arn.region == request.scope.region => Ok(given),
        _ => Err(invalid("SubscriptionArn")),
    }
}

fn arn_in<'a>(request: &'a Request, member: &str) -> Result<&'a str> {
    let refuse = |reason: &str| Err(invalid(&format!("{member} Reason: {reason}")));
    let Some(arn) = request.body[member].as_str() else {
        return refuse("no value for required parameter");
    };
    match arn.split(':').count() {
        count @ ..6 => refuse(&format!("An ARN must have at least 6 elements, not {count}")),
        _ => Ok(arn),
    }
}

fn invalid(what: &str) -> Error {
    Error::new(400, "InvalidParameter", format!("Invalid parameter: {what}"))
}

fn not_found(what: &str) -> Error {
    Error::new(404, "NotFound", format!("{what} does not exist"))
}

impl FakeAws {
    /// The attributes of each subscription to a topic, whichever account made it.
    pub fn subscriptions(&self, topic_arn: &str) -> Vec<Value> {
        self.world().subscriptions.of(topic_arn).map(Subscription::attributes).collect()
    }
}
