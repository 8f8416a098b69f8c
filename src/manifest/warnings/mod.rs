//! A *warning* is about a spec that nothing refuses, but that is probably not what its author
//! meant. Without it, the mistake shows only in AWS, or as an object that waits for ever.
//!
//! A warning must not fire on a correct manifest. So where something may well exist outside the
//! input, there is one only if the input has a likely word to offer.

mod expansions;
mod handler;
mod inputs;
mod runtime;
mod settings;
mod wires;

use serde_json::Value;

pub use self::handler::{CodeFiles, mistake as handler_mistake};
use self::inputs::Inputs;
pub use self::runtime::language;
use super::document::Document;
use super::files::Files;
use super::findings::Findings;
use super::source;
use crate::cluster::ObjectKind;

pub struct Warnings<'a> {
    files: &'a Files,
    inputs: Inputs<'a>,
}

impl<'a> Warnings<'a> {
    pub fn new(files: &'a Files) -> Self {
        Self { files, inputs: Inputs::new(files) }
    }

    /// Returns the warnings for one object. Its `spec` need not have passed the schema.
    pub fn of(&self, kind: ObjectKind, document: &Document, spec: &Value) -> Findings {
        let mut warnings = Findings::default();
        runtime::check(spec, &mut warnings);
        source::warn(document, &mut warnings);
        settings::check_region(spec, &mut warnings);
        self.inputs.check(document, spec, &mut warnings);
        if kind == ObjectKind::HttpApi {
            expansions::check(spec, &mut warnings);
            wires::check_api(spec, &mut warnings);
        } else if kind == ObjectKind::LambdaFunction {
            let namespace = document.namespace(&self.files.namespace);
            handler::check(self.files, namespace, spec, &mut warnings);
            expansions::check(spec, &mut warnings);
            settings::check_function(spec, &mut warnings);
            wires::check_function(spec, &mut warnings);
        }
        warnings
    }
}
