- type: Exchange
  request: |
    !KubernetesGetResource
    api_version: v1
    kind: Node
    name: disruption-guard-access-probe
    namespace: null
    disable_cache: true
    field_masks:
    - metadata
  response:
    type: Error
    message: Cannot find v1/Node named 'disruption-guard-access-probe' inside of namespace 'None'
- type: Exchange
  request: |
    !KubernetesListResourceAll
    api_version: v1
    kind: Node
    label_selector: null
    field_selector: null
    field_masks:
    - spec.taints
  response:
    type: Success
    payload: '{"apiVersion":"v1","kind":"NodeList","metadata":{},"items":[{"metadata":{"annotations":{},"creationTimestamp":"2025-03-03T08:00:00Z","labels":{"kubernetes.io/hostname":"worker-9"},"managedFields":[],"name":"worker-9","uid":"b4dccce9-3a14-4567-854a-bff2fbd06958"},"spec":{}},{"metadata":{"annotations":{},"creationTimestamp":"2025-03-03T08:00:00Z","labels":{"kubernetes.io/hostname":"worker-8"},"managedFields":[],"name":"worker-8","uid":"944f1c7e-e74a-4224-8ab9-943f7a3cbeec"},"spec":{}},{"metadata":{"annotations":{},"creationTimestamp":"2025-03-03T08:00:00Z","labels":{"kubernetes.io/hostname":"worker-7"},"managedFields":[],"name":"worker-7","uid":"5db62d0e-b226-4ad5-9f31-8470b4623a57"},"spec":{}},{"metadata":{"annotations":{},"creationTimestamp":"2025-03-03T08:00:00Z","labels":{"kubernetes.io/hostname":"worker-6"},"managedFields":[],"name":"worker-6","uid":"1da747db-7ed3-44ce-a7a9-3fda2664ffef"},"spec":{}},{"metadata":{"annotations":{},"creationTimestamp":"2025-03-03T08:00:00Z","labels":{"kubernetes.io/hostname":"worker-5"},"managedFields":[],"name":"worker-5","uid":"e6ce0a2e-c303-4d41-bf04-4a94517130b9"},"spec":{}},{"metadata":{"annotations":{},"creationTimestamp":"2025-03-03T08:00:00Z","labels":{"kubernetes.io/hostname":"worker-4"},"managedFields":[],"name":"worker-4","uid":"8020ec28-424b-4587-9e1a-03be6b5c9746"},"spec":{}},{"metadata":{"annotations":{},"creationTimestamp":"2025-03-03T08:00:00Z","labels":{"kubernetes.io/hostname":"worker-3"},"managedFields":[],"name":"worker-3","uid":"6125588c-45e1-4ac2-9fe4-36ec18374a77"},"spec":{}},{"metadata":{"annotations":{},"creationTimestamp":"2025-03-03T08:00:00Z","labels":{"kubernetes.io/hostname":"worker-2"},"managedFields":[],"name":"worker-2","uid":"d38c3927-d9b3-45b4-92e4-10e6ab8c2cf7"},"spec":{}},{"metadata":{"annotations":{},"creationTimestamp":"2025-03-03T08:00:00Z","labels":{"kubernetes.io/hostname":"worker-12"},"managedFields":[],"name":"worker-12","uid":"aa31e872-56ed-451b-a5c0-d6cf7bf78a0b"},"spec":{}},{"metadata":{"annotations":{},"creationTimestamp":"2025-03-03T08:00:00Z","labels":{"kubernetes.io/hostname":"worker-11"},"managedFields":[],"name":"worker-11","uid":"68a4e0e9-1141-40b0-b672-a71402b43413"},"spec":{}},{"metadata":{"annotations":{},"creationTimestamp":"2025-03-03T08:00:00Z","labels":{"kubernetes.io/hostname":"worker-10"},"managedFields":[],"name":"worker-10","uid":"640a4765-2bec-4ff9-abbe-5902112201c3"},"spec":{}},{"metadata":{"annotations":{},"creationTimestamp":"2025-03-03T08:00:00Z","labels":{"kubernetes.io/hostname":"worker-1"},"managedFields":[],"name":"worker-1","uid":"990bbfe6-fd99-4bc8-b0f9-b962bd984b08"},"spec":{}},{"metadata":{"annotations":{},"creationTimestamp":"2025-03-03T08:00:00Z","labels":{"kubernetes.io/hostname":"control-1"},"managedFields":[],"name":"control-1","uid":"18d6070f-0aea-4104-9056-ab366284746a"},"spec":{"taints":[{"effect":"NoSchedule","key":"node-role.kubernetes.io/control-plane"}]}}]}'
