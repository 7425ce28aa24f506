# Written by `make generate` from chart/. Make changes there.
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: "disruption-guard"
  labels:
    app.kubernetes.io/name: disruption-guard
    app.kubernetes.io/instance: "disruption-guard"
    app.kubernetes.io/version: "0.2.0"
# The highest outside Kubernetes' own classes, which some clusters keep for kube-system.
value: 1000000000
description: Pod deletes fail while this policy server is down.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "disruption-guard"
  namespace: "kubewarden"
  labels:
    app.kubernetes.io/name: disruption-guard
    app.kubernetes.io/instance: "disruption-guard"
    app.kubernetes.io/version: "0.2.0"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "disruption-guard"
  labels:
    app.kubernetes.io/name: disruption-guard
    app.kubernetes.io/instance: "disruption-guard"
    app.kubernetes.io/version: "0.2.0"
rules:
  - apiGroups:
    - ""
    resources:
    - pods
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - ""
    resources:
    - nodes
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - ""
    resources:
    - replicationcontrollers
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - apps
    resources:
    - deployments
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - apps
    resources:
    - replicasets
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - apps
    resources:
    - statefulsets
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - apps
    resources:
    - daemonsets
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - policy
    resources:
    - poddisruptionbudgets
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - autoscaling
    resources:
    - horizontalpodautoscalers
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - apiextensions.k8s.io
    resources:
    - customresourcedefinitions
    verbs:
    - get
    - list
    - watch
  # Asks whether an account is a custom workload's controller. A review stores nothing.
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: "disruption-guard"
  labels:
    app.kubernetes.io/name: disruption-guard
    app.kubernetes.io/instance: "disruption-guard"
    app.kubernetes.io/version: "0.2.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: "disruption-guard"
subjects:
  - kind: ServiceAccount
    name: "disruption-guard"
    namespace: "kubewarden"

---
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: disruption-guard-evictions
  labels:
    app.kubernetes.io/name: disruption-guard
    app.kubernetes.io/instance: "disruption-guard"
    app.kubernetes.io/version: "0.2.0"
spec:
  backgroundAudit: false
  namespaceSelector:
    matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: NotIn
      values:
      - kube-system
      - kubewarden
  rules:
    - apiGroups: [""]
      apiVersions: ["*"]
      resources: [pods/eviction]
      operations: [CREATE]
  matchConditions:
    - name: not-recovery-or-teardown
      expression: |-
        !(request.userInfo.?username.orValue('').startsWith('system:node:')
          && 'system:nodes' in request.userInfo.?groups.orValue([]))
        && !(request.userInfo.?username.orValue('') in [
          'system:kube-scheduler',
          'system:kube-controller-manager',
          'system:serviceaccount:kube-system:generic-garbage-collector',
          'system:serviceaccount:kube-system:namespace-controller',
          'system:serviceaccount:kube-system:pod-garbage-collector',
          'system:serviceaccount:kube-system:node-controller',
          'system:serviceaccount:kube-system:device-taint-eviction-controller'])
  # While the server is down deletes are refused, so Kubernetes' own check keeps the budget.
  policyServer: "disruption-guard"
  module: "registry://registry.example.org/disruption-guard:v0.2.0"
  mode: protect
  mutating: false
  failurePolicy: Ignore
  timeoutSeconds: 6
  settings:
    probeAccess: false
    turns:
      maxWait: 4s
      server:
        namespace: kubewarden
        selector:
          matchLabels:
            kubewarden/policy-server: disruption-guard
        timetable: v0.2.0/default
  contextAwareResources:
    - apiVersion: v1
      kind: Pod
    - apiVersion: v1
      kind: Node
    - apiVersion: v1
      kind: ReplicationController
    - apiVersion: apps/v1
      kind: Deployment
    - apiVersion: apps/v1
      kind: ReplicaSet
    - apiVersion: apps/v1
      kind: StatefulSet
    - apiVersion: apps/v1
      kind: DaemonSet
    - apiVersion: policy/v1
      kind: PodDisruptionBudget
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
    - apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition

