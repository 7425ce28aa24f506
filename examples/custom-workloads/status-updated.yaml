# On top of cache.yaml: the operator has noticed that a member is gone.
apiVersion: cache.example.org/v1
kind: CacheCluster
metadata:
  name: sessions
  namespace: shop
  uid: 9d1ac5ae-b38b-4e54-8764-0165d7e9ad76
  creationTimestamp: '2025-03-03T08:00:00Z'
  generation: 1
spec:
  topology: {members: 3}
status: {members: 2}
