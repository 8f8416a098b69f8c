//! A real Prometheus, set up as the Prometheus Operator would set it up from the chart's objects.

use std::fmt::Write;
use std::fs::File;

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::process::{Child, Command};

use super::{eventually, network};

/// It stops when this is dropped.
pub struct Prometheus {
    address: String,
    _child: Child,
    _folder: TempDir,
}

impl Prometheus {
    /// Scrapes `target` as `monitor` says, and evaluates the spec of a `PrometheusRule`.
    pub async fn start(monitor: &Value, rules: &str, target: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let path = |name: &str| folder.path().join(name);
        let (endpoint, metadata) = (&monitor["spec"]["endpoints"][0], &monitor["metadata"]);
        // The Service has the monitor's name, and gives it to both `job` and `service`.
        let labels = json!({
            "namespace": metadata["namespace"], "service": metadata["name"], "pod": "pod-1",
            "container": "operator", "endpoint": endpoint["port"],
        });
        let config = json!({
            "global": {"evaluation_interval": endpoint["interval"]},
            "rule_files": [path("rules.yaml")],
            "scrape_configs": [{
                "job_name": metadata["name"],
                "scrape_interval": endpoint["interval"],
                "metrics_path": endpoint["path"],
                "honor_labels": endpoint["honorLabels"] == true,
                "static_configs": [{"targets": [target], "labels": labels}],
            }],
        });
        std::fs::write(path("config.yaml"), config.to_string()).unwrap();
        std::fs::write(path("rules.yaml"), rules).unwrap();
        // It does not say which port it has got, so it is given one that was free a moment ago.
        let address = network::listen().await.1;
        let mut child = Command::new("prometheus")
            .args(["--config.file=config.yaml", &format!("--web.listen-address={address}")])
            .current_dir(folder.path())
            .stderr(File::create(path("log")).unwrap())
            .kill_on_drop(true)
            .spawn()
            .expect("prometheus: run the tests with scripts/test");
        eventually("Prometheus", async || {
            let log = std::fs::read_to_string(path("log")).unwrap();
            assert!(child.try_wait().unwrap().is_none(), "{log}");
            log.contains("Server is ready").then_some(())
        })
        .await;
        Self { address, _child: child, _folder: folder }
    }

    /// The series of an instant query, each with its `metric` and its `value`.
    pub async fn query(&self, query: &str) -> Vec<Value> {
        let mut path = "/api/v1/query?query=".to_owned();
        query.bytes().for_each(|byte| write!(path, "%{byte:02x}").unwrap());
        let answer = network::get(&self.address, &path).await;
        let mut body: Value =
            serde_json::from_str(answer.split_once("\r\n\r\n").unwrap().1).unwrap();
        assert_eq!(body["status"], "success", "{query}: {body}");
        serde_json::from_value(body["data"]["result"].take()).unwrap()
    }
}
