//! Smithy's RPC v2 CBOR protocol, to and from JSON values.

use axum::response::Response;
use ciborium::Value as Cbor;
use serde_json::Value;

use super::wire;

const TIMESTAMP_TAG: u64 = 1;

pub fn parse(body: &[u8]) -> Option<Value> {
    decode(ciborium::from_reader(body).ok()?)
}

/// A timestamp becomes its number of seconds.
fn decode(value: Cbor) -> Option<Value> {
    match value {
        Cbor::Tag(TIMESTAMP_TAG, seconds) => decode(*seconds),
        Cbor::Array(list) => list.into_iter().map(decode).collect(),
        Cbor::Map(members) => {
            let members = members.into_iter();
            members.map(|(name, value)| Some((name.into_text().ok()?, decode(value)?))).collect()
        }
        other => other.deserialized().ok(),
    }
}

pub fn reply(status: u16, body: &Value) -> Response {
    let mut bytes = Vec::new();
    ciborium::into_writer(&encode("", body), &mut bytes).unwrap();
    let mut response = wire::reply(status, "application/cbor", bytes);
    let headers = response.headers_mut();
    headers.insert("smithy-protocol", "rpc-v2-cbor".parse().unwrap());
    response
}

/// JSON has no type for a timestamp, so the member's name tells.
fn encode(member: &str, value: &Value) -> Cbor {
    match value {
        Value::Object(members) => {
            let members = members.iter().filter(|(_, value)| !value.is_null());
            Cbor::Map(
                members.map(|(name, value)| (name.as_str().into(), encode(name, value))).collect(),
            )
        }
        Value::Array(list) => {
            let singular = member.trim_end_matches('s');
            Cbor::Array(list.iter().map(|item| encode(singular, item)).collect())
        }
        _ if member.ends_with("Timestamp") => Cbor::Tag(TIMESTAMP_TAG, Box::new(encode("", value))),
        _ => Cbor::serialized(value).unwrap(),
    }
}
