"""Runs cargo at the root of the repository."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO

from . import Failure
from .processes import Child


def run(*args: str, env: Mapping[str, str] = os.environ, stdout: IO[bytes] | None = None) -> int:
    """Returns cargo's status. The default is the user's environment, as a build needs its proxy."""
    return Child(["cargo", *args], env, stdout=stdout, grace=5).wait()


def build(name: str, *options: str) -> Path:
    """Builds an executable, and returns its path wherever the target folder is."""
    # --examples turns on the tests' features, so that both share one build of the AWS SDK.
    shared = [] if "--release" in options else ["--examples"]
    command = ["build", "--locked", "--bins", *shared, *options]
    with tempfile.TemporaryFile() as messages:
        if run(*command, "--message-format=json-render-diagnostics", stdout=messages):
            raise Failure("the build failed")
        messages.seek(0)
        for message in (json.loads(line) for line in messages if line.startswith(b"{")):
            if message.get("executable") and message["target"]["name"] == name:
                return Path(message["executable"])
    raise Failure(f"cargo built no executable called {name}")
