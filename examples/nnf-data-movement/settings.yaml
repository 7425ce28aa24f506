updateStrategies:
  - name: data-movers
    namespaces: [nnf-dm-system]
    minParallel: "25%"