---
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: disruption-guard-fail-open
  labels:
    app.kubernetes.io/name: disruption-guard
    app.kubernetes.io/instance: "disruption-guard"
    app.kubernetes.io/version: "0.2.0"
spec:
  backgroundAudit: false
  namespaceSelector:
    matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: NotIn
      values:
      - kube-system
      - kubewarden
  rules:
    - apiGroups: [""]
      apiVersions: [v1]
      resources: [pods]
      operations: [DELETE, UPDATE]
    - apiGroups: [""]
      apiVersions: ["*"]
      resources: [pods/eviction]
      operations: [CREATE]
    - apiGroups: [""]
      apiVersions: [v1]
      resources: [pods/resize, pods/status]
      operations: [UPDATE]
    - apiGroups: [""]
      apiVersions: [v1]
      resources: [pods]
      operations: [CREATE]
  # What the pods policy leaves to this one, and every write of an override.
  matchConditions:
    - name: fails-open
      expression: |-
        request.operation != 'DELETE' && request.?subResource.orValue('') != 'eviction'
        && object.metadata.?annotations[?'disruption-guard/override'].orValue('').trim() != ''
        && (request.operation == 'CREATE'
          ? !object.metadata.?ownerReferences.orValue([]).exists(owner, owner.?controller.orValue(false))
          : object.metadata.?annotations != oldObject.metadata.?annotations)
        ||
        request.resource.resource == 'pods'
        && (request.operation != 'CREATE' || request.?subResource.orValue('') == 'eviction')
        && (request.operation != 'CREATE'
          && (request.operation == 'DELETE' ? oldObject : object).metadata.?annotations[?'disruption-guard/override'].orValue('').trim() != ''
          || request.namespace.matches("(?s)^(?:calico-.*|cilium.*|kube-flannel|kube-ovn|longhorn-system|metallb-system|openebs|openshift-dns|openshift-multus|openshift-ovn-kubernetes|portworx|rook-ceph|tigera-operator)$"))
        && (!(request.userInfo.?username.orValue('').startsWith('system:node:')
            && 'system:nodes' in request.userInfo.?groups.orValue([]))
          && !(request.userInfo.?username.orValue('') in [
            'system:kube-scheduler',
            'system:kube-controller-manager',
            'system:serviceaccount:kube-system:generic-garbage-collector',
            'system:serviceaccount:kube-system:namespace-controller',
            'system:serviceaccount:kube-system:pod-garbage-collector',
            'system:serviceaccount:kube-system:node-controller',
            'system:serviceaccount:kube-system:device-taint-eviction-controller']))
        && (request.operation != 'CREATE')
        && (request.operation == 'CREATE'
          || oldObject.?status.?conditions.orValue([]).exists(c, c.type == 'Ready' && c.?status.orValue('') == 'True')
            && !has(oldObject.metadata.deletionTimestamp)
            && !(oldObject.?status.?phase.orValue('') in ['Succeeded', 'Failed'])
            && !('kubernetes.io/config.mirror' in oldObject.metadata.?annotations.orValue({}))
            && !(oldObject.metadata.?labels.orValue({}).exists(key, key.startsWith('unavailable-pod.kruise.io/'))
              || oldObject.?status.?conditions.orValue([]).exists(c,
                c.type in ['InPlaceUpdateReady', 'KruisePodReady'] && c.?status.orValue('') == 'False')))
        && (request.operation != 'DELETE'
          || !oldObject.?status.?conditions.orValue([]).exists(c,
            c.type == 'DisruptionTarget' && c.?status.orValue('') == 'True'
            && c.?reason.orValue('') in ['PreemptionByScheduler', 'DeletionByTaintManager', 'DeletionByDeviceTaintManager', 'DeletionByPodGC']))
        && (request.operation != 'UPDATE'
          || object.spec.?containers.orValue([]).map(c, [c.?image.orValue(null), c.?resources.orValue(null)])
            != oldObject.spec.?containers.orValue([]).map(c, [c.?image.orValue(null), c.?resources.orValue(null)])
          || object.spec.?initContainers.orValue([]).map(c, [c.?image.orValue(null), c.?resources.orValue(null)])
            != oldObject.spec.?initContainers.orValue([]).map(c, [c.?image.orValue(null), c.?resources.orValue(null)])
          || object.spec.?resources != oldObject.spec.?resources
          || object.spec.?activeDeadlineSeconds != oldObject.spec.?activeDeadlineSeconds
          || object.metadata.?labels.orValue({}).exists(key, key.startsWith('unavailable-pod.kruise.io/'))
          || object.?status.?conditions.orValue([]).exists(c,
            c.type in ['InPlaceUpdateReady', 'KruisePodReady'] && c.?status.orValue('') == 'False'))
        && (request.?subResource.orValue('') != 'resize'
          || object.spec.?containers.orValue([]).map(c, c.?resizePolicy.orValue([]).map(p, p.restartPolicy == 'RestartContainer',
              [c.?resources.?requests[?p.resourceName].orValue(null), c.?resources.?limits[?p.resourceName].orValue(null)]))
            != oldObject.spec.?containers.orValue([]).map(c, c.?resizePolicy.orValue([]).map(p, p.restartPolicy == 'RestartContainer',
              [c.?resources.?requests[?p.resourceName].orValue(null), c.?resources.?limits[?p.resourceName].orValue(null)]))
          || object.spec.?initContainers.orValue([]).map(c, c.?resizePolicy.orValue([]).map(p, p.restartPolicy == 'RestartContainer',
              [c.?resources.?requests[?p.resourceName].orValue(null), c.?resources.?limits[?p.resourceName].orValue(null)]))
            != oldObject.spec.?initContainers.orValue([]).map(c, c.?resizePolicy.orValue([]).map(p, p.restartPolicy == 'RestartContainer',
              [c.?resources.?requests[?p.resourceName].orValue(null), c.?resources.?limits[?p.resourceName].orValue(null)]))
          || object.spec.?containers.orValue([]).exists(c, c.?resizePolicy.orValue([]).exists(p,
            p.restartPolicy == 'RestartContainer'
            && (object.spec.?resources.?limits[?p.resourceName].hasValue()
              || oldObject.?status.?containerStatuses.orValue([]).exists(s, s.name == c.name && has(s.resources)
                && (c.?resources.?requests[?p.resourceName] != s.resources.?requests[?p.resourceName]
                  || c.?resources.?limits[?p.resourceName] != s.resources.?limits[?p.resourceName])))))
          || object.spec.?initContainers.orValue([]).exists(c, c.?resizePolicy.orValue([]).exists(p,
            p.restartPolicy == 'RestartContainer'
            && (object.spec.?resources.?limits[?p.resourceName].hasValue()
              || oldObject.?status.?initContainerStatuses.orValue([]).exists(s, s.name == c.name && has(s.resources)
                && (c.?resources.?requests[?p.resourceName] != s.resources.?requests[?p.resourceName]
                  || c.?resources.?limits[?p.resourceName] != s.resources.?limits[?p.resourceName]))))))
        && (request.operation != 'DELETE'
          || !oldObject.metadata.?ownerReferences.orValue([]).exists(owner,
            owner.?controller.orValue(false)
            && [request.userInfo.?username.orValue(''), string(owner.apiVersion) + '/' + string(owner.kind)] in [
              ['system:serviceaccount:kube-system:job-controller', 'batch/v1/Job'],
              ['system:serviceaccount:kube-system:replication-controller', 'v1/ReplicationController'],
            ]))
        && (request.operation != 'DELETE'
          || !oldObject.metadata.?ownerReferences.orValue([]).exists(owner,
            owner.?controller.orValue(false)
            && [request.userInfo.?username.orValue(''), string(owner.apiVersion) + '/' + string(owner.kind)] in [
              ['system:serviceaccount:kube-system:daemon-set-controller', 'apps/v1/DaemonSet'],
              ['system:serviceaccount:kube-system:replicaset-controller', 'apps/v1/ReplicaSet'],
              ['system:serviceaccount:kube-system:statefulset-controller', 'apps/v1/StatefulSet'],
            ]))
  policyServer: "disruption-guard"
  module: "registry://registry.example.org/disruption-guard:v0.2.0"
  mode: protect
  mutating: false
  failurePolicy: Ignore
  timeoutSeconds: 15
  settings:
    probeAccess: false
    turns:
      maxWait: 10s
      server:
        namespace: kubewarden
        selector:
          matchLabels:
            kubewarden/policy-server: disruption-guard
        timetable: v0.2.0/default
  contextAwareResources:
    - apiVersion: v1
      kind: Pod
    - apiVersion: v1
      kind: Node
    - apiVersion: v1
      kind: ReplicationController
    - apiVersion: apps/v1
      kind: Deployment
    - apiVersion: apps/v1
      kind: ReplicaSet
    - apiVersion: apps/v1
      kind: StatefulSet
    - apiVersion: apps/v1
      kind: DaemonSet
    - apiVersion: policy/v1
      kind: PodDisruptionBudget
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
    - apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition

