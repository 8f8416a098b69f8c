//! Reading a function for `import`.
//!
//! Only the function itself must be readable. Any other read may be refused, by IAM or because the
//! region lacks the feature. What it would have shown is then left out of the manifest, and the
//! operator leaves alone what a manifest does not declare.

use std::collections::{BTreeMap, BTreeSet};

use crate::aws::Session;
use crate::aws::retry_throttled;
use crate::export::{self, Snapshot};
use crate::model::attachment::{Key, Kind};
use crate::model::function::Live;
use crate::model::problem::{Problem, Reason};

/// Reads a function and its attachments. Returns `None` if it lacks one of `tags`.
pub async fn read(
    aws: &Session,
    name: &str,
    tags: &[(String, String)],
) -> Result<Option<Snapshot>, Problem> {
    let missing = || {
        Reason::DependencyMissing.because(format!(
            "there is no such function in {}: check the name and --region",
            aws.region()
        ))
    };
    if name.contains(':') {
        return Err(Reason::InvalidSpec
            .because("write the function's name alone, with no ARN or qualifier"));
    }
    let live = retry_throttled(async || aws.function(name).await).await?.ok_or_else(missing)?;
    if !has_tags(&live, tags)? {
        return Ok(None);
    }

    let mut function = Snapshot {
        name: name.into(),
        region: aws.region().into(),
        attachments: live.attachments.clone(),
        live,
        mapping_tags: BTreeMap::new(),
        has_versions: false,
        unread: Vec::new(),
        faulty: Vec::new(),
    };
    if let Err(problem) = function.live.marks.clone() {
        function.unread.push(("tags".into(), problem));
    }
    read_attachments(aws, &mut function).await;
    read_mapping_tags(aws, &mut function).await;
    let has_versions = retry_throttled(async || aws.has_versions(name).await).await;
    function.has_versions = function.optional("its versions", has_versions);
    Ok(Some(function))
}

fn has_tags(live: &Live, tags: &[(String, String)]) -> Result<bool, Problem> {
    if !tags.is_empty() {
        live.marks.clone()?;
    }
    Ok(tags.iter().all(|(key, value)| {
        let tag = live.attachments.present.get(&Key::tag(key));
        tag.is_some_and(|tag| export::attachment(&tag.value) == *value)
    }))
}

/// Reads one key at a time, so that a throttled call is retried alone.
async fn read_attachments(aws: &Session, function: &mut Snapshot) {
    let name = function.name.clone();
    let aliases = retry_throttled(async || aws.alias_names(&name).await).await;
    let aliases = function.optional("aliases", aliases);
    for key in attachment_keys(&function.live, &aliases) {
        let one = BTreeSet::from([key.clone()]);
        let read = async || {
            let found = aws.attachments(&name, &one, Some(&function.live)).await;
            found.get(&key)?;
            Ok(found.present)
        };
        let present = function.optional(&key.path(""), retry_throttled(read).await);
        function.attachments.present.extend(present);
    }
}

/// Reads the tags of each event source mapping. A mapping whose settings AWS did not show in full
/// is dropped, as its entry would change them.
async fn read_mapping_tags(aws: &Session, function: &mut Snapshot) {
    let present = function.attachments.present.clone();
    for (key, mapping) in present.into_iter().filter(|(key, _)| key.kind == Kind::Mapping) {
        let path = key.path(&key.name);
        if let Some(trouble) = mapping.trouble.filter(|trouble| trouble.unsure) {
            function.attachments.present.remove(&key);
            function.unread.push((path, trouble));
            continue;
        }
        let tags = retry_throttled(async || aws.tags(&mapping.arn).await).await;
        let tags = function.optional(&format!("{path}.tags"), tags);
        function.mapping_tags.insert(mapping.handle, tags);
    }
}

/// Lists every key under which this function can have an attachment, in the order of reading.
fn attachment_keys(live: &Live, aliases: &[String]) -> Vec<Key> {
    const FIRST: [Kind; 4] = [Kind::Url, Kind::Permission, Kind::Mapping, Kind::InvokeConfig];
    let keys_of = |alias: Option<&str>| -> Vec<Key> {
        let kinds = FIRST.into_iter().chain(Kind::all().filter(|kind| !FIRST.contains(kind)));
        let kinds = kinds.filter(|&kind| needs_a_read(kind, alias.is_some(), live));
        kinds.map(|kind| Key::of(alias, kind)).collect()
    };
    let mut keys = keys_of(None);
    for alias in aliases {
        keys.extend(keys_of(Some(alias)));
    }
    keys.push(Key::of(None, Kind::LogGroup).named(&live.config.logging.group));
    keys
}

/// Whether attachments of `kind` have to be read for an alias, or else for the function itself.
fn needs_a_read(kind: Kind, for_an_alias: bool, live: &Live) -> bool {
    match kind {
        Kind::Url | Kind::Permission | Kind::Mapping | Kind::InvokeConfig => true,
        Kind::Alias | Kind::ProvisionedConcurrency => for_an_alias,
        Kind::Recursion => !for_an_alias,
        Kind::CodeSigning | Kind::RuntimeManagement => !for_an_alias && !live.code.is_image,
        // Tags and reserved concurrency come with the function. The log group, the tags of
        // mappings and the wires are read separately. The rest is not the function's own.
        Kind::Tag
        | Kind::ReservedConcurrency
        | Kind::LogGroup
        | Kind::MappingTag
        | Kind::Scaling
        | Kind::LayerPermission
        | Kind::ScheduleRole
        | Kind::Wire(_)
        | Kind::OfApi(_) => false,
    }
}
