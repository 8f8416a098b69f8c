//! From the five lists of a spec to keys and values.

use super::apis::Apis;
use super::mistakes;
use crate::api::event_rule::EventRule;
use crate::api::notification::Notification;
use crate::api::route::{Route, RouteSettings};
use crate::api::schedule::Schedule;
use crate::api::status::Location;
use crate::api::subscription::Subscription;
use crate::api::triggers::Triggers;
use crate::model::attachment::{Declared, Key, Wanted};
use crate::model::problem::{Problem, Reason};
use crate::model::role::name;
use crate::model::wire::id::{DEFAULT, WireId, route_shape};
use crate::model::wire::kind::WireKind;
use crate::model::wire::mark;
use crate::model::wire::value::{Settings, Wire};
use crate::resolve::expand::{Expanded, Gaps};

/// Lists the wires of the function that is at `function`.
pub fn declared(Expanded { spec, gaps }: &Expanded, function: &Location, apis: &Apis) -> Declared {
    let mut all = Vec::new();
    for (index, (alias, triggers)) in spec.all_triggers().enumerate() {
        let pointer = index.checked_sub(1).map(|it| format!("/aliases/{it}")).unwrap_or_default();
        all.extend(Lists { function, alias, apis, gaps, pointer }.entries(triggers));
    }
    if spec.durable_config.is_some() {
        for (_, wanted) in all.iter_mut().filter(|(key, _)| key.qualifier.is_none()) {
            wanted.value = Err(Reason::InvalidSpec.because(format!(
                "spec.{}: a durable function cannot be invoked by its bare name: move the entry \
                 into an alias",
                wanted.path
            )));
        }
    }
    block_clashes(&mut all);
    all.into_iter().collect()
}

/// One entry of a list, before it is known whether it has a gap.
struct Entry<'a> {
    name: &'a str,
    key: Key,
    settings: Settings,
    is_named_by_spec: bool,
    api_name: Option<String>,
    /// Something that it waits for.
    wait: Option<Problem>,
}

/// The lists of the function itself, or of one alias.
struct Lists<'a> {
    function: &'a Location,
    alias: Option<&'a str>,
    apis: &'a Apis,
    gaps: &'a Gaps,
    /// The JSON pointer of the object that has them.
    pointer: String,
}