- type: Exchange
  request: |
    !KubernetesListResourceAll
    api_version: v1
    kind: Node
    label_selector: null
    field_selector: null
    field_masks:
    - spec.taints
    - spec.unschedulable
    - status.conditions.lastTransitionTime
    - status.conditions.status
    - status.conditions.type
  response:
    type: Success
    payload: '{"apiVersion":"v1","kind":"NodeList","metadata":{},"items":[{"metadata":{"annotations":{},"creationTimestamp":"2025-03-03T08:00:00Z","labels":{"kubernetes.io/hostname":"worker-9"},"managedFields":[],"name":"worker-9","uid":"b4dccce9-3a14-4567-854a-bff2fbd06958"},"spec":{},"status":{"conditions":[{"lastTransitionTime":"2025-03-03T08:00:00Z","status":"True","type":"Ready"}]}},{"metadata":{"annotations":{},"creationTimestamp":"2025-03-03T08:00:00Z","labels":{"kubernetes.io/hostname":"worker-8"},"managedFields":[],"name":"worker-8","uid":"944f1c7e-e74a-4224-8ab9-943f7a3cbeec"},"spec":{},"status":{"conditions":[{"lastTransitionTime":"2025-03-03T08:00:00Z","status":"True","type":"Ready"}]}},{"metadata":{"annotations":{},"creationTimestamp":"2025-03-03T08:00:00Z","labels":{"kubernetes.io/hostname":"worker-7"},"managedFields":[],"name":"worker-7","uid":"5db62d0e-b226-4ad5-9f31-8470b4623a57"},"spec":{},"status":{"conditions":[{"lastTransitionTime":"2025-03-03T08:00:00Z","status":"True","type":"Ready"}]}},{"metadata":{"annotations":{},"creationTimestamp":"2025-03-03T08:00:00Z","labels":{"kubernetes.io/hostname":"worker-6"},"managedFields":[],"name":"worker-6","uid":"1da747db-7ed3-44ce-a7a9-3fda2664ffef"},"spec":{},"status":{"conditions":[{"lastTransitionTime":"2025-03-03T08:00:00Z","status":"True","type":"Ready"}]}},{"metadata":{"annotations":{},"creationTimestamp":"2025-03-03T08:00:00Z","labels":{"kubernetes.io/hostname":"worker-5"},"managedFields":[],"name":"worker-5","uid":"e6ce0a2e-c303-4d41-bf04-4a94517130b9"},"spec":{},"status":{"conditions":[{"lastTransitionTime":"2025-03-03T08:00:00Z","status":"True","type":"Ready"}]}},{"metadata":{"annotations":{},"creationTimestamp":"2025-03-03T08:00:00Z","labels":{"kubernetes.io/hostname":"worker-4"},"managedFields":[],"name":"worker-4","uid":"8020ec28-424b-4587-9e1a-03be6b5c9746"},"spec":{},"status":{"conditions":[{"lastTransitionTime":"2025-03-03T08:00:00Z","status":"True","type":"Ready"}]}},{"metadata":{"annotations":{},"creationTimestamp":"2025-03-03T08:00:00Z","labels":{"kubernetes.io/hostname":"worker-3"},"managedFields":[],"name":"worker-3","uid":"6125588c-45e1-4ac2-9fe4-36ec18374a77"},"spec":{},"status":{"conditions":[{"lastTransitionTime":"2025-03-03T08:00:00Z","status":"True","type":"Ready"}]}},{"metadata":{"annotations":{},"creationTimestamp":"2025-03-03T08:00:00Z","labels":{"kubernetes.io/hostname":"worker-2"},"managedFields":[],"name":"worker-2","uid":"d38c3927-d9b3-45b4-92e4-10e6ab8c2cf7"},"spec":{},"status":{"conditions":[{"lastTransitionTime":"2025-03-03T08:00:00Z","status":"True","type":"Ready"}]}},{"metadata":{"annotations":{},"creationTimestamp":"2025-03-03T08:00:00Z","labels":{"kubernetes.io/hostname":"worker-12"},"managedFields":[],"name":"worker-12","uid":"aa31e872-56ed-451b-a5c0-d6cf7bf78a0b"},"spec":{},"status":{"conditions":[{"lastTransitionTime":"2025-03-03T08:00:00Z","status":"True","type":"Ready"}]}},{"metadata":{"annotations":{},"creationTimestamp":"2025-03-03T08:00:00Z","labels":{"kubernetes.io/hostname":"worker-11"},"managedFields":[],"name":"worker-11","uid":"68a4e0e9-1141-40b0-b672-a71402b43413"},"spec":{},"status":{"conditions":[{"lastTransitionTime":"2025-03-03T08:00:00Z","status":"True","type":"Ready"}]}},{"metadata":{"annotations":{},"creationTimestamp":"2025-03-03T08:00:00Z","labels":{"kubernetes.io/hostname":"worker-10"},"managedFields":[],"name":"worker-10","uid":"640a4765-2bec-4ff9-abbe-5902112201c3"},"spec":{},"status":{"conditions":[{"lastTransitionTime":"2025-03-03T08:00:00Z","status":"True","type":"Ready"}]}},{"metadata":{"annotations":{},"creationTimestamp":"2025-03-03T08:00:00Z","labels":{"kubernetes.io/hostname":"worker-1"},"managedFields":[],"name":"worker-1","uid":"990bbfe6-fd99-4bc8-b0f9-b962bd984b08"},"spec":{},"status":{"conditions":[{"lastTransitionTime":"2025-03-03T08:00:00Z","status":"True","type":"Ready"}]}},{"metadata":{"annotations":{},"creationTimestamp":"2025-03-03T08:00:00Z","labels":{"kubernetes.io/hostname":"control-1"},"managedFields":[],"name":"control-1","uid":"18d6070f-0aea-4104-9056-ab366284746a"},"spec":{"taints":[{"effect":"NoSchedule","key":"node-role.kubernetes.io/control-plane"}]},"status":{"conditions":[{"lastTransitionTime":"2025-03-03T08:00:00Z","status":"True","type":"Ready"}]}}]}'
- type: Exchange
  request: |
    !KubernetesGetResource
    api_version: policy/v1
    kind: PodDisruptionBudget
    name: disruption-guard-access-probe
    namespace: default
    disable_cache: true
    field_masks:
    - metadata
  response:
    type: Error
    message: Cannot find policy/v1/PodDisruptionBudget named 'disruption-guard-access-probe' inside of namespace 'Some("default")'
- type: Exchange
  request: |
    !KubernetesListResourceAll
    api_version: policy/v1
    kind: PodDisruptionBudget
    label_selector: null
    field_selector: null
    field_masks:
    - metadata
  response:
    type: Success
    payload: '{"apiVersion":"policy/v1","kind":"PodDisruptionBudgetList","metadata":{},"items":[]}'
