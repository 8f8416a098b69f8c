# The operator without Helm. Put a copy of install.yaml beside this file, and then run:
#   kubectl apply --server-side -k .
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [install.yaml]
images:
  - {name: lambda-operator, newName: 111122223333.dkr.ecr.eu-west-1.amazonaws.com/lambda-operator}
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: lambda-operator, namespace: lambda-operator}
      spec:
        template:
          spec:
            containers:
              - name: operator
                env:
                  - {name: AWS_REGION, value: eu-west-1}
                  - {name: LAMBDA_OPERATOR_CLUSTER_ID, value: production}
