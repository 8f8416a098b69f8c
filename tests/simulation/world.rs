//! One simulated cluster, AWS and operator, and what a user does to them.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use fake_aws::{FakeAws, base64_of};
use lambda_operator::embedded::{Process, Settings};
use parking_lot::{Mutex, MutexGuard};
use serde_json::{Value, json};
use testkit::{BUCKET, CLUSTER_ID, SECRET, condition, upload, with};
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;
use tracing_subscriber::prelude::*;

use super::api_server::{ApiServer, CONFIG_MAPS, FUNCTIONS, Id, SECRETS};
use super::delivery::DeliveryReferee;
use super::operator::{now, settings, supervise};
use super::outage::OutageReferee;
use super::referee::Referee;
use super::tenant::tenant_of;
use super::traffic::TrafficReferee;
use super::wires::{Mishap, Way};

/// In the name of all that is someone else's.
pub const THEIRS: &str = "theirs";

pub fn owner(name: &str) -> String {
    format!("{CLUSTER_ID}/default/{name}")
}

pub type Shared = Arc<Mutex<State>>;

pub struct State {
    pub aws: FakeAws,
    pub cluster: ApiServer,
    pub referee: Referee,
    /// Present in the stories that tell it what they do.
    pub traffic: Option<TrafficReferee>,
    /// Present in the stories of managed roles.
    pub outage: Option<OutageReferee>,
    /// Present in the stories of triggers in other services.
    pub delivery: Option<DeliveryReferee>,
    /// Each as "Reason: message".
    pub events: Vec<String>,
    /// The process that runs, and the way to kill it.
    pub process: Option<(Process, CancellationToken)>,
    /// Is asked about each call to AWS and each write of a status or finalizer, with its number.
    pub faults: Box<dyn FnMut(usize) -> Option<Way> + Send>,
    /// By the object that a request to the API server is for.
    pub mishaps: BTreeMap<Id, Mishap>,
    /// How long the API server takes to list the functions.
    pub list_delay: Duration,
    pub calls: usize,
    /// To AWS and to the cluster.
    pub writes: usize,
    began: Instant,
    trace: Vec<String>,
}

impl State {
    pub fn next_fault(&mut self) -> Option<Way> {
        self.calls += 1;
        (self.faults)(self.calls - 1)
    }

    pub fn trace(&mut self, line: fmt::Arguments) {
        // It ends with the first violation.
        if self.referee.violations.is_empty() {
            self.trace.push(format!("{:9.3} {line}", self.began.elapsed().as_secs_f64()));
        }
    }

    pub fn note_call(&mut self, way: Option<Way>) {
        let call = self.aws.last_call().unwrap();
        self.writes += usize::from(call.is_write);
        self.trace(format_args!("{call:?} {way:?}"));
        let tenant = tenant_of(&self.aws, &call);
        let names_it = |id: &&Id| id.resource == FUNCTIONS && id.name == call.resource;
        let namespace = tenant.unwrap_or("default");
        let id = Id::new(FUNCTIONS, namespace, &call.resource);
        let elsewhere = || self.cluster.objects.keys().find(names_it).cloned();
        let is_elsewhere = call.operation == "DeleteFunction" && self.delivery.is_some();
        let id = is_elsewhere.then(elsewhere).flatten().unwrap_or(id);
        self.referee.call(&self.aws, &call, self.cluster.objects.get(&id));
        if let Some(outage) = &mut self.outage {
            self.referee.violations.extend(outage.lacks(&self.aws));
        }
        if let Some(delivery) = self.delivery.as_ref().filter(|_| call.is_write) {
            self.referee.violations.extend(delivery.losses(&self.aws));
        }
        if let (Some(traffic), Some(object)) = (&mut self.traffic, self.cluster.objects.get(&id)) {
            self.referee.violations.extend(traffic.call(&self.aws, &call, object));
        } else if let Some(traffic) = &mut self.traffic {
            traffic.other_call(&call);
        }
    }

