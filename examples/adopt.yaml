# Takes over a function that exists, without changing it. Until the spec matches,
# status.pendingChanges lists what differs. A CI job goes on deploying its code.
apiVersion: lambda-operator.dev/v1alpha1
kind: LambdaFunction
metadata:
  name: legacy-reports
spec:
  adoptionPolicy: IfMatching
  deletionPolicy: Retain
  ignoreChanges: [code]
  role: arn:aws:iam::111122223333:role/legacy
  runtime: python3.13
  handler: app.handler
  timeout: 60
