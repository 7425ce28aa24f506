podBudgets:
  - name: api
    selector: {matchLabels: {app: api}}
    per: revision
    minAvailable: 1
