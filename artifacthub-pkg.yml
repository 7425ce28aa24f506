# Written by `make generate` from scripts/templates/artifacthub.yml. Make changes there.
---
version: 0.2.0
name: disruption-guard
displayName: Disruption Guard
createdAt: 2027-01-07T20:01:20Z
description: A Kubewarden policy that keeps workloads available while clusters change
license: Apache-2.0
containersImages:
  - name: policy
    image: registry.example.org/disruption-guard:v0.2.0
keywords:
  - kubewarden
  - disruption
  - budget
  - availability
readme: |
  # disruption-guard
  
  A PodDisruptionBudget limits only evictions. This policy also holds pod deletes and in-place updates to it, and keeps
  simultaneous requests from overshooting it. A request that would break a budget is denied with code 429, and a message
  that names the budget and the unhealthy pods. Kubelets, garbage collection and deletes of unhealthy pods always pass.
  
  The project's Helm chart is the complete installation. It adds a policy server of its own, node budgets, flow control,
  alerts, and an override that works during an outage. This text installs the policy on Kubewarden's default server.
  
  ## Install
  
  The default server may not read budgets or workloads, so the role comes first. Without it, every delete of a healthy pod
  is denied. Change the namespace `kubewarden` if yours differs, and apply this:
  
  ```yaml
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: disruption-guard
  rules:
    - {"apiGroups":[""],"resources":["pods"],"verbs":["get","list","watch"]}
    - {"apiGroups":[""],"resources":["nodes"],"verbs":["get","list","watch"]}
    - {"apiGroups":[""],"resources":["replicationcontrollers"],"verbs":["get","list","watch"]}
    - {"apiGroups":["apps"],"resources":["deployments"],"verbs":["get","list","watch"]}
    - {"apiGroups":["apps"],"resources":["replicasets"],"verbs":["get","list","watch"]}
    - {"apiGroups":["apps"],"resources":["statefulsets"],"verbs":["get","list","watch"]}
    - {"apiGroups":["apps"],"resources":["daemonsets"],"verbs":["get","list","watch"]}
    - {"apiGroups":["policy"],"resources":["poddisruptionbudgets"],"verbs":["get","list","watch"]}
    - {"apiGroups":["autoscaling"],"resources":["horizontalpodautoscalers"],"verbs":["get","list","watch"]}
    - {"apiGroups":["apiextensions.k8s.io"],"resources":["customresourcedefinitions"],"verbs":["get","list","watch"]}
    - {"apiGroups":["authorization.k8s.io"],"resources":["subjectaccessreviews"],"verbs":["create"]}
  ---
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    name: disruption-guard
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: disruption-guard}
  subjects:
    - {kind: ServiceAccount, name: policy-server, namespace: kubewarden}
  ---
  apiVersion: policies.kubewarden.io/v1
  kind: ClusterAdmissionPolicy
  metadata:
    name: disruption-guard
  spec:
    module: registry://registry.example.org/disruption-guard:v0.2.0
    mutating: false
    backgroundAudit: false
    timeoutEvalSeconds: 5
    settings:
      turns: {maxWait: 3s}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
    rules:
      - {"apiGroups":[""],"apiVersions":["v1"],"operations":["DELETE","UPDATE"],"resources":["pods"]}
      - {"apiGroups":[""],"apiVersions":["*"],"operations":["CREATE"],"resources":["pods/eviction"]}
      - {"apiGroups":[""],"apiVersions":["v1"],"operations":["UPDATE"],"resources":["pods/resize"]}
    # The policy would admit the requests that these leave out. So they pass while the server is down, too.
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
      - name: not-a-controller-that-only-scales
        expression: |-
          request.operation != 'DELETE'
          || !oldObject.metadata.?ownerReferences.orValue([]).exists(owner,
            owner.?controller.orValue(false)
            && [request.userInfo.?username.orValue(''), string(owner.apiVersion) + '/' + string(owner.kind)] in [
              ['system:serviceaccount:kube-system:job-controller', 'batch/v1/Job'],
              ['system:serviceaccount:kube-system:replication-controller', 'v1/ReplicationController'],
            ])
      # Delete this condition if you add podBudgets, applyToRollouts or Kruise budgets.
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
    contextAwareResources:
      - {apiVersion: v1, kind: Pod}
      - {apiVersion: v1, kind: Node}
      - {apiVersion: v1, kind: ReplicationController}
      - {apiVersion: apps/v1, kind: Deployment}
      - {apiVersion: apps/v1, kind: ReplicaSet}
      - {apiVersion: apps/v1, kind: StatefulSet}
      - {apiVersion: apps/v1, kind: DaemonSet}
      - {apiVersion: policy/v1, kind: PodDisruptionBudget}
      - {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler}
      - {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition}
  ```
  
  `kwctl scaffold manifest --allow-context-aware` gives a policy that needs the same role. It also checks DaemonSets' update
  strategies and warns of budgets that can never allow a disruption. But it has no match conditions and covers `kube-system`.
  
  ## Settings
  
  With none, the policy enforces every PodDisruptionBudget. These go beside `turns`. An unknown key is an error.
  
  ```yaml
  warnOnly: true              # warn instead of denying
  podBudgets:                 # budgets beside those in the cluster
    - name: storage
      namespaces: [storage]
      selector: {matchLabels: {app: storage}}
      minAvailable: quorum    # or a count or a percentage, or maxUnavailable
  exempt:
    - users: ["system:serviceaccount:ops:*"]
  ```
  
  To let one request through, annotate the pod: `kubectl annotate pod NAME disruption-guard/override='the reason'`.
  
  ## Limits on the default server
  
  - Simultaneous requests take turns in time slots, and a waiting request occupies one of the server's few workers, which
    other policies share. So the policy above waits at most 3 s. The scaffolded one waits 0.8 s, to fit the default timeout.
    A request whose slot is further away is denied, with what to run or to set. That happens to deletes of the last pod that
    a budget can spare, and more often in a large group. Keep `timeoutEvalSeconds` 2 s above `turns.maxWait`.
  - A guarded group of pods usually takes 2 of the server's open files until it restarts. A limit of 1,024 allows 400 groups.
  - `nodeBudgets`, `overrides.users` and `overrides.groups` need rules that fail open, which only the chart has.
  - At the server's default log level, each log line holds all the settings. `KUBEWARDEN_LOG_LEVEL=warn` keeps it under 2 KB.
  
  ## While the server is down
  
  | | With the policy above | With the scaffolded policy |
  |---|---|---|
  | Evictions; deletes, image changes and resizes of Ready pods | fail, except in `kube-system` | fail |
  | Other deletes and edits of pods, including those of kubelets, rollouts and scale-downs | pass | fail |
  | Writes of Deployments, StatefulSets, DaemonSets, budgets and autoscalers | pass | fail |
  | Edits of nodes, pod status, and `scale` | pass | pass |
  
  An override does not help then. To stop guarding, delete the policy. If Kubewarden's controller is down too, delete the
  policy's webhook, which has the second name before Kubewarden 1.37.2:
  
  ```sh
  kubectl delete validatingwebhookconfiguration kw.cap.disruption-guard clusterwide-disruption-guard --ignore-not-found
  ```
