//! What a release offers to users, and what it leaves behind in a cluster and in AWS.
//!
//! `scripts/record-release` runs this code with the binary of a release, and stores the result in
//! `tests/released/`. The tests run the same code with today's binary, and compare.

mod interface;
mod scene;

pub use self::interface::interface;
pub use self::scene::{Scene, Stage, accepted_writes, prepare_aws, settled};
