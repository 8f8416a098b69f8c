"""The scenarios for S3. Importing a module registers those in it."""

from . import notifications  # noqa: F401
