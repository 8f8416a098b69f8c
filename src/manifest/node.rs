//! A JSON value in which every field and item knows its line.
//!
//! All of a command's input is held in this form, which takes a fraction of the memory of a
//! [`Value`]. An object becomes a `Value` only while it is being looked at.

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Number, Value};
use serde_saphyr::Spanned;

pub struct Node {
    /// For a field, the line of its key. It is 0 if the node did not come from a file.
    pub line: u64,
    pub content: Content,
}

pub enum Content {
    Null,
    Bool(bool),
    Number(Number),
    Text(Box<str>),
    List(Box<[Node]>),
    Map(Box<[(Box<str>, Node)]>),
}

/// What becomes of a key that has no value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nulls {
    Keep,
    Drop,
}

impl Node {
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.members().iter().find(|(name, _)| **name == *key).map(|(_, node)| node)
    }

    pub fn members(&self) -> &[(Box<str>, Self)] {
        if let Content::Map(members) = &self.content { members } else { &[] }
    }

    pub fn items(&self) -> &[Self] {
        if let Content::List(items) = &self.content { items } else { &[] }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.content, Content::Null)
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Content::Text(text) = &self.content { Some(text) } else { None }
    }

    /// Follows a path such as `spec.env[0].name` as far as it leads. Also returns whether that was
    /// to its end.
    pub fn follow(&self, path: &str) -> (&Self, bool) {
        match self.first_step(path) {
            Some((child, rest)) => child.follow(rest),
            None => (self, path.is_empty()),
        }
    }

    fn first_step<'a>(&self, path: &'a str) -> Option<(&Self, &'a str)> {
        if let Content::List(items) = &self.content {
            let (index, rest) = path.strip_prefix('[')?.split_once(']')?;
            return Some((items.get(index.parse::<usize>().ok()?)?, rest));
        }
        // A key may itself have a '.', so the longest key that fits is the one that is meant.
        let path = path.strip_prefix('.').unwrap_or(path);
        self.members()
            .iter()
            .filter(|(key, _)| !key.is_empty())
            .filter_map(|(key, child)| Some((child, path.strip_prefix(&**key)?)))
            .filter(|(_, rest)| rest.is_empty() || rest.starts_with(['.', '[']))
            .min_by_key(|(_, rest)| rest.len())
    }

    /// Sets the fields of `fields`, at any depth, and keeps the others. New ones get this line.
    pub fn merge(&mut self, fields: &Value) {
        let Value::Object(fields) = fields else {
            self.content = Self::from(fields).content;
            return;
        };
        let content = std::mem::replace(&mut self.content, Content::Null);
        let mut members = if let Content::Map(members) = content { members.into() } else { vec![] };
        for (name, field) in fields {
            if let Some((_, member)) = members.iter_mut().find(|(key, _)| **key == **name) {
                member.merge(field);
            } else {
                let mut member = Self { line: self.line, content: Content::Null };
                member.merge(field);
                members.push((name.as_str().into(), member));
            }
        }
        self.content = Content::Map(members.into());
    }

    /// Returns the size as compact JSON, not counting escapes.
    pub fn json_bytes(&self) -> usize {
        match &self.content {
            Content::Null | Content::Bool(_) => 4,
            Content::Number(_) => 1,
            Content::Text(text) => text.len() + 2,
            Content::List(items) => {
                1 + items.iter().map(|item| item.json_bytes() + 1).sum::<usize>()
            }
            Content::Map(members) => {
                1 + members
                    .iter()
                    .map(|(key, node)| key.len() + 4 + node.json_bytes())
                    .sum::<usize>()
            }
        }
    }

    pub fn to_value(&self, nulls: Nulls) -> Value {
        match &self.content {
            Content::Null => Value::Null,
            Content::Bool(value) => Value::Bool(*value),
            Content::Number(number) => Value::Number(number.clone()),
            Content::Text(text) => Value::from(&**text),
            Content::List(items) => items.iter().map(|item| item.to_value(nulls)).collect(),
            Content::Map(members) => {
                let mut map = Map::with_capacity(members.len());
                for (key, node) in members {
                    if nulls == Nulls::Keep || !node.is_null() {
                        // The API server keeps those in the condition of a role's statement.
                        let nulls = if &**key == "condition" { Nulls::Keep } else { nulls };
                        map.insert(key.to_string(), node.to_value(nulls));
                    }
                }
                Value::Object(map)
            }
        }
    }
}

impl From<&Value> for Node {
    fn from(value: &Value) -> Self {
        let content = match value {
            Value::Null => Content::Null,
            Value::Bool(value) => Content::Bool(*value),
            Value::Number(number) => Content::Number(number.clone()),
            Value::String(text) => Content::Text(text.as_str().into()),
            Value::Array(items) => Content::List(items.iter().map(Self::from).collect()),
            Value::Object(members) => Content::Map(
                members.iter().map(|(key, member)| (key.as_str().into(), member.into())).collect(),
            ),
        };
        Self { line: 0, content }
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let spanned = Spanned::<Content>::deserialize(deserializer)?;
        Ok(Self { line: spanned.referenced.line(), content: spanned.value })
    }
}

impl<'de> Deserialize<'de> for Content {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyContent)
    }
}

struct AnyContent;

impl<'de> Visitor<'de> for AnyContent {
    type Value = Content;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value that JSON can hold")
    }

    fn visit_bool<E>(self, value: bool) -> Result<Content, E> {
        Ok(Content::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Content, E> {
        Ok(Content::Number(value.into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Content, E> {
        Ok(Content::Number(value.into()))
    }

    /// As with kubectl, 30.0 is 30.
    fn visit_f64<E>(self, value: f64) -> Result<Content, E> {
        let whole = value.to_string().parse::<i64>().ok().map(Number::from);
        Ok(whole.or(Number::from_f64(value)).map_or(Content::Null, Content::Number))
    }

    fn visit_str<E>(self, value: &str) -> Result<Content, E> {
        Ok(Content::Text(value.into()))
    }

    fn visit_string<E>(self, value: String) -> Result<Content, E> {
        Ok(Content::Text(value.into()))
    }

    fn visit_unit<E>(self) -> Result<Content, E> {
        Ok(Content::Null)
    }

    fn visit_none<E>(self) -> Result<Content, E> {
        Ok(Content::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Content, A::Error> {
        let mut items = Vec::with_capacity(1);
        while let Some(item) = access.next_element()? {
            items.push(item);
        }
        Ok(Content::List(items.into()))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Content, A::Error> {
        let mut members = Vec::with_capacity(1);
        while let Some((key, content)) = access.next_entry::<Spanned<String>, _>()? {
            members.push((key.value.into(), Node { line: key.referenced.line(), content }));
        }
        Ok(Content::Map(members.into()))
    }
}
