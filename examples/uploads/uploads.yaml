# Turns each CSV file that is put under incoming/ into JSON under converted/. The bucket is yours to
# make, and its name is in the ConfigMap.
apiVersion: v1
kind: ConfigMap
metadata:
  name: uploads
data:
  bucket: example-uploads
---
apiVersion: lambda-operator.dev/v1alpha1
kind: LambdaFunction
metadata:
  name: uploads
  annotations:
    lambda-operator.dev/source: src
spec:
  runtime: nodejs22.x
  architectures: [arm64]
  handler: index.handler
  memorySize: 512
  timeout: 60
  references:
    - name: BUCKET
      objectRef: {apiVersion: v1, kind: ConfigMap, name: uploads, fieldPath: data.bucket}
  managedRole:
    access:
      - {resource: "arn:$(aws.partition):s3:::$(refs.BUCKET)/incoming/", allow: [read]}
      - {resource: "arn:$(aws.partition):s3:::$(refs.BUCKET)/converted/", allow: [write]}
  managedLogGroup: {retentionInDays: 30}
  aliases:
    - name: live
      # The prefix keeps the function's own output from running it again.
      s3Notifications:
        - name: incoming
          bucket: $(refs.BUCKET)
          events: ["s3:ObjectCreated:*"]
          prefix: incoming/
          suffix: .csv
