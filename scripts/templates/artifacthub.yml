{{- $metadata := include (print .Template.BasePath "/policy-metadata.yml") . | fromYaml }}
{{- $image := printf "%s:v%s" .Values.module.repository .Chart.AppVersion -}}
version: {{ .Chart.AppVersion }}
name: {{ .Chart.Name }}
displayName: {{ get $metadata.annotations "io.artifacthub.displayName" }}
createdAt: {{ .Files.Get "created-at" | trim }}
description: {{ .Chart.Description }}
license: {{ get $metadata.annotations "io.kubewarden.policy.license" }}
containersImages:
  - name: policy
    image: {{ $image }}
keywords:
  {{- toYaml .Chart.Keywords | nindent 2 }}
readme: |
  {{- .Files.Get "policy-usage.md" | trim | nindent 2 }}
install: |
  The description has the role and the ClusterAdmissionPolicy for Kubewarden's default server. Apply the role first:
  without it, the policy denies every delete of a healthy pod. To pull the module:
  ```console
  kwctl pull registry://{{ $image }}
  ```
annotations:
  kubewarden/mutation: {{ $metadata.mutating | quote }}
  kubewarden/resources: {{ get $metadata.annotations "io.artifacthub.resources" }}
  kubewarden/rules: |
    {{- toYaml $metadata.rules | nindent 4 }}
  kubewarden/contextAwareResources: |
    {{- toYaml $metadata.contextAwareResources | nindent 4 }}
  kubewarden/questions-ui: |
    {{- .Files.Get "questions-ui.yml" | trim | nindent 4 }}
