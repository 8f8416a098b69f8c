//! Whether a grant's pattern *covers* an action or a resource that is itself a pattern: whether all
//! that IAM could take the one for fits the other.
//!
//! It errs only on the side of refusing.

const ARN_PARTS: usize = 6;

/// IAM compares actions without regard to case.
pub fn covers_action(pattern: &str, action: &str) -> bool {
    covers(&pattern.to_ascii_lowercase(), &action.to_ascii_lowercase())
}

/// Compares part by part, so that a `*` for the region cannot swallow another account.
pub fn covers_resource(pattern: &str, resource: &str) -> bool {
    if pattern == "*" {
        return true;
    }
    let Some(resource) = with_variables_as_wildcards(resource) else { return false };
    // IAM fills up an ARN that is too short with wildcards.
    if resource.split(':').count() < ARN_PARTS {
        return false;
    }
    let patterns: Vec<_> = pattern.splitn(ARN_PARTS, ':').collect();
    let parts = resource.splitn(patterns.len(), ':');
    patterns.iter().zip(parts).all(|(pattern, part)| covers(pattern, part))
}

/// A policy variable, such as `${aws:username}`, may stand for any text.
fn with_variables_as_wildcards(mut rest: &str) -> Option<String> {
    let mut text = String::new();
    while let Some((before, after)) = rest.split_once("${") {
        text.extend([before, "*"]);
        let (variable, after) = after.split_once('}')?;
        // Its default value is in quotes, and could hold the brace that seems to end it.
        if variable.matches('\'').count() % 2 == 1 {
            return None;
        }
        rest = after;
    }
    Some(text + rest)
}

/// In both, `*` stands for any text and `?` for one character.
fn covers(pattern: &str, text: &str) -> bool {
    let text: Vec<char> = text.chars().collect();
    let pieces: Vec<Vec<char>> = pattern.split('*').map(|piece| piece.chars().collect()).collect();
    let fits = |piece: &[char], part: &[char]| {
        let mut pairs = piece.iter().zip(part);
        piece.len() == part.len() && pairs.all(|(a, b)| a == b || (*a == '?' && *b != '*'))
    };
    let [first, middle @ .., last] = pieces.as_slice() else {
        return pieces.iter().all(|whole| fits(whole, &text));
    };
    let Some((start, rest)) = text.split_at_checked(first.len()) else { return false };
    let Some(before_last) = rest.len().checked_sub(last.len()) else { return false };
    let (between, end) = rest.split_at(before_last);
    let mut middle = middle.iter().filter(|piece| !piece.is_empty());
    let after_middle = middle.try_fold(between, |rest, piece| {
        let found = rest.windows(piece.len()).position(|part| fits(piece, part))?;
        rest.get(found + piece.len()..)
    });
    fits(first, start) && fits(last, end) && after_middle.is_some()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::TestRunner;
    use regex::Regex;

    use super::*;

    #[test]
    fn a_wildcard_must_be_covered_whole() {
        let shop = "arn:aws:sqs:*:111122223333:shop-*";
        for (pattern, resource, expected) in [
            (shop, "arn:aws:sqs:eu-west-1:111122223333:shop-orders", true),
            (shop, "arn:aws:sqs:*:111122223333:shop-?${aws:username}*", true),
            (shop, "arn:aws:sqs:eu-west-1:111122223333:shop*", false),
            (shop, "arn:aws:sqs:eu-west-1:111122223333:sho?-orders", false),
            (shop, "arn:aws:sqs:eu-west-1:111122223333:SHOP-orders", false),
            (shop, "arn:aws:sqs:eu-west-1:111122223333:${aws:PrincipalTag/x, 'shop-'}", false),
            (shop, "arn:aws:sqs:*:*:111122223333:shop-orders", false),
            (shop, "*", false),
            ("arn:aws:s3:::*-shop", "arn:aws:s3:::${x, '}-shop", false),
            ("arn:aws:s3:::*-shop", "arn:aws:s3:::${x-shop", false),
            ("arn:aws:*:111122223333", "arn:aws:sqs:111122223333", false),
            ("arn:aws:s3:*", "arn:aws:s3:::any/thing", true),
            ("arn:aws:x:::db-??", "arn:aws:x:::db-?a", true),
            ("arn:aws:x:::db-??", "arn:aws:x:::db-*a", false),
            ("*", "*", true),
        ] {
            assert_eq!(covers_resource(pattern, resource), expected, "{pattern} {resource}");
        }
        assert!(covers_action("ses:Send*", "SES:sendEmail") && !covers_action("ses:S*", "ses:*"));
    }

    fn as_regex(pattern: &str, flags: &str) -> Regex {
        let expression = regex::escape(pattern).replace(r"\*", ".*").replace(r"\?", ".");
        Regex::new(&format!("{flags}^{expression}$")).unwrap()
    }

    /// Returns something that IAM could take `pieces` for.
    fn instance(pieces: &[&str], fillings: &[String]) -> String {
        let filled = pieces.iter().zip(fillings).map(|(piece, filling)| match *piece {
            "*" | "${v}" | "${a:b, 'a'}" => filling.clone(),
            "?" => filling.chars().chain(['x']).take(1).collect(),
            literal => literal.to_owned(),
        });
        filled.collect()
    }

    #[test]
    fn whatever_a_covered_right_allows_fits_the_grant() {
        let pieces = &["a", "a", "A", "b", ":", "/", "*", "?", "${v}", "${a:b, 'a'}"];
        let cases = (
            "[aAb:/?*]{0,2}\\*?[aAb:?*]{0,2}",
            prop::collection::vec(prop::sample::select(pieces), 0..5),
            prop::collection::vec("[aAbx:/]{0,3}", 5),
        );
        let covered = std::cell::Cell::new(0);
        let check = |(pattern, pieces, fillings): (String, Vec<&str>, Vec<String>)| {
            let (text, instance) = (pieces.concat(), instance(&pieces, &fillings));
            // Both in the part that names the resource, and in the region's.
            for (start, end) in [("arn:p:s:r:1:", ""), ("arn:p:s:", ":1:x")] {
                let [pattern, text, instance] =
                    [&pattern, &text, &instance].map(|it| format!("{start}{it}{end}"));
                if covers_resource(&pattern, &text) {
                    covered.set(covered.get() + 1);
                    prop_assert!(as_regex(&pattern, "").is_match(&instance));
                }
            }
            // IAM takes no variables in an action.
            if !text.contains('$') && covers_action(&pattern, &text) {
                prop_assert!(as_regex(&pattern, "(?i)").is_match(&instance));
            }
            Ok(())
        };
        TestRunner::new(crate::seeded(5000)).run(&cases, check).unwrap();
        assert!(covered.get() > 500, "only {} cases were covered", covered.get());
    }

    proptest! {
        #![proptest_config(crate::seeded(1000))]

        #[test]
        fn a_plain_name_is_covered_exactly_if_it_fits(
            pattern in "[aAb:?*]{0,5}",
            name in "[aAb:]{0,5}",
        ) {
            let [resources, resource] = [&pattern, &name].map(|it| format!("arn:p:s:r:1:{it}"));
            let fits = |flags| as_regex(&pattern, flags).is_match(&name);
            prop_assert_eq!(covers_resource(&resources, &resource), fits(""));
            prop_assert_eq!(covers_action(&pattern, &name), fits("(?i)"));
        }
    }
}