install: |
  The description has the role and the ClusterAdmissionPolicy for Kubewarden's default server. Apply the role first:
  without it, the policy denies every delete of a healthy pod. To pull the module:
  ```console
  kwctl pull registry://registry.example.org/disruption-guard:v0.2.0
  ```
annotations:
  kubewarden/mutation: "false"
  kubewarden/resources: Pod, PodDisruptionBudget, DaemonSet, Deployment, StatefulSet
  kubewarden/rules: |
    - apiGroups:
      - ""
      apiVersions:
      - v1
      operations:
      - DELETE
      - UPDATE
      resources:
      - pods
    - apiGroups:
      - ""
      apiVersions:
      - '*'
      operations:
      - CREATE
      resources:
      - pods/eviction
    - apiGroups:
      - ""
      apiVersions:
      - v1
      operations:
      - UPDATE
      resources:
      - pods/resize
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
      - CREATE
      - UPDATE
      resources:
      - statefulsets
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
    - apiGroups:
      - policy.kruise.io
      apiVersions:
      - '*'
      operations:
      - CREATE
      - UPDATE
      resources:
      - podunavailablebudgets
  kubewarden/contextAwareResources: |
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
    - apiVersion: policy.kruise.io/v1beta1
      kind: PodUnavailableBudget
    - apiVersion: policy.kruise.io/v1alpha1
      kind: PodUnavailableBudget
    - apiVersion: argoproj.io/v1alpha1
      kind: Rollout
    - apiVersion: apps.kruise.io/v1alpha1
      kind: CloneSet
    - apiVersion: apps.kruise.io/v1alpha1
      kind: StatefulSet
    - apiVersion: apps.kruise.io/v1alpha1
      kind: DaemonSet
    - apiVersion: apps.kruise.io/v1beta1
      kind: CloneSet
    - apiVersion: apps.kruise.io/v1beta1
      kind: StatefulSet
    - apiVersion: apps.kruise.io/v1beta1
      kind: DaemonSet
  kubewarden/questions-ui: |
    questions:
      - variable: podDisruptionBudgets.protect
        label: Operations that PodDisruptionBudgets cover
        description: Any of DELETE, EVICT, UPDATE and RESIZE. An empty list ignores these budgets.
        group: Existing budgets
        type: array[
        default: [DELETE, EVICT, UPDATE]
      - variable: podDisruptionBudgets.applyToRollouts
        label: Hold rollouts to PodDisruptionBudgets
        description: Also makes a pod's own controller wait for room.
        group: Existing budgets
        type: boolean
        default: false
      - variable: podDisruptionBudgets.warmUp
        label: Warm-up under PodDisruptionBudgets
        description: How long a pod must have been Ready before it counts, such as 2m, or minReadySeconds for its owner's.
        group: Existing budgets
        type: string
        default: 0s
      - variable: podDisruptionBudgets.action
        label: When a PodDisruptionBudget has no room
        group: Existing budgets
        type: enum
        options: [deny, warn]
        default: deny
      - variable: podUnavailableBudgets.enabled
        label: Enforce OpenKruise PodUnavailableBudgets
        description: Needs their CRD, and a role that may get, list and watch them.
        group: Existing budgets
        type: boolean
        default: false
      - variable: podUnavailableBudgets.action
        label: When a PodUnavailableBudget has no room
        group: Existing budgets
        type: enum
        options: [deny, warn]
        default: deny
        show_if: podUnavailableBudgets.enabled=true
      - variable: budgetChecks
        label: Budgets that can never be met
        description: What to do with a budget or workload that leaves no room even at full health.
        group: Existing budgets
        type: enum
        options: [deny, warn, ignore]
        default: warn
      - variable: requireBudget
        label: Require a budget
        description: Warns of a workload of two or more replicas that has no budget, and fails it in audits.
        group: Existing budgets
        type: boolean
        default: false
      - variable: podBudgets
        label: Pod budgets
        description: Budgets of the policy's own. Edit the YAML for targetRef, expectedPods and versions.
        group: Own budgets
        type: sequence[
        default: []
        sequence_questions:
          - variable: name
            label: Name
            type: string
            required: true
            default: my-budget
          - variable: namespaces
            label: Namespaces
            description: Names or globs.
            type: array[
            default: ["*"]
          - variable: selector.matchLabels
            label: Pod labels
            type: map[
            required: true
            default: {app: my-app}
          - variable: minAvailable
            label: Pods that must stay available
            description: A number, a percentage or "quorum".
            type: string
            required: true
            default: quorum
          - variable: oneDomainAtATime
            label: One domain at a time
            description: A node label, such as topology.kubernetes.io/zone.
            type: string
          - variable: action
            label: When there is no room
            type: enum
            options: [deny, warn]
            default: deny
      - variable: nodeBudgets
        label: Node budgets
        description: Limits on the nodes that are drained at once.
        group: Own budgets
        type: sequence[
        default: []
        sequence_questions:
          - variable: name
            label: Name
            type: string
            required: true
            default: workers
          - variable: selector.matchLabels
            label: Node labels
            type: map[
            default: {}
          - variable: maxUnavailable
            label: Nodes out at once
            description: A number or a percentage.
            type: string
            default: "10"
          - variable: refuseCordon
            label: Refuse the cordon too
            description: For tools that reboot a node without draining it.
            type: boolean
            default: false
          - variable: action
            label: When there is no room
            type: enum
            options: [deny, warn]
            default: deny
      - variable: maintenanceTaints
        label: Maintenance taints
        description: Taint keys that count as a cordon, beside the cluster autoscaler's and Karpenter's.
        group: Own budgets
        type: array[
        default: []
      - variable: updateStrategies
        label: DaemonSet update strategies
        description: Limits on the nodes that a rollout updates at once.
        group: Update strategies
        type: sequence[
        default:
          - {name: default, minParallel: "10%", action: warn}
        sequence_questions:
          - variable: name
            label: Name
            type: string
            required: true
            default: node-agents
          - variable: namespaces
            label: Namespaces
            description: Names or globs.
            type: array[
            default: ["*"]
          - variable: minParallel
            label: At least
            description: A number or a percentage of the eligible nodes.
            type: string
            default: "10%"
          - variable: maxParallel
            label: At most
            description: A number or a percentage of the eligible nodes. Wins where the two cross.
            type: string
          - variable: allowOnDelete
            label: Allow OnDelete
            type: boolean
            default: false
          - variable: action
            label: When a strategy is outside the limits
            type: enum
            options: [deny, warn]
            default: deny
      - variable: exempt
        label: Exemptions
        description: A request that matches every field of an entry passes.
        group: Ways out
        type: sequence[
        default: []
        sequence_questions:
          - variable: users
            label: Users
            description: Names or globs.
            type: array[
            default: ["system:serviceaccount:my-namespace:my-account"]
          - variable: groups
            label: Groups
            type: array[
          - variable: namespaces
            label: Namespaces
            type: array[
          - variable: operations
            label: Operations
            type: array[
          - variable: from
            label: Only from these settings, such as nodeBudgets
            type: array[
      - variable: warnOnly
        label: Warn instead of refusing
        group: Ways out
        type: boolean
        default: false
      - variable: allowOverride
        label: Honour the disruption-guard/override annotation
        group: Ways out
        type: boolean
        default: true
      - variable: overrides.expireAfter
        label: How long an override on a pod or node lasts
        description: A duration, or never.
        group: Ways out
        type: string
        default: 4h
      - variable: overrides.users
        label: Users who may write an override
        description: With no users and no groups, whoever may edit the object.
        group: Ways out
        type: array[
        default: []
      - variable: overrides.groups
        label: Groups who may write an override
        group: Ways out
        type: array[
        default: []
      - variable: onLookupError
        label: When the cluster can't be read
        description: Refuse with 429, or allow with a warning.
        group: Ways out
        type: enum
        options: [deny, allow]
        default: deny
      - variable: probeAccess
        label: Check permissions before each list
        description: Leave on unless the server's role is known to allow every lookup.
        group: Advanced
        type: boolean
        default: true
      - variable: turns.propagationDelay
        label: Propagation delay
        description: The longest that an admitted change takes to reach every server's cache.
        group: Advanced
        type: string
        default: 100ms
      - variable: turns.maxWait
        label: Longest wait for a turn
        description: Keep it below the policy's timeouts. The default suits Kubewarden's evaluation timeout of 2s.
        group: Advanced
        type: string
        default: 800ms
      - variable: phase
        label: Admission phase
        description: Choose mutating only for a second, mutating policy, which records in-place updates and checks nothing.
        group: Advanced
        type: enum
        options: [validating, mutating]
        default: validating
