//! `lambda-operator crds`

use super::output::print;
use crate::api::crd;

/// Prints the CustomResourceDefinitions.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lambda-operator crds | kubectl apply --server-side -f -")]
pub struct Args {}

pub fn run() -> anyhow::Result<()> {
    let mut yaml = String::new();
    for crd in crd::all()? {
        yaml.push_str("---\n");
        yaml.push_str(&serde_saphyr::to_string(&crd)?);
    }
    print(&yaml)
}
