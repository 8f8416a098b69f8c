//! Node's dependencies, from archives in the project itself.

use serde_json::{Value, json};
use testkit::*;

use super::{Project, layer, names, sourced};

impl Project {
    /// Returns how `package.json` names it.
    fn vendor(&self, package: Value, files: &[&str]) -> String {
        let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(
            Vec::new(),
            flate2::Compression::fast(),
        ));
        let name = package["name"].as_str().unwrap().to_owned();
        let manifest = with(package, json!({"version": "1.0.0"})).to_string();
        for (file, text) in
            files.iter().map(|file| (*file, "")).chain([("package.json", &*manifest)])
        {
            let mut header = tar::Header::new_gnu();
            header.set_size(text.len() as u64);
            header.set_mode(0o644);
            tar.append_data(&mut header, format!("package/{file}"), text.as_bytes()).unwrap();
        }
        self.write(&format!("web/{name}.tgz"), tar.into_inner().unwrap().finish().unwrap());
        format!("file:{name}.tgz")
    }

    async fn of_node() -> Self {
        let project = Self::new().await;
        project.install(&["npm"]);
        project.write("web/index.mjs", "export const handler = () => {};");
        project.declare(&[function("fn", "arm64")]);
        project
    }

    /// As a user does, on this machine.
    async fn npm_install(&self, folder: &str, package: Value) {
        self.write(&format!("{folder}/package.json"), package.to_string());
        let mut npm = tokio::process::Command::new(self.beside("bin/npm"));
        npm.args(["install", "--ignore-scripts", "--silent", "--no-audit"])
            .envs(self.environment());
        assert!(npm.current_dir(self.path(folder)).status().await.unwrap().success());
    }
}

fn function(name: &str, architecture: &str) -> Value {
    let spec = json!({"runtime": "nodejs22.x", "handler": "index.handler", "architectures": [architecture]});
    sourced(name, "web", spec)
}

fn modules(zip: &super::Zip) -> Vec<&str> {
    names(zip).into_iter().filter(|name| name.contains("node_modules/")).collect()
}

#[tokio::test]
async fn only_what_production_needs_on_the_functions_platform_is_installed() {
    let project = Project::of_node().await;
    let native =
        |name, os, cpu| project.vendor(json!({"name": name, "os": [os], "cpu": [cpu]}), &[]);
    let package = json!({
        "dependencies": {"plain": project.vendor(json!({"name": "plain", "bin": "cli.js"}), &["cli.js"])},
        "devDependencies": {"tool": project.vendor(json!({"name": "tool"}), &[])},
        "optionalDependencies": {
            "arm": native("arm", "linux", "arm64"),
            "intel": native("intel", "linux", "x64"),
            "mac": native("mac", "darwin", "arm64"),
        },
    });
    project.npm_install("web", package).await;
    let of_node = json!({"compatibleRuntimes": ["nodejs22.x"], "compatibleArchitectures": ["arm64", "x86_64"]});
    project.declare(&[function("fn", "arm64"), layer("lib", "web", of_node)]);

    let (objects, said) = project.packaged(&[]).await;

    assert!(!said.contains("warning"), "{said}");
    assert_eq!(
        modules(&project.zip_of(&objects[0])),
        [
            "node_modules/arm/package.json",
            "node_modules/plain/cli.js",
            "node_modules/plain/package.json"
        ]
    );
    let layer = project.zip_of(&objects[1]);
    assert!(
        ["arm", "intel"]
            .iter()
            .all(|it| layer.contains_key(&format!("nodejs/node_modules/{it}/package.json")))
    );
    assert!(project.path("web/node_modules/tool").exists(), "the user's own were touched");

    std::fs::remove_dir_all(project.path("web/node_modules")).unwrap();
    assert_eq!(project.packaged(&["--no-cache"]).await.0, objects);
}

#[tokio::test]
async fn no_install_script_is_run_and_one_that_is_needed_is_refused() {
    let project = Project::of_node().await;
    let scripted = json!({"name": "scripted", "scripts": {"postinstall": "echo > ran"}});
    let scripted = project.vendor(scripted, &[]);
    project.write("web/package.json", json!({"dependencies": {"scripted": scripted}}).to_string());
    let (objects, said) = project.packaged(&[]).await;
    assert_eq!(modules(&project.zip_of(&objects[0])), ["node_modules/scripted/package.json"]);
    assert_mentions(&said, &["install scripts of scripted were not run", "no package-lock.json"]);

    let native = json!({"name": "native", "scripts": {"install": "node-gyp rebuild"}});
    let native = project.vendor(native, &["binding.gyp"]);
    project.npm_install("web", json!({"dependencies": {"native": native}})).await;
    assert_mentions(
        &project.refusal().await,
        &["native has native code", "lambda-operator.dev/install"],
    );
}

#[tokio::test]
async fn what_npm_cannot_install_is_refused_with_the_cure() {
    let project = Project::of_node().await;
    let [one, two] = ["one", "two"].map(|name| project.vendor(json!({"name": name}), &[]));
    project.npm_install("web", json!({"dependencies": {"one": one}})).await;
    project
        .write("web/package.json", json!({"dependencies": {"one": one, "two": two}}).to_string());
    assert_mentions(&project.refusal().await, &["does not fit package.json: run `npm install`"]);

    project.fake_program("npm", "echo 9.8.1");
    assert_mentions(&project.refusal().await, &["npm 9.8.1", "install npm 10.3 or later"]);
    project.install(&[]);
    assert_mentions(&project.refusal().await, &["no npm on PATH: install Node.js"]);

    std::fs::rename(project.path("web/package-lock.json"), project.path("web/yarn.lock")).unwrap();
    assert_mentions(&project.refusal().await, &["yarn.lock", "esbuild"]);
    std::fs::remove_file(project.path("web/yarn.lock")).unwrap();
    project.write("package-lock.json", json!({"packages": {"web": {}}}).to_string());
    assert_mentions(&project.refusal().await, &["part of the npm workspace"]);
    project.write("web/package.json", json!({"dependencies": {"lib": "file:../lib"}}).to_string());
    assert_mentions(&project.refusal().await, &["lib is outside the folder"]);
}
