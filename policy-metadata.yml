# Written by `make generate` from scripts/templates/policy-metadata.yml. Make changes there.
---
# A scaffolded policy gets these rules, fails closed and has no match conditions. So they leave out what an
# outage must not block: nodes, pod status, and all that scaling writes.
rules:
  - {"apiGroups":[""],"apiVersions":["v1"],"operations":["DELETE","UPDATE"],"resources":["pods"]}
  - {"apiGroups":[""],"apiVersions":["*"],"operations":["CREATE"],"resources":["pods/eviction"]}
  - {"apiGroups":[""],"apiVersions":["v1"],"operations":["UPDATE"],"resources":["pods/resize"]}
  - {"apiGroups":["apps"],"apiVersions":["v1"],"operations":["CREATE","UPDATE"],"resources":["deployments"]}
  - {"apiGroups":["apps"],"apiVersions":["v1"],"operations":["CREATE","UPDATE"],"resources":["statefulsets"]}
  - {"apiGroups":["apps"],"apiVersions":["v1"],"operations":["CREATE","UPDATE"],"resources":["daemonsets"]}
  - {"apiGroups":["policy"],"apiVersions":["v1"],"operations":["CREATE","UPDATE"],"resources":["poddisruptionbudgets"]}
  - {"apiGroups":["autoscaling"],"apiVersions":["v2"],"operations":["CREATE","UPDATE"],"resources":["horizontalpodautoscalers"]}
  - {"apiGroups":["apps.kruise.io"],"apiVersions":["*"],"operations":["CREATE","UPDATE"],"resources":["daemonsets"]}
  - {"apiGroups":["nnf.cray.hpe.com"],"apiVersions":["*"],"operations":["CREATE","UPDATE"],"resources":["nnfdatamovementmanagers"]}
  - {"apiGroups":["policy.kruise.io"],"apiVersions":["*"],"operations":["CREATE","UPDATE"],"resources":["podunavailablebudgets"]}
mutating: false
backgroundAudit: true
executionMode: kubewarden-wapc
policyType: kubernetes
# Field masks arrived in this version.
minimumKubewardenVersion: 1.33.0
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
hostCapabilities:
  - kubernetes/can_i
  - kubernetes/get_resource
  - kubernetes/list_resources_all
  - kubernetes/list_resources_by_namespace
annotations:
  io.artifacthub.displayName: Disruption Guard
  io.artifacthub.keywords: kubewarden, disruption, budget, availability
  io.artifacthub.resources: Pod, PodDisruptionBudget, DaemonSet, Deployment, StatefulSet
  io.kubewarden.policy.title: disruption-guard
  io.kubewarden.policy.version: 0.2.0
  io.kubewarden.policy.description: A Kubewarden policy that keeps workloads available while clusters change
  io.kubewarden.policy.ociUrl: registry.example.org/disruption-guard
  io.kubewarden.policy.license: Apache-2.0
  io.kubewarden.policy.category: Availability
  io.kubewarden.policy.severity: medium
