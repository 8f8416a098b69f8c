//! Whether the grants of an `AWSAccount` allow an object.
//!
//! A *grant* lists patterns for namespaces, names, roles and log groups. One grant must allow all
//! that the object asks for: two grants are never combined.

use crate::api::account::Grant;

/// What an object asks of an account.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub namespace: &'a str,
    pub name: &'a Name,
    pub role: Option<&'a str>,
    /// The role that the function has in AWS now.
    pub live_role: Option<&'a str>,
    /// A log group that it would manage, other than the one that goes with its name.
    pub log_group: Option<&'a str>,
    /// Where it would map an API, as `host/key`.
    pub mappings: &'a [String],
}

/// The name in AWS. Each kind has a list of its own in a grant.
#[derive(Debug, Hash)]
pub enum Name {
    Function(String),
    Layer(String),
    Api(String),
}

/// The part of a request that is refused. The parts are checked in this order, and this is the
/// first that no grant allows together with those before it.
#[derive(Debug, PartialEq, Eq)]
pub enum Denial {
    Namespace,
    Name,
    Role,
    LiveRole,
    LogGroup,
    Mapping(String),
}

/// Checks that one of `grants` allows the whole request.
pub fn check(grants: &[Grant], request: &Request) -> Result<(), Denial> {
    let mut fitting: Vec<&Grant> = grants.iter().collect();
    let mut narrow = |denial, fits: &dyn Fn(&Grant) -> bool| {
        fitting.retain(|grant| fits(grant));
        if fitting.is_empty() { Err(denial) } else { Ok(()) }
    };
    narrow(Denial::Namespace, &|grant| any_matches(&grant.namespaces, request.namespace))?;
    narrow(Denial::Name, &|grant| match request.name {
        Name::Function(name) => any_matches(&grant.function_names, name),
        Name::Layer(name) => any_matches(&grant.layer_names, name),
        Name::Api(name) => grant.http_apis.iter().any(|apis| any_matches(&apis.names, name)),
    })?;
    for (denial, role) in [(Denial::Role, request.role), (Denial::LiveRole, request.live_role)] {
        narrow(denial, &|grant| role.is_none_or(|role| any_matches(&grant.execution_roles, role)))?;
    }
    narrow(Denial::LogGroup, &|grant| {
        request.log_group.is_none_or(|group| any_matches(&grant.log_group_names, group))
    })?;
    request.mappings.iter().try_for_each(|mapping| {
        narrow(Denial::Mapping(mapping.clone()), &|grant| {
            let mut patterns = grant.http_apis.iter().flat_map(|apis| &apis.domains);
            patterns.any(|pattern| matches_mapping(pattern, mapping))
        })
    })
}

/// A key may look like a host, so a `*` in the host of a pattern must not reach into the key.
fn matches_mapping(pattern: &str, mapping: &str) -> bool {
    let parts = |text| str::split_once(text, '/').unwrap_or((text, ""));
    let ((hosts, keys), (host, key)) = (parts(pattern), parts(mapping));
    pattern == "*" || (matches(hosts, host) && matches(keys, key))
}

pub fn any_matches(patterns: &[String], text: &str) -> bool {
    patterns.iter().any(|pattern| matches(pattern, text))
}

/// Whether the whole of `text` matches. `*` is the only special character, because `?` and `[` can
/// occur in a role's path.
pub fn matches(pattern: &str, text: &str) -> bool {
    let mut parts = pattern.split('*');
    let Some(rest) = parts.next().and_then(|first| text.strip_prefix(first)) else {
        return false;
    };
    let Some(last) = parts.next_back() else {
        return rest.is_empty();
    };
    let after_middle = parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1));
    after_middle.is_some_and(|rest| rest.ends_with(last))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn an_object_must_fit_one_grant_whole() {
        let grant = |team: &str| Grant {
            namespaces: vec!["shared".into()],
            execution_roles: vec![format!("role/{team}-*")],
            function_names: vec![format!("{team}-*")],
            ..Grant::default()
        };
        let ask = |namespace, name: &str, role| {
            let name = &Name::Function(name.into());
            let request = Request {
                namespace,
                name,
                role: Some(role),
                live_role: None,
                log_group: None,
                mappings: &[],
            };
            check(&[grant("a"), grant("b"), Grant::default()], &request)
        };
        assert_eq!(ask("shared", "b-fn", "role/b-fn"), Ok(()));
        assert_eq!(ask("shared", "b-fn", "role/a-fn"), Err(Denial::Role));
        assert_eq!(ask("shared", "c-fn", "role/a-fn"), Err(Denial::Name));
        assert_eq!(ask("shared-2", "a-fn", "role/a-fn"), Err(Denial::Namespace));
    }

    #[test]
    fn a_wildcard_in_a_host_stays_in_the_host() {
        let fits = |mapping| matches_mapping("*.shop.example/*", mapping);
        assert!(fits("api.shop.example/") && fits("api.shop.example/a/b"));
        assert!(!fits("pay.bank.example/x.shop.example/v1"));
        assert!(matches_mapping("a.example", "a.example/") && !matches_mapping("a.*", "a.b/c"));
    }

    proptest! {
        #![proptest_config(crate::seeded(1000))]

        #[test]
        fn a_pattern_means_what_its_regular_expression_does(
            pattern in "[ab.*]{0,6}",
            text in "[ab.]{0,6}",
        ) {
            let expression = format!("^{}$", regex::escape(&pattern).replace(r"\*", ".*"));
            let expected = regex::Regex::new(&expression).unwrap().is_match(&text);
            prop_assert_eq!(matches(&pattern, &text), expected);
        }
    }
}
