//! `kustomize/component/`, from the CRDs.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::{assert_current, crds, schema_of};

const HEADER: &str = "# Generated from the CRDs by `UPDATE=1 scripts/test generated`.\n";

const FLUX_SOURCES: &[&str] = &["GitRepository", "OCIRepository", "Bucket", "ExternalArtifact"];

/// kustomize matches by name alone, and cannot read `objectRef.kind`. With every kind, a Secret
/// that has a queue's name would take its place. So these are the kinds that hold what a spec can
/// use, as ACK and Crossplane name them.
const REFERENCED: &str = "ConfigMap LambdaFunction LambdaLayer HTTPAPI AccessPoint Bucket CodeSigningConfig \
    EventBus Key LogGroup MetricAlarm Queue Repository Role Rule SecurityGroup Stream Subnet Table Topic";

/// Returns the kinds that a field with an object's name can name.
fn kinds_named_by(path: &str) -> Vec<&'static str> {
    let parent = path.strip_suffix("/name").unwrap_or(path).rsplit('/').next().unwrap();
    match parent {
        "configMap" | "configMapRef" | "configMapKeyRef" => vec!["ConfigMap"],
        "secretRef" | "secretKeyRef" => vec!["Secret"],
        "accountRef" => vec!["AWSAccount"],
        "api" => vec!["HTTPAPI"],
        "layers" => vec!["LambdaLayer"],
        "sourceRef" => FLUX_SOURCES.into(),
        "objectRef" => REFERENCED.split(' ').collect(),
        // It is in no build, so the Pods that read it would not follow a new name.
        "configMapName" => Vec::new(),
        _ => panic!("{path} holds an object's name: say here which kinds it can name"),
    }
}

/// Every field under `schema`, with its path as kustomize spells it.
fn fields<'a>(path: &str, schema: &'a Value) -> Vec<(String, &'a Value)> {
    let properties = schema.get("items").unwrap_or(schema)["properties"].as_object();
    let children = properties.into_iter().flatten();
    let below = children.flat_map(|(name, field)| fields(&format!("{path}/{name}"), field));
    [(path.to_owned(), schema)].into_iter().chain(below).collect()
}

/// A field is known by what its rule says that it must be.
fn must_be(field: &Value, words: &str) -> bool {
    field.get("items").unwrap_or(field)["x-kubernetes-validations"].to_string().contains(words)
}

fn names() -> String {
    let mut by_kind: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let mut images = Vec::new();
    for (_, crd) in crds() {
        let [group, kind] =
            [&crd["spec"]["group"], &crd["spec"]["names"]["kind"]].map(|it| it.as_str().unwrap());
        for (path, field) in fields("spec", &schema_of(&crd)["properties"]["spec"]) {
            let line = format!("- {{group: {group}, kind: {kind}, path: {path}}}\n");
            if must_be(field, "must be the name of an object") {
                for named in kinds_named_by(&path) {
                    by_kind.entry(named).or_default().push(format!("      {line}"));
                }
            } else if must_be(field, "must be an image") {
                images.push(format!("  {line}"));
            }
        }
    }
    let of_kind = |(kind, lines): (&str, Vec<String>)| {
        // ACK has a kind Secret too, which no such field names.
        let version =
            if ["ConfigMap", "Secret"].contains(&kind) { "    version: v1\n" } else { "" };
        format!("  - kind: {kind}\n{version}    fieldSpecs:\n{}", lines.concat())
    };
    let references: String = by_kind.into_iter().map(of_kind).collect();
    format!("{HEADER}nameReference:\n{references}images:\n{}", images.concat())
}

/// Keeps of a schema only the keyed lists and the way to them. Returns `None` if it has none.
fn keyed_lists(schema: &Value) -> Option<Value> {
    if let Some(items) = schema.get("items") {
        // An entry of any other list cannot be patched, and so neither can a list inside it.
        let [key] = schema["x-kubernetes-list-map-keys"].as_array()?.as_slice() else {
            panic!("kustomize merges by one key: {schema}");
        };
        return Some(json!({
            "type": "array",
            "x-kubernetes-patch-strategy": "merge",
            "x-kubernetes-patch-merge-key": key,
            "items": keyed_lists(items).unwrap_or(json!({"type": "object"})),
        }));
    }
    let fields = schema["properties"].as_object()?.iter();
    let kept: Map<_, _> =
        fields.filter_map(|(name, field)| Some((name.clone(), keyed_lists(field)?))).collect();
    (!kept.is_empty()).then(|| json!({"type": "object", "properties": kept}))
}

fn lists() -> String {
    let (mut definitions, mut paths) = (Map::new(), Map::new());
    for (_, crd) in crds() {
        let spec = &crd["spec"];
        let names = &spec["names"];
        let [group, version, kind, plural] =
            [&spec["group"], &spec["versions"][0]["name"], &names["kind"], &names["plural"]]
                .map(|it| it.as_str().unwrap());
        let id = json!({"group": group, "version": version, "kind": kind});
        if let Some(spec) = keyed_lists(&schema_of(&crd)["properties"]["spec"]) {
            let definition = json!({
                "type": "object",
                "x-kubernetes-group-version-kind": [id],
                "properties": {"spec": spec},
            });
            definitions.insert(format!("{group}.{version}.{kind}"), definition);
        }
        // From its path kustomize learns whether a kind takes the overlay's namespace.
        let namespace = if spec["scope"] == "Namespaced" { "/namespaces/{namespace}" } else { "" };
        let path = format!("/apis/{group}/{version}{namespace}/{plural}");
        paths.insert(path, json!({"get": {"x-kubernetes-group-version-kind": id}}));
    }
    format!("{:#}\n", json!({"definitions": definitions, "paths": paths}))
}

#[test]
fn the_kustomize_component_is_current() {
    assert_current("kustomize/component/names.yaml", &names());
    assert_current("kustomize/component/lists/schema.json", &lists());
}
