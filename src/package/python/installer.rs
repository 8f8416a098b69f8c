//! Having `uv`, or else `pip`, install wheels for a platform that need not be this machine's.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use tokio::process::Command;

use super::project::{List, Project};
use super::requirements::logical_lines;
use crate::api::code::Architecture;
use crate::model::digest::Digest;
use crate::package::folder::BUILD_FOLDER;
use crate::package::tool::{self, Failure};

const PIP_FOR_TARGET: &str = include_str!("pip_for_target.py");
/// Names a file of more settings for setuptools.
const SETUPTOOLS: &str = "DIST_EXTRA_CONFIG";

/// How uv and pip say that a dependency has no wheel that fits.
const NO_WHEEL: [&str; 5] = [
    "no usable wheels",
    "no wheels with a matching",
    "No matching distribution",
    "Building source distributions is disabled",
    "has no binary distribution",
];
/// pip says the same when it cannot reach the index.
const NO_INDEX: [&str; 2] = ["Retrying", "Could not fetch URL"];

pub struct Target {
    /// Such as 13, for Python 3.13.
    minor: u32,
    architecture: Architecture,
}

impl Target {
    pub fn new(runtime: &str, architecture: Architecture) -> anyhow::Result<Self> {
        let minor = runtime.strip_prefix("python3.").and_then(|minor| minor.parse().ok());
        let minor = minor.with_context(|| {
            format!("nothing can be installed for {runtime}: write a runtime such as python3.13")
        })?;
        Ok(Self { minor, architecture })
    }

    fn version(&self) -> String {
        format!("3.{}", self.minor)
    }

    fn machine(&self) -> &'static str {
        match self.architecture {
            Architecture::X86_64 => "x86_64",
            Architecture::Arm64 => "aarch64",
        }
    }

    /// The newest glibc 2.N that a wheel may need. From 3.12 on Lambda has Amazon Linux 2023, with
    /// 2.34. Before that it has 2.26, and the last standard for wheels below that is 2.17.
    fn glibc(&self) -> u32 {
        if self.minor >= 12 { 34 } else { 17 }
    }
}

/// Installs into `folder`, and may put files of its own beside that.
pub async fn install(project: &Project, target: &Target, folder: &Path) -> anyhow::Result<()> {
    fs::create_dir(folder)?;
    let settings = format!("[build]\nbuild_base = {}\n", build_folder(folder));
    fs::write(setuptools_settings(folder), settings)?;
    let (name, result) = match with_uv(project, target, folder).await? {
        Err(Failure::NotInstalled) => ("pip", with_pip(project, target, folder).await?),
        result => ("uv", result),
    };
    let says = |words: &str, any: &[&str]| any.iter().any(|part| words.contains(part));
    result.map(drop).map_err(|failure| match failure {
        Failure::Said(words) if says(&words, &NO_WHEEL) && !says(&words, &NO_INDEX) => anyhow!(
            "a dependency has no wheel for Python {} on Linux {}, or no such version: choose a \
             version that has one, or put a wheel of your own into a folder that requirements.txt \
             names with --find-links. {name} says:{words}",
            target.version(),
            target.architecture.as_str()
        ),
        Failure::Said(words) if !words.contains("No module named 'pip'") => {
            anyhow!("{name} could not install the dependencies:{words}")
        }
        Failure::NotInstalled | Failure::Said(_) => anyhow!(
            "it has Python dependencies, and PATH has neither uv nor a python3 with pip: install uv"
        ),
    })
}

/// setuptools builds a library inside its own folder, and ships whatever an earlier build has left
/// there. So each installation gives it a new place in that folder.
fn build_folder(folder: &Path) -> String {
    format!("{BUILD_FOLDER}{}", Digest::of(folder.as_os_str().as_encoded_bytes()).short(12))
}

fn setuptools_settings(folder: &Path) -> PathBuf {
    folder.with_added_extension("cfg")
}

/// Removes that place from the library that `origin` names, if it has one.
pub fn remove_build(origin: &Value, folder: &Path) {
    if let Some(path) = origin.get("url").and_then(|url| url.as_str()?.strip_prefix("file://")) {
        let library = PathBuf::from(&*percent_decode_str(path).decode_utf8_lossy());
        fs::remove_dir_all(library.join(build_folder(folder))).ok();
    }
}

