//! Setting a few fields in a file of manifests, and leaving every other byte of it as it is.
//!
//! YAML has many ways to write one thing, and an anchor can carry an edit into another object. So
//! the edited file is read again, and is used only if it means just what was asked for.

mod layout;
mod splice;

use rlsp_yaml_parser::encoding::{Encoding, decode, detect_encoding};
use serde_json::Value;

use self::splice::Splicer;
use super::document::Document;
use super::node::Nulls;
use super::usage::Usage;
use super::yaml;

/// An object of the file, and the fields to merge into it.
pub type Edit<'a> = (&'a Document, Option<&'a Value>);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    #[error("has changed since it was read: run the command again")]
    Changed,
    #[error(
        "cannot be edited without changing more than spec.code: give each packaged object a spec \
         and a code that it shares with no other by an anchor, write its values on one line, and \
         put --- between objects; or print the manifests in place of --write"
    )]
    Entangled,
}

/// Returns the new bytes of a file. `edits` has each of the file's objects, in order.
pub fn edit(bytes: &[u8], edits: &[Edit]) -> Result<Vec<u8>, EditError> {
    let before: Vec<_> = edits.iter().map(|(document, _)| document.as_written()).collect();
    if objects_of(bytes).as_ref() != Some(&before) {
        return Err(EditError::Changed);
    }
    let after = edits.iter().map(|(document, fields)| match fields {
        Some(fields) => document.merged_with(fields),
        None => document.as_written(),
    });
    let after: Vec<_> = after.collect();
    if after == before {
        return Ok(bytes.into());
    }

    let text = decode(bytes).map_err(|_| EditError::Changed)?;
    let text = text.trim_start_matches('\u{feff}');
    let objects = layout::objects(text).ok_or(EditError::Entangled)?;
    let mut splicer = Splicer::new(text);
    for ((object, (_, fields)), values) in objects.iter().zip(edits).zip(before.iter().zip(&after))
    {
        if let Some(fields) = fields {
            splicer.merge(object, fields, values);
        }
    }
    let edited = encode_like(bytes, &splicer.finish());
    if objects_of(&edited) == Some(after) { Ok(edited) } else { Err(EditError::Entangled) }
}

fn objects_of(bytes: &[u8]) -> Option<Vec<Value>> {
    let objects = yaml::parse(bytes.into(), &mut Usage::default()).ok()?;
    Some(objects.iter().map(|object| object.to_value(Nulls::Keep)).collect())
}

/// Encodes `text` as `original` is encoded, with its byte order mark if it has one.
fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
    let encode = |text: &str| -> Vec<u8> {
        let code_points = text.chars().map(u32::from);
        match detect_encoding(original) {
            Encoding::Utf8 => text.into(),
            Encoding::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Encoding::Utf32Le => code_points.flat_map(u32::to_le_bytes).collect(),
            Encoding::Utf32Be => code_points.flat_map(u32::to_be_bytes).collect(),
        }
    };
    let mark = encode("\u{feff}");
    if original.starts_with(&mark) { [mark, encode(text)].concat() } else { encode(text) }
}

#[cfg(test)]
mod tests;
