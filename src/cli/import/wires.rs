//! Finding a function's wires for `import`. No service lists them by function, but the statements
//! of its policies name their sources.

use std::collections::BTreeSet;

use tokio::time::Instant;

use crate::aws::{Session, Site, retry_throttled};
use crate::export::Snapshot;
use crate::model::attachment::{Attachment, Found, Key, Kind};
use crate::model::wire::kind::WireKind;
use crate::model::wire::statement;
use crate::resolve::mistake_in_wire;
use crate::target::wires::keys_at;

/// Adds the wires to `function`, whose policies must have been read. `since` is when the command
/// began, so that a list is read once for all functions.
pub async fn read(aws: &Session, function: &mut Snapshot, since: Instant) {
    let location = function.location();
    let site = Site { function: &location, namespace: None, since };
    let mut keys = BTreeSet::new();
    let mut lists = Vec::new();
    for (key, existing) in &function.attachments.present {
        let Attachment::Permission(statement) = &existing.value else { continue };
        let Some(source) = statement::source(&location, statement) else { continue };
        let list = async || keys_at(aws, site, &source, key.qualifier.as_deref()).await;
        lists.push((key.sibling(Kind::Wire(source.kind())), retry_throttled(list).await));
    }
    let schedules = retry_throttled(async || aws.schedule_keys(site, "").await).await;
    lists.push((Key::of(None, Kind::Wire(WireKind::Schedule)), schedules));
    for (list, answer) in lists {
        keys.extend(function.optional(&list.path(""), answer));
    }

    for key in keys {
        let read = async || {
            let mut found = Found::default();
            aws.read_wires(&mut found, site, &[key.clone()].into()).await;
            found.get(&key).map(Option::<&_>::cloned)
        };
        let existing = function.optional(&key.path(""), retry_throttled(read).await);
        let target = location.function_arn(key.qualifier.as_deref());
        let Some(wire) = existing.as_ref().and_then(|it| it.value.wire()) else { continue };
        // A rule that serves others too stays with whoever has made it.
        if wire.target != target || (wire.is_shared && !wire.is_marked) {
            continue;
        }
        match mistake_in_wire(&key.path(&key.name), &key, &wire.settings) {
            Some(problem) => function.faulty.push(problem.message),
            None => function.attachments.present.extend(existing.map(|it| (key, it))),
        }
    }
}
