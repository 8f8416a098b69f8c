//! A bucket's notification configuration, as the XML that S3 sends.
//!
//! S3 only replaces it whole. The SDK's types would drop whatever they do not know, so the text is
//! edited in place, and all else goes back as it came.

use std::ops::Range;

use roxmltree::Node;

use crate::api::notification::ObjectFilter;
use crate::aws::error::AwsError;

const ROOT: &str = "NotificationConfiguration";
const OF_A_FUNCTION: &str = "CloudFunctionConfiguration";
const EMPTY: &str = "<NotificationConfiguration xmlns=\"http://s3.amazonaws.com/doc/2006-03-01/\">\
                     </NotificationConfiguration>";

#[derive(Clone)]
pub struct Document {
    pub text: String,
    pub entries: Vec<Entry>,
    /// Where a new entry goes: after those of its kind, and before the switch for EventBridge.
    end_of_functions: usize,
}

#[derive(Clone)]
pub struct Entry {
    pub id: String,
    /// The ARN of the function, or empty for another kind of destination.
    pub function: String,
    pub filter: ObjectFilter,
    /// It has an element that this release does not know.
    pub has_more: bool,
    range: Range<usize>,
}

impl Document {
    pub fn parse(text: &str) -> Result<Self, AwsError> {
        let xml = roxmltree::Document::parse(text).map_err(|it| AwsError::without_response(&it))?;
        let root = xml.root_element();
        if !root.has_tag_name(ROOT) {
            return Err(AwsError::unusable(&format!("the answer has no {ROOT}")));
        }
        // An empty one may have no closing tag to put an entry before.
        if root.first_element_child().is_none() {
            let end_of_functions = EMPTY.rfind('<').unwrap_or_default();
            return Ok(Self { text: EMPTY.into(), entries: Vec::new(), end_of_functions });
        }
        let is_last = |node: &Node| node.has_tag_name("EventBridgeConfiguration");
        let end_of_functions = (children(root, OF_A_FUNCTION).last().map(|it| it.range().end))
            .or(root.children().find(is_last).map(|it| it.range().start))
            .or(root.last_element_child().map(|it| it.range().end));
        Ok(Self {
            text: text.into(),
            entries: root.children().filter(Node::is_element).map(Entry::of).collect(),
            end_of_functions: end_of_functions.unwrap_or_default(),
        })
    }

    /// Returns the text without the entries that `goes` picks, and with `new`.
    pub fn edited(&self, goes: impl Fn(&Entry) -> bool, new: &str) -> String {
        let gone = self.entries.iter().filter(|entry| goes(entry));
        let mut edits: Vec<_> = gone.map(|entry| (entry.range.clone(), "")).collect();
        edits.push((self.end_of_functions..self.end_of_functions, new));
        edits.sort_by_key(|(range, _)| (range.start, range.end));
        let mut text = self.text.clone();
        for (range, replacement) in edits.into_iter().rev() {
            text.replace_range(range, replacement);
        }
        text
    }
}

impl Entry {
    fn of(node: Node) -> Self {
        let rules = node.descendants().filter(|it| it.has_tag_name("FilterRule"));
        // S3 answers with a capital letter, whatever it was sent.
        let rule = |name: &str| {
            let mut rules = rules.clone();
            let rule = rules.find(|rule| text_in(*rule, "Name").eq_ignore_ascii_case(name));
            rule.map(|rule| text_in(rule, "Value")).unwrap_or_default()
        };
        let events = children(node, "Event").filter_map(|event| event.text());
        let known = ["Id", "CloudFunction", "Event", "Filter"];
        let mut parts = node.children().filter(Node::is_element);
        Self {
            id: text_in(node, "Id"),
            function: text_in(node, "CloudFunction"),
            filter: ObjectFilter {
                events: events.map(Into::into).collect(),
                prefix: rule("prefix"),
                suffix: rule("suffix"),
            },
            has_more: parts.any(|part| !known.contains(&part.tag_name().name())),
            range: node.range(),
        }
    }
}

