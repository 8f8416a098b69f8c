//! A handler that the code does not have. Lambda takes it, and fails at the first invocation.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::{Map, Value};

use super::runtime::language;
use crate::manifest::content::Content;
use crate::manifest::files::Files;
use crate::manifest::findings::Findings;
use crate::manifest::path::{select, text};
use crate::manifest::spelling::{MAX_NAME_BYTES, likely};
use crate::resolve::zip::is_zip;
use crate::resolve::{Input, InputKind};

/// How a language finds the file of a handler.
struct Convention {
    language: &'static str,
    /// What follows the module's name in the file's. The first is the usual one.
    endings: &'static [&'static str],
}

const CONVENTIONS: [Convention; 3] = [
    Convention { language: "python", endings: &[".py", "/__init__.py", ".pyc", ".so"] },
    Convention { language: "nodejs", endings: &[".js", ".mjs", ".cjs", "/index.js", ""] },
    Convention { language: "ruby", endings: &[".rb"] },
];

/// The signs that a file may have names which are not written in it.
const PASSES_NAMES_ON: [&str; 9] = [
    "import *",
    "export *",
    "export*",
    "module.exports",
    "exports[",
    "(exports",
    "__exportStar",
    "__getattr__",
    "globals()",
];

/// The files in which a handler is looked for.
pub trait CodeFiles {
    fn has(&self, file: &str) -> bool;

    /// Returns a file's text, if that is at hand.
    fn text(&self, file: &str) -> Option<Cow<'_, str>>;

    /// Returns the file that was probably meant.
    fn likely(&self, file: &str) -> Option<String>;

    fn only_file(&self) -> Option<String>;
}

/// The files of a function, where the input has them.
enum Code<'a> {
    Inline(&'a Map<String, Value>),
    ConfigMap(Arc<Content>),
}

pub fn check(files: &Files, namespace: &str, spec: &Value, warnings: &mut Findings) {
    let (Some(runtime), Some(handler)) = (text(spec, "/runtime"), text(spec, "/handler")) else {
        return;
    };
    let code = Code::of(files, namespace, spec);
    let code = code.as_ref().map(|code| code as &dyn CodeFiles);
    // A layer may bring the handler, or the bootstrap.
    let has_layers = !select(spec, "layers[]").is_empty();
    if let Some((field, message)) = mistake(runtime, handler, code, has_layers) {
        warnings.add(field, message);
    }
}

/// Returns why Lambda would not find the handler, with the field to correct.
pub fn mistake(
    runtime: &str,
    handler: &str,
    code: Option<&dyn CodeFiles>,
    has_layers: bool,
) -> Option<(&'static str, String)> {
    if handler.contains("$(") || handler.starts_with('/') || handler.len() > MAX_NAME_BYTES {
        return None;
    }
    let language = language(runtime);
    if let Some(convention) = CONVENTIONS.iter().find(|known| known.language == language) {
        return Some(("spec.handler", convention.mistake(handler, code, has_layers)?));
    }
    let lacks_bootstrap = language == "provided" && !has_layers && !code?.has("bootstrap");
    lacks_bootstrap
        .then(|| ("spec.code", "this runtime starts a file named bootstrap: add one".into()))
}

impl Convention {
    fn mistake(
        &self,
        handler: &str,
        code: Option<&dyn CodeFiles>,
        has_layers: bool,
    ) -> Option<String> {
        let Some((module, function)) = self.split(handler) else {
            return (!has_layers)
                .then(|| "must name a file and a function, as app.handler does".into());
        };
        // A wrapper in a layer, such as the Lambda Web Adapter, takes the name of a script.
        let code = code.filter(|code| !(has_layers && code.has(handler)))?;
        let mut candidates = self.endings.iter().map(|ending| format!("{module}{ending}"));
        if let Some(file) = candidates.find(|file| code.has(file)) {
            return missing_function(&code.text(&file)?, &file, function);
        }
        let usual = format!("{module}{}", self.endings.first()?);
        let near = self.endings.iter().find_map(|ending| code.likely(&format!("{module}{ending}")));
        let only = code.only_file().filter(|_| !has_layers);
        let meant = near.or(only).and_then(|file| self.module_of(&file));
        match meant {
            Some(meant) => {
                Some(format!("the code has no file {usual}: did you mean {meant}.{function}?"))
            }
            None if has_layers => None,
            None => Some(format!("the code has no file {usual}: add it, or correct the handler")),
        }
    }

