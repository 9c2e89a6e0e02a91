# Prometheus rules for holdup (Prometheus 2.42 or later). docs/alerts.md is the runbook.
# One `job` is one release of holdup, and its instances are replicas. A `cluster` label is used where there is one.
# Each rule reads those above it, and some read their own last result, so keep them in one group and in this order.
groups:
  - name: holdup
    interval: 30s
    rules:
      # When each release last saw each namespace that it is told to watch, while it can. Without a namespace, the
      # whole cluster. Never match holdup_stale by namespace: if it has one, that is holdup's own, from the scrape.
      - record: holdup:seen_at
        expr: |
          max by (cluster, job, namespace) (timestamp(holdup_namespace_stale{job=~".*"}) and holdup_namespace_stale == 0)
          or max by (cluster, job) (
            timestamp(holdup_stale{job=~".*"}) and holdup_stale == 0
            unless on (cluster, job, instance) holdup_namespace_stale
          )

      # Every holdup_workload_FACT series, once for each release, from the replicas that can see its namespace.
      # While none can, as in a restart, the last values stand for five minutes; by then HoldupBlind has fired.
      # If your scrape adds other labels that differ between replicas or rollouts, add them to `without`.
      - record: holdup:workload
        expr: |
          max without (
            instance, pod, node, container, endpoint, service, kubernetes_pod_name, kubernetes_node,
            pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name, apps_kubernetes_io_pod_index,
            helm_sh_chart, app_kubernetes_io_version, prometheus_replica
          ) (
            label_replace({__name__=~"holdup_workload_.+", job=~".*"}, "fact", "$1", "__name__", "holdup_workload_(.+)")
            unless on (cluster, job, instance) (holdup_stale == 1 unless on (cluster, job, instance) holdup_namespace_stale == 0)
            unless on (cluster, job, instance, namespace) holdup_namespace_stale == 1
          )
          or (
            (
              holdup:workload and on (cluster, job) min_over_time(holdup_stale[5m]) == 0
              or holdup:workload and on (cluster, job, namespace) min_over_time(holdup_namespace_stale[5m]) == 0
            )
            unless on (cluster, job) holdup_stale == 0
            unless on (cluster, job, namespace) holdup_namespace_stale == 0
          )

      # The failures that are news, by replica: it saw this one happen; or the release was watching before it happened,
      # and that is at most 15 minutes ago, which covers a restart; or its alert has fired in the last hour.
      - record: holdup:new_failure
        expr: |
          max without (reason) (timestamp(holdup_workload_failed{job=~".*", workload_kind!="Pod"}))
          and on (cluster, job, instance, namespace, workload_kind, workload) (
            holdup_workload_failure_witnessed == 1
            or timestamp(holdup_workload_failed_seconds) - holdup_workload_failed_seconds
              > on (cluster, job, namespace) group_left ()
              min by (cluster, job, namespace) (min_over_time(holdup:seen_at{namespace!=""}[15m]))
            or timestamp(holdup_workload_failed_seconds) - holdup_workload_failed_seconds
              > on (cluster, job) group_left () min by (cluster, job) (min_over_time(holdup:seen_at{namespace=""}[15m]))
            or holdup_workload_failed
              and on (cluster, namespace, workload_kind, workload) last_over_time(holdup:workload_failed[1h])
          )

      # For each fact that can begin an alert, the time of the latest scrape in which a replica that can see said it.
      - record: holdup:said_at
        expr: |
          (
            label_replace(timestamp(holdup_workload_stuck{job=~".*"}), "fact", "stuck", "", "")
            or label_replace(holdup:new_failure, "fact", "failed", "", "")
            or label_replace(timestamp(holdup_workload_culprit{job=~".*"}), "fact", "culprit", "", "")
            or label_replace(timestamp(holdup_workload_flag{job=~".*", flag="replicaFailure"}), "fact", "flag", "", "")
          )
          and on (cluster, job, namespace, workload_kind, workload, fact) holdup:workload > 0
          unless on (cluster, job, instance) (holdup_stale == 1 unless on (cluster, job, instance) holdup_namespace_stale == 0)
          unless on (cluster, job, instance, namespace) holdup_namespace_stale == 1

      - record: holdup:said_since
        expr: holdup:said_since and holdup:said_at or holdup:said_at

      # Those facts, once one replica has said them in two scrapes running, and then for as long as they hold.
      # Evaluations cannot be counted instead, because two may read the same scrape. Where two scrapes come between
      # evaluations, the sums save waiting for the next.
      - record: holdup:confirmed
        expr: |
          holdup:workload{fact=~"stuck|failed|culprit|flag"} > 0
          and on (cluster, job, namespace, workload_kind, workload, fact, culprit_kind, culprit, flag) (
            holdup:confirmed
            or holdup:said_at > holdup:said_since
            or (
              holdup:said_at{fact="stuck"} and ignoring (fact) sum_over_time(holdup_workload_stuck[30s]) >= 2
              or holdup:said_at{fact="failed"} and ignoring (fact) sum_over_time(holdup_workload_failure_witnessed[30s]) >= 2
            ) unless on (cluster, job, instance) max_over_time(holdup_stale[30s]) == 1
          )

      - record: holdup:workload_failed
        expr: max without (fact, job, reason) (holdup:confirmed{fact="failed"})

      # Begins when it is confirmed and not just recovering. Besides while it is said to be stuck, it goes on:
      # - While it is still blocked and its clock has gone back, as in a replica that starts without its state.
      # - While its failure waits for a second scrape, so that its page is never resolved in between.
      - record: holdup:workload_stuck
        expr: |
          max without (fact, job) (
            holdup:confirmed{fact="stuck"} unless ignoring (fact) holdup:workload{fact="recovering"} == 1
            or holdup:workload{fact="stuck"} == 1 and on (cluster, namespace, workload_kind, workload) holdup:workload_stuck
          )
          or holdup:workload_stuck and on (cluster, namespace, workload_kind, workload) (
            holdup:workload{fact="blocked_seconds"} < max_over_time(holdup:workload{fact="blocked_seconds"}[15m])
            or holdup:workload{fact="failed"}
              and on (cluster, namespace, workload_kind, workload) last_over_time(holdup:said_at{fact="failed"}[5m])
              unless on (cluster, namespace, workload_kind, workload) holdup:workload_failed
          )

      - record: holdup:workload_mostly_down
        expr: |
          max by (cluster, namespace, workload_kind, workload) (holdup:workload{fact="ready"})
          < bool max by (cluster, namespace, workload_kind, workload) (holdup:workload{fact="desired"}) / 2

      # Where the daemon does not say whether a workload is a service, its kind does.
      - record: holdup:workload_service
        expr: |
          max by (cluster, namespace, workload_kind, workload) (holdup:workload{fact="service"})
          or group by (cluster, namespace, workload_kind, workload) (
            holdup:workload{fact=~"stuck|blocked_seconds", workload_kind!~"Pod|Job|CronJob"}
          )

      # 2 is critical, for a service that is mostly down, and 1 a warning. A change of severity is a new notification,
      # and a crashing pod is ready for a moment at each restart: so it rises on most of two minutes, falls only after
      # five better ones, and stays as it is while the workload recovers.
      - record: holdup:workload_severity
        expr: |
          holdup:workload_severity and holdup:workload_stuck
            and on (cluster, namespace, workload_kind, workload) holdup:workload{fact="recovering"} == 1
          or 2 * holdup:workload_stuck
            and on (cluster, namespace, workload_kind, workload) avg_over_time(holdup:workload_service[2m]) > 0.5
            and on (cluster, namespace, workload_kind, workload) (
              avg_over_time(holdup:workload_mostly_down[2m]) > 0.5
              or max_over_time(holdup:workload_mostly_down[5m]) == 1
                and on (cluster, namespace, workload_kind, workload) holdup:workload_severity == 2
            )
          or holdup:workload_stuck

      # The flag is set at the first refusal. Waiting until the workload is stuck honours its thresholds, `never`
      # among them, and the count passes over one stray refusal while riding out a pod that does get created.
      - record: holdup:workload_refused
        expr: |
          holdup:workload_stuck
          and on (cluster, namespace, workload_kind, workload) count_over_time(holdup:confirmed{fact="flag"}[3m]) >= 2
          unless on (cluster, namespace, workload_kind, workload) (
            holdup:workload{fact="recovering"} == 1
            unless on (cluster, namespace, workload_kind, workload) holdup:workload_refused
          )

      # The severity of each stuck workload behind each culprit. What belongs to the whole cluster is counted across
      # namespaces. The rest (a secret, a quota, an image) keeps its namespace and team, so that its alert goes to them.
      - record: holdup:culprit_workload
        expr: |
          label_replace(
            group without (fact, job) (holdup:workload{fact="culprit"} and last_over_time(holdup:confirmed{fact="culprit"}[5m]))
            * on (cluster, namespace, workload_kind, workload) group_left ()
            max by (cluster, namespace, workload_kind, workload) (holdup:workload_severity),
            "scope", "cluster", "culprit_kind", "registry|node|taint|storageclass|driver|webhook|workload|clusterqueue"
          )

      - record: holdup:culprit_workloads
        expr: |
          count by (cluster, culprit_kind, culprit) (holdup:culprit_workload{scope="cluster"})
          or count without (workload_kind, workload) (holdup:culprit_workload{scope=""})

      # The severity of each stuck workload that is itself a culprit, under its name as one. Its own alert is the page.
      - record: holdup:culprit_stuck
        expr: |
          max by (cluster, culprit_kind, culprit) (
            label_replace(
              label_join(holdup:workload_severity, "culprit", "/", "namespace", "workload_kind", "workload"),
              "culprit_kind", "workload", "", ""
            )
          )
          and on (cluster, culprit_kind, culprit) holdup:culprit_workloads

      # Begins with three workloads, and keeps its worst severity until the last has recovered. Were it to end at two,
      # the stragglers of an outage would page their teams just as it is over.
      - record: holdup:culprit_severity
        expr: |
          (
            holdup:culprit_severity == 2
            or max by (cluster, culprit_kind, culprit) (holdup:culprit_workload{scope="cluster"})
            or max without (workload_kind, workload) (holdup:culprit_workload{scope=""})
          )
          and (holdup:culprit_workloads >= 3 or holdup:culprit_workloads and holdup:culprit_severity)
          unless holdup:culprit_stuck >= max by (cluster, culprit_kind, culprit) (holdup:culprit_workload)

      # A release that sees nothing, and, with a namespace, one that none of a release's replicas sees. A release is
      # expected if it is a target, or reported in the last day. A namespace stays blind through a restart.
      - record: holdup:blind
        expr: |
          group by (cluster, job) (up{job=~".*holdup[^/]*"} or last_over_time(holdup_stale{job=~".*"}[1d]))
            unless on (cluster, job) holdup:seen_at
          or min by (cluster, job, namespace) (holdup_namespace_stale{job=~".*"}) == 1
          or holdup:blind{namespace!=""}
            and on (cluster, job) last_over_time(holdup_stale[5m]) unless on (cluster, job) holdup_stale

      - record: holdup:blind_since
        expr: holdup:blind_since and holdup:blind or holdup:blind * time()

      # Each release's --external-url. Like the facts about workloads, it stands through a restart.
      - record: holdup:external_url
        expr: |
          group by (cluster, job, url) (holdup_external_url_info{job=~".*"})
          or holdup:external_url
            and on (cluster, job) last_over_time(holdup_stale[5m]) unless on (cluster, job) holdup_stale

      # No alert reads an explanation in its expression, so a new text is never a new alert. The descriptions look it
      # up, take one where replicas differ, and give only the counts where there is none.
      #
      # Ahead of HoldupWorkloadStuck, so that Alertmanager hears of the failure before it hears that the other has ended.
      - alert: HoldupWorkloadFailed
        expr: holdup:workload_failed
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.workload_kind }} {{ $labels.namespace }}/{{ $labels.workload }} has failed"
          description: >-
            {{- $it := printf "cluster=%q, namespace=%q, workload_kind=%q, workload=%q"
            $labels.cluster $labels.namespace $labels.workload_kind $labels.workload -}}
            {{- /* While it is stuck as well, the explanation is of that, and HoldupWorkloadStuck gives it. */ -}}
            {{- $why := printf "holdup:workload{fact='explanation', %[1]s} unless on () (holdup:workload{fact='stuck', %[1]s} unless on () holdup:workload{fact='recovering', %[1]s})"
            $it | query | sortByLabel "hint" | sortByLabel "summary" -}}
            {{- with $why }}{{ with first . }}{{ .Labels.summary }}{{ "\n" }}{{ with .Labels.hint }}{{ . }}{{ "\n" }}{{ end }}{{ end -}}
            {{- end -}}
            Failed
            {{- range $index, $each := printf "max by (reason) (holdup:workload{fact='failed', reason!='', %s})" $it | query
            | sortByLabel "reason" }}{{ if $index }} or{{ else }}:{{ end }} {{ .Labels.reason }}{{ end }}.
            {{- range printf "sort_desc(max by (blocker, cause) (holdup:workload{fact='failure_blocker', %s}))" $it | query }}
            {{ printf "%.0f" .Value }} member{{ if ne .Value 1.0 }}s were{{ else }} was{{ end }} last blocked by
            {{ .Labels.blocker }}/{{ .Labels.cause }}.{{ end -}}
            {{- if $why }}{{ range printf "round(min(holdup:workload{fact='failed_seconds', %s}))" $it | query }} That was
            {{ humanizeDuration .Value | reReplaceAll `m \d+s$` "m" }} ago.{{ end }}{{ end -}}
          # A pod's annotation can make a kind or a name anything. A word that is not plain is quoted for the shell, with
          # `?` for the control characters that a terminal would act on, and `--` keeps it from being read as an option.
          command: &status >-
            {{- define "word" }}{{ if match `^[\w@%+:,./-][\w@%+=:,./-]*$` . }}{{ . }}
            {{- else }}'{{ reReplaceAll `[^\P{Cc}\t\n]` "?" . | reReplaceAll `['\\]` `'\${0}'` }}'{{ end }}{{ end -}}
            holdup status -o wide -n {{ template "word" $labels.namespace }}
            {{ if match "^-" $labels.workload_kind }}-- {{ end -}}
            {{ template "word" (printf "%s/%s" $labels.workload_kind $labels.workload) }}
          runbook: docs/alerts.md#holdupworkloadfailed
          runbook_url: >-
            {{- with printf "holdup:external_url and on (cluster, job) holdup:workload{cluster=%q, namespace=%q, workload_kind=%q, workload=%q}"
            $labels.cluster $labels.namespace $labels.workload_kind $labels.workload | query | sortByLabel "url" -}}
            {{ first . | label "url" }}/runbook#holdupworkloadfailed{{ end -}}
          page_url: &page >-
            {{- with printf "holdup:external_url and on (cluster, job) holdup:workload{cluster=%q, namespace=%q, workload_kind=%q, workload=%q}"
            $labels.cluster $labels.namespace $labels.workload_kind $labels.workload | query | sortByLabel "url" -}}
            {{ first . | label "url" }}/?namespace={{ urlquery $labels.namespace -}}
            &kind={{ urlquery $labels.workload_kind }}&workload={{ urlquery $labels.workload }}&show=all{{ end -}}

      - alert: HoldupWorkloadStuck
        expr: holdup:workload_severity == 2
        labels: { severity: critical }
        annotations: &stuck
          summary: "{{ $labels.workload_kind }} {{ $labels.namespace }}/{{ $labels.workload }} is stuck"
          description: >-
            {{- $it := printf "cluster=%q, namespace=%q, workload_kind=%q, workload=%q"
            $labels.cluster $labels.namespace $labels.workload_kind $labels.workload -}}
            {{- $why := printf "holdup:workload{fact='explanation', %s}" $it | query | sortByLabel "hint" | sortByLabel "summary" -}}
            {{- with $why }}{{ with first . }}{{ .Labels.summary }}{{ "\n" }}{{ with .Labels.hint }}{{ . }}{{ "\n" }}{{ end }}{{ end -}}
            {{- range printf "round(max(holdup:workload{fact='blocked_seconds', %s}))" $it | query -}}
            Blocked for {{ humanizeDuration .Value | reReplaceAll `m \d+s$` "m" }}. {{ end -}}
            {{- if printf "holdup:workload{fact='recovering', %s}" $it | query }}No member is blocked right now. {{ else -}}
            {{- range printf "min(holdup:workload{fact='old_ready', %s})" $it | query -}}
            {{ if eq .Value 0.0 }}No old pod serves{{ else if eq .Value 1.0 }}1 old pod still serves
            {{- else }}{{ printf "%.0f" .Value }} old pods still serve{{ end }}. {{ end }}{{ end }}{{ end -}}
            {{- range printf "sort_desc(max by (blocker, cause) (holdup:workload{fact='blocker', %s}))" $it | query -}}
            {{ printf "%.0f" .Value }} member{{ if ne .Value 1.0 }}s{{ end }} blocked by
            {{ .Labels.blocker }}/{{ .Labels.cause }}. {{ end -}}
            {{- range printf "max by (reason) (holdup:workload{fact='root_cause', %s})" $it | query | sortByLabel "reason" -}}
            Root cause: {{ .Labels.reason }}. {{ end -}}
            {{- range printf "max(holdup:workload{fact='ready', %s})" $it | query }}{{ printf "%.0f" .Value }}{{ end -}}
            {{- range printf "max(holdup:workload{fact='desired', %s})" $it | query }} of
            {{ printf "%.0f" .Value }} ready.{{ end -}}
            {{- $name := printf "%s/%s/%s" $labels.namespace $labels.workload_kind $labels.workload -}}
            {{- range printf "holdup:culprit_workloads{cluster=%q, culprit_kind='workload', culprit=%q}" $labels.cluster $name | query }} It
            holds up {{ printf "%.0f" .Value }} other workload{{ if ne .Value 1.0 }}s{{ end }}.{{ end -}}
          command: *status
          runbook: docs/alerts.md#holdupworkloadstuck
          runbook_url: >-
            {{- with printf "holdup:external_url and on (cluster, job) holdup:workload{cluster=%q, namespace=%q, workload_kind=%q, workload=%q}"
            $labels.cluster $labels.namespace $labels.workload_kind $labels.workload | query | sortByLabel "url" -}}
            {{ first . | label "url" }}/runbook#holdupworkloadstuck{{ end -}}
          page_url: *page

      - alert: HoldupWorkloadStuck
        expr: holdup:workload_severity == 1
        labels: { severity: warning }
        annotations: *stuck

      - alert: HoldupReplicaFailure
        expr: holdup:workload_refused
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.workload_kind }} {{ $labels.namespace }}/{{ $labels.workload }} cannot create its pods"
          description: >-
            {{- $it := printf "cluster=%q, namespace=%q, workload_kind=%q, workload=%q"
            $labels.cluster $labels.namespace $labels.workload_kind $labels.workload -}}
            {{- $why := printf "holdup:workload{fact='explanation', %s}" $it | query | sortByLabel "hint" | sortByLabel "summary" -}}
            {{- with $why }}{{ with first . }}{{ .Labels.summary }}{{ "\n" }}{{ with .Labels.hint }}{{ . }}{{ "\n" }}{{ end }}{{ end -}}
            {{- range printf "round(max(holdup:workload{fact='blocked_seconds', %s}))" $it | query -}}
            Blocked for {{ humanizeDuration .Value | reReplaceAll `m \d+s$` "m" }}. {{ end -}}
            {{- if printf "holdup:workload{fact='recovering', %s}" $it | query }}No member is blocked right now. {{ else -}}
            {{- range printf "min(holdup:workload{fact='old_ready', %s})" $it | query -}}
            {{ if eq .Value 0.0 }}No old pod serves{{ else if eq .Value 1.0 }}1 old pod still serves
            {{- else }}{{ printf "%.0f" .Value }} old pods still serve{{ end }}. {{ end }}{{ end }}{{ end -}}
            {{- range printf "max by (cause) (holdup:workload{fact='blocker', blocker='CreateRejected', %s})" $it | query -}}
            {{ printf "%.0f" .Value }} member{{ if ne .Value 1.0 }}s{{ end }} refused: {{ .Labels.cause }}. {{ end -}}
            A pod that is refused does not show in kubectl get pods.
          command: *status
          runbook: docs/alerts.md#holdupreplicafailure
          runbook_url: >-
            {{- with printf "holdup:external_url and on (cluster, job) holdup:workload{cluster=%q, namespace=%q, workload_kind=%q, workload=%q}"
            $labels.cluster $labels.namespace $labels.workload_kind $labels.workload | query | sortByLabel "url" -}}
            {{ first . | label "url" }}/runbook#holdupreplicafailure{{ end -}}
          page_url: *page

      - alert: HoldupSharedCulprit
        expr: holdup:culprit_workloads and holdup:culprit_severity == 2
        labels: { severity: critical }
        annotations: &culprit
          summary: >-
            {{ $labels.culprit_kind }} {{ $labels.culprit }} is holding up
            {{ $value }} workload{{ if ne $value 1.0 }}s{{ end }}
          description: >-
            {{- $it := printf "cluster=%q, culprit_kind=%q, culprit=%q" $labels.cluster $labels.culprit_kind $labels.culprit -}}
            {{- with $labels.namespace }}{{ $it = printf "%s, namespace=%q" $it . }}{{ end -}}
            Stuck behind it:
            {{- range $index, $stuck := printf "holdup:culprit_workload{%s}" $it | query
            | sortByLabel "workload" | sortByLabel "namespace" -}}
            {{- if lt $index 10 }} {{ .Labels.namespace }}/{{ .Labels.workload }}{{ else if eq $index 10 }} and more{{ end -}}
            {{- end -}}
            {{- $same := "on (cluster, namespace, workload_kind, workload)" -}}
            {{- $behind := printf "and %s holdup:culprit_workload{%s}" $same $it -}}
            {{- /* The example is a workload that nothing else blocks, or its explanation might be of that. */ -}}
            {{- $only := printf "holdup:workload{fact='culprit', %s} >= %s group_left () max by (cluster, namespace, workload_kind, workload) (sum without (blocker, cause) (holdup:workload{fact='blocker'}))" $it $same -}}
            {{- with printf "holdup:workload{fact='explanation'} %s and %s (%s)" $behind $same $only | query
            | sortByLabel "hint" | sortByLabel "summary" | sortByLabel "workload" | sortByLabel "namespace" -}}
            {{- with first . }}{{ "\n" }}{{ .Labels.namespace }}/{{ .Labels.workload }}: {{ .Labels.summary }}{{ "\n" -}}
            {{- with .Labels.hint }}{{ . }}{{ "\n" }}{{ end }}{{ end -}}
            {{- range printf "round(max(holdup:workload{fact='blocked_seconds'} %s))" $behind | query -}}
            Blocked for up to {{ humanizeDuration .Value | reReplaceAll `m \d+s$` "m" }}.{{ end -}}
            {{- $old := printf "min by (cluster, namespace, workload_kind, workload) (holdup:workload{fact='old_ready'} %s)" $behind -}}
            {{- range printf "count(%s > 0)" $old | query }} Old pods still serve in {{ printf "%.0f" .Value }} of them.{{ end -}}
            {{- range printf "count(%s == 0)" $old | query }} No old pod serves in {{ printf "%.0f" .Value }} of them.{{ end -}}
            {{- end -}}
          runbook: docs/alerts.md#holdupsharedculprit
          runbook_url: >-
            {{- with printf "holdup:external_url and on (cluster, job) holdup:workload{fact='culprit', cluster=%q, culprit_kind=%q, culprit=%q}"
            $labels.cluster $labels.culprit_kind $labels.culprit | query | sortByLabel "url" -}}
            {{ first . | label "url" }}/runbook#holdupsharedculprit{{ end -}}
          page_url: >-
            {{- with printf "holdup:external_url and on (cluster, job) holdup:workload{fact='culprit', cluster=%q, culprit_kind=%q, culprit=%q}"
            $labels.cluster $labels.culprit_kind $labels.culprit | query | sortByLabel "url" -}}
            {{ first . | label "url" }}/?culprit={{ urlquery $labels.culprit_kind "/" $labels.culprit }}{{ end -}}

      - alert: HoldupSharedCulprit
        expr: holdup:culprit_workloads and holdup:culprit_severity == 1
        labels: { severity: warning }
        annotations: *culprit

      # For Alertmanager, not for people: an inhibition can only compare labels, and a workload's own alert has none
      # for its culprit. A workload that also has members blocked by something else is left to page. So is one
      # that has further obstacles behind the culprit, and one behind a taint: the taint is often right, and then only
      # the workload's team can add the toleration.
      - alert: HoldupBehindSharedCulprit
        expr: |
          (
            holdup:culprit_workload{scope="cluster", culprit_kind!="taint"}
              and on (cluster, culprit_kind, culprit) holdup:culprit_severity
            or holdup:culprit_workload{scope=""} and ignoring (workload_kind, workload) holdup:culprit_severity
            or holdup:culprit_workload <= on (cluster, culprit_kind, culprit) group_left () holdup:culprit_stuck
          )
          and on (cluster, namespace, workload_kind, workload, culprit_kind, culprit) (
            holdup:workload{fact="culprit"} >= on (cluster, job, namespace, workload_kind, workload) group_left ()
            sum by (cluster, job, namespace, workload_kind, workload) (holdup:workload{fact="blocker"})
          )
          unless on (cluster, namespace, workload_kind, workload) holdup:workload{fact="root_cause", reason="SeveralObstacles"}
        labels: { severity: none }
        annotations:
          summary: >-
            {{ $labels.workload_kind }} {{ $labels.namespace }}/{{ $labels.workload }} waits only for
            {{ $labels.culprit_kind }} {{ $labels.culprit }}
          runbook: docs/alerts.md#holdupbehindsharedculprit

      # `absent` covers having no release at all.
      - alert: HoldupBlind
        expr: holdup:blind{namespace=""} or on () absent(holdup_stale{job=~".*"})
        for: 4m
        labels: { severity: critical }
        annotations:
          summary: holdup{{ with $labels.job }} ({{ . }}){{ end }} cannot see the cluster
          description: >-
            {{- if printf "holdup_stale{cluster=%q, job=%q}" $labels.cluster $labels.job | query -}}
            Every replica has lost its watch on pods.
            {{- else -}}
            No replica answers with metrics.
            {{- end }} Stuck workloads raise no alert until this is fixed.
          # holdup serves the runbook, and may be down. So the steps are here, and there is a link only while it answers.
          hint: >-
            {{- if printf "holdup_stale{cluster=%q, job=%q}" $labels.cluster $labels.job | query -}}
            Read holdup's log, which says why: the API server, a withdrawn permission or a network policy.
            {{- else -}}
            Look at holdup's pods. One that was OOMKilled needs a higher memory limit. One that runs and is not ready
            waits for its first list, and its log says why. If one is ready, see Prometheus's page of targets.
            {{- end -}}
          command: &pods kubectl get pods -A -l app.kubernetes.io/name=holdup
          runbook: docs/alerts.md#holdupblind
          runbook_url: &blind >-
            {{- with printf "holdup:external_url{cluster=%q, job=%q} and on (cluster, job) holdup_stale"
            $labels.cluster $labels.job | query | sortByLabel "url" -}}
            {{ first . | label "url" }}/runbook#holdupblind{{ end -}}

      # One namespace, until the alert above fires for the whole release, and not if all went blind within a minute of it.
      # With `for`, there would be four silent minutes when the other namespaces come back and this one does not.
      - alert: HoldupBlind
        expr: |
          time() - holdup:blind_since{namespace!=""} >= 4 * 60
          unless on (cluster, job) time() - holdup:blind_since{namespace=""} >= 4 * 60
          unless holdup:blind_since{namespace!=""} + 60 >= on (cluster, job) group_left () holdup:blind_since{namespace=""}
        # `promtool check rules` takes two rules of one name and the same labels for a mistake.
        labels: { severity: critical, namespace: "{{ $labels.namespace }}" }
        annotations:
          summary: holdup{{ with $labels.job }} ({{ . }}){{ end }} cannot see namespace {{ $labels.namespace }}
          description: >-
            No replica can watch the pods of {{ $labels.namespace }}. Stuck workloads there raise no alert until this is
            fixed.
          hint: Read holdup's log, and check that the namespace, its Role and its RoleBinding still exist.
          command: *pods
          runbook: docs/alerts.md#holdupblind
          runbook_url: *blind
