"""Compares an answer with a recorded one, in which placeholders stand for what varies."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime

from testbed.environment import REGION

ABSENT = "(absent)"

_PLACEHOLDER = re.compile(r"(<[a-z][\w-]*(?::\d+)?>)")
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_DATE = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|\+0000)"

# What a placeholder of a kind may stand for. One of another kind may stand for any text.
_FORMS = {
    "uuid": _UUID,
    "function-name": r"[\w-]+",
    "fn-name": r"[\w-]+",
    "role-id": r"AROA[A-Z0-9]{17}",
    "path": r"/(?:[^/]+/)*",
}


def _is_text(pattern: str) -> Callable[[object], bool]:
    return lambda value: isinstance(value, str) and bool(re.fullmatch(pattern, value))


# A mask hides a whole value and does not say which others it equals, so only its form is checked.
_MASKS: dict[str, Callable[[object], bool]] = {
    "date": _is_text(_DATE),
    "datetime": lambda value: isinstance(value, datetime),
    "<datetime>": lambda value: isinstance(value, datetime),
    "<code-size>": lambda value: isinstance(value, int),
    "<location>": _is_text("https://.+"),
    "<layer-location>": _is_text("https://.+"),
    "lambda-url": _is_text("https://.+"),
    "function-url": _is_text("https://.+"),
    "maximum-batching-window-in-seconds": lambda value: isinstance(value, int),
    "<approximate-creation-datetime>": lambda value: isinstance(value, list),
    "<function-url>": _is_text("https://.+"),
    "target-arn": _is_text("arn:.+"),
    "code-sha256": _is_text(r"[\w+/]{43}="),
}


@dataclass
class Difference:
    # Such as `Configuration.Layers.0.Arn`.
    field: str
    recorded: object
    answered: object


class Matcher:
    """Serves one recording, throughout which a placeholder stands for one value.

    Two of one kind with different numbers, such as `<uuid:1>` and `<uuid:2>`, stand for different
    values. That is how a recording shows when a RevisionId changes.
    """

    def __init__(self) -> None:
        self._values = {"<partition>": "aws", "<region>": REGION}

    def compare(self, recorded: object, answered: object, field: str = "") -> Iterator[Difference]:
        """Yields every field that differs, or that only one of the two has."""
        if isinstance(recorded, list) and isinstance(answered, list):
            recorded, answered = dict(enumerate(recorded)), dict(enumerate(answered))
        elif not (isinstance(recorded, dict) and isinstance(answered, dict)):
            if not self._agrees(recorded, answered):
                yield Difference(field, self._filled(recorded), answered)
            return
        for key in {**recorded, **answered}:
            inner = f"{field}.{key}" if field else str(key)
            if key in recorded and key in answered:
                yield from self.compare(recorded[key], answered[key], inner)
            else:
                yield Difference(inner, recorded.get(key, ABSENT), answered.get(key, ABSENT))

    def _agrees(self, recorded: object, answered: object) -> bool:
        if not isinstance(recorded, str):
            return type(recorded) is type(answered) and recorded == answered
        if recorded in _MASKS:
            return _MASKS[recorded](answered)
        return isinstance(answered, str) and self._bind(recorded, answered)

    def _bind(self, template: str, text: str) -> bool:
        """Whether the text fits. If it does, the new placeholders keep the values that it gives."""
        new: list[str] = []
        pattern = ""
        for part in _PLACEHOLDER.split(_spelt_out(template)):
            if part in self._values or not _PLACEHOLDER.fullmatch(part):
                pattern += re.escape(self._values.get(part, part))
            elif part in new:
                pattern += f"(?:\\{new.index(part) + 1})"
            else:
                new.append(part)
                pattern += f"({_FORMS.get(_kind(part), '.+?')})"
        match = re.fullmatch(pattern, text)
        if not match:
            return False
        values = {**self._values, **dict(zip(new, match.groups(), strict=True))}
        numbered = [(_kind(name), value) for name, value in values.items() if ":" in name]
        if len(set(numbered)) < len(numbered):
            return False
        self._values = values
        return True

    def _filled(self, recorded: object) -> object:
        if not isinstance(recorded, str):
            return recorded
        return _PLACEHOLDER.sub(lambda match: self._values.get(match[0], match[0]), recorded)


def _kind(placeholder: str) -> str:
    return placeholder.strip("<>").partition(":")[0]


def _spelt_out(template: str) -> str:
    """A long run of one letter is recorded as `<a:len(129)>`, and one token as `<<name>:1>`."""
    template = re.sub(r"<<([\w-]+)>:", r"<\1:", template)
    return re.sub(r"<(\w):len\((\d+)\)>", lambda match: match[1] * int(match[2]), template)
