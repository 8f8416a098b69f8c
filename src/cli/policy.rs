//! `lambda-operator policy`

use anyhow::{Context, ensure};
use clap::ValueEnum;
use clap::builder::PossibleValuesParser;
use regex::Regex;
use serde_json::{Map, Value};

use super::aws::boundary;
use super::output::{print, tell};
use crate::model::arn::{self, Arn};
use crate::model::partition;
use crate::rights::policy::{self, OPERATOR_ROLE, Scope};
use crate::rights::roles;
use crate::rights::trust::{self, ServiceAccount};

/// Of the namespace and the service account, as the README installs the chart.
const DEFAULT_NAME: &str = "lambda-operator";

/// IAM's limits, which do not count white space.
const MANAGED_POLICY_CHARACTERS: usize = 6_144;
const INLINE_POLICY_CHARACTERS: usize = 10_240;

/// Prints the operator's IAM policies and trust policies. It needs no cluster and no AWS.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lambda-operator policy operator --account 111122223333 \
                        --role-prefix shop- --bucket shop-artifacts")]
pub struct Args {
    /// The one document to print [default: an object with each document by its name]
    document: Option<Document>,
    /// The account that has the role
    #[arg(
        long,
        value_name = "ID",
        value_parser = matching("[0-9]{12}", "the account's id of 12 digits"),
    )]
    account: String,
    /// The account's partition
    #[arg(
        long,
        default_value = "aws",
        value_name = "NAME",
        value_parser = PossibleValuesParser::new(partition::ALL.map(|(name, _)| name)),
    )]
    partition: String,
    /// How the names of the execution roles start, with their path if they have one. Whoever can
    /// deploy can act as any of them. Can be repeated
    #[arg(long, value_name = "PREFIX", value_parser = role_prefix)]
    role_prefix: Vec<String>,
    /// The permissions boundary of managed roles. Can be repeated [default:
    /// lambda-operator-boundary, in --account]
    #[arg(long, value_name = "ARN", value_parser = boundary)]
    role_boundary: Vec<String>,
    /// A bucket of zips. Can be repeated
    #[arg(
        long,
        value_name = "NAME",
        value_parser = matching(
            "[0-9A-Za-z][0-9A-Za-z._*-]{1,61}[0-9A-Za-z*]",
            "a bucket's name alone, such as my-artifacts: no s3://, no ARN and no path",
        ),
    )]
    bucket: Vec<String>,
    /// A KMS key that functions, zips or log groups use. Can be repeated
    #[arg(
        long,
        value_name = "ID|ARN",
        value_parser = matching(
            "(arn:aws[a-z-]{0,20}:kms:[a-z0-9-]{1,32}:[0-9]{12}:key/)?[0-9A-Za-z-]{1,64}",
            "a key's id or ARN, and not an alias",
        ),
    )]
    kms_key: Vec<String>,
    /// How the names of managed log groups start. Can be repeated
    #[arg(
        long,
        default_value = "/aws/lambda/",
        value_name = "PREFIX",
        value_parser = matching("[0-9A-Za-z._/#-]{1,512}", "the start of a name, such as /shop/"),
    )]
    log_group_prefix: Vec<String>,
    /// For triggers: how a ruleName or scheduleName may start. The names that the operator chooses
    /// need none. Can be repeated
    #[arg(
        long,
        value_name = "PREFIX",
        value_parser = matching("[0-9A-Za-z._-]{1,64}", "the start of a name, such as shop-"),
    )]
    rule_prefix: Vec<String>,
    /// For triggers: a bucket whose notifications may be set. Can be repeated
    #[arg(
        long,
        default_value = "*",
        value_name = "NAME",
        value_parser = matching("[0-9A-Za-z._*-]{1,255}", "a bucket's name alone, such as shop-*"),
    )]
    notifying_bucket: Vec<String>,
    #[command(flatten)]
    trust: Trust,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Trust policies")]
