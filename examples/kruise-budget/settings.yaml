podUnavailableBudgets:
  enabled: true
