//! `lambda-operator doctor`, on installations that are sound and on broken ones.

mod installation;
mod rights;

use serde_json::{Value, json};
use testkit::*;

use crate::iam::{ARGUMENTS, under_pod_identity};

/// A world whose release has its Deployment too, and whose operator has a role with a policy.
struct Installed {
    w: World,
    system: String,
    role: String,
    /// The template of the Deployment's Pods.
    pod: Value,
}

impl Installed {
    async fn with(values: Value) -> Self {
        let mut w = World::installed_with(values.clone()).await;
        let system = system_namespace(&w.namespace);
        let ours = json!({"namespaces": [w.namespace], "clusterId": CLUSTER_ID});
        let objects = chart::render(&system, with(ours, values)).await;
        let deployment = objects.iter().find(|object| object["kind"] == "Deployment").unwrap();
        run("kubectl", &["create", "-f", "-"], &deployment.to_string()).await.ok();
        let aws = w.aws.clone();
        let role = under_pod_identity(&mut w, &aws, ARGUMENTS).await;
        Self { w, system, role, pod: deployment["spec"]["template"].clone() }
    }

    async fn running() -> Self {
        let mut this = Self::with(json!({})).await;
        this.start().await;
        this
    }

    async fn start(&mut self) {
        self.w.operator.start().await;
        let lease = ["get", "lease", RELEASE, "-o", "yaml"];
        let says_who = async || kubectl(&self.system, &lease).await.stdout.find("aws-identity");
        eventually("the identity on the Lease", says_who).await;
    }

    async fn doctor(&self, more: &[&str]) -> Report {
        let args = [&["doctor", "-o", "json", "-n", &self.system], more].concat();
        Report::of(&self.w.command(&args, "").await)
    }

    /// No kubelet runs, so the test says how the Pod is.
    async fn add_pod(&self, name: &str, variables: Value, status: Value) {
        let mut pod = with(
            self.pod.clone(),
            json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}}),
        );
        pod["spec"]["containers"][0]["env"] = variables;
        run("kubectl", &["create", "-n", &self.system, "-f", "-"], &pod.to_string()).await.ok();
        let patch = json!({"status": status}).to_string();
        let args = ["patch", "pod", name, "--subresource=status", "--type=merge", "-p", &patch];
        kubectl(&self.system, &args).await.ok();
    }
}

struct Report(Vec<Value>);

impl Report {
    #[track_caller]
    fn of(answer: &Answer) -> Self {
        let output: Value = serde_json::from_str(&answer.stdout).expect(&answer.stderr);
        let report = Self(output["findings"].as_array().unwrap().clone());
        assert_eq!(answer.code, i32::from(!report.at("fatal").is_empty()), "{output:#}");
        for finding in &report.0 {
            let has_a_cure = finding["cure"].as_str().is_some_and(|cure| !cure.is_empty());
            assert_eq!(has_a_cure, finding["level"] != "ok", "{finding}");
        }
        assert!(!answer.stdout.contains(SECRET));
        report
    }

    /// The findings of one level, a line for each.
    fn at(&self, level: &str) -> String {
        let text = |it: &Value, key: &str| it[key].as_str().unwrap_or_default().to_owned();
        let line = |it| {
            format!("{}: {} -> {}\n", text(it, "subject"), text(it, "message"), text(it, "cure"))
        };
        self.0.iter().filter(|finding| finding["level"] == level).map(line).collect()
    }

    #[track_caller]
    fn assert_sound(&self) {
        assert_eq!(["fatal", "warning", "unknown"].map(|level| self.at(level)).concat(), "");
    }
}
