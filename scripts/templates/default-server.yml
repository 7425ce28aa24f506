{{- $conditions := dict }}
{{- range include "guard.conditions.guarded" . | fromYamlArray }}{{ $_ := set $conditions .name .expression }}{{ end -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: disruption-guard
rules:
  {{- range include "guard.roleRules" . | fromYamlArray }}
  - {{ toJson . }}
  {{- end }}
  - {"apiGroups":["authorization.k8s.io"],"resources":["subjectaccessreviews"],"verbs":["create"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: disruption-guard
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: disruption-guard}
subjects:
  - {kind: ServiceAccount, name: policy-server, namespace: kubewarden}
---
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: disruption-guard
spec:
  module: {{ include "guard.module" . }}
  mutating: false
  backgroundAudit: false
  timeoutEvalSeconds: 5
  settings:
    turns: {maxWait: 3s}
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  rules:
    {{- include "guard.standalonePodRules" . | trim | nindent 4 }}
  # The policy would admit the requests that these leave out. So they pass while the server is down, too.
  matchConditions:
    {{- range list "not-recovery-or-teardown" "pod-is-available" "update-disrupts" "not-a-controller-that-only-scales" }}
    - name: {{ . }}
      expression: |-
        {{- get $conditions . | nindent 8 }}
    {{- end }}
    # Delete this condition if you add podBudgets, applyToRollouts or Kruise budgets.
    - name: not-a-free-rollout
      expression: |-
        {{- get $conditions "not-a-free-rollout" | nindent 8 }}
  contextAwareResources:
    {{- range include "guard.grants" . | fromYamlArray }}
    - {apiVersion: {{ .apiVersion }}, kind: {{ .kind }}}
    {{- end }}
