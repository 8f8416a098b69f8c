"""A Kubernetes API server, an emulated AWS and the operator, for the demo and the sandbox."""

from __future__ import annotations

import contextlib
import os
import shlex
from collections.abc import Iterator
from pathlib import Path

from . import install, ministack
from .aws import Iam, create_bucket
from .cluster import Cluster
from .loopback import HOST, answers, free_port
from .narrator import Shell, heading, say
from .sandbox import Sandbox

BUCKET = "zips"
_NAMES = ("lambda-operator", "kubectl-lambda", "kubectl_complete-lambda")


@contextlib.contextmanager
def running(program: Path) -> Iterator[Sandbox]:
    python, kubernetes = install.python(), install.kubernetes()
    # The virtual environment has uv, and the rest of it should not shadow the user's own programs.
    with Sandbox([kubernetes]) as sandbox:
        for name in _NAMES:
            (sandbox.programs / name).symlink_to(program)
        (sandbox.programs / "uv").symlink_to(python / "uv")
        # boto3 runs in this process, and reads its environment.
        os.environ.clear()
        os.environ.update(sandbox.client_env)

        heading("Starting a Kubernetes API server, an emulated AWS and the operator, on loopback")
        Cluster(sandbox, kubernetes).start()
        ministack.start(sandbox, python)
        create_bucket(sandbox.aws_url, BUCKET)
        _start_operator(sandbox, program)
        yield sandbox


def stay(sandbox: Sandbox, file: Path) -> None:
    """Returns on a stop signal. Until then `file` has the environment for a shell to source."""
    with sandbox.exported_to(file):
        say(f"The operator's log is {sandbox.logs / 'lambda-operator.log'}")
        say(f"The bucket {BUCKET} is there for `lambda-operator package`.")
        say("It all stays up until Ctrl-C. To point another shell at it:")
        say(f"  . {shlex.quote(str(file))}")
        sandbox.stay()


def _start_operator(sandbox: Sandbox, program: Path) -> None:
    shell = Shell(sandbox.client_env)
    shell.show("lambda-operator crds | kubectl apply --server-side -f -")
    # Not `kubectl wait`, which fails on a definition that has no conditions yet.
    kinds = "lambdafunctions,lambdalayers,httpapis,awsaccounts"
    sandbox.wait_for(
        "the API server to serve the kinds",
        lambda: shell.output(f"kubectl get {kinds} >/dev/null && echo served || true"),
    )
    address = f"{HOST}:{free_port()}"
    args = ["run", "--http-addr", address, "--resync-interval", "5s", "--allow-triggers"]
    args += ["--cluster-id", "sandbox", "--role-boundary", _create_boundary(sandbox, shell)]
    say(f"$ lambda-operator {shlex.join(args)} &")
    sandbox.start([sandbox.programs / "lambda-operator", *args], sandbox.client_env)
    sandbox.wait_for("the operator", lambda: answers(f"http://{address}/readyz"))


def _create_boundary(sandbox: Sandbox, shell: Shell) -> str:
    iam = Iam(sandbox.aws_url)
    command = f"lambda-operator policy boundary --account {iam.account}"
    arn = iam.create_policy("lambda-operator-boundary", shell.output(command))
    say(f"boto3: CreatePolicy with the output of `{command}` -> {arn}")
    return arn
