//! Every setting, through absent, set, other and absent again, and back from drift.

use std::collections::BTreeSet;

use fake_aws::FakeAws;
use serde_json::{Value, json};
use testkit::*;

use crate::generated::spec_fields;

/// What a function can do without a setting.
#[derive(Clone, Copy, PartialEq)]
enum Life {
    Optional,
    Required,
    /// It can be added later, but Lambda documents no way to clear it.
    Sticky,
    /// It is there from creation or never.
    Inborn,
}

struct Row {
    /// The path in the spec.
    field: &'static str,
    life: Life,
    base: Value,
    /// Where GetFunction shows it, and what it shows there once the setting is cleared.
    shown_at: &'static str,
    cleared: Value,
    /// Two values for the spec, each with what AWS should then show.
    values: [(Value, Value); 2],
}

/// Not plain settings of the function; other files test them.
const ELSEWHERE: &[&str] = &[
    "schedules",
    "eventRules",
    "snsSubscriptions",
    "s3Notifications",
    "httpRoutes",
    "managedRole",
    "functionName",
    "region",
    "accountRef",
    "code",
    "code.s3",
    "code.image",
    "code.inline",
    "code.configMap",
    "code.sha256",
    "adoptionPolicy",
    "adoptFrom",
    "deletionPolicy",
    "managementPolicy",
    "ignoreChanges",
    "suspend",
    "interval",
    "progressDeadline",
    "references",
    "outputs",
    "code.sourceRef",
    "publish",
    "versionHistoryLimit",
    "aliases",
    "url",
    "permissions",
    "eventSources",
    "eventInvokeConfig",
    "managedLogGroup",
    "functionScalingConfig",
];

fn row(
    field: &'static str,
    shown_at: &'static str,
    cleared: Value,
    values: [(Value, Value); 2],
) -> Row {
    let base = inline("one");
    Row { field, life: Life::Optional, base, shown_at, cleared, values }
}

/// For a setting that AWS shows as it is written.
fn plain(field: &'static str, shown_at: &'static str, cleared: Value, values: Value) -> Row {
    row(field, shown_at, cleared, [0, 1].map(|n| (values[n].clone(), values[n].clone())))
}

/// For a setting whose two values have one shape, made from 1 and 2.
fn shaped(
    field: &'static str,
    shown_at: &'static str,
    cleared: Value,
    value: impl Fn(u32) -> (Value, Value),
) -> Row {
    row(field, shown_at, cleared, [1, 2].map(value))
}

impl Row {
    fn life(self, life: Life) -> Self {
        Self { life, ..self }
    }

    fn beside(self, more: Value) -> Self {
        Self { base: with(self.base, more), ..self }
    }
}

const NONE: Value = Value::Null;

