{{- if .Values.prometheusRule.enabled }}
{{- $ours := printf `job="%s",namespace="%s"` (include "lambda-operator.name" .) .Release.Namespace }}
{{- $stalls := "InvalidSpec|NotOwned|NotAllowed|LocationChanged|CreateFailed|RolledBack|ProgressDeadlineExceeded" }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "lambda-operator.metadata" (list . .Values.prometheusRule) | nindent 2 }}
spec:
  groups:
    - name: lambda-operator
      rules:
        - alert: LambdaOperatorHasNoLeader
          expr: absent(lambda_operator_leader{ {{- $ours -}} } == 1)
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: No process is at work, so statuses are going stale and edits are not deployed.
        - alert: LambdaOperatorObjectsStalled
          expr: sum by (kind, reason) (lambda_operator_objects{ {{- $ours }},reason=~"{{ $stalls }}"}) > 0
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: Objects are stalled, and need a person. kubectl get lambda -A -o wide says why.
        - alert: LambdaOperatorObjectsNotReady
          expr: sum by (kind, reason) (lambda_operator_objects{ {{- $ours }},ready!="True",reason!~"Suspended|Progressing|AwaitingPromotion|InsufficientData|{{ $stalls }}"}) > 0
          for: 30m
          labels: {severity: warning}
          annotations:
            summary: Objects have been waiting or retrying for half an hour.
        - alert: LambdaOperatorRolledBack
          expr: sum by (cause) (increase(lambda_operator_rollbacks_total{ {{- $ours }},cause!="request"}[10m])) > 0
          labels: {severity: warning}
          annotations:
            summary: A new version was rejected, and its alias is on the one before. kubectl get lfn -A -o wide says why.
        - alert: LambdaOperatorCanaryUnguarded
          expr: sum(lambda_operator_canaries{ {{- $ours }},state="unguarded"}) > 0
          for: 2m
          labels: {severity: critical}
          annotations:
            summary: A new version has traffic, and nothing would roll it back. The Event CanaryUnguarded says which and why.
        - alert: LambdaOperatorCanaryLacksData
          expr: sum(lambda_operator_canaries{ {{- $ours }},state="insufficient_data"}) > 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: A rollout is held, as its version has had too few invocations to be judged. Send traffic, or promote it.
        - alert: LambdaOperatorAWSCallsFailing
          expr: >-
            sum(rate(lambda_operator_aws_calls_total{ {{- $ours }},result=~"denied|expired|server_error|no_answer"}[10m]))
            / sum(rate(lambda_operator_aws_calls_total{ {{- $ours -}} }[10m])) > 0.25
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: Over a quarter of the calls to AWS fail. Check the credentials and the network.
        - alert: LambdaOperatorThrottled
          expr: sum(rate(lambda_operator_aws_throttles_total{ {{- $ours -}} }[10m])) > 0.1
          for: 30m
          labels: {severity: warning}
          annotations:
            summary: AWS keeps throttling the operator, so deployments are slow.
        - alert: LambdaOperatorNoticesUnread
          expr: sum(lambda_operator_notice_queues{ {{- $ours }},state="failing"}) > 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: A queue of notices cannot be read, so changes in AWS are found late. The log says which and why.
{{- end }}
