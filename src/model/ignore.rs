//! `ignoreChanges`: the paths that are left to someone else once the function exists.
//!
//! A *path* names a part of the spec, such as `memorySize`, `env[FLAG]` or `aliases[live].version`.

use super::wire::kind::WireKind;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Ignored(pub Vec<String>);

impl Ignored {
    /// Whether `path`, or a path that contains it, is listed.
    pub fn covers(&self, path: &str) -> bool {
        self.0.iter().any(|listed| {
            path.strip_prefix(listed.as_str())
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['[', '.']))
        })
    }

    /// Returns the listed paths that leave a whole wire, or a list of them, to someone else.
    pub fn wires(&self, kind: WireKind) -> impl Iterator<Item = &String> {
        self.0.iter().filter(move |path| {
            WireKind::in_path(path) == Some(kind) && !path.ends_with(".enabled")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_covers_what_is_under_it_and_not_what_is_spelled_alike() {
        let ignored = Ignored(["code", "runtime", "tags", "env[A]"].map(Into::into).into());
        for path in ["code", "code.sourceKmsKeyArn", "tags[team]", "env[A]"] {
            assert!(ignored.covers(path), "{path}");
        }
        for path in ["codeSigningConfigArn", "runtimeConfig", "env", "env[AB]"] {
            assert!(!ignored.covers(path), "{path}");
        }
    }
}
