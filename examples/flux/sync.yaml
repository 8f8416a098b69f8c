# The operator, from a copy of this project in your own Git repository.
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: lambda-operator
  namespace: flux-system
spec:
  url: https://git.example.com/platform/lambda-operator.git
  ref: {branch: main}
  interval: 10m
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: lambda-operator
  namespace: flux-system
spec:
  releaseName: lambda-operator
  targetNamespace: lambda-operator
  install: {createNamespace: true}
  interval: 1h
  chart:
    spec:
      chart: charts/lambda-operator
      reconcileStrategy: Revision
      sourceRef: {kind: GitRepository, name: lambda-operator}
  values:
    image: {repository: 111122223333.dkr.ecr.eu-west-1.amazonaws.com/lambda-operator}
    aws: {region: eu-west-1}
    clusterId: production
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: shop
  namespace: flux-system
spec:
  url: https://git.example.com/shop/deploy.git
  ref: {branch: main}
  interval: 1m
---
# A team's functions. With wait, this is Ready only when AWS runs them.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: shop
  namespace: flux-system
spec:
  sourceRef: {kind: GitRepository, name: shop}
  path: functions
  targetNamespace: shop
  prune: true
  wait: true
  # A function in a VPC can take minutes.
  timeout: 10m
  interval: 10m
  retryInterval: 1m
