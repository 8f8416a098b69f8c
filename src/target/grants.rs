//! The grants that apply to one object, and the checks of that object as a whole.

use crate::api::account::Grant;
use crate::api::status::Location;
use crate::model::attachment::{ApiPart, Declared, Kind};
use crate::model::config::Config;
use crate::model::function::{Desired, Live};
use crate::model::grant::{self, Denial, Name, Request};
use crate::model::http_api::DesiredApi;
use crate::model::problem::{Problem, Reason};
use crate::model::role::allowance::{Allowance, Excess};
use crate::model::role::desired::DesiredRole;
use crate::model::role::name;
use crate::model::role::state::RoleWrite;
use crate::model::wire::grant::allows;
use crate::resolve::{self, Apis, Expanded};

/// What an object's `AWSAccount` allows it. With no account, everything is allowed, and only the
/// operator's IAM policy sets limits.
///
/// An object must fit one grant whole, so every check includes its namespace, its name in AWS and,
/// once [`Self::check_spec`] has seen it, its role.
#[derive(Hash)]
pub struct Grants {
    /// The account's name and grants.
    pub(super) account: Option<(String, Vec<Grant>)>,
    pub(super) namespace: String,
    name: Name,
    /// It is empty until [`Self::place`] has been called.
    pub(super) location: Location,
    /// The value of `--allow-triggers`, which counts only with no account.
    pub(super) allows_triggers: bool,
    role: Option<String>,
    /// Absent if the object may have no managed role.
    allowance: Option<Allowance>,
}

/// What an object or one of its steps needs, beyond what every check includes.
#[derive(Clone, Copy, Default)]
pub(super) struct Needs<'a> {
    /// A role to give to the function.
    pub role: Option<&'a str>,
    /// The role that the function has in AWS now.
    pub live_role: Option<&'a str>,
    /// A log group to create, change or delete.
    pub log_group: Option<&'a str>,
    /// Where an API is to be mapped.
    pub mappings: &'a [String],
}

impl Grants {
    /// Fails unless a grant allows the namespace this name.
    pub fn new(
        account: Option<(String, Vec<Grant>)>,
        namespace: &str,
        name: Name,
    ) -> Result<Self, Problem> {
        let grants = Self {
            account,
            namespace: namespace.into(),
            name,
            location: Location::default(),
            allows_triggers: true,
            role: None,
            allowance: None,
        };
        grants.check(Needs::default())?;
        Ok(grants)
    }

    /// Says where the function is. `own_boundary` is for an object with no account: absent if none
    /// is set, and `Some(None)` if that is not known.
    #[expect(clippy::option_option, reason = "set, not set and not known are three cases")]
    pub fn place(&mut self, at: &Location, own_boundary: Option<Option<&str>>) {
        self.location = at.clone();
        self.allowance = match &self.account {
            Some(_) => Allowance::of_grants(self.fitting(Needs::default()), at),
            None => own_boundary.map(|boundary| Allowance {
                function: at.clone(),
                boundary: boundary.map(Into::into),
                limits: Vec::new(),
            }),
        };
    }

    /// Takes in the operator's flag. An API cannot be had at all without it, or an account.
    pub(super) fn allow_triggers(&mut self, is_allowed: bool) -> Result<(), Problem> {
        self.allows_triggers = is_allowed;
        if matches!(self.name, Name::Api(_)) { self.check_triggers_are_on() } else { Ok(()) }
    }

    pub(super) fn check_triggers_are_on(&self) -> Result<(), Problem> {
        if self.account.is_some() || self.allows_triggers {
            return Ok(());
        }
        Err(Reason::NotAllowed.because(
            "triggers in other services and HTTP APIs are off: have --allow-triggers set (in the \
             chart, triggers.enabled), or name an AWSAccount that grants them",
        ))
    }

    /// Checks what an API's spec asks for, but for what waits for a reference.
    pub fn check_api(&self, desired: &DesiredApi) -> Result<(), Problem> {
        let mappings =
            desired.attachments.keys().filter(|key| key.kind == Kind::OfApi(ApiPart::Mapping));
        let mappings = mappings.filter(|key| !key.is_placeholder()).map(|key| key.name.clone());
        let log_group = desired.config.log_group().filter(|_| desired.unresolved.is_none());
        self.check(Needs { log_group, mappings: &mappings.collect::<Vec<_>>(), ..Needs::default() })
    }

    pub fn allowance(&self) -> Option<&Allowance> {
        self.allowance.as_ref()
    }

