//! What AWS's errors mean, by their words and by their codes.
//!
//! Each gives a reason, which decides what the operator does next, and a *cure*: what a person can
//! do about it. Lambda answers most failures with the same 400, so its message usually decides. An
//! error that is not recognised is retried. It is never guessed to be `Stalled`, because that fails
//! a GitOps sync at once.

use crate::model::problem::Reason::{
    self, AccessDenied, AwsError, DependencyMissing, InvalidSpec, InvalidValue, LimitExceeded,
    Progressing, Throttled,
};

pub type Meaning = (Reason, &'static str);

// The cures that several errors share.
const APPEARS: &str = "it is tried again until that exists; check the spelling if this lasts";
const CORRECT: &str = "correct the spec";
const RETRIED: &str = "it is tried again";
const CREDENTIALS: &str = "renew the operator's AWS credentials";
const KEY: &str = "check that the KMS key exists, is enabled, and has a policy that allows this";
const QUOTA: &str = "free some of that quota, or have it raised";
const ARTIFACT: &str = "replace the artifact";

/// The region or partition lacks the operation, or the setting.
pub const NOT_AVAILABLE: &[&str] = &[
    "unable to determine service/operation name to be authorized",
    "tags not supported in request",
    "unsupported resource type for tagging",
    " are not supported in ",
];

/// The code and the layers together are too large.
pub const TOO_LARGE: &[&str] = &[
    "unzipped size must be smaller",
    "function code combined with layers exceeds",
    "layers consume more than the available size",
];

pub const NOT_ASSUMABLE: &[&str] = &["cannot be assumed by lambda"];

pub const LACKS_A_RIGHT: &[&str] = &[
    "execution role does not have permission",
    "execution role have permission",
    "ensure the role can perform",
    "cannot access secret manager value",
];

/// Fragments of messages, in lower case, with their meaning. The first that is found decides.
const BY_MESSAGE: &[(&[&str], Meaning)] = &[
    (&["throttled by ec2"], (Throttled, RETRIED)),
    (&["signature expired"], (AwsError, "it is tried again; check the node's clock if this lasts")),
    (&["signature we calculated does not match"], (AccessDenied, CREDENTIALS)),
    (&["key aliases are not supported"], (InvalidSpec, "write the ARN of the key itself")),
    (
        &["cross-account pass role"],
        (
            AccessDenied,
            "write a role of the function's own account, or the accountRef of the role's",
        ),
    ),
    (NOT_ASSUMABLE, (DependencyMissing, "create the role, and let lambda.amazonaws.com assume it")),
    (
        LACKS_A_RIGHT,
        (DependencyMissing, "give the execution role that permission, and it goes on by itself"),
    ),
    (
        &["scope arn:"],
        (
            DependencyMissing,
            "create the permissions boundary, which `lambda-operator policy boundary` prints, or \
             correct its ARN",
        ),
    ),
    (
        &["quota for rolesperaccount"],
        (LimitExceeded, "delete roles that are not used, or have IAM's quota of roles raised"),
    ),
    (
        &["quota for policiesperrole"],
        (
            LimitExceeded,
            "name fewer in managedRole.managedPolicyArns, or have that quota raised; a policy that \
             is replaced counts until the new one is attached, so remove it first",
        ),
    ),
    (
        &["must remove roles from instance profile"],
        (DependencyMissing, "take the role out of the instance profile that someone put it in"),
    ),
    (
        &["explicit deny"],
        (AccessDenied, "remove the Deny from the policy that AWS names, as no Allow overrides it"),
    ),
    (
        &["not authorized to perform: iam:"],
        (
            AccessDenied,
            "allow it in the operator's IAM policy, or in that of the AWSAccount's role; a managed \
             role needs what `lambda-operator policy managed-roles` prints for its boundary",
        ),
    ),
    (
        &[
            "not authorized to perform: apigateway:",
            "not authorized to perform: events:",
            "not authorized to perform: scheduler:",
            "not authorized to perform: sns:",
            "not authorized to perform: s3:getbucketnotification",
            "not authorized to perform: s3:putbucketnotification",
            "permissions to enable logging",
        ],
        (
            AccessDenied,
            "give the operator's role, or the AWSAccount's, what `lambda-operator policy triggers` \
             prints; a topic of another account must allow it in its own policy too",
        ),
    ),
    (&["invalid authorizer id"], (DependencyMissing, APPEARS)),
    (
        &["valid discovery endpoint"],
        (DependencyMissing, "check the issuer, and that API Gateway can reach it"),
    ),
    (
        &["cannot delete authorizer"],
        (DependencyMissing, "it is deleted once no route uses it; take it out of httpRoutes"),
    ),
    (
        &["remove all api mappings"],
        (DependencyMissing, "remove the API's mappings that are not in its spec"),
    ),
    (
        &["maximum number of routes", "maximum number of authorizers", "maximum number of integ"],
        (LimitExceeded, "have that quota raised, or use a second API"),
    ),
    (
        &["ambiguously defined"],
        (InvalidValue, "write a prefix or suffix that no other entry of the bucket overlaps with"),
    ),
    (
        &["no resource-based policy allows"],
        (AccessDenied, "check the ARN, and have its owner share it with this account"),
    ),
    (
        &["does not have permission to access the ecr image"],
        (AccessDenied, "let lambda.amazonaws.com pull it in the repository's policy"),
    ),
    (&["access has been denied by s3", "s3 error code: accessdenied"], (AccessDenied, S3_RIGHTS)),
    (
        &[
            "kms key is invalid for creategrant",
            "kms key used is disabled",
            "kms key was not found",
            "can't find the kms key",
            "kms key does not exist",
        ],
        (DependencyMissing, KEY),
    ),
    (&["permanentredirect"], (InvalidSpec, "use a bucket in the function's region")),
    (&["object's storage class"], (InvalidValue, "restore the object from its archive")),
    (
        &["is less than function timeout"],
        (DependencyMissing, "raise the queue's visibility timeout, or lower spec.timeout"),
    ),
    (
        &["because it is a replicated function"],
        (DependencyMissing, "take it out of CloudFront, and Lambda lets it go some hours later"),
    ),
    (
        &["should not be lower than", "should not be greater than"],
        (LimitExceeded, "reserve at least what is provisioned"),
    ),
    (
        &["below its minimum value", "greater than account's unreserved concurrency"],
        (LimitExceeded, "ask for less, or have the account's concurrency raised"),
    ),
    (
        &["already provisioned version", "pointed by a provisioned concurrency alias"],
        (LimitExceeded, "give only one name of a version provisioned concurrency"),
    ),
    (&["exceeds resource tag limit"], (LimitExceeded, "remove some tags")),
    (
        &["invalid alias configuration for provisioned concurrency"],
        (
            AwsError,
            "it is tried again; if this lasts, point the alias back at a version that starts",
        ),
    ),
    (
        &[
            "could not unzip uploaded file",
            "must be a non-empty zip",
            "media type for the source image",
            "layer conversion failed",
        ],
        (InvalidValue, ARTIFACT),
    ),
    (TOO_LARGE, (InvalidValue, "make the code or the layers smaller")),
    (
        &["zipped size must be smaller"],
        (InvalidValue, "make the zip smaller, or deploy it from S3"),
    ),
    (&["exceeded the 4kb limit"], (InvalidValue, "shorten or remove some variables")),
    (&["is no longer supported"], (InvalidSpec, "write a runtime that Lambda supports")),
    (
        &["two different versions of the same layer"],
        (InvalidSpec, "list each layer once in spec.layers"),
    ),
    (
        &["layers are not in the same region"],
        (InvalidSpec, "list layers of the function's region in spec.layers"),
    ),
    (&["not reachable in this region"], (InvalidSpec, "write an ARN of the function's region")),
    (
        &[
            "failed to satisfy constraint",
            "enum value set",
            "reserved keys",
            "more than 5 layers",
            "invalid version id specified",
            "is not valid. provide a valid source image",
            "when updating a function with packagetype",
            "not supported for functions created with container images",
            "not supported for snapstart",
            "cannot add a durable configuration",
            "isn't supported for lambda default functions",
            "does not support specified feature",
            "can't use lambda managed instance functions with",
            "executionenvironmentmemorygibpervcpu isn't valid",
            // Aliases, permissions and asynchronous invocations.
            "additionalversionweights cannot be greater than",
            "$latest is not supported for an alias",
            "cannot be applied to unpublished function versions",
            "do not support adding policies for $latest",
            "must specify at least one of error handling",
            "destination for itself",
            "the provided destination config",
            // Event source mappings.
            "unrecognized event source",
            "parameter for given event source mapping type",
            "is not valid for sqs event sources",
            "unsupported starting position",
            "invalid filter pattern",
            "maximum batch window in seconds must be",
            "' parameter is missing",
        ],
        (InvalidSpec, CORRECT),
    ),
    // These come last, as the words also stand in errors that say more.
    (
        &[
            "nosuchbucket",
            "nosuchkey",
            "nosuchversion",
            "nonexistentqueue",
            "invalidsubnetid.notfound",
            "invalidgroup.notfound",
            "not all are in the available life cycle state",
            "stream not found",
            "the destination arn",
            "principal was invalid",
            "does not exist",
        ],
        (DependencyMissing, APPEARS),
    ),
];

/// In a bucket with versions, the version that was hashed is the one that is deployed, whether or
/// not the spec names it.
pub const S3_RIGHTS: &str = "allow the operator s3:GetObject and s3:ListBucket, \
    s3:GetObjectVersion if the bucket has versions, and kms:Decrypt if the object has a KMS key";

pub fn has_any(lower_case: &str, fragments: &[&str]) -> bool {
    fragments.iter().any(|fragment| lower_case.contains(fragment))
}

pub fn of_message(lower_case: &str) -> Option<Meaning> {
    let found = BY_MESSAGE.iter().find(|(fragments, _)| has_any(lower_case, fragments));
    found.map(|(_, meaning)| *meaning)
}

/// The SDK assumes the role before a call, and reports a failure there as a call with no response.
pub fn of_no_response(lower_case: &str) -> Meaning {
    if lower_case.contains("accessdenied") && lower_case.contains("sts:tagsession") {
        let cure = "Pod Identity's sessions carry tags, so allow sts:TagSession beside \
                    sts:AssumeRole, in the operator's IAM policy and in the role's trust policy";
        (AccessDenied, cure)
    } else if lower_case.contains("accessdenied") {
        let cure = "let the operator assume the role, in its IAM policy and in the role's trust \
                    policy, and check externalId";
        (AccessDenied, cure)
    } else if has_any(lower_case, &["expiredtoken", "invalidclienttokenid"]) {
        (AccessDenied, CREDENTIALS)
    } else if lower_case.contains("unknownissuer") {
        (AwsError, "if the network has a private CA, put its certificate in /etc/ssl/certs")
    } else if lower_case.contains("throttling") {
        (Throttled, RETRIED)
    } else {
        (AwsError, RETRIED)
    }
}

pub fn of_code(code: &str, status: u16) -> Meaning {
    match (code, status) {
        (_, 429)
        | ("Throttling" | "ThrottlingException" | "SlowDown" | "EC2ThrottledException", _) => {
            (Throttled, RETRIED)
        }
        ("ExpiredToken" | "ExpiredTokenException", _) => (AccessDenied, CREDENTIALS),
        ("InvalidClientTokenId" | "UnrecognizedClientException", _) => (
            AccessDenied,
            "renew the operator's AWS credentials, or enable this region in the account",
        ),
        (
            "SubscriptionLimitExceeded"
            | "FilterPolicyLimitExceeded"
            | "ServiceQuotaExceededException",
            _,
        ) => (LimitExceeded, QUOTA),
        ("AccessDenied" | "AccessDeniedException", _) | (_, 403) => (
            AccessDenied,
            "allow it in the operator's IAM policy, or in that of the AWSAccount's role",
        ),
        (
            "ResourceNotFoundException"
            | "CodeSigningConfigNotFoundException"
            | "NotFoundException"
            | "NotFound",
            _,
        ) => (DependencyMissing, APPEARS),
        (code, 400) if code.starts_with("KMS") => (DependencyMissing, KEY),
        (
            "ValidationException"
            | "ValidationError"
            | "InvalidInput"
            | "InvalidParameterException"
            | "InvalidParameter"
            | "InvalidArgument"
            | "InvalidEventPatternException"
            | "BadRequestException"
            | "PublicPolicyException"
            | "InvalidRequestContentException",
            _,
        ) => (InvalidSpec, CORRECT),
        ("MalformedPolicyDocument", _) => (InvalidSpec, "correct spec.managedRole.statements"),
        ("EntityAlreadyExists", _) => (Progressing, "IAM does not show it yet"),
        ("DeleteConflict" | "ConcurrentModification", _) => (Progressing, RETRIED),
        ("RequestEntityTooLargeException", _) => (InvalidValue, "make it smaller"),
        ("InvalidCodeSignatureException" | "CodeVerificationFailedException", _) => {
            (InvalidValue, "sign the artifact as the signing configuration demands")
        }
        ("PolicyLengthExceededException", _) => (
            LimitExceeded,
            "a policy holds 20 KB, so put a wildcard in place of several permissions",
        ),
        ("FunctionVersionsPerCapacityProviderLimitExceededException", _) => (
            LimitExceeded,
            "delete versions, as versionHistoryLimit does, or use another capacity provider",
        ),
        ("CodeStorageExceededException", _) => {
            (LimitExceeded, "delete old versions, as versionHistoryLimit does")
        }
        (code, _) if code.trim_end_matches("Exception").ends_with("LimitExceeded") => {
            (LimitExceeded, QUOTA)
        }
        _ => (AwsError, RETRIED),
    }
}
