# An HTTP API over a DynamoDB table that ACK makes. The function's role may use that table alone.
apiVersion: dynamodb.services.k8s.aws/v1alpha1
kind: Table
metadata:
  name: notes
spec:
  tableName: notes
  billingMode: PAY_PER_REQUEST
  attributeDefinitions:
    - {attributeName: id, attributeType: S}
  keySchema:
    - {attributeName: id, keyType: HASH}
---
apiVersion: lambda-operator.dev/v1alpha1
kind: HTTPAPI
metadata:
  name: notes-api
spec:
  defaultRouteSettings: {throttlingRateLimit: 10, throttlingBurstLimit: 20}
---
apiVersion: lambda-operator.dev/v1alpha1
kind: LambdaFunction
metadata:
  name: notes-api
  annotations:
    lambda-operator.dev/source: src
spec:
  runtime: python3.13
  architectures: [arm64]
  handler: notes.handler
  timeout: 15
  references:
    - name: TABLE
      objectRef:
        apiVersion: dynamodb.services.k8s.aws/v1alpha1
        kind: Table
        name: notes
        fieldPath: status.ackResourceMetadata.arn
  managedRole:
    access:
      - {resource: $(refs.TABLE), allow: [read, write]}
  env:
    - {name: TABLE_ARN, value: $(refs.TABLE)}
  managedLogGroup: {retentionInDays: 30}
  aliases:
    - name: live
      # Anyone can call these routes. Give the API an authorizer before it holds anything of worth.
      httpRoutes:
        - {name: add, api: {name: notes-api}, routeKey: POST /notes, authorizationType: NONE}
        - {name: get, api: {name: notes-api}, routeKey: "GET /notes/{id}", authorizationType: NONE}
