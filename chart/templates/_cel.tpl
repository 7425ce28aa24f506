{{/* Pieces of CEL. Text from the values enters only through toJson, whose strings CEL reads alike. */}}

{{/* A string literal: the regular expression for a list of globs. */}}
{{- define "guard.cel.globs" -}}
{{- $patterns := list }}
{{- range . }}
  {{- $patterns = append $patterns (toString . | regexQuoteMeta | replace `\*` ".*" | replace `\?` ".") }}
{{- end }}
{{- printf "(?s)^(?:%s)$" (join "|" $patterns) | toJson }}
{{- end }}

{{- define "guard.cel.inNamespaces" -}}
request.namespace.matches({{ include "guard.cel.globs" . }})
{{- end }}

{{/* The reason of the named object's override, or an empty string. */}}
{{- define "guard.cel.override" -}}
{{ . }}.metadata.?annotations[?'disruption-guard/override'].orValue('').trim()
{{- end }}

{{/* Whether the named pod (object or oldObject) is in one of Kruise's in-place updates. */}}
{{- define "guard.cel.updatingInPlace" -}}
{{ . }}.metadata.?labels.orValue({}).exists(key, key.startsWith('unavailable-pod.kruise.io/'))
|| {{ . }}.?status.?conditions.orValue([]).exists(c,
  c.type in ['InPlaceUpdateReady', 'KruisePodReady'] && c.?status.orValue('') == 'False')
{{- end }}

{{/* Of the named list of containers, the requests and limits whose change restarts one. */}}
{{- define "guard.cel.restartingResources" -}}
{{ . }}.orValue([]).map(c, c.?resizePolicy.orValue([]).map(p, p.restartPolicy == 'RestartContainer',
    [c.?resources.?requests[?p.resourceName].orValue(null), c.?resources.?limits[?p.resourceName].orValue(null)]))
{{- end }}

{{/*
Whether a resize may restart one of the containers, by the resources that it is running with. Takes the
names of the list of containers and of the list of their statuses.
*/}}
{{- define "guard.cel.restartsFromStatus" -}}
object.spec.?{{ index . 0 }}.orValue([]).exists(c, c.?resizePolicy.orValue([]).exists(p,
  p.restartPolicy == 'RestartContainer'
  && (object.spec.?resources.?limits[?p.resourceName].hasValue()
    || oldObject.?status.?{{ index . 1 }}.orValue([]).exists(s, s.name == c.name && has(s.resources)
      && (c.?resources.?requests[?p.resourceName] != s.resources.?requests[?p.resourceName]
        || c.?resources.?limits[?p.resourceName] != s.resources.?limits[?p.resourceName])))))
{{- end }}

{{/* A list literal: the keys of the taints that announce a drain. */}}
{{- define "guard.cel.maintenanceTaints" -}}
{{ concat (list "ToBeDeletedByClusterAutoscaler" "karpenter.sh/disrupted") (.Values.settings.maintenanceTaints | default list) | toJson }}
{{- end }}

{{/* False where an account of kube-system deletes a pod that its kind controls. Takes kinds by account. */}}
{{- define "guard.cel.notOwnController" -}}
request.operation != 'DELETE'
|| !oldObject.metadata.?ownerReferences.orValue([]).exists(owner,
  owner.?controller.orValue(false)
  && [request.userInfo.?username.orValue(''), string(owner.apiVersion) + '/' + string(owner.kind)] in [
  {{- range $account, $kind := . }}
    ['system:serviceaccount:kube-system:{{ $account }}', '{{ $kind }}'],
  {{- end }}
  ])
{{- end }}

