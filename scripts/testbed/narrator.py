"""What the demo prints, and the commands that it runs to print it."""

from __future__ import annotations

import subprocess
import sys
import textwrap
from collections.abc import Mapping

from . import ROOT, Failure

_COMMAND_SECONDS = 120


def heading(text: str) -> None:
    print(f"\n\033[1m{text}\033[0m" if sys.stdout.isatty() else f"\n## {text}", flush=True)


def say(text: str) -> None:
    print(textwrap.indent(text.rstrip(), "  "), flush=True)


def check(holds: bool, claim: str) -> None:
    if not holds:
        raise Failure(f"it is not true that {claim}")
    say(f"ok: {claim}")


class Shell:
    """Runs command lines at the root of the repository, so that what is shown is what ran."""

    def __init__(self, env: Mapping[str, str]) -> None:
        self._env = env

    def show(self, line: str) -> None:
        say(f"$ {line}")
        say(self.output(line))

    def output(self, line: str) -> str:
        try:
            done = subprocess.run(
                ["sh", "-c", line],
                cwd=ROOT,
                env=self._env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=_COMMAND_SECONDS,
            )
        except subprocess.TimeoutExpired as error:
            raise Failure(f"`{line}` took over {_COMMAND_SECONDS} s") from error
        if done.returncode != 0:
            raise Failure(f"`{line}` failed:\n{done.stdout}{done.stderr}")
        return done.stdout
