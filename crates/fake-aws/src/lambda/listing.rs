//! Lambda's listings, paged by `Marker` and `MaxItems`.

use axum::response::Response;
use serde_json::{Value, json};

use super::{invalid, shapes};
use crate::{
    Quirks, paging,
    wire::{Request, Result, json_reply},
};

#[derive(Clone, Copy)]
pub struct Limits {
    /// The largest `MaxItems` that is accepted.
    asked: usize,
    /// The most that a page holds, whatever was asked for.
    served: usize,
}

pub const CAPPED: Limits = Limits { asked: 10_000, served: 50 };
pub const MAPPINGS: Limits = Limits { asked: 10_000, served: 100 };
pub const AT_MOST_50: Limits = Limits { asked: 50, served: 50 };

/// Each item comes with the key that it is sorted by.
pub fn reply(
    request: &Request,
    quirks: &Quirks,
    member: &str,
    limits: Limits,
    all: impl IntoIterator<Item = (String, Value)>,
) -> Result<Response> {
    let size = match request.parameter("MaxItems") {
        None => limits.served,
        Some(asked) => match asked.parse() {
            Ok(size) if (1..=limits.asked).contains(&size) => limits.served.min(size),
            _ => {
                let demand = format!("be from 1 to {}", limits.asked);
                return Err(shapes::violation(asked, "MaxItems", &demand));
            }
        },
    };
    let page = paging::page(all, request.parameter("Marker"), size, quirks)
        .ok_or_else(|| invalid("Invalid Marker."))?;
    Ok(json_reply(200, &json!({member: page.items, "NextMarker": page.next})))
}
