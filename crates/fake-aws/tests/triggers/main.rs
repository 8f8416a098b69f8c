//! What no recording shows of the services that trigger functions.
#![allow(clippy::unwrap_used, clippy::indexing_slicing, reason = "a failure should stop the test")]

mod buckets;
mod http_apis;
mod rules;
mod schedules;
mod topics;

use axum::{
    body::{Bytes, to_bytes},
    http::Request,
};
use fake_aws::{FakeAws, base64_of, zip_of};
use serde_json::{Value, json};

const FUNCTION: &str = "arn:aws:lambda:eu-west-1:111122223333:function:app";
const ALIAS: &str = "arn:aws:lambda:eu-west-1:111122223333:function:app:live";

/// A fake that has `FUNCTION` and `ALIAS`.
fn with_function() -> FakeAws {
    let aws = FakeAws::in_process();
    let function = json!({
        "FunctionName": "app", "Role": aws.add_role("execution"), "Runtime": "python3.13",
        "Handler": "main.handler", "Code": {"ZipFile": base64_of(&zip_of(&[("main.py", "")]))},
        "Publish": true,
    });
    aws.console("CreateFunction", function);
    aws.console(
        "CreateAlias",
        json!({"FunctionName": "app", "Name": "live", "FunctionVersion": "1"}),
    );
    aws
}

/// Lets a service invoke `target`, on these conditions.
fn grant(aws: &FakeAws, target: &str, service: &str, conditions: Value) {
    let statement = json!({
        "FunctionName": target, "StatementId": fastrand::u64(..).to_string(),
        "Action": "lambda:InvokeFunction", "Principal": format!("{service}.amazonaws.com"),
    });
    aws.console("AddPermission", with(statement, conditions));
}

/// Whether each trigger of the function would be let in.
fn permitted(aws: &FakeAws) -> Vec<bool> {
    aws.triggers_of("app").iter().map(|trigger| trigger.is_permitted).collect()
}

/// Calls a service as a client does, and returns the status and the body. `line` is the method and
/// the path.
async fn send(
    aws: &FakeAws,
    service: &str,
    line: &str,
    headers: &[(&str, &str)],
    body: &str,
) -> (u16, String) {
    let (method, path) = line.split_once(' ').unwrap();
    let mut request = Request::builder().method(method).uri(path);
    request = request.header("authorization", format!("Credential=k/d/eu-west-1/{service}/"));
    for (name, value) in headers {
        request = request.header(*name, *value);
    }
    let (parts, ()) = request.body(()).unwrap().into_parts();
    let response = aws.take(&parts, &Bytes::from(body.to_owned())).await.unwrap();
    let status = response.status().as_u16();
    let body = to_bytes(response.into_body(), usize::MAX).await.unwrap();
    (status, String::from_utf8(body.to_vec()).unwrap())
}

/// The action and the resource of each right that the last call needs.
fn rights(aws: &FakeAws) -> Vec<String> {
    let rights = aws.last_call().unwrap().rights();
    rights.iter().map(|right| format!("{} {}", right.action, right.resource)).collect()
}

#[track_caller]
fn assert_refused(aws: &FakeAws, operation: &str, input: Value, fragment: &str) {
    let error = aws.try_console(operation, input).unwrap_err();
    assert!(error.contains(fragment), "{error}");
}

fn with(mut base: Value, mut more: Value) -> Value {
    base.as_object_mut().unwrap().append(more.as_object_mut().unwrap());
    base
}