---
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: disruption-guard-manifests
  labels:
    app.kubernetes.io/name: disruption-guard
    app.kubernetes.io/instance: "disruption-guard"
    app.kubernetes.io/version: "0.2.0"
  annotations:
    io.kubewarden.policy.category: Availability
    io.kubewarden.policy.severity: medium
spec:
  backgroundAudit: true
  namespaceSelector:
    matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: NotIn
      values:
      - kubewarden
  rules:
    - apiGroups:
      - ""
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - replicationcontrollers
    - apiGroups:
      - ""
      apiVersions:
      - v1
      operations:
      - UPDATE
      resources:
      - replicationcontrollers/scale
    - apiGroups:
      - apps
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - deployments
    - apiGroups:
      - apps
      apiVersions:
      - v1
      operations:
      - UPDATE
      resources:
      - deployments/scale
    - apiGroups:
      - apps
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - replicasets
    - apiGroups:
      - apps
      apiVersions:
      - v1
      operations:
      - UPDATE
      resources:
      - replicasets/scale
    - apiGroups:
      - apps
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - statefulsets
    - apiGroups:
      - apps
      apiVersions:
      - v1
      operations:
      - UPDATE
      resources:
      - statefulsets/scale
    - apiGroups:
      - apps
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - daemonsets
    - apiGroups:
      - policy
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - poddisruptionbudgets
    - apiGroups:
      - autoscaling
      apiVersions:
      - v2
      operations:
      - CREATE
      - UPDATE
      resources:
      - horizontalpodautoscalers
    - apiGroups:
      - apps.kruise.io
      apiVersions:
      - '*'
      operations:
      - CREATE
      - UPDATE
      resources:
      - daemonsets
    - apiGroups:
      - nnf.cray.hpe.com
      apiVersions:
      - '*'
      operations:
      - CREATE
      - UPDATE
      resources:
      - nnfdatamovementmanagers
  matchConditions:
    # Every step of a Deployment's rollout writes a ReplicaSet, and the Deployment was judged already.
    - name: not-a-managed-replica-set
      expression: |-
        !(request.resource.group in ['', 'apps'] && request.resource.resource in ['replicasets', 'replicationcontrollers'])
        || !object.metadata.?ownerReferences.orValue([]).exists(owner, owner.?controller.orValue(false))
  policyServer: "disruption-guard"
  module: "registry://registry.example.org/disruption-guard:v0.2.0"
  mode: protect
  mutating: false
  failurePolicy: Ignore
  timeoutSeconds: 15
  settings:
    probeAccess: false
    turns:
      maxWait: 10s
      server:
        namespace: kubewarden
        selector:
          matchLabels:
            kubewarden/policy-server: disruption-guard
        timetable: v0.2.0/default
  contextAwareResources:
    - apiVersion: v1
      kind: Pod
    - apiVersion: v1
      kind: Node
    - apiVersion: v1
      kind: ReplicationController
    - apiVersion: apps/v1
      kind: Deployment
    - apiVersion: apps/v1
      kind: ReplicaSet
    - apiVersion: apps/v1
      kind: StatefulSet
    - apiVersion: apps/v1
      kind: DaemonSet
    - apiVersion: policy/v1
      kind: PodDisruptionBudget
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
    - apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition

