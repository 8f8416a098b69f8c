//! Subscriptions. One needs no mark, as a topic has only one for each function or alias.
//!
//! Only a topic's list leads to a subscription's ARN, and another account may allow Subscribe
//! without it. The operator then goes by the ARNs that Subscribe has given it. Subscribe returns
//! the one that exists, so one that has been forgotten is asked for again and not doubled.

use std::collections::{BTreeMap, HashMap};

use aws_sdk_sns::config::{Builder, Region};
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::api::status::Location;
use crate::api::subscription::SubscriptionSettings;
use crate::aws::error::{AwsError, none_if_not_found, required};
use crate::aws::paging::{every_page, page};
use crate::aws::place::Site;
use crate::aws::quota::Quota;
use crate::aws::session::Session;
use crate::model::arn::{self, Arn};
use crate::model::attachment::Existing;
use crate::model::problem::Reason;
use crate::model::wire::value::{Settings, Wire};

const PROTOCOL: &str = "lambda";
const FILTER: &str = "FilterPolicy";
const SCOPE: &str = "FilterPolicyScope";
const REDRIVE: &str = "RedrivePolicy";

#[derive(Clone, Default)]
struct Topic {
    is_missing: bool,
    /// The ARN of each function's subscription, or `None` if it is known to have none.
    subscriptions: BTreeMap<String, Option<String>>,
    /// With no list, nothing is known of the functions that are not in `subscriptions`.
    is_listed: bool,
}

/// Sends a request to the topic's own region, as SNS demands.
macro_rules! send {
    ($request:expr, $topic:expr) => {
        $request.customize().config_override(in_region_of($topic)).send().await
    };
}

impl Session {
    pub(in crate::aws) async fn read_subscription(
        &self,
        Site { function, since, .. }: Site<'_>,
        topic: &str,
        alias: Option<&str>,
    ) -> Result<Option<Existing>, AwsError> {
        let target = function.function_arn(alias);
        let list = self.list_topic(function, topic);
        let known = self.shared.read(&name(function, topic), since, list).await?;
        let wire = |settings| Wire::new(&target, Settings::Subscription(settings));
        let handle = match known.subscriptions.get(&target) {
            _ if known.is_missing => {
                return Ok(Some(Existing::unavailable(Reason::DependencyMissing.because(format!(
                    "waiting for the topic {topic}, which does not exist: create it, or correct \
                     topicArn"
                )))));
            }
            Some(Some(handle)) => handle.clone(),
            None if !known.is_listed => {
                let unknown = wire(SubscriptionSettings::default());
                return Ok(Some(Wire { target: String::new(), ..unknown }.into()));
            }
            Some(None) | None => return Ok(None),
        };
        let request = self.sns(Quota::Sns).await.get_subscription_attributes();
        let Some(answer) = none_if_not_found(send!(request.subscription_arn(&handle), topic))?
        else {
            return Ok(None);
        };
        let settings = from_attributes(&required(answer.attributes, "Attributes")?);
        Ok(Some(Existing { handle, ..wire(settings).into() }))
    }

    async fn list_topic(&self, function: &Location, topic: &str) -> Result<Topic, AwsError> {
        let list = every_page(|token| async {
            let sns = self.sns(Quota::ListSubscriptionsByTopic).await;
            let request = sns.list_subscriptions_by_topic().topic_arn(topic).set_next_token(token);
            let answer = send!(request, topic)?;
            let (mut all, next) = page(answer.subscriptions, answer.next_token)?;
            all.retain(|it| it.protocol() == Some(PROTOCOL));
            Ok::<_, AwsError>((all, next))
        });
        match list.await {
            Ok(all) => {
                // In place of an ARN, SNS may say "Deleted" or "PendingConfirmation".
                let all = all.into_iter().filter_map(|it| {
                    Some((it.endpoint?, it.subscription_arn.filter(|arn| arn.starts_with("arn:"))))
                });
                Ok(Topic { subscriptions: all.collect(), is_listed: true, is_missing: false })
            }
            Err(error) if error.is_not_found() => {
                Ok(Topic { is_missing: true, ..Topic::default() })
            }
            Err(error) if is_kept_from(function, topic, &error) => {
                let known = self.shared.last::<Topic>(&name(function, topic));
                let subscriptions =
                    known.map(|(_, it)| it.subscriptions.clone()).unwrap_or_default();
                Ok(Topic { subscriptions, ..Topic::default() })
            }
            Err(error) => Err(error),
        }
    }

    /// Returns the subscription's ARN. A new one has its filter from the first moment.
    pub(in crate::aws) async fn put_subscription(
        &self,
        function: &Location,
        topic: &str,
        target: &str,
        settings: &SubscriptionSettings,
        existing: Option<&Existing>,
    ) -> Result<String, AwsError> {
        let live = existing.and_then(|existing| Some((&existing.handle, existing.value.wire()?)));
        let (handle, live) = match live {
            Some((handle, Wire { settings: Settings::Subscription(live), .. }))
                if !handle.is_empty() =>
            {
                (handle.clone(), Some(live))
            }
            _ => match self.subscribe(function, topic, target, attributes(settings)).await {
                // Without the list, it may have been there with any attributes.
                Ok(handle) if existing.is_some() => (handle, None),
                Ok(handle) => return Ok(handle),
                Err(error) if error.mentions(&["different attributes"]) => {
                    (self.subscribe(function, topic, target, HashMap::new()).await?, None)
                }
                Err(error) => return Err(error),
            },
        };
        let live = if let Some(live) = live {
            attributes(live)
        } else {
            let request = self.sns(Quota::Sns).await.get_subscription_attributes();
            let answer = send!(request.subscription_arn(&handle), topic)?;
            attributes(&from_attributes(&required(answer.attributes, "Attributes")?))
        };
        for (name, value) in changes(&live, &attributes(settings)) {
            let request = self.sns(Quota::Sns).await.set_subscription_attributes();
            let request = request.subscription_arn(&handle).attribute_name(name);
            send!(request.set_attribute_value(value), topic)?;
        }
        Ok(handle)
    }

