image:
  # No image is published. Build deploy/Dockerfile, push it, and name it here.
  repository: holdup
  # The default is the chart's appVersion. A digest (sha256:...) wins over the tag.
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The name of the objects. The default is the release's, with -holdup added unless it holds that word.
fullnameOverride: ""

# Replicas are independent, and each watches everything. More than one also gets a disruption budget.
replicas: 1

# The namespaces to watch, with a Role in each and no ClusterRole. Empty watches the whole cluster.
namespaces: []

# Where people open holdup's page, such as https://holdup.example.com. With it, alerts link to the page and the runbook.
# The chart makes no Ingress or Route for it.
externalUrl: ""

# Writes an Event on each workload that becomes stuck or recovers, and grants create and patch on events.
emitEvents: false

# The daemon's configuration file. What is left out has the daemon's default.
config: {}
#  slowAfter: 2m
#  stuckAfter: 5m
#  stuckAfterBy: { Unschedulable/InsufficientGPU: 1h, SlowInit: never }
#  label: [team]
#  logs: true # Reads the logs of blocked containers, and grants get on pods/log.
#  selector: tier!=sandbox
#  maxMemberSeries: 1000
#  logLevel: info
#  workloads: []

rbac:
  create: true
  # With `namespaces`: also read nodes, volumes, their attachments and storage classes (and namespaces, with
  # config.label), by a ClusterRole.
  clusterResources: false
  # Custom resources to leave out: kubedirectorclusters, rayclusters, daskclusters. Kubernetes lets you grant only
  # what you hold, and a namespace's admin does not hold these.
  # Any of these three also leaves out the others, such as jobsets.jobset.x-k8s.io, which can be named one by one.
  omit: []
  # Those others to grant all the same.
  add: []

openshift:
  # Leaves the pod's user and group ids to OpenShift.
  enabled: false
  # With `enabled`: fits the ServiceMonitor, the rules and the dashboards to OpenShift's monitoring of user projects.
  # Turn it off for a Prometheus of your own.
  userMonitoring: true

serviceAccount:
  create: true
  name: ""
  annotations: {}

auth:
  # `kubernetes` shows a caller only the namespaces where it may `get` members.holdup.dev.
  mode: none
  # Gives that permission to whoever has the `view`, `edit` or `admin` role.
  aggregateToView: true
  # RBAC subjects that may read /metrics, such as { kind: ServiceAccount, namespace: monitoring, name: prometheus }.
  metricsReaders: []

tls:
  # A kubernetes.io/tls Secret. With one, every route is HTTPS, and a renewed certificate is picked up in place.
  secretName: ""

state:
  # An emptyDir outlives the container. `true` makes a StatefulSet with a claim for each replica, which outlives the pod.
  persistent: false
  size: 1Gi
  # Empty is the cluster's default class.
  storageClass: ""

service:
  type: ClusterIP
  port: 9464
  annotations: {}

networkPolicy:
  enabled: false
  # Peers that may connect; add Prometheus. The default is the pods of holdup's own namespace.
  from:
    - podSelector: {}
  # The API server, whose address differs from cluster to cluster, and DNS, for where it goes by a name.
  egress:
    - ports:
        - { protocol: TCP, port: 443 }
        - { protocol: TCP, port: 6443 }
        - { protocol: TCP, port: 8443 }
        - { protocol: TCP, port: 53 }
        - { protocol: UDP, port: 53 }

serviceMonitor:
  enabled: false
  # Whatever your Prometheus selects by, such as { release: kube-prometheus-stack }.
  labels: {}
  # At most 1m.
  interval: 30s
  # Set it to false where Prometheus has overrideHonorLabels or enforcedNamespaceLabel. The rules and the dashboards then
  # read a workload's namespace from exported_namespace.
  honorLabels: true
  # A `cluster` label for every series, where one Prometheus or Grafana serves several clusters.
  cluster: ""
  # Replaces fields of the endpoint, such as tlsConfig or authorization.
  endpoint: {}

prometheusRule:
  enabled: false
  labels: {}
  # The scrape job that these rules read. The default is this release's: NAMESPACE/RELEASE.
  job: ""
  # Added to every alert.
  alertLabels: {}
  # Names of alerts to leave out.
  disabled: []
  # Where your copy of docs/alerts.md is. It replaces holdup's own in each runbook_url, and opens while holdup is down.
  runbookUrl: ""

# ConfigMaps for Grafana's sidecar. One release in a cluster is enough: the dashboards show them all.
dashboards:
  enabled: false
  # The default is the release's.
  namespace: ""
  labels: { grafana_dashboard: "1" }
  annotations: {}

resources:
  requests: { cpu: 50m, memory: 192Mi }
  # No CPU limit: it would only draw out the first list.
  limits: { memory: 384Mi }

# openshift.enabled leaves out each id that is 65532.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile: { type: RuntimeDefault }
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }

env: []
podLabels: {}
podAnnotations: {}
priorityClassName: ""
nodeSelector: { kubernetes.io/os: linux }
tolerations: []
# The default prefers a different node for each replica.
affinity: {}
topologySpreadConstraints: []
