# A custom workload of three members, and two of its pods.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: cacheclusters.cache.example.org
  uid: 4d5fb23b-0783-4775-a7be-6b3253b70fcb
  creationTimestamp: '2025-03-03T08:00:00Z'
  generation: 1
spec:
  group: cache.example.org
  scope: Namespaced
  names: {kind: CacheCluster, plural: cacheclusters}
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
        scale: {specReplicasPath: .spec.topology.members, statusReplicasPath: .status.members}
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: cache.example.org/v1
kind: CacheCluster
metadata:
  name: sessions
  namespace: shop
  uid: 9d1ac5ae-b38b-4e54-8764-0165d7e9ad76
  creationTimestamp: '2025-03-03T08:00:00Z'
  generation: 1
spec:
  topology: {members: 3}
status: {members: 3}
---
apiVersion: v1
kind: Pod
metadata:
  name: sessions-0
  namespace: shop
  uid: 75ac4068-f3ff-45ab-8328-fd6634fda232
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {app: sessions}
  ownerReferences:
    - apiVersion: cache.example.org/v1
      kind: CacheCluster
      name: sessions
      uid: 9d1ac5ae-b38b-4e54-8764-0165d7e9ad76
      controller: true
spec:
  nodeName: worker-1
  containers:
    - {name: cache, image: 'registry.example.org/cache:7.2.0'}
status:
  phase: Running
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
  containerStatuses:
    - name: cache
      image: registry.example.org/cache:7.2.0
      imageID: registry.example.org/cache@sha256:2f8dde4df24e3568dd0b89b98c71d9bed73167cb0a01f9c37e9b9f14f388d365
      ready: true
      restartCount: 0
      state:
        running: {startedAt: '2025-03-03T08:00:00Z'}
---
apiVersion: v1
kind: Pod
metadata:
  name: sessions-1
  namespace: shop
  uid: 56810cfe-58cb-4f7a-9772-762239f0080c
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {app: sessions}
  ownerReferences:
    - apiVersion: cache.example.org/v1
      kind: CacheCluster
      name: sessions
      uid: 9d1ac5ae-b38b-4e54-8764-0165d7e9ad76
      controller: true
spec:
  nodeName: worker-2
  containers:
    - {name: cache, image: 'registry.example.org/cache:7.2.0'}
status:
  phase: Running
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
  containerStatuses:
    - name: cache
      image: registry.example.org/cache:7.2.0
      imageID: registry.example.org/cache@sha256:2f8dde4df24e3568dd0b89b98c71d9bed73167cb0a01f9c37e9b9f14f388d365
      ready: true
      restartCount: 0
      state:
        running: {startedAt: '2025-03-03T08:00:00Z'}
