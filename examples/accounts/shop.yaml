# A platform team writes the account; the shop team names it.
apiVersion: lambda-operator.dev/v1alpha1
kind: AWSAccount
metadata:
  name: shop-production
spec:
  roleArn: arn:aws:iam::444455556666:role/lambda-operator-shop
  externalId: production-cluster
  region: eu-central-1
  grants:
    - namespaces: [shop, shop-*]
      executionRoles: ["arn:aws:iam::444455556666:role/shop-*"]
      functionNames: [shop-*]
      layerNames: [shop-*]
---
apiVersion: lambda-operator.dev/v1alpha1
kind: LambdaFunction
metadata:
  name: shop-greeter
spec:
  accountRef: {name: shop-production}
  role: arn:aws:iam::444455556666:role/shop-greeter
  runtime: python3.13
  handler: app.handler
  code:
    inline:
      app.py: |
        def handler(event, context):
            return "welcome"
