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

mod fleet;
mod growth;
mod guard;
mod largest;
mod neighbour;
mod process;
mod quota;
mod rig;
mod terraform;

#[tokio::main]
async fn main() {
    match std::env::args().nth(1).as_deref() {
        Some("quota") => quota::run().await,
        Some("growth") => growth::run().await,
        Some("fleet") => fleet::run().await,
        Some("neighbour") => neighbour::run().await,
        Some("guard") => guard::run().await,
        Some("guard-fleet") => guard::run_beside_a_fleet().await,
        Some("terraform") => terraform::run().await,
        _ => panic!("run it with scripts/bench"),
    }
}
