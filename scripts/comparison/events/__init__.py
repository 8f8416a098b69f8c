"""The scenarios for EventBridge. Importing a module registers those in it."""

from . import rules, targets  # noqa: F401
