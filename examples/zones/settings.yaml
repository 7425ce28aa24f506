podBudgets:
  - name: ingesters
    selector: {matchLabels: {app: ingester}}
    maxUnavailable: 2
    oneDomainAtATime: topology.kubernetes.io/zone
