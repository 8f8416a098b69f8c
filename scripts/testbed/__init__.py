"""A real Kubernetes API and an emulated AWS on loopback, for the tests and the demo.

`install` fetches the programs, a `Sandbox` holds one run's files and processes, and `cluster` and
`ministack` start their servers in it. Only `conda`, `aws` and `demo` need the virtual environment.
"""

from __future__ import annotations

from pathlib import Path

SCRIPTS = Path(__file__).resolve().parent.parent
ROOT = SCRIPTS.parent


class Failure(Exception):
    """Something went wrong, and the message says all that the user needs."""
