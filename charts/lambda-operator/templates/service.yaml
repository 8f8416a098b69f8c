apiVersion: v1
kind: Service
metadata:
  {{- include "lambda-operator.metadata" . | nindent 2 }}
spec:
  # For scraping only, so each Pod is reached by itself.
  clusterIP: None
  ports:
    - {name: http, port: 8080, targetPort: http}
  selector:
    {{- include "lambda-operator.selectorLabels" . | nindent 4 }}
