podBudgets:
  - name: checkout
    selector: {matchLabels: {app: checkout}}
    maxUnavailable: 1
  - name: sessions
    selector: {matchLabels: {app: sessions}}
    maxUnavailable: 1
