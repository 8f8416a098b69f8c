//! What hangs from a function. Unlike code and configuration, each of these is managed only where
//! it is declared, and removed only if it was claimed or bears the operator's mark.
//!
//! A [`Key`] is where AWS keeps a thing. A path is where the spec declares it, as `ignoreChanges`
//! spells that. A claim ties the two, and outlives the declaration.

use std::collections::BTreeMap;

use super::mapping::Mapping;
use super::problem::{Lookup, Problem};
use crate::api::invoke_config::EventInvokeConfig;
use crate::api::permission::Permission;
use crate::api::runtime_management::RuntimeManagement;
use crate::api::scaling::Scaling;
use crate::api::status::Claim;
use crate::api::url::Url;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    /// The alias, or for a layer the version. `None` is the unqualified function.
    pub qualifier: Option<String>,
    pub kind: Kind,
    /// What tells it from others of its kind: a tag's key, a statement's id, a mapping's source, a
    /// log group's name, the version that is scaled. Empty if there can be only one.
    pub name: String,
}

/// Within one pass, things are put in this order.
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
}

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
    /// With no `statement_id`: that is the key's name.
    Permission(Permission),
    /// A statement that AddPermission could not have made.
    ForeignStatement,
    Mapping(Box<Mapping>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LogGroup {
    pub retention_in_days: Option<i32>,
    pub kms_key_id: Option<String>,
}

/// Where an alias sends its traffic.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Routing {
    /// In a spec, empty for an alias that follows.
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

impl Attachment {
    /// Whether this is what AWS does when nothing is set, and so reads back as absent.
    pub fn is_default(&self) -> bool {
        match self {
            Self::RuntimeManagement(config) => config.update_runtime_on == "Auto",
            Self::Recursion(mode) => mode == "Terminate",
            Self::Scaling(limits) => *limits == Scaling::default(),
            _ => false,
        }
    }
}

pub type Declared = BTreeMap<Key, Wanted>;

#[derive(Clone, Debug)]
pub struct Wanted {
    pub path: String,
    /// An `Err` holds up this attachment alone.
    pub value: Result<Attachment, Problem>,
    /// It is never claimed, and so never removed.
    pub retained: bool,
}

impl Wanted {
    pub fn new(path: String, value: Attachment) -> Self {
        Self { path, value: Ok(value), retained: false }
    }

    pub fn blocked(path: String, problem: Problem) -> Self {
        Self { path, value: Err(problem), retained: false }
    }
}

/// An attachment as AWS shows it.
#[derive(Clone, Debug, PartialEq)]
pub struct Existing {
    pub value: Attachment,
    /// What AWS adds: an alias's RevisionId, a mapping's UUID, a URL's address.
    pub handle: String,
    /// A mapping's ARN.
    pub arn: String,
    /// AWS is still at work on it, or has failed.
    pub trouble: Option<Problem>,
}

impl From<Attachment> for Existing {
    fn from(value: Attachment) -> Self {
        Self { value, handle: String::new(), arn: String::new(), trouble: None }
    }
}

/// What AWS has. A key that is in neither map is absent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Found {
    pub present: BTreeMap<Key, Existing>,
    unknown: BTreeMap<Key, Problem>,
}

impl Found {
    pub fn get(&self, key: &Key) -> Lookup<&Existing> {
        match self.unknown.get(key).or_else(|| self.unknown.get(&key.named(""))) {
            Some(problem) => Err(problem.clone()),
            None => Ok(self.present.get(key)),
        }
    }

    /// An `Err` for a key with no name stands for every name of its kind and qualifier.
    pub fn note(&mut self, key: Key, answer: Lookup<Existing>) {
        match answer {
            Ok(Some(existing)) if !existing.value.is_default() => {
                drop(self.present.insert(key, existing));
            }
            Ok(_) => drop(self.present.remove(&key)),
            Err(problem) => drop(self.unknown.insert(key, problem)),
        }
    }

    /// Notes a list of things by their names, under a key with no name.
    pub fn note_all(&mut self, key: &Key, answer: Result<Vec<(String, Existing)>, Problem>) {
        match answer {
            Ok(all) => {
                self.present.extend(all.into_iter().map(|(name, one)| (key.named(&name), one)));
            }
            Err(problem) => self.note(key.clone(), Err(problem)),
        }
    }

    pub fn unread(&self) -> impl Iterator<Item = &Key> {
        self.unknown.keys()
    }

    pub fn routing(&self, alias: &str) -> Option<&Routing> {
        match &self.present.get(&Key::of(Some(alias), Kind::Alias))?.value {
            Attachment::Alias(routing) => Some(routing),
            _ => None,
        }
    }
}

impl Kind {
    /// The field of the spec that declares it.
    pub fn field(self) -> &'static str {
        match self {
            Self::LogGroup => "managedLogGroup",
            Self::Alias => "aliases",
            Self::CodeSigning => "codeSigningConfigArn",
            Self::RuntimeManagement => "runtimeManagementConfig",
            Self::Recursion => "recursiveLoop",
            Self::Tag | Self::MappingTag => "tags",
            Self::ReservedConcurrency => "reservedConcurrentExecutions",
            Self::ProvisionedConcurrency => "provisionedConcurrentExecutions",
            Self::Scaling => "functionScalingConfig",
            Self::InvokeConfig => "eventInvokeConfig",
            Self::Url => "url",
            Self::Permission | Self::LayerPermission => "permissions",
            Self::Mapping => "eventSources",
        }
    }
}

