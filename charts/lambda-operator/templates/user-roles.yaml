{{- /* No write to a status, which holds the operator's claims, and nothing of AWSAccounts. */ -}}
{{- if and .Values.rbac.create .Values.rbac.aggregate }}
{{- $verbs := dict "view" "get, list, watch" "edit" "create, update, patch, delete, deletecollection" }}
{{- range $role, $verbs := $verbs }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "{{ include "lambda-operator.globalName" $ }}:{{ $role }}"
  labels:
    {{- include "lambda-operator.labels" $ | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-{{ $role }}: "true"
rules:
  - apiGroups: [lambda-operator.dev]
    resources: [lambdafunctions, lambdalayers, httpapis]
    verbs: [{{ $verbs }}]
{{- end }}
{{- end }}
