//! Where in a file's text each key and value stands.

use std::ops::Range;

use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle, Span, StructureStyle};

pub struct Placed {
    /// In bytes. A map or a list that is written as a block ends with its last value.
    pub range: Range<usize>,
    pub shape: Shape,
}

pub enum Shape {
    Scalar(String, ScalarStyle),
    Alias,
    List(Vec<Placed>),
    Map { members: Vec<Member>, is_in_braces: bool },
}

pub struct Member {
    pub key: Placed,
    pub value: Placed,
}

impl Placed {
    pub fn member(&self, name: &str) -> Option<&Member> {
        let Shape::Map { members, .. } = &self.shape else { return None };
        members.iter().find(|member| member.key.text() == Some(name))
    }

    pub fn text(&self) -> Option<&str> {
        if let Shape::Scalar(text, _) = &self.shape { Some(text) } else { None }
    }
}

/// Returns the objects of a file, in the order in which they are read.
pub fn objects(text: &str) -> Option<Vec<Placed>> {
    // Files that were joined have a byte order mark at the start of each. It has three bytes.
    let text = text.replace("\n\u{feff}", "\n\n\n\n");
    let events: Result<Vec<_>, _> = Parser::new_from_str(&text).collect();
    let mut events = events.ok()?.into_iter();
    let mut objects = Vec::new();
    while let Some(first) = events.next() {
        if first.0.is_node() {
            flatten(value(first, &mut events)?, &mut objects);
        }
    }
    Some(objects)
}

fn flatten(placed: Placed, objects: &mut Vec<Placed>) {
    let kind = placed.member("kind").and_then(|kind| kind.value.text());
    let is_a_list = kind.is_some_and(|it| it.ends_with("List")) && placed.member("items").is_some();
    match placed.shape {
        Shape::List(items) => items.into_iter().for_each(|item| flatten(item, objects)),
        Shape::Map { members, .. } if is_a_list => {
            let items = members.into_iter().filter(|member| member.key.text() == Some("items"));
            items.for_each(|items| flatten(items.value, objects));
        }
        Shape::Map { .. } | Shape::Alias => objects.push(placed),
        Shape::Scalar(..) => {}
    }
}

/// Reads the value that starts with `event`. An earlier reading has limited its depth.
fn value<'a>(
    (event, span): (Event<'a>, Span),
    rest: &mut impl Iterator<Item = (Event<'a>, Span)>,
) -> Option<Placed> {
    let range = span.byte_range()?;
    if let Some((text, style)) = event.scalar() {
        return Some(Placed { range, shape: Shape::Scalar(text.into(), style) });
    }
    let (Event::MappingStart(style, ..) | Event::SequenceStart(style, ..)) = event else {
        return Some(Placed { range, shape: Shape::Alias });
    };
    let is_in_braces = style == StructureStyle::Flow;
    let mut children: Vec<Placed> = Vec::new();
    let end = loop {
        let (next, span) = rest.next()?;
        if next.is_node() {
            children.push(value((next, span), rest)?);
        } else if matches!(next, Event::MappingEnd | Event::SequenceEnd) {
            let last = children.last().filter(|_| !is_in_braces);
            break last.map_or(span.byte_range()?.start + 1, |last| last.range.end);
        }
    };
    let shape = if matches!(event, Event::SequenceStart(..)) {
        Shape::List(children)
    } else {
        let mut children = children.into_iter();
        let next = || Some(Member { key: children.next()?, value: children.next()? });
        Shape::Map { members: std::iter::from_fn(next).collect(), is_in_braces }
    };
    Some(Placed { range: range.start..end, shape })
}
