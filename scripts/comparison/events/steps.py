"""The steps that many scenarios share."""

from __future__ import annotations

import json

from ..case import Answer, Case

RULE = "orders"


def chosen_bus(case: Case) -> str:
    """The name of the default bus, or of a new one if the test's parameter asks for that."""
    return add_bus(case) if case.parameter == "custom" else "default"


def add_bus(case: Case) -> str:
    case.set_up("add_external", "events", "shop")
    return "shop"


def put_rule(case: Case, label: str | None = None, name: str = RULE, **members: object) -> Answer:
    pattern = json.dumps(case.echoed("EventPattern") or {"source": ["shop"]})
    return case.check(label, "PutRule", Name=name, EventPattern=pattern, **members)


def target(case: Case, name: str = "target-id", **settings: object) -> dict[str, object]:
    return {"Id": name, "Arn": case.set_up("add_external", "sqs", "inbox"), **settings}


def check_pages(case: Case, labels: list[str], operation: str, **members: object) -> None:
    """Follows a listing's tokens, with one label for each page."""
    token: dict[str, str] = {}
    for label in labels:
        answer = case.check(label, operation, **members, **token)
        token = {"NextToken": answer.get("NextToken", "")}
