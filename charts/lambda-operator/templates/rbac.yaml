{{- define "lambda-operator.namespaceRules" -}}
- apiGroups: [""]
  resources: [secrets, configmaps]
  verbs: [get, list, watch]
# For spec.outputs.
- apiGroups: [""]
  resources: [configmaps]
  verbs: [create, update, delete]
- apiGroups: [source.toolkit.fluxcd.io]
  resources: [gitrepositories, ocirepositories, buckets, externalartifacts]
  verbs: [get, list, watch]
{{- range .Values.rbac.references }}
- apiGroups: {{ toJson .apiGroups }}
  resources: {{ toJson .resources }}
  verbs: [get, list, watch]
{{- end }}
- apiGroups: [events.k8s.io]
  resources: [events]
  verbs: [create]
{{- end }}

{{- define "lambda-operator.clusterRules" -}}
# Cluster-wide even with a list of namespaces: a namespace that is being deleted loses its Roles at
# once, and its objects' finalizers could never be removed. admission.yaml confines the writes.
# patch is for finalizers; the operator never writes a spec.
- apiGroups: [lambda-operator.dev]
  resources: [lambdafunctions, lambdalayers, httpapis, awsaccounts]
  verbs: [get, list, watch, patch]
- apiGroups: [lambda-operator.dev]
  resources: [lambdafunctions/status, lambdalayers/status, httpapis/status, awsaccounts/status]
  verbs: [update]
# To learn when a kind that a spec names is installed.
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  verbs: [list, watch]
{{- range .Values.clusterReferences }}
- apiGroups: [{{ quote .group }}]
  resources: [{{ quote .resource }}]
  verbs: [get, list, watch]
{{- end }}
{{- if not .Values.clusterId }}
# Its uid is the cluster's id.
- apiGroups: [""]
  resources: [namespaces]
  resourceNames: [kube-system]
  verbs: [get]
{{- end }}
{{- if not .Values.namespaces }}
{{ include "lambda-operator.namespaceRules" . }}
{{- end }}
{{- end }}

{{- define "lambda-operator.leaseRules" -}}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [{{ include "lambda-operator.name" . }}]
  verbs: [get, update]
{{- end }}

{{- if .Values.rbac.create }}
{{- $name := include "lambda-operator.globalName" . }}
{{ include "lambda-operator.grant" (dict "root" $ "name" $name "rules" (include "lambda-operator.clusterRules" .)) }}
{{- range .Values.namespaces }}
{{ include "lambda-operator.grant" (dict "root" $ "name" $name "namespace" . "rules" (include "lambda-operator.namespaceRules" $)) }}
{{- end }}
{{- if .Values.leaderElection.enabled }}
{{ include "lambda-operator.grant" (dict "root" $ "name" (print $name ":lease") "namespace" .Release.Namespace "rules" (include "lambda-operator.leaseRules" .)) }}
{{- end }}
{{- end }}
