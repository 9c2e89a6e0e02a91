{{/*
Each of these three is "true" or empty. `helm upgrade --reuse-values` leaves out the defaults of options that are newer
than the release, so an absent value must read as its default.
*/}}
{{- define "holdup.userMonitoring" -}}
{{- $openshift := .Values.openshift | default dict -}}
{{- if and $openshift.enabled (ne (toString $openshift.userMonitoring) "false") }}true{{ end -}}
{{- end -}}

{{/* Whether the scrape gives every series holdup's own `namespace`, and moves a workload's to `exported_namespace`. */}}
{{- define "holdup.namespaceIsExported" -}}
{{- if or (include "holdup.userMonitoring" .) (eq (toString .Values.serviceMonitor.honorLabels) "false") }}true{{ end -}}
{{- end -}}

{{/* OpenShift ignores a ServiceMonitor that names a token file, so the scrape needs a token in a Secret. */}}
{{- define "holdup.needsScraper" -}}
{{- $monitor := .Values.serviceMonitor -}}
{{- $needsToken := and $monitor.enabled (eq .Values.auth.mode "kubernetes") (not $monitor.endpoint.authorization) -}}
{{- if and $needsToken (include "holdup.userMonitoring" .) }}true{{ end -}}
{{- end -}}

{{- define "holdup.scraper" -}}
{{ include "holdup.name" . }}-scraper
{{- end -}}

{{/*
The rules or a dashboard, with the label that holds a workload's namespace. Takes `root` and `path`. The word is a label
after punctuation or a comma, and prose after another word. After `?` it is a parameter of holdup's page.
*/}}
{{- define "holdup.queryFile" -}}
{{- $text := .root.Files.Get .path -}}
{{- if include "holdup.namespaceIsExported" .root -}}
{{- $text = regexReplaceAll "([^\\w ?]|, )namespace\\b" $text "${1}exported_namespace" -}}
{{- end -}}
{{- $text -}}
{{- end -}}
