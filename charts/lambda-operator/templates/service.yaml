{{- $labels := include "lambda-operator.selectedLabelsWith" (list . (.Values.service).labels) | fromYaml -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "lambda-operator.metadata" (list . (dict "labels" $labels "annotations" (.Values.service).annotations)) | nindent 2 }}
spec:
  # For scraping only, so each Pod is reached by itself.
  clusterIP: None
  {{- with include "lambda-operator.ifSet" (list .Values.service "ipFamilyPolicy" "ipFamilies") }}
  {{- . | nindent 2 }}
  {{- end }}
  ports:
    - {name: http, port: {{ include "lambda-operator.port" . }}, targetPort: http}
  selector:
    {{- include "lambda-operator.selectorLabels" . | nindent 4 }}
