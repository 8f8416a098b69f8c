//! ECR: repositories of manifests, with no layers behind them. Any account may read any registry.

use std::collections::{BTreeMap, HashMap};

use axum::response::Response;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{
    FakeAws,
    wire::{Error, Operation, Request, Result, items, rpc_reply, text},
    world::{Scope, World, random_hex},
};

pub const OPERATIONS: &[Operation] = &[Operation::read(
    "BatchGetImage",
    "AmazonEC2ContainerRegistry_V20150921.BatchGetImage",
    batch_get_image,
)];

const INDEX: &str = "application/vnd.oci.image.index.v1+json";
const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";
const LAYER: &str = "application/vnd.oci.image.layer.v1.tar+gzip";
const ATTESTATION: &str = "application/vnd.in-toto+json";

#[derive(Clone, Default)]
pub struct Repository {
    /// By digest, which is that of the compact JSON.
    manifests: HashMap<String, Value>,
    tags: HashMap<String, String>,
}

#[derive(Clone, Debug)]
pub struct Image {
    /// `registry/repository:tag`
    pub uri: String,
    /// `registry/repository@sha256:…`
    pub pinned_uri: String,
    /// `sha256:…`
    pub digest: String,
    /// The digest as Lambda spells CodeSha256 for an image.
    pub hex: String,
    /// For an index, its images by architecture. Their `uri` is the pinned one.
    pub platforms: BTreeMap<String, Image>,
}

impl Repository {
    /// The digest and manifest that a tag or a digest names.
    pub fn find(&self, reference: &str) -> Option<(&String, &Value)> {
        let digest = self.tags.get(reference).map_or(reference, String::as_str);
        self.manifests.get_key_value(digest)
    }

    /// Returns the descriptor by which an index would refer to the manifest.
    fn add(&mut self, manifest: Value) -> Value {
        let bytes = manifest.to_string();
        let digest = format!("sha256:{}", hex::encode(Sha256::digest(&bytes)));
        let kind = manifest["mediaType"].clone();
        self.manifests.insert(digest.clone(), manifest);
        json!({"mediaType": kind, "digest": digest, "size": bytes.len()})
    }

    fn add_manifest(&mut self, layer_type: &str) -> Value {
        let blob = |kind: &str| {
            let digest = format!("sha256:{}", random_hex(64));
            json!({"mediaType": kind, "digest": digest, "size": 1024})
        };
        self.add(json!({
            "schemaVersion": 2,
            "mediaType": MANIFEST,
            "config": blob("application/vnd.oci.image.config.v1+json"),
            "layers": [blob(layer_type)],
        }))
    }
}

/// Whether Lambda can run it: not an index, and not an attestation.
pub fn is_runnable(manifest: &Value) -> bool {
    manifest["layers"][0]["mediaType"] == LAYER
}

pub fn route(request: &mut Request) -> Option<&'static Operation> {
    text(&request.body["repositoryName"]).clone_into(&mut request.resource);
    let target = request.header("x-amz-target")?;
    OPERATIONS.iter().find(|o| o.route == target)
}

fn batch_get_image(world: &mut World, request: &Request) -> Result<Response> {
    let (body, name) = (&request.body, &request.resource);
    let registry = body["registryId"].as_str().unwrap_or(&request.scope.account);
    let ids = items(&body["imageIds"]);
    if !(1..=100).contains(&ids.len()) {
        let message = "Invalid parameter at 'imageIds' failed to satisfy constraint";
        return Err(Error::new(400, "InvalidParameterException", message));
    }
    let region = world.region(&Scope::new(registry, &request.scope.region));
    let Some(repository) = region.repositories.get(name) else {
        let message = format!(
            "The repository with name '{name}' does not exist in the registry with id '{registry}'"
        );
        return Err(Error::new(400, "RepositoryNotFoundException", message));
    };

    // A missing image is not an error: the call succeeds, and lists it under `failures`.
    let (mut images, mut failures) = (Vec::new(), Vec::new());
    for id in ids {
        match look_up(repository, id, items(&body["acceptedMediaTypes"])) {
            Ok((digest, manifest)) => {
                let mut id = id.clone();
                id["imageDigest"] = json!(digest);
                images.push(json!({
                    "registryId": registry,
                    "repositoryName": name,
                    "imageId": id,
                    "imageManifest": manifest.to_string(),
                    "imageManifestMediaType": manifest["mediaType"],
                }));
            }
            Err((code, reason)) => {
                failures.push(json!({"imageId": id, "failureCode": code, "failureReason": reason}));
            }
        }
    }
    let body = json!({"images": images, "failures": failures});
    Ok(rpc_reply(200, &body))
}

