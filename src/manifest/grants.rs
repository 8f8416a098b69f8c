//! Holds a function's managed role and its wires against the grants of its `AWSAccount`, if the
//! files have that.

use std::collections::{BTreeSet, HashMap};

use serde::Deserialize;
use serde_json::Value;

use super::document::Document;
use super::excerpt::Excerpt;
use super::files::{Files, own_object};
use super::path::{select, text};
use crate::api::account::{AccountSpec, Grant};
use crate::api::status::Location;
use crate::cluster::ObjectKind;
use crate::model::arn::{self, Arn};
use crate::model::grant::Name;
use crate::model::partition;
use crate::model::problem::Problem;
use crate::model::wire::kind::WireKind;
use crate::resolve::{self, Apis, offline};
use crate::target::Grants;

/// How many regions are tried for a function whose region the files do not tell.
const MAX_REGIONS: usize = 8;

pub struct GrantsInFiles<'a> {
    files: &'a Files,
    accounts: HashMap<String, Option<AccountSpec>>,
}

impl<'a> GrantsInFiles<'a> {
    pub fn new(files: &'a Files) -> Self {
        Self { files, accounts: HashMap::new() }
    }

    /// Returns a refusal only if there is one wherever the function may turn out to be.
    pub async fn check(
        &mut self,
        (document, spec): (&Document, &Value),
        excerpt: &Excerpt,
    ) -> Option<Problem> {
        let has_wires = WireKind::all().any(|kind| {
            let lists = [kind.field().into(), format!("aliases[].{}", kind.field())];
            lists.iter().any(|list: &String| !select(spec, list).is_empty())
        });
        if !has_wires {
            spec.get("managedRole")?;
        }
        let account_name = text(spec, "/accountRef/name")?;
        let files = self.files;
        let account = self.accounts.entry(account_name.into()).or_insert_with(|| {
            let account = files.find("", own_object(ObjectKind::Account, account_name))?;
            AccountSpec::deserialize(account.spec()).ok()
        });
        let account = account.as_ref()?;

        // Flux, Argo CD or kubectl may yet give it any namespace.
        let mut grants = account.grants.clone();
        if document.namespace("").is_empty() {
            for grant in &mut grants {
                grant.namespaces = vec!["*".into()];
            }
        }
        let namespace = document.namespace(&files.namespace);
        let name = text(spec, "/functionName").unwrap_or(document.name());
        let mut refusal = None;
        for at in locations(account, text(spec, "/region"), name) {
            let expanded = offline::expand_at(excerpt, spec, &at).await.ok()?;
            let account = Some((account_name.to_owned(), grants.clone()));
            let verdict = Grants::new(account, namespace, Name::Function(name.into()));
            let verdict = verdict.and_then(|mut grants| {
                grants.place(&at, None);
                grants.check_spec(&expanded)?;
                let mut wires = resolve::wires(&expanded, &at, &Apis::default());
                wires.retain(|_, wanted| wanted.value.is_ok());
                grants.block_refused_wires(&mut wires);
                wires.into_values().try_for_each(|wanted| wanted.value.map(drop))
            });
            refusal.get_or_insert(verdict.err()?);
        }
        refusal
    }
}

/// The operator's own account and region are not in the files, but a grant's ARNs give them away.
fn locations(account: &AccountSpec, region: Option<&str>, name: &str) -> Vec<Location> {
    let granted = || account.grants.iter().filter_map(|grant: &Grant| grant.managed_roles.as_ref());
    let boundaries = granted().map(|roles| &roles.permissions_boundary);
    let topics =
        || account.grants.iter().flat_map(|grant| &grant.triggers).flat_map(|it| &it.topics);
    let resources = || granted().flat_map(|roles| &roles.resources).chain(topics());
    let roles = account.grants.iter().flat_map(|grant| &grant.execution_roles);
    let mut arns = account.role_arn.iter().chain(boundaries).chain(roles).chain(resources());
    let partition = arns.clone().find_map(|it| Some(Arn::parse(it)?.partition));
    let account_id = arns.find_map(|it| arn::account_id(it)).unwrap_or(offline::ANY_ACCOUNT);

    let start = partition::ALL.iter().find(|(name, _)| Some(*name) == partition);
    let any_region = format!("{}{}", start.map_or("", |(_, start)| start), offline::ANY_REGION);
    let regions: BTreeSet<String> = match region.or(account.region.as_deref()) {
        Some(known) => [known.to_owned()].into(),
        None => (resources().filter_map(|it| Some(Arn::parse(it)?.region)))
            .filter(|region| !region.is_empty() && *region != "*")
            .map(|region| region.replace(['*', '?'], "x"))
            .chain([any_region])
            .collect(),
    };
    let at = |region| Location { account_id: account_id.into(), region, name: name.into() };
    regions.into_iter().take(MAX_REGIONS).map(at).collect()
}
