"""The scenarios for IAM. Importing a module registers those in it."""

from . import policies, roles, tags  # noqa: F401
