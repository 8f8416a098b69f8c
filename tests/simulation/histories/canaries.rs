//! A random history of releases to one alias, with alarms that flap and metrics that are late.

use std::time::Duration;

use fake_aws::{AlarmState, zip_of};
use fastrand::Rng;
use serde_json::{Value, json};
use testkit::{SECRET, secret_var, with};
use tokio::time::sleep;

use super::{disturb, pick};
use crate::canary::{invoke, rolling, routing};
use crate::traffic::{PAUSE, TrafficReferee, content};
use crate::world::World;

/// Every invocation of the last one fails.
const CODES: [&str; 4] = ["one", "two", "three", "bad"];
const NEVER: u64 = 1_000_000;

struct Story {
    w: World,
    rng: Rng,
    rollout: Value,
    /// The code and the timeout of each spec so far.
    releases: Vec<(&'static str, u64)>,
    metrics_delay: Duration,
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Release,
    Revert,
    Rotate,
    Flap,
    Ring,
    Outage,
    /// At the next write to the alias, which is then the guard's if there is a canary.
    RingAndKill,
    Kill,
    Request,
    Drift,
    Wait,
}

pub async fn history(seed: u64) {
    use Step::{
        Drift, Flap, Kill, Outage, Release, Request, Revert, Ring, RingAndKill, Rotate, Wait,
    };
    let mut story = Story::begin(Rng::with_seed(seed)).await;
    story.take(Release).await;
    for _ in 0..10 {
        let seconds = pick(&mut story.rng, [0, 1, 2, 4, 8, 20, 55, 61, 130]);
        story.serve(Duration::from_secs(seconds)).await;
        let step = pick(
            &mut story.rng,
            [
                Release,
                Release,
                Revert,
                Rotate,
                Flap,
                Ring,
                Outage,
                Outage,
                RingAndKill,
                Kill,
                Request,
                Request,
                Drift,
                Wait,
            ],
        );
        story.w.state().trace(format_args!("== {step:?}"));
        story.take(step).await;
        story.w.hear_referee();
    }
    story.end().await;
}

impl Story {
    async fn begin(mut rng: Rng) -> Self {
        let w = World::new();
        w.aws.set_alarm("errors", AlarmState::Ok);
        w.secret(SECRET);
        let has_analysis = rng.u8(..3) == 0;
        let pause = format!("{}s", PAUSE.as_secs());
        let rollout = json!({
            "steps": [{"percent": 10, "pause": pause}, {"percent": 50, "pause": pause}],
            "alarms": ["errors"],
        });
        let more = json!({
            "smokeTest": rng.bool().then(|| json!({})),
            "analysis": has_analysis.then(|| json!({})),
            "rollbackWindow": pick(&mut rng, [0, 3, 3]),
        });
        let metrics_delay = Duration::from_secs(pick(&mut rng, [20, 120, 400, NEVER]));
        w.aws.quirks(|quirks| quirks.metrics_delay = metrics_delay);
        let mut story =
            Self { w, rng, rollout: with(rollout, more), releases: Vec::new(), metrics_delay };
        story.w.state().traffic = Some(TrafficReferee::new(has_analysis));
        story.release(("one", 3));
        story.w.until_reason("Synced").await;
        disturb(&story.w, &mut story.rng);
        story
    }

    fn tell(&self, news: impl FnOnce(&mut TrafficReferee)) {
        news(self.w.state().traffic.as_mut().unwrap());
    }

