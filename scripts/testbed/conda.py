"""`python -m testbed.conda PREFIX SPEC...` installs conda-forge packages, without conda."""

from __future__ import annotations

import asyncio
import sys
import tempfile
from pathlib import Path

import rattler


async def install(prefix: Path, specs: list[str]) -> None:
    # Beside the prefix, so that files are hard-linked out of it rather than copied.
    with tempfile.TemporaryDirectory(prefix="download-", dir=prefix.parent) as cache:
        records = await rattler.solve(
            ["conda-forge"],
            specs,
            gateway=rattler.Gateway(cache_dir=Path(cache, "index")),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(
            records, prefix, cache_dir=Path(cache, "packages"), show_progress=False
        )


if __name__ == "__main__":
    asyncio.run(install(Path(sys.argv[1]), sys.argv[2:]))
