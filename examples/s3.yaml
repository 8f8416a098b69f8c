# A zip in S3, in a VPC, with settings from a ConfigMap. A new object under the same key is
# deployed at the next check.
apiVersion: v1
kind: ConfigMap
metadata:
  name: shop
data:
  STAGE: production
---
apiVersion: lambda-operator.dev/v1alpha1
kind: LambdaFunction
metadata:
  name: orders
spec:
  functionName: shop-orders
  role: arn:aws:iam::111122223333:role/orders
  runtime: provided.al2023
  handler: bootstrap
  architectures: [arm64]
  memorySize: 512
  timeout: 30
  code:
    s3: {bucket: shop-artifacts, key: orders.zip}
  envFrom:
    - configMapRef: {name: shop}
  layers:
    - arn: arn:aws:lambda:eu-west-1:111122223333:layer:telemetry:1
  vpcConfig:
    subnetIds: [subnet-0123456789abcdef0]
    securityGroupIds: [sg-0123456789abcdef0]
  loggingConfig: {logFormat: JSON}
  reservedConcurrentExecutions: 50
  tags: {team: shop}
