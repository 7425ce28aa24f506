apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clonesets.apps.kruise.io
  uid: c7612cc2-1643-43e9-bd6b-3b214ecc7aee
  creationTimestamp: '2025-03-03T08:00:00Z'
  generation: 1
spec:
  group: apps.kruise.io
  scope: Namespaced
  names: {kind: CloneSet, plural: clonesets}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
        scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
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
apiVersion: policy.kruise.io/v1alpha1
kind: PodUnavailableBudget
metadata:
  name: search
  namespace: shop
  uid: f20f8e4e-6d46-45af-acaf-f76b914c5ee2
  creationTimestamp: '2025-03-03T08:00:00Z'
  generation: 1
  annotations: {kruise.io/pub-protect-operations: 'DELETE,UPDATE'}
spec:
  targetRef: {apiVersion: apps.kruise.io/v1alpha1, kind: CloneSet, name: search}
  maxUnavailable: 1
status: {totalReplicas: 0, desiredAvailable: 0, currentAvailable: 0, unavailableAllowed: 0}
---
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
  readyReplicas: 3
  availableReplicas: 3
  updateRevision: search-6b9f8c7d4
---
apiVersion: v1
kind: Pod
metadata:
  name: search-2pq8v
  namespace: shop
  uid: 6b95e83e-cb71-432d-854a-9945cff53e27
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {app: search, controller-revision-hash: search-6b9f8c7d4, pod-template-hash: 6b9f8c7d4}
  ownerReferences:
    - apiVersion: apps.kruise.io/v1alpha1
      kind: CloneSet
      name: search
      uid: b0bdc735-306a-41ae-b8cc-5067e481a060
      controller: true
spec:
  nodeName: worker-1
  containers:
    - {name: search, image: 'registry.example.org/search:5.2.0'}
status:
  phase: Running
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
  containerStatuses:
    - name: search
      image: registry.example.org/search:5.2.0
      imageID: registry.example.org/search@sha256:5ec7caf9879cf270ebc5ac770cb6c6b147775b10c544ce81e12bbf928e189757
      ready: true
      restartCount: 0
      state:
        running: {startedAt: '2025-03-03T08:00:00Z'}
---
apiVersion: v1
kind: Pod
metadata:
  name: search-h5tcn
  namespace: shop
  uid: e79658b3-4691-4e56-92ce-b3658f7f8499
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {app: search, controller-revision-hash: search-6b9f8c7d4, pod-template-hash: 6b9f8c7d4}
  ownerReferences:
    - apiVersion: apps.kruise.io/v1alpha1
      kind: CloneSet
      name: search
      uid: b0bdc735-306a-41ae-b8cc-5067e481a060
      controller: true
spec:
  nodeName: worker-2
  containers:
    - {name: search, image: 'registry.example.org/search:5.2.0'}
status:
  phase: Running
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
  containerStatuses:
    - name: search
      image: registry.example.org/search:5.2.0
      imageID: registry.example.org/search@sha256:5ec7caf9879cf270ebc5ac770cb6c6b147775b10c544ce81e12bbf928e189757
      ready: true
      restartCount: 0
      state:
        running: {startedAt: '2025-03-03T08:00:00Z'}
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
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
  containerStatuses:
    - name: search
      image: registry.example.org/search:5.2.0
      imageID: registry.example.org/search@sha256:5ec7caf9879cf270ebc5ac770cb6c6b147775b10c544ce81e12bbf928e189757
      ready: true
      restartCount: 0
      state:
        running: {startedAt: '2025-03-03T08:00:00Z'}
