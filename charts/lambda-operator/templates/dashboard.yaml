{{- if (.Values.dashboard).enabled }}
{{- $defaults := dict "name" (print (include "lambda-operator.name" .) "-dashboard") }}
{{- $_ := set $defaults "labels" (.Values.dashboard.labels | default (dict "grafana_dashboard" "1")) }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "lambda-operator.metadata" (list . (merge $defaults .Values.dashboard)) | nindent 2 }}
data:
  lambda-operator.json: |
    {{- .Files.Get "dashboards/lambda-operator.json" | nindent 4 }}
{{- end }}
