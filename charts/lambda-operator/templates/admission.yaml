{{- if and .Values.rbac.create .Values.namespaces }}
{{- $name := printf "%s.%s" (include "lambda-operator.name" .) .Release.Namespace }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
  labels:
    {{- include "lambda-operator.labels" . | nindent 4 }}
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [lambda-operator.dev]
        apiVersions: ["*"]
        operations: [UPDATE]
        resources: ["*/*"]
  matchConditions:
    - name: is-the-operator
      expression: request.userInfo.username == 'system:serviceaccount:{{ .Release.Namespace }}:{{ include "lambda-operator.serviceAccount" . }}'
  validations:
    - expression: object.spec == oldObject.spec
      message: lambda-operator never writes a spec
      reason: Forbidden
    - expression: object.kind == 'AWSAccount' || request.namespace in {{ toJson .Values.namespaces }}
      message: this release of lambda-operator does not work in that namespace
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
  labels:
    {{- include "lambda-operator.labels" . | nindent 4 }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
{{- end }}
