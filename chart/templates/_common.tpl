{{- define "guard.labels" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}

{{/* The API group of an apiVersion: empty for "v1". */}}
{{- define "guard.group" -}}
{{ regexReplaceAll "/?[^/]*$" . "" }}
{{- end }}

{{/* A switch in the settings may be quoted, and "false" is true to a template. */}}
{{- define "guard.isTrue" -}}
{{ if eq (toString .) "true" }}true{{ end }}
{{- end }}

{{- define "guard.warnOnly" -}}
{{ include "guard.isTrue" (or .Values.warnOnly (.Values.settings).warnOnly) }}
{{- end }}

{{- define "guard.allowsOverride" -}}
{{ if ne (toString (.Values.settings).allowOverride) "false" }}true{{ end }}
{{- end }}

{{- define "guard.module" -}}
registry://{{ .Values.module.repository }}:{{ .Values.module.tag | default (print "v" .Chart.AppVersion) }}
{{- end }}

{{- define "guard.kruiseBudgetsEnabled" -}}
{{ include "guard.isTrue" ((.Values.settings).podUnavailableBudgets).enabled }}
{{- end }}

{{/* Kruise's budgets choose their own operations. */}}
{{- define "guard.mayProtectResize" -}}
{{- $protected := ((.Values.settings).podDisruptionBudgets).protect | default list }}
{{- range (.Values.settings).podBudgets }}{{ $protected = concat $protected (.protect | default list) | uniq }}{{ end }}
{{- if or (has "RESIZE" $protected) (include "guard.kruiseBudgetsEnabled" .) }}true{{ end }}
{{- end }}

{{/* Takes the root and the namespaces to leave out. Kubewarden 1.36 discards matchLabels. */}}
{{- define "guard.namespaceSelector" -}}
{{- $values := .root.Values }}
{{- $excluded := append (.excluded | default list) $values.kubewardenNamespace | uniq }}
{{- $terms := list (dict "key" "kubernetes.io/metadata.name" "operator" "NotIn" "values" $excluded) }}
{{- range $key, $value := ($values.namespaceSelector).matchLabels }}
  {{- $terms = append $terms (dict "key" $key "operator" "In" "values" (list $value)) }}
{{- end }}
{{- $terms = concat $terms (($values.namespaceSelector).matchExpressions | default list) }}
{{- toYaml (dict "matchExpressions" $terms) }}
{{- end }}

{{/*
The part of the spec that the policies share. Takes the root, to which may be added FailsOpen, and an
Unused setting: all the policies' settings share one ConfigMap. The policies that divide pod requests
between them must keep every setting, so that a bad edit is refused for all of them or for none.
A server that cuts an evaluation short refuses the request, so there the API server must give up first.
*/}}
{{- define "guard.policySpec" -}}
policyServer: {{ .Release.Name | quote }}
module: {{ include "guard.module" . | quote }}
mode: protect
mutating: false
{{- if or .FailsOpen (include "guard.warnOnly" .) }}
failurePolicy: Ignore
{{- else }}
failurePolicy: Fail
timeoutEvalSeconds: {{ .Values.timeoutEvalSeconds }}
{{- end }}
timeoutSeconds: {{ .Values.timeoutSeconds }}
settings:
  {{- omit (include "guard.settings" . | fromYaml) (.Unused | default "") | toYaml | nindent 2 }}
contextAwareResources:
  {{- include "guard.grants" . | nindent 2 }}
{{- end }}

{{/* How the audit scanner files a finding. */}}
{{- define "guard.auditAnnotations" -}}
io.kubewarden.policy.category: Availability
io.kubewarden.policy.severity: medium
{{- end }}

{{/* A server must be of its controller's version, and Kubewarden supports only its latest, so no default could last. */}}
{{- define "guard.serverImage" -}}
{{- $image := .Values.policyServer.image }}
{{- if not $image }}
  {{- $image = ((lookup "policies.kubewarden.io/v1" "PolicyServer" "" "default").spec).image }}
{{- end }}
{{- if not $image }}
  {{- /* The server's image lies beside the controller's, under the same tag. */}}
  {{- range (lookup "apps/v1" "Deployment" .Values.kubewardenNamespace "").items }}
    {{- $own := (first .spec.template.spec.containers).image }}
    {{- $beside := regexReplaceAll "/(kubewarden-)?controller(:[^/@]+)(@.*)?$" $own "/policy-server${2}" }}
    {{- if and (ne $beside $own) (eq (dig "metadata" "labels" "app.kubernetes.io/part-of" "" .) "kubewarden") }}
      {{- $image = $beside }}
    {{- end }}
  {{- end }}
{{- end }}
{{- if not $image }}
  {{- fail "set policyServer.image to the policy-server image of your Kubewarden's version: Helm found no Kubewarden to copy it from" }}
{{- end }}
{{- $image }}
{{- end }}