/// Returns the XML of an entry for a function.
pub fn entry(id: &str, function: &str, filter: &ObjectFilter) -> String {
    let mut xml = String::new();
    let mut writer = aws_smithy_xml::encode::XmlWriter::new(&mut xml);
    let mut entry = writer.start_el(OF_A_FUNCTION).finish();
    let events = filter.events.iter().map(|event| ("Event", event.as_str()));
    for (name, text) in [("Id", id), ("CloudFunction", function)].into_iter().chain(events) {
        entry.start_el(name).finish().data(text);
    }
    let mut rules = vec![("prefix", &filter.prefix), ("suffix", &filter.suffix)];
    rules.retain(|(_, value)| !value.is_empty());
    if !rules.is_empty() {
        let mut filter = entry.start_el("Filter").finish();
        let mut key = filter.start_el("S3Key").finish();
        for (name, value) in rules {
            let mut rule = key.start_el("FilterRule").finish();
            rule.start_el("Name").finish().data(name);
            rule.start_el("Value").finish().data(value);
        }
    }
    entry.finish();
    xml
}

/// Returns the destinations that S3 could not validate. Only the XML of its error has them.
pub fn invalid_destinations(error: &str) -> Vec<String> {
    let Ok(xml) = roxmltree::Document::parse(error) else { return Vec::new() };
    let names = xml.descendants().filter(|it| it.tag_name().name().starts_with("ArgumentName"));
    let arns = names.filter_map(|name| name.text()?.split(',').next());
    arns.filter(|arn| arn.starts_with("arn:")).map(Into::into).collect()
}

fn children<'a, 'b>(node: Node<'a, 'b>, name: &'static str) -> impl Iterator<Item = Node<'a, 'b>> {
    node.children().filter(move |child| child.has_tag_name(name))
}

fn text_in(node: Node, name: &'static str) -> String {
    children(node, name).next().and_then(|child| child.text()).unwrap_or_default().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(text: &str) -> Document {
        Document::parse(text).ok().unwrap()
    }

    fn filter() -> ObjectFilter {
        let events = vec!["s3:ObjectCreated:*".into()];
        ObjectFilter { events, prefix: "a&b/<é>".into(), suffix: " .jpg".into() }
    }

    #[test]
    fn an_entry_that_comes_and_goes_leaves_all_else_to_the_letter() {
        let theirs = "<?xml version=\"1.0\"?>\n<NotificationConfiguration xmlns=\"x\">\n \
                      <Later a='1'><!-- c --><Id>é&#38;</Id></Later><EventBridgeConfiguration/>\
                      </NotificationConfiguration>";
        let with_ours = parsed(&parsed(theirs).edited(|_| false, &entry("ours", "arn", &filter())));
        let ids: Vec<_> = with_ours.entries.iter().map(|entry| entry.id.as_str()).collect();
        assert_eq!(ids, ["é&", "ours", ""]);
        assert_eq!(with_ours.entries[1].filter, filter());
        assert_eq!(with_ours.edited(|entry| entry.id == "ours", ""), theirs);
    }

    #[test]
    fn one_edit_replaces_an_entry_even_in_a_document_that_was_empty() {
        let one =
            parsed("<NotificationConfiguration/>").edited(|_| true, &entry("1", "a", &filter()));
        let two = parsed(&parsed(&one).edited(|_| true, &entry("2", "b", &filter())));
        assert!(matches!(&two.entries[..], [only] if only.id == "2" && only.function == "b"));
    }

    #[test]
    fn an_answer_that_is_no_configuration_is_never_taken_for_an_empty_one() {
        for answer in ["", "{}", "<html/>", "<NotificationConfiguration>"] {
            assert!(Document::parse(answer).is_err(), "{answer}");
        }
    }
}
