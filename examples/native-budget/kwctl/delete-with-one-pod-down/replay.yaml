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
    payload: '{"apiVersion":"policy/v1","kind":"PodDisruptionBudgetList","metadata":{},"items":[{"metadata":{"annotations":{},"creationTimestamp":"2025-03-03T08:00:00Z","generation":1,"managedFields":[],"name":"web","namespace":"shop","uid":"43bea668-dc5d-4687-9459-0166b54546cc"}}]}'
- type: Exchange
  request: |
    !KubernetesListResourceNamespace
    api_version: policy/v1
    kind: PodDisruptionBudget
    namespace: shop
    label_selector: null
    field_selector: null
    field_masks:
    - spec
    - status.conditions.lastTransitionTime
    - status.disruptedPods
    - status.disruptionsAllowed
    - status.expectedPods
  response:
    type: Success
    payload: '{"apiVersion":"policy/v1","kind":"PodDisruptionBudgetList","metadata":{},"items":[{"metadata":{"annotations":{},"creationTimestamp":"2025-03-03T08:00:00Z","generation":1,"managedFields":[],"name":"web","namespace":"shop","uid":"43bea668-dc5d-4687-9459-0166b54546cc"},"spec":{"maxUnavailable":1,"selector":{"matchLabels":{"app":"web"}}},"status":{"disruptionsAllowed":0,"expectedPods":3}}]}'
- type: Exchange
  request: |
    !KubernetesGetResource
    api_version: apps/v1
    kind: ReplicaSet
    name: web-7d4b9c6f5
    namespace: shop
    disable_cache: true
    field_masks:
    - spec.minReadySeconds
    - spec.ordinals
    - spec.replicas
    - spec.selector
    - spec.strategy
    - spec.template.metadata.annotations.disruption-guard/override
    - spec.template.metadata.labels
    - spec.template.spec.affinity.nodeAffinity
    - spec.template.spec.containers.image
    - spec.template.spec.containers.name
    - spec.template.spec.hostNetwork
    - spec.template.spec.nodeName
    - spec.template.spec.nodeSelector
    - spec.template.spec.tolerations
    - spec.updateStrategy
    - status.currentNumberScheduled
    - status.currentPodHash
    - status.daemonSetHash
    - status.desiredNumberScheduled
    - status.numberMisscheduled
    - status.numberReady
    - status.observedGeneration
    - status.readyReplicas
    - status.replicas
    - status.updateRevision
    - status.updatedNumberScheduled
    - status.updatedReplicas
  response:
    type: Success
    payload: '{"apiVersion":"apps/v1","kind":"ReplicaSet","metadata":{"creationTimestamp":"2025-03-03T08:00:00Z","generation":1,"labels":{"app":"web","pod-template-hash":"7d4b9c6f5"},"name":"web-7d4b9c6f5","namespace":"shop","ownerReferences":[{"apiVersion":"apps/v1","controller":true,"kind":"Deployment","name":"web","uid":"15fdd472-bd26-421c-b474-7a6ebfef6f32"}],"uid":"1a347c3b-24b8-4c99-adf7-df46bb5108df"},"spec":{"replicas":3,"selector":{"matchLabels":{"app":"web","pod-template-hash":"7d4b9c6f5"}},"template":{"metadata":{"labels":{"app":"web","pod-template-hash":"7d4b9c6f5"}},"spec":{"containers":[{"image":"registry.example.org/web:1.4.0","name":"web"}]}}},"status":{"observedGeneration":1,"readyReplicas":2,"replicas":3}}'
- type: Exchange
  request: |
    !KubernetesGetResource
    api_version: apps/v1
    kind: Deployment
    name: web
    namespace: shop
    disable_cache: true
    field_masks:
    - spec.minReadySeconds
    - spec.ordinals
    - spec.replicas
    - spec.selector
    - spec.strategy
    - spec.template.metadata.annotations.disruption-guard/override
    - spec.template.metadata.labels
    - spec.template.spec.affinity.nodeAffinity
    - spec.template.spec.containers.image
    - spec.template.spec.containers.name
    - spec.template.spec.hostNetwork
    - spec.template.spec.nodeName
    - spec.template.spec.nodeSelector
    - spec.template.spec.tolerations
    - spec.updateStrategy
    - status.currentNumberScheduled
    - status.currentPodHash
    - status.daemonSetHash
    - status.desiredNumberScheduled
    - status.numberMisscheduled
    - status.numberReady
    - status.observedGeneration
    - status.readyReplicas
    - status.replicas
    - status.updateRevision
    - status.updatedNumberScheduled
    - status.updatedReplicas
  response:
    type: Success
    payload: '{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"creationTimestamp":"2025-03-03T08:00:00Z","generation":1,"labels":{"app":"web"},"name":"web","namespace":"shop","uid":"15fdd472-bd26-421c-b474-7a6ebfef6f32"},"spec":{"replicas":3,"selector":{"matchLabels":{"app":"web"}},"strategy":{"rollingUpdate":{"maxSurge":"25%","maxUnavailable":"25%"},"type":"RollingUpdate"},"template":{"metadata":{"labels":{"app":"web"}},"spec":{"containers":[{"image":"registry.example.org/web:1.4.0","name":"web"}]}}},"status":{"observedGeneration":1,"readyReplicas":2,"replicas":3,"updatedReplicas":3}}'
