//! The tutorial, the opening of each kind's page, and the example applications, on the sandbox.

use testkit::*;

fn page(name: &str) -> String {
    std::fs::read_to_string(root().join(name)).unwrap()
}

#[tokio::test]
async fn the_tutorial_goes_as_it_is_written() {
    let tutorial = page("docs/tutorial.md");
    assert!(Sandbox::start().await.follow(&tutorial).await > 15);

    let readme = page("README.md");
    let picture = readme.split("```console\n").nth(1).unwrap().split("```").next().unwrap();
    assert!(tutorial.contains(picture), "the README's picture is not the tutorial's");
}

#[tokio::test]
async fn each_kinds_page_opens_with_what_really_happens() {
    let sandbox = Sandbox::start().await;
    for kind in ["lambdafunction", "lambdalayer", "httpapi", "awsaccount"] {
        let page = page(&format!("docs/{kind}.md"));
        assert_eq!(sandbox.follow(page.split("\n## ").next().unwrap()).await, 4, "{kind}");
    }
}

/// Runs Python with `client` at hand, and with `until`, which waits for a call to succeed.
fn python(program: &str) -> String {
    let preamble = "import json, time\nfrom boto3 import client\n\
        def until(call):\n\
        \x20   for _ in range(450):\n\
        \x20       try: return call()\n\
        \x20       except Exception: time.sleep(0.2)\n\
        \x20   return call()\n\
        s3 = client('s3')\n\
        def bucket(name): s3.create_bucket(Bucket=name, CreateBucketConfiguration={'LocationConstraint': 'eu-west-1'})\n\
        def show(bucket, key): print(until(lambda: s3.get_object(Bucket=bucket, Key=key))['Body'].read().decode())";
    format!("python3 - <<'END'\n{preamble}\n{program}\nEND\n")
}

/// Packages and applies an example, which must give no warning.
async fn deploy(sandbox: &Sandbox, example: &str) {
    let folder = root().join("examples").join(example);
    let script = format!(
        "set -o pipefail; kubectl lambda package -f '{}' --bucket zips | kubectl apply -f -",
        folder.display()
    );
    let output = sandbox.run(&script).await;
    assert!(!output.stderr.contains("warning"), "{}", output.stderr);
    output.ok();
}

async fn ready(sandbox: &Sandbox, function: &str) {
    sandbox.run(&format!("kubectl lambda status {function} --watch --timeout 80s")).await.ok();
}

/// ACK itself is not at hand, so the test does its part: it makes the table, and gives its ARN.
async fn the_notes_api_keeps_a_note_in_its_table(sandbox: &Sandbox) {
    let definition = r"kubectl apply -f - <<'END'
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: tables.dynamodb.services.k8s.aws}
spec:
  group: dynamodb.services.k8s.aws
  scope: Namespaced
  names: {kind: Table, plural: tables}
  versions:
    - {name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
END
for try in $(seq 300); do kubectl get tables && break; sleep 0.2; done";
    sandbox.run(definition).await.ok();
    deploy(sandbox, "notes-api").await;
    let create = python(
        "import subprocess\n\
         spec = json.loads(subprocess.check_output('kubectl get table notes -o json', shell=True))['spec']\n\
         capital = lambda it: [capital(item) for item in it] if isinstance(it, list) else {key[0].upper() + key[1:]: capital(value) for key, value in it.items()} if isinstance(it, dict) else it\n\
         arn = client('dynamodb').create_table(**capital(spec))['TableDescription']['TableArn']\n\
         status = json.dumps({'status': {'ackResourceMetadata': {'arn': arn}}})\n\
         subprocess.check_call(['kubectl', 'patch', 'table', 'notes', '--type=merge', '-p', status])",
    );
    sandbox.run(&create).await.ok();
    ready(sandbox, "notes-api").await;

    let url = "$(kubectl get httpapi notes-api -o jsonpath={.status.url})";
    let added =
        sandbox.run(&format!("curl -sS --fail-with-body {url}/notes -d 'buy milk'")).await.ok();
    let note: serde_json::Value = serde_json::from_str(&added).unwrap();
    assert_eq!(note["text"], "buy milk");
    let read = sandbox.run(&format!("curl -sS {url}/notes/{}", note["id"].as_str().unwrap())).await;
    assert_eq!(read.ok(), added);
}

async fn an_upload_is_converted(sandbox: &Sandbox) {
    sandbox.run(&python("bucket('example-uploads')")).await.ok();
    deploy(sandbox, "uploads").await;
    ready(sandbox, "uploads").await;
    let upload = python(
        "s3.put_object(Bucket='example-uploads', Key='incoming/a b.csv', Body='name,size\\ntea,\"1,5\"')\n\
         show('example-uploads', 'converted/a b.json')",
    );
    assert_eq!(sandbox.run(&upload).await.ok().trim(), r#"[{"name":"tea","size":"1,5"}]"#);
}

async fn the_worker_stores_an_order_and_the_nightly_job_sums_it_up(sandbox: &Sandbox) {
    let queue = "client('sqs').create_queue(QueueName='example-orders')['QueueUrl']";
    sandbox.run(&python(&format!("bucket('example-orders')\n{queue}"))).await.ok();
    deploy(sandbox, "worker").await;
    ready(sandbox, "orders-worker").await;
    ready(sandbox, "orders-report").await;
    let order = python(&format!(
        "client('sqs').send_message(QueueUrl={queue}, MessageBody=json.dumps(dict(id=7, cents=250, at='2026-03-03T00:30+01:00')))\n\
         show('example-orders', 'orders/2026-03-02/7.json')\n\
         print(client('scheduler').list_schedules()['Schedules'][0]['Target']['Arn'])"
    ));
    assert_mentions(
        &sandbox.run(&order).await.ok(),
        &[r#"{"cents": 250}"#, "function:orders-report:live"],
    );
    let report = sandbox
        .run(r#"kubectl lambda invoke orders-report -a live -d '{"day": "2026-03-02"}'"#)
        .await;
    assert_eq!(report.ok(), r#"{"day": "2026-03-02", "orders": 1, "cents": 250}"#);
}

#[tokio::test]
async fn the_example_applications_are_packaged_deployed_and_called() {
    let sandbox = Sandbox::start().await;
    tokio::join!(
        the_notes_api_keeps_a_note_in_its_table(&sandbox),
        an_upload_is_converted(&sandbox),
        the_worker_stores_an_order_and_the_nightly_job_sums_it_up(&sandbox),
    );
}
