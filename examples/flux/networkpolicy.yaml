# For code.sourceRef: lets the operator fetch artifacts from Flux's source-controller, and
# those of an ExternalArtifact from its source-watcher.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: allow-lambda-operator
  namespace: flux-system
spec:
  podSelector:
    matchExpressions:
      - {key: app, operator: In, values: [source-controller, source-watcher]}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 9090, protocol: TCP}]
      from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: lambda-operator}
          podSelector:
            matchLabels: {app.kubernetes.io/name: lambda-operator}
