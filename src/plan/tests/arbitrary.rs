//! Specs and live functions drawn from small pools, so that equal and unequal both come up often.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::{collection, option};

use crate::api::code::Architecture;
use crate::api::policy::AdoptionPolicy;
use crate::api::status::{Location, Source};
use crate::model::attachment::{Attachment, Declared, Found, Key};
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
        (kms_key_arn, dead_letter, mount) in (option::of(word()), option::of(word()), option::of(word())),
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

fn attachments() -> impl Strategy<Value = Declared> {
    let one = prop_oneof![
        (word(), word()).prop_map(|(key, value)| (Key::Tag(key), Attachment::Tag(value))),
        (0..2).prop_map(|n| (Key::ReservedConcurrency, Attachment::ReservedConcurrency(n))),
        word().prop_map(|arn| (Key::CodeSigning, Attachment::CodeSigning(arn))),
    ];
    collection::vec(one, 0..4)
        .prop_map(|all| all.into_iter().map(|(key, value)| (key, Ok(value))).collect())
}

prop_compose! {
    pub fn desired()(config in config(), code in word(), packaging in packaging(), attachments in attachments()) -> Desired {
        Desired {
            location: Location::default(),
            policy: Policy { owner: OWNER.into(), adoption: AdoptionPolicy::IfUnowned, ..Policy::default() },
            config,
            unresolved: BTreeMap::new(),
            artifact: Ok(Some(Artifact {
                digest: Digest::of(&code),
                source: Source::default(),
                package: Some(Package::Zip(ZipBytes(code.into_bytes().into()))),
            })),
            is_image: false,
            packaging,
            attachments,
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
        (config, code, packaging, attachments) in (config(), word(), packaging(), attachments()),
        owned: bool,
        failure in option::weighted(0.3, prop::sample::select(["InternalError", "InvalidImage", "FunctionError"].as_slice())),
    ) -> Live {
        Live {
            activity: failure.map_or(Activity::Settled, |code| {
                Activity::UpdateFailed(Failure { code: code.into(), text: String::new() })
            }),
            marks: Ok(Marks { owner: owned.then(|| OWNER.into()), paused: false }),
            attachments: Found(attachments),
            ..settled(config, LiveCode { digest: Some(Digest::of(code)), packaging, ..LiveCode::default() })
        }
    }
}
