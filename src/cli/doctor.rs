//! `lambda-operator doctor`

use std::fmt::Write;
use std::process::ExitCode;

use serde_json::json;

use super::aws::connect;
use super::cluster::ClusterFlags;
use super::output::{print, print_json};
use crate::doctor::{self, Finding, Level, Options};
use crate::model::identity::Identity;
use crate::model::text::printable;

/// Checks an installation, and changes nothing.
///
/// It looks at the cluster, the CRDs, the operator's Pods, RBAC and identity, each AWSAccount, and
/// the IAM rights that the present objects need. The exit status is 1 if a finding is fatal.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lambda-operator doctor --namespace lambda-operator")]
pub struct Args {
    #[command(flatten)]
    cluster: ClusterFlags,
    /// The namespace of the operator's Deployment [default: any]
    #[arg(short, long, value_name = "NAME")]
    namespace: Option<String>,
    /// The operator's IAM role [default: the one that it says it has]
    #[arg(long, value_name = "ARN", value_parser = role)]
    role: Option<Identity>,
    /// For an operator with no Deployment: its --namespaces [default: all]
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    namespaces: Vec<String>,
    /// The format
    #[arg(short, long, default_value = "text", value_name = "FORMAT")]
    output: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub async fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let options = Options {
        namespace: args.namespace.as_deref(),
        role: args.role.as_ref(),
        namespaces: &args.namespaces,
    };
    // Only STS and IAM are called, so any share of Lambda's quotas will do.
    let connect_to_aws = async |region: Option<&str>| connect(region, 100).await;
    let findings = doctor::examine(args.cluster.client().await, connect_to_aws, &options).await;
    match args.output {
        Format::Text => print(&text(&findings)?)?,
        Format::Json => print_json(&json!({"findings": findings}))?,
    }
    let is_fatal = findings.iter().any(|finding| finding.level == Level::Fatal);
    Ok(if is_fatal { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn text(findings: &[Finding]) -> Result<String, std::fmt::Error> {
    let mut text = String::new();
    for Finding { level, subject, message, cure } in findings {
        writeln!(text, "{:<8} {subject}: {}", <&str>::from(level), printable(message))?;
        if let Some(cure) = cure {
            writeln!(text, "{:<8} cure: {}", "", printable(cure))?;
        }
    }
    let count = |level| findings.iter().filter(|finding| finding.level == level).count();
    writeln!(
        text,
        "\nfatal: {}; warnings: {}; could not tell: {}",
        count(Level::Fatal),
        count(Level::Warning),
        count(Level::Unknown)
    )?;
    Ok(text)
}

fn role(text: &str) -> Result<Identity, &'static str> {
    Identity::from_arn(text)
        .filter(|_| text.contains(":role/") && text.len() <= 2048)
        .ok_or("write a role's ARN, such as arn:aws:iam::111122223333:role/lambda-operator")
}
