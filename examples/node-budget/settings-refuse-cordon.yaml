nodeBudgets:
  - name: workers
    selector: {matchLabels: {role: worker}}
    per: {label: pool}
    maxUnavailable: 2
    refuseCordon: true
