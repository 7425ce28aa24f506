apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: {{ .Release.Name }}-pods
  labels:
    {{- include "guard.labels" . | nindent 4 }}
spec:
  backgroundAudit: false
  namespaceSelector:
    {{- include "guard.namespaceSelector" (dict "root" . "excluded" .Values.excludedNamespaces) | nindent 4 }}
  rules:
    {{- include "guard.podRules" . | nindent 4 }}
  # These drop only what another policy judges or this one always passes, also while the server is down.
  # The one CREATE is an eviction, which carries no pod to look at.
  matchConditions:
    {{- include "guard.conditions.guarded" . | nindent 4 }}
    {{- with include "guard.cel.failsOpen" . }}
    - name: not-for-the-fail-open-policy
      expression: |-
        !({{ . | indent 8 | trim }})
    {{- end }}
  {{- include "guard.policySpec" . | nindent 2 }}
