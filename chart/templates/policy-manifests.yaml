apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: {{ .Release.Name }}-manifests
  labels:
    {{- include "guard.labels" . | nindent 4 }}
  annotations:
    {{- include "guard.auditAnnotations" . | nindent 4 }}
spec:
  backgroundAudit: true
  namespaceSelector:
    {{- include "guard.namespaceSelector" (dict "root" .) | nindent 4 }}
  rules:
    {{- include "guard.manifestRules" . | nindent 4 }}
  matchConditions:
    # Every step of a Deployment's rollout writes a ReplicaSet, and the Deployment was judged already.
    - name: not-a-managed-replica-set
      expression: |-
        !(request.resource.group in ['', 'apps'] && request.resource.resource in ['replicasets', 'replicationcontrollers'])
        || !object.metadata.?ownerReferences.orValue([]).exists(owner, owner.?controller.orValue(false))
  {{- include "guard.policySpec" (merge (dict "FailsOpen" true) .) | nindent 2 }}