impl Lists<'_> {
    fn entries(&self, triggers: &Triggers) -> Vec<(Key, Wanted)> {
        let lists: [Vec<_>; 5] = [
            triggers.schedules.iter().map(|it| self.schedule(it)).collect(),
            triggers.event_rules.iter().map(|it| self.rule(it)).collect(),
            triggers.sns_subscriptions.iter().map(|it| self.subscription(it)).collect(),
            triggers.s3_notifications.iter().map(|it| self.notification(it)).collect(),
            triggers.http_routes.iter().map(|it| self.route(it)).collect(),
        ];
        let entries = lists.into_iter().flat_map(|list| list.into_iter().enumerate());
        entries.map(|(index, entry)| self.wanted(index, entry)).collect()
    }

    fn wanted(&self, index: usize, entry: Entry) -> (Key, Wanted) {
        let Entry { name, key, settings, is_named_by_spec, api_name, wait } = entry;
        let path = key.path(name);
        let gap = self.gaps.under(&format!("{}/{}/{index}", self.pointer, key.kind.field()));
        let problem = gap.cloned().or_else(|| mistakes::of(&path, &key, &settings)).or(wait);
        let target = self.function.function_arn(self.alias);
        let wire = Wire { api_name, is_named_by_spec, ..Wire::new(&target, settings) };
        (key, Wanted { has_gap: gap.is_some(), ..Wanted::new(path, wire.into()) }.unless(problem))
    }

    fn entry<'a>(&self, name: &'a str, id: WireId, settings: Settings) -> Entry<'a> {
        Entry {
            name,
            key: id.key(self.alias),
            settings,
            is_named_by_spec: false,
            api_name: None,
            wait: None,
        }
    }

    /// Returns the name in AWS, and whether it is another than the operator would choose.
    fn name_in_aws(&self, entry: &str, given: Option<&String>) -> (String, bool) {
        let generated = mark::name(self.function, self.alias, entry);
        given.map_or((generated.clone(), false), |given| (given.clone(), *given != generated))
    }

    fn schedule<'a>(&self, schedule: &'a Schedule) -> Entry<'a> {
        let (name, is_named_by_spec) =
            self.name_in_aws(&schedule.name, schedule.schedule_name.as_ref());
        let group = schedule.group_name.as_deref().unwrap_or(DEFAULT);
        let mut settings = schedule.settings.clone();
        settings.role_arn.get_or_insert_with(|| name::of_schedules(self.function));
        let id = WireId::Schedule { group, name: &name };
        Entry { is_named_by_spec, ..self.entry(&schedule.name, id, Settings::Schedule(settings)) }
    }

    fn rule<'a>(&self, rule: &'a EventRule) -> Entry<'a> {
        let (name, is_named_by_spec) = self.name_in_aws(&rule.name, rule.rule_name.as_ref());
        let bus = rule.event_bus_name.as_deref().unwrap_or(DEFAULT);
        let bus = bus.strip_prefix(&self.function.arn("events", "event-bus/")).unwrap_or(bus);
        let settings = Settings::Rule(rule.settings.clone());
        Entry {
            is_named_by_spec,
            ..self.entry(&rule.name, WireId::Rule { bus, name: &name }, settings)
        }
    }

    fn subscription<'a>(&self, subscription: &'a Subscription) -> Entry<'a> {
        let Subscription { name, topic_arn: topic, settings } = subscription;
        self.entry(name, WireId::Subscription { topic }, Settings::Subscription(settings.clone()))
    }

    fn notification<'a>(&self, notification: &'a Notification) -> Entry<'a> {
        let Notification { name, bucket, filter } = notification;
        let id = WireId::Notification { bucket, filter: &filter.hash() };
        self.entry(name, id, Settings::Notification(filter.clone()))
    }

    fn route<'a>(&self, route: &'a Route) -> Entry<'a> {
        let (api, authorizer) = self.apis.ids(self.function, route);
        let authorizer_id = authorizer.clone().unwrap_or_default();
        let settings = Settings::Route(RouteSettings { authorizer_id, ..route.settings.clone() });
        let id = WireId::Route { api: &api, shape: &route_shape(&route.settings.route_key) };
        let entry = self.entry(&route.name, id, settings);
        Entry {
            is_named_by_spec: route.api.id.is_some(),
            api_name: self.apis.name_in_aws(route),
            wait: authorizer.err(),
            ..entry
        }
    }
}

/// Blocks each two entries that AWS cannot have side by side. Whichever exists stays as it is.
fn block_clashes(all: &mut [(Key, Wanted)]) {
    let sound = || all.iter().enumerate().filter(|(_, (_, wanted))| wanted.value.is_ok());
    let mut clashes = Vec::new();
    for (index, one) in sound() {
        let others = sound().filter(|(other, (key, _))| *other != index && key.kind == one.0.kind);
        let mut others = others.map(|(other, entry)| (other, entry, clash(one, entry)));
        if let Some((other, entry, Some(what))) = others.find(|(.., what)| what.is_some()) {
            let [first, second] = if index < other { [one, entry] } else { [entry, one] };
            let message = format!("spec.{} and spec.{} {what}", first.1.path, second.1.path);
            clashes.push((index, Reason::InvalidSpec.because(message)));
        }
    }
    for (index, problem) in clashes {
        if let Some((_, wanted)) = all.get_mut(index) {
            wanted.value = Err(problem);
        }
    }
}

fn clash((one, a): &(Key, Wanted), (other, b): &(Key, Wanted)) -> Option<&'static str> {
    let is_the_same = one.name == other.name;
    match one.kind.wire()? {
        WireKind::Schedule | WireKind::Rule => {
            is_the_same.then_some("have one name in AWS: give each its own")
        }
        WireKind::Subscription => (one == other).then_some(
            "are one subscription, as a topic has one for each function or alias: join their \
             filters with $or",
        ),
        WireKind::Notification => {
            let [one, other] = [one, other].map(|key| key.name.split('/').next());
            (one == other && a.wire()?.filter()?.overlaps(b.wire()?.filter()?)).then_some(
                "overlap, and S3 lets no event fit two entries of a bucket: write prefixes of \
                 which neither starts the other, or suffixes of which neither ends the other",
            )
        }
        WireKind::Route => is_the_same.then_some("take the same requests: remove one"),
    }
}
