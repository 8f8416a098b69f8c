use fake_aws::{ACCOUNT, FakeAws};
use serde_json::json;

use crate::{ALIAS, FUNCTION, grant, permitted, rights, send, with_function};

const SKIP: &[(&str, &str)] = &[("x-amz-skip-destination-validation", "true")];

fn entry(id: &str, event: &str, prefix: &str) -> String {
    format!(
        "<CloudFunctionConfiguration><Id>{id}</Id><CloudFunction>{ALIAS}</CloudFunction>\
         <Event>s3:{event}</Event><Filter><S3Key><FilterRule><Name>prefix</Name>\
         <Value>{prefix}</Value></FilterRule></S3Key></Filter></CloudFunctionConfiguration>"
    )
}

async fn put(aws: &FakeAws, headers: &[(&str, &str)], entries: &str) -> (u16, String) {
    let document = format!("<NotificationConfiguration>{entries}</NotificationConfiguration>");
    send(aws, "s3", "PUT /uploads/?notification", headers, &document).await
}

#[tokio::test]
async fn an_entry_needs_a_statement_on_its_own_qualifier_for_the_buckets_owner() {
    let aws = with_function();
    aws.in_account("444455556666").add_bucket("uploads");
    let entry = entry("a", "ObjectCreated:*", "in/");
    grant(&aws, FUNCTION, "s3", json!({}));
    grant(&aws, ALIAS, "s3", json!({"SourceAccount": ACCOUNT}));
    assert!(put(&aws, &[], &entry).await.1.contains("<ArgumentValue1>Not authorized"));
    assert_eq!(put(&aws, SKIP, &entry).await.0, 200);
    assert_eq!(permitted(&aws), [false]);

    grant(&aws, ALIAS, "s3", json!({"SourceArn": "arn:aws:s3:::uploads"}));
    assert_eq!(put(&aws, &[("x-amz-expected-bucket-owner", ACCOUNT)], &entry).await.0, 403);
    assert_eq!(put(&aws, &[], &entry).await.0, 200);
    assert_eq!(rights(&aws), ["s3:PutBucketNotification arn:aws:s3:::uploads"]);
    assert_eq!(permitted(&aws), [true]);
    assert_eq!(aws.triggers_of("app")[0].source, "uploads in/*");
}

#[tokio::test]
async fn entries_may_neither_overlap_nor_share_an_id() {
    let aws = FakeAws::in_process();
    aws.add_bucket("uploads");
    let first = entry("a", "ObjectCreated:*", "in/");
    let beside = async |second: String| put(&aws, SKIP, &format!("{first}{second}")).await;
    assert!(beside(entry("b", "ObjectCreated:Put", "in/x")).await.1.contains("ambiguously"));
    assert!(beside(entry("a", "ObjectCreated:Put", "out/")).await.1.contains("Same ID"));
    assert_eq!(beside(entry("b", "ObjectCreated:Put", "out/")).await.0, 200);
    assert_eq!(beside(entry("b", "ObjectRemoved:*", "in/")).await.0, 200);
}

#[tokio::test]
async fn unknown_elements_come_back_as_they_came() {
    let aws = FakeAws::in_process();
    aws.add_bucket("uploads");
    let novel = r#"<Novel kind="x">a &amp; b</Novel>"#;
    let entry = entry("", "ObjectCreated:*", "in/").replace("<Id></Id>", novel);
    put(&aws, SKIP, &format!("{entry}<EventBridgeConfiguration/>{novel}")).await;
    let (_, served) = send(&aws, "s3", "GET /uploads?notification", &[], "").await;
    assert_eq!(served.matches(novel).count(), 2);
    assert!(served.contains("<Name>Prefix</Name>"));
    let entries = aws.notifications("uploads");
    assert!(entries[0]["Id"].is_string());
    assert_eq!(entries[1]["Kind"], "EventBridgeConfiguration");
}