struct Trust {
    /// The operator's namespace
    #[arg(short, long, default_value = DEFAULT_NAME, value_name = "NAME", value_parser = name())]
    namespace: String,
    /// The operator's service account
    #[arg(long, default_value = DEFAULT_NAME, value_name = "NAME", value_parser = name())]
    service_account: String,
    /// For IRSA: the cluster's OpenID Connect issuer
    #[arg(
        long,
        value_name = "URL",
        value_parser = matching(
            "(https://)?[0-9a-z-]{1,63}[.][0-9A-Za-z./_-]{1,190}",
            "what `aws eks describe-cluster` gives as cluster.identity.oidc.issuer",
        ),
    )]
    oidc_issuer: Option<String>,
    /// The operator's own role, which an AWSAccount trusts and doctor checks [default:
    /// lambda-operator, in --account]
    #[arg(
        long,
        value_name = "ARN",
        value_parser = matching(
            "arn:aws[a-z-]{0,20}:iam::[0-9]{12}:role/[0-9A-Za-z_+=,.@/-]{1,576}",
            "a role's ARN, such as arn:aws:iam::111122223333:role/lambda-operator",
        ),
    )]
    operator_role: Option<String>,
    /// For an AWSAccount: its externalId
    #[arg(
        long,
        value_name = "ID",
        value_parser = matching(
            "[0-9A-Za-z_+=,.@:/-]{2,1224}",
            "2 to 1224 letters, digits or any of _+=,.@:/-",
        ),
    )]
    external_id: Option<String>,
}

#[derive(Clone, Copy, ValueEnum, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
enum Document {
    /// What the operator's role, or an AWSAccount's, may do. It needs --role-prefix, or
    /// --role-boundary if all roles are managed
    Operator,
    /// What that role needs besides, to make managed roles
    ManagedRoles,
    /// What that role needs besides, for triggers in other services and for HTTP APIs
    Triggers,
    /// A permissions boundary for managed roles, to start from
    Boundary,
    /// What diff, import, digest and doctor need
    ReadOnly,
    /// Who may assume the operator's role, under Pod Identity
    TrustPodIdentity,
    /// The same under IRSA. It needs --oidc-issuer
    TrustIrsa,
    /// Who may assume an AWSAccount's role
    TrustAccount,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    for arn in args.kms_key.iter().chain(&args.trust.operator_role).chain(&args.role_boundary) {
        let partition = Arn::parse(arn).map_or(args.partition.as_str(), |arn| arn.partition);
        ensure!(
            partition == args.partition,
            "{arn} is not in the partition {}: correct it, or pass --partition {partition}",
            args.partition
        );
    }
    for boundary in &args.role_boundary {
        ensure!(
            arn::account_id(boundary).is_none_or(|id| id == args.account),
            "{boundary} is not of account {}, and a role takes no other's: correct one of them",
            args.account
        );
    }
    args.role_prefix.iter().for_each(|prefix| warn_of(prefix));
    let output = match args.document {
        Some(one) => document(args, one)?,
        None => all_documents(args)?,
    };
    print(&(serde_json::to_string_pretty(&output)? + "\n"))
}

/// IAM takes each of these prefixes, but they are seldom meant.
fn warn_of(prefix: &str) {
    let doubt = if prefix.starts_with("role/") {
        "is taken for a path: leave out role/ if it comes from an ARN"
    } else if prefix.contains(',') {
        "is taken for one prefix: repeat the flag for several"
    } else if OPERATOR_ROLE.starts_with(prefix) {
        "covers the operator's own role too: write a longer one"
    } else {
        return;
    };
    tell(format!("warning: --role-prefix {prefix} {doubt}"));
}

fn all_documents(args: &Args) -> anyhow::Result<Value> {
    let mut all = Map::new();
    for &one in Document::value_variants() {
        if !matches!(one, Document::TrustIrsa) || args.trust.oidc_issuer.is_some() {
            all.insert(<&str>::from(one).into(), document(args, one)?);
        }
    }
    Ok(all.into())
}

