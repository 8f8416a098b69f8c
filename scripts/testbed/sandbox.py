"""One run's temporary folder and servers."""

from __future__ import annotations

import contextlib
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from . import Failure, cli, environment, loopback
from .processes import Child

T = TypeVar("T")

_TAIL_LINES = 15


class Sandbox:
    """Leaving the `with` block stops every server and removes the folder.

    After an error the logs stay, and their ends are shown. `path` lists the folders that clients
    search first for programs, after `programs`.
    """

    def __init__(self, path: Sequence[Path]) -> None:
        self._servers: list[Child] = []
        self._folder = Path(tempfile.mkdtemp(prefix="lambda-operator-"))
        self.state = self._folder / "state"
        self.logs = self._folder / "logs"
        self.keep_logs = False
        self.state.mkdir()
        self.logs.mkdir()
        self.programs = self.state / "bin"
        self.programs.mkdir()
        self._path = [self.programs, *path]

        self.kubeconfig = self.state / "kubeconfig"
        self.aws_port = loopback.free_port()
        self.aws_url = f"http://{loopback.HOST}:{self.aws_port}"
        self._settings = environment.settings(self.state, self.kubeconfig, self.aws_url)
        # What a killed child leaves in its temporary folder goes when ours does.
        ours = {**self._settings, "TMPDIR": str(self.state)}
        self.client_env = environment.for_clients(ours, self._path)
        self.server_env = environment.for_servers(ours)

    def __enter__(self) -> Sandbox:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        cli.ignore_stop_signals()
        for server in reversed(self._servers):
            server.stop()
        failed = isinstance(error, Exception)
        keep = failed or self.keep_logs
        shutil.rmtree(self.state if keep else self._folder, ignore_errors=True)
        if failed:
            self._show_logs()
        if keep:
            cli.note(f"The servers' logs are in {self.logs}")
        if error is None:
            cli.heed_stop_signals()

    def start(self, command: Sequence[str | Path], env: Mapping[str, str] | None = None) -> Child:
        """Starts a server. It is stopped by SIGKILL, since its state is thrown away."""
        with (self.logs / f"{Path(command[0]).name}.log").open("ab") as log:
            server = Child(command, env or self.server_env, stdout=log, stderr=log)
        self._servers.append(server)
        return server

    def process_ids(self) -> list[int]:
        return [server.pid for server in self._servers]

    def check(self) -> None:
        """Fails if a server has died."""
        for server in self._servers:
            server.check()

    def wait_for(self, what: str, probe: Callable[[], T | None], seconds: float = 120) -> T:
        """Returns the first true value of `probe`. Fails at the deadline, or if a server dies."""
        deadline = time.monotonic() + seconds
        while True:
            self.check()
            if found := probe():
                return found
            if time.monotonic() > deadline:
                raise Failure(f"waited {seconds:g} s in vain for {what}")
            time.sleep(0.2)

    def exports(self) -> str:
        """Shell lines that point another terminal at this sandbox."""
        return environment.as_shell(self._settings, self._path)

    @contextlib.contextmanager
    def exported_to(self, file: Path) -> Iterator[None]:
        """Has those lines in `file` for as long as the block lasts."""
        file.write_text(self.exports())
        try:
            yield
        finally:
            # A later sandbox may have taken the file over.
            with contextlib.suppress(FileNotFoundError):
                if file.read_text() == self.exports():
                    file.unlink()

    def stay(self) -> None:
        """Returns on a stop signal."""
        with contextlib.suppress(cli.Interrupted):
            while True:
                self.check()
                time.sleep(1)

    def _show_logs(self) -> None:
        for name in dict.fromkeys(server.name for server in self._servers):
            lines = (self.logs / f"{name}.log").read_text(errors="replace").splitlines()
            cli.note("\n".join([f"--- the end of {name}.log", *lines[-_TAIL_LINES:]]))