    pub fn serve(&mut self, method: &str, id: &Id, body: Value) -> (u16, Value) {
        self.writes += usize::from(method != "GET");
        if id.resource == "events" && body.to_string().contains(SECRET) {
            self.referee.violations.push(format!("a secret is in {body}"));
        }
        if id.resource == "events" {
            let [reason, note] = ["reason", "note"].map(|field| body[field].as_str().unwrap());
            self.events.push(format!("{reason}: {note}"));
        }
        if method != "PUT" {
            return self.cluster.answer(method, id, body);
        }
        let before = self.cluster.objects.get(id).map(|object| object["status"].clone());
        let (code, object) = self.cluster.answer(method, id, body);
        if let (200, Some(before)) = (code, before) {
            let status = &object["status"];
            self.trace(format_args!(
                "  {} {}",
                condition(status, "Ready")["message"],
                status["inventory"]["update"]["fields"]
            ));
            self.referee.status(&self.aws, &before, &object);
            if let Some(traffic) = &mut self.traffic {
                self.referee.violations.extend(traffic.status(&self.aws, &object));
            }
        }
        (code, object)
    }
}

pub struct World {
    pub aws: FakeAws,
    shared: Shared,
    settings: Settings,
    operator: JoinHandle<()>,
    log: Arc<Log>,
    _logging: tracing::subscriber::DefaultGuard,
}

#[derive(Default)]
struct Log(Mutex<Vec<u8>>);

impl std::io::Write for &Log {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

impl World {
    pub fn new() -> Self {
        Self::with(settings())
    }

    pub fn with(settings: Settings) -> Self {
        let aws = FakeAws::in_process();
        aws.set_clock(|| now().into());
        aws.add_role("app");
        aws.add_bucket(BUCKET);
        aws.quirks(|quirks| quirks.quotas = true);
        Self::of(aws, ApiServer::default(), Referee::default(), settings)
    }

    /// Stops this world's operator, and gives a copy of the world a new one.
    pub fn fork(&self) -> Self {
        self.operator.abort();
        let state = self.state();
        let (cluster, referee) = (state.cluster.fork(), state.referee.clone());
        let copy = Self::of(self.aws.fork(), cluster, referee, self.settings.clone());
        copy.state().outage.clone_from(&state.outage);
        copy.state().delivery.clone_from(&state.delivery);
        copy
    }

    fn of(aws: FakeAws, cluster: ApiServer, referee: Referee, settings: Settings) -> Self {
        let log = Arc::<Log>::default();
        let ours = tracing_subscriber::filter::Targets::new()
            .with_target("lambda_operator", tracing::Level::DEBUG);
        let lines = tracing_subscriber::fmt::layer().with_writer(Arc::clone(&log));
        let logging =
            tracing::subscriber::set_default(tracing_subscriber::registry().with(ours).with(lines));
        let shared = Arc::new(Mutex::new(State {
            aws: aws.clone(),
            cluster,
            referee,
            traffic: None,
            outage: None,
            delivery: None,
            events: Vec::new(),
            process: None,
            faults: Box::new(|_| None),
            mishaps: BTreeMap::new(),
            list_delay: Duration::ZERO,
            calls: 0,
            writes: 0,
            began: Instant::now(),
            trace: Vec::new(),
        }));
        let operator = tokio::spawn(supervise(shared.clone(), settings.clone()));
        Self { aws, shared, settings, operator, log, _logging: logging }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.shared.lock()
    }

    pub fn log(&self) -> String {
        String::from_utf8_lossy(&self.log.0.lock()).into()
    }

    pub fn object(&self, id: impl Into<Id>) -> Option<Value> {
        self.state().cluster.objects.get(&id.into()).cloned()
    }

    /// The reason of `Ready`, if that is of the object's generation.
    pub fn reason(&self, id: impl Into<Id>) -> Option<String> {
        let state = self.state();
        let object = state.cluster.objects.get(&id.into())?;
        let ready = condition(&object["status"], "Ready");
        (ready["observedGeneration"] == object["metadata"]["generation"])
            .then(|| ready["reason"].as_str().unwrap().into())
    }

    pub fn is_ready(&self, id: impl Into<Id>) -> bool {
        self.reason(id).is_some_and(|reason| reason == "Synced")
    }

