apiVersion: v2
name: lambda-operator
description: Keeps AWS Lambda functions equal to LambdaFunction objects
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
keywords: [aws, lambda, operator, gitops]
