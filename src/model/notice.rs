//! A *notice* is EventBridge's message that something has changed in AWS.
//!
//! Anyone who may write to the queue can forge one. So all that is taken from it is its *topics*,
//! which say what it is about, and who made the change.

use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::identity::Identity;
use crate::api::status::Location;
use crate::limits::NOTICE_BYTES;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Topic {
    Function(Location),
    Layer(Location),
    Alarm(Location),
    /// The name in its location is `repository:tag`.
    Image(Location),
    Object {
        bucket: String,
        key: String,
    },
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Notice {
    /// Empty if it is about nothing that the operator knows of, or about a call that failed.
    pub topics: Vec<Topic>,
    /// Who called Lambda, if that is what it tells of.
    pub caller: Option<Identity>,
}

#[derive(Deserialize)]
struct Envelope<'a> {
    source: String,
    account: String,
    region: String,
    #[serde(borrow)]
    detail: &'a RawValue,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Call {
    error_code: Option<String>,
    read_only: Option<bool>,
    user_identity: Option<Caller>,
    request_parameters: Option<Names>,
    response_elements: Option<Names>,
}

#[derive(Deserialize)]
struct Caller {
    arn: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Names {
    function_name: Option<String>,
    function_arn: Option<String>,
    /// Of a call about tags.
    resource: Option<String>,
    layer_name: Option<String>,
}

#[derive(Deserialize)]
struct Upload {
    bucket: Bucket,
    object: Object,
}

#[derive(Deserialize)]
struct Bucket {
    name: String,
}

#[derive(Deserialize)]
struct Object {
    key: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Push {
    repository_name: String,
    image_tag: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct AlarmChange {
    alarm_name: String,
}

impl Notice {
    /// Returns `None` for a message that is too long, or does not have the shape of a notice.
    pub fn parse(message: &str) -> Option<Self> {
        if message.len() > NOTICE_BYTES {
            return None;
        }
        let Envelope { source, account, region, detail } = serde_json::from_str(message).ok()?;
        let at = |name: &str| Location {
            account_id: account.clone(),
            region: region.clone(),
            name: name.into(),
        };
        let detail = detail.get();
        let topics = match source.as_str() {
            "aws.lambda" => return Some(of_call(serde_json::from_str(detail).ok()?, at)),
            "aws.s3" => of_upload(serde_json::from_str(detail).ok()?),
            "aws.ecr" => {
                let Push { repository_name, image_tag } = serde_json::from_str(detail).ok()?;
                let image = image_tag.map(|tag| format!("{repository_name}:{tag}"));
                Vec::from_iter(image.map(|image| Topic::Image(at(&image))))
            }
            "aws.cloudwatch" => {
                let AlarmChange { alarm_name } = serde_json::from_str(detail).ok()?;
                vec![Topic::Alarm(at(&alarm_name))]
            }
            _ => Vec::new(),
        };
        Some(Self { topics, caller: None })
    }
}

fn of_call(call: Call, at: impl Fn(&str) -> Location) -> Notice {
    if call.error_code.is_some() || call.read_only == Some(true) {
        return Notice::default();
    }
    let mut topics = Vec::new();
    for names in call.request_parameters.iter().chain(&call.response_elements) {
        let functions = [&names.function_name, &names.function_arn, &names.resource];
        let functions = functions.into_iter().flatten().map(|text| bare_name(text, ":function:"));
        topics.extend(functions.map(|name| Topic::Function(at(name))));
        let layer = names.layer_name.iter().map(|text| bare_name(text, ":layer:"));
        topics.extend(layer.map(|name| Topic::Layer(at(name))));
    }
    topics.dedup();
    let caller = call.user_identity.and_then(|caller| Identity::from_arn(&caller.arn?));
    Notice { topics, caller }
}

/// A caller may name a function by its name or by all or part of its ARN, each with a qualifier.
fn bare_name<'a>(text: &'a str, before_name: &str) -> &'a str {
    let rest = text.split_once(before_name).map_or(text, |(_, rest)| rest);
    rest.split_once(':').map_or(rest, |(name, _)| name)
}

/// S3 encodes the key in its own notifications, and does not say whether it does so here.
fn of_upload(Upload { bucket, object }: Upload) -> Vec<Topic> {
    let decoded =
        percent_decode_str(&object.key.replace('+', " ")).decode_utf8_lossy().into_owned();
    let topic = |key| Topic::Object { bucket: bucket.name.clone(), key };
    let mut topics = vec![topic(object.key), topic(decoded)];
    topics.dedup();
    topics
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn parse(source: &str, detail: &Value) -> Option<Notice> {
        let envelope = json!({
            "source": source, "account": "111122223333", "region": "eu-west-1", "detail": detail,
        });
        Notice::parse(&envelope.to_string())
    }

    fn at(name: &str) -> Location {
        Location {
            account_id: "111122223333".into(),
            region: "eu-west-1".into(),
            name: name.into(),
        }
    }

    #[test]
    fn a_function_is_found_however_the_call_named_it() {
        let arn = "arn:aws:lambda:eu-west-1:111122223333:function:shop";
        for detail in [
            json!({"requestParameters": {"functionName": "shop"}, "responseElements": null}),
            json!({"requestParameters": {"functionName": "shop:live"}}),
            json!({"requestParameters": {"functionName": "111122223333:function:shop"}}),
            json!({"requestParameters": {"functionName": format!("{arn}:live")}}),
            json!({"requestParameters": {"resource": arn}}),
            json!({"requestParameters": {"uUID": "1"}, "responseElements": {"functionArn": arn}}),
        ] {
            let topics = parse("aws.lambda", &detail).unwrap().topics;
            assert_eq!(topics, [Topic::Function(at("shop"))], "{detail}");
        }
    }

    #[test]
    fn a_call_that_changed_nothing_has_no_topic() {
        let names = json!({"functionName": "shop"});
        for detail in [
            json!({"requestParameters": names, "errorCode": "AccessDenied"}),
            json!({"requestParameters": names, "readOnly": true}),
        ] {
            assert_eq!(parse("aws.lambda", &detail), Some(Notice::default()));
        }
    }

    #[test]
    fn a_key_is_taken_both_as_it_is_and_decoded() {
        let detail = json!({"bucket": {"name": "b"}, "object": {"key": "my+app%3D1.zip"}});
        let object = |key: &str| Topic::Object { bucket: "b".into(), key: key.into() };
        let topics = parse("aws.s3", &detail).unwrap().topics;
        assert_eq!(topics, [object("my+app%3D1.zip"), object("my app=1.zip")]);
    }

    #[test]
    fn what_is_too_long_or_of_another_shape_is_no_notice() {
        let long = json!({"alarmName": "a", "more": "a".repeat(NOTICE_BYTES)});
        assert_eq!(parse("aws.cloudwatch", &long), None);
        assert_eq!(parse("aws.s3", &json!({"bucket": 1})), None);
        for message in ["", "null", "{}", &"[".repeat(100_000)] {
            assert_eq!(Notice::parse(message), None);
        }
    }
}
