"""The differences that are accepted, and why. Any other fails the run."""

from __future__ import annotations

import re
from dataclasses import dataclass

from .case import Result
from .matching import ABSENT, Difference

# botocore gives the message of an error twice.
_MESSAGE = r"Error\.Message|[Mm]essage"


@dataclass(frozen=True)
class Explanation:
    reason: str
    # A pattern that is searched for in `file::test[parameter] label`.
    answers: str
    # A pattern for the whole name of the field.
    fields: str
    # It holds only for a field that is missing from a recording of this year or earlier.
    absent_until: int | None = None
    # It holds only if the two texts agree once what this pattern matches is taken out.
    varying: str | None = None

    def covers(self, result: Result, difference: Difference) -> bool:
        recorded, answered = difference.recorded, difference.answered
        if not (
            re.search(self.answers, str(result)) and re.fullmatch(self.fields, difference.field)
        ):
            return False
        if self.absent_until:
            return recorded == ABSENT and result.recording.year <= self.absent_until
        if self.varying:
            return re.sub(self.varying, "", str(recorded)) == re.sub(
                self.varying, "", str(answered)
            )
        return True


EXPLANATIONS = [
    Explanation(
        "The fake runs no code, so a function's output and log are not the recorded ones.",
        answers="^test_lambda::",
        fields=r"Payload(\..*)?|LogResult",
    ),
    Explanation(
        "The recording is older than SnapStart, RuntimeVersionConfig or LoggingConfig.",
        answers="",
        fields=r"(Configuration\.)?(SnapStart|RuntimeVersionConfig|LoggingConfig)",
        absent_until=2023,
    ),
    Explanation(
        "The recording is older than EventSourceMappingArn.",
        answers="",
        fields="EventSourceMappingArn",
        absent_until=2024,
    ),
    Explanation(
        "The message lists the runtimes that AWS had on the day. The rest of it agrees.",
        answers="",
        fields=_MESSAGE,
        varying=r"(?<=enum value set: )\[nodejs[^]]*\]",
    ),
    Explanation(
        "The message goes on in the words of AWS's JSON parser. Its start agrees.",
        answers="test_lambda_invoke_payload_encoding_error",
        fields=_MESSAGE,
        varying=r"(?s)(?<=payload into json): .*",
    ),
    Explanation(
        "In 2023 Invoke named a missing function without $LATEST. The fake follows 2025.",
        answers="test_invoke_exceptions",
        fields=_MESSAGE,
        varying=r":\$LATEST$",
    ),
    Explanation(
        "This one recording has its HTTP headers. No other does, and they are not compared.",
        answers="test_function_revisions_permissions",
        fields=r"ResponseMetadata\.(HTTPHeaders\..*|RequestId|RetryAttempts)",
    ),
    Explanation(
        "The message goes on in the words of SNS's JSON parser. Its start agrees.",
        answers="^test_sns::.* (invalid-json-|subscribe-invalid-filter-policy)",
        fields=_MESSAGE,
        varying=r"(?s)(?<=failed to parse JSON\.) .*",
    ),
    Explanation(
        "The recording has a label in place of the id that is too long. The rest of it agrees.",
        answers="test_put_target_id_validation put-targets-length-error",
        fields=_MESSAGE,
        varying=r"(?<=Value ')[\w-]+",
    ),
    Explanation(
        "SNS gave a NextToken with a topic's only subscription. In other recordings it gives none.",
        answers="test_delete_platform_endpoint_with_subscription list-subscriptions",
        fields="NextToken",
    ),
]


def explain(result: Result, difference: Difference) -> Explanation | None:
    return next((each for each in EXPLANATIONS if each.covers(result, difference)), None)
