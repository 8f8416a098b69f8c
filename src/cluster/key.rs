//! How the operator names its own objects.

use std::fmt;

use kube::api::{ApiResource, ObjectMeta};

use crate::api::account::Account;
use crate::api::function::LambdaFunction;
use crate::api::http_api::HttpApi;
use crate::api::layer::LambdaLayer;

/// The kinds that the operator reconciles. Each comes after those that it depends on, which is the
/// order in which `diff` previews them.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::EnumIter, strum::IntoStaticStr,
)]
pub enum ObjectKind {
    #[strum(serialize = "AWSAccount")]
    Account,
    #[strum(serialize = "HTTPAPI")]
    HttpApi,
    LambdaLayer,
    LambdaFunction,
}

impl ObjectKind {
    pub fn all() -> impl DoubleEndedIterator<Item = Self> {
        <Self as strum::IntoEnumIterator>::iter()
    }

    pub fn as_str(self) -> &'static str {
        self.into()
    }

    pub fn is_namespaced(self) -> bool {
        match self {
            Self::LambdaFunction | Self::LambdaLayer | Self::HttpApi => true,
            Self::Account => false,
        }
    }

    /// Whether the operator runs without it. An installation from before this kind may have CRDs
    /// and RBAC rules of its own, which lack it.
    pub fn is_optional(self) -> bool {
        self == Self::HttpApi
    }

    pub fn resource(self) -> ApiResource {
        match self {
            Self::LambdaFunction => ApiResource::erase::<LambdaFunction>(&()),
            Self::LambdaLayer => ApiResource::erase::<LambdaLayer>(&()),
            Self::HttpApi => ApiResource::erase::<HttpApi>(&()),
            Self::Account => ApiResource::erase::<Account>(&()),
        }
    }
}

/// Identifies one of the operator's own objects.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectKey {
    pub kind: ObjectKind,
    /// Empty for a cluster-scoped kind.
    pub namespace: String,
    pub name: String,
}

impl ObjectKey {
    pub fn new(kind: ObjectKind, namespace: &str, name: &str) -> Self {
        Self { kind, namespace: namespace.into(), name: name.into() }
    }

    pub fn of(kind: ObjectKind, metadata: &ObjectMeta) -> Self {
        Self {
            kind,
            namespace: metadata.namespace.clone().unwrap_or_default(),
            name: metadata.name.clone().unwrap_or_default(),
        }
    }
}

impl fmt::Display for ObjectKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.namespace.as_str() {
            "" => f.write_str(&self.name),
            namespace => write!(f, "{namespace}/{}", self.name),
        }
    }
}
