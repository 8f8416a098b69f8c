//! Today's build against what each release offered and left behind, as `tests/released/` has it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use testkit::release::{Scene, interface};
use testkit::*;

/// The scene of an account has these names, which its user would have had to add to the policy.
const NAMED_BY_THE_USER: [&str; 2] = ["log-group:/shop/fn", "444455556666:role/lambda-operator"];

const ALARM_HISTORY: &str = "cloudwatch:DescribeAlarmHistory";

fn releases() -> Vec<PathBuf> {
    let entries = std::fs::read_dir(root().join("tests/released")).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    let folders: Vec<_> = paths.filter(|path| path.is_dir()).collect();
    assert!(!folders.is_empty());
    folders
}

fn read(release: &Path, file: &str) -> String {
    std::fs::read_to_string(release.join(file)).unwrap()
}

fn scene(release: &Path, name: &str) -> Scene {
    serde_json::from_str(&read(release, &format!("{name}.scene.json"))).unwrap()
}

fn policy_of(release: &Path) -> Value {
    serde_json::from_str(&read(release, "policy.json")).unwrap()
}

pub fn policy_of_first_release() -> Value {
    policy_of(&root().join("tests/released/9f500aa"))
}

fn lost<'a>(released: &'a str, today: &BTreeSet<String>) -> Vec<&'a str> {
    released.lines().filter(|line| !today.contains(*line)).collect()
}

#[tokio::test]
async fn all_that_was_released_is_still_offered() {
    let today = interface(root()).await;
    for release in releases() {
        assert_eq!(lost(&read(&release, "interface.txt"), &today), [""; 0]);
    }
    assert_eq!(lost("command run\ncommand fly", &today), ["command fly"]);
}

/// Whether `today` has all that `released` has. A later release may add fields.
fn extends(today: &Value, released: &Value) -> bool {
    match (today, released) {
        (Value::Object(_), Value::Object(members)) => {
            members.iter().all(|(key, member)| extends(&today[key], member))
        }
        (Value::Array(ours), Value::Array(theirs)) => {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| extends(a, b))
        }
        _ => today == released,
    }
}

/// Plays the scene with today's build. Returns each way in which it departs from the release.
async fn departures(scene: &Scene, policy: &Value) -> Vec<String> {
    let mut w = World::without_operator().await;
    for resource in NAMED_BY_THE_USER {
        w.goes_beyond_the_policy(resource);
    }
    // The operator asks for an alarm's history, and must do without where that is denied.
    if !policy::actions(policy).contains(ALARM_HISTORY) {
        w.aws.on("DescribeAlarmHistory").deny();
    }
    let scene = scene.restore(&w).await;
    let stages = scene.play(&mut w).await;
    assert_eq!(stages.len(), scene.stages.len());

    let mut found = Vec::new();
    for (today, released) in stages.iter().zip(&scene.stages) {
        let stage = &today.name;
        if today.writes != released.writes {
            found.push(format!("{stage}: writes {:?}, not {:?}", today.writes, released.writes));
        }
        let (ours, theirs) = (json!(today.statuses), json!(released.statuses));
        if !extends(&ours, &theirs) {
            found.push(format!("{stage}: statuses {ours}, not {theirs}"));
        }
    }
    let mut forbidden = policy::not_allowed(&w.aws.all_calls(), policy);
    forbidden.retain(|right| !right.starts_with(ALARM_HISTORY));
    forbidden.retain(|right| !NAMED_BY_THE_USER.iter().any(|resource| right.ends_with(resource)));
    found.extend(forbidden.iter().map(|action| format!("the policy lacks {action}")));
    found
}

async fn carries_on(name: &str) {
    for release in releases() {
        let departures = departures(&scene(&release, name), &policy_of(&release)).await;
        assert_eq!(departures, [""; 0], "{}", release.display());
    }
}

#[tokio::test]
async fn plain_functions_carry_on() {
    carries_on("plain").await;
}

#[tokio::test]
async fn a_function_with_every_attachment_carries_on() {
    carries_on("every-attachment").await;
}

#[tokio::test]
async fn a_layer_carries_on() {
    carries_on("layer").await;
}

#[tokio::test]
async fn an_account_carries_on() {
    carries_on("account").await;
}

#[tokio::test]
async fn a_canary_carries_on_from_its_step() {
    carries_on("canary").await;
}

#[tokio::test]
async fn a_rolled_back_version_stays_rolled_back_until_it_is_retried() {
    carries_on("rolled-back").await;
}

#[tokio::test]
async fn an_unconfirmed_update_is_sent_again_only_if_it_failed() {
    carries_on("unconfirmed-update").await;
    carries_on("unconfirmed-update-that-failed").await;
}

/// As if the release had built other zips, kept another field, and needed fewer rights.
#[tokio::test]
async fn a_build_that_departs_from_the_release_is_caught() {
    let mut scene = scene(&releases()[0], "plain");
    let other_zip = fake_aws::zip_of(&[("app.py", "zipped another way")]);
    scene.aws[1].body["Code"]["ZipFile"] = json!(fake_aws::base64_of(&other_zip));
    scene.objects[1]["status"]["codeSha256"] = json!(fake_aws::sha256_base64(&other_zip));
    scene.stages[0].statuses[0]["dropped"] = json!(true);

    let departures = departures(&scene, &json!({"Statement": []})).await.join("\n");

    assert_mentions(
        &departures,
        &[
            r#"start: writes ["UpdateFunctionCode"#,
            "start: statuses",
            "the policy lacks lambda:GetFunction",
        ],
    );
}
