//! The public interface of a build, as one line for each thing that a user may rely on.

use std::collections::BTreeSet;
use std::path::Path;

use regex::Regex;
use serde_json::{Value, json};

use crate::{World, chart, eventually, inline, manifest, offline};

/// Asks the binary under test, and reads the chart and the docs in `tree`.
pub async fn interface(tree: &Path) -> BTreeSet<String> {
    let read = |path: &str| std::fs::read_to_string(tree.join(path)).unwrap();
    let mut lines = Vec::new();
    for crd in chart::documents(&offline(&["crds"], "").await.stdout) {
        definition(&mut lines, &crd);
    }
    command_line(&mut lines).await;
    let values = read("charts/lambda-operator/values.schema.json");
    fields(&mut lines, "chart value", "", &serde_json::from_str(&values).unwrap());
    reasons(&mut lines, &read("docs/reasons.md"));

    let mut w = World::with_values(json!({"driftInterval": "1s"})).await;
    let status = w.deploy("fn", inline("one")).await;
    for condition in status["conditions"].as_array().unwrap() {
        lines.push(format!("condition {}", text(&condition["type"])));
    }
    metrics(&mut lines, &w).await;
    exit_statuses(&mut lines, &mut w).await;
    lines.into_iter().collect()
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn definition(lines: &mut Vec<String>, crd: &Value) {
    let names = &crd["spec"]["names"];
    for version in items(&crd["spec"]["versions"]).filter(|version| version["served"] == true) {
        let kind = format!("{} {}", text(&names["kind"]), text(&version["name"]));
        let (resource, scope) = (text(&crd["metadata"]["name"]), text(&crd["spec"]["scope"]));
        lines.push(format!("{kind} is {resource}, {scope}"));
        for name in items(&names["shortNames"]).chain(items(&names["categories"])) {
            lines.push(format!("{kind} answers to {}", text(name)));
        }
        for column in items(&version["additionalPrinterColumns"]) {
            lines.push(format!("{kind} column {}", text(&column["name"])));
        }
        fields(lines, &format!("{kind} field"), "", &version["schema"]["openAPIV3Schema"]);
    }
}

/// Each field of a schema with its type, the words that it takes, and whether it may be left out.
fn fields(lines: &mut Vec<String>, prefix: &str, path: &str, schema: &Value) {
    for word in items(&schema["enum"]).filter(|word| !word.is_null()) {
        lines.push(format!("{prefix} {path} takes {}", text(word)));
    }
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        let path = format!("{path}.{name}");
        lines.push(format!("{prefix} {path} is {}", field["type"].as_str().unwrap_or("any")));
        if !items(&schema["required"]).any(|required| required == name) {
            lines.push(format!("{prefix} {path} is optional"));
        }
        fields(lines, prefix, &path, field);
    }
    for member in ["items", "additionalProperties"] {
        if schema[member].is_object() {
            fields(lines, prefix, &format!("{path}[]"), &schema[member]);
        }
    }
}

async fn command_line(lines: &mut Vec<String>) {
    let help = offline(&["--help"], "").await.stdout;
    flags(lines, "lambda-operator", &help);
    let commands = help.split("Commands:\n").nth(1).unwrap().split("\n\n").next().unwrap();
    let name = Regex::new(r"(?m)^  (\w+)").unwrap();
    for command in name.captures_iter(commands) {
        let command = &command[1];
        lines.push(format!("command {command}"));
        if command != "help" {
            flags(lines, command, &offline(&[command, "--help"], "").await.stdout);
        }
    }
}