fn look_up<'a>(
    repository: &'a Repository,
    id: &Value,
    accepted: &[Value],
) -> std::result::Result<(&'a String, &'a Value), (&'static str, &'static str)> {
    let (tag, digest) = (id["imageTag"].as_str(), id["imageDigest"].as_str());
    if digest.is_some_and(|digest| !digest.starts_with("sha256:")) {
        return Err(("InvalidImageDigest", "Invalid request parameters"));
    }
    let reference = tag.or(digest);
    let reference = reference.ok_or(("MissingDigestAndTag", "Invalid request parameters"))?;
    let found = repository.find(reference);
    let (found, manifest) = found.ok_or(("ImageNotFound", "Requested image not found"))?;
    if digest.is_some_and(|digest| digest != found) {
        return Err(("ImageTagDoesNotMatchDigest", "Invalid request parameters"));
    }
    // ECR may translate a manifest, which changes its digest; a caller must not rely on that.
    if !accepted.is_empty() && !accepted.contains(&manifest["mediaType"]) {
        return Err(("UnsupportedImageType", "The media type was not accepted"));
    }
    Ok((found, manifest))
}

impl FakeAws {
    /// `registry/repository`, whether or not it exists.
    pub fn repository_uri(&self, repository: &str) -> String {
        format!("{}/{repository}", self.scope.registry())
    }

    /// Adds an empty repository. Pushing adds one as well.
    pub fn add_repository(&self, repository: &str) {
        self.with_repository(repository, |_| ());
    }

    /// Pushes an image with a new digest, and moves the tag to it.
    pub fn push_image(&self, repository: &str, tag: &str) -> Image {
        let descriptor = self.with_repository(repository, |r| r.add_manifest(LAYER));
        self.tag_image(repository, text(&descriptor["digest"]), tag)
    }

    /// Pushes an index as buildx does: an image for each of `amd64` and `arm64` that is asked for,
    /// and for each image an attestation whose platform is `unknown`.
    pub fn push_index(&self, repository: &str, tag: &str, architectures: &[&str]) -> Image {
        let mut platforms = BTreeMap::new();
        let index = self.with_repository(repository, |stored| {
            let (mut manifests, mut attestations) = (Vec::new(), Vec::new());
            for architecture in architectures {
                let mut image = stored.add_manifest(LAYER);
                image["platform"] = json!({"architecture": architecture, "os": "linux"});
                let mut attestation = stored.add_manifest(ATTESTATION);
                attestation["platform"] = json!({"architecture": "unknown", "os": "unknown"});
                attestation["annotations"] = json!({
                    "vnd.docker.reference.digest": image["digest"],
                    "vnd.docker.reference.type": "attestation-manifest",
                });
                let pinned = self.pinned(repository, text(&image["digest"]));
                platforms.insert((*architecture).to_owned(), pinned);
                manifests.push(image);
                attestations.push(attestation);
            }
            manifests.append(&mut attestations);
            stored.add(json!({"schemaVersion": 2, "mediaType": INDEX, "manifests": manifests}))
        });
        Image { platforms, ..self.tag_image(repository, text(&index["digest"]), tag) }
    }

    /// Pushes the same image to another repository, where it has the same digest.
    pub fn copy_image(&self, from: &str, digest: &str, to: &str) -> Image {
        let manifest = self.with_repository(from, |stored| stored.manifests[digest].clone());
        self.with_repository(to, |stored| stored.manifests.insert(digest.to_owned(), manifest));
        self.pinned(to, digest)
    }

    /// Points a tag at an image that is already there.
    pub fn tag_image(&self, repository: &str, digest: &str, tag: &str) -> Image {
        self.with_repository(repository, |stored| {
            assert!(stored.manifests.contains_key(digest), "no such image");
            stored.tags.insert(tag.to_owned(), digest.to_owned());
        });
        let detail = json!({
            "action-type": "PUSH", "result": "SUCCESS", "repository-name": repository,
            "image-tag": tag, "image-digest": digest,
        });
        self.world().announce(&self.scope, ("aws.ecr", "ECR Image Action"), &detail);
        Image {
            uri: format!("{}:{tag}", self.repository_uri(repository)),
            ..self.pinned(repository, digest)
        }
    }

    /// Deletes the image that a tag or a digest names, with all its tags.
    pub fn delete_image(&self, repository: &str, reference: &str) {
        self.with_repository(repository, |stored| {
            let digest = stored.find(reference).expect("no such image").0.clone();
            stored.manifests.remove(&digest);
            stored.tags.retain(|_, tagged| *tagged != digest);
        });
    }

    fn pinned(&self, repository: &str, digest: &str) -> Image {
        let uri = format!("{}@{digest}", self.repository_uri(repository));
        Image {
            pinned_uri: uri.clone(),
            uri,
            digest: digest.to_owned(),
            hex: digest.trim_start_matches("sha256:").to_owned(),
            platforms: BTreeMap::new(),
        }
    }

    fn with_repository<T>(&self, name: &str, action: impl FnOnce(&mut Repository) -> T) -> T {
        let mut world = self.world();
        let repositories = &mut world.region(&self.scope).repositories;
        action(repositories.entry(name.to_owned()).or_default())
    }
}
