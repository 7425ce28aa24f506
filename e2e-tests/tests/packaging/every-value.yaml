# Sets every value of the chart except warnOnly and alerts, and every kind of rule, each with action deny.
module: {repository: "registry.example.org:5000/team/guard", tag: canary}
customWorkloads:
  - {apiVersion: argoproj.io/v1alpha1, kind: Rollout, resource: rollouts}
strategyResources:
  - {apiVersion: example.org/v1, kind: Agent, resource: agents, strategyPath: spec.rollout, nodeSelectorPath: spec.nodes}
records: {enabled: true}
flowControl: {enabled: true}
kubewardenNamespace: policies
excludedNamespaces: [monitoring]
failOpenNamespaces: ["cni-*"]
auditScannerAccount: scanner
namespaceSelector:
  matchLabels: {guarded: "true"}
  matchExpressions: [{key: sandbox, operator: DoesNotExist}]
timeoutEvalSeconds: 22
timeoutSeconds: 25
policyServer:
  image: registry.example.org/policy-server:v1.36.0
  replicas: 3
  workers: 32
  maxUnavailable: 34%
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{matchExpressions: [{key: infra, operator: Exists}]}]
  annotations: {note: "it's \"quoted\": {{ and }} #stays text"}
  env: [{name: KUBEWARDEN_LOG_LEVEL, value: debug}]
  imagePullSecret: pull
  insecureSources: ["registry.example.org:5000"]
  labels: {team: platform}
  limits: {memory: 1Gi}
  priorityClassName: system-cluster-critical
  requests: {cpu: 200m, memory: 256Mi}
  securityContexts: {pod: {runAsNonRoot: true}}
  sigstoreTrustConfig: trust
  sourceAuthorities: {"registry.example.org:5000": [pem]}
  tolerations: [{key: infra, operator: Exists}]
  verificationConfig: verification
settings:
  podDisruptionBudgets: {protect: [DELETE, EVICT], applyToRollouts: false, action: deny}
  podUnavailableBudgets: {enabled: true, action: deny}
  podBudgets:
    - {name: storage, namespaces: ["db-*"], selector: {matchLabels: {app: px}}, minAvailable: quorum, action: deny}
    - {name: web, targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxUnavailable: 1, action: deny}
  nodeBudgets:
    - {name: workers, maxUnavailable: 5%, action: deny}
  updateStrategies:
    - {name: agents, minParallel: 10%, action: deny}
    - {name: native, maxParallel: 50, resources: [{group: apps, kind: DaemonSet}], action: deny}
  budgetChecks: deny
  exempt: [{users: ["system:serviceaccount:ops:*"], operations: [DELETE]}]
  maintenanceTaints: [example.org/reboot]
  allowOverride: false
  overrides: {expireAfter: 1h, users: [ann], groups: [sre]}
  onLookupError: deny
  probeAccess: true
  turns: {propagationDelay: 250ms, maxWait: 20s}