{{/* Whether a podBudgets entry may cover oldObject. What can't be read is left out, which widens it. */}}
{{- define "guard.cel.mayCover" -}}
{{- $terms := list }}
{{- with .namespaces }}{{ $terms = append $terms (include "guard.cel.inNamespaces" .) }}{{ end }}
{{- $requirements := (.selector).matchExpressions | default list }}
{{- range $key, $value := (.selector).matchLabels }}
  {{- $requirements = append $requirements (dict "key" $key "operator" "In" "values" (list $value)) }}
{{- end }}
{{- range $requirements }}
  {{- $readable := kindIs "string" .key }}
  {{- range .values }}{{ $readable = and $readable (kindIs "string" .) }}{{ end }}
  {{- $label := printf "oldObject.metadata.?labels[?%s]" (toJson .key) }}
  {{- $in := printf "%s.optMap(value, value in %s).orValue(false)" $label (.values | default list | toJson) }}
  {{- $byOperator := dict "In" $in "NotIn" (print "!" $in) "Exists" (print $label ".hasValue()") "DoesNotExist" (print "!" $label ".hasValue()") }}
  {{- with and $readable (get $byOperator (toString .operator)) }}{{ $terms = append $terms . }}{{ end }}
{{- end }}
{{- join " && " $terms | default "true" }}
{{- end }}

{{/* Whether some budget may hold oldObject's own controller. Empty if none can. */}}
{{- define "guard.cel.mayHoldController" -}}
{{- $terms := list }}
{{- range (.Values.settings).podBudgets }}
  {{- $holds := include "guard.isTrue" .applyToRollouts }}
  {{- if kindIs "invalid" .applyToRollouts }}{{ $holds = ne (toString .per) "revision" }}{{ end }}
  {{- if $holds }}{{ $terms = append $terms (printf "(%s)" (include "guard.cel.mayCover" .)) }}{{ end }}
{{- end }}
{{- $expression := join "\n|| " (uniq $terms) }}
{{- /* CEL refuses an expression of more than 100,000 characters. */}}
{{- if or (include "guard.kruiseBudgetsEnabled" .) (include "guard.isTrue" ((.Values.settings).podDisruptionBudgets).applyToRollouts) (gt (len $expression) 80000) }}
  {{- $expression = "true" }}
{{- end }}
{{- $expression }}
{{- end }}

{{/* Whether an `exempt` entry surely frees a request on a pod from every budget. Empty if it can't. */}}
{{- define "guard.cel.exempts" -}}
{{- $terms := list }}
{{- with .users }}
  {{- $terms = append $terms (printf "request.userInfo.?username.orValue('').matches(%s)" (include "guard.cel.globs" .)) }}
{{- end }}
{{- with .groups }}
  {{- $terms = append $terms (printf "request.userInfo.?groups.orValue([]).exists(group, group.matches(%s))" (include "guard.cel.globs" .)) }}
{{- end }}
{{- with .namespaces }}{{ $terms = append $terms (include "guard.cel.inNamespaces" .) }}{{ end }}
{{- with .operations }}
  {{- $requests := list }}
  {{- if has "*" . }}{{ $requests = append $requests "true" }}{{ end }}
  {{- if has "DELETE" . }}{{ $requests = append $requests "request.operation == 'DELETE'" }}{{ end }}
  {{- if has "EVICT" . }}{{ $requests = append $requests "request.operation == 'CREATE'" }}{{ end }}
  {{- /* Only the policy can tell whether a change of resources is an UPDATE or a RESIZE. */}}
  {{- if and (has "UPDATE" .) (has "RESIZE" .) }}
    {{- $requests = append $requests "request.operation == 'UPDATE'" }}
  {{- else if has "UPDATE" . }}
    {{- $requests = append $requests "request.operation == 'UPDATE' && request.?subResource.orValue('') != 'resize'" }}
  {{- end }}
  {{- $terms = append $terms (printf "(%s)" (join " || " $requests | default "false")) }}
{{- end }}
{{- $remaining := list "podDisruptionBudgets" "podUnavailableBudgets" "podBudgets" "nodeBudgets" }}
{{- range .from | default $remaining }}{{ $remaining = without $remaining . }}{{ end }}
{{- if not $remaining }}{{ join " && " $terms }}{{ end }}
{{- end }}
