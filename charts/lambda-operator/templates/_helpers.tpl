{{- define "lambda-operator.name" -}}
{{- if contains .Chart.Name .Release.Name -}}
{{ .Release.Name }}
{{- else -}}
{{ printf "%s-%s" .Release.Name .Chart.Name | trunc 53 | trimSuffix "-" }}
{{- end -}}
{{- end }}

{{/* For roles outside the release's namespace, so that two releases of one name do not collide. */}}
{{- define "lambda-operator.globalName" -}}
{{ include "lambda-operator.name" . }}:{{ .Release.Namespace }}
{{- end }}

{{- define "lambda-operator.serviceAccount" -}}
{{ .Values.serviceAccount.name | default (include "lambda-operator.name" .) }}
{{- end }}

{{- define "lambda-operator.selectorLabels" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "lambda-operator.labels" -}}
{{ include "lambda-operator.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "lambda-operator.metadata" -}}
name: {{ include "lambda-operator.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "lambda-operator.labels" . | nindent 2 }}
{{- end }}

{{/* A role and its binding. Takes root, name, rules, and a namespace unless it is for the cluster. */}}
{{- define "lambda-operator.grant" -}}
{{- $kind := ternary "Role" "ClusterRole" (hasKey . "namespace") }}
{{- range list $kind (print $kind "Binding") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ . }}
metadata:
  name: {{ $.name | quote }}
  {{- with $.namespace }}
  namespace: {{ . | quote }}
  {{- end }}
  labels:
    {{- include "lambda-operator.labels" $.root | nindent 4 }}
{{- if eq . $kind }}
rules:
  {{- $.rules | nindent 2 }}
{{- else }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $.name | quote }}}
subjects:
  - kind: ServiceAccount
    name: {{ include "lambda-operator.serviceAccount" $.root | quote }}
    namespace: {{ $.root.Release.Namespace | quote }}
{{- end }}
{{- end }}
{{- end }}
