{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "lambda-operator.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "lambda-operator.selectorLabels" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- with .Values.networkPolicy.metricsFrom }}
  ingress:
    - ports: [{port: 8080, protocol: TCP}]
      from:
        {{- toYaml . | nindent 8 }}
  {{- end }}
  egress:
    # DNS; AWS and the API server, which have no fixed addresses.
    - ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
        - {port: 443, protocol: TCP}
        - {port: 6443, protocol: TCP}
    # Flux's artifacts.
    - ports: [{port: 9090, protocol: TCP}]
      to:
        - namespaceSelector: {}
          podSelector:
            matchLabels: {app: source-controller}
    # The EKS Pod Identity agent.
    - ports: [{port: 80, protocol: TCP}]
      to:
        - ipBlock: {cidr: 169.254.170.23/32}
        - ipBlock: {cidr: "fd00:ec2::23/128"}
    {{- with .Values.networkPolicy.extraEgress }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}
