//! Every manifest in the README, the docs and the examples, through `validate` and the API server,
//! and every link between them.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use testkit::*;

use crate::agreement::dry_run;
use crate::generated::{crds, schema_of};
use crate::package::SOURCE;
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
            let is_yaml =
                |info: &str| matches!(info.split_whitespace().next(), Some("yaml" | "yml"));
            let yaml = blocks.filter(|(language, _)| is_yaml(language));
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
                // As `package` would complete it.
                let is_packaged = object["metadata"]["annotations"].get(SOURCE).is_some();
                let code = json!({"spec": {"code": from_s3("app.zip")["code"]}});
                let object = &with(object.clone(), if is_packaged { code } else { json!({}) });
                assert_eq!(dry_run(&w, object).await, Ok(()), "{}", file.display());
                *(if has_a_fragment { &mut fragments } else { &mut whole }) += 1;
            }
        }
    }
    assert!(whole >= 12 && fragments >= 2, "only {whole} objects and {fragments} fragments");
}

/// Returns the anchors that GitHub gives the headings of a page.
fn anchors(page: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(page).unwrap();
    let headings = text.lines().filter(|line| line.starts_with('#'));
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    headings.map(anchor).collect()
}

#[test]
fn every_link_leads_somewhere_and_the_readme_leads_to_every_page() {
    let link = regex::Regex::new(r"\]\(([^):#]*)(?:#([^)]+))?\)").unwrap();
    let docs = files_under(&root().join("docs"));
    let others = ["README.md", "CONTRIBUTING.md", "SECURITY.md", "examples/README.md"];
    let mut broken = Vec::new();
    for page in docs.iter().cloned().chain(others.map(|name| root().join(name))) {
        for found in link.captures_iter(&std::fs::read_to_string(&page).unwrap()) {
            let target =
                if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
            let has_anchor =
                |anchor: regex::Match| anchors(&target).contains(&anchor.as_str().into());
            if !target.exists() || !found.get(2).is_none_or(has_anchor) {
                broken.push(format!("{}: {}", page.display(), &found[0]));
            }
        }
    }
    assert_eq!(broken, [""; 0]);

    let readme = std::fs::read_to_string(root().join("README.md")).unwrap();
    for page in docs {
        assert_mentions(&readme, &[&format!("(docs/{})", page.file_name().unwrap().display())]);
    }
}
