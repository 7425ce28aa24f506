updateStrategies:
  - name: node-agents
    minParallel: "25%"
    maxParallel: "50%"
