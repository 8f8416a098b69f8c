//! The values that a function takes from other objects in the cluster.
//!
//! They are read before any call to AWS. So a reconcile that an input has triggered can end at once
//! if they are what they were.

use super::cluster::Cluster;
use super::code::{self, CodeInput};
use super::expand::Expanded;
use super::wire::{self, Apis};
use super::{env, layer};
use crate::model::env::Env;
use crate::model::ignore::Ignored;
use crate::model::problem::{Lookup, Problem};

/// Each part is small, whatever the size of the objects that it came from.
#[derive(Hash)]
pub struct Inputs {
    /// The paths whose inputs were not read.
    pub(super) skipped: Ignored,
    pub(super) env: Result<Env, Problem>,
    pub(super) layers: Result<Vec<String>, Problem>,
    /// It is `Ok(None)` if the spec has no code, or its code is skipped.
    pub(super) code: Lookup<CodeInput>,
    pub(super) apis: Apis,
}

impl Inputs {
    /// Once a function exists, the inputs of what `ignoreChanges` lists are not read.
    pub async fn read<C: Cluster>(cluster: &C, expanded: &Expanded, function_exists: bool) -> Self {
        let Expanded { spec, gaps } = expanded;
        let skipped = skipped(expanded, function_exists);
        let env = env::resolve(cluster, spec, &skipped).await;
        let layers = if skipped.covers("layers") { &[] } else { spec.layers.as_slice() };
        let layers = layer::arns(cluster, layers).await;
        // A function is created with its signing requirement, so no code is sent until that is
        // known.
        let gap = gaps.under("/code").or(gaps.under("/codeSigningConfigArn"));
        let code = match (&spec.code, gap) {
            (None, _) => Ok(None),
            (Some(_), _) if skipped.covers("code") => Ok(None),
            (Some(_), Some(problem)) => Err(problem.clone()),
            (Some(code), None) => code::read(cluster, code).await.map(Some),
        };
        let apis = wire::read_apis(cluster, spec).await;
        Self { skipped, env, layers, code, apis }
    }

    /// Reads them again if they were read on a wrong guess of whether the function exists.
    pub(super) async fn corrected<C: Cluster>(
        self,
        cluster: &C,
        expanded: &Expanded,
        function_exists: bool,
    ) -> Self {
        if self.skipped == skipped(expanded, function_exists) {
            return self;
        }
        Self::read(cluster, expanded, function_exists).await
    }
}

fn skipped(expanded: &Expanded, function_exists: bool) -> Ignored {
    Ignored(if function_exists { expanded.spec.ignore_changes.clone() } else { Vec::new() })
}
