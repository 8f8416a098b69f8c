//! A function's attachments: its aliases, URL, permissions, event sources and so on.
//!
//! Unlike code and configuration, an attachment is managed only where the spec declares it. It is
//! removed only if it was claimed, or if it has the operator's *mark*: a sign in AWS, such as the
//! prefix of a statement's id, that the operator made it.
//!
//! - A [`Key`] identifies an attachment in AWS.
//! - A *path* is where the spec declares it, spelled as in `ignoreChanges`: `aliases[live].url`.
//! - A [`Claim`] ties a path to a key. It is stored in the inventory and outlives the declaration,
//!   so an attachment that is taken out of the spec can still be found and removed.
//!
//! The planner compares what is [`Declared`] in the spec with what is [`Found`] in AWS.

use std::collections::BTreeMap;

use strum::IntoEnumIterator;

use super::mapping::Mapping;
use super::problem::{Class, Lookup, Problem};
use crate::api::invoke_config::EventInvokeConfig;
use crate::api::permission::Permission;
use crate::api::runtime_management::RuntimeManagement;
use crate::api::scaling::Scaling;
use crate::api::status::Claim;
use crate::api::url::Url;

/// Identifies one attachment of a function or layer in AWS.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    /// The alias, or for a layer the version. `None` is the unqualified function.
    pub qualifier: Option<String>,
    pub kind: Kind,
    /// What tells it from others of its kind: a tag's key, a statement's id, a mapping's source, a
    /// log group's name, the version that is scaled. Empty if there can be only one.
    pub name: String,
}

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
}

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
            _ => self == other,
        }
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
            | Self::Mapping(_) => false,
        }
    }
}

/// The attachments that a spec declares.
pub type Declared = BTreeMap<Key, Wanted>;

/// An attachment as the spec declares it.
#[derive(Clone, Debug)]
pub struct Wanted {
    pub path: String,
    /// An `Err` blocks this attachment, and no other.
    pub value: Result<Attachment, Problem>,
    /// A retained attachment is never claimed, and so never removed.
    pub retained: bool,
    /// It waits for a reference, so what it will stand for in AWS is not known.
    pub has_gap: bool,
}

impl Wanted {
    pub fn new(path: String, value: Attachment) -> Self {
        Self { path, value: Ok(value), retained: false, has_gap: false }
    }

    pub fn blocked(path: String, problem: Problem) -> Self {
        Self { path, value: Err(problem), retained: false, has_gap: false }
    }

    /// Blocks it, if there is a `problem`.
    pub fn unless(self, problem: Option<Problem>) -> Self {
        Self { value: problem.map_or(self.value, Err), ..self }
    }
}

/// An attachment as AWS shows it.
#[derive(Clone, Debug, PartialEq)]
pub struct Existing {
    pub value: Attachment,
    /// What AWS assigned to it: an alias's RevisionId, a mapping's UUID, or a URL's address.
    pub handle: String,
    /// A mapping's ARN. It is empty for other kinds.
    pub arn: String,
    /// Why it is not ready although it exists: AWS is still at work on it, or has failed.
    pub trouble: Option<Problem>,
    /// What AWS reports to be wrong with it, though it may be as the spec asks.
    pub warning: Option<String>,
}

impl Existing {
    /// Whether AWS is still at work on it.
    pub fn is_busy(&self) -> bool {
        self.trouble.as_ref().is_some_and(|problem| problem.class() == Class::Progress)
    }
}

impl From<Attachment> for Existing {
    fn from(value: Attachment) -> Self {
        Self { value, handle: String::new(), arn: String::new(), trouble: None, warning: None }
    }
}

/// The attachments that AWS has. A key that is in neither map is known to be absent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Found {
    pub present: BTreeMap<Key, Existing>,
    /// The keys that could not be read, and why.
    unknown: BTreeMap<Key, Problem>,
}

impl Found {
    /// Looks up an attachment. It is an `Err` if it, or the list that it is in, could not be read.
    pub fn get(&self, key: &Key) -> Lookup<&Existing> {
        match self.unknown.get(key).or_else(|| self.unknown.get(&key.list())) {
            Some(problem) => Err(problem.clone()),
            None => Ok(self.present.get(key)),
        }
    }

