# On top of cluster.yaml: the spec has a new image, and the kubelet still reports the old one as Ready.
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
    - {name: api, image: 'registry.example.org/api:2.0.1'}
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
