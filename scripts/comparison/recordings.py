"""Finds and reads LocalStack's snapshot files."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from testbed import Failure

API = "test_lambda_api"
BEHAVIOUR = "test_lambda"
DYNAMODB = "test_lambda_integration_dynamodbstreams"
KINESIS = "test_lambda_integration_kinesis"
SQS = "test_lambda_integration_sqs"
ROLES = "test_iam_roles"
EVENTS = "test_events"
SNS = "test_sns"
S3_TO_LAMBDA = "test_s3_notifications_lambda"
S3_TO_SQS = "test_s3_notifications_sqs"

# The files that are read, each with the service whose answers it holds.
SERVICES = {
    **dict.fromkeys((API, BEHAVIOUR, DYNAMODB, KINESIS, SQS), "lambda"),
    ROLES: "iam",
    EVENTS: "events",
    SNS: "sns",
    **dict.fromkeys((S3_TO_LAMBDA, S3_TO_SQS), "s3"),
}


@dataclass
class Recording:
    file: str
    # `Class::function`, or `function`.
    test: str
    # What the test's name has in brackets, or "".
    parameter: str
    year: int
    # By label. Most are answers of the file's service, but a test may record anything.
    entries: dict[str, Any]

    def __str__(self) -> str:
        return f"{self.file}::{self.test}" + (f"[{self.parameter}]" if self.parameter else "")


def find(folder: Path) -> dict[str, Path]:
    if not folder.is_dir():
        raise Failure(f"{folder} is not a folder: name the one with LocalStack's recordings")
    found = {file: sorted(folder.rglob(f"{file}.snapshot.json")) for file in SERVICES}
    if missing := [f"{file}.snapshot.json" for file, paths in found.items() if not paths]:
        raise Failure(
            f"{folder} lacks {', '.join(missing)}. "
            "They are under tests/aws/services of github.com/localstack/localstack, "
            "at the commits that docs/conformance.md names"
        )
    if doubled := next((paths for paths in found.values() if len(paths) > 1), None):
        raise Failure(f"{folder} has both {doubled[0]} and {doubled[1]}: name a narrower folder")
    return {file: paths[0] for file, paths in found.items()}


def load(folder: Path) -> list[Recording]:
    return [recording for file, path in find(folder).items() for recording in _read(file, path)]


def _read(file: str, path: Path) -> list[Recording]:
    try:
        recordings = [_parse(file, *test) for test in json.loads(path.read_bytes()).items()]
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise Failure(f"cannot read {path} as a snapshot file: {error!r}") from error
    if not recordings:
        raise Failure(f"{path} holds no recording")
    return recordings


def _parse(file: str, name: str, body: dict[str, Any]) -> Recording:
    test, _, parameter = name.split("::", 1)[1].partition("[")
    year = int(body["recorded-date"][6:10])
    entries = {label: _unwrapped(entry) for label, entry in body["recorded-content"].items()}
    return Recording(file, test, parameter.removesuffix("]"), year, entries)


def _unwrapped(entry: object) -> object:
    """LocalStack's helper for creating a function puts AWS's answer in a wrapper of its own."""
    return entry.get("CreateFunctionResponse", entry) if isinstance(entry, dict) else entry
