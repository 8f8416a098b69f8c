# A small application: an HTTP API and a nightly job. It needs --allow-triggers and --role-boundary.
apiVersion: lambda-operator.dev/v1alpha1
kind: HTTPAPI
metadata:
  name: notes
spec:
  defaultRouteSettings: {throttlingRateLimit: 100, throttlingBurstLimit: 200}
---
apiVersion: lambda-operator.dev/v1alpha1
kind: LambdaFunction
metadata:
  name: notes
spec:
  managedRole: {}
  runtime: python3.13
  handler: app.handler
  code:
    inline:
      app.py: |
        def handler(event, context):
            if event.get("job") == "tidy":
                return "tidied"
            return {"statusCode": 200, "body": "note " + event["pathParameters"]["id"]}
  aliases:
    - name: live
      httpRoutes:
        - name: get
          api: {name: notes}
          routeKey: GET /notes/{id}
          authorizationType: NONE
      schedules:
        - name: nightly
          scheduleExpression: cron(0 3 * * ? *)
          scheduleExpressionTimezone: Europe/Oslo
          input: '{"job": "tidy"}'
