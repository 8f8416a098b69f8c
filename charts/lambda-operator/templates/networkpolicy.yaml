{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "lambda-operator.metadata" (list . dict) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "lambda-operator.selectorLabels" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- with .Values.networkPolicy.metricsFrom }}
  ingress:
    - ports: [{port: {{ include "lambda-operator.port" $ }}, protocol: TCP}]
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
            matchExpressions:
              - {key: app, operator: In, values: [source-controller, source-watcher]}
    # The EKS Pod Identity agent.
    - ports: [{port: 80, protocol: TCP}]
      to:
        - ipBlock: {cidr: 169.254.170.23/32}
        - ipBlock: {cidr: "fd00:ec2::23/128"}
    {{- range compact (list (.Values.proxy).httpsProxy (.Values.proxy).httpProxy) }}
    # A proxy, wherever it is, but not the node's metadata service.
    - ports: [{port: {{ regexFind ":[0-9]+/?$" . | trimAll ":/" | default (ternary 443 80 (hasPrefix "https:" .)) }}, protocol: TCP}]
      to:
        - namespaceSelector: {}
        - ipBlock: {cidr: 0.0.0.0/0, except: [169.254.0.0/16]}
        - ipBlock: {cidr: "::/0", except: ["fd00:ec2::/32"]}
    {{- end }}
    {{- with .Values.networkPolicy.extraEgress }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}
