//! Things that a test breaks: a cluster of its own, and a cable to the shared one.

use std::process::Stdio;

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::net::{TcpListener, TcpStream};
use tokio::process::{Child, ChildStdout, Command};
use tokio::sync::watch;

use super::{Output, root, run};

/// It stops when this is dropped, which closes its input.
pub struct PrivateCluster {
    pub kubeconfig: String,
    child: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

impl PrivateCluster {
    pub async fn start() -> Self {
        Self::with(&[]).await
    }

    /// Of the oldest Kubernetes that the chart takes.
    pub async fn oldest() -> Self {
        Self::with(&["--oldest"]).await
    }

    async fn with(flags: &[&str]) -> Self {
        let script = root().join("scripts/cluster");
        let mut child = Command::new(script)
            .args(flags)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
        let kubeconfig = answers.next_line().await.unwrap().expect("a cluster");
        Self { kubeconfig, child, answers }
    }

    pub async fn restart_api_server(&mut self) {
        self.child.stdin.as_mut().unwrap().write_all(b"restart\n").await.unwrap();
        assert_eq!(self.answers.next_line().await.unwrap().as_deref(), Some("restarted"));
    }

    /// Runs kubectl or helm. `line` is split at spaces.
    pub async fn run(&self, line: &str, stdin: &str) -> Output {
        let mut words: Vec<_> = line.split_whitespace().collect();
        words.extend(["--kubeconfig", &self.kubeconfig]);
        run(words[0], &words[1..], stdin).await
    }
}

/// A relay to the API server. While it is cut, nothing passes and nothing is refused.
pub struct Cable(watch::Sender<bool>);

impl Cable {
    /// Points `kubeconfig` at the relay.
    pub async fn lay(kubeconfig: &mut Value) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let server = &mut kubeconfig["clusters"][0]["cluster"]["server"];
        let target = server.as_str().unwrap().trim_start_matches("https://").to_owned();
        *server = format!("https://{}", listener.local_addr().unwrap()).into();
        let (cable, is_cut) = watch::channel(false);
        tokio::spawn(async move {
            while let Ok((near, _)) = listener.accept().await {
                tokio::spawn(relay(near, target.clone(), is_cut.clone()));
            }
        });
        Self(cable)
    }

    pub fn set_cut(&self, cut: bool) {
        self.0.send_replace(cut);
    }
}

async fn relay(mut near: TcpStream, target: String, mut is_cut: watch::Receiver<bool>) {
    let mut far = TcpStream::connect(target).await.unwrap();
    tokio::select! {
        biased;
        _ = is_cut.wait_for(|cut| *cut) => {}
        _ = tokio::io::copy_bidirectional(&mut near, &mut far) => return,
    }
    let _ = is_cut.wait_for(|cut| !cut).await.map(drop);
}
