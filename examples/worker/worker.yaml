# A worker that takes orders from a queue, and a job that sums up each day's. They share one folder,
# which is built once. The queue and the bucket are yours to make.
apiVersion: v1
kind: ConfigMap
metadata:
  name: orders
data:
  queue: example-orders
  bucket: example-orders
---
apiVersion: lambda-operator.dev/v1alpha1
kind: LambdaFunction
metadata:
  name: orders-worker
  annotations:
    lambda-operator.dev/source: src
spec:
  runtime: python3.13
  handler: orders.take
  # The queue's visibility time-out should be six times this.
  timeout: 20
  references:
    - name: QUEUE
      objectRef: {apiVersion: v1, kind: ConfigMap, name: orders, fieldPath: data.queue}
    - name: BUCKET
      objectRef: {apiVersion: v1, kind: ConfigMap, name: orders, fieldPath: data.bucket}
  # The right to read the queue follows from the event source.
  managedRole:
    access:
      - {resource: "arn:$(aws.partition):s3:::$(refs.BUCKET)/orders/", allow: [write]}
  env:
    - {name: BUCKET, value: $(refs.BUCKET)}
  aliases:
    - name: live
      eventSources:
        - name: orders
          eventSourceArn: arn:$(aws.partition):sqs:$(aws.region):$(aws.accountId):$(refs.QUEUE)
          functionResponseTypes: [ReportBatchItemFailures]
---
apiVersion: lambda-operator.dev/v1alpha1
kind: LambdaFunction
metadata:
  name: orders-report
  annotations:
    lambda-operator.dev/source: src
spec:
  runtime: python3.13
  handler: orders.report
  timeout: 300
  references:
    - name: BUCKET
      objectRef: {apiVersion: v1, kind: ConfigMap, name: orders, fieldPath: data.bucket}
  managedRole:
    access:
      - {resource: "arn:$(aws.partition):s3:::$(refs.BUCKET)/orders/", allow: [read]}
      - {resource: "arn:$(aws.partition):s3:::$(refs.BUCKET)/reports/", allow: [write]}
  env:
    - {name: BUCKET, value: $(refs.BUCKET)}
  aliases:
    - name: live
      schedules:
        - {name: nightly, scheduleExpression: "cron(0 3 * * ? *)"}
