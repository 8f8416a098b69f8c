//! Reads a bucket's notification document. An *entry* is an element directly below its root.

use roxmltree::{Document, Node};
use serde_json::{Value, json};

/// The element of each kind of entry that has a destination, the element with that destination's
/// ARN, and its service.
const KINDS: [(&str, &str, &str); 3] = [
    ("CloudFunctionConfiguration", "CloudFunction", "lambda"),
    ("QueueConfiguration", "Queue", "sqs"),
    ("TopicConfiguration", "Topic", "sns"),
];

#[derive(Clone, Copy)]
pub struct Entry<'a>(pub Node<'a, 'a>);

pub fn entries<'a>(document: &'a Document) -> impl Iterator<Item = Entry<'a>> {
    document.root_element().children().filter(Node::is_element).map(Entry)
}

pub fn children<'a>(node: Node<'a, 'a>, name: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.children().filter(move |child| child.tag_name().name() == name)
}

/// The text of the first child of this name, if there is one.
pub fn child_text<'a>(node: Node<'a, 'a>, name: &'a str) -> Option<&'a str> {
    children(node, name).next().map(|child| child.text().unwrap_or_default())
}

impl<'a> Entry<'a> {
    pub fn kind(self) -> &'a str {
        self.0.tag_name().name()
    }

    /// The element that has the destination's ARN, and its service. None for the EventBridge flag,
    /// and for an entry that the fake does not know.
    pub fn destination(self) -> Option<(&'static str, &'static str)> {
        let (_, element, service) = KINDS.iter().find(|(kind, ..)| *kind == self.kind())?;
        Some((element, service))
    }

    pub fn id(self) -> Option<&'a str> {
        child_text(self.0, "Id")
    }

    pub fn arn(self) -> Option<&'a str> {
        child_text(self.0, self.destination()?.0)
    }

    pub fn events(self) -> impl Iterator<Item = &'a str> {
        children(self.0, "Event").map(|event| event.text().unwrap_or_default())
    }

    pub fn filter_rules(self) -> impl Iterator<Item = Node<'a, 'a>> {
        let keys = children(self.0, "Filter").flat_map(|filter| children(filter, "S3Key"));
        keys.flat_map(|key| children(key, "FilterRule"))
    }

    /// The values of the filter's rules of this name, whose case does not matter.
    pub fn filter_values(self, name: &str) -> impl Iterator<Item = &'a str> {
        let is_named = move |rule: &Node| {
            child_text(*rule, "Name").is_some_and(|it| it.eq_ignore_ascii_case(name))
        };
        self.filter_rules()
            .filter(is_named)
            .map(|rule| child_text(rule, "Value").unwrap_or_default())
    }

    /// Whether one event on one key could set off both, whatever their destinations.
    pub fn overlaps(self, other: Self) -> bool {
        let either = |name, covers: fn(&str, &str) -> bool| {
            let [a, b] = [self, other].map(|it| it.filter_values(name).next().unwrap_or_default());
            covers(a, b) || covers(b, a)
        };
        let covers = |a: &str, b: &str| a.strip_suffix('*').map_or(a == b, |it| b.starts_with(it));
        self.events().any(|a| other.events().any(|b| covers(a, b) || covers(b, a)))
            && either("Prefix", |a, b| a.starts_with(b))
            && either("Suffix", |a, b| a.ends_with(b))
    }

    pub fn view(self) -> Value {
        json!({
            "Kind": self.kind(),
            "Id": self.id(),
            "Arn": self.arn(),
            "Events": self.events().collect::<Vec<_>>(),
            "Prefix": self.filter_values("Prefix").next(),
            "Suffix": self.filter_values("Suffix").next(),
        })
    }
}
