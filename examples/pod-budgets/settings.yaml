podBudgets:
  - name: ingress
    namespaces: [edge]
    targetRef: {apiVersion: apps/v1, kind: DaemonSet, name: ingress}
    maxUnavailable: "30%"
exempt:
  - users: ["system:serviceaccount:ops:*"]
    operations: [DELETE]
