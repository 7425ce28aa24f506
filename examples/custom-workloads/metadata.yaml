# Policy metadata that grants the custom kind, and the other kinds that these cases read.
rules:
  - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [DELETE]}
mutating: false
contextAwareResources:
  - {apiVersion: cache.example.org/v1, kind: CacheCluster}
  - {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition}
  - {apiVersion: policy/v1, kind: PodDisruptionBudget}
  - {apiVersion: v1, kind: Node}
  - {apiVersion: v1, kind: Pod}
