//! A proxy, a private CA, and the ways in which people sign in to AWS.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tempfile::TempDir;
use testkit::network::{PrivateTls, Proxy};
use testkit::*;

fn saved(folder: &TempDir, name: &str, text: &str) -> String {
    let file = folder.path().join(name);
    std::fs::write(&file, text).unwrap();
    file.to_str().unwrap().to_owned()
}

fn api_server(w: &World) -> &str {
    w.operator.kubeconfig["clusters"][0]["cluster"]["server"].as_str().unwrap()
}

async fn diff(w: &World, variables: &[(&str, &str)]) -> Answer {
    let input = manifest("fn", inline("one")).to_string();
    let answer = w.command_with(variables, &["diff", "-f", "-"], input).await;
    assert!(!format!("{}{}", answer.stdout, answer.stderr).contains(SECRET), "{}", answer.stderr);
    answer
}

#[tokio::test]
async fn diff_reaches_the_cluster_and_aws_through_a_proxy_unless_told_not_to() {
    let (w, proxy) = tokio::join!(World::without_operator(), Proxy::start(SECRET));
    let (tls, folder) = (PrivateTls::in_front_of(&w.aws.endpoint()).await, TempDir::new().unwrap());
    let authority = saved(&folder, "ca.crt", &tls.authority);
    let variables = [
        ("HTTPS_PROXY", &*proxy.url),
        ("AWS_ENDPOINT_URL", &tls.url),
        ("SSL_CERT_FILE", &authority),
    ];

    let direct =
        diff(&w, &[&variables[..], &[("NO_PROXY", "example.com,127.0.0.1")]].concat()).await;
    assert_mentions(&direct.stdout, &["1 of 1 objects differ"]);
    assert!(!proxy.has_reached(api_server(&w)) && !proxy.has_reached(&tls.url));

    assert_eq!(diff(&w, &variables).await.stdout, direct.stdout);
    assert!(proxy.has_reached(api_server(&w)) && proxy.has_reached(&tls.url));
}

#[tokio::test]
async fn a_proxy_that_cannot_be_used_is_named_without_its_password() {
    let (w, proxy) = tokio::join!(World::without_operator(), Proxy::start("another"));
    let refused = proxy.url.replace("another", SECRET);
    for (url, no_proxy, words) in [
        (refused.clone(), "", "could not reach the cluster"),
        (refused.replace("http://", "ftp://"), "", "no scheme that is known"),
        (refused.replace("http://", ""), "", "no scheme that is known"),
        (refused.replace("me:", "m e:"), "", "is no URL"),
        (refused, "a,,b", "NO_PROXY cannot be read"),
    ] {
        let answer = diff(&w, &[("HTTPS_PROXY", &url), ("NO_PROXY", no_proxy)]).await;
        assert_eq!(answer.code, 2);
        assert_mentions(&answer.stderr, &[words]);

        let mut operator = w.operator.replica("pod");
        operator.set("HTTPS_PROXY", &url);
        operator.set("NO_PROXY", no_proxy);
        let refusal = operator.refusal().await;
        assert!(refusal.contains(words) && !refusal.contains(SECRET), "{refusal}");
    }
}

#[tokio::test]
async fn the_operator_works_behind_the_charts_proxy_once_it_has_the_private_ca() {
    let proxy = Proxy::start(SECRET).await;
    let mut w = World::installed_with(json!({"proxy": {"httpsProxy": proxy.url}})).await;
    let (tls, folder) = (PrivateTls::in_front_of(&w.aws.endpoint()).await, TempDir::new().unwrap());
    w.operator.set("AWS_ENDPOINT_URL", &tls.url);
    w.operator.start().await;
    w.apply("fn", inline("one")).await;
    assert_mentions(&w.reconciling("fn", "AWSError").await, &["UnknownIssuer", "private CA"]);

    saved(&folder, "private-ca.crt", &tls.authority);
    w.operator.set("SSL_CERT_DIR", folder.path().to_str().unwrap());
    w.operator.restart().await;

    w.ready("fn").await;
    assert!(proxy.has_reached(&tls.url));
}

#[tokio::test]
async fn a_profile_of_aws_login_gives_credentials() {
    let (w, folder) = (World::without_operator().await, TempDir::new().unwrap());
    let session = "arn:aws:iam::111122223333:user/me";
    let config = saved(&folder, "config", &format!("[default]\nlogin_session = {session}\n"));
    let token = json!({
        "accessToken": {
            "accessKeyId": "signed-in", "secretAccessKey": SECRET, "sessionToken": SECRET,
            "accountId": "111122223333", "expiresAt": "2100-01-01T00:00:00Z",
        },
        "tokenType": "aws_sigv4", "refreshToken": SECRET, "clientId": "client", "dpopKey": SECRET,
    });
    saved(&folder, &format!("{}.json", hex::encode(Sha256::digest(session))), &token.to_string());
    let cache = folder.path().to_str().unwrap();

    let variables = [
        ("AWS_ACCESS_KEY_ID", ""),
        ("AWS_CONFIG_FILE", &config),
        ("AWS_LOGIN_CACHE_DIRECTORY", cache),
    ];
    let answer = diff(&w, &variables).await;

    assert_eq!(answer.code, 1, "{}", answer.stderr);
    assert_eq!(w.aws.last_call().unwrap().access_key, "signed-in");
}

#[tokio::test]
async fn a_command_takes_its_cluster_from_kubeconfig_and_context() {
    let (w, folder) = (World::without_operator().await, TempDir::new().unwrap());
    let mut config: Value = w.operator.kubeconfig.clone();
    config["contexts"][0]["context"]["namespace"] = json!(w.namespace);
    let file =
        saved(&folder, "config", &with(config, json!({"current-context": null})).to_string());
    let diff = async |flags: &[&str]| {
        let args = [&["diff", "-f", "-"], flags].concat();
        w.command(&args, manifest("fn", inline("one")).to_string()).await
    };

    let answer = diff(&["--kubeconfig", &file, "--context", "testbed"]).await;
    assert_mentions(&answer.stdout, &[&format!("{}/fn", w.namespace)]);
    assert_mentions(&diff(&["--context", "other"]).await.stderr, &["has no context other"]);
    assert_mentions(&diff(&["--kubeconfig", "/absent"]).await.stderr, &["/absent cannot be read"]);

    let two = format!("/absent:{}", kubeconfig());
    let args = ["diff", "-f", "-", "-o", "json"];
    let input = manifest("fn", inline("one")).to_string();
    let answer = w.command_with(&[("KUBECONFIG", &two)], &args, input).await;
    assert_mentions(&answer.stdout, &[r#""askedCluster": true"#]);
}
