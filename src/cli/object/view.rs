//! A *view* is an object's spec and status, joined into what a person wants to know.
//!
//! These types are also the shape of `-o json`, which is public: do not rename a field.

use std::collections::BTreeMap;

use k8s_openapi::jiff::Timestamp;
use serde::Serialize;

use super::snapshot::{Phase, Snapshot};
use crate::api::alias::Alias;
use crate::api::rollout::{Rollout, RolloutNote};
use crate::api::status::AliasStatus;
use crate::api::triggers::Triggers;
use crate::model::digest::Digest;
use crate::model::rollout::NOT_STARTED;
use crate::model::versions::LATEST;

/// The URL of each `HTTPAPI`, by its name.
type ApiUrls<'a> = BTreeMap<&'a str, String>;

#[derive(PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct View {
    pub kind: &'static str,
    pub namespace: String,
    pub name: String,
    pub phase: Phase,
    pub reason: String,
    pub message: String,
    pub arn: Option<String>,
    /// The newest that AWS has confirmed, which callers of an alias may not get yet.
    pub version: Option<String>,
    pub code: Option<String>,
    pub source: Option<String>,
    pub serving: Option<String>,
    pub url: Option<String>,
    pub aliases: Vec<AliasView>,
    /// Those of the function itself, which run `$LATEST`.
    pub triggers: Vec<Trigger>,
    pub role: Option<String>,
    pub role_is_managed: bool,
    /// The messages of the other conditions that are not true.
    pub awaited: Vec<String>,
    pub pending_changes: Vec<String>,
    pub warnings: Vec<String>,
}

#[derive(PartialEq, Serialize)]
pub struct AliasView {
    pub name: String,
    /// Empty until the alias exists.
    pub versions: Vec<Served>,
    pub rollout: Option<RolloutView>,
    pub triggers: Vec<Trigger>,
}

#[derive(PartialEq, Serialize)]
pub struct Served {
    pub version: String,
    pub percent: f64,
    pub code: Option<String>,
}

#[derive(PartialEq, Serialize)]
pub struct RolloutView {
    pub version: String,
    pub rejected: Option<String>,
    /// Empty once the version is rejected.
    pub stages: Vec<Stage>,
}

#[derive(PartialEq, Serialize)]
pub struct Stage {
    pub name: String,
    pub state: StageState,
    /// When the pause of the present step ends.
    pub until: Option<Timestamp>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
pub enum StageState {
    Done,
    Present,
    Ahead,
}

#[derive(PartialEq, Serialize)]
pub struct Trigger {
    pub r#type: &'static str,
    pub name: String,
    /// What it is for, as the spec has it.
    pub detail: String,
    pub url: Option<String>,
    /// Whether AWS has confirmed it as the spec has it. Null if the status does not tell.
    pub synced: Option<bool>,
}

impl View {
    pub fn of(snapshot: &Snapshot, api_urls: &ApiUrls) -> Self {
        let Snapshot { kind, metadata, spec, status } = snapshot;
        let standing = snapshot.standing();
        let mut awaited = Vec::new();
        for condition in &status.health.conditions {
            let is_open = condition.status != "True" && condition.message != standing.message;
            let is_current = condition.observed_generation == metadata.generation;
            if is_open && is_current && !awaited.contains(&condition.message) {
                awaited.push(condition.message.clone());
            }
        }
        Self {
            kind: kind.as_str(),
            namespace: metadata.namespace.clone().unwrap_or_default(),
            name: metadata.name.clone().unwrap_or_default(),
            phase: standing.phase,
            reason: standing.reason.into(),
            message: standing.message.into(),
            arn: status.function_arn.clone(),
            version: status.version.clone().filter(|version| version != LATEST),
            code: status.code.short_digest.clone(),
            source: status.code.source.as_ref().map(|source| source.uri.clone()),
            serving: status.serving.clone(),
            url: status.serving_url.clone().or(status.url.clone()),
            aliases: spec
                .aliases
                .iter()
                .map(|alias| alias_view(snapshot, alias, api_urls))
                .collect(),
            triggers: triggers(snapshot, ("", &spec.triggers), status.url.as_ref(), api_urls),
            role: status.role_arn.clone().or(spec.role.clone()),
            role_is_managed: spec.managed_role.is_some(),
            awaited,
            pending_changes: status.pending_changes.clone(),
            warnings: status.warnings.clone(),
        }
    }
}

/// Returns where code came from, without the end of a packaged zip's key, which repeats its digest.
pub fn place_of<'a>(uri: &'a str, short_digest: &str) -> &'a str {
    let start = uri.split_once(short_digest).map(|(start, _)| start);
    start.filter(|start| start.ends_with('/')).unwrap_or(uri)
}

fn alias_view(snapshot: &Snapshot, alias: &Alias, api_urls: &ApiUrls) -> AliasView {
    let live = snapshot.alias(&alias.name);
    let note = snapshot.status.inventory.rollouts.iter().find(|note| note.alias == alias.name);
    let path = format!("aliases[{}].", alias.name);
    let url = live.and_then(|live| live.url.as_ref());
    AliasView {
        name: alias.name.clone(),
        versions: live.map(|live| served(snapshot, live)).unwrap_or_default(),
        rollout: note.map(|note| RolloutView {
            version: note.version.clone(),
            rejected: note.rejected.clone(),
            stages: (alias.rollout.iter().filter(|_| note.is_under_way()))
                .flat_map(|policy| stages(note, policy))
                .collect(),
        }),
        triggers: triggers(snapshot, (&path, &alias.triggers), url, api_urls),
    }
}

