"""Runs pip as if on the function's platform: python3 pip_for_target.py MARKERS-AS-JSON ARGS...

pip's own flags choose wheels for another platform. But it still judges a marker such as
`python_version < "3.13"` by the machine that it runs on, and so leaves out what Lambda would need.
"""

from __future__ import annotations

import importlib
import json
import runpy
import sys

markers = vars(importlib.import_module("pip._vendor.packaging.markers"))
environment: dict[str, str] = {**markers["default_environment"](), **json.loads(sys.argv.pop(1))}
markers["default_environment"] = environment.copy
runpy.run_module("pip", run_name="__main__", alter_sys=True)
