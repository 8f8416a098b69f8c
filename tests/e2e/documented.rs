//! Every manifest in the README, the docs and the examples, through `validate` and the API server.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use testkit::*;

use crate::agreement::dry_run;
use crate::generated::{crds, schema_of};
use crate::validate::stream;

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

/// Returns the YAML of a file: all of it, or for a page each of its blocks, however it is indented.
fn yaml_of(file: &Path) -> Vec<String> {
    let text = || std::fs::read_to_string(file).unwrap();
    match file.extension().and_then(|extension| extension.to_str()) {
        Some("yaml" | "yml") => vec![text()],
        Some("md") => {
            let text = text();
            let fenced = text.split("```").skip(1).step_by(2);
            let blocks = fenced.filter_map(|block| block.split_once('\n'));
            let yaml = blocks.filter(|(language, _)| ["yaml", "yml"].contains(&language.trim()));
            yaml.map(|(_, block)| block.to_owned()).collect()
        }
        _ => Vec::new(),
    }
}

fn has_only_keys_of(fragment: &Value, known: &Value) -> bool {
    fragment.as_object().is_some_and(|members| members.keys().all(|key| known.get(key).is_some()))
}

/// Makes a whole object of a fragment, which may be of the object, of its spec or of an alias.
fn completed(fragment: &Value, crds: &[(String, Value)]) -> Option<Value> {
    crds.iter().find_map(|(_, crd)| {
        let kind = crd["spec"]["names"]["kind"].as_str().unwrap();
        let of_object = &schema_of(crd)["properties"];
        let of_spec = &of_object["spec"]["properties"];
        let part = if has_only_keys_of(fragment, of_object) {
            fragment.clone()
        } else if has_only_keys_of(fragment, &of_spec["aliases"]["items"]["properties"])
            && !has_only_keys_of(fragment, of_spec)
        {
            json!({"spec": {"aliases": [with(json!({"name": "live"}), fragment.clone())]}})
        } else {
            json!({"spec": fragment})
        };
        let mut spec = match kind {
            FUNCTION if part["spec"]["code"].get("image").is_some() => json!({"role": ROLE}),
            FUNCTION => from_s3("app.zip"),
            LAYER => json!({"code": from_s3("app.zip")["code"]}),
            _ => json!({}),
        };
        if part["spec"].get("code").is_some() {
            spec["code"] = json!({});
        }
        if part["spec"].get("managedRole").is_some() {
            spec = with(spec, json!({"role": null}));
        }
        let fits = part.get("spec").is_none_or(|spec| has_only_keys_of(spec, of_spec));
        fits.then(|| with(with(manifest("fragment", spec), json!({"kind": kind})), part))
    })
}

/// Returns the objects of a piece of YAML. Anything else in it must be values for the chart, or a
/// patch for another project's object in the examples.
fn objects_of(yaml: &str, file: &Path, crds: &[(String, Value)]) -> Vec<Value> {
    let values = std::fs::read_to_string(root().join("charts/lambda-operator/values.yaml"));
    let values: Value = serde_saphyr::from_str(&values.unwrap()).unwrap();
    let mut objects = Vec::new();
    for document in serde_saphyr::from_multiple::<Value>(yaml).unwrap() {
        if document.get("apiVersion").is_some() {
            objects.push(document);
        } else if let Some(object) = completed(&document, crds) {
            objects.push(object);
        } else {
            let is_expected =
                has_only_keys_of(&document, &values) || file.starts_with(root().join("examples"));
            assert!(is_expected, "{}: what is this a part of? {document}", file.display());
        }
    }
    objects
}

#[tokio::test]
async fn every_manifest_that_is_shown_passes_validate_and_the_api_server() {
    let w = World::without_operator().await;
    let crds = crds();
    let mut files = vec![root().join("README.md")];
    files.extend(["docs", "examples"].iter().flat_map(|folder| files_under(&root().join(folder))));

    let (mut whole, mut fragments) = (0, 0);
    for file in &files {
        for yaml in yaml_of(file) {
            let objects = objects_of(&yaml, file, &crds);
            if objects.is_empty() {
                continue;
            }
            let has_a_fragment = objects.iter().any(|o| o["metadata"]["name"] == "fragment");
            let input = if has_a_fragment { stream(&objects) } else { yaml };
            let report = offline(&["validate", "--strict", "-f", "-"], input).await;
            assert_eq!(report.code, 0, "{}: {}", file.display(), report.stdout);

            // The API server has no other project's kinds.
            for object in
                objects.iter().filter(|o| o["apiVersion"] == "lambda-operator.dev/v1alpha1")
            {
                assert_eq!(dry_run(&w, object).await, Ok(()), "{}", file.display());
                *(if has_a_fragment { &mut fragments } else { &mut whole }) += 1;
            }
        }
    }
    assert!(whole >= 12 && fragments >= 2, "only {whole} objects and {fragments} fragments");
}
