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
