//! A layer: what the spec asks for, and the versions that AWS has.
//!
//! Layer versions take no tags, and AWS publishes equal content again as often as it is asked to.
//! So a version's description ends in a *mark*, with one hash of its owner and one of its content.

use super::code::{Artifact, Package};
use super::digest::Digest;
use super::problem::Problem;
use super::version::{marked, note_in};
use crate::api::code::{Architecture, StorageMode};
use crate::api::permission::Permission;
use crate::api::status::{Location, Source};

#[derive(Clone, Debug)]
pub struct DesiredLayer {
    pub location: Location,
    pub settings: LayerSettings,
    pub artifact: Result<Artifact, Problem>,
    pub permissions: Vec<Permission>,
    pub history_limit: Option<i32>,
}

/// The settings of a layer version in normal form, with the lists in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LayerSettings {
    pub owner: String,
    pub description: String,
    pub runtimes: Vec<String>,
    pub architectures: Vec<Architecture>,
    pub license: Option<String>,
    pub storage: StorageMode,
}

/// Everything that one PublishLayerVersion sends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Publication {
    pub settings: LayerSettings,
    pub description: String,
    pub digest: Digest,
    pub package: Package,
}

/// One of the object's own versions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LayerVersion {
    pub number: u64,
    pub arn: String,
    pub description: String,
    /// Absent if it was not asked for, or AWS shows none.
    pub digest: Option<Digest>,
}

const OWNER_DIGITS: usize = 12;
const CONTENT_DIGITS: usize = 24;

impl LayerSettings {
    /// Returns the description of a version with this content. The format must not change, or an
    /// upgrade would publish every layer again.
    pub fn describe(&self, digest: Digest, source: &Source) -> String {
        let referenced = match self.storage {
            StorageMode::Copy => String::new(),
            StorageMode::Reference => {
                format!("{}?{}", source.uri, source.version.as_deref().unwrap_or_default())
            }
        };
        let architectures: Vec<_> = self.architectures.iter().map(|a| a.as_str()).collect();
        let license = self.license.clone().unwrap_or_default();
        let content =
            [digest.hex(), self.runtimes.join(","), architectures.join(","), referenced, license];
        let content_hash = Digest::of(content.join("\n")).short(CONTENT_DIGITS);
        marked(&self.description, &format!("{} {content_hash}", owner_hash(&self.owner)))
    }
}

fn owner_hash(owner: &str) -> String {
    Digest::of(owner).short(OWNER_DIGITS)
}

/// Whether the mark in a version's description names `owner`.
pub fn is_owned_by(owner: &str, description: &str) -> bool {
    note_in(description).is_some_and(|note| note.starts_with(&owner_hash(owner)))
}

impl DesiredLayer {
    /// Returns the versions whose description says that they hold the desired content, newest
    /// first.
    pub fn candidates<'a>(&self, versions: &'a [LayerVersion]) -> Vec<&'a LayerVersion> {
        let Ok(artifact) = &self.artifact else {
            return Vec::new();
        };
        let description = self.settings.describe(artifact.digest, &artifact.source);
        let mut candidates: Vec<_> =
            versions.iter().filter(|version| version.description == description).collect();
        candidates.sort_by_key(|version| std::cmp::Reverse(version.number));
        candidates
    }

    /// Whether AWS shows another digest for a candidate than the desired one. That happens when an
    /// S3 object is overwritten between its hashing and its publication.
    pub fn is_mislabelled(&self, version: &LayerVersion) -> bool {
        let wanted = self.artifact.as_ref().ok().map(|artifact| artifact.digest);
        version.digest.is_some_and(|digest| Some(digest) != wanted)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_description_is_the_same_in_every_release_and_always_fits() {
        let mut settings = LayerSettings {
            owner: "prod/shop/deps".into(),
            description: "Shared".into(),
            runtimes: vec!["python3.13".into()],
            architectures: vec![Architecture::Arm64],
            license: Some("MIT".into()),
            storage: StorageMode::Copy,
        };
        let description = settings.describe(Digest::of(""), &Source::default());
        assert_eq!(description, "Shared [lambda-operator 55f9ab3c07df 047ceaf8a94a22fed1f7591c]");
        assert!(
            is_owned_by("prod/shop/deps", &description)
                && !is_owned_by("prod/shop/other", &description)
        );

        settings.description = "d".repeat(200);
        assert_eq!(settings.describe(Digest::of(""), &Source::default()).len(), 256);
    }
}
