//! The pass for a `LambdaFunction`: locate, observe, resolve, plan, apply, report.

mod apply;
mod delete;
mod drift;
mod locate;

use super::inputs::Reader;
use super::pass::Reconcile;
use crate::api::FINALIZER;
use crate::api::function::{FunctionSpec, Lifecycle};
use crate::api::status::{FunctionStatus, Health};
use crate::model::outcome::{Outcome, Seen};
use crate::model::problem::{Problem, Reason};
use crate::plan;
use crate::report::{self, Moment, events::Event};
use crate::resolve::{self, Sources};

type Pass<'a> = super::pass::Pass<'a, FunctionStatus>;

impl Reconcile for FunctionStatus {
    type Seen = Seen;

    async fn converge(pass: &mut Pass<'_>) -> Result<Outcome, Problem> {
        let lifecycle: Lifecycle = pass.object.spec()?;
        if lifecycle.suspend {
            return Err(suspended());
        }
        let spec: FunctionSpec = pass.object.spec()?;
        let access = pass.admit(&lifecycle, &[&spec.role]).await?;
        let (aws, location, mut status) = pass.locate(&access, &lifecycle).await?;
        let _turn = pass.context.turns.take(&location).await;

        let mut live = aws.function(&location.name).await?;
        let sources = Sources {
            cluster: &Reader { context: pass.context, key: pass.object.key },
            aws: &aws,
            hashes: &pass.context.hashes,
        };
        let identity = (location, pass.object.owner());
        let (desired, hashed) =
            resolve::function(&sources, &spec, identity, live.as_ref(), &status).await;
        status.inventory.hashed = hashed;
        if let Some(live) = &mut live {
            pass.admit_live_role(&access, &desired, live)?;
            let keys = plan::attachment_keys(&desired, &status.inventory);
            aws.read_attachments(&desired.location.name, &keys, &mut live.attachments).await;
        }

        let plan = plan::plan(&desired, live.as_ref(), &status);
        pass.apply(&aws, &desired, live.as_ref(), plan).await
    }

    async fn delete(pass: &mut Pass<'_>) -> Result<(), Problem> {
        if pass.object.has_finalizer(FINALIZER) {
            pass.part().await?;
        }
        pass.object.set_finalizer(FINALIZER, false).await
    }

    fn report(&self, outcome: &Outcome, moment: &Moment) -> (Self, Vec<Event>) {
        report::function::report(self, outcome, moment)
    }

    fn health(&self) -> &Health {
        &self.health
    }
}

fn suspended() -> Problem {
    let message =
        "spec.suspend is true, so nothing is read from or written to AWS: remove it to go on";
    Reason::Suspended.because(message).unpolled()
}
