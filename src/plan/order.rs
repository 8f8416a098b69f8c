//! Which goes first, configuration or code.

use crate::model::attachment::{Key, Kind};
use crate::model::function::{Activity, Live};
use crate::model::plan::Plan;
use crate::model::step::{Step, Subject};

/// Reason codes that blame the artifact. No configuration update succeeds until it is replaced.
const BROKEN_ARTIFACT: [&str; 4] =
    ["ImageDeleted", "ImageAccessDenied", "InvalidImage", "InvalidZipFileException"];

pub fn updates(plan: &mut Plan, live: &Live, configure: Option<Step>, deploy: Option<Step>) {
    let cause = live.activity.failure().map_or("", |f| f.code.as_str());
    // Either side may be the broken one, so neither may wait for the other.
    let blame_is_open = matches!(live.activity, Activity::Down(_))
        || cause.starts_with("FunctionError")
        || cause == "InvalidRuntime";

    let mut steps = Vec::from_iter(configure);
    // New code is checked against the signing requirement that the spec asks for.
    steps.extend(
        deploy.map(|step| step.after([Subject::Attachment(Key::of(None, Kind::CodeSigning))])),
    );
    if BROKEN_ARTIFACT.contains(&cause) {
        steps.reverse();
    }

    let mut earlier = None;
    for mut step in steps {
        // A missing input of either holds up both: new settings never land on old code.
        let both = [Subject::Configuration, Subject::Code];
        let obstructed = both.into_iter().filter(|s| plan.is_obstructed(s));
        step.after.extend(obstructed);
        if !blame_is_open {
            step.after.extend(earlier);
        }
        earlier = Some(step.subject.clone());
        plan.steps.push(step);
    }
}
