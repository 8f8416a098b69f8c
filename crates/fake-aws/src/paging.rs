//! Cutting a listing into pages.

use serde_json::{Value, json};

use super::Quirks;

pub struct Page {
    pub items: Vec<Value>,
    /// Present only if there is more.
    pub next: Option<String>,
}

impl Page {
    /// The body of a reply, with these names for the items and for the token.
    pub fn into_body(self, list: &str, token: &str) -> Value {
        let mut body = json!({list: self.items});
        if let Some(next) = self.next {
            body[token] = json!(next);
        }
        body
    }
}

/// Items come in the order of their keys. A token holds the last key served, so a deletion between
/// two pages skips nothing. None if the token is not one of these.
pub fn page(
    all: impl IntoIterator<Item = (String, Value)>,
    token: Option<&str>,
    size: usize,
    quirks: &Quirks,
) -> Option<Page> {
    let size = quirks.page_size.map_or(size, |cap| cap.clamp(1, size));
    let mut rest: Vec<_> = all.into_iter().collect();
    if let Some(token) = token {
        let after = last_key(token)?;
        rest.retain(|(key, _)| key.as_bytes() > after.as_slice());
    }
    rest.sort_by(|a, b| a.0.cmp(&b.0));
    let next = (rest.len() > size).then(|| format!("after-{}", hex::encode(&rest[size - 1].0)));
    let items = rest.into_iter().take(size).map(|(_, item)| item).collect();
    Some(Page { items, next })
}

pub fn last_key(token: &str) -> Option<Vec<u8>> {
    hex::decode(token.strip_prefix("after-")?).ok()
}
