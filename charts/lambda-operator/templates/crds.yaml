{{- /* Templates, because Helm never upgrades a chart's crds folder. Their annotations keep them. */ -}}
{{- if .Values.crds.install }}
{{- range $path, $_ := .Files.Glob "definitions/*.yaml" }}
---
{{ $.Files.Get $path }}
{{- end }}
{{- end }}
