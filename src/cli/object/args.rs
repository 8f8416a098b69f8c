//! The arguments and the exit statuses of the commands about an object.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, ensure};
use kube::Client;

use super::handle::Handle;
use crate::cli::cluster::ClusterFlags;
use crate::cluster::{ObjectKey, ObjectKind};

const KINDS: [(ObjectKind, &[&str]); 3] = [
    (ObjectKind::LambdaFunction, &["lambdafunction", "lfn", "function"]),
    (ObjectKind::LambdaLayer, &["lambdalayer", "layer"]),
    (ObjectKind::HttpApi, &["httpapi"]),
];

/// How a command has ended. Any error is 2.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Yes = 0,
    /// The answer is known, and is not the one that was hoped for.
    No = 1,
    TimedOut = 3,
    /// As a shell shows a program that wrote to a closed pipe.
    NoReader = 141,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(Clone)]
pub struct Name {
    kind: ObjectKind,
    name: String,
}

impl std::str::FromStr for Name {
    type Err = &'static str;

    /// Also takes what `kubectl get -o name` prints.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (kind, name) = text.split_once('/').unwrap_or(("lfn", text));
        let kind = kind.split('.').next().unwrap_or_default().to_lowercase();
        let known = KINDS.iter().find(|(_, words)| words.contains(&kind.trim_end_matches('s')));
        let (kind, _) = known.ok_or("write NAME, lambdalayer/NAME or httpapi/NAME")?;
        let name = label(name).map_err(|_| {
            "write the name of the object, as `kubectl get lambdafunctions` shows it: lower-case \
             letters, digits, '-' and '.'"
        })?;
        Ok(Self { kind: *kind, name })
    }
}

/// A name becomes part of a URL.
fn label(text: &str) -> Result<String, &'static str> {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-.".contains(c);
    let fits = text.len() <= 253 && text.starts_with(char::is_alphanumeric);
    (fits && text.chars().all(is_allowed))
        .then(|| text.into())
        .ok_or("write a name of lower-case letters, digits and '-'")
}

pub fn duration(text: &str) -> Result<Duration, &'static str> {
    const LIMIT: Duration = Duration::from_hours(24 * 3660);
    let duration = humantime::parse_duration(text).ok().filter(|duration| *duration <= LIMIT);
    duration.ok_or("write a duration of up to 10 years with its unit, such as 90s, 5m, 2h or 3d")
}

#[derive(clap::Args)]
pub struct NamespaceFlags {
    /// The namespace [default: that of your kubeconfig]
    #[arg(short, long, value_name = "NAME", value_parser = label)]
    namespace: Option<String>,
    #[command(flatten)]
    cluster: ClusterFlags,
}

impl NamespaceFlags {
    /// Returns the client and the namespace. It makes no call.
    pub async fn connect(&self) -> anyhow::Result<(Client, String)> {
        let client = self.cluster.client().await?;
        let client =
            client.context("no cluster is configured: set KUBECONFIG, or pass --kubeconfig")?;
        let namespace = self.namespace.as_deref().unwrap_or(client.default_namespace()).to_owned();
        Ok((client, namespace))
    }

    pub async fn handle(&self, name: &Name) -> anyhow::Result<Handle> {
        let (client, namespace) = self.connect().await?;
        Ok(Handle { client, key: ObjectKey::new(name.kind, &namespace, &name.name) })
    }
}

#[derive(clap::Args)]
pub struct ObjectArgs {
    /// The name of the LambdaFunction
    #[arg(value_name = "NAME")]
    object: Name,
    #[command(flatten)]
    flags: NamespaceFlags,
    /// The format
    #[arg(short, long, default_value = "text", value_name = "FORMAT")]
    pub output: Format,
}

impl ObjectArgs {
    pub async fn of_any_kind(&self) -> anyhow::Result<Handle> {
        self.flags.handle(&self.object).await
    }

    pub async fn function(&self) -> anyhow::Result<Handle> {
        let kind = self.object.kind;
        ensure!(
            kind == ObjectKind::LambdaFunction,
            "this command is not for the kind {}: name a LambdaFunction",
            kind.as_str()
        );
        self.of_any_kind().await
    }
}
