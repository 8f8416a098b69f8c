//! The wildcards and variables that a policy's values may have.

use super::rights::Right;

/// `*` stands for any run of characters, and `?` for one.
pub fn fits(pattern: &str, text: &str) -> bool {
    let (mut pattern, mut text) = (pattern.chars(), text.chars());
    // What follows the latest `*`, and the text that this `*` has not taken.
    let mut retry = None;
    loop {
        let mut rest = text.clone();
        match (pattern.next(), rest.next()) {
            (None, None) => return true,
            (Some('*'), _) => retry = Some((pattern.clone(), text.clone())),
            (Some(wanted), Some(got)) if wanted == '?' || wanted == got => text = rest,
            _ => {
                let Some((after_star, untaken)) = &mut retry else { return false };
                if untaken.next().is_none() {
                    return false;
                }
                (pattern, text) = (after_star.clone(), untaken.clone());
            }
        }
    }
}

/// A wildcard stays within one of the first five parts of an ARN, but crosses the colons of the
/// sixth, which is the resource. One that ends a shorter pattern covers the parts that follow.
pub fn arn_fits(pattern: &str, arn: &str) -> bool {
    let [wanted, got] = [pattern, arn].map(|it| it.splitn(6, ':').collect::<Vec<_>>());
    let covers_all =
        wanted.len() == got.len() || (wanted.len() < got.len() && pattern.ends_with('*'));
    covers_all && wanted.iter().zip(got).all(|(wanted, got)| fits(wanted, got))
}

/// Fills in each `${key}`. With a key that the request lacks, the value matches nothing.
pub fn filled(value: &str, right: &Right) -> Option<String> {
    let (mut done, mut rest) = (String::new(), value);
    while let Some((start, variable)) = rest.split_once("${") {
        let (key, after) = variable.split_once('}')?;
        done.extend([start, right.value_of(key)?]);
        rest = after;
    }
    Some(done + rest)
}
