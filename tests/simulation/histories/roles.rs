//! A random history of a function with a managed role, whose needs change under a canary. At no
//! moment may anything that gets traffic lack a right, and in the end no right or role is left over.

use std::time::Duration;

use fake_aws::{Call, External, Right};
use fastrand::Rng;
use serde_json::{Value, json};
use testkit::{ROLE, inline, policy_of, put_role_policy, role_of, table, with};
use tokio::time::sleep;

use super::{disturb, pick};
use crate::outage::needing;
use crate::roles::vpc;
use crate::world::World;

pub async fn history(seed: u64) {
    let mut rng = Rng::with_seed(seed);
    let w = &World::with_managed_roles();
    disturb(w, &mut rng);
    let mut story = Story::new(w, &mut rng);
    story.edit(&mut rng);
    for _ in 0..10 {
        sleep(Duration::from_secs(pick(&mut rng, [0, 1, 4, 12, 30, 60]))).await;
        story.act(&mut rng).await;
        w.hear_referee();
    }

    w.state().trace(format_args!("== faults stop"));
    w.state().faults = Box::new(|_| None);
    if rng.u8(..4) > 0 {
        story.settle().await;
    }
    w.delete("fn");
    w.until("the object to go", |w| w.object("fn").is_none()).await;
    w.expect(story.was_wiped || w.aws.created_roles().is_empty(), "no role to be left");
    w.finish();
}

struct Story<'a> {
    w: &'a World,
    rollout: Value,
    tables: Vec<&'static str>,
    /// All of the spec but its tables and its alias.
    rest: Value,
    source: Option<&'static str>,
    was_wiped: bool,
    was_tampered_with: bool,
}

impl<'a> Story<'a> {
    fn new(w: &'a World, rng: &mut Rng) -> Self {
        for name in ["one", "two"] {
            w.aws.add_external(External::Queue, name);
        }
        let rollout = match rng.u8(..3) {
            0 => Value::Null,
            _ => json!({"steps": [{"percent": 10, "pause": pick(rng, ["5s", "40s"])}]}),
        };
        let (tables, rest) = (Vec::new(), json!({}));
        Self { w, rollout, tables, rest, source: None, was_wiped: false, was_tampered_with: false }
    }

    fn queue(&self, name: &str) -> String {
        self.w.aws.external_arn(External::Queue, name)
    }

    async fn act(&mut self, rng: &mut Rng) {
        let (w, which) = (self.w, rng.u8(..14));
        w.state().trace(format_args!("== does {which}"));
        match which {
            0..=7 => self.edit(rng),
            8 | 9 => w.request("fn", "promote"),
            10 => w.request("fn", "abort"),
            11 => w.kill(),
            12 => {
                // Only the status knows of a write that IAM is still spreading.
                let is_recent = |call: &Call| call.at.elapsed().as_secs() < 10;
                w.until("IAM to settle", |w| !w.iam_calls().iter().any(is_recent)).await;
                w.wipe_status("fn");
                w.state().outage.as_mut().unwrap().ignores_mappings = true;
                self.was_wiped = true;
            }
            _ => {
                if let Some(role) = w.aws.created_roles().last() {
                    put_role_policy(
                        &w.aws,
                        role,
                        "added",
                        &policy_of("dynamodb:GetItem", &table("c")),
                    );
                    self.was_tampered_with = true;
                }
            }
        }
    }

    fn edit(&mut self, rng: &mut Rng) {
        for _ in 0..rng.u8(1..3) {
            match rng.u8(..9) {
                0..=2 => self.tables = ["a", "b", "c"].into_iter().filter(|_| rng.bool()).collect(),
                3 => self.source = pick(rng, [None, Some("one"), Some("two")]),
                4 => self.toggle(vpc()),
                5 => self.toggle(json!({"deadLetterConfig": {"targetArn": self.queue(pick(rng, ["one", "two"]))}})),
                6 => self.toggle(json!({"loggingConfig": {"logGroup": "/shop/all"}})),
                7 => self.toggle(json!({"role": ROLE})),
                _ => self.rest["code"] = inline(&rng.u8(..3).to_string())["code"].take(),
            }
        }
        self.apply();
    }

    fn toggle(&mut self, setting: Value) {
        let (field, value) = setting.as_object().unwrap().iter().next().unwrap();
        let is_set = self.rest[field] == *value;
        self.rest =
            with(self.rest.take(), if is_set { json!({field: null}) } else { setting.clone() });
    }

    fn apply(&self) {
        let source =
            self.source.map(|name| json!([{"name": name, "eventSourceArn": self.queue(name)}]));
        let alias =
            with(json!({"name": "live"}), json!({"rollout": self.rollout, "eventSources": source}));
        let mut spec =
            with(with(needing(&self.tables), self.rest.clone()), json!({"aliases": [alias]}));
        if spec["role"].is_string() {
            spec = with(spec, json!({"managedRole": null}));
        }
        self.w.apply("fn", spec);
    }

    /// Releases new code, with a person at hand, and checks that only the spec's rights are left.
    async fn settle(&mut self) {
        let w = self.w;
        self.rest["code"] = inline("last")["code"].take();
        self.apply();
        let is_done = |w: &World| {
            match w.reason("fn").as_deref() {
                Some("AwaitingPromotion") => w.request("fn", "promote"),
                Some("RolledBack") => w.request("fn", "retry"),
                _ => {}
            }
            w.is_ready("fn") && w.status("fn")["warnings"].is_null()
        };
        w.until("the last release", is_done).await;
        if self.was_tampered_with {
            sleep(Duration::from_mins(11)).await;
            w.until("the repair", is_done).await;
        }

        let role = role_of(&w.aws, "fn");
        let others = w.aws.created_roles().into_iter().filter(|other| *other != role);
        w.expect(self.was_wiped || others.count() == 0, "no old role to be left");
        if role == ROLE {
            return;
        }
        let may = |action, resource: &str| w.aws.role_allows(&role, &Right::new(action, resource));
        for name in ["a", "b", "c"] {
            let is_as_asked = may("dynamodb:GetItem", &table(name)) == self.tables.contains(&name);
            w.expect(is_as_asked, "rights on the spec's tables alone");
        }
        for name in ["one", "two"] {
            let queue = self.queue(name);
            let is_as_asked = may("sqs:ReceiveMessage", &queue) == (self.source == Some(name))
                && may("sqs:SendMessage", &queue)
                    == (self.rest["deadLetterConfig"]["targetArn"] == queue);
            w.expect(is_as_asked, "rights on the spec's queues alone");
        }
        let is_in_a_vpc = self.rest["vpcConfig"].is_object();
        w.expect(
            may("ec2:CreateNetworkInterface", "*") == is_in_a_vpc,
            "rights in EC2 only for a VPC",
        );
    }
}