#[rustfmt::skip]
fn basic_rows(aws: &FakeAws) -> Vec<Row> {
    let queue = |n| format!("arn:aws:sqs:eu-west-1:111122223333:dead-{n}");
    vec![
        plain("role", "/Configuration/Role", NONE, json!([aws.add_role("a"), aws.add_role("b")])).life(Life::Required),
        plain("runtime", "/Configuration/Runtime", NONE, json!(["python3.12", "nodejs22.x"])).life(Life::Required),
        plain("handler", "/Configuration/Handler", NONE, json!(["a.main", "b.main"])).life(Life::Required),
        plain("description", "/Configuration/Description", json!(""), json!(["\"one\" ü", "two"])),
        plain("timeout", "/Configuration/Timeout", json!(3), json!([30, 900])),
        plain("memorySize", "/Configuration/MemorySize", json!(128), json!([256, 10240])),
        plain("architectures", "/Configuration/Architectures", json!(["x86_64"]), json!([["x86_64"], ["arm64"]])),
        plain("kmsKeyArn", "/Configuration/KMSKeyArn", NONE, json!([kms_key(1), kms_key(2)]))
            .beside(json!({"env": [{"name": "STAGE", "value": "one"}]})),
        plain("reservedConcurrentExecutions", "/Concurrency/ReservedConcurrentExecutions", NONE, json!([5, 0])),
        plain("codeSigningConfigArn", "/CodeSigningConfigArn", NONE, json!([aws.add_signing_config(1), aws.add_signing_config(2)])),
        plain("code.sourceKmsKeyArn", "/Code/SourceKMSKeyArn", NONE, json!([kms_key(1), kms_key(2)])),
        row("code.s3ObjectStorageMode", "/Code/ResolvedS3Object/S3Key", NONE, [(json!("COPY"), NONE), (json!("REFERENCE"), json!("app.zip"))])
            .beside(json!({"code": {"inline": null, "s3": {"bucket": BUCKET, "key": "app.zip"}}})),
        plain("recursiveLoop", "/Recursion/RecursiveLoop", json!("Terminate"), json!(["Terminate", "Allow"])),
        row("runtimeManagementConfig", "/RuntimeManagement/UpdateRuntimeOn", json!("Auto"), [
            (json!({"updateRuntimeOn": "FunctionUpdate"}), json!("FunctionUpdate")),
            (json!({"updateRuntimeOn": "Manual", "runtimeVersionArn": "arn:aws:lambda:eu-west-1::runtime:0123456789abcdef"}), json!("Manual")),
        ]),
        shaped("tags", "/Tags/team", NONE, |n| (json!({"team": format!("ü {n}")}), json!(format!("ü {n}")))),
        shaped("ephemeralStorage", "/Configuration/EphemeralStorage/Size", json!(512), |n| (json!({"size": n * 1024}), json!(n * 1024))),
        shaped("env", "/Configuration/Environment/Variables", json!({}), |n| {
            (json!([{"name": format!("V{n}"), "value": "on"}]), json!({format!("V{n}"): "on"}))
        }),
        shaped("envFrom", "/Configuration/Environment/Variables", json!({}), |n| {
            (json!([{"configMapRef": {"name": "vars"}, "prefix": format!("P{n}_")}]), json!({format!("P{n}_KEY"): "on"}))
        }),
        shaped("deadLetterConfig", "/Configuration/DeadLetterConfig/TargetArn", NONE, |n| (json!({"targetArn": queue(n)}), json!(queue(n)))),
        row("tracingConfig", "/Configuration/TracingConfig/Mode", json!("PassThrough"),
            ["PassThrough", "Active"].map(|mode| (json!({"mode": mode}), json!(mode)))),
        row("snapStart", "/Configuration/SnapStart/ApplyOn", json!("None"),
            ["None", "PublishedVersions"].map(|on| (json!({"applyOn": on}), json!(on)))),
        row("loggingConfig", "/Configuration/LoggingConfig", json!({"LogFormat": "Text", "LogGroup": "/aws/lambda/loggingconfig"}), [
            (json!({"logFormat": "JSON"}),
             json!({"LogFormat": "JSON", "ApplicationLogLevel": "INFO", "SystemLogLevel": "INFO", "LogGroup": "/aws/lambda/loggingconfig"})),
            (json!({"logFormat": "JSON", "applicationLogLevel": "DEBUG", "systemLogLevel": "WARN", "logGroup": "/shop"}),
             json!({"LogFormat": "JSON", "ApplicationLogLevel": "DEBUG", "SystemLogLevel": "WARN", "LogGroup": "/shop"})),
        ]),
    ]
}

