//! The steps for a role that exists: what it gains now, what it loses now, and what it loses later.

use std::collections::BTreeSet;

use super::choice::Use;
use super::planner::Planner;
use super::{keeping, ownership};
use crate::model::problem::Reason;
use crate::model::role::document::{self, Document, MAX_CHARACTERS};
use crate::model::role::rights::{Caseless, Right, Rights};
use crate::model::role::state::{Aspect, Role, RoleWrite};
use crate::model::role::table::is_for_the_network;
use crate::model::role::wanted::WantedRole;
use crate::model::step::Step;

/// Rights and managed policies.
#[derive(Clone, Default, PartialEq)]
struct Powers {
    rights: Rights,
    policies: BTreeSet<Caseless>,
}

/// What a role keeps of what the spec no longer needs.
#[derive(Default)]
struct Kept {
    all: Powers,
    /// The part of it that only waits for Lambda to delete network interfaces.
    for_the_network: Rights,
    /// What the rest waits for.
    until: Option<&'static str>,
}

pub fn plan(planner: &mut Planner, live: &Role) {
    planner.keep_boundary_of(live);
    if let Err(problem) = ownership::check(planner, live) {
        (planner.is_noted, planner.is_ours) = (false, false);
        if planner.use_ == Use::Current {
            planner.plan.role_arn = None;
        }
        // A function is not adopted while it or a version has a role that cannot come along.
        if planner.use_ != Use::Retired || planner.function.is_unowned() {
            planner.obstruct(Aspect::Fitness, problem);
        }
        return;
    }
    if planner.use_ == Use::Current {
        planner.plan.role_arn = Some(planner.arn.into());
    }

    let wanted = planner.function.wanted(planner.use_).map(Powers::from).unwrap_or_default();
    let extras = given_earlier(planner, live).without(&wanted);
    let kept = keep(planner, live, &wanted, &extras);
    let target = role_with(planner, live, &wanted.with(&kept.all));
    let is_spent =
        planner.use_ == Use::Retired && kept.until.is_none() && kept.for_the_network.is_empty();
    // One that has come with its function gets this object's tag before it is deleted.
    if is_spent && live.owner == target.owner {
        let boundary = target.boundary;
        let step = planner.step(Aspect::Upkeep, RoleWrite::Delete { role: live.clone(), boundary });
        return planner.plan.steps.push(step);
    }

    let is_fit = is_fit(live, &target, &wanted, &extras);
    note_state(planner, live, &target, is_fit.then_some((&wanted, &kept)));
    if let Some(when) = kept.until {
        planner.keep_until(when);
        announce_the_rest(planner, &target, &wanted);
    }
    if !says_the_same(live, &target) {
        put(planner, if is_fit { Aspect::Upkeep } else { Aspect::Fitness }, target, live);
    }
}

/// Returns what the role has from this operator, and may still have. All else goes at once.
fn given_earlier(planner: &Planner, live: &Role) -> Powers {
    let Planner { note, allowance, .. } = planner;
    let is_as_confirmed = note.rights == Some(document::hash(&live.document.rights));
    let rights = if is_as_confirmed { &live.document.rights } else { &live.document.marked };
    // With the status lost, nothing says who attached a policy.
    let is_noted = |policy: &Caseless| {
        note.rights.is_none() || note.policies.iter().any(|it| Caseless::from(&**it) == *policy)
    };
    let policies = live.policies.iter().filter(|it| is_noted(it) && allowance.has_policy(it));
    Powers { rights: allowance.within(rights), policies: policies.cloned().collect() }
}

fn keep(planner: &mut Planner, live: &Role, wanted: &Powers, extras: &Powers) -> Kept {
    let everything = |until| Kept { all: extras.clone(), until, ..Kept::default() };
    let mut network: Rights =
        extras.rights.iter().filter(|it| is_for_the_network(it)).cloned().collect();
    if network.is_empty() || planner.use_ == Use::Named {
        planner.note.network_until = None;
    }
    if planner.use_ == Use::Named {
        return everything(None);
    }
    if planner.use_ == Use::Current && *extras == Powers::default() {
        return Kept::default();
    }
    let is_still_in_use = planner.use_ == Use::Retired && planner.function.runs_as(planner.arn);
    if is_still_in_use || planner.runs_old_content() {
        return everything(Some(keeping::NO_OLD_CONTENT));
    }
    // A right may be moving from one policy to another, and those take a call each.
    let gains = wanted.without(&Powers::of(live));
    if gains != Powers::default() && !(gains.policies.is_empty() && extras.policies.is_empty()) {
        return everything(Some(keeping::NEW_RIGHTS_ARE_THERE));
    }

    let Planner { plan, function, observed, .. } = planner;
    let function = (&**plan, function.desired, &observed.attachments);
    let in_use = match planner.use_ {
        Use::Current => keeping::for_attachments(function, &wanted.rights, &extras.rights),
        Use::Named | Use::Retired => Rights::new(),
    };
    let for_the_network = if network.is_empty() || !network.is_disjoint(&in_use) {
        planner.note.network_until = None;
        Rights::new()
    } else if planner.may_write() && planner.awaits_network_clean_up() {
        keeping::with_denials(network.clone(), &extras.rights)
    } else {
        network.clear();
        Rights::new()
    };
    let rights = keeping::with_denials(&in_use | &network, &extras.rights);
    Kept {
        all: Powers { rights, policies: BTreeSet::new() },
        for_the_network,
        until: (!in_use.is_empty()).then_some(keeping::NO_OLD_ATTACHMENT),
    }
}

