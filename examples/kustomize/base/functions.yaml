apiVersion: lambda-operator.dev/v1alpha1
kind: LambdaFunction
metadata: {name: cart}
spec:
  role: arn:aws:iam::111122223333:role/cart
  runtime: nodejs22.x
  handler: index.handler
  code:
    configMap: {name: cart-code}
  envFrom:
    - configMapRef: {name: shop-settings}
  env:
    - {name: STAGE, value: development}
    - name: PAYMENTS_TOKEN
      valueFrom: {secretKeyRef: {name: payments, key: token}}
  aliases:
    - name: live
      url: {authType: AWS_IAM}
    - name: preview
---
apiVersion: lambda-operator.dev/v1alpha1
kind: LambdaFunction
metadata: {name: search}
spec:
  role: arn:aws:iam::111122223333:role/search
  code:
    image: {uri: "111122223333.dkr.ecr.eu-west-1.amazonaws.com/search:main"}
