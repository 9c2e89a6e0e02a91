{{- define "holdup.namespacedRules" -}}
- apiGroups: [""]
  resources: [pods, events, persistentvolumeclaims, replicationcontrollers]
  verbs: [get, list, watch]
- apiGroups: [apps]
  resources: [deployments, replicasets, statefulsets, daemonsets]
  verbs: [get, list, watch]
- apiGroups: [batch]
  resources: [jobs, cronjobs]
  verbs: [get, list, watch]
{{- range $group, $resource := dict "kubedirector.hpe.com" "kubedirectorclusters" "ray.io" "rayclusters" "gateway.dask.org" "daskclusters" }}
{{- if not (has $resource $.Values.rbac.omit) }}
- apiGroups: [{{ $group }}]
  resources: [{{ $resource }}]
  verbs: [get, list, watch]
{{- end }}
{{- end }}
{{- end -}}

{{- define "holdup.clusterRules" -}}
- apiGroups: [""]
  resources: [nodes{{ if .Values.config.label }}, namespaces{{ end }}]
  verbs: [get, list, watch]
- apiGroups: [storage.k8s.io]
  resources: [volumeattachments]
  verbs: [get, list, watch]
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
