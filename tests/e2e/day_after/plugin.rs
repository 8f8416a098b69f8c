//! The program as `kubectl lambda`, through the real kubectl.

use testkit::*;

/// Runs kubectl with the links of the plugin on its PATH.
async fn with_the_plugin(words: &[&str]) -> String {
    let links = tempfile::TempDir::new().unwrap();
    for name in ["kubectl-lambda", "kubectl_complete-lambda"] {
        std::os::unix::fs::symlink(binary(), links.path().join(name)).unwrap();
    }
    let path = format!("PATH={}:{}", links.path().display(), std::env::var("PATH").unwrap());
    run("env", &[&[&path, "kubectl"], words].concat(), "").await.ok()
}

#[tokio::test]
async fn it_answers_to_its_other_name_and_takes_kubectls_flags_first() {
    let w = World::start().await;
    w.deploy("fn", inline("one")).await;
    let flags = ["lambda", "-n", &w.namespace, &format!("--kubeconfig={}", kubeconfig())];
    assert_mentions(&with_the_plugin(&[&flags[..], &["status", "fn"]].concat()).await, &["Ready"]);

    let help = with_the_plugin(&["lambda", "logs", "--help"]).await;
    assert_mentions(&help, &["Usage: kubectl lambda logs", "  kubectl lambda logs orders"]);
    let script = with_the_plugin(&["lambda", "completions", "bash"]).await;
    assert_mentions(&script, &["default kubectl-lambda", "rollback"]);
}

#[tokio::test]
async fn kubectl_completes_commands_flags_and_the_names_of_a_namespace() {
    let objects = another_namespace().await;
    for name in ["orders", "thumbnails"] {
        objects.apply(name, inline("one")).await;
    }
    let namespace = objects.namespace.as_str();
    let cases: [(&[&str], &[&str]); 5] = [
        (&["ro"], &["rollback", ":4"]),
        (&["logs", "orders", "--fo"], &["--follow", ":4"]),
        (&["status", "-n", namespace, ""], &["orders", "thumbnails", ":4"]),
        (&["-n", namespace, "abort", "th"], &["thumbnails", ":4"]),
        (&["package", "-f", ""], &[":0"]),
    ];
    for (typed, expected) in cases {
        let answer = with_the_plugin(&[&["__complete", "lambda"], typed].concat()).await;
        let words: Vec<_> = answer.lines().filter_map(|line| line.split('\t').next()).collect();
        assert_eq!(words, expected, "{typed:?}");
    }
}
