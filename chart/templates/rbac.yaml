apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Release.Name | quote }}
  namespace: {{ .Values.kubewardenNamespace | quote }}
  labels:
    {{- include "guard.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name | quote }}
  labels:
    {{- include "guard.labels" . | nindent 4 }}
rules:
  {{- include "guard.roleRules" . | nindent 2 }}
  # Asks whether an account is a custom workload's controller. A review stores nothing.
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ .Release.Name | quote }}
  labels:
    {{- include "guard.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ .Release.Name | quote }}
subjects:
  - kind: ServiceAccount
    name: {{ .Release.Name | quote }}
    namespace: {{ .Values.kubewardenNamespace | quote }}
{{- with concat (.Values.customWorkloads | default list) (.Values.strategyResources | default list) }}
---
# The audit scanner reads through the role `view`, which has no custom kinds.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $.Release.Name }}-audit
  labels:
    {{- include "guard.labels" $ | nindent 4 }}
rules:
  {{- range . }}
  - {{ dict "apiGroups" (list (include "guard.group" .apiVersion)) "resources" (list .resource) "verbs" (list "get" "list") | toJson }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $.Release.Name }}-audit
  labels:
    {{- include "guard.labels" $ | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ $.Release.Name }}-audit
subjects:
  - kind: ServiceAccount
    name: {{ $.Values.auditScannerAccount | default "audit-scanner" | quote }}
    namespace: {{ $.Values.kubewardenNamespace | quote }}
{{- end }}
