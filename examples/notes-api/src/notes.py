"""Keeps notes in a table. boto3 comes with Lambda's runtime."""

import base64
import json
import os
from typing import Any

import boto3
import shortuuid

table = boto3.resource("dynamodb").Table(os.environ["TABLE_ARN"].rpartition("/")[2])


def handler(event: dict[str, Any], _context: object) -> dict[str, Any]:
    if event["routeKey"] == "POST /notes":
        return add(event)
    note = table.get_item(Key={"id": event["pathParameters"]["id"]}, ConsistentRead=True).get(
        "Item"
    )
    return reply(200, note) if note else reply(404, {"error": "there is no such note"})


def add(event: dict[str, Any]) -> dict[str, Any]:
    text = event.get("body") or ""
    if event.get("isBase64Encoded"):
        text = base64.b64decode(text).decode(errors="replace")
    if not 0 < len(text) <= 10_000:
        return reply(400, {"error": "send the note as the body, with up to 10,000 characters"})
    note = {"id": shortuuid.uuid(), "text": text}
    table.put_item(Item=note)
    return reply(201, note)


def reply(status: int, body: dict[str, str]) -> dict[str, Any]:
    headers = {"content-type": "application/json"}
    return {"statusCode": status, "headers": headers, "body": json.dumps(body, sort_keys=True)}
