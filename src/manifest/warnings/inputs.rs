//! Names of other objects, and of their keys, that the input shows to be wrong.
//!
//! An object that the input lacks may well be in the cluster, so its absence alone is no warning.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use crate::manifest::admission::is_too_large;
use crate::manifest::document::Document;
use crate::manifest::files::Files;
use crate::manifest::findings::Findings;
use crate::manifest::mentions::{self, Mention, Takes};
use crate::manifest::spelling::{MAX_NAME_BYTES, Names};

/// kustomize ends a generated name with '-' and ten of these.
const HASH_ALPHABET: &str = "2456789bcdfghkmt";
const HASH_LENGTH: usize = 10;

/// How many parts at each end of an object's name may be an overlay's prefix or suffix.
const MAX_AFFIX_PARTS: usize = 3;

const TELL_KUSTOMIZE: &str = "write that, or add lambda-operator's kustomize component";

pub struct Inputs<'a> {
    files: &'a Files,
    /// By kind and namespace.
    groups: HashMap<(String, &'a str), Group<'a>>,
}

/// The objects of one kind in one namespace. A *stem* is a name without kustomize's hash.
#[derive(Default)]
struct Group<'a> {
    /// The names of those that are in the input, or that something in the input makes.
    present: HashSet<&'a str>,
    by_stem: HashMap<&'a str, &'a str>,
    stems: Names,
    /// The names that any spec mentions.
    mentioned: HashSet<String>,
}

impl<'a> Inputs<'a> {
    pub fn new(files: &'a Files) -> Self {
        let mut inputs = Self { files, groups: HashMap::new() };
        for document in &files.documents {
            let namespace = document.namespace(&files.namespace);
            // It is a fault, and would be hashed once for each mention.
            if namespace.len() > MAX_NAME_BYTES {
                continue;
            }
            inputs.add(document.kind(), namespace, document.name());
            for (kind, name) in made_by(document) {
                inputs.add(kind, namespace, name);
            }
            if document.own_kind().is_some() && !is_too_large(document) {
                for Mention { id, .. } in mentions::of(&document.spec()) {
                    let group = inputs.groups.entry(group_key(id.kind, namespace)).or_default();
                    group.mentioned.insert(id.name.into());
                }
            }
        }
        inputs
    }

    fn add(&mut self, kind: &str, namespace: &'a str, name: &'a str) {
        if !name.is_empty() {
            let group = self.groups.entry(group_key(kind, namespace)).or_default();
            group.present.insert(name);
            group.by_stem.insert(stem(name), name);
            group.stems.insert(stem(name));
        }
    }

    pub fn check(&self, document: &Document, spec: &Value, warnings: &mut Findings) {
        let namespace = document.namespace(&self.files.namespace);
        if namespace.len() > MAX_NAME_BYTES || document.name().len() > MAX_NAME_BYTES {
            return;
        }
        for mention in mentions::of(spec) {
            let Mention { id, field, .. } = &mention;
            let Some(group) = self.groups.get(&group_key(id.kind, namespace)) else { continue };
            if warnings.is_full() || id.name.len() > MAX_NAME_BYTES {
                return;
            }
            if group.present.contains(id.name) {
                self.check_key(namespace, &mention, warnings);
            } else if self.has_a_generated_name(namespace, id.name) {
                let message = format!(
                    "the input has no {} {}, but a generated ConfigMap of that name: give the two \
                     different names, as kustomize matches a reference by name alone",
                    id.kind, id.name
                );
                warnings.add(format!("{field}.name"), message);
            } else if let Some(advice) = group.advice(id.name, document.name()) {
                let message = format!("the input has no {} {}{advice}", id.kind, id.name);
                warnings.add(format!("{field}.name"), message);
            }
        }
    }

    /// Whether the input has a ConfigMap of this name that kustomize has generated.
    fn has_a_generated_name(&self, namespace: &str, name: &str) -> bool {
        let maps = self.groups.get(&group_key("ConfigMap", namespace));
        stem(name) != name && maps.is_some_and(|maps| maps.present.contains(name))
    }

