# On top of cluster.yaml: ingester-a-1 is back and ready.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: ingester-a
  namespace: metrics
  uid: 4ec71cdb-0515-4791-8757-e9ff00feafcf
  creationTimestamp: '2025-03-03T08:00:00Z'
  generation: 1
  labels: {app: ingester, zone: a}
spec:
  replicas: 2
  selector:
    matchLabels: {app: ingester, zone: a}
  serviceName: ingester
  podManagementPolicy: Parallel
  updateStrategy: {type: OnDelete}
  template:
    metadata:
      labels: {app: ingester, zone: a}
    spec:
      containers:
        - {name: ingester, image: 'registry.example.org/ingester:2.15.0'}
status:
  observedGeneration: 1
  replicas: 2
  readyReplicas: 2
  availableReplicas: 2
  updateRevision: ingester-a-7c9d5b8f6
---
apiVersion: v1
kind: Pod
metadata:
  name: ingester-a-1
  namespace: metrics
  uid: 00c6ce8b-e3a6-4e5d-be3b-4dfd22e021b1
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {app: ingester, zone: a, controller-revision-hash: ingester-a-7c9d5b8f6}
  ownerReferences:
    - apiVersion: apps/v1
      kind: StatefulSet
      name: ingester-a
      uid: 4ec71cdb-0515-4791-8757-e9ff00feafcf
      controller: true
spec:
  nodeName: worker-a
  containers:
    - {name: ingester, image: 'registry.example.org/ingester:2.15.0'}
status:
  phase: Running
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
  containerStatuses:
    - name: ingester
      image: registry.example.org/ingester:2.15.0
      imageID: registry.example.org/ingester@sha256:5e3b9890ef486d79820cbe8205d7266441a4b425a6a80cd1d51a0cb3a87f1e9f
      ready: true
      restartCount: 0
      state:
        running: {startedAt: '2025-03-03T08:00:00Z'}
