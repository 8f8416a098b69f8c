# Each new version is invoked once, then gets 10% and 50% of the traffic, then all. If the alarm
# rings on the way, all traffic goes back. In production, pauses are minutes long.
apiVersion: lambda-operator.dev/v1alpha1
kind: LambdaFunction
metadata:
  name: checkout
spec:
  role: arn:aws:iam::$(aws.accountId):role/checkout
  runtime: python3.13
  handler: app.handler
  code:
    inline:
      app.py: |
        def handler(event, context):
            return "first"
  aliases:
    - name: live
      rollout:
        smokeTest: {payload: '{"ping": true}'}
        steps:
          - {percent: 10, pause: 4s}
          - {percent: 50, pause: 4s}
        alarms: [checkout-errors]
  outputs: {configMapName: checkout}
