podDisruptionBudgets:
podUnavailableBudgets: {enabled: "false", action: null}
podBudgets:
  - name: a
    namespaces:
    selector: {matchLabels: {shard: 1}, matchExpressions: null}
    targetRef:
    minAvailable:
    maxUnavailable: "1"
    expectedPods: "3"
    per:
    applyToRollouts: "true"
nodeBudgets:
exempt:
allowOverride: "true"
turns: {propagationDelay: null, maxWait: 8s}
