"""The manifest by which krew installs a release as `kubectl lambda`."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path

_DESCRIPTION = """\
Packages AWS Lambda functions, shows what each serves, follows its logs, invokes
it, and promotes or rolls back its releases. The functions are the objects of
lambda-operator, which must be installed in the cluster.
"""
_CAVEATS = """\
For completion, link the plugin into your PATH as kubectl_complete-lambda.
"""


def manifest(dist: Path, version: str, downloads: str) -> str:
    """It has a platform for each archive in `dist`. JSON is YAML too."""
    downloads = downloads.rstrip("/")
    platforms = []
    for archive in sorted(dist.glob(f"lambda-operator_{version}_*.tar.gz")):
        system, cpu = archive.name.removesuffix(".tar.gz").split("_")[-2:]
        platforms.append(
            {
                "selector": {"matchLabels": {"os": system, "arch": cpu}},
                "uri": f"{downloads}/{archive.name}",
                "sha256": hashlib.sha256(archive.read_bytes()).hexdigest(),
                "bin": "lambda-operator",
            }
        )
    plugin = {
        "apiVersion": "krew.googlecontainertools.github.com/v1alpha2",
        "kind": "Plugin",
        "metadata": {"name": "lambda"},
        "spec": {
            "version": f"v{version}",
            "homepage": downloads.partition("/releases/")[0],
            "shortDescription": "Package, watch and steer AWS Lambda functions",
            "description": _DESCRIPTION,
            "caveats": _CAVEATS,
            "platforms": platforms,
        },
    }
    return json.dumps(plugin, indent=2) + "\n"