---
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: disruption-guard-pods
  labels:
    app.kubernetes.io/name: disruption-guard
    app.kubernetes.io/instance: "disruption-guard"
    app.kubernetes.io/version: "0.2.0"
spec:
  backgroundAudit: false
  namespaceSelector:
    matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: NotIn
      values:
      - kube-system
      - kubewarden
  rules:
    - apiGroups: [""]
      apiVersions: [v1]
      resources: [pods]
      operations: [DELETE, UPDATE]
    - apiGroups: [""]
      apiVersions: ["*"]
      resources: [pods/eviction]
      operations: [CREATE]
    - apiGroups: [""]
      apiVersions: [v1]
      resources: [pods/resize, pods/status]
      operations: [UPDATE]
  # These drop only what another policy judges or this one always passes, also while the server is down.
  # The one CREATE is an eviction, which carries no pod to look at.
  matchConditions:
    - name: not-recovery-or-teardown
      expression: |-
        !(request.userInfo.?username.orValue('').startsWith('system:node:')
          && 'system:nodes' in request.userInfo.?groups.orValue([]))
        && !(request.userInfo.?username.orValue('') in [
          'system:kube-scheduler',
          'system:kube-controller-manager',
          'system:serviceaccount:kube-system:generic-garbage-collector',
          'system:serviceaccount:kube-system:namespace-controller',
          'system:serviceaccount:kube-system:pod-garbage-collector',
          'system:serviceaccount:kube-system:node-controller',
          'system:serviceaccount:kube-system:device-taint-eviction-controller'])
    # Delete this condition and the evictions policy if you add podBudgets, nodeBudgets, warmUp or Kruise budgets by hand.
    - name: not-for-the-evictions-policy
      expression: |-
        request.operation != 'CREATE'
    - name: pod-is-available
      expression: |-
        request.operation == 'CREATE'
        || oldObject.?status.?conditions.orValue([]).exists(c, c.type == 'Ready' && c.?status.orValue('') == 'True')
          && !has(oldObject.metadata.deletionTimestamp)
          && !(oldObject.?status.?phase.orValue('') in ['Succeeded', 'Failed'])
          && !('kubernetes.io/config.mirror' in oldObject.metadata.?annotations.orValue({}))
          && !(oldObject.metadata.?labels.orValue({}).exists(key, key.startsWith('unavailable-pod.kruise.io/'))
            || oldObject.?status.?conditions.orValue([]).exists(c,
              c.type in ['InPlaceUpdateReady', 'KruisePodReady'] && c.?status.orValue('') == 'False'))
    - name: not-announced-by-kubernetes
      expression: |-
        request.operation != 'DELETE'
        || !oldObject.?status.?conditions.orValue([]).exists(c,
          c.type == 'DisruptionTarget' && c.?status.orValue('') == 'True'
          && c.?reason.orValue('') in ['PreemptionByScheduler', 'DeletionByTaintManager', 'DeletionByDeviceTaintManager', 'DeletionByPodGC'])
    - name: update-disrupts
      expression: |-
        request.operation != 'UPDATE'
        || object.spec.?containers.orValue([]).map(c, [c.?image.orValue(null), c.?resources.orValue(null)])
          != oldObject.spec.?containers.orValue([]).map(c, [c.?image.orValue(null), c.?resources.orValue(null)])
        || object.spec.?initContainers.orValue([]).map(c, [c.?image.orValue(null), c.?resources.orValue(null)])
          != oldObject.spec.?initContainers.orValue([]).map(c, [c.?image.orValue(null), c.?resources.orValue(null)])
        || object.spec.?resources != oldObject.spec.?resources
        || object.spec.?activeDeadlineSeconds != oldObject.spec.?activeDeadlineSeconds
        || object.metadata.?labels.orValue({}).exists(key, key.startsWith('unavailable-pod.kruise.io/'))
        || object.?status.?conditions.orValue([]).exists(c,
          c.type in ['InPlaceUpdateReady', 'KruisePodReady'] && c.?status.orValue('') == 'False')
    # Delete this condition if you add RESIZE or Kruise budgets by hand.
    - name: not-a-free-resize
      expression: |-
        request.?subResource.orValue('') != 'resize'
        || object.spec.?containers.orValue([]).map(c, c.?resizePolicy.orValue([]).map(p, p.restartPolicy == 'RestartContainer',
            [c.?resources.?requests[?p.resourceName].orValue(null), c.?resources.?limits[?p.resourceName].orValue(null)]))
          != oldObject.spec.?containers.orValue([]).map(c, c.?resizePolicy.orValue([]).map(p, p.restartPolicy == 'RestartContainer',
            [c.?resources.?requests[?p.resourceName].orValue(null), c.?resources.?limits[?p.resourceName].orValue(null)]))
        || object.spec.?initContainers.orValue([]).map(c, c.?resizePolicy.orValue([]).map(p, p.restartPolicy == 'RestartContainer',
            [c.?resources.?requests[?p.resourceName].orValue(null), c.?resources.?limits[?p.resourceName].orValue(null)]))
          != oldObject.spec.?initContainers.orValue([]).map(c, c.?resizePolicy.orValue([]).map(p, p.restartPolicy == 'RestartContainer',
            [c.?resources.?requests[?p.resourceName].orValue(null), c.?resources.?limits[?p.resourceName].orValue(null)]))
        || object.spec.?containers.orValue([]).exists(c, c.?resizePolicy.orValue([]).exists(p,
          p.restartPolicy == 'RestartContainer'
          && (object.spec.?resources.?limits[?p.resourceName].hasValue()
            || oldObject.?status.?containerStatuses.orValue([]).exists(s, s.name == c.name && has(s.resources)
              && (c.?resources.?requests[?p.resourceName] != s.resources.?requests[?p.resourceName]
                || c.?resources.?limits[?p.resourceName] != s.resources.?limits[?p.resourceName])))))
        || object.spec.?initContainers.orValue([]).exists(c, c.?resizePolicy.orValue([]).exists(p,
          p.restartPolicy == 'RestartContainer'
          && (object.spec.?resources.?limits[?p.resourceName].hasValue()
            || oldObject.?status.?initContainerStatuses.orValue([]).exists(s, s.name == c.name && has(s.resources)
              && (c.?resources.?requests[?p.resourceName] != s.resources.?requests[?p.resourceName]
                || c.?resources.?limits[?p.resourceName] != s.resources.?limits[?p.resourceName])))))
    - name: not-a-controller-that-only-scales
      expression: |-
        request.operation != 'DELETE'
        || !oldObject.metadata.?ownerReferences.orValue([]).exists(owner,
          owner.?controller.orValue(false)
          && [request.userInfo.?username.orValue(''), string(owner.apiVersion) + '/' + string(owner.kind)] in [
            ['system:serviceaccount:kube-system:job-controller', 'batch/v1/Job'],
            ['system:serviceaccount:kube-system:replication-controller', 'v1/ReplicationController'],
          ])
    # Delete this condition if you add podBudgets, applyToRollouts or Kruise budgets by hand.
    - name: not-a-free-rollout
      expression: |-
        request.operation != 'DELETE'
        || !oldObject.metadata.?ownerReferences.orValue([]).exists(owner,
          owner.?controller.orValue(false)
          && [request.userInfo.?username.orValue(''), string(owner.apiVersion) + '/' + string(owner.kind)] in [
            ['system:serviceaccount:kube-system:daemon-set-controller', 'apps/v1/DaemonSet'],
            ['system:serviceaccount:kube-system:replicaset-controller', 'apps/v1/ReplicaSet'],
            ['system:serviceaccount:kube-system:statefulset-controller', 'apps/v1/StatefulSet'],
          ])
    - name: not-for-the-fail-open-policy
      expression: |-
        !(request.operation != 'CREATE'
        && (request.operation == 'DELETE' ? oldObject : object).metadata.?annotations[?'disruption-guard/override'].orValue('').trim() != ''
        || request.namespace.matches("(?s)^(?:calico-.*|cilium.*|kube-flannel|kube-ovn|longhorn-system|metallb-system|openebs|openshift-dns|openshift-multus|openshift-ovn-kubernetes|portworx|rook-ceph|tigera-operator)$"))
  policyServer: "disruption-guard"
  module: "registry://registry.example.org/disruption-guard:v0.2.0"
  mode: protect
  mutating: false
  failurePolicy: Fail
  timeoutEvalSeconds: 12
  timeoutSeconds: 15
  settings:
    probeAccess: false
    turns:
      maxWait: 10s
      server:
        namespace: kubewarden
        selector:
          matchLabels:
            kubewarden/policy-server: disruption-guard
        timetable: v0.2.0/default
  contextAwareResources:
    - apiVersion: v1
      kind: Pod
    - apiVersion: v1
      kind: Node
    - apiVersion: v1
      kind: ReplicationController
    - apiVersion: apps/v1
      kind: Deployment
    - apiVersion: apps/v1
      kind: ReplicaSet
    - apiVersion: apps/v1
      kind: StatefulSet
    - apiVersion: apps/v1
      kind: DaemonSet
    - apiVersion: policy/v1
      kind: PodDisruptionBudget
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
    - apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition

