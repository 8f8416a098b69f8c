//! The SQS queue from which the operator takes notices.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use regex::Regex;

use crate::api::account::{QUEUE_ARN, QUEUE_ARN_IN_WORDS};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Queue {
    arn: String,
    pub(crate) region: String,
    pub(crate) account_id: String,
    pub(crate) name: String,
}

impl FromStr for Queue {
    type Err = String;

    fn from_str(arn: &str) -> Result<Self, String> {
        static PATTERN: LazyLock<Option<Regex>> =
            LazyLock::new(|| Regex::new(&format!("^{QUEUE_ARN}$")).ok());
        let fits = PATTERN.as_ref().is_some_and(|pattern| pattern.is_match(arn));
        match arn.split(':').collect::<Vec<_>>()[..] {
            [_, _, _, region, account_id, name] if fits => Ok(Self {
                arn: arn.into(),
                region: region.into(),
                account_id: account_id.into(),
                name: name.into(),
            }),
            _ => Err(format!("write {QUEUE_ARN_IN_WORDS}")),
        }
    }
}

impl fmt::Display for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.arn)
    }
}