- type: Exchange
  request: |
    !KubernetesGetResource
    api_version: v1
    kind: Pod
    name: disruption-guard-access-probe
    namespace: shop
    disable_cache: true
    field_masks:
    - metadata
  response:
    type: Error
    message: Cannot find v1/Pod named 'disruption-guard-access-probe' inside of namespace 'Some("shop")'
- type: Exchange
  request: |
    !KubernetesListResourceNamespace
    api_version: v1
    kind: Pod
    namespace: shop
    label_selector: app=web
    field_selector: null
    field_masks:
    - spec.activeDeadlineSeconds
    - spec.containers.image
    - spec.containers.name
    - spec.containers.resizePolicy
    - spec.containers.resources
    - spec.initContainers.image
    - spec.initContainers.name
    - spec.initContainers.resizePolicy
    - spec.initContainers.resources
    - spec.initContainers.restartPolicy
    - spec.nodeName
    - spec.resources
    - spec.restartPolicy
    - spec.terminationGracePeriodSeconds
    - status.conditions.lastTransitionTime
    - status.conditions.reason
    - status.conditions.status
    - status.conditions.type
    - status.containerStatuses.containerID
    - status.containerStatuses.image
    - status.containerStatuses.imageID
    - status.containerStatuses.name
    - status.containerStatuses.resources
    - status.containerStatuses.restartCount
    - status.containerStatuses.state.running
    - status.initContainerStatuses.containerID
    - status.initContainerStatuses.image
    - status.initContainerStatuses.imageID
    - status.initContainerStatuses.name
    - status.initContainerStatuses.resources
    - status.initContainerStatuses.restartCount
    - status.initContainerStatuses.state.running
    - status.observedGeneration
    - status.phase
    - status.resize
    - status.resources
  response:
    type: Success
    payload: '{"apiVersion":"v1","kind":"PodList","metadata":{},"items":[{"metadata":{"annotations":{},"creationTimestamp":"2025-03-03T08:00:00Z","labels":{"app":"web","pod-template-hash":"7d4b9c6f5"},"managedFields":[],"name":"web-7d4b9c6f5-r5jnc","namespace":"shop","ownerReferences":[{"apiVersion":"apps/v1","controller":true,"kind":"ReplicaSet","name":"web-7d4b9c6f5","uid":"1a347c3b-24b8-4c99-adf7-df46bb5108df"}],"uid":"6a9ce9d5-6195-4e02-8376-1b2cf55507bf"},"spec":{"containers":[{"image":"registry.example.org/web:1.4.0","name":"web"}],"nodeName":"worker-3"},"status":{"conditions":[{"lastTransitionTime":"2025-03-03T09:30:00Z","status":"False","type":"Ready"}],"containerStatuses":[{"image":"registry.example.org/web:1.4.0","imageID":"registry.example.org/web@sha256:2a6f5d8a529b748a877afb33e17ee7cd505faac4f80e72196ab7f0ef274bc7fe","name":"web","restartCount":4,"state":{"running":{"startedAt":"2025-03-03T09:30:00Z"}}}],"phase":"Running"}},{"metadata":{"annotations":{},"creationTimestamp":"2025-03-03T08:00:00Z","labels":{"app":"web","pod-template-hash":"7d4b9c6f5"},"managedFields":[],"name":"web-7d4b9c6f5-m8wzt","namespace":"shop","ownerReferences":[{"apiVersion":"apps/v1","controller":true,"kind":"ReplicaSet","name":"web-7d4b9c6f5","uid":"1a347c3b-24b8-4c99-adf7-df46bb5108df"}],"uid":"22c15b75-4057-40e2-b516-5e29fcf7d518"},"spec":{"containers":[{"image":"registry.example.org/web:1.4.0","name":"web"}],"nodeName":"worker-2"},"status":{"conditions":[{"lastTransitionTime":"2025-03-03T08:00:00Z","status":"True","type":"Ready"}],"containerStatuses":[{"image":"registry.example.org/web:1.4.0","imageID":"registry.example.org/web@sha256:2a6f5d8a529b748a877afb33e17ee7cd505faac4f80e72196ab7f0ef274bc7fe","name":"web","restartCount":0,"state":{"running":{"startedAt":"2025-03-03T08:00:00Z"}}}],"phase":"Running"}},{"metadata":{"annotations":{},"creationTimestamp":"2025-03-03T08:00:00Z","labels":{"app":"web","pod-template-hash":"7d4b9c6f5"},"managedFields":[],"name":"web-7d4b9c6f5-b2xkq","namespace":"shop","ownerReferences":[{"apiVersion":"apps/v1","controller":true,"kind":"ReplicaSet","name":"web-7d4b9c6f5","uid":"1a347c3b-24b8-4c99-adf7-df46bb5108df"}],"uid":"30d2cdb5-258a-4460-809b-d0ff1c50da23"},"spec":{"containers":[{"image":"registry.example.org/web:1.4.0","name":"web"}],"nodeName":"worker-1"},"status":{"conditions":[{"lastTransitionTime":"2025-03-03T08:00:00Z","status":"True","type":"Ready"}],"containerStatuses":[{"image":"registry.example.org/web:1.4.0","imageID":"registry.example.org/web@sha256:2a6f5d8a529b748a877afb33e17ee7cd505faac4f80e72196ab7f0ef274bc7fe","name":"web","restartCount":0,"state":{"running":{"startedAt":"2025-03-03T08:00:00Z"}}}],"phase":"Running"}}]}'
