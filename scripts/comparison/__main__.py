"""Runs the scenario of each recording, and reports."""

from __future__ import annotations

from botocore.exceptions import BotoCoreError

from testbed import Failure, cli

from . import events, fake, iam, lambda_, options, recordings, report, s3, scope, sns  # noqa: F401
from .case import Case, Derailed, Result, scenario_for
from .recordings import SERVICES, Recording


def main() -> int:
    chosen = options.parse()
    recorded = recordings.load(chosen.folder)
    results: list[Result] = []
    others: list[str] = []
    derailed: list[str] = []
    with fake.running() as aws:
        for recording in recorded:
            named = run(recording, aws, derailed)
            for label, entry in recording.entries.items():
                if label in named:
                    results.append(named[label])
                elif scope.is_answer(SERVICES[recording.file], entry):
                    results.append(unnamed(recording, label))
                else:
                    others.append(f"{recording} {label}")

    if chosen.errors:
        report.errors(results)
    if chosen.uncovered:
        report.uncovered(results, others)
    report.differences(results, explained_too=chosen.differences)
    report.figures(results, others)

    faults = [f"the scenario of {each}" for each in derailed]
    if count := sum(report.verdict(result) == report.DIFFER for result in results):
        faults.append(f"{count} of the fake's answers differ with no explanation")
    if faults:
        raise Failure("\n".join(faults))
    return 0


def run(recording: Recording, aws: fake.Fake, derailed: list[str]) -> dict[str, Result]:
    """Returns results by label. A scenario that cannot go on is added to `derailed`."""
    scenario = scenario_for(recording)
    if not scenario or not recording.entries:
        return {}
    case = Case(recording, aws)
    try:
        scenario(case)
    # A KeyError is an answer, the fake's or the recorded one, without what the next call needs.
    except (Derailed, KeyError, BotoCoreError) as error:
        derailed.append(f"{recording} stopped: {error!r}")
    finally:
        case.client.close()
    return case.results


def unnamed(recording: Recording, label: str) -> Result:
    """The result for an answer that no scenario names."""
    if scope.is_about_others(recording):
        gap = "A call of EventBridge's, SNS's or S3's that the fake lacks, such as Publish."
        return Result(recording, label, scope.OTHER, gap=gap)
    return Result(recording, label, scope.UNKNOWN, gap="No scenario leads to it.")


if __name__ == "__main__":
    cli.run(main)
