"""The environment of children: nothing in it leads to the user's cluster or AWS account."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from .loopback import HOST

REGION = "eu-west-1"

# Proxies are dropped as well as bypassed, because not every client honours NO_PROXY.
# Python and `grep -E` both read this pattern.
_HIDDEN = (
    "(AWS_|HELM_|KUBERNETES_|LAMBDA_OPERATOR_)[A-Za-z0-9_]*"
    "|KUBECONFIG|(HTTPS?|ALL)_PROXY|(https?|all)_proxy"
)
_BASICS = ("HOME", "LANG", "LD_LIBRARY_PATH", "PATH")


def settings(state: Path, kubeconfig: Path, aws_url: str) -> dict[str, str]:
    """What points clients at the test bed."""
    return {
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_REGION": REGION,
        "AWS_DEFAULT_REGION": REGION,
        "AWS_ENDPOINT_URL": aws_url,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        # Left unset, it would mean ~/.kube/config.
        "KUBECONFIG": str(kubeconfig),
        "KUBECACHEDIR": str(state / "kubectl"),
        "KUBERC": "off",
        "HELM_CACHE_HOME": str(state / "helm/cache"),
        "HELM_CONFIG_HOME": str(state / "helm/config"),
        "HELM_DATA_HOME": str(state / "helm/data"),
        "NO_PROXY": f"{HOST},localhost",
        "no_proxy": f"{HOST},localhost",
        "TESTBED_KUBECONFIG": str(kubeconfig),
        "TESTBED_MINISTACK": aws_url,
    }


def for_clients(ours: Mapping[str, str], path: Sequence[Path]) -> dict[str, str]:
    """The user's environment, without what is hidden, and with `path` searched first."""
    kept = {name: value for name, value in os.environ.items() if not re.fullmatch(_HIDDEN, name)}
    return {**kept, **ours, "PATH": os.pathsep.join([*map(str, path), *os.get_exec_path()])}


def for_servers(ours: Mapping[str, str]) -> dict[str, str]:
    """Next to nothing of the user's: ministack obeys names as common as AUTH and SERVICES."""
    return {**{name: os.environ[name] for name in _BASICS if name in os.environ}, **ours}


def as_shell(ours: Mapping[str, str], path: Sequence[Path]) -> str:
    """`for_clients`, as lines for a shell to source."""
    lines = [
        f"for name in $(env | grep -Eo '^({_HIDDEN})=' | tr -d =); do unset \"$name\"; done",
        *(f"export {name}={shlex.quote(value)}" for name, value in ours.items()),
        f'export PATH={shlex.quote(os.pathsep.join(map(str, path)))}:"$PATH"',
    ]
    return "\n".join(lines) + "\n"
