apiVersion: nnf.cray.hpe.com/v1alpha11
kind: NnfDataMovementManager
metadata: {name: nnf-dm-manager-controller-manager, namespace: nnf-dm-system}
spec:
  selector:
    matchLabels: {cray.nnf.node: 'true'}
  updateStrategy:
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 25%}
  podSpec:
    containers:
      - {name: worker, image: 'registry.example.org/nnf-dm:0.1.0'}
