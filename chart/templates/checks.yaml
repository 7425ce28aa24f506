{{- /* Values that would install, and then leave the policies pending or the server down. */}}
{{- $eval := int .Values.timeoutEvalSeconds }}
{{- if gt $eval (int .Values.timeoutSeconds) }}
  {{- fail "timeoutEvalSeconds must not exceed timeoutSeconds" }}
{{- end }}
{{- /* Other spellings of a duration are left to the user: a template can't read them all. */}}
{{- $wait := (include "guard.settings" . | fromYaml | dig "turns" dict | default dict).maxWait | toString }}
{{- if and (regexMatch "^[0-9]+s$" $wait) (gt (add (trimSuffix "s" $wait | atoi) 2) $eval) }}
  {{- fail (printf "timeoutEvalSeconds (%d) must exceed settings.turns.maxWait (%s) by 2 seconds or more" $eval $wait) }}
{{- end }}

{{- if eq (toString (.Values.settings).phase) "mutating" }}
  {{- fail "settings.phase: mutating would switch every check off. The chart sets it for the one policy that needs it: remove it" }}
{{- end }}

{{- if gt (len .Release.Name) 38 }}
  {{- fail "the release name must have at most 38 characters, because Kubewarden makes a label of it" }}
{{- end }}

{{- $settings := include "guard.settings" . | fromYaml }}
{{- $copies := include "guard.cel.nativeBudgetsAlone" . | empty | ternary 3 4 }}
{{- $stored := add (toJson $settings | len | mul $copies) (omit $settings "podBudgets" | toJson | len | mul 2) }}
{{- /* From 1.37.2 on, Kubewarden stores each policy under its earlier ID too. */}}
{{- $version := include "guard.serverImage" . | regexFind ":v?[0-9]+[.][0-9]+[.][0-9]+" | trimPrefix ":" }}
{{- if or (not $version) (semverCompare ">=1.37.2" $version) }}{{ $stored = mul 2 $stored }}{{ end }}
{{- if gt $stored 1000000 }}
  {{- fail (printf "the settings would take %d bytes of Kubewarden's ConfigMap, which holds 1 MiB: merge podBudgets entries with `per: workload`, or split them over two releases" $stored) }}
{{- end }}

{{- $webhooks := lookup "admissionregistration.k8s.io/v1" "ValidatingWebhookConfiguration" "" "kubewarden-controller-validating-webhook-configuration" }}
{{- range $webhooks.webhooks }}
  {{- $namespace := (.clientConfig.service).namespace }}
  {{- if and $namespace (ne $namespace $.Values.kubewardenNamespace) }}
    {{- fail (printf "Kubewarden runs in the namespace %s: set kubewardenNamespace to that" $namespace) }}
  {{- end }}
{{- end }}
