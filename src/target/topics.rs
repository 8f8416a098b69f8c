//! The topics of the notices that concern an object.

use crate::api::code::Code;
use crate::api::function::FunctionSpec;
use crate::api::layer::LayerSpec;
use crate::api::status::Location;
use crate::model::image::ImageUri;
use crate::model::notice::Topic;

/// The alarms concern only a function that is not ready, as only that has a rollout under way.
pub fn of_function(at: &Location, spec: &FunctionSpec, is_ready: bool) -> Vec<Topic> {
    let mut topics = vec![Topic::Function(at.clone())];
    topics.extend(spec.code.as_ref().and_then(of_code));
    if !is_ready {
        let rollouts = spec.aliases.iter().filter_map(|alias| alias.rollout.as_ref());
        let alarms = rollouts.flat_map(|rollout| &rollout.alarms);
        topics
            .extend(alarms.map(|name| Topic::Alarm(Location { name: name.clone(), ..at.clone() })));
    }
    topics
}

pub fn of_layer(at: &Location, spec: &LayerSpec) -> Vec<Topic> {
    [Topic::Layer(at.clone())].into_iter().chain(of_code(&spec.code)).collect()
}

pub fn of_code(code: &Code) -> Option<Topic> {
    if let Some(object) = code.s3.as_ref().filter(|object| object.version.is_none()) {
        return Some(Topic::Object { bucket: object.bucket.clone(), key: object.key.clone() });
    }
    let image =
        ImageUri::parse(&code.image.as_ref()?.uri).filter(|image| image.digest.is_none())?;
    let ImageUri { account_id, region, repository, tag, .. } = image;
    Some(Topic::Image(Location { account_id, region, name: format!("{repository}:{tag}") }))
}
