//! A trigger of each kind that another service keeps, and what AWS holds of them.

use fake_aws::{External, FakeAws};
use serde_json::{Value, json};

use super::with;

pub const API: &str = "HTTPAPI";
pub const TOPIC: &str = "arn:aws:sns:eu-west-1:111122223333:news";
pub const SCHEDULER_ROLE: &str = "arn:aws:iam::111122223333:role/scheduler";
pub const TRIGGER_LISTS: [&str; 5] =
    ["schedules", "eventRules", "snsSubscriptions", "s3Notifications", "httpRoutes"];

/// Adds what [`triggers`] names, but for the `HTTPAPI` shop.
pub fn add_sources(aws: &FakeAws) {
    aws.add_scheduler_role("scheduler");
    aws.add_external(External::EventBus, "shop");
    aws.add_external(External::Topic, "news");
    aws.add_bucket("uploads");
}

/// The five lists, each with one entry.
pub fn triggers() -> Value {
    json!({
        "schedules": [{"name": "nightly", "scheduleExpression": "cron(0 3 * * ? *)", "roleArn": SCHEDULER_ROLE}],
        "eventRules": [{"name": "paid", "eventBusName": "shop", "eventPattern": {"source": ["shop.billing"]}}],
        "snsSubscriptions": [{"name": "news", "topicArn": TOPIC, "filterPolicy": {"kind": ["order"]}}],
        "s3Notifications": [notification("uploads", "incoming/")],
        "httpRoutes": [route("get", "GET /orders/{id}")],
    })
}

/// [`triggers`], with a setting of each changed that does not make it another trigger.
pub fn edited_triggers() -> Value {
    let mut lists = triggers();
    lists["schedules"][0]["scheduleExpression"] = json!("rate(5 minutes)");
    lists["eventRules"][0]["eventPattern"] = json!({"source": ["shop.refunds"]});
    lists["eventRules"][0]["inputPath"] = json!("$.detail");
    lists["snsSubscriptions"][0]["filterPolicy"] = json!({"kind": ["refund"]});
    lists["s3Notifications"][0]["suffix"] = json!(".jpg");
    lists["httpRoutes"][0]["authorizationType"] = json!("NONE");
    lists["httpRoutes"][0]["payloadFormatVersion"] = json!("1.0");
    lists
}

pub fn notification(name: &str, prefix: &str) -> Value {
    json!({"name": name, "bucket": "uploads", "events": ["s3:ObjectCreated:*"], "prefix": prefix})
}

pub fn route(name: &str, key: &str) -> Value {
    json!({"name": name, "api": {"name": "shop"}, "routeKey": key, "authorizationType": "AWS_IAM"})
}

pub fn authorizer(name: &str) -> Value {
    json!({"name": name, "jwtConfiguration": {"issuer": "https://id.example", "audience": [name]}})
}

/// Puts lists of triggers in the alias live.
pub fn in_alias(lists: Value) -> Value {
    json!({"aliases": [with(json!({"name": "live"}), lists)]})
}

/// The id of the first API.
pub fn api_id(aws: &FakeAws) -> String {
    aws.apis()[0]["apiId"].as_str().unwrap().into()
}

/// All that the five services hold of what [`add_sources`] adds, with no ids and no times.
pub fn trigger_picture(aws: &FakeAws) -> Value {
    let without = |items: Vec<Value>, fields: &[&str]| {
        let gone: Value = fields.iter().map(|field| (*field, Value::Null)).collect();
        let mut items: Vec<_> = items.into_iter().map(|item| with(item, gone.clone())).collect();
        items.iter_mut().for_each(Value::sort_all_objects);
        items.sort_by_key(Value::to_string);
        items
    };
    let times = ["createdDate", "lastUpdatedDate", "deploymentId", "lastDeploymentStatusMessage"];
    let apis = aws.apis().into_iter().map(|api| {
        let id = api["apiId"].as_str().unwrap();
        json!({
            "stage": without(Vec::from_iter(aws.stage(id)), &times),
            "routes": without(aws.routes(id), &["routeId", "target", "authorizerId"]),
            "integrations": without(aws.integrations(id), &["integrationId"]),
            "authorizers": without(aws.authorizers(id), &["authorizerId"]),
            "api": without(vec![api.clone()], &["apiId", "apiEndpoint", "createdDate"]),
        })
    });
    json!({
        "schedules": without(aws.schedules(), &["CreationDate", "LastModificationDate"]),
        "rules": without(aws.rules(), &[]),
        "subscriptions": without(aws.subscriptions(TOPIC), &["SubscriptionArn"]),
        "notifications": without(aws.notifications("uploads"), &[]),
        "apis": apis.collect::<Vec<_>>(),
        "mappings": without(aws.api_mappings("api.shop.example"), &["apiId", "apiMappingId"]),
    })
}

/// The spec of an `HTTPAPI` with every setting. What it names is added to AWS.
pub fn full_api(aws: &FakeAws) -> Value {
    aws.add_domain("api.shop.example");
    aws.add_log_group("/shop/access");
    json!({
        "description": "the shop",
        "corsConfiguration": {"allowOrigins": ["https://shop.example"], "allowHeaders": ["X-Id"], "maxAge": 60},
        "disableExecuteApiEndpoint": true,
        "accessLogSettings": {"destinationArn": "arn:aws:logs:eu-west-1:111122223333:log-group:/shop/access"},
        "defaultRouteSettings": {"detailedMetricsEnabled": true, "throttlingBurstLimit": 50, "throttlingRateLimit": 2.5},
        "authorizers": [authorizer("staff")],
        "apiMappings": [{"domainName": "api.shop.example", "apiMappingKey": "v1"}],
        "tags": {"team": "a"},
    })
}
