apiVersion: v1
kind: Node
metadata:
  name: worker-1
  uid: 990bbfe6-fd99-4bc8-b0f9-b962bd984b08
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {kubernetes.io/hostname: worker-1, role: worker, pool: general}
spec:
  unschedulable: true
  taints:
    - key: node.kubernetes.io/unschedulable
      effect: NoSchedule
      timeAdded: '2025-03-03T09:00:00Z'
status:
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
---
apiVersion: v1
kind: Node
metadata:
  name: worker-2
  uid: d38c3927-d9b3-45b4-92e4-10e6ab8c2cf7
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {kubernetes.io/hostname: worker-2, role: worker, pool: general}
spec:
  unschedulable: true
  taints:
    - key: node.kubernetes.io/unschedulable
      effect: NoSchedule
      timeAdded: '2025-03-03T09:01:00Z'
status:
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
---
apiVersion: v1
kind: Node
metadata:
  name: worker-3
  uid: 6125588c-45e1-4ac2-9fe4-36ec18374a77
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {kubernetes.io/hostname: worker-3, role: worker, pool: general}
spec:
  unschedulable: true
  taints:
    - key: node.kubernetes.io/unschedulable
      effect: NoSchedule
      timeAdded: '2025-03-03T09:02:00Z'
status:
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
---
apiVersion: v1
kind: Node
metadata:
  name: worker-4
  uid: 8020ec28-424b-4587-9e1a-03be6b5c9746
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {kubernetes.io/hostname: worker-4, role: worker, pool: general}
spec: {}
status:
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
---
apiVersion: v1
kind: Node
metadata:
  name: gpu-1
  uid: b78a7b08-3bfb-46e7-9c99-8f2777a6e64e
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {kubernetes.io/hostname: gpu-1, role: worker, pool: gpu}
spec:
  unschedulable: true
  taints:
    - key: node.kubernetes.io/unschedulable
      effect: NoSchedule
      timeAdded: '2025-03-03T09:03:00Z'
status:
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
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
  readyReplicas: 3
  availableReplicas: 3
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
status: {observedGeneration: 1, replicas: 3, readyReplicas: 3, availableReplicas: 3}
---
apiVersion: v1
kind: Pod
metadata:
  name: web-7d4b9c6f5-b2xkq
  namespace: shop
  uid: 30d2cdb5-258a-4460-809b-d0ff1c50da23
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {app: web, pod-template-hash: 7d4b9c6f5}
  ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: web-7d4b9c6f5
      uid: 1a347c3b-24b8-4c99-adf7-df46bb5108df
      controller: true
spec:
  nodeName: worker-1
  containers:
    - {name: web, image: 'registry.example.org/web:1.4.0'}
status:
  phase: Running
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
  containerStatuses:
    - name: web
      image: registry.example.org/web:1.4.0
      imageID: registry.example.org/web@sha256:2a6f5d8a529b748a877afb33e17ee7cd505faac4f80e72196ab7f0ef274bc7fe
      ready: true
      restartCount: 0
      state:
        running: {startedAt: '2025-03-03T08:00:00Z'}
---
apiVersion: v1
kind: Pod
metadata:
  name: web-7d4b9c6f5-m8wzt
  namespace: shop
  uid: 22c15b75-4057-40e2-b516-5e29fcf7d518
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
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
  containerStatuses:
    - name: web
      image: registry.example.org/web:1.4.0
      imageID: registry.example.org/web@sha256:2a6f5d8a529b748a877afb33e17ee7cd505faac4f80e72196ab7f0ef274bc7fe
      ready: true
      restartCount: 0
      state:
        running: {startedAt: '2025-03-03T08:00:00Z'}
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
  nodeName: gpu-1
  containers:
    - {name: web, image: 'registry.example.org/web:1.4.0'}
status:
  phase: Running
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
  containerStatuses:
    - name: web
      image: registry.example.org/web:1.4.0
      imageID: registry.example.org/web@sha256:2a6f5d8a529b748a877afb33e17ee7cd505faac4f80e72196ab7f0ef274bc7fe
      ready: true
      restartCount: 0
      state:
        running: {startedAt: '2025-03-03T08:00:00Z'}
