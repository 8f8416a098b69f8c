//! From `spec.code` to a digest, and a way to hand those bytes to Lambda.

use std::time::Duration;

use tokio::time::Instant;

use super::cluster::{Cluster, Input, InputKind};
use super::{Sources, flux, image, s3, zip};
use crate::api::code::{Architecture, Code};
use crate::api::status::{CodeStatus, FunctionStatus, Hashed, Source};
use crate::model::code::{Artifact, Package, Packaging, ZipBytes, s3_uri};
use crate::model::digest::Digest;
use crate::model::function::{Activity, Live};
use crate::model::problem::{Lookup, Problem, Reason};

const FRESH: Duration = Duration::from_secs(1);

/// The artifact in `status.source`, while AWS still runs it and no code update is needed.
pub struct Deployed {
    pub artifact: Artifact,
    /// A failed update may mean that it has to be sent again.
    pub in_doubt: bool,
}

impl Deployed {
    /// What a status says. The caller checks that AWS still has it.
    pub fn noted(status: &CodeStatus) -> Option<Self> {
        let digest = status.code_sha256.as_ref()?.parse().ok()?;
        Some(Self {
            artifact: Artifact { digest, source: status.source.clone()?, package: None },
            in_doubt: false,
        })
    }

    pub fn by(live: &Live, status: &FunctionStatus, packaging: &Packaging) -> Option<Self> {
        let Self { artifact, .. } = Self::noted(&status.code)?;
        let runs = live.code.shows(&artifact)
            && live.code.packaging == *packaging
            && !matches!(live.activity, Activity::Down(_));
        let in_doubt =
            live.activity.failure().is_some() || !status.inventory.unconfirmed.is_empty();
        runs.then_some(Self { artifact, in_doubt })
    }
}

pub async fn resolve<C: Cluster>(
    sources: &Sources<'_, C>,
    code: &Code,
    architecture: Architecture,
    deployed: Option<Deployed>,
    hashed: &mut Option<Hashed>,
) -> Result<Artifact, Problem> {
    let expected = (code.sha256.as_deref().map(str::parse::<Digest>).transpose())
        .map_err(|error| Reason::InvalidSpec.because(format!("spec.code.sha256 is {error}")))?;
    let verified = |artifact: &Artifact| expected.is_none_or(|digest| has_digest(artifact, digest));

    let (uri, version, pinned) = match (&code.s3, &code.image) {
        (Some(object), _) => (s3_uri(object), object.version.as_ref(), object.version.is_some()),
        (_, Some(image)) => (image.uri.clone(), None, image.uri.contains('@')),
        _ => {
            *hashed = None;
            let artifact = match &code.source_ref {
                Some(from) => flux::artifact(sources, from, deployed.as_ref()).await?,
                None => {
                    held(sources, built(sources.cluster, code).await?, deployed.as_ref()).await?
                }
            };
            return checked(artifact, expected);
        }
    };
    // Both short cuts need the same place: a new key beside a forgotten sha256 must be looked at.
    let deployed = deployed.filter(|Deployed { artifact, .. }| {
        artifact.source.uri == uri
            && (version.is_none() || version == artifact.source.version.as_ref())
            && verified(artifact)
    });
    if let Some(Deployed { artifact, in_doubt: false }) = &deployed
        && (pinned || expected.is_some())
    {
        return Ok(artifact.clone());
    }

    // Another pass's look-up may say that nothing has changed. To deploy takes one of this moment.
    let runs = deployed
        .as_ref()
        .filter(|deployed| !deployed.in_doubt)
        .map(|deployed| deployed.artifact.digest);
    let mut found = None;
    if runs.is_some() {
        found = look_up(sources, code, architecture, hashed).await?;
    }
    if runs.is_none() || found.as_ref().is_some_and(|artifact| Some(artifact.digest) != runs) {
        let now = Instant::now();
        let fresh_since = sources.fresh_since.max(now.checked_sub(FRESH).unwrap_or(now));
        found = look_up(&Sources { fresh_since, ..*sources }, code, architecture, hashed).await?;
    }
    match (found, deployed) {
        (Some(artifact), _) => checked(artifact, expected),
        (None, Some(Deployed { mut artifact, .. })) => {
            artifact.source.expired = Some(true);
            Ok(artifact)
        }
        (None, None) => {
            let version = version.map(|v| format!(" (version {v})")).unwrap_or_default();
            Err(Reason::DependencyMissing.because(format!(
                "waiting for {uri}{version}, which spec.code names: upload it, or correct the spec"
            )))
        }
    }
}