---
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: disruption-guard-records
  labels:
    app.kubernetes.io/name: disruption-guard
    app.kubernetes.io/instance: "disruption-guard"
    app.kubernetes.io/version: "0.2.0"
spec:
  backgroundAudit: false
  namespaceSelector:
    matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: NotIn
      values:
      - kube-system
      - kubewarden
  rules:
    - apiGroups: [""]
      apiVersions: [v1]
      resources: [pods]
      operations: [UPDATE]
  matchConditions:
    - name: needs-a-record
      expression: |-
        object.?spec.?containers.orValue([]).map(c, c.?image.orValue(''))
          != oldObject.?spec.?containers.orValue([]).map(c, c.?image.orValue(''))
        || object.?spec.?initContainers.orValue([]).map(c, c.?image.orValue(''))
          != oldObject.?spec.?initContainers.orValue([]).map(c, c.?image.orValue(''))
  # It only writes annotations. It reads nothing from the cluster, never waits and never refuses.
  policyServer: "disruption-guard"
  module: "registry://registry.example.org/disruption-guard:v0.2.0"
  mode: protect
  mutating: true
  failurePolicy: Ignore
  timeoutSeconds: 5
  settings:
    phase: mutating

---
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: disruption-guard-settings
  labels:
    app.kubernetes.io/name: disruption-guard
    app.kubernetes.io/instance: "disruption-guard"
    app.kubernetes.io/version: "0.2.0"
  annotations:
    io.kubewarden.policy.category: Availability
    io.kubewarden.policy.severity: medium
