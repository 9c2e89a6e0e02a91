{{- define "holdup.pod" -}}
{{- $scheme := include "holdup.scheme" . | upper -}}
{{- $image := .Values.image -}}
metadata:
  labels:
    {{- merge (include "holdup.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 4 }}
  annotations:
    {{- merge (dict "checksum/config" (include "holdup.config" . | sha256sum)) .Values.podAnnotations | toYaml | nindent 4 }}
spec:
  serviceAccountName: {{ include "holdup.serviceAccount" . | quote }}
  automountServiceAccountToken: true
  {{- /* A Service named holdup would otherwise fill the environment with HOLDUP_* variables, which are settings. */}}
  enableServiceLinks: false
  {{- /* OpenShift gives each project a range of ids, and refuses a pod that asks for another. */}}
  {{- $context := deepCopy (.Values.podSecurityContext | default dict) }}
  {{- if (.Values.openshift | default dict).enabled }}
  {{- range $id := list "runAsUser" "runAsGroup" "fsGroup" }}
  {{- if eq (get $context $id | int) 65532 }}{{ $_ := unset $context $id }}{{ end }}
  {{- end }}
  {{- end }}
  securityContext:
    {{- toYaml $context | nindent 4 }}
  containers:
    - name: holdup
      {{- if $image.digest }}
      image: {{ printf "%s@%s" $image.repository $image.digest | quote }}
      {{- else }}
      image: {{ printf "%s:%s" $image.repository ($image.tag | default .Chart.AppVersion) | quote }}
      {{- end }}
      imagePullPolicy: {{ $image.pullPolicy }}
      args:
        - serve
        - --listen
        - ":9464"
        {{- with .Values.externalUrl }}
        - --external-url
        - {{ quote . }}
        {{- end }}
        {{- if .Values.emitEvents }}
        - --emit-events
        {{- end }}
      env:
        {{- /* Not a flag, so that `kubectl exec -- holdup status` has the daemon's thresholds and groupings too. */}}
        - { name: HOLDUP_CONFIG, value: /etc/holdup/config.yaml }
        {{- with .Values.env }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      ports:
        - name: http
          containerPort: 9464
      {{- /* Only readiness waits for the first list, so however long that takes, nothing restarts holdup. */}}
      startupProbe:
        httpGet: { path: /healthz, port: http, scheme: {{ $scheme }} }
        periodSeconds: 2
        timeoutSeconds: 5
        failureThreshold: 150
      readinessProbe:
        httpGet: { path: /readyz, port: http, scheme: {{ $scheme }} }
        periodSeconds: 5
        timeoutSeconds: 5
        failureThreshold: 6
      livenessProbe:
        httpGet: { path: /healthz, port: http, scheme: {{ $scheme }} }
        periodSeconds: 20
        timeoutSeconds: 10
        failureThreshold: 6
      terminationMessagePolicy: FallbackToLogsOnError
      resources:
        {{- toYaml .Values.resources | nindent 8 }}
      securityContext:
        {{- toYaml .Values.securityContext | nindent 8 }}
      volumeMounts:
        - { name: config, mountPath: /etc/holdup, readOnly: true }
        - { name: state, mountPath: /var/lib/holdup }
        {{- if .Values.tls.secretName }}
        - { name: tls, mountPath: /etc/holdup-tls, readOnly: true }
        {{- end }}
  volumes:
    - name: config
      configMap:
        name: {{ include "holdup.name" . | quote }}
    {{- if not .Values.state.persistent }}
    - name: state
      emptyDir:
        sizeLimit: {{ .Values.state.size | quote }}
    {{- end }}
    {{- with .Values.tls.secretName }}
    - name: tls
      secret:
        secretName: {{ quote . }}
    {{- end }}
  affinity:
    {{- if .Values.affinity }}
    {{- toYaml .Values.affinity | nindent 4 }}
    {{- else }}
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 100
          podAffinityTerm:
            topologyKey: kubernetes.io/hostname
            labelSelector:
              matchLabels:
                {{- include "holdup.selector" . | nindent 16 }}
    {{- end }}
  {{- range $key := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "topologySpreadConstraints" }}
  {{- with get $.Values $key }}
  {{- dict $key . | toYaml | nindent 2 }}
  {{- end }}
  {{- end }}
{{- end -}}
