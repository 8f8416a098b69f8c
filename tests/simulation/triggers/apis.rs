//! An `HTTPAPI`, and the routes on it or on someone else's API.

use super::*;

fn routes(entries: Value) -> Value {
    function(json!({"httpRoutes": entries}))
}

fn guarded() -> Value {
    with(route("get", "GET /a"), json!({"authorizationType": "JWT", "authorizer": "staff"}))
}

/// Someone else's API, with the route GET /a/{name}.
pub fn foreign_api(w: &World) -> String {
    let api = w.aws.console("CreateApi", json!({"name": "portal", "protocolType": "HTTP"}));
    w.aws.console("CreateRoute", json!({"apiId": api["apiId"], "routeKey": "GET /a/{name}"}));
    api["apiId"].as_str().unwrap().into()
}

pub fn guest_route(api: &str, key: &str) -> Value {
    with(route("guest", key), json!({"api": {"name": null, "id": api}}))
}

#[test]
fn each_setting_reaches_aws_is_repaired_and_goes_when_it_leaves_the_spec() {
    story(async |w| {
        let id = api_id(&w.aws);
        w.deploy_api(full_api(&w.aws)).await;
        let made = trigger_picture(&w.aws);
        let fragments =
            ["the shop", "https://shop.example", "/shop/access", "staff", "\"v1\"", "team", ":50"];
        assert_mentions(&made.to_string(), &fragments);
        let status = w.status(shop());
        // Its own address is turned off.
        assert!(status["apiId"] == id && status["url"].is_null());

        w.aws.clear_calls();
        w.two_resyncs().await;
        assert_eq!(w.trigger_writes(), [""; 0]);
        w.aws.console("DeleteCorsConfiguration", json!({"apiId": id}));
        let mapping = w.aws.api_mappings("api.shop.example")[0]["apiMappingId"].take();
        w.aws.console(
            "DeleteApiMapping",
            json!({"domainName": "api.shop.example", "apiMappingId": mapping}),
        );
        w.aws.console("DeleteStage", json!({"apiId": id, "stageName": "$default"}));
        let authorizer = json!({"apiId": id, "authorizerId": status["authorizerIds"]["staff"]});
        w.aws.console("DeleteAuthorizer", authorizer);
        w.two_resyncs().await;
        assert_eq!(trigger_picture(&w.aws), made);

        w.deploy_api(json!({})).await;
        let left = trigger_picture(&w.aws).to_string();
        assert!(!fragments[..6].iter().any(|it| left.contains(it)), "{left}");
        w.remove(shop()).await;
        assert_eq!(w.aws.apis(), [""; 0]);
    });
}

/// terraform-aws-apigateway-v2#45
#[test]
fn traffic_flows_after_throttling_has_left_the_spec() {
    story(async |w| {
        let limits = json!({"throttlingBurstLimit": 5, "throttlingRateLimit": 0.5});
        w.deploy_api(json!({"defaultRouteSettings": limits})).await;
        w.deploy_api(json!({})).await;
        let settings = w.aws.stage(&api_id(&w.aws)).unwrap()["defaultRouteSettings"].take();
        let limits =
            ["throttlingBurstLimit", "throttlingRateLimit"].map(|it| settings[it].as_f64());
        assert_eq!(limits, [Some(5000.0), Some(10_000.0)]);
    });
}

/// aws-cdk#20695
#[test]
fn an_authorizer_is_detached_when_it_leaves_the_route_and_never_before() {
    story(async |w| {
        let id = api_id(&w.aws);
        w.deploy_api(json!({"authorizers": [authorizer("staff")]})).await;
        w.deploy(routes(json!([with(guarded(), json!({"authorizationScopes": ["read"]}))]))).await;
        w.keep_delivering(&[Service::ApiGateway]);

        w.apply(shop(), json!({}));
        w.two_resyncs().await;
        assert_mentions(&w.message(shop()), &["authorizers[staff]", "route"]);
        assert_eq!(w.aws.routes(&id)[0]["authorizationType"], "JWT");

        w.deploy(routes(json!([route("get", "GET /a")]))).await;
        w.until("the authorizer to go", |w| w.is_ready(shop())).await;
        let route = w.aws.routes(&id)[0].to_string();
        assert!(
            route.contains("AWS_IAM") && !route.contains("authorizerId") && !route.contains("read")
        );
        assert_eq!(w.aws.authorizers(&id), [""; 0]);
    });
}

/// chalice#1898
#[test]
fn an_api_on_a_shared_domain_takes_only_its_own_mapping_along() {
    story(async |w| {
        let other = Id::new(APIS, "default", "other");
        let mapped = |key| json!({"apiMappings": [{"domainName": "api.shop.example", "apiMappingKey": key}]});
        w.apply(shop(), mapped("v1"));
        assert_mentions(&w.comes_to(shop(), "DependencyMissing").await, &["api.shop.example"]);
        w.aws.add_domain("api.shop.example");
        w.until("the mapping", |w| w.is_ready(shop())).await;
        w.apply(other.clone(), mapped("v1"));
        w.comes_to(other.clone(), "NotOwned").await;
        w.apply(other.clone(), mapped("v2"));
        w.comes_to(other.clone(), "Synced").await;

        w.remove(other).await;

        let left = w.aws.api_mappings("api.shop.example");
        assert!(matches!(&left[..], [it] if it["apiMappingKey"] == "v1"));
    });
}

