"""A bucket's notifications."""

from __future__ import annotations

from testbed.environment import REGION

from ..case import NAMES, Case, scenario
from ..fake import ACCOUNT
from ..recordings import S3_TO_LAMBDA, S3_TO_SQS

_PUT = "PutBucketNotificationConfiguration"
_GET = "GetBucketNotificationConfiguration"
_CREATED = ["s3:ObjectCreated:*"]

Entry = dict[str, object]


@scenario(S3_TO_LAMBDA, "test_invalid_lambda_arn")
def invalid_function(case: Case) -> None:
    missing = _arn("lambda", "function:my-lambda")
    _invalid_destination(case, "LambdaFunction", missing, "lambda-does-not-exist")


@scenario(S3_TO_SQS, "test_invalid_sqs_arn")
def invalid_queue(case: Case) -> None:
    _invalid_destination(case, "Queue", _arn("sqs", "my-queue"), "queue-does-not-exist")


@scenario(S3_TO_SQS, "test_multiple_invalid_sqs_arns")
def two_invalid_queues(case: Case) -> None:
    case.set_up("add_bucket", NAMES["Bucket"])
    missing = _arn("sqs", "my-queue")
    for label, first, second in [
        ("two-queue-arns-invalid", "invalid_arn", "invalid_arn_2"),
        ("one-queue-invalid-one-not-existent", missing, "invalid_arn_2"),
        ("multiple-queues-do-not-exist", missing, f"{missing}-2"),
    ]:
        entries: list[Entry] = [
            {"QueueArn": first, "Events": _CREATED},
            {"QueueArn": second, "Events": ["s3:ObjectRemoved:*"]},
        ]
        _put(case, entries, label)


@scenario(S3_TO_SQS, "test_notifications_with_filter")
def replacing(case: Case) -> None:
    entry = _set_up(case)
    both = _filter(Prefix="testupload/", Suffix="testfile.txt")
    first = entry | both | {"Id": "id0001", "Events": [*_CREATED, "s3:ObjectRemoved:Delete"]}
    second = entry | both | {"Id": "id0002", "Events": ["s3:ObjectTagging:*"]}
    plain = entry | {"Id": "id123456"}
    for label, entries in [
        ("config", [first, second]),
        ("config_empty", []),
        ("config_updated", [plain]),
        ("config_updated_filter", [plain | _filter(Prefix="testupload/")]),
    ]:
        _put(case, entries)
        case.check(label, _GET)


@scenario(S3_TO_SQS, "test_filter_rules_case_insensitive")
def names_of_rules(case: Case) -> None:
    """LocalStack's test sorts the rules that it reads, so their order is not recorded."""
    _put(case, [_set_up(case) | _filter(PREFIX="notif-", suffix=".txt")])
    case.check("bucket_notification_configuration", _GET)


@scenario(S3_TO_SQS, "test_filter_rules_empty_value")
def empty_value(case: Case) -> None:
    _put(case, [_set_up(case) | _filter(suffix="")])
    case.check("bucket_notification_configuration", _GET)


def _invalid_destination(case: Case, kind: str, missing: str, label_of_missing: str) -> None:
    case.set_up("add_bucket", NAMES["Bucket"])
    for label, arn, skip in [
        ("invalid_not_skip", "invalid-queue", False),
        ("invalid_skip", "invalid-queue", True),
        (label_of_missing, missing, False),
        (None, missing, True),
    ]:
        document = {
            f"{kind}Configurations": [{"Id": "id123", f"{kind}Arn": arn, "Events": _CREATED}]
        }
        case.check(label, _PUT, NotificationConfiguration=document, SkipDestinationValidation=skip)
    case.check("skip_destination_validation", _GET)


def _set_up(case: Case) -> Entry:
    """Adds the bucket and a queue, and returns an entry that leads from one to the other."""
    case.set_up("add_bucket", NAMES["Bucket"])
    return {"QueueArn": case.set_up("add_external", "sqs", "my-queue-1"), "Events": _CREATED}


def _put(case: Case, entries: list[Entry], label: str | None = None) -> None:
    case.check(label, _PUT, NotificationConfiguration={"QueueConfigurations": entries})


def _filter(**rules: str) -> Entry:
    listed = [{"Name": name, "Value": value} for name, value in rules.items()]
    return {"Filter": {"Key": {"FilterRules": listed}}}


def _arn(service: str, resource: str) -> str:
    return f"arn:aws:{service}:{REGION}:{ACCOUNT}:{resource}"
