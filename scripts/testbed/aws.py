"""What the demo makes as AWS shows it, through a client that is not the operator's."""

from __future__ import annotations

import io
import json
import zipfile
from typing import Any

import boto3

from . import Failure
from .environment import REGION


def create_bucket(endpoint: str, name: str) -> None:
    s3 = boto3.client("s3", endpoint_url=endpoint, region_name=REGION)
    s3.create_bucket(Bucket=name, CreateBucketConfiguration={"LocationConstraint": REGION})


class Function:
    def __init__(self, endpoint: str, name: str) -> None:
        self._name = name
        self._client = boto3.client("lambda", endpoint_url=endpoint, region_name=REGION)

    def exists(self) -> bool:
        return self._configuration() is not None

    def role(self) -> str:
        return str(self._client.get_function_configuration(FunctionName=self._name)["Role"])

    def running_digest(self) -> str | None:
        """`CodeSha256`, unless the function is absent or in the middle of an update."""
        live = self._configuration()
        if live and (live["State"], live["LastUpdateStatus"]) == ("Active", "Successful"):
            return str(live["CodeSha256"])
        return None

    def traffic(self, alias: str) -> tuple[str, dict[str, float]]:
        """The alias's version, and the share of any other."""
        found = self._client.get_alias(FunctionName=self._name, Name=alias)
        routing = found.get("RoutingConfig") or {}
        return found["FunctionVersion"], routing.get("AdditionalVersionWeights") or {}

    def invoke(self, event: object, qualifier: str = "$LATEST") -> object:
        reply = self._client.invoke(
            FunctionName=self._name, Qualifier=qualifier, Payload=json.dumps(event)
        )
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


class Iam:
    def __init__(self, endpoint: str) -> None:
        self._client = boto3.client("iam", endpoint_url=endpoint, region_name=REGION)
        sts = boto3.client("sts", endpoint_url=endpoint, region_name=REGION)
        self.account = str(sts.get_caller_identity()["Account"])

    def create_policy(self, name: str, document: str) -> str:
        """Returns its ARN."""
        reply = self._client.create_policy(PolicyName=name, PolicyDocument=document)
        return str(reply["Policy"]["Arn"])

    def has_role(self, arn: str) -> bool:
        return any(role["Arn"] == arn for role in self._client.list_roles()["Roles"])

    def actions_of(self, arn: str) -> list[str]:
        """The actions in the inline policy of a managed role."""
        name = arn.rsplit("/", 1)[-1]
        policy = self._client.get_role_policy(RoleName=name, PolicyName="lambda-operator")
        statements = policy["PolicyDocument"]["Statement"]
        return sorted({action for statement in statements for action in statement["Action"]})


class Triggers:
    def __init__(self, endpoint: str) -> None:
        self._scheduler = boto3.client("scheduler", endpoint_url=endpoint, region_name=REGION)
        self._gateway = boto3.client("apigatewayv2", endpoint_url=endpoint, region_name=REGION)

    def schedules(self) -> list[dict[str, Any]]:
        listed = self._scheduler.list_schedules()["Schedules"]
        return [dict(self._scheduler.get_schedule(Name=each["Name"])) for each in listed]

    def api_ids(self) -> list[str]:
        return [api["ApiId"] for api in self._gateway.get_apis()["Items"]]


class Alarm:
    def __init__(self, endpoint: str, name: str) -> None:
        self._name = name
        self._client = boto3.client("cloudwatch", endpoint_url=endpoint, region_name=REGION)
        self._client.put_metric_alarm(
            AlarmName=name,
            Namespace="AWS/Lambda",
            MetricName="Errors",
            Statistic="Sum",
            Period=60,
            EvaluationPeriods=1,
            Threshold=0,
            ComparisonOperator="GreaterThanThreshold",
        )

    def ring(self) -> None:
        self._client.set_alarm_state(AlarmName=self._name, StateValue="ALARM", StateReason="demo")
