//! Small specs, and a way to vary them.

use fake_aws::{Checksum, FakeAws, Object, base64_of, zip_of};
use serde_json::{Value, json};

pub const FUNCTION: &str = "LambdaFunction";
pub const LAYER: &str = "LambdaLayer";
pub const ACCOUNT: &str = "AWSAccount";

pub const OWNER_TAG: &str = "lambda-operator.dev/owner";
pub const PAUSED_TAG: &str = "lambda-operator.dev/paused";

/// Every secret value in a test contains this, and no output may.
pub const SECRET: &str = "s3cr3t";

pub const ROLE: &str = "arn:aws:iam::111122223333:role/app";
pub const BUCKET: &str = "artifacts";

pub fn inline(text: &str) -> Value {
    zip_spec(json!({"inline": {"app.py": text}}))
}

pub fn from_s3(key: &str) -> Value {
    zip_spec(json!({"s3": {"bucket": BUCKET, "key": key}}))
}

pub fn from_image(uri: &str) -> Value {
    json!({"role": ROLE, "code": {"image": {"uri": uri}}})
}

pub fn zip_spec(code: Value) -> Value {
    json!({"role": ROLE, "runtime": "python3.13", "handler": "app.handler", "code": code})
}

pub fn secret_var(name: &str, secret: &str, key: &str) -> Value {
    json!({"name": name, "valueFrom": {"secretKeyRef": {"name": secret, "key": key}}})
}

pub fn kms_key(id: u32) -> String {
    format!("arn:aws:kms:eu-west-1:111122223333:key/{id}")
}

/// A JSON merge patch: objects merge, null removes, and anything else replaces.
pub fn with(mut base: Value, changes: Value) -> Value {
    let Value::Object(changes) = changes else {
        return changes;
    };
    if !base.is_object() {
        base = json!({});
    }
    for (key, change) in changes {
        if change.is_null() {
            base.as_object_mut().unwrap().remove(&key);
        } else {
            base[&key] = with(base[&key].take(), change);
        }
    }
    base
}

/// Uploads a zip with no SHA-256 of S3's own, as `aws s3 cp` does.
pub fn upload(aws: &FakeAws, key: &str, text: &str) -> Object {
    aws.put_object(BUCKET, key, &zip_of(&[("app.py", text)]), Checksum::None)
}

/// Creates a function by hand that equals `from_s3` of an [`upload`] of the same text.
pub fn made_by_hand(aws: &FakeAws, name: &str, text: &str, more: Value) {
    let zip = base64_of(&zip_of(&[("app.py", text)]));
    let request = json!({
        "FunctionName": name, "Role": ROLE, "Runtime": "python3.13", "Handler": "app.handler",
        "Code": {"ZipFile": zip},
    });
    aws.create_function(with(request, more));
}

/// The text of a file in the zip that callers run.
pub fn running_file(aws: &FakeAws, function: &str, path: &str) -> String {
    let zip = std::io::Cursor::new(aws.running_zip(function).unwrap());
    std::io::read_to_string(zip::ZipArchive::new(zip).unwrap().by_name(path).unwrap()).unwrap()
}
