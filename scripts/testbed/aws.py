"""A function as AWS shows it, through a client that shares nothing with the operator's."""

from __future__ import annotations

import io
import json
import zipfile
from typing import Any

import boto3

from . import Failure
from .environment import REGION


class Function:
    def __init__(self, endpoint: str, name: str) -> None:
        self._name = name
        self._client = boto3.client("lambda", endpoint_url=endpoint, region_name=REGION)

    def exists(self) -> bool:
        return self._configuration() is not None

    def running_digest(self) -> str | None:
        """`CodeSha256`, unless the function is absent or in the middle of an update."""
        live = self._configuration()
        if live and (live["State"], live["LastUpdateStatus"]) == ("Active", "Successful"):
            return str(live["CodeSha256"])
        return None

    def invoke(self, event: object) -> object:
        reply = self._client.invoke(FunctionName=self._name, Payload=json.dumps(event))
        payload = reply["Payload"].read().decode()
        if "FunctionError" in reply:
            raise Failure(f"{self._name} failed: {payload}")
        return json.loads(payload)

    def replace_code(self, files: dict[str, str]) -> str:
        """Uploads a zip of `files`, and returns its digest."""
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as writer:
            for path, text in files.items():
                writer.writestr(path, text)
        reply = self._client.update_function_code(
            FunctionName=self._name, ZipFile=archive.getvalue()
        )
        return str(reply["CodeSha256"])

    def _configuration(self) -> dict[str, Any] | None:
        try:
            return dict(self._client.get_function_configuration(FunctionName=self._name))
        except self._client.exceptions.ResourceNotFoundException:
            return None