    async fn subscribe(
        &self,
        function: &Location,
        topic: &str,
        target: &str,
        attributes: HashMap<String, String>,
    ) -> Result<String, AwsError> {
        let subscribe = async {
            let request = (self.sns(Quota::Sns).await.subscribe())
                .topic_arn(topic)
                .protocol(PROTOCOL)
                .endpoint(target)
                .set_attributes((!attributes.is_empty()).then_some(attributes))
                .return_subscription_arn(true);
            required(send!(request, topic)?.subscription_arn, "SubscriptionArn").map(Some)
        };
        required(self.change_topic(function, topic, target, subscribe).await?, "SubscriptionArn")
    }

    /// `handle` is empty if the topic could not be listed.
    pub(in crate::aws) async fn remove_subscription(
        &self,
        function: &Location,
        topic: &str,
        target: &str,
        handle: &str,
    ) -> Result<(), AwsError> {
        let handle = match handle {
            "" => match self.subscribe(function, topic, target, HashMap::new()).await {
                // It is out of reach, if it was ever made, and stops with the function's statement.
                Err(error) if is_kept_from(function, topic, &error) => None,
                answer => none_if_not_found(answer)?,
            },
            known => Some(known.into()),
        };
        let unsubscribe = async {
            if let Some(handle) = handle {
                let request = self.sns(Quota::Sns).await.unsubscribe().subscription_arn(handle);
                none_if_not_found(send!(request, topic))?;
            }
            Ok(None)
        };
        self.change_topic(function, topic, target, unsubscribe).await.map(drop)
    }

    /// Runs `write`, which returns the ARN of the subscription that `target` has after it.
    async fn change_topic(
        &self,
        function: &Location,
        topic: &str,
        target: &str,
        write: impl Future<Output = Result<Option<String>, AwsError>>,
    ) -> Result<Option<String>, AwsError> {
        let turn = self.shared.turn(&name(function, topic)).await?;
        let known = turn.take::<Topic>();
        let result = write.await;
        let (at, mut known) = match known {
            Some(known) => known,
            None if is_of_another_account(function, topic) => (Instant::now(), Topic::default()),
            None => return result,
        };
        match &result {
            Ok(handle) => {
                known.subscriptions.insert(target.into(), handle.clone());
                known.is_missing &= handle.is_none();
            }
            Err(_) if known.is_listed => return result,
            Err(_) => {
                known.subscriptions.remove(target);
            }
        }
        turn.keep(at, known);
        result
    }
}

/// What a list shows depends on who asks.
fn name(function: &Location, topic: &str) -> String {
    format!("{} {topic}", function.account_id)
}

fn is_of_another_account(function: &Location, topic: &str) -> bool {
    arn::account_id(topic) != Some(&function.account_id)
}

fn is_kept_from(function: &Location, topic: &str, error: &AwsError) -> bool {
    error.code == "AuthorizationError" && is_of_another_account(function, topic)
}

fn in_region_of(topic: &str) -> Builder {
    Builder::new().region(Arn::parse(topic).map(|arn| Region::new(arn.region.to_owned())))
}

fn from_attributes(attributes: &HashMap<String, String>) -> SubscriptionSettings {
    let json = |name| serde_json::from_str::<Value>(attributes.get(name)?).ok();
    SubscriptionSettings {
        filter_policy: json(FILTER),
        filter_policy_scope: attributes.get(SCOPE).cloned(),
        redrive_policy: json(REDRIVE).and_then(|policy| serde_json::from_value(policy).ok()),
    }
}

fn attributes(settings: &SubscriptionSettings) -> HashMap<String, String> {
    let scope = settings.filter_policy_scope.as_deref().unwrap_or("MessageAttributes");
    let all = [
        (FILTER, settings.filter_policy.as_ref().map(Value::to_string)),
        (SCOPE, settings.filter_policy.as_ref().map(|_| scope.to_owned())),
        (REDRIVE, settings.redrive_policy.as_ref().map(|policy| json!(policy).to_string())),
    ];
    all.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect()
}

/// Returns the attributes to set, one a call. Only the scope `MessageBody` takes a nested filter,
/// so that is set before the filter, and the other after it. A filter is cleared by an empty value,
/// and a redrive policy by none.
fn changes(
    live: &HashMap<String, String>,
    wanted: &HashMap<String, String>,
) -> Vec<(&'static str, Option<String>)> {
    let is_of_the_body = wanted.get(SCOPE).is_some_and(|scope| scope == "MessageBody");
    let order = if is_of_the_body { [SCOPE, FILTER, REDRIVE] } else { [FILTER, SCOPE, REDRIVE] };
    let differing = order.into_iter().filter(|name| live.get(*name) != wanted.get(*name));
    let change = |name| match (name, wanted.get(name)) {
        (SCOPE, None) => None,
        (FILTER, None) => Some((name, Some(String::new()))),
        (_, value) => Some((name, value.cloned())),
    };
    differing.filter_map(change).collect()
}
