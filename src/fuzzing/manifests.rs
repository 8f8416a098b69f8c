//! The target for all that `validate` and `package --write` do with a file.

use futures::executor::block_on;
use serde_json::json;

use super::target::Target;
use crate::manifest::{self, Admission, Diagnostic, Document, Files};

const EXAMPLE: &str = r#"
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {PASSWORD: &word text}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: lib}, binaryData: {a.py: YQ==}}
---
apiVersion: lambda-operator.dev/v1alpha1
kind: LambdaFunction
metadata: &metadata
  name: orders
spec:
  references:
    - name: A
      objectRef: {apiVersion: v1, kind: ConfigMap, name: lib, fieldPath: "data[a.b]"}
      default: [1, yes, 0x1F, ~]
  role: arn:$(aws.partition):iam::111122223333:role/$(refs.A)
  runtime: python3.13
  handler: app.handler
  interval: 1h30m
  ignoreChanges: ["env[AB]"]
  envFrom: [{secretRef: {name: db}}]
  layers: [{name: lib}]
  code:
    inline:
      app.py: |
        def handler(event, context): pass
  aliases:
    - name: live
      url: &url {authType: NONE}
      rollout: {steps: [{percent: 10, pause: 5m}], smokeTest: {payload: '{}'}}
  url: {<<: *url}
  eventSources: [{name: in, eventSourceArn: "arn:aws:sqs:eu-west-1:111122223333:a", batchSize: 5}]
---
apiVersion: lambda-operator.dev/v1alpha1
kind: LambdaLayer
metadata: {name: lib}
spec: {code: {configMap: {name: lib}}}
"#;

const JSON_EXAMPLE: &str = r#"{"apiVersion": "lambda-operator.dev/v1alpha1", "kind": "AWSAccount",
"metadata": {"name": "a"}, "spec": {"grants": [{"namespaces": ["a-*"]}]}} {"kind": "Other"}"#;

pub const MANIFESTS: Target = Target {
    name: "manifests",
    run,
    examples: || {
        let utf16 = "\u{feff}".encode_utf16().chain(JSON_EXAMPLE.encode_utf16());
        vec![EXAMPLE.into(), JSON_EXAMPLE.into(), utf16.flat_map(u16::to_le_bytes).collect()]
    },
};

fn run(bytes: &[u8]) {
    thread_local!(static ADMISSION: Option<Admission> = Admission::new().ok());
    let diagnostics = match parse(bytes) {
        Ok(documents) => {
            edit(bytes, &documents);
            let files = Files::new(documents, "default".into(), None);
            ADMISSION.with(|admission| {
                assert!(admission.is_some());
                admission.iter().flat_map(|it| block_on(manifest::check(&files, it))).collect()
            })
        }
        Err(diagnostic) => vec![diagnostic],
    };
    for diagnostic in diagnostics {
        let text = diagnostic.to_string();
        assert!(text.len() < 20_000, "a message repeats too much of its input");
    }
}

/// `package --write` either refuses a file, or leaves one that it would not change again.
fn edit(bytes: &[u8], documents: &[Document]) {
    let code = json!({"spec": {"code": {"s3": {"bucket": "zips", "key": "1e3"}, "sha256": "ab"}}});
    let with_code = |bytes: &[u8], documents: &[Document]| {
        let edits = documents.iter().map(|it| (it, Some(&code).filter(|_| it.is_ours())));
        manifest::edit(bytes, &edits.collect::<Vec<_>>()).ok()
    };
    if let Some(edited) = with_code(bytes, documents) {
        let again = parse(&edited).ok().and_then(|documents| with_code(&edited, &documents));
        assert!(again == Some(edited), "a second edit changes the file");
    }
}

fn parse(bytes: &[u8]) -> Result<Vec<Document>, Diagnostic> {
    manifest::parse(&"input".into(), bytes.into(), &mut manifest::Usage::default())
}
