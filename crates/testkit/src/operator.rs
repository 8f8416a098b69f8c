//! The operator, as a process that stands in for the chart's Pod.

use std::fs::File;
use std::process::{Child, Command, ExitStatus};

use serde_json::Value;
use tempfile::TempDir;

use super::{binary, eventually, network};

const IDENTITY_UNKNOWN: &str = "could not read the operator's AWS identity";

pub struct Operator {
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    pub kubeconfig: Value,
    pub(super) folder: TempDir,
    child: Option<Child>,
}

impl Operator {
    pub fn new(container: &Value, kubeconfig: Value, endpoint: &str) -> Self {
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let args = container["args"].as_array().unwrap().iter().map(text);
        let mut operator = Self {
            // The one change to what the chart renders: tests listen on loopback only.
            args: args.map(|arg| arg.replace("[::]:8080", "127.0.0.1:0")).collect(),
            env: Vec::new(),
            kubeconfig,
            folder: TempDir::new().unwrap(),
            child: None,
        };
        for variable in container["env"].as_array().unwrap() {
            let value = match variable.pointer("/valueFrom/fieldRef/fieldPath") {
                Some(path) if path == "metadata.name" => "pod-1".into(),
                _ => text(&variable["value"]),
            };
            operator.set(&text(&variable["name"]), &value);
        }
        for (name, value) in [
            ("AWS_ENDPOINT_URL", endpoint),
            ("AWS_ACCESS_KEY_ID", "test"),
            ("AWS_SECRET_ACCESS_KEY", "test"),
            ("AWS_EC2_METADATA_DISABLED", "true"),
            ("AWS_CONFIG_FILE", "/dev/null"),
            ("AWS_SHARED_CREDENTIALS_FILE", "/dev/null"),
        ] {
            operator.set(name, value);
        }
        operator
    }

    /// Another Pod of the same Deployment, not yet started.
    pub fn replica(&self, pod: &str) -> Self {
        let mut replica = Self {
            args: self.args.clone(),
            env: self.env.clone(),
            kubeconfig: self.kubeconfig.clone(),
            folder: TempDir::new().unwrap(),
            child: None,
        };
        replica.set("LAMBDA_OPERATOR_LEASE_IDENTITY", pod);
        replica
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.unset(name);
        self.env.push((name.into(), value.into()));
    }

    pub fn unset(&mut self, name: &str) {
        self.env.retain(|(other, _)| other != name);
    }

    fn spawn(&mut self) {
        let kubeconfig = self.folder.path().join("kubeconfig");
        std::fs::write(&kubeconfig, self.kubeconfig.to_string()).unwrap();
        let log = File::options().create(true).append(true).open(self.folder.path().join("log"));
        let child = Command::new(binary())
            .args(&self.args)
            .env_clear()
            .env("KUBECONFIG", kubeconfig)
            .envs(self.env.clone())
            .stderr(log.unwrap())
            .spawn();
        self.child = Some(child.unwrap());
    }

    pub async fn start(&mut self) {
        // It asks STS who it is beside its start, and that call must not fall into a test's count.
        let asked = |this: &Self| this.logged("calling AWS") + this.logged(IDENTITY_UNKNOWN);
        let (starts, questions) = (self.logged("started"), asked(self));
        self.spawn();
        eventually("the operator to start", async || {
            let exit = self.child.as_mut().unwrap().try_wait().unwrap();
            assert!(exit.is_none(), "the operator ended:\n{}", self.log());
            (self.logged("started") > starts && asked(self) > questions).then_some(())
        })
        .await;
    }

    /// Starts an operator that should refuse to, and returns its last words.
    pub async fn refusal(mut self) -> String {
        self.spawn();
        assert_eq!(self.exit().await.code(), Some(1), "{}", self.log());
        self.log().lines().last().unwrap().to_owned()
    }

    pub async fn exit(&mut self) -> ExitStatus {
        eventually("the operator to end", async || self.child.as_mut().unwrap().try_wait().unwrap())
            .await
    }

    pub fn pid(&self) -> u32 {
        self.child.as_ref().unwrap().id()
    }

    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.pid());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub fn kill(&mut self) {
        if let Some(mut child) = self.child.take() {
            let _ = child.kill();
            let _ = child.wait();
        }
    }

    pub async fn restart(&mut self) {
        self.kill();
        self.start().await;
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.folder.path().join("log")).unwrap_or_default()
    }

    /// The JSON log lines whose message starts with `start`.
    pub fn lines(&self, start: &str) -> Vec<Value> {
        let log = self.log();
        let lines = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        lines.filter(|line| line["message"].as_str().unwrap().starts_with(start)).collect()
    }

    pub fn logged(&self, start: &str) -> usize {
        self.lines(start).len()
    }

    pub async fn says(&self, start: &str) {
        eventually(start, async || (self.logged(start) > 0).then_some(())).await;
    }

    /// Where it serves its probes and metrics.
    pub fn address(&self) -> String {
        self.lines("listening").pop().unwrap()["address"].as_str().unwrap().to_owned()
    }

    /// The whole HTTP answer for a path on the operator's own port.
    pub async fn get(&self, path: &str) -> String {
        network::get(&self.address(), path).await
    }

    /// The most memory that the process has ever held, in MiB.
    pub fn peak_memory(&self) -> u64 {
        self.mebibytes("VmHWM")
    }

    /// The memory that it holds now, in MiB.
    pub fn memory(&self) -> u64 {
        self.mebibytes("VmRSS")
    }

    fn mebibytes(&self, field: &str) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.pid())).unwrap();
        let line = status.lines().find(|line| line.starts_with(field)).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap() / 1024
    }
}

impl Drop for Operator {
    fn drop(&mut self) {
        self.kill();
    }
}