    pub fn apply(&self, id: impl Into<Id>, spec: Value) {
        self.state().cluster.put(&id.into(), "spec", spec);
    }

    pub fn change(&self, id: impl Into<Id>, change: impl FnOnce(&mut Value)) {
        self.state().cluster.change(&id.into(), change);
    }

    pub fn delete(&self, id: impl Into<Id>) {
        self.change(id, |object| object["metadata"]["deletionTimestamp"] = json!(now()));
    }

    pub fn wipe_status(&self, id: impl Into<Id>) {
        self.change(id, |object| object["status"] = json!({"observedGeneration": -1}));
    }

    /// Gives a new value to the annotation that promotes, aborts, retries or rolls back.
    pub fn request(&self, id: impl Into<Id>, what: &str) {
        let annotation = format!("lambda-operator.dev/{what}");
        let value = json!(fastrand::u64(..).to_string());
        self.change(id, |object| object["metadata"]["annotations"][annotation] = value);
    }

    pub fn status(&self, id: impl Into<Id>) -> Value {
        self.object(id).unwrap()["status"].take()
    }

    pub fn message(&self, id: impl Into<Id>) -> String {
        condition(&self.status(id), "Ready")["message"].as_str().unwrap().into()
    }

    pub fn events(&self, reason: &str) -> Vec<String> {
        self.state().events.iter().filter(|event| event.starts_with(reason)).cloned().collect()
    }

    /// Sets the key `key` of the Secret `db`.
    pub fn secret(&self, value: &str) {
        let data = json!({"key": base64_of(value.as_bytes())});
        self.state().cluster.put(&Id::new(SECRETS, "default", "db"), "data", data);
        self.state().referee.input_changed("db", value);
    }

    pub fn config_map(&self, namespace: &str, name: &str, data: Value) {
        self.state().cluster.put(&Id::new(CONFIG_MAPS, namespace, name), "data", data);
    }

    pub fn upload(&self, key: &str, text: &str) {
        upload(&self.aws, key, text);
        self.state().referee.input_changed(key, text);
    }

    pub fn kill(&self) {
        self.state().process.iter().for_each(|(_, killed)| killed.cancel());
    }

    pub fn metrics(&self) -> String {
        self.state().process.as_ref().map(|(process, _)| process.metrics()).unwrap_or_default()
    }

    /// Returns how long it took.
    pub async fn until(&self, what: &str, is_so: impl Fn(&Self) -> bool) -> Duration {
        let began = Instant::now();
        while !is_so(self) {
            self.expect(began.elapsed() < Duration::from_hours(1), what);
            sleep((began.elapsed() / 20).max(Duration::from_millis(100))).await;
        }
        began.elapsed()
    }

    /// Fails on what the referee has found.
    #[track_caller]
    pub fn hear_referee(&self) {
        self.expect(true, "");
    }

    /// Also fails on what the referee has found.
    #[track_caller]
    pub fn expect(&self, holds: bool, what: &str) {
        let mut faults = self.state().referee.violations.clone();
        faults.extend((!holds).then(|| format!("expected {what}")));
        if !faults.is_empty() {
            let trace = self.state().trace.clone();
            let last = trace[trace.len().saturating_sub(150)..].join("\n");
            panic!("{}\n{last}\n{}", faults[0], self.objects());
        }
    }

    /// The first few objects, each on a line, and without their code.
    fn objects(&self) -> String {
        let without_code = json!({"spec": {"code": null}, "data": null});
        let line = |object: &Value| format!("{}\n", with(object.clone(), without_code.clone()));
        self.state().cluster.objects.values().take(12).map(line).collect()
    }

    #[track_caller]
    pub fn finish(&self) {
        let output = self.log() + &self.metrics();
        self.expect(!output.contains(SECRET), "no secret in the log or the metrics");
        self.expect(!output.contains("panicked"), "nothing to panic");
        self.expect(self.aws.unimplemented().is_empty(), "only calls that the fake knows");
    }
}

impl Drop for World {
    fn drop(&mut self) {
        self.operator.abort();
        // The process holds the state, through its wires.
        self.state().process = None;
    }
}
