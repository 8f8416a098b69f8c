//! `lambda-operator package`, with the real uv, pip and npm, and with packages that are made here.

mod contents;
mod delivery;
mod manifests;
mod node;
mod python;

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use fake_aws::FakeAws;
use serde_json::{Value, json};
use tempfile::TempDir;
use testkit::*;

pub const SOURCE: &str = "lambda-operator.dev/source";
const HANDLER: &str = "def handler(event, context): pass\n";

/// A user's folder `app`, with a home, a cache and a PATH of its own beside it.
pub struct Project {
    folder: TempDir,
    pub aws: FakeAws,
}

/// The mode and the bytes of each file.
type Zip = BTreeMap<String, (u32, Vec<u8>)>;

/// An object whose code is in `source`. With no changes to `spec` it is a Python function.
pub fn sourced(name: &str, source: &str, spec: Value) -> Value {
    let spec = with(with(inline(""), json!({"code": null})), spec);
    with(manifest(name, spec), json!({"metadata": {"annotations": {SOURCE: source}}}))
}

fn layer(name: &str, source: &str, spec: Value) -> Value {
    let mut layer = with(sourced(name, source, json!({})), json!({"kind": LAYER}));
    layer["spec"] = spec;
    layer
}

impl Project {
    /// It has the function `fn`, with a handler in `src`, and no tools.
    pub async fn new() -> Self {
        let aws = FakeAws::start().await;
        aws.add_bucket(BUCKET);
        Self::on(aws)
    }

    pub fn on(aws: FakeAws) -> Self {
        let project = Self { folder: TempDir::new().unwrap(), aws };
        fs::create_dir(project.beside("tmp")).unwrap();
        project.write("src/app.py", HANDLER);
        project.declare(&[sourced("fn", "src", json!({}))]);
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.beside("app").join(name)
    }

    fn beside(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        write(&self.path(name), content);
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn declare(&self, objects: &[Value]) {
        let texts: Vec<_> = objects.iter().map(|it| serde_saphyr::to_string(it).unwrap()).collect();
        self.write("app.yaml", texts.join("---\n"));
    }

    /// Puts only these programs on its PATH. Each notes its runs.
    fn install(&self, names: &[&str]) {
        fs::remove_dir_all(self.beside("bin")).ok();
        for name in names {
            let (path, log) = (std::env::var("PATH").unwrap(), self.beside("runs"));
            let script = format!(
                "echo {name} >> '{}'\nPATH='{path}' exec '{}' \"$@\"",
                log.display(),
                program(name).display()
            );
            self.fake_program(name, &script);
        }
    }

    fn fake_program(&self, name: &str, script: &str) {
        let file = self.beside("bin").join(name);
        write(&file, format!("#!/bin/sh\n{script}\n"));
        set_mode(&file, 0o755);
    }

    fn runs_of_tools(&self) -> usize {
        fs::read_to_string(self.beside("runs")).unwrap_or_default().lines().count()
    }

    fn environment(&self) -> Vec<(&'static str, String)> {
        let path = |name| self.beside(name).to_str().unwrap().to_owned();
        let index = format!("file://{}", path("index"));
        vec![
            ("AWS_ENDPOINT_URL", self.aws.endpoint()),
            ("AWS_REGION", "eu-west-1".into()),
            ("HOME", path("home")),
            ("TMPDIR", path("tmp")),
            ("PATH", path("bin")),
            ("PIP_INDEX_URL", index.clone()),
            ("UV_DEFAULT_INDEX", index),
            ("UV_PYTHON_DOWNLOADS", "never".into()),
            ("npm_config_offline", "true".into()),
        ]
    }

    async fn command(&self, args: &[&str], stdin: &str) -> Answer {
        let environment = self.environment();
        let environment: Vec<_> =
            environment.iter().map(|(name, it)| (*name, it.as_str())).collect();
        let answer = command(args, &environment, stdin.as_bytes()).await;
        assert!(!answer.stderr.contains(SECRET), "{}", answer.stderr);
        assert_eq!(self.aws.unimplemented(), [""; 0]);
        answer
    }

    pub async fn package(&self, more: &[&str]) -> Answer {
        let app = self.path("");
        self.command(
            &[&["package", "--bucket", BUCKET, "-f", app.to_str().unwrap()], more].concat(),
            "",
        )
        .await
    }

    /// Returns the packaged objects, and what was said.
    async fn packaged(&self, more: &[&str]) -> (Vec<Value>, String) {
        let answer = self.package(&[&["-o", "json"], more].concat()).await;
        assert_eq!(answer.code, 0, "{}", answer.stderr);
        let list: Value = serde_json::from_str(&answer.stdout).unwrap();
        (list["items"].as_array().unwrap().clone(), answer.stderr)
    }

    /// Of the first object.
    async fn digest(&self, more: &[&str]) -> Value {
        self.packaged(more).await.0[0]["spec"]["code"]["sha256"].take()
    }

    /// Of the first object.
    async fn zip(&self) -> Zip {
        self.zip_of(&self.packaged(&[]).await.0[0])
    }

    fn zip_of(&self, object: &Value) -> Zip {
        let key = object["spec"]["code"]["s3"]["key"].as_str().unwrap();
        let bytes = self.aws.object(BUCKET, key).unwrap();
        let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
        let files = (0..archive.len()).map(|index| {
            let (mut file, mut bytes) = (archive.by_index(index).unwrap(), Vec::new());
            file.read_to_end(&mut bytes).unwrap();
            (file.name().unwrap().into(), (file.unix_mode().unwrap() & 0o777, bytes))
        });
        files.collect()
    }

    /// Returns the message of a run that must fail, and leave everything as it was.
    async fn refusal(&self) -> String {
        let before = fs::read(self.path("app.yaml")).unwrap();
        let answer = self.package(&["--write"]).await;
        assert_eq!((answer.code, answer.stdout.as_str()), (1, ""), "{}", answer.stderr);
        assert_eq!(fs::read(self.path("app.yaml")).unwrap(), before);
        assert_eq!(self.temporary_folders(), 0);
        answer.stderr
    }

    fn temporary_folders(&self) -> usize {
        let names =
            fs::read_dir(self.beside("tmp")).unwrap().map(|entry| entry.unwrap().file_name());
        names.filter(|name| name.to_string_lossy().starts_with("lambda-operator-")).count()
    }
}

fn write(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}

/// The names in a zip, but for the metadata of Python packages.
fn names(zip: &Zip) -> Vec<&str> {
    zip.keys().map(String::as_str).filter(|name| !name.contains(".dist-info/")).collect()
}

fn utf16(text: &str) -> Vec<u8> {
    let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}
