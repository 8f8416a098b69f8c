//! `validate` and the API server agree on manifests that are made at random from the CRDs.
//!
//! Each manifest is a valid one with a few fields written over, by values at and beyond the bounds
//! of their schemas.

use std::collections::{BTreeMap, HashMap};

use fastrand::Rng;
use futures::StreamExt;
use regex::Regex;
use serde_json::{Map, Value, json};
use testkit::*;

use crate::generated::{crds, schema_of};
use crate::validate::{faults_at, stream, validate};

/// Texts that some rule takes, or nearly takes. Each is tried on every kind of field.
const TEXTS: &str = "a A1 ab live 7 07 $LATEST * app.handler python3.13 eu-west-1 eu-west 5m \
    0s 1h30m 1d v1 a.b/v1 Secret Queue status.ids[0] data[a.b] a..b a[ a] a[[] ../x a/b /a \
    a\\b aws:x AWS:x lambda-operator.dev/x lambda-operator-x AWS_REGION größe 名前 😀 \
    $(aws.region) $( code env[A] aliases[a].version 111122223333 o-a1b2c3d4e5 \
    lambda:InvokeFunction GET subnet-0123abcd sg-0123abcd /mnt/data /aws/x \
    2026-01-31T12:00:00Z 2026-01-31t12:00:00.5+01:00 2026-01-31T12:00Z 2026-02-30T12:00:00Z \
    2026-01-31T23:59:60Z 2026-01-31T12:00:00+01 2026-01-31 \
    111122223333.dkr.ecr.eu-west-1.amazonaws.com/a:v1 \
    arn:aws:kinesis:eu-west-1:111122223333:stream/a \
    9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08";
const BLANKS: [&str; 6] = ["", " ", "a b", "a\n", "a\u{a0}b", "2026-01-31 12:00:00Z"];

/// Has the API server judge a new object, and store nothing.
pub async fn dry_run(w: &World, object: &Value) -> Result<(), String> {
    let kind = object["kind"].as_str().unwrap();
    let scope =
        if kind == ACCOUNT { String::new() } else { format!("namespaces/{}/", w.namespace) };
    let path = format!(
        "/apis/lambda-operator.dev/v1alpha1/{scope}{}s?dryRun=All&fieldValidation=Strict",
        kind.to_lowercase()
    );
    let body = with(object.clone(), json!({"metadata": {"namespace": null}})).to_string();
    let request = http::Request::post(path).header("content-type", "application/json");
    match w.client.request::<Value>(request.body(body.into_bytes()).unwrap()).await {
        Ok(_) => Ok(()),
        // Another test may have made an account of this name, which is no verdict on the object.
        Err(kube::Error::Api(status)) if status.code == 409 => Ok(()),
        Err(kube::Error::Api(status)) if [400, 422].contains(&status.code) => Err(status.message),
        Err(error) => panic!("{error}"),
    }
}

struct Generator {
    rng: Rng,
    patterns: HashMap<String, Regex>,
}

