{{/* The chart's rules for pods, without `pods/status`, which every kubelet writes. */}}
{{- define "guard.standalonePodRules" -}}
{{- range include "guard.podRules" . | fromYamlArray }}
- {{ set . "resources" (without .resources "pods/status") | toJson }}
{{- end }}
{{- end }}
