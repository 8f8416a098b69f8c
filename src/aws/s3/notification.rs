//! One function's entries in a bucket's notification configuration.
//!
//! S3 has no conditional write for it. So each change holds the bucket's turn, reads the document,
//! writes it at once, and reads it back.

use std::sync::Arc;
use std::time::Duration;

use aws_sdk_s3::types::NotificationConfiguration;
use aws_smithy_runtime_api::box_error::BoxError;
use aws_smithy_runtime_api::client::interceptors::{Intercept, context};
use aws_smithy_runtime_api::client::runtime_components::RuntimeComponents;
use aws_smithy_types::config_bag::ConfigBag;
use parking_lot::Mutex;
use tokio::time::Instant;

use super::document::{self, Document, Entry};
use crate::api::notification::ObjectFilter;
use crate::api::status::Location;
use crate::aws::error::{AwsError, within};
use crate::aws::place::Site;
use crate::aws::session::Session;
use crate::model::arn;
use crate::model::attachment::{Existing, Key};
use crate::model::problem::{Problem, Reason, listing};
use crate::model::wire::id::WireId;
use crate::model::wire::mark;
use crate::model::wire::value::{Settings, Wire};

/// For this long after a write, a read that shows what it replaced is taken to lag behind.
const LAG: Duration = Duration::from_secs(5);

#[derive(Clone)]
struct Bucket {
    /// The `Err` says why the function can have no entry there.
    document: Result<Document, Problem>,
    /// The text that the operator's last write has replaced.
    replaced: Option<String>,
}

impl Session {
    pub(in crate::aws) async fn read_notification(
        &self,
        site: Site<'_>,
        bucket: &str,
        filter: &str,
    ) -> Result<Option<Existing>, AwsError> {
        let known = self.bucket(site, bucket).await?;
        let document = match &known.document {
            Ok(document) => document,
            Err(problem) => return Ok(Some(Existing::unavailable(problem.clone()))),
        };
        // One that someone has edited still has its id.
        let id = mark::notification_id(site.function, filter);
        let has_the_filter = |entry: &&Entry| {
            site.function.is_function(&entry.function) && entry.filter.hash() == filter
        };
        let entries = || document.entries.iter();
        let entry = entries().find(|entry| entry.id == id).or(entries().find(has_the_filter));
        Ok(entry.map(|entry| existing(site.function, entry)))
    }

    /// Returns the keys of the bucket's entries that invoke the function.
    pub async fn notification_keys(
        &self,
        site: Site<'_>,
        bucket: &str,
    ) -> Result<Vec<Key>, Problem> {
        let known = self.bucket(site, bucket).await;
        let known = known.map_err(|error| error.read_problem(&format!("bucket {bucket}")))?;
        let start = mark::start_of_notification_ids(site.function);
        let entries = known.document.iter().flat_map(|document| &document.entries);
        let key = |entry: &Entry| {
            let filter = entry.id.strip_prefix(&start).map_or(entry.filter.hash(), Into::into);
            WireId::Notification { bucket, filter: &filter }.key(arn::qualifier(&entry.function))
        };
        Ok(entries.filter(|entry| site.function.is_function(&entry.function)).map(key).collect())
    }

    async fn bucket(&self, site: Site<'_>, bucket: &str) -> Result<Arc<Bucket>, AwsError> {
        let name = site.function.arn("s3", bucket);
        let read = async {
            let document =
                self.get_document(self.s3_for_notifications().await, site.function, bucket);
            let document = document.await?;
            let last = self.shared.last::<Bucket>(&name);
            Ok(Bucket { document, replaced: last.and_then(|(_, last)| last.replaced.clone()) })
        };
        self.shared.read(&name, site.since, read).await
    }

