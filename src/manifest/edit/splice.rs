//! The replacements in a file's text that set some fields, written in the style of their
//! neighbours.

use std::ops::Range;

use serde_json::Value;
use serde_saphyr::granit_parser::ScalarStyle;

use super::layout::{Member, Placed, Shape};

const USUAL_INDENT: usize = 2;

/// What a part of an object is now, and what it is to be.
type Values<'a> = (&'a Value, &'a Value);

pub struct Splicer<'a> {
    text: &'a str,
    replacements: Vec<(Range<usize>, String)>,
}

impl<'a> Splicer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, replacements: Vec::new() }
    }

    pub fn merge(&mut self, object: &Placed, fields: &Value, values: Values) {
        self.merge_map(object, None, fields, values);
    }

    pub fn finish(mut self) -> String {
        self.replacements.sort_by_key(|(range, _)| range.start);
        let mut edited = String::new();
        let mut copied = 0;
        for (range, replacement) in &self.replacements {
            edited.extend([self.slice(copied..range.start), replacement]);
            copied = range.end;
        }
        edited + self.slice(copied..self.text.len())
    }

    /// `map` is the value of `parent`, unless it is the object itself.
    fn merge_map(&mut self, map: &Placed, parent: Option<&Placed>, fields: &Value, values: Values) {
        let Shape::Map { members, is_in_braces } = &map.shape else { return };
        let mut missing = Vec::new();
        for (name, field) in fields.as_object().into_iter().flatten() {
            let [now, wanted] = [values.0, values.1].map(|it| it.get(name).unwrap_or(&Value::Null));
            match map.member(name) {
                Some(Member { key, value }) if matches!(value.shape, Shape::Map { .. }) => {
                    self.merge_map(value, Some(key), field, (now, wanted));
                }
                // An alias of a map is written out even if it is right, as its anchor may change.
                Some(_) if now == wanted && !wanted.is_object() => {}
                // A whole spec is not written out.
                Some(member) if parent.is_some() => self.replace(member, wanted),
                Some(_) => {}
                None => missing.push((name.as_str(), wanted)),
            }
        }
        match parent {
            _ if missing.is_empty() => {}
            Some(parent) if *is_in_braces => self.add_in_braces(map, members, parent, &missing),
            Some(parent) => self.add_lines(members, parent, &missing),
            None => {}
        }
    }

    fn replace(&mut self, Member { key, value }: &Member, wanted: &Value) {
        let written = match (&value.shape, wanted) {
            (Shape::Scalar(_, ScalarStyle::DoubleQuoted), Value::String(_)) => wanted.to_string(),
            (Shape::Scalar(_, ScalarStyle::SingleQuoted), Value::String(text)) => {
                format!("'{}'", text.replace('\'', "''"))
            }
            _ => inline(wanted, self.is_json(key)),
        };
        // A value that is left out has no place of its own.
        if value.range.is_empty() || self.slice(value.range.clone()) == ":" {
            let colon = self.slice(key.range.end..self.text.len()).find(':').unwrap_or_default();
            self.insert(key.range.end + colon + 1, format!(" {written}"));
        } else {
            self.replacements.push((value.range.clone(), written));
        }
    }

    /// Adds members to a map such as `{a: 1}`. If it has a line for each member they go first, as
    /// the last line would otherwise need a comma.
    fn add_in_braces(
        &mut self,
        map: &Placed,
        members: &[Member],
        parent: &Placed,
        missing: &[(&str, &Value)],
    ) {
        let written = inline_members(missing.iter().copied(), self.is_json(parent));
        let Some((first, last)) = members.first().zip(members.last()) else {
            return self.insert(map.range.start + 1, written);
        };
        let start = first.key.range.start;
        let indent = self.before_in_line(start);
        if indent.trim().is_empty() {
            self.insert(start, format!("{written},{}{indent}", self.line_end(start).1));
        } else {
            self.insert(last.value.range.end, format!(", {written}"));
        }
    }

    /// Adds lines after the last member that takes one line, or else under the map's own key. Where
    /// a longer member ends, and whose a comment after it is, cannot be told as surely.
    fn add_lines(&mut self, members: &[Member], parent: &Placed, missing: &[(&str, &Value)]) {
        let Some(first) = members.first() else { return };
        let takes_one_line = |member: &&Member| {
            let is_a_block = matches!(
                member.value.shape,
                Shape::Scalar(_, ScalarStyle::Literal | ScalarStyle::Folded)
            );
            !is_a_block && member.value.range.end <= self.line_end(member.key.range.start).0
        };
        let after = members.iter().rfind(takes_one_line).map_or(parent, |member| &member.key);
        let (end, line_break) = self.line_end(after.range.start);
        let [indent, outer] =
            [&first.key, parent].map(|it| self.before_in_line(it.range.start).len());
        let step = indent.checked_sub(outer).filter(|step| *step > 0).unwrap_or(USUAL_INDENT);
        let lines = block(missing.iter().copied(), indent, step);
        self.insert(end, lines.iter().flat_map(|line| [line_break, line]).collect());
    }

    fn insert(&mut self, at: usize, text: String) {
        self.replacements.push((at..at, text));
    }

    fn is_json(&self, key: &Placed) -> bool {
        self.slice(key.range.clone()).starts_with('"')
    }

    fn slice(&self, range: Range<usize>) -> &'a str {
        self.text.get(range).unwrap_or_default()
    }

    fn before_in_line(&self, at: usize) -> &'a str {
        self.slice(0..at).rsplit(['\n', '\r']).next().unwrap_or_default()
    }

    /// Returns where the line of `at` ends, and its line break. A last line may have none, and then
    /// that of the first line is taken.
    fn line_end(&self, at: usize) -> (usize, &'a str) {
        let next_break = |from: usize| {
            let end = from + self.slice(from..self.text.len()).find(['\n', '\r'])?;
            let length = if self.slice(end..end + 2) == "\r\n" { 2 } else { 1 };
            Some((end, self.slice(end..end + length)))
        };
        next_break(at).unwrap_or_else(|| (self.text.len(), next_break(0).map_or("\n", |it| it.1)))
    }
}

