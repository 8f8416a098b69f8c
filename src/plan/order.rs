//! The order of the two updates. Configuration goes before code, unless AWS blames the live code.

use crate::model::attachment::{Key, Kind};
use crate::model::function::{Activity, Live};
use crate::model::plan::Plan;
use crate::model::step::{Step, Subject};

/// Reason codes that blame the artifact. No configuration update succeeds until it is replaced.
const BROKEN_ARTIFACT: [&str; 4] =
    ["ImageDeleted", "ImageAccessDenied", "InvalidImage", "InvalidZipFileException"];

/// Adds the two steps to the plan in the order in which they must run, with what each waits for.
pub fn add_updates(plan: &mut Plan, live: &Live, configure: Option<Step>, deploy: Option<Step>) {
    let cause = live.activity.failure().map_or("", |failure| failure.code.as_str());
    // These failures may be due to the code or the configuration, so neither waits for the other.
    let either_may_be_broken = matches!(live.activity, Activity::Down(_))
        || cause.starts_with("FunctionError")
        || cause == "InvalidRuntime";

    // New code is checked against the signing requirement that the spec asks for.
    let code_signing = Subject::Attachment(Key::of(None, Kind::CodeSigning));
    let deploy = deploy.map(|step| step.after([code_signing]));
    let steps =
        if BROKEN_ARTIFACT.contains(&cause) { [deploy, configure] } else { [configure, deploy] };

    let mut earlier = None;
    for mut step in steps.into_iter().flatten() {
        // A missing input of either blocks both, so that new settings never land on old code.
        step.after.extend(obstructed_updates(plan));
        if !either_may_be_broken {
            step.after.extend(earlier);
        }
        earlier = Some(step.subject.clone());
        plan.steps.push(step);
    }
}

/// Returns those of configuration and code that have an obstacle.
pub fn obstructed_updates(plan: &Plan) -> Vec<Subject> {
    let both = [Subject::Configuration, Subject::Code];
    both.into_iter().filter(|subject| plan.is_obstructed(subject)).collect()
}
