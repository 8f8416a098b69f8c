//! A cross-check on ministack, an emulator that really delivers events and runs functions.

use serde_json::json;
use testkit::*;

/// Runs Python with `sqs` and `queue(name)` at hand. `scripts/test` points boto3 at ministack.
async fn boto(endpoint: &str, program: &str) -> String {
    let preamble = format!(
        "import boto3\nsqs = boto3.client('sqs', endpoint_url='{endpoint}')\nqueue = lambda name: sqs.create_queue(QueueName=name)['QueueUrl']\n"
    );
    run("python3", &["-"], &format!("{preamble}{program}")).await.ok().trim().to_owned()
}

/// Returns the world and the emulator's address.
async fn on_ministack(values: serde_json::Value) -> (World, String) {
    let endpoint =
        std::env::var("TESTBED_MINISTACK").expect("no test bed: run the tests with scripts/test");
    let mut w = World::installed_with(values).await;
    w.on_an_emulator();
    w.operator.set("AWS_ENDPOINT_URL", &endpoint);
    w.operator.start().await;
    (w, endpoint)
}

#[tokio::test]
async fn a_message_on_a_queue_reaches_the_function() {
    let (w, endpoint) = on_ministack(json!({})).await;
    let name = w.namespace.clone();
    let answers =
        boto(&endpoint, &format!("queue('{name}')\nprint(queue('{name}-answers'))")).await;

    let code = "import boto3, os\n\
        def handler(event, context):\n\
        \x20   sqs = boto3.client('sqs', endpoint_url=os.environ['ENDPOINT'])\n\
        \x20   for record in event['Records']:\n\
        \x20       sqs.send_message(QueueUrl=os.environ['ANSWERS'], MessageBody=record['body'].upper())\n";
    let wiring = json!({
        "env": [{"name": "ENDPOINT", "value": endpoint}, {"name": "ANSWERS", "value": answers}],
        "eventSources": [{"name": "jobs", "eventSourceArn": format!("arn:aws:sqs:eu-west-1:111122223333:{name}")}],
        "timeout": 60,
    });
    w.deploy(&name, with(inline(code), wiring)).await;
    boto(&endpoint, &format!("sqs.send_message(QueueUrl=queue('{name}'), MessageBody='hello')"))
        .await;

    let receive = format!(
        "for m in sqs.receive_message(QueueUrl='{answers}', WaitTimeSeconds=5).get('Messages', []): print(m['Body'])"
    );
    let answer = eventually("the answer", async || {
        Some(boto(&endpoint, &receive).await).filter(|body| !body.is_empty())
    })
    .await;
    assert_eq!(answer, "HELLO");
    w.delete(&name).await;
    w.gone(&name).await;
}

#[tokio::test]
async fn a_request_an_upload_a_message_an_event_and_a_schedule_each_run_the_function() {
    let (w, endpoint) = on_ministack(json!({"triggers": {"enabled": true}})).await;
    let name = w.namespace.clone();
    let client = |service| format!("boto3.client('{service}', endpoint_url='{endpoint}')");
    let (s3, sns, events) = (client("s3"), client("sns"), client("events"));
    let topic = TOPIC.replace("news", &name);
    let sources = format!(
        "{s3}.create_bucket(Bucket='{name}', CreateBucketConfiguration={{'LocationConstraint': 'eu-west-1'}})\n\
         {sns}.create_topic(Name='{name}')\n\
         {events}.create_event_bus(Name='{name}')\n\
         print(queue('{name}'))"
    );
    let answers = boto(&endpoint, &sources).await;

    let code = "import boto3, json, os\n\
        def handler(event, context):\n\
        \x20   sqs = boto3.client('sqs', endpoint_url=os.environ['ENDPOINT'])\n\
        \x20   sqs.send_message(QueueUrl=os.environ['ANSWERS'], MessageBody=json.dumps(event))\n\
        \x20   return {'statusCode': 200, 'body': 'heard'}\n";
    let soon = k8s_openapi::jiff::Timestamp::now() + std::time::Duration::from_secs(20);
    let once = format!("at({})", soon.strftime("%Y-%m-%dT%H:%M:%S"));
    let lists = json!({
        "schedules": [{"name": "once", "scheduleExpression": once, "roleArn": SCHEDULER_ROLE, "input": r#"{"by": "by-schedule"}"#}],
        "eventRules": [{"name": "paid", "eventBusName": name, "eventPattern": {"source": ["shop"]}}],
        "snsSubscriptions": [{"name": "news", "topicArn": topic}],
        "s3Notifications": [with(notification("uploads", "in/"), json!({"bucket": name}))],
        "httpRoutes": [with(route("get", "GET /a/{b}"), json!({"authorizationType": "NONE"}))],
    });
    let env =
        json!([{"name": "ENDPOINT", "value": endpoint}, {"name": "ANSWERS", "value": answers}]);
    w.of(API).apply("shop", json!({"apiName": name})).await;
    w.deploy(&name, with(with(inline(code), in_alias(lists)), json!({"env": env, "timeout": 60})))
        .await;

    let api = w.of(API).ready("shop").await["apiId"].take();
    let url =
        format!("{endpoint}/_aws/execute-api/{}/$default/a/by-request", api.as_str().unwrap());
    let causes = format!(
        "import urllib.request\n\
         print(urllib.request.urlopen('{url}').read().decode())\n\
         {s3}.put_object(Bucket='{name}', Key='in/by-upload', Body=b'')\n\
         {sns}.publish(TopicArn='{topic}', Message='by-message')\n\
         {events}.put_events(Entries=[dict(EventBusName='{name}', Source='shop', DetailType='by-event', Detail='{{}}')])"
    );
    assert_eq!(boto(&endpoint, &causes).await, "heard");

    let receive = format!(
        "for m in sqs.receive_message(QueueUrl='{answers}', MaxNumberOfMessages=10, WaitTimeSeconds=5).get('Messages', []): print(m['Body'])"
    );
    let mut heard = String::new();
    for cause in ["by-request", "by-upload", "by-message", "by-event", "by-schedule"] {
        eventually(cause, async || {
            if !heard.contains(cause) {
                heard += &boto(&endpoint, &receive).await;
            }
            heard.contains(cause).then_some(())
        })
        .await;
    }
    kubectl(&w.namespace, &["delete", "lambda", "--all", "--timeout=80s"]).await.ok();
}
