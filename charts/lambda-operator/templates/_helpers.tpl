{{/*
`helm upgrade --reuse-values` brings none of the defaults of values.yaml. So every template must do
without the values that the first release lacked.
*/}}

{{- define "lambda-operator.name" -}}
{{- if .Values.fullnameOverride -}}
{{ .Values.fullnameOverride }}
{{- else if contains .Chart.Name .Release.Name -}}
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
{{- $ours := include "lambda-operator.selectorLabels" . | fromYaml }}
{{- $_ := set $ours "app.kubernetes.io/version" .Chart.AppVersion }}
{{- $_ := set $ours "app.kubernetes.io/managed-by" .Release.Service }}
{{- merge $ours (.Values.commonLabels | default dict) | toYaml }}
{{- end }}

{{/* Takes the root and one object's own labels, which win. */}}
{{- define "lambda-operator.labelsWith" -}}
{{ merge dict (last . | default dict) (include "lambda-operator.labels" (first .) | fromYaml) | toYaml }}
{{- end }}

{{/* The same for the Pods and the Service, which are selected by the chart's labels. */}}
{{- define "lambda-operator.selectedLabelsWith" -}}
{{- $own := merge (include "lambda-operator.selectorLabels" (first .) | fromYaml) (last . | default dict) }}
{{- include "lambda-operator.labelsWith" (list (first .) $own) }}
{{- end }}

{{- define "lambda-operator.port" -}}
{{ .Values.port | default 8080 | int }}
{{- end }}

{{/* Takes the root, and values that may have labels, annotations, a name and a namespace. */}}
{{- define "lambda-operator.metadata" -}}
{{- $root := first . }}
{{- $own := last . | default dict -}}
name: {{ $own.name | default (include "lambda-operator.name" $root) | quote }}
namespace: {{ $own.namespace | default $root.Release.Namespace | quote }}
labels:
  {{- include "lambda-operator.labelsWith" (list $root $own.labels) | nindent 2 }}
{{- with $own.annotations }}
annotations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{/* Takes values and some of their keys, and writes those that are set. */}}
{{- define "lambda-operator.ifSet" -}}
{{- $set := dict }}
{{- range $key := rest . }}
{{- with get (first $ | default dict) $key }}
{{- $_ := set $set $key . }}
{{- end }}
{{- end }}
{{- with $set }}{{ toYaml . }}{{ end }}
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
