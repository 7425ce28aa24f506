apiVersion: v1
kind: Node
metadata:
  name: worker-1
  uid: 990bbfe6-fd99-4bc8-b0f9-b962bd984b08
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {kubernetes.io/hostname: worker-1}
spec: {}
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
  labels: {kubernetes.io/hostname: worker-2}
spec: {}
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
  labels: {kubernetes.io/hostname: worker-3}
spec: {}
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
  labels: {kubernetes.io/hostname: worker-4}
spec: {}
status:
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
---
apiVersion: v1
kind: Node
metadata:
  name: worker-5
  uid: e6ce0a2e-c303-4d41-bf04-4a94517130b9
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {kubernetes.io/hostname: worker-5}
spec: {}
status:
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: ingress
  namespace: edge
  uid: 7041d278-0f0c-4962-8af1-b4d962f6a112
  creationTimestamp: '2025-03-03T08:00:00Z'
  generation: 1
  labels: {app: ingress}
  annotations: {deprecated.daemonset.template.generation: '1'}
spec:
  selector:
    matchLabels: {app: ingress}
  updateStrategy:
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 1, maxSurge: 0}
  template:
    metadata:
      labels: {app: ingress}
    spec:
      containers:
        - {name: proxy, image: 'registry.example.org/ingress:1.11.0'}
status:
  observedGeneration: 1
  desiredNumberScheduled: 5
  currentNumberScheduled: 5
  updatedNumberScheduled: 5
  numberMisscheduled: 0
  numberReady: 4
  numberAvailable: 4
---
apiVersion: v1
kind: Pod
metadata:
  name: ingress-4fjq7
  namespace: edge
  uid: 65b94fe7-0174-4a5f-a6ad-6d82ded31db1
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {app: ingress, controller-revision-hash: 5c8f7d9b4, pod-template-generation: '1'}
  ownerReferences:
    - apiVersion: apps/v1
      kind: DaemonSet
      name: ingress
      uid: 7041d278-0f0c-4962-8af1-b4d962f6a112
      controller: true
spec:
  nodeName: worker-1
  containers:
    - {name: proxy, image: 'registry.example.org/ingress:1.11.0'}
status:
  phase: Running
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
  containerStatuses:
    - name: proxy
      image: registry.example.org/ingress:1.11.0
      imageID: registry.example.org/ingress@sha256:eda780ced0843c27f963142e1a8b58bc74153a9f100dc79603f16ff38225377a
      ready: true
      restartCount: 0
      state:
        running: {startedAt: '2025-03-03T08:00:00Z'}
---
apiVersion: v1
kind: Pod
metadata:
  name: ingress-8kx2m
  namespace: edge
  uid: 400622c5-4e96-491a-b7e5-f888db3b9823
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {app: ingress, controller-revision-hash: 5c8f7d9b4, pod-template-generation: '1'}
  ownerReferences:
    - apiVersion: apps/v1
      kind: DaemonSet
      name: ingress
      uid: 7041d278-0f0c-4962-8af1-b4d962f6a112
      controller: true
spec:
  nodeName: worker-2
  containers:
    - {name: proxy, image: 'registry.example.org/ingress:1.11.0'}
status:
  phase: Running
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
  containerStatuses:
    - name: proxy
      image: registry.example.org/ingress:1.11.0
      imageID: registry.example.org/ingress@sha256:eda780ced0843c27f963142e1a8b58bc74153a9f100dc79603f16ff38225377a
      ready: true
      restartCount: 0
      state:
        running: {startedAt: '2025-03-03T08:00:00Z'}
---
apiVersion: v1
kind: Pod
metadata:
  name: ingress-c6ztw
  namespace: edge
  uid: d741684f-0726-4ffa-bf6e-ee7bef818ef6
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {app: ingress, controller-revision-hash: 5c8f7d9b4, pod-template-generation: '1'}
  ownerReferences:
    - apiVersion: apps/v1
      kind: DaemonSet
      name: ingress
      uid: 7041d278-0f0c-4962-8af1-b4d962f6a112
      controller: true
spec:
  nodeName: worker-3
  containers:
    - {name: proxy, image: 'registry.example.org/ingress:1.11.0'}
status:
  phase: Running
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
  containerStatuses:
    - name: proxy
      image: registry.example.org/ingress:1.11.0
      imageID: registry.example.org/ingress@sha256:eda780ced0843c27f963142e1a8b58bc74153a9f100dc79603f16ff38225377a
      ready: true
      restartCount: 0
      state:
        running: {startedAt: '2025-03-03T08:00:00Z'}
---
apiVersion: v1
kind: Pod
metadata:
  name: ingress-n3vbp
  namespace: edge
  uid: e8d823d7-9760-4a73-96f7-a101e7c002c0
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {app: ingress, controller-revision-hash: 5c8f7d9b4, pod-template-generation: '1'}
  ownerReferences:
    - apiVersion: apps/v1
      kind: DaemonSet
      name: ingress
      uid: 7041d278-0f0c-4962-8af1-b4d962f6a112
      controller: true
spec:
  nodeName: worker-4
  containers:
    - {name: proxy, image: 'registry.example.org/ingress:1.11.0'}
status:
  phase: Running
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
  containerStatuses:
    - name: proxy
      image: registry.example.org/ingress:1.11.0
      imageID: registry.example.org/ingress@sha256:eda780ced0843c27f963142e1a8b58bc74153a9f100dc79603f16ff38225377a
      ready: true
      restartCount: 0
      state:
        running: {startedAt: '2025-03-03T08:00:00Z'}
---
apiVersion: v1
kind: Pod
metadata:
  name: ingress-w7hsd
  namespace: edge
  uid: 2ce1226d-6fd8-436f-ad1d-715a4c3a890c
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {app: ingress, controller-revision-hash: 5c8f7d9b4, pod-template-generation: '1'}
  ownerReferences:
    - apiVersion: apps/v1
      kind: DaemonSet
      name: ingress
      uid: 7041d278-0f0c-4962-8af1-b4d962f6a112
      controller: true
spec:
  nodeName: worker-5
  containers:
    - {name: proxy, image: 'registry.example.org/ingress:1.11.0'}
status:
  phase: Running
  conditions:
    - {type: Ready, status: 'False', lastTransitionTime: '2025-03-03T09:30:00Z'}
  containerStatuses:
    - name: proxy
      image: registry.example.org/ingress:1.11.0
      imageID: registry.example.org/ingress@sha256:eda780ced0843c27f963142e1a8b58bc74153a9f100dc79603f16ff38225377a
      ready: false
      restartCount: 4
      state:
        running: {startedAt: '2025-03-03T09:30:00Z'}