fn served(snapshot: &Snapshot, alias: &AliasStatus) -> Vec<Served> {
    let code_of = |version: &String| {
        let release = snapshot.status.history.iter().find(|it| it.version == *version)?;
        Some(release.code_sha256.as_ref()?.parse::<Digest>().ok()?.short(12))
    };
    let percent = |share: f64| (share * 10_000.0).round() / 100.0;
    let others = || alias.additional_version_weights.iter().flatten();
    let main = Served {
        version: alias.version.clone(),
        percent: percent(1.0 - others().map(|(_, share)| share).sum::<f64>()),
        code: alias.short_digest.clone(),
    };
    let others = others().map(|(version, share)| Served {
        version: version.clone(),
        percent: percent(*share),
        code: code_of(version),
    });
    [main].into_iter().chain(others).collect()
}

fn stages(note: &RolloutNote, policy: &Rollout) -> Vec<Stage> {
    let stage = |name: String, state| Stage { name, state, until: None };
    let mut stages = Vec::new();
    if policy.smoke_test.is_some() {
        let is_past = note.tested || note.is_at_a_canary_step();
        let progress = if is_past { StageState::Done } else { StageState::Present };
        stages.push(stage("smoke test".into(), progress));
    }
    for (step, number) in policy.steps.iter().zip(NOT_STARTED + 1..) {
        let name = match &step.pause {
            Some(pause) => format!("{}% for {pause}", step.percent),
            None => format!("{}% until it is promoted", step.percent),
        };
        stages.push(match number.cmp(&note.step) {
            std::cmp::Ordering::Less => stage(name, StageState::Done),
            std::cmp::Ordering::Greater => stage(name, StageState::Ahead),
            std::cmp::Ordering::Equal => {
                Stage { until: note.pause_ends(policy), ..stage(name, StageState::Present) }
            }
        });
    }
    let is_last = note.step > NOT_STARTED && !note.is_at_a_canary_step();
    stages
        .push(stage("100%".into(), if is_last { StageState::Present } else { StageState::Ahead }));
    stages
}

/// `path` is that of their alias, as it starts a path in `pendingChanges`.
fn triggers(
    snapshot: &Snapshot,
    (path, declared): (&str, &Triggers),
    url: Option<&String>,
    api_urls: &ApiUrls,
) -> Vec<Trigger> {
    let Triggers {
        url: declared_url,
        permissions,
        event_sources,
        schedules,
        event_rules,
        sns_subscriptions,
        s3_notifications,
        http_routes,
        event_invoke_config: _,
    } = declared;
    let trigger = |r#type, field: &str, name: &str, detail: &str| {
        let entry = if name.is_empty() { String::new() } else { format!("[{name}]") };
        let synced = is_synced(snapshot, &format!("{path}{field}{entry}"));
        Trigger { r#type, name: name.into(), detail: detail.into(), url: None, synced }
    };
    let mut all = Vec::new();
    all.extend(declared_url.iter().map(|it| Trigger {
        url: url.cloned(),
        ..trigger("url", "url", "", if it.auth_type == "NONE" { "public" } else { &it.auth_type })
    }));
    all.extend(http_routes.iter().map(|it| {
        let key = &it.settings.route_key;
        let api = it.api.name.as_deref().and_then(|name| api_urls.get(name));
        let route = key.split_once(' ').map_or("", |(_, route)| route);
        let url = api.map(|api| format!("{}{route}", api.trim_end_matches('/')));
        Trigger { url, ..trigger("route", "httpRoutes", &it.name, key) }
    }));
    all.extend(event_sources.iter().map(|it| {
        let source = it.settings.event_source_arn.as_deref().unwrap_or("self-managed");
        trigger("event source", "eventSources", &it.name, source)
    }));
    all.extend(
        schedules
            .iter()
            .map(|it| trigger("schedule", "schedules", &it.name, &it.settings.schedule_expression)),
    );
    all.extend(event_rules.iter().map(|it| {
        let bus = format!("bus {}", it.event_bus_name.as_deref().unwrap_or("default"));
        trigger(
            "rule",
            "eventRules",
            &it.name,
            it.settings.schedule_expression.as_ref().unwrap_or(&bus),
        )
    }));
    all.extend(
        sns_subscriptions
            .iter()
            .map(|it| trigger("topic", "snsSubscriptions", &it.name, &it.topic_arn)),
    );
    all.extend(s3_notifications.iter().map(|it| {
        let objects = format!("s3://{}/{}*{}", it.bucket, it.filter.prefix, it.filter.suffix);
        trigger("bucket", "s3Notifications", &it.name, &objects)
    }));
    all.extend(permissions.iter().map(|it| {
        let name = it.statement_id.as_deref().unwrap_or_default();
        trigger("permission", "permissions", name, &it.principal)
    }));
    all
}

fn is_synced(snapshot: &Snapshot, path: &str) -> Option<bool> {
    let status = &snapshot.status;
    let condition = status.health.condition("AttachmentsSynced")?;
    if condition.observed_generation != snapshot.metadata.generation {
        return None;
    }
    if status.function_arn.is_none() || status.pending_changes.iter().any(|it| it.starts_with(path))
    {
        return Some(false);
    }
    (condition.status == "True").then_some(true)
}
