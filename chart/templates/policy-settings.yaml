apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: {{ .Release.Name }}-settings
  labels:
    {{- include "guard.labels" . | nindent 4 }}
  annotations:
    {{- include "guard.auditAnnotations" . | nindent 4 }}
spec:
  backgroundAudit: true
  objectSelector:
    matchLabels:
      app.kubernetes.io/name: {{ .Chart.Name }}
      app.kubernetes.io/instance: {{ .Release.Name | quote }}
  rules:
    - apiGroups: [policies.kubewarden.io]
      apiVersions: [v1]
      resources: [clusteradmissionpolicies]
      operations: [CREATE, UPDATE]
  matchConditions:
    # Kubewarden rewrites a webhook only once the servers have rolled, so this is the module that runs.
    # It must not judge the settings of another version.
    - name: same-module
      expression: |-
        object.spec.module == {{ include "guard.module" . | toJson }}
  {{- include "guard.policySpec" (merge (dict "FailsOpen" true "Unused" "podBudgets") .) | nindent 2 }}
