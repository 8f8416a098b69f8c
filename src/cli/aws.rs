//! How a command reaches AWS, and stays within Lambda's quotas on calls.
//!
//! The operator and other tools need those quotas too, so a command takes only a share of them.

use std::sync::Arc;
use std::time::Duration;

use regex::Regex;

use crate::api::account::{BOUNDARY_ARN, BOUNDARY_ARN_IN_WORDS};
use crate::api::policy::DeletionPolicy;
use crate::aws::{Aws, Options};

#[derive(clap::Args)]
pub struct QuotaShare {
    /// The share to take of Lambda's quotas on calls
    #[arg(long, default_value = "50", value_name = "PERCENT", value_parser = percent)]
    pub aws_quota_percent: u32,
}

pub fn percent(text: &str) -> Result<u32, &'static str> {
    let percent = text.parse().ok().filter(|percent| (1..=100_000).contains(percent));
    percent
        .ok_or("write a whole number from 1 to 100, with no % sign; up to 100000 for an emulator")
}

/// Connects to AWS with the user's own credentials.
pub async fn connect(region: Option<&str>, quota_percent: u32) -> anyhow::Result<Aws> {
    let options = Options {
        call_deadline: Duration::from_mins(1),
        region: region.map(Into::into),
        quota_percent,
    };
    Aws::connect(options, Arc::default()).await.map_err(anyhow::Error::msg)
}

/// With a name of its own, as clap reads a meaning into `Option<Option<_>>`.
pub type BoundaryOrOff = Option<String>;

/// An environment variable is often set to nothing in place of being unset.
pub fn boundary_or_off(text: &str) -> Result<BoundaryOrOff, String> {
    (!text.is_empty()).then(|| boundary(text)).transpose()
}

pub fn boundary(text: &str) -> Result<String, String> {
    let fits = Regex::new(&format!("^{BOUNDARY_ARN}$")).is_ok_and(|it| it.is_match(text));
    if fits && text.len() <= 700 {
        return Ok(text.into());
    }
    Err(format!("write {BOUNDARY_ARN_IN_WORDS}"))
}

/// An alias or a version becomes part of an ARN.
pub fn qualifier(text: &str) -> Result<String, &'static str> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_$.".contains(c);
    let fits = (1..=128).contains(&text.len()) && text.chars().all(is_allowed);
    fits.then(|| text.into()).ok_or("write an alias such as live, or a version such as 7")
}

pub fn deletion_policy(text: &str) -> Result<DeletionPolicy, &'static str> {
    serde_json::from_value(text.into()).map_err(|_| "write Delete or Retain")
}
