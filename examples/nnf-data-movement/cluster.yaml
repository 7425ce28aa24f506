apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nnfdatamovementmanagers.nnf.cray.hpe.com
  uid: a6d3f884-c519-4a5a-bf59-494be08a3cb0
  creationTimestamp: '2025-03-03T08:00:00Z'
  generation: 1
spec:
  group: nnf.cray.hpe.com
  scope: Namespaced
  names: {kind: NnfDataMovementManager, plural: nnfdatamovementmanagers}
  versions:
    - name: v1alpha11
      served: true
      storage: true
      subresources:
        status: {}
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
  name: rabbit-1
  uid: d47bde89-a0b9-4ad3-b435-1bb654a5ea2c
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {kubernetes.io/hostname: rabbit-1, cray.nnf.node: 'true'}
spec:
  taints:
    - {key: cray.nnf.node, value: 'true', effect: NoSchedule}
status:
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
---
apiVersion: v1
kind: Node
metadata:
  name: rabbit-2
  uid: 7782289c-34e0-4ba7-a53d-e3f936be7c38
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {kubernetes.io/hostname: rabbit-2, cray.nnf.node: 'true'}
spec:
  taints:
    - {key: cray.nnf.node, value: 'true', effect: NoSchedule}
status:
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
---
apiVersion: v1
kind: Node
metadata:
  name: rabbit-3
  uid: 47d9006a-d4a0-4588-af3c-360f6380366b
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {kubernetes.io/hostname: rabbit-3, cray.nnf.node: 'true'}
spec:
  taints:
    - {key: cray.nnf.node, value: 'true', effect: NoSchedule}
status:
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
---
apiVersion: v1
kind: Node
metadata:
  name: rabbit-4
  uid: 6d92198b-36ea-4398-8c10-2c90fba525d9
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {kubernetes.io/hostname: rabbit-4, cray.nnf.node: 'true'}
spec:
  taints:
    - {key: cray.nnf.node, value: 'true', effect: NoSchedule}
status:
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
---
apiVersion: v1
kind: Node
metadata:
  name: rabbit-5
  uid: 0dca1f09-1178-4f6b-ba25-c5870ef1162e
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {kubernetes.io/hostname: rabbit-5, cray.nnf.node: 'true'}
spec:
  taints:
    - {key: cray.nnf.node, value: 'true', effect: NoSchedule}
status:
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
---
apiVersion: v1
kind: Node
metadata:
  name: rabbit-6
  uid: dac388ec-fe55-4d14-878e-c32275911e6a
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {kubernetes.io/hostname: rabbit-6, cray.nnf.node: 'true'}
spec:
  taints:
    - {key: cray.nnf.node, value: 'true', effect: NoSchedule}
status:
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
---
apiVersion: v1
kind: Node
metadata:
  name: rabbit-7
  uid: bb8bca74-01dd-48a7-bedc-27324f741afb
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {kubernetes.io/hostname: rabbit-7, cray.nnf.node: 'true'}
spec:
  taints:
    - {key: cray.nnf.node, value: 'true', effect: NoSchedule}
status:
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
---
apiVersion: v1
kind: Node
metadata:
  name: rabbit-8
  uid: 078965c3-2c00-4ab3-93c8-f806f1f5372a
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {kubernetes.io/hostname: rabbit-8, cray.nnf.node: 'true'}
spec:
  taints:
    - {key: cray.nnf.node, value: 'true', effect: NoSchedule}
status:
  conditions:
    - {type: Ready, status: 'True', lastTransitionTime: '2025-03-03T08:00:00Z'}
