# Three zones of two pods each. ingester-a-1 is missing.
apiVersion: v1
kind: Node
metadata:
  name: worker-a
  uid: 48d18a73-f799-4f4b-abec-cf090558aebc
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {kubernetes.io/hostname: worker-a, topology.kubernetes.io/zone: zone-a}
spec: {}
status:
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
---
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
  replicas: 1
  readyReplicas: 1
  availableReplicas: 1
  updateRevision: ingester-a-7c9d5b8f6
---
apiVersion: v1
kind: Pod
metadata:
  name: ingester-a-0
  namespace: metrics
  uid: 8050d4e4-1a3e-43c4-a3be-bc6699b56cce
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
---
apiVersion: v1
kind: Node
metadata:
  name: worker-b
  uid: 1f2a4ca4-74eb-446e-8ccc-15bd876c392a
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {kubernetes.io/hostname: worker-b, topology.kubernetes.io/zone: zone-b}
spec: {}
status:
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: ingester-b
  namespace: metrics
  uid: 03ff4904-730e-4ce7-989e-cf62ecf628b5
  creationTimestamp: '2025-03-03T08:00:00Z'
  generation: 1
  labels: {app: ingester, zone: b}
spec:
  replicas: 2
  selector:
    matchLabels: {app: ingester, zone: b}
  serviceName: ingester
  podManagementPolicy: Parallel
  updateStrategy: {type: OnDelete}
  template:
    metadata:
      labels: {app: ingester, zone: b}
    spec:
      containers:
        - {name: ingester, image: 'registry.example.org/ingester:2.15.0'}
status:
  observedGeneration: 1
  replicas: 2
  readyReplicas: 2
  availableReplicas: 2
  updateRevision: ingester-b-7c9d5b8f6
---
apiVersion: v1
kind: Pod
metadata:
  name: ingester-b-0
  namespace: metrics
  uid: 5b4735bc-bf37-4b90-9a13-3164d9117c9a
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {app: ingester, zone: b, controller-revision-hash: ingester-b-7c9d5b8f6}
  ownerReferences:
    - apiVersion: apps/v1
      kind: StatefulSet
      name: ingester-b
      uid: 03ff4904-730e-4ce7-989e-cf62ecf628b5
      controller: true
spec:
  nodeName: worker-b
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
---
apiVersion: v1
kind: Pod
metadata:
  name: ingester-b-1
  namespace: metrics
  uid: b73f7385-9659-4d1b-ac1e-7aba23ff1024
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {app: ingester, zone: b, controller-revision-hash: ingester-b-7c9d5b8f6}
  ownerReferences:
    - apiVersion: apps/v1
      kind: StatefulSet
      name: ingester-b
      uid: 03ff4904-730e-4ce7-989e-cf62ecf628b5
      controller: true
spec:
  nodeName: worker-b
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
---
apiVersion: v1
kind: Node
metadata:
  name: worker-c
  uid: 730c2a69-9b9c-4457-bb26-9d0fdc63af66
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {kubernetes.io/hostname: worker-c, topology.kubernetes.io/zone: zone-c}
spec: {}
status:
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: ingester-c
  namespace: metrics
  uid: a3a2684d-66e7-49e2-9b52-acfa94f2e0b4
  creationTimestamp: '2025-03-03T08:00:00Z'
  generation: 1
  labels: {app: ingester, zone: c}
spec:
  replicas: 2
  selector:
    matchLabels: {app: ingester, zone: c}
  serviceName: ingester
  podManagementPolicy: Parallel
  updateStrategy: {type: OnDelete}
  template:
    metadata:
      labels: {app: ingester, zone: c}
    spec:
      containers:
        - {name: ingester, image: 'registry.example.org/ingester:2.15.0'}
status:
  observedGeneration: 1
  replicas: 2
  readyReplicas: 2
  availableReplicas: 2
  updateRevision: ingester-c-7c9d5b8f6
---
apiVersion: v1
kind: Pod
metadata:
  name: ingester-c-0
  namespace: metrics
  uid: 2daf2f22-5ee4-4b61-9657-1cc53b15a31d
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {app: ingester, zone: c, controller-revision-hash: ingester-c-7c9d5b8f6}
  ownerReferences:
    - apiVersion: apps/v1
      kind: StatefulSet
      name: ingester-c
      uid: a3a2684d-66e7-49e2-9b52-acfa94f2e0b4
      controller: true
spec:
  nodeName: worker-c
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
---
apiVersion: v1
kind: Pod
metadata:
  name: ingester-c-1
  namespace: metrics
  uid: 8dfddb6f-438a-4a3a-8268-26a67a4983f7
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {app: ingester, zone: c, controller-revision-hash: ingester-c-7c9d5b8f6}
  ownerReferences:
    - apiVersion: apps/v1
      kind: StatefulSet
      name: ingester-c
      uid: a3a2684d-66e7-49e2-9b52-acfa94f2e0b4
      controller: true
spec:
  nodeName: worker-c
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
