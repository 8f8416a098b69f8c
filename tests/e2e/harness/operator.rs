//! The operator, as a process.

use std::fs::File;
use std::process::{Child, Command};

use tempfile::TempDir;

use super::{CLUSTER_ID, cluster, eventually};
use crate::fake::REGION;

pub struct Operator {
    pub args: Vec<String>,
    pub env: Vec<(&'static str, String)>,
    folder: TempDir,
    child: Option<Child>,
}

impl Operator {
    pub fn new(namespace: &str, endpoint: &str) -> Self {
        let env = [
            ("KUBECONFIG", cluster::kubeconfig().as_str()),
            ("AWS_ENDPOINT_URL", endpoint),
            ("AWS_REGION", REGION),
            ("AWS_ACCESS_KEY_ID", "test"),
            ("AWS_SECRET_ACCESS_KEY", "test"),
            ("AWS_EC2_METADATA_DISABLED", "true"),
            ("AWS_CONFIG_FILE", "/dev/null"),
            ("AWS_SHARED_CREDENTIALS_FILE", "/dev/null"),
            ("LAMBDA_OPERATOR_NAMESPACES", namespace),
            ("LAMBDA_OPERATOR_CLUSTER_ID", CLUSTER_ID),
            ("LAMBDA_OPERATOR_HTTP_ADDR", "127.0.0.1:0"),
            ("LAMBDA_OPERATOR_LOG_LEVEL", "trace"),
        ]
        .map(|(name, value)| (name, value.to_owned()));
        Self {
            args: Vec::new(),
            env: env.into(),
            folder: TempDir::new().unwrap(),
            child: None,
        }
    }

    pub async fn start(&mut self) {
        let starts = self.log().matches("started").count();
        let log = File::options()
            .create(true)
            .append(true)
            .open(self.folder.path().join("log"));
        let child = Command::new(env!("CARGO_BIN_EXE_lambda-operator"))
            .arg("run")
            .args(&self.args)
            .env_clear()
            .envs(self.env.clone())
            .stderr(log.unwrap())
            .spawn();
        self.child = Some(child.unwrap());
        eventually("the operator to start", async || {
            let exit = self.child.as_mut().unwrap().try_wait().unwrap();
            assert!(exit.is_none(), "the operator ended:\n{}", self.log());
            (self.log().matches("started").count() > starts).then_some(())
        })
        .await;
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

    /// The most memory that the process has ever held, in MiB.
    pub fn peak_memory(&self) -> u64 {
        let pid = self.child.as_ref().unwrap().id();
        let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
        let line = status
            .lines()
            .find(|line| line.starts_with("VmHWM"))
            .unwrap();
        line.split_whitespace()
            .nth(1)
            .unwrap()
            .parse::<u64>()
            .unwrap()
            / 1024
    }
}

impl Drop for Operator {
    fn drop(&mut self) {
        self.kill();
    }
}