type Members<'a> = (&'a str, &'a Value);

fn members_of(map: &serde_json::Map<String, Value>) -> Vec<Members<'_>> {
    map.iter().map(|(name, value)| (name.as_str(), value)).collect()
}

fn block<'a>(
    members: impl IntoIterator<Item = Members<'a>>,
    indent: usize,
    step: usize,
) -> Vec<String> {
    let mut lines = Vec::new();
    for (name, value) in members {
        if let Value::Object(map) = value {
            lines.push(format!("{:indent$}{name}:", ""));
            lines.extend(block(members_of(map), indent + step, step));
        } else {
            lines.push(format!("{:indent$}{name}: {}", "", inline(value, false)));
        }
    }
    lines
}

fn inline(value: &Value, as_json: bool) -> String {
    if let Value::Object(map) = value {
        return format!("{{{}}}", inline_members(members_of(map), as_json));
    }
    value
        .as_str()
        .filter(|text| !as_json && needs_no_quotes(text))
        .map_or(value.to_string(), Into::into)
}

fn inline_members<'a>(members: impl IntoIterator<Item = Members<'a>>, as_json: bool) -> String {
    let written = members.into_iter().map(|(name, value)| {
        format!("{}: {}", inline(&name.into(), as_json), inline(value, as_json))
    });
    written.collect::<Vec<_>>().join(", ")
}

/// A digest or a bucket's name may read as a number, a date or a truth value.
fn needs_no_quotes(text: &str) -> bool {
    let is_simple = text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "._-/".contains(c));
    let may_be_a_number = text.chars().all(|c| c.is_ascii_digit() || "e._-".contains(c));
    let stays_plain = || serde_saphyr::to_string(&text).is_ok_and(|yaml| yaml.trim_end() == text);
    is_simple && !may_be_a_number && stays_plain()
}
