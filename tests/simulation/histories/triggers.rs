//! A random history of a function with triggers of all five kinds, and of its API. At no moment may
//! a trigger lack its permission, and in the end nothing is doubled, leaked, or lost to others.

use std::time::Duration;

use fastrand::Rng;
use serde_json::{Value, json};
use testkit::*;
use tokio::time::sleep;

use super::{disturb, pick};
use crate::triggers::shop;
use crate::world::World;

const STRANGER: &str =
    "<NotificationConfiguration><EventBridgeConfiguration/></NotificationConfiguration>";

pub async fn history(seed: u64) {
    let mut rng = Rng::with_seed(seed);
    let w = &World::with_triggers().await;
    w.aws.set_notification_xml("uploads", STRANGER);
    let api = full_api(&w.aws);
    let before = with(trigger_picture(&w.aws), json!({"apis": []}));
    disturb(w, &mut rng);
    let lag = Duration::from_secs(pick(&mut rng, [0, 0, 3]));
    w.aws.quirks(|quirks| quirks.events_read_delay = lag);
    let mut story = Story {
        w,
        api,
        entries: Default::default(),
        code: 0,
        was_wiped: false,
        api_was_wiped: false,
    };
    for _ in 0..3 {
        story.edit(&mut rng);
    }
    for _ in 0..8 {
        sleep(Duration::from_secs(pick(&mut rng, [0, 1, 4, 12, 30, 60]))).await;
        story.act(&mut rng);
        w.hear_referee();
    }

    w.state().trace(format_args!("== faults stop"));
    w.state().faults = Box::new(|_| None);
    if rng.u8(..4) > 0 {
        story.settle().await;
    }
    w.delete(shop());
    w.remove("fn").await;
    w.until("the API to go", |w| w.object(shop()).is_none()).await;
    let after = trigger_picture(&w.aws);
    w.expect(after == before, &format!("nothing to be left, and not {after}"));
    w.expect(w.aws.created_roles().is_empty(), "no role to be left");
    w.finish();
}

struct Story<'a> {
    w: &'a World,
    /// With every setting.
    api: Value,
    /// For each kind, the alias or "" for the function, and the entry.
    entries: [Option<(&'static str, Value)>; 5],
    code: u8,
    was_wiped: bool,
    api_was_wiped: bool,
}

impl Story<'_> {
    fn act(&mut self, rng: &mut Rng) {
        let (w, which) = (self.w, rng.u8(..12));
        w.state().trace(format_args!("== does {which}"));
        match which {
            0..=6 => self.edit(rng),
            7 => {
                let mut spec = self.api.clone();
                spec.as_object_mut().unwrap().retain(|_, _| rng.bool());
                w.apply(shop(), spec);
            }
            8 | 9 => w.kill(),
            10 => {
                w.wipe_status(shop());
                self.api_was_wiped = true;
            }
            _ => {
                w.wipe_status("fn");
                self.was_wiped = true;
            }
        }
        if self.api_was_wiped {
            self.remove_forgotten_mapping();
        }
    }

    /// A mapping can bear no mark. One that neither the spec nor the status names is the user's.
    fn remove_forgotten_mapping(&self) {
        let (w, domain) = (self.w, "api.shop.example");
        let object = w.object(shop()).unwrap();
        let claims = object["status"]["inventory"]["claims"].to_string();
        if object["spec"]["apiMappings"].is_null() && !claims.contains("apiMappings") {
            for mapping in w.aws.api_mappings(domain) {
                let input = json!({"domainName": domain, "apiMappingId": mapping["apiMappingId"]});
                w.aws.console("DeleteApiMapping", input);
            }
        }
    }

    fn edit(&mut self, rng: &mut Rng) {
        for _ in 0..rng.u8(1..4) {
            let kind = rng.usize(..5);
            let mut lists = if rng.bool() { triggers() } else { edited_triggers() };
            let mut entry = lists[TRIGGER_LISTS[kind]][0].take();
            entry["name"] = json!(pick(rng, ["a", "a", "b"]));
            let other = match kind {
                0 => json!({"roleArn": null}),
                1 => json!({"eventBusName": null}),
                2 => json!({"filterPolicy": null}),
                3 => json!({"prefix": "other/"}),
                _ => json!({"routeKey": pick(rng, ["GET /orders/{order}", "$default"])}),
            };
            let entry = if rng.u8(..3) == 0 { with(entry, other) } else { entry };
            self.entries[kind] =
                (rng.u8(..5) > 0).then(|| (pick(rng, ["", "live", "beta"]), entry));
        }
        self.code += u8::from(rng.u8(..4) == 0);
        self.apply();
    }

    /// An alias is there only while it has a trigger.
    fn apply(&self) {
        let lists_of = |owner: &str| -> Value {
            let entries = TRIGGER_LISTS.iter().zip(&self.entries);
            let entries = entries.filter_map(|(list, entry)| Some((list, entry.as_ref()?)));
            let own = entries.filter(|(_, (alias, _))| *alias == owner);
            own.map(|(list, (_, entry))| (*list, json!([entry]))).collect()
        };
        let aliases = ["live", "beta"].into_iter().filter(|name| lists_of(name) != json!({}));
        let aliases: Vec<_> = aliases.map(|it| with(lists_of(it), json!({"name": it}))).collect();
        let spec = with(inline(&self.code.to_string()), lists_of(""));
        self.w.apply("fn", with(spec, json!({"aliases": aliases})));
    }

    async fn settle(&self) {
        let w = self.w;
        sleep(Duration::from_secs(10)).await;
        w.until("both to be ready", |w| w.knows_its_triggers() && w.is_ready(shop())).await;
        let mut wanted: Vec<_> = self.entries.iter().flatten().map(|(alias, _)| *alias).collect();
        let mut found = w.targets();
        wanted.sort_unstable();
        found.sort();
        w.expect(found == wanted, &format!("triggers for {wanted:?}, and not {found:?}"));

        let count = |kind: usize| usize::from(self.entries[kind].is_some());
        let parts =
            [w.aws.apis().len(), w.aws.rules().len(), w.aws.integrations(&api_id(&w.aws)).len()];
        w.expect(parts == [1, count(1), count(4)], &format!("no spare part in {parts:?}"));
        let statements: usize =
            ["fn", "fn:live", "fn:beta"].map(|it| w.aws.statements(it).len()).iter().sum();
        // An alias that the status has forgotten is no longer the operator's.
        let is_right = statements == (1..5).map(count).sum::<usize>() || self.was_wiped;
        w.expect(is_right, "one statement for each trigger but a schedule");
    }
}
