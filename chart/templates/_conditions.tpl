{{/* Match conditions that the policies for pods share. */}}

{{/* Requests that pass whatever the pod. */}}
{{- define "guard.conditions.users" -}}
- name: not-recovery-or-teardown
  expression: |-
    !(request.userInfo.?username.orValue('').startsWith('system:node:')
      && 'system:nodes' in request.userInfo.?groups.orValue([]))
    && !(request.userInfo.?username.orValue('') in [
      'system:kube-scheduler',
      'system:kube-controller-manager',
      'system:serviceaccount:kube-system:generic-garbage-collector',
      'system:serviceaccount:kube-system:namespace-controller',
      'system:serviceaccount:kube-system:pod-garbage-collector',
      'system:serviceaccount:kube-system:node-controller',
      'system:serviceaccount:kube-system:device-taint-eviction-controller'])
{{- $exempt := list }}
{{- range (.Values.settings).exempt }}
  {{- with include "guard.cel.exempts" . }}{{ $exempt = append $exempt (printf "!(%s)" .) }}{{ end }}
{{- end }}
{{- with $exempt }}
- name: not-exempt
  expression: |-
    {{- join "\n&& " . | nindent 4 }}
{{- end }}
{{- end }}

{{/* Requests on pods that a budget may hold, but for those of the evictions policy. */}}
{{- define "guard.conditions.guarded" -}}
{{- include "guard.conditions.users" . }}
{{- with include "guard.cel.nativeBudgetsAlone" . }}
# Delete this condition and the evictions policy if you add podBudgets, nodeBudgets, warmUp or Kruise budgets by hand.
- name: not-for-the-evictions-policy
  expression: |-
    request.operation != 'CREATE'{{ if ne . "true" }} || !({{ . }}){{ end }}
{{- end }}
- name: pod-is-available
  expression: |-
    request.operation == 'CREATE'
    || oldObject.?status.?conditions.orValue([]).exists(c, c.type == 'Ready' && c.?status.orValue('') == 'True')
      && !has(oldObject.metadata.deletionTimestamp)
      && !(oldObject.?status.?phase.orValue('') in ['Succeeded', 'Failed'])
      && !('kubernetes.io/config.mirror' in oldObject.metadata.?annotations.orValue({}))
      && !({{ include "guard.cel.updatingInPlace" "oldObject" | indent 8 | trim }})
- name: not-announced-by-kubernetes
  expression: |-
    request.operation != 'DELETE'
    || !oldObject.?status.?conditions.orValue([]).exists(c,
      c.type == 'DisruptionTarget' && c.?status.orValue('') == 'True'
      && c.?reason.orValue('') in ['PreemptionByScheduler', 'DeletionByTaintManager', 'DeletionByDeviceTaintManager', 'DeletionByPodGC'])
- name: update-disrupts
  expression: |-
    request.operation != 'UPDATE'
    {{- range $list := list "containers" "initContainers" }}
    || object.spec.?{{ $list }}.orValue([]).map(c, [c.?image.orValue(null), c.?resources.orValue(null)])
      != oldObject.spec.?{{ $list }}.orValue([]).map(c, [c.?image.orValue(null), c.?resources.orValue(null)])
    {{- end }}
    || object.spec.?resources != oldObject.spec.?resources
    || object.spec.?activeDeadlineSeconds != oldObject.spec.?activeDeadlineSeconds
    || {{ include "guard.cel.updatingInPlace" "object" | indent 4 | trim }}
{{- if not (include "guard.mayProtectResize" .) }}
# Delete this condition if you add RESIZE or Kruise budgets by hand.
- name: not-a-free-resize
  expression: |-
    request.?subResource.orValue('') != 'resize'
    {{- range $list := list "containers" "initContainers" }}
    || {{ include "guard.cel.restartingResources" (print "object.spec.?" $list) | indent 4 | trim }}
      != {{ include "guard.cel.restartingResources" (print "oldObject.spec.?" $list) | indent 4 | trim }}
    {{- end }}
    || {{ include "guard.cel.restartsFromStatus" (list "containers" "containerStatuses") | indent 4 | trim }}
    || {{ include "guard.cel.restartsFromStatus" (list "initContainers" "initContainerStatuses") | indent 4 | trim }}
{{- end }}
- name: not-a-controller-that-only-scales
  expression: |-
    {{- include "guard.cel.notOwnController" (dict "job-controller" "batch/v1/Job" "replication-controller" "v1/ReplicationController") | nindent 4 }}
# Delete this condition if you add podBudgets, applyToRollouts or Kruise budgets by hand.
- name: not-a-free-rollout
  expression: |-
    {{- include "guard.cel.notOwnController" (dict "replicaset-controller" "apps/v1/ReplicaSet" "statefulset-controller" "apps/v1/StatefulSet" "daemon-set-controller" "apps/v1/DaemonSet") | nindent 4 }}
    {{- with include "guard.cel.mayHoldController" . }}
    || {{ . | indent 4 | trim }}
    {{- end }}
{{- end }}

{{/* Whether a guarded request must pass while the server is down. Empty if none must. */}}
{{- define "guard.cel.failsOpen" -}}
{{- $terms := list }}
{{- if include "guard.allowsOverride" . }}
  {{- $reason := include "guard.cel.override" "(request.operation == 'DELETE' ? oldObject : object)" }}
  {{- $terms = append $terms (printf "request.operation != 'CREATE'\n&& %s != ''" $reason) }}
{{- end }}
{{- with .Values.failOpenNamespaces }}{{ $terms = append $terms (include "guard.cel.inNamespaces" .) }}{{ end }}
{{- join "\n|| " $terms }}
{{- end }}

{{/* Whether a request may write or renew an override, which any write of an annotation can. One that a pod's owner puts on it never counts. */}}
{{- define "guard.cel.writesOverride" -}}
request.operation != 'DELETE' && request.?subResource.orValue('') != 'eviction'
&& {{ include "guard.cel.override" "object" }} != ''
&& (request.operation == 'CREATE'
  ? !object.metadata.?ownerReferences.orValue([]).exists(owner, owner.?controller.orValue(false))
  : object.metadata.?annotations != oldObject.metadata.?annotations)
{{- end }}

{{/*
Whether Kubernetes' own check of a PodDisruptionBudget is all that an eviction in the request's namespace
needs. Empty if that is so nowhere. That check knows of no warm-up. An eviction shows no labels, so a
podBudgets entry claims all of its namespaces.
*/}}
{{- define "guard.cel.nativeBudgetsAlone" -}}
{{- $others := list }}
{{- $warmsUp := ((.Values.settings).podDisruptionBudgets).warmUp | toString | regexMatch "[1-9]|minReadySeconds" }}
{{- $everywhere := or $warmsUp (.Values.settings).nodeBudgets (include "guard.kruiseBudgetsEnabled" .) }}
{{- range (.Values.settings).podBudgets }}
  {{- $everywhere = or $everywhere (not .namespaces) (has "*" (.namespaces | default list)) }}
  {{- $others = concat $others (.namespaces | default list) }}
{{- end }}
{{- $expression := "true" }}
{{- with $others }}{{ $expression = printf "!%s" (include "guard.cel.inNamespaces" (uniq .)) }}{{ end }}
{{- /* CEL refuses an expression of more than 100,000 characters. */}}
{{- if and (not $everywhere) (lt (len $expression) 80000) }}{{ $expression }}{{ end }}
{{- end }}