impl Generator {
    fn is_time_for_a_slip(&mut self) -> bool {
        self.rng.u8(..6) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    /// Writes over one field somewhere in `value`, and makes the parents that it lacks.
    fn change(&mut self, schema: &Value, value: &mut Value) {
        let goes_deeper = self.rng.u8(..8) > 0;
        if let Some(fields) = schema["properties"].as_object().filter(|_| goes_deeper) {
            if !value.is_object() {
                *value = self.object(schema);
            }
            // A field is chosen by how much lies under it, so that deep ones get their turn.
            let weighted = fields.iter().flat_map(|field| {
                std::iter::repeat_n(field, 1 + field.1.to_string().len().min(8000) / 1000)
            });
            let (name, schema) = self.pick(&weighted.collect::<Vec<_>>());
            self.change(schema, &mut value[name]);
        } else if schema["items"].is_object() && goes_deeper {
            if value.get(0).is_none() {
                *value = json!([null]);
            }
            self.change(&schema["items"], &mut value[0]);
        } else if self.rng.u8(..12) == 0 {
            *value = self.pick(
                json!([null, 1, 0.5, "1", true, [], {}, [null], {"x": 1}]).as_array().unwrap(),
            );
        } else {
            *value = self.value(schema);
        }
    }

    fn value(&mut self, schema: &Value) -> Value {
        if let Some(choices) = schema["enum"].as_array().filter(|_| !self.is_time_for_a_slip()) {
            return self.pick(choices);
        }
        match schema["type"].as_str() {
            Some("object") => self.object(schema),
            Some("array") => {
                let count = self.count(schema, "maxItems");
                (0..count).map(|_| self.value(&schema["items"])).collect()
            }
            Some("string") => self.text(schema).into(),
            Some("integer") => self.integer(schema).into(),
            Some("number") => {
                self.pick(&[json!(0), json!(0.25), json!(1), json!(1.5), json!(-0.5)])
            }
            _ => self.rng.bool().into(),
        }
    }

    fn count(&mut self, schema: &Value, bound: &str) -> u64 {
        match schema[bound].as_u64() {
            Some(most) if most <= 10 && self.rng.bool() => most + self.rng.u64(0..=1),
            _ => self.pick(&[0, 1, 1, 1, 2]),
        }
    }

    fn object(&mut self, schema: &Value) -> Value {
        let mut members = Map::new();
        for name in schema["required"].as_array().into_iter().flatten() {
            let name = name.as_str().unwrap();
            members.insert(name.into(), self.value(&schema["properties"][name]));
        }
        if let Some(entry) = schema.get("additionalProperties") {
            for _ in 0..self.count(schema, "maxProperties") {
                // Keys of 128 and 129 characters, which have twice as many bytes.
                let long = "é".repeat(self.rng.usize(128..=129));
                let keys = [self.text(&Value::Null), "7".into(), long];
                members.insert(self.pick(&keys), self.value(entry));
            }
        }
        members.into()
    }

    fn integer(&mut self, schema: &Value) -> i64 {
        let bound = |name: &str| schema[name].to_string().trim_end_matches(".0").parse().ok();
        let least = bound("minimum").unwrap_or(i64::from(i32::MIN));
        let most = bound("maximum").unwrap_or(i64::from(i32::MAX));
        let beyond = i64::from(self.rng.u8(..3) == 0);
        self.pick(&[least - beyond, most + beyond])
    }

    fn text(&mut self, schema: &Value) -> String {
        let mut texts: Vec<_> = TEXTS.split(' ').chain(BLANKS).map(String::from).collect();
        if let Some(most) = schema["maxLength"].as_u64().filter(|most| *most <= 2048) {
            let length = usize::try_from(most).unwrap() + self.rng.usize(0..=1);
            texts.extend(["a".repeat(length), "é".repeat(length)]);
        }
        if schema["format"] == "date-time" {
            texts.retain(|text| text.starts_with("2026"));
        }
        // A rule's message usually ends with an example of what it takes.
        let rule = &schema["x-kubernetes-validations"][0];
        let example = rule["message"].as_str().and_then(|message| message.split(' ').next_back());
        texts.extend(example.map(String::from));

        let call = rule["rule"].as_str().and_then(|rule| rule.split_once("self.matches(r'"));
        if let Some((_, pattern)) = call.filter(|_| !self.is_time_for_a_slip()) {
            let pattern = pattern.split('\'').next().unwrap();
            let compile = || Regex::new(pattern).unwrap();
            let regex = self.patterns.entry(pattern.into()).or_insert_with(compile);
            if texts.iter().any(|text| regex.is_match(text)) {
                texts.retain(|text| regex.is_match(text));
            }
        }
        self.pick(&texts)
    }

    fn manifest(&mut self, crd: &Value, number: usize) -> Value {
        let kind = crd["spec"]["names"]["kind"].as_str().unwrap();
        let mut spec = self.pick(&valid_specs(kind));
        for _ in 0..self.rng.usize(1..=2) {
            self.change(&schema_of(crd)["properties"]["spec"], &mut spec);
        }
        let mut object = manifest(&format!("generated-{number}"), spec);
        object["kind"] = kind.into();
        if self.rng.u8(..10) == 0 {
            let [key, value] = [(); 2].map(|()| self.text(&json!({"maxLength": 63})));
            let field = self.pick(&["name", "labels", "annotations"]);
            object["metadata"][field] =
                if field == "name" { json!(key) } else { json!({key: value}) };
        }
        object
    }
}

fn valid_specs(kind: &str) -> Vec<Value> {
    let stream = json!({
        "name": "in",
        "eventSourceArn": "arn:aws:kinesis:eu-west-1:111122223333:stream/in",
        "startingPosition": "AT_TIMESTAMP",
        "startingPositionTimestamp": "2026-01-31T12:00:00Z",
    });
    let alias = json!({"name": "live", "eventSources": [stream]});
    let triggers = json!({"eventSources": [stream], "aliases": [alias]});
    let image = from_image("111122223333.dkr.ecr.eu-west-1.amazonaws.com/app:v1");
    match kind {
        FUNCTION => {
            let wired = with(inline("one"), testkit::triggers());
            vec![with(inline("one"), triggers.clone()), with(from_s3("a"), triggers), image, wired]
        }
        LAYER => [inline("one"), from_s3("a")].map(|spec| json!({"code": spec["code"]})).into(),
        API => vec![json!({}), json!({"authorizers": [authorizer("staff")]})],
        _ => vec![json!({}), json!({"roleArn": ROLE, "grants": [{"namespaces": ["*"]}]})],
    }
}

#[tokio::test]
async fn validate_refuses_what_the_api_server_refuses_and_nothing_else() {
    let w = World::without_operator().await;
    let seed = std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut generator = Generator { rng: Rng::with_seed(seed), patterns: HashMap::new() };
    let mut objects = Vec::new();
    for (_, crd) in crds() {
        let count = if crd["spec"]["names"]["kind"] == FUNCTION { 900 } else { 150 };
        for _ in 0..count {
            objects.push(generator.manifest(&crd, objects.len()));
        }
    }

    let report = validate(stream(&objects)).await.stdout;
    let requests = futures::stream::iter(&objects).map(|object| dry_run(&w, object));
    let verdicts: Vec<_> = requests.buffered(4).collect().await;

    let mut disagreements = Vec::new();
    let mut counts = BTreeMap::new();
    for (n, (object, theirs)) in objects.iter().zip(verdicts).enumerate() {
        // A dry run stores nothing, so the API server never sees a name twice.
        let ours = faults_at(&report, 2 * n + 1)
            .find(|fault| !fault.ends_with("[operator]") && !fault.contains("has this name too"));
        if theirs.is_err() != ours.is_some() {
            disagreements.push(format!("{object}\n  API server: {theirs:?}\n  validate: {ours:?}"));
        }
        let count = counts.entry(object["kind"].to_string()).or_insert([0, 0]);
        count[usize::from(theirs.is_err())] += 1;
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
    assert_eq!(counts.len(), 4);
    for (kind, [accepted, refused]) in counts {
        let is_balanced = accepted.min(refused) * 5 >= accepted + refused;
        assert!(is_balanced, "{kind}: {accepted} accepted and {refused} refused");
    }
}
