# The operator, from a copy of this project in your own Git repository.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: lambda-operator
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/lambda-operator.git
    targetRevision: main
    path: charts/lambda-operator
    helm:
      valuesObject:
        image: {repository: 111122223333.dkr.ecr.eu-west-1.amazonaws.com/lambda-operator}
        aws: {region: eu-west-1}
        clusterId: production
  destination: {server: "https://kubernetes.default.svc", namespace: lambda-operator}
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [CreateNamespace=true, ServerSideApply=true]
---
# A team's functions. They need no sync waves: what is not there yet is waited for.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/shop/deploy.git
    targetRevision: main
    path: deploy
  destination: {server: "https://kubernetes.default.svc", namespace: shop}
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [CreateNamespace=true]
    # Without refresh, a sync that failed is tried again for five minutes with the broken commit.
    retry:
      limit: 5
      refresh: true
