//! Do the operator's role and those of its accounts have the rights that the objects need?

use std::collections::{BTreeMap, BTreeSet};

use kube::Client;

use super::finding::Findings;
use super::identity::OperatorIdentity;
use super::installation::Installation;
use super::objects::{Object, Present};
use super::simulation::{self, Needed};
use crate::api::status::Location;
use crate::aws::{Aws, Role};
use crate::cluster::ObjectKind;
use crate::manifest::Files;
use crate::model::grant::Name;
use crate::model::identity::Identity;
use crate::model::problem::{Problem, Reason, listing};
use crate::model::right::{LAMBDA, Right, SCHEDULER};
use crate::model::role::name;
use crate::model::wire::role;
use crate::resolve::{self, Apis, Expanded};
use crate::rights::{needs, triggers};
use crate::target::{Grants, spec};

pub struct Operator<'a> {
    pub installation: &'a Installation,
    pub identity: Option<&'a OperatorIdentity>,
}

impl Operator<'_> {
    /// With no role, it has its own credentials.
    fn acting_as(&self, role: Option<&Role>) -> Option<Identity> {
        match role {
            Some(role) => Identity::from_arn(&role.arn),
            None => self.identity.map(|operator| operator.identity.clone()),
        }
    }
}

pub async fn check(
    client: &Client,
    aws: &anyhow::Result<Aws>,
    operator: &Operator<'_>,
    present: &Present,
    mut findings: Findings<'_>,
) {
    if present.objects.is_empty() {
        return findings.ok("there is no object yet that would need any");
    }
    let aws = match aws {
        Ok(aws) => aws,
        Err(error) => {
            let cure = "run doctor with credentials for the operator's account";
            return findings.unknown(format!("whether they suffice, as {error}"), cure);
        }
    };
    let mut survey = Survey {
        operator,
        present,
        cluster: Files::new(Vec::new(), String::new(), Some(client.clone())),
        default_region: aws.session(None, None).await.region().into(),
        needed: BTreeMap::new(),
    };
    let mut untold: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for object in &present.objects {
        if let Err(problem) = survey.add(object).await {
            untold.entry(problem.message).or_default().push(object.key.to_string());
        }
    }
    if survey.needed.is_empty() && untold.is_empty() {
        findings.ok("no object needs any, as each is suspended, refused or without its account");
    }
    for (why, names) in untold {
        let what = format!("all that {} needs: {why}", listing(&names));
        findings.unknown(what, "mend that, and run doctor again");
    }
    for (role, needed) in &survey.needed {
        if let Some(identity) = operator.acting_as(role.as_ref()) {
            simulation::judge(aws, &identity, role.as_ref(), needed, &mut findings).await;
        }
    }
}

/// Gathers what the objects need.
struct Survey<'a> {
    operator: &'a Operator<'a>,
    present: &'a Present,
    cluster: Files,
    default_region: String,
    /// By the role of an `AWSAccount`, or `None` for the operator's own credentials.
    needed: BTreeMap<Option<Role>, Needed<'a>>,
}

