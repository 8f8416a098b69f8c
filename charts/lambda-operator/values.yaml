image:
  # If this is empty, build the Dockerfile, push it to your registry, and name it here.
  repository: ""
  # Default: the chart's appVersion.
  tag: ""
  # Wins over the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The name of the Deployment, the service account and the Lease. Default: from the release's name.
fullnameOverride: ""
# Labels for every object but the CRDs.
commonLabels: {}

aws:
  # The region of objects that name none. Required unless the Pod gets AWS_REGION some other way.
  region: ""
  # This release's share of Lambda's quotas on calls, in each account and region.
  quotaPercent: 70

serviceAccount:
  create: true
  # Default: the release's full name. A Pod Identity association needs nothing but this name.
  name: ""
  # For IRSA: {eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/lambda-operator}
  annotations: {}
  labels: {}

# This cluster's name in owner tags. Set it, and a rebuilt cluster owns its functions at once.
# Default: the uid of kube-system. If it changes, every function becomes NotOwned.
clusterId: ""
# The namespaces to work in, and to have RBAC for. Default: all.
namespaces: []
# Work only on functions and layers with these labels, such as shard=a.
selector: ""
# Refuse objects that name no AWSAccount. Turn this on if teams must not share the operator's rights.
requireAccount: false
managedRoles:
  # The ARN of the permissions boundary that every managed role gets. Setting it lets objects that
  # name no AWSAccount have a managedRole; an AWSAccount sets its own. See docs/delegating-roles.md.
  permissionsBoundary: ""
triggers:
  # Lets objects that name no AWSAccount have schedules, event rules, subscriptions, bucket
  # notifications, routes and HTTPAPIs; an AWSAccount grants its own. See docs/allowing-triggers.md.
  enabled: false
# Cluster-scoped kinds that spec.references may read, from any namespace. They get RBAC too.
# For example: [{group: iam.aws.upbound.io, kind: Role, resource: roles}]
clusterReferences: []
# What deleting an object does if its spec does not say: Delete or Retain.
defaultDeletionPolicy: Delete
# How long an object may be unready before it is Stalled, if its spec does not say, such as 15m.
# Empty for as long as it takes.
defaultProgressDeadline: ""
# The time between full checks of each object.
resyncInterval: 10m
# The time between sweeps for changed functions, aliases, event sources and artifacts. 0s turns them off.
driftInterval: 1m
# The ARN of an SQS queue with notices of changes in AWS. Each release of this chart needs its own.
eventsQueue: ""
log:
  format: json
  level: info
# The port of the probes and the metrics, on both IP families.
port: 8080

# For calls to AWS. The API server and Flux are always reached directly.
# Give a URL that holds a password as HTTPS_PROXY from a Secret instead, through extraEnv or extraEnvFrom.
proxy:
  # For example: http://proxy.example:3128
  httpsProxy: ""
  # Needed only for an endpoint of AWS that has no TLS.
  httpProxy: ""
  # Hosts, addresses and ranges, separated by commas. The credentials' endpoints on the node are added.
  noProxy: ""

extraArgs: []
extraEnv: []
extraEnvFrom: []
# For a private CA, see docs/install.md.
extraVolumes: []
extraVolumeMounts: []
# Whole manifests to install with the release. They are not templates.
extraObjects: []

# One leads, and the others stand by.
replicas: 2
revisionHistoryLimit: 10
# Default: a rolling update, or Recreate with no leader election.
strategy: {}
deploymentAnnotations: {}
leaderElection:
  enabled: true

crds:
  # They are upgraded with the chart, and are kept when it is uninstalled or pruned.
  # Turn this off for every release in a cluster but one.
  install: true

rbac:
  create: true
  # Lets the built-in view, edit and admin roles use this operator's kinds.
  aggregate: true
  # Kinds that spec.references may read, besides ConfigMaps. Whoever may create a function can read
  # them in its namespace. For example: [{apiGroups: [sqs.services.k8s.aws], resources: [queues]}]
  references: []

# The requests fit 5,000 functions at rest. The limit leaves room for the largest inputs: see docs/limits.md.
resources:
  requests: {cpu: 100m, memory: 96Mi}
  limits: {memory: 768Mi}
priorityClassName: ""
nodeSelector: {}
tolerations: []
# Default: prefer different nodes.
affinity: {}
topologySpreadConstraints: []
podAnnotations: {}
podLabels: {}
# These two meet the restricted Pod Security Standard. On OpenShift, set runAsUser and runAsGroup to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
runtimeClassName: ""
hostNetwork: false
# Default: ClusterFirst, or ClusterFirstWithHostNet with hostNetwork.
dnsPolicy: ""
dnsConfig: {}
hostAliases: []

# The headless Service, for scraping.
service:
  annotations: {}
  labels: {}
  # SingleStack, PreferDualStack or RequireDualStack. Default: the cluster's first family.
  ipFamilyPolicy: ""
  ipFamilies: []

podDisruptionBudget:
  enabled: false
  maxUnavailable: 1

networkPolicy:
  enabled: false
  # Who may read /metrics, as NetworkPolicy peers. Default: no one.
  metricsFrom: []
  # Rules besides DNS, HTTPS, the API server's port 6443, Flux's port 9090, the Pod Identity agent
  # and the ports of the proxies above.
  extraEgress: []

# These two need the Prometheus Operator's CRDs.
serviceMonitor:
  enabled: false
  interval: 30s
  # Default: Prometheus's own.
  scrapeTimeout: ""
  labels: {}
  relabelings: []
  metricRelabelings: []
prometheusRule:
  enabled: false
  labels: {}

# A ConfigMap with a dashboard, which Grafana's sidecar finds by its label.
dashboard:
  enabled: false
  # Default: the release's.
  namespace: ""
  labels: {grafana_dashboard: "1"}
  annotations: {}