    pub(in crate::aws) async fn put_notification(
        &self,
        function: &Location,
        bucket: &str,
        wire: &Wire,
        filter: &ObjectFilter,
        over: Option<&Existing>,
    ) -> Result<Existing, AwsError> {
        let id = mark::notification_id(function, &filter.hash());
        let old: Vec<_> = wire.displaces.iter().chain(over.map(|over| &over.handle)).collect();
        let goes = |entry: &Entry| entry.id == id || is_one_of(function, &old, entry);
        let change =
            Change { goes: &goes, new: Some((&id, &wire.target, filter)), validates: true };
        let (document, warning) = match self.change(function, bucket, change).await? {
            Ok(document) => (document, None),
            // Someone else's broken entry would keep every other from ever being added.
            Err(invalid) => {
                let unchecked = Change { validates: false, ..change };
                let document = self.change(function, bucket, unchecked).await?.ok();
                let warning = format!(
                    "bucket {bucket} also notifies {}, which S3 cannot reach; that was kept",
                    listing(&invalid)
                );
                (document.flatten(), Some(warning))
            }
        };
        let mut entries = document.iter().flat_map(|document| &document.entries);
        match entries.find(|entry| entry.id == id && entry.function == wire.target) {
            Some(entry) => Ok(Existing { warning, ..existing(function, entry) }),
            None => Err(AwsError::not_yet("S3 does not show it, or someone has written over it")),
        }
    }

    pub(in crate::aws) fn may_hide_notification(&self, function: &Location, bucket: &str) -> bool {
        self.shared.may_have_unknown_write(&function.arn("s3", bucket), LAG)
    }

    pub(in crate::aws) async fn remove_notification(
        &self,
        function: &Location,
        bucket: &str,
        id: &str,
    ) -> Result<(), AwsError> {
        let id = id.to_owned();
        let goes = |entry: &Entry| is_one_of(function, &[&id], entry);
        let change = Change { goes: &goes, new: None, validates: false };
        let document = self.change(function, bucket, change).await?.ok().flatten();
        if document.is_some_and(|document| document.entries.iter().any(goes)) {
            return Err(AwsError::not_yet("S3 still shows it, or someone has put it back"));
        }
        Ok(())
    }

    /// Returns the document after the change, if there is a bucket. The inner `Err` has other
    /// people's destinations, if S3 has refused the change for their sake alone.
    async fn change(
        &self,
        function: &Location,
        bucket: &str,
        change: Change<'_>,
    ) -> Result<Result<Option<Document>, Vec<String>>, AwsError> {
        let name = function.arn("s3", bucket);
        let turn = self.shared.turn(&name).await?;
        // Both slots come first, so that no wait lies between the read and the write.
        self.s3_for_notifications().await;
        let s3 = self.s3_for_notifications().await;
        let Ok(before) = self.get_document(s3, function, bucket).await? else {
            turn.forget();
            return Ok(Ok(None));
        };
        let last = self
            .shared
            .last::<Bucket>(&name)
            .filter(|_| self.shared.was_written_within(&name, LAG));
        if last.is_some_and(|(_, last)| last.replaced.as_ref() == Some(&before.text)) {
            return Err(AwsError::not_yet("S3 does not show the last change to the bucket yet"));
        }
        let text = change.applied_to(&before)?;
        turn.forget();
        if text == before.text {
            return Ok(Ok(Some(before)));
        }

        let request = (s3.put_bucket_notification_configuration())
            .bucket(bucket)
            .expected_bucket_owner(&function.account_id)
            .set_skip_destination_validation((!change.validates).then_some(true))
            .notification_configuration(NotificationConfiguration::builder().build())
            .customize()
            .mutate_request(move |request| {
                request.headers_mut().insert("content-length", text.len().to_string());
                *request.body_mut() = text.clone().into();
            });
        let answer = Answer::default();
        let result =
            within(self.brief_deadline(), request.interceptor(answer.clone()).send()).await;
        if let Err(error) = result {
            let invalid = document::invalid_destinations(&answer.0.lock());
            let is_own = |arn: &String| change.new.is_some_and(|(_, target, _)| arn == target);
            if invalid.is_empty() || invalid.iter().any(is_own) {
                let meaning = (Reason::AwsError, "S3 may not have heard of the statement yet");
                return Err(error.if_it_says("unable to validate", meaning));
            }
            return Ok(Err(invalid));
        }
        let at = Instant::now();
        self.shared.note_write(&name, Some(at));
        let after = self.get_document(self.s3_for_notifications().await, function, bucket).await?;
        turn.keep(at, Bucket { document: after.clone(), replaced: Some(before.text) });
        Ok(Ok(after.ok()))
    }

