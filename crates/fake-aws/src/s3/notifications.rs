//! A bucket's notifications: one document, which a put replaces whole, with no condition.
//!
//! The document is kept as text, so an element that the fake does not know comes back as it came.

use std::ops::Range;

use axum::response::Response;
use roxmltree::Document;
use serde_json::Value;

pub use super::destinations::may_invoke;
use super::{
    Bucket, addressed, destinations,
    entries::{Entry, child_text, children, entries},
};
use crate::{
    FakeAws,
    archive::base64_of,
    wire::{Error, Request, Result, element, items, listed, reply, text},
    world::{World, uuid},
};

const PROLOG: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";

/// The document of a bucket without notifications.
pub const NONE: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
    <NotificationConfiguration xmlns=\"http://s3.amazonaws.com/doc/2006-03-01/\"/>";

/// Each without its `s3:`.
const EVENTS: &str = "ObjectCreated:* ObjectCreated:Put ObjectCreated:Post ObjectCreated:Copy \
    ObjectCreated:CompleteMultipartUpload ObjectRemoved:* ObjectRemoved:Delete \
    ObjectRemoved:DeleteMarkerCreated ObjectRestore:* ObjectRestore:Post ObjectRestore:Completed \
    ObjectRestore:Delete Replication:* Replication:OperationFailedReplication \
    Replication:OperationNotTracked Replication:OperationMissedThreshold \
    Replication:OperationReplicatedAfterThreshold ReducedRedundancyLostObject LifecycleTransition \
    IntelligentTiering ObjectAcl:Put LifecycleExpiration:* LifecycleExpiration:Delete \
    LifecycleExpiration:DeleteMarkerCreated ObjectTagging:* ObjectTagging:Put ObjectTagging:Delete \
    ObjectAnnotation:* ObjectAnnotation:Put ObjectAnnotation:Delete ObjectRetention:Put";

/// The names of a filter's rules, as S3 echoes them whatever their case was.
const RULE_NAMES: [&str; 2] = ["Prefix", "Suffix"];

pub fn get(world: &mut World, request: &Request) -> Result<Response> {
    Ok(reply(200, "application/xml", addressed(world, request)?.notifications.clone()))
}

pub fn put(world: &mut World, request: &Request) -> Result<Response> {
    let bucket = addressed(world, request)?;
    let document = Document::parse(text(&request.body)).map_err(|_| malformed())?;
    if document.root_element().tag_name().name() != "NotificationConfiguration" {
        return Err(malformed());
    }
    let known: Vec<_> = entries(&document).filter(|it| it.destination().is_some()).collect();
    let before = bucket.entries();
    for &entry in &known {
        check_events(entry, &before)?;
        check_filter(entry)?;
        destinations::check_arn(entry, &bucket.scope.region)?;
    }
    check_pairs(&known)?;
    let skip = request.header("x-amz-skip-destination-validation");
    if !skip.is_some_and(|flag| flag.eq_ignore_ascii_case("true")) {
        destinations::validate(world, &request.resource, &known)?;
    }
    world.buckets.get_mut(&request.resource).unwrap().notifications = echo(&document, &known);
    Ok(reply(200, "application/xml", ""))
}

/// An event that the bucket's document already has counts as one that S3 knows.
fn check_events(entry: Entry, before: &[Value]) -> Result<()> {
    if entry.arn().is_none() || entry.events().next().is_none() {
        return Err(malformed());
    }
    let is_known = |event: &str| {
        event.strip_prefix("s3:").is_some_and(|name| listed(EVENTS, name))
            || before.iter().flat_map(|view| items(&view["Events"])).any(|it| it == event)
    };
    entry.events().find(|event| !is_known(event)).map_or(Ok(()), |event| {
        Err(invalid_argument("The event is not supported for notifications", "Event", event))
    })
}

