//! What every stage of a rollout uses to put its result in the plan.

use super::observed::ObservedAlias;
use super::request::Request;
use crate::model::attachment::Routing;
use crate::model::history;
use crate::model::plan::Plan;
use crate::model::problem::{Problem, Reason};
use crate::model::step::Subject;

/// Where an alias should point, or why it cannot be created yet.
pub type Target = Result<Routing, Problem>;

/// Plans one alias's rollout, during one reconcile.
pub struct Planner<'a> {
    pub plan: &'a mut Plan,
    pub alias: &'a ObservedAlias<'a>,
    /// The request to promote, while it may still apply to this alias.
    pub promote: Option<&'a mut Request>,
}

pub fn all_to(version: &str) -> Routing {
    Routing { version: version.into(), ..Routing::default() }
}

impl Planner<'_> {
    /// Says whether the rollout is promoted. One request ends one wait.
    pub fn take_promotion(&mut self) -> bool {
        self.promote.take().is_some_and(Request::apply)
    }

    /// Keeps all traffic on the stable version. An alias that was deleted comes back on the version
    /// that it served, and one that never had any is not created.
    pub fn keep_on_stable(&mut self, why: Problem) -> Target {
        self.add_obstacle(why);
        let ObservedAlias { name, history, .. } = self.alias;
        let served = history::serving(history, name).and_then(|index| history.get(index));
        let served = served.map(|release| release.version.as_str());
        let served = served.filter(|version| self.alias.version(version).is_some());
        let Some(stable) = self.alias.stable().or(served) else {
            let message = format!("aliases[{name}] waits for a version that works");
            return Err(Reason::Progressing.because(message).unpolled());
        };
        Ok(all_to(stable))
    }

    /// Turns the problem of a signal into the reason why the rollout is held.
    pub fn held(&self, problem: &Problem) -> Problem {
        let ObservedAlias { name, .. } = self.alias;
        problem
            .reason
            .because(format!("the rollout of aliases[{name}] is held; {}", problem.message))
    }

    pub fn add_obstacle(&mut self, why: Problem) {
        self.plan.obstacles.push((Subject::Rollout(self.alias.name.into()), why));
    }

    /// Adds the few words that the status shows for where this rollout stands.
    pub fn report_progress(&mut self, progress: &str) {
        self.plan.rollouts.push(format!("{}: {progress}", self.alias.name));
    }
}
