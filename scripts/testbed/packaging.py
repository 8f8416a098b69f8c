"""Times `package` beside `sam build` and `sam package`, on the same folders and the same S3."""

from __future__ import annotations

import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from . import ROOT, Failure, cargo, cli, install, ministack
from .aws import create_bucket
from .sandbox import Sandbox

# SAM needs the function's own Python on this machine.
_PYTHON = f"python3.{sys.version_info.minor}"
_SMALL = (
    "certifi==2026.10.19.post1 charset-normalizer==3.5.3 idna==3.22 requests==2.34.2 urllib3==2.8.1"
)
_LARGE = (
    "numpy==2.2.6 pandas==2.3.2 python-dateutil==2.9.0.post0 pytz==2026.6 six==1.17.0 "
    "tzdata==2026.6"
)
_UNCHANGED_RUNS = 3

Command = Sequence[str | Path]


@dataclass
class Case:
    title: str
    count: int
    runtime: str
    fill: Callable[[Path], object]


def _python(requirements: str) -> Callable[[Path], None]:
    def fill(folder: Path) -> None:
        (folder / "index.py").write_text(f"def handler(event, context):\n    '{folder.name}'\n")
        (folder / "requirements.txt").write_text(requirements.replace(" ", "\n"))

    return fill


def _node(folder: Path) -> None:
    shutil.copytree(ROOT / "examples/uploads/src", folder, dirs_exist_ok=True)
    package = json.loads((folder / "package.json").read_text())
    # SAM packs the project, for which it needs a version.
    (folder / "package.json").write_text(json.dumps({**package, "version": "1.0.0"}))
    (folder / "name.txt").write_text(folder.name)


def _noise(folder: Path) -> None:
    _python("")(folder)
    noise = random.Random(17)
    for number in range(240):
        (folder / f"{number}.bin").write_bytes(noise.randbytes(1 << 20))


_CASES = (
    Case("50 Python functions with requests", 50, _PYTHON, _python(_SMALL)),
    Case("One with pandas", 1, _PYTHON, _python(_LARGE)),
    Case("10 Node functions with the S3 client", 10, "nodejs22.x", _node),
    Case("One of 240 MiB that does not compress", 1, _PYTHON, _noise),
)


def _write(case: Case, folder: Path) -> None:
    """Writes the folders, our manifests and SAM's template."""
    objects, resources = [], {}
    for name in (f"f{number}" for number in range(case.count)):
        (folder / name).mkdir()
        case.fill(folder / name)
        metadata = {"name": name, "annotations": {"lambda-operator.dev/source": name}}
        spec = {"runtime": case.runtime, "handler": "index.handler"}
        kind = {"apiVersion": "lambda-operator.dev/v1alpha1", "kind": "LambdaFunction"}
        objects.append({**kind, "metadata": metadata, "spec": spec})
        properties = {"Runtime": case.runtime, "Handler": "index.handler", "CodeUri": name}
        resources[name] = {"Type": "AWS::Serverless::Function", "Properties": properties}
    (folder / "functions.json").write_text(json.dumps(objects))
    template = {"Transform": "AWS::Serverless-2016-10-31", "Resources": resources}
    (folder / "template.yaml").write_text(json.dumps(template))


def _time(commands: Sequence[Command], folder: Path, env: dict[str, str]) -> tuple[float, int]:
    """Returns the seconds, and the MiB of the largest single process."""
    began, peak = time.monotonic(), 0
    for command in commands:
        with tempfile.TemporaryFile() as log:
            child = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
            _, status, usage = os.wait4(child.pid, 0)
            if status:
                log.seek(0)
                raise Failure(
                    f"{command[1]} failed:\n{log.read()[-2000:].decode(errors='replace')}"
                )
            peak = max(peak, usage.ru_maxrss >> 10)
    return time.monotonic() - began, peak


def _measure(case: Case, commands: Sequence[Command], path: list[Path]) -> str:
    """Each tool starts with an empty bucket and with no cache, not even one of downloads."""
    with Sandbox([]) as sandbox:
        ministack.start(sandbox, install.python())
        # boto3 runs in this process, and reads its environment.
        os.environ.clear()
        os.environ.update(sandbox.client_env)
        create_bucket(sandbox.aws_url, "zips")
        folder, cache = sandbox.state / "app", sandbox.state / "cache"
        folder.mkdir()
        _write(case, folder)
        env = {
            **sandbox.client_env,
            "PATH": os.pathsep.join([*map(str, path), os.defpath]),
            "SAM_CLI_TELEMETRY": "0",
            "XDG_CACHE_HOME": str(cache),
            "npm_config_cache": str(cache / "npm"),
        }
        cold, peak = _time(commands, folder, env)
        unchanged = statistics.median(
            _time(commands, folder, env)[0] for _ in range(_UNCHANGED_RUNS)
        )
    return f"cold {cold:.1f} s, unchanged {unchanged:.2f} s, {peak} MiB"


def main() -> int:
    program = cargo.build("lambda-operator", "--release")
    sam, node = install.sam(), install.test_tools()
    ours: list[Command] = [[program, "package", "-f", "functions.json", "--bucket", "zips"]]
    theirs: list[Command] = [
        [sam / "sam", "build", "--cached", "--parallel"],
        [sam / "sam", "package", "--s3-bucket", "zips"],
    ]
    # SAM's environment has pip and no uv.
    tools = [("uv", ours, install.python()), ("pip", ours, sam), ("SAM", theirs, sam)]
    for case in _CASES:
        for name, commands, python in tools:
            print(f"{case.title}, {name}: {_measure(case, commands, [python, node])}", flush=True)
    return 0


if __name__ == "__main__":
    cli.run(main)
