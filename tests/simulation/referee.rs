//! Judges each status as it is written and each call as it is made, by what AWS really runs.

use std::collections::HashMap;
use std::time::Duration;

use fake_aws::{Call, FakeAws, Service};
use serde_json::{Value, json};
use testkit::{API, OWNER_TAG, PAUSED_TAG, broken, condition, running_file};
use tokio::time::Instant;

use super::api_server::is_deleted;
use super::tenant::{TENANTS, is_granted, tenant_of};
use super::ways_up::WaysUp;
use super::world::{THEIRS, owner};

/// A reconcile may take this long, with a look-up that another one made.
const READ_AT_MOST: Duration = Duration::from_mins(2);

/// What a reconcile has seen right is believed for a minute, and calls that fail take their time.
const BELIEVED_AT_MOST: Duration = Duration::from_secs(75);

#[derive(Clone, Default)]
pub struct Referee {
    pub violations: Vec<String>,
    /// When someone else last changed the function.
    pub drifted_at: Option<Instant>,
    pub judges_attachments: bool,
    /// For functions in other regions, or with settings that it does not know.
    pub is_absent: bool,
    ways_up: WaysUp,
    /// How each function really was when the operator last read it. No status can know more.
    last_read: HashMap<String, Truth>,
    /// The function of each mapping that has been made, by its UUID.
    mappings: HashMap<String, String>,
    /// What each S3 key and Secret has held, and until when.
    inputs: HashMap<String, Vec<(String, Option<Instant>)>>,
}

#[derive(Clone, Default)]
pub struct Truth {
    tags: Value,
    /// The configuration and the text of the code that callers get.
    running: Option<(Value, String)>,
}

impl Truth {
    pub fn of(aws: &FakeAws, name: &str) -> Self {
        let zip = aws.running(name).filter(|config| config["PackageType"] != "Image");
        let running = zip.map(|config| (config, running_file(aws, name, "app.py")));
        Self { tags: aws.function(name).unwrap_or_default()["Tags"].take(), running }
    }
}

impl Referee {
    pub fn input_changed(&mut self, name: &str, value: &str) {
        let values = self.inputs.entry(name.into()).or_default();
        if let Some((_, until)) = values.last_mut() {
            *until = Some(Instant::now());
        }
        values.push((value.into(), None));
    }

    pub fn last_saw_none(&self, name: &str) -> bool {
        self.last_read.get(name).is_none_or(|truth| truth.tags.is_null())
    }

    /// `object` is the one that names the call's function.
    pub fn call(&mut self, aws: &FakeAws, call: &Call, object: Option<&Value>) {
        let is_answered = matches!(call.status, Some(200 | 404)) && call.qualifier().is_none();
        if call.operation == "GetFunction" && is_answered {
            let truth = if call.error.is_none() {
                Truth::of(aws, &call.resource)
            } else {
                Truth::default()
            };
            self.last_read.insert(call.resource.clone(), truth);
        }
        self.violations.extend(self.ways_up.call(aws, call));
        if !call.is_write {
            return;
        }
        let seen = self.last_read.get(&call.resource).cloned().unwrap_or_default();
        let deletes = call.operation == "DeleteFunction" && call.qualifier().is_none();
        if call.operation == "CreateEventSourceMapping" && call.error.is_none() {
            for mapping in aws.mappings(&call.resource) {
                let uuid = mapping["UUID"].as_str().unwrap();
                self.mappings.insert(uuid.into(), call.resource.clone());
            }
        }
        let resource = self.mappings.get(&call.resource).unwrap_or(&call.resource);
        let is_allowed = match tenant_of(aws, call) {
            Some(tenant) => is_granted(tenant, aws, call, resource),
            // The one domain of the stories is no tenant's.
            None if call.service == Service::ApiGateway => true,
            None => !TENANTS.iter().any(|tenant| resource.contains(tenant)),
        };
        let rules = [
            ("no grant allows it", !is_allowed),
            (
                "it is not ours",
                format!("{:?}{:?}{}", call.labels, call.query, call.body).contains(THEIRS),
            ),
            ("the function is paused", !seen.tags[PAUSED_TAG].is_null()),
            ("the function exists", call.operation == "CreateFunction" && !seen.tags.is_null()),
            ("its object is not being deleted", deletes && !object.is_some_and(is_deleted)),
        ];
        let broken = rules.into_iter().filter(|(_, is_broken)| *is_broken);
        self.violations.extend(broken.map(|(rule, _)| format!("{call:?}, though {rule}")));
    }

