//! A managed role: reading it whole, and the calls that make it what it should be.

use std::collections::BTreeSet;
use std::time::Duration;

use aws_sdk_iam::types as sdk;
use percent_encoding::percent_decode_str;

use crate::aws::error::{AwsError, required, within};
use crate::aws::paging::{every_page, page};
use crate::aws::session::Session;
use crate::model::arn;
use crate::model::owner::OWNER_TAG;
use crate::model::problem::{Lookup, Problem};
use crate::model::role::document::{self, Document, POLICY_NAME, Trusted};
use crate::model::role::name::{self, PATH};
use crate::model::role::rights::Caseless;
use crate::model::role::state::{Role, RoleWrite};

/// How long a routine check waits for its first slot, and then for each answer. An edit of the
/// object waits for the check to end.
const BRIEF_WAIT: Duration = Duration::from_secs(1);
const BRIEF_DEADLINE: Duration = Duration::from_secs(5);

impl Session {
    /// Reads a role, with four calls.
    pub async fn role(&self, arn: &str) -> Lookup<Role> {
        let answer = self.read_role(self.iam().await, arn, self.call_deadline).await;
        answer.map_err(|error| unread(arn, &error))
    }

    /// Like [`Self::role`], but returns `None` if IAM's quota has no room for it just now.
    pub async fn role_if_there_is_room(&self, arn: &str) -> Option<Lookup<Role>> {
        let iam = tokio::time::timeout(BRIEF_WAIT, self.iam()).await.ok()?;
        Some(self.read_role(iam, arn, BRIEF_DEADLINE).await.map_err(|error| unread(arn, &error)))
    }

    /// `iam` has the slot for the first call.
    pub(super) async fn read_role(
        &self,
        iam: &aws_sdk_iam::Client,
        arn: &str,
        deadline: Duration,
    ) -> Result<Option<Role>, AwsError> {
        let name = name::of(arn);
        let answer = within(deadline, iam.get_role().role_name(name).send()).await;
        let Some(answer) = unless_missing(answer)? else { return Ok(None) };
        let mut role = from_sdk(arn, &required(answer.role, "role")?);
        if !role.is_elsewhere {
            let policies = unless_missing(self.read_policies(name, &mut role, deadline).await)?;
            policies.ok_or_else(|| AwsError::not_yet("it changed while it was read"))?;
        }
        Ok(Some(role))
    }

    async fn read_policies(
        &self,
        name: &str,
        role: &mut Role,
        deadline: Duration,
    ) -> Result<(), AwsError> {
        let documents = every_page(|marker| async {
            let request = self.iam().await.list_role_policies().role_name(name);
            let answer = within(deadline, request.set_marker(marker).send()).await?;
            page(Some(answer.policy_names), answer.marker)
        });
        role.other_documents = documents.await?.into_iter().collect();
        if role.other_documents.remove(POLICY_NAME) {
            let request = self.iam().await.get_role_policy().role_name(name);
            let answer = within(deadline, request.policy_name(POLICY_NAME).send()).await?;
            role.document = Document::parse(&decoded(&answer.policy_document));
        }
        let attached = every_page(|marker| async {
            let request = self.iam().await.list_attached_role_policies().role_name(name);
            let answer = within(deadline, request.set_marker(marker).send()).await?;
            page(answer.attached_policies, answer.marker)
        });
        let attached = attached.await?;
        role.policies = attached.iter().filter_map(|it| it.policy_arn()).map(Into::into).collect();
        Ok(())
    }

    pub(in crate::aws) async fn write_role(
        &self,
        arn: &str,
        write: &RoleWrite,
    ) -> Result<(), AwsError> {
        let name = name::of(arn);
        match write {
            RoleWrite::Put { role, over: Some(live) } => self.change_role(name, live, role).await,
            RoleWrite::Put { role, over: None } => {
                self.create_role(name, role).await?;
                // IAM may not know the role yet. The next reconcile reads what is left to do, and
                // reports a refusal that lasts.
                let _ = self.change_role(name, &without_rights(role), role).await;
                Ok(())
            }
            RoleWrite::Delete { role, boundary } => {
                let empty = Role { boundary: boundary.clone(), ..without_rights(role) };
                self.change_role(name, role, &empty).await?;
                unless_missing(self.iam().await.delete_role().role_name(name).send().await)?;
                Ok(())
            }
            RoleWrite::Release => {
                let request = self.iam().await.untag_role().role_name(name).tag_keys(OWNER_TAG);
                unless_missing(request.send().await)?;
                Ok(())
            }
        }
    }

