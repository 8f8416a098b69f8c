//! The limits on what a tenant, or AWS, can make the operator read and hold.
//!
//! `docs/limits.md` has them in one table. What the schema of a CRD already limits is not
//! repeated here.

pub const KIB: usize = 1 << 10;
pub const MIB: usize = 1 << 20;

/// One answer of the API server. It stores no object over 1.5 MiB, unless it was set up to.
pub const OBJECT_BYTES: usize = 8 * MIB;
/// The strings, numbers, lists and maps in a spec or in an input. Parsed, each takes up to a
/// hundred times the room that it takes as text, so a limit on bytes would not do.
pub const JSON_VALUES: usize = 50_000;

/// The value of one reference.
pub const REFERENCE_BYTES: usize = 16 * KIB;
/// The values of all references of a spec together, and all that its `$(…)` are replaced with.
pub const EXPANSION_BYTES: usize = 128 * KIB;

pub const ATTACHMENTS: usize = 2500;
/// The names of all attachments of a function, which its status must hold.
pub const ATTACHMENT_NAME_BYTES: usize = 512 * KIB;

/// What a wire and its statement count for in that, as their names are known only in AWS.
pub const WIRE_NAME_BYTES: usize = 600;
/// The most that EventBridge takes, once its quota of 2,048 has been raised.
pub const EVENT_PATTERN_CHARACTERS: usize = 4096;
pub const FILTER_POLICY_BYTES: usize = 256 * KIB;

/// The pairs of an action and a resource in a managed role's policy.
pub const ROLE_RIGHTS: usize = 2000;
/// The values in the condition of one statement, which each of its rights is compared by.
pub const CONDITION_VALUES: usize = 100;

/// Lambda takes 250 MiB unzipped, so no zip much beyond that is worth downloading.
pub const S3_OBJECT_BYTES: usize = 300 * MIB;
/// Lambda's limit on a zip that is uploaded with the request.
pub const UPLOAD_BYTES: usize = 50 * MIB;

/// A Flux artifact as it is downloaded.
pub const ARCHIVE_BYTES: usize = 50 * MIB;
/// The whole of it unpacked, headers included. Other folders than the wanted one are dropped.
pub const ARCHIVE_UNPACKED_BYTES: usize = 500 * MIB;
pub const ARCHIVE_ENTRIES: usize = 100_000;
/// The extended headers of one entry, which the tar reader keeps in memory.
pub const ARCHIVE_HEADER_BYTES: usize = 64 * KIB;
/// The files of the wanted folder. Their zip is not compressed, and must fit [`UPLOAD_BYTES`].
pub const FOLDER_BYTES: usize = 45 * MIB;
pub const FOLDER_FILES: usize = 20_000;
/// The path of one file in a zip. Linux, on which Lambda unpacks it, takes no longer one.
pub const PATH_BYTES: usize = 4 * KIB;
/// The URL, the revision and the digest that Flux states for an artifact, each.
pub const FLUX_FIELD_BYTES: usize = 2 * KIB;

/// One answer of AWS, other than a download. The largest is an image's manifest, of up to 4 MiB.
pub const AWS_REPLY_BYTES: usize = 8 * MIB;
/// One message of the events queue, which is the most that SQS takes.
pub const NOTICE_BYTES: usize = MIB;
/// The ten messages of one answer of SQS. JSON may spell one byte with six.
pub const NOTICES_REPLY_BYTES: usize = 64 * MIB;
/// What is read of a function's answer to a smoke test. The rest is dropped.
pub const SMOKE_TEST_REPLY_BYTES: usize = 256 * KIB;
/// The pages of one list in AWS, such as the versions of a function at 50 a page.
pub const AWS_LIST_PAGES: usize = 500;