/// Between a mapping's source and the key of one of its tags. No tag's key has it.
const TAG_OF: char = '#';

impl Key {
    pub fn of(qualifier: Option<&str>, kind: Kind) -> Self {
        Self { qualifier: qualifier.map(Into::into), kind, name: String::new() }
    }

    pub fn tag(name: &str) -> Self {
        Self::of(None, Kind::Tag).named(name)
    }

    pub fn named(&self, name: &str) -> Self {
        Self { name: name.into(), ..self.clone() }
    }

    /// The one of `kind` with the same qualifier.
    pub fn sibling(&self, kind: Kind) -> Self {
        Self::of(self.qualifier.as_deref(), kind)
    }

    /// Whether the name still holds the `$(…)` of a reference that has no value yet.
    pub fn is_placeholder(&self) -> bool {
        self.name.contains("$(")
    }

    pub fn mapping_tag(&self, tag: &str) -> Self {
        self.sibling(Kind::MappingTag).named(&format!("{}{TAG_OF}{tag}", self.name))
    }

    /// The reverse of [`Self::mapping_tag`].
    pub fn tagged_mapping(&self) -> Option<(Self, &str)> {
        let (source, tag) =
            self.name.rsplit_once(TAG_OF).filter(|_| self.kind == Kind::MappingTag)?;
        Some((self.sibling(Kind::Mapping).named(source), tag))
    }

    /// Its path, if the spec has it as `entry` of its field, or as the whole field if that is empty.
    pub fn path(&self, entry: &str) -> String {
        let field = match entry {
            "" => self.kind.field().to_owned(),
            _ => format!("{}[{entry}]", self.kind.field()),
        };
        match (&self.qualifier, self.kind) {
            (None, _) | (_, Kind::LayerPermission) => field,
            (Some(alias), Kind::Alias) => format!("aliases[{alias}]"),
            (Some(alias), _) => format!("aliases[{alias}].{field}"),
        }
    }

    pub fn claim(&self, path: &str) -> Claim {
        let id = Some(self.name.clone()).filter(|name| self.path(name) != path && !name.is_empty());
        Claim { path: path.into(), id }
    }

    /// `None` for a claim that only a later release understands.
    pub fn from_claim(claim: &Claim) -> Option<Self> {
        let (qualifier, rest) =
            match claim.path.strip_prefix("aliases[").and_then(|s| s.split_once(']')) {
                Some((alias, "")) => return Some(Self::of(Some(alias), Kind::Alias)),
                Some((alias, rest)) => (Some(alias), rest.strip_prefix('.')?),
                None => (None, claim.path.as_str()),
            };
        // The statements of a public URL are declared by the URL.
        let rest = rest.strip_prefix("url.").unwrap_or(rest);
        let (field, entry) = rest
            .split_once('[')
            .map_or((rest, ""), |(field, entry)| (field, entry.trim_end_matches(']')));
        let kind =
            match <Kind as strum::IntoEnumIterator>::iter().find(|kind| kind.field() == field)? {
                Kind::Mapping if entry.contains("].tags[") => Kind::MappingTag,
                kind => kind,
            };
        Some(Self::of(qualifier, kind).named(claim.id.as_deref().unwrap_or(entry)))
    }
}

/// The `name` in `list[name]`.
pub fn entry<'a>(path: &'a str, list: &str) -> Option<&'a str> {
    path.strip_prefix(list)?.strip_prefix('[')?.strip_suffix(']')
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Claims are stored data: these must read the same in every release.
    #[test]
    fn a_claim_gives_its_key_back() {
        let live = |kind| Key::of(Some("live"), kind);
        let queue = live(Kind::Mapping).named("arn:queue");
        for (key, path, id) in [
            (Key::tag("k8s.io/a b"), "tags[k8s.io/a b]", None),
            (Key::of(None, Kind::ReservedConcurrency), "reservedConcurrentExecutions", None),
            (Key::of(None, Kind::LogGroup).named("/shop"), "managedLogGroup", Some("/shop")),
            (
                Key::of(None, Kind::Permission).named("theirs"),
                "url.permissions[ours]",
                Some("theirs"),
            ),
            (live(Kind::Alias), "aliases[live]", None),
            (live(Kind::Url), "aliases[live].url", None),
            (live(Kind::Permission).named("s3"), "aliases[live].permissions[s3]", None),
            (
                queue.mapping_tag("team"),
                "aliases[live].eventSources[in].tags[team]",
                Some("arn:queue#team"),
            ),
            (queue, "aliases[live].eventSources[in]", Some("arn:queue")),
        ] {
            let claim = Claim { path: path.into(), id: id.map(Into::into) };
            assert_eq!(key.claim(path), claim);
            assert_eq!(Key::from_claim(&claim), Some(key));
        }
        assert_eq!(Key::from_claim(&Claim { path: "later[thing]".into(), id: None }), None);
    }
}
