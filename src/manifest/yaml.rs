//! From the bytes of a YAML or JSON file to its documents, with the line of each field.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_saphyr::budget::BudgetBreach;
use serde_saphyr::{Error, Spanned};

use super::document::Document;

const MAX_DEPTH: usize = 64;
const MAX_DOCUMENTS: usize = 50_000;
const MAX_NODES: usize = 2_000_000;
const MAX_ALIASES: usize = 50_000;

/// Why a file cannot be used: a line, which is 0 if it is not known, and what is wrong there.
pub type FileError = (u64, String);

pub fn parse(file: &str, bytes: &[u8]) -> Result<Vec<Document>, FileError> {
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH,
            max_documents: MAX_DOCUMENTS,
            max_nodes: MAX_NODES,
            max_events: 5_000_000,
            max_aliases: MAX_ALIASES,
            max_anchors: MAX_ALIASES,
            max_merge_keys: MAX_ALIASES,
            enforce_alias_anchor_ratio: false,
        },
        // As kubectl reads them: 0644 is octal, and a bare "on" is true.
        legacy_octal_numbers: true,
        // A snippet could show a Secret.
        with_snippet: false,
    };
    let text = decode(bytes)?;
    let roots: Vec<Spanned<Node>> = serde_saphyr::from_multiple_with_options(&text, options)
        .map_err(|error| locate(&error, &text))?;
    let mut documents = Vec::new();
    for root in roots {
        flatten(file, root, &mut documents)?;
    }
    Ok(documents)
}

/// Finds the line and the likely cause of a parser's error. That is a no-break space if there is
/// one at or before the error, as in text that was pasted from a web page.
fn locate(error: &Error, text: &str) -> FileError {
    let line = error.location().map_or(0, |location| location.line());
    let mut numbered = (1..=line).zip(text.lines());
    match numbered.find(|(_, text)| text.starts_with('\u{a0}') || text.contains(":\u{a0}")) {
        Some((line, _)) => (line, "has a no-break space: write a plain space".into()),
        None => (line, explain(error)),
    }
}

#[expect(
    clippy::wildcard_enum_match_arm,
    reason = "the parser's enums are large, and a general message suits the rest"
)]
fn explain(error: &Error) -> String {
    let expands = || {
        "has aliases that expand to too much: look for anchors made of aliases, and write them out"
            .into()
    };
    match error {
        Error::AliasError { error, .. } => explain(error),
        Error::AliasReplayCounterOverflow { .. }
        | Error::AliasReplayLimitExceeded { .. }
        | Error::AliasExpansionLimitExceeded { .. }
        | Error::AliasReplayStackDepthExceeded { .. } => expands(),
        Error::DuplicateMappingKey { .. } => {
            "has a key twice: remove one, or put --- between two objects".into()
        }
        Error::Budget { breach, .. } => match breach {
            BudgetBreach::Depth { .. } => format!(
                "nests deeper than {MAX_DEPTH} levels: look for a bracket that is not closed"
            ),
            BudgetBreach::Documents { .. } => {
                format!("has over {MAX_DOCUMENTS} documents: split it")
            }
            BudgetBreach::Aliases { .. }
            | BudgetBreach::Anchors { .. }
            | BudgetBreach::MergeKeys { .. } => {
                format!("has over {MAX_ALIASES} anchors or aliases: split it")
            }
            BudgetBreach::RecordedAnchorEvents { .. }
            | BudgetBreach::RecordedAnchorBytes { .. } => expands(),
            _ => format!(
                "holds over {MAX_NODES} values or 64 MiB of text, with its aliases expanded: \
                 split it"
            ),
        },
        _ => format!("is not YAML or JSON that can be read: {error}"),
    }
}

/// Decodes UTF-8, or UTF-16 as PowerShell writes it.
fn decode(bytes: &[u8]) -> Result<String, FileError> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, rest) = bytes.as_chunks::<2>();
        let text = String::from_utf16(&pairs.iter().copied().map(unit).collect::<Vec<_>>());
        text.ok()
            .filter(|text| rest.is_empty() && !text.contains('\0'))
            .ok_or((0, "is neither UTF-8 nor UTF-16: save it as UTF-8".to_owned()))
    };
    let text = match bytes {
        [0xFF, 0xFE, ..] | [(1..), 0, ..] => utf16(bytes, u16::from_le_bytes)?,
        [0xFE, 0xFF, ..] | [0, (1..), ..] => utf16(bytes, u16::from_be_bytes)?,
        _ => String::from_utf8(bytes.into()).map_err(|error| {
            let before = bytes.iter().take(error.utf8_error().valid_up_to());
            (
                before.fold(1, |line, byte| line + u64::from(*byte == b'\n')),
                "is not UTF-8: save it as UTF-8".to_owned(),
            )
        })?,
    };
    // Files that were joined have a byte order mark at the start of each.
    Ok(separate_json_stream(text.trim_start_matches('\u{feff}').replace("\n\u{feff}", "\n")))
}

