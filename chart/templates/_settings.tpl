{{/* The settings as the policy gets them. */}}
{{- define "guard.settings" -}}
{{- $settings := .Values.settings | default dict | deepCopy }}
{{- if kindIs "invalid" $settings.probeAccess }}{{ $_ := set $settings "probeAccess" false }}{{ end }}
{{- include "guard.checkStrategyKinds" . }}
{{- include "guard.addStrategyResources" (dict "settings" $settings "resources" .Values.strategyResources) }}
{{- /* The module's own default suits a timeout of 2s. The wait must leave 2s of this one. */}}
{{- if not ($settings.turns).maxWait }}
  {{- $wait := printf "%ds" (sub (int .Values.timeoutEvalSeconds) 2 | max 1 | min 10) }}
  {{- $_ := set $settings "turns" (set ($settings.turns | default dict) "maxWait" $wait) }}
{{- end }}
{{- $selector := dict "matchLabels" (dict "kubewarden/policy-server" .Release.Name) }}
{{- $server := dict "namespace" .Values.kubewardenNamespace "selector" $selector "timetable" (include "guard.timetable" .) }}
{{- $_ := set $settings "turns" (set ($settings.turns | default dict) "server" $server) }}
{{- if .Values.warnOnly }}{{ $_ := set $settings "warnOnly" true }}{{ end }}
{{- toYaml $settings }}
{{- end }}

{{/* It changes with whatever may change the slots. Servers with different values never admit requests at the same time. */}}
{{- define "guard.timetable" -}}
{{ .Values.module.tag | default (print "v" .Chart.AppVersion) }}/{{ ((.Values.settings).turns).propagationDelay | default "default" }}
{{- end }}

{{/* A rule on a kind that no webhook rule sends would never apply, and nothing would say so. */}}
{{- define "guard.checkStrategyKinds" -}}
{{- $judged := list }}
{{- range include "guard.kinds" . | fromYamlArray }}
  {{- if .judged }}{{ $judged = append $judged (print (include "guard.group" .apiVersion) "/" .kind) }}{{ end }}
{{- end }}
{{- range $index, $rule := (.Values.settings).updateStrategies }}
  {{- range $rule.resources }}
    {{- if not (has (print (.group | default "") "/" .kind) $judged) }}
      {{- fail (printf "settings.updateStrategies[%d] names %v, which would never be sent to the policy: add it to strategyResources" $index .kind) }}
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}

{{/*
A written list replaces the default one, so each rule on the default kinds gets a twin for the added
kinds, and the default rule has to be spelled out.
*/}}
{{- define "guard.addStrategyResources" -}}
{{- $added := list }}
{{- range .resources }}
  {{- $added = append $added (set (pick . "kind" "strategyPath" "nodeSelectorPath") "group" (include "guard.group" .apiVersion)) }}
{{- end }}
{{- if $added }}
  {{- $rules := .settings.updateStrategies }}
  {{- if kindIs "invalid" $rules }}{{ $rules = list (dict "name" "default" "minParallel" "10%" "action" "warn") }}{{ end }}
  {{- range $rules }}
    {{- if kindIs "invalid" .resources }}
      {{- $twin := set (deepCopy .) "resources" (uniq $added) }}
      {{- $rules = append $rules (set $twin "name" (printf "%v-custom" .name)) }}
    {{- end }}
  {{- end }}
  {{- $_ := set .settings "updateStrategies" $rules }}
{{- end }}
{{- end }}
