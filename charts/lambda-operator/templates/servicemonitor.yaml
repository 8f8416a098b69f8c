{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "lambda-operator.metadata" (list . .Values.serviceMonitor) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "lambda-operator.selectorLabels" . | nindent 6 }}
  endpoints:
    - port: http
      path: /metrics
      # The Prometheus Operator gives each target a label `service`, which would displace the metrics' own.
      honorLabels: true
      {{- include "lambda-operator.ifSet" (list .Values.serviceMonitor "interval" "scrapeTimeout" "relabelings" "metricRelabelings") | nindent 6 }}
{{- end }}
