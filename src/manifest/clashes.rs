//! Objects of one input that want the same thing: a name in the cluster, a function in AWS, or a
//! ConfigMap for their outputs. Only one of them would get it.

use std::collections::HashMap;

use serde_json::Value;

use super::document::Document;
use super::files::{Files, own_object};
use super::findings::Findings;
use super::path::text;
use crate::cluster::ObjectKind;
use crate::model::arn;

/// How many earlier objects with the same name in AWS one is compared with, to find those that may
/// be the same function. Those that are known to be are found by their key.
const MAX_COMPARED: usize = 32;

pub struct Clashes<'a> {
    files: &'a Files,
    /// The last object with each kind, namespace and name.
    objects: HashMap<[&'a str; 3], &'a Document>,
    /// The first object that writes each ConfigMap, by namespace and name.
    outputs: HashMap<(&'a str, String), &'a Document>,
    /// The first object that would own each function, by its name, account and region.
    owners: HashMap<(String, Account, Option<String>), &'a Document>,
    /// The first few objects with each name in AWS.
    namesakes: HashMap<String, Vec<(Location, &'a Document)>>,
    /// The id and the region of each `AWSAccount` that has been looked up.
    accounts: HashMap<String, (Option<String>, Option<String>)>,
}

/// How an account is known. Two that are equal are the same account.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Account {
    /// By its id: from the role of its `AWSAccount`, or else from an execution role.
    Id(String),
    /// By the name of an `AWSAccount` whose id the files do not tell.
    Named(String),
}

/// Where a function is, as far as the files tell.
#[derive(Clone)]
struct Location {
    account: Option<Account>,
    /// The account's id, if anything gives it away.
    account_id: Option<String>,
    /// It is absent for the default region.
    region: Option<String>,
}

impl<'a> Clashes<'a> {
    pub fn new(files: &'a Files) -> Self {
        Self {
            files,
            objects: HashMap::new(),
            outputs: HashMap::new(),
            owners: HashMap::new(),
            namesakes: HashMap::new(),
            accounts: HashMap::new(),
        }
    }

    /// Reports an object that has the kind, the namespace and the name of an earlier one.
    pub fn check_name(&mut self, kind: ObjectKind, document: &'a Document) -> Findings {
        let namespace =
            if kind.is_namespaced() { document.namespace(&self.files.namespace) } else { "" };
        let mut faults = Findings::default();
        if let Some(earlier) =
            self.objects.insert([kind.as_str(), namespace, document.name()], document)
        {
            let message =
                format!("the object at {} has this name too: rename one", earlier.place());
            faults.add("metadata.name", message);
        }
        faults
    }

    /// Compares a function with those that came before it.
    pub fn check_function(
        &mut self,
        document: &'a Document,
        spec: &Value,
        faults: &mut Findings,
        warnings: &mut Findings,
    ) {
        self.check_owner(document, spec, faults, warnings);
        self.check_outputs(document, spec, warnings);
    }

    fn check_outputs(&mut self, document: &'a Document, spec: &Value, warnings: &mut Findings) {
        let Some(name) = text(spec, "/outputs/configMapName") else { return };
        let namespace = document.namespace(&self.files.namespace);
        let first = *self.outputs.entry((namespace, name.into())).or_insert(document);
        if !std::ptr::eq(first, document) {
            let message = format!(
                "the object at {} writes this ConfigMap too, and only one can own it: choose \
                 another name",
                first.place()
            );
            warnings.add("spec.outputs.configMapName", message);
        }
    }

    fn check_owner(
        &mut self,
        document: &'a Document,
        spec: &Value,
        faults: &mut Findings,
        warnings: &mut Findings,
    ) {
        let (field, name) = match text(spec, "/functionName") {
            Some(name) => ("spec.functionName", name),
            None => ("metadata.name", document.name()),
        };
        let location = self.locate(spec);
        let would_own =
            spec.get("adoptFrom").is_none() && text(spec, "/managementPolicy") != Some("Observe");
        let owner = location.account.clone().filter(|_| would_own).map(|account| {
            *self.owners.entry((name.into(), account, location.region.clone())).or_insert(document)
        });
        let namesakes = self.namesakes.entry(name.into()).or_default();

        if let Some(owner) = owner.filter(|owner| !std::ptr::eq(*owner, document)) {
            let message = format!(
                "the object at {} names the function {name} in the same account and region, and \
                 only one can own it: give each its own functionName",
                owner.place()
            );
            faults.add(field, message);
        } else if let Some((_, other)) = namesakes.iter().find(|(at, _)| at.may_be(&location)) {
            let message = format!(
                "the object at {} names the function {name} too, and in one account and region \
                 only one can own it: unless that is meant, give each its own functionName",
                other.place()
            );
            warnings.add(field, message);
        }
        if namesakes.len() < MAX_COMPARED {
            namesakes.push((location, document));
        }
    }

    fn locate(&mut self, spec: &Value) -> Location {
        // A function's execution role is always of the function's own account.
        let id_in_role = text(spec, "/role").and_then(arn::account_id).map(String::from);
        let region = text(spec, "/region").map(String::from);
        let Some(name) = text(spec, "/accountRef/name") else {
            let account = id_in_role.clone().map(Account::Id);
            return Location { account, account_id: id_in_role, region };
        };
        let (id, default_region) = self.account(name);
        Location {
            account: Some(id.clone().map_or_else(|| Account::Named(name.into()), Account::Id)),
            account_id: id.or(id_in_role),
            region: region.or(default_region),
        }
    }

    /// Returns the id and the region of an `AWSAccount`, as far as the files tell.
    fn account(&mut self, name: &str) -> (Option<String>, Option<String>) {
        let known = self.accounts.entry(name.into()).or_insert_with(|| {
            let account = self.files.find("", own_object(ObjectKind::Account, name));
            let field = |name| account.map(|account| account.text(&["spec", name]));
            let region = field("region").filter(|region| (1..=32).contains(&region.len()));
            (field("roleArn").and_then(arn::account_id).map(String::from), region.map(String::from))
        });
        known.clone()
    }
}

impl Location {
    /// Whether nothing tells the two apart.
    fn may_be(&self, other: &Self) -> bool {
        let differ = |a: &Option<String>, b: &Option<String>| a.is_some() && b.is_some() && a != b;
        !differ(&self.account_id, &other.account_id) && !differ(&self.region, &other.region)
    }
}