/// Each flag and argument in a help text, with its variable, its default and its choices.
fn flags(lines: &mut Vec<String>, command: &str, help: &str) {
    let start = Regex::new(r"^ {2,6}(?:(-\w), )?(--[\w-]+|[<\[][A-Z]\S*)").unwrap();
    let variable = Regex::new(r"\[env: (\w+)=").unwrap();
    let default = Regex::new(r"\[default: (\S+)\]").unwrap();
    let choices = Regex::new(r"\[possible values: (.*)\]|^ +- (\w+):").unwrap();
    let mut flag = String::new();
    for line in help.lines() {
        if let Some(names) = start.captures(line) {
            flag = format!("flag {command} {}", &names[2]);
            lines.push(flag.clone());
            lines.extend(names.get(1).map(|short| format!("{flag} is also {}", short.as_str())));
        }
        lines.extend(variable.captures(line).map(|name| format!("{flag} reads {}", &name[1])));
        lines.extend(default.captures(line).map(|it| format!("{flag} defaults to {}", &it[1])));
        let words = choices.captures(line).and_then(|found| found.get(1).or(found.get(2)));
        for word in words.iter().flat_map(|words| words.as_str().split(", ")) {
            lines.push(format!("{flag} takes {word}"));
        }
    }
}

/// No command lists the reasons. A unit test keeps this page equal to the code, in both directions.
fn reasons(lines: &mut Vec<String>, page: &str) {
    let quoted = Regex::new(r"`(\w+)`").unwrap();
    for section in page.split("\n## ").skip(1) {
        let heading = section.lines().next().unwrap();
        let place = match quoted.captures(heading) {
            Some(condition) => format!("of the condition {}", &condition[1]),
            None if heading == "Events" => "of an Event".into(),
            None => "of the condition Ready".into(),
        };
        let first_cells = section.lines().filter_map(|row| row.split('|').nth(1));
        for reason in first_cells.flat_map(|cell| quoted.captures_iter(cell)) {
            lines.push(format!("reason {} {place}", &reason[1]));
        }
    }
}

async fn metrics(lines: &mut Vec<String>, w: &World) {
    // A metric with labels has no sample before its first use, and these two come last.
    let is_whole =
        |page: &String| page.contains("drift_sweeps_total") && page.contains(r#"outcome="ready""#);
    let scrape = async || Some(w.operator.get("/metrics").await).filter(is_whole);
    let page = eventually("a sweep and a whole reconcile", scrape).await;
    let sample = Regex::new(r"(?m)^(lambda_operator_\w+)(\S*)").unwrap();
    let label = Regex::new(r#"(\w+)=""#).unwrap();
    for sample in sample.captures_iter(&page) {
        let metric = format!("metric {}", &sample[1]);
        let labels = label.captures_iter(&sample[2]);
        lines.extend(labels.map(|label| format!("{metric} has the label {}", &label[1])));
        lines.push(metric);
    }
}

/// The world has the function `fn`, and its operator runs.
async fn exit_statuses(lines: &mut Vec<String>, w: &mut World) {
    let same = manifest("fn", inline("one")).to_string();
    let changed = manifest("fn", inline("two")).to_string();
    let invalid = manifest("fn", json!({})).to_string();
    let diff = ["diff", "-f", "-", "--namespace", &w.namespace];
    let cases: [(&str, &[&str], &str); 14] = [
        ("an unknown command", &["unknown"], ""),
        ("crds", &["crds"], ""),
        ("completions", &["completions", "bash"], ""),
        ("validate, with a valid manifest", &["validate", "-f", "-"], &same),
        ("validate, with an invalid manifest", &["validate", "-f", "-"], &invalid),
        ("diff, with no difference", &diff, &same),
        ("diff, with a difference", &diff, &changed),
        ("diff, with an invalid manifest", &diff, &invalid),
        ("import, of a function that exists", &["import", "fn"], ""),
        ("import, of a function that is missing", &["import", "missing"], ""),
        ("digest, of a folder", &["digest", "iam"], ""),
        ("digest, of a file that is missing", &["digest", "missing.zip"], ""),
        ("run, with a bad flag", &["run", "--resync-interval=soon"], ""),
        ("run, when it cannot start", &["run", "--http-addr=127.0.0.1:0", "--selector=a b c"], ""),
    ];
    for (case, args, stdin) in cases {
        lines.push(format!("exit status of {case}: {}", w.command(args, stdin).await.code));
    }
    w.operator.signal("TERM");
    let code = w.operator.exit().await.code().unwrap();
    lines.push(format!("exit status of run, after SIGTERM: {code}"));
}
