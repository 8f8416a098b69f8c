"""Child processes that never outlive this one."""

from __future__ import annotations

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

from . import ROOT, Failure

_PR_SET_PDEATHSIG = 1


class Child:
    """A process that leads its own group, so that stopping it stops what it started too.

    `grace` is how many seconds it gets between SIGTERM and SIGKILL.
    """

    def __init__(
        self,
        command: Sequence[str | Path],
        env: Mapping[str, str],
        *,
        stdout: IO[bytes] | None = None,
        stderr: IO[bytes] | None = None,
        grace: float = 0,
    ) -> None:
        self.name = Path(command[0]).name
        self._grace = grace
        self._stopped = False
        try:
            self._process = subprocess.Popen(
                command,
                cwd=ROOT,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
                preexec_fn=_die_with_parent,
            )
        except OSError as error:
            raise Failure(f"cannot run {command[0]}: {error.strerror}") from error
        self.pid = self._process.pid

    def check(self) -> None:
        """Fails if the process has ended without being asked to."""
        if not self._stopped and self._process.poll() is not None:
            raise Failure(f"{self.name} ended with status {self.wait()}")

    def wait(self) -> int:
        """Waits for the end, and returns the status as a shell would."""
        try:
            status = self._process.wait()
        finally:
            self.stop()
        return status if status >= 0 else 128 - status

    def stop(self) -> None:
        if self._stopped:
            return
        if self._grace:
            self._signal(signal.SIGTERM)
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(self._grace)
        self._signal(signal.SIGKILL)
        self._process.wait()
        self._stopped = True

    def _signal(self, number: int) -> None:
        # macOS answers EPERM for a group that holds only zombies.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, number)


def _die_with_parent() -> None:
    """Covers the one exit that runs no clean-up: SIGKILL."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))
