apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
cgroupDriver: cgroupfs
volumePluginDir: /run/flex-volumes
podPidsLimit: 4096

# Only the API server holds this certificate's key.
authentication:
  x509: { clientCAFile: /run/roost/pki/api.crt }
  anonymous: { enabled: false }
  webhook: { enabled: false }
authorization: { mode: AlwaysAllow }

clusterDomain: cluster.local
clusterDNS: [10.244.0.1]
resolvConf: ''

# The machine is somebody else's: take its swap and its limits as they are.
failSwapOn: false
oomScoreAdj: 0
maxOpenFiles: 20000

# An image that was collected could not be pulled again.
imageGCHighThresholdPercent: 100
evictionHard: { nodefs.available: 100Mi }
