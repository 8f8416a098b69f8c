"""The scenarios for SNS. Importing a module registers those in it."""

from . import attributes, subscriptions  # noqa: F401
