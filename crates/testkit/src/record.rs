//! Every version of every object of a test, each held against the rules.

use std::sync::Arc;

use fake_aws::FakeAws;
use futures::StreamExt;
use kube::Client;
use kube::api::{ListParams, WatchEvent, WatchParams};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::objects::api;
use super::rules::broken;
use super::specs::{ACCOUNT, FUNCTION, LAYER, SECRET};
use super::triggers::API;

#[derive(Default)]
pub struct Record {
    /// Every version of every object.
    pub objects: Vec<Value>,
    pub violations: Vec<String>,
    pub on_an_emulator: bool,
}

pub async fn watch(client: &Client, namespace: &str, aws: &FakeAws) -> Arc<Mutex<Record>> {
    let record = Arc::new(Mutex::new(Record::default()));
    for kind in [FUNCTION, LAYER, API, ACCOUNT, "Event"] {
        let api = api(client, namespace, kind);
        let (record, aws) = (Arc::clone(&record), aws.clone());
        let list = api.list(&ListParams::default()).await.unwrap();
        let mut since = list.metadata.resource_version.unwrap();
        tokio::spawn(async move {
            // The API server may end a watch at any time.
            loop {
                let mut changes = api.watch(&WatchParams::default(), &since).await.unwrap().boxed();
                while let Some(change) = changes.next().await {
                    match change {
                        Ok(WatchEvent::Added(object) | WatchEvent::Modified(object)) => {
                            since = object.metadata.resource_version.clone().unwrap();
                            record.lock().see(json!(object), &aws);
                        }
                        Ok(WatchEvent::Deleted(_) | WatchEvent::Bookmark(_)) => {}
                        broken => {
                            record.lock().violations.push(format!("the watch broke: {broken:?}"));
                        }
                    }
                }
            }
        });
    }
    record
}

impl Record {
    fn see(&mut self, object: Value, aws: &FakeAws) {
        if object["kind"] == "Event" {
            if object.to_string().contains(SECRET) {
                self.violations.push(format!("a secret is in {object}"));
            }
            return;
        }
        for broken in broken(&object, |digest| self.on_an_emulator || aws.has_run(digest)) {
            self.violations.push(format!("{broken}: {:#}", object["status"]));
        }
        self.objects.push(object);
    }
}
