//! `s3Notifications`: entries of a bucket's notification configuration.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rules::{each, entry_name, free_text, text};

pub const BUCKET: &str = "[A-Za-z0-9][A-Za-z0-9._-]{2,}";
pub const BUCKET_IN_WORDS: &str = "a bucket's name alone, such as uploads: no s3:// and no ARN";

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct Notification {
    /// Names this entry in status and ignoreChanges; AWS does not see it.
    #[schemars(transform = entry_name())]
    pub name: String,
    /// A bucket in the function's account and region.
    #[schemars(transform = free_text(255, BUCKET, BUCKET_IN_WORDS))]
    pub bucket: String,
    #[serde(flatten)]
    pub filter: ObjectFilter,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
pub struct ObjectFilter {
    /// The kinds of event, such as s3:ObjectCreated:*.
    #[schemars(length(min = 1, max = 16), transform = each(text(
        64,
        "s3:[A-Z][A-Za-z:*]+",
        "a kind of event, such as s3:ObjectCreated:* or s3:ObjectRemoved:Delete",
    )))]
    pub events: Vec<String>,
    /// How the keys start, with no wildcard, and encoded as in a URL. Default: any.
    #[serde(default)]
    #[schemars(length(max = 1024))]
    pub prefix: String,
    /// How the keys end, likewise. Default: any.
    #[serde(default)]
    #[schemars(length(max = 1024))]
    pub suffix: String,
}
