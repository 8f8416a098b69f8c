//! Specs and live functions drawn from small pools, so that equal and unequal both come up often.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::{collection, option};
use serde_json::{Value, json};

use crate::api::code::Architecture;
use crate::api::function::FunctionSpec;
use crate::api::policy::AdoptionPolicy;
use crate::api::status::{Location, Source};
use crate::model::attachment::{Attachment, Found, Key, Kind};
use crate::model::code::{Artifact, LiveCode, Package, Packaging, ZipBytes};
use crate::model::config::{Config, Logging, Mount, Vpc};
use crate::model::digest::Digest;
use crate::model::function::{Activity, Desired, Failure, Live, Policy};
use crate::model::owner::Marks;

pub const OWNER: &str = "cluster/namespace/fn";

fn word() -> impl Strategy<Value = String> {
    prop::sample::select(["a", "b"].as_slice()).prop_map(Into::into)
}

fn words() -> impl Strategy<Value = Vec<String>> {
    collection::vec(word(), 0..3)
}

prop_compose! {
    fn config()(
        (role, runtime, handler, tracing, snap_start) in (word(), word(), word(), word(), word()),
        (timeout, memory_size, ephemeral_storage) in (3..5, 128..130, 512..514),
        // Sometimes too long to share a request with the variables.
        description in prop_oneof![3 => word(), 1 => Just("d".repeat(3000))],
        env in collection::btree_map(word(), prop_oneof![word(), Just("v".repeat(2000))], 0..3),
        (kms_key_arn, dead_letter, mount) in
            (option::of(word()), option::of(word()), option::of(word())),
        (subnets, layers, json, group) in (words(), words(), any::<bool>(), option::of(word())),
    ) -> Config {
        Config {
            role,
            runtime: Some(runtime),
            handler: Some(handler),
            description,
            timeout,
            memory_size,
            ephemeral_storage,
            env: env.into_iter().collect(),
            kms_key_arn,
            vpc: Vpc::new(&subnets, &subnets, json),
            dead_letter,
            tracing,
            layers,
            file_systems: mount.iter().map(|arn| Mount::new(arn, "/mnt/a", None)).collect(),
            snap_start,
            logging: Logging::new("fn", json.then_some("JSON"), None, None, group.as_deref()),
            ..Config::defaults("fn")
        }
    }
}

fn packaging() -> impl Strategy<Value = Packaging> {
    prop_oneof![Just(Architecture::X86_64), Just(Architecture::Arm64)]
        .prop_map(|architecture| Packaging { architecture, ..Packaging::default() })
}

fn triggers() -> impl Strategy<Value = Value> {
    let url = option::of(prop::sample::select(["NONE", "AWS_IAM"].as_slice()));
    let permissions = collection::btree_map(option::of(word()), word(), 0..3);
    let queues = collection::btree_map(word(), 1..3, 0..3);
    (url, permissions, queues).prop_map(|(url, permissions, queues)| {
        let permission = |(id, source): (Option<String>, String)| {
            let arn = format!("arn:{id:?}{source}");
            json!({"statementId": id, "principal": "s3.amazonaws.com", "sourceArn": arn})
        };
        let queue = |(name, size)| {
            let arn = format!("arn:aws:sqs:{name}");
            json!({"name": name, "eventSourceArn": arn, "batchSize": size})
        };
        json!({
            "url": url.map(|auth| json!({"authType": auth})),
            "permissions": permissions.into_iter().map(permission).collect::<Vec<_>>(),
            "eventSources": queues.into_iter().map(queue).collect::<Vec<_>>(),
        })
    })
}

prop_compose! {
    /// A spec with every kind of attachment that has rules of order.
    fn spec()(
        (mut spec, tags, spare) in
            (triggers(), collection::btree_map(word(), word(), 0..3), option::of(0..3)),
        aliases in collection::btree_map(
            word(),
            (triggers(), option::of(1..4), option::of(collection::vec(1..100, 0..3))),
            0..3,
        ),
    ) -> FunctionSpec {
        let provisioned: i32 = aliases.values().filter_map(|(_, count, _)| *count).sum();
        let aliases = aliases.into_iter().map(|(name, (mut alias, count, steps))| {
            let step = |percent| json!({"percent": percent, "pause": "5s"});
            let steps = steps.map(|steps| steps.into_iter().map(step).collect::<Vec<_>>());
            alias["rollout"] = steps.map(|steps| json!({"smokeTest": {}, "steps": steps})).into();
            alias["name"] = name.into();
            alias["provisionedConcurrentExecutions"] = count.into();
            alias
        });
        spec["aliases"] = aliases.collect();
        spec["reservedConcurrentExecutions"] = spare.map(|spare| provisioned + spare).into();
        spec["role"] = "".into();
        spec["tags"] = json!(tags);
        serde_json::from_value(spec).unwrap()
    }
}

fn foreign_attachments() -> impl Strategy<Value = Found> {
    (collection::btree_map(word(), word(), 0..3), option::of(6..9)).prop_map(|(tags, reserved)| {
        let mut found = Found::default();
        for (key, value) in tags {
            found.note(Key::tag(&key), Ok(Some(Attachment::Tag(value).into())));
        }
        let reserved = reserved.map(|count| Attachment::ReservedConcurrency(count).into());
        found.note(Key::of(None, Kind::ReservedConcurrency), Ok(reserved));
        found
    })
}

prop_compose! {
    pub fn desired()(
        config in config(),
        code in word(),
        packaging in packaging(),
        spec in spec(),
    ) -> Desired {
        let following = spec.aliases.iter().filter(|alias| alias.version.is_none());
        let following = following.map(|alias| (alias.name.clone(), alias.rollout.clone()));
        Desired {
            location: Location::default(),
            policy: Policy {
                owner: OWNER.into(),
                adoption: AdoptionPolicy::IfUnowned,
                ..Policy::default()
            },
            config,
            unresolved: BTreeMap::new(),
            artifact: Ok(Some(Artifact {
                digest: Digest::of(&code),
                source: Source::default(),
                package: Some(Package::Zip(ZipBytes(code.into_bytes().into()))),
            })),
            is_image: false,
            packaging,
            attachments: crate::resolve::attachments(&spec, "", &crate::resolve::Gaps::default()),
            role: crate::model::role::desired::DesiredRole::default(),
            publish: spec.publishes(),
            history_limit: None,
            pinned: BTreeSet::new(),
            warnings: Vec::new(),
            following: following.collect(),
            env_sources: crate::model::env::EnvSources::default(),
        }
    }
}

pub fn settled(config: Config, code: LiveCode) -> Live {
    Live {
        arn: "arn".into(),
        revision: String::new(),
        state: "Active".into(),
        activity: Activity::Settled,
        marks: Ok(Marks::default()),
        config,
        unreadable: BTreeMap::new(),
        code,
        attachments: Found::default(),
    }
}

prop_compose! {
    pub fn live()(
        (config, code, packaging, attachments) in
            (config(), word(), packaging(), foreign_attachments()),
        owned: bool,
        failure in option::weighted(
            0.3,
            prop::sample::select(["InternalError", "InvalidImage", "FunctionError"].as_slice()),
        ),
    ) -> Live {
        let code = LiveCode { digest: Some(Digest::of(code)), packaging, ..LiveCode::default() };
        Live {
            activity: failure.map_or(Activity::Settled, |code| {
                Activity::UpdateFailed(Failure { code: code.into(), text: String::new() })
            }),
            marks: Ok(Marks { owner: owned.then(|| OWNER.into()), paused: false }),
            attachments,
            ..settled(config, code)
        }
    }
}
