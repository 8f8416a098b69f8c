//! Whatever one namespace does, another's deploy takes at most twice as long as alone, plus 2 s.

use std::time::Duration;

use fake_aws::base64_of;
use serde_json::{Value, json};
use testkit::{BUCKET, SECRET, everything, from_s3, inline, secret_var, upload, with};
use tokio::time::sleep;

use super::api_server::{FUNCTIONS, Id, SECRETS};
use super::simulate;
use super::world::World;

fn neighbour(number: usize) -> Id {
    Id::new(FUNCTIONS, "neighbour", &format!("neighbour-{number}"))
}

fn apply_many(w: &World, count: usize, spec: impl Fn(usize) -> Value) {
    (0..count).for_each(|number| w.apply(neighbour(number), spec(number)));
}

/// Returns how long it takes to create a function with one of everything, and to give it new code.
async fn deploys(w: &World) -> [Duration; 2] {
    let spec = with(everything(&w.aws), json!({"code": null}));
    let mut times = [Duration::ZERO; 2];
    for (time, key) in times.iter_mut().zip(["one.zip", "two.zip"]) {
        w.upload(key, key);
        w.apply("fn", with(spec.clone(), from_s3(key)));
        *time = w.until("the deploy", |w| w.is_ready("fn")).await;
    }
    times
}

/// `disturb` starts before the deploys, and is dropped after them if it has not ended.
fn assert_fair(disturb: impl AsyncFn(&World)) {
    let world = || {
        let w = World::new();
        w.aws.quirks(|quirks| quirks.settle_delay = Duration::from_millis(500));
        w
    };
    let alone = simulate(1, async { deploys(&world()).await });
    for head_start in [1, 20, 70].map(Duration::from_secs) {
        let beside = simulate(1, async {
            let w = world();
            let disturbance = async {
                disturb(&w).await;
                std::future::pending().await
            };
            let later = async {
                sleep(head_start).await;
                deploys(&w).await
            };
            tokio::select! {
                biased;
                times = disturbance => times,
                times = later => times,
            }
        });
        for (alone, beside) in alone.into_iter().zip(beside) {
            let limit = 2 * alone + Duration::from_secs(2);
            assert!(beside <= limit, "{beside:?} after {head_start:?}, and {alone:?} alone");
        }
    }
}

#[test]
fn beside_a_secret_that_keeps_changing() {
    assert_fair(async |w| {
        let env = json!({"env": [secret_var("PASSWORD", "db", "key")]});
        apply_many(w, 200, |_| with(inline("one"), env.clone()));
        for round in 0..u32::MAX {
            let data = json!({"key": base64_of(format!("{SECRET}-{round}").as_bytes())});
            w.state().cluster.put(&Id::new(SECRETS, "neighbour", "db"), "data", data);
            sleep(Duration::from_secs(2)).await;
        }
    });
}

#[test]
fn beside_a_thousand_objects_that_fail() {
    assert_fair(async |w| {
        let role = json!({"role": w.aws.role_arn("missing")});
        apply_many(w, 1000, |_| with(inline("one"), role.clone()));
    });
}

#[test]
fn beside_a_region_that_hangs() {
    assert_fair(async |w| {
        w.aws.on_any().region("ap-south-1").hang();
        apply_many(w, 300, |_| with(inline("one"), json!({"region": "ap-south-1"})));
    });
}

#[test]
fn beside_downloads_that_hang() {
    assert_fair(async |w| {
        apply_many(w, 100, |number| {
            let key = format!("slow-{number}.zip");
            upload(&w.aws, &key, &key);
            w.aws.on("GetObject").resource(&format!("{BUCKET}/{key}")).hang();
            from_s3(&key)
        });
    });
}

#[test]
fn a_new_function_that_waits_for_a_download_says_so() {
    simulate(3, async {
        let w = World::new();
        w.aws.on("GetObject").hang();
        apply_many(&w, 5, |number| {
            upload(&w.aws, &number.to_string(), "slow");
            with(from_s3(&number.to_string()), json!({"aliases": [{"name": "live"}]}))
        });
        sleep(Duration::from_secs(4)).await;

        let waits = |number: &usize| {
            w.status(neighbour(*number)).to_string().contains("waits for its turn to be downloaded")
        };
        assert_eq!((0..5).filter(waits).count(), 1);
    });
}

#[test]
fn an_object_that_waits_for_its_turn_says_so() {
    simulate(2, async {
        let w = World::new();
        w.aws.on_any().region("ap-south-1").hang();
        apply_many(&w, 100, |_| with(inline("one"), json!({"region": "ap-south-1"})));
        sleep(Duration::from_secs(10)).await;

        // One namespace gets half of the 64 reconciles of edits, and any of its objects may.
        let says_so =
            |n: &usize| w.status(neighbour(*n)).to_string().contains("waits for its turn");
        assert_eq!((0..100).filter(says_so).count(), 100 - 32);
    });
}
