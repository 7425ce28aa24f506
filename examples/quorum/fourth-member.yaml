apiVersion: v1
kind: Pod
metadata:
  name: px-4
  namespace: storage
  uid: d7a7efc0-aa7c-49d3-ae11-bc222f22bfdd
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {name: portworx, storage: 'true'}
  ownerReferences:
    - apiVersion: core.libopenstorage.org/v1
      kind: StorageCluster
      name: px
      uid: cc06d3bb-5b63-4d96-8dc1-463eddfad4af
      controller: true
spec:
  nodeName: worker-4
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
