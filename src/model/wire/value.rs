//! The value of a wire, in normal form.

use crate::api::delivery::RetryPolicy;
use crate::api::event_rule::RuleSettings;
use crate::api::notification::ObjectFilter;
use crate::api::route::RouteSettings;
use crate::api::schedule::ScheduleSettings;
use crate::api::subscription::SubscriptionSettings;
use crate::model::digest::Digest;

#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent of each other")]
pub struct Wire {
    /// The ARN that it invokes. It is empty for one that was left half made.
    pub target: String,
    pub settings: Settings,
    /// In AWS, it bears the operator's mark, or is of a kind that can only be its function's.
    pub is_marked: bool,
    /// In AWS, it lacks a part, or has a setting that no spec can declare.
    pub is_irregular: bool,
    /// In AWS, it is a rule that has other targets too.
    pub is_shared: bool,
    /// In a spec, the name in AWS of the `HTTPAPI` that it is a route on, once that is known.
    pub api_name: Option<String>,
    /// In a spec, it has a `scheduleName`, a `ruleName` or an `api.id`, which a grant must allow.
    pub is_named_by_spec: bool,
    /// In a plan, the ids of the function's old entries in a bucket that overlap with this one.
    pub displaces: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Settings {
    Schedule(ScheduleSettings),
    Rule(RuleSettings),
    Subscription(SubscriptionSettings),
    Notification(ObjectFilter),
    Route(RouteSettings),
}

impl Wire {
    pub fn new(target: &str, settings: Settings) -> Self {
        Self {
            target: target.into(),
            settings: settings.normal(),
            is_marked: true,
            is_irregular: false,
            is_shared: false,
            api_name: None,
            is_named_by_spec: false,
            displaces: Vec::new(),
        }
    }

    pub fn means_the_same_as(&self, other: &Self) -> bool {
        self.target == other.target
            && self.settings == other.settings
            && self.is_irregular == other.is_irregular
    }

    /// Whether it is a route that anyone may call.
    pub fn is_public(&self) -> bool {
        matches!(&self.settings, Settings::Route(route)
            if route.authorization_type == "NONE" && !self.target.is_empty())
    }

    pub fn schedule(&self) -> Option<&ScheduleSettings> {
        if let Settings::Schedule(schedule) = &self.settings { Some(schedule) } else { None }
    }

    pub fn filter(&self) -> Option<&ObjectFilter> {
        if let Settings::Notification(filter) = &self.settings { Some(filter) } else { None }
    }
}

impl Settings {
    /// Fills in AWS's defaults, makes empty equal to absent, and sorts the lists.
    pub fn normal(mut self) -> Self {
        match &mut self {
            Self::Schedule(schedule) => {
                schedule.enabled.get_or_insert(true);
                schedule.schedule_expression_timezone.get_or_insert_with(|| "UTC".into());
                schedule.flexible_time_window.take_if(|window| window.mode == "OFF");
                schedule.retry_policy.fill_in();
                drop_empty([&mut schedule.description, &mut schedule.input]);
            }
            Self::Rule(rule) => {
                rule.enabled.get_or_insert(true);
                rule.retry_policy.fill_in();
                drop_empty([&mut rule.description, &mut rule.schedule_expression]);
                drop_empty([&mut rule.input, &mut rule.input_path]);
            }
            Self::Subscription(SubscriptionSettings {
                filter_policy, filter_policy_scope, ..
            }) => {
                filter_policy
                    .take_if(|policy| policy.as_object().is_some_and(serde_json::Map::is_empty));
                filter_policy_scope
                    .take_if(|scope| filter_policy.is_none() || scope == "MessageAttributes");
            }
            Self::Notification(filter) => as_set(&mut filter.events),
            Self::Route(route) => {
                route.payload_format_version.get_or_insert_with(|| "2.0".into());
                route.timeout_in_millis.get_or_insert(30_000);
                drop_empty([&mut route.authorizer_id]);
                as_set(&mut route.authorization_scopes);
            }
        }
        self
    }

    /// Returns the settings of this kind that have nothing but AWS's defaults.
    pub fn defaults(&self) -> Self {
        let empty = match self {
            Self::Schedule(_) => Self::Schedule(ScheduleSettings::default()),
            Self::Rule(_) => Self::Rule(RuleSettings::default()),
            Self::Subscription(_) => Self::Subscription(SubscriptionSettings::default()),
            Self::Notification(_) => Self::Notification(ObjectFilter::default()),
            Self::Route(_) => Self::Route(RouteSettings::default()),
        };
        empty.normal()
    }

    /// Returns the switch of a kind that has one.
    pub fn enabled(&mut self) -> Option<&mut Option<bool>> {
        match self {
            Self::Schedule(schedule) => Some(&mut schedule.enabled),
            Self::Rule(rule) => Some(&mut rule.enabled),
            Self::Subscription(_) | Self::Notification(_) | Self::Route(_) => None,
        }
    }
}

fn drop_empty<const COUNT: usize>(texts: [&mut Option<String>; COUNT]) {
    for text in texts {
        text.take_if(|text| text.is_empty());
    }
}

pub fn as_set(list: &mut Vec<String>) {
    list.sort();
    list.dedup();
}

impl RetryPolicy {
    fn fill_in(&mut self) {
        self.maximum_event_age_in_seconds.get_or_insert(86_400);
        self.maximum_retry_attempts.get_or_insert(185);
    }
}

impl ObjectFilter {
    /// Returns what tells this filter from others. It is stored, so its format cannot change.
    pub fn hash(&self) -> String {
        let mut events = self.events.clone();
        as_set(&mut events);
        Digest::of(format!("{}\n{}\n{}", events.join(" "), self.prefix, self.suffix)).short(12)
    }

    /// Whether one event could fit both, which S3 does not allow in one bucket.
    pub fn overlaps(&self, other: &Self) -> bool {
        let covers = |wide: &str, narrow: &str| {
            wide == narrow || wide.strip_suffix('*').is_some_and(|start| narrow.starts_with(start))
        };
        let is_shared = |a: &String| other.events.iter().any(|b| covers(a, b) || covers(b, a));
        self.events.iter().any(is_shared)
            && (self.prefix.starts_with(&other.prefix) || other.prefix.starts_with(&self.prefix))
            && (self.suffix.ends_with(&other.suffix) || other.suffix.ends_with(&self.suffix))
    }
}