    /// Records the answer to one read. A value that is AWS's default counts as absent. An `Err` for
    /// the key of a list stands for everything in it.
    pub fn note(&mut self, key: Key, answer: Lookup<Existing>) {
        match answer {
            Ok(Some(existing)) if !existing.value.is_default() => {
                self.present.insert(key, existing);
            }
            Ok(_) => {
                self.present.remove(&key);
            }
            Err(problem) => {
                self.unknown.insert(key, problem);
            }
        }
    }

    /// Records the answer to a read that lists attachments by name.
    pub fn note_all(&mut self, key: &Key, answer: Result<Vec<(String, Existing)>, Problem>) {
        match answer {
            Ok(all) => {
                for (name, existing) in all {
                    self.present.insert(key.named(&name), existing);
                }
            }
            Err(problem) => self.note(key.clone(), Err(problem)),
        }
    }

    /// Records the answer to a read of a mapping's tags. `list` is the key of that list.
    pub fn note_mapping_tags(
        &mut self,
        list: &Key,
        answer: Result<BTreeMap<String, String>, Problem>,
    ) {
        let named = |(tag, value)| (format!("{}{tag}", list.name), Attachment::Tag(value).into());
        self.note_all(list, answer.map(|tags| tags.into_iter().map(named).collect()));
    }

    /// Returns what is present in the list of this key's kind and qualifier.
    pub fn siblings<'a>(&'a self, key: &'a Key) -> impl Iterator<Item = (&'a Key, &'a Existing)> {
        let from_first = self.present.range(key.named("")..);
        from_first
            .take_while(|(other, _)| other.kind == key.kind && other.qualifier == key.qualifier)
    }

    /// Returns what is present of all that one read gives. `read` is from [`Key::read`].
    pub fn answer_to<'a>(&'a self, read: &'a Key) -> impl Iterator<Item = (&'a Key, &'a Existing)> {
        self.present.range(read..).take_while(move |(key, _)| key.read() == *read)
    }

    /// Takes out the answer to a read that lists attachments by name.
    pub fn take(&mut self, read: &Key) -> Result<Vec<(String, Existing)>, Problem> {
        let named = self.answer_to(read).map(|(key, it)| (key.name.clone(), it.clone()));
        let answer = self.get(read).map(|_| named.collect());
        self.forget(read);
        answer
    }

    /// Drops all that one read has given.
    pub fn forget(&mut self, read: &Key) {
        for key in self.answer_to(read).map(|(key, _)| key.clone()).collect::<Vec<_>>() {
            self.present.remove(&key);
        }
        self.unknown.remove(read);
    }

    /// Returns the keys that could not be read.
    pub fn unread(&self) -> impl Iterator<Item = &Key> {
        self.unknown.keys()
    }

    pub fn routing(&self, alias: &str) -> Option<&Routing> {
        let existing = self.present.get(&Key::of(Some(alias), Kind::Alias))?;
        let Attachment::Alias(routing) = &existing.value else {
            return None;
        };
        Some(routing)
    }

    /// Says why an alias's provisioned concurrency is not ready, if it is not.
    pub fn warming(&self, alias: &str) -> Option<&Problem> {
        self.present.get(&Key::of(Some(alias), Kind::ProvisionedConcurrency))?.trouble.as_ref()
    }

    /// Returns the version that has an alias's traffic, apart from a canary's share. While AWS
    /// warms up another one, the alias points to that, and a weight of 1 keeps the traffic here.
    pub fn stable_version(&self, alias: &str) -> Option<&str> {
        match self.routing(alias)? {
            Routing { weighted: Some((old, 1.0)), .. } if self.warming(alias).is_some() => {
                Some(old)
            }
            routing => Some(&routing.version),
        }
    }
}

impl Kind {
    /// Whether the answer to GetFunction has it, so that it needs no read of its own.
    pub fn comes_with_function(self) -> bool {
        matches!(self, Self::Tag | Self::ReservedConcurrency)
    }

