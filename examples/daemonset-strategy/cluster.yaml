apiVersion: v1
kind: Node
metadata:
  name: control-1
  uid: 18d6070f-0aea-4104-9056-ab366284746a
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {kubernetes.io/hostname: control-1}
spec:
  taints:
    - {key: node-role.kubernetes.io/control-plane, effect: NoSchedule}
status:
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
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
apiVersion: v1
kind: Node
metadata:
  name: worker-4
  uid: 8020ec28-424b-4587-9e1a-03be6b5c9746
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {kubernetes.io/hostname: worker-4}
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
  labels: {kubernetes.io/hostname: worker-5}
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
kind: Node
metadata:
  name: worker-7
  uid: 5db62d0e-b226-4ad5-9f31-8470b4623a57
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {kubernetes.io/hostname: worker-7}
spec: {}
status:
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
---
apiVersion: v1
kind: Node
metadata:
  name: worker-8
  uid: 944f1c7e-e74a-4224-8ab9-943f7a3cbeec
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {kubernetes.io/hostname: worker-8}
spec: {}
status:
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
---
apiVersion: v1
kind: Node
metadata:
  name: worker-9
  uid: b4dccce9-3a14-4567-854a-bff2fbd06958
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {kubernetes.io/hostname: worker-9}
spec: {}
status:
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
---
apiVersion: v1
kind: Node
metadata:
  name: worker-10
  uid: 640a4765-2bec-4ff9-abbe-5902112201c3
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {kubernetes.io/hostname: worker-10}
spec: {}
status:
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
---
apiVersion: v1
kind: Node
metadata:
  name: worker-11
  uid: 68a4e0e9-1141-40b0-b672-a71402b43413
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {kubernetes.io/hostname: worker-11}
spec: {}
status:
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
---
apiVersion: v1
kind: Node
metadata:
  name: worker-12
  uid: aa31e872-56ed-451b-a5c0-d6cf7bf78a0b
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {kubernetes.io/hostname: worker-12}
spec: {}
status:
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
