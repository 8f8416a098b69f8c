//! One of the operator's own objects as the API server sends it, with its parts still unparsed.
//!
//! Parsed JSON can take a hundred times the room of its text. So the text is measured first, and
//! `managedFields` are never parsed at all.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::api::{ApiResource, ListParams};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

use super::fetch::{Fetcher, parse};
use super::key::ObjectKind;
use crate::model::json::{check_spec, count_values};
use crate::model::problem::{Problem, Reason};

const PAGE_SIZE: u32 = 100;

#[derive(Deserialize)]
pub struct Stored {
    pub(super) metadata: Box<RawValue>,
    pub(super) spec: Option<Box<RawValue>>,
    status: Option<Box<RawValue>>,
}

/// The parts of `metadata` that the operator uses.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Meta {
    pub name: String,
    pub namespace: String,
    pub uid: String,
    pub resource_version: String,
    pub generation: i64,
    pub deletion_timestamp: Option<Time>,
    pub finalizers: Option<Vec<String>>,
    pub annotations: Option<BTreeMap<String, String>>,
}

impl Stored {
    pub fn meta(&self) -> Meta {
        serde_json::from_str(self.metadata.get()).unwrap_or_default()
    }

    /// The schema keeps a status readable. One that is not counts as wiped, which is safe.
    pub fn status<Status: Default + DeserializeOwned>(&self) -> Status {
        serde_json::from_str(self.status_text()).unwrap_or_default()
    }

    pub(super) fn status_text(&self) -> &str {
        self.status.as_deref().map_or("", RawValue::get)
    }

    fn spec_text(&self) -> &str {
        self.spec.as_deref().map_or("", RawValue::get)
    }

    /// Parses the spec, unless it has more values than the limit.
    pub fn spec(&self) -> Result<Value, Problem> {
        check_spec(self.spec_text().as_bytes())?;
        Ok(serde_json::from_str(self.spec_text()).unwrap_or_default())
    }

    /// Parses only the fields of the spec that `Part` has. The rest takes no memory.
    pub fn part_of_spec<Part: DeserializeOwned>(&self) -> Option<Part> {
        serde_json::from_str(self.spec_text()).ok()
    }

    /// Parses only the small fields of the spec, which include all that a deletion needs.
    pub fn small_fields_of_spec(&self) -> Value {
        let fields: BTreeMap<String, &RawValue> =
            serde_json::from_str(self.spec_text()).unwrap_or_default();
        let small = fields.into_iter().filter(|(_, field)| field.get().len() < 1000);
        small.filter_map(|(name, field)| Some((name, field.get().parse::<Value>().ok()?))).collect()
    }

    /// Estimates the memory that a reconcile of the object takes. The whole of it is kept and is
    /// sent with each status. The spec is also parsed, expanded, and brought into normal form.
    pub fn weight(&self) -> usize {
        let spec = self.spec_text();
        let whole = self.metadata.get().len() + spec.len() + self.status_text().len();
        3 * whole + 5 * spec.len() + 800 * count_values(spec.as_bytes())
    }
}

#[derive(Deserialize)]
struct Page {
    metadata: PageMeta,
    items: Vec<Stored>,
}

#[derive(Deserialize)]
struct PageMeta {
    #[serde(rename = "continue", default)]
    next: String,
}

/// Like [`for_each_stored`]. An optional kind that may not be listed is taken to have none.
pub async fn for_each_of_kind(
    fetcher: &Fetcher,
    (kind, namespace): (ObjectKind, &str),
    selector: Option<&str>,
    visit: impl FnMut(&Stored),
) -> Result<(), Problem> {
    match for_each_stored(fetcher, (&kind.resource(), namespace), selector, visit).await {
        Err(problem) if kind.is_optional() && problem.reason == Reason::AccessDenied => Ok(()),
        result => result,
    }
}

/// Calls `visit` with each object of a kind, and keeps none. An empty `namespace` means all.
pub async fn for_each_stored(
    fetcher: &Fetcher,
    (resource, namespace): (&ApiResource, &str),
    selector: Option<&str>,
    mut visit: impl FnMut(&Stored),
) -> Result<(), Problem> {
    let mut params = ListParams { label_selector: selector.map(Into::into), ..Default::default() };
    let mut page_size = PAGE_SIZE;
    loop {
        params.limit = Some(page_size);
        let answer = match fetcher.page(resource, namespace, &params).await {
            Err(problem) if problem.reason == Reason::InvalidValue && page_size > 1 => {
                page_size = page_size.div_ceil(5);
                continue;
            }
            answer => answer?,
        };
        let Some(answer) = answer else { return Ok(()) };
        let page: Page = parse(&answer.json, &resource.plural)?;
        page.items.iter().for_each(&mut visit);
        if page.metadata.next.is_empty() {
            return Ok(());
        }
        params.continue_token = Some(page.metadata.next);
    }
}
