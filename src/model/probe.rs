//! A *probe* is one thing that the sweep for drift can look at cheaply.
//!
//! An object's *baseline* has its probes, each with the value that its last reconcile saw. The
//! sweep only compares values, and leaves all else to the reconcile.

use super::attachment::{Attachment, Existing, Key};
use super::digest::Digest;
use super::fingerprint::Fingerprint;
use crate::api::code::Code;
use crate::api::mapping::FilterCriteria;
use crate::api::status::Source;

/// `None` stands for a thing that does not exist.
pub type Baseline = Vec<(Probe, Option<Fingerprint>)>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumDiscriminants)]
#[strum_discriminants(
    name(ProbeKind),
    derive(PartialOrd, Ord, strum::IntoStaticStr, strum::EnumIter),
    strum(serialize_all = "lowercase")
)]
pub enum Probe {
    /// The `RevisionId` of the function with this name.
    Function(String),
    /// The settings and state of a mapping, by the function's name and the mapping's key.
    Mapping(String, Key),
    /// The version that an alias points to, by the function's name and the alias's.
    Alias(String, String),
    /// The version and ETag of an S3 object, by its bucket and key.
    Object(String, String),
    /// The digest that the image with this URI has.
    Image(String),
}

impl ProbeKind {
    pub fn plural(self) -> &'static str {
        match self {
            Self::Function => "functions",
            Self::Mapping => "mappings",
            Self::Alias => "aliases",
            Self::Object => "S3 objects",
            Self::Image => "images",
        }
    }
}

/// Returns the probe of an artifact that can change under its name, with its value in `source`.
pub fn of_artifact(code: &Code, source: &Source) -> Option<(Probe, Option<Fingerprint>)> {
    if code.sha256.is_some() {
        return None;
    }
    let (probe, value) = match (&code.s3, &code.image) {
        (Some(s3), _) if s3.version.is_none() => {
            let value = object(source.version.as_deref(), source.etag.as_deref()?);
            (Probe::Object(s3.bucket.clone(), s3.key.clone()), value)
        }
        (_, Some(image)) if !image.uri.contains('@') => {
            let digest: Digest = source.image_digest.as_ref()?.parse().ok()?;
            (Probe::Image(image.uri.clone()), Fingerprint::of(&digest))
        }
        _ => return None,
    };
    Some((probe, (source.expired != Some(true)).then_some(value)))
}

pub fn object(version: Option<&str>, etag: &str) -> Fingerprint {
    Fingerprint::of(&(version, etag))
}

/// Leaves out what a list does not show, and the result of the last poll, which changes by itself.
pub fn mapping(existing: &Existing) -> Fingerprint {
    let mut value = existing.value.clone();
    if let Attachment::Mapping(mapping) = &mut value
        && mapping.hides_filters()
    {
        mapping.settings.filter_criteria = FilterCriteria::default();
    }
    // `Debug` serves in place of `Hash`, which the settings lack.
    Fingerprint::of(&(&existing.handle, existing.is_busy(), format!("{value:?}")))
}