    pub fn status(&mut self, aws: &FakeAws, before: &Value, object: &Value) {
        let (name, status) = (object["metadata"]["name"].as_str().unwrap(), &object["status"]);
        let truth = self.last_read.get(name).cloned().unwrap_or_default();
        let mut lies = broken(object, |digest| aws.has_run(digest));
        // A tenant's spec has references and ignored fields, which `agreement` does not know.
        if object["metadata"]["namespace"] != "default" || object["kind"] == API || self.is_absent {
            self.violations.extend(lies.into_iter().map(|rule| format!("{rule}: {status:#}")));
            return;
        }
        let runs = truth.running.as_ref().map(|(config, _)| &config["CodeSha256"]);
        let digest = &status["codeSha256"];
        if digest.is_string() && *digest != before["codeSha256"] && Some(digest) != runs {
            lies.push("codeSha256 changes only to the code that runs");
        }
        if before["functionArn"].is_string()
            && status["functionArn"].is_null()
            && truth.tags[OWNER_TAG] == owner(name)
        {
            lies.push("a function that exists is not called absent");
        }
        let ready = condition(status, "Ready");
        if self.judges_attachments
            && ready["status"] == "True"
            && ready != condition(before, "Ready")
            && self.drifted_at.is_none_or(|at| at.elapsed() > BELIEVED_AT_MOST)
            && !has_attachments(aws, name, &object["spec"], status)
        {
            lies.push("an object becomes ready only with all its attachments as declared");
        }
        let (code, config) = self.agreement(&object["spec"], &truth, READ_AT_MOST);
        for (type_, holds, rule) in [
            ("CodeSynced", code, "CodeSynced is true only of the code that runs"),
            ("ConfigSynced", config, "ConfigSynced is true only of the configuration that runs"),
        ] {
            // A note of intent leaves the conditions as they were.
            let said = condition(status, type_);
            let is_news =
                said != condition(before, type_) || condition(status, "Ready")["status"] == "True";
            lies.extend((said["status"] == "True" && is_news && !holds).then_some(rule));
        }
        self.violations.extend(lies.into_iter().map(|rule| format!("{rule}: {status:#}")));
    }

    /// Whether the code and the configuration are the spec's, with inputs that are at most `age` old.
    pub fn agreement(&self, spec: &Value, truth: &Truth, age: Duration) -> (bool, bool) {
        let Some((config, text)) = &truth.running else { return (false, false) };
        let held = |input: &str, value: &Value| {
            let mut values = self.inputs.get(input).into_iter().flatten();
            values.any(|(held, until)| {
                value == held && until.is_none_or(|until| until.elapsed() < age)
            })
        };
        let code = match spec["code"]["s3"]["key"].as_str() {
            Some(key) => held(key, &json!(text)),
            None => spec["code"]["inline"]["app.py"] == *text,
        };
        let password = &config["Environment"]["Variables"]["PASSWORD"];
        let env = if spec["env"].is_null() { password.is_null() } else { held("db", password) };
        let timeout = config["Timeout"] == spec["timeout"].as_u64().unwrap_or(3);
        let is_managed = config["Role"].as_str().unwrap().contains(":role/lambda-operator/lfn-");
        let role =
            config["Role"] == spec["role"] || (spec["managedRole"].is_object() && is_managed);
        (code, env && timeout && role)
    }
}

fn has_attachments(aws: &FakeAws, name: &str, spec: &Value, status: &Value) -> bool {
    let url = aws.url_config(name).unwrap_or_default();
    let alias = aws.alias(name, "live").unwrap_or_default();
    let principal = &spec["permissions"][0]["principal"];
    let is_enabled = |mapping: &Value| mapping["State"] == "Enabled";
    [
        ("url", url["AuthType"] == spec["url"]["authType"] && url["FunctionUrl"] == status["url"]),
        ("aliases", alias["FunctionVersion"] == status["version"]),
        ("eventSources", aws.mappings(name).iter().any(is_enabled)),
        (
            "permissions",
            aws.statements(name).iter().any(|it| it["Principal"]["Service"] == *principal),
        ),
    ]
    .iter()
    .all(|(field, is_so)| *is_so || spec[field].is_null())
}
