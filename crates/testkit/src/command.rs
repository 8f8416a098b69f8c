//! The commands that people run on their own machines.

use std::process::Stdio;

use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use super::{Running, Screen, World, binary, cluster};

/// A person's access key. The operator's IAM policy does not bind it.
pub const USER: &str = "person";

pub struct Answer {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn manifest(name: &str, spec: Value) -> Value {
    json!({"apiVersion": "lambda-operator.dev/v1alpha1", "kind": "LambdaFunction", "metadata": {"name": name}, "spec": spec})
}

/// With no cluster and no AWS.
pub async fn offline(args: &[&str], stdin: impl AsRef<[u8]>) -> Answer {
    command(args, &[], stdin.as_ref()).await
}

impl World {
    pub async fn command(&self, args: &[&str], stdin: impl AsRef<[u8]>) -> Answer {
        self.command_with(&[], args, stdin).await
    }

    /// With these variables in place of the usual ones.
    pub async fn command_with(
        &self,
        variables: &[(&str, &str)],
        args: &[&str],
        stdin: impl AsRef<[u8]>,
    ) -> Answer {
        finish(self.prepare(Screen::Pipe, variables, args), stdin.as_ref()).await
    }

    pub fn start_command(
        &self,
        screen: Screen,
        variables: &[(&str, &str)],
        args: &[&str],
    ) -> Running {
        Running::start(&mut self.prepare(screen, variables, args))
    }

    fn prepare(&self, screen: Screen, variables: &[(&str, &str)], args: &[&str]) -> Command {
        let (kubeconfig, endpoint) = (cluster::kubeconfig(), self.aws.endpoint());
        let env = [
            ("KUBECONFIG", &*kubeconfig),
            ("AWS_ENDPOINT_URL", &endpoint),
            ("AWS_REGION", "eu-west-1"),
        ];
        prepare(screen, args, &[&env, variables].concat())
    }
}

/// With dummy keys, and with no cluster and no AWS but those in `env`.
pub async fn command(args: &[&str], env: &[(&str, &str)], stdin: &[u8]) -> Answer {
    finish(prepare(Screen::Pipe, args, env), stdin).await
}

fn prepare(screen: Screen, args: &[&str], env: &[(&str, &str)]) -> Command {
    let mut command = screen.command(&binary());
    command
        .args(args)
        .env_clear()
        .envs([
            ("KUBECONFIG", "/dev/null"),
            ("AWS_ENDPOINT_URL", "http://127.0.0.1:1"),
            ("AWS_ACCESS_KEY_ID", USER),
            ("AWS_SECRET_ACCESS_KEY", "test"),
            ("AWS_EC2_METADATA_DISABLED", "true"),
            ("AWS_CONFIG_FILE", "/dev/null"),
            ("AWS_SHARED_CREDENTIALS_FILE", "/dev/null"),
            ("TERM", "xterm"),
        ])
        .envs(env.iter().copied());
    command
}

async fn finish(mut command: Command, stdin: &[u8]) -> Answer {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    let feed = async move { input.write_all(stdin).await };
    let output = tokio::join!(feed, child.wait_with_output()).1.unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Answer { code: output.status.code().unwrap(), stdout, stderr }
}