fn check_filter(entry: Entry) -> Result<()> {
    for rule in entry.filter_rules() {
        let name = child_text(rule, "Name").ok_or_else(malformed)?;
        child_text(rule, "Value").ok_or_else(malformed)?;
        if echoed_name(name).is_none() {
            let message = "FilterRule name must be either prefix or suffix";
            return Err(invalid_argument(message, "FilterRule.Name", name));
        }
        if entry.filter_values(name).count() > 1 {
            let name = name.to_lowercase();
            return Err(invalid(&format!("Cannot specify more than one {name} rule in a filter.")));
        }
    }
    Ok(())
}

fn check_pairs(entries: &[Entry]) -> Result<()> {
    for (index, entry) in entries.iter().enumerate() {
        let earlier = &entries[..index];
        if let Some(id) = entry.id().filter(|id| earlier.iter().any(|it| it.id() == Some(id))) {
            let message = "Same ID used for multiple configurations. IDs must be unique.";
            return Err(invalid_argument(message, "Id", id));
        }
        if earlier.iter().any(|other| other.overlaps(*entry)) {
            return Err(invalid(
                "Configuration is ambiguously defined. Cannot have overlapping suffixes in two \
                 rules if the prefixes are overlapping for the same event type.",
            ));
        }
    }
    Ok(())
}

/// The document as it was sent, with an Id for each entry and S3's spelling of the rules' names.
fn echo(document: &Document, known: &[Entry]) -> String {
    if entries(document).next().is_none() {
        return NONE.to_owned();
    }
    let mut edits: Vec<(Range<usize>, String)> = Vec::new();
    for entry in known {
        if entry.id().is_none() {
            let start = entry.0.first_element_child().unwrap().range().start;
            edits.push((start..start, element("Id", &base64_of(uuid().as_bytes()))));
        }
        for name in entry.filter_rules().filter_map(|rule| children(rule, "Name").next()) {
            edits.push((name.range(), element("Name", name.text().and_then(echoed_name).unwrap())));
        }
    }
    let mut xml = document.input_text().to_owned();
    // From the end, so that each range is still right when its turn comes.
    for (range, replacement) in edits.into_iter().rev() {
        xml.replace_range(range, &replacement);
    }
    xml.replace_range(..document.root_element().range().start, PROLOG);
    xml
}

fn echoed_name(given: &str) -> Option<&'static str> {
    RULE_NAMES.into_iter().find(|name| name.eq_ignore_ascii_case(given))
}

pub fn invalid(message: &str) -> Error {
    Error::new(400, "InvalidArgument", message)
}

pub fn invalid_argument(message: &str, name: &str, value: &str) -> Error {
    invalid(message).with_member("ArgumentName", name).with_member("ArgumentValue", value)
}

fn malformed() -> Error {
    let message = "The XML you provided was not well-formed or did not validate against our \
                   published schema";
    Error::new(400, "MalformedXML", message)
}

impl Bucket {
    /// As `FakeAws::notifications` gives them.
    pub fn entries(&self) -> Vec<Value> {
        let Ok(document) = Document::parse(&self.notifications) else { return Vec::new() };
        entries(&document).map(Entry::view).collect()
    }
}

impl FakeAws {
    /// The `Kind`, `Id`, `Arn`, `Events`, `Prefix` and `Suffix` of each element below the root. The
    /// kind is the element's name, so the EventBridge flag is among them.
    pub fn notifications(&self, bucket: &str) -> Vec<Value> {
        self.world().buckets.get(bucket).map(Bucket::entries).unwrap_or_default()
    }

    /// The document that S3 serves, or `""` if there is no such bucket.
    pub fn notification_xml(&self, bucket: &str) -> String {
        self.world().buckets.get(bucket).map(|it| it.notifications.clone()).unwrap_or_default()
    }

    /// Stores someone else's document, unchecked and unchanged.
    pub fn set_notification_xml(&self, bucket: &str, xml: &str) {
        self.with_bucket(bucket, |bucket| xml.clone_into(&mut bucket.notifications));
    }
}