spec:
  backgroundAudit: true
  objectSelector:
    matchLabels:
      app.kubernetes.io/name: disruption-guard
      app.kubernetes.io/instance: "disruption-guard"
  rules:
    - apiGroups: [policies.kubewarden.io]
      apiVersions: [v1]
      resources: [clusteradmissionpolicies]
      operations: [CREATE, UPDATE]
  matchConditions:
    # Kubewarden rewrites a webhook only once the servers have rolled, so this is the module that runs.
    # It must not judge the settings of another version.
    - name: same-module
      expression: |-
        object.spec.module == "registry://registry.example.org/disruption-guard:v0.2.0"
  policyServer: "disruption-guard"
  module: "registry://registry.example.org/disruption-guard:v0.2.0"
  mode: protect
  mutating: false
  failurePolicy: Ignore
  timeoutSeconds: 15
  settings:
    probeAccess: false
    turns:
      maxWait: 10s
      server:
        namespace: kubewarden
        selector:
          matchLabels:
            kubewarden/policy-server: disruption-guard
        timetable: v0.2.0/default
  contextAwareResources:
    - apiVersion: v1
      kind: Pod
    - apiVersion: v1
      kind: Node
    - apiVersion: v1
      kind: ReplicationController
    - apiVersion: apps/v1
      kind: Deployment
    - apiVersion: apps/v1
      kind: ReplicaSet
    - apiVersion: apps/v1
      kind: StatefulSet
    - apiVersion: apps/v1
      kind: DaemonSet
    - apiVersion: policy/v1
      kind: PodDisruptionBudget
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
    - apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition

