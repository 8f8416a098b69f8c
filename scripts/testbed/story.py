"""The life of `examples/hello.yaml`, told and checked step by step."""

from __future__ import annotations

import json

from . import Failure, application
from .aws import Function, Iam
from .narrator import Shell, check, heading, say
from .objects import FunctionObject, ready
from .rollouts import Rollouts
from .sandbox import Sandbox

_APPLY = "kubectl apply -f examples/hello.yaml"
_CREATE_SECRET = "kubectl create secret generic hello --from-literal=greeting=Hello"

_NEW_CODE = """\
import os
def handler(event, context):
    return os.environ["GREETING"] + " again!"
"""
_FOREIGN_CODE = """\
def handler(event, context):
    return "not what the manifest says"
"""


class Story:
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._shell = Shell(sandbox.client_env)
        self._function = Function(sandbox.aws_url, "hello")
        self._iam = Iam(sandbox.aws_url)
        self._object = FunctionObject(sandbox, self._shell, "hello")

    def tell(self) -> None:
        try:
            self._apply_too_early()
            first = self._create_secret()
            second = self._change_code(first)
            self._tamper(second)
            self._delete()
            Rollouts(self._sandbox, self._shell).tell()
            application.tell(self._sandbox, self._shell)
        except Failure:
            self._shell.show("kubectl get lambdafunctions -o yaml")
            raise

    def _apply_too_early(self) -> None:
        heading("1. A function is applied before its Secret exists: it waits, and says for what")
        self._shell.show("cat examples/hello.yaml")
        self._shell.show(_APPLY)
        self._object.wait_for("False", "DependencyMissing")
        self._shell.show("kubectl get lambdafunctions -o wide")
        message = ready(self._object.status())["message"]
        check("Secret" in message and "hello" in message, "the message names the Secret")
        check(not self._function.exists(), "nothing was created in AWS")

    def _create_secret(self) -> str:
        heading("2. The Secret arrives, and the function is deployed with no further edit")
        self._shell.show(_CREATE_SECRET)
        digest = self._expect_ready()
        self._expect_answer("Hello, world!")
        role = self._function.role()
        check(self._object.status().get("roleArn") == role, f"it runs as its own role, {role}")
        logs = ["logs:CreateLogGroup", "logs:CreateLogStream", "logs:PutLogEvents"]
        check(self._iam.actions_of(role) == logs, "that role may write its logs, and nothing else")
        return digest

    def _change_code(self, old: str) -> str:
        heading("3. New code")
        self._object.change_code(_NEW_CODE)
        digest = self._expect_ready()
        check(digest != old, "the digest has changed")
        self._expect_answer("Hello again!")
        return digest

    def _tamper(self, wanted: str) -> None:
        heading("4. Someone replaces the code in AWS, and the operator puts it right")
        foreign = self._function.replace_code({"app.py": _FOREIGN_CODE})
        say(f"boto3: UpdateFunctionCode -> {foreign}")
        check(foreign != wanted, "AWS took code that the manifest does not hold")
        self._sandbox.wait_for("the repair", lambda: self._function.running_digest() == wanted)
        drift = "involvedObject.name=hello,type=Warning,reason=DriftDetected"
        self._sandbox.wait_for(
            "a Warning Event with the reason DriftDetected",
            lambda: self._shell.output(f"kubectl get events --field-selector {drift} -o name"),
        )
        self._shell.show("kubectl events --for lambdafunction/hello")
        check(self._expect_ready() == wanted, "the manifest's code is back")
        self._expect_answer("Hello again!")

    def _delete(self) -> None:
        heading("5. Deleting the object deletes the function and its role")
        role = self._function.role()
        self._shell.show("kubectl delete lambdafunction hello --timeout=90s")
        check(not self._function.exists(), "the function is gone from AWS")
        check(not self._iam.has_role(role), "so is its role")
        self._shell.show("kubectl delete secret hello")

    def _expect_ready(self) -> str:
        digest = str(self._object.wait_for("True").get("codeSha256"))
        self._shell.show("kubectl get lambdafunctions")
        check(digest == self._function.running_digest(), f"status and AWS agree on {digest}")
        return digest

    def _expect_answer(self, expected: str) -> None:
        event = {"name": "world"}
        answer = self._function.invoke(event)
        say(f"boto3: Invoke {json.dumps(event)} -> {json.dumps(answer)}")
        check(answer == expected, f"the function answers {json.dumps(expected)}")
