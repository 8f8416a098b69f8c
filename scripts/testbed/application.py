"""The life of `examples/application.yaml`: an HTTP API and a nightly job in one object."""

from __future__ import annotations

import json
import urllib.request

from .aws import Function, Iam, Triggers
from .narrator import Shell, check, heading, say
from .objects import FunctionObject
from .sandbox import Sandbox

_FILE = "examples/application.yaml"


def tell(sandbox: Sandbox, shell: Shell) -> None:
    heading("8. A small application: an HTTP API and a nightly job, with managed roles")
    shell.show(f"cat {_FILE}")
    shell.show(f"kubectl apply -f {_FILE}")
    FunctionObject(sandbox, shell, "notes").wait_for("True")
    shell.show("kubectl get httpapis,lambdafunctions")

    api = shell.output("kubectl get httpapi notes -o jsonpath={.status.apiId}")
    # The emulator serves every API under a path of its one address.
    url = f"{sandbox.aws_url}/_aws/execute-api/{api}/$default/notes/7"
    with urllib.request.urlopen(url, timeout=60) as response:
        answer = response.read().decode()
    say(f"GET /notes/7 -> {answer}")
    check(answer == "note 7", "the route runs the function")

    triggers, iam = Triggers(sandbox.aws_url), Iam(sandbox.aws_url)
    (schedule,) = triggers.schedules()
    target = schedule["Target"]
    say(f"boto3: GetSchedule -> {schedule['ScheduleExpression']} {target['Arn']}")
    rights = iam.actions_of(target["RoleArn"])
    check(rights == ["lambda:InvokeFunction"], "the schedule's role may invoke, and nothing else")
    result = Function(sandbox.aws_url, "notes").invoke(json.loads(target["Input"]), "live")
    check(result == "tidied", "invoked by hand with the schedule's input, it does the job")

    shell.show(f"kubectl delete -f {_FILE} --timeout=90s")
    check(not triggers.schedules() and not triggers.api_ids(), "the schedule and the API are gone")
    check(not iam.has_role(target["RoleArn"]), "so is the schedule's role")
