{{- /* kwctl grants exactly what is listed here, and these settings bring the well-known custom workloads. */}}
{{- $kruiseBudgets := dict "settings" (dict "podUnavailableBudgets" (dict "enabled" true)) -}}
# A scaffolded policy gets these rules, fails closed and has no match conditions. So they leave out what an
# outage must not block: nodes, pod status, and all that scaling writes.
rules:
  {{- include "guard.standalonePodRules" . | trim | nindent 2 }}
  {{- range include "guard.manifestRules" (dict "Values" $kruiseBudgets) | fromYamlArray }}
  {{- if not (first .resources | regexMatch "/scale$|^replicasets$|^replicationcontrollers$") }}
  - {{ toJson . }}
  {{- end }}
  {{- end }}
mutating: false
backgroundAudit: true
executionMode: kubewarden-wapc
policyType: kubernetes
# Field masks arrived in this version.
minimumKubewardenVersion: 1.33.0
contextAwareResources:
  {{- include "guard.grants" (dict "Values" $kruiseBudgets) | nindent 2 }}
hostCapabilities:
  - kubernetes/can_i
  - kubernetes/get_resource
  - kubernetes/list_resources_all
  - kubernetes/list_resources_by_namespace
annotations:
  io.artifacthub.displayName: Disruption Guard
  io.artifacthub.keywords: {{ join ", " .Chart.Keywords }}
  io.artifacthub.resources: Pod, PodDisruptionBudget, DaemonSet, Deployment, StatefulSet
  io.kubewarden.policy.title: {{ .Chart.Name }}
  io.kubewarden.policy.version: {{ .Chart.AppVersion }}
  io.kubewarden.policy.description: {{ .Chart.Description }}
  io.kubewarden.policy.ociUrl: {{ .Values.module.repository }}
  io.kubewarden.policy.license: Apache-2.0
  {{- include "guard.auditAnnotations" . | nindent 2 }}
