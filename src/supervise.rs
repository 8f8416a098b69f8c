//! Keeping a background task alive. tokio ends a task that panics, and tells no one.

use std::panic::AssertUnwindSafe;
use std::time::Duration;

use futures::FutureExt;

const RESTART_AFTER: Duration = Duration::from_secs(1);

/// Runs the future that `start` makes, and after a panic says so and runs a new one.
pub async fn restart_on_panic<F: Future<Output = ()>>(name: &str, start: impl Fn() -> F) {
    while AssertUnwindSafe(start()).catch_unwind().await.is_err() {
        tracing::error!("{name} panicked and starts again; please report this");
        tokio::time::sleep(RESTART_AFTER).await;
    }
}
