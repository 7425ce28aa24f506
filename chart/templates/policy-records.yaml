{{- if ne (toString (.Values.records).enabled) "false" }}
{{- $settings := .Values.settings | default dict -}}
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: {{ .Release.Name }}-records
  labels:
    {{- include "guard.labels" . | nindent 4 }}
spec:
  backgroundAudit: false
  namespaceSelector:
    {{- include "guard.namespaceSelector" (dict "root" . "excluded" .Values.excludedNamespaces) | nindent 4 }}
  rules:
    - apiGroups: [""]
      apiVersions: [v1]
      resources: [pods]
      operations: [UPDATE]
    {{- if $settings.nodeBudgets }}
    {{- include "guard.nodeRules" . | nindent 4 }}
    {{- end }}
  matchConditions:
    - name: needs-a-record
      expression: |-
        {{- range $index, $list := list "containers" "initContainers" }}
        {{ if $index }}|| {{ end }}object.?spec.?{{ $list }}.orValue([]).map(c, c.?image.orValue(''))
          != oldObject.?spec.?{{ $list }}.orValue([]).map(c, c.?image.orValue(''))
        {{- end }}
        {{- if $settings.nodeBudgets }}
        {{- $taints := include "guard.cel.maintenanceTaints" . }}
        || object.?spec.?taints.orValue([]).filter(taint, taint.key in {{ $taints }})
          != oldObject.?spec.?taints.orValue([]).filter(taint, taint.key in {{ $taints }})
        {{- end }}
  # It only writes annotations. It reads nothing from the cluster, never waits and never refuses.
  policyServer: {{ .Release.Name | quote }}
  module: {{ include "guard.module" . | quote }}
  mode: protect
  mutating: true
  failurePolicy: Ignore
  timeoutSeconds: {{ min 5 (int .Values.timeoutSeconds) }}
  settings:
    {{- set (pick $settings "maintenanceTaints") "phase" "mutating" | toYaml | nindent 4 }}
{{- end }}
