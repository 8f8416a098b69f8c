"""Installs pinned programs into `.testbed/`, or `$TESTBED_DIR`, once.

Each function returns the folder that holds the executables.
"""

from __future__ import annotations

import fcntl
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from . import ROOT, SCRIPTS, Failure
from .cli import note

HOME = Path(os.environ.get("TESTBED_DIR") or ROOT / ".testbed").resolve()

KUBERNETES = ("etcd==3.4.16", "kubernetes-client==1.34.3", "kubernetes-server==1.34.3")
OLDEST_KUBERNETES = ("etcd==3.4.16", "kubernetes-server==1.30.3")
TEST_TOOLS = (
    "actionlint==1.7.12",
    "cargo-deny==0.19.0",
    "kubernetes-helm==4.2.0",
    "curl==8.23.0",
    "flux==2.8.8",
    "kustomize==5.8.1",
    "lua==5.1.5",  # The dialect of Argo CD's health checks.
    "nodejs==22.22.3",
    "prometheus==2.34.0",
    "shellcheck==0.11.0",
)

RELEASE_TOOLS = ("cosign==3.0.4", "kubernetes-helm==4.2.0", "syft==1.44.0")

TERRAFORM = ("terraform==1.15.5", "terraform-provider-aws==6.46.0")

SAM = "aws-sam-cli==1.170.0"

_OLDEST_PYTHON = (3, 10)
_ASSETS = ("etcd", "kube-apiserver", "kubectl")
_ASSETS_HINT = (
    "set KUBEBUILDER_ASSETS to a folder that holds etcd, kube-apiserver and kubectl "
    "(`setup-envtest use -p path` prints one), and kube-controller-manager if you have it"
)


def python() -> Path:
    """The virtual environment, with the packages of `requirements.txt`."""
    return _venv("venv", ["-r", SCRIPTS / "requirements.txt"])


def sam() -> Path:
    """For the benchmark."""
    return _venv("sam", [SAM])


def kubernetes(*, oldest: bool = False) -> Path:
    """etcd, kube-apiserver, kube-controller-manager, and unless `oldest` also kubectl."""
    if assets := os.environ.get("KUBEBUILDER_ASSETS"):
        folder = Path(assets).resolve()
        if missing := [name for name in _ASSETS if not (folder / name).is_file()]:
            raise Failure(f"{folder} has no {', '.join(missing)}: {_ASSETS_HINT}")
        return folder
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        raise Failure(f"the Kubernetes servers are installed on Linux x86-64 only: {_ASSETS_HINT}")
    name, specs = ("oldest-kubernetes", OLDEST_KUBERNETES) if oldest else ("kubernetes", KUBERNETES)
    return _conda(name, specs, f"or {_ASSETS_HINT}")


def test_tools() -> Path:
    """What the tests and the linters run, and the demo does without."""
    return _conda("tools", TEST_TOOLS, "and that these versions exist for this platform")


def release_tools() -> Path:
    """cosign, helm and syft."""
    return _conda("release", RELEASE_TOOLS, "and that these versions exist for this platform")


def terraform() -> Path:
    """For the benchmark. The AWS provider is in `../plugins`."""
    return _conda("terraform", TERRAFORM, "and that these versions exist for this platform")


def _venv(name: str, wanted: list[str | Path]) -> Path:
    def create(prefix: Path) -> None:
        if sys.version_info < _OLDEST_PYTHON:
            raise Failure(f"ministack needs Python 3.10 or later, not {platform.python_version()}")
        _run(
            [os.path.realpath(sys.executable), "-m", "venv", prefix],
            "cannot make a virtual environment; on Debian and Ubuntu, install python3-venv",
        )
        _run(
            [prefix / "bin/python", "-m", "pip", "install", "--quiet", *wanted],
            "cannot install the Python packages",
        )

    pins = "".join(part.read_text() for part in wanted if isinstance(part, Path)) or str(wanted)
    return _once(name, f"{sys.version_info[:2]}\n{pins}", create)


def _conda(name: str, specs: tuple[str, ...], hint: str) -> Path:
    interpreter = python() / "python"

    def create(prefix: Path) -> None:
        _run(
            [interpreter, "-m", "testbed.conda", prefix, *specs],
            f"cannot install {', '.join(specs)} from conda-forge; check the network, {hint}",
        )

    return _once(name, "\n".join(specs), create)


def _once(name: str, pins: str, create: Callable[[Path], None]) -> Path:
    prefix = HOME / name
    # Written last, so that an interrupted installation is redone. It holds the path because
    # neither kind of environment survives a move.
    stamp = prefix / ".installed"
    wanted = f"{prefix}\n{pins}\n"
    HOME.mkdir(parents=True, exist_ok=True)
    with (HOME / "install.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not stamp.is_file() or stamp.read_text() != wanted:
            note(f"Installing {prefix}")
            _claim(prefix)
            create(prefix)
            stamp.write_text(wanted)
    return prefix / "bin"


def _claim(prefix: Path) -> None:
    """Empties `prefix`, unless TESTBED_DIR points among the user's own files."""
    mark = prefix / ".testbed"
    if prefix.exists():
        if not mark.exists():
            raise Failure(f"{prefix} is in the way: remove it, or set TESTBED_DIR to a new folder")
        shutil.rmtree(prefix)
    prefix.mkdir()
    mark.touch()


def _run(command: list[str | Path], failure: str) -> None:
    done = subprocess.run(command, cwd=SCRIPTS, stdin=subprocess.DEVNULL, stdout=sys.stderr)
    if done.returncode != 0:
        raise Failure(failure)
