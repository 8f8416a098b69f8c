//! An installation that has not heard of triggers.

use super::*;

#[tokio::test]
async fn the_operator_starts_with_roles_that_do_not_name_the_new_kind() {
    let mut w = World::without_operator().await;
    let role = format!("clusterrole/{RELEASE}:{}", system_namespace(&w.namespace));
    let rules = kubectl(&w.namespace, &["get", &role, "-o", "jsonpath={.rules}"]).await.ok();
    assert!(rules.contains("httpapis"));
    let patch = format!("{{\"rules\": {}}}", rules.replace("httpapis", "others"));
    kubectl(&w.namespace, &["patch", &role, "--type=merge", "-p", &patch]).await.ok();

    w.operator.start().await;

    w.deploy("fn", inline("one")).await;
    assert_mentions(&w.operator.log(), &["no HTTPAPI is reconciled"]);
    w.delete("fn").await;
    w.gone("fn").await;
}
