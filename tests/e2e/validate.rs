//! The commands that need no cluster: `validate`, `digest` and `completions`.

use serde_json::{Value, json};
use testkit::*;

use crate::admission::{bad_specs, good_specs};

const MISSPELT: &str = "\
apiVersion: lambda-operator.dev/v1alpha1
kind: LambdaFunction
metadata: {name: fn}
spec:
  role: arn:aws:iam::111122223333:role/app
  runtime: python3.13
  handler: app.handler # größe
  code: {inline: {app.py: text}}
  memorySze: 256
  timeout: soon
";

pub async fn validate(bytes: impl AsRef<[u8]>) -> Answer {
    offline(&["validate", "-f", "-"], bytes).await
}

/// The faults that a report on standard input has for one line.
pub fn faults_at(report: &str, line: usize) -> impl Iterator<Item = &str> {
    let start = format!("<stdin>:{line}: ");
    let messages = report.lines().filter_map(move |text| text.strip_prefix(&start));
    messages.filter(|message| !message.starts_with("warning: "))
}

/// A stream with one object on every other line.
pub fn stream(objects: &[Value]) -> String {
    objects.iter().map(Value::to_string).collect::<Vec<_>>().join("\n---\n")
}

#[tokio::test]
async fn verdicts_equal_the_api_servers() {
    let w = World::without_operator().await;
    let malformed = [
        json!({"memorySze": 1}),
        json!({"timeout": "3"}),
        json!({"timeout": 1.5}),
        json!({"env": {"A": "b"}}),
        json!({"tags": {"a": 1}}),
    ];
    let changes =
        bad_specs().into_iter().map(|(change, _)| change).chain(good_specs()).chain(malformed);
    let objects: Vec<Value> = changes
        .enumerate()
        .map(|(n, change)| manifest(&format!("fn-{n}"), with(inline("one"), change)))
        .collect();

    let report = validate(stream(&objects)).await;

    let mut disagreements = Vec::new();
    for (n, object) in objects.iter().enumerate() {
        let theirs = w.try_apply(&format!("fn-{n}"), object["spec"].clone()).await;
        let ours = faults_at(&report.stdout, 2 * n + 1).next();
        if theirs.is_err() != ours.is_some() {
            disagreements.push(format!("{theirs:?} {ours:?}"));
        }
    }
    assert_eq!((report.code, disagreements), (1, vec![]));
}

#[tokio::test]
async fn every_fault_has_its_line_field_and_cure_however_the_file_was_saved() {
    let clean = validate(MISSPELT).await;
    assert_mentions(
        &clean.stdout,
        &["<stdin>:9: spec.memorySze", "memorySize", "<stdin>:10: spec.timeout", "faults: 2"],
    );

    let marked = format!("\u{feff}{}", MISSPELT.replace('\n', "\r\n"));
    let utf16 = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let unmarked = |unit: fn(u16) -> [u8; 2]| MISSPELT.encode_utf16().flat_map(unit).collect();
    for bytes in [
        marked.into_bytes(),
        utf16,
        unmarked(u16::to_le_bytes),
        unmarked(u16::to_be_bytes),
        format!("{MISSPELT}---\n# nothing\n---\n").into_bytes(),
    ] {
        assert_eq!(validate(bytes).await.stdout, clean.stdout);
    }
}

#[tokio::test]
async fn the_operators_own_checks_apply_and_quote_no_value() {
    let env = json!({"env": [{"name": "BIG", "value": SECRET.repeat(1000)}]});
    let report = validate(manifest("fn", with(inline("one"), env)).to_string()).await;

    assert_mentions(&report.stdout, &["spec.env", "[operator]", "faults: 1"]);
    assert!(!report.stdout.contains(SECRET));
}

#[tokio::test]
async fn the_examples_and_what_kubectl_prints_are_valid() {
    let w = World::start().await;
    w.deploy("fn", inline("one")).await;
    let list =
        kubectl(&w.namespace, &["get", "lfn", "-o", "yaml", "--show-managed-fields"]).await.ok();

    assert_mentions(&validate(list).await.stdout, &["objects checked: 1;", "faults: 0"]);
    let examples =
        offline(&["validate", "-f", concat!(env!("CARGO_MANIFEST_DIR"), "/examples")], "").await;
    assert_eq!(examples.code, 0, "{}", examples.stdout);
}

