//! The code step: the desired digest against the live one.

use super::config::REPLACE;
use super::doubt::Doubts;
use crate::api::code::StorageMode;
use crate::model::code::{CODE, Deployment, Package, is_source};
use crate::model::function::{Desired, Live};
use crate::model::outcome::RunningCode;
use crate::model::plan::Plan;
use crate::model::problem::Reason;
use crate::model::step::{Action, Step, Subject};

pub fn diff(plan: &mut Plan, desired: &Desired, live: &Live, doubts: &mut Doubts) -> Option<Step> {
    if desired.policy.ignored.covers(CODE) {
        doubts.dismiss(CODE);
        return None;
    }
    let mut refuse = |message: String| {
        let problem = Reason::InvalidSpec.because(message);
        plan.obstacles.push((Subject::Code, problem));
    };
    let (wanted, has) = (&desired.packaging, &live.code.packaging);
    if desired.is_image != live.code.is_image {
        refuse(format!(
            "the function runs {}, and Lambda cannot change that: write such a source in spec.code, or {REPLACE}",
            if live.code.is_image { "an image" } else { "a zip" }
        ));
    } else if let (None, Some(key)) = (&wanted.kms_key_arn, &has.kms_key_arn) {
        refuse(format!(
            "the function's code is encrypted with {key}, and Lambda documents no way to clear that: write it in spec.code.sourceKmsKeyArn, or {REPLACE}"
        ));
    }

    let artifact = desired.artifact.as_ref().ok()?.as_ref()?;
    let Some(package) = artifact.package.clone() else {
        // AWS shows the digest that was last confirmed, and there is nothing to send again.
        doubts.dismiss(CODE);
        return None;
    };
    // Equal bytes in another object version are not enough: Lambda goes on reading the old one.
    let reads_another_object = wanted.storage == StorageMode::Reference
        && (live.code.reference.as_ref()).is_some_and(|read| !is_source(read, &artifact.source));

    // Nor is the same image in another repository: Lambda goes on pulling from the old one.
    let pulls_from_elsewhere = matches!((&package, &live.code.repository),
        (Package::Image(uri), Some(old)) if !uri.starts_with(&format!("{old}@")));

    let differs = !live.code.shows(artifact)
        || reads_another_object
        || pulls_from_elsewhere
        || wanted.storage != has.storage
        || wanted.kms_key_arn != has.kms_key_arn;
    let mut paths = Vec::new();
    if differs || doubts.failed(CODE) {
        paths.push(CODE.to_owned());
    }
    if wanted.architecture != has.architecture {
        paths.push("architectures".to_owned());
    }

    let action =
        Action::Deploy(Deployment { digest: artifact.digest, package, packaging: wanted.clone() });
    (!paths.is_empty()).then(|| Step::new(Subject::Code, action, paths))
}

/// The code that is known to run.
pub fn running(desired: &Desired, live: &Live, doubts: &Doubts) -> Option<RunningCode> {
    // Whoever deploys ignored code, a failed update may be theirs.
    let theirs_failed = desired.policy.ignored.covers(CODE) && live.activity.failure().is_some();
    if doubts.on_code() || theirs_failed {
        return None;
    }
    let (artifact, digest) = (desired.shown_artifact(live), desired.digest_of(live)?);
    Some(RunningCode {
        digest,
        spelling: live.code.spell(digest),
        source: artifact.map(|artifact| artifact.source.clone()),
    })
}
