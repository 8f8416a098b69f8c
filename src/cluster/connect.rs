//! From a kubeconfig or a service account to a client.
//!
//! The library's words are left out where they could quote a token or a proxy's password.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::anyhow;
use kube::config::{KubeConfigOptions, Kubeconfig, KubeconfigError};
use kube::{Client, Config};

const PROXY_CURE: &str = "write HTTPS_PROXY, or the kubeconfig's proxy-url, like \
                          http://proxy.example:3128; https:// and socks5:// work too";

/// Finds the cluster as `kubectl` would. Returns `None` if none is configured. A kubeconfig that
/// names a cluster and cannot be used is an error instead.
pub async fn config(file: Option<&Path>, context: Option<&str>) -> anyhow::Result<Option<Config>> {
    let is_named = file.is_some() || context.is_some();
    let kubeconfig = match file.map_or_else(usual_kubeconfig, Kubeconfig::read_from) {
        Err(error) if !is_named && is_absent(&error) => return Ok(Config::incluster().ok()),
        result => result.map_err(|error| unusable(&error))?,
    };
    if !is_named && kubeconfig.current_context.as_ref().is_none_or(String::is_empty) {
        return Ok(Config::incluster().ok());
    }
    let options = KubeConfigOptions { context: context.map(Into::into), ..Default::default() };
    let config = Config::from_custom_kubeconfig(kubeconfig, &options).await;
    config.map(Some).map_err(|error| unusable(&error))
}

pub fn client(config: Config) -> anyhow::Result<Client> {
    Client::try_from(config).map_err(|error| {
        if matches!(error, kube::Error::ProxyProtocolUnsupported { .. }) {
            anyhow!("the proxy's URL has no scheme that is known: {PROXY_CURE}")
        } else if let kube::Error::Auth(_) = error {
            anyhow!("the kubeconfig gives no credentials: see whether `kubectl version` works")
        } else {
            anyhow!("the kubeconfig cannot be used ({error}): see `kubectl config view`")
        }
    })
}

/// The library gives up at a file of `KUBECONFIG` that does not exist, which `kubectl` passes over.
fn usual_kubeconfig() -> Result<Kubeconfig, KubeconfigError> {
    let Some(paths) = std::env::var_os("KUBECONFIG").filter(|paths| !paths.is_empty()) else {
        return Kubeconfig::read();
    };
    let mut files = std::env::split_paths(&paths).filter(|path| path.exists());
    files.try_fold(Kubeconfig::default(), |merged, file| merged.merge(Kubeconfig::read_from(file)?))
}

fn is_absent(error: &KubeconfigError) -> bool {
    matches!(error, KubeconfigError::FindPath)
        || matches!(error, KubeconfigError::ReadConfig(io, _) if io.kind() == ErrorKind::NotFound)
}

#[expect(clippy::wildcard_enum_match_arm, reason = "the others are all of the file's content")]
fn unusable(error: &KubeconfigError) -> anyhow::Error {
    match error {
        KubeconfigError::ParseProxyUrl(_) => anyhow!("the proxy is no URL: {PROXY_CURE}"),
        KubeconfigError::ParseNoProxy(_) => anyhow!(
            "NO_PROXY cannot be read: write hosts, addresses and ranges with one comma between \
             each two, like localhost,.internal,10.0.0.0/8"
        ),
        KubeconfigError::ReadConfig(io, path) => {
            anyhow!("the kubeconfig {} cannot be read ({io}): correct the path", path.display())
        }
        KubeconfigError::LoadContext(name) => anyhow!(
            "the kubeconfig cannot be used, as it has no context {name}: see `kubectl config \
             get-contexts`"
        ),
        _ => anyhow!("the kubeconfig cannot be used: see `kubectl config view`"),
    }
}
