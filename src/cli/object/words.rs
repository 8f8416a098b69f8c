//! The operator's messages, for someone who has the command line at hand.

use crate::api::rollout::{PROMOTE, RETRY, ROLLBACK};

/// Names the command where a message names its annotation or its field.
pub fn with_commands(message: &str) -> String {
    let mut message = message.replace("AWS: remove it to go on", "AWS: run `resume` to go on");
    for annotation in [PROMOTE, RETRY, ROLLBACK] {
        let command = format!("run `{}`", annotation.rsplit('/').next().unwrap_or_default());
        for words in
            [format!("annotate {annotation} with a new value"), format!("annotate {annotation}")]
        {
            message = message.replace(&words, &command);
        }
    }
    message
}
