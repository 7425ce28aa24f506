# Five storage nodes, one other node, and the pods of three members.
apiVersion: v1
kind: Node
metadata:
  name: worker-1
  uid: 990bbfe6-fd99-4bc8-b0f9-b962bd984b08
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {kubernetes.io/hostname: worker-1, px/storage: 'true'}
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
  labels: {kubernetes.io/hostname: worker-2, px/storage: 'true'}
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
  labels: {kubernetes.io/hostname: worker-3, px/storage: 'true'}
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
  labels: {kubernetes.io/hostname: worker-4, px/storage: 'true'}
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
  labels: {kubernetes.io/hostname: worker-5, px/storage: 'true'}
spec: {}
status:
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
---
apiVersion: v1
kind: Node
metadata:
  name: worker-6
  uid: 1da747db-7ed3-44ce-a7a9-3fda2664ffef
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {kubernetes.io/hostname: worker-6}
spec: {}
status:
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
---
apiVersion: v1
kind: Pod
metadata:
  name: px-1
  namespace: storage
  uid: 6c9e8626-897a-4bf1-8bcc-6dad630354d7
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {name: portworx, storage: 'true'}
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
---
apiVersion: v1
kind: Pod
metadata:
  name: px-2
  namespace: storage
  uid: 791c4235-6588-47fc-a6f1-10e1b90a4bab
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {name: portworx, storage: 'true'}
  ownerReferences:
    - apiVersion: core.libopenstorage.org/v1
      kind: StorageCluster
      name: px
      uid: cc06d3bb-5b63-4d96-8dc1-463eddfad4af
      controller: true
spec:
  nodeName: worker-2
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
---
apiVersion: v1
kind: Pod
metadata:
  name: px-3
  namespace: storage
  uid: 7617aea8-2ac5-43b3-8b79-b6d4eea039b7
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {name: portworx, storage: 'true'}
  ownerReferences:
    - apiVersion: core.libopenstorage.org/v1
      kind: StorageCluster
      name: px
      uid: cc06d3bb-5b63-4d96-8dc1-463eddfad4af
      controller: true
spec:
  nodeName: worker-3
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
