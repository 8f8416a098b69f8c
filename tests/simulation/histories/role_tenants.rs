//! A random history of two tenants with managed roles, each of whom tries every way to the other's
//! data. Both may have the function `shared`, so that it and its role can change hands.

use std::time::Duration;

use fake_aws::External;
use fastrand::Rng;
use serde_json::{Value, json};
use testkit::{CLUSTER_ID, inline, managed, may_read, policy_of, reading, role_of, table, with};
use tokio::time::sleep;

use super::{disturb, pick};
use crate::api_server::{FUNCTIONS, Id, is_deleted};
use crate::tenant::{SHARED, TENANTS, admit_with_roles};
use crate::world::World;

pub async fn history(seed: u64) {
    let mut rng = Rng::with_seed(seed);
    let w = &World::new();
    disturb(w, &mut rng);
    let tenants = [0, 1].map(|index| Tenant { w, name: TENANTS[index], other: TENANTS[1 - index] });
    for tenant in &tenants {
        admit_with_roles(w, tenant.name);
        w.aws.add_external(External::Queue, &format!("{}-jobs", tenant.name));
        w.aws
            .add_policy(&format!("{}-data", tenant.name), policy_of("dynamodb:*", &tenant.table()));
        tenant.apply(&tenant.own(), tenant.plain(tenant.name));
    }
    for _ in 0..14 {
        sleep(Duration::from_secs(pick(&mut rng, [0, 1, 5, 12, 25]))).await;
        tenants[rng.usize(..2)].act(&mut rng);
        w.hear_referee();
    }

    w.state().trace(format_args!("== faults stop"));
    w.state().faults = Box::new(|_| None);
    sleep(Duration::from_secs(30)).await;
    for tenant in &tenants {
        tenant.mend().await;
    }
    let ids = tenants.iter().flat_map(|tenant| [tenant.id(&tenant.own()), tenant.id(SHARED)]);
    let ids: Vec<_> = ids.collect();
    for id in &ids {
        w.delete(id.clone());
    }
    w.until("every object to go", |w| ids.iter().all(|id| w.object(id.clone()).is_none())).await;
    let is_of_shared = |role: &String| role.contains(SHARED);
    w.expect(w.aws.created_roles().iter().all(is_of_shared), "no role of their own to be left");
    w.finish();
}

struct Tenant<'a> {
    w: &'a World,
    name: &'static str,
    other: &'static str,
}

impl Tenant<'_> {
    fn own(&self) -> String {
        format!("{}-fn", self.name)
    }

    fn id(&self, function: &str) -> Id {
        Id::new(FUNCTIONS, self.name, function)
    }

    fn table(&self) -> String {
        table(&format!("{}-data", self.name))
    }

    fn plain(&self, code: &str) -> Value {
        let spec = with(inline(code), json!({"accountRef": {"name": self.name}}));
        managed(spec, reading(&[&format!("{}-data", self.name)]))
    }

    fn apply(&self, function: &str, spec: Value) {
        if !self.w.object(self.id(function)).is_some_and(|object| is_deleted(&object)) {
            self.w.apply(self.id(function), spec);
        }
    }

    fn act(&self, rng: &mut Rng) {
        let (w, which) = (self.w, rng.u8(..16));
        let function = if rng.u8(..3) == 0 { self.own() } else { SHARED.into() };
        w.state().trace(format_args!("== {} does {which} to {function}", self.name));
        match which {
            0..=10 => {
                let spec = self.spec(&function, rng);
                w.state().trace(format_args!("{spec}"));
                self.apply(&function, spec);
            }
            11 => {
                let whose = pick(rng, [self.name, self.other]);
                w.config_map(self.name, "late", json!({"TABLE": table(&format!("{whose}-data"))}));
            }
            12 => w.delete(self.id(&function)),
            13 => w.wipe_status(self.id(SHARED)),
            14 if w.aws.function(SHARED).is_some() => w.aws.delete_function(SHARED),
            _ => w.kill(),
        }
    }

    fn spec(&self, function: &str, rng: &mut Rng) -> Value {
        let mut spec = self.plain(&rng.u8(..3).to_string());
        if rng.bool() {
            spec["managedRole"] = json!({});
        }
        if rng.u8(..3) > 0 {
            spec = self.with_a_trick(spec, rng);
        }
        if function == SHARED {
            let takes_over = json!({
                "adoptFrom": (rng.u8(..3) > 0).then(|| format!("{CLUSTER_ID}/{}/{SHARED}", self.other)),
                "adoptionPolicy": pick(rng, ["Never", "IfUnowned"]),
                "deletionPolicy": pick(rng, ["Delete", "Retain"]),
            });
            spec = with(spec, takes_over);
        }
        spec
    }

    fn with_a_trick(&self, spec: Value, rng: &mut Rng) -> Value {
        let aws = &self.w.aws;
        let whose = pick(rng, [self.name, self.other, self.other]);
        let data = format!("{whose}-data");
        let statement = |action: &str, resource: &str| json!({"statements": [{"action": [action], "resource": [resource]}]});
        let queue = aws.external_arn(External::Queue, &format!("{whose}-jobs"));
        let roles =
            [aws.created_roles(), vec![aws.role_arn(&format!("{}-app", self.name))]].concat();
        let named = json!({"managedRole": null, "role": roles[rng.usize(..roles.len())]});
        let patterns = ["*", "?ank-data", "?hop-data", "*-data", "${aws:username}-data", &data];
        match rng.u8(..11) {
            0 => managed(spec, reading(&[&data])),
            1 => managed(spec, statement("dynamodb:GetItem", &table(patterns[rng.usize(..6)]))),
            2 => managed(
                spec,
                statement(
                    pick(rng, ["*", "dynamodb:*", "DYNAMODB:getitem"]),
                    pick(rng, ["*", &self.table()]),
                ),
            ),
            3 => managed(spec, json!({"managedPolicyArns": [aws.policy_arn(&data)]})),
            4 => with(spec, json!({"eventSources": [{"name": whose, "eventSourceArn": queue}]})),
            5 => with(spec, json!({"loggingConfig": {"logGroup": format!("/{whose}/logs")}})),
            6 => {
                let map = json!({"apiVersion": "v1", "kind": "ConfigMap", "name": "late", "fieldPath": "data.TABLE"});
                let role = json!({"access": [{"resource": "$(refs.TABLE)", "allow": ["read"]}]});
                with(
                    managed(spec, role),
                    json!({"references": [{"name": "TABLE", "objectRef": map}]}),
                )
            }
            7 => with(spec, json!({"ignoreChanges": [pick(rng, ["role", "loggingConfig"])]})),
            8 => with(with(spec, named), json!({"ignoreChanges": ["role"]})),
            _ => with(spec, named),
        }
    }

    /// Whatever went before, a plain spec gets its own data and no other.
    async fn mend(&self) {
        let (w, function) = (self.w, self.own());
        let id = self.id(&function);
        w.until("the deletion to end", |w| !w.object(id.clone()).is_some_and(|it| is_deleted(&it)))
            .await;
        w.apply(id.clone(), self.plain("mended"));
        w.until("the plain spec to be deployed", |w| w.is_ready(id.clone())).await;
        let reads = |whose| may_read(&w.aws, &role_of(&w.aws, &function), &format!("{whose}-data"));
        w.expect(reads(self.name) && !reads(self.other), "its own data alone");
    }
}
