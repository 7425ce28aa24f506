{{- with $failsOpen := include "guard.cel.failsOpen" $ -}}
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: {{ $.Release.Name }}-fail-open
  labels:
    {{- include "guard.labels" $ | nindent 4 }}
spec:
  backgroundAudit: false
  namespaceSelector:
    {{- include "guard.namespaceSelector" (dict "root" $ "excluded" $.Values.excludedNamespaces) | nindent 4 }}
  rules:
    {{- include "guard.podRules" $ | nindent 4 }}
    {{- if include "guard.allowsOverride" $ }}
    - apiGroups: [""]
      apiVersions: [v1]
      resources: [pods]
      operations: [CREATE]
    {{- if ($.Values.settings).nodeBudgets }}
    {{- include "guard.nodeRules" $ | nindent 4 }}
    {{- end }}
    {{- end }}
  # What the pods policy leaves to this one, and every write of an override.
  matchConditions:
    - name: fails-open
      expression: |-
        {{- if include "guard.allowsOverride" $ }}
        {{- include "guard.cel.writesOverride" $ | nindent 8 }}
        ||
        {{- end }}
        request.resource.resource == 'pods'
        && (request.operation != 'CREATE' || request.?subResource.orValue('') == 'eviction')
        && ({{ $failsOpen | indent 10 | trim }})
        {{- range include "guard.conditions.guarded" $ | fromYamlArray }}
        {{- /* CEL refuses an expression of more than 100,000 characters, and a request too many does no harm here. */}}
        {{- if lt (len .expression) 20000 }}
        && ({{ .expression | indent 10 | trim }})
        {{- end }}
        {{- end }}
  {{- include "guard.policySpec" (merge (dict "FailsOpen" true) $) | nindent 2 }}
{{- end }}
