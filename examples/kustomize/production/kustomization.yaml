apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../base]
images:
  - {name: 111122223333.dkr.ecr.eu-west-1.amazonaws.com/search, newTag: v2}
configMapGenerator:
  - {name: shop-settings, behavior: merge, literals: [FREE_SHIPPING_FROM=50]}
patches:
  # The other variable, the other alias and the URL of live all stay.
  - patch: |
      apiVersion: lambda-operator.dev/v1alpha1
      kind: LambdaFunction
      metadata: {name: cart}
      spec:
        env:
          - {name: STAGE, value: production}
        aliases:
          - {name: live, provisionedConcurrentExecutions: 2}
