"""The part of `scripts/demo` that runs in the virtual environment: sets the stage for `story`."""

from __future__ import annotations

import os
import shlex
import sys
from pathlib import Path

from . import cargo, cli, install, ministack
from .aws import Iam
from .cluster import Cluster
from .loopback import HOST, answers, free_port
from .narrator import Shell, heading, say
from .sandbox import Sandbox
from .story import APPLY, CREATE_SECRET, Story


def main() -> int:
    python, kubernetes = install.python(), install.kubernetes()
    operator = cargo.build("lambda-operator")
    with Sandbox([operator.parent, kubernetes]) as sandbox:
        # boto3 runs in this process, and reads its environment.
        os.environ.clear()
        os.environ.update(sandbox.client_env)

        heading("Starting a Kubernetes API server, an emulated AWS and the operator, on loopback")
        Cluster(sandbox, kubernetes).start()
        ministack.start(sandbox, python)
        _start_operator(sandbox, operator)
        Story(sandbox).tell()
        heading("Every step passed")
        if "--stay" in sys.argv:
            _stay(sandbox)
    return 0


def _start_operator(sandbox: Sandbox, operator: Path) -> None:
    shell = Shell(sandbox.client_env)
    shell.show("lambda-operator crds | kubectl apply --server-side -f -")
    # Not `kubectl wait`, which fails on a definition that has no conditions yet.
    sandbox.wait_for(
        "the API server to serve LambdaFunction",
        lambda: shell.output("kubectl get lambdafunctions >/dev/null && echo served || true"),
    )
    address = f"{HOST}:{free_port()}"
    args = ["run", "--http-addr", address, "--resync-interval", "5s", "--allow-triggers"]
    args += ["--role-boundary", _create_boundary(sandbox, shell)]
    say(f"$ lambda-operator {shlex.join(args)} &")
    sandbox.start([operator, *args], sandbox.client_env)
    sandbox.wait_for("the operator", lambda: answers(f"http://{address}/readyz"))


def _create_boundary(sandbox: Sandbox, shell: Shell) -> str:
    iam = Iam(sandbox.aws_url)
    command = f"lambda-operator policy boundary --account {iam.account}"
    arn = iam.create_policy("lambda-operator-boundary", shell.output(command))
    say(f"boto3: CreatePolicy with the output of `{command}` -> {arn}")
    return arn


def _stay(sandbox: Sandbox) -> None:
    exports = sandbox.state / "env"
    exports.write_text(sandbox.exports())
    say("It all stays up until Ctrl-C. To point kubectl and AWS clients at it, in another shell:\n")
    for line in (f". {shlex.quote(str(exports))}", CREATE_SECRET, APPLY):
        say(f"  {line}")
    say(f"The operator's log is {sandbox.logs / 'lambda-operator.log'}")
    sandbox.stay()


if __name__ == "__main__":
    cli.run(main)