    /// Whether attachments of this kind belong to a layer, or outlive their function.
    pub fn needs_no_function(self) -> bool {
        match self {
            Self::LogGroup | Self::Mapping | Self::MappingTag | Self::LayerPermission => true,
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

/// Separates a mapping's source from a tag's key in a key's name. No tag's key contains it.
const TAG_SEPARATOR: char = '#';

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

    /// Returns the key that stands for all that one read lists together with this attachment.
    pub fn list(&self) -> Self {
        self.tagged_mapping().map_or_else(|| self.named(""), |(mapping, _)| mapping.mapping_tag(""))
    }

    /// Returns the key that stands for the one call that reads this attachment.
    pub fn read(&self) -> Self {
        match self.kind {
            Kind::Permission | Kind::Mapping | Kind::MappingTag | Kind::LayerPermission => {
                self.list()
            }
            Kind::LogGroup
            | Kind::Alias
            | Kind::CodeSigning
            | Kind::RuntimeManagement
            | Kind::Recursion
            | Kind::Tag
            | Kind::ReservedConcurrency
            | Kind::ProvisionedConcurrency
            | Kind::Scaling
            | Kind::InvokeConfig
            | Kind::Url => self.clone(),
        }
    }

    /// Returns the key of `kind` that has the same qualifier, and no name.
    pub fn sibling(&self, kind: Kind) -> Self {
        Self::of(self.qualifier.as_deref(), kind)
    }

    /// Whether the name still contains the `$(…)` of a reference that has no value yet.
    pub fn is_placeholder(&self) -> bool {
        self.name.contains("$(")
    }

    /// Returns the key of one of this mapping's tags.
    pub fn mapping_tag(&self, tag: &str) -> Self {
        self.sibling(Kind::MappingTag).named(&format!("{}{TAG_SEPARATOR}{tag}", self.name))
    }

    /// Returns the mapping and the tag's key, if this key is from [`Self::mapping_tag`].
    pub fn tagged_mapping(&self) -> Option<(Self, &str)> {
        if self.kind != Kind::MappingTag {
            return None;
        }
        let (source, tag) = self.name.rsplit_once(TAG_SEPARATOR)?;
        Some((self.sibling(Kind::Mapping).named(source), tag))
    }

    /// Returns this attachment's path, given which `entry` of its field declares it. An empty
    /// `entry` means the whole field.
    pub fn path(&self, entry: &str) -> String {
        let field = match entry {
            "" => self.kind.field().to_owned(),
            _ => format!("{}[{entry}]", self.kind.field()),
        };
        let Some(alias) = &self.qualifier else {
            return field;
        };
        match self.kind {
            // Its qualifier is a layer's version, which the spec does not name.
            Kind::LayerPermission => field,
            Kind::Alias => format!("aliases[{alias}]"),
            Kind::LogGroup
            | Kind::CodeSigning
            | Kind::RuntimeManagement
            | Kind::Recursion
            | Kind::Tag
            | Kind::ReservedConcurrency
            | Kind::ProvisionedConcurrency
            | Kind::Scaling
            | Kind::InvokeConfig
            | Kind::Url
            | Kind::Permission
            | Kind::Mapping
            | Kind::MappingTag => format!("aliases[{alias}].{field}"),
        }
    }

    /// Returns the claim on this attachment, which the spec declares at `path`. The claim has the
    /// name as its `id` only where the path does not give it.
    pub fn claim(&self, path: &str) -> Claim {
        let needs_id = !self.name.is_empty() && self.path(&self.name) != path;
        Claim { path: path.into(), id: needs_id.then(|| self.name.clone()) }
    }

    /// Returns the key of a claim, or `None` for a claim that only a later release understands.
    pub fn from_claim(claim: &Claim) -> Option<Self> {
        let in_alias = claim.path.strip_prefix("aliases[").and_then(|rest| rest.split_once(']'));
        let (qualifier, rest) = match in_alias {
            Some((alias, "")) => return Some(Self::of(Some(alias), Kind::Alias)),
            Some((alias, rest)) => (Some(alias), rest.strip_prefix('.')?),
            None => (None, claim.path.as_str()),
        };
        // The statements of a public URL are declared by the URL.
        let rest = rest.strip_prefix("url.").unwrap_or(rest);
        let (field, entry) = match rest.split_once('[') {
            Some((field, entry)) => (field, entry.trim_end_matches(']')),
            None => (rest, ""),
        };
        let mut kind = Kind::iter().find(|kind| kind.field() == field)?;
        if kind == Kind::Mapping && entry.contains("].tags[") {
            kind = Kind::MappingTag;
        }
        let name = claim.id.as_deref().unwrap_or(entry);
        Some(Self::of(qualifier, kind).named(name))
    }
}

/// Returns the `name` of a path that is `list[name]`.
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
