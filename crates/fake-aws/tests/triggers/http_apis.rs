use fake_aws::{FakeAws, Write};
use serde_json::{Value, json};

use crate::{ALIAS, assert_refused, grant, permitted, rights, send, with, with_function};

/// An API with a stage that deploys itself, and with one integration.
struct Api {
    aws: FakeAws,
    id: String,
    integration: String,
}

impl Api {
    fn new() -> Self {
        let aws = with_function();
        let view = aws.console("CreateApi", json!({"name": "app", "protocolType": "HTTP"}));
        let id = view["apiId"].as_str().unwrap().to_owned();
        aws.console(
            "CreateStage",
            json!({"apiId": id, "stageName": "$default", "autoDeploy": true}),
        );
        let integration = json!({
            "apiId": id, "integrationType": "AWS_PROXY", "integrationUri": ALIAS,
            "payloadFormatVersion": "2.0",
        });
        let view = aws.console("CreateIntegration", integration);
        Self { aws, id, integration: view["integrationId"].as_str().unwrap().to_owned() }
    }

    fn call(&self, operation: &str, input: Value) -> Value {
        self.aws.console(operation, with(json!({"apiId": self.id}), input))
    }

    #[track_caller]
    fn assert_refused(&self, operation: &str, input: Value, fragment: &str) {
        assert_refused(&self.aws, operation, with(json!({"apiId": self.id}), input), fragment);
    }

    fn add_route(&self, key: &str) -> Value {
        let target = format!("integrations/{}", self.integration);
        self.call("CreateRoute", json!({"routeKey": key, "target": target}))["routeId"].clone()
    }

    fn stage(&self) -> Value {
        self.aws.stage(&self.id).unwrap()
    }
}

#[test]
fn a_throttle_limit_that_is_left_out_beside_the_other_becomes_zero() {
    let api = Api::new();
    let limit = json!({"throttlingRateLimit": 5});
    api.call("UpdateStage", json!({"stageName": "$default", "defaultRouteSettings": limit}));
    api.call("UpdateStage", json!({"stageName": "$default", "defaultRouteSettings": {}}));
    let settings = &api.stage()["defaultRouteSettings"];
    assert_eq!(settings["throttlingRateLimit"], 5.0);
    assert_eq!(settings["throttlingBurstLimit"], 0);
}

#[test]
fn a_deployment_fails_silently_until_there_is_a_route() {
    let api = Api::new();
    let status = || api.stage()["lastDeploymentStatusMessage"].to_string();
    assert!(status().contains("Deployment attempt failed"));
    api.add_route("GET /");
    assert!(status().contains("Successfully deployed"));
}

#[test]
fn what_is_in_use_cannot_be_deleted() {
    let api = Api::new();
    let issuer = "https://issuer.example";
    let authorizer = json!({
        "name": "jwt", "authorizerType": "JWT", "identitySource": ["$request.header.Authorization"],
        "jwtConfiguration": {"issuer": issuer, "audience": ["app"]},
    });
    api.aws.set_issuer_down(issuer, true);
    api.assert_refused("CreateAuthorizer", authorizer.clone(), "valid discovery endpoint");
    api.aws.set_issuer_down(issuer, false);
    let authorizer =
        json!({"authorizerId": api.call("CreateAuthorizer", authorizer)["authorizerId"]});
    let route = json!({"routeId": api.add_route("$default")});
    let update = |members| api.call("UpdateRoute", with(route.clone(), members));
    update(with(authorizer.clone(), json!({"authorizationType": "JWT"})));
    update(json!({"authorizationType": "NONE"}));
    api.assert_refused("DeleteAuthorizer", authorizer.clone(), "Cannot delete authorizer");
    update(json!({"authorizerId": ""}));
    api.call("DeleteAuthorizer", authorizer);

    api.assert_refused(
        "DeleteIntegration",
        json!({"integrationId": api.integration}),
        "referenced",
    );
    api.aws.add_domain("example.com");
    let mapping = json!({"domainName": "example.com", "stage": "$default"});
    api.call("CreateApiMapping", mapping.clone());
    api.assert_refused("CreateApiMapping", mapping, "key already exists");
    api.assert_refused("DeleteApi", json!({}), "remove all API mappings");
}

