//! The key of an attachment, its path in the spec, and the claim that ties the two together.

use std::collections::BTreeMap;

use super::kind::Kind;
use crate::api::status::Claim;
use crate::model::wire::kind::WireKind;

/// Identifies one attachment of a function or layer in AWS.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    /// The alias, or for a layer the version, or in a step for an API its id. `None` is the
    /// unqualified function.
    pub qualifier: Option<String>,
    pub kind: Kind,
    /// What tells it from others of its kind: a tag's key, a statement's id, a mapping's source, a
    /// log group's name, the version that is scaled. Empty if there can be only one.
    pub name: String,
}

/// The path under which each key was claimed.
pub type Claims = BTreeMap<Key, String>;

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
            | Kind::Url
            | Kind::ScheduleRole
            | Kind::Wire(_)
            | Kind::OfApi(_) => self.clone(),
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
            // Its qualifier is a layer's version or an API's id, which the spec does not name.
            Kind::LayerPermission | Kind::OfApi(_) => field,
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
            | Kind::MappingTag
            | Kind::ScheduleRole
            | Kind::Wire(_) => format!("aliases[{alias}].{field}"),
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
        // A statement may be declared by a public URL, or by a wire.
        let of_a_wire = WireKind::in_path(rest).and_then(|_| Some(rest.split_once("].")?.1));
        let rest = of_a_wire.or(rest.strip_prefix("url.")).unwrap_or(rest);
        let (field, entry) = match rest.split_once('[') {
            Some((field, entry)) => (field, entry.trim_end_matches(']')),
            None => (rest, ""),
        };
        let mut kind = Kind::all().find(|kind| kind.field() == field)?;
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
            (Key::of(None, Kind::ScheduleRole), "scheduleRole", None),
            (
                live(Kind::Wire(WireKind::Route)).named("a1 GET /a/{}"),
                "aliases[live].httpRoutes[get]",
                Some("a1 GET /a/{}"),
            ),
            (
                live(Kind::Permission).named("s"),
                "aliases[live].httpRoutes[get].permissions[s]",
                Some("s"),
            ),
        ] {
            let claim = Claim { path: path.into(), id: id.map(Into::into) };
            assert_eq!(key.claim(path), claim);
            assert_eq!(Key::from_claim(&claim), Some(key));
        }
        assert_eq!(Key::from_claim(&Claim { path: "later[thing]".into(), id: None }), None);
    }
}
