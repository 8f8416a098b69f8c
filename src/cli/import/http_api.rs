//! Reading an HTTP API for `import`.

use serde_json::Value;

use crate::aws::{Session, retry_throttled};
use crate::export::{Manifest, api_manifest};
use crate::model::attachment::ApiPart;
use crate::model::http_api::key;
use crate::model::problem::{Problem, Reason};

const ON_MAPPINGS: &str = "its mappings to custom domains are not looked at, and stay as they are";
const ON_THE_STAGE: &str = "it has no $default stage that deploys by itself, which the operator \
                            would give it: write adoptionPolicy: IfUnowned to allow that";

/// Returns the API's name and its manifest. `metadata` makes an object's metadata of that name.
pub async fn read(
    aws: &Session,
    id: &str,
    metadata: impl Fn(&str) -> Value,
) -> Result<(String, Manifest), Problem> {
    let all = retry_throttled(async || aws.http_apis().await).await?;
    let listed = all.into_iter().find(|api| api.id == id).ok_or_else(|| {
        Reason::DependencyMissing
            .because(format!("no HTTP API in {} has this id: check it and --region", aws.region()))
    })?;
    let authorizers = key(ApiPart::Authorizer, "");
    let read = async || {
        let mut live = listed.clone();
        aws.read_stage(&mut live).await?;
        aws.read_api_attachments(&mut live, &[authorizers.clone()].into()).await;
        live.attachments.get(&authorizers)?;
        Ok(live)
    };
    let live = retry_throttled(read).await?;
    let name = live.config.api_name.clone();
    let owner = live.marks.owner.iter();
    let stage = (live.config.auto_deploy != Some(true)).then_some(ON_THE_STAGE);
    let manifest = Manifest {
        objects: vec![api_manifest(&live, aws.region(), &metadata(&name))],
        advice: owner.map(|owner| Manifest::on_owner(owner)).collect(),
        left_out: [ON_MAPPINGS].into_iter().chain(stage).map(Into::into).collect(),
    };
    Ok((name, manifest))
}