    /// Checks what a function's spec asks for. This comes before any call with the account's role.
    /// A value that still waits for a reference is not used yet, and is checked once it has come.
    pub fn check_spec(&mut self, expanded: &Expanded) -> Result<(), Problem> {
        let Expanded { spec, gaps } = expanded;
        // Whether a role of this function's is this object's, only IAM can say. The plan asks it.
        let is_to_check = |role: &String| gaps.under("/role").is_none() && !self.is_own_role(role);
        self.role = spec.role.clone().filter(is_to_check);
        let mut needs = Needs::default();
        if spec.managed_log_group.is_some() && gaps.under("/loggingConfig").is_none() {
            needs.log_group = spec.logging_config.as_ref().and_then(|c| c.log_group.as_deref());
        }
        self.check(needs)?;
        let wires = resolve::wires(expanded, &self.location, &Apis::default());
        if !wires.is_empty() {
            self.rank_grants_for(&wires, needs);
        }
        if spec.managed_role.is_some() {
            self.choose_grant_for_role(expanded)?;
        } else if let (Some((_, grants)), false) = (&mut self.account, wires.is_empty()) {
            grants.truncate(1);
        }
        Ok(())
    }

    /// Keeps the grants that allow `needs`, with those that refuse the fewest of `wires` first.
    fn rank_grants_for(&mut self, wires: &Declared, needs: Needs) {
        let mut fitting: Vec<_> = self.fitting(needs).cloned().collect();
        fitting.sort_by_cached_key(|grant| {
            let sound = wires.iter().filter_map(|(key, wanted)| Some((key, wanted.wire()?)));
            sound.filter(|(key, wire)| allows(grant, &self.location, key, wire).is_err()).count()
        });
        if let Some((_, grants)) = &mut self.account {
            *grants = fitting;
        }
    }

    /// Keeps only the first grant that allows all of the role. Its boundary is a new role's.
    fn choose_grant_for_role(&mut self, spec: &Expanded) -> Result<(), Problem> {
        let at = &self.allowance.as_ref().ok_or_else(|| self.no_boundary())?.function;
        let (Some((account, _)), Some(Ok(wanted))) = (&self.account, resolve::role(spec, at))
        else {
            return Ok(());
        };
        let mut first_excess = None;
        let chosen = self.fitting(Needs::default()).find_map(|grant| {
            let allowance = Allowance::of_grants([grant].into_iter(), at)?;
            let Err(excess) = allowance.check(&wanted) else {
                return Some((grant.clone(), allowance.boundary));
            };
            first_excess.get_or_insert(excess);
            None
        });
        let Some((grant, boundary)) = chosen else {
            return Err(first_excess.map_or(self.no_boundary(), |excess| self.beyond(&excess)));
        };
        self.account = Some((account.clone(), vec![grant]));
        self.allowance = self.allowance.as_ref().and_then(|it| it.under(boundary.as_ref()));
        Ok(())
    }

    /// Gives the planner the allowance. The rights are checked again, as some may have come from
    /// settings that the function has in AWS.
    pub(super) fn allow_role(&self, role: &mut DesiredRole) {
        role.allowance.clone_from(&self.allowance);
        if let (Some(allowance), Some(Ok(wanted))) = (&self.allowance, &role.wanted)
            && let Err(excess) = allowance.check(wanted)
        {
            role.wanted = Some(Err(self.beyond(&excess)));
        }
    }

    /// Whether it is one of this function's managed roles, and the object may have such.
    pub(super) fn is_own_role(&self, arn: &str) -> bool {
        self.allowance.as_ref().is_some_and(|it| name::generation(&it.function, arn).is_some())
    }

    /// The planner has seen to all of this. It is checked again because IAM is at stake.
    pub(super) fn check_role_write(&self, arn: &str, write: &RoleWrite) -> Result<(), Problem> {
        let allowance = self.allowance.as_ref().ok_or_else(|| self.no_boundary())?;
        let is_allowed = match write {
            RoleWrite::Put { role, .. } => {
                let under_its_boundary = allowance.under(role.boundary.as_ref());
                let allowance = under_its_boundary.as_ref().unwrap_or(allowance);
                (allowance.boundary.is_none() || allowance.boundary == role.boundary)
                    && allowance.admits(&role.document.rights, &role.policies)
            }
            RoleWrite::Delete { .. } | RoleWrite::Release => true,
        };
        if is_allowed && self.is_own_role(arn) {
            return Ok(());
        }
        Err(self.beyond(&Excess { what: "all that it would have".into(), list: "managedRoles" }))
    }

