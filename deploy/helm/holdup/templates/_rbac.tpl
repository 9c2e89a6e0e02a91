{{/*
The rules that let holdup watch, without the resources that this release has no use for. Takes `root` and `scope`,
which is `namespaced` or `cluster`.
*/}}
{{- define "holdup.watchRules" -}}
{{- $all := .root.Files.Get "files/watch-rules.yaml" | fromYaml -}}
{{- $unused := .root.Values.rbac.omit | default list -}}
{{- if not .root.Values.config.label }}{{ $unused = concat $unused $all.onlyForLabels }}{{ end -}}
{{- /* Who leaves out one of the first custom resources does not hold the later ones either, and must still be able to upgrade. */ -}}
{{- range $all.first }}{{ if has . $unused }}{{ $unused = concat $unused $all.later }}{{ end }}{{ end -}}
{{- range .root.Values.rbac.add }}{{ $unused = without $unused . }}{{ end -}}
{{- $rules := list -}}
{{- range $rule := get $all .scope -}}
{{- range $plural := $rule.resources -}}
{{- $full := printf "%s.%s" $plural (first $rule.apiGroups) -}}
{{- if has (has $full $all.later | ternary $full $plural) $unused }}{{ $_ := set $rule "resources" (without $rule.resources $plural) }}{{ end -}}
{{- end -}}
{{- if $rule.resources }}{{ $rules = append $rules $rule }}{{ end -}}
{{- end -}}
{{- if eq .scope "namespaced" }}{{ range .root.Values.config.workloads }}{{ if .plural -}}
{{- $rules = append $rules (dict "apiGroups" (list .group) "resources" (list .plural) "verbs" (list "get" "list" "watch")) -}}
{{- end }}{{ end }}{{ end -}}
{{- if and .root.Values.config.logs (eq .scope "namespaced") -}}
{{- $rules = append $rules (dict "apiGroups" (list "") "resources" (list "pods/log") "verbs" (list "get")) -}}
{{- end -}}
{{- if and .root.Values.emitEvents (eq .scope "namespaced") -}}
{{- $rules = append $rules (dict "apiGroups" (list "") "resources" (list "events") "verbs" (list "create" "patch")) -}}
{{- end -}}
{{- toYaml $rules -}}
{{- end -}}

{{/*
A role and, with `subjects`, its binding. Takes `root` and `rules` (as text), and optionally `suffix`, `labels` and
`namespace`; without a namespace it is a ClusterRole.
*/}}
{{- define "holdup.role" -}}
{{- $kind := empty .namespace | ternary "ClusterRole" "Role" -}}
{{- $name := print (include "holdup.roleName" .root) (.suffix | default "") -}}
{{- $metadata := include "holdup.metadata" (merge (dict "name" $name "clusterScoped" (empty .namespace)) (pick . "root" "namespace" "labels")) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
{{ $metadata }}
rules:
  {{- .rules | nindent 2 }}
{{- with .subjects }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
{{ $metadata }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ quote $name }}
subjects:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end -}}

{{- define "holdup.reviewRules" -}}
- apiGroups: [authentication.k8s.io]
  resources: [tokenreviews]
  verbs: [create]
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
{{- end -}}
