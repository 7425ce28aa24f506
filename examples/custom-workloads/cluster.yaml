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