    /// The boundary and the owner tag are there from the first moment.
    pub(super) async fn create_role(&self, name: &str, role: &Role) -> Result<(), AwsError> {
        let request = (self.iam().await.create_role())
            .role_name(name)
            .path(PATH)
            .description("A role of one function. lambda-operator undoes any change.")
            .assume_role_policy_document(
                required(role.trusted.as_ref(), "trust")?.policy().to_string(),
            )
            .permissions_boundary(required(role.boundary.as_ref(), "boundary")?)
            .tags(owner_tag(role)?);
        request.send().await?;
        Ok(())
    }

    /// Makes a call for each part that differs. The boundary is first, as the operator may make the
    /// other calls only under it. Removals come next, as they make room under IAM's limits.
    pub(super) async fn change_role(
        &self,
        name: &str,
        live: &Role,
        role: &Role,
    ) -> Result<(), AwsError> {
        if let Some(boundary) = role.boundary.as_ref().filter(|_| role.boundary != live.boundary) {
            let request = self.iam().await.put_role_permissions_boundary().role_name(name);
            request.permissions_boundary(boundary).send().await?;
        }
        if role.owner != live.owner {
            self.iam().await.tag_role().role_name(name).tags(owner_tag(role)?).send().await?;
        }
        if let Some(trusted) = role.trusted.as_ref().filter(|_| role.trusted != live.trusted) {
            let request = self.iam().await.update_assume_role_policy().role_name(name);
            request.policy_document(trusted.policy().to_string()).send().await?;
        }
        for other in &live.other_documents {
            self.delete_document(name, other).await?;
        }
        for policy in live.policies.difference(&role.policies).map(Caseless::as_str) {
            let request = self.iam().await.detach_role_policy().role_name(name).policy_arn(policy);
            unless_missing(request.send().await)?;
        }
        let rights = &role.document.rights;
        if !live.document.means(rights) && rights.is_empty() {
            self.delete_document(name, POLICY_NAME).await?;
        } else if !live.document.means(rights) {
            let request = self.iam().await.put_role_policy().role_name(name);
            let request = request.policy_name(POLICY_NAME);
            request.policy_document(document::render(rights)).send().await?;
        }
        for policy in role.policies.difference(&live.policies).map(Caseless::as_str) {
            self.iam().await.attach_role_policy().role_name(name).policy_arn(policy).send().await?;
        }
        Ok(())
    }

    async fn delete_document(&self, role: &str, name: &str) -> Result<(), AwsError> {
        let request = self.iam().await.delete_role_policy().role_name(role).policy_name(name);
        unless_missing(request.send().await)?;
        Ok(())
    }
}

fn unread(arn: &str, error: &AwsError) -> Problem {
    error.read_problem(&format!("role {}", name::of(arn)))
}

const NO_SUCH_ENTITY: &str = "NoSuchEntity";

fn unless_missing<T>(result: Result<T, impl Into<AwsError>>) -> Result<Option<T>, AwsError> {
    match result.map_err(Into::into) {
        Err(error) if error.code == NO_SUCH_ENTITY => Ok(None),
        result => result.map(Some),
    }
}

/// The role is placed by its path, as a new one may show its id in place of its ARN.
fn from_sdk(arn: &str, role: &sdk::Role) -> Role {
    let owner = role.tags().iter().find(|tag| tag.key.eq_ignore_ascii_case(OWNER_TAG));
    let trust = decoded(role.assume_role_policy_document().unwrap_or_default());
    Role {
        is_elsewhere: role.path != PATH || role.role_name != name::of(arn),
        owner: owner.map(|tag| tag.value.clone()),
        boundary: role.permissions_boundary().and_then(|it| it.permissions_boundary_arn.clone()),
        trusted: Trusted::parse(&trust, arn::account_id(arn).unwrap_or_default()),
        ..Role::default()
    }
}

fn decoded(document: &str) -> String {
    percent_decode_str(document).decode_utf8_lossy().into_owned()
}

pub(super) fn without_rights(role: &Role) -> Role {
    Role {
        document: Document::default(),
        other_documents: BTreeSet::new(),
        policies: BTreeSet::new(),
        ..role.clone()
    }
}

fn owner_tag(role: &Role) -> Result<sdk::Tag, AwsError> {
    Ok(sdk::Tag::builder().key(OWNER_TAG).set_value(role.owner.clone()).build()?)
}
