apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
cgroupDriver: cgroupfs
enableServer: false
healthzPort: 0
makeIPTablesUtilChains: false
# The disk is small, and the images can't be pulled again.
evictionHard: {memory.available: 10Mi}
imageGCHighThresholdPercent: 100