impl<'a> Survey<'a> {
    /// An object that the operator makes no call for needs nothing, and its status says why.
    async fn add(&mut self, object: &'a Object) -> Result<(), Problem> {
        let lifecycle = object.lifecycle();
        let is_refused = object.ready.as_ref().is_some_and(|ready| ready.reason == "NotAllowed");
        if lifecycle.suspend || is_refused {
            return Ok(());
        }
        let account = match &lifecycle.account_ref {
            None => None,
            Some(named) => {
                let Some(account) = self.present.accounts.get(&named.name) else { return Ok(()) };
                Some(account.as_account())
            }
        };
        let account = account.unwrap_or_default();
        let role = Role::of(&account);
        let region = [lifecycle.region, account.region, object.region.clone()];
        let region = region.into_iter().flatten().next().unwrap_or(self.default_region.clone());
        if let (Some(role), Some(operator)) = (&role, self.operator.identity) {
            self.note(None, object, needs::to_assume(&role.arn, &region, operator.is_pod_identity));
        }
        let queues = [
            (None, self.operator.installation.setting("events-queue")),
            (role.clone(), account.events_queue_arn),
        ];
        for (reader, arn) in queues {
            if let Some(queue) = arn.and_then(|arn| arn.parse().ok()) {
                self.note(reader, object, needs::to_read_notices(&queue));
            }
        }
        let identity = self.operator.acting_as(role.as_ref());
        let unknown = || Reason::AwsError.because("the operator's role is not known; pass --role");
        let location = Location {
            account_id: identity.ok_or_else(unknown)?.account_id,
            region,
            name: lifecycle.name.unwrap_or(object.key.name.clone()),
        };
        match object.key.kind {
            ObjectKind::LambdaFunction => {
                let cluster = self.cluster.within(&object.key.namespace);
                let expanded = spec::expand(&cluster, &object.spec, &location).await?;
                let deletion = self.operator.installation.default_deletion_policy();
                if self.operator.installation.sweeps() {
                    self.note(role.clone(), object, needs::to_sweep(&expanded.spec, &location));
                }
                let rights = self.in_other_services(object, &expanded, &location)?;
                self.note(role.clone(), object, needs::under(lifecycle.management_policy, rights));
                self.note(role, object, needs::of_function(&expanded, &location, deletion));
                if expanded.gaps.all().next().is_some() {
                    return Err(Reason::DependencyMissing.because("a reference has no value"));
                }
            }
            ObjectKind::LambdaLayer => {
                self.note(role, object, needs::of_layer(&spec::parse(&object.spec)?, &location));
            }
            ObjectKind::HttpApi => {
                let cluster = self.cluster.within(&object.key.namespace);
                let expanded = spec::expand_api(&cluster, &object.spec, &location).await?;
                let rights =
                    triggers::of_api(&resolve::http_api(&expanded, location, String::new()));
                self.note(role, object, needs::under(lifecycle.management_policy, rights));
            }
            ObjectKind::Account => {}
        }
        Ok(())
    }

    /// Returns the rights for a function's wires and managed roles.
    fn in_other_services(
        &self,
        object: &Object,
        spec: &Expanded,
        at: &Location,
    ) -> Result<BTreeSet<Right>, Problem> {
        let wires = resolve::wires(spec, at, &Apis::default());
        let mut rights = triggers::of_wires(&wires, at);
        let mut schedules = wires.values().filter_map(|wanted| wanted.wire()?.schedule());
        if schedules.any(|schedule| role::is_used_by(at, schedule)) {
            let boundary =
                self.grants(object, spec, at)?.schedule_allowance().and_then(|it| it.boundary);
            rights.extend(needs::of_role(
                &name::of_schedules(at),
                SCHEDULER,
                at,
                boundary.as_deref(),
            ));
        }
        if spec.spec.managed_role.is_some() {
            let boundary =
                self.grants(object, spec, at)?.allowance().and_then(|it| it.boundary.clone());
            // Its first name stands for any later one.
            rights.extend(needs::of_role(&name::arn(at, 0), LAMBDA, at, boundary.as_deref()));
        }
        Ok(rights)
    }

    /// Returns the grants as the operator would apply them, for the boundaries of the roles.
    fn grants(&self, object: &Object, spec: &Expanded, at: &Location) -> Result<Grants, Problem> {
        let account = spec.spec.account_ref.as_ref().and_then(|named| {
            Some((named.name.clone(), self.present.accounts.get(&named.name)?.as_account().grants))
        });
        let mut grants =
            Grants::new(account, &object.key.namespace, Name::Function(at.name.clone()))?;
        let own = self.operator.installation.setting("role-boundary").filter(|it| !it.is_empty());
        let runs_here = self.operator.installation.deployment.is_none();
        if runs_here && own.is_none() && spec.spec.account_ref.is_none() {
            let message = "the operator's --role-boundary is not known here: set \
                           LAMBDA_OPERATOR_ROLE_BOUNDARY to it";
            return Err(Reason::DependencyMissing.because(message));
        }
        grants.place(at, own.as_deref().map(Some));
        grants.check_spec(spec)?;
        Ok(grants)
    }

    fn note(&mut self, role: Option<Role>, object: &'a Object, rights: BTreeSet<Right>) {
        let needed = self.needed.entry(role).or_default();
        for right in rights {
            needed.entry(right).or_default().push(object);
        }
    }
}