#[rustfmt::skip]
fn structured_rows(aws: &FakeAws) -> Vec<Row> {
    let (a, b) = (aws.add_layer("a", 1), aws.add_layer("b", 1));
    let vpc = json!({"subnetIds": ["subnet-1", "subnet-2"], "securityGroupIds": ["sg-1"]});
    let efs = "arn:aws:elasticfilesystem:eu-west-1:111122223333:access-point/fsap-0123456789abcdef0";
    let s3_files = "arn:aws:s3files:eu-west-1:111122223333:file-system/fs-0123456789abcdef0/access-point/fsap-0123456789abcdef0";
    let provider = "arn:aws:lambda:eu-west-1:111122223333:capacity-provider:general";
    let instances = |more| json!({"lambdaManagedInstancesCapacityProviderConfig": with(json!({"capacityProviderArn": provider}), more)});
    let runtime = "arn:aws:lambda:eu-west-1:111122223333:runtime/ours";
    let tenancy = (json!({"tenantIsolationMode": "PER_TENANT"}), json!("PER_TENANT"));
    vec![
        row("layers", "/Configuration/Layers/0/Arn", NONE, [(json!([{"arn": a}, {"arn": b}]), json!(a)), (json!([{"arn": b}, {"arn": a}]), json!(b))]),
        row("vpcConfig", "/Configuration/VpcConfig/SecurityGroupIds", json!([]), [
            (vpc.clone(), json!(["sg-1"])),
            (with(vpc.clone(), json!({"securityGroupIds": ["sg-2"], "ipv6AllowedForDualStack": true})), json!(["sg-2"])),
        ]),
        row("fileSystemConfigs", "/Configuration/FileSystemConfigs/0", NONE, [
            (json!([{"arn": efs, "localMountPath": "/mnt/a"}]), json!({"Arn": efs, "LocalMountPath": "/mnt/a"})),
            (json!([{"arn": s3_files, "localMountPath": "/mnt/b", "s3FilesConfig": {"directS3Read": "ENABLED"}}]),
             json!({"Arn": s3_files, "LocalMountPath": "/mnt/b", "S3FilesConfig": {"DirectS3Read": "ENABLED"}})),
        ]).beside(json!({"vpcConfig": vpc})),
        Row { base: from_image(&aws.push_image("app", "v1").uri), ..row("imageConfig", "/Configuration/ImageConfigResponse/ImageConfig", NONE, [
            (json!({"entryPoint": ["/run"], "command": ["a"], "workingDirectory": "/"}), json!({"EntryPoint": ["/run"], "Command": ["a"], "WorkingDirectory": "/"})),
            (json!({"command": ["b"]}), json!({"Command": ["b"]})),
        ])},
        row("tenancyConfig", "/Configuration/TenancyConfig/TenantIsolationMode", NONE, [tenancy.clone(), tenancy]).life(Life::Inborn),
        row("durableConfig", "/Configuration/DurableConfig", NONE, [
            (json!({"executionTimeout": 60, "retentionPeriodInDays": 7}), json!({"ExecutionTimeout": 60, "RetentionPeriodInDays": 7})),
            (json!({"executionTimeout": 90, "kmsKeyArn": kms_key(1)}), json!({"ExecutionTimeout": 90, "RetentionPeriodInDays": 14, "KMSKeyArn": kms_key(1)})),
        ]).life(Life::Inborn),
        shaped("capacityProviderConfig", "/Configuration/CapacityProviderConfig/LambdaManagedInstancesCapacityProviderConfig/ExecutionEnvironmentMemoryGiBPerVCpu", NONE, |n| {
            (instances(json!({"executionEnvironmentMemoryGibPerVcpu": n * 2})), json!(f64::from(n * 2)))
        }).life(Life::Inborn),
        shaped("acceleratorConfig", "/Configuration/AcceleratorConfig/AcceleratorMemorySize", NONE, |n| (json!({"acceleratorMemorySize": n * 3}), json!(n * 3)))
            .beside(json!({"capacityProviderConfig": instances(json!({}))})).life(Life::Sticky),
        shaped("runtimeConfig", "/Configuration/RuntimeConfig/RuntimeAlias", NONE, |n| {
            (json!({"runtimeArn": runtime, "runtimeAlias": format!("v{n}")}), json!(format!("v{n}")))
        }),
    ]
}

fn shown(w: &World, name: &str, pointer: &str) -> Value {
    let mut function = w.aws.function(name).unwrap();
    function["CodeSigningConfigArn"] = json!(w.aws.signing_config_of(name));
    function["Recursion"] = json!(w.aws.recursion_config(name));
    if pointer.starts_with("/RuntimeManagement") {
        function["RuntimeManagement"] = json!(w.aws.runtime_management(name));
    }
    function.pointer(pointer).cloned().unwrap_or_default()
}

impl Row {
    fn spec(&self, value: &Value) -> Value {
        // A runtime of one's own takes the place of a managed one.
        let own_runtime = self.field == "runtimeConfig" && !value.is_null();
        with(
            with(self.base.clone(), if own_runtime { json!({"runtime": null}) } else { json!({}) }),
            self.field.rsplit('.').fold(value.clone(), |inner, key| json!({key: inner})),
        )
    }