/// Puts `---` between JSON objects that follow one another, as jq prints them. Line numbers stay
/// the same.
fn separate_json_stream(text: String) -> String {
    let is_a_stream = text.starts_with('{')
        && serde_json::Deserializer::from_str(&text)
            .into_iter::<IgnoredAny>()
            .all(|value| value.is_ok());
    if is_a_stream { text.replace("}\n{", "}\n--- {").replace("}\r\n{", "}\n--- {") } else { text }
}

/// Adds the object at `root` to `documents`, or each item if it is a sequence or a `List`.
fn flatten(
    file: &str,
    root: Spanned<Node>,
    documents: &mut Vec<Document>,
) -> Result<(), FileError> {
    let line = root.referenced.line();
    let items = match root.value {
        Node::Scalar(Value::Null) => return Ok(()),
        Node::Scalar(_) => {
            return Err((
                line,
                "is a bare value, and no object: start it with apiVersion and kind".into(),
            ));
        }
        Node::List(items) => items,
        Node::Map(mut members) => {
            let Some(items) = position_of_list_items(&members) else {
                let mut lines = BTreeMap::from([(String::new(), line)]);
                let object = Node::Map(members).into_value("", &mut lines);
                documents.push(Document { file: file.into(), lines, ..Document::new(object) });
                return Ok(());
            };
            vec![members.swap_remove(items).1]
        }
    };
    items.into_iter().try_for_each(|item| flatten(file, item, documents))
}

/// Returns where `items` is among an object's members, if the object is a `List` of objects.
fn position_of_list_items(members: &[(Spanned<String>, Spanned<Node>)]) -> Option<usize> {
    let is_a_list = members.iter().any(|(key, node)| {
        let Node::Scalar(Value::String(text)) = &node.value else { return false };
        key.value == "kind" && text.ends_with("List")
    });
    if !is_a_list {
        return None;
    }
    members.iter().position(|(key, node)| key.value == "items" && node.value.has_only_objects())
}

/// A JSON value in which every key and item knows its line.
enum Node {
    Scalar(Value),
    List(Vec<Spanned<Node>>),
    Map(Vec<(Spanned<String>, Spanned<Node>)>),
}

impl Node {
    fn has_only_objects(&self) -> bool {
        match self {
            Self::List(items) => items.iter().all(|item| matches!(item.value, Self::Map(_))),
            Self::Scalar(value) => value.is_null(),
            Self::Map(_) => false,
        }
    }

    /// Converts to plain JSON, and records the line of each field under `path` in `lines`.
    fn into_value(self, path: &str, lines: &mut BTreeMap<String, u64>) -> Value {
        let mut child = |path: String, line, node: Self| {
            let value = node.into_value(&path, lines);
            lines.insert(path, line);
            value
        };
        match self {
            Self::Scalar(value) => value,
            Self::List(items) => {
                let items = items.into_iter().enumerate();
                items
                    .map(|(index, item)| {
                        child(format!("{path}[{index}]"), item.referenced.line(), item.value)
                    })
                    .collect()
            }
            Self::Map(members) => (members.into_iter())
                .map(|(key, node)| {
                    let value = child(join(path, &key.value), key.referenced.line(), node.value);
                    (key.value, value)
                })
                .collect(),
        }
    }
}

pub fn join(path: &str, key: &str) -> String {
    if path.is_empty() { key.into() } else { format!("{path}.{key}") }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyNode)
    }
}

struct AnyNode;

macro_rules! scalars {
    ($($method:ident: $type:ty),+) => {
        $(fn $method<E>(self, value: $type) -> Result<Node, E> {
            Ok(Node::Scalar(value.into()))
        })+
    };
}

impl<'de> Visitor<'de> for AnyNode {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value that JSON can hold")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_str: &str);

    /// As with kubectl, 30.0 is 30.
    fn visit_f64<E>(self, value: f64) -> Result<Node, E> {
        Ok(Node::Scalar(value.to_string().parse::<i64>().map_or(value.into(), Value::from)))
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Scalar(Value::Null))
    }

    fn visit_none<E>(self) -> Result<Node, E> {
        Ok(Node::Scalar(Value::Null))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Node, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Node::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Node, A::Error> {
        std::iter::from_fn(|| members.next_entry().transpose())
            .collect::<Result<_, _>>()
            .map(Node::Map)
    }
}
