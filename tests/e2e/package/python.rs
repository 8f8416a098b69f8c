//! Python's dependencies, from an index on disk.

use std::fmt::Write;

use fake_aws::zip_of;
use serde_json::json;
use testkit::*;

use super::{Project, layer, names, sourced, utf16, write};

const TOOLS: [&str; 2] = ["uv", "python3"];

/// A build backend that needs nothing installed.
const BACKEND: &str = r#"
import zipfile
def build_wheel(folder, config_settings=None, metadata_directory=None):
    name = "shared-1.0-py3-none-any.whl"
    with zipfile.ZipFile(f"{folder}/{name}", "w") as wheel:
        wheel.write("shared.py")
        wheel.writestr("shared-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: shared\nVersion: 1.0\n")
        wheel.writestr("shared-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("shared-1.0.dist-info/RECORD", "shared.py,,\nshared-1.0.dist-info/RECORD,,\n")
    return name
"#;

impl Project {
    /// Adds a wheel whose one module holds its version and its tag.
    fn publish(&self, name: &str, version: &str, tag: &str, needs: &[&str]) {
        let info = format!("{name}-{version}.dist-info");
        let mut metadata = format!("Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n");
        for need in needs {
            writeln!(metadata, "Requires-Dist: {need}").unwrap();
        }
        let mut files = [
            (format!("{name}.py"), format!("{version} {tag}")),
            (format!("{info}/METADATA"), metadata),
            (
                format!("{info}/WHEEL"),
                format!("Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n"),
            ),
            (
                format!("{info}/entry_points.txt"),
                format!("[console_scripts]\n{name} = {name}:main\n"),
            ),
            (format!("{info}/RECORD"), String::new()),
        ];
        files[4].1 = files.iter().flat_map(|(path, _)| [path, ",,\n"]).collect();
        let files: Vec<_> =
            files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
        let (folder, wheel) =
            (self.beside("index").join(name), format!("{name}-{version}-{tag}.whl"));
        write(&folder.join(&wheel), zip_of(&files));
        let page = std::fs::read_to_string(folder.join("index.html")).unwrap_or_default();
        write(&folder.join("index.html"), format!("{page}<a href=\"{wheel}\">{wheel}</a>\n"));
    }

    async fn with_an_index() -> Self {
        let project = Self::new().await;
        let needs = [
            "native",
            "backport; python_version < '3.13'",
            "armonly; platform_machine == 'aarch64'",
            "windows; sys_platform == 'win32'",
        ];
        project.publish("web", "1.0", "py3-none-any", &needs);
        for name in ["backport", "armonly", "windows", "plain", "devtool"] {
            project.publish(name, "1.0", "py3-none-any", &[]);
        }
        for tag in [
            "cp313-cp313-manylinux_2_17_x86_64",
            "cp313-cp313-manylinux_2_28_aarch64",
            "cp313-cp313-manylinux_2_39_aarch64",
            "cp311-cp311-manylinux2014_x86_64",
            "cp311-cp311-manylinux_2_28_x86_64",
        ] {
            project.publish("native", "1.0", tag, &[]);
        }
        project
    }

    async fn uv_lock(&self, folder: &str) {
        let mut uv = tokio::process::Command::new(program("uv"));
        uv.args(["lock", "--quiet"])
            .envs(self.environment())
            .env("PATH", std::env::var("PATH").unwrap());
        assert!(uv.current_dir(self.path(folder)).status().await.unwrap().success());
    }
}

fn pyproject(dependencies: &str) -> String {
    format!(
        "[project]\nname = 'app'\nversion = '1'\nrequires-python = '>=3.9'\ndependencies = \
         [{dependencies}]\n[dependency-groups]\ndev = ['devtool']\n"
    )
}

#[tokio::test]
async fn uv_and_pip_give_the_same_bytes_for_the_functions_own_platform() {
    let project = Project::with_an_index().await;
    project.write("src/requirements.txt", "web==1.0\n");
    project.declare(&[
        sourced("arm", "src", json!({"architectures": ["arm64"]})),
        sourced("old", "src", json!({"runtime": "python3.11"})),
    ]);
    let mut results = Vec::new();
    for tool in TOOLS {
        project.install(&[tool]);
        let (objects, _) = project.packaged(&["--no-cache"]).await;
        let [arm, old] = [0, 1].map(|index| project.zip_of(&objects[index]));
        assert_eq!(
            names(&arm),
            ["app.py", "armonly.py", "native.py", "requirements.txt", "web.py"],
            "{tool}"
        );
        assert_eq!(arm["native.py"].1, b"1.0 cp313-cp313-manylinux_2_28_aarch64");
        assert_eq!(
            names(&old),
            ["app.py", "backport.py", "native.py", "requirements.txt", "web.py"],
            "{tool}"
        );
        assert_eq!(old["native.py"].1, b"1.0 cp311-cp311-manylinux2014_x86_64");
        assert!(arm.contains_key("web-1.0.dist-info/METADATA"));
        results.push(objects);
    }
    assert_eq!(results[0], results[1]);
}

#[tokio::test]
async fn what_is_not_pinned_is_named_also_by_a_run_that_builds_nothing() {
    let project = Project::with_an_index().await;
    project.install(&["uv"]);
    project.write("src/requirements.txt", utf16("web==1.0\nplain>=1\n"));
    for done in ["uploaded:", "unchanged:"] {
        let (_, said) = project.packaged(&[]).await;
        assert_mentions(&said, &[done, "no version is pinned for native 1.0, plain 1.0,"]);
    }
    assert_eq!(project.runs_of_tools(), 1);

    project.write("src/requirements.txt", "web\n-c ../pins.txt\n");
    project.write("pins.txt", "web==1.0\nnative==1.0  # for web\n");
    assert!(!project.packaged(&[]).await.1.contains("warning"));
}

#[tokio::test]
async fn a_change_in_a_file_that_is_only_included_is_seen() {
    let project = Project::with_an_index().await;
    project.install(&["uv"]);
    project.publish("plain", "2.0", "py3-none-any", &[]);
    project.write("src/requirements.txt", "-r ../common.txt\n");
    for version in ["1.0", "2.0"] {
        project.write("common.txt", format!("plain=={version}\n"));
        assert!(project.zip().await["plain.py"].1.starts_with(version.as_bytes()));
    }
}

#[tokio::test]
async fn a_pyproject_brings_its_dependencies_and_no_tools_of_development() {
    let project = Project::with_an_index().await;
    project.write("src/pyproject.toml", pyproject("'plain==1.0'"));
    for tool in TOOLS {
        project.install(&[tool]);
        let (objects, said) = project.packaged(&["--no-cache"]).await;
        assert_eq!(names(&project.zip_of(&objects[0])), ["app.py", "plain.py", "pyproject.toml"]);
        assert!(!said.contains("warning"), "{said}");
    }
}

#[tokio::test]
async fn the_lock_of_a_workspace_holds_the_versions_and_hides_no_new_dependency() {
    let project = Project::with_an_index().await;
    project.write("pyproject.toml", "[tool.uv.workspace]\nmembers = ['src']\n");
    project.write("src/pyproject.toml", pyproject("'plain'"));
    project.uv_lock("src").await;
    project.publish("plain", "2.0", "py3-none-any", &[]);
    project.install(&["uv"]);
    let (objects, said) = project.packaged(&[]).await;
    assert_eq!(project.zip_of(&objects[0])["plain.py"].1, b"1.0 py3-none-any");
    assert!(!said.contains("warning"), "{said}");

    project.write("src/pyproject.toml", pyproject("'plain', 'backport'"));
    let (objects, said) = project.packaged(&[]).await;
    assert_eq!(
        names(&project.zip_of(&objects[0])),
        ["app.py", "backport.py", "plain.py", "pyproject.toml"]
    );
    assert_mentions(&said, &["no version is pinned for backport 1.0,"]);

    project.install(&["python3"]);
    project.write("src/new.py", "");
    assert_mentions(&project.refusal().await, &["uv.lock", "install uv"]);
}

#[tokio::test]
async fn a_library_beside_the_folder_is_built_again_at_each_run() {
    let project = Project::with_an_index().await;
    project.write("shared/backend.py", BACKEND);
    project.write(
        "shared/pyproject.toml",
        "[project]\nname = 'shared'\nversion = '1.0'\n[build-system]\nrequires = []\nbuild-backend = \
         'backend'\nbackend-path = ['.']\n",
    );
    project.write("src/requirements.txt", "../shared\n");
    for tool in TOOLS {
        project.install(&[tool]);
        for text in ["one", "two"] {
            project.write("shared/shared.py", text);
            assert_eq!(project.zip().await["shared.py"].1, text.as_bytes(), "{tool}");
        }
    }
}

#[tokio::test]
async fn a_layer_gets_what_each_of_its_runtimes_needs_unless_they_disagree() {
    let project = Project::with_an_index().await;
    project.install(&["uv"]);
    project.declare(&[layer(
        "lib",
        "lib",
        json!({"compatibleRuntimes": ["python3.11", "python3.13"]}),
    )]);
    project.write("lib/requirements.txt", "plain==1.0\nbackport==1.0; python_version < '3.13'\n");
    assert_eq!(
        names(&project.zip().await),
        ["python/backport.py", "python/plain.py", "python/requirements.txt"]
    );

    project.write("lib/requirements.txt", "native==1.0\n");
    assert_mentions(&project.refusal().await, &["native", "make a layer for each"]);
}

#[tokio::test]
async fn what_cannot_be_installed_is_refused_with_the_cure() {
    let project = Project::with_an_index().await;
    project.declare(&[sourced("fn", "src", json!({"runtime": "python3.12"}))]);
    project.write("src/requirements.txt", "native==1.0\n");
    assert_mentions(&project.refusal().await, &["neither uv nor a python3 with pip: install uv"]);
    for tool in TOOLS {
        project.install(&[tool]);
        let words = ["no wheel for Python 3.12 on Linux x86_64", "--find-links", "native==1.0"];
        assert_mentions(&project.refusal().await, &words);
    }

    project.write("src/requirements.txt", "plain==1.0\n");
    project.write("src/plain.py", "a copy");
    assert_mentions(&project.refusal().await, &["plain.py", "remove that copy"]);

    std::fs::remove_file(project.path("src/requirements.txt")).unwrap();
    project.write("src/pyproject.toml", "[tool.poetry.dependencies]\nplain = '^1'\n");
    assert_mentions(&project.refusal().await, &["Poetry", "requirements.txt"]);
    project.write("src/pyproject.toml", format!("\nurl = https://me:{SECRET}@index.example\n"));
    assert_mentions(&project.refusal().await, &["pyproject.toml is not valid at line 2"]);
}

#[tokio::test]
async fn an_empty_list_needs_no_tool_and_neither_does_an_object_that_installs_nothing() {
    let project = Project::new().await;
    project.write("src/requirements.txt", "# none yet\n");
    project.digest(&[]).await;

    project.write("src/requirements.txt", "web\n");
    let off = json!({"metadata": {"annotations": {"lambda-operator.dev/install": "false"}}});
    project.declare(&[with(sourced("fn", "src", json!({})), off)]);
    assert_eq!(names(&project.zip().await), ["app.py", "requirements.txt"]);
}

#[tokio::test]
async fn a_wheel_that_is_replaced_in_its_folder_is_seen() {
    let project = Project::with_an_index().await;
    project.install(&["uv"]);
    let wheel = "plain-1.0-py3-none-any.whl";
    let original = std::fs::read(project.beside("index/plain").join(wheel)).unwrap();
    std::fs::remove_dir_all(project.beside("index/plain")).unwrap();
    for (requirements, settings) in
        [("-f ../wheels\nplain==1.0", ""), ("plain==1.0", "find-links = ['wheels']")]
    {
        project.write("src/requirements.txt", requirements);
        project.write("uv.toml", settings);
        for name in ["one.py", "other.py"] {
            let mut zip =
                zip::ZipWriter::new_append(std::io::Cursor::new(original.clone())).unwrap();
            zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
            project.write(&format!("wheels/{wheel}"), zip.finish().unwrap().into_inner());
            assert!(project.zip().await.contains_key(name), "{requirements}: {name}");
        }
    }
}

#[tokio::test]
async fn setuptools_ships_nothing_of_an_earlier_build_and_leaves_none() {
    let project = Project::new().await;
    let wheels = project.path("wheels");
    let download = ["-m", "pip", "download", "--quiet", "setuptools==80.9.0", "--dest"];
    run("python3", &[&download[..], &[wheels.to_str().unwrap()]].concat(), "").await.ok();
    project.write(
        "shared/pyproject.toml",
        "[project]\nname = 'shared'\nversion = '1'\n[build-system]\nrequires = ['setuptools']\n\
         build-backend = 'setuptools.build_meta'\n",
    );
    project.write("shared/shared/__init__.py", "");
    project.write("shared/build/lib/shared/deleted.py", "");
    project.write("src/requirements.txt", "--no-index\n-f ../wheels\n../shared\n");
    for tool in TOOLS {
        project.install(&[tool]);
        assert_eq!(
            names(&project.zip().await),
            ["app.py", "requirements.txt", "shared/__init__.py"]
        );
        let mut left = std::fs::read_dir(project.path("shared")).unwrap().flatten();
        assert!(!left.any(|entry| entry.file_name().to_string_lossy().starts_with('.')), "{tool}");
    }
}

#[tokio::test]
async fn dependencies_that_are_listed_beside_the_source_get_a_warning() {
    let project = Project::new().await;
    assert!(!project.packaged(&[]).await.1.contains("warning"));
    project.write("pyproject.toml", pyproject("'plain'"));
    assert_mentions(&project.packaged(&[]).await.1, &["unchanged", "nothing is installed"]);
    project.write("src/requirements.txt", "");
    assert!(!project.packaged(&[]).await.1.contains("warning"));
}