    /// `s3` has the slot for the call.
    async fn get_document(
        &self,
        s3: &aws_sdk_s3::Client,
        function: &Location,
        bucket: &str,
    ) -> Result<Result<Document, Problem>, AwsError> {
        let answer = Answer::default();
        let request = s3.get_bucket_notification_configuration().bucket(bucket);
        let request = request.expected_bucket_owner(&function.account_id);
        let request = request.customize().interceptor(answer.clone());
        match within(self.brief_deadline(), request.send()).await {
            Ok(_) => Document::parse(&answer.0.lock()).map(Ok),
            Err(error) if error.code == "NoSuchBucket" => {
                Ok(Err(Reason::DependencyMissing.because(format!(
                    "waiting for the bucket {bucket}, which does not exist: create it, or correct \
                     its name"
                ))))
            }
            Err(error) if error.status == Some(301) => Ok(Err(Reason::InvalidSpec.because(format!(
                "bucket {bucket} is not in {}, and S3 notifies only functions of its own region: \
                 name a bucket that is",
                function.region
            )))),
            Err(error) => Err(error.if_it_says("access denied", DENIED)),
        }
    }
}

const DENIED: (Reason, &str) = (
    Reason::AccessDenied,
    "check that the bucket is of the function's account, and that the operator has the policy \
     that `lambda-operator policy triggers` prints",
);

#[derive(Clone, Copy)]
struct Change<'a> {
    goes: &'a (dyn Fn(&Entry) -> bool + Sync),
    /// The id, the function and the filter of an entry to add.
    new: Option<(&'a str, &'a str, &'a ObjectFilter)>,
    /// S3 then tries every destination, and sends a test message to each queue and topic.
    validates: bool,
}

impl Change<'_> {
    fn applied_to(&self, document: &Document) -> Result<String, AwsError> {
        let Some((id, function, filter)) = self.new else {
            return Ok(document.edited(self.goes, ""));
        };
        let mut staying = document.entries.iter().filter(|entry| !(self.goes)(entry));
        // Its destination is someone else's, and so is not named.
        if let Some(other) = staying.find(|entry| entry.filter.overlaps(filter)) {
            let ObjectFilter { events, prefix, suffix } = &other.filter;
            let cause = format!(
                "the bucket has another entry for {} on {prefix}*{suffix}, and S3 lets no event \
                 fit two",
                listing(events)
            );
            let cure = "write a prefix or suffix that does not overlap with that, or take the \
                        bucket's events through eventRules";
            return Err(AwsError::foreseen(&cause, (Reason::InvalidValue, cure)));
        }
        Ok(document.edited(self.goes, &document::entry(id, function, filter)))
    }
}

/// Someone may have given an id to another entry since it was read.
fn is_one_of(function: &Location, ids: &[&String], entry: &Entry) -> bool {
    ids.contains(&&entry.id)
        && (is_marked(function, entry) || function.is_function(&entry.function))
}

fn is_marked(function: &Location, entry: &Entry) -> bool {
    entry.id.starts_with(&mark::start_of_notification_ids(function))
}

fn existing(function: &Location, entry: &Entry) -> Existing {
    let wire = Wire {
        is_marked: is_marked(function, entry),
        // S3 itself may come to add an element, which must not make every entry differ.
        is_irregular: entry.has_more && !is_marked(function, entry),
        ..Wire::new(&entry.function, Settings::Notification(entry.filter.clone()))
    };
    Existing { handle: entry.id.clone(), ..wire.into() }
}

/// Keeps the body of the response to one call.
#[derive(Clone, Debug, Default)]
struct Answer(Arc<Mutex<String>>);

impl Intercept for Answer {
    fn name(&self) -> &'static str {
        "notification configuration"
    }

    fn read_after_deserialization(
        &self,
        context: &context::AfterDeserializationInterceptorContextRef<'_>,
        _: &RuntimeComponents,
        _: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        let body = context.response().body().bytes().unwrap_or_default();
        *self.0.lock() = String::from_utf8_lossy(body).into_owned();
        Ok(())
    }
}
