//! A scene is a cluster and an AWS account as an operator left them, with what it would do next.

use fake_aws::{AlarmState, FakeAws, Write};
use k8s_openapi::jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{
    ACCOUNT, BUCKET, CLUSTER_ID, FUNCTION, LAYER, Objects, World, condition, everything, upload,
    with,
};

#[derive(Clone, Deserialize, Serialize)]
pub struct Scene {
    /// The namespace in which it was recorded. It is part of the owner's marks.
    pub namespace: String,
    /// With their finalizers and status. Each comes after those that it depends on.
    pub objects: Vec<Value>,
    /// The writes that bring AWS from [`prepare_aws`] to the state that the objects describe.
    pub aws: Vec<Write>,
    /// The annotations that a user then sets on the last object, one after the other.
    pub requests: Vec<String>,
    /// What the recorded build did with all of that.
    pub stages: Vec<Stage>,
}

/// What came of a start, of one of the user's requests, or of the deletion of all objects.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Stage {
    pub name: String,
    /// Sorted, as a later release may find a better order.
    pub writes: Vec<String>,
    /// With `<any>` for times, wording, and what is made up at random.
    pub statuses: Vec<Value>,
}

/// Adds what the scenes need in AWS and no operator makes.
pub fn prepare_aws(aws: &FakeAws) {
    everything(aws);
    aws.set_alarm("errors", AlarmState::Ok);
    aws.add_bucket(BUCKET);
    upload(aws, "app.zip", "one");
    let other = aws.in_account("444455556666");
    other.add_assumable_role("lambda-operator", Some("ours"));
    other.add_role("app");
}

/// Returns every write that AWS has accepted, in a form that [`Scene::restore`] can replay.
pub fn accepted_writes(aws: &FakeAws) -> Vec<Write> {
    let calls = aws.all_calls().into_iter().filter(|call| call.is_write && call.error.is_none());
    let mut text = json!(calls.map(Write::from).collect::<Vec<_>>()).to_string();
    for (uuid, stand_in) in mapping_ids(aws) {
        text = text.replace(&uuid, &stand_in);
    }
    serde_json::from_str(&text).unwrap()
}

/// A mapping's UUID is random, so a recording names the mappings of `fn` by their order.
fn mapping_ids(aws: &FakeAws) -> Vec<(String, String)> {
    let uuids = aws.mappings("fn").into_iter().map(|m| m["UUID"].as_str().unwrap().to_owned());
    uuids.zip(1..).map(|(uuid, number)| (uuid, format!("<mapping {number}>"))).collect()
}

/// Checks an object, and waits until it needs time or a person to go on.
pub async fn settled(objects: &Objects, name: &str) -> Value {
    objects.check(name).await;
    let is_settled = |status: &Value| {
        let ready = condition(status, "Ready");
        ready["reason"] != "Progressing" || ready["message"].as_str().unwrap().contains(", until ")
    };
    objects.until(name, "it to settle", is_settled).await
}

impl Scene {
    /// Sets the scene in a world whose operator has not started. Returns it as it reads there.
    pub async fn restore(&self, w: &World) -> Self {
        let scene = self.moved_to(&w.namespace);
        prepare_aws(&w.aws);
        for write in &scene.aws {
            let mut text = json!(write).to_string();
            for (uuid, stand_in) in mapping_ids(&w.aws) {
                text = text.replace(&stand_in, &uuid);
            }
            w.aws.replay(&serde_json::from_str(&text).unwrap());
        }
        for object in &scene.objects {
            restore_object(w, object).await;
        }
        scene
    }

    /// Starts the operator, makes the user's requests, and deletes the objects.
    pub async fn play(&self, w: &mut World) -> Vec<Stage> {
        w.operator.start().await;
        let mut stages = vec![self.stage(w, "start").await];
        for annotation in &self.requests {
            let (objects, name) = address(w, self.objects.last().unwrap());
            objects.annotate(name, annotation).await;
            stages.push(self.stage(w, annotation).await);
        }
        for object in self.objects.iter().rev() {
            let (objects, name) = address(w, object);
            objects.delete(name).await;
            objects.gone(name).await;
        }
        stages.push(Stage { name: "deletion".into(), writes: take_writes(w), statuses: vec![] });
        stages
    }

    async fn stage(&self, w: &World, name: &str) -> Stage {
        let mut statuses = Vec::new();
        for object in &self.objects {
            let (objects, name) = address(w, object);
            statuses.push(lasting(settled(&objects, name).await));
        }
        Stage { name: name.into(), writes: take_writes(w), statuses }
    }

    /// The same scene, had it been recorded in another namespace.
    pub fn moved_to(&self, namespace: &str) -> Self {
        let mut text = json!(self).to_string().replace(&self.namespace, namespace);
        // The description of a layer version holds a hash of its owner.
        for layer in self.objects.iter().filter(|object| object["kind"] == LAYER) {
            let name = layer["metadata"]["name"].as_str().unwrap();
            let hash = |namespace: &str| {
                hex::encode(&Sha256::digest(format!("{CLUSTER_ID}/{namespace}/{name}"))[..6])
            };
            text = text.replace(&hash(&self.namespace), &hash(namespace));
        }
        serde_json::from_str(&text).unwrap()
    }
}

fn kind_of(object: &Value) -> &'static str {
    [FUNCTION, LAYER, ACCOUNT].into_iter().find(|kind| object["kind"] == *kind).unwrap()
}

fn address<'a>(w: &World, object: &'a Value) -> (Objects, &'a str) {
    (w.of(kind_of(object)), object["metadata"]["name"].as_str().unwrap())
}

async fn restore_object(w: &World, object: &Value) {
    let (objects, name) = address(w, object);
    // Only edits raise the generation, which the status refers to.
    for generation in 1..object["metadata"]["generation"].as_u64().unwrap() {
        let interval = json!({"interval": format!("{generation}h")});
        objects.apply(name, with(object["spec"].clone(), interval)).await;
    }
    let without_status = json!({"metadata": {"generation": null}, "status": null});
    objects.try_put(kind_of(object), name, with(object.clone(), without_status)).await.unwrap();

    // A rollout's pause has just begun, however long ago it was recorded.
    let mut status = object["status"].clone();
    if let Some(since) = status.pointer_mut("/inventory/rollouts/0/since") {
        *since = json!(Timestamp::from_second(Timestamp::now().as_second()).unwrap());
    }
    objects.set_status(name, status).await;
}

/// Refused writes count too.
fn take_writes(w: &World) -> Vec<String> {
    let describe = |write: Write| {
        // A mapping's UUID is random.
        let is_of_mapping = write.operation.ends_with("EventSourceMapping");
        let labels = if is_of_mapping { Vec::new() } else { write.labels };
        let mut request = json!([labels, write.query, write.body]);
        request.sort_all_objects();
        format!("{} in {} of {} {request}", write.operation, write.region, write.account)
    };
    let mut writes: Vec<_> = w.aws.writes().into_iter().map(Write::from).map(describe).collect();
    w.aws.clear_calls();
    writes.sort();
    writes
}

fn lasting(value: Value) -> Value {
    const PASSING: [&str; 6] =
        ["lastHandledReconcileAt", "lastTransitionTime", "message", "since", "handled", "url"];
    match value {
        Value::Object(members) => members
            .into_iter()
            .map(|(key, member)| {
                let is_passing = PASSING.contains(&key.as_str());
                (key, if is_passing { json!("<any>") } else { lasting(member) })
            })
            .collect(),
        Value::Array(items) => items.into_iter().map(lasting).collect(),
        scalar => scalar,
    }
}