---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: "disruption-guard"
  labels:
    app.kubernetes.io/name: disruption-guard
    app.kubernetes.io/instance: "disruption-guard"
    app.kubernetes.io/version: "0.2.0"
spec:
  # Before Kubernetes' own schema for service accounts, at 9000.
  matchingPrecedence: 1000
  priorityLevelConfiguration:
    name: "disruption-guard"
  distinguisherMethod:
    type: ByNamespace
  rules:
    - subjects:
        - kind: ServiceAccount
          serviceAccount:
            name: "disruption-guard"
            namespace: "kubewarden"
      resourceRules:
        - {verbs: ["*"], apiGroups: ["*"], resources: ["*"], namespaces: ["*"], clusterScope: true}
      # Discovery, which precedes the first read of each kind.
      nonResourceRules:
        - {verbs: [get], nonResourceURLs: ["*"]}

---
apiVersion: policies.kubewarden.io/v1
kind: PolicyServer
metadata:
  name: "disruption-guard"
  labels:
    app.kubernetes.io/name: disruption-guard
    app.kubernetes.io/instance: "disruption-guard"
    app.kubernetes.io/version: "0.2.0"
spec:
  image: "POLICY_SERVER_IMAGE"
  replicas: 2
  maxUnavailable: 1
  serviceAccountName: "disruption-guard"
  env:
    - name: KUBEWARDEN_WORKERS
      value: "64"
    # With more threads for its connections, the server now and then hangs in a lookup. Workers are not affected.
    - name: TOKIO_WORKER_THREADS
      value: "1"
    # At the level info, Kubewarden repeats all the settings in each line that the policy logs.
    - name: KUBEWARDEN_LOG_LEVEL
      value: warn
    # For the policies that fail open: later than the API server gives up on them.
    - name: KUBEWARDEN_POLICY_TIMEOUT
      value: "17"
  affinity:
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 100
          podAffinityTerm:
            topologyKey: kubernetes.io/hostname
            labelSelector:
              matchLabels:
                kubewarden/policy-server: "disruption-guard"
  annotations:
    disruption-guard/timetable: v0.2.0/default
  priorityClassName: disruption-guard
  requests:
    cpu: 250m
    memory: 256Mi

---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata:
  name: "disruption-guard"
  labels:
    app.kubernetes.io/name: disruption-guard
    app.kubernetes.io/instance: "disruption-guard"
    app.kubernetes.io/version: "0.2.0"
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: 30
    lendablePercent: 50
    limitResponse:
      type: Queue
      queuing: {queues: 16, handSize: 4, queueLengthLimit: 100}
