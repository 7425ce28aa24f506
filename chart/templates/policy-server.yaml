{{- $server := .Values.policyServer | deepCopy }}
{{- /* Kubernetes takes a limit for the request, and refuses a request above it. */}}
{{- $requests := $server.requests | default dict }}
{{- range $resource, $amount := dict "cpu" "250m" "memory" "256Mi" }}
  {{- if not (or (hasKey $requests $resource) (hasKey ($server.limits | default dict) $resource)) }}
    {{- $_ := set $requests $resource $amount }}
  {{- end }}
{{- end }}
{{- $_ := set $server "requests" $requests }}
{{- $_ := set $server "annotations" (set ($server.annotations | default dict) "disruption-guard/timetable" (include "guard.timetable" .)) }}
{{- if not $server.priorityClassName }}
{{- $_ := set $server "priorityClassName" .Release.Name -}}
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: {{ .Release.Name | quote }}
  labels:
    {{- include "guard.labels" . | nindent 4 }}
# The highest outside Kubernetes' own classes, which some clusters keep for kube-system.
value: 1000000000
description: Pod deletes fail while this policy server is down.
---
{{- end }}
apiVersion: policies.kubewarden.io/v1
kind: PolicyServer
metadata:
  name: {{ .Release.Name | quote }}
  labels:
    {{- include "guard.labels" . | nindent 4 }}
spec:
  image: {{ include "guard.serverImage" . | quote }}
  replicas: {{ $server.replicas }}
  maxUnavailable: {{ toJson $server.maxUnavailable }}
  serviceAccountName: {{ .Release.Name | quote }}
  env:
    - name: KUBEWARDEN_WORKERS
      value: {{ $server.workers | quote }}
    {{- $named := dict }}
    {{- with $server.env }}
    {{- range . }}{{ $_ := set $named (toString .name) true }}{{ end }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
    {{- if not $named.TOKIO_WORKER_THREADS }}
    # With more threads for its connections, the server now and then hangs in a lookup. Workers are not affected.
    - name: TOKIO_WORKER_THREADS
      value: "1"
    {{- end }}
    {{- if not $named.KUBEWARDEN_LOG_LEVEL }}
    # At the level info, Kubewarden repeats all the settings in each line that the policy logs.
    - name: KUBEWARDEN_LOG_LEVEL
      value: warn
    {{- end }}
    # For the policies that fail open: later than the API server gives up on them.
    - name: KUBEWARDEN_POLICY_TIMEOUT
      value: {{ add .Values.timeoutSeconds 2 | quote }}
  {{- if not $server.affinity }}
  affinity:
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 100
          podAffinityTerm:
            topologyKey: kubernetes.io/hostname
            labelSelector:
              matchLabels:
                kubewarden/policy-server: {{ .Release.Name | quote }}
  {{- end }}
  {{- range $key, $value := omit $server "image" "replicas" "maxUnavailable" "env" "workers" }}
  {{- if $value }}
  {{- dict $key $value | toYaml | nindent 2 }}
  {{- end }}
  {{- end }}
