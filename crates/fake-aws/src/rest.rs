//! Routes of the REST protocols, such as `GET /schedules/{Name}`. A part in braces is a *label*.
//! After a `?` comes a parameter that the query must have.

use serde_json::Value;

use crate::wire::{Operation, Request, decode, items};

/// Finds the first operation that matches, and notes the request's labels.
pub fn route(
    operations: &'static [Operation],
    request: &mut Request,
) -> Option<&'static Operation> {
    let (operation, labels) = operations
        .iter()
        .find_map(|operation| Some((operation, labels(operation.route, request)?)))?;
    request.labels = labels;
    Some(operation)
}

/// The reverse, for the console: fills in the path and the query from the members of the body.
pub fn address(operation: &Operation, request: &mut Request) {
    let spell = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
    for member in operation.route.split('/').filter_map(label_name) {
        let value = request.body.get(member);
        let value = value.unwrap_or_else(|| panic!("{} needs {member}", operation.name));
        request.labels.push(spell(value));
    }
    for (member, value) in request.body.as_object().into_iter().flatten() {
        if member.eq_ignore_ascii_case("TagKeys") {
            let keys = items(value).iter().map(|key| ("tagKeys".to_owned(), spell(key)));
            request.query.extend(keys);
        } else if value.is_string() || value.is_number() {
            request.query.push((member.clone(), spell(value)));
        }
    }
}

/// The method and the path of a route, with these values in place of its labels.
pub fn method_and_path<'a>(route: &'a str, labels: &[String]) -> (&'a str, String) {
    let (method, path) = route.split_once(' ').unwrap();
    let mut labels = labels.iter();
    let fill = |segment| label_name(segment).map_or(segment, |_| labels.next().unwrap().as_str());
    (method, path.split('/').map(fill).collect::<Vec<_>>().join("/"))
}

fn label_name(segment: &str) -> Option<&str> {
    segment.strip_prefix('{')?.strip_suffix('}')
}

/// What stands in place of each label of the route, if the rest matches.
fn labels(route: &str, request: &Request) -> Option<Vec<String>> {
    let mut parts = route.split('?');
    let route = parts.next()?;
    if parts.any(|parameter| request.parameter(parameter).is_none()) {
        return None;
    }
    let asked = format!("{} {}", request.method, request.path.trim_end_matches('/'));
    let mut labels = Vec::new();
    let mut segments = asked.split('/');
    for wanted in route.split('/') {
        match segments.next()? {
            segment if label_name(wanted).is_some() => labels.push(decode(segment)),
            segment if wanted == segment => {}
            _ => return None,
        }
    }
    segments.next().is_none().then_some(labels)
}
