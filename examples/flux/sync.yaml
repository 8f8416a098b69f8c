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
apiVersion: v1
kind: Namespace
metadata:
  name: shop
---
# It is in the team's namespace, because code.sourceRef can name a source only there.
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: shop
  namespace: shop
spec:
  url: https://git.example.com/shop/deploy.git
  ref: {branch: main}
  interval: 1m
  # Without this, Flux leaves images and archives out of the functions' folders.
  ignore: |
    !*.png
    !*.jpg
    !*.jpeg
    !*.gif
    !*.zip
    !*.tar.gz
---
# A team's functions. With wait, this is Ready only when AWS runs them.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: shop
  namespace: shop
spec:
  sourceRef: {kind: GitRepository, name: shop}
  path: deploy
  targetNamespace: shop
  prune: true
  wait: true
  # It must hold all the pauses of a rollout, and a function in a VPC can take minutes.
  timeout: 30m
  interval: 10m
  retryInterval: 1m
