podBudgets:
  - name: storage
    namespaces: [storage]
    selector: {matchLabels: {name: portworx, storage: "true"}}
    minAvailable: quorum
    expectedPods:
      nodes: {matchLabels: {px/storage: "true"}}
    parallelFromVersion: {container: portworx, version: 3.1.2}
