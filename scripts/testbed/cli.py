"""How every executable starts and ends."""

from __future__ import annotations

import signal
import sys
from collections.abc import Callable
from typing import NoReturn

from . import Failure

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Interrupted(BaseException):
    """A stop signal, as an exception so that every `with` block cleans up."""

    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.number = number


def note(message: str) -> None:
    """Reports progress on stderr, since programs read stdout."""
    print(message, file=sys.stderr, flush=True)


def ignore_stop_signals() -> None:
    """Keeps a second Ctrl-C from cutting the clean-up short."""
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)


def _interrupt(number: int, _frame: object) -> NoReturn:
    ignore_stop_signals()
    raise Interrupted(number)


def heed_stop_signals() -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, _interrupt)


def run(main: Callable[[], int]) -> NoReturn:
    """Exits with the status of `main`, 1 on a `Failure`, or 128 + N on signal N."""
    heed_stop_signals()
    try:
        sys.exit(main())
    except Failure as failure:
        note(f"error: {failure}")
        sys.exit(1)
    except Interrupted as interrupted:
        sys.exit(128 + interrupted.number)
