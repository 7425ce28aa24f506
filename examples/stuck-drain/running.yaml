{apiVersion: v1, kind: Node, metadata: {name: worker-1}}
---
{apiVersion: v1, kind: Node, metadata: {name: worker-2}}
---
apiVersion: v1
kind: Pod
metadata:
  name: cache-0
  namespace: shop
  labels: {app: cache}
  ownerReferences:
    - {apiVersion: apps/v1, kind: StatefulSet, name: cache, uid: cache, controller: true}
spec: {nodeName: worker-1}
status:
  phase: Running
  conditions:
    - {type: Ready, status: 'True'}
---
apiVersion: v1
kind: Pod
metadata:
  name: cache-1
  namespace: shop
  labels: {app: cache}
  ownerReferences:
    - {apiVersion: apps/v1, kind: StatefulSet, name: cache, uid: cache, controller: true}
spec: {nodeName: worker-2}
status:
  phase: Running
  conditions:
    - {type: Ready, status: 'True'}
---
apiVersion: v1
kind: Pod
metadata:
  name: cache-2
  namespace: shop
  labels: {app: cache}
  ownerReferences:
    - {apiVersion: apps/v1, kind: StatefulSet, name: cache, uid: cache, controller: true}
spec: {nodeName: worker-2}
status:
  phase: Running
  conditions:
    - {type: Ready, status: 'False'}
---
apiVersion: v1
kind: Pod
metadata:
  name: db-0
  namespace: shop
  labels: {app: db}
  ownerReferences:
    - {apiVersion: apps/v1, kind: StatefulSet, name: db, uid: db, controller: true}
spec: {nodeName: worker-1}
status:
  phase: Running
  conditions:
    - {type: Ready, status: 'True'}
---
apiVersion: v1
kind: Pod
metadata:
  name: web-0
  namespace: shop
  labels: {app: web}
  ownerReferences:
    - {apiVersion: apps/v1, kind: StatefulSet, name: web, uid: web, controller: true}
spec: {nodeName: worker-1}
status:
  phase: Running
  conditions:
    - {type: Ready, status: 'True'}
---
apiVersion: v1
kind: Pod
metadata:
  name: web-1
  namespace: shop
  labels: {app: web}
  ownerReferences:
    - {apiVersion: apps/v1, kind: StatefulSet, name: web, uid: web, controller: true}
spec: {nodeName: worker-2}
status:
  phase: Running
  conditions:
    - {type: Ready, status: 'True'}
