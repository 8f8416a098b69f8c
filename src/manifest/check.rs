//! Checking all the manifests of a command, with no cluster and no AWS.
//!
//! Each object first goes through admission. One that passes then gets the operator's own checks,
//! alone and against the other objects.

use std::collections::HashMap;

use serde_json::Value;

use super::admission::{Admission, is_too_large};
use super::clashes::Clashes;
use super::diagnostic::{Diagnostic, Severity};
use super::document::Document;
use super::excerpt::Excerpt;
use super::files::Files;
use super::findings::Findings;
use super::grants::GrantsInFiles;
use super::limits::{MAX_FINDINGS, MAX_TAKEN_BYTES};
use super::path;
use super::warnings::Warnings;
use crate::cluster::ObjectKind;
use crate::limits::EXPANSION_BYTES;
use crate::model::env;
use crate::resolve::offline::{self, Mistake, Zipped};

/// Returns the faults and the warnings of every document, in the order of the files.
pub async fn check(files: &Files, admission: &Admission) -> Vec<Diagnostic> {
    let mut checker = Checker {
        files,
        admission,
        warnings: Warnings::new(files),
        clashes: Clashes::new(files),
        grants: GrantsInFiles::new(files),
        zipped: HashMap::new(),
    };
    let mut diagnostics = Vec::new();
    let mut faults = 0;
    for document in &files.documents {
        if faults >= MAX_FINDINGS {
            let mut stop = Findings::default();
            stop.add("", format!("the checks stopped here, after {MAX_FINDINGS} faults"));
            diagnostics.extend(document.diagnostics(stop, Severity::Fault));
            break;
        }
        let mut found = checker.document(document).await;
        // Warnings must not end the checks, or they could hide a fault.
        if diagnostics.len() - faults >= MAX_FINDINGS {
            found.retain(Diagnostic::is_fault);
        }
        faults += found.iter().filter(|diagnostic| diagnostic.is_fault()).count();
        found.sort();
        diagnostics.extend(found);
    }
    diagnostics
}

struct Checker<'a> {
    files: &'a Files,
    admission: &'a Admission,
    warnings: Warnings<'a>,
    clashes: Clashes<'a>,
    grants: GrantsInFiles<'a>,
    /// By namespace.
    zipped: HashMap<&'a str, Zipped>,
}

impl<'a> Checker<'a> {
    async fn document(&mut self, document: &'a Document) -> Vec<Diagnostic> {
        let mut found = self.admission.check(document);
        let Some(kind) = document.own_kind().filter(|_| !is_too_large(document)) else {
            return found;
        };
        let spec = document.spec();
        let mut faults = Findings::default();
        let mut warnings = self.warnings.of(kind, document, &spec);
        if found.is_empty() {
            self.resolve(kind, document, &spec, &mut faults).await;
            found = document.diagnostics(self.clashes.check_name(kind, document), Severity::Fault);
        }
        if found.is_empty() && kind == ObjectKind::LambdaFunction {
            self.clashes.check_function(document, &spec, &mut faults, &mut warnings);
        }
        found.extend(document.diagnostics(faults, Severity::OperatorFault));
        found.extend(document.diagnostics(warnings, Severity::Warning));
        found
    }

    /// Adds what the resolver finds wrong.
    async fn resolve(
        &mut self,
        kind: ObjectKind,
        document: &'a Document,
        spec: &Value,
        faults: &mut Findings,
    ) {
        let namespace = document.namespace(&self.files.namespace);
        let zipped = self.zipped.entry(namespace).or_default();
        let mut mistakes =
            Vec::from_iter(offline::check_code(&self.files.offline(namespace), spec, zipped).await);
        match kind {
            ObjectKind::LambdaFunction => {
                let excerpt = Excerpt::of(self.files, namespace, spec);
                for (field, problem) in &excerpt.unreadable {
                    faults.add(field, &problem.message);
                }
                if excerpt.lacks_variables() {
                    faults.add("spec.env", too_many_variables());
                }
                if excerpt.lacks_references() {
                    faults.add("spec.references", too_large_references());
                }
                let name = path::text(spec, "/functionName").unwrap_or(document.name());
                mistakes.extend(offline::check_function(&excerpt, spec, name).await);
                if let Some(refusal) = self.grants.check((document, spec), &excerpt).await {
                    let is_of_a_wire = refusal.message.starts_with("spec.");
                    let field = is_of_a_wire.then(|| field_in_message(&refusal.message));
                    faults.add(field.unwrap_or("spec.managedRole".into()), refusal.message);
                }
            }
            ObjectKind::LambdaLayer => mistakes.extend(offline::check_layer(spec)),
            ObjectKind::HttpApi => {
                let excerpt = Excerpt::of(self.files, namespace, spec);
                mistakes.extend(offline::check_api(&excerpt, spec).await);
            }
            ObjectKind::Account => {}
        }
        for Mistake { pointer, problem } in mistakes {
            let field = match pointer {
                Some(pointer) => path::of_pointer(&pointer),
                None => field_in_message(&problem.message),
            };
            faults.add(field, problem.message);
        }
    }
}

fn too_many_variables() -> String {
    format!(
        "spec.env and spec.envFrom take over {} KiB from Secrets and ConfigMaps, and Lambda allows \
         {} bytes: name fewer keys, or have the function fetch large values itself",
        MAX_TAKEN_BYTES >> 10,
        env::MAX_BYTES
    )
}

fn too_large_references() -> String {
    let limit = EXPANSION_BYTES >> 10;
    format!("their values take over {limit} KiB: have the function fetch large values itself")
}

/// Returns the first `spec.…` in one of the resolver's messages, which name their field.
fn field_in_message(message: &str) -> String {
    let after = message.split_once("spec.").map_or("", |(_, after)| after);
    let field: String =
        after.chars().take_while(|c| c.is_ascii_alphanumeric() || *c == '.').collect();
    format!("spec.{field}").trim_end_matches('.').into()
}
