# Inline code, with a variable from a Secret. The function waits until the Secret exists:
#   kubectl create secret generic hello --from-literal=greeting=Hello
# Its role is made for it, which needs the operator's --role-boundary.
apiVersion: lambda-operator.dev/v1alpha1
kind: LambdaFunction
metadata:
  name: hello
spec:
  managedRole: {}
  runtime: python3.13
  handler: app.handler
  code:
    inline:
      app.py: |
        import os

        def handler(event, context):
            return f"{os.environ['GREETING']}, {event.get('name', 'stranger')}!"
  env:
    - name: GREETING
      valueFrom:
        secretKeyRef: {name: hello, key: greeting}