fn role_with(planner: &Planner, live: &Role, powers: &Powers) -> Role {
    let mut role = Role {
        document: Document::of(powers.rights.clone()),
        policies: powers.policies.clone(),
        ..planner.bare_role(Some(live))
    };
    if planner.only_observes() {
        role.owner.clone_from(&live.owner);
    }
    role
}

fn says_the_same(live: &Role, target: &Role) -> bool {
    live.document.means(&target.document.rights)
        && *target == Role { document: target.document.clone(), ..live.clone() }
}

/// Whether the role differs from `target` only by rights that it was given earlier.
fn is_fit(live: &Role, target: &Role, wanted: &Powers, extras: &Powers) -> bool {
    let mut dropped = live.document.rights.difference(&target.document.rights);
    let denies_what_is_wanted = dropped.any(|deny: &Right| {
        !deny.allows() && wanted.rights.iter().any(|it| it.allows() && deny.may_concern(it))
    });
    let Powers { rights, policies } = wanted.with(extras);
    let with_extras = Role { document: Document::of(rights), policies, ..target.clone() };
    says_the_same(live, &with_extras) && !denies_what_is_wanted
}

/// `fit` is present if the role is fit.
fn note_state(planner: &mut Planner, live: &Role, target: &Role, fit: Option<(&Powers, &Kept)>) {
    let note = &mut planner.note;
    let is_noted = |policy: &&Caseless| note.policies.iter().any(|it| it == policy.as_str());
    let policies = live.policies.iter().filter(is_noted).chain(&target.policies);
    let policies: BTreeSet<_> = policies.map(ToString::to_string).collect();
    note.policies = policies.into_iter().collect();
    (note.satisfies, note.has_more, note.removed) = (None, None, None);
    if let Some((wanted, kept)) = fit {
        let rights = &wanted.rights | &kept.for_the_network;
        let has_more =
            kept.until.is_some() || Powers::of(live) != Powers { rights, ..wanted.clone() };
        note.has_more = has_more.then_some(true);
        note.satisfies = Some(planner.function.request(planner.use_, has_more));
        note.rights = Some(document::hash(&live.document.rights));
    }
}

/// Adds the step that takes the kept rights away. It is blocked, and is there for `diff` to show.
fn announce_the_rest(planner: &mut Planner, target: &Role, wanted: &Powers) {
    let write = match planner.use_ {
        Use::Current => {
            RoleWrite::Put { role: role_with(planner, target, wanted), over: Some(target.clone()) }
        }
        Use::Named | Use::Retired => {
            RoleWrite::Delete { role: target.clone(), boundary: target.boundary.clone() }
        }
    };
    let step = Step { is_optional: true, ..planner.step(Aspect::Kept, write) };
    planner.plan.steps.push(step);
}

fn put(planner: &mut Planner, aspect: Aspect, target: Role, live: &Role) {
    let size = document::render(&target.document.rights).len();
    if size > MAX_CHARACTERS {
        let problem = Reason::LimitExceeded.because(format!(
            "the role's new rights, with those that what runs now still needs, take {size} \
             characters, and IAM allows {MAX_CHARACTERS}: first deploy a spec that only drops \
             rights, or move some to a policy in managedRole.managedPolicyArns"
        ));
        return planner.obstruct(aspect, problem.unpolled());
    }
    // Like the function's owner tag, the role's is no difference that `IfMatching` waits for.
    let is_only_the_tag =
        says_the_same(live, &Role { owner: live.owner.clone(), ..target.clone() });
    let mut step = planner.step(aspect, RoleWrite::Put { role: target, over: Some(live.clone()) });
    if is_only_the_tag {
        step.paths.clear();
    }
    // A step waits for the function by default, but here the creation waits for the role.
    if planner.function.live.is_none() {
        step.after.clear();
    }
    planner.add_first(step);
}

impl From<&WantedRole> for Powers {
    fn from(wanted: &WantedRole) -> Self {
        Self { rights: wanted.rights.clone(), policies: wanted.policies.clone() }
    }
}

impl Powers {
    fn of(role: &Role) -> Self {
        Self { rights: role.document.rights.clone(), policies: role.policies.clone() }
    }

    fn with(&self, other: &Self) -> Self {
        Self { rights: &self.rights | &other.rights, policies: &self.policies | &other.policies }
    }

    fn without(&self, other: &Self) -> Self {
        Self { rights: &self.rights - &other.rights, policies: &self.policies - &other.policies }
    }
}
