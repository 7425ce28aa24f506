{{- if (.Values.alerts).enabled }}
{{- /* Kubewarden's prefix is kw.cap. from 1.37.2 on, and clusterwide- before. */}}
{{- $prefix := print "(kw[.]cap[.]|clusterwide-)" (regexQuoteMeta .Release.Name) }}
{{- $ours := printf "%s-(pods|evictions|fail-open|manifests|nodes|records|settings)" $prefix }}
{{- $evaluations := "kubewarden_policy_evaluations_total" }}
{{- $refusals := printf `%s{policy_name=~%q, request_origin="validate", error_code="429"}` $evaluations $ours }}
{{- $errors := printf `%s{policy_name=~%q, error_code="500"}` $evaluations $ours }}
{{- $addOns := include "guard.cel.globs" (.Values.failOpenNamespaces | default (list "-")) }}
{{- $overrides := printf `%s{policy_name=~%q, accepted="true", resource_namespace!~%s}` $evaluations (print $prefix "-fail-open") $addOns }}
{{- $webhooks := printf "%s[.]kubewarden[.]admission" $ours }}
{{- $servers := printf `namespace=%q, pod=~%q, container!=""` .Values.kubewardenNamespace (printf "policy-server-%s-[^-]+-[^-]+" (regexQuoteMeta .Release.Name)) }}
{{- $sockets := printf "max by (pod) (container_sockets{%s})" $servers }}
{{- $fileLimit := printf `min by (pod) (container_ulimits_soft{%s, ulimit="max_open_files"})` $servers }}
{{- $failedClosed := printf `apiserver_admission_webhook_rejection_count{name=~%q, error_type="calling_webhook_error"}` $webhooks }}
{{- $failedOpen := printf `apiserver_admission_webhook_fail_open_count{name=~%q}` $webhooks -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ .Release.Name | quote }}
  namespace: {{ .Values.kubewardenNamespace | quote }}
  labels:
    {{- include "guard.labels" . | nindent 4 }}
    {{- with .Values.alerts.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  groups:
    - name: {{ .Release.Name | quote }}
      rules:
        - alert: DisruptionGuardRefusalsLast
          expr: {{ printf "sum by (resource_namespace) (increase(%s[5m])) > 0" $refusals | quote }}
          for: 30m
          labels: {severity: warning}
          annotations:
            summary: Requests have been refused for 30 minutes, so a drain or a rollout is stuck.
        - alert: DisruptionGuardOverridden
          expr: {{ printf "sum by (resource_namespace) (%s)" (include "guard.promql.rose" $overrides) | quote }}
          labels: {severity: info}
          annotations:
            summary: An override was written or used. The server's log says by whom and why.
        - alert: DisruptionGuardLookupsFail
          expr: {{ printf "sum by (policy_name) (%s)" (include "guard.promql.rose" $errors) | quote }}
          labels: {severity: warning}
          annotations:
            summary: The policy could not read the cluster, or ran out of time doing so.
        - alert: DisruptionGuardWebhookFails
          expr: {{ printf "sum by (name) (%s) or sum by (name) (%s)" (include "guard.promql.rose" $failedClosed) (include "guard.promql.rose" $failedOpen) | quote }}
          labels: {severity: critical}
          annotations:
            summary: The API server can't reach the policy. Deletes fail, and other requests pass unchecked.
        - alert: DisruptionGuardOpenFilesHigh
          expr: {{ printf "%s / %s > 0.7" $sockets $fileLimit | quote }}
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: A policy server has used 70% of its open files, on watches that it never closes. Restart it before deletes fail.
{{- end }}

{{- /* A counter first shows with its first count, which `increase` misses. */}}
{{- define "guard.promql.rose" -}}
increase({{ . }}[10m]) > 0 or ({{ . }} unless {{ . }} offset 10m)
{{- end }}
