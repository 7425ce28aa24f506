module:
  # The one place that names the repository. `make generate` copies it to the published files.
  repository: registry.example.org/disruption-guard
  # Default: v<the chart's appVersion>.
  tag: ""

# The policy's settings. The chart turns probeAccess off unless it is set here: it ships the role.
settings: {}

# Warn instead of refusing, also while the server is down. Unlike Kubewarden's monitor mode, this
# can be switched on again later.
warnOnly: false

# A mutating policy that annotates a pod when its image changes, and with nodeBudgets a node when it
# is tainted. Without it, the policy can only estimate when an in-place update is over.
records:
  enabled: true

# Custom kinds that own pods. Each is granted, added to the role and checked against its budgets.
# With podUnavailableBudgets enabled, Kruise's workloads and Argo's Rollout are granted without an entry.
#   - {apiVersion: argoproj.io/v1alpha1, kind: Rollout, resource: rollouts}
customWorkloads: []

# Custom kinds that embed a DaemonSet's update strategy. Each is sent to the policy and held to
# every updateStrategies rule that has no `resources` of its own.
#   - apiVersion: example.org/v1
#     kind: Agent
#     resource: agents
#     strategyPath: spec.updateStrategy
#     nodeSelectorPath: spec.nodeSelector
strategyResources: []

# Where Kubewarden runs its servers. The service account goes there, and nothing there is judged.
kubewardenNamespace: kubewarden

# Namespaces whose pods are not guarded.
excludedNamespaces: [kube-system]

# Network and storage add-ons, which the server may need in order to start. Their pods are guarded
# while it is up, and free while it is down. Names or globs.
failOpenNamespaces:
  - calico-*
  - cilium*
  - kube-flannel
  - kube-ovn
  - longhorn-system
  - metallb-system
  - openebs
  - openshift-dns
  - openshift-multus
  - openshift-ovn-kubernetes
  - portworx
  - rook-ceph
  - tigera-operator

# Limits the policies to namespaces with these labels: matchLabels, matchExpressions or both.
namespaceSelector: {}

# A request may wait settings.turns.maxWait (10s) for its turn, and both must outlast that.
timeoutEvalSeconds: 12
timeoutSeconds: 15

# A FlowSchema and a priority level, so that the server's reads never queue behind the requests that wait for them.
flowControl:
  enabled: true

# A PrometheusRule, with the labels by which your Prometheus picks its rules.
alerts:
  enabled: false
  labels: {}

# The account of Kubewarden's audit scanner. It is allowed to list the custom kinds above.
auditScannerAccount: audit-scanner

policyServer:
  # Default: the one that goes with the cluster's Kubewarden. Required where Helm renders with no cluster.
  image: ""
  replicas: 2
  # A waiting request holds a worker. The server's lookup queue has room for 100.
  workers: 64
  # Kubewarden turns this into the server's own PodDisruptionBudget.
  maxUnavailable: 1
  # Default: replicas prefer different nodes.
  affinity: {}
  # Default: a class of the chart's own, above every workload.
  priorityClassName: ""
  # Default, for a resource that has no limit: 250m of CPU and 256Mi of memory.
  requests: {}
  # The rest go into the PolicyServer's spec as they are.
  annotations: {}
  env: []
  imagePullSecret: ""
  insecureSources: []
  labels: {}
  limits: {}
  securityContexts: {}
  sigstoreTrustConfig: ""
  sourceAuthorities: {}
  tolerations: []
  verificationConfig: ""
