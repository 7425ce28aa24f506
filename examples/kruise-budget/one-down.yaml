# On top of cluster.yaml: one pod is unready.
apiVersion: apps.kruise.io/v1alpha1
kind: CloneSet
metadata:
  name: search
  namespace: shop
  uid: b0bdc735-306a-41ae-b8cc-5067e481a060
  creationTimestamp: '2025-03-03T08:00:00Z'
  generation: 1
  labels: {app: search}
spec:
  replicas: 3
  selector:
    matchLabels: {app: search}
  template:
    metadata:
      labels: {app: search}
    spec:
      containers:
        - {name: search, image: 'registry.example.org/search:5.2.0'}
status:
  observedGeneration: 1
  replicas: 3
  readyReplicas: 2
  availableReplicas: 2
  updateRevision: search-6b9f8c7d4
---
apiVersion: v1
kind: Pod
metadata:
  name: search-x9mkd
  namespace: shop
  uid: b94ad4b8-11d0-435c-b36d-6b55bf5816b6
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {app: search, controller-revision-hash: search-6b9f8c7d4, pod-template-hash: 6b9f8c7d4}
  ownerReferences:
    - apiVersion: apps.kruise.io/v1alpha1
      kind: CloneSet
      name: search
      uid: b0bdc735-306a-41ae-b8cc-5067e481a060
      controller: true
spec:
  nodeName: worker-3
  containers:
    - {name: search, image: 'registry.example.org/search:5.2.0'}
status:
  phase: Running
  conditions:
    - {type: Ready, status: 'False', lastTransitionTime: '2025-03-03T09:30:00Z'}
  containerStatuses:
    - name: search
      image: registry.example.org/search:5.2.0
      imageID: registry.example.org/search@sha256:5ec7caf9879cf270ebc5ac770cb6c6b147775b10c544ce81e12bbf928e189757
      ready: false
      restartCount: 4
      state:
        running: {startedAt: '2025-03-03T09:30:00Z'}