    fn check_key(&self, namespace: &str, mention: &Mention, warnings: &mut Findings) {
        let (key, field) = match mention.takes {
            Takes::Variable(key) => (key, "key"),
            Takes::Value(key) => (key, "fieldPath"),
            Takes::Variables(_) | Takes::Field | Takes::Whole => return,
        };
        let Some(input) = mention.input() else { return };
        let Ok(Some(content)) = self.files.content(namespace, &input) else { return };
        // One with no keys at all is there for another controller to fill.
        if content.has_key(key) || content.keys().is_empty() {
            return;
        }
        let advice = match content.keys().likely(key) {
            Some(meant) => format!("did you mean {meant}?"),
            None if mention.optional => return,
            None => "add it, or the function will wait for it".into(),
        };
        let message = format!("{input} in the input has no key {key}: {advice}");
        warnings.add(format!("{}.{field}", mention.field), message);
    }
}

impl Group<'_> {
    /// Returns the end of the warning for a `name` that is not present, which `owner` mentions.
    fn advice(&self, name: &str, owner: &str) -> Option<String> {
        if let Some(renamed) = self.by_stem.get(stem(name)) {
            return Some(format!(", but it has {renamed}: {TELL_KUSTOMIZE}"));
        }
        if let Some(renamed) = self.affixed(name, owner) {
            return Some(format!(", but it has {renamed}: if that is meant, {TELL_KUSTOMIZE}"));
        }
        if let Some(meant) = self.stems.likely(stem(name)) {
            return Some(format!(": did you mean {}?", self.by_stem.get(meant.as_str())?));
        }
        (stem(name) != name).then(|| {
            ", and kustomize generates such a name anew for each content: write the generator's \
             name, and add lambda-operator's kustomize component"
                .into()
        })
    }

    /// Finds the object that an overlay gave the same prefix or suffix as `owner`, and that no spec
    /// mentions by its new name.
    fn affixed(&self, name: &str, owner: &str) -> Option<&str> {
        let prefixes = owner.match_indices('-').filter_map(|(at, _)| owner.get(..=at));
        let suffixes = || owner.rmatch_indices('-').filter_map(|(at, _)| owner.get(at..));
        for prefix in prefixes.take(MAX_AFFIX_PARTS).chain([""]) {
            for suffix in suffixes().take(MAX_AFFIX_PARTS).chain([""]) {
                if let Some(renamed) = self.by_stem.get(format!("{prefix}{name}{suffix}").as_str())
                    && !self.mentioned.contains(*renamed)
                {
                    return Some(renamed);
                }
            }
        }
        None
    }
}

fn group_key<'a>(kind: &str, namespace: &'a str) -> (String, &'a str) {
    (kind.into(), if kind == "AWSAccount" { "" } else { namespace })
}

/// Lists the Secrets and ConfigMaps that a controller makes for an object of the input.
fn made_by(document: &Document) -> Vec<(&'static str, &str)> {
    match document.kind() {
        "LambdaFunction" => {
            vec![("ConfigMap", document.text(&["spec", "outputs", "configMapName"]))]
        }
        "Certificate" => vec![("Secret", document.text(&["spec", "secretName"]))],
        "SealedSecret" | "ExternalSecret" => vec![
            ("Secret", document.name()),
            ("Secret", document.text(&["spec", "target", "name"])),
        ],
        _ => Vec::new(),
    }
}

fn stem(name: &str) -> &str {
    let is_a_hash = |text: &str| {
        text.len() == HASH_LENGTH
            && text.chars().all(|c| HASH_ALPHABET.contains(c))
            && text.contains(char::is_alphabetic)
    };
    name.rsplit_once('-').filter(|(_, hash)| is_a_hash(hash)).map_or(name, |(stem, _)| stem)
}
