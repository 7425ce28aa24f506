apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: web-floor
  namespace: shop
  uid: 58789666-e5c6-4762-92b7-e3374208ce7f
  creationTimestamp: '2025-03-03T08:00:00Z'
  generation: 1
spec:
  minAvailable: 2
  selector:
    matchLabels: {app: web}
status:
  observedGeneration: 1
  expectedPods: 3
  currentHealthy: 3
  desiredHealthy: 2
  disruptionsAllowed: 1