type Outcome = anyhow::Result<Result<String, Failure>>;

async fn with_uv(project: &Project, target: &Target, folder: &Path) -> Outcome {
    let uv = || {
        let mut uv = Command::new("uv");
        uv.current_dir(&project.folder).env(SETUPTOOLS, setuptools_settings(folder)).arg("--quiet");
        uv
    };
    let mut install = uv();
    // A link would lead into uv's cache.
    install.args(["pip", "install", "--link-mode=copy", "--only-binary=:all:"]);
    install.arg(format!("--python-version={}", target.version()));
    install.arg(format!("--python-platform={}-manylinux_2_{}", target.machine(), target.glibc()));
    install.arg("--target").arg(folder);
    // uv would otherwise reuse its build of a folder until that one's pyproject.toml changes.
    for name in &project.needs.local {
        install.args([format!("--no-binary={name}"), format!("--reinstall-package={name}")]);
    }
    // It would also reuse a wheel that has been replaced under its name.
    install
        .args(project.needs.in_wheel_folders().iter().map(|it| format!("--refresh-package={it}")));
    install.args((!project.needs.local.is_empty()).then_some("--no-editable"));
    let List::Pyproject { is_locked, .. } = project.list else {
        return Ok(tool::run(install.args(["-r", "requirements.txt"])).await);
    };
    // As constraints, a lock that is out of date cannot make a new dependency go missing.
    if is_locked {
        let export = ["export", "--frozen", "--no-default-groups", "--no-emit-project"];
        let mut pins = match tool::run(uv().args(export)).await {
            Ok(exported) => logical_lines(&exported),
            failure => return Ok(failure),
        };
        pins.retain(|line| line.split_whitespace().next().is_some_and(|it| it.contains("==")));
        let constraints = folder.with_added_extension("txt");
        fs::write(&constraints, pins.join("\n"))?;
        install.arg("-c").arg(constraints);
    }
    Ok(tool::run(install.args(["-r", "pyproject.toml"])).await)
}

async fn with_pip(project: &Project, target: &Target, folder: &Path) -> Outcome {
    let script = folder.with_file_name("pip_for_target.py");
    fs::write(&script, PIP_FOR_TARGET)?;
    let full_version = format!("{}.0", target.version());
    let markers = json!({
        "implementation_name": "cpython",
        "implementation_version": full_version,
        "os_name": "posix",
        "platform_machine": target.machine(),
        "platform_python_implementation": "CPython",
        "platform_system": "Linux",
        "python_full_version": full_version,
        "python_version": target.version(),
        "sys_platform": "linux",
    });
    let mut pip = Command::new("python3");
    pip.current_dir(&project.folder).arg(script).arg(markers.to_string());
    pip.env(SETUPTOOLS, setuptools_settings(folder));
    pip.env("PIP_REQUIRE_VIRTUALENV", "false").env("PIP_ROOT_USER_ACTION", "ignore");
    pip.args(["install", "--quiet", "--no-input", "--no-user", "--disable-pip-version-check"]);
    pip.args(["--no-compile", "--no-warn-conflicts", "--only-binary=:all:", "--implementation=cp"]);
    pip.arg(format!("--python-version={}", target.version()));
    pip.arg(format!("--abi=cp3{}", target.minor));
    // The newest first, as uv has them. From the year, pip takes the older names too.
    let newer = (17..=target.glibc()).rev().map(|glibc| format!("_2_{glibc}"));
    for standard in newer.chain(["2014", "_2_12", "_2_5"].map(String::from)) {
        pip.arg(format!("--platform=manylinux{standard}_{}", target.machine()));
    }
    pip.arg("--target").arg(folder);
    match &project.list {
        List::Requirements => pip.args(["-r", "requirements.txt"]),
        List::Pyproject { dependencies, is_locked, has_uv_sources } => {
            ensure!(
                !is_locked && !has_uv_sources,
                "it has a uv.lock or sources in [tool.uv], and there is no uv on PATH: install uv"
            );
            pip.arg("--").args(dependencies)
        }
    };
    Ok(tool::run(&mut pip).await)
}
