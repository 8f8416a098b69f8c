//! The targets whose input is one text.

use serde_json::{Value, json};

use super::target::Target;
use crate::api::code::Architecture;
use crate::limits::EXPANSION_BYTES;
use crate::model::attachment::Attachment;
use crate::model::digest::Digest;
use crate::model::image::{ImageUri, Manifest};
use crate::model::notice::Notice;
use crate::model::permission;
use crate::model::problem::Reason;
use crate::resolve::expand::{Values, expand, size_of};
use crate::resolve::reference::field;

fn bytes_of<const N: usize>(texts: [&str; N]) -> Vec<Vec<u8>> {
    texts.map(Into::into).into()
}

pub const EXPANSIONS: Target = Target {
    name: "expansions",
    run: |bytes| expansion(&String::from_utf8_lossy(bytes)),
    examples: || {
        bytes_of([
            "a$(refs.LONG)b$$(refs.NUMBER) $(date) $($(refs.NUMBER))",
            r#"{"a/b": ["$(refs.LIST)", "$(refs.LATE)", {"c": "$(refs.MAP)$(refs.TYPO)"}]}"#,
        ])
    },
};

fn expansion(text: &str) {
    let mut values = Values::from([
        ("refs.LONG".into(), Ok(json!("$(refs.LONG)".repeat(1000)))),
        ("refs.NUMBER".into(), Ok(json!(7))),
        ("refs.LIST".into(), Ok(json!(vec![""; 500]))),
        ("refs.MAP".into(), Ok(json!({}))),
    ]);
    values.insert("refs.LATE".into(), Err(Reason::DependencyMissing.because("late")));

    let mut spec: Value = serde_json::from_str(text).unwrap_or_else(|_| text.into());
    let before = size_of(&spec);
    expand(&mut spec, &values);
    assert!(size_of(&spec) <= before + EXPANSION_BYTES, "it grew beyond the limit");

    let mut escaped = json!(text.replace("$(", "$$("));
    assert!(expand(&mut escaped, &values).all().next().is_none(), "an escaped text has a gap");
    assert_eq!(escaped, text);
}

pub const FIELD_PATHS: Target = Target {
    name: "field-paths",
    run: |bytes| field_path(&String::from_utf8_lossy(bytes)),
    examples: || bytes_of(["status.ids[0][a.b]", "status.ids[0]['a.b']", "status.none", "é.ü"]),
};

fn field_path(path: &str) {
    let object = json!({"status": {"ids": [{"a.b": "x"}, [1]], "none": []}, "é": {"ü": ""}});
    let found = field(&object, path);
    assert!(found.is_none_or(|value| *value != "" && *value != json!([])), "it is empty");

    // Any key without a bracket or a quote can be named in brackets.
    let key = path.replace([']', '\'', '"'], "");
    let object = json!({"data": {&key: 1}});
    assert_eq!(field(&object, &format!("data[{key}]")), Some(&json!(1)));
}

pub const POLICIES: Target = Target {
    name: "policies",
    run: |bytes| policy(&String::from_utf8_lossy(bytes)),
    examples: || {
        let statement = json!({
            "Sid": "a", "Effect": "Allow", "Action": "lambda:InvokeFunction", "Resource": "*",
            "Principal": {"AWS": "arn:aws:iam::111122223333:root"},
            "Condition": {
                "ArnLike": {"AWS:SourceArn": "arn:aws:s3:::bucket"},
                "StringEquals": {"lambda:FunctionUrlAuthType": "NONE", "AWS:SourceAccount": "1"},
                "Bool": {"lambda:InvokedViaFunctionUrl": "true"},
            },
        });
        let policies = [json!({"Statement": [statement, {}]}), json!({"Statement": statement})];
        policies.map(|policy| policy.to_string().into()).into()
    },
};

fn policy(text: &str) {
    for (_, statement) in permission::statements(text).unwrap_or_default() {
        // Otherwise what was read would differ from what was sent, and be sent again for ever.
        if let Attachment::Permission(read) = statement {
            assert_eq!(permission::normal(&read), read);
            assert_eq!(permission::generated_id(&read).len(), permission::MARK.len() + 12);
        }
    }
}

pub const DIGESTS: Target = Target {
    name: "digests",
    run: digest,
    examples: || {
        let digest = Digest::of("example");
        bytes_of([&digest.hex(), &digest.base64(), &format!("sha256:{}", digest.hex())])
    },
};

fn digest(bytes: &[u8]) {
    let parsed = String::from_utf8_lossy(bytes).parse().ok();
    for digest in parsed.into_iter().chain([Digest::of(bytes)]) {
        for spelling in [digest.hex(), digest.hex().to_uppercase(), digest.base64()] {
            assert_eq!(spelling.parse().ok(), Some(digest));
        }
    }
}

pub const IMAGES: Target = Target {
    name: "images",
    run: |bytes| image(&String::from_utf8_lossy(bytes)),
    examples: || {
        let digest = format!("sha256:{}", Digest::of("example").hex());
        let entry = json!({"digest": digest, "platform": {"os": "linux", "architecture": "arm64"}});
        bytes_of([
            "111122223333.dkr.ecr.eu-west-1.amazonaws.com/shop/orders:v1",
            &format!("111122223333.dkr.ecr-fips.us-east-1.amazonaws.com/orders:v1@{digest}"),
            "111122223333.dkr-ecr.cn-north-1.on.amazonwebservices.com.cn/orders",
            &json!({"manifests": [entry]}).to_string(),
        ])
    },
};

fn image(text: &str) {
    let digest = Digest::of(text);
    if let Some(uri) = ImageUri::parse(text) {
        let pinned = uri.for_lambda(digest);
        assert_eq!((&pinned.repository, pinned.digest), (&uri.repository, Some(digest)));
        let written = uri.to_string();
        assert_eq!(ImageUri::parse(&written).map(|again| again.to_string()), Some(written));
    }
    let runnable = Manifest::parse(digest, text).runnable(Architecture::Arm64);
    assert!(runnable == Ok(digest) || text.contains('['), "only a list can lead to another image");
}

pub const NOTICES: Target = Target {
    name: "notices",
    run: |bytes| {
        let notice = Notice::parse(&String::from_utf8_lossy(bytes)).unwrap_or_default();
        assert!(notice.topics.len() <= 8, "one message names too much");
    },
    examples: || {
        let call = json!({
            "userIdentity": {"arn": "arn:aws:sts::111122223333:assumed-role/a/b"},
            "requestParameters": {"functionName": "111122223333:function:shop:live"},
        });
        let details = [
            ("aws.lambda", call),
            ("aws.s3", json!({"bucket": {"name": "b"}, "object": {"key": "a+%C3%A9.zip"}})),
            ("aws.ecr", json!({"repository-name": "shop", "image-tag": "v1"})),
            ("aws.cloudwatch", json!({"alarmName": "errors"})),
        ];
        let event = |(source, detail): (&str, Value)| {
            json!({"source": source, "account": "1", "region": "r", "detail": detail}).to_string()
        };
        details.map(event).map(Into::into).into()
    },
};