    /// Splits a handler into the path of its module and the name of its function.
    fn split<'a>(&self, handler: &'a str) -> Option<(String, &'a str)> {
        let handler = handler.trim_start_matches("./");
        if self.language == "python" {
            let (module, function) = handler.rsplit_once('.')?;
            return Some((module.replace('.', "/"), function));
        }
        let folders = handler.rfind('/').map_or(0, |at| at + 1);
        let (folders, rest) = handler.split_at_checked(folders)?;
        let (file, function) = rest.split_once('.')?;
        Some((format!("{folders}{file}"), function))
    }

    fn module_of(&self, file: &str) -> Option<String> {
        let mut endings = self.endings.iter().filter(|ending| !ending.is_empty());
        endings.find_map(|ending| file.strip_suffix(ending)).map(Into::into)
    }
}

/// Reports a function whose name is nowhere in its file, unless the file takes names from others.
fn missing_function(source: &str, file: &str, function: &str) -> Option<String> {
    let words = || source.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$');
    let name = function.rsplit(['.', ':']).next()?;
    if words().any(|word| word == name) {
        return None;
    }
    // What only looks like code, such as a placeholder, has none of these.
    let defines = ["def ", "export"].iter().any(|keyword| source.contains(keyword));
    let start = format!("{file} has no function {name}");
    match likely(name, words()) {
        _ if !defines || PASSES_NAMES_ON.iter().any(|sign| source.contains(sign)) => None,
        Some(meant) => Some(format!("{start}: did you mean {meant}?")),
        None => Some(format!("{start}: add it, or correct the handler")),
    }
}

impl<'a> Code<'a> {
    fn of(files: &Files, namespace: &str, spec: &'a Value) -> Option<Self> {
        if let Some(inline) = spec.pointer("/code/inline") {
            return inline.as_object().map(Self::Inline);
        }
        let input = Input::new(InputKind::ConfigMap, text(spec, "/code/configMap/name")?);
        let content = files.content(namespace, &input).ok()??;
        // A ConfigMap whose only key holds a zip is deployed as it is.
        let is_a_zip = content.data.binary_data.values().next().is_some_and(|bytes| is_zip(bytes));
        (!is_a_zip).then_some(Self::ConfigMap(content))
    }
}

impl CodeFiles for Code<'_> {
    fn has(&self, file: &str) -> bool {
        match self {
            Self::Inline(files) => files.contains_key(file),
            Self::ConfigMap(content) => content.has_key(file),
        }
    }

    /// Returns the text of an inline file. A ConfigMap's would be searched again for each function.
    fn text(&self, file: &str) -> Option<Cow<'_, str>> {
        match self {
            Self::Inline(files) => files.get(file)?.as_str().map(Into::into),
            Self::ConfigMap(_) => None,
        }
    }

    fn likely(&self, file: &str) -> Option<String> {
        match self {
            Self::Inline(files) => likely(file, files.keys().map(String::as_str)).map(Into::into),
            Self::ConfigMap(content) => content.keys().likely(file),
        }
    }

    fn only_file(&self) -> Option<String> {
        let (count, first) = match self {
            Self::Inline(files) => (files.len(), files.keys().next()),
            Self::ConfigMap(content) => (content.data.data.len(), content.data.data.keys().next()),
        };
        first.filter(|file| count == 1 && file.len() <= MAX_NAME_BYTES).cloned()
    }
}
