use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::manifest::read::parse;

const HEAD: &str = "kind: LambdaFunction\n";

fn code(bucket: &str, sha256: &str) -> Value {
    json!({"spec": {"code": {"s3": {"bucket": bucket, "key": "new.zip"}, "sha256": sha256}}})
}

/// Merges `fields` into each function.
fn edited_with(bytes: &[u8], fields: &Value) -> Result<Vec<u8>, EditError> {
    let documents = parse(&"file".into(), bytes.into(), &mut Usage::default()).unwrap();
    let edits =
        documents.iter().map(|it| (it, Some(fields).filter(|_| it.kind() == "LambdaFunction")));
    edit(bytes, &edits.collect::<Vec<_>>())
}

fn edited(text: &str) -> String {
    String::from_utf8(edited_with(text.as_bytes(), &code("zips", "abc")).unwrap()).unwrap()
}

#[test]
fn each_way_to_write_a_spec_keeps_its_style() {
    let block = "  code:\n    s3:\n      bucket: zips\n      key: new.zip\n    sha256: abc";
    let braces = "{s3: {bucket: zips, key: new.zip}, sha256: abc}";
    for (before, after) in [
        (
            "spec:\n  a: 1 # one\n  # größe\n  b:\n  - 2\n# end\n",
            format!("spec:\n  a: 1 # one\n{block}\n  # größe\n  b:\n  - 2\n# end\n"),
        ),
        ("spec:\n  a: 1", format!("spec:\n  a: 1\n{block}")),
        ("spec: # it\n  a: |+\n    x\n\n", format!("spec: # it\n{block}\n  a: |+\n    x\n\n")),
        (
            "spec:\n    a: [1]\n",
            "spec:\n    a: [1]\n    code:\n        s3:\n            bucket: zips\n            key: \
             new.zip\n        sha256: abc\n"
                .into(),
        ),
        ("spec: {a: [1] }\n", format!("spec: {{a: [1], code: {braces} }}\n")),
        ("spec:\n  code: # later\n  a: 1\n", format!("spec:\n  code: {braces} # later\n  a: 1\n")),
        ("spec:\n  code: ~\n", format!("spec:\n  code: {braces}\n")),
        ("spec:\n  code: {}\n", format!("spec:\n  code: {braces}\n")),
        (
            "spec:\n  code:\n    sha256:   'old' # pinned\n    s3: {key: \"old\", bucket: old}\n",
            "spec:\n  code:\n    sha256:   'abc' # pinned\n    s3: {key: \"new.zip\", \
             bucket: zips}\n"
                .into(),
        ),
        (
            "b: &b zips\nspec:\n  code:\n    s3: {bucket: *b, key: *b}\n",
            "b: &b zips\nspec:\n  code:\n    s3: {bucket: *b, key: new.zip}\n    sha256: \
             abc\n"
                .into(),
        ),
    ] {
        assert_eq!(edited(&format!("{HEAD}{before}")), format!("{HEAD}{after}"));
    }
}

#[test]
fn json_stays_json_and_gains_one_line() {
    let code = r#""code": {"s3": {"bucket": "zips", "key": "new.zip"}, "sha256": "abc"}"#;
    let file =
        |spec: &str| format!("{{\n\t\"kind\": \"LambdaFunction\",\n\t\"spec\": {{{spec}}}\n}}");
    assert_eq!(
        edited(&file("\n\t\t\"a\": 1\n\t")),
        file(&format!("\n\t\t{code},\n\t\t\"a\": 1\n\t"))
    );
    assert_eq!(edited(&file("\"a\":1")), file(&format!("\"a\":1, {code}")));
}

#[test]
fn objects_are_found_in_lists_and_among_other_documents() {
    let file = |added: &str| {
        format!(
            "---\n---\nkind: Secret\nspec: {{a: 1}}\n\u{feff}---\nkind: List\nitems:\n\
             - {{kind: Other, spec: {{}}}}\n- kind: LambdaFunction\n  spec: {{a: 1{added}}}\n"
        )
    };
    assert_eq!(edited(&file("")), file(", code: {s3: {bucket: zips, key: new.zip}, sha256: abc}"));
}

#[test]
fn line_endings_and_the_encoding_stay() {
    let before = format!("{HEAD}spec:\n  a: é\n");
    let after = edited(&before);
    let savers: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| text.trim_end().replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.chars().map(u32::from).flat_map(u32::to_be_bytes).collect(),
    ];
    for save in savers {
        assert_eq!(edited_with(&save(&before), &code("zips", "abc")), Ok(save(&after)));
    }
}

#[test]
fn a_spec_that_takes_from_another_gets_a_code_of_its_own() {
    let file = format!("- {HEAD}  spec: &base\n    a: 1\n- {HEAD}  spec:\n    <<: *base\n");
    assert_eq!(edited(&file).matches("key: new.zip").count(), 2);
}

#[test]
fn an_edit_that_would_reach_another_object_is_refused() {
    let file = format!("- {HEAD}  spec: &base\n    a: 1\n- kind: Other\n  spec: *base\n");
    assert_eq!(edited_with(file.as_bytes(), &code("zips", "abc")), Err(EditError::Entangled));
}

#[test]
fn a_file_that_was_saved_meanwhile_is_refused() {
    let read = parse(&"file".into(), format!("{HEAD}spec: {{}}").into(), &mut Usage::default());
    let saved = format!("{HEAD}spec: {{a: 1}}");
    let result = edit(saved.as_bytes(), &[(&read.unwrap()[0], Some(&code("zips", "abc")))]);
    assert_eq!(result, Err(EditError::Changed));
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    /// `edit` itself refuses a result that reads as anything else.
    #[test]
    fn any_text_is_written_so_that_it_reads_back_and_a_second_edit_changes_nothing(
        bucket in "yes|null|off|0x1f|0o17|2024-01-01|1[.]5|[a-z0-9.-]{3,8}|[ -~]{1,6}",
        sha256 in "[0-9]{64}|[0-9]{30}e[0-9]{33}|[0-9a-f]{64}",
        spec in prop::sample::select(vec!["\n  a: 1\n", " {}", "\n  code: {sha256: 'x'}"]),
    ) {
        let fields = code(&bucket, &sha256);
        let once = edited_with(format!("{HEAD}spec:{spec}").as_bytes(), &fields).unwrap();
        prop_assert_eq!(edited_with(&once, &fields), Ok(once));
    }
}