fn document(args: &Args, document: Document) -> anyhow::Result<Value> {
    let Args { account, partition, trust, .. } = args;
    let scope = Scope {
        partition,
        account,
        operator_role: trust.operator_role.as_deref(),
        role_prefixes: &args.role_prefix,
        buckets: &args.bucket,
        keys: &args.kms_key,
        log_group_prefixes: &args.log_group_prefix,
        rule_prefixes: &args.rule_prefix,
        notifying_buckets: &args.notifying_bucket,
    };
    let operator = ServiceAccount { namespace: &trust.namespace, name: &trust.service_account };
    Ok(match document {
        Document::Operator => {
            ensure!(
                !args.role_prefix.is_empty() || !args.role_boundary.is_empty(),
                "no function can be created without its execution role: pass --role-prefix with \
                 the start of those roles' names, such as shop-, or --role-boundary if all are to \
                 be managed roles"
            );
            within_limits(policy::operator(&scope))?
        }
        Document::ManagedRoles => {
            let default = [format!("arn:{partition}:iam::{account}:policy/{}", roles::BOUNDARY)];
            let given = Some(args.role_boundary.as_slice()).filter(|given| !given.is_empty());
            within_limits(roles::operator(&scope, given.unwrap_or(&default)))?
        }
        Document::Boundary => {
            let boundary = roles::boundary(&scope);
            let size = boundary.to_string().len();
            // The other documents are of use without it.
            ensure!(
                size <= MANAGED_POLICY_CHARACTERS || args.document.is_none(),
                "the boundary has {size} characters, and IAM takes {MANAGED_POLICY_CHARACTERS}: \
                 name fewer buckets; a bucket's name may end in '*'"
            );
            boundary
        }
        Document::Triggers => within_limits(policy::triggers(&scope))?,
        Document::ReadOnly => within_limits(policy::read_only(&scope))?,
        Document::TrustPodIdentity => trust::pod_identity(&operator),
        Document::TrustIrsa => {
            let issuer = trust.oidc_issuer.as_deref().context(
                "pass --oidc-issuer with what `aws eks describe-cluster` gives as \
                 cluster.identity.oidc.issuer",
            )?;
            let issuer = issuer.trim_start_matches("https://").trim_end_matches('/');
            trust::irsa(partition, account, issuer, &operator)
        }
        Document::TrustAccount => {
            let default = format!("arn:{partition}:iam::{account}:role/{OPERATOR_ROLE}");
            let role = trust.operator_role.as_ref().unwrap_or(&default);
            trust::account(role, trust.external_id.as_deref())
        }
    })
}

fn within_limits(policy: Value) -> anyhow::Result<Value> {
    let size = policy.to_string().len();
    ensure!(
        size <= INLINE_POLICY_CHARACTERS,
        "the policy has {size} characters, and IAM takes {INLINE_POLICY_CHARACTERS}: name fewer \
         buckets, keys or prefixes; a bucket's name may end in '*'"
    );
    if size > MANAGED_POLICY_CHARACTERS {
        tell(format!(
            "warning: the policy has {size} characters, and a managed one may have \
             {MANAGED_POLICY_CHARACTERS}: put it on the role inline"
        ));
    }
    Ok(policy)
}

/// Returns a parser for text that fits `pattern` whole. `expected` completes "write …".
fn matching(
    pattern: &'static str,
    expected: &'static str,
) -> impl Fn(&str) -> Result<String, String> + Clone {
    move |text| {
        let fits = Regex::new(&format!("^(?:{pattern})$")).is_ok_and(|it| it.is_match(text));
        if fits { Ok(text.into()) } else { Err(format!("write {expected}")) }
    }
}

fn name() -> impl Fn(&str) -> Result<String, String> + Clone {
    matching("[a-z0-9][a-z0-9.-]{0,252}", "a Kubernetes name: lower-case letters, digits or '-'")
}

/// In an ARN, a role's path has no '/' of its own in front.
fn role_prefix(text: &str) -> Result<String, String> {
    let parse = matching(
        "[0-9A-Za-z_+=,.@-][0-9A-Za-z_+=,.@/-]{0,575}",
        "the start of the roles' names or their path, such as shop- or /lambda/; it cannot be \
         empty, as whoever can deploy could then act as any role",
    );
    parse(text.strip_prefix('/').unwrap_or(text).trim_end_matches('*'))
}
