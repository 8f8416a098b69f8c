//! The names by which the queue knows objects.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub kind: Kind,
    pub namespace: String,
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::IntoStaticStr)]
pub enum Kind {
    LambdaFunction,
    LambdaLayer,
    #[strum(serialize = "AWSAccount")]
    Account,
}

impl Kind {
    pub const NAMESPACED: [Self; 2] = [Self::LambdaFunction, Self::LambdaLayer];
}

impl Key {
    /// `namespace` is empty for a kind that has none.
    pub fn new(kind: Kind, namespace: &str, name: &str) -> Self {
        Self { kind, namespace: namespace.into(), name: name.into() }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.namespace.as_str() {
            "" => f.write_str(&self.name),
            namespace => write!(f, "{namespace}/{}", self.name),
        }
    }
}
