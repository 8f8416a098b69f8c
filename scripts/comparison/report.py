"""Prints the figures, and the differences, gaps and errors behind them."""

from __future__ import annotations

import textwrap
from collections import Counter

from . import scope
from .case import Result
from .explanations import EXPLANATIONS, explain
from .recordings import SERVICES

AGREE, EXPLAINED, DIFFER, NOT_COVERED = VERDICTS = ("Agree", "Explained", "Differ", "Not covered")


def verdict(result: Result) -> str:
    if result.gap:
        return NOT_COVERED
    if not result.differences:
        return AGREE
    return EXPLAINED if all(explain(result, each) for each in result.differences) else DIFFER


def figures(results: list[Result], others: list[str]) -> None:
    for service in dict.fromkeys(SERVICES.values()):
        own = [result for result in results if SERVICES[result.recording.file] == service]
        _table(f"{service}: what the operator calls", [each for each in own if _is_called(each)])
        if rest := [each for each in own if not _is_called(each)]:
            _table(f"{service}: other operations", rest)

    print("Explained differences, by the number of answers that have them:")
    for explanation in EXPLANATIONS:
        count = sum(
            any(explain(result, each) is explanation for each in result.differences)
            for result in results
        )
        _counted(count, explanation.reason)
    print("\nNot covered:")
    for gap, count in Counter(result.gap for result in results if result.gap).most_common():
        _counted(count, gap)
    print(f"\nLeft out: {len(others)} entries that are no answer of the service, such as logs.")


def differences(results: list[Result], *, explained_too: bool) -> None:
    for result in results:
        shown = [each for each in result.differences if explained_too or not explain(result, each)]
        if shown:
            print(f"{result} ({result.operation})")
        for each in shown:
            print(f"  {each.field}{' (explained)' if explain(result, each) else ''}")
            print(f"    AWS:  {each.recorded!r}\n    fake: {each.answered!r}")


def uncovered(results: list[Result], others: list[str]) -> None:
    for result in results:
        if result.gap:
            print(f"{result} ({result.operation}): {result.gap}")
    for other in others:
        print(f"{other}: no answer of the service")


def errors(results: list[Result]) -> None:
    """Prints each distinct error once, with the operations that gave it."""
    operations: dict[str, set[str]] = {}
    for result in filter(_is_called, results):
        entry = result.recording.entries[result.label]
        error = entry.get("Error", entry) if isinstance(entry, dict) else {}
        if isinstance(error.get("Code"), str):
            status = entry.get("ResponseMetadata", {}).get("HTTPStatusCode", "???")
            message = "; ".join(error["Errors"]) if "Errors" in error else error["Message"]
            text = f"{status} {error['Code']}: {message}"
            operations.setdefault(text, set()).add(result.operation)
    for text, names in sorted(operations.items()):
        print(f"{text}\n    {', '.join(sorted(names))}")


def _is_called(result: Result) -> bool:
    return scope.is_called(SERVICES[result.recording.file], result.operation)


def _table(title: str, results: list[Result]) -> None:
    def row(name: str, counted: list[Result]) -> None:
        counts = Counter(map(verdict, counted))
        print(f"{name:36}{len(counted):9}" + "".join(f"{counts[each]:13}" for each in VERDICTS))

    print(f"{title:36}{'Recorded':>9}" + "".join(f"{each:>13}" for each in VERDICTS))
    for operation in sorted({result.operation for result in results}):
        row(operation, [result for result in results if result.operation == operation])
    row("All", results)
    print()


def _counted(count: int, text: str) -> None:
    print(textwrap.fill(text, 100, initial_indent=f"{count:5}  ", subsequent_indent=" " * 7))
