//! The benchmark. Run it with `scripts/bench`, which starts an API server for each part.
#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing,
    clippy::needless_pass_by_value,
    clippy::cast_precision_loss,
    reason = "it stops where it fails, takes its JSON by value, and counts only thousands"
)]

mod calls;
mod drift;
mod fleet;
mod guard;
mod largest;
mod neighbour;
mod peers;
mod process;
mod quota;
mod rig;
mod roles;
mod triggers;

#[tokio::main]
async fn main() {
    match std::env::args().nth(1).as_deref() {
        Some("calls") => calls::run().await,
        Some("quota") => quota::run(5).await,
        Some("quota-slow") => quota::run(30).await,
        Some("drift") => drift::run().await,
        Some("urls") => drift::run_with_urls().await,
        Some("fleet") => fleet::run().await,
        Some("neighbour") => neighbour::run().await,
        Some("roles") => roles::run().await,
        Some("triggers") => triggers::run().await,
        Some("guard") => guard::run().await,
        Some("guard-fleet") => guard::run_beside_a_fleet().await,
        Some("terraform") => peers::terraform::run().await,
        Some("ack") => peers::ack::run().await,
        _ => panic!("run it with scripts/bench"),
    }
}
