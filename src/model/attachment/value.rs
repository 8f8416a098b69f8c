//! The values of attachments.

use crate::api::http_api::AuthorizerSettings;
use crate::api::invoke_config::EventInvokeConfig;
use crate::api::permission::Permission;
use crate::api::runtime_management::RuntimeManagement;
use crate::api::scaling::Scaling;
use crate::api::url::Url;
use crate::model::mapping::Mapping;
use crate::model::problem::Problem;
use crate::model::role::state::Role;
use crate::model::wire::value::Wire;

/// The value of one attachment, in normal form.
#[derive(Clone, Debug, PartialEq)]
pub enum Attachment {
    LogGroup(LogGroup),
    Alias(Routing),
    CodeSigning(String),
    RuntimeManagement(RuntimeManagement),
    Recursion(String),
    Tag(String),
    ReservedConcurrency(i32),
    ProvisionedConcurrency(i32),
    Scaling(Scaling),
    InvokeConfig(EventInvokeConfig),
    Url(Url),
    /// Its `statement_id` is `None`, because the id is the key's name.
    Permission(Permission),
    /// A statement that AddPermission could not have made.
    ForeignStatement {
        is_public: bool,
    },
    Mapping(Box<Mapping>),
    ScheduleRole(Box<Role>),
    Wire(Box<Wire>),
    OfApi(ApiAttachment),
    /// AWS has no such attachment of this object's, and has no place for one now: its source does
    /// not exist, or someone else's is there.
    Unavailable(Problem),
}

#[derive(Clone, Debug, PartialEq)]
pub enum ApiAttachment {
    Authorizer(AuthorizerSettings),
    Mapping { stage: String },
    Tag(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LogGroup {
    pub retention_in_days: Option<i32>,
    pub kms_key_id: Option<String>,
}

/// Where an alias sends its traffic.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Routing {
    /// The main version. In a spec, it is empty for an alias that follows new versions.
    pub version: String,
    /// A second version, and its share.
    pub weighted: Option<(String, f64)>,
    pub description: String,
}

impl std::fmt::Display for Routing {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "version {}", self.version)?;
        match &self.weighted {
            Some((version, share)) => {
                write!(f, ", with {:.0}% to version {version}", share * 100.0)
            }
            None => Ok(()),
        }
    }
}

impl From<Wire> for Attachment {
    fn from(wire: Wire) -> Self {
        Self::Wire(Box::new(wire))
    }
}

impl Scaling {
    /// The limits that deactivate a version.
    pub const ZERO: Self =
        Self { min_execution_environments: Some(0), max_execution_environments: Some(0) };

    fn filled_in(&self) -> (i32, i32) {
        let Self { min_execution_environments: min, max_execution_environments: max } = self;
        (min.unwrap_or(3), max.unwrap_or(15_000))
    }
}

impl EventInvokeConfig {
    fn filled_in(&self) -> Self {
        Self {
            maximum_retry_attempts: self.maximum_retry_attempts.or(Some(2)),
            maximum_event_age_in_seconds: self.maximum_event_age_in_seconds.or(Some(21_600)),
            ..self.clone()
        }
    }
}

impl Attachment {
    /// Like `==`, but a default that is spelled out equals one that is left out. These kinds are
    /// sent as they are written, and so have no normal form that fills their defaults in.
    pub fn means_the_same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::InvokeConfig(a), Self::InvokeConfig(b)) => a.filled_in() == b.filled_in(),
            (Self::Scaling(a), Self::Scaling(b)) => a.filled_in() == b.filled_in(),
            (Self::Wire(a), Self::Wire(b)) => a.means_the_same_as(b),
            _ => self == other,
        }
    }

    pub fn wire(&self) -> Option<&Wire> {
        if let Self::Wire(wire) = self { Some(wire) } else { None }
    }

    /// Whether this is a statement that lets anyone in.
    pub fn is_public_statement(&self) -> bool {
        matches!(self, Self::ForeignStatement { is_public: true })
            || matches!(self, Self::Permission(permission) if permission.is_public())
    }

    /// Whether this is what AWS does when nothing is set, and so reads back as absent.
    pub fn is_default(&self) -> bool {
        match self {
            Self::RuntimeManagement(config) => config.update_runtime_on == "Auto",
            Self::Recursion(mode) => mode == "Terminate",
            Self::Scaling(limits) => limits.filled_in() == Scaling::default().filled_in(),
            Self::LogGroup(_)
            | Self::Alias(_)
            | Self::CodeSigning(_)
            | Self::Tag(_)
            | Self::ReservedConcurrency(_)
            | Self::ProvisionedConcurrency(_)
            | Self::InvokeConfig(_)
            | Self::Url(_)
            | Self::Permission(_)
            | Self::ForeignStatement { .. }
            | Self::Mapping(_)
            | Self::ScheduleRole(_)
            | Self::Wire(_)
            | Self::OfApi(_)
            | Self::Unavailable(_) => false,
        }
    }
}
