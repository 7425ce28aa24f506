# On top of cluster.yaml: a second pod is unready.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: ingress
  namespace: edge
  uid: 7041d278-0f0c-4962-8af1-b4d962f6a112
  creationTimestamp: '2025-03-03T08:00:00Z'
  generation: 1
  labels: {app: ingress}
  annotations: {deprecated.daemonset.template.generation: '1'}
spec:
  selector:
    matchLabels: {app: ingress}
  updateStrategy:
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 1, maxSurge: 0}
  template:
    metadata:
      labels: {app: ingress}
    spec:
      containers:
        - {name: proxy, image: 'registry.example.org/ingress:1.11.0'}
status:
  observedGeneration: 1
  desiredNumberScheduled: 5
  currentNumberScheduled: 5
  updatedNumberScheduled: 5
  numberMisscheduled: 0
  numberReady: 3
  numberAvailable: 3
---
apiVersion: v1
kind: Pod
metadata:
  name: ingress-n3vbp
  namespace: edge
  uid: e8d823d7-9760-4a73-96f7-a101e7c002c0
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {app: ingress, controller-revision-hash: 5c8f7d9b4, pod-template-generation: '1'}
  ownerReferences:
    - apiVersion: apps/v1
      kind: DaemonSet
      name: ingress
      uid: 7041d278-0f0c-4962-8af1-b4d962f6a112
      controller: true
spec:
  nodeName: worker-4
  containers:
    - {name: proxy, image: 'registry.example.org/ingress:1.11.0'}
status:
  phase: Running
  conditions:
    - {type: Ready, status: 'False', lastTransitionTime: '2025-03-03T09:30:00Z'}
  containerStatuses:
    - name: proxy
      image: registry.example.org/ingress:1.11.0
      imageID: registry.example.org/ingress@sha256:eda780ced0843c27f963142e1a8b58bc74153a9f100dc79603f16ff38225377a
      ready: false
      restartCount: 4
      state:
        running: {startedAt: '2025-03-03T09:30:00Z'}