    async fn walk(&self, w: &World) {
        let name = self.field.to_lowercase().replace('.', "-");
        let expect = |value: &Value, stage| {
            assert_eq!(shown(w, &name, self.shown_at), *value, "{name}: {stage}");
        };
        let [(set, shown_set), (other, shown_other)] = &self.values;

        if matches!(self.life, Life::Optional | Life::Sticky) {
            w.apply(&name, self.base.clone()).await;
            w.ready(&name).await;
        }
        for (value, shown, stage) in [(set, shown_set, "set"), (other, shown_other, "other")] {
            w.apply(&name, self.spec(value)).await;
            w.ready(&name).await;
            expect(shown, stage);
        }

        // A second object takes the function, changes the setting, and leaves: drift of any kind.
        let rival = format!("{name}-rival");
        let takeover =
            json!({"functionName": name, "adoptFrom": w.owner(&name), "deletionPolicy": "Retain"});
        let drifted = match self.life {
            Life::Inborn => with(other.clone(), set.clone()),
            _ => set.clone(),
        };
        w.apply(&rival, with(self.spec(&drifted), takeover)).await;
        w.ready(&rival).await;
        w.delete(&rival).await;
        w.gone(&rival).await;
        assert_eq!(shown(w, &name, self.shown_at) == *shown_other, set == other, "{name}: drifted");
        w.aws.tag(&name, OWNER_TAG, &w.owner(&name));
        w.resync(&name).await;
        expect(shown_other, "repaired");

        let removal = w.try_apply(&name, self.spec(&NONE)).await;
        if self.life == Life::Optional {
            removal.unwrap();
            w.ready(&name).await;
            expect(&self.cleared, "cleared");
        } else {
            assert_mentions(&removal.unwrap_err(), &[self.field]);
        }
    }
}

#[tokio::test]
async fn every_setting_is_set_changed_repaired_and_cleared() {
    let w = World::start().await;
    w.aws.quirks(|q| q.capacity_defaults_echoed = true);
    w.aws.add_versioned_bucket(BUCKET);
    upload(&w.aws, "app.zip", "one");
    w.config_map("vars", json!({"KEY": "on"})).await;
    for n in 1..=2 {
        w.aws.add_subnet(&format!("subnet-{n}"));
        w.aws.add_security_group(&format!("sg-{n}"));
    }
    let rows: Vec<Row> = basic_rows(&w.aws).into_iter().chain(structured_rows(&w.aws)).collect();

    let covered: BTreeSet<String> =
        rows.iter().map(|row| row.field).chain(ELSEWHERE.iter().copied()).map(Into::into).collect();
    let in_crd: BTreeSet<String> = spec_fields("").into_iter().chain(spec_fields("code")).collect();
    assert_eq!(in_crd, covered, "each setting of the CRD needs a row");

    futures::future::join_all(rows.iter().map(|row| row.walk(&w))).await;

    let refused: Vec<_> =
        w.aws.writes().into_iter().filter_map(|call| Some((call.error?, call.body))).collect();
    assert_eq!(refused, []);
}

#[tokio::test]
async fn an_update_carries_only_what_changed() {
    let w = World::start().await;
    w.deploy(
        "fn",
        with(inline("one"), json!({"timeout": 9, "description": "old", "memorySize": 256})),
    )
    .await;

    w.edit("fn", json!({"timeout": 10, "description": null})).await;
    w.ready("fn").await;

    let body = with(w.aws.writes().remove(0).body, json!({"RevisionId": null}));
    assert_eq!(body, json!({"Timeout": 10, "Description": ""}));
}

