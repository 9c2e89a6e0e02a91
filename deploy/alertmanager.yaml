# An example for deploy/alerts.yaml: one notification for each workload, sent to its team, unless a shared culprit
# explains it. Teams come from `holdup serve --label team`. Give the receivers your own integrations.
templates: [slack.tmpl]

route:
  receiver: platform
  # Not by alertname or severity: a workload's alerts arrive together, and a change of severity stays in its thread.
  # So does a Job that was stuck and then fails, whose page would otherwise be resolved.
  # Where the scrape does not honour labels, as on OpenShift, a workload's namespace is exported_namespace.
  group_by: [cluster, job, namespace, exported_namespace, workload_kind, workload, culprit_kind, culprit]
  # Workloads behind one culprit get stuck some seconds apart. This wait lets the culprit's alert overtake theirs.
  group_wait: 1m
  group_interval: 5m
  repeat_interval: 12h
  routes:
    - matchers: [alertname = HoldupBehindSharedCulprit]
      receiver: nobody
    - matchers: [label_team = shop]
      receiver: shop
    - matchers: [label_team = data]
      receiver: data

# HoldupWorkloadFailed is never muted: mending the culprit does not run a failed Job again.
inhibit_rules:
  - source_matchers: [alertname = HoldupBehindSharedCulprit]
    target_matchers: [alertname =~ HoldupWorkloadStuck|HoldupReplicaFailure]
    equal: [cluster, namespace, exported_namespace, workload_kind, workload]

receivers:
  - name: nobody
  - name: platform
    webhook_configs:
      - url: http://127.0.0.1:5001/platform
  - name: shop
    webhook_configs:
      - url: http://127.0.0.1:5001/shop
    slack_configs:
      - api_url: http://127.0.0.1:5001/slack
        send_resolved: true
        title: '{{ template "holdup.slack.title" . }}'
        title_link: '{{ template "holdup.slack.link" . }}'
        text: '{{ template "holdup.slack.text" . }}'
        fallback: '{{ template "holdup.slack.fallback" . }}'
        color: '{{ template "holdup.slack.color" . }}'
        # Not the text, or a name with * or _ in it would turn bold or italic. Links work without it.
        mrkdwn_in: [pretext]
  - name: data
    webhook_configs:
      - url: http://127.0.0.1:5001/data
