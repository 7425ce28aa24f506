{{- if (.Values.settings).nodeBudgets -}}
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: {{ .Release.Name }}-nodes
  labels:
    {{- include "guard.labels" . | nindent 4 }}
spec:
  backgroundAudit: false
  rules:
    {{- include "guard.nodeRules" . | nindent 4 }}
  matchConditions:
    - name: newly-marked
      expression: |-
        object.?spec.?unschedulable.orValue(false) && !oldObject.?spec.?unschedulable.orValue(false)
        || object.?spec.?taints.orValue([]).exists(taint,
          taint.key in {{ include "guard.cel.maintenanceTaints" . }}
          && !oldObject.?spec.?taints.orValue([]).exists(old, old.key == taint.key))
  {{- include "guard.policySpec" (merge (dict "FailsOpen" true "Unused" "podBudgets") .) | nindent 2 }}
{{- end }}
