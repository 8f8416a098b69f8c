# The prefix is part of each function's name in AWS: staging-cart and staging-search.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../base]
namePrefix: staging-
patches:
  - patch: |
      apiVersion: lambda-operator.dev/v1alpha1
      kind: LambdaFunction
      metadata: {name: cart}
      spec:
        env:
          - {name: STAGE, value: staging}
