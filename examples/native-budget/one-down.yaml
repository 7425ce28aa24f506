# On top of cluster.yaml: one pod fails its readiness probe.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: web
  namespace: shop
  uid: 43bea668-dc5d-4687-9459-0166b54546cc
  creationTimestamp: '2025-03-03T08:00:00Z'
  generation: 1
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: web}
status:
  observedGeneration: 1
  expectedPods: 3
  currentHealthy: 2
  desiredHealthy: 2
  disruptionsAllowed: 0
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  uid: 15fdd472-bd26-421c-b474-7a6ebfef6f32
  creationTimestamp: '2025-03-03T08:00:00Z'
  generation: 1
  labels: {app: web}
spec:
  replicas: 3
  selector:
    matchLabels: {app: web}
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - {name: web, image: 'registry.example.org/web:1.4.0'}
status:
  observedGeneration: 1
  replicas: 3
  readyReplicas: 2
  availableReplicas: 2
  updatedReplicas: 3
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: web-7d4b9c6f5
  namespace: shop
  uid: 1a347c3b-24b8-4c99-adf7-df46bb5108df
  creationTimestamp: '2025-03-03T08:00:00Z'
  generation: 1
  labels: {app: web, pod-template-hash: 7d4b9c6f5}
  ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 15fdd472-bd26-421c-b474-7a6ebfef6f32
      controller: true
spec:
  replicas: 3
  selector:
    matchLabels: {app: web, pod-template-hash: 7d4b9c6f5}
  template:
    metadata:
      labels: {app: web, pod-template-hash: 7d4b9c6f5}
    spec:
      containers:
        - {name: web, image: 'registry.example.org/web:1.4.0'}
status: {observedGeneration: 1, replicas: 3, readyReplicas: 2, availableReplicas: 2}
---
apiVersion: v1
kind: Pod
metadata:
  name: web-7d4b9c6f5-r5jnc
  namespace: shop
  uid: 6a9ce9d5-6195-4e02-8376-1b2cf55507bf
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {app: web, pod-template-hash: 7d4b9c6f5}
  ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: web-7d4b9c6f5
      uid: 1a347c3b-24b8-4c99-adf7-df46bb5108df
      controller: true
spec:
  nodeName: worker-3
  containers:
    - {name: web, image: 'registry.example.org/web:1.4.0'}
status:
  phase: Running
  conditions:
    - {type: Ready, status: 'False', lastTransitionTime: '2025-03-03T09:30:00Z'}
  containerStatuses:
    - name: web
      image: registry.example.org/web:1.4.0
      imageID: registry.example.org/web@sha256:2a6f5d8a529b748a877afb33e17ee7cd505faac4f80e72196ab7f0ef274bc7fe
      ready: false
      restartCount: 4
      state:
        running: {startedAt: '2025-03-03T09:30:00Z'}