    fn release(&mut self, (code, timeout): (&'static str, u64)) {
        if self.releases.last() == Some(&(code, timeout)) {
            return;
        }
        self.releases.push((code, timeout));
        self.tell(|referee| referee.spec_asks_for((code.into(), timeout)));
        let more = json!({"timeout": timeout, "env": [secret_var("PASSWORD", "db", "key")]});
        self.w.apply("fn", with(rolling(code, &self.rollout), more));
    }

    fn ring(&self, is_ringing: bool) {
        self.tell(|referee| referee.alarm_rings(is_ringing));
        let quiet = if fastrand::bool() { AlarmState::Ok } else { AlarmState::InsufficientData };
        self.w.aws.set_alarm("errors", if is_ringing { AlarmState::Alarm } else { quiet });
    }

    /// Lets time pass, with callers.
    async fn serve(&self, mut time: Duration) {
        while !time.is_zero() {
            let (main, weighted) = routing(&self.w.aws, "fn");
            for version in weighted.map(|(version, _)| version).into_iter().chain([main]) {
                let fails = content(&self.w.aws, &version).0 == "bad";
                invoke(&self.w.aws, &version, 3, if fails { 3 } else { 0 }, 0);
                self.tell(|referee| referee.was_invoked(&version, 3, fails, self.metrics_delay));
            }
            let part = time.min(Duration::from_secs(15));
            sleep(part).await;
            time -= part;
        }
    }

    async fn take(&mut self, step: Step) {
        let mut seconds = |choices| Duration::from_secs(pick(&mut self.rng, choices));
        match step {
            Step::Release => {
                let release = (pick(&mut self.rng, CODES), pick(&mut self.rng, [3, 3, 9]));
                self.release(release);
            }
            Step::Revert => self.release(self.releases[self.releases.len().saturating_sub(2)]),
            Step::Rotate => {
                self.tell(|referee| referee.secret_changed(&self.w.aws));
                self.w.secret(&format!("{SECRET}-{}", self.rng.u8(..4)));
            }
            Step::Flap | Step::Ring => {
                let length =
                    if let Step::Flap = step { seconds([1; 3]) } else { seconds([6, 16, 90]) };
                self.ring(true);
                self.serve(length).await;
                self.ring(false);
            }
            Step::Outage => {
                let length = seconds([12, 40, 150]);
                self.tell(|referee| referee.alarms_are_unreadable(true));
                self.w.aws.on("DescribeAlarms").server_error();
                self.serve(length / 2).await;
                if self.rng.u8(..4) == 0 {
                    self.w.kill();
                }
                self.serve(length / 2).await;
                self.w.aws.clear_faults();
                self.tell(|referee| referee.alarms_are_unreadable(false));
            }
            Step::RingAndKill => self.ring_and_kill().await,
            Step::Kill => self.w.kill(),
            Step::Request => self.request(),
            Step::Drift => self.drift(),
            Step::Wait => {
                let length = seconds([70, 200, 400]);
                self.serve(length).await;
            }
        }
    }

    /// The alarm clears while no operator runs, and its history may be slow to show that it rang.
    async fn ring_and_kill(&mut self) {
        let process = self.w.state().process.clone();
        let (_, killed) = process.unwrap();
        let (hook, has_written) = (killed.clone(), killed.cancelled());
        self.w.aws.on("UpdateAlias").once().before(move |_| hook.cancel());
        self.ring(true);
        let _ = tokio::time::timeout(Duration::from_secs(20), has_written).await;
        self.ring(false);
        self.w.aws.clear_faults();
        if self.rng.bool() {
            self.w.aws.on("DescribeAlarmHistory").deny();
            self.serve(Duration::from_secs(30)).await;
            self.w.aws.clear_faults();
        }
    }

    fn request(&mut self) {
        let what = pick(&mut self.rng, ["promote", "abort", "retry", "retry", "rollback"]);
        self.w.state().trace(format_args!("== {what}"));
        match what {
            "promote" => self.tell(TrafficReferee::promoted),
            "rollback" => self.tell(TrafficReferee::rollback_is_asked),
            "retry" => self.tell(TrafficReferee::retried),
            _ => {}
        }
        self.w.request("fn", what);
    }

    /// Someone publishes code of their own, or changes the alias's RevisionId.
    fn drift(&mut self) {
        let aws = &self.w.aws;
        let console = |operation, input| {
            drop(aws.try_console(operation, with(input, json!({"FunctionName": "fn"}))));
        };
        if self.rng.bool() {
            let zip = fake_aws::base64_of(&zip_of(&[("app.py", "by hand")]));
            console("UpdateFunctionCode", json!({"ZipFile": zip, "Publish": true}));
        } else {
            console("UpdateAlias", json!({"Name": "live"}));
        }
    }

    async fn end(self) {
        let w = &self.w;
        w.state().trace(format_args!("== faults stop"));
        w.state().faults = Box::new(|_| None);
        self.serve(Duration::from_mins(6)).await;
        let is_over = || ["Synced", "RolledBack"].contains(&w.reason("fn").unwrap().as_str());
        for _ in 0..60 {
            if is_over() && !w.has_share("fn") {
                break;
            }
            if w.reason("fn").unwrap() == "InsufficientData"
                && self.metrics_delay.as_secs() == NEVER
            {
                self.tell(TrafficReferee::promoted);
                w.request("fn", "promote");
            }
            self.serve(Duration::from_mins(1)).await;
        }
        sleep(Duration::from_mins(11)).await;
        w.expect(is_over() && !w.has_share("fn"), "the rollout to end");

        let (status, (serving, _)) = (w.status("fn"), routing(&w.aws, "fn"));
        let (code, timeout) = self.releases.last().unwrap();
        let is_wanted = content(&w.aws, &serving) == ((*code).into(), *timeout);
        w.expect(is_wanted || !w.is_ready("fn"), "the alias to serve the spec");
        let releases = status["history"].as_array().unwrap().iter();
        let said: Vec<_> = releases.filter(|it| it["aliases"][0]["outcome"] == "Serving").collect();
        w.expect(
            said.len() == 1 && said[0]["version"] == serving,
            "the history to say what serves",
        );

        let (writes, reads) = (w.state().writes, w.aws.count("GetMetricData"));
        sleep(Duration::from_mins(10)).await;
        let later = (w.state().writes, w.aws.count("GetMetricData"));
        w.expect(later == (writes, reads), "no more writes, and no more metrics");
        w.finish();
    }
}
