"""Two rollouts of `examples/rollout.yaml`: one that succeeds, and one that is rolled back."""

from __future__ import annotations

import json

from .aws import Alarm, Function
from .narrator import Shell, check, heading, say
from .objects import FunctionObject
from .sandbox import Sandbox

_GET = "kubectl get lambdafunction checkout"


class Rollouts:
    def __init__(self, sandbox: Sandbox, shell: Shell) -> None:
        self._sandbox, self._shell = sandbox, shell
        self._function = Function(sandbox.aws_url, "checkout")
        self._alarm = Alarm(sandbox.aws_url, "checkout-errors")
        self._object = FunctionObject(sandbox, shell, "checkout")

    def tell(self) -> None:
        self._succeed()
        self._roll_back()

    def _succeed(self) -> None:
        heading("6. A rollout: new code gets a smoke test, then a little traffic, then all")
        self._shell.show("cat examples/rollout.yaml")
        self._shell.show("kubectl apply -f examples/rollout.yaml")
        self._object.wait_for("True")
        self._object.change_code(_answering("second"))
        self._object.wait_for("True")
        self._shell.show("kubectl events --for lambdafunction/checkout")
        events = self._shell.output("kubectl events --for lambdafunction/checkout")
        check("10% to version 2" in events and "50% to version 2" in events, "it took both steps")
        self._shell.show(_GET)
        self._expect_all_traffic_on_version_2()

    def _roll_back(self) -> None:
        heading("7. An alarm rings during the next rollout, and all traffic goes back")
        steps = [{"op": "remove", "path": "/spec/aliases/0/rollout/steps/0/pause"}]
        say("With no pause, the first step waits to be promoted:")
        self._shell.show(
            f"kubectl patch lambdafunction checkout --type json -p '{json.dumps(steps)}'"
        )
        self._object.change_code(_answering("third"))
        self._object.wait_for("False", "AwaitingPromotion")
        self._shell.show(_GET)
        check(self._function.traffic("live") == ("2", {"3": 0.1}), "version 3 has 10% in AWS")
        self._alarm.ring()
        say("boto3: SetAlarmState checkout-errors ALARM")
        self._object.wait_for("False", "RolledBack")
        self._shell.show(f"{_GET} -o wide")
        self._expect_all_traffic_on_version_2()
        self._shell.show("kubectl delete lambdafunction checkout --timeout=90s")

    def _expect_all_traffic_on_version_2(self) -> None:
        check(self._function.traffic("live") == ("2", {}), "version 2 has all the traffic in AWS")
        check(self._function.invoke({}, "live") == "second", 'the alias answers "second"')


def _answering(text: str) -> str:
    return f"def handler(event, context):\n    return {json.dumps(text)}\n"
