# An Argo Rollout of three pods. The third has not been created.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: rollouts.argoproj.io
  uid: 80e35f9f-94a2-4c09-91cf-3fcb0e950311
  creationTimestamp: '2025-03-03T08:00:00Z'
  generation: 1
spec:
  group: argoproj.io
  scope: Namespaced
  names: {kind: Rollout, plural: rollouts}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
        scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.HPAReplicas}
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: checkout
  namespace: shop
  uid: 2f571e07-cc23-4a6c-b8ec-a1d8792b223e
  creationTimestamp: '2025-03-03T08:00:00Z'
  generation: 1
  labels: {app: checkout}
spec:
  replicas: 3
  selector:
    matchLabels: {app: checkout}
  strategy:
    canary: {maxUnavailable: 1}
  template:
    metadata:
      labels: {app: checkout}
    spec:
      containers:
        - {name: checkout, image: 'registry.example.org/checkout:3.0.1'}
status:
  observedGeneration: '1'
  replicas: 2
  readyReplicas: 2
  availableReplicas: 2
  HPAReplicas: 2
  currentPodHash: 84c5d6f79
  stableRS: 84c5d6f79
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: checkout-84c5d6f79
  namespace: shop
  uid: 52534b33-de96-43b6-8933-87f0180de0c7
  creationTimestamp: '2025-03-03T08:00:00Z'
  generation: 1
  labels: {app: checkout, rollouts-pod-template-hash: 84c5d6f79}
  ownerReferences:
    - apiVersion: argoproj.io/v1alpha1
      kind: Rollout
      name: checkout
      uid: 2f571e07-cc23-4a6c-b8ec-a1d8792b223e
      controller: true
spec:
  replicas: 3
  selector:
    matchLabels: {app: checkout, rollouts-pod-template-hash: 84c5d6f79}
  template:
    metadata:
      labels: {app: checkout, rollouts-pod-template-hash: 84c5d6f79}
    spec:
      containers:
        - {name: checkout, image: 'registry.example.org/checkout:3.0.1'}
status: {observedGeneration: 1, replicas: 2, readyReplicas: 2, availableReplicas: 2}
---
apiVersion: v1
kind: Pod
metadata:
  name: checkout-84c5d6f79-d7wpx
  namespace: shop
  uid: ea1e2412-4fec-4cef-b473-32c0d8b9d314
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {app: checkout, rollouts-pod-template-hash: 84c5d6f79}
  ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: checkout-84c5d6f79
      uid: 52534b33-de96-43b6-8933-87f0180de0c7
      controller: true
spec:
  nodeName: worker-1
  containers:
    - {name: checkout, image: 'registry.example.org/checkout:3.0.1'}
status:
  phase: Running
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
  containerStatuses:
    - name: checkout
      image: registry.example.org/checkout:3.0.1
      imageID: registry.example.org/checkout@sha256:f4143f5d4a7865d6208c32880a50776bd4a40e490cf25f81adb304e93790de9c
      ready: true
      restartCount: 0
      state:
        running: {startedAt: '2025-03-03T08:00:00Z'}
---
apiVersion: v1
kind: Pod
metadata:
  name: checkout-84c5d6f79-k2rgz
  namespace: shop
  uid: 569874f0-4374-46c0-85ab-9752c53c4ae2
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {app: checkout, rollouts-pod-template-hash: 84c5d6f79}
  ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: checkout-84c5d6f79
      uid: 52534b33-de96-43b6-8933-87f0180de0c7
      controller: true
spec:
  nodeName: worker-2
  containers:
    - {name: checkout, image: 'registry.example.org/checkout:3.0.1'}
status:
  phase: Running
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
  containerStatuses:
    - name: checkout
      image: registry.example.org/checkout:3.0.1
      imageID: registry.example.org/checkout@sha256:f4143f5d4a7865d6208c32880a50776bd4a40e490cf25f81adb304e93790de9c
      ready: true
      restartCount: 0
      state:
        running: {startedAt: '2025-03-03T08:00:00Z'}
