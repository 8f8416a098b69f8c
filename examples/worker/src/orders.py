"""Stores each order by its day, and sums a day up. boto3 comes with Lambda's runtime."""

import json
import os
from datetime import datetime, timedelta, timezone
from typing import Any

import boto3
from dateutil.parser import isoparse

bucket = boto3.resource("s3").Bucket(os.environ["BUCKET"])


def take(event: dict[str, Any], _context: object) -> dict[str, Any]:
    """A message that fails goes back to the queue alone. One that comes twice is stored once."""
    failed = []
    for message in event["Records"]:
        try:
            order = json.loads(message["body"])
            day = isoparse(order["at"]).astimezone(timezone.utc).date()
            key = f"orders/{day}/{int(order['id'])}.json"
            bucket.put_object(Key=key, Body=json.dumps({"cents": int(order["cents"])}))
        except (KeyError, TypeError, ValueError) as error:
            print(f"message {message['messageId']} is no order: {error!r}")
            failed.append({"itemIdentifier": message["messageId"]})
    return {"batchItemFailures": failed}


def report(event: dict[str, Any], _context: object) -> dict[str, Any]:
    """Sums up yesterday, or the event's `day`."""
    day = event.get("day") or str(datetime.now(timezone.utc).date() - timedelta(days=1))
    files = bucket.objects.filter(Prefix=f"orders/{day}/")
    amounts = [json.load(file.get()["Body"])["cents"] for file in files]
    summary = {"day": day, "orders": len(amounts), "cents": sum(amounts)}
    bucket.put_object(Key=f"reports/{day}.json", Body=json.dumps(summary))
    return summary
