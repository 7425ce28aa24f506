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
apiVersion: apps.kruise.io/v1alpha1
kind: CloneSet
metadata:
  name: api
  namespace: shop
  uid: 3a8f78ba-ba84-4192-a716-52aca15ad4ab
  creationTimestamp: '2025-03-03T08:00:00Z'
  generation: 1
  labels: {app: api}
spec:
  replicas: 3
  selector:
    matchLabels: {app: api}
  updateStrategy: {type: InPlaceIfPossible, partition: 2}
  template:
    metadata:
      labels: {app: api}
    spec:
      containers:
        - {name: api, image: 'registry.example.org/api:2.1.0'}
status:
  observedGeneration: 1
  replicas: 3
  readyReplicas: 3
  availableReplicas: 3
  currentRevision: api-59d7c8b6f
  updateRevision: api-f4b68d5c7
  updatedReplicas: 1
---
apiVersion: v1
kind: Pod
metadata:
  name: api-7tq4w
  namespace: shop
  uid: a2619d2d-9359-4706-ad04-1829d9800ac8
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {app: api, controller-revision-hash: api-59d7c8b6f}
  ownerReferences:
    - apiVersion: apps.kruise.io/v1alpha1
      kind: CloneSet
      name: api
      uid: 3a8f78ba-ba84-4192-a716-52aca15ad4ab
      controller: true
spec:
  nodeName: worker-1
  containers:
    - {name: api, image: 'registry.example.org/api:2.0.0'}
status:
  phase: Running
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
  containerStatuses:
    - name: api
      image: registry.example.org/api:2.0.0
      imageID: registry.example.org/api@sha256:a7ddbdb75ddd471373e19b0a278435b6545f1edce4ef950e0636d5614a9f149c
      ready: true
      restartCount: 0
      state:
        running: {startedAt: '2025-03-03T08:00:00Z'}
---
apiVersion: v1
kind: Pod
metadata:
  name: api-j6vzr
  namespace: shop
  uid: 1b099f7c-0c98-4a8e-b31e-4c9fb37a3ae5
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {app: api, controller-revision-hash: 59d7c8b6f}
  ownerReferences:
    - apiVersion: apps.kruise.io/v1alpha1
      kind: CloneSet
      name: api
      uid: 3a8f78ba-ba84-4192-a716-52aca15ad4ab
      controller: true
spec:
  nodeName: worker-2
  containers:
    - {name: api, image: 'registry.example.org/api:2.0.0'}
status:
  phase: Running
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
  containerStatuses:
    - name: api
      image: registry.example.org/api:2.0.0
      imageID: registry.example.org/api@sha256:a7ddbdb75ddd471373e19b0a278435b6545f1edce4ef950e0636d5614a9f149c
      ready: true
      restartCount: 0
      state:
        running: {startedAt: '2025-03-03T08:00:00Z'}
---
apiVersion: v1
kind: Pod
metadata:
  name: api-s8ncx
  namespace: shop
  uid: c637cc58-661b-47fd-8244-ef0c5e19eff4
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {app: api, controller-revision-hash: api-f4b68d5c7}
  ownerReferences:
    - apiVersion: apps.kruise.io/v1alpha1
      kind: CloneSet
      name: api
      uid: 3a8f78ba-ba84-4192-a716-52aca15ad4ab
      controller: true
spec:
  nodeName: worker-3
  containers:
    - {name: api, image: 'registry.example.org/api:2.1.0'}
status:
  phase: Running
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
  containerStatuses:
    - name: api
      image: registry.example.org/api:2.1.0
      imageID: registry.example.org/api@sha256:b1413240fa542daa85af9fff2837c2369cede5794271161d0cb8560caf823d46
      ready: true
      restartCount: 0
      state:
        running: {startedAt: '2025-03-03T08:00:00Z'}
