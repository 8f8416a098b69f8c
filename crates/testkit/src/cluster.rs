//! The API server that `scripts/test` started, and the programs that talk to it.

use std::process::Stdio;
use std::sync::Once;

use k8s_openapi::api::core::v1::Namespace;
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::{Api, Client, Config};
use serde_json::json;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use super::paths::{binary, root};

/// Never the user's own: only `scripts/test` sets this variable.
pub fn kubeconfig() -> String {
    std::env::var("TESTBED_KUBECONFIG").expect("no test bed: run the tests with scripts/test")
}

/// Where the release for a test's namespace is installed.
pub fn system_namespace(namespace: &str) -> String {
    format!("{namespace}-system")
}

pub async fn fresh_namespace() -> (Client, String) {
    static CRDS: Once = Once::new();
    CRDS.call_once(|| install_crds(&kubeconfig()));

    let client = client_of(&kubeconfig()).await;
    let namespace = serde_json::from_value(json!({"metadata": {"generateName": "test-"}})).unwrap();
    let api = Api::<Namespace>::all(client.clone());
    let namespace = api.create(&kube::api::PostParams::default(), &namespace).await.unwrap();
    let name = namespace.metadata.name.unwrap();
    let system =
        serde_json::from_value(json!({"metadata": {"name": system_namespace(&name)}})).unwrap();
    api.create(&kube::api::PostParams::default(), &system).await.unwrap();
    (client, name)
}

pub async fn client_of(kubeconfig: &str) -> Client {
    let file = Kubeconfig::read_from(kubeconfig).unwrap();
    let config = Config::from_custom_kubeconfig(file, &KubeConfigOptions::default()).await;
    Client::try_from(config.unwrap()).unwrap()
}

fn install_crds(kubeconfig: &str) {
    // `api-resources` renews kubectl's cache, in which `kubectl get lambda` looks up the category.
    let script = r#""$0" crds | kubectl apply --server-side --force-conflicts -f - &&
        kubectl wait --for=condition=Established crd --all && kubectl api-resources"#;
    let output = std::process::Command::new("sh")
        .args(["-c", script, &binary()])
        .env("KUBECONFIG", kubeconfig)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[derive(Debug)]
pub struct Output {
    pub success: bool,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    #[track_caller]
    pub fn ok(self) -> String {
        assert!(self.success, "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn error(self) -> String {
        assert!(!self.success, "it succeeded: {}", self.stdout);
        self.stderr
    }
}

/// Runs a program in the project's root, against the test bed's cluster.
pub async fn run(program: &str, args: &[&str], stdin: &str) -> Output {
    let mut child = Command::new(program)
        .args(args)
        .current_dir(root())
        .env("KUBECONFIG", kubeconfig())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .unwrap_or_else(|error| panic!("{program}: {error}; run the tests with scripts/test"));
    let mut input = child.stdin.take().unwrap();
    let feed = async move { input.write_all(stdin.as_bytes()).await };
    let (_, output) = tokio::join!(feed, child.wait_with_output());
    let output = output.unwrap();
    Output {
        success: output.status.success(),
        stdout: String::from_utf8_lossy(&output.stdout).into(),
        stderr: String::from_utf8_lossy(&output.stderr).into(),
    }
}

pub async fn kubectl(namespace: &str, args: &[&str]) -> Output {
    run("kubectl", &[&["--namespace", namespace], args].concat(), "").await
}