- type: Exchange
  request: |
    !KubernetesGetResource
    api_version: apps/v1
    kind: ReplicaSet
    name: disruption-guard-access-probe
    namespace: default
    disable_cache: true
    field_masks:
    - metadata
  response:
    type: Error
    message: Cannot find apps/v1/ReplicaSet named 'disruption-guard-access-probe' inside of namespace 'Some("default")'
- type: Exchange
  request: |
    !KubernetesListResourceAll
    api_version: apps/v1
    kind: ReplicaSet
    label_selector: '!pod-template-hash'
    field_selector: null
    field_masks:
    - spec.ordinals
    - spec.replicas
    - spec.selector
    - spec.strategy
    - spec.template.metadata.labels
    - spec.template.spec.affinity.nodeAffinity
    - spec.template.spec.containers.image
    - spec.template.spec.containers.name
    - spec.template.spec.hostNetwork
    - spec.template.spec.nodeName
    - spec.template.spec.nodeSelector
    - spec.template.spec.tolerations
    - spec.updateStrategy
    - status.desiredNumberScheduled
    - status.numberMisscheduled
  response:
    type: Success
    payload: '{"apiVersion":"apps/v1","kind":"ReplicaSetList","metadata":{},"items":[]}'
- type: Exchange
  request: |
    !KubernetesGetResource
    api_version: apps/v1
    kind: Deployment
    name: disruption-guard-access-probe
    namespace: default
    disable_cache: true
    field_masks:
    - metadata
  response:
    type: Error
    message: Cannot find apps/v1/Deployment named 'disruption-guard-access-probe' inside of namespace 'Some("default")'
- type: Exchange
  request: |
    !KubernetesListResourceAll
    api_version: apps/v1
    kind: Deployment
    label_selector: null
    field_selector: null
    field_masks:
    - spec.template.metadata.labels
  response:
    type: Success
    payload: '{"apiVersion":"apps/v1","kind":"DeploymentList","metadata":{},"items":[{"metadata":{"annotations":{},"creationTimestamp":"2025-03-03T08:00:00Z","generation":1,"labels":{"app":"web"},"managedFields":[],"name":"web","namespace":"shop","uid":"15fdd472-bd26-421c-b474-7a6ebfef6f32"},"spec":{"template":{"metadata":{"labels":{"app":"web"}}}}}]}'
- type: Exchange
  request: |
    !KubernetesGetResource
    api_version: v1
    kind: Node
    name: worker-1
    namespace: null
    disable_cache: true
    field_masks:
    - spec.taints
    - spec.unschedulable
    - status.conditions.lastTransitionTime
    - status.conditions.status
    - status.conditions.type
  response:
    type: Success
    payload: '{"apiVersion":"v1","kind":"Node","metadata":{"creationTimestamp":"2025-03-03T08:00:00Z","labels":{"kubernetes.io/hostname":"worker-1"},"name":"worker-1","uid":"990bbfe6-fd99-4bc8-b0f9-b962bd984b08"},"spec":{},"status":{"conditions":[{"lastTransitionTime":"2025-03-03T08:00:00Z","status":"True","type":"Ready"}]}}'
