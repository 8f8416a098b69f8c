//! May the operator do in the cluster what it has to?

use std::collections::{BTreeMap, BTreeSet};

use futures::{StreamExt, TryStreamExt, stream};
use k8s_openapi::api::authorization::v1::ResourceAttributes;
use kube::Client;
use kube::core::GroupVersion;
use kube::discovery::Scope;

use super::access::is_allowed;
use super::finding::{Findings, Level};
use super::installation::Installation;
use super::objects::{Object, Present};
use crate::cluster::{Discovery, ObjectKey, ObjectKind};
use crate::model::problem::{Problem, listing};
use crate::target::inputs;

const READ: &[&str] = &["get", "list", "watch"];
const AT_ONCE: usize = 8;

/// A resource, with its subresource after a '/', and perhaps the name of one object.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Resource {
    group: String,
    plural: String,
    name: Option<String>,
}

/// Verbs on resources, each in a namespace or, where that is empty, in the whole cluster.
#[derive(Default)]
struct Rules(BTreeSet<(Resource, &'static str, String)>);

pub async fn check(
    client: &Client,
    installation: &Installation,
    present: Option<&Present>,
    mut findings: Findings<'_>,
) {
    let account = installation.service_account();
    let who = account.as_ref().map_or("your user".into(), |(namespace, name)| {
        format!("the service account {namespace}/{name}")
    });
    let mut rules = Rules::of(installation, present);
    let objects = present.map_or(&[][..], |present| &present.objects);
    let denied = async {
        rules.add_inputs(client, installation, objects, &mut findings).await?;
        denied(client, account.as_ref(), &rules).await
    };
    match denied.await {
        Err(problem) => findings.unread(&format!("what {who} may do"), &problem),
        Ok(denied) if denied.is_empty() => {
            findings.ok(format!("{who} may do all that it needs to"));
        }
        Ok(denied) => {
            for (resource, (verbs, namespaces)) in denied {
                report(&who, &resource, &verbs, &namespaces, &mut findings);
            }
        }
    }
}

impl Rules {
    /// Returns what the operator needs whatever the objects say.
    fn of(installation: &Installation, present: Option<&Present>) -> Self {
        let mut rules = Self::default();
        let mut objects = present.into_iter().flat_map(|present| &present.objects);
        let has_apis = objects.any(|object| object.key.kind.is_optional());
        for kind in ObjectKind::all().filter(|kind| has_apis || !kind.is_optional()) {
            let resource = kind.resource();
            let status = format!("{}/status", resource.plural);
            for namespace in installation.scopes() {
                let namespace = if kind.is_namespaced() { namespace } else { "" };
                let verbs = &["get", "list", "watch", "patch"];
                rules.add(&resource.group, &resource.plural, verbs, namespace);
                rules.add(&resource.group, &status, &["update"], namespace);
            }
        }
        for namespace in installation.scopes() {
            rules.add("", "secrets", READ, namespace);
            rules.add("", "configmaps", READ, namespace);
            rules.add("events.k8s.io", "events", &["create"], namespace);
        }
        rules.add("apiextensions.k8s.io", "customresourcedefinitions", &["list", "watch"], "");
        if installation.setting("cluster-id").is_none() {
            rules.add_named(("", "namespaces"), Some("kube-system"), &["get"], "");
        }
        if let Some((namespace, name)) = installation.lease() {
            let leases = ("coordination.k8s.io", "leases");
            rules.add_named(leases, None, &["create"], &namespace);
            rules.add_named(leases, Some(&name), &["get", "update"], &namespace);
        }
        rules
    }

    /// Adds what the objects' outputs, references and Flux sources need.
    async fn add_inputs(
        &mut self,
        client: &Client,
        installation: &Installation,
        objects: &[Object],
        findings: &mut Findings<'_>,
    ) -> Result<(), Problem> {
        let is_cluster_wide = installation.scopes().any(str::is_empty);
        let scope =
            |key: &ObjectKey| if is_cluster_wide { String::new() } else { key.namespace.clone() };
        let mut kinds: BTreeMap<_, BTreeSet<&ObjectKey>> = BTreeMap::new();
        for Object { key, spec, .. } in objects {
            if spec.get("outputs").is_some() {
                self.add("", "configmaps", &["create", "update", "delete"], &scope(key));
            }
            for input in inputs::of(key, spec).into_iter().filter(|it| !it.namespace.is_empty()) {
                kinds.entry((input.api_version, input.kind)).or_default().insert(key);
            }
        }
        for ((api_version, kind), readers) in kinds {
            let Ok(version) = api_version.parse::<GroupVersion>() else { continue };
            match Discovery::default().find(client, &version.with_kind(&kind)).await? {
                // The objects say that they wait for it.
                None => {}
                Some((resource, Scope::Namespaced)) => {
                    for key in readers {
                        self.add(&resource.group, &resource.plural, READ, &scope(key));
                    }
                }
                Some((resource, Scope::Cluster)) => {
                    match installation.cluster_references().check(&resource) {
                        Ok(()) => self.add(&resource.group, &resource.plural, READ, ""),
                        Err(cure) => {
                            let readers: Vec<_> = readers.iter().map(ToString::to_string).collect();
                            let message = format!(
                                "{} names the cluster-scoped kind {kind}",
                                listing(&readers)
                            );
                            findings.add(Level::Fatal, message, cure);
                        }
                    }
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, group: &str, plural: &str, verbs: &[&'static str], namespace: &str) {
        self.add_named((group, plural), None, verbs, namespace);
    }

    fn add_named(
        &mut self,
        (group, plural): (&str, &str),
        name: Option<&str>,
        verbs: &[&'static str],
        namespace: &str,
    ) {
        let resource =
            Resource { group: group.into(), plural: plural.into(), name: name.map(Into::into) };
        self.0.extend(verbs.iter().map(|verb| (resource.clone(), *verb, namespace.into())));
    }
}

/// The verbs that are denied on each resource, and the namespaces in which any of them is.
type Denied = BTreeMap<Resource, (BTreeSet<&'static str>, BTreeSet<String>)>;

async fn denied(
    client: &Client,
    account: Option<&(String, String)>,
    rules: &Rules,
) -> Result<Denied, Problem> {
    let reviews = stream::iter(&rules.0).map(async |rule| {
        let (resource, verb, namespace) = rule;
        let (plural, subresource) =
            resource.plural.split_once('/').unwrap_or((&resource.plural, ""));
        let attributes = ResourceAttributes {
            group: Some(resource.group.clone()),
            resource: Some(plural.into()),
            subresource: Some(subresource.into()),
            name: resource.name.clone(),
            namespace: Some(namespace.clone()),
            verb: Some((*verb).into()),
            ..ResourceAttributes::default()
        };
        Ok::<_, Problem>((rule, is_allowed(client, account, attributes).await?))
    });
    let mut denied = Denied::new();
    for ((resource, verb, namespace), is_allowed) in
        reviews.buffered(AT_ONCE).try_collect::<Vec<_>>().await?
    {
        if !is_allowed {
            let (verbs, namespaces) = denied.entry(resource.clone()).or_default();
            verbs.insert(verb);
            namespaces.insert(namespace.clone());
        }
    }
    Ok(denied)
}

fn report(
    who: &str,
    Resource { group, plural, .. }: &Resource,
    verbs: &BTreeSet<&str>,
    namespaces: &BTreeSet<String>,
    findings: &mut Findings,
) {
    let verbs = verbs.iter().copied().collect::<Vec<_>>().join(", ");
    let place = if namespaces.contains("") {
        "the whole cluster".into()
    } else {
        listing(&Vec::from_iter(namespaces.clone()))
    };
    // The operator works without Events, and without news of CRDs it finds a new kind later.
    let is_optional = ["events", "customresourcedefinitions"].contains(&plural.as_str());
    findings.add(
        if is_optional { Level::Warning } else { Level::Fatal },
        format!("{who} may not {verbs} {plural} in {place}"),
        format!(
            "give it the rule {{apiGroups: [\"{group}\"], resources: [{plural}], verbs: \
             [{verbs}]}}; the chart has it, or takes it in rbac.references or clusterReferences"
        ),
    );
}
