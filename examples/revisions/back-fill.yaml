# The canary pod, with the label that Kruise adds to pods that lack it.
apiVersion: v1
kind: Pod
metadata:
  name: api-s8ncx
  namespace: shop
  uid: c637cc58-661b-47fd-8244-ef0c5e19eff4
  creationTimestamp: '2025-03-03T08:00:00Z'
  labels: {app: api, controller-revision-hash: api-f4b68d5c7, pod-template-hash: f4b68d5c7}
  ownerReferences:
    - apiVersion: apps.kruise.io/v1alpha1
      kind: CloneSet
      name: api
      uid: 3a8f78ba-ba84-4192-a716-52aca15ad4ab
      controller: true
spec:
  nodeName: worker-3
  containers:
    - {name: api, image: 'registry.example.org/api:2.1.0'}