#[test]
fn route_keys_are_well_formed_unique_and_at_most_300() {
    let api = Api::new();
    for key in ["/a", "get /a", "GET /a/", "GET /{a+}/b"] {
        api.assert_refused("CreateRoute", json!({"routeKey": key}), "not formatted properly");
    }
    api.add_route("ANY /a/{b}/{proxy+}");
    api.assert_refused("CreateRoute", json!({"routeKey": "ANY /a/{b}/{proxy+}"}), "already exists");
    for number in 1..300 {
        api.add_route(&format!("GET /{number}"));
    }
    api.assert_refused("CreateRoute", json!({"routeKey": "GET /"}), "Maximum number of Routes");
}

#[test]
fn access_logs_need_their_group() {
    let api = Api::new();
    let group = "arn:aws:logs:eu-west-1:111122223333:log-group:access";
    let logs = json!({"destinationArn": group, "format": "$context.requestId"});
    let update = json!({"stageName": "$default", "accessLogSettings": logs});
    api.assert_refused("UpdateStage", update.clone(), "does not exist");
    api.aws.console("CreateLogGroup", json!({"logGroupName": "access"}));
    assert_eq!(api.call("UpdateStage", update)["accessLogSettings"], logs);
}

#[test]
fn the_default_route_has_a_source_arn_of_its_own_form() {
    let api = Api::new();
    api.add_route("$default");
    api.add_route("ANY /a");
    let source = |rest| format!("arn:aws:execute-api:eu-west-1:111122223333:{}/{rest}", api.id);
    grant(&api.aws, ALIAS, "apigateway", json!({"SourceArn": source("*/*/*")}));
    assert_eq!(permitted(&api.aws), [false, true]);
    grant(&api.aws, ALIAS, "apigateway", json!({"SourceArn": source("*")}));
    assert_eq!(permitted(&api.aws), [true, true]);
}

#[test]
fn the_console_tells_the_tags_of_an_api_from_those_of_a_function() {
    let Api { aws, id, .. } = Api::new();
    let arn = format!("arn:aws:apigateway:eu-west-1::/apis/{id}");
    aws.console("TagResource", json!({"resourceArn": arn, "tags": {"a": "1", "b": "2"}}));
    aws.console("UntagResource", json!({"resourceArn": arn, "tagKeys": ["a"]}));
    assert_eq!(aws.apis()[0]["tags"], json!({"b": "2"}));
}

#[tokio::test(start_paused = true)]
async fn the_second_of_two_writes_at_once_is_refused() {
    let Api { aws, id, .. } = Api::new();
    let line = format!("PATCH /v2/apis/{id}");
    let write = || send(&aws, "apigateway", &line, &[], "{}");
    let (first, second) = tokio::join!(write(), write());
    assert_eq!((first.0, second.0, write().await.0), (200, 409, 200));
    assert_eq!(
        rights(&aws),
        [format!("apigateway:PATCH arn:aws:apigateway:eu-west-1::/apis/{id}")]
    );
}

#[tokio::test(start_paused = true)]
async fn the_quota_allows_a_burst_of_40() {
    let aws = FakeAws::in_process();
    aws.quirks(|quirks| quirks.quotas = true);
    let list = async || send(&aws, "apigateway", "GET /v2/apis", &[], "").await.0;
    for _ in 0..40 {
        assert_eq!(list().await, 200);
    }
    assert_eq!(list().await, 429);
}

#[tokio::test]
async fn a_replayed_write_finds_the_api_that_an_earlier_one_made() {
    let aws = FakeAws::in_process();
    send(&aws, "apigateway", "POST /v2/apis", &[], r#"{"name": "a", "protocolType": "HTTP"}"#)
        .await;
    let id = aws.apis()[0]["apiId"].as_str().unwrap().to_owned();
    let line = format!("POST /v2/apis/{id}/routes");
    send(&aws, "apigateway", &line, &[], r#"{"routeKey": "$default"}"#).await;
    let again = FakeAws::in_process();
    for call in aws.writes() {
        again.replay(&Write::from(call));
    }
    assert_eq!(again.routes(&id), aws.routes(&id));
}
