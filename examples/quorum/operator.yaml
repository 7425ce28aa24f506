# On top of cluster.yaml: the operator's role, and the native budget with which it closes worker-1.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: storageclusters.core.libopenstorage.org
  uid: 87e50f05-e7f9-4a60-a6e5-c5eb4f1368ea
  creationTimestamp: '2025-03-03T08:00:00Z'
  generation: 1
spec:
  group: core.libopenstorage.org
  scope: Namespaced
  names: {kind: StorageCluster, plural: storageclusters}
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: core.libopenstorage.org/v1
kind: StorageCluster
metadata:
  name: px
  namespace: storage
  uid: cc06d3bb-5b63-4d96-8dc1-463eddfad4af
  creationTimestamp: '2025-03-03T08:00:00Z'
  generation: 1
spec: {image: 'registry.example.org/portworx:3.2.0'}
status: {phase: Running}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: px-operator
  uid: 2f516477-825c-4681-a476-e547d3adaa6b
  creationTimestamp: '2025-03-03T08:00:00Z'
rules:
  - apiGroups: [core.libopenstorage.org]
    resources: [storageclusters, storageclusters/status]
    verbs: ['*']
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: px-operator
  uid: 7272520b-762c-44f0-a381-24f9b4535199
  creationTimestamp: '2025-03-03T08:00:00Z'
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: px-operator}
subjects:
  - {kind: ServiceAccount, name: px-operator, namespace: storage}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: px-worker-1
  namespace: storage
  uid: a4ef53d2-7729-48d3-9d97-7f6ac0f5170e
  creationTimestamp: '2025-03-03T08:00:00Z'
  generation: 1
  ownerReferences:
    - apiVersion: core.libopenstorage.org/v1
      kind: StorageCluster
      name: px
      uid: cc06d3bb-5b63-4d96-8dc1-463eddfad4af
      controller: true
spec:
  minAvailable: 1
  selector:
    matchLabels: {operator.libopenstorage.org/node-name: worker-1}
status:
  observedGeneration: 1
  expectedPods: 1
  currentHealthy: 1
  desiredHealthy: 1
  disruptionsAllowed: 0
---
apiVersion: v1
kind: Pod
metadata:
  name: px-1
  namespace: storage
  uid: 6c9e8626-897a-4bf1-8bcc-6dad630354d7
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {name: portworx, storage: 'true', operator.libopenstorage.org/node-name: worker-1}
  ownerReferences:
    - apiVersion: core.libopenstorage.org/v1
      kind: StorageCluster
      name: px
      uid: cc06d3bb-5b63-4d96-8dc1-463eddfad4af
      controller: true
spec:
  nodeName: worker-1
  containers:
    - {name: portworx, image: 'registry.example.org/portworx:3.2.0'}
status:
  phase: Running
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
  containerStatuses:
    - name: portworx
      image: registry.example.org/portworx:3.2.0
      imageID: registry.example.org/portworx@sha256:d0035fb05b4b36168f26098c009c2a617fdf7a18dcb40fd241b7cb798e456a04
      ready: true
      restartCount: 0
      state:
        running: {startedAt: '2025-03-03T08:00:00Z'}
