//! A cross-check on ministack, an emulator that really polls queues and runs functions.

use serde_json::json;
use testkit::*;

/// Runs Python with `sqs` and `queue(name)` at hand. `scripts/test` points boto3 at ministack.
async fn boto(endpoint: &str, program: &str) -> String {
    let preamble = format!(
        "import boto3\nsqs = boto3.client('sqs', endpoint_url='{endpoint}')\nqueue = lambda name: sqs.create_queue(QueueName=name)['QueueUrl']\n"
    );
    run("python3", &["-"], &format!("{preamble}{program}")).await.ok().trim().to_owned()
}

#[tokio::test]
async fn a_message_on_a_queue_reaches_the_function() {
    let endpoint =
        std::env::var("TESTBED_MINISTACK").expect("no test bed: run the tests with scripts/test");
    let mut w = World::without_operator().await;
    w.on_an_emulator();
    w.operator.set("AWS_ENDPOINT_URL", &endpoint);
    w.operator.start().await;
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
