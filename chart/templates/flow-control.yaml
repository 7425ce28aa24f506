{{- /*
A request that waits for its slot holds a seat of the API server. In the same priority level, enough of them would
keep out the policy's own reads, for which they are waiting.
*/}}
{{- if ne (toString (.Values.flowControl).enabled) "false" -}}
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata:
  name: {{ .Release.Name | quote }}
  labels:
    {{- include "guard.labels" . | nindent 4 }}
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: 30
    lendablePercent: 50
    limitResponse:
      type: Queue
      queuing: {queues: 16, handSize: 4, queueLengthLimit: 100}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: {{ .Release.Name | quote }}
  labels:
    {{- include "guard.labels" . | nindent 4 }}
spec:
  # Before Kubernetes' own schema for service accounts, at 9000.
  matchingPrecedence: 1000
  priorityLevelConfiguration:
    name: {{ .Release.Name | quote }}
  distinguisherMethod:
    type: ByNamespace
  rules:
    - subjects:
        - kind: ServiceAccount
          serviceAccount:
            name: {{ .Release.Name | quote }}
            namespace: {{ .Values.kubewardenNamespace | quote }}
      resourceRules:
        - {verbs: ["*"], apiGroups: ["*"], resources: ["*"], namespaces: ["*"], clusterScope: true}
      # Discovery, which precedes the first read of each kind.
      nonResourceRules:
        - {verbs: [get], nonResourceURLs: ["*"]}
{{- end }}