#[tokio::test]
async fn an_empty_pipe_and_an_invisible_fault_are_named() {
    let empty = validate("").await;
    assert!(empty.code == 1 && empty.stderr.contains("no objects"));
    assert_mentions(
        &validate(MISSPELT.replace("kind: ", "kind:\u{a0}")).await.stdout,
        &["<stdin>:2: has a no-break space"],
    );
}

#[tokio::test]
async fn a_slip_that_yaml_would_read_as_something_else_is_a_fault() {
    let clean = MISSPELT.split("  memorySze").next().unwrap();
    let big = "x".repeat(3000);
    let indented =
        clean.lines().fold("function:\n".to_owned(), |all, line| all + "  " + line + "\n");
    for (text, fault) in [
        (
            format!("{clean}  env: [{{name: PW, value: abc,{SECRET}}}]"),
            "spec.env[0]: has a key with no value",
        ),
        (format!("{clean}  memorySze:"), "spec: has a key with no value"),
        (format!("{clean}  handler: twice"), ":9: has a key twice"),
        (format!("{clean}  description: $(refs.NONE)"), ":9: spec.description"),
        (
            format!(
                "{clean}  env: [{{name: AA, value: {big}}}, {}, {{name: BB, value: {big}}}]",
                secret_var("PW", "absent", "key")
            ),
            "Lambda allows",
        ),
        (clean.replace("apiVersion", "apiversion").replace("kind", "Kind"), "kind: is required"),
        (indented, "kind: is required"),
        ("kind: List\nitms: []".into(), "items: must be"),
        (
            json!({"kind": "list", "items": [manifest("a", inline("one"))]}).to_string(),
            "write List",
        ),
        (format!("```yaml\n{clean}```\n"), ":1: has a Markdown fence"),
        (clean.replace("name: fn", "name: fn, namespace: 123"), "metadata.namespace"),
        (clean.replace("name: fn", "name: fn, labels: {a: b c}"), "metadata.labels.a"),
    ] {
        let report = validate(text).await.stdout;
        assert_mentions(&report, &[fault, "faults: 1"]);
        assert!(!report.contains(SECRET));
    }

    let unusual = format!(
        "{clean}  timeout: 30.0\n  tags:\n---\n\
         apiVersion: example.com/v1\nkind: AllowList\nitems: [a]"
    );
    assert_mentions(&validate(unusual).await.stdout, &["checked: 1; of other kinds: 1; faults: 0"]);
}

#[tokio::test]
async fn json_objects_may_follow_one_another_with_any_space_between() {
    let first = manifest("a", inline("one"));
    let second = manifest("b", with(inline("one"), json!({"timeout": 0})));
    for (between, line) in [("\n", 2), ("\r\n", 2), ("\r", 2), (" \n  \n\t", 3), ("", 2)] {
        let report = validate(format!("{first}{between}{second}")).await.stdout;
        assert_mentions(&report, &[&format!(":{line}: spec.timeout"), "checked: 2;", "faults: 1"]);
    }
    assert_mentions(&validate(format!("{first:#}\n{second:#}")).await.stdout, &["checked: 2;"]);
}

#[tokio::test]
async fn a_digest_is_what_the_operator_checks_against() {
    let w = World::start().await;
    w.aws.add_bucket(BUCKET);
    upload(&w.aws, "app.zip", "one");
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).display().to_string();
    std::fs::create_dir(path("src")).unwrap();
    std::fs::write(path("src/app.py"), "one").unwrap();
    std::fs::write(path("app.zip"), fake_aws::zip_of(&[("app.py", "one")])).unwrap();
    let digest = async |what: &str| w.command(&["digest", what], "").await.stdout.trim().to_owned();

    let of_object = digest(&format!("s3://{BUCKET}/app.zip")).await;

    assert_eq!(digest(&path("app.zip")).await, of_object);
    w.deploy("a", with(from_s3("app.zip"), json!({"code": {"sha256": of_object}}))).await;
    w.deploy("b", with(inline("one"), json!({"code": {"sha256": digest(&path("src")).await}})))
        .await;
    assert_mentions(&offline(&["digest", &path("src/app.py")], "").await.stderr, &["no zip"]);
}

#[tokio::test]
async fn each_command_has_an_example_and_is_completed() {
    let script = offline(&["completions", "bash"], "").await.stdout;
    for command in
        ["run", "crds", "policy", "doctor", "validate", "diff", "import", "digest", "completions"]
    {
        assert_mentions(&offline(&[command, "--help"], "").await.stdout, &["Example:"]);
        assert_mentions(&script, &[command]);
    }
}
