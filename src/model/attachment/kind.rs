//! The kinds of attachment.

use strum::IntoEnumIterator;

use crate::model::wire::kind::WireKind;

/// The kinds of attachment. Within one reconcile, they are written in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumIter)]
pub enum Kind {
    LogGroup,
    Alias,
    CodeSigning,
    RuntimeManagement,
    Recursion,
    Tag,
    ReservedConcurrency,
    ProvisionedConcurrency,
    Scaling,
    InvokeConfig,
    Url,
    Permission,
    Mapping,
    MappingTag,
    LayerPermission,
    /// The managed role of the function's schedules.
    ScheduleRole,
    #[strum(disabled)]
    Wire(WireKind),
    #[strum(disabled)]
    OfApi(ApiPart),
}

/// The attachments of an `HTTPAPI`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumIter)]
pub enum ApiPart {
    Authorizer,
    Mapping,
    Tag,
}

impl Kind {
    pub fn all() -> impl Iterator<Item = Self> {
        let wires = WireKind::all().map(Self::Wire);
        Self::iter().chain(wires).chain(ApiPart::iter().map(Self::OfApi))
    }

    pub fn wire(self) -> Option<WireKind> {
        if let Self::Wire(kind) = self { Some(kind) } else { None }
    }

    /// Whether it is a wire or the role of some, and so needs the grant of triggers.
    pub fn is_in_another_service(self) -> bool {
        matches!(self, Self::Wire(_) | Self::ScheduleRole)
    }

    /// Whether callers reach the function through it.
    pub fn lets_callers_in(self) -> bool {
        matches!(self, Self::Url | Self::Permission | Self::Mapping | Self::Wire(_))
    }

    /// Whether the answer to GetFunction has it, so that it needs no read of its own.
    pub fn comes_with_function(self) -> bool {
        matches!(self, Self::Tag | Self::ReservedConcurrency)
    }

    /// Whether attachments of this kind belong to a layer or an API, or outlive their function.
    pub fn needs_no_function(self) -> bool {
        match self {
            Self::LogGroup
            | Self::Mapping
            | Self::MappingTag
            | Self::LayerPermission
            | Self::ScheduleRole
            | Self::Wire(_)
            | Self::OfApi(_) => true,
            Self::Alias
            | Self::CodeSigning
            | Self::RuntimeManagement
            | Self::Recursion
            | Self::Tag
            | Self::ReservedConcurrency
            | Self::ProvisionedConcurrency
            | Self::Scaling
            | Self::InvokeConfig
            | Self::Url
            | Self::Permission => false,
        }
    }

    /// Returns the field of the spec that declares this kind.
    pub fn field(self) -> &'static str {
        match self {
            Self::LogGroup => "managedLogGroup",
            Self::Alias => "aliases",
            Self::CodeSigning => "codeSigningConfigArn",
            Self::RuntimeManagement => "runtimeManagementConfig",
            Self::Recursion => "recursiveLoop",
            Self::Tag | Self::MappingTag | Self::OfApi(ApiPart::Tag) => "tags",
            Self::ReservedConcurrency => "reservedConcurrentExecutions",
            Self::ProvisionedConcurrency => "provisionedConcurrentExecutions",
            Self::Scaling => "functionScalingConfig",
            Self::InvokeConfig => "eventInvokeConfig",
            Self::Url => "url",
            Self::Permission | Self::LayerPermission => "permissions",
            Self::Mapping => "eventSources",
            // No field declares it alone, so this is only its name in the status.
            Self::ScheduleRole => "scheduleRole",
            Self::Wire(kind) => kind.field(),
            Self::OfApi(ApiPart::Authorizer) => "authorizers",
            Self::OfApi(ApiPart::Mapping) => "apiMappings",
        }
    }
}
