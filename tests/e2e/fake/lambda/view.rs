//! A function as the API shows it.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::lifecycle::{Deployment, Function, Reason, Status};
use crate::fake::{Quirks, time::timestamp, wire::text};

/// A part of GetFunction that can hold an error in place of its contents, in a call that succeeds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unreadable {
    Environment,
    Tags,
    ImageConfig,
}

impl Function {
    /// The reply to GetFunction.
    pub fn describe(&self, quirks: &Quirks) -> Value {
        let mut view = json!({
            "Configuration": self.configuration(quirks),
            "Code": self.shown.code.location(&self.name),
        });
        if let Some(reason) = self.unreadable.get(&Unreadable::Tags) {
            view["TagsError"] = error(reason);
        } else if !self.tags.is_empty() {
            view["Tags"] = json!(self.tags);
        }
        if let Some(reserved) = self.reserved_concurrency {
            view["Concurrency"] = json!({"ReservedConcurrentExecutions": reserved});
        }
        view
    }

    /// FunctionConfiguration in full.
    pub fn configuration(&self, quirks: &Quirks) -> Value {
        let mut view = self.summary(quirks);
        if let Some(runtime) = view["Runtime"].as_str() {
            let region = self.arn.split(':').nth(3).unwrap();
            let version = hex::encode(Sha256::digest(runtime));
            let arn = format!("arn:aws:lambda:{region}::runtime:{version}");
            view["RuntimeVersionConfig"] = json!({"RuntimeVersionArn": arn});
        }
        add_status(&mut view, "State", &self.state);
        if let Some(status) = &self.last_update {
            add_status(&mut view, "LastUpdateStatus", status);
        }
        view
    }

    /// FunctionConfiguration as listings give it, with no state.
    pub fn summary(&self, quirks: &Quirks) -> Value {
        let mut view = self.shown.configuration();
        view["FunctionName"] = json!(self.name);
        view["FunctionArn"] = json!(self.arn);
        view["Version"] = json!("$LATEST");
        view["RevisionId"] = json!(self.revision);
        view["LastModified"] = json!(timestamp(self.modified) + "+0000");
        if self.shown.code.is_reference() && !quirks.reference_reports_digest {
            view["CodeSha256"] = json!("");
        }
        for (part, member) in [
            (Unreadable::Environment, "Environment"),
            (Unreadable::ImageConfig, "ImageConfigResponse"),
        ] {
            if let Some(reason) = self.unreadable.get(&part) {
                view[member] = json!({"Error": error(reason)});
            }
        }
        view
    }
}

impl Deployment {
    pub fn configuration(&self) -> Value {
        let mut view = self.settings.clone();
        if let Some(image) = view.as_object_mut().unwrap().remove("ImageConfig") {
            view["ImageConfigResponse"] = json!({"ImageConfig": image});
        }
        view["CodeSha256"] = json!(self.code.sha256());
        view["CodeSize"] = json!(self.code.zip().map_or(0, |zip| zip.len));
        view
    }

    pub fn is_image(&self) -> bool {
        text(&self.settings["PackageType"]) == "Image"
    }
}

fn add_status(view: &mut Value, member: &str, status: &Status) {
    view[member] = json!(status.value);
    if let Some(reason) = &status.reason {
        view[format!("{member}Reason")] = json!(reason.text);
        view[format!("{member}ReasonCode")] = json!(reason.code);
    }
}

fn error(reason: &Reason) -> Value {
    json!({"ErrorCode": reason.code, "Message": reason.text})
}
