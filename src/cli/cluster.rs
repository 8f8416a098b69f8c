//! The flags with which a command finds its cluster.

use std::path::PathBuf;

use crate::cluster::connect;

#[derive(clap::Args)]
pub struct ClusterFlags {
    /// The kubeconfig [default: $KUBECONFIG, or ~/.kube/config]
    #[arg(long, value_name = "PATH")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context [default: its current one]
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
}

impl ClusterFlags {
    /// Returns `None` if no cluster is configured. It makes no call.
    pub async fn client(&self) -> anyhow::Result<Option<kube::Client>> {
        let config = connect::config(self.kubeconfig.as_deref(), self.context.as_deref()).await?;
        config.map(connect::client).transpose()
    }
}
