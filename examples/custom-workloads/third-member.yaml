apiVersion: v1
kind: Pod
metadata:
  name: sessions-2
  namespace: shop
  uid: d0766dbe-4ca7-4a33-a7b0-fef1350f6d64
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {app: sessions}
  ownerReferences:
    - apiVersion: cache.example.org/v1
      kind: CacheCluster
      name: sessions
      uid: 9d1ac5ae-b38b-4e54-8764-0165d7e9ad76
      controller: true
spec:
  nodeName: worker-3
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