async fn look_up<C>(
    sources: &Sources<'_, C>,
    code: &Code,
    architecture: Architecture,
    hashed: &mut Option<Hashed>,
) -> Lookup<Artifact> {
    match (&code.s3, &code.image) {
        (Some(object), _) => s3::artifact(sources, object, hashed).await,
        (_, Some(image)) => image::artifact(sources, &image.uri, architecture).await,
        _ => Ok(None),
    }
}

/// Lets go of a zip that AWS runs already, and waits for room to keep any other.
pub async fn held<C>(
    sources: &Sources<'_, C>,
    mut artifact: Artifact,
    deployed: Option<&Deployed>,
) -> Result<Artifact, Problem> {
    let runs = deployed
        .is_some_and(|deployed| !deployed.in_doubt && deployed.artifact.digest == artifact.digest);
    if let (Some(Package::Zip(zip)), false) = (artifact.package.take(), runs) {
        artifact.package = Some(Package::Zip(sources.artifacts.hold(zip, "the code").await?));
    }
    Ok(artifact)
}

/// For an image, `sha256` may name the index, which is what a push prints.
fn has_digest(artifact: &Artifact, digest: Digest) -> bool {
    let index = artifact.source.image_digest.as_deref();
    artifact.digest == digest || index.and_then(|text| text.parse().ok()) == Some(digest)
}

pub fn checked(artifact: Artifact, expected: Option<Digest>) -> Result<Artifact, Problem> {
    match expected {
        Some(digest) if !has_digest(&artifact, digest) => Err(Reason::DigestMismatch.because(format!(
            "{} has the digest {}, and spec.code.sha256 asks for {digest}, so it is not deployed: supply that artifact, or correct sha256",
            artifact.source.uri, artifact.digest
        ))),
        _ => Ok(artifact),
    }
}

/// A zip made here, from the spec or from a ConfigMap.
pub async fn built<C: Cluster>(cluster: &C, code: &Code) -> Result<Artifact, Problem> {
    let (uri, bytes) = match (&code.inline, &code.config_map) {
        (Some(files), _) => {
            let files =
                files.iter().map(|(path, text)| (path.clone(), text.clone().into_bytes().into()));
            let bytes = zip::build(&files.collect()).map_err(|fault| {
                Reason::InvalidSpec.because(format!("spec.code.inline {fault}"))
            })?;
            ("inline".to_owned(), bytes)
        }
        (_, Some(from)) => {
            let input = Input::new(InputKind::ConfigMap, &from.name);
            let data =
                cluster.read(&input).await?.ok_or_else(|| input.missing("code.configMap"))?;
            let files = data.data.into_iter().chain(data.binary_data);
            let files = files.map(|(name, bytes)| (name, bytes.into())).collect();
            let bytes = zip::package(files).map_err(|fault| {
                let message = format!("{input}, which spec.code.configMap names, {fault}");
                Reason::InvalidValue.because(message).unpolled()
            })?;
            (format!("configMap/{}", from.name), bytes)
        }
        _ => {
            return Err(Reason::InvalidSpec.because(
                "spec.code names no source that this release knows: write s3, image, inline, configMap or sourceRef",
            ));
        }
    };
    Ok(Artifact {
        digest: Digest::of(&bytes),
        source: Source { uri, ..Source::default() },
        package: Some(Package::Zip(ZipBytes(bytes.into()))),
    })
}
