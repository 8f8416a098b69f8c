"""A LambdaFunction, as a user of kubectl sees and edits it."""

from __future__ import annotations

import json
import shlex
from typing import Any

from .narrator import Shell
from .sandbox import Sandbox


class FunctionObject:
    def __init__(self, sandbox: Sandbox, shell: Shell, name: str) -> None:
        self._sandbox, self._shell, self._name = sandbox, shell, name

    def change_code(self, code: str) -> None:
        patch = shlex.quote(json.dumps({"spec": {"code": {"inline": {"app.py": code}}}}))
        self._shell.show(f"kubectl patch lambdafunction {self._name} --type merge -p {patch}")

    def wait_for(self, is_ready: str, reason: str | None = None) -> dict[str, Any]:
        def probe() -> dict[str, Any] | None:
            status = self.status()
            found = ready(status)
            reached = found.get("status") == is_ready and reason in (None, found["reason"])
            return status if reached else None

        what = f"Ready={is_ready}" + (f" with the reason {reason}" if reason else "")
        return self._sandbox.wait_for(what, probe)

    def status(self) -> dict[str, Any]:
        """Empty while the status is still about an earlier spec."""
        found = json.loads(self._shell.output(f"kubectl get lambdafunction {self._name} -o json"))
        status: dict[str, Any] = found.get("status", {})
        return status if status.get("observedGeneration") == found["metadata"]["generation"] else {}


def ready(status: dict[str, Any]) -> dict[str, Any]:
    return next((each for each in status.get("conditions", []) if each["type"] == "Ready"), {})
