//! From a change in AWS to the write that repairs it, among a thousand functions and among two.

use std::time::Duration;

use futures::future::{join_all, join5};
use serde_json::Value;
use testkit::{Drift, from_image, from_s3, standard, upload};
use tokio::time::{Instant, sleep};

use crate::rig::{Cost, Rig, names, spread};

const COUNT: usize = 1000;
/// So many changes of each kind, spread over a sweep, so that one comes at the worst moment.
const TRIALS: usize = 24;

/// Each function has an artifact of its own, and every tenth has an image.
fn spec(rig: &Rig, name: &str) -> Value {
    if name.ends_with('0') {
        return standard(&rig.aws, from_image(&rig.aws.push_image(name, "v1").uri));
    }
    upload(&rig.aws, name, "one");
    standard(&rig.aws, from_s3(name))
}

async fn scene(count: usize) -> Rig {
    let mut rig = Rig::unlimited().await;
    rig.apply_each(names(count), |name| spec(&rig, name), "Synced").await;
    rig.restart_with_limits().await;
    rig
}

pub async fn run() {
    let began = Instant::now();
    let mut rig = scene(COUNT).await;
    let started = Instant::now();
    rig.checked(COUNT).await;
    println!("set up in {:.0} s", (started - began).as_secs_f64());
    println!("the first resync after a restart: {}", Cost::of(&rig.aws, started, COUNT));
    sleep(Duration::from_secs(80)).await;
    println!("among {COUNT}, by the sweep");
    each_kind(&rig, 0, Duration::from_secs(3), false).await;

    let queue = rig.aws.add_queue("lambda-operator-events");
    rig.aws.send_events_to(&queue);
    rig.operator.args.push(format!("--events-queue={queue}"));
    rig.operator.restart().await;
    rig.operator.says("reading notices").await;
    println!("among {COUNT}, by a notice, while the first resync after a restart fills the quota");
    each_kind(&rig, 500, Duration::from_secs(15), true).await;
}

/// Changes one function of each kind in every `gap`, from the function numbered `first` on.
async fn each_kind(rig: &Rig, first: usize, gap: Duration, with_url: bool) {
    let trials = if with_url { TRIALS / 2 } else { TRIALS };
    let measure = async |what: &str, kind: u32, write: &str, cause: &dyn Fn(&str)| {
        let trial = async |number: usize| {
            sleep(gap * u32::try_from(number).unwrap() + gap * kind / 5).await;
            let name = format!("fn-{}", first + number * 20 + kind as usize);
            let began = Instant::now();
            cause(&name);
            let mapping = rig.aws.mappings(&name)[0]["UUID"].take();
            loop {
                let mut writes = rig.aws.calls_to(write).into_iter().filter(|it| it.at > began);
                if let Some(call) = writes.find(|it| it.resource == name || mapping == it.resource)
                {
                    return call.at - began;
                }
                sleep(Duration::from_secs(5)).await;
            }
        };
        println!("  {what}: {}", spread(join_all((0..trials).map(trial)).await));
    };
    let aws = &rig.aws;
    let url = async {
        if with_url {
            let cause = |name: &str| Drift::PublicUrl.cause(aws, name);
            measure("a public URL", 4, "UpdateFunctionUrlConfig", &cause).await;
        }
    };
    join5(
        measure("a moved image tag", 0, "UpdateFunctionCode", &|name| {
            aws.push_image(name, "v1");
        }),
        measure("an overwritten object", 1, "UpdateFunctionCode", &|name| {
            upload(aws, name, "two");
        }),
        measure("a disabled mapping", 2, "UpdateEventSourceMapping", &|name| {
            Drift::DisabledMapping.cause(aws, name);
        }),
        measure("a repointed alias", 3, "UpdateAlias", &|name| {
            Drift::RepointedAlias.cause(aws, name);
        }),
        url,
    )
    .await;
}

pub async fn run_with_urls() {
    let rig = scene(2 * COUNT).await;
    println!("among {}, a public URL: {}", 2 * COUNT, public_urls(&rig).await);
}

/// Makes URLs public at the worst moment, which is just after their first check since a start. The
/// first thousand are left out: their next resync joins the line ahead of some first checks.
pub async fn public_urls(rig: &Rig) -> String {
    let trial = async |number: usize| {
        let place = 1000 + 10 * number;
        rig.checked(place + 2).await;
        let name = rig.aws.calls_to("GetFunctionUrlConfig").swap_remove(place).resource;
        Drift::PublicUrl.cause(&rig.aws, &name);
        let began = Instant::now();
        while !Drift::PublicUrl.is_repaired(&rig.aws, &name) {
            sleep(Duration::from_secs(1)).await;
        }
        began.elapsed()
    };
    spread(join_all((0..TRIALS).map(trial)).await)
}
