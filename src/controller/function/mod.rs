//! The pass for a `LambdaFunction`: locate, observe, resolve, plan, apply, report.

mod apply;
mod delete;
mod drift;
mod locate;

use std::time::Duration;

use super::context::Context;
use super::inputs::Reader;
use super::memory::{Memory, Next};
use super::object::Object;
use super::queue::Key;
use crate::api::function::{FunctionSpec, Lifecycle};
use crate::api::status::FunctionStatus;
use crate::model::outcome::Outcome;
use crate::model::problem::{Problem, Reason};
use crate::plan;
use crate::report::{self, Moment};
use crate::resolve::{self, Sources};

/// The state of one pass.
struct Pass<'a> {
    context: &'a Context,
    object: Object<'a, FunctionStatus>,
    memory: &'a mut Memory,
    moment: Moment,
    resync: Duration,
}

pub async fn pass(context: &Context, key: &Key, memory: &mut Memory) -> Next {
    run(context, key, memory).await.unwrap_or_else(|problem| {
        // The object could not be read or written, so the log is the only place to say so.
        tracing::warn!(object = %key, "{}", problem.message);
        Some(memory.pace(
            &Outcome::cut_short(problem),
            context.settings.resync_interval,
        ))
    })
}

async fn run(context: &Context, key: &Key, memory: &mut Memory) -> Result<Next, Problem> {
    context.dependents.clear(key);
    let Some(object) = Object::fetch(context, key).await? else {
        return Ok(None);
    };
    let interval = object.spec::<Lifecycle>().unwrap_or_default().interval;
    let mut pass = Pass {
        context,
        moment: object.moment(memory),
        resync: context.resync(interval.as_deref()),
        object,
        memory,
    };
    let outcome = if pass.object.deleted_at().is_some() {
        match pass.delete().await {
            Ok(()) => return pass.object.set_finalizer(false).await.map(|()| None),
            Err(problem) => Outcome::cut_short(problem),
        }
    } else {
        pass.converge().await.unwrap_or_else(Outcome::cut_short)
    };
    let report = report::function::report(&pass.object.status, &outcome, &pass.moment);
    pass.object.record(report).await?;
    Ok(Some(pass.memory.pace(&outcome, pass.resync)))
}

impl Pass<'_> {
    async fn converge(&mut self) -> Result<Outcome, Problem> {
        let lifecycle: Lifecycle = self.object.spec()?;
        if lifecycle.suspend {
            return Err(suspended());
        }
        let spec: FunctionSpec = self.object.spec()?;
        let (aws, location, mut status) = self.locate(&lifecycle).await?;
        let _turn = self.context.turns.take(&location).await;

        let mut live = aws.function(&location.name).await?;
        let sources = Sources {
            cluster: &Reader {
                context: self.context,
                key: self.object.key,
            },
            aws: &aws,
            hashes: &self.context.hashes,
        };
        let identity = (location, self.object.owner());
        let (desired, hashed) =
            resolve::function(&sources, &spec, identity, live.as_ref(), &status).await;
        status.inventory.hashed = hashed;
        if let Some(live) = &mut live {
            let keys = plan::attachment_keys(&desired, &status.inventory);
            aws.read_attachments(&desired.location.name, &keys, &mut live.attachments)
                .await;
        }

        let plan = plan::plan(&desired, live.as_ref(), &status);
        self.apply(&aws, &desired, live.as_ref(), plan).await
    }
}

fn suspended() -> Problem {
    let message =
        "spec.suspend is true, so nothing is read from or written to AWS: remove it to go on";
    Reason::Suspended.because(message).unpolled()
}
