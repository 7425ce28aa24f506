{{- with $alone := include "guard.cel.nativeBudgetsAlone" . }}
{{- /* Turns that the user has set may need their full time. */}}
{{- $timeout := int $.Values.timeoutEvalSeconds }}
{{- if not ($.Values.settings).turns }}{{ $timeout = min $timeout 6 }}{{ end }}
{{- $values := merge (dict "timeoutEvalSeconds" $timeout "timeoutSeconds" $timeout) $.Values -}}
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: {{ $.Release.Name }}-evictions
  labels:
    {{- include "guard.labels" $ | nindent 4 }}
spec:
  backgroundAudit: false
  namespaceSelector:
    {{- include "guard.namespaceSelector" (dict "root" $ "excluded" $.Values.excludedNamespaces) | nindent 4 }}
  rules:
    {{- include "guard.evictionRules" $ | nindent 4 }}
  matchConditions:
    {{- include "guard.conditions.users" $ | nindent 4 }}
    {{- if ne $alone "true" }}
    - name: native-budgets-alone
      expression: |-
        {{ $alone }}
    {{- end }}
  # While the server is down deletes are refused, so Kubernetes' own check keeps the budget.
  {{- include "guard.policySpec" (dict "FailsOpen" true "Values" $values "Release" $.Release "Chart" $.Chart) | nindent 2 }}
{{- end }}
