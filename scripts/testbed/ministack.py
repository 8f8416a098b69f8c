"""ministack: an emulator of AWS that really runs functions, but is lax where AWS is strict."""

from __future__ import annotations

from pathlib import Path

from .environment import REGION
from .loopback import HOST, answers
from .sandbox import Sandbox

ACCOUNT = "111122223333"


def start(sandbox: Sandbox, programs: Path) -> None:
    """Returns when it answers at `sandbox.aws_url`."""
    state = sandbox.state / "ministack"
    settings = {
        "BIND_HOST": HOST,
        "GATEWAY_PORT": str(sandbox.aws_port),
        # Only a name for its URLs. curl takes every name under it for loopback.
        "MINISTACK_HOST": "localhost",
        "MINISTACK_ACCOUNT_ID": ACCOUNT,
        "MINISTACK_REGION": REGION,
        "STATE_DIR": str(state),
        "S3_DATA_DIR": str(state / "s3"),
        "LAMBDA_EXECUTOR": "local",
        # These two would listen on ports of their own.
        "IOT_MTLS_ENABLED": "0",
        "SFTP_ENABLED": "0",
        # It removes containers that it takes for its own from any Docker engine that it finds.
        "DOCKER_HOST": f"unix://{state}/no-docker.sock",
    }
    sandbox.start([programs / "ministack"], {**sandbox.server_env, **settings})
    sandbox.wait_for("ministack", lambda: answers(f"{sandbox.aws_url}/_ministack/health"))
