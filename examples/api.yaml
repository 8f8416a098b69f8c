# One object for a function and all that calls it. Each change of code, settings or the layer is
# published as a version, and the alias follows.
apiVersion: lambda-operator.dev/v1alpha1
kind: LambdaLayer
metadata:
  name: helpers
spec:
  compatibleRuntimes: [python3.13]
  code:
    inline:
      python/helpers.py: |
        def answer(body):
            return {"statusCode": 200, "body": body}
---
apiVersion: lambda-operator.dev/v1alpha1
kind: LambdaFunction
metadata:
  name: api
spec:
  role: arn:aws:iam::111122223333:role/api
  runtime: python3.13
  handler: app.handler
  code:
    inline:
      app.py: |
        from helpers import answer

        def handler(event, context):
            return answer("ok")
  layers:
    - name: helpers
  managedLogGroup: {retentionInDays: 30}
  versionHistoryLimit: 10
  aliases:
    - name: live
      url:
        authType: NONE
        cors: {allowOrigins: ["https://shop.example"]}
      permissions:
        - principal: cognito-idp.amazonaws.com
          sourceArn: arn:aws:cognito-idp:eu-west-1:111122223333:userpool/eu-west-1_a1b2c3
      eventSources:
        - name: jobs
          eventSourceArn: arn:aws:sqs:eu-west-1:111122223333:jobs
          batchSize: 5
      eventInvokeConfig:
        maximumRetryAttempts: 1
        destinationConfig:
          onFailure: {destination: "arn:aws:sqs:eu-west-1:111122223333:failed-events"}
