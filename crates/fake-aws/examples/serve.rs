//! Serves the fake on loopback to a client in another language, as `scripts/conformance` is.
//!
//! Each line of stdin is a JSON list: the name of a set-up method, and its arguments as strings.
//! Each is answered with one line of JSON. The server ends when stdin does.
//!
//! The fake is paused, so work stays in progress until the command `settle`.

use std::{error::Error, io, time::Duration};

use fake_aws::{Checksum, External, FakeAws, zip_declaring};
use serde_json::{Value, json};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[tokio::main]
async fn main() -> Result<()> {
    let mut aws = FakeAws::in_process();
    for line in io::stdin().lines() {
        let words: Vec<String> = serde_json::from_str(&line?)?;
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let answer = if let ["start", account, region, access_key] = words[..] {
            aws = start(account, region, access_key).await;
            json!(aws.endpoint())
        } else {
            set_up(&aws, &words)?
        };
        println!("{answer}");
    }
    Ok(())
}

async fn start(account: &str, region: &str, access_key: &str) -> FakeAws {
    let aws = FakeAws::start().await.in_account(account).in_region(region);
    aws.add_access_key(access_key);
    aws.quirks(|quirks| {
        quirks.settle_delay = Duration::ZERO;
        quirks.write_duration = Duration::ZERO;
        quirks.iam_read_delay = Duration::ZERO;
    });
    aws.pause();
    aws
}

fn set_up(aws: &FakeAws, words: &[&str]) -> Result<Value> {
    match *words {
        ["add_role", name] => return Ok(json!(aws.add_role(name))),
        ["add_policy", account, name] => {
            let statement = json!({"Effect": "Allow", "Action": "*", "Resource": "*"});
            let document = json!({"Version": "2012-10-17", "Statement": statement});
            return Ok(json!(aws.in_account(account).add_policy(name, document)));
        }
        ["add_signing_config"] => return Ok(json!(aws.add_signing_config(1))),
        ["add_external", kind, name] => return Ok(json!(aws.add_external(external(kind)?, name))),
        ["push_image", repository, tag] => return Ok(json!(aws.push_image(repository, tag).uri)),
        ["settle"] => {
            aws.resume();
            aws.pause();
        }
        ["delete_external", arn] => aws.delete_external(arn),
        ["add_bucket", name] => aws.add_bucket(name),
        ["put_zip", bucket, key, unzipped_size] => {
            aws.put_object(bucket, key, &zip_declaring(unzipped_size.parse()?), Checksum::None);
        }
        ["add_to_instance_profile", role] => aws.add_to_instance_profile(role),
        ["remove_from_instance_profile", role] => aws.remove_from_instance_profile(role),
        ["add_subnet", id] => aws.add_subnet(id),
        ["add_security_group", id] => aws.add_security_group(id),
        ["fail_to_start", digest] => aws.fail_to_start(digest),
        ["fail_invocations", digest, message] => aws.fail_invocations(digest, message),
        ["set_processing_result", uuid, result] => aws.set_processing_result(uuid, result),
        _ => return Err(format!("unknown command: {words:?}").into()),
    }
    Ok(Value::Null)
}

fn external(service: &str) -> Result<External> {
    Ok(match service {
        "sqs" => External::Queue,
        "sns" => External::Topic,
        "events" => External::EventBus,
        "kinesis" => External::Stream,
        "dynamodb" => External::TableStream,
        _ => return Err(format!("unknown service: {service}").into()),
    })
}