    /// Checks what an object takes over from the function as it is in AWS: its role, and its log
    /// group if `loggingConfig` is ignored.
    pub(super) fn check_live(
        &self,
        spec: &Expanded,
        desired: &Desired,
        live: &Live,
    ) -> Result<(), Problem> {
        let mut needs = Needs::default();
        if spec.gaps.under("/loggingConfig").is_none() {
            needs.log_group = desired.managed_log_group();
        }
        // The object's own function may have any role for now, if the spec is about to replace it.
        let policy = &desired.policy;
        let owner = live.marks.as_ref().ok().and_then(|marks| marks.owner.as_ref());
        let role = &live.config.role;
        // The plan says whose the function and its own managed role are.
        let is_left_to_the_plan =
            self.is_own_role(role) || (name::is_managed(role) && policy.is_off_limits(live));
        if (owner != Some(&policy.owner) || policy.ignored.covers("role")) && !is_left_to_the_plan {
            needs.live_role = Some(role);
        }
        self.check(needs)
    }

    pub(super) fn check(&self, needs: Needs) -> Result<(), Problem> {
        let request = self.request(needs);
        if let Some(role) = request.role.filter(|role| name::is_managed(role)) {
            return Err(borrowed(&format!("the role {role}"), "write managedRole"));
        }
        if request.live_role.is_some_and(name::is_managed) {
            return Err(borrowed("the role that the function has in AWS now", "write managedRole"));
        }
        let Some((account, grants)) = &self.account else {
            return Ok(());
        };
        grant::check(grants, &request).map_err(|denial| {
            Reason::NotAllowed.because(format!(
                "no grant of AWSAccount {account} allows namespace {} {}: keep to a grant, or ask \
                 for one; deletionPolicy: Retain lets the object go without one",
                self.namespace,
                denied(&denial, &request)
            ))
        })
    }

    fn request<'a>(&'a self, needs: Needs<'a>) -> Request<'a> {
        Request {
            namespace: &self.namespace,
            name: &self.name,
            role: needs.role.or(self.role.as_deref()),
            live_role: needs.live_role,
            log_group: needs.log_group.filter(|group| !self.is_default_log_group(group)),
            mappings: needs.mappings,
        }
    }

    /// Returns the grants that allow the object, each by itself.
    pub(super) fn fitting<'a>(&'a self, needs: Needs<'a>) -> impl Iterator<Item = &'a Grant> {
        let request = self.request(needs);
        let all = self.account.iter().flat_map(|(_, grants)| grants);
        all.filter(move |grant| grant::check(std::slice::from_ref(*grant), &request).is_ok())
    }

    fn no_boundary(&self) -> Problem {
        Reason::NotAllowed.because(match &self.account {
            None => "spec.managedRole is off, as the operator has no permissions boundary for \
                     roles: have --role-boundary set (in the chart, \
                     managedRoles.permissionsBoundary), or write role"
                .to_owned(),
            Some((account, _)) => format!(
                "no grant of AWSAccount {account} allows namespace {} a managedRole under this \
                 name: ask for one with managedRoles.permissionsBoundary, or write role",
                self.namespace
            ),
        })
    }

    fn beyond(&self, Excess { what, list }: &Excess) -> Problem {
        let account = self.account.as_ref().map_or("", |(account, _)| account);
        Reason::NotAllowed.because(format!(
            "no grant of AWSAccount {account} allows namespace {} a managed role with {what}: keep \
             to a grant, or ask for one that has it in {list}",
            self.namespace
        ))
    }

    /// The group that goes with a function's name needs no grant of its own.
    fn is_default_log_group(&self, group: &str) -> bool {
        match &self.name {
            Name::Function(name) => Config::defaults(name).logging.group == group,
            Name::Layer(_) | Name::Api(_) => false,
        }
    }
}

pub(super) fn borrowed(role: &str, cure: &str) -> Problem {
    Reason::NotAllowed.because(format!(
        "{role} is a managed role, which only its own function may run as, and only where a \
         permissions boundary is set: {cure}, or write another role"
    ))
}

fn denied(denial: &Denial, request: &Request) -> String {
    match (denial, request.name) {
        (Denial::Namespace, _) => "anything".into(),
        (Denial::Name, Name::Function(name)) => format!("the function name {name}"),
        (Denial::Name, Name::Layer(name)) => format!("the layer name {name}"),
        (Denial::Name, Name::Api(name)) => format!("the API name {name} (in httpApis.names)"),
        (Denial::Mapping(place), _) => format!("to map an API at {place} (in httpApis.domains)"),
        (Denial::Role, _) => {
            format!("the role {} under this name", request.role.unwrap_or_default())
        }
        // The function may be someone else's, so its role is not named.
        (Denial::LiveRole, _) => "the role that the function has in AWS now".into(),
        (Denial::LogGroup, Name::Api(_)) => {
            format!("to log to {} (in logGroupNames)", request.log_group.unwrap_or_default())
        }
        (Denial::LogGroup, _) => {
            format!("to manage the log group {}", request.log_group.unwrap_or_default())
        }
    }
}
