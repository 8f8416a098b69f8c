"""One run of a scenario against a fresh fake, and the register of scenarios."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from botocore import xform_name
from botocore.exceptions import ClientError
from botocore.response import StreamingBody

from .fake import Fake
from .matching import Difference, Matcher
from .recordings import SERVICES, Recording

Answer = dict[str, Any]

# The value of a required member that a call leaves out.
NAMES = {
    "FunctionName": "subject",
    "LayerName": "library",
    "RoleName": "worker",
    "Bucket": "uploads",
}


class Derailed(Exception):
    """A step that should have led to a recorded answer failed."""


@dataclass
class Result:
    """What became of one recorded answer."""

    recording: Recording
    label: str
    operation: str
    differences: list[Difference] = field(default_factory=list)
    # Why it was not compared, or "" if it was.
    gap: str = ""

    def __str__(self) -> str:
        return f"{self.recording} {self.label}"


class Case:
    def __init__(self, recording: Recording, fake: Fake) -> None:
        self.recording = recording
        self.parameter = recording.parameter
        self.results: dict[str, Result] = {}
        self.set_up = fake.set_up
        self.client = fake.start_afresh(SERVICES[recording.file])
        self._matcher = Matcher()

    def settle(self) -> None:
        """Ends the work in progress, where LocalStack's test waited for AWS."""
        self.set_up("settle")

    def call(self, operation: str, **members: object) -> Answer:
        """Makes a call whose answer was not recorded. It must succeed."""
        answer = self.ask(operation, **members)
        if "Error" in answer:
            raise Derailed(f"{operation} was refused: {answer['Error']}")
        return answer

    def check(self, label: str | None, operation: str, **members: object) -> Answer:
        """Makes a call, and compares its answer with the one under `label`, if there is one."""
        if label not in self.recording.entries:
            return self.call(operation, **members)
        answer = self.ask(operation, **members)
        self.compare(label, operation, answer)
        return answer

    def ask(self, operation: str, **members: object) -> Answer:
        """Returns the answer, or the error, in the form in which LocalStack records it."""
        shape = self.client.meta.service_model.operation_model(operation).input_shape
        names = {name: NAMES[name] for name in shape.required_members if name in NAMES}
        try:
            answer = getattr(self.client, xform_name(operation))(**{**names, **members})
        except ClientError as error:
            answer = error.response
        status = answer["ResponseMetadata"]["HTTPStatusCode"]
        answer["ResponseMetadata"] = {"HTTPHeaders": {}, "HTTPStatusCode": status}
        return {name: _decoded(value) for name, value in answer.items()}

    def compare(self, label: str, operation: str, answer: object) -> None:
        differences = list(self._matcher.compare(self.recording.entries[label], answer))
        self._add(Result(self.recording, label, operation, differences))

    def leave(self, reason: str, operation: str, *labels: str) -> None:
        """Counts recorded answers of an operation as not covered."""
        for label in labels:
            if label in self.recording.entries:
                self._add(Result(self.recording, label, operation, gap=reason))

    def echoed(self, member: str, label: str | None = None) -> Any:  # noqa: ANN401
        """The first value of a member in the recording, or in one answer of it, or else None.

        It gives a request the text that LocalStack's test chose. It must not be used for a member
        that the test left out, as AWS's default would then go unchecked.
        """
        entries = self.recording.entries
        return next(_values_of(member, entries[label] if label else entries), None)

    def _add(self, result: Result) -> None:
        if result.label in self.results:
            raise Derailed(f"{result.label} is used twice")
        self.results[result.label] = result


Scenario = Callable[[Case], None]
_SCENARIOS: dict[tuple[str, str], Scenario] = {}


def scenario(file: str, *tests: str) -> Callable[[Scenario], Scenario]:
    """Registers a scenario for tests, each named `function` or `Class::function`."""

    def register(function: Scenario) -> Scenario:
        for test in tests:
            assert (file, test) not in _SCENARIOS, f"{test} has two scenarios"
            _SCENARIOS[file, test] = function
        return function

    return register


def scenario_for(recording: Recording) -> Scenario | None:
    function = recording.test.rpartition("::")[2]
    found = _SCENARIOS.get((recording.file, recording.test))
    return found or _SCENARIOS.get((recording.file, function))


def _decoded(value: object) -> object:
    """The recordings hold a stream as text, and text that is a JSON object as that object."""
    if isinstance(value, StreamingBody):
        value = value.read().decode()
    if isinstance(value, dict):
        return {name: _decoded(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [_decoded(inner) for inner in value]
    if isinstance(value, str) and value.startswith("{"):
        try:
            return json.loads(value)
        except ValueError:
            return value
    return value


def _values_of(member: str, value: object) -> Iterator[object]:
    if isinstance(value, dict):
        if member in value:
            yield value[member]
        value = list(value.values())
    if isinstance(value, list):
        for inner in value:
            yield from _values_of(member, inner)