#[tokio::test]
async fn json_logs_and_back_to_text_leave_no_standing_difference() {
    let scenario = async |omitted_group_resets| {
        let w = World::start().await;
        w.aws.quirks(|q| q.omitted_log_group_resets = omitted_group_resets);
        w.deploy(
            "fn",
            with(
                inline("one"),
                json!({"loggingConfig": {"logFormat": "JSON", "logGroup": "/shop"}}),
            ),
        )
        .await;
        w.resync("fn").await;

        w.edit("fn", json!({"loggingConfig": {"logFormat": "Text", "logGroup": null}})).await;
        w.ready("fn").await;
        w.resync("fn").await;

        assert_eq!(w.writes(), ["UpdateFunctionConfiguration"]);
        assert_eq!(
            w.running("fn")["LoggingConfig"],
            json!({"LogFormat": "Text", "LogGroup": "/aws/lambda/fn"})
        );
    };
    tokio::join!(scenario(true), scenario(false));
}

#[tokio::test]
async fn a_setting_that_is_added_in_aws_is_taken_away() {
    let w = World::start().await;
    w.deploy("fn", inline("one")).await;

    w.aws.update_configuration(
        "fn",
        json!({"Timeout": 60, "Layers": [w.aws.add_layer("agent", 1)]}),
    );
    w.resync("fn").await;

    assert_eq!((&w.running("fn")["Timeout"], &w.running("fn")["Layers"]), (&json!(3), &NONE));
    assert_mentions(&w.event("fn", "Warning DriftDetected").await, &["layers, timeout"]);
}

#[tokio::test]
async fn a_difference_that_aws_cannot_undo_stalls_until_the_spec_owns_up_to_it() {
    let w = World::start().await;
    w.aws.add_bucket(BUCKET);
    upload(&w.aws, "app.zip", "one");
    made_by_hand(&w.aws, "fn", "one", json!({"DurableConfig": {"ExecutionTimeout": 60}}));

    w.apply("fn", with(from_s3("app.zip"), json!({"adoptionPolicy": "IfUnowned"}))).await;
    assert_mentions(
        &w.stalled("fn", "InvalidSpec").await,
        &["spec.durableConfig", "cannot add or remove"],
    );
    assert_eq!(w.aws.writes().len(), 0);

    w.edit("fn", json!({"durableConfig": {"executionTimeout": 60}})).await;
    w.ready("fn").await;
}

#[tokio::test]
async fn a_key_is_sent_wherever_it_encrypts_something_and_is_otherwise_warned_of() {
    let w = World::start().await;
    let key = json!({"kmsKeyArn": kms_key(1)});
    for (name, spec) in [
        ("snap", with(inline("one"), json!({"snapStart": {"applyOn": "PublishedVersions"}}))),
        ("image", from_image(&w.aws.push_image("app", "v1").uri)),
        ("source", with(inline("one"), json!({"code": {"sourceKmsKeyArn": kms_key(2)}}))),
    ] {
        w.deploy(name, spec.clone()).await;
        let status = w.deploy(name, with(spec, key.clone())).await;
        assert_eq!(
            (&w.running(name)["KMSKeyArn"], &status["warnings"]),
            (&key["kmsKeyArn"], &NONE)
        );
    }

    let status = w.deploy("plain", with(inline("one"), key)).await;
    assert_mentions(status["warnings"][0].as_str().unwrap(), &["spec.kmsKeyArn has no effect"]);
    w.event("plain", "Warning FieldWithoutEffect").await;
}

#[tokio::test]
async fn the_key_of_durable_executions_can_be_removed() {
    let w = World::start().await;
    let durable = json!({"durableConfig": {"executionTimeout": 60, "kmsKeyArn": kms_key(1)}});
    w.deploy("fn", with(inline("one"), durable)).await;

    w.edit("fn", json!({"durableConfig": {"kmsKeyArn": null}})).await;
    w.ready("fn").await;

    assert_eq!(w.running("fn")["DurableConfig"]["KMSKeyArn"], NONE);
}

#[tokio::test]
async fn an_architecture_that_only_ignored_code_could_bring_is_warned_of() {
    let w = World::start().await;
    let spec = with(inline("one"), json!({"ignoreChanges": ["code"]}));
    w.deploy("fn", spec.clone()).await;

    let status = w.deploy("fn", with(spec, json!({"architectures": ["arm64"]}))).await;

    let message = condition(&status, "Ready")["message"].as_str().unwrap();
    assert_mentions(message, &["but spec.architectures has no effect"]);
}
