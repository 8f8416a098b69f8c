"""The part of `scripts/demo` that runs in the virtual environment."""

from __future__ import annotations

import sys

from . import cargo, cli, install, stage
from .narrator import heading
from .story import Story


def main() -> int:
    with stage.running(cargo.build("lambda-operator")) as sandbox:
        Story(sandbox).tell()
        heading("Every step passed")
        if "--stay" in sys.argv:
            stage.stay(sandbox, install.HOME / "env")
    return 0


if __name__ == "__main__":
    cli.run(main)
