//! Sets the scene with standard functions, on an AWS that takes its time.

use std::time::Duration;

use lambda_operator::embedded::Settings;
use testkit::{from_s3, is_of_small_quota, standard};

use super::world::World;

pub fn names(count: usize) -> impl Iterator<Item = String> + Clone {
    (0..count).map(|number| format!("fn-{number}"))
}

impl World {
    /// A call takes 50 ms, and whatever AWS goes on working at takes `seconds`.
    pub fn slow(settings: Settings, seconds: u64) -> Self {
        let w = Self::with(settings);
        w.aws.on_any().delay(Duration::from_millis(50));
        w.aws.quirks(|quirks| quirks.settle_delay = Duration::from_secs(seconds));
        w.upload("one.zip", "one");
        w.upload("two.zip", "two");
        w
    }

    /// Gives `count` standard functions the code at `key`, and returns how long that took.
    pub async fn release(&self, count: usize, key: &str) -> Duration {
        self.aws.clear_calls();
        let began = tokio::time::Instant::now();
        for name in names(count) {
            self.apply(&*name, standard(&self.aws, from_s3(key)));
        }
        for name in names(count) {
            self.until("the release", |w| w.is_ready(&*name)).await;
        }
        began.elapsed()
    }

    /// The operations of the calls of the small quota, since the calls were cleared.
    pub fn small_calls(&self) -> Vec<&'static str> {
        self.aws.calls().iter().filter(|it| is_of_small_quota(it)).map(|it| it.operation).collect()
    }
}