#[test]
fn an_api_waits_for_its_routes_before_it_is_deleted() {
    story(async |w| {
        w.deploy(with_only("httpRoutes")).await;
        w.keep_delivering(&[Service::ApiGateway]);
        w.delete(shop());
        w.two_resyncs().await;
        assert_mentions(&w.message(shop()), &["fn"]);
        w.keep_delivering(&[]);
        w.remove("fn").await;
        let took = w.until("the API to go", |w| w.object(shop()).is_none()).await;
        assert!(w.aws.apis().is_empty() && took < Duration::from_mins(2), "{took:?}");
    });
}

#[test]
fn an_api_that_someone_deletes_comes_back_with_its_routes() {
    story(async |w| {
        let spec = json!({"authorizers": [authorizer("staff")]});
        w.deploy_api(spec).await;
        w.deploy(routes(json!([guarded()]))).await;
        let made = trigger_picture(&w.aws);
        w.aws.console("DeleteApi", json!({"apiId": api_id(&w.aws)}));
        w.two_resyncs().await;
        assert_eq!((trigger_picture(&w.aws), w.aws.statements("fn").len()), (made, 1));
    });
}

#[test]
fn an_api_of_that_name_is_adopted_only_on_request() {
    story(async |w| {
        let (id, portal) = (foreign_api(w), Id::new(APIS, "default", "portal"));
        w.apply(portal.clone(), json!({}));
        assert_mentions(&w.comes_to(portal.clone(), "NotOwned").await, &["adoptionPolicy"]);
        w.apply(portal.clone(), json!({"adoptionPolicy": "IfUnowned"}));
        w.comes_to(portal.clone(), "Synced").await;
        assert!(w.status(portal)["apiId"] == id && w.aws.routes(&id).len() == 1);
    });
}

#[test]
fn a_route_that_is_anothers_is_not_taken_however_its_variables_are_named() {
    story(async |w| {
        let id = foreign_api(w);
        let before = w.aws.routes(&id);
        w.apply("fn", routes(json!([guest_route(&id, "GET /a/{id}")])));
        assert_mentions(
            &w.comes_to("fn", "NotOwned").await,
            &["httpRoutes[guest]", "another routeKey"],
        );
        w.deploy(routes(json!([guest_route(&id, "GET /b")]))).await;
        w.remove("fn").await;
        assert_eq!((w.aws.routes(&id), w.aws.integrations(&id)), (before, vec![]));
    });
}

#[test]
fn of_two_functions_that_want_one_route_one_gets_it_and_then_the_other() {
    story(async |w| {
        w.aws.on_any().delay(Duration::from_millis(50));
        for name in ["a", "b"] {
            w.apply(name, with_only("httpRoutes"));
        }
        sleep(Duration::from_mins(1)).await;
        let (winner, loser) = if w.is_ready("a") { ("a", "b") } else { ("b", "a") };
        w.comes_to(loser, "NotOwned").await;
        assert_eq!(w.aws.integrations(&api_id(&w.aws)).len(), 1);
        w.remove(winner).await;
        let took = w.until("the handover", |w| w.is_ready(loser)).await;
        assert!(took < Duration::from_secs(70), "{took:?}");
        assert_eq!(w.aws.triggers_of(loser).len(), 1);
    });
}

#[test]
fn every_shape_of_route_is_let_in() {
    story(async |w| {
        let keys = ["$default", "ANY /{proxy+}", "GET /", "POST /a/{b}/c-d_e.f", "OPTIONS /a/{b+}"];
        let entries = keys.iter().enumerate().map(|(n, key)| route(&format!("r{n}"), key));
        w.deploy(routes(entries.collect())).await;
        assert_eq!(w.targets().len(), 5);
    });
}

#[test]
fn more_routes_than_a_policy_holds_are_told_the_cure_and_it_works() {
    story(async |w| {
        let spec =
            routes((0..100).map(|n| route(&format!("r{n}"), &format!("GET /r{n}"))).collect());
        w.apply("fn", spec.clone());
        sleep(Duration::from_mins(5)).await;
        assert_mentions(&w.message("fn"), &["permissions"]);
        assert!(w.aws.count("AddPermission") < 80);
        // One statement has to make room for the wide one.
        w.state().delivery = None;
        let source = format!("arn:aws:execute-api:eu-west-1:111122223333:{}/*", api_id(&w.aws));
        let wide = json!([{"principal": "apigateway.amazonaws.com", "sourceArn": source}]);
        w.deploy(with(spec, json!({"permissions": wide}))).await;
        assert_eq!((w.targets().len(), w.aws.statements("fn").len()), (100, 1));
        assert_eq!(DeliveryReferee::default().losses(&w.aws), [""; 0]);
    });
}

#[test]
fn a_route_that_passes_to_another_function_in_one_sync_is_back_within_seconds() {
    story(async |w| {
        w.deploy(with_only("httpRoutes")).await;
        w.apply("next", with_only("httpRoutes"));
        w.comes_to("next", "NotOwned").await;
        w.deploy(inline("one")).await;
        let took = w.until("the handover", |w| w.aws.triggers_of("next").len() == 1).await;
        assert!(took < Duration::from_secs(5), "{took:?}");
    });
}
